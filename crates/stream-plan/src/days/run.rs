//! Follows groups through the days, and finds the limits that each day needs.

use std::ops::Range;

use daily_stream::{Arrivals, Minute, Steps, TrimOrder};

use super::schedule::{Schedule, UNLIMITED_RATE};
use crate::limits::{Limits, add_outage, delay, largest_gaps, positions};

/// An outage of no minutes, for working out the limits when nothing goes wrong.
pub const NO_OUTAGE: Steps = Steps(0);

/// What a limit has to allow for, beside the traffic.
#[derive(Clone, Copy, Default)]
pub struct Margins {
    /// How long any one group may stop for.
    pub outage: Steps,
    /// How long an entry stays needed after it is read.
    pub ack_within: Steps,
}

impl Margins {
    /// The length of the outage plus the wait for an acknowledgement, in minutes.
    pub fn total_minutes(self) -> u32 {
        self.outage.0 + self.ack_within.0
    }
}

/// The period through which the groups are followed. It starts with a lead-in, a warm-up in which
/// the groups build up their usual backlog. Only the days after the lead-in are measured.
pub struct Run {
    /// The arrivals of the lead-in and of the days.
    pub arrivals: Arrivals,
    /// The minutes of the lead-in.
    pub lead_in: u32,
    /// If true, the groups read with no limit on their rate during the lead-in. Only an outage can
    /// then leave a group behind at the start of the first day.
    pub starts_caught_up: bool,
    /// The minutes of each day, counted from the end of the lead-in.
    pub dates: Vec<Range<u32>>,
    pub margins: Margins,
}

impl Run {
    /// The limits that each day needs in lesson 2's model, which has no outage, and in which an
    /// entry is finished as soon as it is read.
    pub fn minimums(&self, groups: &[Schedule], trim: TrimOrder) -> Vec<Limits> {
        let positions = self.slowest_positions(groups, NO_OUTAGE);
        match trim {
            TrimOrder::BeforeRead => self.limits_by_day(&positions),
            // After a minute's read, a group is at the position with which the next minute begins.
            TrimOrder::AfterRead => self.limits_by_day(&positions[1..]),
        }
    }

    /// The limits that each day needs on a server: the trim comes before the read, an entry is
    /// needed until it is acknowledged, and the outage comes at the worst time.
    pub fn needs(&self, groups: &[Schedule], outage: Steps) -> Vec<Limits> {
        let positions = self.acknowledged_positions(groups, outage);
        self.limits_by_day(&positions)
    }

    /// How many entries are unread or pending in each minute after the lead-in (the warm-up).
    pub fn backlogs(&self, groups: &[Schedule], outage: Steps) -> Vec<u64> {
        let positions = self.acknowledged_positions(groups, outage);
        let minutes = self.lead_in..self.arrivals.end().0;
        minutes
            .map(|now| self.arrivals.through(Minute(now)) - positions[now as usize])
            .collect()
    }

    /// The longest outage in which the group loses no entries under these limits, whenever the
    /// outage comes. The result is at most `self.margins.outage`. It is `None` if the group loses
    /// entries even with no outage.
    ///
    /// Take an outage that ends at 17:00. Say that the group must have read 500 entries by then to
    /// stay ahead of the trims, and that it normally reads its 500th at 16:20. A group reads
    /// nothing during an outage, so the outage must not start before 16:20: it may last 40 minutes.
    /// The function does this for every minute in which an outage could end, and returns the
    /// shortest time.
    pub fn longest_outage(&self, group: &Schedule, limits: Limits) -> Option<u32> {
        let allowances = self.allowances(group);
        let positions = positions(&self.arrivals, &allowances);
        let ack_minutes = self.margins.ack_within.0;
        let mut longest = self.margins.outage.0;

        // Try each minute as the end of the outage, from the last minute back to the first.
        // `positions` has an item for the start of every minute, and one more for the end of the
        // run. `earliest_start` is an index into it that only moves back, so it begins just past
        // the last item.
        let mut required_position = 0_u64;
        let mut earliest_start = self.arrivals.end().0 + 1;
        for end in (0..self.arrivals.end().0 - ack_minutes).rev() {
            // `required_position` is how many entries the group must have read by `end`. So far it
            // holds the figure for the next minute. If the group must be at 500 by then, and can
            // read 100 in this minute, then it must be at 400 now.
            required_position = required_position.saturating_sub(allowances[end as usize]);
            // An entry that is read now stays pending for `ack_minutes`, and must not be trimmed in
            // that time. So if an entry will be trimmed within `ack_minutes`, the group must have
            // read it already.
            let trimmed = self.trimmed_by(Minute(end + ack_minutes), limits);
            required_position = required_position.max(trimmed);

            // Find the first minute in which the group had reached the required position. The
            // outage can start no earlier. The required position never rises as `end` goes back, so
            // the search carries on from its last result.
            while earliest_start > 0 && positions[earliest_start as usize - 1] >= required_position
            {
                earliest_start -= 1;
            }
            // Even with no outage, the group reaches the required position too late.
            if earliest_start > end {
                return None;
            }
            // If `earliest_start` is 0, the group need not have read anything by `end`. An outage
            // that ends then loses nothing, however long it is.
            if earliest_start > 0 {
                longest = longest.min(end - earliest_start);
            }
        }
        Some(longest)
    }

    /// How many entries the limits have removed by this minute. Nothing is removed in the lead-in,
    /// which is the warm-up before the first day.
    fn trimmed_by(&self, now: Minute, limits: Limits) -> u64 {
        if now.0 < self.lead_in {
            return 0;
        }
        let by_length = self.arrivals.through(now).saturating_sub(limits.length);
        let by_age = self.arrivals.before(now.back(limits.age));
        by_length.max(by_age)
    }

    /// The most entries that the group can read in each minute of the run.
    fn allowances(&self, group: &Schedule) -> Vec<u64> {
        let mut allowances = group.allowances(self.lead_in, self.arrivals.end().0);
        if self.starts_caught_up {
            allowances[..self.lead_in as usize].fill(UNLIMITED_RATE);
        }
        allowances
    }

    /// For each minute, how many entries the group that is furthest behind has read as the minute
    /// begins.
    fn slowest_positions(&self, groups: &[Schedule], outage: Steps) -> Vec<u64> {
        let (first, others) = groups.split_first().expect("a scenario has a group");
        let mut slowest = self.group_positions(first, outage);
        for group in others {
            let positions = self.group_positions(group, outage);
            for (lowest, position) in slowest.iter_mut().zip(positions) {
                *lowest = position.min(*lowest);
            }
        }
        slowest
    }

    /// How many entries one group has read as each minute begins. Each figure assumes that the
    /// outage came at whichever time leaves the group furthest behind in that minute.
    fn group_positions(&self, group: &Schedule, outage: Steps) -> Vec<u64> {
        let allowances = self.allowances(group);
        let mut positions = positions(&self.arrivals, &allowances);
        if outage != NO_OUTAGE {
            add_outage(&mut positions, &allowances, outage);
        }
        positions
    }

    /// How many entries every group has acknowledged, as each minute begins.
    fn acknowledged_positions(&self, groups: &[Schedule], outage: Steps) -> Vec<u64> {
        let mut positions = self.slowest_positions(groups, outage);
        delay(&mut positions, self.margins.ack_within);
        positions
    }

    /// For each day, the smallest limits that lose nothing for a group with these positions.
    fn limits_by_day(&self, positions: &[u64]) -> Vec<Limits> {
        let mut limits = Vec::new();
        for date in &self.dates {
            let minutes = self.lead_in + date.start..self.lead_in + date.end;
            limits.push(largest_gaps(&self.arrivals, positions, minutes));
        }
        limits
    }
}
