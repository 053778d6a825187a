//! The idea of lesson 3: three numbers go into one with shifts and ors, and each comes back
//! with a shift and a mask.

use crate::{Layout, RangeError, Snowflake};

/// A run of bits within an id.
///
/// ```
/// use snowflake::{Layout, Snowflake};
///
/// let node = Layout::ECHOMQ.fields().nth(1).unwrap();
/// assert_eq!((node.name(), node.shift(), node.bits(), node.mask()), ("node", 12, 10, 0x3FF));
/// assert_eq!(node.read(Snowflake::new(55_264_149_504_028_672)), 7);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub(crate) name: &'static str,
    pub(crate) shift: u32,
    pub(crate) bits: u32,
}

impl Field {
    /// What the layout calls this field.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// How many bits lie below the field.
    pub const fn shift(self) -> u32 {
        self.shift
    }

    /// How many bits the field has.
    pub const fn bits(self) -> u32 {
        self.bits
    }

    // region: read
    /// As many ones as the field has bits: also the largest value that it can hold.
    pub const fn mask(self) -> u64 {
        (1 << self.bits) - 1
    }

    /// The field's value in `id`.
    pub const fn read(self, id: Snowflake) -> u64 {
        (id.get() >> self.shift) & self.mask()
    }
    // endregion: read

    /// Masking a value that is too large would wrap it into some other id, so refuse it.
    pub(crate) fn check(self, value: u64) -> Result<u64, RangeError> {
        if value > self.mask() {
            return Err(RangeError::Field { field: self, value });
        }
        Ok(value)
    }
}

/// The three numbers in an id. They have names so that they cannot be swapped by mistake.
///
/// See [`Layout::compose`] for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Parts {
    /// When the id was made, in milliseconds since 1970-01-01 UTC.
    pub timestamp_ms: u64,
    /// Which generator made it. Discord's node is `worker * 32 + process`.
    pub node: u64,
    /// How many ids that generator had already made in the same tick.
    pub sequence: u64,
}

impl Layout {
    /// Packs three numbers into an id. The time is rounded down to a whole tick.
    ///
    /// ```
    /// use snowflake::{Layout, Parts};
    ///
    /// let parts = Parts { timestamp_ms: 1_717_243_200_000, node: 7, sequence: 0 };
    /// let id = Layout::ECHOMQ.compose(parts)?;
    /// assert_eq!(id.get(), 55_264_149_504_028_672);
    /// assert_eq!(Layout::ECHOMQ.decode(id)?, parts);
    /// assert!(Layout::ECHOMQ.compose(Parts { node: 1024, ..parts }).is_err());
    /// # Ok::<(), snowflake::RangeError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a number does not fit its field.
    // region: compose
    pub fn compose(&self, parts: Parts) -> Result<Snowflake, RangeError> {
        let time = self.ticks_since_epoch(parts.timestamp_ms)?;
        let node = self.node.check(parts.node)?;
        let sequence = self.sequence.check(parts.sequence)?;
        Ok(self.pack(time, node, sequence))
    }

    pub(crate) fn pack(&self, time: u64, node: u64, sequence: u64) -> Snowflake {
        Snowflake::new(
            (time << self.time.shift)
                | (node << self.node.shift)
                | (sequence << self.sequence.shift),
        )
    }
    // endregion: compose

    // region: accessors
    /// When `id` was made, in milliseconds since 1970-01-01 UTC.
    pub const fn timestamp_ms(&self, id: Snowflake) -> u64 {
        self.time.read(id) * self.tick_ms + self.epoch_ms
    }

    /// Which generator made `id`.
    pub const fn node(&self, id: Snowflake) -> u64 {
        self.node.read(id)
    }

    /// How many ids that generator had already made in the same tick.
    pub const fn sequence(&self, id: Snowflake) -> u64 {
        self.sequence.read(id)
    }
    // endregion: accessors

    /// Unpacks an id: the exact inverse of [`compose`](Self::compose).
    ///
    /// # Errors
    ///
    /// If a bit above the time field is set, so that the id cannot be one of this layout's.
    pub fn decode(&self, id: Snowflake) -> Result<Parts, RangeError> {
        if id > self.max_id() {
            let max = self.max_id();
            return Err(RangeError::Id { id, max });
        }
        Ok(Parts {
            timestamp_ms: self.timestamp_ms(id),
            node: self.node(id),
            sequence: self.sequence(id),
        })
    }
}
