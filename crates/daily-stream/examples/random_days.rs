//! The lesson's day under many seeds: first with even arrivals, then with random ones.

use std::io::{self, Write};
use std::process::ExitCode;

use daily_stream::{Policy, PolicyRow, Report, Scenario, Settings};
use lesson_io::{Table, kib, thousands};

const SEEDS: u32 = 200;

fn main() -> ExitCode {
    lesson_io::exit_code(run())
}

fn run() -> anyhow::Result<()> {
    // With even arrivals, this peak is the smallest length limit that loses nothing.
    let exact_peak = safe_day("even", 0)?.peak_entries;
    let losses = format!("days that length {} loses entries", thousands(exact_peak));
    let mut table = Table::new([
        ("arrivals", 8),
        ("safe peak entries", 20),
        ("peak KiB", 17),
        (&losses, 0),
    ]);

    for pattern in ["even", "poisson"] {
        let mut peak_entries = Vec::new();
        let mut peak_kib = Vec::new();
        let mut days_with_losses = 0;
        for seed in 1..=SEEDS {
            let day = safe_day(pattern, seed)?;
            peak_entries.push(day.peak_entries.into());
            peak_kib.push(kib(day.peak_bytes));
            // The safe policy holds only entries that some group has not read. If it held more than
            // `exact_peak`, a length limit of `exact_peak` would have trimmed some of them.
            if day.peak_entries > exact_peak {
                days_with_losses += 1;
            }
        }
        table.row([
            pattern.to_owned(),
            least_to_most(&peak_entries),
            least_to_most(&peak_kib),
            format!("{days_with_losses} of {SEEDS}"),
        ]);
    }
    write!(io::stdout(), "{table}")?;
    Ok(())
}

/// The results of the lesson's day under the safe policy alone.
fn safe_day(pattern: &str, seed: u32) -> anyhow::Result<PolicyRow> {
    let scenario = Scenario::new(Settings {
        arrivals: Some(pattern.parse()?),
        seed: Some(seed),
        policies: Some(vec![Policy::Safe]),
        ..Settings::default()
    })?;
    Ok(Report::new(&scenario).policies.remove(0))
}

fn least_to_most(values: &[u128]) -> String {
    let least = values.iter().min().unwrap_or(&0);
    let most = values.iter().max().unwrap_or(&0);
    format!("{} to {}", thousands(*least), thousands(*most))
}
