//! The closing project's second part: your stream of lesson 4, with all that a server adds to it.

#![allow(dead_code, reason = "its modules are whole programs, used in part")]

#[path = "store/commands.rs"]
pub mod commands;
mod stream;
pub mod wire;

use std::collections::BTreeMap;

use stream::{Entry, EntryId, Log, PackedLog, Stream};

/// The stream that is stored under one key. Its methods assume that any group they are given
/// exists.
#[derive(Default)]
struct ServedStream {
    stream: Stream<PackedLog>,
    /// How many entries have ever been added.
    entries_added: usize,
    /// A record for each group of `stream`.
    records: BTreeMap<String, GroupRecord>,
}

/// What a server knows of a group, beyond its position.
#[derive(Default)]
struct GroupRecord {
    /// How many of the entries ever added lie at or before the group's position, if that is known.
    entries_read: Option<usize>,
    /// The last delivery of each pending id.
    deliveries: BTreeMap<EntryId, Delivery>,
    /// When each consumer last asked for entries.
    seen_at_ms: BTreeMap<String, u64>,
}

/// Who was given a pending entry, and when.
struct Delivery {
    consumer: String,
    at_ms: u64,
    /// How often the entry has been delivered, this time included.
    count: u64,
}

/// The consumer that is asking for entries, and the time at which it asks.
struct Reader<'a> {
    group: &'a str,
    consumer: &'a str,
    now_ms: u64,
}

impl Reader<'_> {
    /// Records a delivery to this reader. `count` is 1 for an entry's first delivery, 2 for its
    /// second, and so on.
    fn delivery(&self, count: u64) -> Delivery {
        Delivery {
            consumer: self.consumer.to_owned(),
            at_ms: self.now_ms,
            count,
        }
    }
}

/// The result of `XAUTOCLAIM`.
#[derive(Default)]
struct Claim {
    /// The pending id that the next call should start from, or `0-0` if none is left.
    cursor: EntryId,
    entries: Vec<Entry>,
    /// Pending ids whose entries have gone.
    trimmed: Vec<EntryId>,
}

impl ServedStream {
    /// `XADD`: adds an entry. If `id` is `None`, the id comes from the clock. Returns the entry's
    /// id, or `None` if the given id is not above every earlier one.
    fn add(
        &mut self,
        id: Option<EntryId>,
        fields: Vec<(String, String)>,
        now_ms: u64,
    ) -> Option<EntryId> {
        match id {
            Some(id) if id <= self.stream.last_id => return None,
            Some(id) => {
                self.stream.log.push(Entry { id, fields });
                self.stream.last_id = id;
            }
            None => _ = self.stream.append(now_ms, fields),
        }
        self.entries_added += 1;
        Some(self.stream.last_id)
    }

    /// How many entries have been trimmed from the stream. Lesson 7 calls this number the head.
    fn head(&self) -> usize {
        self.entries_added - self.stream.log.len()
    }

    /// The entry with this id, if the stream still holds it.
    fn entry(&self, id: EntryId) -> Option<Entry> {
        self.stream.log.range(id, id, 1).pop()
    }

    /// The server's record of a group.
    fn record(&mut self, group: &str) -> &mut GroupRecord {
        self.records.get_mut(group).expect("the group exists")
    }

    /// `XREADGROUP … >`: gives a consumer up to `count` entries that are new to its group.
    fn read_new(&mut self, reader: &Reader<'_>, count: usize) -> Vec<Entry> {
        let entries = self.stream.read(reader.group, count);
        if entries.is_empty() {
            return entries;
        }
        let head = self.head();
        let record = self.record(reader.group);
        // If entries were trimmed before the group read them, this read has skipped them. Skipped
        // entries count as read, so we count on from at least `head`, the number of trimmed
        // entries.
        let passed = record.entries_read.unwrap_or(0).max(head);
        record.entries_read = Some(passed + entries.len());
        for entry in &entries {
            record.deliveries.insert(entry.id, reader.delivery(1));
        }
        entries
    }

    /// `XACK`: returns whether the id was pending.
    fn acknowledge(&mut self, group: &str, id: EntryId) -> bool {
        self.record(group).deliveries.remove(&id);
        self.stream.acknowledge(group, id)
    }

    /// `XAUTOCLAIM`: goes through the pending ids from `start` on. An entry that has been idle for
    /// at least `min_idle_ms` is given to `reader`, and an id whose entry was trimmed is dropped.
    /// The search stops once `count` ids have been claimed or dropped.
    fn claim(
        &mut self,
        reader: &Reader<'_>,
        min_idle_ms: u64,
        start: EntryId,
        count: usize,
    ) -> Claim {
        let mut claim = Claim::default();
        let mut next = start;
        // We look each id up afresh, since the loop changes the map that it walks.
        while let Some((&id, last)) = self.records[reader.group].deliveries.range(next..).next() {
            if claim.entries.len() + claim.trimmed.len() == count {
                claim.cursor = id;
                break;
            }
            let idle_ms = reader.now_ms.saturating_sub(last.at_ms);
            match self.entry(id) {
                None => {
                    self.acknowledge(reader.group, id);
                    claim.trimmed.push(id);
                }
                Some(entry) if idle_ms >= min_idle_ms => {
                    let delivery = reader.delivery(last.count + 1);
                    self.record(reader.group).deliveries.insert(id, delivery);
                    claim.entries.push(entry);
                }
                // The entry has not been idle for long enough, so it stays with its consumer.
                Some(_) => {}
            }
            next = id.next();
        }
        claim
    }
}

/// Carries out each line that you type, such as `XADD jobs * n 1`, with no socket yet.
fn main() {
    let mut store = commands::Store::default();
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let command = line.split_whitespace().map(Vec::from).collect();
        println!("{:?}", store.execute(command));
    }
}

#[cfg(test)]
#[path = "../checks/store.rs"]
mod checks;
