//! A generator that never repeats an id: a counter, a clock, and a store that grants it time.
//!
//! The store is a state file (`file/`) or a server (`lease/`). It keeps a *mark* for each node,
//! which is a time later than the time in any of the node's ids. When the store raises a mark, it
//! grants the generator a *span*: the time between the old mark and the new one. A generator mints
//! only ids whose time lies inside its span.
//!
//! Nearly every id comes from `claim_in_span`, which only advances the counter. When the span has
//! ended or the tick has no ids left, `wait_and_claim` waits, and asks the store for more time.

mod clock;
mod counter;
mod error;
mod file;
#[cfg(feature = "lease")]
mod lease;
mod machine;
mod store;

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI64, AtomicU64};
use std::thread;
use std::time::Duration;

pub use clock::{Clock, SystemClock};
use counter::Counter;
pub use error::GeneratorError;
pub use file::NodeLock;
use store::{Blocking, Span, Store, lock};

use crate::{Layout, Snowflake, Utc};

/// If the clock steps back by no more than this, a generator waits for it to catch up. Two seconds
/// is enough for two events at once: a leap second sets the clock back by one second, and a crash
/// leaves the saved mark up to half a second ahead of the clock.
const MAX_STEP_BACK_MS: u64 = 2_000;
/// How long a clock may give the same reading before it counts as stopped.
const STOPPED_AFTER: Duration = Duration::from_secs(2);
/// The pause between two tries. It grows as the wait gets longer.
const SHORTEST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

/// Mints ids that rise strictly, and that no other generator repeats: across threads, processes,
/// restarts and crashes.
///
/// - [`open`](Self::open) takes a node number from you, and keeps its mark in a file. Each
///   machine, and each container, must have a number of its own.
/// - `lease` gets a node number from Redis or Valkey, and keeps its mark there. It needs the
///   `lease` feature.
///
/// Either way, the generator holds its node until it is dropped, so share it by reference. It never
/// uses a time that the clock has not yet shown: when a tick has no ids left, it waits for the next
/// tick. It keeps working if the clock steps back by up to two seconds. After a larger step it
/// returns [`GeneratorError::ClockBehind`] until the clock is within two seconds again.
///
/// In a forked child, a generator from before the fork gives only [`GeneratorError::Forked`].
///
/// ```
/// use snowflake::{Generator, Layout};
///
/// # let state_dir = tempfile::tempdir()?;
/// let generator = Generator::open(Layout::ECHOMQ, 21, &state_dir)?;
/// let (here, there) = std::thread::scope(|scope| {
///     let other = scope.spawn(|| generator.next_id());
///     (generator.next_id(), other.join().unwrap())
/// });
/// assert_ne!(here?, there?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Generator<C = SystemClock> {
    layout: Layout,
    clock: C,
    /// The milliseconds to add to each clock reading. This is 0 unless a lease has found that our
    /// clock differs from the server's.
    offset_ms: AtomicI64,
    counter: Counter,
    /// The current span's node and the first tick after that span, packed together as an id. They
    /// share one atomic number, so that no thread can see the node of one span with the end of
    /// another.
    span_end: AtomicU64,
    store: Mutex<Box<dyn Store>>,
    /// Detects a fork. A forked child has a copy of the generator, but must not use its node.
    fork_guard: forkguard::Guard,
}

/// Consecutive ids of one tick, which no other caller will get.
struct Batch {
    first: Snowflake,
    count: u64,
}

impl Generator {
    /// Opens a node's generator on the system's clock. Its state is one small file in
    /// `state_dir`, which must outlast the program.
    ///
    /// # Errors
    ///
    /// If the node is out of range or in use, or its state file is damaged or unwritable.
    pub fn open(
        layout: Layout,
        node: u64,
        state_dir: impl AsRef<Path>,
    ) -> Result<Self, GeneratorError> {
        let lock = NodeLock::try_acquire(layout, node, state_dir)?;
        Ok(Self::new(lock, SystemClock))
    }
}

impl<C: Clock> Generator<C> {
    /// A generator for a node that you have locked, on any clock. [`NodeLock`] has an example.
    pub fn new(lock: NodeLock, clock: C) -> Self {
        let mark_ms = lock.inherited_mark_ms;
        let fork_guard = lock.fork_guard.clone();
        let generator = Self::with_store(lock.layout, clock, Box::new(lock), fork_guard);
        // All ids of the node's earlier generators lie before the mark, so our counter starts there.
        generator
            .counter
            .skip_to(generator.first_tick_from(mark_ms));
        generator
    }

    /// Builds a generator that has no permission to mint yet. When it is first asked for an id, it
    /// asks `store` for a span.
    fn with_store(
        layout: Layout,
        clock: C,
        store: Box<dyn Store>,
        fork_guard: forkguard::Guard,
    ) -> Self {
        Self {
            layout,
            clock,
            offset_ms: AtomicI64::new(0),
            counter: Counter::new(layout.sequence.bits, MAX_STEP_BACK_MS / layout.tick_ms),
            span_end: AtomicU64::new(0),
            store: Mutex::new(store),
            fork_guard,
        }
    }

    /// Returns an id that is larger than all of this generator's earlier ids. The call may block
    /// the thread while it waits for the next tick, for a write to the disk, or for a new lease.
    ///
    /// # Errors
    ///
    /// If the clock is far behind, stopped or outside the layout, or the store grants no time.
    /// The generator is still usable, and works again once the cause has gone.
    #[inline]
    pub fn next_id(&self) -> Result<Snowflake, GeneratorError> {
        Ok(self.claim(1)?.first)
    }

    /// Like [`next_id`](Self::next_id), but returns `None` instead of blocking. If it does, try
    /// again in a millisecond. Async code should use this method. Opening a generator and dropping
    /// it may block too, so a running service should do both in `spawn_blocking`.
    ///
    /// ```
    /// use std::{collections::BTreeSet, sync::Arc, time::Duration};
    ///
    /// use snowflake::{Generator, GeneratorError, Layout, Snowflake};
    /// use tokio::task::{JoinSet, spawn_blocking};
    /// use tokio::time::{sleep, timeout};
    ///
    /// async fn next_id(generator: Arc<Generator>) -> Result<Snowflake, GeneratorError> {
    ///     loop {
    ///         match generator.try_next_id()? {
    ///             Some(id) => return Ok(id),
    ///             None => sleep(Duration::from_millis(1)).await,
    ///         }
    ///     }
    /// }
    ///
    /// # #[tokio::main(flavor = "current_thread")]
    /// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let scratch = tempfile::tempdir()?;
    /// # let state_dir = scratch.path().to_owned();
    /// let opening = spawn_blocking(|| Generator::open(Layout::SONYFLAKE, 22, state_dir));
    /// let generator = Arc::new(opening.await??);
    ///
    /// // More requests than a tick has ids. Each gives up after five seconds.
    /// let mut requests = JoinSet::new();
    /// for _ in 0..2_000 {
    ///     requests.spawn(timeout(Duration::from_secs(5), next_id(Arc::clone(&generator))));
    /// }
    /// let mut ids = BTreeSet::new();
    /// for reply in requests.join_all().await {
    ///     ids.insert(reply??);
    /// }
    /// assert_eq!(ids.len(), 2_000);
    /// spawn_blocking(|| drop(generator)).await?;
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// The same as for [`next_id`](Self::next_id), but they are returned without waiting. A stopped
    /// clock is not an error here: the result is `None`.
    #[inline]
    pub fn try_next_id(&self) -> Result<Option<Snowflake>, GeneratorError> {
        let clock_ms = self.clock.now_ms();
        // Try the fast path first. If it gives no id, ask the store for more time, without waiting.
        let mut batch = self.claim_in_span(clock_ms, 1);
        if batch.is_none() {
            batch = self.renew_and_claim(clock_ms, 1, Blocking::Forbidden)?;
        }
        Ok(batch.map(|batch| batch.first))
    }

    /// Fills a slice with rising ids. It reads the clock once for each tick's ids, not once for
    /// each id.
    ///
    /// # Errors
    ///
    /// The same as for [`next_id`](Self::next_id). After an error the slice is only partly filled,
    /// so do not use any of its ids.
    #[inline]
    #[expect(
        clippy::cast_possible_truncation,
        reason = "a batch is never longer than `ids`"
    )]
    pub fn fill(&self, ids: &mut [Snowflake]) -> Result<(), GeneratorError> {
        let mut unfilled = ids;
        while !unfilled.is_empty() {
            let batch = self.claim(unfilled.len() as u64)?;
            let (claimed, rest) = unfilled.split_at_mut(batch.count as usize);
            for (index, id) in claimed.iter_mut().enumerate() {
                // Add `index` to the first id's sequence. In some layouts the sequence is not the
                // lowest field, so `index` must first be shifted to where the sequence lies.
                let increase = (index as u64) << self.layout.sequence.shift;
                *id = Snowflake::new(batch.first.get() + increase);
            }
            unfilled = rest;
        }
        Ok(())
    }

    /// Takes up to `wanted` ids of one tick, waiting if it must.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call adds a tenth to an id's cost")]
    fn claim(&self, wanted: u64) -> Result<Batch, GeneratorError> {
        let clock_ms = self.clock.now_ms();
        match self.claim_in_span(clock_ms, wanted) {
            Some(batch) => Ok(batch),
            None => self.wait_and_claim(clock_ms, wanted),
        }
    }

    /// The fast path, which takes up to `wanted` ids without a lock. It works only inside the
    /// current *span*, the period in which the state file or the server lets us mint. If it returns
    /// `None`, the caller goes on to the slow path, [`renew_and_claim`](Self::renew_and_claim).
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "a call adds a tenth to an id's cost")]
    fn claim_in_span(&self, clock_ms: u64, wanted: u64) -> Option<Batch> {
        // `span_end` is packed like an id. Its time field holds the first tick after the span, its
        // node field holds our node, and its sequence is 0.
        let span_end = self.span_end.load(Acquire);
        let end_tick = span_end >> self.layout.time.shift;
        // Clear the time field by XORing it with its own value. Only the node is left, and the
        // node's bits are already in the right position for a new id.
        let node_bits = span_end ^ (end_tick << self.layout.time.shift);
        // Skip the usual range check, for speed. A time outside the layout's range gives a huge
        // `now_tick`, and the comparison with `end_tick` refuses that time anyway.
        let now_tick = self.layout.unchecked_ticks(self.corrected_ms(clock_ms));
        if now_tick >= end_tick || self.is_forked() {
            return None;
        }
        let claim = self.counter.claim(now_tick, wanted)?;
        // Check the end of the span again. Since we read `span_end`, another thread may have
        // started a new span and moved the counter into it. The new span may belong to a different
        // node, so it would be wrong to combine its tick with our `node_bits`.
        if claim.tick >= end_tick {
            return None;
        }
        let without_node = self.layout.pack(claim.tick, 0, claim.first_sequence);
        Some(Batch {
            first: Snowflake::new(without_node.get() | node_bits),
            count: claim.count,
        })
    }

    /// Converts a clock reading to the time that goes into ids, by adding the store's correction.
    fn corrected_ms(&self, clock_ms: u64) -> u64 {
        clock_ms.wrapping_add_signed(self.offset_ms.load(Relaxed))
    }

    /// Tries again and again, with pauses, until there are ids or it is time to give up.
    #[cold]
    fn wait_and_claim(&self, mut clock_ms: u64, wanted: u64) -> Result<Batch, GeneratorError> {
        // We measure both durations by adding up this loop's pauses. If we measured real time
        // instead, a process that had been frozen for a minute would give up as soon as it woke.
        let mut waited = Duration::ZERO;
        let mut clock_unchanged_for = Duration::ZERO;
        loop {
            let failure = match self.renew_and_claim(clock_ms, wanted, Blocking::Allowed) {
                Ok(Some(batch)) => return Ok(batch),
                // Waiting cannot fix either of these errors.
                Err(error @ (GeneratorError::Forked | GeneratorError::LayoutEnded(_))) => {
                    return Err(error);
                }
                Err(error) => Some(error),
                Ok(None) => None,
            };
            match lock(&self.store).patience() {
                Some(patience) if waited < patience => {}
                Some(patience) => return Err(failure.unwrap_or(GeneratorError::NoSpan(patience))),
                None => {
                    if let Some(error) = failure {
                        return Err(error);
                    }
                }
            }
            if clock_unchanged_for > STOPPED_AFTER {
                return Err(GeneratorError::ClockStopped(Utc(clock_ms)));
            }

            // Most waits end at the next tick, so start with short pauses. Each pause is a
            // sixteenth of the wait so far, which keeps a long wait from using much CPU.
            let pause = (waited / 16).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
            thread::sleep(pause);
            waited += pause;

            let previous_ms = clock_ms;
            clock_ms = self.clock.now_ms();
            if clock_ms == previous_ms {
                clock_unchanged_for += pause;
            } else {
                clock_unchanged_for = Duration::ZERO;
            }
        }
    }

    /// The slow path, for when [`claim_in_span`](Self::claim_in_span) has given no ids. It asks the
    /// store for more time if necessary, and tries once more. `Ok(None)` means that nothing is
    /// wrong, but the caller must wait a little.
    #[cold]
    fn renew_and_claim(
        &self,
        clock_ms: u64,
        wanted: u64,
        blocking: Blocking,
    ) -> Result<Option<Batch>, GeneratorError> {
        // Check for a fork before taking any lock. If another thread held the lock when the process
        // forked, the child would wait for that lock forever.
        if self.is_forked() {
            return Err(GeneratorError::Forked);
        }
        self.renew_span(clock_ms, blocking)?;
        let batch = self.claim_in_span(clock_ms, wanted);
        if batch.is_none() {
            // The caller will now wait for the clock. If the clock has stepped far back, that wait
            // would be very long, so return an error instead.
            self.check_clock()?;
        }
        Ok(batch)
    }

    /// Asks the store for a new span of time to mint in, if the current span has ended.
    fn renew_span(&self, clock_ms: u64, blocking: Blocking) -> Result<(), GeneratorError> {
        // Only one thread may renew the span at a time, so hold the store's lock until we return.
        let mut store = match self.store.try_lock().ok() {
            Some(store) => store,
            None if blocking == Blocking::Allowed => lock(&self.store),
            // Another thread is renewing the span, and this caller cannot wait for it.
            None => return Ok(()),
        };
        // If the store is a lease, it measures how far our clock is from the server's. Save its
        // latest measurement, which `corrected_ms` adds to the clock's reading.
        self.offset_ms.store(store.offset_ms(), Relaxed);
        let now_ms = self.corrected_ms(clock_ms);
        let now_tick = self.layout.ticks_since_epoch(now_ms)?;
        // `span_end` is packed like an id, and its time field holds the first tick after the span.
        let span_end = Snowflake::new(self.span_end.load(Relaxed));
        if now_tick < self.layout.time.read(span_end) {
            // The span has not ended, or another thread has just renewed it.
            return Ok(());
        }
        // We cannot mint in the layout's last tick. `span_end` would have to hold the tick after
        // the last one, and that number does not fit in the time field.
        if now_tick == self.layout.last_tick() {
            return Err(GeneratorError::LayoutEnded(Utc(self.layout.last_ms())));
        }

        if let Some(span) = store.span_at(now_ms, blocking)? {
            self.start_span(span);
        }
        Ok(())
    }

    /// Switches the generator to a new span: a node, and a period in which we may mint its ids.
    fn start_span(&self, span: Span) {
        // Other threads may mint in the new span as soon as we store `span_end`, so move the
        // counter to the span's start first. Otherwise a thread could take a tick from before the
        // span began.
        self.counter.skip_to(self.first_tick_from(span.from_ms));
        let end_tick = self.first_tick_from(span.until_ms);
        let span_end = self.layout.pack(end_tick, span.node, 0);
        self.span_end.store(span_end.get(), Release);
    }

    /// The first tick that starts at or after `ms`, capped at the layout's last tick.
    ///
    /// The cap is needed because callers pack the result into an id's time field, which cannot hold
    /// a larger tick.
    fn first_tick_from(&self, ms: u64) -> u64 {
        self.layout.first_tick_from(ms).min(self.layout.last_tick())
    }

    /// Fails if the clock is more than two seconds behind the time in our latest id. Waiting for
    /// the clock to catch up would take so long that the program would seem to hang.
    fn check_clock(&self) -> Result<(), GeneratorError> {
        // Read the counter first, and the clock second. In the opposite order, other threads could
        // advance the counter after our clock reading, and the clock would seem to have stepped
        // back.
        let last_used_tick = self.counter.first_unused_tick().saturating_sub(1);
        let now_ms = self.corrected_ms(self.clock.now_ms());
        let now_tick = self.layout.ticks_since_epoch(now_ms)?;
        if last_used_tick > now_tick + self.counter.max_step_back {
            return Err(GeneratorError::ClockBehind {
                now: Utc(now_ms),
                used: Utc(self.layout.start_ms(last_used_tick)),
            });
        }
        Ok(())
    }
}

impl<C> Generator<C> {
    /// Whether this process is a child that was forked after we locked or leased the node.
    #[inline]
    fn is_forked(&self) -> bool {
        // `detected_fork` resets the guard, so it would report a fork only once. Calling it on a
        // clone leaves our guard unchanged. The clone is cheap, since a guard is one integer.
        self.fork_guard.clone().detected_fork()
    }
}

impl<C> Drop for Generator<C> {
    /// Hands the unused time back to the store, so that the node's next generator need not wait for
    /// that time to pass.
    fn drop(&mut self) {
        // A forked child has only a copy of the generator. It must not release anything, because
        // the parent process may still be minting with the original.
        if !self.is_forked() {
            let unused_from_ms = self.layout.start_ms(self.counter.first_unused_tick());
            lock(&self.store).release(unused_from_ms);
        }
    }
}
