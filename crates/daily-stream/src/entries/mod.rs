//! What the entries hold.

mod mulberry;
mod sample;

use entry_id::Field;

use mulberry::{choose, draw};
pub use sample::Sample;

/// The kinds of entry: the things that can happen to a book. An entry's kind decides its size,
/// because its other values always have the same length.
const KINDS: [&str; 4] = ["loan", "return", "hold", "reshelving"];

/// The kinds repeat after this many entries: each entry takes two draws, and the random generator
/// repeats after 2^32 draws.
pub const KINDS_REPEAT: u64 = 1 << 31;

const FIRST_READER: u64 = 100_000;
const READERS: u64 = 900_000;
const FIRST_BOOK: u64 = 9_780_000_000_000;
const BOOKS: u64 = 120_000;

const BRANCHES: [&str; 6] = [
    "branch-1", "branch-2", "branch-3", "branch-4", "branch-5", "branch-6",
];

/// The fields of any entry of a scenario, made on demand in one reused buffer.
///
/// ```
/// use daily_stream::Scenario;
/// use entry_id::Field;
///
/// let mut entries = Scenario::lesson().entries();
/// assert_eq!(entries.fields(7)[1], Field::new("reader", "100007"));
/// ```
#[derive(Debug, Clone)]
pub struct EntrySource {
    /// The entries to repeat. Without a sample, the library's entries are generated.
    sample: Option<Sample>,
    seed: u32,
    generated: [Field; 4],
}

impl EntrySource {
    pub(crate) fn new(sample: Option<Sample>, seed: u32) -> Self {
        Self {
            sample,
            seed,
            generated: ["type", "reader", "book", "branch"].map(|name| Field::new(name, "")),
        }
    }

    /// The fields of the entry with this number, counted from 0 in order of arrival.
    pub fn fields(&mut self, entry: u64) -> &[Field] {
        if let Some(sample) = &self.sample {
            return sample.fields(entry);
        }
        let [type_field, reader, book, branch] = &mut self.generated;
        // `itoa` writes a number's digits without allocating a `String`.
        let mut digits = itoa::Buffer::new();
        set_value(type_field, KINDS[kind(self.seed, entry) as usize]);
        set_value(reader, digits.format(FIRST_READER + entry % READERS));
        set_value(book, digits.format(FIRST_BOOK + entry % BOOKS));
        // Each entry has two random draws. The first chose its kind, and the second chooses its branch.
        let second_draw = draw(self.seed, 2 * entry + 1);
        set_value(branch, BRANCHES[choose(second_draw, 6) as usize]);
        &self.generated
    }
}

/// Four generated entries: a loan, a return, a hold and a reshelving.
pub fn one_of_each_kind() -> [Vec<Field>; 4] {
    KINDS.map(|kind| {
        let mut fields = EntrySource::new(None, 0).fields(0).to_vec();
        // The first field is `type`.
        set_value(&mut fields[0], kind);
        fields
    })
}

/// Copies `value` into the field, reusing the memory of the field's old value.
fn set_value(field: &mut Field, value: &str) {
    value.clone_into(&mut field.value);
}

/// The index in [`KINDS`] of a generated entry's kind.
#[inline]
pub fn kind(seed: u32, entry: u64) -> u32 {
    // Each entry has two random draws, so entry 5 has draws 10 and 11.
    let first_draw = draw(seed, entry.wrapping_mul(2));
    choose(first_draw, 4)
}
