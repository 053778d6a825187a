//! All that a verdict, and the advice that goes with it, are based on.

use std::time::{Duration, SystemTime};

use super::details::GroupDetails;
use super::options::CheckOptions;
use super::watched::Watched;
use crate::history::GroupHistory;
use crate::report::{GroupReport, Memory, NEAR_THE_LIMIT, Problem, StreamReport};
use crate::time::time_between;

/// An entry that has been delivered this often is failing every worker that gets it.
const MANY_DELIVERIES: u64 = 10;

/// A look happens a little after the time that is noted for it, and the server rounds idle times to
/// milliseconds. So a request this soon after a look may really have come before it.
const TIMING_MARGIN: Duration = Duration::from_millis(100);

/// What every stream of one check shares.
pub struct Situation<'a> {
    pub now: SystemTime,
    /// A proven or possible loss affects the status only if it was found at this time or later.
    pub since: SystemTime,
    pub options: &'a CheckOptions,
    pub memory: Option<&'a Memory>,
    pub any_group_needs_entries: bool,
    /// The memory of all the streams.
    pub stream_bytes: u64,
    /// The part of that memory which groups still need, so that a safe trim cannot free it.
    pub needed_bytes: u64,
    /// The largest amount of needed memory in any one stream.
    most_needed_bytes: u64,
}

impl<'a> Situation<'a> {
    pub fn new(
        streams: &[StreamReport],
        memory: Option<&'a Memory>,
        options: &'a CheckOptions,
        since: SystemTime,
        now: SystemTime,
    ) -> Self {
        let mut situation = Self {
            now,
            since,
            options,
            memory,
            any_group_needs_entries: false,
            stream_bytes: 0,
            needed_bytes: 0,
            most_needed_bytes: 0,
        };
        for stream in streams {
            let most_needed = stream.groups.iter().map(GroupReport::needed).max();
            // A safe trim keeps the whole of a stream that has no group.
            let needed_bytes = bytes_of(stream, most_needed.unwrap_or(stream.length));
            situation.any_group_needs_entries |= most_needed.is_some_and(|needed| needed > 0);
            situation.stream_bytes += stream.memory_bytes.unwrap_or(0);
            situation.needed_bytes += needed_bytes;
            situation.most_needed_bytes = situation.most_needed_bytes.max(needed_bytes);
        }
        situation
    }
}

/// Estimates the memory that this number of a stream's entries takes.
fn bytes_of(stream: &StreamReport, entries: u64) -> u64 {
    let per_entry = stream.memory_bytes.unwrap_or(0) / stream.length.max(1);
    per_entry * entries.min(stream.length)
}

/// All that is known of one group.
pub struct Evidence<'a> {
    pub situation: &'a Situation<'a>,
    pub watched: &'a Watched,
    pub stream: &'a StreamReport,
    pub group: &'a GroupReport,
    pub history: &'a GroupHistory,
    pub details: &'a GroupDetails,
}

impl Evidence<'_> {
    /// Whether the user wants to hear of this problem on this stream.
    pub fn reports(&self, problem: Problem) -> bool {
        let options = self.situation.options;
        !options.ignores(problem, Some(&self.stream.key))
    }

    /// How much of this process's memory budget is filled by entries that groups still need: 0.9 is
    /// 90%.
    ///
    /// A full budget takes entries from the largest backlogs first. So the result is `None` for a
    /// group with a smaller backlog, which is in no danger yet.
    pub fn share_of_budget(&self) -> Option<f64> {
        let situation = self.situation;
        // There is no share unless this process trims, and has a budget.
        let budget = situation.options.trimmer?.budget?;
        let own_bytes = bytes_of(self.stream, self.group.needed());
        let is_among_largest =
            own_bytes as f64 >= NEAR_THE_LIMIT * situation.most_needed_bytes as f64;
        if !is_among_largest {
            return None;
        }
        Some(situation.needed_bytes as f64 / budget as f64)
    }

    /// The fraction of the stream's entries that must be kept for this group. This figure is only
    /// for a stream that is trimmed by an unknown rule. So the result is `None` if the user has
    /// declared a policy, if this process does the trimming, or if no entry has ever been removed.
    pub fn share_of_undeclared_stream(&self) -> Option<f64> {
        let is_known = self.watched.policy.is_some() || self.situation.options.trimmer.is_some();
        if is_known || self.stream.counters.removed() == 0 {
            return None;
        }
        Some(self.watched.entries_to_keep(self.history) as f64 / self.stream.length.max(1) as f64)
    }

    /// The time since any consumer last asked for entries.
    pub fn least_idle(&self) -> Option<Duration> {
        self.details
            .consumers
            .iter()
            .map(|consumer| consumer.idle)
            .min()
    }

    /// Whether a consumer has asked for entries since the group last moved, and so was given none.
    /// This is never true of a group with pending entries, whose workers may rightly be rereading
    /// those.
    pub fn asks_in_vain(&self) -> bool {
        let now = self.situation.now;
        let stood_for = time_between(self.history.moved_at.unwrap_or(now), now);
        let surely_stood_for = stood_for.saturating_sub(TIMING_MARGIN);
        let has_asked_since = self
            .least_idle()
            .is_some_and(|idle| idle < surely_stood_for);
        self.details.stood_still && has_asked_since
    }

    /// Whether the slowest pending entry has been delivered again and again.
    pub fn keeps_failing(&self) -> bool {
        let slowest = self.details.slowest_pending.as_ref();
        slowest.is_some_and(|pending| pending.deliveries >= MANY_DELIVERIES)
    }
}
