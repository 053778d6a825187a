//! Reading a whole column of times.

use lesson_io::quote;

use super::point::{Point, Problem};
use super::spacing::fit_in_one_recording;
use super::time::TimeFormat;

/// Reads the times of a table's rows, and collects its points.
///
/// One row may not show the format: `12/01/2026` is in January or in December. So the rows are read
/// in every format that has worked so far. A later `13/01/2026` then rules out December.
#[derive(Default)]
pub struct TimeReader {
    candidates: Vec<Candidate>,
    /// The first time that was read, to show in messages. It is empty until then.
    first_text: String,
    first_line: u32,
    current_line: u32,
}

impl TimeReader {
    /// Reads the time of the next row, and drops the formats that cannot read it. If no format can
    /// read it, this returns an error but keeps every format, so that the caller may skip the row.
    pub fn read(&mut self, text: &str, line: u64) -> Result<(), String> {
        self.current_line = line.try_into().unwrap_or(u32::MAX);
        if self.candidates.is_empty() {
            self.start(text)?;
        }
        let mut failures = 0;
        for candidate in &mut self.candidates {
            candidate.current_time = candidate.parse(text);
            if candidate.current_time.is_none() {
                failures += 1;
            }
        }
        if failures == self.candidates.len() {
            return Err(format!(
                "{} is not a time like {} on line {}",
                quote(text),
                quote(&self.first_text),
                self.first_line
            ));
        }
        if failures > 0 {
            self.candidates
                .retain(|candidate| candidate.current_time.is_some());
        }
        Ok(())
    }

    /// Handles the time in the first row: each format that can read it becomes a candidate.
    fn start(&mut self, text: &str) -> Result<(), String> {
        for format in TimeFormat::all_that_read(text) {
            self.candidates.push(Candidate {
                format,
                points: Vec::new(),
                current_time: None,
                cached_hour: None,
            });
        }
        if self.candidates.is_empty() {
            return Err(quote(text) + " is not a time, such as `2026-07-31 17:00:00`");
        }
        text.clone_into(&mut self.first_text);
        self.first_line = self.current_line;
        Ok(())
    }

    /// Adds a point with this value, at the time that was read last.
    pub fn add_point(&mut self, value: f64) {
        let line = self.current_line;
        for candidate in &mut self.candidates {
            if let Some(time) = candidate.current_time {
                candidate.points.push(Point { time, line, value });
            }
        }
    }

    /// Returns the points. It is an error if several formats are left and give different points.
    pub fn finish(self) -> Result<Vec<Point>, Problem> {
        // A reading is the list of points that one format gives.
        let mut readings: Vec<Vec<Point>> = self
            .candidates
            .into_iter()
            .map(|candidate| candidate.points)
            .collect();
        // A wrong format can spread the dates far apart. `12/01/2025` and `01/12/2026` are six weeks
        // apart if the month comes first, but nearly two years apart if the day does. So drop any
        // reading that is too long for a recording, provided that another reading is short enough.
        if readings.len() > 1 && readings.iter().any(|points| is_short_enough(points)) {
            readings.retain(|points| is_short_enough(points));
        }
        // Two formats may give the same points, as they do for `01/01/2026`. That is not ambiguous.
        readings.dedup();
        if readings.len() > 1 {
            return Err(Problem {
                line: self.first_line,
                cause: quote(&self.first_text)
                    + " is ambiguous, as no row shows which is the day and which the month: \
                       write dates as 2026-07-31",
            });
        }
        Ok(readings.pop().unwrap_or_default())
    }
}

/// Whether every point is near enough to the first point to be in the same recording.
fn is_short_enough(points: &[Point]) -> bool {
    points
        .iter()
        .all(|point| fit_in_one_recording(&points[0], point))
}

/// A format that the file's times may be in, with the points that this format has given so far.
struct Candidate {
    format: TimeFormat,
    points: Vec<Point>,
    /// The time of the row that was read last.
    current_time: Option<u32>,
    cached_hour: Option<Hour>,
}

impl Candidate {
    /// Parses a time in this candidate's format.
    ///
    /// Parsing a whole date is slow, and most rows are in the same hour as the row before. So we
    /// remember that hour, and for such rows we only parse the minutes and seconds.
    fn parse(&mut self, text: &str) -> Option<u32> {
        if let Some(hour) = &self.cached_hour
            && let Some(time) = hour.parse(text)
        {
            return Some(time);
        }
        let time = self.format.parse(text)?;
        self.cached_hour = Hour::containing(text, time);
        Some(time)
    }
}

/// What all the times in one hour have in common.
///
/// For `2026-07-31 17:02:30Z`, the prefix is `2026-07-31 17` and the suffix is `Z`. Only the `:02:30`
/// between them changes within the hour.
struct Hour {
    prefix: Vec<u8>,
    suffix: Vec<u8>,
    /// The time at `:00:00`.
    start: u32,
}

impl Hour {
    /// Finds the hour that a time lies in. `text` is the time as the file has it, and `time` is its
    /// parsed value. Returns `None` if the text has no `:MM:SS` part.
    fn containing(text: &str, time: u32) -> Option<Self> {
        // For `2026-07-31 17:02:30Z`, the three parts are `2026-07-31 17`, `:02:30` and `Z`.
        let (prefix, rest) = text.as_bytes().split_at(text.find(':')?);
        let (middle, suffix) = rest.split_at_checked(":MM:SS".len())?;
        Some(Self {
            // If `middle` is `:02:30`, the hour began 150 seconds before `time`.
            start: time.checked_sub(seconds_past_hour(middle)?)?,
            prefix: prefix.to_vec(),
            suffix: suffix.to_vec(),
        })
    }

    /// Parses a time, if it is in this hour. Its text must then be the hour's prefix, `:MM:SS`, and
    /// the hour's suffix.
    fn parse(&self, text: &str) -> Option<u32> {
        let rest = text.as_bytes().strip_prefix(self.prefix.as_slice())?;
        let middle = rest.strip_suffix(self.suffix.as_slice())?;
        self.start.checked_add(seconds_past_hour(middle)?)
    }
}

/// Reads `:02:30` as 150 seconds.
fn seconds_past_hour(text: &[u8]) -> Option<u32> {
    let &[
        b':',
        minute_tens,
        minute_ones,
        b':',
        second_tens,
        second_ones,
    ] = text
    else {
        return None;
    };
    let minutes = number_under_60(minute_tens, minute_ones)?;
    let seconds = number_under_60(second_tens, second_ones)?;
    Some(60 * minutes + seconds)
}

/// Reads two ASCII digits, from `00` to `59`.
fn number_under_60(tens: u8, ones: u8) -> Option<u32> {
    if !matches!(tens, b'0'..=b'5') || !ones.is_ascii_digit() {
        return None;
    }
    Some(u32::from(10 * (tens - b'0') + (ones - b'0')))
}
