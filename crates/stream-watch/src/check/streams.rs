//! All the streams of a watcher, and the two ways of looking at them: fully, and quickly.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant, SystemTime};

use lesson_io::Name;
use lesson_server::{Cluster, ServerError};

use super::details::{self, Subject};
use super::looks::{self, Draft};
use super::options::CheckOptions;
use super::pace;
use super::watched::{Limit, Watched};
use crate::history::{ServerLook, StreamLook};
use crate::server::{self, Asker, Questions, fail_if_transient};
use crate::time::time_between;

/// This many commands fit in one write to the socket, and a server runs the commands of one write
/// without a pause.
const COMMANDS_IN_A_WRITE: usize = 128;

/// At most this many streams are looked at together.
const STREAMS_IN_A_LOOK: usize = 32;

/// A check asks for the details of this many streams at once, so that the server can work on later
/// replies while we read the earlier ones.
const STREAMS_IN_A_BATCH: usize = 512;

/// How much a look asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Depth {
    Quick,
    Full,
}

#[derive(Debug, Default)]
pub struct Streams {
    pub options: CheckOptions,
    pub by_key: BTreeMap<Name, Watched>,
    /// Whether a full look leaves a backlog uncounted, if the server has no counter for it.
    pub skips_counting: bool,
    /// What each node has said of itself, by its address.
    nodes: HashMap<String, ServerLook>,
}

impl Streams {
    pub fn new(options: CheckOptions) -> Self {
        Self {
            options,
            ..Self::default()
        }
    }

    /// Makes the next look ask each node for its identity and role again. The caller may have
    /// reconnected, and so reached a different server at the same address.
    pub fn forget_nodes(&mut self) {
        self.nodes.clear();
    }

    /// Forgets the groups and the streams that went away before `time`.
    pub fn forget_before(&mut self, time: SystemTime) {
        self.by_key.retain(|_, stream| {
            stream.history.forget_before(time);
            stream.history.counters.is_some() || !stream.history.groups.is_empty()
        });
    }

    /// Starts to watch a stream, unless it is watched already.
    pub fn include(&mut self, key: Name) {
        let entry = self.by_key.entry(key);
        entry.or_insert_with_key(|key| Watched::new(key, &self.options));
    }

    /// Starts to watch any `found` streams that are new, and gathers all that a report needs about
    /// every stream. That includes the streams that are no longer found, since one that has
    /// vanished must still be accounted for.
    pub fn look_fully(
        &mut self,
        asker: &mut Asker,
        found: Vec<Name>,
        now: SystemTime,
    ) -> Result<(), ServerError> {
        for key in found {
            self.include(key);
        }

        let start = Instant::now();
        let keys: Vec<Name> = self.by_key.keys().cloned().collect();
        for batch in keys.chunks(STREAMS_IN_A_BATCH) {
            for keys in batch.chunks(STREAMS_IN_A_LOOK) {
                self.look(asker, keys, Depth::Full, now + start.elapsed())?;
            }
            self.add_details(asker, batch, now)?;
        }
        Ok(())
    }

    /// Takes a quick look at the streams that are due for one, most overdue first. Returns how long
    /// to wait before calling this again.
    pub fn look_quickly(
        &mut self,
        asker: &mut Asker,
        now: SystemTime,
    ) -> Result<Duration, ServerError> {
        let longest = pace::longest_wait(self.by_key.len());
        // Each item in the queue is the time when a look is due, and the key of its stream.
        let mut queue = self.due_times(longest);
        let soonest = queue.iter().map(|&(due, _)| due).min();
        let wait = time_between(now, soonest.unwrap_or(now + longest));
        if !wait.is_zero() {
            return Ok(wait.min(pace::LONGEST_WAIT));
        }

        // Looks that are nearly due are taken now too, so that they share the round trip.
        let nearly_now = now + longest / 100;
        queue.retain(|&(due, _)| due <= nearly_now);
        queue.sort_unstable();
        queue.truncate(STREAMS_IN_A_LOOK);
        let keys: Vec<Name> = queue.into_iter().map(|(_, key)| key.clone()).collect();
        self.look(asker, &keys, Depth::Quick, now)?;

        let rest_after = |key| pace::rest_after(&self.by_key[key].history);
        Ok(keys.iter().map(rest_after).sum())
    }

    /// When the next look is due, for each stream that has a group.
    fn due_times(&self, longest: Duration) -> Vec<(SystemTime, &Name)> {
        let mut due_times = Vec::new();
        for (key, stream) in &self.by_key {
            if let Some(looked_at) = stream.history.looked_at
                && stream.history.existing_groups().next().is_some()
            {
                // If this process does the trimming, there is no hurry: its trim reports exactly
                // which entries it took.
                let wait = match stream.pace.time_to_next_look(&stream.history) {
                    Some(wait) if self.options.trimmer.is_none() => wait.min(longest),
                    _ => longest,
                };
                due_times.push((looked_at + wait, key));
            }
        }
        due_times
    }

    /// Looks at a few streams, and adds each look to its stream's history.
    fn look(
        &mut self,
        asker: &mut Asker,
        keys: &[Name],
        depth: Depth,
        now: SystemTime,
    ) -> Result<(), ServerError> {
        // A look takes two commands for the stream, and one for each of its groups.
        let commands = |key| 2 + self.by_key[key].history.groups.len();
        let most_commands = keys.iter().map(commands).max().unwrap_or(1);
        let mut drafts = Vec::new();
        for keys in keys.chunks(COMMANDS_IN_A_WRITE.div_ceil(most_commands)) {
            drafts.extend(draft_looks(
                &self.by_key,
                &mut self.nodes,
                asker,
                keys,
                now,
            )?);
        }
        match depth {
            Depth::Full => {
                looks::add_pending(asker, &mut drafts, Some(self.options.warn_after))?;
                if !self.skips_counting {
                    // The closure picks the groups whose entries may be counted: here, all of them.
                    looks::add_counts(asker, &mut drafts, |_, _| true)?;
                }
            }
            Depth::Quick => {
                looks::add_pending(asker, &mut drafts, None)?;
                looks::add_counts(asker, &mut drafts, pace::is_worth_counting)?;
            }
        }

        let finished: Vec<StreamLook> = drafts.into_iter().map(|draft| draft.look).collect();
        for (key, look) in keys.iter().zip(finished) {
            if !asker.refused.contains_key(key)
                && let Some(stream) = self.by_key.get_mut(key)
            {
                stream.add_look(&look);
            }
        }
        fail_if_transient(&asker.refused)
    }

    /// Asks for the details of these streams, and stores them with each stream.
    fn add_details(
        &mut self,
        asker: &mut Asker,
        keys: &[Name],
        now: SystemTime,
    ) -> Result<(), ServerError> {
        let mut subjects = Vec::new();
        for key in keys {
            let stream = &self.by_key[key];
            subjects.push(Subject {
                key,
                history: &stream.history,
                counters: stream.counters(),
                has_length_limit: matches!(stream.limit, Some(Limit::Entries(_))),
                now,
                warn_after: self.options.warn_after,
            });
        }
        let all_details = details::gather(asker, &subjects)?;
        for (key, details) in keys.iter().zip(all_details) {
            if let Some(stream) = self.by_key.get_mut(key) {
                stream.add_details(details, now);
            }
        }
        fail_if_transient(&asker.refused)
    }
}

/// Asks for the counters and the groups of some streams, in one round trip.
fn draft_looks<'a>(
    streams: &'a BTreeMap<Name, Watched>,
    nodes: &mut HashMap<String, ServerLook>,
    asker: &mut Asker,
    keys: &'a [Name],
    now: SystemTime,
) -> Result<Vec<Draft<'a>>, ServerError> {
    let mut questions = Questions::default();
    let mut all_asked = Vec::new();
    for key in keys {
        all_asked.push(looks::ask(&mut questions, key, &streams[key].history));
    }
    let mut answers = asker.send(&questions)?;

    let mut drafts = Vec::new();
    for (key, asked) in keys.iter().zip(all_asked) {
        let mut look = StreamLook {
            at: now,
            server: node_of(key, asker.server, nodes)?,
            counters: None,
            groups: Vec::new(),
            own_trims: streams[key].own_trims.clone(),
            is_due_to_expire: streams[key].is_due_to_expire(now),
        };
        looks::read(asked, &mut answers, &mut look)?;
        let history = &streams[key].history;
        drafts.push(Draft { key, history, look });
    }
    Ok(drafts)
}

/// Returns the identity and role of the node that holds `key`. Each node is asked only once, and
/// its answer is kept in `known`.
fn node_of(
    key: &Name,
    server: &mut Cluster,
    known: &mut HashMap<String, ServerLook>,
) -> Result<ServerLook, ServerError> {
    let node = server.home(key.as_bytes());
    let address = node.address().to_string();
    if let Some(&look) = known.get(&address) {
        return Ok(look);
    }
    let look = server::look_at_node(node)?;
    known.insert(address, look);
    Ok(look)
}
