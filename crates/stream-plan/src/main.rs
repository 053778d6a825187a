//! Prints the limit that is safe for lesson 2's stream, or for any other.

use std::io;
use std::process::ExitCode;

use clap::Parser;
use stream_plan::cli::Options;

fn main() -> ExitCode {
    lesson_io::exit_code(Options::parse().run(&mut io::stdout().lock()))
}
