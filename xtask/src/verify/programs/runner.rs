//! Builds the programs that a job needs, and runs one.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;
use wait_timeout::ChildExt;

use crate::cargo::{Build, Target, Workspace};
use crate::verify::job::Job;

/// How a program ended.
pub(super) struct Outcome {
    pub status: ExitStatus,
    /// The standard output, and then the standard error.
    pub printed: String,
}

pub(super) struct Runner<'a> {
    pub job: &'a Job<'a>,
    pub workspace: &'a Workspace,
    /// Where each program that was built is.
    pub executables: BTreeMap<&'a Target, PathBuf>,
}

impl<'a> Runner<'a> {
    /// Builds `programs`, so that they can be run.
    pub fn build(
        job: &'a Job<'a>,
        workspace: &'a Workspace,
        mut programs: BTreeSet<&'a Target>,
    ) -> Result<Self> {
        let mut executables = BTreeMap::new();
        // xtask is the program that is running now. It needs no build, and Windows would not let
        // Cargo replace it.
        if let Some(xtask) = workspace.binary("xtask")
            && let Some(running) = &job.options.xtask
            && programs.contains(xtask)
        {
            programs.remove(xtask);
            executables.insert(xtask, running.clone());
        }
        let how = match job.options.server {
            Some(_) => Build::Ordinary,
            None => Build::Quick,
        };
        executables.extend(workspace.build(&job.course.checkout, &programs, how)?);
        Ok(Self {
            job,
            workspace,
            executables,
        })
    }

    /// Runs `program` in a new, empty folder.
    pub fn run(&self, program: &Target, arguments: &[String]) -> Result<Outcome> {
        self.run_in(tempfile::tempdir()?.path(), program, arguments)
    }

    /// Runs `program` in `folder`. A reader would run it in the checkout's root, so an argument
    /// that starts with `crates/` or `lessons/` is made into an absolute path.
    pub fn run_in(&self, folder: &Path, program: &Target, arguments: &[String]) -> Result<Outcome> {
        // Joining an empty path puts a separator at the end of the root.
        let root = self.job.course.checkout.path("").display().to_string();
        let executable = self.executables.get(program).context("it was not built")?;
        let mut command = Command::new(executable);
        for argument in arguments {
            if argument.starts_with("crates/") || argument.starts_with("lessons/") {
                command.arg(format!("{root}{argument}"));
            } else {
                command.arg(argument);
            }
        }
        let mut outcome = self.run_to_end(command.current_dir(folder))?;
        // A path in the output must not depend on where the checkout is.
        outcome.printed = outcome.printed.replace(&root, "");
        Ok(outcome)
    }

    /// Runs `command` until it ends. If it outlasts the job's time-out, it is killed, and that is
    /// an error.
    pub fn run_to_end(&self, command: &mut Command) -> Result<Outcome> {
        // Files, unlike pipes, never fill up and need no thread to drain them.
        let stdout = NamedTempFile::new()?;
        let stderr = NamedTempFile::new()?;
        let mut child = command
            .env("NO_COLOR", "1")
            .stdin(Stdio::null())
            .stdout(stdout.reopen()?)
            .stderr(stderr.reopen()?)
            .spawn()
            .with_context(|| format!("cannot start {}", command.get_program().display()))?;

        let timeout = self.job.options.timeout;
        let Some(status) = child.wait_timeout(timeout)? else {
            child.kill()?;
            child.wait()?;
            bail!("it was stopped after {timeout:?}: if it needs longer, raise `--timeout`");
        };
        let printed = fs::read_to_string(&stdout)? + &fs::read_to_string(&stderr)?;
        Ok(Outcome { status, printed })
    }
}
