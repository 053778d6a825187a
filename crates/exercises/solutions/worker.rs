//! Lesson 6's program: a worker that loses no job when it or another worker crashes.
//!
//! It is simpler than the lesson's, which also knows an outage from a bad entry, and stays quick
//! with a million entries pending. Copy that one into a service.

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use entry_id::EntryId;
use redis::{Connection, FromRedisValue, ParsingError, RedisResult, Value, cmd};

/// How long a read waits for entries.
const BLOCK_MS: u64 = 500;

/// The field in which a dead letter keeps the id that it had.
const ORIGINAL_ID: &str = "original-id";

/// An entry as the server holds it. Names and values are any bytes.
#[derive(Debug, Clone)]
pub struct Entry {
    pub id: EntryId,
    pub fields: Vec<(Vec<u8>, Vec<u8>)>,
}

impl FromRedisValue for Entry {
    fn from_redis_value(reply: Value) -> Result<Self, ParsingError> {
        let (id, fields): (String, _) = redis::from_redis_value(reply)?;
        let id = id.parse().map_err(|_| format!("{id} is not an id"))?;
        Ok(Self { id, fields })
    }
}

pub type JobResult = Result<(), Box<dyn Error>>;

/// The code that does the jobs.
pub trait Handler {
    /// Does an entry's job. It may be given the same entry twice.
    fn handle(&mut self, entry: &Entry) -> JobResult;

    /// The worker calls this when it sets an entry aside, finds one trimmed, or has nothing to do.
    fn notice(&mut self, event: Event);
}

#[derive(Debug, Clone, Copy)]
pub enum Event {
    /// This entry failed too often, and is now in the dead-letter stream.
    SetAside(EntryId),
    /// This entry was trimmed while pending.
    Trimmed(EntryId),
    /// A read waited, and no new entry came.
    Idle,
}

pub struct Worker {
    stream: String,
    group: String,
    /// This worker's name as a consumer.
    name: String,
    /// The key of the dead-letter stream.
    dead_letters: String,
    /// The most entries to read at once.
    batch: u32,
    /// How long an entry stays pending before any worker may claim it.
    pub claim_after: Duration,
    /// How many deliveries an entry gets before it is set aside.
    max_deliveries: u64,
}

impl Worker {
    pub fn new(stream: &str, group: &str, name: &str) -> Self {
        Self {
            stream: stream.to_owned(),
            group: group.to_owned(),
            name: name.to_owned(),
            dead_letters: format!("{stream}:{group}:dead"),
            batch: 10,
            claim_after: Duration::from_secs(30),
            max_deliveries: 5,
        }
    }

    /// Gives entries to `handler` until `stop` is set.
    pub fn run(
        &self,
        server: &mut Connection,
        handler: &mut impl Handler,
        stop: &AtomicBool,
    ) -> RedisResult<()> {
        self.create_group(server)?;
        while !stop.load(Ordering::Relaxed) {
            self.claim_overdue(server, handler, stop)?;
            match self.read_new(server)?.as_slice() {
                [] => handler.notice(Event::Idle),
                entries => self.process(server, handler, entries)?,
            }
        }
        Ok(())
    }

    /// How often the server has delivered a pending entry.
    fn deliveries(&self, server: &mut Connection, entry: &Entry) -> RedisResult<u64> {
        let id = entry.id.to_string();
        let pending: Vec<(String, String, u64, u64)> = cmd("XPENDING")
            // The range runs from this id to the same id, and we ask for at most one row.
            .arg((&self.stream, &self.group, &id, &id, 1))
            .query(server)?;
        match pending.first() {
            Some((_id, _consumer, _idle_ms, deliveries)) => Ok(*deliveries),
            None => Ok(0),
        }
    }

    /// Makes the group and its stream, unless they exist.
    fn create_group(&self, server: &mut Connection) -> RedisResult<()> {
        // The group starts at `0`, so that it also gets the entries that were added before it.
        let created = cmd("XGROUP")
            .arg(("CREATE", &self.stream, &self.group, 0, "MKSTREAM"))
            .exec(server);
        match created {
            Err(error) if error.code() == Some("BUSYGROUP") => Ok(()),
            other => other,
        }
    }

    /// Reads a batch of new entries, waiting a while if there are none.
    fn read_new(&self, server: &mut Connection) -> RedisResult<Vec<Entry>> {
        let streams: Vec<(String, Vec<Entry>)> = cmd("XREADGROUP")
            .arg(("GROUP", &self.group, &self.name))
            .arg(("COUNT", self.batch, "BLOCK", BLOCK_MS))
            .arg(("STREAMS", &self.stream, ">"))
            .query(server)?;
        Ok(streams
            .into_iter()
            .flat_map(|(_key, entries)| entries)
            .collect())
    }

    /// Does each entry's job, and acknowledges those that succeed.
    fn process(
        &self,
        server: &mut Connection,
        handler: &mut impl Handler,
        entries: &[Entry],
    ) -> RedisResult<()> {
        for entry in entries {
            if handler.handle(entry).is_ok() {
                let id = entry.id.to_string();
                cmd("XACK")
                    .arg((&self.stream, &self.group, id))
                    .exec(server)?;
            }
        }
        Ok(())
    }

    /// Moves a pending entry to the dead-letter stream.
    fn set_aside(&self, server: &mut Connection, entry: &Entry) -> RedisResult<()> {
        // The copy comes first, so that a crash between the two commands cannot lose the job.
        let id = entry.id.to_string();
        cmd("XADD")
            .arg((&self.dead_letters, "*", &entry.fields, ORIGINAL_ID, &id))
            .exec(server)?;
        cmd("XACK")
            .arg((&self.stream, &self.group, &id))
            .exec(server)
    }

    /// Walks the pending entries once, and takes over those that have waited too long.
    fn claim_overdue(
        &self,
        server: &mut Connection,
        handler: &mut impl Handler,
        stop: &AtomicBool,
    ) -> RedisResult<()> {
        let mut cursor = "0-0".to_owned();
        loop {
            // We claim one entry at a time, because each claim counts as a delivery. If we claimed
            // a batch and one entry crashed the worker, the other entries would each use up a
            // delivery without having been tried.
            let (next, claimed, trimmed): (String, Vec<Entry>, Vec<String>) = cmd("XAUTOCLAIM")
                .arg((&self.stream, &self.group, &self.name))
                .arg((self.claim_after.as_millis(), cursor, "COUNT", 1))
                .query(server)?;
            for id in trimmed {
                handler.notice(Event::Trimmed(id.parse().expect("the server sends ids")));
            }
            if let Some(entry) = claimed.first()
                && self.deliveries(server, entry)? > self.max_deliveries
            {
                self.set_aside(server, entry)?;
                handler.notice(Event::SetAside(entry.id));
            } else {
                self.process(server, handler, &claimed)?;
            }
            // The server returns the cursor `0-0` when it has been through all the pending entries.
            if next == "0-0" || stop.load(Ordering::Relaxed) {
                return Ok(());
            }
            cursor = next;
        }
    }
}

/// Moves every dead letter back to the worker's stream, as a new entry. Returns how many.
fn send_again(worker: &Worker, server: &mut Connection) -> RedisResult<usize> {
    let dead = &worker.dead_letters;
    // We read the letters only once. A job that fails again becomes a new letter, and a loop that
    // went on until no letter was left would never end.
    let letters: Vec<Entry> = cmd("XRANGE").arg((dead, "-", "+")).query(server)?;
    for letter in &letters {
        let mut fields = letter.fields.clone();
        fields.retain(|(name, _)| name != ORIGINAL_ID.as_bytes());
        cmd("XADD")
            .arg((&worker.stream, "*", fields))
            .exec(server)?;
        cmd("XDEL")
            .arg((dead, letter.id.to_string()))
            .exec(server)?;
    }
    Ok(letters.len())
}

/// Works on the stream `jobs` of the course's server: `redis-server --port 6390 --save ""`.
fn main() -> RedisResult<()> {
    struct Printer;

    impl Handler for Printer {
        fn handle(&mut self, entry: &Entry) -> JobResult {
            // Each field is a name and a value. The job is the value of the first field.
            let job = std::str::from_utf8(&entry.fields[0].1)?;
            println!("{}: {job}", entry.id);
            Ok(())
        }

        fn notice(&mut self, event: Event) {
            if let Event::SetAside(id) | Event::Trimmed(id) = event {
                println!("{id} was not done");
            }
        }
    }

    let mut server = redis::Client::open("redis://127.0.0.1:6390")?.get_connection()?;
    let worker = Worker::new("jobs", "mail", "worker-1");
    if std::env::args().any(|argument| argument == "send-again") {
        println!("sent {} again", send_again(&worker, &mut server)?);
    }
    worker.run(&mut server, &mut Printer, &AtomicBool::new(false))
}

#[cfg(test)]
#[path = "../checks/worker.rs"]
mod checks;
