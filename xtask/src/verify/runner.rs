//! Builds the programs once and runs each distinct command, on every core.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use wait_timeout::ChildExt;

use super::Scope;
use super::invocation::Invocation;
use crate::cargo;

/// What a command did.
#[derive(Debug)]
pub(super) struct Outcome {
    pub status: ExitStatus,
    /// Standard output, then standard error.
    pub printed: String,
    /// The text of each file in the invocation's `writes`.
    pub written: Vec<Result<String>>,
}

pub(super) struct Outcomes<'a>(Vec<(&'a Invocation, Result<Outcome>)>);

impl<'a> Outcomes<'a> {
    /// Runs `invocations`, but for those that need a server when there is none.
    pub fn gather(
        scope: &Scope<'_>,
        invocations: impl Iterator<Item = &'a Invocation>,
    ) -> Result<Self> {
        let mut distinct = Vec::new();
        for invocation in invocations {
            let can_run = !invocation.needs_server || scope.options.server.is_some();
            if can_run && !distinct.contains(&invocation) {
                distinct.push(invocation);
            }
        }
        let programs = distinct.iter().map(|invocation| &invocation.program);
        let executables = cargo::build(scope.checkout, &programs.collect())?;
        let outcomes = distinct.into_par_iter().with_max_len(1).map(|invocation| {
            let executable = executables.get(&invocation.program);
            let executable = executable.context("Cargo did not build the program");
            (
                invocation,
                executable.and_then(|path| run(scope, path, invocation)),
            )
        });
        Ok(Self(outcomes.collect()))
    }

    /// What `invocation` did, if it was run.
    pub fn of(&self, invocation: &Invocation) -> Option<&Result<Outcome>> {
        let found = self.0.iter().find(|(ran, _)| *ran == invocation);
        found.map(|(_, outcome)| outcome)
    }
}

fn run(scope: &Scope<'_>, executable: &Path, invocation: &Invocation) -> Result<Outcome> {
    let scratch = tempfile::tempdir()?;
    // The name keeps its ending, which may choose the format.
    let redirect = |argument: &str| {
        scratch
            .path()
            .join(format!("written-{}", argument.replace('/', "-")))
    };
    let mut command = Command::new(executable);
    let mut previous = "";
    for argument in &invocation.arguments {
        match &scope.options.server {
            Some(server) if invocation.needs_server && previous == "--server" => {
                command.arg(from_anywhere(server)?)
            }
            _ if invocation.writes.iter().any(|w| w.argument == *argument) => {
                command.arg(redirect(argument))
            }
            _ => command.arg(argument),
        };
        previous = argument;
    }

    // Files, unlike pipes, never fill up and need no thread to drain them.
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| scratch.path().join(name));
    let mut child = command
        .current_dir(scope.checkout.root())
        .env("NO_COLOR", "1")
        .stdin(Stdio::null())
        .stdout(File::create(&stdout)?)
        .stderr(File::create(&stderr)?)
        .spawn()
        .with_context(|| format!("cannot start {}", executable.display()))?;
    let Some(status) = child.wait_timeout(scope.options.timeout)? else {
        child.kill()?;
        child.wait()?;
        let limit = humantime::format_duration(scope.options.timeout);
        bail!("the command was stopped after {limit}: if it needs longer, raise `--timeout`");
    };

    let read = |path| fs::read_to_string(path).context("cannot read the command's output as text");
    let mut printed = read(stdout)? + &read(stderr)?;
    let mut written = Vec::new();
    for argument in invocation.writes.iter().map(|written| &written.argument) {
        let path = redirect(argument);
        printed = printed.replace(&*path.to_string_lossy(), argument);
        written.push(
            fs::read_to_string(path)
                .with_context(|| format!("the command did not write `{argument}`")),
        );
    }
    Ok(Outcome {
        status,
        printed,
        written,
    })
}

/// Commands run in the root, so a relative path must be fixed first. A bare name is left to `PATH`.
fn from_anywhere(program: &Path) -> Result<PathBuf> {
    if program.components().count() > 1 {
        Ok(std::path::absolute(program)?)
    } else {
        Ok(program.to_owned())
    }
}
