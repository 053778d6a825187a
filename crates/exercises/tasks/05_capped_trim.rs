//! Exercise 5, for lesson 2. Check it with `cargo xtask exercise 5`.

/// A stream holds the entries from number 0 up to, but not including, `tail`. Each of its
/// groups, of which there is at least one, has a position: the number of the next entry that it
/// will read.
///
/// Trim it by the policy `safe:cap`. Return the new head, and the entries missed, summed over
/// the groups.
///
/// ```text
/// tail       10
/// positions  [9, 2]
/// cap        5
/// expected   (5, 3)
/// ```
fn capped_trim(tail: u64, positions: &[u64], cap: u64) -> (u64, u64) {
    todo!("trim {tail} entries to {cap} at most, with groups at {positions:?}")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_2::capped_trim::CHECK.run(capped_trim);
}
