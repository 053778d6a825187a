//! A run for another program to read: its results, or every one of its minutes.

use std::io::{self, Write};
use std::path::Path;

use anyhow::ensure;
use lesson_io::output::{csv_text, write_csv, write_file, write_json};
use lesson_io::thousands;
use serde::Serialize;

use crate::{Minute, Policy, Report, Scenario, Simulation, Traffic, limits};

/// Facts about recorded traffic. With `start`, another program can turn a minute's number into a
/// date. `filled_minutes` counts the minutes that were missing from the file and were estimated.
#[derive(Serialize)]
struct RecordingInfo {
    start: String,
    step_seconds: u64,
    filled_minutes: u32,
}

impl RecordingInfo {
    fn of(scenario: &Scenario) -> Option<Self> {
        let Traffic::Recorded(recording) = scenario.traffic() else {
            return None;
        };
        Some(Self {
            start: scenario.traffic().time(Minute(0)),
            step_seconds: recording.step.as_secs(),
            filled_minutes: recording.filled().minutes(),
        })
    }
}

/// Prints the report as one JSON object. Recorded traffic adds the key `recording`.
pub fn print_json(scenario: &Scenario, report: &Report, mut out: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Json<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        recording: Option<RecordingInfo>,
        #[serde(flatten)]
        report: &'a Report,
    }
    let recording = RecordingInfo::of(scenario);
    write_json(&mut out, &Json { recording, report })
}

/// Prints both tables, and then the notes, as CSV under one header. The first cell of a line says
/// which kind of line it is. On a group's line, the columns `end_entries` and `peak_entries` hold
/// the number of entries that the group has not read.
pub fn print_csv(scenario: &Scenario, report: &Report, out: &mut dyn Write) -> io::Result<()> {
    // The CSV writer gives each item of a nested tuple or array its own cell, so `[""; 5]` is five
    // empty cells.
    write_csv(out, |csv| {
        let counts = ["end_entries", "peak_entries", "peak_bytes", "peak_minute"];
        csv.serialize(("kind", "name", "rate", counts, "missed"))?;
        for row in &report.policies {
            let peak = (row.peak_entries, row.peak_bytes, row.peak_minute);
            csv.serialize(("policy", &row.label, "", row.end_entries, peak, row.missed))?;
        }
        for row in &report.groups {
            let peak = (row.peak_backlog, row.peak_bytes, row.peak_minute);
            let name = csv_text(&row.name);
            csv.serialize(("group", name, row.rate, row.end_backlog, peak, ""))?;
        }
        for row in &report.trim_first {
            csv.serialize(("trim_first", &row.label, [""; 5], row.missed))?;
        }
        if let Some(recording) = RecordingInfo::of(scenario) {
            csv.serialize(("start", recording.start, [""; 6]))?;
            csv.serialize(("filled_minutes", recording.filled_minutes, [""; 6]))?;
        }
        Ok(())
    })
}

/// Writes a CSV file with a line for each minute.
///
/// All the policies are simulated side by side, a minute at a time, so that each line can be
/// written at once and the run is never held in memory.
pub fn write_series(scenario: &Scenario, path: &Path) -> anyhow::Result<()> {
    let header = series_header(scenario)?;
    let arrivals = scenario.arrivals();
    let rows = scenario.rows();
    let mut streams: Vec<_> = rows.iter().map(|row| row.simulation(&arrivals)).collect();
    // A group's backlog is measured on a stream that is never trimmed.
    let mut untrimmed =
        Simulation::new(&arrivals, scenario.groups(), Policy::None, scenario.trim());

    write_file(path, |file| {
        // `write_csv` is generic, so it is compiled once for each type of writer. `print_csv`
        // passes a `&mut dyn Write`, and casting the file to the same type saves build time.
        write_csv(file as &mut dyn Write, |csv| {
            csv.write_record(header)?;
            let mut counts = Vec::new();
            while let Some(now) = untrimmed.step() {
                counts.clear();
                for stream in &mut streams {
                    let step = stream.step().expect("all the streams run equally long");
                    counts.extend([step.held, step.missed]);
                }
                for reader in untrimmed.readers() {
                    let unread = arrivals.through(now.minute) - reader.next;
                    counts.push(unread);
                }
                let time = scenario.traffic().time(now.minute);
                csv.serialize((now.minute, time, now.arrived, &counts))?;
            }
            Ok(())
        })
    })
}

/// The titles of the columns that [`write_series`] writes, or an error if the file would be too large.
fn series_header(scenario: &Scenario) -> anyhow::Result<Vec<String>> {
    let mut header = ["minute", "time", "arrivals"].map(String::from).to_vec();
    for row in scenario.rows() {
        header.push(format!("held: {}", row.label));
        header.push(format!("missed: {}", row.label));
    }
    for group in scenario.groups() {
        header.push(format!("unread: {}", group.name()));
    }

    let minutes = u64::from(scenario.traffic().end().0);
    ensure!(
        minutes * header.len() as u64 <= limits::SERIES_CELLS,
        "--series: {} minutes × {} columns are too many: expected at most {} cells",
        thousands(minutes),
        thousands(header.len()),
        thousands(limits::SERIES_CELLS),
    );
    Ok(header)
}
