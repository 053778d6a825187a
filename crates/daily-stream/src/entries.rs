//! What the entries hold.

use entry_id::Field;

use crate::mulberry::{choose, draw};

/// What can happen to a book. The other generated values never vary in length.
pub(crate) const KINDS: [&str; 4] = ["loan", "return", "hold", "reshelving"];

const BRANCHES: [&str; 6] = [
    "branch-1", "branch-2", "branch-3", "branch-4", "branch-5", "branch-6",
];

/// The fields of any entry of a scenario, made on demand in one reused buffer.
///
/// ```
/// use daily_stream::Scenario;
/// use entry_id::Field;
///
/// let mut entries = Scenario::default().entries();
/// assert_eq!(entries.fields(7)[1], Field::new("reader", "100007"));
/// ```
#[derive(Debug, Clone)]
pub struct Entries {
    /// `None` when every entry is the same sample.
    seed: Option<u32>,
    fields: Vec<Field>,
}

impl Entries {
    pub(crate) fn generated(seed: u32) -> Self {
        let names = ["type", "reader", "book", "branch"];
        Self {
            seed: Some(seed),
            fields: names.map(|name| Field::new(name, "")).to_vec(),
        }
    }

    pub(crate) fn repeating(sample: &[Field]) -> Self {
        Self {
            seed: None,
            fields: sample.to_vec(),
        }
    }

    /// The fields of the entry with this number, counted from 0 in order of arrival.
    pub fn fields(&mut self, entry: u64) -> &[Field] {
        if let Some(seed) = self.seed {
            let branch = choose(draw(seed, 2 * entry + 1), 6);
            self.set(0, KINDS[kind(seed, entry) as usize]);
            self.set(1, itoa::Buffer::new().format(100_000 + entry % 900_000));
            self.set(
                2,
                itoa::Buffer::new().format(9_780_000_000_000 + entry % 120_000),
            );
            self.set(3, BRANCHES[branch as usize]);
        }
        &self.fields
    }

    /// The fields of a generated entry of each of the [`KINDS`].
    pub(crate) fn of_each_kind(seed: u32) -> [Vec<Field>; 4] {
        let mut entries = Self::generated(seed);
        entries.fields(0);
        KINDS.map(|kind| {
            entries.set(0, kind);
            entries.fields.clone()
        })
    }

    fn set(&mut self, field: usize, value: &str) {
        value.clone_into(&mut self.fields[field].value);
    }
}

/// Which of the [`KINDS`] a generated entry is.
#[inline]
pub(crate) fn kind(seed: u32, entry: u64) -> u32 {
    choose(draw(seed, entry.wrapping_mul(2)), 4)
}
