//! Traffic as it really arrived.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::curve::Curve;
use super::daily::DailyTraffic;
use crate::{Arrivals, MINUTES_PER_DAY, Minute, Span};

/// The arrivals of each minute from some date and time on. A clone shares them.
///
/// ```
/// use daily_stream::{Minute, Recording};
///
/// let recording = Recording::new("2026-07-31 23:58".parse()?, [5, 0, 2].into_iter().collect());
/// assert_eq!(recording.time(Minute(2)), "2026-08-01 00:00".parse()?);
/// assert_eq!(recording.calendar_days()[1], Minute(2)..Minute(3));
/// # Ok::<(), jiff::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recording {
    /// When the first minute begins.
    pub start: DateTime,
    arrivals: Arc<Arrivals>,
    /// The time between two rows of the file. A row's entries are spread evenly over this time, so
    /// the recording cannot show a burst that is shorter.
    pub step: Duration,
    /// The minutes that were wholly or partly missing from the file, and have been estimated.
    pub gaps: Vec<Range<Minute>>,
    /// The name of the file that it was read from.
    pub name: Option<String>,
    /// A reason to doubt the recording, such as that its values were rounded for display.
    pub remark: Option<String>,
}

impl Recording {
    /// A recording whose `Minute(0)` begins at `start`.
    pub fn new(start: DateTime, arrivals: Arrivals) -> Self {
        Self {
            start,
            arrivals: Arc::new(arrivals),
            step: Duration::from_secs(60),
            gaps: Vec::new(),
            name: None,
            remark: None,
        }
    }

    /// Reads a table, or the JSON of Prometheus, `CloudWatch` or Datadog. `column` chooses among
    /// several columns or series.
    ///
    /// ```
    /// use daily_stream::{Recording, Values};
    ///
    /// let taxi = Recording::read("traffic/nyc_taxi.csv".as_ref(), Values::Count, None)?;
    /// assert_eq!(taxi.calendar_days().len(), 215);
    /// # Ok::<(), lesson_io::input::FileError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is past a limit, or could mean two things.
    #[cfg(feature = "files")]
    pub fn read(
        path: &std::path::Path,
        values: scenario_files::Values,
        column: Option<&str>,
    ) -> Result<Self, lesson_io::input::FileError> {
        let series = scenario_files::Series::read(path, values, column)?;
        let to_minutes = |gap: Range<u32>| Minute(gap.start)..Minute(gap.end);
        Ok(Self {
            start: series.start,
            arrivals: Arc::new(series.counts.into_iter().collect()),
            step: series.step,
            gaps: series.gaps.into_iter().map(to_minutes).collect(),
            name: path.file_name().map(|name| name.display().to_string()),
            remark: series.remark,
        })
    }

    /// How many entries arrived in each minute.
    pub fn arrivals(&self) -> &Arrivals {
        &self.arrivals
    }

    /// When a minute begins.
    pub fn time(&self, minute: Minute) -> DateTime {
        self.start
            .saturating_add(SignedDuration::from_mins(minute.0.into()))
    }

    /// The total length of the [gaps](Self::gaps).
    pub fn filled(&self) -> Span {
        Span::from_minutes(self.gaps.iter().map(|gap| gap.end.0 - gap.start.0).sum())
    }

    /// Splits the recording at each midnight, and gives the range of minutes of each date. The
    /// first and the last range may be only part of a day.
    pub fn calendar_days(&self) -> Vec<Range<Minute>> {
        let end = self.arrivals.end();
        let mut days = Vec::new();
        let mut day_start = Minute(0);
        let mut next_midnight = Minute(MINUTES_PER_DAY - self.start_time_of_day());
        while day_start < end {
            days.push(day_start..next_midnight.min(end));
            day_start = next_midnight;
            next_midnight.0 += MINUTES_PER_DAY;
        }
        days
    }

    /// A recording of only these minutes. Any that lie past the end are left out.
    #[must_use]
    pub fn slice(&self, minutes: Range<Minute>) -> Self {
        let first = minutes.start.0;
        let end = minutes.end.min(self.arrivals.end()).0;
        let counts = (first..end).map(|minute| self.arrivals.during(Minute(minute)));

        // Keep the part of each gap that is inside the slice, counted from the slice's start.
        let mut gaps = Vec::new();
        for gap in &self.gaps {
            let gap_start = gap.start.0.max(first);
            let gap_end = gap.end.0.min(end);
            if gap_start < gap_end {
                gaps.push(Minute(gap_start - first)..Minute(gap_end - first));
            }
        }
        Self {
            start: self.time(minutes.start),
            arrivals: Arc::new(counts.collect()),
            gaps,
            ..self.clone()
        }
    }

    /// The mean entries in 24 hours, rounded up.
    pub fn events(&self) -> u64 {
        let entries = u128::from(self.arrivals.total());
        // An empty recording must not divide by 0.
        let minutes = u128::from(self.arrivals.end().0.max(1));
        let per_day = (entries * u128::from(MINUTES_PER_DAY)).div_ceil(minutes);
        per_day.try_into().unwrap_or(u64::MAX)
    }

    /// The recording's average day. The day's weight for 9:00, for example, is the mean of the
    /// arrivals at 9:00 on all the recorded days.
    pub fn average_day(&self) -> DailyTraffic {
        // For each time of day: the entries that arrived then, and on how many days it was recorded.
        let mut entries = [0; MINUTES_PER_DAY as usize];
        let mut days = [0; MINUTES_PER_DAY as usize];
        let mut time_of_day = self.start_time_of_day() as usize;
        for count in self.arrivals.counts() {
            entries[time_of_day] += count;
            days[time_of_day] += 1;
            time_of_day = (time_of_day + 1) % entries.len();
        }

        let events = self.events();
        let mut means = Vec::new();
        for (entries, days) in entries.into_iter().zip(days) {
            if days > 0 {
                means.push(entries as f64 / f64::from(days));
            } else {
                // The recording is shorter than a day. Assume that the rest of the day is average.
                means.push(events as f64 / f64::from(MINUTES_PER_DAY));
            }
        }
        // If nothing arrived, every mean is 0, which is not a valid curve.
        let curve = Curve::new(means).unwrap_or_else(|_| Curve::flat());
        DailyTraffic::new(events, curve)
    }

    /// The time of day at which the recording starts, in minutes after midnight.
    pub(crate) fn start_time_of_day(&self) -> u32 {
        // jiff gives these as `i8`, though they are never negative.
        let hour = self.start.hour().unsigned_abs();
        let minute = self.start.minute().unsigned_abs();
        Minute::at(hour.into(), minute.into()).0
    }
}
