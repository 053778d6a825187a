//! What one entry of a scenario costs, found by packing some thousands of them.

use std::ops::RangeInclusive;

use daily_stream::{Arrivals, Minute, Scenario, Traffic};
use entry_id::EntryId;

use super::nodes::ServerStream;
use super::radix_tree;
use crate::timeline::{MINUTE_MS, id_in_minute};

/// The bytes of a group with a short name: from Valkey 9.1 to Redis 8.8.
pub const GROUP_BYTES: RangeInclusive<u64> = 146..=170;

/// The bytes of a consumer, a worker that reads for a group, if its name is very short.
pub const CONSUMER_BYTES: u64 = 104;

/// A prediction packs about this many entries.
const ENTRIES_PACKED: u64 = 28_800;

/// Their ids are copied from this many stretches of the traffic, so that busy and quiet times count.
const STRETCHES: u64 = 48;

/// The bytes of server memory that a scenario's entries cost, on average.
///
/// The rate of arrival matters as well as the fields: ids that lie close together take less room.
/// See the [module](super) for an example.
#[derive(Debug, Clone, PartialEq)]
pub struct Cost {
    /// For each entry that the stream holds.
    pub entry: f64,
    /// Further, for each entry that a group has read and not acknowledged: from Valkey 9.1, the
    /// leanest, to Redis 8.8.
    pub pending: RangeInclusive<f64>,
}

impl Cost {
    /// Predicts the costs. It takes no longer for a billion entries a day than for a thousand.
    pub fn of(scenario: &Scenario) -> Self {
        // A scenario repeats the user's sample of entries over and over. The count is a multiple of
        // the sample's length, so that every entry of the sample is packed equally often. Otherwise
        // a rare, large entry could count too much or too little in the average.
        let count = ENTRIES_PACKED.next_multiple_of(sample_length(scenario));
        let ids = typical_ids(scenario, count);

        let mut stream = ServerStream::new();
        let mut entries = scenario.entries();
        for (number, &id) in ids.iter().enumerate() {
            stream.append(id, entries.fields(number as u64));
        }

        // On Valkey, a pending id is in two trees, its group's and its consumer's, and has a record
        // of 24 bytes. Redis 8.8 adds a third tree, and its records are larger.
        let tree_bytes_per_id = radix_tree::bytes(&ids) as f64 / count as f64;
        let on_valkey = 2.0 * tree_bytes_per_id + 24.0;
        let on_redis = 3.0 * tree_bytes_per_id + 136.0;
        Self {
            entry: stream.bytes() as f64 / count as f64,
            pending: on_valkey..=on_redis,
        }
    }
}

/// The number of entries in the user's sample, which a scenario repeats over and over. With no
/// sample it is 1, as the generated entries are all about the same size.
pub fn sample_length(scenario: &Scenario) -> u64 {
    match scenario.sample() {
        Some(sample) => sample.entries().len() as u64,
        None => 1,
    }
}

/// `count` rising ids that lie as close together as those of the scenario's traffic.
fn typical_ids(scenario: &Scenario, count: u64) -> Vec<EntryId> {
    if let Traffic::Recorded(recording) = scenario.traffic()
        && recording.arrivals().total() > 0
    {
        return copy_stretches(recording.arrivals(), count);
    }
    // A day with no entries would have no ids to copy.
    let mut day = scenario.traffic().average_day();
    day.events = day.events.max(1);
    copy_stretches(&day.even_day(), count)
}

/// Copies `count` ids from evenly spaced stretches of the traffic, and joins those end to end.
fn copy_stretches(arrivals: &Arrivals, count: u64) -> Vec<EntryId> {
    let minutes: Vec<Minute> = arrivals.minutes().collect();
    let mut ids = Vec::new();
    let mut start_ms = id_of(arrivals, &minutes, 0).ms;
    for stretch in 0..STRETCHES {
        // Cut the traffic into equal parts. Each stretch starts in the middle of its part.
        let first_entry = arrivals.total() * (2 * stretch + 1) / (2 * STRETCHES);
        let original_start_ms = id_of(arrivals, &minutes, first_entry).ms;

        let ids_wanted_so_far = count * (stretch + 1) / STRETCHES;
        let length = ids_wanted_so_far - ids.len() as u64;
        for number in first_entry..first_entry + length {
            // Shift the stretch in time, so that it starts just after the previous one.
            let mut id = id_of(arrivals, &minutes, number);
            id.ms = start_ms + (id.ms - original_start_ms);
            ids.push(id);
        }
        start_ms = ids[ids.len() - 1].ms + 1;
    }
    ids
}

/// The id of the entry with this number, given a list of all the traffic's minutes to search.
///
/// After its last entry the traffic starts again, so every number has an id.
fn id_of(arrivals: &Arrivals, minutes: &[Minute], number: u64) -> EntryId {
    let repeats = number / arrivals.total();
    let number = number % arrivals.total();

    // A binary search counts the minutes that end before this entry arrives.
    let earlier_minutes = minutes.partition_point(|&minute| arrivals.through(minute) <= number);
    let minute = minutes[earlier_minutes];
    let index = number - arrivals.before(minute);

    let mut id = id_in_minute(minute, index, arrivals.during(minute));
    id.ms += repeats * minutes.len() as u64 * MINUTE_MS;
    id
}
