//! Where a run's arrivals come from.

mod curve;
mod daily;
mod recording;

pub use curve::Curve;
pub(crate) use curve::not_a_weight;
pub use daily::{ArrivalPattern, DailyTraffic};
pub use recording::Recording;
#[cfg(feature = "files")]
pub use scenario_files::Values;

use crate::time::DATE_AND_TIME;
use crate::{Arrivals, Minute};

/// The traffic of a run, and the one source of its [`Arrivals`].
///
/// ```
/// use daily_stream::{Minute, Scenario};
///
/// let scenario = Scenario::lesson();
/// assert_eq!(scenario.traffic().arrivals().during(Minute::at(15, 0)), 1_042);
/// ```
#[derive(Debug, Clone, PartialEq)]
pub enum Traffic {
    /// The same curve on every day.
    Daily(DailyTraffic),
    /// What really arrived.
    Recorded(Recording),
}

impl Traffic {
    /// How many entries arrive in each minute of the run.
    pub fn arrivals(&self) -> Arrivals {
        match self {
            Self::Daily(daily) => daily.arrivals(),
            Self::Recorded(recording) => recording.arrivals().clone(),
        }
    }

    /// The entries of an average day.
    pub fn events(&self) -> u64 {
        match self {
            Self::Daily(daily) => daily.events,
            Self::Recorded(recording) => recording.events(),
        }
    }

    /// The first minute that is not part of the run.
    pub fn end(&self) -> Minute {
        match self {
            Self::Daily(daily) => Minute::at(24 * daily.days, 0),
            Self::Recorded(recording) => recording.arrivals().end(),
        }
    }

    /// The time of day at which the run starts, in minutes after midnight.
    pub(crate) fn start_time_of_day(&self) -> u32 {
        match self {
            Self::Daily(_) => 0,
            Self::Recorded(recording) => recording.start_time_of_day(),
        }
    }

    /// The traffic as one day that repeats. A recording's days are averaged, which flattens any
    /// surge that happened on only one of them.
    pub fn average_day(&self) -> DailyTraffic {
        match self {
            Self::Daily(daily) => daily.clone(),
            Self::Recorded(recording) => recording.average_day(),
        }
    }

    /// A minute of the run as people read it: `day 2 17:59`, or `2014-11-02 01:30` if recorded.
    pub fn time(&self, minute: Minute) -> String {
        match self {
            Self::Daily(_) => minute.to_string(),
            Self::Recorded(recording) => recording.time(minute).strftime(DATE_AND_TIME).to_string(),
        }
    }
}
