//! Exercise 12, for lesson 4. Check it with `cargo xtask exercise 12`.

/// A server keeps a stream's entries in blocks, which it calls nodes. `blocks` has the count in
/// each, oldest first. A trim with `MAXLEN ~ length` removes as many old blocks as it can, but
/// only whole ones, and never an entry that an exact trim to `length` would keep.
///
/// Return how many entries the stream holds afterwards.
///
/// ```text
/// blocks    [100, 100, 100, 30]
/// length    150
/// expected  230
/// ```
fn trim_roughly(blocks: &[u64], length: u64) -> u64 {
    todo!("trim {blocks:?} to about {length}")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_4::trim_roughly::CHECK.run(trim_roughly);
}
