//! The frozen outputs: `xtask/documented/NAME.txt` is what the binary `NAME` prints by default.

use anyhow::{Context, Result};

use super::Failure;
use super::invocation::Invocation;
use super::runner::Outcomes;
use crate::cargo::Program;
use crate::checkout::Checkout;

const FOLDER: &str = "xtask/documented";

pub(super) struct Documented {
    file: String,
    text: String,
    pub invocation: Invocation,
}

impl Documented {
    pub fn all(checkout: &Checkout, programs: &[Program]) -> Result<Vec<Self>> {
        let read = |file: String| {
            let mut binaries = programs.iter().filter(|program| !program.is_example);
            let program = binaries
                .find(|program| file == format!("{FOLDER}/{}.txt", program.name))
                .with_context(|| format!("{file} documents a binary that the workspace lacks"))?;
            Ok(Self {
                text: checkout.read(&file)?,
                file,
                invocation: Invocation {
                    program: program.clone(),
                    arguments: Vec::new(),
                    writes: Vec::new(),
                    needs_server: false,
                },
            })
        };
        checkout.files(FOLDER)?.into_iter().map(read).collect()
    }

    pub fn check(&self, outcomes: &Outcomes<'_>) -> Option<Failure> {
        let command = format!("`cargo run -p {}`", self.invocation.program.package);
        match outcomes.of(&self.invocation)? {
            Err(error) => Some(Failure::new(&self.file, 1, format!("{command}: {error:#}"))),
            Ok(outcome) if outcome.printed != self.text => {
                let message = format!(
                    "{command} no longer prints its documented output. This file is frozen, and \
                     nothing can be blessed until the code prints it again"
                );
                Some(Failure::differs(
                    &self.file,
                    1,
                    message,
                    &self.text,
                    &outcome.printed,
                ))
            }
            Ok(outcome) if !outcome.status.success() => Some(Failure::new(
                &self.file,
                1,
                format!("{command} failed ({})", outcome.status),
            )),
            Ok(_) => None,
        }
    }
}
