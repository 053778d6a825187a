//! Exercise 13, for lesson 5. Check it with `cargo xtask exercise 13`.

/// A group starts the day with no backlog. In each minute `arrivals[minute]` entries arrive,
/// and then it reads as many as it can, up to its rate.
///
/// Return the least rate at which it has nothing left to read when the last minute ends.
///
/// ```text
/// arrivals  [9, 2, 0]
/// expected  4
/// ```
fn rate_to_drain(arrivals: &[u64]) -> u64 {
    todo!("find the least rate that drains {arrivals:?}")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_5::rate_to_drain::CHECK.run(rate_to_drain);
}
