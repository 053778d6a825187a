//! The `stream-plan` program.

mod export;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use daily_stream::Scenario;
use daily_stream::cli::ScenarioArgs;
use lesson_io::output::{Format, write_file, write_json};
use lesson_io::plot::slide;
use lesson_io::{quote, thousands};

use crate::plan::{Budget, Delay, Goal, Plan};
use crate::report::{Commands, chart, panel, render};

const EXAMPLES: &str = "A week or more of recorded traffic gives the best limit. Each --policy gets a verdict.

Examples:
  stream-plan --traffic rate.csv --values per-second --group w=32x50ms --entry-bytes 1.2KB --key orders
  stream-plan --scenario recorded/orders.toml  what `stream-watch record` wrote
  stream-plan --events 500/s --curve 1 --group w=600/s --outage 4h
  stream-plan --budget 8MiB                    does it fit, and how fast must the groups be?
  stream-plan --policy length:100000           how safe is the limit that I have?";

/// Finds the trimming limit that is safe for a stream, and what it costs on Redis or Valkey.
#[derive(Debug, clap::Parser)]
#[command(name = "stream-plan", version, after_help = EXAMPLES)]
pub struct Options {
    /// How long any one group may stop for, at the worst time
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    #[arg(default_value = "30m")]
    outage: Delay,

    /// How long a group may take to acknowledge an entry that it has read
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    #[arg(default_value = "5m")]
    ack_within: Delay,

    /// Checks whether the limit fits this budget of entries or server memory, and what would make it fit
    #[arg(long, value_name = "50,000|2MiB", allow_hyphen_values = true)]
    budget: Option<Budget>,

    /// The stream's key, for the printed commands [default: the scenario file's, or mystream]
    #[arg(long, value_name = "NAME")]
    key: Option<String>,

    /// How to print the results
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    /// Also draws the backlog against the limits
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,

    /// Draws the chart with labels large enough for a slide
    #[arg(long, requires = "chart")]
    slide: bool,

    #[command(flatten)]
    scenario: ScenarioArgs,
}

impl Options {
    /// Does what the options ask, and prints to `out`.
    ///
    /// # Errors
    ///
    /// If the scenario is not valid, something cannot be read or written, or a chart is asked for
    /// when no limit is safe.
    pub fn run(&self, out: &mut impl Write) -> anyhow::Result<()> {
        let scenario = self.scenario.load_checking_outputs(&self.chart)?;
        check_pauses(&scenario)?;
        let commands = self.commands(&scenario)?;
        let goal = Goal {
            outage: self.outage,
            ack_within: self.ack_within,
            budget: self.budget,
        };
        let plan = Plan::new(&scenario, goal);
        if self.budget.is_some() && plan.budget.is_none() {
            bail!(
                "--budget: memory depends on the entry: add --entry-bytes, --entries or --field, \
                 or give the budget in entries"
            );
        }

        // Both outputs are tried before either error is returned. So a closed pipe cannot stop the
        // chart, and a chart that fails cannot hide the plan.
        let chart_result = match &self.chart {
            Some(path) => self.write_chart(path, &scenario, &plan),
            None => Ok(()),
        };
        let print_result = match self.format {
            Format::Table => out.write_all(render(&scenario, &plan, &commands).as_bytes()),
            Format::Json => write_json(out, &export::json(&scenario, &plan, &commands)),
            Format::Csv => export::csv(&export::json(&scenario, &plan, &commands), out),
        };
        chart_result?;
        print_result?;
        Ok(())
    }

    /// The commands to print, for the key from `--key`, or else from the scenario file.
    fn commands(&self, scenario: &Scenario) -> anyhow::Result<Commands> {
        let Some(key) = self.key.as_deref().or(scenario.key()) else {
            return Ok(Commands::default());
        };
        ensure!(
            !key.contains(char::is_control),
            "the key {} holds a control character, which cannot stand in a printed command",
            quote(key),
        );
        Ok(Commands::new(key))
    }

    /// Draws the plan, for a page or for a slide, and saves it as an SVG file.
    fn write_chart(&self, path: &Path, scenario: &Scenario, plan: &Plan) -> anyhow::Result<()> {
        let svg = if self.slide {
            panel(scenario, plan).map(|panel| slide(&panel))
        } else {
            chart(scenario, plan)
        };
        let Some(svg) = svg else {
            bail!("cannot draw `{}`: no limit is safe", path.display());
        };
        write_file(path, |file| file.write_all(svg.as_bytes()))
    }
}

/// Refuses a scenario that would take too long to plan. Groups that never pause share most of the
/// work, but each group with a pause is followed through the whole run.
fn check_pauses(scenario: &Scenario) -> anyhow::Result<()> {
    const MOST_GROUPS: usize = 100;
    // This limits the number of groups that pause, multiplied by the days of the run. For example,
    // it allows ten such groups for a year.
    const MOST_GROUP_DAYS: usize = 3_660;

    let paused = scenario
        .groups()
        .iter()
        .filter(|group| !group.pauses().is_empty())
        .count();
    let days = scenario.days() as usize;
    let most = MOST_GROUPS.min(MOST_GROUP_DAYS / days);
    ensure!(
        paused <= most,
        "--pause: {} groups have pauses, and a plan with --days {days} takes at most {most}",
        thousands(paused),
    );
    Ok(())
}
