//! The steps of one turn, and the order in which a budget takes them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use lesson_server::{Cluster, Refusal, ServerError};
use redis::{Cmd, FromRedisValue};

use super::budget::largest_allowed;
use super::scripts::{DEAD_IDS, FINISHED, OLDEST};
use super::stream::{State, Stream};
use super::{Announce, Kept, Limit, TrimOptions, Turn};
use crate::history::GroupLook;
use crate::server::{count_before, groups_info, is_gone, memory_usage, parse_reply};
use crate::time::age;

/// This many streams share one round trip. Each command carries a whole script, so a pipeline of
/// 40,000 would take hundreds of megabytes.
const STREAMS_IN_A_PIPELINE: usize = 128;

/// Under a cap, *dead ids* (pending ids whose entries are gone) are dropped only once a pending
/// list is this much longer than its stream. A few of them cost little, and they show a worker or a
/// check what was lost.
const DEAD_IDS_UNDER_A_CAP: u64 = 1_000;

/// One turn in progress.
pub struct Steps<'a> {
    pub server: &'a mut Cluster,
    pub options: TrimOptions,
    pub now: SystemTime,
    pub stop: &'a AtomicBool,
    pub announce: Announce<'a>,
    pub streams: Vec<Stream>,
    pub turn: &'a mut Turn,
}

/// What a turn does if the server refuses a step.
#[derive(Clone, Copy)]
enum IfRefused {
    /// It leaves that stream out of the later steps.
    GiveUp,
    /// It reports that this command is unavailable, and goes on.
    DoWithout(&'static str),
}

impl Steps<'_> {
    /// Trims safely, and then applies the cap and the budget, if there are any.
    pub fn run(&mut self) -> Result<(), ServerError> {
        self.trim_safely(self.options.keep, |_| true)?;
        if self.options.dry_run {
            self.count_safe_removals()?;
        }
        if let Some(cap) = self.options.cap {
            self.remove_oldest(Limit::Cap, cap)?;
        }
        if let Some(budget) = self.options.budget
            && let Some(share) = self.share_of(budget)?
        {
            if !self.options.dry_run {
                return self.meet_budget(budget);
            }
            // A dry run frees no memory, so it cannot tell how far the budget would go. But
            // whatever a real run freed would only make the share larger. So a stream that is
            // within this share would lose nothing, and no stream would lose more than its excess.
            for stream in &mut self.streams {
                if stream.trimmed.length > 0 {
                    stream.trimmed.excess_bytes = stream.excess(Limit::Budget, share);
                }
            }
        }
        if self.options.cap.is_some() {
            self.count_pending()?;
            self.drop_dead_ids(|stream| {
                stream.longest_pending_list > stream.trimmed.length + DEAD_IDS_UNDER_A_CAP
            })?;
        }
        Ok(())
    }

    /// Frees memory in the order of least harm, and stops as soon as the streams fit.
    fn meet_budget(&mut self, budget: u64) -> Result<(), ServerError> {
        let has_pending = |stream: &Stream| stream.longest_pending_list > 0;

        // First, pending ids whose entries are gone already.
        self.count_pending()?;
        self.drop_dead_ids(has_pending)?;

        // Second, entries that every group has finished with. The recent ones go, oldest first.
        while !self.turn.keep.is_zero() && self.share_of(budget)?.is_some() {
            self.trim_safely(self.shorter_keep(), Stream::has_recent)?;
        }
        // More finished entries may come after a pending entry. A trim cannot reach those, so they
        // are deleted by id.
        if self.share_of(budget)?.is_some() {
            self.send(
                has_pending,
                |stream| stream.script(FINISHED),
                Stream::note_entries_removed,
                IfRefused::DoWithout("XDEL"),
            )?;
        }

        // Third, entries that someone needs, from the largest streams.
        if let Some(share) = self.share_of(budget)? {
            self.remove_oldest(Limit::Budget, share)?;
        }
        Ok(())
    }

    /// The next, shorter time for which to keep finished entries: half of the time that is now
    /// kept, in whole seconds. If five minutes may be kept, but the oldest recent entry is one
    /// minute old, the result is 30 seconds.
    fn shorter_keep(&self) -> Duration {
        let mut oldest = Duration::ZERO;
        for stream in &self.streams {
            if stream.has_recent() {
                oldest = oldest.max(age(stream.head, self.now).unwrap_or_default());
            }
        }
        Duration::from_secs(self.turn.keep.min(oldest).as_secs() / 2)
    }

    /// Runs `trim.lua` on the chosen streams. Entries that are younger than `keep` are spared.
    fn trim_safely(
        &mut self,
        keep: Duration,
        is_chosen: fn(&Stream) -> bool,
    ) -> Result<(), ServerError> {
        self.turn.keep = keep;
        let now = self.now;
        self.send(
            is_chosen,
            |stream| stream.safe_trim(keep, now),
            |stream, reply| stream.note_safe_trim(reply, now),
            IfRefused::GiveUp,
        )
    }

    /// Counts the entries that the safe trim would remove. In a dry run, the script only says where
    /// it would stop.
    fn count_safe_removals(&mut self) -> Result<(), ServerError> {
        for stream in &mut self.streams {
            if stream.state == State::Failed {
                continue;
            }
            let length = stream.trimmed.length;
            let count = match stream.trimmed.kept {
                Kept::NoGroups => Ok(0),
                Kept::Nothing => Ok(length),
                Kept::Recent | Kept::For(_) => count_before(self.server, &stream.key, stream.head),
            };
            match count {
                Ok(removed) => stream.note_removed(removed, length.saturating_sub(removed)),
                Err(error) if is_gone(&error) => stream.state = State::Failed,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Asks how long each group's pending list is. That costs far less than a script.
    fn count_pending(&mut self) -> Result<(), ServerError> {
        self.send(
            |_| true,
            |stream| groups_info(&stream.key),
            |stream, groups: Vec<GroupLook>| {
                let counts = groups.iter().map(|group| group.pending);
                stream.longest_pending_list = counts.max().unwrap_or(0);
            },
            IfRefused::GiveUp,
        )
    }

    /// Acknowledges the chosen streams' pending ids whose entries are gone.
    fn drop_dead_ids(&mut self, is_chosen: fn(&Stream) -> bool) -> Result<(), ServerError> {
        self.send(
            is_chosen,
            |stream| stream.script(DEAD_IDS),
            Stream::note_dead_ids,
            IfRefused::DoWithout("XACK"),
        )
    }

    /// Cuts every stream down to `most`, even if a group still needs its oldest entries. For a cap,
    /// `most` is a number of entries, and for a budget it is a number of bytes.
    ///
    /// If the process dies during a cut, nobody hears what the cut took. So the first pass stops
    /// at each stream's first needed entry, and the second takes needed entries only after their
    /// loss has been announced.
    fn remove_oldest(&mut self, limit: Limit, most: u64) -> Result<(), ServerError> {
        let now = self.now;
        let command = |stream: &Stream, may_take_needed: bool| {
            let mut command = stream.script(OLDEST);
            command.arg((limit == Limit::Budget, most, may_take_needed));
            command.arg(stream.reported_through.to_string()).take()
        };
        let note = |stream: &mut Stream, reply| stream.note_oldest_removed(reply, limit, now);

        self.send(
            |stream| stream.excess(limit, most) > 0,
            |stream| command(stream, false),
            note,
            IfRefused::GiveUp,
        )?;
        for stream in &self.streams {
            if stream.state == State::AboutToLose && !stream.is_dry_run {
                (self.announce)(&stream.key, stream.head).map_err(|_| ServerError::Interrupted)?;
            }
        }
        let outcome = self.send(
            |stream| stream.state == State::AboutToLose,
            |stream| command(stream, true),
            note,
            IfRefused::GiveUp,
        );

        // If the connection failed, the server may have run commands whose replies never came.
        for stream in &mut self.streams {
            if stream.state == State::Unanswered && !stream.is_dry_run {
                stream.trimmed.may_have_lost_from.get_or_insert(stream.head);
            }
        }
        outcome
    }

    /// Weighs the streams that have changed, and notes the total of all in the turn. Returns the
    /// size to which the largest streams must shrink, or `None` if the streams fit the budget.
    fn share_of(&mut self, budget: u64) -> Result<Option<u64>, ServerError> {
        self.send(
            |stream| stream.bytes.is_none(),
            |stream| memory_usage(&stream.key),
            |stream, bytes| stream.bytes = bytes,
            IfRefused::DoWithout("MEMORY USAGE"),
        )?;
        let sizes = self.streams.iter().filter_map(|stream| stream.bytes);
        self.turn.bytes = sizes.clone().sum();
        Ok(largest_allowed(budget, sizes.collect()))
    }

    /// Sends a command about each chosen stream, and passes the reply to `note`. As long as `note`
    /// leaves a stream with a cursor, that stream gets another command.
    fn send<T: FromRedisValue>(
        &mut self,
        is_chosen: impl Fn(&Stream) -> bool,
        command: impl Fn(&Stream) -> Cmd,
        note: impl Fn(&mut Stream, T),
        if_refused: IfRefused,
    ) -> Result<(), ServerError> {
        for batch in self.streams.chunks_mut(STREAMS_IN_A_PIPELINE) {
            let mut unfinished: Vec<&mut Stream> = batch.iter_mut().collect();
            unfinished.retain(|stream| stream.state != State::Failed && is_chosen(stream));
            while !unfinished.is_empty() {
                if self.stop.load(Ordering::Relaxed) {
                    return Err(ServerError::Interrupted);
                }
                let mut commands = Vec::new();
                for stream in &mut unfinished {
                    stream.state = State::Unanswered;
                    commands.push((stream.key.as_bytes(), command(stream)));
                }
                let replies = self.server.pipeline(&commands)?;

                for (stream, reply) in unfinished.iter_mut().zip(replies) {
                    stream.state = State::Ready;
                    stream.cursor = None;
                    match reply {
                        Ok(value) => note(stream, parse_reply(value)?),
                        Err(refusal) => note_refusal(self.turn, stream, refusal, if_refused),
                    }
                }
                unfinished.retain(|stream| stream.cursor.is_some());
            }
        }
        Ok(())
    }
}

/// Records that the server refused a command about `stream`. Unless the turn can do without that
/// command, the stream is left out of the remaining steps.
fn note_refusal(turn: &mut Turn, stream: &mut Stream, refusal: Refusal, if_refused: IfRefused) {
    let error = ServerError::from(refusal.clone());
    // If the stream has just been deleted, there is no error to report.
    if !is_gone(&error) {
        // A refusal such as BUSY will pass, so it does not make the command unavailable.
        if let IfRefused::DoWithout(command) = if_refused
            && !error.is_transient()
        {
            turn.unavailable.insert(command, refusal);
            return;
        }
        turn.refused.insert(stream.key.clone(), refusal);
    }
    stream.state = State::Failed;
    // The stream's bytes no longer count against the budget. A working trim might have freed them
    // without loss, so no other stream should lose entries to make up for them.
    stream.bytes = None;
}
