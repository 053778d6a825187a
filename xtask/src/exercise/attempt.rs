//! Builds and runs the learner's files.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use exercises::{Exercise, Verdict};

use crate::cargo::{self, Message, Target};
use crate::checkout::Checkout;

/// How the learner's file for an exercise stands.
pub(super) struct Attempt {
    pub exercise: &'static Exercise,
    pub state: State,
}

pub(super) enum State {
    Missing,
    /// With the compiler's errors.
    DoesNotCompile(String),
    Judged(Verdict),
}

impl Attempt {
    pub fn is_solved(&self) -> bool {
        matches!(&self.state, State::Judged(verdict) if verdict.fault.is_none())
    }
}

/// What the compiler made of some exercises, by the name of each one's program.
#[derive(Default)]
pub(super) struct Builds {
    executables: BTreeMap<String, PathBuf>,
    errors: BTreeMap<String, String>,
}

impl Builds {
    /// Builds them with one call of Cargo, which compiles only what has changed.
    pub fn of(checkout: &Checkout, exercises: &[Exercise]) -> Result<Self> {
        let mut builds = Self::default();
        let programs: Vec<String> = (exercises.iter())
            .filter(|exercise| checkout.path(&exercise.task_file()).is_file())
            .map(Exercise::program)
            .collect();
        if programs.is_empty() {
            return Ok(builds);
        }

        let output = build_command(checkout, &programs)
            .output()
            .context("cannot start Cargo")?;
        for message in cargo::messages(&String::from_utf8(output.stdout)?)? {
            builds.note(message);
        }
        let is_accounted_for =
            |name| builds.executables.contains_key(name) || builds.errors.contains_key(name);
        ensure!(
            programs.iter().all(is_accounted_for),
            "Cargo could not build the checks:\n{}{}",
            builds
                .errors
                .values()
                .map(String::as_str)
                .collect::<String>(),
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(builds)
    }

    fn note(&mut self, message: Message) {
        let Some(Target { name, .. }) = message.target else {
            return;
        };
        if let Some(executable) = message.executable {
            self.executables.insert(name, executable);
        } else if let Some(error) = message.diagnostic.filter(|found| found.level == "error") {
            *self.errors.entry(name).or_default() += &error.rendered;
        }
    }

    /// Runs one of the exercises that were built.
    pub fn attempt(&self, exercise: &'static Exercise) -> Result<Attempt> {
        let program = exercise.program();
        let state = match (self.executables.get(&program), self.errors.get(&program)) {
            (Some(executable), _) => State::Judged(judge(exercise, executable)?),
            (None, Some(errors)) => State::DoesNotCompile(errors.clone()),
            (None, None) => State::Missing,
        };
        Ok(Attempt { exercise, state })
    }
}

fn build_command(checkout: &Checkout, programs: &[String]) -> Command {
    let mut cargo = cargo::command(checkout);
    cargo.args(["build", "--keep-going", "--features=exercises/tasks"]);
    // Naming this package too gives the lesson crates the features that they were just built with.
    cargo.args(["--package=exercises", "--package=xtask"]);
    cargo.args(programs.iter().map(|program| format!("--bin={program}")));
    cargo.arg(
        if io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none() {
            "--message-format=json-diagnostic-rendered-ansi"
        } else {
            "--message-format=json"
        },
    );
    cargo
}

/// The program ends itself if a call takes too long, so this needs no time limit.
fn judge(exercise: &Exercise, executable: &Path) -> Result<Verdict> {
    // One pipe for both keeps `println!` and `dbg!` in order.
    let (mut reader, writer) = io::pipe()?;
    let mut child = Command::new(executable)
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()
        .with_context(|| format!("cannot start {}", executable.display()))?;
    let mut output = Vec::new();
    reader.read_to_end(&mut output)?;
    Ok(exercise.judge(&String::from_utf8_lossy(&output), child.wait()?.code()))
}
