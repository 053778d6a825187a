//! Lists and counts a group's pending ids.

use std::time::Duration;

use entry_id::EntryId;
use lesson_io::Name;
use lesson_server::{Cluster, ServerError};
use redis::Cmd;

use super::command;
use crate::counters::Counters;
use crate::history::{GroupLook, Pending};

/// How many pending ids to ask for in one command.
const PENDING_PAGE: u64 = 1_000;

/// Asks for up to `count` of a group's pending entries, from `start` to `end`. `end` is written as
/// `XPENDING` takes it, such as `+` or `(5-0`. With `idle`, it asks only for entries that have
/// waited for at least that long.
pub fn pending_range(
    key: &Name,
    group: &Name,
    idle: Option<Duration>,
    start: EntryId,
    end: &str,
    count: u64,
) -> Cmd {
    let mut command = command(key, &["XPENDING"]);
    command.arg(group.as_bytes());
    if let Some(idle) = idle {
        command.arg("IDLE").arg(idle.as_millis());
    }
    command.arg(start.to_string()).arg(end).arg(count);
    command
}

/// Counts a group's pending ids that are older than every entry in the stream.
pub fn pending_trimmed(
    server: &mut Cluster,
    key: &Name,
    stream: &Counters,
    group: &GroupLook,
) -> Result<u64, ServerError> {
    let first = stream.above_trimmed();
    // A group that never acknowledges can have far more pending ids than there are entries. It is
    // then quicker to count those that are still held.
    if group.pending > 2 * stream.length + PENDING_PAGE {
        let held = count_pending(server, key, group, first, &stream.last.to_string())?;
        return Ok(group.pending.saturating_sub(held));
    }
    let trimmed = count_pending(server, key, group, EntryId::MIN, &format!("({first}"))?;
    Ok(trimmed.min(group.pending))
}

/// Counts a group's pending ids from `start` to `end`, a page at a time.
fn count_pending(
    server: &mut Cluster,
    key: &Name,
    group: &GroupLook,
    mut start: EntryId,
    end: &str,
) -> Result<u64, ServerError> {
    let mut count = 0;
    loop {
        let command = pending_range(key, &group.name, None, start, end, PENDING_PAGE);
        let page: Vec<Pending> = server.query(key.as_bytes(), &command)?;
        count += page.len() as u64;
        let is_full = page.len() as u64 == PENDING_PAGE;
        match page.last().and_then(|last| last.id.next()) {
            Some(next) if is_full => start = next,
            _ => return Ok(count),
        }
    }
}
