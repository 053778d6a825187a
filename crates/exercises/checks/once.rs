//! The test of lesson 6's last step.

use exercises::check::{Server, expect, run, unwrap};
use redis::{Connection, RedisResult};

use super::{Hold, reserve};

/// A Snowflake so large that a Lua number cannot tell it from the next one.
const ID: u64 = 1 << 60;

/// Gives `reserve` a hold with this id. The reader and the book are always the same.
fn deliver(connection: &mut Connection, id: u64) -> RedisResult<bool> {
    let hold = Hold {
        id,
        reader: 7,
        book: "Charlotte's",
    };
    reserve(connection, &hold)
}

/// Delivers the hold `ID`, and checks the answer.
fn expect_reserved(connection: &mut Connection, expected: bool) {
    expect!(deliver(connection, ID), expected, unwrap);
}

/// Starts a case on an empty server, with this many copies of the book on the shelf.
fn start(server: &Server, name: &str, copies: u32) {
    server.case(name, 0);
    server.send(&format!("HSET copies Charlotte's {copies}"));
}

/// Checks how many copies are left on the shelf, and how many notices have been sent.
fn expect_effects(server: &Server, copies_left: i64, notices: usize) {
    expect!("the copies left" => server.query::<i64>("HGET copies Charlotte's"), copies_left);
    expect!("the notices" => server.contents("notices"), vec!["reader 7 book Charlotte's"; notices]);
}

#[test]
#[ignore = "needs a server"]
fn once() {
    let server = &Server::start();
    let connection = &mut server.connect();
    // The number in `start` is how many copies are on the shelf. The numbers in `expect_effects`
    // are the copies that should be left, and the notices that should have been sent.
    start(server, "one hold", 5);
    expect_reserved(connection, true);
    expect_effects(server, 4, 1);

    start(server, "a hold that is delivered twice", 5);
    expect_reserved(connection, true);
    expect_reserved(connection, true);
    expect_effects(server, 4, 1);

    start(server, "two holds of one reader for one book", 5);
    expect_reserved(connection, true);
    unwrap(run!(deliver(connection, ID + 1)));
    expect_effects(server, 3, 2);

    server.case("a book that the library does not have", 0);
    expect_reserved(connection, false);

    start(server, "no copy is left", 0);
    expect_reserved(connection, false);
    expect_effects(server, 0, 0);

    start(server, "a copy comes back before the repeat", 0);
    expect_reserved(connection, false);
    server.send("HSET copies Charlotte's 1");
    expect_reserved(connection, false);
    expect_effects(server, 1, 0);

    try_interruptions(server);
    println!("result: Your hold took effect once, wherever the worker crashed.");
}

/// Interrupts `reserve` before each of its commands in turn: first with a crash, and then with a
/// second worker. Each case starts with 5 copies, and must end with 4 copies and 1 notice.
fn try_interruptions(server: &Server) {
    let connection = &mut server.connect();
    for point in 1.. {
        start(server, "a crash, and then a repeat", 5);
        // Returning `false` cuts the worker's connection.
        let crash = || {
            println!("(the worker crashes before its command number {point})");
            false
        };
        if !server.interrupt(point, crash, |crashing| _ = run!(deliver(crashing, ID))) {
            break;
        }
        expect_reserved(connection, true);
        expect_effects(server, 4, 1);
    }

    for point in 1.. {
        start(server, "two workers have the hold at once", 5);
        let overtake = || {
            println!("(before command number {point}, another worker does the same hold)");
            // Returning `true` lets the first worker carry on.
            deliver(connection, ID).is_ok()
        };
        if !server.interrupt(point, overtake, |slow| expect_reserved(slow, true)) {
            break;
        }
        expect_effects(server, 4, 1);
    }

    start(server, "a notice that is refused at first", 5);
    // While `notices` holds a string, the server refuses any `XADD` to that key.
    server.send("SET notices text");
    expect!(deliver(connection, ID).is_err(), true);
    server.send("DEL notices");
    expect_reserved(connection, true);
    expect_effects(server, 4, 1);
}
