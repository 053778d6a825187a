//! `check`: its options, and its three ways to run: once, repeatedly, or behind `/metrics`.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use lesson_io::output::write_json;

use super::listen::Listener;
use super::session::{Session, Turns, complain, complain_once, repeat, tell};
use super::shared_options::{Expectations, Schedule, Target, socket};
use super::{metrics, text};
use crate::{Report, Status, Watcher};

/// With `--listen` and no `--every`, checks come this often, unless they are slow.
const LISTENING_EVERY: Duration = Duration::from_secs(1);
/// With `--listen` and no `--every`, the time between checks is at least this multiple of the time
/// that a check takes.
const REST_FACTOR: u32 = 20;

#[derive(Debug, Args)]
pub struct Check {
    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    expectations: Expectations,

    #[command(flatten)]
    schedule: Schedule,

    /// How to print the report
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    /// Serve Prometheus metrics; a port alone is on 127.0.0.1
    #[arg(long, value_name = "[HOST:]PORT", value_parser = socket, conflicts_with_all = ["format", "until"])]
    listen: Option<SocketAddr>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Table,
    Json,
    Prometheus,
}

pub fn run(args: &Check, worst: &mut Status) -> anyhow::Result<()> {
    let mut session = Session::new(&args.target, args.expectations.options())?;
    match args.listen {
        Some(address) => serve(address, args, &mut session),
        None => repeat(args.schedule, worst, &mut session, |session, worst| {
            check_and_print(args, session, worst)
        }),
    }
}

/// Makes one check and prints its report. `worst` is raised to the report's status.
fn check_and_print(args: &Check, session: &mut Session, worst: &mut Status) -> anyhow::Result<()> {
    let outcome = match args.schedule.every {
        Some(_) => session.run(Watcher::check),
        None => session.run(Watcher::check_once),
    };
    match outcome {
        Ok(report) => {
            *worst = report.status.max(*worst);
            report.errors.iter().for_each(complain);
            print(&report, args)
        }
        Err(error) => {
            // A monitor reads standard output, so a check that failed says so there too. If that
            // fails as well, the first error is the one to report.
            let _ = print(&Report::failed(&error), args);
            Err(error.into())
        }
    }
}

fn print(report: &Report, args: &Check) -> anyhow::Result<()> {
    let out = &mut io::stdout().lock();
    let repeats = args.schedule.every.is_some();
    match args.format {
        Format::Table => out.write_all(text::check(report, repeats).as_bytes())?,
        Format::Json if repeats => writeln!(out, "{}", serde_json::to_string(report)?)?,
        Format::Json => write_json(out, report)?,
        Format::Prometheus => out.write_all(metrics::of_check(Some(report)).as_bytes())?,
    }
    Ok(())
}

/// Publishes each check until a signal comes. An error is logged when it first appears, and does
/// not stop the checks.
fn serve(address: SocketAddr, args: &Check, session: &mut Session) -> anyhow::Result<()> {
    let mut turns = Turns::start(None);
    let listener = Listener::start(address, session, metrics::of_check(None))?;
    let mut logged_errors = Vec::new();
    loop {
        let start = Instant::now();
        let outcome = session.run(Watcher::check);
        // After a slow check, wait longer, so as not to keep the server busy. This does not apply
        // to a failed check, whose time was spent waiting for the server.
        let mut every = LISTENING_EVERY;
        if outcome.is_ok() {
            every = every.max(start.elapsed() * REST_FACTOR);
        }

        let report = outcome.unwrap_or_else(|error| Report::failed(&error));
        listener.publish(metrics::of_check(Some(&report)), session);
        complain_once(&mut logged_errors, report.errors);
        for note in &report.notes {
            tell(format_args!("note: {note}"));
        }

        let has_next_turn = turns.wait(args.schedule.every.unwrap_or(every), |time| {
            if session.idle(time).is_err() {
                listener.publish(metrics::of_check(None), session);
            }
        });
        if !has_next_turn {
            return Ok(());
        }
    }
}
