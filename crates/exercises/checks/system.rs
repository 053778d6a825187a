//! The last test of the path: the learner's whole system at work.

use std::collections::{BTreeSet, HashMap};
use std::process::{self, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use exercises::check::{Server, case, expect, fail, run, run_program, start_server, unwrap};
use redis::Value;

use super::server::serve_on;
use super::snowflake::from_base62;
use super::worker::{Entry, Handler};
use super::{JOB_TIME, MACHINE, Printer, produce, work};

const JOBS: usize = 200;

#[test]
#[ignore = "builds stream-watch"]
fn whole_system() {
    // To have a worker that can really be killed, this test starts a second copy of itself.
    if let Ok(port) = env::var("WORKER_PORT") {
        // This is the second copy. It runs the worker until it is killed, and tests nothing.
        unwrap(work(&mut Server::at(port.parse().unwrap()).connect()));
        process::exit(1);
    }

    case("producing");
    let server = &Server::at(start_server(serve_on));
    let names = try_produce(server);
    let repeats = try_kills(server, &names);

    // If jobs took no time, a worker would finish its batch before it was killed, and the kills
    // would test nothing.
    case("the time that a job takes");
    for entry in server.query::<Vec<Entry>>("XRANGE jobs - + COUNT 10") {
        let start = Instant::now();
        _ = Printer.handle(&entry);
        expect!("it took at least JOB_TIME" => start.elapsed() >= JOB_TIME, true);
    }

    try_a_loss(server);
    println!(
        "result: Your worker was killed three times, and did all {JOBS} jobs, with {repeats} \
         repeated. Then stream-watch found the 90 entries that a trim took on your server."
    );
}

/// Produces the jobs, and returns their names.
fn try_produce(server: &Server) -> BTreeSet<String> {
    unwrap(run!(produce(&mut server.connect(), JOBS)));
    let entries: Vec<(String, HashMap<String, String>)> = server.query("XRANGE jobs - +");
    expect!("the entries in the stream" => entries.len(), JOBS);
    let mut names = BTreeSet::new();
    for (id, fields) in entries {
        // A missing name becomes an empty string, which `from_base62` then refuses.
        let name = fields.get("name").cloned().unwrap_or_default();
        let Some(snowflake) = from_base62(&name) else {
            fail(&format!(
                "the entry {id} has no Snowflake for a name: {fields:?}"
            ));
        };
        // The machine is a Snowflake's lowest 16 bits.
        let machine = snowflake & 0xffff;
        if machine != MACHINE {
            fail(&format!("the name {name} is for the machine {machine}"));
        }
        names.insert(name);
    }
    expect!("the names that differ" => names.len(), JOBS);
    names
}

/// Runs four workers, one after another, and kills each of them. Together they must do every job.
/// Returns how many times a job was repeated.
fn try_kills(server: &Server, names: &BTreeSet<String>) -> usize {
    case("a worker that is killed three times");
    server.send("XGROUP CREATE jobs mail 0");
    let mut output = String::new();
    // Each worker is killed once `goal` jobs are finished in all. A worker reads ten jobs at a
    // time, so the first three workers die in the middle of a batch, with some jobs still pending.
    for goal in [45, 95, 145, JOBS] {
        output += &work_until(server, goal);
    }
    let done: Vec<&str> = output
        .lines()
        .filter_map(|line| line.strip_prefix("done "))
        .collect();
    let jobs_done = names
        .iter()
        .filter(|name| done.contains(&name.as_str()))
        .count();
    expect!("the jobs that were printed as done" => jobs_done, JOBS);
    expect!("the dead letters" => server.query::<usize>("XLEN jobs:mail:dead"), 0);
    done.len() - JOBS
}

/// Starts a worker, kills it once the group has finished `goal` jobs, and returns what it printed.
fn work_until(server: &Server, goal: usize) -> String {
    println!("(a worker starts, and is killed when {goal} jobs are finished)");
    // The worker is a second copy of this test. `WORKER_PORT` tells that copy to do the jobs.
    let mut worker = Command::new(env::current_exe().unwrap())
        .args([
            "whole_system",
            "--include-ignored",
            "--nocapture",
            "--quiet",
        ])
        .env("WORKER_PORT", server.port.to_string())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let start = Instant::now();
    // Wait until the goal is reached, 20 seconds have passed, or the worker has exited by itself.
    while count_finished(server) < goal
        && start.elapsed() < Duration::from_secs(20)
        && worker.try_wait().unwrap().is_none()
    {
        thread::sleep(Duration::from_millis(2));
    }
    worker.kill().unwrap();
    let output = worker.wait_with_output().unwrap();
    let finished = count_finished(server);
    if finished < goal {
        fail(&format!("only {finished} jobs were finished"));
    }
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The entries that the group `mail` has read, and no longer has pending.
fn count_finished(server: &Server) -> usize {
    let groups: Vec<HashMap<String, Value>> = server.query("XINFO GROUPS jobs");
    // `entries-read` is nil until the group's first read. We count nil as 0.
    let count = |name: &str| redis::from_redis_value_ref(&groups[0][name]).unwrap_or(0_usize);
    count("entries-read") - count("pending")
}

/// Checks that `stream-watch` finds a loss on the learner's server. The stream holds 200 jobs, and
/// a new group, `audit`, reads only the first 10. A trim to a length of 100 then removes the first
/// 100 jobs, so `audit` loses the 90 of them that it has not read.
fn try_a_loss(server: &Server) {
    case("a loss on your server");
    server.send("XGROUP CREATE jobs audit 0");
    server.send("XREADGROUP GROUP audit me COUNT 10 NOACK STREAMS jobs >");
    server.send("XTRIM jobs MAXLEN 100");
    let port = server.port;
    let report = run_program(&format!(
        "stream-watch -- check --url redis://127.0.0.1:{port}"
    ));
    expect!("it says that audit lost 90" => has_row(&report, ["audit", "lost", "90"]), true);
    expect!("it says that mail lost none" => has_row(&report, ["mail", "ok", "0"]), true);
}

/// Whether some line of a table has all of these cells.
fn has_row(table: &str, wanted: [&str; 3]) -> bool {
    table.lines().any(|line| {
        let cells: Vec<&str> = line.split_whitespace().collect();
        wanted.iter().all(|cell| cells.contains(cell))
    })
}
