//! `stream-worker produce`: raises made-up fines.

use std::io::{Write, stdout};
use std::thread::sleep;
use std::time::Instant;

use anyhow::Context;
use lesson_io::{parse_count_in, thousands};
use lesson_server::ServerError;
use snowflake::{Generator, GeneratorError, Layout};
use stream_worker::{Fine, PATIENCE, PAUSE, Producer};

use super::Target;

/// The amounts of the made-up fines, in cents.
const AMOUNTS: [u32; 7] = [150, 50, 225, 100, 75, 300, 25];

#[derive(Debug, clap::Args)]
pub struct Options {
    #[command(flatten)]
    target: Target,

    /// How many fines to add
    #[arg(long, value_name = "N", default_value = "1", value_parser = |text: &str| parse_count_in(text, 1..=100_000_000))]
    count: u64,
}

/// Adds `--count` made-up fines to the stream, each with a new Snowflake as its id.
pub fn run(options: &Options) -> anyhow::Result<()> {
    let target = &options.target;
    let key = &target.key;
    let mut address = target.checked_address()?;
    let generator = wait_for_lease(|| Generator::lease(Layout::ECHOMQ, &address))?;
    let mut producer = Producer::new(|| target.connect(&mut address), key);

    for added in 0..options.count {
        let progress = || format!("stopped after adding {} to {key}", thousands(added));
        // We cycle through 100 made-up library readers, numbered from 418,301. We cycle through the
        // `AMOUNTS` in the same way.
        let fine = Fine {
            id: wait_for_lease(|| generator.next_id()).with_context(progress)?,
            reader: 418_301 + added % 100,
            cents: AMOUNTS[usize::try_from(added)? % AMOUNTS.len()],
        };
        // `ServerError` has clearer messages than the redis crate's error.
        producer
            .add(&fine.fields())
            .map_err(ServerError::from)
            .with_context(progress)?;
    }
    let count = thousands(options.count);
    writeln!(stdout(), "entries added to {key}: {count}")?;
    Ok(())
}

/// Calls `attempt`, and tries again while the server is unavailable, for up to [`PATIENCE`].
///
/// Each Snowflake generator puts its own unique number in its ids. It leases that number from the
/// server, which means that it borrows the number for a limited time. So both creating a generator
/// and making an id can fail while the server restarts.
fn wait_for_lease<T>(attempt: impl Fn() -> Result<T, GeneratorError>) -> Result<T, GeneratorError> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let outcome = attempt();
        let should_wait = match &outcome {
            Err(GeneratorError::Server(error)) => error.is_transient(),
            // A server that has just restarted answers, but leases nothing for a few seconds. The
            // generator may give up during those seconds.
            Err(GeneratorError::NoSpan(_)) => true,
            _ => false,
        };
        if !should_wait || Instant::now() >= deadline {
            return outcome;
        }
        sleep(PAUSE);
    }
}
