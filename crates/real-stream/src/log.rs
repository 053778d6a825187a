//! The entries of a stream: a queue of blocks that grows at the end and shrinks at the head.

use std::collections::{VecDeque, vec_deque};

use entry_id::EntryId;

use crate::block::{Block, Cursor};
use crate::entry::Entry;
use crate::field::AsField;
use crate::writer::Writer;

/// All the entries that a stream holds, oldest first.
#[derive(Debug, Clone, Default)]
pub struct Log {
    pub blocks: VecDeque<Block>,
    writer: Writer,
    /// The place before the oldest entry held. The first block may still have trimmed entries
    /// before it.
    pub head: Cursor,
    /// The place after the newest entry, even if that has been trimmed.
    pub end: Cursor,
}

impl Log {
    /// Adds an entry to the newest block, or to a new block if that one is full.
    pub fn push(&mut self, id: EntryId, fields: &[impl AsField]) {
        if self
            .blocks
            .back()
            .is_none_or(|newest| newest.is_full(self.end))
        {
            self.start_block();
        }
        let newest = self.blocks.back_mut().expect("there is a block");
        self.writer.write(newest, &mut self.end, id, fields);
    }

    /// Closes the newest block, and adds an empty one after it.
    fn start_block(&mut self) {
        let empty = Block::new(self.end, self.blocks.back());
        if let Some(full) = self.blocks.back_mut() {
            full.shrink_to_fit();
        }
        self.blocks.push_back(empty);
        self.writer.reset();
    }

    /// Moves the head forward, and frees every block that it leaves behind.
    pub fn drop_before(&mut self, new_head: Cursor) {
        self.head = new_head;
        if self.count_after(new_head) == 0 {
            // Unlike `clear`, this gives all the memory back.
            self.blocks = VecDeque::new();
            self.writer = Writer::default();
            return;
        }
        let first_kept = self.block_index(new_head);
        self.blocks.drain(..first_kept);
        if self.blocks.len() < self.blocks.capacity() / 4 {
            self.blocks.shrink_to_fit();
        }
    }

    /// How many entries follow a place.
    pub fn count_after(&self, cursor: Cursor) -> u64 {
        self.end.entries_before - cursor.entries_before
    }

    /// Starts at `from`, skips the entries whose ids pass the test, and returns the place reached.
    /// Once the test fails for an id, it must fail for all later ones, as `id < 5` does.
    pub fn skip_while(&self, from: Cursor, test: impl Fn(EntryId) -> bool) -> Cursor {
        self.last_place_where(from, |place| test(place.id_before))
    }

    /// The place before the newest `count` entries, or the head if the log holds fewer.
    pub fn before_newest(&self, count: u64) -> Cursor {
        let older = self.end.entries_before.saturating_sub(count);
        self.last_place_where(self.head, |place| place.entries_before <= older)
    }

    /// The last place that passes the test, or `from` if no later place does. Once the test fails
    /// for a place, it must fail for all later ones.
    fn last_place_where(&self, from: Cursor, test: impl Fn(Cursor) -> bool) -> Cursor {
        if test(self.end) {
            return self.end;
        }
        let mut found = from;

        // A binary search finds the last block whose start passes. Jump there, if that is ahead.
        let passing_blocks = self.blocks.partition_point(|block| test(block.start()));
        if passing_blocks > 0 {
            let start = self.blocks[passing_blocks - 1].start();
            if start.entries_before > from.entries_before {
                found = start;
            }
        }

        // Within a block, the entries can only be read one by one.
        let mut entries = self.entries(found, u64::MAX);
        while entries.next().is_some() && test(entries.cursor) {
            found = entries.cursor;
        }
        found
    }

    /// Up to `count` entries that follow `from`, which must not lie before the head.
    pub fn entries(&self, from: Cursor, count: u64) -> Entries<'_> {
        let mut blocks = self.blocks.range(self.block_index(from)..);
        let first_block = blocks.next();
        let cursor = match first_block {
            // `from` may have been made at the end of the previous block. It is the same place as
            // the start of this block, but its offsets point into the previous block's bytes.
            Some(block) if block.entries_before == from.entries_before => block.start(),
            _ => from,
        };
        Entries {
            cursor,
            remaining: count.min(self.count_after(from)),
            block: first_block,
            later_blocks: blocks,
        }
    }

    /// The index of the last block that starts at or before a place. It is 0 with no blocks.
    fn block_index(&self, cursor: Cursor) -> usize {
        let has_started = |block: &Block| block.entries_before <= cursor.entries_before;
        // `partition_point` counts the blocks that pass the test, by binary search.
        let started_blocks = self.blocks.partition_point(has_started);
        started_blocks.saturating_sub(1)
    }

    /// The bytes that the log has allocated, spare capacity included.
    pub fn heap_size(&self) -> usize {
        let in_blocks: usize = self.blocks.iter().map(Block::heap_size).sum();
        in_blocks + self.blocks.capacity() * size_of::<Block>() + self.writer.heap_size()
    }
}

/// An iterator over entries, oldest first, from [`Stream::range`](crate::Stream::range) or a
/// [`Delivery`](crate::Delivery).
#[derive(Debug, Clone)]
pub struct Entries<'a> {
    /// The place before the next entry.
    pub(crate) cursor: Cursor,
    remaining: u64,
    /// The block that the cursor is in. An empty log has none.
    block: Option<&'a Block>,
    later_blocks: vec_deque::Iter<'a, Block>,
}

impl<'a> Iterator for Entries<'a> {
    type Item = Entry<'a>;

    #[inline]
    fn next(&mut self) -> Option<Entry<'a>> {
        if self.remaining == 0 {
            return None;
        }
        self.remaining -= 1;

        let mut block = self.block?;
        if block.ends_at(&self.cursor) {
            block = self.later_blocks.next()?;
            self.block = Some(block);
            self.cursor = block.start();
        }
        Some(Entry::read(block, &mut self.cursor))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        // Every entry takes a byte or more of memory, so the count always fits a `usize`.
        let remaining = usize::try_from(self.remaining).unwrap_or(usize::MAX);
        (remaining, Some(remaining))
    }
}

impl ExactSizeIterator for Entries<'_> {}
