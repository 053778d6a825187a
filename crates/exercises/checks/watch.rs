//! The tests of lesson 7's steps.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::panic::resume_unwind;
use std::thread;
use std::time::Duration;

use exercises::check::{Rng, Server, compare, expect, run, unwrap};
use redis::Value;

use super::{first_needed, groups_info, losing_groups, trim};

/// Starts a case with five entries. The group `mail` has read the first `read` of them, and has
/// acknowledged the ids in `finished`.
fn start(server: &Server, name: &str, read: usize, finished: &str) {
    server.case_after_reading(name, 5, "worker", read);
    server.send(&format!("XACK jobs mail {finished}"));
}

/// Checks the id that `first_needed` returns for the stream's only group.
fn expect_needed(server: &Server, expected: Option<&str>) {
    let connection = &mut server.connect();
    let group = &unwrap(groups_info(connection, "jobs"))[0];
    let needed = unwrap(run!(first_needed(connection, "jobs", group)));
    compare(needed.map(|id| id.to_string()), expected);
}

#[test]
#[ignore = "needs a server"]
fn needed() {
    let server = &Server::start();
    // In each case the stream has five entries. The number says how many of them the group has
    // read, and the last argument lists the ids that it has acknowledged.
    start(server, "nothing pending", 2, "1-0 2-0");
    expect_needed(server, Some("3-0"));
    start(server, "two entries pending", 4, "1-0 3-0");
    expect_needed(server, Some("2-0"));
    start(server, "everything finished", 5, "1-0 2-0 3-0 4-0 5-0");
    expect_needed(server, None);
    start(server, "a pending id whose entry has gone", 4, "2-0 3-0");
    server.send("XTRIM jobs MINID 2-0");
    expect_needed(server, Some("4-0"));
    start(server, "a group that was moved back", 4, "1-0 2-0 3-0");
    server.send("XGROUP SETID jobs mail 1-0");
    expect_needed(server, Some("2-0"));
    start(server, "an empty stream", 2, "1-0");
    server.send("XTRIM jobs MAXLEN 0");
    expect_needed(server, None);
}

/// The entries that the producer adds in each turn of the traffic.
const ADDED: usize = 20;
/// The producer's `MAXLEN` during the incident.
const LENGTH: usize = 1000;

/// A consumer group that knows whether it has really lost an entry. Entry number `n` has the id `n-0`.
struct Reader {
    name: &'static str,
    /// How many entries the group reads in each turn of the traffic.
    rate: usize,
    /// How many entries it leaves pending. It acknowledges only the older ones.
    in_hand: usize,
    /// The number of the last entry that the group has read.
    position: usize,
    has_lost: bool,
}

impl Reader {
    /// The number of the last entry that the group has acknowledged.
    fn finished(&self) -> usize {
        self.position.saturating_sub(self.in_hand)
    }

    /// Reads up to `count` entries, and acknowledges the oldest. `added` is the number of the
    /// stream's last entry.
    fn read(&mut self, server: &Server, count: usize, added: usize) {
        let name = self.name;
        server.send_quietly(&format!(
            "XREADGROUP GROUP {name} worker COUNT {count} STREAMS jobs >"
        ));
        // Until the `XACK` below, the group needs every entry after the last that it finished.
        let finished_before = self.finished();
        let removed = added - server.query::<usize>("XLEN jobs");
        self.has_lost |= removed > finished_before;
        // A read skips the entries that were removed, and stops at the end of the stream.
        self.position = added.min(self.position.max(removed) + count);

        // The first of these ids is not pending. It is there because an `XACK` needs at least one.
        let mut command = format!("XACK jobs {name}");
        for number in finished_before..=self.finished() {
            _ = write!(command, " {number}-0");
        }
        server.send_quietly(&command);
    }
}

/// Runs the learner's code on a thread of its own. Until that code ends, a producer adds entries
/// with this `maxlen`, and the readers read.
fn during_traffic<T: Send>(
    server: &Server,
    readers: &mut [Reader],
    maxlen: usize,
    learner: impl FnOnce() -> T + Send,
) -> T {
    // The stream starts with `LENGTH` entries.
    let mut added = LENGTH;
    thread::scope(|scope| {
        let learner = scope.spawn(learner);
        while !learner.is_finished() {
            server.add_jobs(added + 1..=added + ADDED, maxlen);
            added += ADDED;
            // A loss shows in the server's counters only from the trim until the group's next read.
            // This pause gives the learner's code time to see it.
            thread::sleep(Duration::from_millis(2));
            for reader in &mut *readers {
                reader.read(server, reader.rate, added);
            }
            thread::sleep(Duration::from_millis(8));
        }
        // If the learner's code panicked, pass that panic on to the test's own thread.
        learner.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

/// Starts a case with a full stream and four groups. The last group reads at `last_rate`, and loses
/// entries if that is below `ADDED`. The other groups lose none. The groups' names are shuffled
/// with `seed`, so that no name gives the answer away.
fn start_incident(server: &Server, case: &str, seed: u64, last_rate: usize) -> Vec<Reader> {
    server.case(case, LENGTH);
    println!("(four groups are reading, and a producer is adding)");
    let mut names = ["archive", "billing", "mail", "search"];
    Rng::with_seed(seed).shuffle(&mut names);
    let mut readers = Vec::new();
    // Each row has a group's name, how many entries it reads in a turn, how many it leaves pending,
    // and how many it has read before the traffic starts.
    for (name, rate, in_hand, read_at_first) in [
        (names[0], 50, 0, LENGTH),       // keeps up
        (names[1], 50, 500, LENGTH),     // is slow to acknowledge
        (names[2], ADDED, 0, ADDED),     // stays just ahead of the trim
        (names[3], last_rate, 0, ADDED), // starts just ahead of the trim
    ] {
        server.send_quietly(&format!("XGROUP CREATE jobs {name} 0"));
        let mut reader = Reader {
            name,
            rate,
            in_hand,
            position: 0,
            has_lost: false,
        };
        reader.read(server, read_at_first, LENGTH);
        readers.push(reader);
    }
    readers
}

/// The names of the groups that have really lost entries.
fn losers(readers: &[Reader]) -> BTreeSet<&str> {
    readers
        .iter()
        .filter(|reader| reader.has_lost)
        .map(|reader| reader.name)
        .collect()
}

#[test]
#[ignore = "needs a server"]
fn incident() {
    let server = &Server::start();
    try_losing_groups(server);
    try_trim(server);
    try_trim_during_traffic(server);
    try_trim_with_new_entries(server);
    println!("result: You found the loss, and trimmed without harming any group.");
}

fn try_losing_groups(server: &Server) {
    let connection = &mut server.connect();
    // `ADDED` entries arrive in each turn, so the last group loses entries if its rate is any
    // lower.
    for (seed, case, last_rate) in [
        (1, "nobody is losing entries", ADDED),
        (2, "one group is losing entries", ADDED / 2),
        (3, "one group is losing entries", ADDED - 1),
        (4, "one group is losing entries", ADDED - 5),
    ] {
        let mut readers = start_incident(server, case, seed, last_rate);
        let named = during_traffic(server, &mut readers, LENGTH, || {
            // We let the traffic run for a while before the learner's code starts. A group's next
            // read erases the signs of a loss from the server's counters, so the learner's code
            // cannot rely on the earlier losses. It must catch a new loss as it happens.
            thread::sleep(Duration::from_millis(100));
            unwrap(run!(losing_groups(connection, "jobs")))
        });
        expect!("the groups named" => named, losers(&readers));
    }

    // The stream has one entry, and the consumer "worker" has read it.
    server.case_after_reading("the stream moves on between your commands", 1, "worker", 1);
    server.send("XACK jobs mail 1-0");
    println!("(before each of your commands, an entry is added, read, and only then trimmed)");
    // This closure runs before each of the learner's commands. It returns `true` to let that
    // command through.
    let move_on = || {
        server.send_quietly("XADD jobs 1-* n 1");
        server.send_quietly("XREADGROUP GROUP mail worker NOACK STREAMS jobs >");
        server.send_quietly("XTRIM jobs MAXLEN 0");
        true
    };
    server.intercept(move_on, |connection| {
        // No group has lost anything. `losers(&[])` is the empty set.
        expect!(losing_groups(connection, "jobs"), losers(&[]), unwrap);
    });
}

fn try_trim(server: &Server) {
    let connection = &mut server.connect();
    // Each case starts with 300 entries.
    server.case("a stream with no groups", 300);
    unwrap(run!(trim(connection, "jobs")));
    expect!(server.query::<usize>("XLEN jobs"), 300);

    server.case("a group that has finished everything", 300);
    // `$` starts the group at the end of the stream, so the group needs none of the entries.
    server.send("XGROUP CREATE jobs mail $");
    unwrap(run!(trim(connection, "jobs")));
    // Up to 101 entries may stay. One is the last entry, where the group's position is. The other
    // hundred are allowed because a trim with `~` is approximate.
    expect!(server.query::<usize>("XLEN jobs") <= 101, true);
}

/// Calls the learner's `trim` again and again while a producer adds entries and groups read them.
/// No group may lose an entry, and in the end the entries that every group has finished must be
/// gone.
fn try_trim_during_traffic(server: &Server) {
    let connection = &mut server.connect();
    // `start_incident` makes two fast groups and then two slow ones, and each case keeps the first
    // `groups` of them. The fast groups read every entry soon after it arrives, but one of them is
    // slow to acknowledge. So the second case checks that `trim` keeps the pending entries.
    for (case, groups) in [
        ("a trim among slow readers", 4),
        ("a trim among fast readers", 2),
    ] {
        // Any seed will do here. The slowest group reads only half of the entries that are added.
        let mut readers = start_incident(server, case, 5, ADDED / 2);
        for slow_reader in readers.split_off(groups) {
            server.send_quietly(&format!("XGROUP DESTROY jobs {}", slow_reader.name));
        }
        during_traffic(server, &mut readers, Server::NO_MAXLEN, || {
            println!("trim(connection, \"jobs\"), again and again");
            for _ in 0..100 {
                unwrap(trim(connection, "jobs"));
                thread::sleep(Duration::from_millis(5));
            }
        });
        // `losers(&[])` is the empty set.
        expect!("the groups harmed" => losers(&readers), losers(&[]));

        unwrap(trim(connection, "jobs"));
        let finished_by_all = readers.iter().map(Reader::finished).min().unwrap();
        let left = server.query::<Vec<Value>>(&format!("XRANGE jobs - {finished_by_all}-0"));
        // A trim with `~` is approximate, and may leave up to a hundred finished entries.
        assert!(
            left.len() <= 100,
            "{} finished entries are left",
            left.len()
        );
    }
}

/// A group has finished everything, and then entries arrive in the middle of a trim.
fn try_trim_with_new_entries(server: &Server) {
    for point in 1.. {
        // The stream starts with one entry, `1-0`. `$` starts the group after that entry.
        server.case("entries arrive during your trim", 1);
        server.send("XGROUP CREATE jobs mail $");
        // This closure runs between two of the learner's commands. It returns `true` to let the
        // learner's code carry on.
        let add_entries = || {
            println!("(before your command number {point}, 300 entries arrive)");
            server.add_jobs(2..=301, Server::NO_MAXLEN);
            true
        };
        let reached = server.interrupt(point, add_entries, |connection| {
            unwrap(run!(trim(connection, "jobs")));
        });
        if !reached {
            break;
        }
        let held: Vec<Value> = server.query("XRANGE jobs 2 +");
        expect!("the new entries that are left" => held.len(), 300);
    }
}
