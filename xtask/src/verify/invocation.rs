//! Reads the command at the top of a `console` block.

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Parser;

use crate::cargo::Program;
use crate::page::{Run, Written};

/// Everything that decides what a command prints. Equal invocations run once.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Invocation {
    pub program: Program,
    pub arguments: Vec<String>,
    pub writes: Vec<Written>,
    pub needs_server: bool,
}

/// The part of `cargo run` that a page may use.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct CargoRun {
    #[arg(short, long)]
    package: Option<String>,
    #[arg(long, conflicts_with = "bin")]
    example: Option<String>,
    #[arg(long)]
    bin: Option<String>,
    #[arg(short, long = "release")]
    _release: bool,
    #[arg(short = 'q', long = "quiet")]
    _quiet: bool,
    #[arg(trailing_var_arg = true)]
    arguments: Vec<String>,
}

/// The lines of `content` that hold its command: the first, and any that a `\` continues.
pub(super) fn command_lines(content: &str) -> &str {
    let mut ends = content.match_indices('\n').map(|(index, _)| index);
    let end = ends.find(|&index| !content[..index].ends_with('\\'));
    end.map_or(content, |index| &content[..=index])
}

/// The command of a block on one line, without its prompt.
pub(super) fn command(content: &str) -> String {
    let lines = command_lines(content).lines();
    let parts: Vec<_> = lines
        .map(|line| line.trim_end_matches('\\').trim())
        .collect();
    parts.join(" ").trim_start_matches("$ ").to_owned()
}

impl Invocation {
    pub fn parse(content: &str, run: &Run, programs: &[Program]) -> Result<Self> {
        let shown = command_lines(content)
            .strip_prefix("$ cargo run ")
            .context("the block must start with `$ cargo run -p PACKAGE`")?;
        // Blessing would take a second command for stale output, and erase it.
        ensure!(
            !content.contains("\n$ cargo "),
            "the block has two commands: give each a block and a mark of its own"
        );
        let words = shlex::split(&shown.replace("\\\n", ""))
            .context("the command has an unclosed quotation mark")?;
        let cargo = CargoRun::try_parse_from(words).map_err(|error| {
            let error = error.to_string();
            let cause = error
                .lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            anyhow!("cannot read the command: {cause}; a program's own options go after `--`")
        })?;
        let program = cargo.program(programs)?.clone();
        // `--name=value` and `--name value` mean the same, and the second is easier to redirect.
        let is_redirected = |name: &str, value: &str| {
            (run.server && name == "--server") || run.writes.iter().any(|w| w.argument == value)
        };
        let split = cargo
            .arguments
            .iter()
            .flat_map(|word| match word.split_once('=') {
                Some((name, value)) if is_redirected(name, value) => vec![name, value],
                _ => vec![word.as_str()],
            });
        let arguments: Vec<String> = split.map(str::to_owned).collect();
        ensure!(
            !run.server || arguments.windows(2).any(|pair| pair[0] == "--server"),
            "the mark says `server`, but the command has no `--server PROGRAM`"
        );
        for Written { argument, .. } in &run.writes {
            ensure!(
                arguments.contains(argument),
                "the mark says that it writes `{argument}`, but the command has no such argument"
            );
        }
        Ok(Self {
            program,
            arguments,
            writes: run.writes.clone(),
            needs_server: run.server,
        })
    }
}

impl CargoRun {
    fn program<'a>(&self, programs: &'a [Program]) -> Result<&'a Program> {
        let name = self.example.as_ref().or(self.bin.as_ref());
        let mut matches = programs.iter().filter(|program| {
            program.is_example == self.example.is_some()
                && self
                    .package
                    .as_ref()
                    .is_none_or(|package| *package == program.package)
                && name.is_none_or(|name| *name == program.name)
        });
        match (matches.next(), matches.next()) {
            (Some(program), None) => Ok(program),
            (Some(_), Some(_)) => {
                bail!("the command could mean several programs: add `-p` or `--bin`")
            }
            (None, _) => {
                let wanted: Vec<_> = self
                    .package
                    .iter()
                    .chain(name)
                    .map(String::as_str)
                    .collect();
                bail!("the workspace has no program `{}`", wanted.join("/"))
            }
        }
    }
}
