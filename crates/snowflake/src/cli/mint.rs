//! `mint`: prints new ids. One thread mints and another prints. If the output is blocked, by a
//! pager for example, the minting thread can then free its node for other processes.

use std::io::{self, IsTerminal, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::thread;

use anyhow::{Context, Result};
use lesson_io::parse_count;
use lesson_server::cli::ServerArgs;
use snowflake::{Generator, GeneratorError, NodeLock, Snowflake, SystemClock};

use super::options::PrintedIds;

/// A batch is one tick's ids, or this many if a tick has more.
const MAX_BATCH: u64 = 4096;
/// How many batches may wait to be printed.
const BACKLOG: usize = 64;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("source").args(["node", "url"]).required(true))]
pub struct Options {
    /// A node number that no other machine or container uses (to lease one instead, use --url)
    #[arg(long, value_name = "N", value_parser = parse_count)]
    node: Option<u64>,
    /// How many ids to print
    #[arg(long, value_name = "N", value_parser = parse_count, default_value = "1")]
    count: u64,
    /// Where the node's state is kept [default: snowflake-ids in your state folder]
    #[arg(long, value_name = "DIR", conflicts_with = "url")]
    state_dir: Option<PathBuf>,
    #[command(flatten)]
    server: ServerArgs,
    /// The nodes that may be leased, such as 512-1023 [default: all]
    #[arg(long, value_name = "FIRST-LAST", value_parser = parse_range, conflicts_with = "node")]
    node_range: Option<RangeInclusive<u64>>,
    #[command(flatten)]
    ids: PrintedIds,
}

/// Reads two nodes with a dash between them.
fn parse_range(text: &str) -> Result<RangeInclusive<u64>> {
    let (first, last) = text
        .split_once('-')
        .context("expected two nodes, as in 512-1023")?;
    Ok(parse_count(first)?..=parse_count(last)?)
}

/// Mints the ids on this thread, and prints them on another.
pub fn run(options: &Options) -> Result<()> {
    let (to_printer, batches) = mpsc::sync_channel::<Vec<u8>>(BACKLOG);
    let printer = thread::spawn(move || -> io::Result<()> {
        for lines in batches {
            io::stdout().write_all(&lines)?;
        }
        Ok(())
    });
    let minted = mint(options, &to_printer);
    // Closing the channel lets the printer finish. Wait for it before reporting a minting error, so
    // that the ids minted before the error are still printed.
    drop(to_printer);
    // If printing failed, then so did sending, and the printer's error is the cause.
    printer.join().expect("printing does not panic")?;
    minted
}

/// Mints the ids in batches, and sends each batch to the printing thread as lines of text.
fn mint(options: &Options, to_printer: &SyncSender<Vec<u8>>) -> Result<()> {
    let batch_size = options.ids.layout().ids_per_tick().min(MAX_BATCH);
    let mut generator = open_generator(options)?;
    let mut remaining = options.count;
    while remaining > 0 {
        let count = remaining.min(batch_size);
        let mut batch = vec![Snowflake::default(); count.try_into()?];
        generator.fill(&mut batch)?;
        remaining -= count;

        match to_printer.try_send(options.ids.lines(&batch)?) {
            // The channel is full, so the program that reads our output has stalled. With `--node`,
            // drop the generator while we wait, so that other processes can use the node.
            Err(TrySendError::Full(lines)) if options.node.is_some() => {
                drop(generator);
                to_printer.send(lines)?;
                if remaining == 0 {
                    break;
                }
                generator = open_generator(options)?;
            }
            // With a lease, keep the generator while we wait. A new lease might give ids that are
            // smaller than the ones we have already printed.
            Err(TrySendError::Full(lines)) => to_printer.send(lines)?,
            outcome => outcome?,
        }
    }
    Ok(())
}

/// Leases a node from the server of `--url`, or else locks the node of `--node`.
fn open_generator(options: &Options) -> Result<Generator> {
    let layout = options.ids.layout();
    if let Some(address) = options.server.address()? {
        let generator = match options.node_range.clone() {
            Some(nodes) => Generator::lease_among(layout, nodes, &address, SystemClock)?,
            None => Generator::lease(layout, &address)?,
        };
        return Ok(generator);
    }

    let node = options.node.context("give --node or --url")?;
    let state_dir = state_dir(options)?;
    let lock = match NodeLock::try_acquire(layout, node, &state_dir) {
        Err(GeneratorError::Busy { .. }) => {
            // The node is in use. Tell the user, if one is watching, and wait until it is free.
            if io::stderr().is_terminal() {
                eprintln!("waiting for another process to free node {node}");
            }
            NodeLock::acquire(layout, node, state_dir)?
        }
        outcome => outcome?,
    };
    Ok(Generator::new(lock, SystemClock))
}

/// The folder of `--state-dir`, or else `snowflake-ids` in the user's own folder for such files.
fn state_dir(options: &Options) -> Result<PathBuf> {
    if let Some(dir) = &options.state_dir {
        return Ok(dir.clone());
    }
    // Only Linux has a standard folder for state. Other systems use the folder for local data.
    let user_dir = dirs::state_dir()
        .or_else(dirs::data_local_dir)
        .context("cannot find your state folder: give --state-dir")?;
    Ok(user_dir.join("snowflake-ids"))
}
