//! `trim`, as a single run or as a service.

mod conditions;
mod log;
mod metrics;
mod options;
mod publisher;
mod service;
mod text;

use std::io::{self, BufWriter, Write};

use anyhow::ensure;

use super::session::Session;
use crate::{CheckOptions, Name, Status, Turn};
use conditions::Condition;
use log::Format;
pub use options::Trim;

pub fn run(args: &Trim, worst: &mut Status) -> anyhow::Result<()> {
    let check_options = CheckOptions {
        trimmer: Some(args.options()),
        ..args.expectations.options()
    };
    let session = if args.repeats() {
        // A service logs that it is waiting, for a failover as for any other outage.
        Session::without_waiting(&args.target, check_options)?
    } else {
        Session::new(&args.target, check_options)?
    };
    if args.repeats() || args.format == Format::Json {
        service::run(args, session, worst)
    } else {
        run_once(args, session, worst)
    }
}

/// Trims, and describes each stream in place of a log.
fn run_once(args: &Trim, mut session: Session, worst: &mut Status) -> anyhow::Result<()> {
    let mut trimmer = args.trimmer();
    let mut turn = Turn::default();
    let announce =
        |key: &Name, first| writeln!(io::stderr(), "{key}: {}", text::cutting(first).message);
    let outcome = session.run(|watcher, server| {
        trimmer.announced_turn(server, &mut turn, &announce)?;
        let memory = watcher.memory(server)?;
        Ok(conditions::of_memory(memory, args.budget, &turn))
    });

    // Even a turn that failed halfway may have removed entries, so print before failing.
    *worst = turn.status();
    let printed = print(args, &turn, outcome.as_deref().unwrap_or_default());
    outcome?;
    let errors = [text::refusals(&turn), turn.unmatched].concat();
    ensure!(errors.is_empty(), errors.join("; "));
    Ok(printed?)
}

fn print(args: &Trim, turn: &Turn, notes: &[Condition]) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout());
    text::write_turn(&mut out, turn, args.tense())?;
    for note in notes {
        writeln!(out, "{}", note.message)?;
    }
    out.flush()
}
