//! The commands that a replay gives, and the embedded stream's way of obeying them.

use daily_stream::Group;
use entry_id::{EntryId, Field};

use super::error::Result;
use crate::stream::Stream;
use crate::trim::Trim;

/// One group's progress through a replay.
pub struct Reader<'a> {
    pub group: &'a Group,
    /// The most entries that one read asks for, so that even a very fast group never makes a huge
    /// reply.
    pub batch: u64,
    /// How many more entries the group may read in the current minute.
    pub allowance: u64,
    /// How many entries the group has been given in all.
    pub delivered: u64,
}

impl Reader<'_> {
    /// How many entries to ask for next. It is 0 once the group is done for this minute.
    pub fn next_batch(&self) -> u64 {
        self.allowance.min(self.batch)
    }

    /// Counts the entries that a read gave.
    pub fn count_delivered(&mut self, count: u64) {
        self.delivered += count;
        if count == self.batch {
            self.allowance -= count;
        } else {
            // The group has used up its allowance, or has reached the end of the stream.
            self.allowance = 0;
        }
    }
}

/// A stream that a replay can be played on. It starts empty.
pub trait Backend {
    /// Creates the groups, before any entry is added.
    fn add_groups(&mut self, groups: &[Group]) -> Result<()>;

    /// Appends an entry.
    fn add(&mut self, id: EntryId, fields: &[Field]) -> Result<()>;

    /// Gives each of these groups one batch of entries, and acknowledges them. Several groups are
    /// passed together, so that a server can prepare one reply while we parse another.
    fn read_batch(&mut self, readers: &mut [Reader]) -> Result<()>;

    /// Removes all but the entries that the trim keeps.
    fn apply_trim(&mut self, trim: Trim) -> Result<()>;

    /// How many entries the stream holds.
    fn length(&mut self) -> Result<u64>;

    /// How much memory the stream takes.
    fn bytes(&mut self) -> Result<u64>;
}

impl Backend for Stream {
    fn add_groups(&mut self, groups: &[Group]) -> Result<()> {
        for group in groups {
            self.create_group(group.name(), EntryId::MIN)?;
        }
        Ok(())
    }

    fn add(&mut self, id: EntryId, fields: &[Field]) -> Result<()> {
        Ok(self.append(id, fields)?)
    }

    fn read_batch(&mut self, readers: &mut [Reader]) -> Result<()> {
        for reader in readers {
            let delivery = self.read(reader.group.name(), reader.next_batch())?;
            let ids = delivery.entries.map(|entry| entry.id());
            reader.count_delivered(delivery.pending.remove(ids));
        }
        Ok(())
    }

    fn apply_trim(&mut self, trim: Trim) -> Result<()> {
        self.trim(trim);
        Ok(())
    }

    fn length(&mut self) -> Result<u64> {
        Ok(self.len())
    }

    fn bytes(&mut self) -> Result<u64> {
        Ok(self.heap_size() as u64)
    }
}
