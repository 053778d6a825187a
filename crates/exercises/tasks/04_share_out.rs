//! Exercise 4, for lesson 2. Check it with `cargo xtask exercise 4`.

/// Share `entries` among some minutes, in proportion to their `weights`, and return each
/// minute's count. At least one weight is above 0.
///
/// The lesson hands what is left over to the minutes that lost most. Here the rule is
/// different: at the end of every minute, the entries so far must be their exact share so far,
/// rounded down.
///
/// ```text
/// entries   10
/// weights   [1, 1, 1]
/// expected  [3, 3, 4]
/// ```
fn share_out(entries: u64, weights: &[u64]) -> Vec<u64> {
    todo!("share {entries} by {weights:?}")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_2::share_out::CHECK.run(share_out);
}
