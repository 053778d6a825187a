//! The bytes of runs of entries, found without storing any entry.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use entry_id::{Field, ledger};

use crate::Scenario;
use crate::entries::{Entries, kind};

/// Entries drawn between two reports of progress. Their counts fit in a `u32`.
const CHUNK: u64 = 1 << 22;

/// The ledger's bytes for some ranges of a scenario's entries.
#[derive(Debug)]
pub(crate) struct Sizes {
    /// For the entry at each end of each range, the bytes of all the entries before it.
    bytes_before: BTreeMap<u64, u128>,
    /// The smallest and the largest entry met, if there was one.
    pub(crate) extremes: Option<RangeInclusive<usize>>,
}

impl Sizes {
    /// Measures all the ranges in one pass, telling `progress` how many entries are done.
    pub(crate) fn measure(
        scenario: &Scenario,
        ranges: impl Iterator<Item = Range<u64>>,
        progress: &mut dyn FnMut(u64),
    ) -> Self {
        let ends = ranges.flat_map(|range| [range.start, range.end]);
        let mut sizes = Self {
            bytes_before: ends.map(|end| (end, 0)).collect(),
            extremes: None,
        };
        match scenario.sample() {
            Some(sample) => sizes.multiply(sample),
            None => sizes.draw(scenario.seed(), progress),
        }
        sizes
    }

    /// The bytes of one of the ranges that were measured.
    pub(crate) fn bytes(&self, range: &Range<u64>) -> u128 {
        self.bytes_before[&range.end] - self.bytes_before[&range.start]
    }

    fn multiply(&mut self, sample: &[Field]) {
        let size = ledger::entry_bytes(sample);
        for (&entries, bytes) in &mut self.bytes_before {
            *bytes = u128::from(entries) * size as u128;
            self.extremes = (entries > 0).then_some(size..=size);
        }
    }

    fn draw(&mut self, seed: u32, progress: &mut dyn FnMut(u64)) {
        let kind_sizes = Entries::of_each_kind(seed).map(|fields| ledger::entry_bytes(&fields));
        let mut tally = [0_u128; 4];
        let mut drawn = 0;
        for (&entries, bytes) in &mut self.bytes_before {
            while drawn < entries {
                let chunk = drawn..entries.min(drawn + CHUNK);
                drawn = chunk.end;
                for (tally, count) in tally.iter_mut().zip(count_kinds(seed, chunk)) {
                    *tally += u128::from(count);
                }
                progress(drawn);
            }
            *bytes = tally
                .iter()
                .zip(kind_sizes)
                .map(|(count, size)| count * size as u128)
                .sum();
        }
        let met = tally
            .into_iter()
            .zip(kind_sizes)
            .filter(|&(count, _)| count > 0);
        let met = met.map(|(_, size)| size);
        self.extremes = met.clone().min().zip(met.max()).map(|(min, max)| min..=max);
    }
}

/// The hot loop. Comparing with every kind, rather than indexing by it, lets it be vectorised.
fn count_kinds(seed: u32, entries: Range<u64>) -> [u32; 4] {
    let mut counts = [0_u32; 4];
    for entry in entries {
        let kind = kind(seed, entry);
        for (count, each_kind) in counts.iter_mut().zip([0, 1, 2, 3]) {
            *count = count.wrapping_add(u32::from(kind == each_kind));
        }
    }
    counts
}
