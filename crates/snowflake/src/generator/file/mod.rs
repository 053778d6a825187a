//! The store for a node that you number yourself: a state file that holds the node's mark.

mod disk;
mod state;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::machine::{self, MachineLock};
use super::store::{Blocking, Span, Store};
use crate::{Clock, GeneratorError, Layout, SystemClock};

/// How far ahead of the clock the mark is written. After a crash, the next generator waits at most
/// this long.
const MARK_AHEAD_MS: u64 = 500;
/// How long to keep trying a node that seems busy. A child process that is starting holds a copy of its
/// parent's locks for a moment, so even a node that was just freed may seem busy.
const BUSY_TIMEOUT: Duration = Duration::from_secs(1);
/// How often a busy node is tried.
const RETRY_EVERY: Duration = Duration::from_millis(2);
/// A state file fits in one disk sector, which a disk writes whole or not at all.
const SECTOR_BYTES: u64 = 512;

/// The sole right on this machine to mint for one node. Its state file records the node's *mark*, a
/// time that is later than the time in any of the node's ids.
///
/// The operating system keeps the lock, and frees it when the process exits or crashes. The lock
/// also shuts out generators that use other state folders.
/// [`Generator::open`](crate::Generator::open) takes a lock for you. Take one yourself to wait for
/// a busy node, or to choose the clock.
///
/// ```
/// use snowflake::{Generator, Layout, NodeLock, SystemClock};
///
/// # let state_dir = tempfile::tempdir()?;
/// let lock = NodeLock::acquire(Layout::ECHOMQ, 7, &state_dir)?;
/// let id = Generator::new(lock, SystemClock).next_id()?;
/// assert_eq!(Layout::ECHOMQ.node(id), 7);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct NodeLock {
    pub(super) layout: Layout,
    node: u64,
    /// The mark that the node's last generator left: every earlier id has a time before it.
    pub(super) inherited_mark_ms: u64,
    /// The mark that the disk is known to hold.
    mark_ms: u64,
    /// A thread that is writing a new mark for a caller who could not wait. The thread returns the
    /// mark that it wrote.
    background_write: Option<JoinHandle<io::Result<u64>>>,
    /// The name of the node and its layout, as written on the state file's `owner` line.
    owner: String,
    path: PathBuf,
    file: File,
    /// Detects a fork. A forked child has a copy of the lock, but must not use the node.
    pub(super) fork_guard: forkguard::Guard,
    _machine_locks: [MachineLock; 2],
}

impl NodeLock {
    /// Locks a node, waiting for as long as another generator holds it. The folder and the
    /// state file are made if they do not exist.
    ///
    /// # Errors
    ///
    /// If the node does not fit the layout, or the state file is damaged or unwritable.
    pub fn acquire(
        layout: Layout,
        node: u64,
        state_dir: impl AsRef<Path>,
    ) -> Result<Self, GeneratorError> {
        loop {
            match Self::try_acquire(layout, node, &state_dir) {
                // `try_acquire` has already waited for a second, so no further pause is needed.
                Err(GeneratorError::Busy { .. }) => {}
                outcome => return outcome,
            }
        }
    }

    /// Locks a node if it is free, or becomes free within a second.
    ///
    /// # Errors
    ///
    /// As [`acquire`](Self::acquire), and [`GeneratorError::Busy`] if the node is held.
    pub fn try_acquire(
        layout: Layout,
        node: u64,
        state_dir: impl AsRef<Path>,
    ) -> Result<Self, GeneratorError> {
        layout.node.check(node)?;
        let started = Instant::now();
        loop {
            if let Some(lock) = Self::try_once(layout, node, state_dir.as_ref())? {
                return Ok(lock);
            }
            if started.elapsed() >= BUSY_TIMEOUT {
                return Err(GeneratorError::Busy { node });
            }
            thread::sleep(RETRY_EVERY);
        }
    }

    /// Locks a node and reads its state file, or gives `None` if the node is busy.
    fn try_once(
        layout: Layout,
        node: u64,
        state_dir: &Path,
    ) -> Result<Option<Self>, GeneratorError> {
        let owner = layout.node_name(node);
        let path = state_dir.join(format!("{owner}.state"));

        // These locks shut out this machine's other generators, whatever folder they use.
        let Some(machine_locks) = machine::try_lock_exclusive(&owner)? else {
            return Ok(None);
        };
        // A generator in another container cannot see those locks, but it may share this folder. So
        // lock the state file too. If the file is new, it starts with the time 0, since no ids
        // exist yet.
        let initial_text = state::to_text(&owner, 0);
        let opened = disk::try_open_locked(&path, &initial_text);
        let Some(file) = opened.map_err(|error| io_error(&path, error))? else {
            return Ok(None);
        };
        // The node's previous generator may have minted ids in the current tick.
        wait_for_next_tick(&layout);

        let mark_ms = read_mark(&file, &owner, &path)?;
        Ok(Some(Self {
            layout,
            node,
            inherited_mark_ms: mark_ms,
            mark_ms,
            background_write: None,
            owner,
            path,
            file,
            fork_guard: forkguard::new(),
            _machine_locks: machine_locks,
        }))
    }

    /// Makes sure that the mark in the state file is later than `now_ms`. The mark is a time limit:
    /// the generator may mint only ids whose time is before it.
    ///
    /// If the caller may not block, a background thread writes the mark, and a later call collects
    /// that thread's result.
    fn raise_mark(&mut self, now_ms: u64, blocking: Blocking) -> io::Result<()> {
        if let Some(write) = self.background_write.take() {
            if blocking == Blocking::Forbidden && !write.is_finished() {
                // The thread is still writing and we cannot wait, so put it back for a later call.
                self.background_write = Some(write);
                return Ok(());
            }
            self.mark_ms = write.join().expect("writing a mark does not panic")?;
        }
        if now_ms < self.mark_ms {
            return Ok(());
        }

        // Set the new mark `MARK_AHEAD_MS` in the future, so that we seldom have to write to the
        // disk. Add 1 ms because ids must lie strictly before the mark, and round up to the start
        // of a tick.
        let unrounded_mark_ms = now_ms.saturating_add(MARK_AHEAD_MS + 1);
        let mark_tick = self.layout.first_tick_from(unrounded_mark_ms);
        let mark_ms = self.layout.start_ms(mark_tick);
        let text = state::to_text(&self.owner, mark_ms);
        let file = self.file.try_clone()?;
        let write_mark = move || {
            disk::overwrite(&file, &text)?;
            file.sync_data()?;
            Ok(mark_ms)
        };
        match blocking {
            Blocking::Allowed => self.mark_ms = write_mark()?,
            Blocking::Forbidden => {
                self.background_write = Some(thread::Builder::new().spawn(write_mark)?);
            }
        }
        Ok(())
    }
}

impl Store for NodeLock {
    /// Returns the period in which the generator may mint, or `None` if `now_ms` is outside it.
    ///
    /// The state file holds a time called the mark, and every id must lie before the mark. So our
    /// period starts at the mark that the previous generator left, and ends at the mark that we
    /// have written.
    fn span_at(&mut self, now_ms: u64, blocking: Blocking) -> Result<Option<Span>, GeneratorError> {
        self.raise_mark(now_ms, blocking)
            .map_err(|error| io_error(&self.path, error))?;
        if now_ms < self.inherited_mark_ms || now_ms >= self.mark_ms {
            return Ok(None);
        }
        Ok(Some(Span {
            node: self.node,
            from_ms: self.inherited_mark_ms,
            until_ms: self.mark_ms,
        }))
    }

    /// Lowers the mark to `unused_from_ms`. The mark is usually in the future, so lowering it saves
    /// the node's next generator a wait.
    fn release(&mut self, unused_from_ms: u64) {
        if let Some(write) = self.background_write.take() {
            // A background thread is writing a higher mark. Wait for it to finish, so that it
            // cannot overwrite the lower mark that we are about to write.
            let _ = write.join();
        }
        // Give back only our own time. A layout with a longer time field shares this file, and may
        // have left a mark that lies past our layout's end.
        let mark_ms = unused_from_ms.max(self.inherited_mark_ms);
        // A failure can be ignored. The file then keeps the higher mark, which only makes the next
        // generator wait a little.
        let _ = disk::overwrite(&self.file, &state::to_text(&self.owner, mark_ms));
    }
}

/// Sleeps until the current tick is over.
///
/// The node's previous generator may have used a different state folder, in which case our state
/// file has no record of its ids. However, a generator never mints ahead of the clock, so those ids
/// are from the current tick at the latest. By starting in the next tick, we cannot repeat any of
/// them.
fn wait_for_next_tick(layout: &Layout) {
    let since_epoch_ms = SystemClock.now_ms().saturating_sub(layout.epoch_ms);
    let into_tick_ms = since_epoch_ms % layout.tick_ms;
    thread::sleep(Duration::from_millis(layout.tick_ms - into_tick_ms));
}

/// Reads the mark from a newly opened state file.
fn read_mark(file: &File, owner: &str, path: &Path) -> Result<u64, GeneratorError> {
    let mut bytes = Vec::new();
    // A valid file fits in one disk sector, so there is no need to read more than that.
    file.take(SECTOR_BYTES)
        .read_to_end(&mut bytes)
        .map_err(|error| io_error(path, error))?;
    state::parse_mark(&String::from_utf8_lossy(&bytes), owner, path)
}

fn io_error(path: &Path, error: io::Error) -> GeneratorError {
    GeneratorError::Io {
        path: path.to_owned(),
        source: Arc::new(error),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Seek;

    use super::*;
    use crate::Generator;

    #[test]
    fn no_id_is_given_while_the_mark_cannot_be_written() {
        let dir = tempfile::tempdir().unwrap();
        let mut lock = NodeLock::acquire(Layout::ECHOMQ, 7, &dir).unwrap();
        lock.file = File::open(&lock.path).unwrap();
        let generator = Generator::new(lock, || 1_717_243_200_000);
        for _ in 0..2 {
            let refusal = generator.next_id();
            assert!(matches!(refusal, Err(GeneratorError::Io { .. })));
        }
    }

    /// What the file holds while the generator runs is what a crash would leave behind.
    #[test]
    fn the_mark_is_written_ahead_of_every_id_but_not_for_each() {
        let dir = tempfile::tempdir().unwrap();
        let lock = NodeLock::acquire(Layout::ECHOMQ, 7, &dir).unwrap();
        let mut file = lock.file.try_clone().unwrap();
        let owner = lock.owner.clone();
        let now = std::cell::Cell::new(1_717_243_200_000);
        let generator = Generator::new(lock, || now.replace(now.get() + 1));

        let mut marks = std::collections::BTreeSet::new();
        for _ in 0..1200 {
            let id = generator.next_id().unwrap();
            file.rewind().unwrap();
            let mark_ms = read_mark(&file, &owner, dir.path()).unwrap();
            assert!(Layout::ECHOMQ.timestamp_ms(id) < mark_ms);
            marks.insert(mark_ms);
        }
        assert_eq!(marks.len(), 3);
    }
}
