//! The id itself.

use std::fmt;

/// An id: one integer, whose bits a [`Layout`](crate::Layout) gives a meaning.
///
/// Comparing two ids compares the integers, and so their times. [`str::parse`] reads an id
/// as people paste it.
///
/// ```
/// use snowflake::Snowflake;
///
/// let id: Snowflake = " \"55264149504028672\" ".parse()?;
/// assert!(id < Snowflake::new(55_264_149_504_028_673));
/// # Ok::<(), snowflake::ParseIdError>(())
/// ```
// region: id
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Snowflake(u64);
// endregion: id

impl Snowflake {
    /// The id with these 64 bits.
    #[inline]
    pub const fn new(bits: u64) -> Self {
        Self(bits)
    }

    /// The id as an integer.
    #[inline]
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Snowflake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
