//! The server's commands. This file is given to you whole: it reads each command's options, calls
//! your `ServedStream`, and shapes the reply as Redis does. Add a command here if you want one.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use super::stream::{Entry, EntryId, Log};
use super::wire::{Command, Reply};
use super::{GroupRecord, Reader, ServedStream};

/// An error is the text of an error reply, such as `ERR syntax error`.
type Result<T> = std::result::Result<T, String>;

const SYNTAX_ERROR: &str = "ERR syntax error";

/// What `INFO` says. These lines tell `stream-watch` that the server has never been a replica or
/// loaded its data from a disk, so that its counters have missed nothing.
const INFO: &str = "run_id:model\r\nmaster_repl_offset:0\r\naof_enabled:0\r\n\
    rdb_last_load_keys_loaded:0\r\n";

/// An array of anything that can become a reply.
macro_rules! array {
    ($($item:expr),*) => {
        Reply::Array(vec![$(Reply::from($item)),*])
    };
}

/// Every stream of the server, by its key.
#[derive(Default)]
pub struct Store {
    streams: BTreeMap<String, ServedStream>,
}

/// What a connection must do after a command.
#[derive(Debug)]
pub enum Outcome {
    /// Send this reply.
    Done(Reply),
    /// Send this reply. An entry was added, which another connection may be waiting for.
    Added(Reply),
    /// An `XREADGROUP … BLOCK` found no entry. Wait, and give it to [`Store::try_read`].
    Blocked(GroupRead),
}

/// What an `XREADGROUP` asks for.
#[derive(Debug, Default)]
pub struct GroupRead {
    key: String,
    group: String,
    consumer: String,
    /// The most entries to read, or 0 for all of them.
    count: usize,
    no_ack: bool,
    /// How long to wait for an entry. It is zero if the command has no `BLOCK`.
    pub timeout: Duration,
}

impl Store {
    /// Carries out a command. This never waits.
    pub fn execute(&mut self, mut command: Command) -> Outcome {
        // A client may write a command's name in lower case, and some names have two words.
        if let [name, rest @ ..] = &mut command[..] {
            name.make_ascii_uppercase();
            if let (b"XGROUP" | b"XINFO" | b"XREADGROUP", [second, ..]) = (&name[..], rest) {
                second.make_ascii_uppercase();
            }
        }
        self.dispatch(&command)
            .unwrap_or_else(|message| Outcome::Done(Reply::Error(message)))
    }

    /// Each pattern here is the shape of one command. `ref rest @ ..` takes any number of words.
    fn dispatch(&mut self, command: &Command) -> Result<Outcome> {
        let mut words = Vec::new();
        for word in command {
            words.push(str::from_utf8(word).or(Err("ERR this server takes only UTF-8"))?);
        }
        let reply = match words[..] {
            ["XADD", key, ref rest @ ..] => return self.xadd(key, rest).map(Outcome::Added),
            ["XREADGROUP", "GROUP", ref rest @ ..] => return self.xreadgroup(rest),
            ["XLEN", key] => match self.streams.get(key) {
                Some(served) => served.stream.log.len().into(),
                None => Reply::Integer(0),
            },
            ["XRANGE", key, first, last, ref rest @ ..] => {
                let first = range_start(first)?;
                let last = range_end(last)?;
                let count = count_option(rest)?.unwrap_or(usize::MAX);
                match self.streams.get(key) {
                    Some(served) => served.stream.log.range(first, last, count).into(),
                    None => array![],
                }
            }
            ["XTRIM", key, ref rest @ ..] => {
                let (Some(length), []) = split_max_length(rest)? else {
                    return Err("ERR this server trims only by MAXLEN".into());
                };
                match self.streams.get_mut(key) {
                    Some(served) => served.stream.trim_to_length(length).into(),
                    None => Reply::Integer(0),
                }
            }
            ["XGROUP", "CREATE", key, group, start, ref rest @ ..] => {
                self.create_group(key, group, start, rest)?
            }
            ["XACK", key, group, ref ids @ ..] if !ids.is_empty() => self.xack(key, group, ids)?,
            [
                "XAUTOCLAIM",
                key,
                group,
                consumer,
                idle,
                start,
                ref rest @ ..,
            ] => {
                let served = self.with_group(key, group)?;
                let reader = register(served, group, consumer);
                // As in Redis, the command claims at most 100 entries unless it has a `COUNT`.
                let count = count_option(rest)?.unwrap_or(100);
                let claim = served.claim(&reader, number(idle)?, range_start(start)?, count);
                array![claim.cursor, claim.entries, claim.trimmed]
            }
            ["XPENDING", key, group, ref rest @ ..] => {
                list_pending(self.with_group(key, group)?.record(group), rest)?
            }
            ["XINFO", "STREAM", key] => stream_info(self.find(key)?),
            ["XINFO", "GROUPS", key] => groups_info(self.find(key)?),
            ["XINFO", "CONSUMERS", key, group] => {
                consumers_info(self.with_group(key, group)?.record(group))
            }
            ["PING"] => Reply::Status("PONG"),
            ["HELLO", ..] => return Err("NOPROTO this server speaks only RESP2".into()),

            // The remaining commands are here because `stream-watch check` sends them.
            ["INFO", ..] => INFO.into(),
            ["SCAN", "0", "MATCH", "*", "TYPE", "stream", ..] => {
                let keys: Vec<&str> = self.streams.keys().map(String::as_str).collect();
                // The cursor 0 tells the client that no more keys follow.
                array!["0", keys]
            }
            // -1 means that the key never expires, and -2 that there is no such key.
            ["PTTL", key] if self.streams.contains_key(key) => Reply::Integer(-1),
            ["PTTL", _] => Reply::Integer(-2),
            _ => return Err("ERR unknown command, or wrong arguments: see commands.rs".into()),
        };
        Ok(Outcome::Done(reply))
    }

    fn find(&mut self, key: &str) -> Result<&mut ServedStream> {
        Ok(self.streams.get_mut(key).ok_or("ERR no such key")?)
    }

    /// The stream with this key, provided that it has this group.
    fn with_group(&mut self, key: &str, group: &str) -> Result<&mut ServedStream> {
        match self.find(key) {
            Ok(served) if served.records.contains_key(group) => Ok(served),
            _ => Err("NOGROUP No such key or consumer group".into()),
        }
    }

    /// `XADD key [MAXLEN length] id name value …`
    fn xadd(&mut self, key: &str, words: &[&str]) -> Result<Reply> {
        let (max_length, [id, pairs @ ..]) = split_max_length(words)? else {
            return Err(SYNTAX_ERROR.into());
        };
        // `*` asks the server to choose the id.
        let id = match *id {
            "*" => None,
            given => Some(parse_id(given, 0)?),
        };
        // No entry may have the id 0-0. We refuse a huge sequence too, since your `EntryId::next`
        // would panic if a sequence ever reached the largest `u64`.
        if id.is_some_and(|id| id == EntryId::MIN || id.seq > u32::MAX.into()) {
            return Err("ERR Invalid stream ID".into());
        }
        if pairs.is_empty() || pairs.len() % 2 == 1 {
            return Err("ERR wrong number of arguments".into());
        }
        let fields = pairs.chunks(2).map(|pair| (pair[0].into(), pair[1].into()));

        let served = self.streams.entry(key.into()).or_default();
        let id = served
            .add(id, fields.collect(), now_ms())
            .ok_or("ERR The ID is not above the last one")?;
        if let Some(length) = max_length {
            served.stream.trim_to_length(length);
        }
        Ok(id.into())
    }

    /// `XGROUP CREATE key group 0|$ [MKSTREAM]`
    fn create_group(
        &mut self,
        key: &str,
        group: &str,
        start: &str,
        rest: &[&str],
    ) -> Result<Reply> {
        if !matches!(start, "0" | "0-0" | "$") {
            return Err("ERR this server starts a group only at 0 or $".into());
        }
        let served = match rest {
            [] => self.find(key)?,
            [word] if is(word, "MKSTREAM") => self.streams.entry(key.into()).or_default(),
            _ => return Err(SYNTAX_ERROR.into()),
        };
        if served.records.contains_key(group) {
            return Err("BUSYGROUP Consumer Group name already exists".into());
        }
        served.stream.create_group(group);
        let record = served.records.entry(group.into()).or_default();
        // A group that starts at `$` is treated as if it had read every entry so far.
        if start == "$"
            && let Some(created) = served.stream.groups.get_mut(group)
        {
            created.position = served.stream.last_id;
            record.entries_read = Some(served.entries_added);
        }
        Ok(Reply::Status("OK"))
    }

    /// `XREADGROUP GROUP group consumer [COUNT count] [BLOCK ms] [NOACK] STREAMS key >`
    fn xreadgroup(&mut self, words: &[&str]) -> Result<Outcome> {
        let [group, consumer, ref options @ .., key, ">"] = *words else {
            return Err("ERR this server reads only new entries, with >".into());
        };
        let mut read = GroupRead {
            key: key.into(),
            group: group.into(),
            consumer: consumer.into(),
            ..GroupRead::default()
        };
        let mut options = options.iter().copied();
        let mut next_word = || options.next().ok_or(SYNTAX_ERROR);
        loop {
            match next_word()?.to_ascii_uppercase().as_str() {
                "COUNT" => read.count = number(next_word()?)?,
                "BLOCK" => match number(next_word()?)? {
                    0 => read.timeout = Duration::MAX,
                    ms => read.timeout = Duration::from_millis(ms),
                },
                "NOACK" => read.no_ack = true,
                // Only the one key may follow `STREAMS`.
                "STREAMS" if next_word().is_err() => break,
                _ => return Err("ERR syntax error, or more than one stream".into()),
            }
        }
        Ok(match self.try_read(&read) {
            Some(reply) => Outcome::Done(reply),
            None if read.timeout.is_zero() => Outcome::Done(Reply::Nil),
            None => Outcome::Blocked(read),
        })
    }

    /// The reply to an `XREADGROUP`, or `None` if the group has no new entry.
    pub fn try_read(&mut self, read: &GroupRead) -> Option<Reply> {
        let served = match self.with_group(&read.key, &read.group) {
            Ok(served) => served,
            Err(message) => return Some(Reply::Error(message)),
        };
        let reader = register(served, &read.group, &read.consumer);
        let entries = match read.count {
            0 => served.read_new(&reader, usize::MAX),
            count => served.read_new(&reader, count),
        };
        if entries.is_empty() {
            return None;
        }
        if read.no_ack {
            for entry in &entries {
                served.acknowledge(&read.group, entry.id);
            }
        }
        // The reply has a pair of a key and its entries for each stream. We read only one stream.
        Some(array![array![read.key.as_str(), entries]])
    }

    /// `XACK key group id …`
    fn xack(&mut self, key: &str, group: &str, words: &[&str]) -> Result<Reply> {
        let mut ids = Vec::new();
        for word in words {
            ids.push(parse_id(word, 0)?);
        }
        // As in Redis, a missing stream or group is not an error here.
        let Ok(served) = self.with_group(key, group) else {
            return Ok(Reply::Integer(0));
        };
        // Keep, and count, the ids that were pending.
        ids.retain(|&id| served.acknowledge(group, id));
        Ok(ids.len().into())
    }
}

/// The milliseconds since 1970.
pub fn now_ms() -> u64 {
    let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    since_1970.as_millis().try_into().unwrap_or(u64::MAX)
}

/// Notes that a consumer is asking for entries now, so that `XINFO CONSUMERS` can work out its idle
/// time. Returns the `Reader` for this request.
fn register<'a>(served: &mut ServedStream, group: &'a str, consumer: &'a str) -> Reader<'a> {
    let now_ms = now_ms();
    served
        .record(group)
        .seen_at_ms
        .insert(consumer.into(), now_ms);
    Reader {
        group,
        consumer,
        now_ms,
    }
}

/// The reply to `XPENDING key group [IDLE ms] first last count`.
fn list_pending(record: &GroupRecord, words: &[&str]) -> Result<Reply> {
    let (min_idle_ms, range) = match words {
        [word, ms, rest @ ..] if is(word, "IDLE") => (number(ms)?, rest),
        _ => (0, words),
    };
    let [first, last, count] = range else {
        return Err("ERR this server needs a range and a count, such as - + 10".into());
    };
    let last = range_end(last)?;
    let count: usize = number(count)?;
    let mut rows = Vec::new();
    for (&id, delivery) in record.deliveries.range(range_start(first)?..) {
        if id > last || rows.len() == count {
            break;
        }
        let consumer = delivery.consumer.as_str();
        let idle_ms = now_ms().saturating_sub(delivery.at_ms);
        if idle_ms >= min_idle_ms {
            rows.push(array![id, consumer, idle_ms, delivery.count]);
        }
    }
    Ok(rows.into())
}

#[rustfmt::skip]
fn stream_info(served: &ServedStream) -> Reply {
    let stream = &served.stream;
    array![
        "length", stream.log.len(),
        "last-generated-id", stream.last_id,
        // This server has no `XDEL`, so the highest deleted id is always `0-0`.
        "max-deleted-entry-id", "0-0",
        "entries-added", served.entries_added,
        "groups", served.records.len(),
        "first-entry", stream.log.range(EntryId::MIN, EntryId::MAX, 1).pop(),
        "last-entry", served.entry(stream.last_id)
    ]
}

#[rustfmt::skip]
fn groups_info(served: &ServedStream) -> Reply {
    let mut groups = Vec::new();
    for (name, record) in &served.records {
        // `passed` is the number of entries that the group has read or has lost to a trim. The lag
        // is the rest: the entries that the group can still read.
        let passed = record.entries_read.unwrap_or(0).max(served.head());
        groups.push(array![
            "name", name.as_str(),
            "consumers", record.seen_at_ms.len(),
            "pending", record.deliveries.len(),
            "last-delivered-id", served.stream.groups[name].position,
            "entries-read", record.entries_read,
            "lag", served.entries_added - passed
        ]);
    }
    groups.into()
}

#[rustfmt::skip]
fn consumers_info(record: &GroupRecord) -> Reply {
    let mut consumers = Vec::new();
    for (name, &seen_at_ms) in &record.seen_at_ms {
        let pending = record.deliveries.values().filter(|delivery| delivery.consumer == *name);
        consumers.push(array![
            "name", name.as_str(),
            "pending", pending.count(),
            "idle", now_ms().saturating_sub(seen_at_ms)
        ]);
    }
    consumers.into()
}

/// Whether a word is this keyword, in capitals or not.
fn is(word: &str, keyword: &str) -> bool {
    word.eq_ignore_ascii_case(keyword)
}

fn number<T: FromStr>(word: &str) -> Result<T> {
    // `{:?}` escapes any line break in the word, which would end the reply early.
    word.parse()
        .map_err(|_| format!("ERR {word:?} is not a number, or is out of range"))
}

/// Reads the end of a command, which is either nothing or an option such as `COUNT 10`.
fn count_option(words: &[&str]) -> Result<Option<usize>> {
    match words {
        [] => Ok(None),
        [word, count] if is(word, "COUNT") => number(count).map(Some),
        _ => Err(SYNTAX_ERROR.into()),
    }
}

/// Reads `MAXLEN 100` if the words start with it, and also returns the words that are left.
/// `MAXLEN ~ 100` allows a server to trim less, but we trim exactly all the same.
fn split_max_length<'a>(words: &'a [&'a str]) -> Result<(Option<usize>, &'a [&'a str])> {
    match words {
        [word, "~" | "=", length, rest @ ..] | [word, length, rest @ ..] if is(word, "MAXLEN") => {
            Ok((Some(number(length)?), rest))
        }
        _ => Ok((None, words)),
    }
}

/// Reads an id such as `5-1`. An id with no dash, such as `5`, gets `default_seq`.
fn parse_id(word: &str, default_seq: u64) -> Result<EntryId> {
    match word.split_once('-') {
        Some((ms, seq)) => Ok(EntryId::new(number(ms)?, number(seq)?)),
        None => Ok(EntryId::new(number(word)?, default_seq)),
    }
}

/// The lowest id that a range includes. A `(` leaves the id itself out, so `(5-0` gives `5-1`.
fn range_start(word: &str) -> Result<EntryId> {
    if word == "-" {
        return Ok(EntryId::MIN);
    }
    let mut id = parse_id(word.trim_start_matches('('), 0)?;
    if word.starts_with('(') {
        // At the largest sequence the id stays as it is. That is harmless, since `XADD` refuses
        // such an id, so there is no entry to leave out.
        id.seq = id.seq.saturating_add(1);
    }
    Ok(id)
}

/// The highest id that a range includes. An end such as `5` includes the whole of that millisecond.
fn range_end(word: &str) -> Result<EntryId> {
    if word == "+" {
        return Ok(EntryId::MAX);
    }
    let mut id = parse_id(word.trim_start_matches('('), u64::MAX)?;
    if word.starts_with('(') {
        // Step back by one id: from `5-3` to `5-2`, or from `5-0` to the last id of millisecond 4.
        if id.seq == 0 {
            id.ms = id.ms.checked_sub(1).ok_or("ERR no id is below 0-0")?;
        }
        id.seq = id.seq.wrapping_sub(1);
    }
    Ok(id)
}

impl From<&str> for Reply {
    fn from(text: &str) -> Self {
        Self::Bulk(text.to_owned())
    }
}

impl From<u64> for Reply {
    fn from(number: u64) -> Self {
        // A reply's integer is signed, so a number above `i64::MAX` is sent as `i64::MAX`.
        Self::Integer(number.try_into().unwrap_or(i64::MAX))
    }
}

impl From<usize> for Reply {
    fn from(number: usize) -> Self {
        Self::from(number as u64)
    }
}

impl From<EntryId> for Reply {
    fn from(id: EntryId) -> Self {
        Self::Bulk(format!("{}-{}", id.ms, id.seq))
    }
}

impl From<Entry> for Reply {
    fn from(entry: Entry) -> Self {
        let mut fields = Vec::new();
        for (name, value) in entry.fields {
            fields.extend([Self::Bulk(name), Self::Bulk(value)]);
        }
        array![entry.id, fields]
    }
}

impl<T: Into<Self>> From<Option<T>> for Reply {
    fn from(item: Option<T>) -> Self {
        match item {
            Some(item) => item.into(),
            None => Self::Nil,
        }
    }
}

impl<T: Into<Self>> From<Vec<T>> for Reply {
    fn from(items: Vec<T>) -> Self {
        Self::Array(items.into_iter().map(T::into).collect())
    }
}
