//! Exercise 14, for lesson 5. Check it with `cargo xtask exercise 14`.

/// A group starts with no backlog. In each minute `arrivals[minute]` entries arrive, the stream
/// is trimmed to a length, and only then the group reads, up to its `rate`.
///
/// Once, starting in any minute, the group may stop and read nothing for `outage` minutes.
/// Return the least length at which it misses nothing, whenever that happens. The run ends with
/// the last minute of `arrivals`.
///
/// ```text
/// arrivals  [5, 5, 1, 0]
/// rate      4
/// outage    1
/// expected  10
/// ```
fn length_for_outage(arrivals: &[u64], rate: u64, outage: usize) -> u64 {
    todo!("read {arrivals:?} at {rate} a minute, and stop for {outage}")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_5::length_for_outage::CHECK.run(length_for_outage);
}
