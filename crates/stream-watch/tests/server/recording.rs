//! `record`, and the scenario that it leaves.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use clap::Parser;
use daily_stream::cli::ScenarioArgs;
use daily_stream::{Group, Scenario};
use insta::assert_snapshot;
use stream_watch::{CheckOptions, Keys, Rate, Recording, Watcher};
use tempfile::TempDir;

use crate::lab::{Lab, at, lines, now_ms, program, wait_until};

const MINUTE: u64 = 60_000;

/// The start of a minute, in 2026.
const START: u64 = 1_767_225_600_000;

/// A recording of `s`, and the watcher that feeds it.
struct Recorder {
    recording: Recording,
    watcher: Watcher,
}

impl Recorder {
    fn new() -> Self {
        let watcher = Watcher::new(Keys::new(["s".into()]), CheckOptions::default());
        Self {
            recording: Recording::default(),
            watcher,
        }
    }

    fn look(&mut self, lab: &mut Lab, ms: u64) {
        let report = self.watcher.check_at(&mut lab.cluster, at(ms)).unwrap();
        let stream = &report.streams[0];
        self.recording
            .update(&mut lab.cluster, stream, report.at)
            .unwrap();
    }

    fn counts(&self) -> Vec<u64> {
        self.recording.minutes().map(|(_, count)| count).collect()
    }
}

/// The entries that the saved state has counted.
fn total(folder: &Path) -> u64 {
    let state = fs::read(folder.join("s.state.json")).unwrap();
    let mut state: serde_json::Value = serde_json::from_slice(&state).unwrap();
    let recording: Recording = serde_json::from_value(state["recording"].take()).unwrap();
    recording.total()
}

/// Whether the program succeeded, and named the scenario. Its path is quoted if it needs to be.
fn ends_with_a_plan(output: &str) -> bool {
    output.replace('\'', "").ends_with("s.toml\nexit 0")
}

/// The scenario as `stream-plan --scenario` reads it.
fn scenario(folder: &Path) -> Scenario {
    #[derive(Parser)]
    struct Options {
        #[command(flatten)]
        scenario: ScenarioArgs,
    }
    let path = folder.join("s.toml");
    let options = Options::parse_from(["stream-plan", "--scenario", path.to_str().unwrap()]);
    options.scenario.load().unwrap()
}

#[test]
#[ignore = "needs a server"]
fn traffic_comes_from_the_ids_and_from_the_counter_where_they_are_gone() {
    let mut lab = Lab::new();
    let mut recorder = Recorder::new();
    lab.add(START..=START + 2_999);
    lab.add(START + 3 * MINUTE - 5..=START + 3 * MINUTE + 1);
    recorder.look(&mut lab, START + 3 * MINUTE + 2);
    lab.add(START + 3 * MINUTE + 2..=START + 3 * MINUTE + 9);
    recorder.look(&mut lab, START + 4 * MINUTE);
    assert_eq!(recorder.counts(), [3_000, 0, 5, 10]);

    lab.add(START + 6 * MINUTE..=START + 6 * MINUTE + 99);
    lab.run("XTRIM s MAXLEN 10");
    recorder.look(&mut lab, START + 7 * MINUTE);
    assert_eq!(recorder.counts(), [3_000, 0, 5, 10, 30, 30, 40]);
    assert_eq!(recorder.recording.spread(), 90);

    lab.run("DEL s");
    lab.add(START + 7 * MINUTE..=START + 7 * MINUTE + 3);
    recorder.look(&mut lab, START + 8 * MINUTE);
    assert_eq!(recorder.counts(), [3_000, 0, 5, 10, 30, 30, 40, 4]);
}

#[test]
#[ignore = "needs a server"]
fn minutes_from_which_entries_were_deleted_do_not_pass_for_quiet_ones() {
    for (deleted, counts) in [(1, &[99, 100, 100][..]), (60, &[100, 100])] {
        let mut lab = Lab::new();
        for minute in 0..3 {
            let start = START + minute * MINUTE;
            lab.add(start..=start + 99);
        }
        for id in START + 100 - deleted..START + 100 {
            lab.run(&format!("XDEL s {id}"));
        }
        let mut recorder = Recorder::new();
        recorder.look(&mut lab, START + 3 * MINUTE);
        assert_eq!(recorder.counts(), counts);
    }
}

#[test]
#[ignore = "needs a server"]
fn a_minute_that_was_seen_in_part_does_not_pass_for_a_quiet_one() {
    let mut lab = Lab::new();
    let mut recorder = Recorder::new();
    let start = START + 29_000;
    for second in 0..62 {
        let now = start + second * 1_000;
        lab.add(now..=now + 99);
        recorder.look(&mut lab, now + 1_000);
        assert_eq!(recorder.counts().is_empty(), second < 59);
    }
    assert_eq!(recorder.counts(), [6_000, 6_000]);
}

#[test]
#[ignore = "needs a server"]
fn entries_that_a_group_skipped_do_not_count_towards_its_rate() {
    let mut lab = Lab::holding(0, 0);
    let mut recorder = Recorder::new();
    // 500 a second come and 250 are read, with a look after each step, as a watch would take.
    for tenth in 0..200 {
        let now = START + tenth * 100;
        lab.add(now..=now + 49);
        lab.run("XTRIM s MAXLEN ~ 1000");
        recorder.look(&mut lab, now + 50);
        lab.finish("g", 25);
        recorder.look(&mut lab, now + 90);
    }
    let rates: Vec<Rate> = recorder.recording.rates().map(|(_, rate)| rate).collect();
    assert!(
        matches!(rates[..], [Rate::Measured(13_500..=15_100)]),
        "{rates:?}"
    );
}

#[test]
#[ignore = "needs a server"]
fn ids_that_are_not_times_are_counted_as_they_come() {
    let mut lab = Lab::holding(50, 0);
    let mut recorder = Recorder::new();
    recorder.look(&mut lab, START);
    lab.add(51..=57);
    recorder.look(&mut lab, START + 1_000);
    recorder.look(&mut lab, START + MINUTE);
    assert_eq!(recorder.counts(), [7]);
}

#[test]
#[ignore = "needs a server"]
fn only_a_backlog_gives_a_rate() {
    let mut lab = Lab::new();
    let mut recorder = Recorder::new();
    for group in ["quick", "slow", "stopped"] {
        lab.run(&format!("XGROUP CREATE s {group} 0 MKSTREAM"));
    }
    for turn in 0..12 {
        let now = START + turn * 10_000;
        lab.add(now..=now + 99);
        lab.finish("quick", 1_000);
        // It reads at every other look, which must not pass for twice the rate.
        if turn % 2 == 0 {
            lab.finish("slow", 60);
        }
        recorder.look(&mut lab, now + 100);
    }
    let rates: Vec<Rate> = recorder.recording.rates().map(|(_, rate)| rate).collect();
    assert_eq!(
        rates,
        [Rate::AtLeast(600), Rate::Measured(180), Rate::Unknown]
    );
}

#[test]
#[ignore = "needs a server"]
fn a_group_is_recorded_whatever_its_name() {
    let mut lab = Lab::holding(1, 0);
    let mut recorder = Recorder::new();
    let long = "n".repeat(500);
    for name in ["''", "' g'", &long, &format!("{long}2")] {
        lab.run(&format!("XGROUP CREATE s {name} 0"));
    }
    recorder.look(&mut lab, START);
    let groups = recorder
        .recording
        .rates()
        .map(|(name, _)| Group::new(name, 1));
    assert_eq!(groups.flatten().count(), 5);
}

#[test]
#[ignore = "needs a server"]
fn no_name_or_value_is_stored() {
    let mut lab = Lab::new();
    let folder = TempDir::new().unwrap();
    let minute_ago = now_ms() - MINUTE;
    lab.run(&format!(
        "XADD s {minute_ago} card 4111111111111111 ann@example.org Secret age -7 code 007"
    ));
    lab.run(r#"XADD s * "\xff\xfe" "\x00\x01\x02" twice 1 twice 200 "" """#);
    let output = lab.program(&["record", "--out", folder.path().to_str().unwrap()]);
    assert!(ends_with_a_plan(&output), "{output}");
    assert_snapshot!(fs::read_to_string(folder.path().join("s.jsonl")).unwrap(), @r#"
    {"aaaa":"9223372036854775807","baaaaaaaaaaaaaa":"xxxxxx","caa":"4095","daaa":"xxx"}
    {"ea":"xxx","faaaa":"127","faaaa":"4095","":""}
    "#);
    for file in fs::read_dir(&folder).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        for private in ["Secret", "4111111111111111", "example.org"] {
            assert!(!text.contains(private), "{text}");
        }
    }
}

#[test]
#[ignore = "needs a server"]
fn a_recording_outlives_its_connection_and_its_process_and_becomes_a_scenario() {
    let mut lab = Lab::new();
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    let start = now_ms() - 10 * MINUTE;
    let record = [
        "record",
        "--out",
        folder.to_str().unwrap(),
        "--for",
        "1h",
        "--every",
        "20ms",
    ];
    lab.run("XGROUP CREATE s g 0 MKSTREAM");
    lab.add(start..=start + 9_999);
    let mut running = lab.spawn(&record);
    let mut log = lines(running.0.stderr.take());
    assert!(log.next().unwrap().starts_with("recording in"));
    assert_eq!(total(folder), 10_000);

    lab.run("SAVE");
    lab.server.stop();
    assert!(log.next().unwrap().ends_with("will try again"));
    lab.server.restart().unwrap();
    lab.reconnect();
    lab.add(start + 10_000..=start + 10_499);
    wait_until(|| {
        lab.finish("g", 1);
        let scenario = fs::read_to_string(folder.join("s.toml")).unwrap();
        total(folder) == 10_500 && !scenario.contains("unknown")
    });

    drop(running);
    lab.add(start + 10_500..=start + 10_599);
    assert!(ends_with_a_plan(&lab.program(&record[..3])));
    assert_eq!(total(folder), 10_600);
    let scenario = scenario(folder);
    assert_eq!(
        (scenario.key(), scenario.groups()[0].name()),
        (Some("s"), "g")
    );
    assert!(scenario.has_own_entry());
}

#[test]
#[ignore = "needs a server"]
fn a_recording_of_version_1_is_carried_on_and_nothing_else_is_replaced() {
    let mut lab = Lab::new();
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    let name = folder.to_str().unwrap();
    lab.add(START..=START + 9);
    for group in ["'search index'", "shelving", "new"] {
        lab.run(&format!("XGROUP CREATE s {group} 0"));
    }
    let server = lab.server.address().to_string();
    let record = || {
        lab.program(&["record", "--out", name])
            .replace(name, "out")
            // Windows writes a path with a backslash, which needs quotes.
            .replace(r"'out\s.toml'", "out/s.toml")
            .replace(r"out\s.", "out/s.")
            .replace(&server, "ours")
    };

    fs::write(folder.join("s.toml"), "mine").unwrap();
    assert_snapshot!(record(), @"
    error: `out/s.toml` is not part of a recording: choose another folder
    exit 3
    ");
    let stored = include_str!("../fixtures/recording-1.state.json");
    fs::write(folder.join("s.state.json"), stored).unwrap();
    assert_snapshot!(record(), @r#"
    error: cannot carry on from `out/s.state.json`: it is of `s` on localhost:6390, not `s` on ours; choose another folder or, if the server has only moved, change "server" in that file
    exit 3
    "#);
    assert_eq!(fs::read_to_string(folder.join("s.toml")).unwrap(), "mine");

    fs::write(
        folder.join("s.state.json"),
        stored.replace("localhost:6390", &server),
    )
    .unwrap();
    assert_snapshot!(record(), @"
    s: 110 entries in 1d 0h
      30 were gone before they were seen, and are spread evenly
      `new` has no measured rate
      `search index` reads 700 a minute
      `shelving` reads at least 1,042 a minute
      next: stream-plan --scenario out/s.toml
    exit 0
    ");
    assert_snapshot!(fs::read_to_string(folder.join("s.toml")).unwrap(), @r#"
    # Written by `stream-watch record`, which replaces it. Edit a copy.
    version = 3
    key = "s"
    traffic = "s.csv"
    values = "count"
    entries = "s.jsonl"

    [groups]
    new = "unknown"
    "search index" = 700
    shelving = "unknown"
    "#);
    assert_eq!(scenario(folder).arrivals().total(), 110);
    let sample = fs::read_to_string(folder.join("s.jsonl")).unwrap();
    assert!(
        sample.starts_with("{\"type\":\"xxxxxx\"}\n{\"copy\":\"4095\"}"),
        "{sample}"
    );

    lab.run("MOVE s 2");
    let url = format!("{}?db=2", lab.server.url());
    let refused = program(&["record", "--out", name, "--url", &url]);
    assert!(refused.contains("/2; choose another folder"), "{refused}");
}

#[test]
#[ignore = "needs a server"]
fn what_a_killed_run_was_writing_is_gone_after_the_next() {
    let lab = Lab::holding(5_000, 0);
    let folder = TempDir::new().unwrap();
    let record = ["record", "--out", folder.path().to_str().unwrap()];
    let names = || -> Vec<String> {
        let files = fs::read_dir(&folder).unwrap().flatten();
        files
            .map(|file| file.file_name().into_string().unwrap())
            .collect()
    };
    let has_temporary = || names().iter().any(|name| name.contains(".tmp"));
    wait_until(|| {
        let mut running = lab.spawn(&record);
        while !has_temporary() && running.0.try_wait().unwrap().is_none() {}
        drop(running);
        has_temporary()
    });
    assert!(lab.program(&record).ends_with("exit 0"));
    assert_eq!(names().len(), 4, "{:?}", names());
}

#[test]
#[ignore = "needs a server"]
fn keys_that_differ_only_in_case_have_files_that_any_disk_tells_apart() {
    let mut lab = Lab::new();
    let folder = TempDir::new().unwrap();
    let record = |lab: &Lab| {
        let output = lab.program(&["record", "--out", folder.path().to_str().unwrap()]);
        assert!(output.ends_with("exit 0"), "{output}");
        let files = fs::read_dir(&folder).unwrap().flatten();
        let mut names: Vec<String> = files
            .map(|file| file.file_name().into_string().unwrap())
            .collect();
        names.retain(|name| name.contains(".toml"));
        names.sort();
        names
    };
    // A key with capitals keeps its own name, as long as no other key is like it.
    lab.run("XADD Orders * f v");
    assert_eq!(record(&lab), ["Orders.toml"]);

    for key in ["orders", "ORDERS", "Loans", "loans"] {
        lab.run(&format!("XADD {key} * f v"));
    }
    let names = record(&lab);
    let lower_case: BTreeSet<String> = names.iter().map(|name| name.to_lowercase()).collect();
    assert_eq!(lower_case.len(), 5, "{names:?}");
    assert!(names.contains(&"Orders.toml".to_owned()));

    // Each is carried on in the same files, even when the key that it gave way to has gone.
    lab.run("DEL Loans");
    fs::remove_file(folder.path().join("Loans.state.json")).unwrap();
    assert_eq!(record(&lab), names);

    // Windows would take these for devices.
    lab.run("XADD aux * f v");
    lab.run("XADD COM1 * f v");
    let names = record(&lab);
    for start in ["aux-", "COM1-"] {
        assert!(
            names.iter().any(|name| name.starts_with(start)),
            "{names:?}"
        );
    }
}
