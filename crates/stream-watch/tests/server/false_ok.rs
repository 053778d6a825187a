//! Losses that one look at the counters does not show, and alarms that it raises falsely.

use std::time::{Duration, Instant};

use insta::assert_snapshot;
use lesson_server::{SentinelSet, test_server};
use redis::Value;
use stream_watch::{CheckOptions, Keys, Problem, Status, Watcher};

use crate::lab::{HOUR_MS, Lab, Watched, account, at, now_ms, problems, program, wait_until};

#[test]
#[ignore = "needs a server"]
fn a_read_between_two_checks_hides_no_loss_and_makes_no_rate() {
    let mut lab = Lab::holding(1_000, 0);
    lab.finish("g", 1_000);
    let mut watched = Watched::from(&mut lab);
    lab.add(1_001..=101_000);
    lab.run("XTRIM s MAXLEN 1000");
    lab.finish("g", 10);
    let group = watched.group(&mut lab);
    assert_eq!(group.read_total, 10);
    assert_eq!(
        serde_json::to_string(&group.gaps).unwrap(),
        r#"[{"after":"1000-0","before":"100001-0","after_time":null,"before_time":null}]"#
    );
    if lab.keeps_losses() {
        assert_eq!(account(&group), (Status::Lost, 98_990, 99_000));
    } else {
        assert_eq!(account(&group), (Status::Warning, 0, 99_000));
        let (count, rest) = group.findings[0].message.split_once(", between").unwrap();
        assert!(count.starts_with("`g` may have lost up to 99,000 entries "));
        assert_snapshot!(format!("between{rest}"), @"between ids 1000-0 and 100001-0. It read and entries were removed between the same two looks, and there is no telling which came first. If entries are only ever removed once every group has finished with them, add this option:");
    }
}

#[test]
#[ignore = "needs a server"]
fn a_loss_stays_in_the_status_for_five_minutes_and_in_the_totals_for_good() {
    let mut lab = Lab::holding(10, 0);
    lab.finish("g", 1);
    let mut watched = Watched::from(&mut lab);
    lab.run("XTRIM s MAXLEN 5");
    assert_eq!(account(&watched.group(&mut lab)), (Status::Lost, 4, 4));
    lab.finish("g", 5);
    watched.group(&mut lab);
    // This clears the trace that an older server keeps.
    lab.run("XGROUP SETID s g $");
    for (minutes, status) in [(4, Status::Lost), (6, Status::Ok)] {
        let report = watched
            .0
            .check_at(&mut lab.cluster, at(now_ms() + minutes * 60_000));
        assert_eq!(
            account(&report.unwrap().streams[0].groups[0]),
            (status, 4, 4)
        );
    }
}

#[test]
#[ignore = "needs a server"]
fn a_stream_that_vanishes_is_a_doubt_about_all_that_its_group_needed() {
    let endings: [&[&str]; 5] = [
        &["DEL s"],
        &["SET s text"],
        &["PEXPIRE s 0"],
        &["RENAME s text"],
        &["DEL s", "XGROUP CREATE s g 0 MKSTREAM", "XADD s 1 f v"],
    ];
    let mut lab = Lab::new();
    for ending in endings {
        for (finished, needed) in [(3, 7), (10, 0)] {
            lab.run("DEL s text");
            lab.run("XGROUP CREATE s g 0 MKSTREAM");
            lab.add(1..=10);
            lab.finish("g", finished);
            lab.read("g", 2);
            let mut watched = Watched::from(&mut lab);
            for command in ending {
                lab.run(command);
            }
            for _ in 0..2 {
                let group = watched.group(&mut lab);
                assert_eq!(account(&group), (Status::Warning, 0, needed), "{ending:?}");
                assert_eq!(group.gaps[0].after.ms, finished);
                assert_eq!(group.gaps[0].before.seq, 1, "the id is readable");
            }
        }
    }
}

#[test]
#[ignore = "needs a server"]
fn eviction_is_a_note_then_a_warning_and_every_evicted_stream_is_named() {
    let mut lab = Lab::new();
    let fill = "redis.call('XGROUP', 'CREATE', 't' .. s, 'g', 0, 'MKSTREAM') \
                for i = 1, 200 do redis.call('XADD', 't' .. s, '*', 'f', string.rep('v', 100)) end";
    lab.run(&format!("EVAL \"for s = 1, 200 do {fill} end\" 0"));
    lab.run("CONFIG SET maxmemory 1gb maxmemory-policy allkeys-lru");
    assert!(lab.check().notes[0].contains("`allkeys-lru` deletes whole streams"));
    let mut watched = Watched::from(&mut lab);
    let mut declared = Watched::declaring(&mut lab, &["safe"]);

    let used = lab.check().memory.unwrap().used_bytes;
    lab.run(&format!("CONFIG SET maxmemory {}", used * 115 / 100));
    let warning = watched.report(&mut lab).findings.remove(0);
    assert_eq!(warning.problem, Problem::Eviction);

    lab.run("CONFIG SET maxmemory 5mb");
    wait_until(|| lab.query::<u64>("DBSIZE") < 200);
    lab.run(&warning.command.unwrap());
    lab.run("CONFIG SET maxmemory 1gb");
    let evicted = 200 - lab.query::<u64>("DBSIZE");
    for (watched, each_in_doubt) in [(&mut watched, 200), (&mut declared, 0)] {
        let report = watched.report(&mut lab);
        assert_eq!((report.status, report.findings.len()), (Status::Warning, 0));
        let gone: Vec<_> = report.streams.iter().filter(|stream| stream.gone).collect();
        assert_eq!(gone.len() as u64, evicted);
        for stream in gone {
            assert_eq!(problems(&stream.groups[0]), [Problem::Evicted]);
            assert_eq!(stream.groups[0].missed_total_at_most, each_in_doubt);
        }
    }
}

#[test]
#[ignore = "needs a server"]
fn an_expiry_is_a_note_until_a_needed_entry_has_used_up_most_of_its_time() {
    let mut lab = Lab::new();
    lab.run(&format!("XADD s {} f v", now_ms() - HOUR_MS));
    lab.run("XGROUP CREATE s g 0");
    lab.read("g", 1);
    lab.run("EXPIRE s 7230");
    let stream = lab.check().streams.remove(0);
    assert_eq!(stream.status, Status::Ok);
    assert_eq!(stream.note.unwrap(), "It expires in 2h 0m.");

    lab.run("EXPIRE s 600");
    let finding = lab.check().streams.remove(0).findings.remove(0);
    assert!(
        finding.message.starts_with("`s` expires in "),
        "{finding:?}"
    );
    assert_eq!(lab.check().status, Status::Warning);
    lab.run(&finding.command.unwrap());
    assert_eq!(lab.check().status, Status::Ok);
}

#[test]
#[ignore = "needs a server"]
fn a_safe_policy_does_not_clear_a_stream_that_expires_with_a_backlog() {
    let mut lab = Lab::new();
    for (finished, needed) in [(3, 7), (10, 0)] {
        lab.run("XGROUP CREATE s g 0 MKSTREAM");
        lab.run("XADD other * f v");
        lab.add(1..=10);
        lab.finish("g", finished);
        lab.run("EXPIRE s 600");
        let mut watched = Watched::declaring(&mut lab, &["safe"]);

        // Ten minutes later, by the watcher's clock, the stream has gone.
        lab.run("PEXPIRE s 0");
        let later = at(now_ms() + 600_000);
        let report = watched.0.check_at(&mut lab.cluster, later).unwrap();
        if needed == 0 {
            assert_eq!(report.status, Status::Ok, "{report:?}");
            continue;
        }
        let group = &report.streams[1].groups[0];
        assert_eq!(account(group), (Status::Warning, 0, needed));
        assert!(group.findings[0].message.contains("Its stream expired"));
    }
}

#[test]
#[ignore = "needs a server"]
fn a_full_server_is_seen_coming_and_the_advice_has_a_ceiling() {
    let mut lab = Lab::with(test_server().setting("maxmemory", "12mb"));
    lab.run("XGROUP CREATE s g 0 MKSTREAM");
    let add = "EVAL \"for i = 1, 500 do redis.call('XADD', 's', '*', 'f', string.rep('v', 1900)) end\" 1 s";
    let mut watched = Watched::from(&mut lab);
    let start = now_ms();
    lab.run(add);
    lab.run(add);
    // That is about a megabyte a minute.
    let report = watched.0.check_at(&mut lab.cluster, at(start + 120_000));
    let report = report.unwrap();
    let minutes_left = report.memory.unwrap().time_to_full.unwrap().as_secs() / 60;
    assert!((4..12).contains(&minutes_left), "{minutes_left}");
    assert_eq!(report.status, Status::Ok);

    while lab.check().findings.is_empty() {
        lab.run(add);
    }
    let finding = lab.check().findings.remove(0);
    assert_eq!(finding.problem, Problem::MemoryLow);
    let command = finding.command.unwrap().replace('\'', "");
    let words: Vec<&str> = command.split(' ').skip(1).chain(["--for", "0"]).collect();
    for _ in 0..15 {
        lab.program(&words);
        lab.run(add);
    }
    lab.program(&words);
    assert!(lab.server.used_memory().unwrap() < 9 << 20);

    lab.run("CONFIG SET maxmemory 6mb");
    let output = lab.program(&["check", "--policy", "safe"]);
    assert!(
        output.contains("left of its 6 MiB") && output.contains("--budget"),
        "{output}"
    );
}

#[test]
#[ignore = "needs a server"]
fn what_the_counters_cannot_tell_is_a_warning() {
    let mut lab = Lab::holding(1_000, 0);
    lab.run("XTRIM s MAXLEN 100");
    let group = lab.group();
    assert_eq!(account(&group), (Status::Warning, 0, 900));
    assert_snapshot!(group.findings[0].message, @"`g` may have lost up to 900 entries since it last read, between ids 0-0 and 901-0. The server has no count of its reads, so there is no telling whether they were removed before it was created or after. If entries are only ever removed once every group has finished with them, add this option:");

    let mut lab = Lab::holding(1_000, 0);
    lab.finish("g", 10);
    lab.run("XDEL s 500");
    lab.run("XTRIM s MAXLEN 100");
    let group = lab.group();
    assert_eq!(account(&group), (Status::Warning, 0, 900));
    assert!(
        group.findings[0].message.contains("deleted by id"),
        "{group:?}"
    );
}

#[test]
#[ignore = "needs a server"]
fn entries_that_another_group_deletes_are_not_ok() {
    let mut lab = Lab::holding(10, 0);
    lab.finish("g", 2);
    lab.run("XGROUP CREATE s quick 0");
    let mut watched = Watched::from(&mut lab);
    lab.read("quick", 10);
    if lab.has_command("XACKDEL") {
        lab.run("XACKDEL s quick IDS 3 5 6 7");
    } else {
        lab.run("XACK s quick 5 6 7");
        lab.run("XDEL s 5 6 7");
    }
    let group = watched.group(&mut lab);
    assert_eq!(
        (account(&group), group.unread),
        ((Status::Warning, 0, 3), 5)
    );
    assert!(
        group.findings[0].message.contains("deleted by id"),
        "{group:?}"
    );
}

#[test]
#[ignore = "needs a server"]
fn pending_entries_that_a_trim_takes_with_it_are_not_ok() {
    let mut lab = Lab::holding(10, 5);
    lab.turn_back(10_000);
    let mut watched = Watched::from(&mut lab);
    if lab.has_command("XACKDEL") {
        lab.run("XTRIM s MAXLEN 5 DELREF");
    } else {
        lab.run("XTRIM s MAXLEN 5");
        lab.run("XAUTOCLAIM s g c 0 0");
    }
    let group = watched.group(&mut lab);
    assert_eq!(
        (account(&group), group.pending),
        ((Status::Warning, 0, 5), 0)
    );
    let message = &group.findings[0].message;
    assert!(message.contains("while a worker had them"), "{message}");
}

#[test]
#[ignore = "needs a server"]
fn one_old_pending_entry_puts_a_group_at_risk() {
    let mut lab = Lab::new();
    lab.run(&format!("XADD s {} f v", now_ms() - 2 * HOUR_MS));
    lab.add(now_ms() - 999..=now_ms());
    lab.run("XGROUP CREATE s g 0");
    lab.read("g", 1);
    lab.finish("g", 2_000);
    for policy in ["duration:60m", "length:500"] {
        let output = lab.program(&["check", "--policy", policy]);
        assert!(
            output.contains("needs 200% of the limit") && output.ends_with("exit 1"),
            "{output}"
        );
    }
}

#[test]
#[ignore = "needs a server"]
fn a_count_that_keeps_a_loss_does_not_inflate_the_backlog() {
    let mut lab = Lab::holding(10_000, 0);
    lab.finish("g", 1);
    lab.run("XTRIM s MAXLEN 5000");
    lab.finish("g", 5_000);
    lab.add(10_001..=10_010);
    let group = lab.group();
    assert_eq!((group.unread, group.missed), (10, Some(0)));
}

#[test]
#[ignore = "needs a server"]
fn a_failover_with_no_loss_is_not_a_loss() {
    let mut primary = Lab::with(test_server().tcp());
    primary.run("XGROUP CREATE s g 0 MKSTREAM");
    primary.add(1..=3_000);
    primary.finish("g", 5);
    let mut replica = Lab::with(test_server().replica_of(&primary.server));
    wait_until(|| primary.query::<u64>("WAIT 1 100") == 1);
    primary.run("EVAL \"for _, e in ipairs(redis.call('XREADGROUP', 'GROUP', 'g', 'c', 'COUNT', 1000, 'STREAMS', 's', '>')[1][2]) do redis.call('XACK', 's', 'g', e[1]) end\" 1 s");
    primary.run("XTRIM s MINID 1005");
    wait_until(|| primary.query::<u64>("WAIT 1 100") == 1);
    for _ in ["as a replica", "as the primary"] {
        let group = replica.group();
        assert_eq!((group.unread, group.missed_total_at_most), (1_995, 0));
        assert!(
            replica
                .program(&["check", "--policy", "safe"])
                .ends_with("exit 0")
        );
        replica.run("REPLICAOF NO ONE");
    }
    replica.trim();
    assert!(replica.group().status <= Status::Warning);
}

#[test]
#[ignore = "needs a server"]
fn readers_with_no_group_cannot_be_seen() {
    let mut lab = Lab::new();
    lab.add(now_ms() - 270_000..=now_ms() - 269_000);
    assert_eq!(lab.check().status, Status::Ok);
    lab.run("XTRIM s MAXLEN 200");
    assert_snapshot!(lab.program(&["check"]), @"
    OK: 1 stream, 0 groups

    s: 200 entries
    It holds 4m.
    A server keeps no position for a reader that uses XREAD, so this check cannot see one fall
    behind.
    exit 0
    ");
}

#[test]
#[ignore = "needs a server"]
fn a_single_check_watches_only_a_group_that_is_near_the_head() {
    let mut lab = Lab::holding(10_000, 0);
    lab.finish("g", 9_000);
    for (length, is_watched) in [(5_000, false), (1_300, true)] {
        lab.run(&format!("XTRIM s MAXLEN {length}"));
        let mut watcher = Watcher::new(Keys::all(), CheckOptions::default());
        let report = watcher.check_once(&mut lab.cluster).unwrap();
        assert_eq!(
            (report.status, report.watched.as_secs() >= 2),
            (Status::Ok, is_watched)
        );
    }
}

#[test]
#[ignore = "needs a server"]
fn looks_stay_under_their_ceiling_however_many_groups_are_at_the_edge() {
    let mut lab = Lab::new();
    let add = "EVAL \"for s = 1, 50 do for i = 1, 500 do redis.call('XADD', 't' .. s, 'MAXLEN', 10, '*', 'f', 'v') end \
               redis.pcall('XGROUP', 'CREATE', 't' .. s, 'g', '$') end\" 0";
    lab.run(add);
    let mut watched = Watched::from(&mut lab);
    lab.run(add);
    lab.run("CONFIG RESETSTAT");
    let start = Instant::now();
    watched
        .0
        .watch(&mut lab.cluster, Duration::from_secs(1))
        .unwrap();
    let stats = lab.cluster.first().info("stats").unwrap();
    let commands = stats.number("total_commands_processed").unwrap() as f64;
    assert!(
        commands <= 5_000.0 * start.elapsed().as_secs_f64() + 110.0,
        "{commands}"
    );
}

#[test]
#[ignore = "needs a server"]
fn of_many_streams_only_the_troubled_ones_are_shown() {
    let mut lab = Lab::holding(10, 0);
    lab.finish("g", 1);
    lab.run("XTRIM s MAXLEN 5");
    lab.run("EVAL \"for s = 1, 9999 do redis.call('XGROUP', 'CREATE', 't' .. s, 'g', 0, 'MKSTREAM') end\" 0");
    let output = lab.program(&["check"]);
    assert!(
        output.starts_with("LOST: 10,000 streams") && output.lines().count() < 20,
        "{output}"
    );
    assert!(
        output.contains("`g` has missed 4") && output.contains("9,999 OK"),
        "{output}"
    );
}

#[test]
#[ignore = "needs a server"]
fn a_demoted_primary_is_not_up() {
    let (mut lab, other) = (Lab::holding(1, 0), Lab::with(test_server().tcp()));
    let mut watched = Watched::from(&mut lab);
    lab.run(&format!(
        "REPLICAOF 127.0.0.1 {}",
        other.server.port().unwrap()
    ));
    for _ in ["on the old connection", "on a new one"] {
        assert!(watched.0.check(&mut lab.cluster).is_err());
        lab.reconnect();
    }
}

#[test]
#[ignore = "needs a server"]
fn a_check_follows_the_primary_through_a_failover() {
    let mut set = SentinelSet::start(test_server()).unwrap();
    let mut old = set.primary.address().pipe().unwrap();
    old.query::<()>(redis::cmd("XGROUP").arg(&["CREATE", "s", "g", "0", "MKSTREAM"]))
        .unwrap();
    wait_until(|| {
        old.query::<u64>(redis::cmd("WAIT").arg(1).arg(100))
            .unwrap()
            == 1
    });
    let url = set.url();
    let mut running = crate::lab::spawn(&[
        "check", "--url", &url, "--every", "100ms", "--format", "json",
    ]);
    let mut reports = crate::lab::lines(running.0.stdout.take());
    assert!(reports.next().unwrap().contains(r#""length":0"#));

    set.failover().unwrap();
    let mut new = set.primary.address().pipe().unwrap();
    new.query::<Value>(redis::cmd("XADD").arg(&["s", "*", "f", "v"]))
        .unwrap();
    // So that the entry cannot be seen through the old primary, once that is a replica.
    set.replica.stop();
    let report = reports
        .find(|report| report.contains(r#""length":1"#))
        .unwrap();
    assert!(report.contains("restarted or been replaced"), "{report}");
    assert!(program(&["check", "--url", &url]).starts_with("OK"));
}
