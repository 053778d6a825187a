//! What a watcher keeps about one stream, and the figures that it reports from that.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use entry_id::EntryId;
use lesson_io::Name;

use super::details::StreamDetails;
use super::options::CheckOptions;
use super::pace::Pace;
use crate::counters::Counters;
use crate::forecast::Trend;
use crate::history::{GroupHistory, StreamHistory, StreamLook};
use crate::policy::Policy;
use crate::report::{GroupReport, StreamReport};
use crate::time::age;
use crate::trim::Trimmed;

/// The most that a group can need of a stream without losing entries.
#[derive(Debug, Clone, Copy)]
pub enum Limit {
    Entries(u64),
    Age(Duration),
}

/// One stream: its history, its latest details, and the trends that give its rates.
#[derive(Debug, Default)]
pub struct Watched {
    pub policy: Option<Policy>,
    pub limit: Option<Limit>,
    pub history: StreamHistory,
    pub pace: Pace,
    /// What this process has trimmed since the latest look.
    pub own_trims: Vec<Trimmed>,
    /// These are from the latest check. A quick look does not change them.
    pub details: StreamDetails,
    /// When the stream will expire, going by those details.
    expires_at: Option<SystemTime>,
    added: Trend,
    groups: BTreeMap<Name, GroupTrends>,
}

#[derive(Debug, Default)]
struct GroupTrends {
    read: Trend,
    limit_used: Trend,
}

impl Watched {
    /// Starts to watch a stream. If this process caps it, the cap replaces any declared limit.
    pub fn new(key: &Name, options: &CheckOptions) -> Self {
        let policy = options.policy_of(key);
        let declared_limit = match policy {
            Some(Policy::Length(most) | Policy::SafeCapped(most)) => Some(Limit::Entries(most)),
            Some(Policy::Duration(time)) => Some(Limit::Age(time)),
            _ => None,
        };
        let cap = options.trimmer.and_then(|trimmer| trimmer.cap);
        Self {
            policy,
            limit: cap.map(Limit::Entries).or(declared_limit),
            ..Self::default()
        }
    }

    /// Adds a look, whether quick or full, to the stream's history.
    pub fn add_look(&mut self, look: &StreamLook) {
        // A stream that begins again has a new count, which must not give a negative rate.
        if look.counters.unwrap_or_default().added < self.counters().added {
            self.added = Trend::default();
        }
        self.pace.update(&self.history, look);
        self.history = self.history.next(look, self.policy);
        self.own_trims.clear();
    }

    /// Stores a check's details, and records the figures from which rates and forecasts are made.
    pub fn add_details(&mut self, details: StreamDetails, now: SystemTime) {
        // `EXPIREAT` with milliseconds in place of seconds gives a time that Windows cannot hold.
        // Such an expiry never comes.
        self.expires_at = details
            .expires_in
            .and_then(|time_left| now.checked_add(time_left));
        self.details = details;
        self.added.record(now, self.counters().added as f64);
        self.groups
            .retain(|name, _| self.details.groups.contains_key(name));
        for group in self.history.existing_groups() {
            let limit_used = self.limit_used(group, now);
            let trends = self.groups.entry(group.look.name.clone()).or_default();
            trends.read.record(now, group.read_total as f64);
            if let Some(share) = limit_used {
                trends.limit_used.record(now, share);
            }
        }
    }

    /// Whether the stream will have expired when a look that starts at `now` reaches the server.
    /// A second is allowed for the journey.
    pub fn is_due_to_expire(&self, now: SystemTime) -> bool {
        let arrival = now + Duration::from_secs(1);
        self.expires_at.is_some_and(|expiry| expiry <= arrival)
    }

    /// The latest counters, or those of an empty stream if this one is gone.
    pub fn counters(&self) -> Counters {
        self.history.counters.unwrap_or_default()
    }

    /// How many of the newest entries the stream must keep for an existing group. A trim cuts only
    /// at the head, so every entry from the group's oldest unfinished one onwards must stay, even
    /// the entries that the group has finished with.
    pub fn entries_to_keep(&self, group: &GroupHistory) -> u64 {
        let details = &self.details.groups[&group.look.name];
        let pending_held = group.look.pending - details.pending_trimmed;
        let needed = group.unread(&self.counters()) + pending_held;
        // Use the exact count if one was made. `needed` may be too low, because it leaves out the
        // finished entries that follow a pending one.
        details.from_oldest_pending.unwrap_or(needed)
    }

    /// The age of the oldest entry held that an existing group needs, or zero if it needs none.
    pub fn age_of_oldest_needed(&self, group: &GroupHistory, now: SystemTime) -> Option<Duration> {
        let mut oldest = self.details.groups[&group.look.name].first_unread;
        if let Some(pending) = group.look.oldest_pending_id()
            && self.counters().reaches_back_to(pending)
        {
            oldest = Some(pending.min(oldest.unwrap_or(pending)));
        }
        age_or_zero(oldest, now)
    }

    /// The share of the stream's limit that a group takes up.
    fn limit_used(&self, group: &GroupHistory, now: SystemTime) -> Option<f64> {
        match self.limit? {
            Limit::Entries(most) => Some(self.entries_to_keep(group) as f64 / most.max(1) as f64),
            Limit::Age(most) => {
                let oldest = self.age_of_oldest_needed(group, now)?;
                Some(oldest.div_duration_f64(most.max(Duration::from_secs(1))))
            }
        }
    }

    /// The figures of the stream and its groups, with no verdict yet.
    pub fn figures(&self, key: &Name, now: SystemTime) -> StreamReport {
        let counters = self.counters();
        StreamReport {
            key: key.clone(),
            gone: self.history.counters.is_none(),
            length: counters.length,
            holds: counters.first.and_then(|first| age(first, now)),
            expires_in: self.details.expires_in,
            memory_bytes: self.details.memory_bytes,
            entries_added: counters.added,
            added_per_second: self.added.per_second(),
            groups: self
                .history
                .groups
                .values()
                .map(|group| self.group_figures(group, now))
                .collect(),
            counters,
            policy: self.policy,
            ..StreamReport::default()
        }
    }

    /// The figures of one group. A group that has gone has only its totals.
    fn group_figures(&self, group: &GroupHistory, now: SystemTime) -> GroupReport {
        let name = &group.look.name;
        let totals = GroupReport {
            name: name.clone(),
            position: group.look.position,
            missed_total: group.account.total.at_least,
            missed_total_at_most: group.account.total.at_most,
            gaps: group.account.gaps.clone(),
            read_total: group.read_total,
            ..GroupReport::default()
        };
        if !group.exists {
            return totals;
        }

        let details = &self.details.groups[name];
        let trends = &self.groups[name];
        GroupReport {
            unread: group.unread(&self.counters()),
            unread_age: age_or_zero(details.first_unread, now),
            pending: group.look.pending,
            pending_age: match &details.slowest_pending {
                Some(pending) => pending.waited,
                None => Some(Duration::ZERO),
            },
            pending_trimmed: details.pending_trimmed,
            missed: group.missed,
            consumers: group.look.consumers,
            read_per_second: trends.read.per_second(),
            limit_used: self.limit_used(group, now),
            time_to_loss: trends.limit_used.time_to_reach(1.0),
            ..totals
        }
    }
}

/// The age of an entry, or zero if there is no entry. `None` if its id is not a time.
fn age_or_zero(entry: Option<EntryId>, now: SystemTime) -> Option<Duration> {
    match entry {
        Some(id) => age(id, now),
        None => Some(Duration::ZERO),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expiry_beyond_the_end_of_the_clock_is_never_due() {
        let now = SystemTime::now();
        let details = StreamDetails {
            expires_in: Some(Duration::MAX),
            ..StreamDetails::default()
        };
        let mut watched = Watched::default();
        watched.add_details(details, now);
        assert!(!watched.is_due_to_expire(now));
    }
}
