//! The tests of the closing project's third and fourth steps.

use std::thread;
use std::time::{Duration, Instant};

use exercises::check::{Clients, case, compare, expect, play_recording, start_server};
use tokio::sync::Notify;
use tokio::time::timeout;

use super::{serve_on, wait_until};

/// Starts a new server, and returns its clients.
fn start() -> Clients {
    Clients::new(start_server(serve_on))
}

#[test]
fn server() {
    play_recording(
        include_str!("recordings/connections.txt"),
        start,
        Clients::act,
    );
    try_back_pressure();
    play_recording(include_str!("recordings/commands.txt"), start, Clients::ask);
}

/// Checks that the server stops taking commands from a client that does not read its replies. The
/// client asks for sixty replies of a megabyte each, and then sends an `XADD`. It reads only one
/// reply, and the socket's buffers cannot hold the others. So a correct server is still waiting to
/// write, and has not run the `XADD`.
fn try_back_pressure() {
    case("a client that does not read its replies");
    let mut clients = start();
    let field = format!(" text {}", "x".repeat(50_000));
    // Twenty fields of 50,000 bytes make one entry of a megabyte.
    clients.ask(&format!("XADD jobs *{}", field.repeat(20)));
    clients.ask(&("XRANGE jobs - +; ".repeat(60) + "XADD last * n 1"));
    println!("(that is 60 large replies and then `XADD last * n 1`; A reads only the first)");
    compare(clients.act("B sends XLEN last"), "0");
}

#[test]
fn waiting() {
    try_wait_until();
    play_recording(include_str!("recordings/waiting.txt"), start, Clients::act);

    case("no entry arrives");
    let port = start_server(serve_on);
    let mut reader = Clients::new(port);
    reader.ask("XGROUP CREATE jobs mail 0 MKSTREAM");
    let start_time = Instant::now();
    let reply = reader.ask("XREADGROUP GROUP mail me BLOCK 200 STREAMS jobs >");
    compare(reply, "nil");
    expect!("it waited" => start_time.elapsed().as_millis() >= 200, true);

    // The server should reply after the second of `BLOCK`. If each new entry wrongly restarts that
    // wait, the reader gives up after five seconds.
    case("entries arrive only in another stream");
    let read = "XREADGROUP GROUP mail me BLOCK 1000 STREAMS jobs >";
    let reply = thread::spawn(move || reader.ask(read));
    let mut producer = Clients::new(port);
    while !reply.is_finished() {
        thread::sleep(Duration::from_millis(250));
        producer.act("B sends XADD other * n 0");
    }
    expect!("A's reply, within five seconds" => reply.join().unwrap(), "nil");
}

#[tokio::main]
async fn try_wait_until() {
    let changed = &Notify::new();
    // `wait_until` calls a closure until the closure returns `Some`. Each call is one "look". The 7
    // below stands for any value that a look might find.
    let patience = Duration::from_secs(2);

    case("something is there already");
    let waiting = wait_until(changed, || Some(7));
    expect!("wait_until, for two seconds" => timeout(patience, waiting).await.ok(), Some(7));

    case("a wake-up just after the look");
    println!(
        "(`notify_waiters` is called after each of three empty looks, before that look returns)"
    );
    let mut looks = 0;
    let waiting = wait_until(changed, || {
        looks += 1;
        if looks > 3 {
            return Some(7);
        }
        changed.notify_waiters();
        None
    });
    expect!("wait_until, for two seconds" => timeout(patience, waiting).await.ok(), Some(7));

    case("nothing happens");
    let mut looks = 0;
    let waiting = wait_until(changed, || {
        looks += 1;
        // A loop that never waits would never give the time-out a chance, so we end it.
        if looks > 2 { Some(()) } else { None }
    });
    _ = timeout(patience, waiting).await;
    expect!("it looks at most twice in two seconds" => looks <= 2, true);
}
