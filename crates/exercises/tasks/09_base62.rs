//! Exercise 9, for lesson 3. Check it with `cargo xtask exercise 9`.

/// Write `id` in base 62, so that the texts of any two ids sort as the ids do. The digits are
/// the ASCII numerals and letters, and a text has no more of them than the largest `u64` needs.
///
/// Work it out without the `snowflake` crate.
///
/// ```text
/// id        18446744073709551615
/// expected  "LygHa16AHYF"
/// ```
fn base62(id: u64) -> String {
    todo!("write {id} in base 62")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_3::base62::CHECK.run(base62);
}
