//! The commands that a page shows with a `run` mark.

use std::mem;

use anyhow::{Result, bail, ensure};

use super::block::Block;
use super::mark::RunMark;
use crate::text::{Span, is_blank};

/// The server that a reader starts, to follow the lessons.
pub const SERVER: &str = "127.0.0.1:6390";
/// How `redis-cli` asks for a command to that server.
pub const PROMPT: &str = "127.0.0.1:6390> ";

const TOO_MANY_COMMANDS: &str = "give each command a block of its own";

/// A command that has a snapshot, or a transcript: a series of commands typed into `redis-cli`.
#[derive(Debug, Clone, Default)]
pub struct ShownCommand {
    /// The inline code or the body of the block that holds the command.
    pub span: Span,
    /// The command's mark.
    pub mark: RunMark,
    /// The command on one line. A transcript has a line for each command.
    pub command: String,
    /// The index of the page's block that shows the output, if any does.
    pub output_block: Option<usize>,
    /// What stands before the output in that block: in a `console` block, the prompt and command.
    pub before_output: String,
    /// The output as the page has it, or nothing if the page has only a part. A transcript's output
    /// holds its commands too.
    pub output: String,
}

impl ShownCommand {
    /// Whether the commands are typed into `redis-cli`.
    pub fn is_transcript(&self) -> bool {
        self.output.starts_with(PROMPT)
    }

    /// Whether the command talks to the server that all the blocks of its page share.
    pub fn uses_page_server(&self) -> bool {
        self.is_transcript() || self.command.contains(SERVER)
    }

    /// Whether the command starts a server of its own, from the program in its `--server` option.
    pub fn starts_own_server(&self) -> bool {
        // In `--server 127.0.0.1:6390`, the option names the page's server and not a program.
        let mut words = self.command.split([' ', '=']);
        !self.uses_page_server() && words.any(|word| word == "--server")
    }

    /// Whether the command can only be run when verify is given a server.
    pub fn needs_server(&self) -> bool {
        self.uses_page_server() || self.starts_own_server()
    }

    /// Reads the command in the block at `index`, and finds the block that shows its output. `mark`
    /// is the block's `run` mark.
    pub(super) fn from_block(blocks: &mut [Block], index: usize, mark: RunMark) -> Result<Self> {
        let block = &blocks[index];
        let (command_lines, rest) = split_after_command(&block.content);
        let mut shown = Self {
            span: block.body.clone(),
            mark,
            command: join_continued_lines(command_lines.trim_start_matches("$ ")),
            output_block: Some(index),
            ..Self::default()
        };
        // Each piece is one `lines=` option, which chooses a part of the output.
        let shows_whole_output = block.excerpt.pieces.is_empty();

        match block.language.as_str() {
            "sh" => {
                ensure!(is_blank(rest), TOO_MANY_COMMANDS);
                // The output is in the next block. This call also moves the mark's `lines=` and
                // `cell=` options to that block, which is why `blocks` is mutable.
                shown.output_block = link_output_block(blocks, index);
            }
            "console" if block.content.starts_with(PROMPT) => {
                ensure!(
                    shows_whole_output,
                    "a transcript has no `lines=`: write `...`"
                );
                shown.command = commands_of_transcript(&block.content);
            }
            "console" if block.content.starts_with("$ ") => {
                ensure!(!has_second_command(&block.content), TOO_MANY_COMMANDS);
                shown.before_output = command_lines.into();
            }
            _ => bail!("`run` needs an `sh` block, or a `console` block that starts with a prompt"),
        }

        // The output is the rest of its block, after any prompt and command.
        if shows_whole_output && let Some(output_block) = shown.output_block {
            let output_start = shown.before_output.len();
            shown.output = blocks[output_block].content[output_start..].into();
        }
        Ok(shown)
    }
}

/// Finds the block that shows the output of an `sh` block. This is the next block, provided that it
/// is a `text` block with no mark. Moves the `sh` block's excerpt there, and returns the index.
fn link_output_block(blocks: &mut [Block], sh_index: usize) -> Option<usize> {
    let next_index = sh_index + 1;
    let next = blocks.get(next_index)?;
    if next.role.is_some() || next.language != "text" {
        return None;
    }
    blocks[next_index].excerpt = mem::take(&mut blocks[sh_index].excerpt);
    Some(next_index)
}

/// Returns the commands that follow the prompts of a transcript, one to a line.
fn commands_of_transcript(transcript: &str) -> String {
    let commands: Vec<_> = transcript
        .lines()
        .filter_map(|line| line.strip_prefix(PROMPT))
        .collect();
    commands.join("\n")
}

/// Whether a block that starts with a shell's prompt has another command further down. Blessing
/// would take that command for stale output, and erase it.
fn has_second_command(content: &str) -> bool {
    content.contains("\n$ cargo ") || content.contains(PROMPT)
}

/// Splits `content` after its first command, which goes on past any line that ends in a backslash.
fn split_after_command(content: &str) -> (&str, &str) {
    let mut length = 0;
    for line in content.split_inclusive('\n') {
        length += line.len();
        if !line.ends_with("\\\n") {
            break;
        }
    }
    content.split_at(length)
}

/// Puts a command on one line, without the backslashes that continued it.
fn join_continued_lines(command: &str) -> String {
    let lines: Vec<_> = command
        .lines()
        .map(|line| line.trim_end_matches('\\').trim())
        .collect();
    lines.join(" ")
}
