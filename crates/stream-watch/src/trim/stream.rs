//! One stream in the course of a turn: the commands to send about it, and what their replies add
//! up to.

use std::time::{Duration, SystemTime};

use entry_id::EntryId;
use redis::{Cmd, cmd};

use super::outcome::add_taken;
use super::scripts::{Reply, SAFE_TRIM, SafeTrimReply};
use super::{EntryState, Holder, Kept, Limit, Trimmed};
use crate::Name;
use crate::server::Id;
use crate::time::{age, unix_ms};

/// What a turn knows about one stream.
#[derive(Debug, Default)]
pub struct Stream {
    pub key: Name,
    pub trimmed: Trimmed,
    /// Whether `trimmed` holds a real outcome. It does once the server has replied to a safe trim.
    pub has_outcome: bool,
    pub state: State,
    /// Where the current script goes on from, if it has more to do.
    pub cursor: Option<String>,
    /// The stream's memory, as the server last measured it. A removal resets this to `None`.
    pub bytes: Option<u64>,
    /// The most pending ids that any one group has.
    pub longest_pending_list: u64,
    /// The newest id whose loss has been reported, in this turn or an earlier one.
    pub reported_through: EntryId,
    /// Every entry before this id has been removed or, in a dry run, counts as removed.
    pub head: EntryId,
    pub is_dry_run: bool,
}

/// Where a stream stands between two commands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Ready,
    /// A command about the stream has been sent, and its reply has not come.
    Unanswered,
    /// A limit has stopped at an entry that is needed. That entry's id is the stream's `head`.
    AboutToLose,
    /// The stream has vanished or was refused, so the rest of the turn leaves it alone.
    Failed,
}

impl Stream {
    /// Whether the safe trim stopped only because the next entry was too new.
    pub fn has_recent(&self) -> bool {
        self.trimmed.kept == Kept::Recent
    }

    /// How far the stream is over a limit: in entries for a cap, and in bytes for a budget.
    pub fn excess(&self, limit: Limit, most: u64) -> u64 {
        let size = match limit {
            Limit::Cap => self.trimmed.length,
            Limit::Budget => self.bytes.unwrap_or(0),
        };
        size.saturating_sub(most)
    }

    fn eval(&self, script: &str) -> Cmd {
        cmd("EVAL").arg((script, 1, self.key.as_bytes())).take()
    }

    /// Builds a call of `trim.lua`. A dry run adds the id from which to pretend that the stream
    /// starts.
    pub fn safe_trim(&self, keep: Duration, now: SystemTime) -> Cmd {
        let mut command = self.eval(SAFE_TRIM);
        command.arg(keep.as_secs_f64()).arg(unix_ms(now));
        if self.is_dry_run {
            command.arg(self.head.to_string());
        }
        command
    }

    /// Builds a call of one of the scripts in `scripts/`. They all begin with the same three
    /// arguments, which `shared.lua` reads: the cursor, and then the id at which a dry run pretends
    /// that the stream starts, and the number of entries that it pretends are gone.
    pub fn script(&self, script: &str) -> Cmd {
        let mut command = self.eval(script);
        command.arg(self.cursor.as_deref().unwrap_or(""));
        if self.is_dry_run {
            command.arg(self.head.to_string()).arg(self.trimmed.removed);
        } else {
            // A real run pretends nothing, so it passes no id, and no entries.
            command.arg("").arg(0);
        }
        command
    }

    /// Takes in the reply of `trim.lua`.
    pub fn note_safe_trim(&mut self, reply: SafeTrimReply, now: SystemTime) {
        let (reason, removed, length, first_kept, group) = reply;
        self.has_outcome = true;
        self.note_removed(removed, length);
        if reason == "no groups" {
            self.trimmed.kept = Kept::NoGroups;
            return;
        }
        self.head = match first_kept {
            Some(Id(id)) => id,
            // No entry has to be kept, so the cut lies after every possible id.
            None => EntryId::MAX,
        };
        self.trimmed.kept = match group {
            Some(group) => Kept::For(Holder {
                group: group.into(),
                id: self.head,
                age: age(self.head, now),
                state: match reason.as_str() {
                    "pending" => EntryState::Pending,
                    _ => EntryState::Unread,
                },
            }),
            None if reason == "recent" => Kept::Recent,
            None => Kept::Nothing,
        };
        if reason == "again" {
            // This script has no cursor of its own, but any cursor brings another call.
            self.cursor = Some(reason);
        }
    }

    /// Takes in the reply of `dead_ids.lua`.
    pub fn note_dead_ids(&mut self, reply: Reply) {
        self.cursor = reply.cursor;
        for dropped in reply.taken {
            self.bytes = None;
            add_taken(&mut self.trimmed.dropped, dropped);
        }
    }

    /// Takes in the reply of a script that removes entries.
    pub fn note_entries_removed(&mut self, reply: Reply) {
        self.cursor = reply.cursor;
        self.note_removed(reply.removed, reply.length);
        for taken in reply.taken {
            add_taken(&mut self.trimmed.taken, taken);
        }
    }

    /// Takes in the reply of `oldest.lua`.
    pub fn note_oldest_removed(&mut self, reply: Reply, limit: Limit, now: SystemTime) {
        if let Some(Id(last)) = reply.last_removed {
            self.trimmed.limit = Some(limit);
            self.head = last.next().unwrap_or(last);
            // Remember the id, so that its loss is not reported twice. An id that is not a time is
            // not remembered: a stream that is deleted and made again may reuse it for a new entry.
            if !self.is_dry_run && age(last, now).is_some() {
                self.reported_through = self.reported_through.max(last);
            }
        }
        if let Some(Id(first_needed)) = reply.first_needed {
            self.head = first_needed;
            self.state = State::AboutToLose;
        }
        self.note_entries_removed(reply);
    }

    /// Adds to the entries removed, and sets the entries left.
    pub fn note_removed(&mut self, removed: u64, length: u64) {
        self.trimmed.removed += removed;
        self.trimmed.length = length;
        if removed > 0 {
            self.bytes = None;
        }
    }
}
