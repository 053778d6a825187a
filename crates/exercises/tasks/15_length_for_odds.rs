//! Exercise 15, for lesson 5. Check it with `cargo xtask exercise 15`.

/// You have played many random days, and `peaks` has the largest backlog of each, in the order
/// played. A length loses entries on a day whose peak is above it.
///
/// Return the least length that loses entries on at most `bad_days` of those days.
///
/// ```text
/// peaks     [88, 91, 87, 95, 89]
/// bad_days  1
/// expected  91
/// ```
fn length_for_odds(peaks: &[u64], bad_days: usize) -> u64 {
    todo!("cover all but {bad_days} of {peaks:?}")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_5::length_for_odds::CHECK.run(length_for_odds);
}
