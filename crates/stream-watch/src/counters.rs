//! What a server's counters prove about a group: one look gives a count, and two give bounds.

use entry_id::EntryId;

// region: look
/// One look at a stream and a group. Both figures count from the stream's first entry ever.
#[derive(Debug, Clone, Copy)]
pub struct Look {
    /// The entries removed so far: `entries-added` less `length`.
    pub head: u64,
    /// How far the group has got: its `entries-read`.
    pub read: u64,
}

impl Look {
    /// The entries removed before the group read them. On most servers, its next read hides them.
    pub fn missed(self) -> u64 {
        self.head.saturating_sub(self.read)
    }
}
// endregion: look

/// A count that is known only to lie in a range.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Bounds {
    /// What is proven.
    pub at_least: u64,
    /// What cannot be ruled out.
    pub at_most: u64,
}

/// How many entries a group lost between two looks.
///
/// ```
/// use stream_watch::{Bounds, Look, lost_between};
///
/// let earlier = Look { head: 0, read: 1 };
/// let later = Look { head: 4, read: 5 };
/// assert_eq!(later.missed(), 0);
/// assert_eq!(lost_between(earlier, later), Bounds { at_least: 0, at_most: 3 });
/// ```
// region: lost_between
pub fn lost_between(earlier: Look, later: Look) -> Bounds {
    Bounds {
        // At best, the group did all its reading before the trim came.
        at_least: later.head.saturating_sub(earlier.head.max(later.read)),
        // At worst, the trim came first.
        at_most: later.head.saturating_sub(earlier.head.max(earlier.read)),
    }
}
// endregion: lost_between

impl Bounds {
    pub(crate) fn exactly(count: u64) -> Self {
        Self::between(count, count)
    }

    /// Bounds from `at_least` to `at_most`. If `at_most` is the smaller, it is raised to
    /// `at_least`.
    pub(crate) fn between(at_least: u64, at_most: u64) -> Self {
        let at_most = at_most.max(at_least);
        Self { at_least, at_most }
    }

    pub(crate) fn is_exact(self) -> bool {
        self.at_least == self.at_most
    }
}

impl std::ops::AddAssign for Bounds {
    fn add_assign(&mut self, other: Self) {
        self.at_least = self.at_least.saturating_add(other.at_least);
        self.at_most = self.at_most.saturating_add(other.at_most);
    }
}

/// A stream's counters, from `XINFO STREAM`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counters {
    pub length: u64,
    /// Every entry ever added, whether or not it is still held.
    pub added: u64,
    /// The oldest entry held.
    pub first: Option<EntryId>,
    /// The newest id ever given out.
    pub last: EntryId,
    /// The highest id that `XDEL` has removed, or `0-0`. Trims leave it alone.
    pub max_deleted: EntryId,
    /// Roughly the bytes needed to send the first or the last entry, whichever is larger.
    pub entry_weight: usize,
}

impl Counters {
    /// The entries that were trimmed or deleted: the `head` of a [`Look`].
    pub fn removed(&self) -> u64 {
        self.added.saturating_sub(self.length)
    }

    /// Whether the entry at `id`, or an older one, is still held. If so, no trim has passed `id`.
    pub fn reaches_back_to(&self, id: EntryId) -> bool {
        self.first.is_some_and(|first| first <= id)
    }

    /// Whether a trim may have removed entries that come after `id`.
    pub fn may_have_passed(&self, id: EntryId) -> bool {
        self.removed() > 0 && id < self.last && !self.reaches_back_to(id)
    }

    /// An id above every entry that has been trimmed.
    pub fn above_trimmed(&self) -> EntryId {
        match self.first {
            Some(first) => first,
            None => self.last.next().unwrap_or(EntryId::MAX),
        }
    }

    /// Whether these counters and the `earlier` ones can belong to the same stream. If not, the
    /// stream was deleted and begun again, or the server has gone back to an older copy.
    pub fn follow_from(&self, earlier: &Self) -> bool {
        // If every id that is held is new, then every entry of the earlier look must be gone.
        let has_only_new_ids = self.first.is_some_and(|first| first > earlier.last);
        let least_removed = if has_only_new_ids {
            earlier.added
        } else {
            earlier.removed()
        };
        self.added >= earlier.added
            && self.last >= earlier.last
            && self.max_deleted >= earlier.max_deleted
            && self.removed() >= least_removed
    }
}
