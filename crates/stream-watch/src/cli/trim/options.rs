//! The options of `trim`.

use std::net::SocketAddr;
use std::time::Duration;

use anyhow::ensure;
use clap::Args;
use lesson_io::{parse_bytes, parse_count};

use super::log::Format;
use super::text::Tense;
use crate::cli::shared_options::{Expectations, Schedule, Target, socket, time};
use crate::cli::stop;
use crate::{TrimOptions, Trimmer};

const KEY_HELP: &str = "A stream, or a pattern such as 'orders:*'; repeat it for more";

#[derive(Debug, Args)]
#[command(mut_arg("key", |key| key.required(true).help(KEY_HELP)))]
pub struct Trim {
    #[command(flatten)]
    pub target: Target,

    /// The most memory for all these streams together, such as 2GiB; finished entries go first, and then the largest streams lose entries
    #[arg(long, value_name = "SIZE", value_parser = budget)]
    pub budget: Option<u64>,

    /// The most entries for each stream, even if groups need more
    #[arg(long, value_name = "N", value_parser = parse_count)]
    pub cap: Option<u64>,

    /// Spare entries this new, for readers with no group, unless a cap or budget needs the room
    #[arg(long, value_name = "TIME", value_parser = time, default_value = "5m")]
    keep: Duration,

    /// Say what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    pub schedule: Schedule,

    /// Keep running, and serve the check's metrics and the trim's; a port alone is on 127.0.0.1
    #[arg(long, value_name = "[HOST:]PORT", value_parser = socket, conflicts_with = "dry_run")]
    pub listen: Option<SocketAddr>,

    /// How to write the log; json is one event on each line, also for a single run
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,

    #[command(
        flatten,
        next_help_heading = "For the check that --listen serves, and not for the trim"
    )]
    pub expectations: Expectations,
}

impl Trim {
    pub fn repeats(&self) -> bool {
        self.schedule.every.is_some() || self.listen.is_some()
    }

    pub fn tense(&self) -> Tense {
        if self.dry_run {
            Tense::Would
        } else {
            Tense::Did
        }
    }

    pub fn options(&self) -> TrimOptions {
        TrimOptions {
            keep: self.keep,
            cap: self.cap,
            budget: self.budget,
            dry_run: self.dry_run,
        }
    }

    /// Builds the trimmer. After this call, a signal no longer ends the program at once. It stops
    /// the trimmer between two steps instead, so that no loss goes unreported.
    pub fn trimmer(&self) -> Trimmer {
        Trimmer::new(self.target.keys(), self.options()).stopped_by(stop::defer())
    }
}

/// Reads a budget. A budget of `512`, meant as megabytes, would empty every stream, so a number
/// with no unit must be at least a megabyte.
fn budget(text: &str) -> anyhow::Result<u64> {
    let bytes = parse_bytes(text)?;
    let has_unit = text.contains(char::is_alphabetic);
    let least = if has_unit { 1_000 } else { 1 << 20 };
    ensure!(
        bytes >= least,
        "expected 1KB or more, with a unit, as in 512MiB"
    );
    Ok(bytes)
}
