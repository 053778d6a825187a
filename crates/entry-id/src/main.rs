//! Prints lesson 1's ids and ledger.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use entry_id::cli::Options;

fn main() -> ExitCode {
    lesson_io::exit_code(run(&Options::parse()))
}

fn run(options: &Options) -> anyhow::Result<()> {
    Ok(io::stdout().write_all(options.report()?.as_bytes())?)
}
