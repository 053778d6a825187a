//! What a trim did.

use std::collections::BTreeMap;
use std::time::Duration;

use entry_id::EntryId;
use lesson_server::Refusal;

use crate::{Name, Status};

/// What one turn of a [`Trimmer`](super::Trimmer) did, or would do.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Turn {
    /// Each stream that was trimmed.
    pub streams: BTreeMap<Name, Trimmed>,
    /// The streams about which the server refused a command.
    pub refused: BTreeMap<Name, Refusal>,
    /// A message for each name or pattern that matches no stream.
    pub unmatched: Vec<String>,
    /// The commands that a limit needed and the server refused, such as `MEMORY USAGE`. The turn
    /// did all that it could without them.
    pub unavailable: BTreeMap<&'static str, Refusal>,
    /// Finished entries that are younger than this were spared. It is less than
    /// [`TrimOptions::keep`](super::TrimOptions::keep) if the budget needed the room.
    pub keep: Duration,
    /// The memory of all the streams, when the budget last weighed them. It is 0 with no budget.
    pub bytes: u64,
}

impl Turn {
    /// Whether a limit took any entry that a group needed, or any from a stream with no group.
    pub fn has_loss(&self) -> bool {
        self.streams
            .values()
            .any(|trimmed| !trimmed.taken.is_empty())
    }

    /// [`Status::Lost`] if the turn [has a loss](Self::has_loss), [`Status::Warning`] if a loss
    /// cannot be ruled out, and otherwise [`Status::Ok`].
    pub fn status(&self) -> Status {
        let is_in_doubt =
            |trimmed: &Trimmed| trimmed.may_have_lost_from.is_some() || trimmed.excess_bytes > 0;
        if self.has_loss() {
            Status::Lost
        } else if self.streams.values().any(is_in_doubt) {
            Status::Warning
        } else {
            Status::Ok
        }
    }
}

/// What a trim did to one stream, or would do.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trimmed {
    /// The entries removed, in all.
    pub removed: u64,
    /// The entries left.
    pub length: u64,
    /// Why safe trimming removed no more.
    pub kept: Kept,
    /// The limit that then removed the oldest entries, if one did.
    pub limit: Option<Limit>,
    /// What that limit took from each group that lost anything.
    pub taken: Vec<Taken>,
    /// The pending ids that were acknowledged for each group, because their entries were gone.
    pub dropped: Vec<Taken>,
    /// If the connection failed while a limit was taking needed entries, the limit may have taken
    /// more than `taken` shows. Those entries have this id or a later one.
    pub may_have_lost_from: Option<EntryId>,
    /// In a dry run, the bytes by which the stream now exceeds its share of the budget. If this is
    /// 0, the budget would take no needed entry. Otherwise it may take needed entries, but it
    /// would stop once the stream had shrunk by this much.
    pub excess_bytes: u64,
}

impl Trimmed {
    /// Adds what a later turn removed from the same stream.
    #[cfg(feature = "cli")]
    pub(crate) fn add(&mut self, later: &Self) {
        self.removed += later.removed;
        for taken in &later.taken {
            add_taken(&mut self.taken, taken.clone());
        }
    }
}

/// Adds a later loss to a list that has one loss for each group, in the order of their names.
pub(super) fn add_taken(list: &mut Vec<Taken>, later: Taken) {
    match list.binary_search_by_key(&&later.group, |taken| &taken.group) {
        Ok(index) => {
            let total = &mut list[index];
            total.unread += later.unread;
            total.pending += later.pending;
            total.last = later.last;
        }
        Err(index) => {
            // A `Vec` would normally make room for several items. Most streams have only one group,
            // and with very many streams the unused room would add up.
            list.reserve_exact(1);
            list.insert(index, later);
        }
    }
}

/// Why safe trimming stopped.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Kept {
    /// Every group had finished with every entry.
    #[default]
    Nothing,
    /// The stream has no groups, so nobody has finished with anything.
    NoGroups,
    /// The oldest entry that is left is too new to go.
    Recent,
    /// A group needs the oldest entry that is left.
    For(Holder),
}

/// The group that holds a safe trim back.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Holder {
    /// Its name.
    pub group: Name,
    /// The oldest entry that it needs.
    pub id: EntryId,
    /// That entry's age, if its id is a time.
    pub age: Option<Duration>,
    /// Why the group needs that entry.
    pub state: EntryState,
}

/// Why a group needs an entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryState {
    /// The group has not read the entry.
    Unread,
    /// The group has read the entry, but has not acknowledged it.
    Pending,
}

/// A limit that removes entries even if a group still needs them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    /// The stream had too many entries.
    Cap,
    /// The streams took too much memory, and this was among the largest.
    Budget,
}

/// The entries that a limit took from one group.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Taken {
    /// The group, or `None` if the stream has no groups. All its entries then count as unread.
    pub group: Option<Name>,
    /// The entries that the group had not read.
    pub unread: u64,
    /// The entries that it had read, and not acknowledged.
    pub pending: u64,
    /// The oldest id among them all.
    pub first: EntryId,
    /// The newest id.
    pub last: EntryId,
}
