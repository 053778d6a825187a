//! Exercise 6, for lesson 2. Check it with `cargo xtask exercise 6`.

/// In each minute `arrivals[minute]` entries arrive, and then a group reads as many as it can,
/// up to its `rate`. What it has left to read is that minute's backlog.
///
/// Return the first minute with the largest backlog, and that backlog. If the group is never
/// behind, return `(0, 0)`.
///
/// ```text
/// arrivals  [2, 9, 6, 0]
/// rate      4
/// expected  (2, 7)
/// ```
fn peak_backlog(arrivals: &[u64], rate: u64) -> (usize, u64) {
    todo!("read {arrivals:?} at {rate} a minute")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_2::peak_backlog::CHECK.run(peak_backlog);
}
