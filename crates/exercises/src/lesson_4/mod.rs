//! The exercises of lesson 4: what a real stream stores and trims.

pub mod as_number;
pub mod removable;
pub mod trim_roughly;

use entry_id::EntryId;

/// How far a group has got.
#[derive(Debug)]
pub struct Group {
    /// The id that it read last, or `0-0` if it has read nothing.
    pub position: EntryId,
    /// The ids that it has read and not acknowledged, in order.
    pub pending: Vec<EntryId>,
}
