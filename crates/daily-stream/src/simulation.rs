//! One stream under one policy, a minute at a time.
//!
//! No entry is stored. Entries are numbered in order of arrival, so a stream is two numbers and
//! a group's position is one.

use std::ops::Range;

use crate::{Arrivals, Group, Minute, Policy};

/// When in each minute the stream is trimmed.
///
/// ```
/// use daily_stream::TrimOrder;
///
/// assert_eq!("before-read".parse(), Ok(TrimOrder::BeforeRead));
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TrimOrder {
    /// Once the groups have read, as a separate clean-up job would.
    #[default]
    AfterRead,
    /// As the entries are added, which is what `XADD … MAXLEN` does.
    BeforeRead,
}

/// A stream and its groups, part of the way through a run.
///
/// ```
/// use daily_stream::{Arrivals, Group, Policy, Simulation, TrimOrder};
///
/// let arrivals: Arrivals = [10].into_iter().collect();
/// let groups = [Group::new("slow", 3)?];
/// let mut stream = Simulation::new(&arrivals, &groups, Policy::Length(2), TrimOrder::AfterRead);
///
/// stream.step();
/// assert_eq!(stream.held(), 8..10);
/// assert_eq!(stream.readers()[0].missed, 5);
/// # Ok::<(), daily_stream::ParseError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Simulation<'a> {
    arrivals: &'a Arrivals,
    groups: &'a [Group],
    policy: Policy,
    order: TrimOrder,
    now: Minute,
    // region: state
    /// The number of the oldest entry held.
    head: u64,
    /// The number that the next entry to arrive will get.
    tail: u64,
    /// Where each group has got to.
    readers: Vec<Reader>,
    // endregion: state
}

/// How far one group has got. See [`Simulation`] for an example.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Reader {
    /// The number of the next entry that it will read.
    pub position: u64,
    /// The entries that were trimmed before it could read them.
    pub missed: u64,
}

impl<'a> Simulation<'a> {
    /// An empty stream, before the first minute.
    pub fn new(
        arrivals: &'a Arrivals,
        groups: &'a [Group],
        policy: Policy,
        order: TrimOrder,
    ) -> Self {
        Self {
            arrivals,
            groups,
            policy,
            order,
            now: Minute(0),
            head: 0,
            tail: 0,
            readers: vec![Reader::default(); groups.len()],
        }
    }

    /// Plays the next minute and returns it, or returns `None` once the run is over.
    #[inline]
    pub fn step(&mut self) -> Option<Minute> {
        let now = self.now;
        if now == self.arrivals.end() {
            return None;
        }
        self.tail = self.arrivals.through(now);
        match self.order {
            TrimOrder::AfterRead => {
                self.read();
                self.trim();
            }
            TrimOrder::BeforeRead => {
                self.trim();
                self.read();
            }
        }
        self.now = Minute(now.0 + 1);
        Some(now)
    }

    #[inline]
    // region: read_and_trim
    fn read(&mut self) {
        for (reader, group) in self.readers.iter_mut().zip(self.groups) {
            reader.position = self.tail.min(reader.position + group.allowance(self.now));
        }
    }

    fn trim(&mut self) {
        let positions = self.readers.iter().map(|reader| reader.position);
        let slowest = positions.min().unwrap_or(self.tail);
        let keep_from = self.policy.keep_from(self.arrivals, self.now, slowest);
        self.head = self.head.max(keep_from);

        if slowest < self.head {
            for reader in &mut self.readers {
                reader.missed += self.head.saturating_sub(reader.position);
                reader.position = reader.position.max(self.head);
            }
        }
    }
    // endregion: read_and_trim

    /// The numbers of the entries that the stream holds.
    pub fn held(&self) -> Range<u64> {
        self.head..self.tail
    }

    /// How far each group has got, in the order of the groups.
    pub fn readers(&self) -> &[Reader] {
        &self.readers
    }

    /// The entries missed so far, summed over the groups.
    pub fn missed(&self) -> u64 {
        self.readers.iter().map(|reader| reader.missed).sum()
    }
}
