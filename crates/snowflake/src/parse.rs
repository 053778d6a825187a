//! Ids as people paste them.

use std::str::FromStr;

use crate::{Base62, Snowflake};

/// Why some text is not an id. Each variant holds the text, shortened if it was long.
///
/// ```
/// let error = "1.29403E+18".parse::<snowflake::Snowflake>().unwrap_err();
/// assert!(error.to_string().contains("digits are already lost"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseIdError {
    /// The text is not a whole number.
    #[error("`{0}` is not an id: expected digits, such as 55264149504028672")]
    NotDigits(String),
    /// The text is a floating-point number, as a spreadsheet writes a long id.
    #[error(
        "`{0}` is a floating-point number, so the id's last digits are already lost: \
         export the id again, as text"
    )]
    Rounded(String),
    /// The number is negative or needs more than 64 bits.
    #[error("`{0}` is out of range: an id is a number from 0 to 2^64 - 1")]
    OutOfRange(String),
    /// Decimal digits were expected, and the text has the form of Base62.
    #[error("`{0}` is not a decimal id, but it could be read as Base62")]
    LooksLikeBase62(String),
    /// Base62 was expected, and the text is something else.
    #[error("`{0}` is not Base62: expected exactly 11 characters from 0-9, A-Z and a-z")]
    NotBase62(String),
}

impl FromStr for Snowflake {
    type Err = ParseIdError;

    /// Reads a decimal id. Spaces, quotes and a byte-order mark round it are ignored, as are
    /// separators between its thousands and the `L` or `n` that ends a 64-bit literal.
    fn from_str(text: &str) -> Result<Self, ParseIdError> {
        // Nearly every id is clean, so try that first.
        if let Ok(bits) = text.parse() {
            return Ok(Self::new(bits));
        }
        let text = unwrap(text);
        let is_base62 = Self::from_base62(text).is_ok();
        let digits = match text.strip_suffix(['L', 'n']) {
            Some(digits) if !is_base62 => digits,
            _ => text,
        };
        if let Some(bits) = grouped_number(digits) {
            return Ok(Self::new(bits));
        }

        // Some locales write the point as a comma. Without an exponent, a comma may part columns.
        let is_float = digits.contains(['.', 'e', 'E'])
            && digits.replace(',', ".").parse().is_ok_and(f64::is_finite);
        let cause = if is_digits(digits.strip_prefix('-').unwrap_or(digits)) {
            ParseIdError::OutOfRange
        } else if is_base62 {
            ParseIdError::LooksLikeBase62
        } else if is_float {
            ParseIdError::Rounded
        } else {
            ParseIdError::NotDigits
        };
        Err(cause(excerpt(text)))
    }
}

impl FromStr for Base62 {
    type Err = ParseIdError;

    /// Reads Base62, ignoring spaces, quotes and a byte-order mark round it.
    fn from_str(text: &str) -> Result<Self, ParseIdError> {
        Snowflake::from_base62(unwrap(text)).map(Snowflake::to_base62)
    }
}

/// Strips what files, JSON arrays and word processors put round a value.
fn unwrap(text: &str) -> &str {
    let is_wrapping = |c: char| c.is_whitespace() || "\u{feff}\"'`“”‘’".contains(c);
    let text = text.trim_end();
    (text.strip_suffix(',').unwrap_or(text)).trim_matches(is_wrapping)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A number whose separators, if it has any, all mark thousands.
pub(crate) fn grouped_number(text: &str) -> Option<u64> {
    let Some((head, tail)) = text.split_once([',', '_']) else {
        return text.parse().ok();
    };
    let grouped = head.len() <= 3 && tail.split([',', '_']).all(|group| group.len() == 3);
    (grouped && is_digits(head)).then(|| text.replace([',', '_'], "").parse().ok())?
}

/// The start of some text, safe to show on a terminal.
#[cold]
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 40;
    let mut shown: String = (text.chars().take(LONGEST))
        .map(|c| if c.is_control() { '\u{fffd}' } else { c })
        .collect();
    if text.chars().nth(LONGEST).is_some() {
        shown.push('…');
    }
    shown
}
