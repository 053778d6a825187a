//! The days of traffic that a plan is tested on, whether they come from a curve or a record.

use std::ops::Range;

use daily_stream::{
    ArrivalPattern, Arrivals, DailyTraffic, MINUTES_PER_DAY, Minute, Recording, Scenario, Traffic,
};
use serde::Serialize;

use super::run::{Margins, Run};
use super::schedule::Schedule;
use crate::headroom::{FEWEST_DAYS, Spread};

/// How many random days are generated for Poisson arrivals.
const RANDOM_DAYS: u32 = 365;

/// The kind of traffic data that a plan is based on, which decides how far the plan can be trusted.
///
/// ```
/// use stream_plan::{Basis, Goal, Plan};
///
/// assert_eq!(Plan::new(&daily_stream::Scenario::lesson(), Goal::default()).basis, Basis::Curve);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Basis {
    /// One day's shape, which does not say how much days differ.
    Curve,
    /// A year of random days. The user has chosen to assume that days differ only by chance.
    Poisson,
    /// Under seven days of real traffic, which do not say how much days differ.
    ShortRecord,
    /// Seven days or more of real traffic.
    Record,
}

/// The days that a plan tries, as arrivals for each minute. After the last minute they start again.
#[derive(Clone)]
pub struct Days {
    pub basis: Basis,
    pub arrivals: Arrivals,
    /// The minutes of each day. A record may begin and end with part of one.
    pub dates: Vec<Range<u32>>,
    /// The minutes after which the groups' pauses come back.
    pub cycle: u32,
    /// The entries that a group has to read in all these days. Random days may happen to have fewer
    /// entries than expected, and then the expected number is used.
    pub load: u64,
    /// The minutes that were missing from a record. Their counts were filled in, so they are no
    /// evidence of real traffic.
    gaps: Vec<Range<Minute>>,
    /// How many whole days an outage lasts. An outage of several days builds up one backlog across
    /// all of them, so those days do not count as separate evidence.
    outage_span: u32,
}

impl Days {
    /// The days of a scenario's traffic.
    pub fn new(scenario: &Scenario, margins: Margins) -> Self {
        match scenario.traffic() {
            Traffic::Recorded(recording) => Self::recorded(recording, margins),
            Traffic::Daily(daily) => Self::generated(scenario, daily.clone()),
        }
    }

    /// Days that follow a curve, with even or random arrivals.
    pub fn generated(scenario: &Scenario, mut daily: DailyTraffic) -> Self {
        // A cycle is the time after which the groups' pauses repeat. With no pauses, every day is
        // like the first, so a cycle of one day is enough.
        let cycle_days = if scenario.given().pauses.is_empty() {
            1
        } else {
            daily.days
        };
        let (basis, day_count) = match daily.pattern {
            ArrivalPattern::Even => (Basis::Curve, cycle_days),
            ArrivalPattern::Poisson => (Basis::Poisson, RANDOM_DAYS.next_multiple_of(cycle_days)),
        };
        daily.days = day_count;
        let arrivals = daily.arrivals();
        let expected_total = daily.events * u64::from(day_count);
        Self {
            basis,
            load: arrivals.total().max(expected_total),
            arrivals,
            dates: (0..day_count)
                .map(|day| day * MINUTES_PER_DAY..(day + 1) * MINUTES_PER_DAY)
                .collect(),
            cycle: cycle_days * MINUTES_PER_DAY,
            gaps: Vec::new(),
            outage_span: 0,
        }
    }

    /// The days of a record. The record counts as short if it has under seven whole days, not
    /// counting those that were filled in or that one outage would span.
    fn recorded(recording: &Recording, margins: Margins) -> Self {
        let arrivals = recording.arrivals();
        let dates = recording.calendar_days();
        let mut days = Self {
            basis: Basis::Record,
            arrivals: arrivals.clone(),
            dates: dates.iter().map(|date| date.start.0..date.end.0).collect(),
            cycle: arrivals.end().0,
            load: arrivals.total(),
            gaps: recording.gaps.clone(),
            outage_span: margins.total_minutes() / MINUTES_PER_DAY,
        };
        if days.days_of_evidence(days.minutes()) < FEWEST_DAYS {
            days.basis = Basis::ShortRecord;
        }
        days
    }

    /// The same days, with this many per cent more entries in every minute.
    pub fn busier(&self, percent: u32) -> Self {
        let scale = |entries| entries * u64::from(100 + percent) / 100;
        // A minute's count is the difference of two running totals. Scaling those totals, and not
        // the count, keeps the rounding errors from adding up.
        let scaled_count =
            |now| scale(self.arrivals.through(now)) - scale(self.arrivals.before(now));
        Self {
            arrivals: self.arrivals.minutes().map(scaled_count).collect(),
            load: scale(self.load),
            ..self.clone()
        }
    }

    /// How many minutes the days have in all.
    pub fn minutes(&self) -> u32 {
        self.arrivals.end().0
    }

    /// Counts the days before minute `end` that show how much real days differ. A day does not
    /// count if it was missing from the record and filled in. Nor do the days that one long outage
    /// would span, since they all share one backlog.
    fn days_of_evidence(&self, end: u32) -> u32 {
        // Days that are generated from a curve are all identical, so they count as one.
        if self.basis == Basis::Curve {
            return 1;
        }
        let mut filled_minutes = 0;
        for gap in &self.gaps {
            let gap_end = gap.end.0.min(end);
            filled_minutes += gap_end.saturating_sub(gap.start.0);
        }
        // Adding half a day rounds to the nearest day.
        let filled_days = (filled_minutes + MINUTES_PER_DAY / 2) / MINUTES_PER_DAY;
        let whole_days = end / MINUTES_PER_DAY;
        whole_days.saturating_sub(filled_days + self.outage_span)
    }

    /// Finds the lowest and the highest value of a daily figure, such as the largest backlog.
    /// `each_day` has a value for each day, starting with the first, and may stop early.
    pub fn spread(&self, each_day: impl Iterator<Item = u64>) -> Spread {
        let mut easiest = u64::MAX;
        let mut hardest = 0;
        let mut end = 0;
        for (figure, date) in each_day.zip(&self.dates) {
            hardest = hardest.max(figure);
            // Part of a day may look easy only because it lacks the busy hours.
            if is_whole_day(date) {
                easiest = easiest.min(figure);
            }
            end = date.end;
        }
        Spread {
            // With no whole day, the hardest is the easiest too.
            easiest: easiest.min(hardest),
            hardest,
            days: self.days_of_evidence(end),
        }
    }

    /// Puts a lead-in before the days: a warm-up in which the groups build up the backlog that they
    /// have at the start of the first day.
    pub fn run(&self, margins: Margins) -> Run {
        // An outage must be able to end in the very first minute, so it starts in the lead-in.
        let mut lead_in = margins.total_minutes();

        // A record of a week or more starts with no backlog. Any other traffic is taken to repeat,
        // so it starts with the backlog that earlier repeats left. Two cycles of lead-in are enough
        // to build up that backlog: a group that is fast enough catches up within one cycle, and
        // its pauses can delay that by one more. A cycle is the time after which the pauses repeat.
        let starts_caught_up = self.basis == Basis::Record;
        if !starts_caught_up {
            lead_in += 2 * self.cycle;
        }

        // The lead-in is a copy of the last minutes of the days. If the days are too short for
        // that, they are repeated. For example, with one day and a lead-in of 35 minutes, the copy
        // starts at 23:25.
        let first_copied = lead_in.next_multiple_of(self.minutes()) - lead_in;
        let lead_in_counts = (first_copied..first_copied + lead_in)
            .map(|minute| self.arrivals.during(Minute(minute % self.minutes())));
        Run {
            arrivals: lead_in_counts.chain(self.arrivals.counts()).collect(),
            lead_in,
            starts_caught_up,
            dates: self.dates.clone(),
            margins,
        }
    }

    /// The least rate at which the group is stable: over all the days, it can read all that
    /// arrives. `None` if entries arrive and the group is always paused.
    pub fn stable_rate(&self, group: &Schedule) -> Option<u64> {
        if self.load == 0 {
            return Some(0);
        }
        match group.reading_minutes(self.minutes()) {
            0 => None,
            minutes => Some(self.load.div_ceil(minutes)),
        }
    }

    /// Whether the group's own rate is enough to read all that arrives, given time.
    pub fn is_stable(&self, group: &Schedule) -> bool {
        self.load <= group.rate * group.reading_minutes(self.minutes())
    }

    /// The group's spare capacity on an average day: the entries that it could read, minus the
    /// entries that arrive. The result is negative for a group that cannot keep up.
    pub fn spare_per_day(&self, group: &Schedule) -> f64 {
        let capacity = group.rate * group.reading_minutes(self.minutes());
        let spare = i128::from(capacity) - i128::from(self.load);
        (spare * i128::from(MINUTES_PER_DAY)) as f64 / f64::from(self.minutes())
    }

    /// The least rate that leaves nothing unread at any midnight. `None` if no rate does, or if
    /// there is less than one day of traffic.
    pub fn draining_rate(&self, group: &Schedule) -> Option<u64> {
        if self.minutes() < MINUTES_PER_DAY {
            return None;
        }
        // This is 1 for a minute in which the group reads, and 0 while it is paused.
        let reads_in_minute = group.at_rate(1).allowances(0, self.minutes());
        // If a record stops in the middle of a day, that day has no midnight to check.
        let mut dates = self.dates.clone();
        dates.pop_if(|last| !is_whole_day(last));

        let mut rate = 0;
        for date in dates {
            // Go back from midnight. From each minute on, the group must be able to read all the
            // entries that are still to arrive, in the reading minutes that it has left.
            let mut entries_to_come = 0;
            let mut minutes_left = 0;
            for now in date.rev() {
                entries_to_come += self.arrivals.during(Minute(now));
                minutes_left += reads_in_minute[now as usize];
                if entries_to_come > rate * minutes_left {
                    if minutes_left == 0 {
                        return None;
                    }
                    rate = entries_to_come.div_ceil(minutes_left);
                }
            }
        }
        Some(rate)
    }

    /// For each day, the most entries that arrived in any `window` consecutive minutes. A window
    /// belongs to the day on which it ends.
    pub fn busiest_windows(&self, window: u32) -> impl Iterator<Item = u64> {
        // The days repeat, so a window that is longer than all of them holds some whole repeats.
        // For example, with one day of traffic, a window of 50 hours is two repeats and two hours.
        let repeats = u64::from(window / self.minutes());
        let in_repeats = self.arrivals.total().saturating_mul(repeats);
        let rest_of_window = window % self.minutes();

        self.dates.iter().map(move |date| {
            let mut most = 0;
            for last_minute in date.clone() {
                most = most.max(self.arrived_in_window(last_minute + 1, rest_of_window));
            }
            in_repeats.saturating_add(most)
        })
    }

    /// The entries of the `window` minutes before minute `end`.
    fn arrived_in_window(&self, end: u32, window: u32) -> u64 {
        let before_end = self.arrivals.before(Minute(end));
        if window <= end {
            return before_end - self.arrivals.before(Minute(end - window));
        }
        // The window starts before the first minute, so it takes in the end of the previous repeat.
        let start = Minute(self.minutes() + end - window);
        before_end + self.arrivals.total() - self.arrivals.before(start)
    }
}

/// Whether this range of minutes is a full day. A record's first and last day may be shorter.
fn is_whole_day(date: &Range<u32>) -> bool {
    date.end - date.start == MINUTES_PER_DAY
}
