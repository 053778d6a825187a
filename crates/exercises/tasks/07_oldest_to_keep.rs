//! Exercise 7, for lesson 3. Check it with `cargo xtask exercise 7`.

/// A table of jobs has Snowflakes for keys, and a clean-up deletes every id below some limit.
/// Return the limit that keeps just the jobs that are at most `max_age_ms` old, whichever node
/// made them. If no id can be older than that, return 0.
///
/// `now_ms` counts from 1970. The ids have the lesson's layout: milliseconds since the epoch,
/// then 10 bits of node and 12 of sequence. The epoch is `1_704_067_200_000`.
///
/// ```text
/// now_ms      1704067200005
/// max_age_ms  3
/// expected    8388608
/// ```
fn oldest_to_keep(now_ms: u64, max_age_ms: u64) -> u64 {
    todo!("find the least id made {max_age_ms} ms before {now_ms}")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_3::oldest_to_keep::CHECK.run(oldest_to_keep);
}
