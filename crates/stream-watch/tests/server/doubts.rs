//! What a check says where it cannot know, and how a declaration or an option settles that.

use std::thread::sleep;
use std::time::{Duration, SystemTime};

use insta::assert_snapshot;
use lesson_server::test_server;
use stream_watch::{CheckOptions, Keys, Problem, Status, Watcher};

use crate::lab::{HOUR_MS, Lab, Watched, account, at, now_ms, problems, wait_until};

#[test]
#[ignore = "needs a server"]
fn a_burst_past_the_limit_is_in_the_bounds_however_the_stream_was_trimmed_before() {
    let earlier_habits: [&[&str]; 2] = [&["XDEL s 1 2 3 4 5 6 7 8 9 10"], &["XTRIM s MAXLEN 0"]];
    for commands in earlier_habits {
        for policies in [&[][..], &["length:1000"]] {
            let mut lab = Lab::holding(10, 0);
            let mut watched = Watched::declaring(&mut lab, policies);
            lab.finish("g", 10);
            watched.group(&mut lab);
            for command in commands {
                lab.run(command);
            }
            assert_eq!(account(&watched.group(&mut lab)), (Status::Ok, 0, 0));

            lab.add(11..=1_210);
            lab.run("XTRIM s MAXLEN 1000");
            lab.finish("g", 1_000);
            let (status, least, most) = account(&watched.group(&mut lab));
            assert!(status != Status::Ok && least <= 200 && 200 <= most);
        }
    }
}

#[test]
#[ignore = "needs a server"]
fn the_option_that_a_doubt_gives_settles_it_and_proof_outranks_it() {
    let work = |lab: &mut Lab| {
        lab.finish("g", 5);
        lab.run("XDEL s 1 2 3 4 5");
    };
    let mut lab = Lab::holding(10, 0);
    let mut undeclared = Watched::from(&mut lab);
    let mut declared = Watched::declaring(&mut lab, &["length:1", "s=safe"]);
    let mut limited = Watched::declaring(&mut lab, &["length:100"]);
    work(&mut lab);

    let group = undeclared.group(&mut lab);
    assert_eq!(account(&group), (Status::Warning, 0, 5));
    assert_eq!(
        group.findings[0].command.as_deref(),
        Some("--policy 's=safe'")
    );
    for watched in [&mut declared, &mut limited] {
        let group = watched.group(&mut lab);
        assert_eq!((account(&group), group.read_total), ((Status::Ok, 0, 0), 5));
    }

    lab.run("XTRIM s MAXLEN 2");
    let group = declared.group(&mut lab);
    assert_eq!(account(&group), (Status::Lost, 3, 3));
    assert!(
        group.findings[0]
            .message
            .contains("A safe trim does not do this")
    );
}

#[test]
#[ignore = "needs a server"]
fn a_promoted_replica_is_a_doubt_even_if_its_counters_have_caught_up() {
    let mut primary = Lab::with(test_server().tcp());
    primary.run("XGROUP CREATE s g 0 MKSTREAM");
    let mut replica = Lab::with(test_server().replica_of(&primary.server));
    wait_until(|| primary.query::<u64>("WAIT 1 100") == 1);
    replica.run("REPLICAOF NO ONE");
    primary.add(1..=300);
    let mut watched = Watched::declaring(&mut primary, &["safe"]);

    replica.add(301..=700);
    let group = watched.group(&mut replica);
    assert_eq!(account(&group), (Status::Warning, 0, 300));
    assert!(
        group.findings[0]
            .message
            .contains("restarted or been replaced")
    );
    assert!(group.gaps[0].after.ms < 1 && group.gaps[0].before.ms > 300);
}

#[test]
#[ignore = "needs a server"]
fn a_count_that_came_from_elsewhere_proves_nothing() {
    // This is what an old server is left with after a failover: a count that is too low.
    let mut lab = Lab::holding(3_000, 0);
    lab.run("XGROUP SETID s g 1004 ENTRIESREAD 5");
    lab.run("XTRIM s MINID 1005");
    lab.reload();
    let group = lab.group();
    assert_eq!(account(&group), (Status::Warning, 0, 999));
    assert!(
        lab.program(&["check", "--policy", "safe"])
            .ends_with("exit 0")
    );

    // A trim that passes the group while it is watched is proof all the same.
    let mut watched = Watched::declaring(&mut lab, &["safe"]);
    lab.run("XTRIM s MINID 1105");
    assert_eq!(account(&watched.group(&mut lab)), (Status::Lost, 100, 100));
}

#[test]
#[ignore = "needs a server"]
fn a_group_that_is_moved_or_loses_a_busy_consumer_is_a_warning() {
    let changes: [(&[&str], u64); 4] = [
        (&["XGROUP SETID s g $"], 5_000),
        (&["XGROUP DESTROY s g", "XGROUP CREATE s g $"], 5_005),
        (&["XGROUP DESTROY s g"], 5_005),
        (&["XGROUP DELCONSUMER s g c"], 5),
    ];
    for (commands, skipped) in changes {
        let mut lab = Lab::holding(5_005, 5);
        let mut watched = Watched::declaring(&mut lab, &["safe"]);
        for command in commands {
            lab.run(command);
        }
        lab.add(5_006..=5_010);
        let group = watched.group(&mut lab);
        assert_eq!(problems(&group), [Problem::Skipped], "{commands:?}");
        assert_eq!(
            account(&group),
            (Status::Warning, 0, skipped),
            "{commands:?}"
        );
        assert_eq!(group.read_total, 0, "{commands:?}");
        assert_eq!(
            group.findings[0].command.as_deref(),
            Some("--ignore 'skipped=s'")
        );
    }
}

#[test]
#[ignore = "needs a server"]
fn a_single_check_sees_a_delete_ahead_of_a_group_until_that_is_accepted() {
    let mut lab = Lab::holding(10, 0);
    lab.finish("g", 2);
    lab.run("XDEL s 5");
    assert!(
        lab.program(&["check", "--policy", "safe"])
            .ends_with("exit 1")
    );

    let option = lab
        .group()
        .findings
        .remove(0)
        .command
        .unwrap()
        .replace('\'', "");
    let (name, value) = option.split_once(' ').unwrap();
    assert!(lab.program(&["check", name, value]).ends_with("exit 0"));
    let metrics = lab.program(&["check", name, value, "--format", "prometheus"]);
    assert!(!metrics.contains("problem="), "{metrics}");
}

#[test]
#[ignore = "needs a server"]
fn a_check_that_finds_no_stream_names_the_databases_with_keys() {
    let mut lab = Lab::new();
    lab.run("SELECT 1");
    lab.add(1..=1);
    assert_snapshot!(lab.program(&["check"]), @"
    UNKNOWN: found no stream to check: look at --key and --exclude, and at the URL's database. There are keys in database 1
    error: found no stream to check: look at --key and --exclude, and at the URL's database. There are keys in database 1
    exit 3
    ");
}

#[test]
#[ignore = "needs a server"]
fn an_entry_that_is_trimmed_in_a_workers_hands_is_lost_only_once_it_is_overdue() {
    for removal in ["XTRIM s MAXLEN 8", "XDEL s 1 2"] {
        let mut lab = Lab::holding(10, 2);
        let mut watched = Watched::declaring(&mut lab, &["none"]);
        lab.run(removal);
        assert_eq!(account(&watched.group(&mut lab)), (Status::Warning, 0, 2));

        lab.run("XACK s g 1");
        lab.run(&format!("XCLAIM s g c 0 3 IDLE {HOUR_MS}"));
        assert_eq!(watched.group(&mut lab).status, Status::Warning);
        lab.turn_back(HOUR_MS);
        for _ in 0..2 {
            let group = watched.group(&mut lab);
            assert_eq!(account(&group), (Status::Lost, 1, 2));
            assert_eq!(problems(&group)[0], Problem::PendingTrimmed);
        }
    }
}

#[test]
#[ignore = "needs a server"]
fn a_stream_for_each_request_is_at_most_a_doubt_and_its_series_end_with_it() {
    let mut lab = Lab::holding(1, 0);
    lab.run("XADD other 1 f v");
    let mut undeclared = Watched::from(&mut lab);
    let mut declared = Watched::declaring(&mut lab, &["s*=safe"]);
    lab.finish("g", 1);
    lab.run("DEL s");

    assert_eq!(undeclared.report(&mut lab).status, Status::Warning);
    let later = at(now_ms() + 6 * 60_000);
    undeclared.report(&mut lab);
    let report = undeclared.0.check_at(&mut lab.cluster, later).unwrap();
    assert_eq!((report.status, report.streams.len()), (Status::Ok, 1));
    let report = declared.report(&mut lab);
    assert_eq!((report.status, report.streams.len()), (Status::Ok, 1));
}

#[test]
#[ignore = "needs a server"]
fn a_group_is_at_risk_before_its_first_loss_with_no_option() {
    // One group stops, and the other reads half as fast as entries come.
    for reads in [0, 25] {
        let mut lab = Lab::holding(2_000, 0);
        lab.finish("g", 2_000);
        lab.run("XTRIM s MAXLEN 1000");
        let mut watched = Watched::from(&mut lab);
        let mut last = 2_000;
        let group = loop {
            lab.add(last + 1..=last + 50);
            last += 50;
            lab.run("XTRIM s MAXLEN 1000");
            if reads > 0 {
                lab.finish("g", reads);
            }
            let group = watched.group(&mut lab);
            if group.status != Status::Ok {
                break group;
            }
        };
        assert_eq!(problems(&group), [Problem::AtRisk]);
        assert_eq!((group.unread, group.missed_total_at_most), (800, 0));
    }
}

#[test]
#[ignore = "needs a server"]
fn a_group_that_nears_the_trimmers_own_cap_or_budget_is_at_risk() {
    let mut lab = Lab::holding(10_000, 0);
    lab.run("XGROUP CREATE s quick $");
    let bytes = lab.check().streams[0].memory_bytes.unwrap();
    let limits = [
        (Some(12_000), None, true),
        (Some(20_000), None, false),
        (None, Some(bytes * 11 / 10), true),
        (None, Some(bytes * 2), false),
    ];
    for (cap, budget, is_at_risk) in limits {
        let trimmer = stream_watch::TrimOptions {
            cap,
            budget,
            ..Default::default()
        };
        let options = CheckOptions {
            trimmer: Some(trimmer),
            ..CheckOptions::default()
        };
        let report = Watcher::new(Keys::all(), options).check(&mut lab.cluster);
        let groups = report.unwrap().streams.remove(0).groups;
        assert_eq!(problems(&groups[0]) == [Problem::AtRisk], is_at_risk);
        assert_eq!(groups[1].status, Status::Ok);
    }
}

#[test]
#[ignore = "needs a server"]
fn what_a_trimmer_takes_before_its_first_check_is_a_proven_loss() {
    let mut lab = Lab::holding(100, 0);
    lab.finish("g", 10);
    // After a restart, the count of reads proves nothing to a first look.
    lab.reload();
    let options = stream_watch::TrimOptions {
        cap: Some(50),
        ..Default::default()
    };
    let trimmed = stream_watch::trim(&mut lab.cluster, &"s".into(), options).unwrap();

    let mut watched = Watched(Watcher::new(Keys::all(), CheckOptions::default()));
    watched.0.note_trim(&"s".into(), &trimmed);
    assert_eq!(account(&watched.group(&mut lab)), (Status::Lost, 40, 40));
}

/// A stream whose entries are two hours old, and a group `g` that has read none of them.
fn lab_with_old_backlog() -> Lab {
    let mut lab = Lab::new();
    let first = now_ms() - 2 * HOUR_MS;
    lab.add(first..=first + 2_999);
    lab.run("XGROUP CREATE s g 0");
    lab
}

#[test]
#[ignore = "needs a server"]
fn a_consumer_that_polls_with_0_is_said_to_get_nothing() {
    let mut lab = lab_with_old_backlog();
    lab.run("XREADGROUP GROUP g c STREAMS s 0");
    let mut watched = Watched::from(&mut lab);
    sleep(Duration::from_millis(500));
    assert_eq!(watched.group(&mut lab).status, Status::Ok);

    // A consumer that reads with NOACK has nothing pending either, but it moves.
    lab.finish("g", 1);
    assert_eq!(watched.group(&mut lab).status, Status::Ok);

    let mut single = lab.spawn(&["check"]);
    wait_until(|| {
        lab.run("XREADGROUP GROUP g c STREAMS s 0");
        single.0.try_wait().unwrap().is_some()
    });
    assert_eq!(single.0.wait().unwrap().code(), Some(1));
    let group = watched.group(&mut lab);
    assert_eq!(problems(&group), [Problem::GetsNothing]);
    assert!(group.findings[0].message.contains("the id `>`"));
}

#[test]
#[ignore = "needs a server"]
fn a_read_during_a_look_is_not_taken_for_asking_in_vain() {
    let mut lab = lab_with_old_backlog();
    // A check notes the time first, and looks afterwards. This check's time is set back, so that
    // the read falls between the two.
    lab.finish("g", 1);
    let start = SystemTime::now() - Duration::from_millis(50);
    let mut watcher = Watcher::new(Keys::all(), CheckOptions::default());
    watcher.check_at(&mut lab.cluster, start).unwrap();
    assert_eq!(watcher.check(&mut lab.cluster).unwrap().status, Status::Ok);
}

#[test]
#[ignore = "needs a server"]
fn a_consumer_that_acknowledges_nothing_is_told_so() {
    let mut lab = Lab::holding(300, 271);
    lab.turn_back(HOUR_MS);
    let finding = lab.group().findings.pop().unwrap();
    assert_snapshot!(finding.message, @"`g` has acknowledged none of the last 271 entries that it read, such as 1-0, which `c` has had for 1h 0m. Its workers must send XACK for each entry that they have handled, and claim a dead worker's entries with XAUTOCLAIM.");
}

#[test]
#[ignore = "needs a server"]
fn a_server_that_is_full_of_finished_entries_is_given_a_plain_trim() {
    let mut lab = Lab::new();
    lab.run("XGROUP CREATE s g 0 MKSTREAM");
    let add = "redis.call('XADD', 's', i, 'f', string.rep('v', 200))";
    lab.run(&format!("EVAL \"for i = 1, 50000 do {add} end\" 1 s"));
    lab.run("XGROUP SETID s g $");
    let used = lab.check().memory.unwrap().used_bytes;
    lab.run(&format!("CONFIG SET maxmemory {}", used * 10 / 9));

    let finding = lab.check().findings.remove(0);
    assert_eq!(finding.problem, Problem::MemoryLow);
    let command = finding.command.unwrap();
    assert_eq!(command, "stream-watch trim --key '*' --every 10s");
    lab.program(&["trim", "--key", "*", "--every", "10s", "--for", "0"]);
    assert_eq!(lab.check().status, Status::Ok);
}

#[test]
#[ignore = "needs a server"]
fn a_stream_that_goes_and_comes_back_proves_its_loss_only_once() {
    let mut lab = Lab::holding(100, 0);
    lab.finish("g", 10);
    let mut watched = Watched::from(&mut lab);
    lab.run("XTRIM s MAXLEN 50");
    for command in ["PING", "RENAME s t", "RENAME t s"] {
        lab.run(command);
        assert_eq!(watched.group(&mut lab).missed_total, 40, "{command}");
    }
}

#[test]
#[ignore = "needs a server"]
fn a_group_that_is_overrun_and_destroyed_between_two_looks_is_a_warning() {
    let mut lab = Lab::holding(0, 0);
    let mut watched = Watched::from(&mut lab);
    lab.add(1..=100);
    lab.run("XTRIM s MAXLEN 10");
    lab.run("XGROUP DESTROY s g");
    assert_eq!(account(&watched.group(&mut lab)), (Status::Warning, 0, 100));
}
