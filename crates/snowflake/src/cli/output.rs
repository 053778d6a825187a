//! Records on standard output, for a person or a program.

use std::fmt::Display;
use std::io::{self, BufWriter, StdoutLock, Write};

use lesson_io::output::{Format, csv_error};
use serde::Serialize;

pub const BUFFER_BYTES: usize = 64 * 1024;

type Stdout = StdoutLock<'static>;

/// Every failure comes back as a bare I/O error, so that a closed pipe is seen as one.
pub enum Output {
    Table { out: BufWriter<Stdout>, begun: bool },
    Json(BufWriter<Stdout>),
    Csv(Box<csv::Writer<Stdout>>),
}

impl Output {
    pub fn new(format: Format) -> Self {
        let buffered = || BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
        match format {
            Format::Table => Self::Table {
                out: buffered(),
                begun: false,
            },
            Format::Json => Self::Json(buffered()),
            Format::Csv => Self::Csv(Box::new(
                csv::WriterBuilder::new()
                    .buffer_capacity(BUFFER_BYTES)
                    .from_writer(io::stdout().lock()),
            )),
        }
    }

    pub fn write(&mut self, record: &(impl Display + Serialize)) -> io::Result<()> {
        match self {
            Self::Table { out, begun } => {
                let gap = if std::mem::replace(begun, true) {
                    "\n"
                } else {
                    ""
                };
                write!(out, "{gap}{record}")
            }
            Self::Json(out) => {
                serde_json::to_writer(&mut *out, record)?;
                out.write_all(b"\n")
            }
            Self::Csv(out) => out.serialize(record).map_err(csv_error),
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Table { out, .. } | Self::Json(out) => out.flush(),
            Self::Csv(out) => out.flush(),
        }
    }
}
