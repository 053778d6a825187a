//! Tests against a real server: `cargo test -p real-stream --test server -- --ignored`.
//! `STREAM_SERVER` names the program; the default is `redis-server`.

#[path = "../common/mod.rs"]
mod common;
mod differential;
mod memory;
#[cfg(unix)]
mod private;
#[cfg(unix)]
#[path = "../common/program.rs"]
mod program;
mod reload;
#[cfg(unix)]
mod running;

use lesson_server::{PrivateServer, test_server};

fn start() -> PrivateServer {
    test_server().start().unwrap()
}

/// Waits up to a minute for something that another process does.
#[cfg(unix)]
fn wait_for<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let tries = (0..12_000).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(5));
        found()
    });
    tries.expect("it did not happen")
}

#[cfg(unix)]
fn signal(name: &str, pid: u32) {
    let mut shell = std::process::Command::new("sh");
    let kill = shell.arg("-c").arg(format!("kill -{name} {pid}"));
    assert!(kill.status().unwrap().success());
}

/// A replay that goes on for longer than any test.
#[cfg(unix)]
const ENDLESS: &str = "--days|300|--field|type=loan|--policy|length:1,000";
