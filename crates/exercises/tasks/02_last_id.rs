//! Exercise 2, for lesson 1. Check it with `cargo xtask exercise 2`.

use entry_id::EntryId;

/// A stream's last id is `last`. More entries arrive, one for each reading of the clock, and
/// get their ids as in the lesson. What is the stream's last id now?
///
/// The clock may stand still or step back at any point. Work it out without `IdGenerator`: an
/// `EntryId` has the fields `ms` and `seq`, and `EntryId::new(ms, seq)` makes one. No sequence
/// here comes near its limit.
///
/// ```text
/// last      1000-2
/// readings  [1000, 1001, 1001]
/// expected  1001-1
/// ```
fn last_id(last: EntryId, readings: &[u64]) -> EntryId {
    todo!("go on from {last} through {readings:?}")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_1::last_id::CHECK.run(last_id);
}
