//! One run of `trim`: what it spares, and what its limits take.

mod order;

use std::time::Duration;
use std::{env, io};

use insta::assert_snapshot;
use lesson_server::PrivateServer;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use redis::cmd;
use stream_watch::{Cluster, Kept, Keys, Limit, Pattern, Status, TrimOptions, Trimmer, Turn, trim};

use crate::lab::{HOUR_MS, Lab, now_ms, program};

const SCRIPT: &str = include_str!("../../src/trim.lua");

fn turn(lab: &mut Lab, options: TrimOptions) -> Turn {
    let mut turn = Turn::default();
    let mut trimmer = Trimmer::new(Keys::all(), options);
    trimmer.turn(&mut lab.cluster, &mut turn).unwrap();
    turn
}

fn budget(bytes: u64) -> TrimOptions {
    TrimOptions {
        budget: Some(bytes),
        ..TrimOptions::default()
    }
}

/// Adds entries of so many bytes to a stream that has a group `g`.
fn fill(lab: &mut Lab, key: &str, entries: u64, bytes: u64) {
    let create = "redis.pcall('XGROUP', 'CREATE', KEYS[1], 'g', 0, 'MKSTREAM')";
    let add = format!("redis.call('XADD', KEYS[1], '*', 'f', string.rep('x', {bytes}))");
    lab.run(&format!(
        "EVAL \"{create} for _ = 1, {entries} do {add} end\" 1 {key}"
    ));
}

fn size(lab: &mut Lab, key: &str) -> u64 {
    lab.query(&format!("MEMORY USAGE {key} SAMPLES 0"))
}

#[test]
#[ignore = "needs Redis 6.2, named by STREAM_OLD_SERVER"]
fn the_script_itself_refuses_a_server_before_7() {
    let old = env::var_os("STREAM_OLD_SERVER").expect("STREAM_OLD_SERVER names Redis 6.2");
    let server = PrivateServer::builder(old).unset("latency-tracking");
    let server = server.start().unwrap();
    let mut pipe = server.address().with_timeout(Duration::MAX).pipe().unwrap();
    let ids = [0, 26, 27, 28, 29].map(|days| 1_790_000_000_000 + days * 24 * HOUR_MS);
    for id in ids {
        pipe.query::<()>(cmd("XADD").arg(("s", id, "f", "v")))
            .unwrap();
    }
    pipe.query::<()>(cmd("XGROUP").arg(("CREATE", "s", "g", ids[0])))
        .unwrap();

    let reply = pipe.try_query::<()>(cmd("EVAL").arg((SCRIPT, 1, "s", 0)));
    assert_snapshot!(reply.unwrap().unwrap_err().detail, @"trimming is not safe before Redis 7.0, so nothing was removed");
    let output = program(&["trim", "--key", "s", "--cap", "1", "--url", &server.url()]);
    assert!(
        output.contains("not safe before") && output.ends_with("exit 3"),
        "{output}"
    );
    assert_eq!(pipe.query::<u64>(cmd("XLEN").arg("s")).unwrap(), 5);
}

#[test]
#[ignore = "needs a server"]
fn recent_entries_are_spared_for_a_reader_with_no_group() {
    let mut lab = Lab::new();
    let now = now_ms();
    lab.add(now - HOUR_MS..=now - HOUR_MS + 49);
    lab.add(now - 999..=now);
    lab.run("XGROUP CREATE s g $");
    lab.run("COPY s by-script");
    assert_snapshot!(lab.program(&["trim", "--key", "s", "--dry-run"]), @"
    s: would remove 50 entries, leaving 1,000
      the entries of the last 5m stay, for readers with no group
    exit 0
    ");
    let trimmed = lab.trim();
    assert_eq!((trimmed.length, trimmed.kept), (1_000, Kept::Recent));
    let by_script = cmd("EVAL").arg((SCRIPT, 1, "by-script")).take();
    lab.cluster.query::<()>(b"by-script", &by_script).unwrap();
    assert_eq!(lab.query::<u64>("XLEN by-script"), 1_000);

    assert_snapshot!(lab.program(&["trim", "--key", "s", "--cap", "600"]), @"
    s: removed 400 entries, leaving 600
    exit 0
    ");
    assert_snapshot!(lab.program(&["trim", "--key", "s", "--keep", "0"]), @"
    s: removed 600 entries, leaving 0
    exit 0
    ");

    // Such an id, a snowflake for one, would seem recent for ever.
    lab.add(now * 1_000..=now * 1_000);
    lab.finish("g", 1);
    assert_eq!(lab.trim().length, 0);
}

#[test]
#[ignore = "needs a server"]
fn the_largest_stream_gives_way_to_the_budget_and_the_others_lose_nothing() {
    let mut lab = Lab::new();
    for (key, entries) in [("large", 20_000), ("middle", 3_000), ("small", 100)] {
        fill(&mut lab, key, entries, 100);
    }
    let total = |lab: &mut Lab| size(lab, "large") + size(lab, "middle") + size(lab, "small");
    let all = total(&mut lab);
    assert!(!turn(&mut lab, budget(all)).has_loss());

    let dry_run = TrimOptions {
        dry_run: true,
        ..budget(1 << 20)
    };
    let foreseen = turn(&mut lab, dry_run).streams;
    let excesses: Vec<u64> = foreseen.values().map(|one| one.excess_bytes).collect();
    assert_eq!(excesses, [all - (1 << 20), 0, 0]);
    assert_eq!(total(&mut lab), all);
    let done = turn(&mut lab, budget(1 << 20));
    let removed: Vec<u64> = done
        .streams
        .values()
        .map(|trimmed| trimmed.removed)
        .collect();
    assert_eq!(removed, [20_000 - lab.query::<u64>("XLEN large"), 0, 0]);
    let large = &done.streams[&"large".into()];
    assert_eq!(
        (large.limit, large.taken[0].unread),
        (Some(Limit::Budget), removed[0])
    );
    assert!((1_040_000..=1 << 20).contains(&total(&mut lab)));
    lab.reload();
}

#[test]
#[ignore = "needs a server"]
fn a_budget_takes_no_more_than_it_must_whichever_entries_are_the_large_ones() {
    for batches in [[(50, 20_000), (20_000, 1)], [(20_000, 1), (50, 20_000)]] {
        let mut lab = Lab::new();
        for (entries, bytes) in batches {
            fill(&mut lab, "s", entries, bytes);
        }
        turn(&mut lab, budget(1_000_000));
        let size = size(&mut lab, "s");
        assert!((750_000..=1_000_000).contains(&size), "{size}");
    }
}

#[test]
#[ignore = "needs a server"]
fn a_group_that_never_acknowledges_cannot_outgrow_the_budget() {
    let mut lab = Lab::new();
    let mut lost = 0;
    for _ in 0..5 {
        fill(&mut lab, "s", 5_000, 10);
        lab.read("g", 5_000);
        lost += turn(&mut lab, budget(400_000)).streams[&"s".into()].taken[0].pending;
        assert!(size(&mut lab, "s") <= 400_000);
    }
    assert_eq!(lost, 25_000 - lab.query::<u64>("XLEN s"));
    assert_eq!(lab.group().pending_trimmed, 0, "dead ids go before entries");
}

#[test]
#[ignore = "needs a server"]
fn entries_that_a_failover_brings_back_are_counted_once() {
    let mut lab = Lab::new();
    fill(&mut lab, "s", 100, 1);
    lab.run("SAVE");
    let options = TrimOptions {
        cap: Some(70),
        ..TrimOptions::default()
    };
    let mut trimmer = Trimmer::new(Keys::all(), options);
    let mut turn = Turn::default();
    trimmer.turn(&mut lab.cluster, &mut turn).unwrap();
    lab.server.restart().unwrap();
    lab.reconnect();
    fill(&mut lab, "s", 5, 1);
    trimmer.turn(&mut lab.cluster, &mut turn).unwrap();
    assert_eq!(turn.streams[&"s".into()].taken[0].unread, 35);
}

#[test]
#[ignore = "needs a server"]
fn a_stream_that_is_refused_does_not_stop_the_others() {
    let mut lab = Lab::holding(10, 0);
    lab.finish("g", 4);
    lab.run("COPY s private");
    lab.run("ACL SETUSER trimmer on nopass ~s +@read +eval +xtrim");
    let url = lab.server.url() + "?user=trimmer";
    let output = program(&["trim", "--key", "*", "--url", &url]);
    assert!(output.starts_with("s: removed 4 entries"), "{output}");
    assert!(output.contains("error: `private`: the server refused a command: NOPERM"));

    let address: stream_watch::Address = url.parse().unwrap();
    let mut server = Cluster::connect(&address.with_timeout(Duration::MAX)).unwrap();
    assert!(trim(&mut server, &"private".into(), TrimOptions::default()).is_err());
}

#[test]
#[ignore = "needs a server"]
fn a_budget_that_may_not_trim_acknowledges_nothing() {
    let mut lab = Lab::holding(1_000, 1_000);
    lab.run("ACL SETUSER default -xtrim");
    let output = lab.program(&["trim", "--key", "s", "--budget", "1KB"]);
    assert!(output.ends_with("exit 3"), "{output}");
    assert_eq!(lab.group().pending, 1_000);
}

#[test]
#[ignore = "needs a server"]
fn a_loss_that_cannot_be_announced_does_not_happen() {
    let mut lab = Lab::new();
    fill(&mut lab, "s", 100, 1);
    lab.finish("g", 30);
    let options = TrimOptions {
        cap: Some(10),
        ..TrimOptions::default()
    };
    let mut trimmer = Trimmer::new(Keys::all(), options);
    let mut turn = Turn::default();
    let full_disk = |_: &_, _| Err(io::ErrorKind::StorageFull.into());
    let outcome = trimmer.announced_turn(&mut lab.cluster, &mut turn, &full_disk);
    assert!(outcome.is_err());
    assert_eq!(lab.query::<u64>("XLEN s"), 70, "only finished entries go");
    assert_eq!(turn.status(), Status::Ok);
}

#[test]
fn a_budget_with_no_unit_is_refused() {
    for budget in ["512", "2048", "0MiB"] {
        let output = program(&["trim", "--budget", budget]);
        assert!(output.contains("unit, as in 512MiB"), "{output}");
    }
}

#[test]
#[ignore = "needs a server"]
fn a_group_that_has_read_nothing_holds_the_trim_back_and_is_named() {
    let mut lab = Lab::holding(10, 0);
    lab.finish("g", 10);
    lab.run("XGROUP CREATE s late 0");
    assert_snapshot!(lab.program(&["trim", "--key", "s"]), @"
    s: removed 0 entries, leaving 10
      held back by `late`, which has yet to read entry 1-0
      only if its service is retired: XGROUP DESTROY s late
    exit 0
    ");
}

#[test]
#[ignore = "needs a server"]
fn a_trim_keeps_what_a_rewound_group_has_yet_to_read() {
    let mut lab = Lab::holding(100, 0);
    lab.finish("g", 90);
    lab.read("g", 5);
    lab.run("XGROUP SETID s g 0");
    assert_eq!(lab.trim().removed, 0);
}

#[test]
#[ignore = "needs a server"]
fn pending_ids_whose_entries_are_gone_hold_nothing_back() {
    let mut lab = Lab::holding(3_000, 2_500);
    lab.run("XTRIM s MINID 1201");
    assert_eq!(lab.group().pending_trimmed, 1_200);
    // Far more dead ids than one call of the script will step over.
    let each = "redis.call('XDEL', 's', i) redis.call('XACK', 's', 'g', i + 1)";
    lab.run(&format!("EVAL \"for i = 1201, 2500, 2 do {each} end\" 1 s"));
    assert_snapshot!(lab.program(&["trim", "--key", "s", "--dry-run"]), @"
    s: would remove 650 entries, leaving 500
      held back by `g`, which has yet to read entry 2501-0
      only if its service is retired: XGROUP DESTROY s g
    exit 0
    ");
    assert_eq!(lab.trim().removed, 650);

    lab.run("XTRIM s MAXLEN 100");
    assert_eq!(lab.group().pending_trimmed, 1_850);
    lab.reload();
}

#[test]
#[ignore = "needs a server"]
fn a_trim_leaves_no_empty_node_to_stop_a_restart() {
    let mut lab = Lab::holding(2, 0);
    lab.run("XADD s 9000000000000-0 f v");
    lab.run("XDEL s 9000000000000-0");
    lab.finish("g", 2);
    assert_eq!(lab.trim().removed, 2);
    lab.reload();
}

#[test]
#[ignore = "needs a server"]
fn one_call_of_the_script_removes_only_so_much() {
    let mut lab = Lab::holding(10_050, 0);
    assert_eq!(lab.trim().removed, 0);
    lab.run("XGROUP SETID s g 10040");
    let mut call = cmd("EVAL");
    call.arg(SCRIPT).arg(1).arg("s");
    let reply: (String, u64, u64, String, String) = lab.cluster.query(b"s", &call).unwrap();
    assert_eq!(
        reply,
        ("again".into(), 2_000, 8_050, "10041-0".into(), "g".into())
    );
    assert_eq!(lab.trim().length, 10);

    lab.run("XGROUP DESTROY s g");
    let trimmed = lab.trim();
    assert_eq!((trimmed.removed, trimmed.kept), (0, Kept::NoGroups));
}

#[test]
#[ignore = "needs a server"]
fn a_trim_frees_a_server_that_is_full() {
    let mut lab = Lab::holding(5_000, 0);
    lab.finish("g", 4_000);
    lab.run("CONFIG SET maxmemory 1");
    assert_snapshot!(lab.program(&["trim", "--key", "s", "--cap", "900"]), @"
    s: removed 4,100 entries, leaving 900
      held back by `g`, which has yet to read entry 4001-0
      only if its service is retired: XGROUP DESTROY s g
      the cap took 100 unread and 0 pending from `g`, ids 4001-0 to 4100-0
    The server has 0 bytes left of its 1 bytes.
    s: about to remove needed entries, from id 4001-0
    exit 2
    ");
}

#[test]
#[ignore = "needs a server"]
fn one_call_of_the_cap_takes_fewer_entries_the_more_groups_it_asks_about() {
    let mut lab = Lab::holding(500, 500);
    (1..99).for_each(|group| lab.run(&format!("XGROUP CREATE s {group} 0")));
    let mut call = cmd("EVAL");
    call.arg(concat!(
        include_str!("../../src/trim/scripts/shared.lua"),
        include_str!("../../src/trim/scripts/oldest.lua")
    ));
    call.arg((1, "s", "", "", 0, false, 0, true, "0-0"));
    lab.cluster.query::<()>(b"s", &call).unwrap();
    assert_eq!(lab.query::<u64>("XLEN s"), 490);
}

#[test]
#[ignore = "needs a server"]
fn a_cap_says_what_it_took_from_whom_and_touches_no_key_that_only_looks_alike() {
    let mut lab = Lab::holding(1_000, 300);
    lab.run("XGROUP CREATE s ahead 850");
    lab.run("XGROUP CREATE s done $");
    lab.run("COPY s [s]");
    let cap = ["trim", "--key", "[s]", "--cap", "100"];
    assert_snapshot!(lab.program(&[&cap[..], &["--dry-run"]].concat()), @r#"
    [s]: would remove 900 entries, leaving 100
      held back by `g`, which has yet to acknowledge entry 1-0
      only if its service is retired: XGROUP DESTROY "[s]" g
      the cap would take 50 unread and 0 pending from `ahead`, ids 851-0 to 900-0
      the cap would take 600 unread and 300 pending from `g`, ids 1-0 to 900-0
    exit 2
    "#);
    assert_snapshot!(lab.program(&cap), @r#"
    [s]: removed 900 entries, leaving 100
      held back by `g`, which has yet to acknowledge entry 1-0
      only if its service is retired: XGROUP DESTROY "[s]" g
      the cap took 50 unread and 0 pending from `ahead`, ids 851-0 to 900-0
      the cap took 600 unread and 300 pending from `g`, ids 1-0 to 900-0
    [s]: about to remove needed entries, from id 1-0
    exit 2
    "#);
    assert_eq!(
        [lab.query::<u64>("XLEN [s]"), lab.query("XLEN s")],
        [100, 1_000]
    );
    lab.reload();
}

#[test]
#[ignore = "needs a server"]
fn a_pattern_matches_the_keys_that_a_server_finds_for_it() {
    let mut lab = Lab::new();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut text = |letters: &[u8], longest: u32| -> Vec<u8> {
        let length = 1 + random.next_u32() % longest;
        let mut letter = || letters[random.next_u32() as usize % letters.len()];
        (0..length).map(|_| letter()).collect()
    };
    for _ in 0..150 {
        let key = text(br"aaabbc-]^\*", 3);
        let add = cmd("XADD").arg((&key, "*", "f", "v")).take();
        lab.cluster.query::<()>(&key, &add).unwrap();
    }
    let (all, _) = Keys::all().find(&mut lab.cluster).unwrap();

    let mut matched = 0;
    for _ in 0..2_000 {
        let pattern = text(br"abc**?[[]]^-\", 6);
        let mut keys = Keys::new([pattern.clone().into()]);
        let (found, _) = keys.find(&mut lab.cluster).unwrap();
        let is_a_name = all.contains(&pattern.clone().into());
        let pattern = Pattern::new(&pattern);
        let mut ours = all.clone();
        ours.retain(|key| pattern.matches(key));
        if is_a_name {
            assert!(ours.contains(&found[0]), "{pattern}");
        } else {
            assert_eq!(ours, found, "{pattern}");
        }
        matched += found.len();
    }
    assert!(matched > 2_000, "{matched}");
}

#[test]
#[ignore = "needs a server"]
fn an_excluded_stream_is_left_alone() {
    let mut lab = Lab::holding(10, 0);
    lab.run("COPY s s:dead");
    lab.run("COPY s s:kept");
    let exclude = ["--exclude", "*:dead", "--exclude", "s:kept"];
    lab.program(&[&["trim", "--key", "s*", "--cap", "4"], &exclude[..]].concat());
    let lengths = ["s", "s:dead", "s:kept"].map(|key| lab.query::<u64>(&format!("XLEN {key}")));
    assert_eq!(lengths, [4, 10, 10]);
}
