//! Reading from a server. A user with `+@read` may send every command that is needed. A few other
//! commands add detail, and we do without them if they are refused.

mod count;
mod facts;
mod keys;
mod pattern;
mod pending;
mod questions;
mod replies;
mod walk;

use lesson_io::Name;
use lesson_server::{Cluster, ServerError};
use redis::Cmd;

use crate::counters::Counters;
pub use count::{Tally, count, count_before};
pub use facts::{databases_with_keys, is_replica, look_at_node, now};
pub use keys::Keys;
pub use pattern::Pattern;
pub use pending::{pending_range, pending_trimmed};
pub use questions::{Answers, Asker, Questions, Ticket, fail_if_transient};
pub use replies::{Consumer, Entry, Id, milliseconds, parse_reply};
pub use walk::{range, walk};

/// `MEMORY USAGE` measures up to this many listpacks, and assumes that any others are like them.
/// `oldest.lua` uses the same number, so that both find the same size.
const NODES_WEIGHED: u64 = 5_000;

/// A command whose first argument is a key, such as `XINFO GROUPS key`.
pub fn command(key: &Name, words: &[&str]) -> Cmd {
    // Room for 8 arguments and 96 bytes is enough for most commands, and saves growing them.
    let mut command = Cmd::with_capacity(8, 96);
    command.arg(words).arg(key.as_bytes());
    command
}

/// Asks for a stream's counters.
pub fn stream_info(key: &Name) -> Cmd {
    command(key, &["XINFO", "STREAM"])
}

/// Asks for a stream's groups.
pub fn groups_info(key: &Name) -> Cmd {
    command(key, &["XINFO", "GROUPS"])
}

/// Asks for the bytes that a stream takes.
pub fn memory_usage(key: &Name) -> Cmd {
    let mut command = command(key, &["MEMORY", "USAGE"]);
    command.arg("SAMPLES").arg(NODES_WEIGHED);
    command
}

pub fn counters(server: &mut Cluster, key: &Name) -> Result<Counters, ServerError> {
    server.query(key.as_bytes(), &stream_info(key))
}

/// Whether a command failed because its stream or group has just been deleted.
pub fn is_gone(error: &ServerError) -> bool {
    let ServerError::Refused(refusal) = error else {
        return false;
    };
    let code = refusal.code.as_str();
    code == "NOGROUP" || code == "WRONGTYPE" || refusal.detail.starts_with("no such key")
}
