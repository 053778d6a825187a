//! The documented outputs: `xtask/documented/NAME.txt` is what the binary `NAME` prints by default.

use anyhow::Result;

use super::runner::Runner;
use crate::cargo::Target;
use crate::checkout::{Checkout, DOCUMENTED};
use crate::verify::failure::{Failure, diff};

/// The file that holds the documented output of `program`, if it has one.
pub(super) fn file(checkout: &Checkout, program: &Target) -> Option<String> {
    let file = format!("{DOCUMENTED}/{}.txt", program.name);
    if program.kind() == "bin" && checkout.path(&file).exists() {
        Some(file)
    } else {
        None
    }
}

/// Compares each program that was built with its documented output.
pub(super) fn check(runner: &Runner<'_>) -> Result<Vec<Failure>> {
    let mut failures = Vec::new();
    let checkout = &runner.job.course.checkout;
    for program in runner.executables.keys() {
        let Some(file) = file(checkout, program) else {
            continue;
        };
        let name = &program.name;
        let documented = checkout.read(&file)?;
        let outcome = runner.run(program, &[])?;
        if !outcome.status.success() || outcome.printed != documented {
            let message = format!(
                "`{name}` no longer prints its documented output:\n{}\nUndo the change. Only in a \
                 fork with other assumptions, run `cargo run -q -p {name} > {file}`",
                diff(&documented, &outcome.printed)
            );
            failures.push(Failure::in_file(&file, message));
        }
    }
    Ok(failures)
}

/// Returns a short text with a hash of all the documented outputs. The snapshot of a command that
/// starts a server stores this text. If a fork changes the simulation, the hash changes too, and
/// verify can tell that the snapshot is out of date without running a server.
pub(super) fn fingerprint(checkout: &Checkout) -> Result<String> {
    let mut outputs = String::new();
    for file in checkout.files_of(DOCUMENTED, "txt")? {
        outputs += &checkout.read(&file)?;
    }
    let hash = crc32fast::hash(outputs.as_bytes());
    Ok(format!("made with documented outputs {hash:08x}"))
}
