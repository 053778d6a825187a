//! Lesson 1's figures.

use entry_id::{EntryId, IdGenerator, ledger};
use lesson_io::decimal;

use super::Figures;

pub(super) fn figures() -> anyhow::Result<Figures> {
    let mut figures = Figures::default();
    for (name, readings) in [
        ("id", &entry_id::SAMPLE_READINGS[..]),
        ("quiz", &[5, 5, 4, 6]),
    ] {
        let mut generator = IdGenerator::new();
        for (number, &now_ms) in (1..).zip(readings) {
            figures.set(&format!("{name}_{number}"), generator.next_id(now_ms)?);
        }
    }

    let loan = ledger::sample_loan();
    let (bytes, names) = (ledger::entry_bytes(&loan), ledger::name_bytes(&loan));
    figures.set("id_bytes", size_of::<EntryId>());
    figures.set("bytes", bytes);
    figures.set("name_bytes", names);
    figures.set(
        "value_bytes",
        loan.iter().map(|field| field.value.len()).sum::<usize>(),
    );
    figures.set("positional_bytes", bytes - names);

    let mebibytes = names as f64 * daily_stream::lesson::EVENTS as f64 / f64::from(1 << 20);
    figures.set("names_per_day", format!("{} MiB", decimal(mebibytes, 2)));
    Ok(figures)
}
