//! What a replay will take, worked out before it starts, so that one past a limit is refused.

use daily_stream::{Arrivals, Row, Scenario};

use super::error::{MAX_MEMORY, MAX_STEPS, ReplayError, Result};
use crate::server_memory::sample_length;

/// How many reads may be under way at once.
pub const READS_AT_ONCE: usize = 3;

/// Roughly the most that one read may add to a server's memory while it is under way.
const BATCH_BYTES: usize = 128 * 1024;

/// The bytes that the protocol puts around each field of an entry that is being read.
const FRAMING_BYTES: usize = 16;

/// The bytes of that entry's id, and of its place among the pending entries.
const READING_BYTES: usize = 350;

/// The memory that a replay needs on a server.
pub struct Estimate {
    /// The most that a server would hold, with the commands that are under way.
    pub peak_bytes: u64,
    /// How many entries to write or read between two checks of the server's memory.
    pub batch: u64,
}

impl Estimate {
    /// Estimates a replay whose entries take `entry_bytes` each, or refuses one that is past a limit.
    pub fn of(scenario: &Scenario, entry_bytes: f64) -> Result<Self> {
        let arrivals = scenario.arrivals();
        let rows = scenario.rows();
        check_steps(&rows, &arrivals)?;

        let longest = rows
            .iter()
            .map(|row| most_entries_held(row, &arrivals))
            .max();
        let stream_bytes = check_memory(longest.unwrap_or(0), entry_bytes)?;
        // Add a tenth, in case `entry_bytes` is too low.
        let stream_bytes = stream_bytes * 11 / 10;

        let sizes = sizes_while_read(scenario);
        let total_size: usize = sizes.iter().sum();
        let batch = (BATCH_BYTES * sizes.len() / total_size).max(1);
        // Beside the reads, one batch of writes can be under way.
        let bytes_under_way = (READS_AT_ONCE + 1) * largest_batch_bytes(sizes, batch);
        Ok(Self {
            peak_bytes: stream_bytes + bytes_under_way as u64,
            batch: batch as u64,
        })
    }
}

/// Refuses a replay that would take too long.
fn check_steps(rows: &[Row], arrivals: &Arrivals) -> Result<()> {
    // A pass visits every entry and every minute. A row has one to write, and one for each group.
    let steps_per_pass = u128::from(arrivals.total()) + u128::from(arrivals.end().0);
    let passes: usize = rows.iter().map(|row| 1 + row.groups.len()).sum();
    let steps = passes as u128 * steps_per_pass;
    if steps > MAX_STEPS.into() {
        return Err(ReplayError::TooLong(steps));
    }
    Ok(())
}

/// The bytes that this many entries take, or an error if that is too much.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the size is an estimate, and is never negative"
)]
pub fn check_memory(entries: u64, entry_bytes: f64) -> Result<u64> {
    let bytes = (entries as f64 * entry_bytes) as u64;
    if bytes > MAX_MEMORY {
        return Err(ReplayError::TooLarge(bytes));
    }
    Ok(bytes)
}

/// For each entry of the scenario's sample, the memory that it takes on a server while it is read.
fn sizes_while_read(scenario: &Scenario) -> Vec<usize> {
    let mut entries = scenario.entries();
    let mut sizes = Vec::new();
    for number in 0..sample_length(scenario) {
        let mut bytes = READING_BYTES;
        for field in entries.fields(number) {
            bytes += field.name.len() + field.value.len() + FRAMING_BYTES;
        }
        sizes.push(bytes);
    }
    sizes
}

/// The most bytes that `batch` entries in a row can take, when entries of these sizes repeat.
/// At worst, the largest entries all fall in the same batch.
fn largest_batch_bytes(mut sizes: Vec<usize>, batch: usize) -> usize {
    sizes.sort_unstable();
    // A batch may have more entries than the sample, so go round the sizes as often as needed.
    let largest_first = sizes.iter().rev().cycle();
    largest_first.take(batch).sum()
}

/// The stream's greatest length, which it has after a minute's entries arrive and before the trim.
fn most_entries_held(row: &Row, arrivals: &Arrivals) -> u64 {
    let mut most = 0;
    let mut held_before = 0;
    for step in row.simulation(arrivals) {
        most = most.max(held_before + step.arrived);
        held_before = step.held;
    }
    most
}
