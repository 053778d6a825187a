//! Ways of writing that the three scenario programs share.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressFinish};

/// The value of `--format`.
///
/// ```
/// use daily_stream::cli::Format;
///
/// assert_eq!(Format::default(), Format::Table);
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
#[expect(
    missing_docs,
    reason = "clap would print each as a paragraph of `--help`"
)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
}

/// Writes a value as indented JSON and a line break.
///
/// ```
/// let mut json = Vec::new();
/// daily_stream::cli::write_json(&mut json, &[1])?;
/// assert_eq!(json, b"[\n  1\n]\n");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
///
/// If `out` cannot be written.
pub fn write_json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    out.write_all((serde_json::to_string_pretty(value)? + "\n").as_bytes())
}

/// Runs `write` on a CSV writer, and reports its failure as the I/O error that it was, so that a
/// closed pipe can be recognised.
///
/// ```
/// let mut csv = Vec::new();
/// daily_stream::cli::write_csv(&mut csv, |writer| writer.serialize(("a,b", 7)))?;
/// assert_eq!(csv, b"\"a,b\",7\n");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
///
/// If `out` cannot be written.
pub fn write_csv<W: Write>(
    out: W,
    write: impl FnOnce(&mut csv::Writer<W>) -> csv::Result<()>,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    write(&mut writer).map_err(|error| match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    })?;
    writer.flush()
}

/// A user's text for a CSV cell. An apostrophe stops a spreadsheet from running it as a formula.
///
/// ```
/// use daily_stream::cli::csv_text;
///
/// assert_eq!(csv_text("=1+1"), "'=1+1");
/// assert_eq!(csv_text("billing"), "billing");
/// ```
pub fn csv_text(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Creates or replaces a file with what `write` writes.
///
/// ```
/// use std::io::Write;
///
/// let path = std::path::Path::new("no such folder/day.svg");
/// let error = daily_stream::cli::write_file(path, |file| file.write_all(b"<svg/>")).unwrap_err();
/// assert_eq!(error.to_string(), "cannot write `no such folder/day.svg`");
/// ```
///
/// # Errors
///
/// If the file cannot be written. The error names it.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> anyhow::Result<()> {
    File::create(path)
        .map(BufWriter::new)
        .and_then(|mut file| write(&mut file).and_then(|()| file.flush()))
        .with_context(|| format!("cannot write `{}`", path.display()))
}

/// A bar for so many entries. It shows only on a terminal, and clears itself when dropped.
///
/// ```
/// let bar = daily_stream::cli::progress_bar(600_000);
/// bar.inc(1_000);
/// assert_eq!(bar.position(), 1_000);
/// ```
pub fn progress_bar(entries: u64) -> ProgressBar {
    ProgressBar::new(entries).with_finish(ProgressFinish::AndClear)
}
