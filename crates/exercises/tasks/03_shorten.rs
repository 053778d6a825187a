//! Exercise 3, for lesson 1. Check it with `cargo xtask exercise 3`.

/// An entry has one field, and may take at most `limit` bytes by the lesson's ledger. Return as
/// much of the start of `value` as fits, in whole characters.
///
/// The limit always leaves room for the entry with an empty value.
///
/// ```text
/// name      "title"
/// value     "Middlemarch"
/// limit     43
/// expected  "Middle"
/// ```
fn shorten<'a>(name: &str, value: &'a str, limit: usize) -> &'a str {
    todo!("fit {name}={value} into {limit} bytes")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_1::shorten::CHECK.run(shorten);
}
