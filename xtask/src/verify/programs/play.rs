//! Runs the commands that the pages show.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::{fs, thread};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use tempfile::TempDir;

use super::invocation::Invocation;
use super::runner::{Outcome, Runner};
use super::server::Server;
use crate::cargo::{Target, Workspace};
use crate::course::tidy;
use crate::page::{Page, RunMark, ShownCommand};
use crate::verify::job::Job;

/// The exit code of a Rust program that panics.
const PANIC: i32 = 101;

/// A command of a page, and what came of running it.
pub(super) struct Attempt<'a> {
    pub page: &'a Page,
    pub shown: &'a ShownCommand,
    pub result: Result<Played>,
}

/// What a command that succeeded has produced.
pub(super) struct Played {
    pub printed: String,
    /// For each file that the command wrote: the path of the course's copy, and the new text.
    pub written: Vec<(String, String)>,
}

/// Commands that must run in order. All the commands that share a page's server form one batch.
/// Every other command is a batch of its own.
struct Batch<'a> {
    page: &'a Page,
    commands: Vec<&'a ShownCommand>,
}

/// Sorts the commands that the job runs into batches.
fn batches<'a>(job: &Job<'a>) -> Vec<Batch<'a>> {
    let mut batches = Vec::new();
    // Several pages may show the same command under one name, which then runs only once.
    let mut names_seen = BTreeSet::new();
    for &page in &job.pages {
        let mut commands = Vec::new();
        for shown in page.commands.iter().filter(|shown| job.runs(shown)) {
            if shown.uses_page_server() {
                commands.push(shown);
            } else if !names_seen.contains(&shown.mark.name) {
                names_seen.insert(&shown.mark.name);
                batches.push(Batch {
                    page,
                    commands: vec![shown],
                });
            }
        }
        if !commands.is_empty() {
            batches.push(Batch { page, commands });
        }
    }
    batches
}

/// The programs that [`play`] needs.
pub(super) fn programs<'a>(job: &Job<'_>, workspace: &'a Workspace) -> BTreeSet<&'a Target> {
    let mut programs = BTreeSet::new();
    for shown in batches(job).into_iter().flat_map(|batch| batch.commands) {
        // A command that does not parse is skipped. Either it is a `redis-cli` transcript, which
        // needs no program of ours, or it is malformed, which is reported when it is played.
        if let Ok(invocation) = Invocation::parse(&shown.command, workspace) {
            programs.insert(invocation.program);
        }
    }
    programs
}

/// Runs the job's commands, on every core. A terminal is shown which one has started last.
pub(super) fn play<'a>(runner: &Runner<'a>) -> Vec<Attempt<'a>> {
    let attempts = batches(runner.job)
        .par_iter()
        .inspect(|batch| show_progress(&format!("running {}", batch.commands[0].mark.name)))
        .flat_map(|batch| play_batch(runner, batch))
        .collect();
    show_progress("");
    attempts
}

/// Writes `text` over the last line of the terminal, if there is a terminal.
fn show_progress(text: &str) {
    if io::stderr().is_terminal() {
        eprint!("{text:60}\r");
    }
}

/// Runs the commands of one batch in a new sandbox, and pairs each command with its result.
fn play_batch<'a>(runner: &Runner<'_>, batch: &Batch<'a>) -> Vec<Attempt<'a>> {
    let results = match Sandbox::new(runner, batch) {
        Ok(sandbox) => sandbox.play_all(&batch.commands),
        // An error such as a server that does not start is reported once, at the first command.
        Err(error) => vec![Err(error)],
    };
    let mut attempts = Vec::new();
    for (shown, result) in batch.commands.iter().zip(results) {
        attempts.push(Attempt {
            page: batch.page,
            shown,
            result,
        });
    }
    attempts
}

/// Where a batch is played: a scratch folder and, if the batch needs one, an empty server.
struct Sandbox<'a> {
    runner: &'a Runner<'a>,
    folder: TempDir,
    server: Option<Server<'a>>,
}

impl<'a> Sandbox<'a> {
    fn new(runner: &'a Runner<'a>, batch: &Batch<'a>) -> Result<Self> {
        // Either all the commands of a batch use the page's server, or none does.
        let needs_server = batch.commands[0].uses_page_server();
        let server = match &runner.job.options.server {
            Some(program) if needs_server => Some(Server::start(runner, program, batch.page)?),
            _ => None,
        };
        Ok(Self {
            runner,
            folder: tempfile::tempdir()?,
            server,
        })
    }

    /// Plays the commands in order, and returns a result for each.
    fn play_all(&self, commands: &[&ShownCommand]) -> Vec<Result<Played>> {
        let mut results = Vec::new();
        // A turn of the loop plays one command or two. Each adds one result, so `results.len()` is
        // the index of the next command.
        while results.len() < commands.len() {
            let remaining = &commands[results.len()..];
            if let [blocking, waking, ..] = remaining
                && blocking.mark.background
                && let Some(server) = &self.server
            {
                results.extend(self.play_blocking_pair(server, blocking, waking));
            } else {
                results.push(self.play(remaining[0]));
            }
        }
        results
    }

    /// Plays a command that waits, such as `XREAD BLOCK`, together with the command that wakes it.
    /// `blocking` runs on another thread. Once the server has blocked it, `waking` runs on this
    /// one.
    fn play_blocking_pair(
        &self,
        server: &Server<'_>,
        blocking: &ShownCommand,
        waking: &ShownCommand,
    ) -> [Result<Played>; 2] {
        thread::scope(|scope| {
            let background = scope.spawn(|| self.play(blocking));
            while !background.is_finished() && !server.has_blocked_client() {
                thread::yield_now();
            }
            let waking_result = self.play(waking);
            let blocking_result = background
                .join()
                .expect("the background thread does not panic");
            [blocking_result, waking_result]
        })
    }

    /// Plays one command or transcript, and reads the files that it should have written.
    fn play(&self, shown: &ShownCommand) -> Result<Played> {
        thread::sleep(shown.mark.wait);
        let printed = match &self.server {
            None => self.run_program(&shown.command, &shown.mark)?,
            Some(server) if shown.is_transcript() => server.play_transcript(&shown.output)?,
            Some(server) => {
                let printed = self.run_program(&server.to_real(&shown.command), &shown.mark)?;
                server.program_output_to_page(&printed, self.expected_output(shown), &shown.mark)
            }
        };
        let mut written = Vec::new();
        for file in &shown.mark.writes {
            let text = fs::read_to_string(self.folder.path().join(&file.name))
                .with_context(|| format!("it did not write `{}`", file.name))?;
            written.push((file.copy.clone(), tidy(&text)));
        }
        Ok(Played {
            printed: tidy(&printed),
            written,
        })
    }

    /// Returns the output that `shown` is expected to print. This is the output on the page, unless
    /// the page shows only a part or none of it. Then it is the output in the snapshot.
    fn expected_output(&self, shown: &'a ShownCommand) -> &str {
        match self.runner.job.course.snapshot(shown) {
            Some(snapshot) if shown.output.is_empty() => &snapshot.output,
            _ => &shown.output,
        }
    }

    /// Runs a `cargo run` command, and returns what it prints. It must exit as its mark says.
    fn run_program(&self, command: &str, mark: &RunMark) -> Result<String> {
        let Invocation {
            program,
            mut arguments,
        } = Invocation::parse(command, self.runner.workspace)?;
        // The page says `--server redis-server`, but verify may have been given another server.
        if let Some(server) = &self.runner.job.options.server
            && let Some(index) = arguments.iter().position(|word| word == "--server")
            && let Some(value) = arguments.get_mut(index + 1)
        {
            *value = server.display().to_string();
        }

        let Outcome { status, printed } =
            self.runner
                .run_in(self.folder.path(), program, &arguments)?;
        match status.code() {
            None | Some(PANIC) => bail!("it crashed ({status}):\n{printed}"),
            Some(code) if mark.allows_exit_code(code) => Ok(printed),
            Some(code) => bail!("it exits with {code}, which its mark does not say:\n{printed}"),
        }
    }
}
