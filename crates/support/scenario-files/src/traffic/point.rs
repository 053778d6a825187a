//! The types that every kind of traffic file is read into.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use lesson_io::input::FileError;
use lesson_io::quote;

/// What the numbers in a recording mean. The user must tell us, because a file does not say, and a
/// wrong guess could be off by a factor of hundreds. See the [crate](crate) for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Values {
    /// The number of entries in one step, which is the time between two rows.
    Count,
    /// The number of entries per second during one step.
    PerSecond,
    /// A counter of all the entries so far, which may start again from 0.
    Total,
}

impl fmt::Display for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Count => "count",
            Self::PerSecond => "per-second",
            Self::Total => "total",
        })
    }
}

impl FromStr for Values {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_lowercase().as_str() {
            "count" => Ok(Self::Count),
            "per-second" => Ok(Self::PerSecond),
            "total" => Ok(Self::Total),
            _ => Err(quote(text) + " is not a kind of value: expected count, per-second or total"),
        }
    }
}

/// One time and its value. A year of traffic has millions of points, so each is kept to 16 bytes.
#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(try_from = "(f64, serde_json::Value)")]
pub struct Point {
    /// Seconds since the start of 1970, in the time zone of the file's first row.
    pub time: u32,
    /// The line that the point came from, or [`NO_LINE`].
    pub line: u32,
    pub value: f64,
}

/// Stands in for a line number where there is none: for a point that came from JSON, or for a
/// problem with the whole file. Real lines count from 1.
pub const NO_LINE: u32 = 0;

/// One series as it was read from a file, before its points are sorted or checked.
#[derive(Default)]
pub struct RawSeries {
    pub points: Vec<Point>,
    /// Whether a count or a rate describes the step that ends at its time, as in Prometheus.
    pub time_is_end_of_step: bool,
    /// A reason to doubt the values, such as that they were rounded for display.
    pub remark: Option<&'static str>,
}

/// Why a file is refused.
pub struct Problem {
    pub line: u32,
    pub cause: String,
}

impl Problem {
    /// A problem that does not belong to any one line.
    pub fn in_whole_file(cause: impl Into<String>) -> Self {
        Self {
            line: NO_LINE,
            cause: cause.into(),
        }
    }

    /// Turns the problem into an error that names the file.
    pub fn in_file(self, path: &Path) -> FileError {
        let line = match self.line {
            NO_LINE => None,
            line => Some(line.into()),
        };
        FileError::new(path, line, self.cause)
    }
}
