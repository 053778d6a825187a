//! An id as eleven letters and digits that sort as the id does.

use std::fmt;

use crate::id::excerpt;
use crate::{ParseIdError, Snowflake};

// region: alphabet
/// The digits, in the order of their bytes.
const ALPHABET: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/// Every id is padded with `0` to this many digits.
const WIDTH: usize = 11;
// endregion: alphabet

/// An id in base 62, padded to eleven characters, so that byte order is id order.
///
/// ```
/// use snowflake::Snowflake;
///
/// let id = Snowflake::new(55_264_149_504_028_672);
/// assert_eq!(id.to_base62().as_str(), "0456qLH4via");
/// assert_eq!(Snowflake::from_base62("0456qLH4via")?, id);
/// # Ok::<(), snowflake::ParseIdError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Base62([u8; WIDTH]);

impl Base62 {
    /// The eleven characters as bytes.
    pub const fn as_bytes(&self) -> &[u8; WIDTH] {
        &self.0
    }

    /// The eleven characters.
    #[expect(clippy::missing_panics_doc, reason = "the alphabet is ASCII")]
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("the alphabet is ASCII")
    }
}

/// The value of each byte as a digit: `b'A'` is worth 10. A byte that is not a digit has `u8::MAX`.
/// This table and the next are built at compile time, where `for` is not allowed, so they use
/// `while`.
static VALUES: [u8; 256] = {
    let mut values = [u8::MAX; 256];
    let mut value = 0;
    while value < 62 {
        let digit = ALPHABET[value as usize];
        values[digit as usize] = value;
        value += 1;
    }
    values
};

/// The two digits of each number below 62². Writing two digits at a time takes half as many
/// divisions.
static PAIRS: [[u8; 2]; 62 * 62] = {
    let mut pairs = [[0; 2]; _];
    let mut value = 0;
    while value < pairs.len() {
        pairs[value] = [ALPHABET[value / 62], ALPHABET[value % 62]];
        value += 1;
    }
    pairs
};

impl Snowflake {
    /// Writes the id in [`Base62`], without allocating.
    #[inline]
    pub fn to_base62(self) -> Base62 {
        let mut digits = [0; WIDTH];
        let mut rest = self.get();
        // Work from the right, two digits at a time. The remainder of dividing by 62 * 62 is the
        // value of the last two digits, and `PAIRS` gives their characters. There are eleven
        // digits, so the leftmost one is left over, and is filled in after the loop.
        for pair in digits.rchunks_exact_mut(2) {
            let last_two = rest % (62 * 62);
            pair.copy_from_slice(&PAIRS[last_two as usize]);
            rest /= 62 * 62;
        }
        digits[0] = ALPHABET[(rest % 62) as usize];
        Base62(digits)
    }

    /// Reads exactly eleven characters of [`Base62`].
    ///
    /// # Errors
    ///
    /// If the text is anything else, or stands for a number that needs more than 64 bits.
    #[inline]
    pub fn from_base62(text: &str) -> Result<Self, ParseIdError> {
        let number = read_number(text).ok_or_else(|| ParseIdError::NotBase62(excerpt(text)))?;
        let bits = u64::try_from(number).map_err(|_| ParseIdError::OutOfRange(excerpt(text)))?;
        Ok(Self::new(bits))
    }
}

/// Reads eleven Base62 digits as a number, or gives `None` if the text is anything else. The result
/// is a `u128`, because the largest such number needs 66 bits.
#[inline]
pub fn read_number(text: &str) -> Option<u128> {
    // This fails unless there are exactly eleven bytes.
    let digits: &[u8; WIDTH] = text.as_bytes().try_into().ok()?;
    // Ten digits always fit in a `u64`. Multiplying a `u128` is slower, so we use one only for the
    // last digit.
    let [first_ten @ .., last] = digits;
    let mut number = 0;
    for &digit in first_ten {
        let value = value_of(digit)?;
        number = number * 62 + u64::from(value);
    }
    let value = value_of(*last)?;
    Some(u128::from(number) * 62 + u128::from(value))
}

/// The value of one digit, or `None` if the byte is not a digit.
#[inline]
fn value_of(digit: u8) -> Option<u8> {
    let value = VALUES[usize::from(digit)];
    (value < 62).then_some(value)
}

impl fmt::Display for Base62 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Base62 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Base62").field(&self.as_str()).finish()
    }
}
