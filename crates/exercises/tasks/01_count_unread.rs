//! Exercise 1, for lesson 1. Check it with `cargo xtask exercise 1`.

/// A server sends ids as text, `<ms>-<seq>`, and they are always well formed. Given the ids
/// that a stream holds, in order, and a group's position, count the entries that the group has
/// left to read.
///
/// The entry at the position may have been trimmed away.
///
/// ```text
/// ids       ["1000-0", "1000-1", "1002-0"]
/// position  "1000-4"
/// expected  1
/// ```
fn count_unread(ids: &[&str], position: &str) -> usize {
    todo!("count what is left of {ids:?} at {position}")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_1::count_unread::CHECK.run(count_unread);
}
