//! A queue of jobs for a library's notices, which serves the oldest first and has only one
//! index: the id.

use std::collections::BTreeMap;

use snowflake::{Layout, Parts, RangeError, Snowflake, Utc};

const LAYOUT: Layout = Layout::ECHOMQ;
const NOON_MS: u64 = 1_717_243_200_000;

// region: queue
#[derive(Default)]
struct Queue {
    pending: BTreeMap<Snowflake, &'static str>,
}

impl Queue {
    fn add(&mut self, id: Snowflake, job: &'static str) {
        self.pending.insert(id, job);
    }

    /// The smallest id is the oldest job.
    fn take_oldest(&mut self) -> Option<(Snowflake, &'static str)> {
        self.pending.pop_first()
    }
}
// endregion: queue

fn main() -> Result<(), RangeError> {
    // Two branches of the library, nodes 7 and 8, make four jobs, some milliseconds after noon.
    let jobs = [
        (0, 8, 0, "hold is ready"),
        (2, 7, 0, "loan is overdue"),
        (2, 7, 1, "loan is renewed"),
        (5, 8, 0, "card has expired"),
    ];

    // The network delivers them in the worst order: newest first.
    let mut queue = Queue::default();
    for (after_noon_ms, node, sequence, job) in jobs.into_iter().rev() {
        let id = LAYOUT.compose(Parts {
            timestamp_ms: NOON_MS + after_noon_ms,
            node,
            sequence,
        })?;
        println!("arrives  {id}  {job}");
        queue.add(id, job);
    }
    println!();
    while let Some((id, job)) = queue.take_oldest() {
        let made = Utc(LAYOUT.timestamp_ms(id));
        let node = LAYOUT.node(id);
        println!("served   {id}  {job:<16}  {made}  node {node}");
    }
    Ok(())
}
