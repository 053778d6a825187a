//! The ids that a group has read and not yet acknowledged.

use entry_id::EntryId;

/// Ids are delivered in order, so a sorted list needs no tree. An acknowledged id is only
/// marked, and the list is swept once half of it is marked: any order of acknowledgement is quick.
#[derive(Debug, Clone, Default)]
pub(crate) struct Pending {
    slots: Vec<Slot>,
    /// No slot before this one is waiting.
    oldest: usize,
    waiting: usize,
}

#[derive(Debug, Clone, Copy)]
struct Slot {
    id: EntryId,
    waiting: bool,
}

impl Pending {
    pub fn len(&self) -> u64 {
        self.waiting as u64
    }

    /// The waiting ids, oldest first.
    pub fn ids(&self) -> impl Iterator<Item = EntryId> {
        let slots = self.slots[self.oldest..].iter();
        slots.filter(|slot| slot.waiting).map(|slot| slot.id)
    }

    /// The oldest waiting id above `trimmed`.
    pub fn oldest_after(&self, trimmed: EntryId) -> Option<EntryId> {
        let slots = &self.slots[self.oldest..];
        let held = &slots[slots.partition_point(|slot| slot.id <= trimmed)..];
        held.iter().find(|slot| slot.waiting).map(|slot| slot.id)
    }

    /// Adds ids that are above all the others.
    pub fn extend(&mut self, ids: impl ExactSizeIterator<Item = EntryId>) {
        self.waiting += ids.len();
        self.slots.extend(ids.map(|id| Slot { id, waiting: true }));
    }

    /// Removes those of `ids` that are waiting, and counts them.
    pub fn remove(&mut self, ids: impl IntoIterator<Item = EntryId>) -> u64 {
        let before = self.len();
        for id in ids {
            if let Some(slot) = self.find(id).filter(|slot| slot.waiting) {
                slot.waiting = false;
                self.waiting -= 1;
            }
            while self
                .slots
                .get(self.oldest)
                .is_some_and(|slot| !slot.waiting)
            {
                self.oldest += 1;
            }
        }
        if self.waiting * 2 < self.slots.len() {
            self.slots.drain(..self.oldest);
            self.slots.retain(|slot| slot.waiting);
            self.slots.shrink_to_fit();
            self.oldest = 0;
        }
        before - self.len()
    }

    #[inline]
    fn find(&mut self, id: EntryId) -> Option<&mut Slot> {
        // Most readers acknowledge in the order in which they read.
        let index = if self.slots.get(self.oldest)?.id == id {
            self.oldest
        } else {
            self.slots.binary_search_by_key(&id, |slot| slot.id).ok()?
        };
        self.slots.get_mut(index)
    }

    pub fn heap_size(&self) -> usize {
        self.slots.capacity() * size_of::<Slot>()
    }
}
