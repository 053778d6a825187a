//! Lists of numbers as people type them.

/// A comma in a list seems to mark thousands, as in `1,000`.
///
/// ```
/// let error = lesson_io::split_list("999,1,000").unwrap_err();
/// assert!(error.to_string().starts_with("`1,000` is ambiguous"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is ambiguous: in a list a comma separates numbers, so leave it out of each number")]
pub struct AmbiguousComma(String);

/// Splits a list of numbers at commas, semicolons or blank space.
///
/// ```
/// assert_eq!(lesson_io::split_list("1, 2.5 3,"), Ok(vec!["1", "2.5", "3"]));
/// ```
///
/// # Errors
///
/// If a comma is more likely part of a number than the end of one.
pub fn split_list(text: &str) -> Result<Vec<&str>, AmbiguousComma> {
    let words: Vec<&str> = text
        .split(|c: char| c == ';' || c.is_whitespace())
        .map(|word| word.trim_matches(','))
        .filter(|word| !word.is_empty())
        .collect();

    let mut items = Vec::new();
    for word in &words {
        let parts: Vec<&str> = word.split(',').collect();
        for pair in parts.windows(2) {
            // Nobody writes 50 as `050`, and nobody spaces only some of a list's commas.
            let three_digits = pair[1].len() == 3 && pair[1].bytes().all(|b| b.is_ascii_digit());
            if three_digits && (pair[1].starts_with('0') || words.len() > 1) {
                return Err(AmbiguousComma(pair.join(",")));
            }
        }
        items.extend(parts);
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousands_are_never_read_as_two_numbers_where_the_text_shows_otherwise() {
        assert_eq!(split_list("998,999"), Ok(vec!["998", "999"]));
        assert_eq!(split_list("2,050"), Err(AmbiguousComma("2,050".into())));
        assert_eq!(split_list("1,500 900"), Err(AmbiguousComma("1,500".into())));
    }
}
