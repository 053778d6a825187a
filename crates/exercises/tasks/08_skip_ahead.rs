//! Exercise 8, for lesson 3. Check it with `cargo xtask exercise 8`.

/// A node has just made `id`, and goes on as fast as the layout allows: it uses every sequence
/// number of a millisecond, then waits for the next. Return the id that it makes `count` ids
/// later.
///
/// The ids have the lesson's layout: the time, then 10 bits of node and 12 of sequence.
///
/// ```text
/// id        4222976 (time 1, node 7, sequence 0)
/// count     5
/// expected  4222981 (time 1, node 7, sequence 5)
/// ```
fn skip_ahead(id: u64, count: u64) -> u64 {
    todo!("go {count} ids on from {id}")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_3::skip_ahead::CHECK.run(skip_ahead);
}
