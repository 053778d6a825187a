//! Finds the numbers in a text.

use crate::text::{Span, is_digit};

/// Stands in a page's prose for each byte of markup, so that offsets stay those of the source.
pub const MARKUP: char = '\0';
/// Stands in a page's prose before each paragraph, heading, item and cell.
pub const BREAK: char = '\u{1}';

/// The hyphen that programs print, and the minus sign that sentences use.
pub(super) const MINUS_SIGNS: [char; 2] = ['-', '−'];

/// Where each figure of `text` stands. A figure is a number, a time, a date or an id.
///
/// ```
/// let text = "a u64 of UTF-8 holds 1,024.5 at 17:59, or 5,5 and 1000-1.";
/// let spans = xtask::quote::figures(text);
/// let found: Vec<_> = spans.into_iter().map(|span| &text[span]).collect();
/// assert_eq!(found, ["1,024.5", "17:59", "5", "5", "1000-1"]);
///
/// // A minus sign belongs to its figure, also at the start of a line.
/// let text = "so\n−63 are left";
/// assert_eq!(&text[xtask::quote::figures(text)[0].clone()], "−63");
/// ```
pub fn figures(text: &str) -> Vec<Span> {
    let mut figures = Vec::new();
    let mut end = 0;
    while let Some(distance) = text[end..].find(is_digit) {
        let start = end + distance;
        end = start + leading_figure(&text[start..]).len();
        let before = &text[..start];
        if !ends_in_name(before) {
            // If a minus sign stands before the digits, the figure starts at the sign.
            figures.push(without_minus_sign(before).len()..end);
        }
    }
    figures
}

/// Whether digits after `text` would be part of a name, as in `u64` and `UTF-8`.
fn ends_in_name(text: &str) -> bool {
    let name = text.strip_suffix(['-', '_']).unwrap_or(text);
    name.ends_with(char::is_alphabetic)
}

/// Removes a minus sign from the end of `text`. A hyphen that is joined to the text before it is
/// not a minus sign.
fn without_minus_sign(text: &str) -> &str {
    let before_a_word = [' ', '\n', '(', '"', MARKUP, BREAK];
    match text.strip_suffix(MINUS_SIGNS) {
        Some(rest) if rest.is_empty() || rest.ends_with(before_a_word) => rest,
        _ => text,
    }
}

/// The figure that `text` starts with, which is empty if `text` does not start with a digit.
///
/// A figure is one or more groups of digits, with a separator between them: `17:59` has two groups.
pub fn leading_figure(text: &str) -> &str {
    let (prefix, radix) = if text.starts_with("0x") {
        ("0x", 16)
    } else {
        ("", 10)
    };
    let count_digits_from = |start: usize| {
        let digits = text[start..].chars().take_while(|c| c.is_digit(radix));
        digits.count()
    };

    let mut end = prefix.len() + count_digits_from(prefix.len());
    // `group_length` is the length of the latest group of digits. So far there is only one group.
    let mut group_length = end;
    // Each turn of the loop takes one separator and the group of digits after it.
    while end > 0 && text[end..].starts_with([',', '.', ':', '-', '_']) {
        let next_group_length = count_digits_from(end + 1);
        // The comma of `1,024` separates thousands. The comma of `5,5` separates two figures.
        let could_be_thousands = group_length <= 3 && next_group_length == 3;
        let is_list = text[end..].starts_with(',') && !could_be_thousands;
        if next_group_length == 0 || is_list {
            break;
        }
        end += 1 + next_group_length;
        group_length = next_group_length;
    }
    &text[..end]
}

/// As [`leading_figure`], but the figure may start with a minus sign.
pub(super) fn leading_signed_figure(text: &str) -> &str {
    let unsigned = text.strip_prefix(MINUS_SIGNS).unwrap_or(text);
    let sign_length = text.len() - unsigned.len();
    match leading_figure(unsigned) {
        "" => "",
        figure => &text[..sign_length + figure.len()],
    }
}
