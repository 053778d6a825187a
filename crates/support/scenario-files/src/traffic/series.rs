//! Reading a traffic file into the number of entries that arrived in each minute.

use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use jiff::civil::DateTime;
use lesson_io::input::{FileError, open_text};
use lesson_io::thousands;

use super::minutes::Minutes;
use super::point::{Point, Problem, RawSeries, Values};
use super::{counter, json, spacing, table, time};

/// The most bytes in a file of recorded traffic: room for a year with a row every second.
pub const TRAFFIC_FILE_BYTES: u64 = 2 << 30;

/// The most entries in a recording. No stream has this many, and an `f64` still counts them exactly.
const MAX_ENTRIES: u64 = 1_000_000_000_000_000;

/// Recorded traffic, minute by minute. See the [crate](crate) for an example.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Series {
    /// When the first minute begins, in the file's own time zone.
    pub start: DateTime,
    /// The entries of each minute.
    pub counts: Vec<u64>,
    /// The usual time between two rows.
    pub step: Duration,
    /// The minutes that were wholly or partly missing from the file, and have been filled in.
    pub gaps: Vec<Range<u32>>,
    /// A reason to doubt the counts, such as that they were rounded for display.
    pub remark: Option<String>,
}

impl Series {
    /// Reads a table, or the JSON of Prometheus, `CloudWatch` or Datadog. `column` chooses among
    /// several columns or series.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, exceeds a limit, or is ambiguous.
    pub fn read(path: &Path, values: Values, column: Option<&str>) -> Result<Self, FileError> {
        let mut file = BufReader::new(open_text(path, TRAFFIC_FILE_BYTES)?);
        // Peek at the first bytes, to tell JSON from a table. We can ignore an error here, because
        // the code below will meet the same error when it reads the file.
        let start = file.fill_buf().unwrap_or_default();
        let raw = if json::is_json(start) {
            json::read(file, values, column).map_err(|cause| FileError::new(path, None, cause))?
        } else {
            table::read(file, path, values, column)?
        };
        Self::from_raw(raw, values).map_err(|problem| problem.in_file(path))
    }

    /// Checks a file's points, and spreads their entries over minutes.
    fn from_raw(raw: RawSeries, values: Values) -> Result<Self, Problem> {
        let mut points = raw.points;
        let step = spacing::sort_and_find_step(&mut points, values)?;
        let mut start = points[0].time;
        let mut remark = raw.remark.map(String::from);
        let mut minutes = Minutes::default();
        if values == Values::Total {
            // The values are samples of a counter. First drop any faulty samples (the strays).
            let top_rate = counter::drop_strays(&mut points, step)?;
            minutes.add_counter(&points, step, top_rate);
            remark = counter::remark_on_leap(&points);
        } else {
            minutes.add_steps(&points, step, values);
            if raw.time_is_end_of_step {
                // Each value describes the step that ends at its time. So the recording starts one
                // step before the first point.
                start = start.saturating_sub(step);
            }
        }

        if minutes.entries > MAX_ENTRIES as f64 {
            return Err(too_many_entries(&points));
        }
        // We fill in missing rows with estimates, but not if they make up over half of the recording.
        if minutes.gap_seconds > minutes.seconds / 2 {
            return Err(Problem::in_whole_file(format!(
                "its rows are usually {step} s apart, but over half are missing, which is too many \
                 to fill in: export every row at the same step, including rows whose value is 0"
            )));
        }
        // The points may take hundreds of megabytes, so free them before more is allocated.
        drop(points);

        let start_of_minute = start - start % 60;
        Ok(Self {
            start: time::date_time(start_of_minute),
            step: Duration::from_secs(step.into()),
            gaps: minutes.gaps.clone(),
            counts: minutes.into_counts(),
            remark,
        })
    }
}

/// The error for a recording with too many entries. It points to the largest value, which is the
/// most likely to be a mistake.
fn too_many_entries(points: &[Point]) -> Problem {
    let largest = points
        .iter()
        .max_by(|a, b| a.value.total_cmp(&b.value))
        .expect("a series has points");
    Problem {
        line: largest.line,
        cause: format!(
            "`{:e}` is too large: expected at most {} entries in all",
            largest.value,
            thousands(MAX_ENTRIES)
        ),
    }
}
