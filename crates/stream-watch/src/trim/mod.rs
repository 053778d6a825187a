//! Runs the safe trim, `trim.lua`, on each stream; then the cap and the budget, if there are any.
//!
//! Begin with `steps.rs`, which has the order of the steps.

mod budget;
mod outcome;
mod scripts;
mod steps;
mod stream;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use entry_id::EntryId;
use lesson_server::{Cluster, ServerError};

use crate::time::MINUTE;
use crate::{Keys, Name, server};
pub use outcome::{EntryState, Holder, Kept, Limit, Taken, Trimmed, Turn};
use steps::Steps;
use stream::Stream;

/// Is told of a loss before it happens: the stream, and the id of the first entry that will go.
type Announce<'a> = &'a dyn Fn(&Name, EntryId) -> io::Result<()>;

/// What a trim may do. By default it removes no entry that a group needs, and no recent one.
#[derive(Debug, Clone, Copy)]
pub struct TrimOptions {
    /// Entries newer than this stay, for readers that have no group, unless a cap or a budget
    /// needs the room. The default is 5 minutes.
    pub keep: Duration,
    /// The most entries that each stream may hold, even if a group still needs older ones.
    pub cap: Option<u64>,
    /// The most bytes that all the streams together may take. To meet it, a trim removes pending
    /// ids whose entries are gone, then finished entries, and only then entries that are needed.
    pub budget: Option<u64>,
    /// Whether to remove nothing, and only say what would go. For a budget, a dry run gives only
    /// each stream's [`excess_bytes`](Trimmed::excess_bytes).
    pub dry_run: bool,
}

impl Default for TrimOptions {
    fn default() -> Self {
        Self {
            keep: 5 * MINUTE,
            cap: None,
            budget: None,
            dry_run: false,
        }
    }
}

/// Trims one stream, as a [`Trimmer`] would. The crate's first page has an example.
///
/// # Errors
///
/// If the server cannot be reached or refuses, as it does when there is no such stream.
pub fn trim(
    server: &mut Cluster,
    key: &Name,
    options: TrimOptions,
) -> Result<Trimmed, ServerError> {
    // A trimmer would silently skip a stream that is not there. This command fails instead.
    server.query::<()>(key.as_bytes(), &server::groups_info(key))?;

    let mut turn = Turn::default();
    let mut trimmer = Trimmer::new(Keys::all(), options);
    trimmer.trim(server, vec![key.clone()], &mut turn, &|_, _| Ok(()))?;
    let mut refusals = turn
        .refused
        .into_values()
        .chain(turn.unavailable.into_values());
    match refusals.next() {
        Some(refusal) => Err(refusal.into()),
        None => Ok(turn.streams.remove(key).unwrap_or_default()),
    }
}

/// Removes the entries that every group has read and acknowledged, from many streams, in steps
/// that are each atomic and short.
///
/// ```no_run
/// use stream_watch::{Cluster, Keys, TrimOptions, Trimmer, Turn};
///
/// let mut server = Cluster::connect(&"redis://localhost:6390".parse()?)?;
/// let options = TrimOptions { budget: Some(2 << 30), ..TrimOptions::default() };
/// let mut trimmer = Trimmer::new(Keys::new(["tenant:*".into()]), options);
///
/// let mut turn = Turn::default();
/// let outcome = trimmer.turn(&mut server, &mut turn);
/// for (key, trimmed) in turn.streams.iter().filter(|(_, trimmed)| !trimmed.taken.is_empty()) {
///     println!("{key} lost entries: {:?}", trimmed.taken);
/// }
/// outcome?;
/// # Ok::<(), stream_watch::ServerError>(())
/// ```
#[derive(Debug, Default)]
pub struct Trimmer {
    keys: Keys,
    options: TrimOptions,
    stop: Arc<AtomicBool>,
    /// The newest id that a limit has taken from each stream. A failover can bring the last few
    /// entries back, and their loss must not count twice.
    reported_through: BTreeMap<Name, EntryId>,
}

impl Trimmer {
    /// A trimmer of whichever streams match `keys` at each turn.
    pub fn new(keys: Keys, options: TrimOptions) -> Self {
        Self {
            keys,
            options,
            ..Self::default()
        }
    }

    /// Makes a turn end between two steps, with [`ServerError::Interrupted`], once `flag` is set.
    #[must_use]
    pub fn stopped_by(mut self, flag: Arc<AtomicBool>) -> Self {
        self.stop = flag;
        self
    }

    /// Trims every stream once, and adds what it did to `turn`.
    ///
    /// # Errors
    ///
    /// If the connection fails, or no longer leads to the primary. `turn` still holds what was
    /// done until then, so that a loss is not forgotten.
    pub fn turn(&mut self, server: &mut Cluster, turn: &mut Turn) -> Result<(), ServerError> {
        self.announced_turn(server, turn, &|_, _| Ok(()))
    }

    /// Like [`turn`](Self::turn), but calls `announce` before a limit takes needed entries from a
    /// stream, with the id of the first of them. If `announce` writes to a log, then even a process
    /// that is killed leaves a trace of each loss.
    ///
    /// # Errors
    ///
    /// As for `turn`. If `announce` fails, the entries stay, and the turn ends with
    /// [`ServerError::Interrupted`].
    pub fn announced_turn(
        &mut self,
        server: &mut Cluster,
        turn: &mut Turn,
        announce: Announce,
    ) -> Result<(), ServerError> {
        if server.is_outdated() {
            return Err(ServerError::Lost("Sentinel names a new primary".into()));
        }
        let (keys, unmatched) = self.keys.find(server)?;
        turn.unmatched = unmatched;
        self.trim(server, keys, turn, announce)
    }

    /// Trims these streams, and adds what it did to `turn`, even if a step fails.
    fn trim(
        &mut self,
        server: &mut Cluster,
        keys: Vec<Name>,
        turn: &mut Turn,
        announce: Announce,
    ) -> Result<(), ServerError> {
        let now = server::now(server)?;
        if self.options.dry_run {
            // An earlier dry run removed nothing, so this one would count the same entries again.
            turn.streams.clear();
        }
        let mut streams = Vec::with_capacity(keys.len());
        for key in keys {
            streams.push(self.begin_stream(key, turn));
        }

        let mut steps = Steps {
            server,
            options: self.options,
            now,
            stop: &self.stop,
            announce,
            streams,
            turn,
        };
        let outcome = steps.run();

        let mut streams = steps.streams;
        // Remember the newest lost id of each stream, so that no later turn reports it again.
        // A map that is collected at once takes half the memory of one that is filled key by key.
        self.reported_through = streams
            .iter()
            .filter(|stream| stream.reported_through > EntryId::MIN)
            .map(|stream| (stream.key.clone(), stream.reported_through))
            .collect();
        // A stream that the server never replied about has no outcome to report.
        streams.retain(|stream| stream.has_outcome);
        let outcomes = streams
            .into_iter()
            .map(|stream| (stream.key, stream.trimmed));
        turn.streams.append(&mut outcomes.collect());
        outcome
    }

    /// The state with which one stream begins a turn.
    ///
    /// If the connection failed, the caller may be trying again with the same `turn`. The first
    /// attempt's outcome for this stream is then taken out of `turn`, and carried over.
    fn begin_stream(&mut self, key: Name, turn: &mut Turn) -> Stream {
        let earlier = turn.streams.remove(&key);
        Stream {
            has_outcome: earlier.is_some(),
            trimmed: earlier.unwrap_or_default(),
            reported_through: self.reported_through.remove(&key).unwrap_or_default(),
            is_dry_run: self.options.dry_run,
            key,
            ..Stream::default()
        }
    }
}
