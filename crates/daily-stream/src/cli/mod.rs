//! The `daily-stream` program, and the parts of it that the later lessons' programs share.
//!
//! ```
//! use clap::Parser;
//! use daily_stream::cli::Options;
//!
//! let mut output = Vec::new();
//! Options::parse_from(["daily-stream", "--events", "1,000"]).run(&mut output)?;
//! assert!(output.starts_with(b"model: 1,000 entries/day"));
//! # Ok::<(), anyhow::Error>(())
//! ```

mod export;
mod scenario;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use lesson_io::output::{Format, write_file};
use lesson_io::plot::slide;

pub use scenario::ScenarioArgs;

use crate::{Report, Scenario, chart, chart_panels, tables};

const EXAMPLES: &str = r#"Each scenario option defaults to the lesson's value; --print-scenario shows them all.

Examples:
  daily-stream --events 1800000                     three times the traffic
  daily-stream --group billing=400 --days 3         a group that cannot keep up
  daily-stream --pause "search index@9:00+1h"       a pause in the morning
  daily-stream --policy length:75000 --policy safe  two policies of your choice
  daily-stream --events 500/s --group w=32x50ms     a rate, and 32 workers at 50 ms an entry
  daily-stream --traffic t.csv --values count --group w=40/s
                                                    traffic that you recorded
  daily-stream --chart day.svg                      a picture of the day
  daily-stream --print-scenario > mine.toml         a file to edit, and then:
  daily-stream --scenario mine.toml"#;

/// Simulates a day of a stream: what each trimming policy holds in memory, and what it loses.
#[derive(Debug, clap::Parser)]
#[command(name = "daily-stream", version, after_help = EXAMPLES)]
pub struct Options {
    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    /// Also draws the run
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,

    /// Draws only this panel of the chart, with labels large enough for a slide
    #[arg(long, value_name = "1|2|3", requires = "chart")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=3))]
    chart_panel: Option<u8>,

    /// Also writes each minute's arrivals, entries held, entries missed and backlogs
    #[arg(long, value_name = "FILE.csv")]
    series: Option<PathBuf>,

    /// Prints the scenario as a commented file, and does not run it
    #[arg(long, conflicts_with_all = ["format", "chart", "series"])]
    print_scenario: bool,

    #[command(flatten)]
    scenario: ScenarioArgs,
}

impl Options {
    /// Does what the options ask, and prints to `out`.
    ///
    /// # Errors
    ///
    /// If the scenario is not valid, or something cannot be read or written.
    pub fn run(&self, out: &mut dyn Write) -> Result<()> {
        if self.print_scenario {
            write!(out, "{}", self.scenario.to_file()?)?;
            return Ok(());
        }

        let scenario = self.choose_scenario()?;
        if let Some(path) = &self.series {
            export::write_series(&scenario, path)?;
        }
        let report = Report::new(&scenario);
        if let Some(path) = &self.chart {
            let svg = self.draw(&scenario, &report);
            write_file(path, |file| file.write_all(svg.as_bytes()))?;
        }
        match self.format {
            Format::Table => write!(out, "{}", tables::render(&scenario, &report))?,
            Format::Json => export::print_json(&scenario, &report, out)?,
            Format::Csv => export::print_csv(&scenario, &report, out)?,
        }
        Ok(())
    }

    /// The lesson's own day, unless the options describe another.
    fn choose_scenario(&self) -> Result<Scenario> {
        // Iterating over an `Option` gives its value or nothing, so this lists 0, 1 or 2 paths.
        let output_files: Vec<&PathBuf> = self.chart.iter().chain(&self.series).collect();
        if self.scenario == ScenarioArgs::default() && output_files.is_empty() {
            return Ok(Scenario::lesson());
        }
        self.scenario.load_checking_outputs(output_files)
    }

    /// The SVG of the whole chart, or of the one panel that was asked for.
    fn draw(&self, scenario: &Scenario, report: &Report) -> String {
        match self.chart_panel {
            // The user counts the panels from 1.
            Some(number) => slide(&chart_panels(scenario, report)[usize::from(number) - 1]),
            None => chart(scenario, report),
        }
    }
}
