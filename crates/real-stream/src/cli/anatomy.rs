//! `--anatomy`: the bytes that each idea of the encoding saves on a scenario's average entry.

use std::io::Write;

use daily_stream::{Report, Scenario, tables};
use lesson_io::Table;
use real_stream::{Part, Stream, replay};

/// Stores all the scenario's entries, and prints the bytes that each part of an entry takes.
pub fn print(out: &mut impl Write, scenario: &Scenario) -> anyhow::Result<()> {
    let stream = replay::store_all(scenario)?;
    let entry_count = stream.len().max(1) as f64;

    let mut table = Table::new([
        ("bytes per entry", 16),
        ("ledger", 10),
        ("packed", 10),
        ("saved", 10),
    ]);
    for (name, part) in parts(scenario, &stream) {
        let ledger = part.plain as f64 / entry_count;
        let packed = part.packed as f64 / entry_count;
        let saved = ledger - packed;
        table.row([
            name.to_owned(),
            format!("{ledger:.2}"),
            format!("{packed:.2}"),
            format!("{saved:.2}"),
        ]);
    }
    write!(out, "{}\n\n{table}", tables::heading(scenario))?;
    Ok(())
}

/// The rows of the table: the bytes of all the entries in lesson 1's ledger, and in the stream.
fn parts(scenario: &Scenario, stream: &Stream) -> Vec<(&'static str, Part)> {
    let anatomy = stream.anatomy();
    let mut parts = vec![
        ("ids", anatomy.ids),
        ("names", anatomy.names),
        ("numbers", anatomy.numbers),
        ("text", anatomy.text),
    ];

    let total = Part {
        plain: Report::new(scenario).bytes.try_into().unwrap_or(usize::MAX),
        packed: stream.heap_size(),
    };

    // Bookkeeping is all the rest: the ledger's pointers, and the stream's tables and spare room.
    let mut bookkeeping = total;
    for (_, part) in &parts {
        bookkeeping.plain -= part.plain;
        bookkeeping.packed -= part.packed;
    }
    parts.extend([("bookkeeping", bookkeeping), ("total", total)]);
    parts
}
