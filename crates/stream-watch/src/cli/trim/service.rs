//! `trim` left running. It waits for what is missing, outlives failures, and logs what happens.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::ensure;
use serde_json::json;

use super::conditions::{self, Condition};
use super::log::Log;
use super::options::Trim;
use super::publisher::Publisher;
use super::text;
use crate::cli::session::{Session, Turns};
use crate::cli::stop;
use crate::server::fail_if_transient;
use crate::{Name, Status, Trimmer, Turn};

const DEFAULT_EVERY: Duration = Duration::from_secs(10);

/// Turns come this often after a failure, and also when there is a budget to hold.
const URGENT_EVERY: Duration = Duration::from_secs(1);

/// With a budget, the time between turns is at least this multiple of the time that a turn takes.
/// Trimming then keeps the server busy for at most a tenth of the time.
const REST_FACTOR: u32 = 10;

struct Service<'a> {
    args: &'a Trim,
    trimmer: Trimmer,
    session: Session,
    log: Log,
    publisher: Option<Publisher>,
    /// Whether any turn has succeeded. Until one has, a lasting error is taken to be a mistake in
    /// the command, and ends the service.
    has_worked: bool,
}

/// Takes turns until the schedule ends or a signal comes. With no schedule, it takes one turn.
pub fn run(args: &Trim, session: Session, worst: &mut Status) -> anyhow::Result<()> {
    let publisher = match args.listen {
        Some(socket) => Some(Publisher::start(socket, &session, args.budget)?),
        None => None,
    };
    let mut service = Service {
        args,
        trimmer: args.trimmer(),
        session,
        log: Log {
            format: args.format,
            ..Log::default()
        },
        publisher,
        has_worked: false,
    };
    // `Turns::start` takes the length of time for which to go on. With zero, there is only one
    // turn.
    let mut turns = if args.repeats() {
        Turns::start(args.schedule.until)
    } else {
        Turns::start(Some(Duration::ZERO))
    };

    let every = args.schedule.every.unwrap_or(DEFAULT_EVERY);
    while !stop::is_requested() {
        let start = Instant::now();
        let is_up = service.take_turn(worst)?;
        // After a failure, try again soon. With a budget, turns are frequent too, because the
        // streams can outgrow it between two turns. But the interval is then at least ten times as
        // long as the turn took, so that slow turns do not keep the server busy.
        let interval = if !is_up {
            URGENT_EVERY
        } else if args.budget.is_some() {
            URGENT_EVERY.max(start.elapsed() * REST_FACTOR)
        } else {
            every
        };
        // In every case, the wait is no longer than the interval that the user asked for.
        let has_next_turn = turns.wait(interval.min(every), |time| service.idle(time, is_up));
        if !has_next_turn {
            if !is_up {
                *worst = Status::Unknown.max(*worst);
            }
            return Ok(());
        }
    }
    // A signal is the normal way to stop. A supervisor such as systemd would take any exit code but
    // 0 to mean that the service had failed.
    *worst = Status::Ok;
    Ok(service.log.event("stopped", "by a signal", json!({}))?)
}

impl Service<'_> {
    /// Trims, logs and publishes. Returns whether every stream was trimmed as the options ask.
    fn take_turn(&mut self, worst: &mut Status) -> anyhow::Result<bool> {
        let mut turn = Turn::default();
        let outcome = self.session.run(|watcher, server| {
            let announce = |key: &Name, first| self.log.stream_event(key, text::cutting(first));
            self.trimmer.announced_turn(server, &mut turn, &announce)?;
            // A refusal such as READONLY means that the server is no longer the primary. Returning
            // it as an error makes the session connect again, which finds the new primary.
            fail_if_transient(&turn.refused)?;
            let address = server.first().address().to_string();
            let memory = watcher.memory(server)?;

            let mut all = vec![Condition::new("connected", address)];
            all.extend(conditions::of_memory(memory, self.args.budget, &turn));
            all.extend(conditions::of_streams(&turn));
            Ok(all)
        });

        // Even a turn that failed halfway may have removed entries.
        *worst = turn.status().max(*worst);
        self.log.changes(&turn, self.args.tense())?;
        // A missing stream counts as a failure only in a single run. A service just waits for the
        // stream to appear.
        if !self.args.repeats() && !turn.unmatched.is_empty() {
            *worst = Status::Unknown.max(*worst);
        }

        let is_up = outcome.is_ok() && turn.refused.is_empty() && turn.unavailable.is_empty();
        if stop::is_requested() {
            return Ok(is_up);
        }
        let conditions = match outcome {
            Ok(conditions) => {
                self.stop_for_a_mistake(&turn)?;
                conditions
            }
            Err(error) if error.is_transient() => {
                vec![Condition::new("waiting", error.to_string())]
            }
            // A lasting error ends the service only if no turn has ever worked. Otherwise the error
            // is logged, and the service goes on.
            Err(error) if self.has_worked => vec![Condition::new("error", error.to_string())],
            Err(error) => return Err(error.into()),
        };
        self.log.conditions(conditions)?;
        if let Some(publisher) = &mut self.publisher {
            publisher.publish(&mut self.session, &turn, is_up);
        }
        Ok(is_up)
    }

    /// Ends the service if its command looks wrong: before any turn has worked, the server refused
    /// a stream, or refused the `MEMORY USAGE` that the only limit depends on.
    fn stop_for_a_mistake(&mut self, turn: &Turn) -> anyhow::Result<()> {
        // A budget cannot work without `MEMORY USAGE`. If there is no cap either, nothing limits
        // the streams.
        let has_no_limit = turn.unavailable.contains_key("MEMORY USAGE") && self.args.cap.is_none();
        let is_mistake = has_no_limit || !turn.refused.is_empty();
        ensure!(
            self.has_worked || !is_mistake,
            text::refusals(turn).join("; ")
        );
        self.has_worked |= !turn.streams.is_empty();
        Ok(())
    }

    /// Waits between two turns. If metrics are being served, it takes quick looks at the streams
    /// while it waits.
    fn idle(&mut self, time: Duration, is_up: bool) {
        if self.publisher.is_some() && is_up {
            // An error here is ignored. If the problem lasts, the next turn will report it.
            let _ = self.session.idle(time);
        } else {
            sleep(time);
        }
    }
}
