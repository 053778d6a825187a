//! Backlogs that no counter gives, and that a check therefore has to count.

use lesson_io::Name;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use redis::Value;
use stream_watch::{CheckOptions, Keys, Watcher};

use crate::lab::Lab;

/// Makes a stream with uneven ids, trims and deletes some of it, and puts groups at random places.
/// Some streams have entries so large that a page holds only two.
fn make_stream(lab: &mut Lab, key: &str, random: &mut Xoshiro256PlusPlus) {
    let mut below = |limit: u64| random.next_u64() % limit;
    let entries = 20 + below(300);
    let size = if below(4) == 0 { 5_000 } else { 1 };
    let add = format!("redis.call('XADD', KEYS[1], i * i, 'f', string.rep('v', {size}))");
    lab.run(&format!(
        "EVAL \"for i = 1, {entries} do {add} end\" 1 {key}"
    ));
    for _ in 0..below(3) {
        lab.run(&format!("XDEL {key} {}", below(entries).pow(2)));
    }
    lab.run(&format!("XTRIM {key} MAXLEN {}", entries - below(10)));
    for group in 0..=below(5) {
        let position = below(entries * entries);
        lab.run(&format!("XGROUP CREATE {key} g{group} {position}"));
        lab.run(&format!(
            "XREADGROUP GROUP g{group} c COUNT {} STREAMS {key} >",
            1 + below(50)
        ));
    }
}

fn entries_from(lab: &mut Lab, key: &Name, start: &str) -> u64 {
    let entries: Vec<Value> = lab.query(&format!("XRANGE {key} {start} +"));
    entries.len() as u64
}

#[test]
#[ignore = "needs a server"]
fn the_backlogs_of_many_random_streams_are_counted_exactly() {
    let mut lab = Lab::new();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(7);
    for number in 0..80 {
        make_stream(&mut lab, &format!("s{number}"), &mut random);
    }
    let options = CheckOptions {
        policies: vec!["length:1,000".parse().unwrap()],
        ..CheckOptions::default()
    };
    let mut watcher = Watcher::new(Keys::all(), options);
    let report = watcher.check(&mut lab.cluster).unwrap();

    assert_eq!(report.streams.len(), 80);
    for stream in &report.streams {
        let key = &stream.key;
        for group in &stream.groups {
            let name = &group.name;
            let unread = entries_from(&mut lab, key, &format!("({}", group.position));
            assert_eq!(group.unread, unread, "{key} {name}");

            let (_, oldest, _, _): (u64, Option<String>, Value, Value) =
                lab.query(&format!("XPENDING {key} {name}"));
            let to_keep = oldest.map_or(unread, |id| entries_from(&mut lab, key, &id));
            let share = to_keep as f64 / 1_000.0;
            assert_eq!(group.limit_used, Some(share), "{key} {name}");
        }
    }
}

#[test]
#[ignore = "needs a server"]
fn groups_that_stand_close_together_share_one_count() {
    let mut lab = Lab::new();
    lab.add(1..=20_000);
    for group in 0..10 {
        lab.run(&format!("XGROUP CREATE s g{group} {}", 9_000 + group));
    }
    lab.run("CONFIG RESETSTAT");
    assert_eq!(lab.group().unread, 11_000);

    // An entry takes about 35 bytes to send, so one count of 9,000 takes about 315,000.
    let stats = lab.cluster.first().info("stats").unwrap();
    let bytes_sent = stats.number("total_net_output_bytes").unwrap();
    assert!(bytes_sent < 500_000, "{bytes_sent}");
}
