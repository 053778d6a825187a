//! A pause as a user gives it, and where it falls in a run.

use jiff::civil::DateTime;
use lesson_io::{list_names, quote};

use super::validate::{ScenarioError, refuse};
use crate::{Group, Minute, Span, Traffic};

/// A time for which one group reads nothing.
///
/// ```
/// use daily_stream::{Minute, Pause, PauseStart};
///
/// let pause: Pause = "search index@day 2 17:00+1h".parse()?;
/// assert_eq!(pause.start, PauseStart::Day(Minute::at(24 + 17, 0)));
/// # Ok::<(), daily_stream::ValueError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pause {
    /// The name of the group that stops.
    pub group: String,
    /// The first minute in which it does not read.
    pub start: PauseStart,
    /// How long it stops for.
    pub length: Span,
}

/// When a [`Pause`] starts. See there for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PauseStart {
    /// At a time counted from 0:00 on the run's first day.
    Day(Minute),
    /// At a date and time of recorded traffic.
    Date(DateTime),
}

impl Pause {
    /// The minute of the run in which the pause starts.
    pub(super) fn start_minute(&self, traffic: &Traffic) -> Result<Minute, ScenarioError> {
        if let Some(start) = self.start.minute_in(traffic)
            && start < traffic.end()
        {
            return Ok(start);
        }
        let first = traffic.time(Minute(0));
        let last = traffic.time(Minute(traffic.end().0 - 1));
        let problem =
            format!("`{self}` does not start within the run, which lasts from {first} to {last}");
        refuse("pauses", problem)
    }

    /// The index in `groups` of the group that stops. An exact match of the name wins. Otherwise
    /// letter case is ignored, so `billing` finds `Billing`, provided that only one group matches.
    pub(super) fn group_index(&self, groups: &[Group]) -> Result<usize, ScenarioError> {
        if let Some(index) = groups.iter().position(|group| group.name() == self.group) {
            return Ok(index);
        }
        let same_but_for_case: Vec<usize> = (0..groups.len())
            .filter(|&index| groups[index].name().to_lowercase() == self.group.to_lowercase())
            .collect();
        if let [index] = same_but_for_case[..] {
            return Ok(index);
        }
        let name = quote(&self.group);
        let names = list_names(groups.iter().map(Group::name));
        refuse(
            "pauses",
            format!("no group is named {name}: expected one of {names}"),
        )
    }
}

impl PauseStart {
    /// Converts this time to a minute of the run: 10:00 is `Minute(20)` of a run that starts at
    /// 9:40.
    ///
    /// Returns `None` if the time is before the run starts, or if it is a date and the traffic has
    /// no dates.
    fn minute_in(self, traffic: &Traffic) -> Option<Minute> {
        let minutes = match self {
            Self::Day(time) => time.0.checked_sub(traffic.start_time_of_day())?,
            Self::Date(date) => {
                let Traffic::Recorded(recording) = traffic else {
                    return None;
                };
                let since_start = date.duration_since(recording.start);
                u32::try_from(since_start.as_mins()).ok()?
            }
        };
        Some(Minute(minutes))
    }
}
