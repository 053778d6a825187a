//! Lesson 2 numbers its entries. A real stream needs an id for each.

use daily_stream::{Arrivals, Minute};
use entry_id::EntryId;

/// The milliseconds in a minute.
pub const MINUTE_MS: u64 = 60_000;

/// A run starts at midnight UTC on 31 July 2026, so that its ids are as long as real ones.
const START_MS: u64 = 1_785_456_000_000;

/// The number and the id of every entry of a run.
pub fn all_ids(arrivals: &Arrivals) -> impl Iterator<Item = (u64, EntryId)> {
    arrivals.minutes().flat_map(|now| ids_during(arrivals, now))
}

/// The number and the id of each entry that arrives in a minute. The ids are spread evenly over it.
pub fn ids_during(
    arrivals: &Arrivals,
    minute: Minute,
) -> impl Iterator<Item = (u64, EntryId)> + use<> {
    let first_number = arrivals.before(minute);
    let count = arrivals.during(minute);
    (0..count).map(move |index| (first_number + index, id_in_minute(minute, index, count)))
}

/// The smallest id of a minute.
pub fn start_of(minute: Minute) -> EntryId {
    EntryId::new(START_MS + u64::from(minute.0) * MINUTE_MS, 0)
}

/// The id of the entry at `index`, when `count` entries are spread evenly over a minute.
pub fn id_in_minute(minute: Minute, index: u64, count: u64) -> EntryId {
    let ms_into_minute = index * MINUTE_MS / count;
    // In a busy minute, entries share a millisecond, and the sequence counts from the first of
    // them. With 120,000 entries, index 7 is in millisecond 3, which starts at index 6.
    let first_index_in_ms = (ms_into_minute * count).div_ceil(MINUTE_MS);
    let sequence = index - first_index_in_ms;
    EntryId::new(start_of(minute).ms + ms_into_minute, sequence)
}

#[cfg(test)]
mod tests {
    use entry_id::IdGenerator;

    use super::*;

    #[test]
    fn ids_are_those_that_a_generator_would_issue_within_the_minute() {
        for count in [1, 7, 59_999, 60_000, 60_001, 250_000] {
            let mut generator = IdGenerator::new();
            for index in 0..count {
                let id = id_in_minute(Minute(3), index, count);
                assert_eq!(generator.next_id(id.ms), Ok(id));
                assert!((start_of(Minute(3))..start_of(Minute(4))).contains(&id));
            }
        }
    }
}
