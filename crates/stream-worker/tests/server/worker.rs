//! The worker as a library.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use redis::{Connection, RedisError, RedisResult, Value, cmd};
use stream_worker::{Entry, Event, Failure, Handler, Server, Worker};

use crate::{count, pending, send, start};

thread_local! {
    static STOP: AtomicBool = const { AtomicBool::new(false) };
}

fn set_stop(value: bool) {
    STOP.with(|stop| stop.store(value, Ordering::Relaxed));
}

/// Does what an entry's first value says, notes what happens, and stops when idle.
#[derive(Default)]
pub struct Log {
    words: Vec<String>,
    idle_turns_left: u32,
}

impl Handler for Log {
    type Error = RedisError;

    fn handle(&mut self, server: &mut Server, entry: &Entry) -> Result<(), Failure<RedisError>> {
        self.words.push(entry.id.to_string());
        match &entry.fields[0].1[..] {
            b"poison" => return Err(Failure::BadEntry("it is poison".to_owned())),
            b"outage" => return Err(Failure::Other(std::io::Error::other("down").into())),
            b"crash" => panic!("as asked"),
            b"hang-up" => send(server, "QUIT"),
            b"trim" => send(server, "XTRIM s MAXLEN 0"),
            b"slow" => thread::sleep(Duration::from_millis(300)),
            b"stop" => set_stop(true),
            _ => {}
        }
        Ok(())
    }

    fn notice(&mut self, _: &mut Server, event: Event) -> RedisResult<()> {
        match event {
            Event::SetAside(id) => self.words.push(format!("aside:{id}")),
            Event::Trimmed(id) => self.words.push(format!("trimmed:{id}")),
            Event::Idle if self.idle_turns_left > 0 => self.idle_turns_left -= 1,
            Event::Idle => set_stop(true),
        }
        Ok(())
    }
}

/// What the handler saw, and `stopped` if the run ended with an error.
pub fn run_until_idle(worker: &mut Worker<Log>, server: &mut Server) -> String {
    set_stop(false);
    let outcome = STOP.with(|stop| worker.run(server, stop));
    let mut words = std::mem::take(&mut worker.handler.words);
    words.extend(outcome.err().map(|_| "stopped".to_owned()));
    words.join(" ")
}

fn claiming_after(wait: Duration, stream: &str) -> Worker<Log> {
    let mut worker = Worker::new(stream, "g", "worker-1", Log::default());
    worker.claim_after = wait;
    worker
}

fn patient() -> Worker<Log> {
    claiming_after(Duration::from_secs(3_600), "s")
}

pub fn eager(stream: &str) -> Worker<Log> {
    claiming_after(Duration::ZERO, stream)
}

/// Adds entries from `1-0` on, and has a consumer read them all and never come back.
fn crash_with(server: &mut Connection, entries: u32, job: &str) {
    const SCRIPT: &str = "
        redis.call('XGROUP', 'CREATE', 's', 'g', 0, 'MKSTREAM')
        for ms = 1, tonumber(ARGV[1]) do
            redis.call('XADD', 's', ms, 'job', ARGV[2])
            if ms % 1000 == 0 or ms == tonumber(ARGV[1]) then
                redis.call('XREADGROUP', 'GROUP', 'g', 'crashed', 'STREAMS', 's', '>')
            end
        end";
    cmd("EVAL")
        .arg((SCRIPT, 0, entries, job))
        .exec(server)
        .unwrap();
}

/// A worker that reads up to ten entries at once, and claims none.
fn batching() -> Worker<Log> {
    let mut worker = patient();
    worker.batch_size = 10.try_into().unwrap();
    worker
}

/// Adds an entry for each job, from `1-0` on.
fn add(server: &mut Connection, jobs: &[&str]) {
    for (ms, job) in (1..).zip(jobs) {
        send::<()>(server, &format!("XADD s {ms}-0 job {job}"));
    }
}

fn consumers(server: &mut Connection) -> usize {
    send::<Vec<Value>>(server, "XINFO CONSUMERS s g").len()
}

fn dead_letter(server: &mut Connection) -> Vec<String> {
    let [dead]: [Entry; 1] = send(server, "XRANGE s:g:dead - +");
    dead.fields
        .iter()
        .map(|(name, value)| format!("{}={}", name.escape_ascii(), value.escape_ascii()))
        .collect()
}

#[test]
#[ignore = "needs a server"]
fn entries_older_than_the_group_are_done_once_and_the_consumer_leaves() {
    let (_private, mut server) = start();
    send::<()>(&mut server, "XADD s 1-0 job fine");
    assert_eq!(run_until_idle(&mut eager("s"), &mut server), "1-0");
    assert_eq!(run_until_idle(&mut eager("s"), &mut server), "");
    assert_eq!((pending(&mut server), consumers(&mut server)), (vec![], 0));
}

#[test]
#[ignore = "needs a server"]
fn a_crashed_consumers_entries_are_claimed_but_not_early() {
    let (_private, mut server) = start();
    crash_with(&mut server, 3, "fine");
    assert_eq!(run_until_idle(&mut patient(), &mut server), "");
    assert_eq!(run_until_idle(&mut eager("s"), &mut server), "1-0 2-0 3-0");
    assert!(pending(&mut server).is_empty());
}

#[test]
#[ignore = "needs a server"]
fn a_crashed_consumer_is_removed_once_it_is_idle_and_has_nothing_pending() {
    let (_private, mut server) = start();
    crash_with(&mut server, 1, "fine");
    send::<()>(&mut server, "XGROUP CREATECONSUMER s g empty");
    run_until_idle(&mut patient(), &mut server);
    assert_eq!(consumers(&mut server), 2);
    assert_eq!(pending(&mut server), [1]);

    // This worker never stops cleanly, so it tidies up only as it starts.
    send::<()>(&mut server, "XADD s 2-0 job outage");
    assert_eq!(
        run_until_idle(&mut eager("s"), &mut server),
        "1-0 2-0 stopped"
    );
    let left = format!("{:?}", send::<Value>(&mut server, "XINFO CONSUMERS s g"));
    assert!(
        left.contains("crashed") && !left.contains("empty"),
        "{left}"
    );

    send::<()>(&mut server, "XACK s g 2-0");
    run_until_idle(&mut eager("s"), &mut server);
    assert_eq!(consumers(&mut server), 0);
}

#[test]
#[ignore = "needs a server"]
fn the_documented_permissions_are_enough_even_without_xinfo() {
    let (private, mut server) = start();
    add(&mut server, &["fine", "poison"]);
    let commands = "+xreadgroup +xack +xpending +xautoclaim +xclaim +xadd +xgroup +eval";
    send::<()>(
        &mut server,
        &format!("ACL SETUSER limited on nopass ~s* {commands}"),
    );
    let mut limited = private.address().connect().unwrap();
    send::<()>(&mut limited, "AUTH limited any");

    let mut worker = eager("s");
    worker.max_deliveries = 2;
    let lines = run_until_idle(&mut worker, &mut limited);
    assert_eq!(lines, "1-0 2-0 2-0 aside:2-0");
}

#[test]
#[ignore = "needs a server"]
fn a_consumer_with_a_failed_entry_stays() {
    let (_private, mut server) = start();
    send::<()>(&mut server, "XADD s 1-0 job poison");
    assert_eq!(run_until_idle(&mut patient(), &mut server), "1-0");
    // The count is the first delivery, and one more for the failed try.
    assert_eq!((pending(&mut server), consumers(&mut server)), (vec![2], 1));
}

#[test]
#[ignore = "needs a server"]
fn a_poison_entry_is_set_aside_whole_with_its_id_and_cause() {
    let (_private, mut server) = start();
    let fields: [(&[u8], &[u8]); 3] = [(b"\xff", b"poison"), (b"b", b"\0"), (b"b", b"")];
    cmd("XADD")
        .arg(("s", "1-0", &fields))
        .exec(&mut server)
        .unwrap();

    let lines = run_until_idle(&mut eager("s"), &mut server);
    assert_eq!(lines, "1-0 1-0 1-0 1-0 1-0 aside:1-0");
    assert!(pending(&mut server).is_empty());
    let expected = [
        r"\xff=poison",
        r"b=\x00",
        "b=",
        "dead:id=1-0",
        "dead:cause=it is poison",
    ];
    assert_eq!(dead_letter(&mut server), expected);
}

#[test]
#[ignore = "needs a server"]
fn a_crash_uses_up_the_try_of_that_entry_alone() {
    let (_private, mut server) = start();
    add(&mut server, &["fine", "crash", "fine"]);
    let mut crashes = |mut worker: Worker<Log>| {
        let run = AssertUnwindSafe(|| run_until_idle(&mut worker, &mut server));
        catch_unwind(run).is_err()
    };
    // The crash in the batch costs no entry a try. The second crash uses up the only try of `2-0`.
    assert!(crashes(batching()));
    assert!(crashes(eager("s")));
    assert_eq!(pending(&mut server), [2, 1]);

    let mut worker = eager("s");
    worker.max_deliveries = 1;
    assert_eq!(run_until_idle(&mut worker, &mut server), "aside:2-0 3-0");
    assert!(dead_letter(&mut server)[2].contains("crashed"));
}

#[test]
#[ignore = "needs a server"]
fn a_batch_takes_one_read_and_one_acknowledgement_and_is_finished_before_a_stop() {
    let (_private, mut server) = start();
    add(&mut server, &["fine", "stop", "fine"]);
    assert_eq!(run_until_idle(&mut batching(), &mut server), "1-0 2-0 3-0");
    assert_eq!((pending(&mut server), consumers(&mut server)), (vec![], 0));
    let calls: String = send(&mut server, "INFO commandstats");
    assert!(calls.contains("cmdstat_xreadgroup:calls=1,"), "{calls}");
    assert!(calls.contains("cmdstat_xack:calls=1,"), "{calls}");
}

#[test]
#[ignore = "needs a server"]
fn an_error_in_a_batch_leaves_only_the_unfinished_entries_pending() {
    let (_private, mut server) = start();
    add(&mut server, &["fine", "poison", "fine", "outage", "fine"]);
    let lines = run_until_idle(&mut batching(), &mut server);
    assert_eq!(lines, "1-0 2-0 3-0 4-0 stopped");
    assert_eq!(pending(&mut server), [2, 1, 1]);
}

#[test]
#[ignore = "needs a server"]
fn a_bad_entry_that_is_trimmed_during_its_batch_is_reported() {
    let (_private, mut server) = start();
    add(&mut server, &["trim", "poison"]);
    let lines = run_until_idle(&mut batching(), &mut server);
    assert_eq!(lines, "1-0 2-0 trimmed:2-0");
}

#[test]
#[ignore = "needs a server"]
fn a_fault_that_is_not_the_entrys_uses_up_no_try() {
    let (_private, mut server) = start();
    crash_with(&mut server, 1, "outage");
    for _ in 0..10 {
        assert_eq!(run_until_idle(&mut eager("s"), &mut server), "1-0 stopped");
    }
    assert_eq!(pending(&mut server), [1]);
}

#[test]
#[ignore = "needs a server"]
fn a_connection_that_breaks_during_a_job_uses_up_no_try() {
    let (private, mut server) = start();
    send::<()>(&mut server, "XADD s 1-0 job hang-up");
    let mut worker = eager("s");
    for _ in 0..10 {
        let mut doomed = private.address().connect().unwrap();
        assert_eq!(run_until_idle(&mut worker, &mut doomed), "1-0 stopped");
    }
}

#[test]
#[ignore = "needs a server"]
fn an_entry_that_cannot_be_set_aside_stays_pending() {
    let (_private, mut server) = start();
    send::<()>(&mut server, "XADD s 1-0 job poison");
    send::<()>(&mut server, "SET s:g:dead taken");
    assert!(run_until_idle(&mut eager("s"), &mut server).ends_with("1-0 stopped"));
    // The count is the first delivery, and four tries.
    assert_eq!(pending(&mut server), [5]);
}

#[test]
#[ignore = "needs a server"]
fn nothing_more_is_read_once_the_worker_must_stop() {
    let (_private, mut server) = start();
    crash_with(&mut server, 2, "stop");
    send::<()>(&mut server, "XADD s 3-0 job fine");
    assert_eq!(run_until_idle(&mut eager("s"), &mut server), "1-0");
    assert_eq!(pending(&mut server), [1]);
}

#[test]
#[ignore = "needs a server"]
fn no_job_becomes_overdue_while_it_waits_for_its_turn() {
    let (private, mut server) = start();
    for ms in 0..10 {
        send::<()>(&mut server, &format!("XADD s 1{ms}-0 job slow"));
    }
    let work = || {
        let mut worker = claiming_after(Duration::from_secs(1), "s");
        // Long enough to claim from the other worker, if that held a batch.
        worker.handler.idle_turns_left = 7;
        run_until_idle(&mut worker, &mut private.address().connect().unwrap())
    };
    let lines = thread::scope(|scope| {
        [scope.spawn(work), scope.spawn(work)].map(|run| run.join().unwrap())
    });
    assert_eq!(lines.join(" ").split_whitespace().count(), 10, "{lines:?}");
}

#[test]
#[ignore = "needs a server"]
fn a_million_pending_entries_neither_keep_a_worker_busy_nor_hold_up_a_new_job() {
    let (private, mut server) = start();
    crash_with(&mut server, 1_000_000, "fine");
    send::<()>(&mut server, "XADD s 2000000-0 job fine");
    send::<()>(&mut server, "CONFIG RESETSTAT");

    // Five idle turns take at least a second.
    let mut worker = patient();
    worker.handler.idle_turns_left = 5;
    assert_eq!(run_until_idle(&mut worker, &mut server), "2000000-0");
    let stats = private.address().pipe().unwrap().info("stats").unwrap();
    assert!(stats.number("total_commands_processed").unwrap() < 30);

    // Nor if they are all overdue.
    send::<()>(&mut server, "XADD s 2000001-0 job stop");
    assert_eq!(
        run_until_idle(&mut eager("s"), &mut server),
        "1-0 2000001-0"
    );
}

#[test]
#[ignore = "needs a server"]
fn trimmed_deleted_and_rewound_entries_leave_a_stream_that_reloads() {
    let (mut private, mut server) = start();
    crash_with(&mut server, 4, "fine");
    send::<()>(&mut server, "XTRIM s MAXLEN 3");
    send::<()>(&mut server, "XDEL s 4-0");
    send::<()>(&mut server, "XGROUP SETID s g 2-0");
    let lines = run_until_idle(&mut eager("s"), &mut server);
    assert_eq!(lines, "trimmed:1-0 3-0 2-0 trimmed:4-0");

    private.save_and_restart().unwrap();
    let mut server = private.address().connect().unwrap();
    assert_eq!(count(&mut server, "XLEN s"), 2);
    assert!(pending(&mut server).is_empty());
}
