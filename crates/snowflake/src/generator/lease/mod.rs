//! The store for a leased node: its mark is kept by Redis or Valkey.
//!
//! `holder.rs` and `marks.lua` are the two halves of the protocol. `renewer.rs` runs the protocol
//! on a thread of its own, and this file passes the leased spans to the generator.

mod holder;
mod renewer;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use holder::{Holder, SPAN_MS};
use lesson_server::{Address, Cluster};
use renewer::Renewer;

use super::store::{Blocking, Span, Store, lock};
use crate::{Clock, Generator, GeneratorError, Layout, SystemClock};

/// How long a caller waits for the server's permission to mint. This is longer than the pause that
/// a server makes after a restart.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long a caller waits if a replica may take over from the server. By default, Sentinel takes
/// 30 seconds to notice that a server is down.
const FAILOVER_PATIENCE: Duration = Duration::from_secs(60);
/// No more nodes than this are used, so that the server's hash stays small in any layout.
const MAX_NODES: u64 = 1 << 16;

impl Generator {
    /// Leases a free node from Redis or Valkey. Every generator of the layout must use the same
    /// server. If this machine's clock is wrong, ids hold the server's time.
    ///
    /// It returns when the generator is ready to mint. That is usually at once, but takes three
    /// seconds if the server has not leased a node since it started. It also waits for a failover
    /// that is under way. Dropping the generator frees the node.
    ///
    /// ```no_run
    /// use snowflake::{Generator, Layout};
    ///
    /// let generator = Generator::lease(Layout::ECHOMQ, &"redis://127.0.0.1:6390".parse()?)?;
    /// assert!(generator.next_id()? < generator.next_id()?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the server cannot be used, or no node comes free within five seconds.
    pub fn lease(layout: Layout, address: &Address) -> Result<Self, GeneratorError> {
        Self::lease_among(layout, 0..=layout.node.mask(), address, SystemClock)
    }
}

impl<C: Clock + Clone + Send + 'static> Generator<C> {
    /// Like [`lease`](Generator::lease), but uses the given clock and leases only a node in
    /// `nodes`. The other nodes stay free for machines that you number by hand, or for another
    /// server.
    ///
    /// # Errors
    ///
    /// As [`lease`](Generator::lease), and if `nodes` is empty or does not fit the layout.
    pub fn lease_among(
        layout: Layout,
        nodes: RangeInclusive<u64>,
        address: &Address,
        clock: C,
    ) -> Result<Self, GeneratorError> {
        let first = *nodes.start();
        let last = layout.node.check(*nodes.end())?;
        if nodes.is_empty() {
            return Err(GeneratorError::NoNodes { first, last });
        }
        // The server stores an entry for each node that has been leased. Limit the range to
        // `MAX_NODES` nodes, so that those entries never take much memory.
        let nodes = first..=last.min(first + MAX_NODES - 1);
        let lease = Lease::start(layout, nodes, address.clone(), clock.clone())?;

        let generator = Self::with_store(layout, clock, Box::new(lease), forkguard::new());
        // Wait until the server lets us mint. Asking for 0 ids does this without using up an id.
        generator.claim(0)?;
        Ok(generator)
    }
}

/// The generator's end of a lease.
#[derive(Debug)]
struct Lease {
    holder: Arc<Mutex<Holder>>,
    /// Sending on this channel stops the renewer. The message is the time just after our last id.
    stop: Sender<u64>,
    renewer_thread: Option<JoinHandle<()>>,
}

impl Lease {
    /// Asks the server to lease us one of `nodes`, and starts the thread that keeps renewing the
    /// lease.
    fn start(
        layout: Layout,
        nodes: RangeInclusive<u64>,
        mut address: Address,
        clock: impl Clock + Send + 'static,
    ) -> Result<Self, GeneratorError> {
        // If the address is a Sentinel's and a replica is being promoted, wait for the new primary.
        address.wait_for_primary()?;
        // A lease lasts for `SPAN_MS` unless it is renewed. A slower reply would arrive after its
        // lease had ended, so we use `SPAN_MS` as the timeout.
        let address = address.with_timeout(Duration::from_millis(SPAN_MS));
        let connection = Cluster::connect(&address)?;
        let is_cluster = connection.is_clustered();

        // `Holder` needs a random number to choose the first node to try. The standard library has
        // no function for one, but each `RandomState` hashes with a random key, so any hash will
        // do.
        let random = RandomState::new().hash_one(0);
        let holder = Arc::new(Mutex::new(Holder::new(nodes, random)));
        let mut renewer = Renewer {
            holder: Arc::clone(&holder),
            layout,
            clock,
            address,
            connection: Some(connection),
            machine_locks: HashMap::new(),
        };
        // Make the first renewal on this thread, so that errors such as a missing permission or an
        // unusable layout are returned to the caller immediately.
        match renewer.renew() {
            // We reached the cluster, but the server that stores our key is down, and a replica may
            // soon replace it. Set `may_fail_over`, so that the generator waits long enough for
            // that to happen: a minute instead of the usual five seconds.
            Err(GeneratorError::Server(error)) if is_cluster && error.is_transient() => {
                lock(&holder).may_fail_over = true;
            }
            // The server refused us or cannot be reached, or its time does not fit the layout.
            Err(error @ (GeneratorError::Server(_) | GeneratorError::Range(_))) => {
                return Err(error);
            }
            // The renewal succeeded, or it failed for a reason that may pass, such as every node
            // being taken. The new thread will keep trying.
            _ => {}
        }

        let (stop, stop_receiver) = mpsc::channel();
        let thread = thread::Builder::new()
            .name("snowflake-lease".into())
            .spawn(move || renewer.run(&stop_receiver))
            .map_err(|error| GeneratorError::Thread(Arc::new(error)))?;
        Ok(Self {
            holder,
            stop,
            renewer_thread: Some(thread),
        })
    }
}

impl Store for Lease {
    fn offset_ms(&self) -> i64 {
        lock(&self.holder).offset_ms()
    }

    /// The wait depends on how the latest renewal went.
    fn patience(&self) -> Option<Duration> {
        let holder = lock(&self.holder);
        let patience = match &holder.failure {
            // The server's clock shows a time that the layout cannot hold, so waiting will not help.
            Some(GeneratorError::Range(_)) => Duration::ZERO,
            // The server is out of reach, and a replica may be about to take its place.
            Some(GeneratorError::Server(error)) if holder.may_fail_over && error.is_transient() => {
                FAILOVER_PATIENCE
            }
            // There was no failure, so the server is answering, but it has leased us nothing yet.
            // It may be a replica that has just taken over, and such a server waits for a while
            // before it leases any node.
            None if holder.may_fail_over => FAILOVER_PATIENCE,
            _ => PATIENCE,
        };
        Some(patience)
    }

    /// Finds the span (a period in which we may mint) that includes `now_ms`. It never blocks,
    /// because it looks only at the spans that the renewing thread has already obtained.
    fn span_at(&mut self, now_ms: u64, _: Blocking) -> Result<Option<Span>, GeneratorError> {
        let holder = lock(&self.holder);
        for &span in &holder.spans {
            if now_ms < span.from_ms {
                // Our next span has not begun yet.
                return Ok(None);
            }
            if now_ms < span.until_ms {
                return Ok(Some(span));
            }
        }
        // Every span has ended. If a failed renewal is the reason, report that failure.
        match &holder.failure {
            Some(failure) => Err(failure.clone()),
            None => Ok(None),
        }
    }

    /// Tells the renewing thread to give our unused time back to the server, and waits for it to
    /// finish.
    fn release(&mut self, unused_from_ms: u64) {
        // Sending and joining fail only if that thread has panicked. The errors can be ignored,
        // because a lease that is not renewed soon expires.
        let _ = self.stop.send(unused_from_ms);
        if let Some(thread) = self.renewer_thread.take() {
            let _ = thread.join();
        }
    }
}
