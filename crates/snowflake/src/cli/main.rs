//! Lesson 3's program.

mod tour;

use std::io;
use std::process::ExitCode;

fn main() -> ExitCode {
    lesson_io::exit_code(tour::write(&mut io::stdout().lock()))
}
