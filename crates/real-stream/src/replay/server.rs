//! The replay's commands, as a server takes them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

use daily_stream::Group;
use entry_id::{EntryId, Field};
use lesson_server::{Address, Pipe, PrivateServer, ServerError};
use redis::{Cmd, ToRedisArgs, Value, cmd};

use super::backend::{Backend, Reader};
use super::error::Result;
use super::memory_guard::MemoryGuard;
use crate::trim::Trim;

/// If this process is killed, the server removes the key after so many seconds.
const EXPIRY_SECONDS: u64 = 60;

/// How long to wait for the key's removal. The server may have fallen silent.
const REMOVAL_TIMEOUT: Duration = Duration::from_secs(2);

/// Room for a usual `XADD`, so that building one does not allocate again and again.
const XADD_BYTES: usize = 256;

/// The name of the one consumer that reads for each group.
const CONSUMER: &str = "replay";

/// An entry in a server's reply: its id and its fields.
type EntryReply = (String, Value);

/// A stream under a random key of our own, which is removed when this is dropped.
pub struct ServerBackend {
    address: Address,
    /// The connection. It is opened when needed, and closed while memory is measured.
    pipe: Option<Pipe>,
    server: Server,
    key: String,
    /// The last id that each group was given.
    positions: BTreeMap<String, EntryId>,
    /// How many entries or commands may be sent between two checks.
    batch: u64,
    sent_since_check: u64,
}

/// Whose server it is, which decides how memory is measured and whether it is guarded.
pub enum Server {
    /// A server that we started, with its `used_memory` before the key was made.
    Private {
        process: Box<PrivateServer>,
        memory_at_start: u64,
    },
    /// A server that has other users, whom the guard protects.
    Running(MemoryGuard),
}

impl ServerBackend {
    /// Starts a private server from this program. The server stops when the result is dropped.
    pub fn private(program: &OsStr, batch: u64) -> Result<Self> {
        let process = Box::new(PrivateServer::start(program)?);
        let address = process.address().clone();
        let server = Server::Private {
            memory_at_start: process.used_memory()?,
            process,
        };
        Ok(Self::new(address, server, batch))
    }

    /// A stream on the server at this address. Nothing is sent yet.
    pub fn new(address: Address, server: Server, batch: u64) -> Self {
        Self {
            address,
            pipe: None,
            server,
            key: format!("real-stream:{:016x}{:016x}", random_u64(), random_u64()),
            positions: BTreeMap::new(),
            batch,
            sent_since_check: 0,
        }
    }

    /// Builds the command `NAME key arguments…`.
    fn command(&self, name: &str, arguments: impl ToRedisArgs) -> Cmd {
        let mut command = cmd(name);
        command.arg(&self.key).arg(arguments);
        command
    }

    /// The connection, which is opened if there is none.
    fn pipe(&mut self) -> Result<&mut Pipe> {
        if self.pipe.is_none() {
            self.pipe = Some(self.address.pipe()?);
        }
        Ok(self.pipe.as_mut().expect("the connection is open"))
    }

    /// Counts one command as sent. After each batch, it renews the key's expiry, and stops the
    /// replay if a running server is no longer safe.
    fn check_if_due(&mut self) -> Result<()> {
        self.sent_since_check += 1;
        if self.sent_since_check < self.batch {
            return Ok(());
        }
        self.sent_since_check = 0;
        let renew_expiry = self.command("EXPIRE", EXPIRY_SECONDS);
        self.pipe()?.queue(&renew_expiry)?;
        // Waiting for this reply also keeps us from running far ahead of the server.
        let info = self.pipe()?.info("default")?;
        match self.server {
            Server::Running(guard) => guard.check(&info),
            Server::Private { .. } => Ok(()),
        }
    }

    /// Sends a command without waiting for its reply, and makes any check that is due.
    fn queue(&mut self, command: &Cmd) -> Result<()> {
        self.pipe()?.queue(command)?;
        self.check_if_due()
    }

    /// Trims the stream to its newest `length` entries.
    fn keep_newest(&mut self, length: u64) -> Result<()> {
        // A server reads a length as a signed number.
        let length = i64::try_from(length).unwrap_or(i64::MAX);
        self.queue(&self.command("XTRIM", ("MAXLEN", length)))
    }

    /// Removes the entries whose ids are below `min_id`.
    fn keep_from(&mut self, min_id: EntryId) -> Result<()> {
        // `MINID` with an id that no entry has can leave a node with only deleted entries, which
        // Redis 8.8.0 saves and then cannot load. So look up the first entry to keep, and name that.
        // In a range, `+` stands for the largest id.
        let find_first = self.command("XRANGE", (min_id.to_string(), "+", "COUNT", 1));
        let found: Vec<EntryReply> = self.pipe()?.query(&find_first)?;
        match found.first() {
            Some((id, _fields)) => self.queue(&self.command("XTRIM", ("MINID", id))),
            None => self.keep_newest(0),
        }
    }

    /// Removes the entries that every group has read. None of them is pending, because the replay
    /// acknowledges all that it reads.
    fn keep_unread(&mut self) -> Result<()> {
        let slowest_position = self.positions.values().min();
        let first_unread = slowest_position.and_then(|position| position.next());
        self.keep_from(first_unread.unwrap_or(EntryId::MIN))
    }
}

/// A random number. The standard library gives every `RandomState` a random key of its own.
fn random_u64() -> u64 {
    RandomState::new().hash_one(SystemTime::now())
}

impl Drop for ServerBackend {
    fn drop(&mut self) {
        // The replay's connection may be broken or full of replies, so close it and use a new one.
        self.pipe = None;
        if let Ok(mut pipe) = self.address.with_timeout(REMOVAL_TIMEOUT).pipe() {
            // Unlike `DEL`, `UNLINK` frees a large stream in the background, and holds up nobody.
            // An error is ignored, because the key then expires by itself.
            let _ = pipe.query::<()>(cmd("UNLINK").arg(&self.key));
        }
    }
}

impl Backend for ServerBackend {
    fn add_groups(&mut self, groups: &[Group]) -> Result<()> {
        let mut pipe = self.address.pipe()?;
        // The key does not exist yet. This only proves that we will be allowed to remove it.
        pipe.query::<()>(cmd("UNLINK").arg(&self.key))?;

        // One transaction makes the key and sets its expiry, so the key never exists without one.
        pipe.query::<()>(&cmd("MULTI"))?;
        for group in groups {
            // The group starts at id 0, and `MKSTREAM` creates the key if it is missing.
            let name = group.name();
            pipe.queue(cmd("XGROUP").arg(("CREATE", &self.key, name, 0, "MKSTREAM")))?;
            self.positions.insert(name.to_owned(), EntryId::MIN);
        }
        pipe.queue(&self.command("EXPIRE", EXPIRY_SECONDS))?;
        pipe.query::<()>(&cmd("EXEC"))?;
        self.pipe = Some(pipe);
        Ok(())
    }

    fn add(&mut self, id: EntryId, fields: &[Field]) -> Result<()> {
        let mut command = Cmd::with_capacity(4 + 2 * fields.len(), XADD_BYTES);
        // Should the key be gone, `NOMKSTREAM` keeps it from coming back without its expiry.
        command.arg(("XADD", &self.key, "NOMKSTREAM", id.to_string()));
        for field in fields {
            command.arg(&field.name).arg(&field.value);
        }
        self.queue(&command)
    }

    fn read_batch(&mut self, readers: &mut [Reader]) -> Result<()> {
        let mut under_way = Vec::new();
        for reader in readers {
            // A server would take `COUNT 0` to mean no limit.
            if reader.next_batch() > 0 {
                let mut command = cmd("XREADGROUP");
                command.arg(("GROUP", reader.group.name(), CONSUMER));
                // `>` asks for the entries that the group has not been given yet.
                command.arg(("COUNT", reader.next_batch(), "STREAMS", &self.key, ">"));
                under_way.push((reader, self.pipe()?.queue(&command)?));
            }
        }
        for (reader, ticket) in under_way {
            // The reply lists each stream that had entries, as its key and those entries.
            let streams: Vec<(Value, Vec<EntryReply>)> = self.pipe()?.receive(ticket)?;
            let mut ids = Vec::new();
            for (_key, entries) in streams {
                ids.extend(entries.into_iter().map(|(id, _fields)| id));
            }
            if let Some(last_id) = ids.last() {
                let group = reader.group.name();
                let position = last_id.parse().map_err(|_| ServerError::Unexpected)?;
                self.positions.insert(group.to_owned(), position);
                let acknowledge = self.command("XACK", (group, &ids));
                self.pipe()?.queue(&acknowledge)?;
            }
            reader.count_delivered(ids.len() as u64);
            // Entries that are read take memory too, so they bring the next check closer.
            self.sent_since_check += ids.len() as u64;
        }
        self.check_if_due()
    }

    fn apply_trim(&mut self, trim: Trim) -> Result<()> {
        match trim {
            Trim::Length(length) => self.keep_newest(length),
            Trim::MinId(min_id) => self.keep_from(min_id),
            Trim::Safe => self.keep_unread(),
            Trim::SafeCapped(cap) => {
                self.keep_unread()?;
                self.keep_newest(cap)
            }
        }
    }

    fn length(&mut self) -> Result<u64> {
        // This is called every minute, so the key's expiry is renewed even when no entries arrive.
        self.check_if_due()?;
        let mut command = cmd("XLEN");
        command.arg(&self.key);
        Ok(self.pipe()?.query(&command)?)
    }

    fn bytes(&mut self) -> Result<u64> {
        if let Server::Private {
            process,
            memory_at_start,
        } = &self.server
        {
            // Close the connection, so that the server's buffers for it are not counted.
            self.pipe = None;
            return Ok(process.used_memory()?.saturating_sub(*memory_at_start));
        }
        // `SAMPLES 0` makes the server measure every node of the stream.
        let mut command = cmd("MEMORY");
        command.arg(("USAGE", &self.key, "SAMPLES", 0));
        Ok(self.pipe()?.query(&command)?)
    }
}
