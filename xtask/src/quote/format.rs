//! Writes a value in the style of a sample: with its base, decimals, separators and leading zeros.
//!
//! The sample is the figure that a page shows now. So an author chooses how a figure looks by
//! writing any figure that looks that way.

use lesson_io::thousands;

use super::figure::MINUS_SIGNS;
use crate::text::is_digit;

/// Writes a whole number. If the sample is a time of day, the number counts minutes.
pub(super) fn whole(number: i128, sample: &str) -> String {
    if sample.starts_with("0x") {
        // In hexadecimal, with `0x`, and padded with zeros to the sample's width: `0x0FF`.
        format!("{number:#0width$X}", width = sample.len())
    } else if minutes_since_midnight(sample).is_some() {
        format!("{}:{:02}", number / 60, number % 60)
    } else if sample.contains('.') {
        decimal(number as f64, sample)
    } else {
        restyle(&number.to_string(), sample)
    }
}

/// Writes a number with as many decimals as the sample has.
pub(super) fn decimal(number: f64, sample: &str) -> String {
    let (_, sample_decimals) = sample.split_once('.').unwrap_or_default();
    let places = sample_decimals.len();
    // `format!` alone would round 2.5 to 2, where people expect 3.
    let scale = 10_f64.powf(places as f64);
    let rounded = (number * scale).round() / scale;
    restyle(&format!("{rounded:.places$}"), sample)
}

/// Rewrites a plain number, such as `-1234.5`, in the style of the sample. It gets the same kind of
/// minus sign, and thousands separators or leading zeros as the sample has them.
fn restyle(plain: &str, sample: &str) -> String {
    // A negative number gets the typographic minus sign, unless the sample uses a hyphen.
    let sign = if !plain.starts_with('-') {
        ""
    } else if sample.starts_with('-') {
        "-"
    } else {
        "−"
    };
    let unsigned = plain.trim_start_matches('-');
    let (digits, fraction) = unsigned.split_at(count_leading_digits(unsigned));

    // A sample such as `2024` or `007` shows that the author wants no separators.
    let sample_width = count_leading_digits(sample.trim_start_matches(MINUS_SIGNS));
    let wants_separators = sample_width <= 3 && !sample.starts_with("00");
    let digits = match digits.parse::<u128>() {
        Ok(number) if wants_separators => thousands(number),
        _ if sample.starts_with('0') => format!("{digits:0>sample_width$}"),
        _ => digits.to_owned(),
    };
    format!("{sign}{digits}{fraction}")
}

fn count_leading_digits(text: &str) -> usize {
    text.len() - text.trim_start_matches(is_digit).len()
}

/// Reads a time of day such as `17:59`.
pub(super) fn minutes_since_midnight(time: &str) -> Option<i128> {
    let (hours, minutes) = time.split_once(':')?;
    let hours: i128 = hours.parse().ok()?;
    let minutes: i128 = minutes.parse().ok()?;
    Some(hours * 60 + minutes)
}
