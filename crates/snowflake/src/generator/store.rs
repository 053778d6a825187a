//! What a generator needs from the state file or the server behind it.

use std::fmt::Debug;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::GeneratorError;

/// The sole right to mint a node's ids for a stretch of time. It covers each tick that starts at or
/// after `from_ms`, and before `until_ms`.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub node: u64,
    pub from_ms: u64,
    pub until_ms: u64,
}

/// Whether the caller may be kept waiting.
#[derive(Clone, Copy, PartialEq)]
pub enum Blocking {
    Allowed,
    Forbidden,
}

/// Grants spans. Two spans of the same node never overlap, even if they go to different generators.
pub trait Store: Debug + Send {
    /// The milliseconds to add to the generator's clock before its reading goes into an id. A lease
    /// uses this to follow the server's clock. Other stores need no correction.
    fn offset_ms(&self) -> i64 {
        0
    }

    /// How long a caller should keep trying to get an id, if the store is one whose failures often
    /// pass, such as a server. `None` means that waiting would not repair a failure.
    fn patience(&self) -> Option<Duration> {
        None
    }

    /// The span that includes `now_ms`, or `None` if there is none yet.
    fn span_at(&mut self, now_ms: u64, blocking: Blocking) -> Result<Option<Span>, GeneratorError>;

    /// Ends our span early, at `unused_from_ms`. The node's next generator can then start at that
    /// time, instead of waiting for the span's original end. A failure is not reported, since it
    /// only makes the next generator wait a little.
    fn release(&mut self, unused_from_ms: u64);
}

/// Locks a mutex, even if another thread panicked while holding it. This is safe here, because a
/// panic cannot leave a store's data half updated.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
