//! The test of the closing project's second step.

use exercises::check::{case, expect, play_recording, run, show};

use super::commands::{Outcome, Store};
use super::{Reader, ServedStream};

/// Carries out a command, and returns its reply as the recording writes it.
fn ask(store: &mut Store, command: &str) -> String {
    println!("{command}");
    let reply = match store.execute(command.split(' ').map(Vec::from).collect()) {
        Outcome::Done(reply) | Outcome::Added(reply) => reply,
        Outcome::Blocked(_) => return "blocked".to_owned(),
    };
    let mut bytes = Vec::new();
    reply.write(&mut bytes).unwrap();
    show(&redis::parse_redis_value(&bytes).unwrap())
}

fn reader_at(now_ms: u64) -> Reader<'static> {
    Reader {
        group: "mail",
        consumer: "me",
        now_ms,
    }
}

/// Starts a case with five entries, of which the group `mail` read the first at 1000 ms.
fn start(name: &str) -> ServedStream {
    case(name);
    println!("(five entries, of which the group read the first at 1000 ms)");
    let mut served = ServedStream::default();
    served.stream.create_group("mail");
    served.records.entry("mail".into()).or_default();
    for ms in 1..=5 {
        served.add(None, vec![("n".into(), "1".into())], ms);
    }
    served.read_new(&reader_at(1000), 1);
    served
}

#[test]
fn store() {
    play_recording(include_str!("recordings/commands.txt"), Store::default, ask);

    // The recorded commands cannot set the time, so the next cases call the methods directly.
    let mut served = start("a claim starts the wait again");
    // Each pair is a time, and the number of entries that a claim at that time should get. The
    // entry can be claimed once it has been idle for 500 ms: first at 1500 ms, and again at 2000
    // ms. In the last pair the clock has stepped back.
    for (now_ms, claimed) in [(1499, 0), (1500, 1), (1999, 0), (2000, 1), (900, 0)] {
        let reader = reader_at(now_ms);
        expect!(
            "the entries claimed at {now_ms} ms, with a min_idle_ms of 500"
                => served.claim(&reader, 500, super::EntryId::MIN, 10).entries.len(),
            claimed
        );
    }

    // The trim leaves only the fifth entry. Entries that a group skips count as read, so reading
    // the fifth makes `entries_read` 5. This case is not in the recording, because Redis 7.0 counts
    // only the 2 entries that were really read.
    let mut served = start("a read after a loss");
    run!(served.stream.trim_to_length(1));
    run!(served.read_new(&reader_at(1000), 1));
    expect!(served.records["mail"].entries_read, Some(5));
}
