//! The lesson's job: an overdue fine, which must be charged to its reader exactly once.

use std::str::FromStr;

use redis::{RedisResult, cmd};
use snowflake::Snowflake;

use crate::worker::{Entry, Server};

/// An overdue fine.
///
/// ```
/// use stream_worker::{Entry, EntryId, Fine};
///
/// let fine = Fine { id: "55264149504028672".parse()?, reader: 418_302, cents: 150 };
/// let fields = fine.fields().map(|(name, value)| (name.into(), value.into_bytes()));
/// let entry = Entry { id: EntryId { ms: 1, seq: 0 }, fields: fields.to_vec() };
/// assert_eq!(Fine::try_from(&entry)?, fine);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fine {
    /// The fine's own id, which is made once, when the fine is created. It stays the same if the
    /// fine is added to the stream twice, or delivered twice.
    pub id: Snowflake,
    /// Who owes it.
    pub reader: u64,
    /// How much.
    pub cents: u32,
}

/// Why an entry is not a [`Fine`]. It holds the name of the field at fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("its `{0}` is missing, or not a number in range")]
pub struct BadField(&'static str);

impl Fine {
    /// The fine as the fields of an entry.
    pub fn fields(&self) -> [(&'static str, String); 3] {
        [
            ("fine", self.id.to_string()),
            ("reader", self.reader.to_string()),
            ("cents", self.cents.to_string()),
        ]
    }

    /// Adds the fine to its reader's balance. Returns `true` if the fine was charged now, and
    /// `false` if it had been charged before.
    ///
    /// It uses two hashes on the server. `PREFIX:balances` holds what each reader owes, and
    /// `PREFIX:charged` holds the ids of the fines that have been charged. On a cluster, put the
    /// prefix in braces, as in `{fines}`, so that both hashes are on the same node.
    ///
    /// The work is done by a Lua script, which returns 0 for a fine that was charged before.
    /// Otherwise it returns the reply to `HSET`, which is 1. The redis crate converts 0 to `false`,
    /// and 1 to `true`.
    ///
    /// # Errors
    ///
    /// If the server is lost or refuses. It is always safe to call this again.
    // region: charge
    pub fn charge(&self, server: &mut Server, prefix: &str) -> RedisResult<bool> {
        // The server runs the whole script, so a crash cannot separate the charge from its record.
        // `allow-oom` lets it run even if the server is out of memory. The worker must keep
        // working, because only finished entries can safely be trimmed to free memory.
        const SCRIPT: &str = "#!lua flags=allow-oom
            local charged, balances = KEYS[1], KEYS[2]
            local fine, reader, cents = ARGV[1], ARGV[2], ARGV[3]
            if redis.call('HEXISTS', charged, fine) == 1 then return 0 end
            redis.call('HINCRBY', balances, reader, cents)
            return redis.call('HSET', charged, fine, cents)
        ";
        cmd("EVAL")
            .arg((SCRIPT, 2)) // The next two arguments are the `KEYS`, and the rest are `ARGV`.
            .arg(format!("{prefix}:charged"))
            .arg(format!("{prefix}:balances"))
            .arg((self.id.to_string(), self.reader, self.cents))
            .query(server)
    }
    // endregion: charge
}

impl TryFrom<&Entry> for Fine {
    type Error = BadField;

    fn try_from(entry: &Entry) -> Result<Self, BadField> {
        Ok(Self {
            id: parse_field(entry, "fine")?,
            reader: parse_field(entry, "reader")?,
            cents: parse_field(entry, "cents")?,
        })
    }
}

/// Finds the entry's field called `name`, and parses its value.
fn parse_field<T: FromStr>(entry: &Entry, name: &'static str) -> Result<T, BadField> {
    for (field, value) in &entry.fields {
        if field == name.as_bytes() {
            let text = String::from_utf8_lossy(value);
            return text.parse().map_err(|_| BadField(name));
        }
    }
    Err(BadField(name))
}
