//! Lesson 4's program: a stream with consumer groups, and a packed log for it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The id of an entry, as in lesson 1. The default, `0-0`, is below every entry's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct EntryId {
    pub ms: u64,
    pub seq: u64,
}

impl EntryId {
    pub const MIN: Self = Self::new(0, 0);
    pub const MAX: Self = Self::new(u64::MAX, u64::MAX);

    pub const fn new(ms: u64, seq: u64) -> Self {
        Self { ms, seq }
    }

    /// The smallest id that is larger than this one.
    pub fn next(self) -> Self {
        Self::new(self.ms, self.seq + 1)
    }
}

/// An id, and some fields, each a name and a value.
#[derive(Debug, Clone)]
pub struct Entry {
    pub id: EntryId,
    pub fields: Vec<(String, String)>,
}

/// Where a stream keeps its entries, oldest first.
pub trait Log: Default {
    /// Adds an entry, whose id is larger than any before it.
    fn push(&mut self, entry: Entry);

    /// The oldest `count` of the entries with ids from `first` to `last`, both included.
    fn range(&self, first: EntryId, last: EntryId, count: usize) -> Vec<Entry>;

    /// Removes the oldest `count` entries. The log holds at least that many.
    fn remove_oldest(&mut self, count: usize);

    /// How many entries the log holds.
    fn len(&self) -> usize;
}

/// A log that keeps each entry as it came.
#[derive(Default)]
pub struct PlainLog {
    entries: VecDeque<Entry>,
}

impl Log for PlainLog {
    fn push(&mut self, entry: Entry) {
        self.entries.push_back(entry);
    }

    fn range(&self, first: EntryId, last: EntryId, count: usize) -> Vec<Entry> {
        let start = self.entries.partition_point(|entry| entry.id < first);
        self.entries
            .range(start..)
            .take(count)
            .take_while(|entry| entry.id <= last)
            .cloned()
            .collect()
    }

    fn remove_oldest(&mut self, count: usize) {
        self.entries.drain(..count);
    }

    fn len(&self) -> usize {
        self.entries.len()
    }
}

/// How far a consumer group has got.
#[derive(Default)]
pub struct Group {
    /// The id that it read last.
    pub position: EntryId,
    /// The ids that it has read and not acknowledged.
    pending: BTreeSet<EntryId>,
}

/// Entries in a log of any kind, and the groups that read them.
#[derive(Default)]
pub struct Stream<L> {
    pub log: L,
    /// The largest id ever given out. Its entry may have been trimmed.
    pub last_id: EntryId,
    pub groups: BTreeMap<String, Group>,
}

impl<L: Log> Stream<L> {
    /// `XADD`: adds an entry when the clock reads `now_ms`, and returns its id.
    pub fn append(&mut self, now_ms: u64, fields: Vec<(String, String)>) -> EntryId {
        // Ids must always grow. If the clock stands still or steps back, `max` picks the last id
        // with its sequence raised by one.
        let id = EntryId::new(now_ms, 0).max(self.last_id.next());
        self.log.push(Entry { id, fields });
        self.last_id = id;
        id
    }

    /// `XGROUP CREATE … 0`: adds a group that has read nothing, unless it exists already.
    pub fn create_group(&mut self, group: &str) {
        self.groups.entry(group.to_owned()).or_default();
    }

    /// `XREADGROUP … >`: gives a group up to `count` entries that are new to it.
    pub fn read(&mut self, group: &str, count: usize) -> Vec<Entry> {
        let group = self.groups.get_mut(group).expect("the group exists");
        let entries = self.log.range(group.position.next(), EntryId::MAX, count);
        for entry in &entries {
            group.position = entry.id;
            group.pending.insert(entry.id);
        }
        entries
    }

    /// `XACK`: notes that a group has finished with an entry. Returns whether it was pending.
    pub fn acknowledge(&mut self, group: &str, id: EntryId) -> bool {
        let group = self.groups.get_mut(group).expect("the group exists");
        group.pending.remove(&id)
    }

    /// `XPENDING`: the ids that a group has read and not acknowledged, in order.
    fn pending(&self, group: &str) -> Vec<EntryId> {
        self.groups[group].pending.iter().copied().collect()
    }

    /// `XTRIM MAXLEN`: keeps the newest `length` entries. Returns how many it removed.
    pub fn trim_to_length(&mut self, length: usize) -> usize {
        let excess = self.log.len().saturating_sub(length);
        self.log.remove_oldest(excess);
        excess
    }

    /// `XTRIM MINID`: removes the entries with ids below `id`. Returns how many.
    pub fn trim_before(&mut self, id: EntryId) -> usize {
        // The range includes an entry with exactly this id, which must stay. So we count only the
        // entries before that one.
        let oldest = self.log.range(EntryId::MIN, id, usize::MAX);
        let count = oldest.partition_point(|entry| entry.id < id);
        self.log.remove_oldest(count);
        count
    }

    /// Removes the oldest entries, up to the first that some group needs. Returns how many.
    fn trim_safely(&mut self) -> usize {
        let Some(oldest) = self.log.range(EntryId::MIN, EntryId::MAX, 1).pop() else {
            return 0;
        };
        let first_needed = |group: &Group| {
            // A group first needs its oldest pending entry, or else the id after its position. A
            // pending id below the oldest entry has lost its entry, and must not stop the trim.
            let pending = group.pending.range(oldest.id..).next();
            pending.copied().unwrap_or(group.position.next())
        };
        match self.groups.values().map(first_needed).min() {
            Some(id) => self.trim_before(id),
            None => 0,
        }
    }
}

/// Adds a varint: seven bits to a byte, lowest first, with the top bit set if more follow.
fn write_varint(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        // `& 0x7f` keeps the low seven bits, and `| 0x80` sets the top bit.
        bytes.push((number & 0x7f) as u8 | 0x80);
        number >>= 7;
    }
    bytes.push((number & 0x7f) as u8);
}

/// Takes a varint from the front of `bytes`, and leaves the rest there.
fn read_varint(bytes: &mut &[u8]) -> u64 {
    let mut number = 0;
    let mut shift = 0;
    loop {
        let byte = bytes[0];
        *bytes = &bytes[1..];
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number;
        }
        shift += 7;
    }
}

/// Adds a value: an even varint for a number, or an odd one for a length and then the text.
fn write_value(bytes: &mut Vec<u8>, value: &str) {
    match value.parse::<u64>() {
        // A number must be small enough to double. It must also print as the same text: `007`
        // parses too, but it would come back as `7`.
        Ok(number) if number < (1 << 63) && number.to_string() == value => {
            write_varint(bytes, 2 * number);
        }
        _ => {
            write_varint(bytes, 2 * value.len() as u64 + 1);
            bytes.extend(value.as_bytes());
        }
    }
}

/// Takes a value from the front of `bytes`, and leaves the rest there.
fn read_value(bytes: &mut &[u8]) -> String {
    // An even header is twice a number. An odd header is twice the length of a text, plus one.
    let header = read_varint(bytes);
    if header.is_multiple_of(2) {
        return (header / 2).to_string();
    }
    let length = usize::try_from(header / 2).expect("the text fits in memory");
    let (text, rest) = bytes.split_at(length);
    *bytes = rest;
    String::from_utf8(text.to_vec()).expect("it was written as UTF-8")
}

/// Writes the entries one after another as bytes. To save space, an entry's time is written as the
/// milliseconds since the previous entry, and its field names are left out if they are the same as
/// the previous entry's.
fn pack(entries: &[Entry]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut last_ms = 0;
    let mut last_names = Vec::new();
    for Entry { id, fields } in entries {
        write_varint(&mut bytes, id.ms - last_ms);
        write_varint(&mut bytes, id.seq);
        let names: Vec<&String> = fields.iter().map(|(name, _)| name).collect();
        // A count of 0 stands for the same names as in the entry before.
        if names == last_names {
            write_varint(&mut bytes, 0);
        } else {
            write_varint(&mut bytes, names.len() as u64);
            for name in &names {
                write_value(&mut bytes, name);
            }
        }
        for (_, value) in fields {
            write_value(&mut bytes, value);
        }
        last_ms = id.ms;
        last_names = names;
    }
    bytes
}

/// The entries that `pack` made these bytes from.
fn unpack(mut bytes: &[u8]) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut ms = 0;
    let mut names = Vec::new();
    while !bytes.is_empty() {
        ms += read_varint(&mut bytes);
        let id = EntryId::new(ms, read_varint(&mut bytes));
        // A count of 0 means that the names are those of the entry before.
        let name_count = read_varint(&mut bytes);
        if name_count > 0 {
            names = (0..name_count).map(|_| read_value(&mut bytes)).collect();
        }
        let mut fields = Vec::new();
        for name in &names {
            fields.push((name.clone(), read_value(&mut bytes)));
        }
        entries.push(Entry { id, fields });
    }
    entries
}

const BLOCK_ENTRIES: usize = 100;

/// Some packed entries. Their last id and their number can be read without unpacking them.
struct Block {
    last_id: EntryId,
    len: usize,
    bytes: Box<[u8]>,
}

impl Block {
    /// Packs at least one entry.
    fn new(entries: &[Entry]) -> Self {
        Self {
            last_id: entries[entries.len() - 1].id,
            len: entries.len(),
            // Unlike a `Vec`, a boxed slice keeps no spare capacity.
            bytes: pack(entries).into_boxed_slice(),
        }
    }
}

/// A log that packs its entries whenever it has enough for a block.
#[derive(Default)]
pub struct PackedLog {
    blocks: VecDeque<Block>,
    /// The entries since the last block.
    newest: Vec<Entry>,
}

impl Log for PackedLog {
    fn push(&mut self, entry: Entry) {
        self.newest.push(entry);
        if self.newest.len() == BLOCK_ENTRIES {
            self.blocks.push_back(Block::new(&self.newest));
            self.newest.clear();
        }
    }

    fn range(&self, first: EntryId, last: EntryId, count: usize) -> Vec<Entry> {
        let start = self.blocks.partition_point(|block| block.last_id < first);
        // An iterator is lazy, so only the blocks that it reaches are unpacked.
        self.blocks
            .range(start..)
            .flat_map(|block| unpack(&block.bytes))
            .chain(self.newest.iter().cloned())
            .skip_while(|entry| entry.id < first)
            .take(count)
            .take_while(|entry| entry.id <= last)
            .collect()
    }

    fn remove_oldest(&mut self, mut count: usize) {
        while count > 0 {
            let Some(block) = self.blocks.pop_front() else {
                // No block is left, so the rest must come from the entries that are not packed yet.
                self.newest.drain(..count);
                return;
            };
            if count < block.len {
                // An entry is stored as its difference from the one before, so we cannot just cut
                // bytes off the front. The entries that stay are packed again.
                let rest = Block::new(&unpack(&block.bytes)[count..]);
                self.blocks.push_front(rest);
            }
            count = count.saturating_sub(block.len);
        }
    }

    fn len(&self) -> usize {
        self.blocks.iter().map(|block| block.len).sum::<usize>() + self.newest.len()
    }
}

/// Tries each thing that a stream can do. This function and `main` are yours to play with: no check
/// calls them.
fn try_out(mut stream: Stream<impl Log>) {
    // Add an entry for each of 250 people who use the library. `reader` is the number of the
    // person.
    for reader in 0..250 {
        let fields = vec![("reader".to_owned(), reader.to_string())];
        // The first argument is the time. The clock starts at 1000 ms, and two entries arrive in
        // each millisecond, so the ids are `1000-0`, `1000-1`, `1001-0` and so on.
        stream.append(1000 + reader / 2, fields);
    }
    println!("{} entries", stream.log.len());

    stream.create_group("shelving");
    let entries = stream.read("shelving", 2);
    stream.acknowledge("shelving", entries[0].id);
    println!("read {entries:?}");
    println!("pending {:?}", stream.pending("shelving"));

    println!("a safe trim removes {}", stream.trim_safely());
    println!("a trim to 120 removes {}", stream.trim_to_length(120));
    println!("the group goes on at {:?}", stream.read("shelving", 1));
}

fn main() {
    try_out(Stream::<PlainLog>::default());
    try_out(Stream::<PackedLog>::default());
}

#[cfg(test)]
#[path = "../checks/stream.rs"]
mod checks;
