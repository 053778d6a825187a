//! The memory that a stream needs on a server.

use daily_stream::{Group, Scenario, Steps};
use real_stream::server_memory::{CONSUMER_BYTES, Cost, GROUP_BYTES};

use super::search::least_passing;

/// A safety factor. The tests show that an entry's predicted size is right to within 5%.
const TOLERANCE: f64 = 1.05;

/// A server stores entries in nodes of up to 4,096 bytes, and two extra nodes are allowed for. The
/// newest node is allocated at full size, and an approximate trim (`MAXLEN ~`) can leave up to one
/// node more than the limit.
const SPARE_NODES_BYTES: f64 = 2.0 * 4_096.0;

/// Turns entries held into bytes to set aside.
#[derive(Clone)]
pub struct Memory {
    pub cost: Cost,
    /// Each group's rate.
    rates: Vec<u64>,
    /// How many minutes' worth of a group's reads can be pending (unacknowledged) at the same time.
    pending_minutes: u64,
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "every size is positive, and a cast stops at 16 EiB"
)]
impl Memory {
    /// Works out the costs for a scenario. Returns `None` if the user gave their own traffic but no
    /// entry, because the size of the lesson's entry says nothing about the size of theirs.
    pub fn new(scenario: &Scenario, ack_within: Steps) -> Option<Self> {
        if scenario.has_own_traffic() && !scenario.has_own_entry() {
            return None;
        }
        let pending_minutes = match ack_within {
            Steps(0) => 0,
            // The reads of the current minute are pending too.
            Steps(minutes) => u64::from(minutes) + 1,
        };
        Some(Self {
            cost: Cost::of(scenario),
            rates: scenario.groups().iter().map(Group::rate).collect(),
            pending_minutes,
        })
    }

    /// A copy in which every group that is slower than `least_rate` reads at that rate.
    pub fn with_least_rate(&self, least_rate: u64) -> Self {
        let mut memory = self.clone();
        for rate in &mut memory.rates {
            *rate = least_rate.max(*rate);
        }
        memory
    }

    /// The bytes to set aside for a stream of this many entries. They include the groups, and each
    /// group's list of pending entries.
    pub fn bytes(&self, entries: u64) -> u64 {
        // Redis and Valkey differ, so take the upper end of each range of costs.
        let bytes_per_pending = self.cost.pending.end();
        let bytes_per_group = (GROUP_BYTES.end() + CONSUMER_BYTES) as f64;

        let mut groups_bytes = 0.0;
        for rate in &self.rates {
            let pending = entries.min(rate * self.pending_minutes);
            groups_bytes += pending as f64 * bytes_per_pending + bytes_per_group;
        }
        let stream_bytes = entries as f64 * self.cost.entry * TOLERANCE + SPARE_NODES_BYTES;
        (stream_bytes + groups_bytes).ceil() as u64
    }

    /// How many entries fit in these bytes, if nothing is set aside for pending entries, for the
    /// groups, or as a safety margin.
    pub fn bare_entries_in(&self, bytes: u64) -> u64 {
        (bytes as f64 / self.cost.entry) as u64
    }

    /// The most entries whose [`bytes`](Self::bytes) fit in `budget`.
    pub fn entries_in(&self, budget: u64) -> u64 {
        // An entry takes more than a byte, so the search need not go past `budget` entries. It
        // finds the first count that does not fit, and the answer is one less.
        let one_too_many = least_passing(0, budget, |entries| self.bytes(entries) > budget);
        one_too_many.unwrap_or(budget).saturating_sub(1)
    }
}
