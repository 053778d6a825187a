//! A command's output, its snapshot and its block are the same.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail, ensure};

use super::documented::Documented;
use super::invocation::{self, Invocation};
use super::runner::{Outcome, Outcomes};
use super::{Failure, Scope, leeway};
use crate::cargo;
use crate::page::{Block, Claim, Page, Run};
use crate::snapshot::{self, Snapshot};

pub(super) struct Findings {
    pub failures: Vec<Failure>,
    /// The binaries that have a documented output.
    pub documented: Vec<String>,
    /// How they depart from it.
    pub departures: Vec<Failure>,
}

/// A block that shows a command.
struct Shown<'a> {
    page: &'a Page,
    block: &'a Block,
    run: &'a Run,
    invocation: Result<Invocation>,
}

pub(super) fn check(scope: &Scope<'_>) -> Result<Findings> {
    let programs = cargo::programs(scope.checkout)?;
    let documented = Documented::all(scope.checkout, &programs)?;

    let mut by_snapshot: BTreeMap<String, Vec<Shown<'_>>> = BTreeMap::new();
    for page in scope.all_pages {
        for block in &page.blocks {
            if let Some(Claim::Run(run)) = &block.claim {
                let invocation = Invocation::parse(&block.content, run, &programs);
                let sharers = by_snapshot.entry(Snapshot::file(&run.name)).or_default();
                sharers.push(Shown {
                    page,
                    block,
                    run,
                    invocation,
                });
            }
        }
    }
    let is_chosen =
        |shown: &&Shown<'_>| scope.pages.iter().any(|page| page.file == shown.page.file);
    let chosen = by_snapshot.values().flatten().filter(is_chosen);
    let invocations = chosen.filter_map(|shown| shown.invocation.as_ref().ok());
    let outcomes = Outcomes::gather(
        scope,
        invocations.chain(documented.iter().map(|d| &d.invocation)),
    )?;

    let mut failures = Vec::new();
    for sharers in by_snapshot.values() {
        for shown in sharers.iter().filter(is_chosen) {
            match shown.check(scope, &sharers[0], &outcomes) {
                Ok(stale) => failures.extend(stale),
                Err(error) => failures.push(Failure::on(shown.page, shown.block.body.start, error)),
            }
        }
    }
    if scope.is_whole() {
        let files = scope.checkout.files(snapshot::FOLDER)?;
        let orphans = files.iter().filter(|file| !by_snapshot.contains_key(*file));
        failures.extend(
            orphans.map(|file| Failure::new(file, 1, "no page shows this snapshot: delete it")),
        );
    }
    Ok(Findings {
        failures,
        documented: documented
            .iter()
            .map(|d| d.invocation.program.name.clone())
            .collect(),
        departures: documented
            .iter()
            .filter_map(|d| d.check(&outcomes))
            .collect(),
    })
}

impl Shown<'_> {
    /// Returns what is stale. An error is a fault that blessing cannot mend.
    /// `first` is the first block of the course that names the same snapshot.
    fn check(
        &self,
        scope: &Scope<'_>,
        first: &Self,
        outcomes: &Outcomes<'_>,
    ) -> Result<Vec<Failure>> {
        let invocation = self
            .invocation
            .as_ref()
            .map_err(|error| anyhow!("{error:#}"))?;
        ensure!(
            first
                .invocation
                .as_ref()
                .is_ok_and(|theirs| theirs == invocation)
                && first.run == self.run,
            "{}:{} gives the name `{}` to a different command or mark",
            first.page.file,
            first.page.line(first.block.body.start),
            self.run.name
        );
        let command = invocation::command(&first.block.content);
        let stored = Snapshot::read(scope.checkout, &self.run.name).ok();
        let stored = stored.filter(|stored| stored.command == command);

        let mut stale = Vec::new();
        let output = match (outcomes.of(invocation), stored) {
            (Some(Err(error)), _) => bail!("{error:#}"),
            (Some(Ok(outcome)), stored) => {
                self.check_status(outcome)?;
                for (written, text) in self.run.writes.iter().zip(&outcome.written) {
                    let text = as_lines(text.as_ref().map_err(|error| anyhow!("{error:#}"))?);
                    let message = format!("this is not what `{command}` writes");
                    stale.extend(Failure::unless_file_is(
                        scope.checkout,
                        &written.file,
                        &text,
                        &message,
                    ));
                }
                let printed = as_lines(&outcome.printed);
                leeway::check_labels(&self.run.leeway, &printed)?;
                // Output within the leeway leaves the snapshot alone, so that it suits every server.
                let stored = stored.map(|stored| stored.output);
                stored
                    .filter(|stored| leeway::allows(&self.run.leeway, stored, &printed))
                    .unwrap_or(printed)
            }
            (None, Some(stored)) => stored.output,
            (None, None) => bail!(
                "this command has no snapshot, and needs a server to make one: \
                 run `cargo xtask verify --bless --server redis-server`"
            ),
        };

        let (source, beyond) = match (outcomes.of(invocation), self.run.leeway.is_empty()) {
            (None, _) => ("its snapshot holds", ""),
            (Some(_), true) => ("the command prints", ""),
            (Some(_), false) => ("the command prints", ", even with the mark's leeway"),
        };
        let content = invocation::command_lines(&self.block.content).to_owned() + &output;
        let message = format!("this block is not what {source}");
        stale.extend(Failure::unless_block_is(
            self.page, self.block, &content, &message,
        ));

        let message = format!("this snapshot is not what `{command}` prints{beyond}");
        let text = Snapshot { command, output }.to_text();
        stale.extend(Failure::unless_file_is(
            scope.checkout,
            &Snapshot::file(&self.run.name),
            &text,
            &message,
        ));
        Ok(stale)
    }

    fn check_status(
        &self,
        Outcome {
            status, printed, ..
        }: &Outcome,
    ) -> Result<()> {
        /// The exit code of a Rust program that panics.
        const PANIC: i32 = 101;
        match (status.code(), self.run.fails) {
            (None | Some(PANIC), _) => bail!("the command crashed ({status}):\n{printed}"),
            (Some(0), true) => bail!("the mark says `fails`, but the command succeeded"),
            (Some(0), false) | (Some(_), true) => Ok(()),
            (Some(_), false) => bail!(
                "the command failed ({status}), and its mark does not say `fails`:\n{printed}"
            ),
        }
    }
}

/// Text as the checkout's files are read: each line ends in `\n`.
fn as_lines(text: &str) -> String {
    text.lines().flat_map(|line| [line, "\n"]).collect()
}
