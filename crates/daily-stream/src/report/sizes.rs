//! The bytes of ranges of entries, found without storing any entry.

use std::collections::BTreeMap;
use std::ops::Range;

use entry_id::ledger::entry_bytes;

use crate::Scenario;
use crate::entries::{KINDS_REPEAT, kind, one_of_each_kind};

/// The bytes of some ranges of a scenario's entries, counted as in lesson 1.
///
/// The sizes of entries repeat in a cycle, so at most one cycle is measured however long the run
/// is. With a sample of 3 entries, the first 11 entries are 3 whole cycles and then 2 entries.
pub struct Sizes {
    /// The number of entries after which the sizes repeat.
    cycle_length: u64,
    /// Running totals. A key is an offset in the cycle at which a range starts or ends. Its value
    /// is the bytes of all the entries before that offset.
    bytes_before_offset: BTreeMap<u64, u128>,
    /// Every size that an entry had, perhaps more than once.
    pub seen: Vec<usize>,
}

impl Sizes {
    /// Measures the bytes of each range of entry numbers, in one pass over the entries.
    ///
    /// Entry sizes repeat in a cycle, and an entry's offset is its position in that cycle. With a
    /// sample of 3 entries, entry 7 has the offset 1.
    pub fn measure(scenario: &Scenario, ranges: &[&Range<u64>]) -> Self {
        let cycle_length = match scenario.sample() {
            Some(sample) => sample.entries().len() as u64,
            None => KINDS_REPEAT,
        };

        // First note the offsets at which a running total will be needed. A range's bytes are the
        // total at its end minus the total at its start. The totals are all 0 for now.
        let mut bytes_before_offset = BTreeMap::new();
        for range in ranges {
            bytes_before_offset.insert(range.start % cycle_length, 0);
            bytes_before_offset.insert(range.end % cycle_length, 0);
            if range.end >= cycle_length {
                // This range goes round the cycle, so the bytes of a whole cycle are needed too.
                bytes_before_offset.insert(cycle_length, 0);
            }
        }

        // Then go from each offset to the next, adding up the entries in between.
        let mut seen = Vec::new();
        let mut previous_offset = 0;
        let mut total = 0;
        for (&offset, bytes_before) in &mut bytes_before_offset {
            for (size, count) in count_by_size(scenario, previous_offset..offset) {
                total += size as u128 * u128::from(count);
                if count > 0 {
                    seen.push(size);
                }
            }
            *bytes_before = total;
            previous_offset = offset;
        }
        Self {
            cycle_length,
            bytes_before_offset,
            seen,
        }
    }

    /// The bytes of one of the ranges that were measured.
    pub fn bytes(&self, range: &Range<u64>) -> u128 {
        self.bytes_before(range.end) - self.bytes_before(range.start)
    }

    /// The bytes of all the entries that arrived before number `entry`.
    fn bytes_before(&self, entry: u64) -> u128 {
        let whole_cycles = entry / self.cycle_length;
        let offset = entry % self.cycle_length;
        let mut bytes = self.bytes_before_offset[&offset];
        if whole_cycles > 0 {
            bytes += u128::from(whole_cycles) * self.bytes_before_offset[&self.cycle_length];
        }
        bytes
    }
}

/// Counts these entries by size. A pair such as `(107, 3)` stands for 3 entries of 107 bytes each.
fn count_by_size(scenario: &Scenario, entries: Range<u64>) -> Vec<(usize, u32)> {
    if let Some(sample) = scenario.sample() {
        // Each entry of a sample may have a size of its own, so each gets its own pair.
        return entries
            .map(|entry| (entry_bytes(sample.fields(entry)), 1))
            .collect();
    }
    // A generated entry's size depends only on its kind: loan, return, hold or reshelving.
    let sizes = one_of_each_kind().map(|fields| entry_bytes(&fields));
    let counts = count_kinds(scenario.seed(), entries);
    sizes.into_iter().zip(counts).collect()
}

/// How many of these generated entries are of each of the four kinds.
///
/// A long run spends nearly all its time here. `counts[kind] += 1` would be simpler, but adding 0
/// or 1 to every count lets the compiler handle several entries in one instruction.
///
/// A check for overflow would prevent that, so the loop uses `wrapping_add`. The counts never
/// really wrap, because `entries` has at most 2^31 entries.
fn count_kinds(seed: u32, entries: Range<u64>) -> [u32; 4] {
    let mut counts = [0_u32; 4];
    for entry in entries {
        let this_kind = kind(seed, entry);
        for (count, counted_kind) in counts.iter_mut().zip([0, 1, 2, 3]) {
            // `u32::from` turns true into 1 and false into 0. An `if` here would halve the speed.
            let one_if_same = u32::from(this_kind == counted_kind);
            *count = count.wrapping_add(one_if_same);
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kinds_repeat() {
        let again = 3 * KINDS_REPEAT;
        assert!((0..1_000).all(|entry| kind(7, entry) == kind(7, again + entry)));
    }
}
