//! When a group reads, and how fast.

use std::ops::Range;

use daily_stream::{Group, Minute, Span, limits};

/// A rate that is high enough for any traffic. It is used for a group whose rate is unknown.
pub const UNLIMITED_RATE: u64 = *limits::RATE.end();

/// A group's rate and its pauses. The pauses repeat after a fixed time, which is called a cycle.
#[derive(Clone)]
pub struct Schedule {
    pub rate: u64,
    /// The minutes in one cycle.
    cycle: usize,
    /// The paused minutes, counted from the start of a cycle.
    pauses: Vec<Range<usize>>,
}

impl Schedule {
    /// The group's schedule, if its pauses come back every `cycle` minutes.
    pub fn new(group: &Group, cycle: u32) -> Self {
        // A pause that outlasts the cycle carries on at the start. In a cycle of one day, two hours
        // from 23:00 become 23:00 to 24:00, and 0:00 to 1:00.
        let mut wrapped = group.clone();
        if let Some(last) = group.pauses().last() {
            let minutes_past_end = last.end.0.saturating_sub(cycle);
            wrapped.pause(Minute(0), Span::from_minutes(minutes_past_end));
        }
        let index_of = |minute: Minute| minute.0.min(cycle) as usize;
        Self {
            rate: known_rate(group).unwrap_or(UNLIMITED_RATE),
            cycle: cycle as usize,
            pauses: wrapped
                .pauses()
                .iter()
                .map(|pause| index_of(pause.start)..index_of(pause.end))
                .collect(),
        }
    }

    /// The same pauses, with another rate.
    pub fn at_rate(&self, rate: u64) -> Self {
        Self {
            rate,
            ..self.clone()
        }
    }

    /// Counts the minutes in which the group is not paused, in a period that is `minutes` long. The
    /// period must be a whole number of cycles.
    pub fn reading_minutes(&self, minutes: u32) -> u64 {
        let paused: usize = self.pauses.iter().map(Range::len).sum();
        let cycles = minutes as usize / self.cycle;
        ((self.cycle - paused) * cycles) as u64
    }

    /// The most entries that the group can read in each minute of a run that is `minutes` long. The
    /// run opens with `lead_in` minutes of warm-up, and a new cycle starts right after those.
    pub fn allowances(&self, lead_in: u32, minutes: u32) -> Vec<u64> {
        let mut one_cycle = vec![self.rate; self.cycle];
        for pause in &self.pauses {
            one_cycle[pause.clone()].fill(0);
        }
        // The run starts part of the way into a cycle. If the cycle is a day and the lead-in is
        // 35 minutes, then the run starts at 23:25.
        let mut allowances = one_cycle[self.cycle - lead_in as usize % self.cycle..].to_vec();
        while allowances.len() < minutes as usize {
            allowances.extend_from_slice(&one_cycle);
        }
        allowances.truncate(minutes as usize);
        allowances
    }
}

/// The group's rate, if the user gave one.
pub fn known_rate(group: &Group) -> Option<u64> {
    group.rate_is_known().then(|| group.rate())
}

/// The schedules of the groups that could be the furthest behind at some time: the slowest group,
/// and every group that pauses. A limit that is safe for those is safe for all the others too.
pub fn slowest_groups(groups: &[Group], cycle: u32) -> Vec<Schedule> {
    let mut schedules: Vec<Schedule> = groups
        .iter()
        .map(|group| Schedule::new(group, cycle))
        .collect();
    schedules.sort_by_key(|schedule| schedule.rate);
    let faster = schedules.split_off(1);
    schedules.extend(
        faster
            .into_iter()
            .filter(|schedule| !schedule.pauses.is_empty()),
    );
    schedules
}
