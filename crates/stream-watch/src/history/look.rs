//! What a server shows of one stream at one moment.

use std::time::{Duration, SystemTime};

use entry_id::EntryId;
use lesson_io::Name;

use crate::counters::Counters;
use crate::trim::Trimmed;

/// One look at a stream and its groups.
#[derive(Debug, Clone)]
pub struct StreamLook {
    pub at: SystemTime,
    pub server: ServerLook,
    /// `None` if the stream is not there.
    pub counters: Option<Counters>,
    pub groups: Vec<GroupLook>,
    /// What this process has trimmed since the last look.
    pub own_trims: Vec<Trimmed>,
    /// Whether the time has come at which the stream was set to expire.
    pub is_due_to_expire: bool,
}

/// The server that answered.
#[derive(Debug, Clone, Copy, Default)]
pub struct ServerLook {
    /// This changes when another server answers, or the same one after a restart.
    pub id: u32,
    pub is_replica: bool,
    /// Whether this server has itself counted every read. Some versions do not send `entries-read`
    /// to a replica, or write it to the append-only file. A count that came by either route may
    /// therefore be too low.
    pub saw_every_read: bool,
}

/// One look at a consumer group.
#[derive(Debug, Clone, Default)]
pub struct GroupLook {
    pub name: Name,
    /// The last id that was delivered to the group.
    pub position: EntryId,
    /// The server's count, if it has one. Some servers count the entries that the group skipped,
    /// and some do not. On all of them, the count rises by at least one for each entry read, and is
    /// never more than the number of entries up to the group's position.
    pub entries_read: Option<u64>,
    pub consumers: u64,
    pub pending: u64,
    /// The oldest pending entry, apart from those that an earlier look found to be trimmed.
    pub oldest_pending: Option<Pending>,
    /// The pending ids that are overdue and whose entries are trimmed, oldest first.
    pub overdue_trimmed: Vec<EntryId>,
    /// The [`Mark::passed`] of the group's position, if the entries were counted one by one.
    pub counted: Option<u64>,
}

/// An entry that was delivered and has not been acknowledged: one line of `XPENDING`.
#[derive(Debug, Clone)]
pub struct Pending {
    pub id: EntryId,
    pub consumer: Name,
    /// The time since it was last delivered, unless a worker has released it with `XNACK`.
    pub waited: Option<Duration>,
    pub deliveries: u64,
}

/// A place in a stream whose distance from the start is known exactly.
#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub id: EntryId,
    /// All the entries ever added, less those that are held after `id`.
    pub passed: u64,
}

impl GroupLook {
    pub fn oldest_pending_id(&self) -> Option<EntryId> {
        self.oldest_pending.as_ref().map(|pending| pending.id)
    }

    /// The group has finished with every entry below this id.
    pub fn first_needed(&self) -> EntryId {
        let first_unread = self.position.next().unwrap_or(EntryId::MAX);
        match self.oldest_pending_id() {
            Some(pending) => pending.min(first_unread),
            None => first_unread,
        }
    }
}
