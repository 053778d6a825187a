//! Our solutions pass their checks on whichever server `STREAM_SERVER` names.

#![allow(dead_code, reason = "each module is a whole program, with a `main`")]

#[path = "../solutions/once.rs"]
mod once;
#[path = "../solutions/watch.rs"]
mod watch;
#[path = "../solutions/worker.rs"]
mod worker;

use exercises::check::{Clients, Server, play_recording};

#[test]
#[ignore = "needs a server"]
fn the_recordings_are_what_a_real_server_replies() {
    let server = Server::start();
    let start = || {
        server.send("FLUSHALL");
        Clients::new(server.port)
    };
    let commands = include_str!("../checks/recordings/commands.txt");
    play_recording(commands, start, Clients::ask);
    // Git on Windows may check a recording out with CRLF.
    play_recording(
        &commands.replace('\n', "\r\n").replace("\r\r", "\r"),
        start,
        Clients::ask,
    );
    let connections = include_str!("../checks/recordings/connections.txt");
    play_recording(connections, start, Clients::act);
    let waiting = include_str!("../checks/recordings/waiting.txt");
    play_recording(waiting, start, Clients::act);
}

#[test]
fn an_ellipsis_may_stand_for_the_end_of_a_reply() {
    let recording = "\n## a case\nPING => P…\nPING => PÖNG…\nPING => …G";
    play_recording(recording, || "PÖNG", |reply, _request| (*reply).to_owned());
}
