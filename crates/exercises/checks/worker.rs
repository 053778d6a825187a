//! The tests of lesson 6's steps.

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use exercises::check::{Server, expect, run, unwrap};

use super::{Entry, Event, Handler, JobResult, Worker, send_again};

/// An empty list of ids.
const NONE: [&str; 0] = [];

/// The worker's `stop`. A handler sets it when the worker is idle, which happens only in `run`.
static STOP: AtomicBool = AtomicBool::new(false);

/// A handler that records what it is given, and asks the worker to stop once it is idle.
struct Recorder<'a> {
    server: &'a Server,
    handled: Vec<String>,
    events: Vec<String>,
}

fn recorder(server: &Server) -> Recorder<'_> {
    Recorder {
        server,
        handled: Vec::new(),
        events: Vec::new(),
    }
}

impl Handler for Recorder<'_> {
    /// The job fails if a case has set the key `failing` to the entry's id.
    fn handle(&mut self, entry: &Entry) -> JobResult {
        let id = entry.id.to_string();
        assert!(
            pending(self.server).contains(&id),
            "{id} is not pending when its job starts"
        );
        self.handled.push(id.clone());
        let failing_id: Option<String> = self.server.query("GET failing");
        JobResult::from_success(failing_id != Some(id))
    }

    fn notice(&mut self, event: Event) {
        match event {
            Event::Idle => STOP.store(true, Ordering::Relaxed),
            Event::SetAside(id) => self.events.push(format!("SetAside {id}")),
            Event::Trimmed(id) => self.events.push(format!("Trimmed {id}")),
        }
    }
}

/// Makes a `JobResult`, whichever type that is in the learner's file. It was a `bool` in release
/// 0.2.0, and is a `Result` today.
trait FromSuccess {
    fn from_success(succeeded: bool) -> Self;
}

impl FromSuccess for bool {
    fn from_success(succeeded: bool) -> Self {
        succeeded
    }
}

impl FromSuccess for Result<(), Box<dyn Error>> {
    fn from_success(succeeded: bool) -> Self {
        if succeeded {
            Ok(())
        } else {
            Err("it failed".into())
        }
    }
}

fn new_worker() -> Worker {
    Worker::new("jobs", "mail", "me")
}

/// The ids that the group has pending.
fn pending(server: &Server) -> Vec<String> {
    // Each row holds an id, its consumer, its idle time and its number of deliveries.
    let pending: Vec<(String, String, u64, u64)> = server.query("XPENDING jobs mail - + 1000");
    pending.into_iter().map(|(id, ..)| id).collect()
}

/// Starts a case with `jobs` entries, all of which `consumer` has read and not acknowledged.
/// Returns those entries.
fn start_with_pending(server: &Server, name: &str, jobs: usize, consumer: &str) -> Vec<Entry> {
    server.case_after_reading(name, jobs, consumer, jobs);
    server.query("XRANGE jobs - +")
}

#[test]
#[ignore = "needs a server"]
fn crash() {
    let server = &Server::start();
    try_create_group(server);
    try_read_new(server);
    try_process(server);
    try_set_aside(server);
    try_claim_overdue(server);

    // The consumer "crashed" has read 150 of 300 jobs. One `XAUTOCLAIM` returns at most 100 entries
    // by default, so claiming them takes more than one call.
    server.case_after_reading("a crash with a batch in hand", 300, "crashed", 150);
    let mut worker = new_worker();
    worker.claim_after = Duration::ZERO;
    let handler = &mut recorder(server);
    unwrap(run!(worker.run(&mut server.connect(), handler, &STOP)));
    expect!("the jobs done" => handler.handled.len(), 300);
    expect!(pending(server), NONE);
    println!("result: A worker crashed with 150 of 300 jobs in hand, and yours finished them all.");
}

fn try_create_group(server: &Server) {
    let worker = new_worker();
    let connection = &mut server.connect();
    // The number after a case's name is how many jobs the stream starts with.
    server.case("no stream yet", 0);
    unwrap(run!(worker.create_group(connection)));

    server.case("jobs that came before the group", 1);
    unwrap(run!(worker.create_group(connection)));
    server.send("XREADGROUP GROUP mail me STREAMS jobs >");
    expect!(pending(server), ["1-0"]);

    start_with_pending(server, "a group that exists", 1, "other");
    unwrap(run!(worker.create_group(connection)));

    server.case("a key that is no stream", 0);
    server.send("SET jobs text");
    expect!(worker.create_group(connection).is_err(), true);
}

fn try_read_new(server: &Server) {
    let worker = new_worker();
    let connection = &mut server.connect();
    let count = |reply: redis::RedisResult<Vec<Entry>>| unwrap(reply).len();

    // The stream starts with 12 jobs, and a batch holds 10.
    server.case("more jobs than a batch", 12);
    server.send("XGROUP CREATE jobs mail 0");
    // `expect!` applies its last argument, `count`, to the reply before it compares.
    expect!(worker.read_new(connection), 10, count);
    let mine: Vec<redis::Value> = server.query("XPENDING jobs mail - + 100 me");
    expect!("this worker has them pending" => mine.len() == 10, true);
    expect!(worker.read_new(connection), 2, count);

    start_with_pending(server, "no new job", 1, "other");
    let start = Instant::now();
    expect!(worker.read_new(connection), 0, count);
    // A read blocks for 500 ms. The check allows some slack.
    expect!("it waited" => start.elapsed().as_millis() >= 400, true);
}

/// Gives the entries to `process`, and returns the ids of the jobs that it tried.
fn process(server: &Server, entries: &[Entry]) -> Vec<String> {
    let mut handler = recorder(server);
    println!("worker.process(connection, handler, entries)");
    unwrap(new_worker().process(&mut server.connect(), &mut handler, entries));
    handler.handled
}

fn try_process(server: &Server) {
    let jobs = start_with_pending(server, "three jobs, of which the second fails", 3, "me");
    // The test's handler fails the job whose id is stored in the key `failing`.
    server.send("SET failing 2-0");
    let tried = process(server, &jobs);
    expect!("the jobs tried" => tried, ["1-0", "2-0", "3-0"]);
    expect!(pending(server), ["2-0"]);

    // A learner may collect the ids and send one `XACK`. Here there is no id to send, and an `XACK`
    // with no ids is an error.
    let jobs = start_with_pending(server, "one job, which fails", 1, "me");
    server.send("SET failing 1-0");
    process(server, &jobs);
}

fn try_set_aside(server: &Server) {
    let worker = new_worker();
    let connection = &mut server.connect();
    let job = &start_with_pending(server, "setting a job aside", 1, "me")[0];
    // The dead-letter stream already holds a higher id than the job's `1-0`, so the copy must get a
    // new id. The copy will be the second dead letter.
    server.send("XADD jobs:mail:dead 9-0 n 9");
    unwrap(run!(worker.set_aside(connection, job)));
    let letters = server.contents("jobs:mail:dead");
    let has_copy = letters.len() == 2 && letters[1].contains("n 1");
    expect!("{letters:?} has the job" => has_copy, true);
    expect!(pending(server), NONE);

    start_with_pending(server, "a copy that cannot be made", 1, "me");
    // While the key holds a string, the server refuses any `XADD` to it.
    server.send("SET jobs:mail:dead text");
    _ = run!(worker.set_aside(connection, job));
    expect!(pending(server), ["1-0"]);
}

/// Calls `claim_overdue` once, on a worker that claims after `seconds` and gives each job three
/// deliveries. Returns the handler, which has recorded what happened.
fn claim(server: &Server, seconds: u64) -> Recorder<'_> {
    let mut worker = new_worker();
    worker.claim_after = Duration::from_secs(seconds);
    worker.max_deliveries = 3;
    let mut handler = recorder(server);
    println!("claim_overdue, with claim_after {seconds} s and max_deliveries 3");
    unwrap(worker.claim_overdue(&mut server.connect(), &mut handler, &STOP));
    handler
}

fn try_claim_overdue(server: &Server) {
    // The number in `start_with_pending` is how many jobs are pending. The number in `claim` is how
    // many seconds a job must have waited before it is claimed.
    start_with_pending(server, "a job that has waited ten seconds", 1, "other");
    // `IDLE 10000` makes the job look as if it had waited for ten seconds.
    server.send("XCLAIM jobs mail other 0 1-0 IDLE 10000");
    // `expect!` prints its label, and then `claim` prints the rest of the phrase. So the learner
    // reads "the jobs done by claim_overdue, with claim_after 3600 s …". The labels below that end
    // in "by" or "of" are completed in the same way.
    expect!("the jobs done by" => claim(server, 3600).handled, NONE);

    start_with_pending(server, "three overdue jobs", 3, "crashed");
    expect!("the jobs done by" => claim(server, 0).handled, ["1-0", "2-0", "3-0"]);
    expect!(pending(server), NONE);

    start_with_pending(server, "a worker that is asked to stop", 3, "crashed");
    STOP.store(true, Ordering::Relaxed);
    let jobs_done = claim(server, 0).handled.len();
    expect!("it does at most one job" => jobs_done <= 1, true);
    STOP.store(false, Ordering::Relaxed);

    // An `XAUTOCLAIM` with `COUNT 1` looks at no more than ten pending entries. Only the fifteenth
    // job is overdue here, so the worker must follow the cursor and ask again.
    start_with_pending(server, "an overdue job behind many others", 15, "other");
    // `IDLE 7200000` makes the last job look as if it had waited for two hours.
    server.send("XCLAIM jobs mail crashed 0 15-0 IDLE 7200000 JUSTID");
    expect!("the jobs done by" => claim(server, 3600).handled, ["15-0"]);

    start_with_pending(server, "a job that was trimmed while pending", 2, "crashed");
    server.send("XTRIM jobs MAXLEN 1");
    expect!("the events of" => claim(server, 0).events, ["Trimmed 1-0"]);

    // A job gets three deliveries. The crashed worker had the first, so the next two claims try the
    // job, and the claim after those sets it aside.
    start_with_pending(server, "a job that always fails", 1, "crashed");
    // The test's handler fails the job whose id is stored in the key `failing`.
    server.send("SET failing 1-0");
    for _ in 0..2 {
        expect!("the jobs tried by" => claim(server, 0).handled, ["1-0"]);
    }
    let handler = claim(server, 0);
    expect!("the jobs tried" => handler.handled, NONE);
    expect!("the events" => handler.events, ["SetAside 1-0"]);
    expect!(pending(server), NONE);
}

#[test]
#[ignore = "needs a server"]
fn dead_letters() {
    let server = &Server::start();
    let connection = &mut server.connect();
    let mut worker = new_worker();
    // The number after each case's name is how many entries the stream `jobs` starts with. Their
    // fields are `n 1`, `n 2` and so on.
    let job = &start_with_pending(server, "a dead letter names its original", 1, "me")[0];
    unwrap(run!(worker.set_aside(connection, job)));
    expect!(server.contents("jobs:mail:dead"), ["n 1 original-id 1-0"]);

    server.case("no dead letters", 1);
    expect!(send_again(&worker, connection), 0, unwrap);

    server.case("two dead letters", 2);
    server.send("XADD jobs:mail:dead 8-0 n 2 original-id 2-0");
    server.send("XADD jobs:mail:dead 9-0 n 1 original-id 1-0");
    expect!(send_again(&worker, connection), 2, unwrap);
    // The two original jobs come first, and then the two that were sent again.
    expect!(server.contents("jobs"), ["n 1", "n 2", "n 2", "n 1"]);
    expect!(server.contents("jobs:mail:dead"), NONE);

    server.case("a stream that refuses the job", 0);
    // While the key `jobs` holds a string, the server refuses any `XADD` to it.
    server.send("SET jobs text");
    server.send("XADD jobs:mail:dead 8-0 n 2 original-id 2-0");
    expect!(send_again(&worker, connection).is_err(), true);
    expect!(server.contents("jobs:mail:dead").len(), 1);

    // This case makes `jobs` its own dead-letter stream. Every job that is sent again then becomes
    // a new dead letter, just as if it had failed again at once.
    server.case("a new dead letter arrives meanwhile", 1);
    println!("(here each job that is sent again is at once a new dead letter)");
    run!(worker.dead_letters = "jobs".to_owned());
    expect!(send_again(&worker, connection), 1, unwrap);
    expect!(server.contents("jobs"), ["n 1"]);
}
