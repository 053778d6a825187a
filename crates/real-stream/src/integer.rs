//! Which text may be stored as a number.

/// The `i64` that prints as exactly this text, if there is one.
///
/// `007`, `+7` and `-0` are not such text: they would read back as `7` and `0`.
#[inline]
pub fn parse_integer(text: &[u8]) -> Option<i64> {
    let starts_tidily = matches!(text, b"0" | [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..]);
    // Twenty bytes fit any `i64` with its sign, so a longer text need not be looked at.
    if !starts_tidily || text.len() > 20 {
        return None;
    }
    str::from_utf8(text).ok()?.parse().ok()
}
