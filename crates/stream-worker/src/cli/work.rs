//! `stream-worker work`: a [`Worker`] whose job is to charge fines.

use std::io::{Write, stdout};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{process, thread};

use lesson_io::{parse_count_in, parse_duration};
use lesson_server::{Address, Cluster, ServerError};
use redis::{RedisError, cmd, streams::StreamPendingReply};
use stream_worker::{
    Entry, Event, Failure, Fine, Handler, PATIENCE, PAUSE, Server, Worker, is_temporary,
};

use super::Target;

const GROUP: &str = "billing";

/// The end of the dead-letter stream's key.
const DEAD_SUFFIX: &str = ":billing:dead";

/// Set by Ctrl-C, or by `--until-done`, to stop the worker once its current batch is done.
static STOP: AtomicBool = AtomicBool::new(false);

#[derive(Debug, clap::Args)]
pub struct Options {
    #[command(flatten)]
    target: Target,

    /// This worker's name as a consumer [default: worker- and its process id]
    #[arg(long, default_value_t = format!("worker-{}", process::id()), hide_default_value = true)]
    name: String,

    /// The most new entries to read at once
    #[arg(long, value_name = "N", default_value = "50", value_parser = |text: &str| parse_count_in(text, 1..=10_000))]
    batch_size: u64,

    /// How long an entry stays pending before this worker claims it
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = parse_duration)]
    claim_after: Duration,

    /// Stops once no entry is unread or pending
    #[arg(long)]
    until_done: bool,

    /// Crashes after charging so many fines, before it acknowledges their batch
    #[arg(long, value_name = "N", value_parser = |text: &str| parse_count_in(text, 1..=u64::MAX))]
    crash_after: Option<u64>,
}

/// Starts a worker that charges fines, and waits until it stops.
pub fn run(options: &Options) -> anyhow::Result<()> {
    let key = &options.target.key;
    let address = options.target.checked_address()?;
    let is_cluster = Cluster::connect(&address)?.is_clustered();
    // On a cluster, the keys that we write must be on the same node as the stream. If a key has a
    // part in braces, only that part decides its node: `{fines}:charged` is on the same node as
    // `fines`. So we add braces, unless the key has its own. In `format!`, `{{` gives one brace.
    let prefix = if is_cluster && !key.contains('}') {
        format!("{{{key}}}")
    } else {
        key.clone()
    };

    let dead_letters = format!("{prefix}{DEAD_SUFFIX}");
    let billing = Billing {
        options,
        prefix,
        charged: 0,
        last_answer: Instant::now(),
    };
    let mut worker = Worker::new(key, GROUP, &options.name, billing);
    worker.dead_letters = dead_letters;
    worker.batch_size = options.batch_size.try_into()?;
    worker.claim_after = options.claim_after;

    ctrlc::set_handler(|| STOP.store(true, Ordering::Relaxed))?;
    // Ctrl-C sends a signal to the main thread. If that thread were reading from the server, the
    // signal would make the read fail. So the worker runs on another thread.
    thread::scope(|scope| {
        let thread = scope.spawn(|| keep_running(worker, address));
        thread.join().expect("the worker does not panic")
    })
}

/// Runs the worker until it is told to stop. Whenever the server restarts or fails over, this
/// function connects again and restarts the worker.
fn keep_running(mut worker: Worker<Billing>, mut address: Address) -> anyhow::Result<()> {
    while let Err(error) = connect_and_run(&mut worker, &mut address) {
        // Only a `RedisError` is worth another try. For any other error, such as a closed stdout,
        // `downcast` fails, and the `?` returns that error to end the program.
        let error: RedisError = error.downcast()?;
        let has_waited_enough = worker.handler.last_answer.elapsed() > PATIENCE;
        if has_waited_enough || !is_temporary(&error) || STOP.load(Ordering::Relaxed) {
            return Err(ServerError::from(error).into());
        }
        thread::sleep(PAUSE);
    }
    Ok(())
}

/// Opens a new connection, and runs the worker on it until the worker stops or fails.
fn connect_and_run(worker: &mut Worker<Billing>, address: &mut Address) -> anyhow::Result<()> {
    let mut server = worker.handler.options.target.connect(address)?;
    worker.run(&mut server, &STOP)
}

/// The handler, which charges each fine and prints what happened.
struct Billing<'a> {
    options: &'a Options,
    /// The prefix of the keys that the worker writes, such as `fines` in `fines:balances`.
    prefix: String,
    /// How many fines this worker has charged.
    charged: u64,
    /// When the server last answered. The worker gives up on a server that stays away too long.
    last_answer: Instant,
}

impl Handler for Billing<'_> {
    type Error = anyhow::Error;

    fn handle(&mut self, server: &mut Server, entry: &Entry) -> Result<(), Failure<Self::Error>> {
        match Fine::try_from(entry) {
            Ok(fine) => self.charge(server, fine).map_err(Failure::Other),
            Err(cause) => {
                // The entry is not a valid fine, so we print the cause and return `BadEntry`. The
                // printing can fail too. That is not the entry's fault, so it is `Failure::Other`.
                writeln!(stdout(), "entry {} failed: {cause}", entry.id)
                    .map_err(|error| Failure::Other(error.into()))?;
                Err(Failure::BadEntry(cause.to_string()))
            }
        }
    }

    fn notice(&mut self, server: &mut Server, event: Event) -> anyhow::Result<()> {
        // Every event follows a reply from the server, so the server is still answering.
        self.last_answer = Instant::now();
        let prefix = &self.prefix;
        match event {
            Event::SetAside(id) => {
                writeln!(stdout(), "entry {id} set aside in {prefix}{DEAD_SUFFIX}")?;
            }
            Event::Trimmed(id) => writeln!(stdout(), "entry {id} was trimmed while pending")?,
            // `Idle` means that every entry has been read. If they have all been acknowledged too,
            // the work is done.
            Event::Idle if self.options.until_done => {
                let key = &self.options.target.key;
                let pending: StreamPendingReply =
                    cmd("XPENDING").arg((key, GROUP)).query(server)?;
                if pending.count() == 0 {
                    STOP.store(true, Ordering::Relaxed);
                }
            }
            Event::Idle => {}
        }
        Ok(())
    }
}

impl Billing<'_> {
    /// Charges the fine, and prints the result. If `--crash-after` fines have now been charged, it
    /// ends the process before the entry is acknowledged.
    fn charge(&mut self, server: &mut Server, fine: Fine) -> anyhow::Result<()> {
        let Fine { reader, cents, .. } = fine;
        let is_new = fine.charge(server, &self.prefix)?;
        self.last_answer = Instant::now();
        if is_new {
            self.charged += 1;
            writeln!(stdout(), "reader {reader}: charged {cents} cents")?;
        } else {
            writeln!(stdout(), "reader {reader}: already charged")?;
        }
        if self.options.crash_after == Some(self.charged) {
            writeln!(stdout(), "crashing, as asked")?;
            process::exit(1);
        }
        Ok(())
    }
}
