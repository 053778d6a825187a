//! The data that all parts of a plan share, and the rule that gives the limit.

use daily_stream::{Scenario, Steps};

use super::goal::LONGEST_DELAY_MINUTES;
use super::memory::Memory;
use crate::days::{Basis, Days, Margins, Run, Schedule, slowest_groups};
use crate::headroom::{Spread, round_up};
use crate::limits::Limits;

/// The smallest limit to give for a record of under a week. Such a record may have been made while
/// the stream happened to be idle.
const SMALLEST_GUESS: u64 = 1_000;

/// A scenario, prepared for the questions that a plan asks of it.
pub struct Planner<'a> {
    pub scenario: &'a Scenario,
    pub margins: Margins,
    pub days: Days,
    pub run: Run,
    /// The groups that can be furthest behind.
    pub slowest: Vec<Schedule>,
    /// `None` if the size of an entry is unknown.
    pub memory: Option<Memory>,
}

impl<'a> Planner<'a> {
    pub fn new(scenario: &'a Scenario, margins: Margins) -> Self {
        let days = Days::new(scenario, margins);
        Self {
            scenario,
            margins,
            run: days.run(margins),
            slowest: slowest_groups(scenario.groups(), days.cycle),
            memory: Memory::new(scenario, margins.ack_within),
            days,
        }
    }

    /// Whether every group can read all that arrives in these days, given time.
    pub fn all_catch_up(&self, days: &Days) -> bool {
        self.slowest.iter().all(|group| days.is_stable(group))
    }

    /// The length limit to set: the length that the hardest day needs, plus extra room for harder
    /// days to come. `needs` has the limits that each day needs with the outage.
    pub fn length_to_set(&self, needs: &[Limits]) -> u64 {
        let length = round_up(self.length_spread(needs).with_headroom());
        match self.days.basis {
            Basis::ShortRecord => length.max(SMALLEST_GUESS),
            _ => length,
        }
    }

    /// Finds the smallest and the largest length limit that any of these days needs.
    pub fn length_spread(&self, needs: &[Limits]) -> Spread {
        self.days.spread(needs.iter().map(|day| day.length))
    }

    /// The memory for this many entries, if the size of an entry is known.
    pub fn bytes(&self, entries: u64) -> Option<u64> {
        let memory = self.memory.as_ref()?;
        Some(memory.bytes(entries))
    }

    /// Builds a run for finding the longest outage in which this length limit loses no entries.
    ///
    /// The run's lead-in (its warm-up before the first day) must be as long as the longest outage
    /// to be tried. Say that the limit is 6,000 entries, and that on average 100 arrive in a
    /// minute. An outage of over 60 minutes is then sure to lose entries at some time, so a longer
    /// one need not be tried.
    pub fn run_for_outages(&self, length: u64) -> Run {
        let mut minutes = LONGEST_DELAY_MINUTES;
        if self.days.load > 0 {
            // The stream overflows once `too_many` entries are unread. All the days together bring
            // `load` entries, so `too_many` entries take the fraction `too_many / load` of the
            // days' minutes. Multiplying before dividing avoids rounding, but needs a `u128`.
            let too_many = u128::from(length) + 1;
            let to_overflow =
                too_many * u128::from(self.days.minutes()) / u128::from(self.days.load);
            minutes = minutes.min(to_overflow.try_into().unwrap_or(u32::MAX));
        }
        self.days.run(Margins {
            outage: Steps(minutes),
            ..self.margins
        })
    }
}
