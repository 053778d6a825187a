//! The [`Watcher`]: a check gathers every figure and judges it, and a watch takes quick looks
//! between checks.
//!
//! Only `looks.rs`, `details.rs` and `memory.rs` ask the server. `streams.rs` calls the first two, and
//! `watched.rs` keeps what they find. From that, `verdict.rs` names the problems and `advice/` puts them
//! in words.

mod advice;
mod details;
mod evidence;
mod looks;
mod memory;
mod options;
mod pace;
mod streams;
mod verdict;
mod watched;

use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use lesson_io::Name;
use lesson_server::{Cluster, ServerError};

use crate::report::{Memory, Report, Status, StreamReport};
use crate::server::{self, Asker, Keys};
use crate::time::{MINUTE, age, time_between};
use crate::trim::Trimmed;
use crate::words::refusal;
#[cfg(feature = "cli")]
pub use advice::{NO_INFO, eviction_note};
use memory::MemoryWatch;
pub use options::{CheckOptions, Declared, Ignored};
#[cfg(test)]
pub use pace::Pace;
use streams::Streams;

/// A loss, or a doubt, stays in a group's status for this long.
const REMEMBERED: Duration = Duration::from_secs(5 * 60);

/// How long a single check watches a group that is near the head (the oldest end) of its stream.
const SINGLE_WATCH: Duration = Duration::from_secs(2);

/// Checks streams, keeps an account of what each group loses, and writes nothing to the server.
/// The crate's first page has an example.
#[derive(Debug, Default)]
pub struct Watcher {
    keys: Keys,
    streams: Streams,
    memory: MemoryWatch,
    was_primary: bool,
    first_check: Option<SystemTime>,
    latest_check: Option<Clocks>,
    /// No quick look is taken before this time, so that we send commands no faster than `pace.rs`
    /// allows.
    rest_until: Option<Instant>,
}

/// One moment, by the server's clock and by ours.
#[derive(Debug, Clone, Copy)]
struct Clocks {
    server: SystemTime,
    ours: Instant,
}

#[expect(clippy::missing_errors_doc, reason = "`check` gives them once")]
impl Watcher {
    /// A watcher that has seen nothing yet.
    pub fn new(keys: Keys, options: CheckOptions) -> Self {
        Self {
            keys,
            streams: Streams::new(options),
            ..Self::default()
        }
    }

    /// Stops checks from counting backlogs entry by entry, for a caller that has no use for them.
    #[cfg(feature = "cli")]
    pub(crate) fn skip_counting(&mut self) {
        self.streams.skips_counting = true;
    }

    /// Looks at every stream, and reports on it and on all that was seen since the last check.
    ///
    /// # Errors
    ///
    /// If the server cannot be reached, or is no longer the primary: connect again, and go on with
    /// the same watcher. Trouble with one stream goes in [`Report::errors`].
    pub fn check(&mut self, server: &mut Cluster) -> Result<Report, ServerError> {
        let now = server::now(server)?;
        self.check_at(server, now)
    }

    /// Makes a single check, for a caller that will not check again.
    ///
    /// A read erases the evidence of a loss, so one look seldom catches a group that is losing
    /// entries while it reads. If any group is near the oldest end of its stream, or far behind,
    /// this method therefore watches for two seconds and checks again.
    pub fn check_once(&mut self, server: &mut Cluster) -> Result<Report, ServerError> {
        let first = self.check(server)?;
        let is_worth_watching = |stream| {
            may_be_losing(stream, first.at)
                || may_get_nothing(stream, self.streams.options.warn_after)
        };
        if !first.streams.iter().any(is_worth_watching) {
            return Ok(first);
        }
        self.watch(server, SINGLE_WATCH)?;
        let mut report = self.check(server)?;
        report.notes = first.notes;
        Ok(report)
    }

    /// Checks as if the time were `now`. A test or a simulation can then play a day in a moment.
    pub fn check_at(
        &mut self,
        server: &mut Cluster,
        now: SystemTime,
    ) -> Result<Report, ServerError> {
        let clocks = Clocks {
            server: now,
            ours: Instant::now(),
        };
        let (keys, mut errors) = self.keys.find(server)?;
        if keys.is_empty() {
            let databases = server::databases_with_keys(server)?;
            errors.push(advice::no_stream(&databases));
        }
        let is_replica = self.check_role(server)?;

        // The status covers the last five minutes. If the last check was longer ago, it covers the
        // time since that check, so that every loss appears in at least one report.
        let mut since = now - REMEMBERED;
        if let Some(latest) = self.latest_check {
            since = since.min(latest.server);
        }
        // The asker notes each stream about which the server refuses a command. Such a stream gets
        // an error in the report, in place of a verdict.
        let mut asker = Asker::new(server);
        // The caller may have reconnected to another server, so each server must be asked for its
        // identity and role again.
        self.streams.forget_nodes();
        // Look at every stream. Then drop the streams and groups that went away before `since`.
        self.streams.look_fully(&mut asker, keys, now)?;
        self.streams.forget_before(since);
        let refused = asker.refused;
        errors.extend(refused.iter().map(refusal));
        let memory = self.memory.look(server, now)?;

        let checked = self
            .streams
            .by_key
            .iter()
            .filter(|(key, _)| !refused.contains_key(key))
            .collect();
        let mut report = verdict::report(checked, memory, &self.streams.options, since, now);
        if !errors.is_empty() {
            report.status = report.status.max(Status::Unknown);
            report.errors = errors;
        }
        if self.first_check.is_none() {
            report.notes = advice::server_notes(report.memory.as_ref(), is_replica);
        }
        let first_check = *self.first_check.get_or_insert(now);
        // The report covers the time from `since`, or from the first check if that came later.
        report.watched = time_between(first_check.max(since), now);
        self.latest_check = Some(clocks);
        Ok(report)
    }

    /// Spends `time` taking quick looks at the streams of the last check. A stream is looked at
    /// more often when a group is near its oldest end. Call this between checks, in place of
    /// sleeping.
    pub fn watch(&mut self, server: &mut Cluster, time: Duration) -> Result<(), ServerError> {
        let end = Instant::now() + time;
        // The caller may have reconnected to another server, so each server must be asked for its
        // identity and role again.
        self.streams.forget_nodes();
        loop {
            if let Some(rest_until) = self.rest_until {
                let wake_at = rest_until.min(end);
                sleep(wake_at.saturating_duration_since(Instant::now()));
            }
            let start = Instant::now();
            if start >= end {
                return Ok(());
            }

            let now = self.now();
            let rest = self.streams.look_quickly(&mut Asker::new(server), now)?;
            self.rest_until = Some(start + rest);
        }
    }

    /// Tells the watcher that this process has trimmed a stream since the last look. The watcher
    /// then knows exactly how many unread entries were lost, and need not estimate the number.
    ///
    /// A stream that has lost entries is watched from then on, even if no check has found it yet.
    pub fn note_trim(&mut self, key: &Name, trimmed: &Trimmed) {
        // A first look often cannot prove an earlier loss, so the proof has to be kept for it.
        if !trimmed.taken.is_empty() {
            self.streams.include(key.clone());
        }
        if let Some(stream) = self.streams.by_key.get_mut(key)
            && trimmed.removed > 0
        {
            stream.own_trims.push(trimmed.clone());
        }
    }

    /// The memory of the fullest node, if `INFO` is allowed. A check gives this too.
    pub fn memory(&mut self, server: &mut Cluster) -> Result<Option<Memory>, ServerError> {
        let now = server::now(server)?;
        self.memory.look(server, now)
    }

    /// Returns whether the server is a replica. It fails if the server has stopped being the
    /// primary, so that the caller connects again and finds the new one.
    fn check_role(&mut self, server: &mut Cluster) -> Result<bool, ServerError> {
        // In a cluster, a replica sends every question on to a primary.
        let is_replica = !server.is_clustered() && server::is_replica(server.first())?;
        if server.is_outdated() || (is_replica && self.was_primary) {
            return Err(ServerError::Lost("it is no longer the primary".to_owned()));
        }
        self.was_primary = !is_replica;
        Ok(is_replica)
    }

    /// The server's time, going by the last check.
    fn now(&self) -> SystemTime {
        match self.latest_check {
            Some(clocks) => clocks.server + clocks.ours.elapsed(),
            None => SystemTime::now(),
        }
    }
}

/// Whether a group of this stream could be losing entries that one look would not show.
fn may_be_losing(stream: &StreamReport, now: SystemTime) -> bool {
    let is_quiet = age(stream.counters.last, now).is_some_and(|age| age > MINUTE);
    if is_quiet || stream.counters.removed() == 0 {
        return false;
    }
    let turns_over_quickly = stream.holds.is_some_and(|holds| holds < SINGLE_WATCH);
    stream.groups.iter().any(|group| {
        // The group needs about half of the stream or more, allowing for one trimmed listpack.
        let is_near_head = 2 * group.needed() + pace::LISTPACK_ENTRIES >= stream.length;
        group.status != Status::Lost && (is_near_head || turns_over_quickly)
    })
}

/// Whether a group has consumers and nothing pending, and yet its unread entries have waited for
/// too long. Its consumers may be asking in a way that gives them nothing, and it takes a second
/// look to find out.
fn may_get_nothing(stream: &StreamReport, too_long: Duration) -> bool {
    stream.groups.iter().any(|group| {
        let has_waited = group.unread_age.is_some_and(|age| age >= too_long);
        has_waited && group.status == Status::Ok && group.consumers > 0 && group.pending == 0
    })
}
