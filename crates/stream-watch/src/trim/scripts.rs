//! The Lua scripts that a trim sends, and their replies.

use redis::{FromRedisValue, ParsingError, Value, from_redis_value};

use super::Taken;
use crate::Name;
use crate::server::Id;

/// Puts `shared.lua` in front of a script, since a server lets no script load another.
macro_rules! with_shared {
    ($file:literal) => {
        concat!(include_str!("scripts/shared.lua"), include_str!($file))
    };
}

pub const SAFE_TRIM: &str = include_str!("../trim.lua");
pub const DEAD_IDS: &str = with_shared!("scripts/dead_ids.lua");
pub const FINISHED: &str = with_shared!("scripts/finished.lua");
pub const OLDEST: &str = with_shared!("scripts/oldest.lua");

/// The reply of `trim.lua`: why it stopped, the entries removed, the entries left, the oldest id
/// that it kept, and the group that needs that entry.
pub type SafeTrimReply = (String, u64, u64, Option<Id>, Option<Vec<u8>>);

/// The reply of every other script.
pub struct Reply {
    /// Where the next call goes on from, if there is more to do.
    pub cursor: Option<String>,
    pub length: u64,
    pub removed: u64,
    /// The newest id that `oldest.lua` removed.
    pub last_removed: Option<Id>,
    /// The id at which `oldest.lua` stopped, because it was not allowed to take a needed entry.
    pub first_needed: Option<Id>,
    pub taken: Vec<Taken>,
}

impl FromRedisValue for Reply {
    fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
        let (cursor, length, removed, last_removed, first_needed, taken) = from_redis_value(value)?;
        Ok(Self {
            cursor,
            length,
            removed,
            last_removed,
            first_needed,
            taken,
        })
    }
}

impl FromRedisValue for Taken {
    fn from_redis_value(value: Value) -> Result<Self, ParsingError> {
        let row: (Option<Vec<u8>>, u64, u64, Id, Id) = from_redis_value(value)?;
        let (group, unread, pending, Id(first), Id(last)) = row;
        Ok(Self {
            group: group.map(Name::from),
            unread,
            pending,
            first,
            last,
        })
    }
}
