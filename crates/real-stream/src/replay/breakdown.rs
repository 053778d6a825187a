//! The bytes that each idea of the encoding saves on a scenario's entries.

use daily_stream::{Policy, Row, Scenario};
use entry_id::ledger;

use super::{Demand, ReplayError, Target};
use crate::{Part, Stream, Timeline};

/// The bytes of one part of the average entry.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Line {
    /// `ids`, `names`, `numbers`, `text`, `bookkeeping` or `total`.
    pub part: &'static str,
    /// In lesson 1's ledger, whose bookkeeping is its pointers.
    pub ledger: f64,
    /// In the embedded stream, whose bookkeeping is its tables and its spare capacity.
    pub packed: f64,
}

/// Stores all of a scenario's entries, and measures each part. The last line is the total.
///
/// ```
/// use daily_stream::{Scenario, Settings};
///
/// let scenario = Scenario::new(Settings { events: Some(5_000), ..Settings::default() })?;
/// let [_ids, names, ..] = real_stream::replay::breakdown(&scenario)?;
/// assert!(names.ledger > 100.0 * names.packed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If the entries would take more than [`MAX_MEMORY`](super::MAX_MEMORY).
pub fn breakdown(scenario: &Scenario) -> Result<[Line; 6], ReplayError> {
    let untrimmed = Row {
        label: String::new(),
        policy: Policy::None,
        groups: Vec::new(),
        trim: scenario.trim(),
    };
    Demand::of(scenario, &[untrimmed], &Target::Embedded)?;

    let (mut stream, arrivals, mut entries) =
        (Stream::new(), scenario.arrivals(), scenario.entries());
    let mut ledger_bytes = 0.0;
    for (entry, id) in Timeline::new(&arrivals).all() {
        let fields = entries.fields(entry);
        ledger_bytes += ledger::entry_bytes(fields) as f64;
        stream.append(id, fields)?;
    }

    let count = stream.len().max(1) as f64;
    let line = |part, ledger: f64, packed: f64| Line {
        part,
        ledger: ledger / count,
        packed: packed / count,
    };
    let part = |name, Part { plain, packed }| line(name, plain as f64, packed as f64);
    let anatomy = stream.anatomy();
    let parts = [
        part("ids", anatomy.ids),
        part("names", anatomy.names),
        part("numbers", anatomy.numbers),
        part("text", anatomy.text),
    ];
    let total = line("total", ledger_bytes, stream.heap_size() as f64);
    let bookkeeping = Line {
        part: "bookkeeping",
        ledger: total.ledger - parts.iter().map(|part| part.ledger).sum::<f64>(),
        packed: total.packed - parts.iter().map(|part| part.packed).sum::<f64>(),
    };
    let [ids, names, numbers, text] = parts;
    Ok([ids, names, numbers, text, bookkeeping, total])
}
