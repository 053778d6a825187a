//! Exercise 11, for lesson 4. Check it with `cargo xtask exercise 11`.

use entry_id::EntryId;
use exercises::lesson_4::Group;

/// A stream holds entries with these `ids`, in order. How many does a safe trim remove from its
/// start?
///
/// Each group has a `position`, the id that it read last, and `pending`, the ids in order that
/// it has read but not acknowledged. With no groups, nothing has been read, so everything
/// stays.
///
/// ```text
/// ids       [1-0, 2-0, 3-0, 4-0]
/// groups    [{ position: 3-0, pending: [] }, { position: 2-0, pending: [] }]
/// expected  2
/// ```
fn removable(ids: &[EntryId], groups: &[Group]) -> usize {
    todo!("see what {groups:?} still need of {ids:?}")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_4::removable::CHECK.run(removable);
}
