//! Exercise 10, for lesson 4. Check it with `cargo xtask exercise 10`.

/// A stream saves bytes by storing a value such as `418302` as a number, and printing it again
/// when it is read. But every value must read back exactly as it was written.
///
/// Return the `i64` to store for `value`, or `None` if it has to stay text.
///
/// ```text
/// value     "418302"
/// expected  Some(418302)
/// ```
fn as_number(value: &str) -> Option<i64> {
    todo!("see whether {value:?} can be a number")
}

// This hands your function to the check. Leave it as it is.
fn main() {
    exercises::lesson_4::as_number::CHECK.run(as_number);
}
