//! One worker of a consumer group, which loses no entry when it or another worker crashes.
//!
//! This file needs only the `redis` crate, so you can copy it into a service. That crate sends
//! each part of a tuple as an argument of its own: `.arg(("COUNT", 1))` is `COUNT 1`.

use std::fmt;
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use redis::{ConnectionLike, FromRedisValue, ParsingError, RedisError, RedisResult, Value, cmd};

/// How long a read waits for a new entry. The worker checks its `stop` flag between two reads.
const BLOCK_MS: u64 = 200;

/// Any of the redis crate's blocking connections: to one server, to a cluster or through Sentinel.
pub type Server<'a> = dyn ConnectionLike + 'a;

/// The id of an entry, such as `1699976764920-0`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId {
    /// The server's clock when the entry was added, in milliseconds.
    pub ms: u64,
    /// Tells apart the entries of one millisecond.
    pub seq: u64,
}

impl fmt::Display for EntryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.ms, self.seq)
    }
}

impl FromRedisValue for EntryId {
    fn from_redis_value(reply: Value) -> Result<Self, ParsingError> {
        let text = String::from_redis_value(reply)?;
        if let Some((ms, seq)) = text.split_once('-')
            && let Ok(ms) = ms.parse()
            && let Ok(seq) = seq.parse()
        {
            return Ok(Self { ms, seq });
        }
        Err(format!("`{text}` is not an entry id").into())
    }
}

impl redis::ToRedisArgs for EntryId {
    fn write_redis_args<W: redis::RedisWrite + ?Sized>(&self, out: &mut W) {
        out.write_arg_fmt(self);
    }
}

/// An entry as the server holds it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// Its place in the stream.
    pub id: EntryId,
    /// Each field's name and value, which may be any bytes.
    pub fields: Vec<(Vec<u8>, Vec<u8>)>,
}

// The redis crate has a type for an entry, `StreamId`. We do not use it, because one field name
// that is not UTF-8 would make the whole reply fail.
impl FromRedisValue for Entry {
    fn from_redis_value(reply: Value) -> Result<Self, ParsingError> {
        let (id, fields) = redis::from_redis_value(reply)?;
        Ok(Self { id, fields })
    }
}

/// The code that does the jobs, which you write. The [crate's first page](crate) has an example.
///
/// `server` is the worker's own connection. If a job writes to the same server, use this
/// connection. A replica then receives the job's write before the entry's acknowledgement. If that
/// replica takes over from a failed primary, it has the write of every job that it shows as done.
#[expect(clippy::missing_errors_doc, reason = "the errors are the handler's")]
pub trait Handler {
    /// The type of the errors that stop the worker, such as `anyhow::Error`.
    type Error: From<RedisError>;

    /// Does an entry's job. It may be given the same entry twice.
    fn handle(&mut self, server: &mut Server, entry: &Entry) -> Result<(), Failure<Self::Error>>;

    /// The worker calls this for each [`Event`], so that you can log it, for example. Returning an
    /// error stops the worker.
    fn notice(&mut self, server: &mut Server, event: Event) -> Result<(), Self::Error>;
}

/// Why a job was not done.
#[derive(Debug)]
// region: failure
pub enum Failure<E> {
    /// The entry is at fault, for the reason given. This uses up one of its tries.
    BadEntry(String),
    /// Something else failed, such as a database. This stops the worker, and uses up no try.
    Other(E),
}
// endregion: failure

/// What a worker tells its [`Handler`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// This entry has used up its tries, and has been copied to the dead-letter stream.
    SetAside(EntryId),
    /// This entry was trimmed or deleted while pending. Its job may never have run.
    Trimmed(EntryId),
    /// A read waited, and no new entry came.
    Idle,
}

/// Success, or the error that stops a worker with the handler `H`.
type Outcome<H> = Result<(), <H as Handler>::Error>;

/// A row of `XPENDING`: the id, its consumer, the milliseconds since its last delivery, and the
/// number of deliveries.
type PendingRow = (EntryId, Vec<u8>, i64, u64);

/// A consumer that gives each entry to a [`Handler`]. The [crate's first page](crate) shows one.
///
/// # How tries are counted
///
/// The server counts each entry's deliveries. The first delivery may be in a batch, and if the
/// worker crashes then, nobody knows which entry was at fault. So the first delivery does not count
/// as a try, unless the handler returns [`Failure::BadEntry`]. Each later delivery is a claim of
/// that entry alone, so it does count, even if it ends in a crash.
///
/// No entry can therefore lose a try to another entry's crash. In exchange, an entry that always
/// crashes its worker may run once more than `max_deliveries`.
#[derive(Debug)]
pub struct Worker<H> {
    /// Does the jobs.
    pub handler: H,
    /// The key of the stream that takes the entries which keep failing.
    pub dead_letters: String,
    /// The most new entries to read at once. Raise it only if every job is quick. Until a batch is
    /// finished, its entries are neither acknowledged nor shared, and the worker does not stop.
    pub batch_size: NonZeroU64,
    /// How long an entry stays pending before it is overdue, and any worker may claim it. Set this
    /// to well above the time that the slowest batch takes.
    pub claim_after: Duration,
    /// How many tries an entry gets before it is set aside.
    pub max_deliveries: u64,
    stream: String,
    group: String,
    name: String,
    /// The claimed entry whose job an error interrupted, until its try has been given back.
    interrupted: Option<EntryId>,
}

impl<H: Handler> Worker<H> {
    /// Creates a worker that reads `stream` as the consumer `name` of `group`.
    ///
    /// By default, it reads one entry at a time, which suits slow jobs. It takes over any entry that
    /// has been pending for 30 seconds, and gives up on an entry after 5 tries. Set the public
    /// fields to change these defaults.
    pub fn new(stream: &str, group: &str, name: &str, handler: H) -> Self {
        Self {
            handler,
            dead_letters: format!("{stream}:{group}:dead"),
            batch_size: NonZeroU64::MIN,
            claim_after: Duration::from_secs(30),
            max_deliveries: 5,
            stream: stream.to_owned(),
            group: group.to_owned(),
            name: name.to_owned(),
            interrupted: None,
        }
    }

    /// Makes the group if it is missing, and works until `stop` is set.
    ///
    /// # Errors
    ///
    /// If the handler returns [`Failure::Other`], the connection is lost, or the server refuses a
    /// command. You can then connect again and call `run` again. No entry is lost, and the
    /// interrupted job does not count as one of its entry's tries.
    pub fn run(&mut self, server: &mut Server, stop: &AtomicBool) -> Result<(), H::Error> {
        self.create_group(server)?;
        // The jobs do not depend on this, so carry on if it fails.
        let _ = self.remove_unused_consumers(server);
        // The previous call of `run` may have lost its connection during a job.
        self.give_back_try(server)?;
        self.work(server, stop)?;
        Ok(self.remove_unused_consumers(server)?)
    }

    /// Processes one overdue entry and one batch of new entries in turn, until `stop` is set. An
    /// entry is overdue if it has been pending for longer than `claim_after`.
    ///
    /// The worker has to search for overdue entries. When a search finds one, the worker searches
    /// again in the next turn of the loop. When a search finds none, the next search is due after a
    /// tenth of `claim_after`. With the default of 30 seconds, that is 3 seconds later.
    fn work(&mut self, server: &mut Server, stop: &AtomicBool) -> Outcome<H> {
        let mut overdue = None;
        let mut next_search = Instant::now();
        while !stop.load(Ordering::Relaxed) {
            // Search if the last search found an entry, or if the next one is due.
            if overdue.is_some() || Instant::now() >= next_search {
                // Start at the entry last found, or else at the default id, 0-0.
                let from = overdue.unwrap_or_default();
                overdue = self.find_overdue(server, from)?;
                next_search = Instant::now() + self.claim_after / 10;
            }
            if let Some(id) = overdue {
                self.claim(server, id)?;
            }
            if !stop.load(Ordering::Relaxed) {
                // Do not wait for a new entry while there may be more overdue ones.
                let wait = overdue.is_none();
                self.read_new(server, wait)?;
            }
        }
        Ok(())
    }

    /// Reads a batch of new entries and processes it. If there is no new entry and `wait` is true,
    /// it waits up to [`BLOCK_MS`] for one.
    ///
    /// In `XREADGROUP`, the id `>` asks for entries that no consumer of the group has been given
    /// yet.
    // region: read_new
    fn read_new(&mut self, server: &mut Server, wait: bool) -> Outcome<H> {
        let mut read = cmd("XREADGROUP");
        read.arg(("GROUP", &self.group, &self.name, "COUNT", self.batch_size));
        if wait {
            read.arg(("BLOCK", BLOCK_MS));
        }
        read.arg(("STREAMS", &self.stream, ">"));
        // The reply is empty, or has the stream's key and its new entries.
        let reply: Vec<(String, Vec<Entry>)> = read.query(server)?;
        match reply.first() {
            Some((_key, entries)) => self.process(server, entries),
            None if wait => self.handler.notice(server, Event::Idle),
            None => Ok(()),
        }
    }
    // endregion: read_new

    // region: process
    /// Does the jobs first, and acknowledges their entries second.
    fn process(&mut self, server: &mut Server, entries: &[Entry]) -> Outcome<H> {
        let mut done = Vec::new();
        for entry in entries {
            match self.handler.handle(server, entry) {
                Ok(()) => done.push(entry.id),
                Err(Failure::BadEntry(cause)) => self.use_up_try(server, entry, &cause)?,
                Err(Failure::Other(error)) => {
                    // Report the handler's error, even if acknowledging fails too.
                    let _ = self.acknowledge(server, &done);
                    return Err(error);
                }
            }
        }
        Ok(self.acknowledge(server, &done)?)
    }
    // endregion: process

    /// Tells the server that these entries are finished, so that they are no longer pending.
    fn acknowledge(&self, server: &mut Server, ids: &[EntryId]) -> RedisResult<()> {
        // The server refuses an `XACK` that has no id.
        if ids.is_empty() {
            return Ok(());
        }
        cmd("XACK")
            .arg((&self.stream, &self.group, ids))
            .exec(server)
    }

    /// Counts a bad entry's failure as a try. If that was the last try, the entry is set aside.
    /// Otherwise it stays pending, to be claimed later.
    fn use_up_try(&mut self, server: &mut Server, entry: &Entry, cause: &str) -> Outcome<H> {
        let deliveries = self.deliveries(server, entry.id)?;
        // A first delivery has not been counted as a try yet, but this failure makes it one.
        let tries = tries_in(deliveries).max(1);
        if tries >= self.max_deliveries {
            self.set_aside(server, entry, cause)?;
        } else if deliveries == 1 {
            // Record the try on the server, where every delivery after the first stands for one.
            self.set_deliveries(server, entry.id, 2)?;
        }
        Ok(())
    }

    /// Finds the first entry that has been pending for longer than `claim_after`. The search starts
    /// at the id `from`.
    ///
    /// We do not search with `XAUTOCLAIM`. When that command is asked for one entry, it looks at
    /// only ten pending entries, and so could miss an overdue entry further on.
    fn find_overdue(&self, server: &mut Server, from: EntryId) -> RedisResult<Option<EntryId>> {
        let idle_ms = self.claim_after.as_millis();
        // The range of ids starts at `from` and ends at `+`, which means the highest id. The 1 asks
        // for at most one row.
        let overdue: Vec<PendingRow> = cmd("XPENDING")
            .arg((&self.stream, &self.group, "IDLE", idle_ms))
            .arg((from, "+", 1))
            .query(server)?;
        Ok(overdue.first().map(|(id, ..)| *id))
    }

    /// Takes over an overdue entry and processes it. If another worker has just claimed that
    /// entry, the server gives us a later overdue entry, or none.
    fn claim(&mut self, server: &mut Server, id: EntryId) -> Outcome<H> {
        let idle_ms = self.claim_after.as_millis();
        // The reply has three parts: the id at which a further search would start, the entries that
        // we claimed, and the ids of pending entries that are no longer in the stream.
        let (_next, claimed, trimmed): (EntryId, Vec<Entry>, Vec<EntryId>) = cmd("XAUTOCLAIM")
            .arg((&self.stream, &self.group, &self.name))
            .arg((idle_ms, id, "COUNT", 1))
            .query(server)?;
        for id in trimmed {
            self.handler.notice(server, Event::Trimmed(id))?;
        }
        let Some(entry) = claimed.first() else {
            return Ok(());
        };
        if tries_in(self.deliveries(server, entry.id)?) > self.max_deliveries {
            // The entry has used up its tries. A worker that finishes the last try always
            // acknowledges the entry, whether the job succeeded or the entry was bad. This entry is
            // still pending, so its last try never finished.
            let cause = "its last try crashed the worker, or took too long";
            return self.set_aside(server, entry, cause);
        }
        let outcome = self.process(server, &claimed);
        if outcome.is_err() {
            self.interrupted = Some(entry.id);
            // This fails if the connection is lost. The next call of `run` then does it instead.
            let _ = self.give_back_try(server);
        }
        outcome
    }

    /// Returns how many times this entry has been delivered, or 0 if it is not pending. The server
    /// does the counting, so a delivery that ended in a crash is counted too.
    fn deliveries(&self, server: &mut Server, id: EntryId) -> RedisResult<u64> {
        // `XPENDING` takes a range of ids and a maximum number of rows. To ask about one entry, we
        // give its id as both ends of the range, and ask for 1 row.
        let pending: Vec<PendingRow> = cmd("XPENDING")
            .arg((&self.stream, &self.group, id, id, 1))
            .query(server)?;
        match pending.first() {
            Some((_id, _consumer, _idle_ms, deliveries)) => Ok(*deliveries),
            None => Ok(0),
        }
    }

    /// If an error interrupted a claimed entry's job, subtracts one from that entry's deliveries.
    /// The error was not the entry's fault, so it should not use up a try. The entry stays pending.
    fn give_back_try(&mut self, server: &mut Server) -> Outcome<H> {
        let Some(id) = self.interrupted else {
            return Ok(());
        };
        let deliveries = self.deliveries(server, id)?;
        // A count of 0 means that the entry is no longer pending, so there is nothing to give back.
        if deliveries > 0 {
            self.set_deliveries(server, id, deliveries - 1)?;
        }
        self.interrupted = None;
        Ok(())
    }

    /// Changes the server's count of a pending entry's deliveries.
    fn set_deliveries(&mut self, server: &mut Server, id: EntryId, count: u64) -> Outcome<H> {
        // Only `XCLAIM` can set the count, with its `RETRYCOUNT` option. So we claim the entry. A
        // minimum idle time of 0 lets us claim it before it is overdue. `JUSTID` asks for only the
        // entry's id in the reply, without its fields.
        let min_idle_ms = 0;
        let claimed: Vec<EntryId> = cmd("XCLAIM")
            .arg((&self.stream, &self.group, &self.name, min_idle_ms))
            .arg((id, "RETRYCOUNT", count, "JUSTID"))
            .query(server)?;
        // An empty reply means that the entry has been trimmed from the stream. In that case
        // `XCLAIM` also removes the entry from the pending entries. No other worker will ever see
        // it, so we must report the loss ourselves.
        if claimed.is_empty() {
            self.handler.notice(server, Event::Trimmed(id))?;
        }
        Ok(())
    }

    /// Gives up on an entry: copies it to the dead-letter stream, where a person can look at it,
    /// and then acknowledges it. The copy is made first, so that a crash between the two steps
    /// cannot lose the entry.
    fn set_aside(&mut self, server: &mut Server, entry: &Entry, cause: &str) -> Outcome<H> {
        // A server that is out of memory (OOM) refuses `XADD`, except in a script that has the
        // `allow-oom` flag. We must make the copy even on a full server, or the server could stay
        // full for ever. Without the copy, this entry would stay pending. A safe trim stops at the
        // oldest pending entry, so it could not free the memory of this entry or of any later one.
        const ADD_WHEN_FULL: &str = "#!lua flags=allow-oom
            return redis.call('XADD', KEYS[1], unpack(ARGV))";
        let extra_fields = ("dead:id", entry.id, "dead:cause", cause);
        // The `*` asks the server to choose the id of the copy.
        let arguments = (&self.dead_letters, "*", &entry.fields, &extra_fields);
        match cmd("XADD").arg(arguments).exec(server) {
            Err(error) if error.code() == Some("OOM") => {
                // Run the same `XADD` from the script. The 1 says how many of the arguments are
                // keys: the first becomes `KEYS[1]`, and the rest become `ARGV`.
                cmd("EVAL")
                    .arg((ADD_WHEN_FULL, 1, arguments))
                    .exec(server)?;
            }
            outcome => outcome?,
        }
        self.acknowledge(server, &[entry.id])?;
        self.handler.notice(server, Event::SetAside(entry.id))
    }

    /// Creates the group if it does not exist yet. If the stream is missing, it is created too.
    fn create_group(&self, server: &mut Server) -> RedisResult<()> {
        // A server that is out of memory refuses `XGROUP CREATE`, even if the group exists. So
        // we first check whether the group exists, by asking for the deliveries of an arbitrary id.
        // The count does not matter, but the command fails if the group is missing.
        if self.deliveries(server, EntryId::default()).is_ok() {
            return Ok(());
        }
        // The group starts at id 0, so that it also gets the entries that are already there.
        let created = cmd("XGROUP")
            .arg(("CREATE", &self.stream, &self.group, 0, "MKSTREAM"))
            .exec(server);
        match created {
            // Another worker has just created the group.
            Err(error) if error.code() == Some("BUSYGROUP") => Ok(()),
            outcome => outcome,
        }
    }

    /// Removes our own consumer from the group, and any other that has been idle for `claim_after`,
    /// such as a crashed worker's. If one of them is used again, the server creates it again.
    ///
    /// A consumer that has pending entries is never removed. The server would forget those entries,
    /// and no other worker could claim them.
    fn remove_unused_consumers(&self, server: &mut Server) -> RedisResult<()> {
        // The server runs no other command during a script, so no entry can become pending between
        // a check and a removal. In Lua, `#` gives the length of a list.
        const SCRIPT: &str = "
            local stream, group, our_name, idle_ms = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])
            local our_pending = redis.call('XPENDING', stream, group, '-', '+', 1, our_name)
            if #our_pending == 0 then
                redis.call('XGROUP', 'DELCONSUMER', stream, group, our_name)
            end
            -- If our user may not run XINFO, `pcall` gives no consumers, instead of failing.
            for _, consumer in ipairs(redis.pcall('XINFO', 'CONSUMERS', stream, group)) do
                local name, pending, idle = consumer[2], consumer[4], consumer[6]
                if pending == 0 and idle >= idle_ms then
                    redis.call('XGROUP', 'DELCONSUMER', stream, group, name)
                end
            end";
        // The 1 says that one argument, the stream, goes in `KEYS`. The rest go in `ARGV`.
        cmd("EVAL")
            .arg((SCRIPT, 1, &self.stream, &self.group, &self.name))
            .arg(self.claim_after.as_millis())
            .exec(server)
    }
}

/// How many of an entry's deliveries count as tries: all but the first. [`Worker`] explains why.
fn tries_in(deliveries: u64) -> u64 {
    deliveries.saturating_sub(1)
}
