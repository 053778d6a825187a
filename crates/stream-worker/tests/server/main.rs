//! The worker and the producer on a real server, which `STREAM_SERVER` names.

mod commands;
mod crashes;
mod failover;
mod histories;
mod producer;
mod refusals;
mod worker;

use std::collections::BTreeMap;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use lesson_server::{PrivateServer, test_server};
use redis::{Connection, FromRedisValue, Value, cmd};
use stream_worker::{Entry, Fine, Server};

fn start() -> (PrivateServer, Connection) {
    let server = test_server().start().unwrap();
    let connection = server.address().connect().unwrap();
    (server, connection)
}

/// Sends a command as it would be typed.
#[track_caller]
fn send<T: FromRedisValue>(server: &mut Server, command: &str) -> T {
    let words: Vec<&str> = command.split(' ').collect();
    cmd(words[0]).arg(&words[1..]).query(server).unwrap()
}

#[track_caller]
fn count(server: &mut Server, command: &str) -> usize {
    send(server, command)
}

/// The count of deliveries of each entry that is pending in the stream `s` and the group `g`.
fn pending(server: &mut Connection) -> Vec<u64> {
    let rows: Vec<(Value, Value, Value, u64)> = send(server, "XPENDING s g - + 1000");
    rows.iter().map(|row| row.3).collect()
}

#[track_caller]
fn wait_until(mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !has_happened() {
        assert!(Instant::now() < deadline, "it never happened");
        sleep(Duration::from_millis(20));
    }
}

fn program(url: &str, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_stream-worker"));
    command.args(arguments.split(' ')).args(["--url", url]);
    command.stdout(Stdio::piped());
    command
}

/// What the program prints, which must succeed.
#[track_caller]
fn run(url: &str, arguments: &str) -> String {
    let output = program(url, arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The error of the program, which must fail.
#[track_caller]
fn failure(url: &str, arguments: &str) -> String {
    let output = program(url, arguments).output().unwrap();
    assert!(!output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// The program in the background, until this is dropped.
struct Running(Child);

impl Running {
    fn start(url: &str, arguments: &str) -> Self {
        Self(
            program(url, arguments)
                .stdout(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[cfg(unix)]
fn signal(name: &str, pid: u32) {
    let kill = format!("kill -{name} {pid}");
    let status = Command::new("sh").args(["-c", &kill]).status().unwrap();
    assert!(status.success());
}

/// Compares the balances with the fines in the stream, and returns how many fines there are.
#[track_caller]
fn assert_each_charged_once(server: &mut Server, prefix: &str) -> usize {
    let entries: Vec<Entry> = send(server, "XRANGE fines - +");
    let fines = entries.iter().map(|entry| Fine::try_from(entry).unwrap());
    let fines: BTreeMap<_, _> = fines.map(|fine| (fine.id, fine)).collect();
    let mut owed: BTreeMap<u64, u32> = BTreeMap::new();
    for fine in fines.values() {
        *owed.entry(fine.reader).or_default() += fine.cents;
    }
    assert_eq!(owed, send(server, &format!("HGETALL {prefix}:balances")));
    assert_eq!(count(server, &format!("XLEN {prefix}:billing:dead")), 0);
    fines.len()
}
