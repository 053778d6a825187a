//! Puts a scenario's entries in an embedded stream, with no groups and no trimming.

use daily_stream::Scenario;

use super::error::Result;
use super::limits::check_memory;
use crate::server_memory::sample_length;
use crate::stream::Stream;
use crate::timeline::all_ids;

// Either of these fills several blocks, which is enough to measure an entry by.
const ENOUGH_ENTRIES: u64 = 8_192;
const ENOUGH_BYTES: usize = 1 << 20;

/// A stream of all the scenario's entries.
///
/// ```
/// use daily_stream::{Scenario, Settings};
///
/// let scenario = Scenario::new(Settings { events: Some(5_000), ..Settings::default() })?;
/// assert_eq!(real_stream::replay::store_all(&scenario)?.len(), 5_000);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If it would take more than [`MAX_MEMORY`](super::MAX_MEMORY).
pub fn store_all(scenario: &Scenario) -> Result<Stream> {
    let entry_bytes = embedded_entry_bytes(scenario)?;
    check_memory(scenario.arrivals().total(), entry_bytes)?;
    store_until(scenario, |_| false)
}

/// The bytes that an average entry takes in the embedded stream, measured on the first few blocks.
pub fn embedded_entry_bytes(scenario: &Scenario) -> Result<f64> {
    let stream = store_until(scenario, |stream| {
        let has_several_blocks =
            stream.len() >= ENOUGH_ENTRIES || stream.heap_size() > ENOUGH_BYTES;
        // A rare, large entry of the user's sample counts only if the whole sample is stored.
        has_several_blocks && stream.len() >= sample_length(scenario)
    })?;
    Ok(stream.heap_size() as f64 / stream.len().max(1) as f64)
}

/// Appends the scenario's entries to a new stream, until they run out or `is_enough` says so.
fn store_until(scenario: &Scenario, is_enough: impl Fn(&Stream) -> bool) -> Result<Stream> {
    let mut stream = Stream::new();
    let mut entries = scenario.entries();
    for (number, id) in all_ids(&scenario.arrivals()) {
        stream.append(id, entries.fields(number))?;
        if is_enough(&stream) {
            break;
        }
    }
    Ok(stream)
}
