//! The advice and its commands on a real server: `cargo build -p stream-watch`, and then
//! `cargo test -p stream-plan --test server -- --ignored`. `STREAM_SERVER` names the program.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use daily_stream::{
    Arrivals, Group, Minute, Policy, Recording, Scenario, Settings, Simulation, Span, Step,
    TrimOrder, Values,
};
use lesson_server::{PrivateServer, test_server};
use real_stream::ids_during;
use redis::streams::{StreamRangeReply, StreamReadReply};
use redis::{Cmd, Connection, FromRedisValue, InfoDict};
use stream_plan::{Budget, Commands, Goal, Plan};

fn start() -> (PrivateServer, Connection) {
    let server = test_server()
        .start()
        .unwrap_or_else(|error| panic!("{error}"));
    let connection = server.address().connect().unwrap();
    (server, connection)
}

/// A command as `redis-cli` would send it.
fn typed(line: &str) -> Cmd {
    let mut command = Cmd::new();
    command.arg(shlex::split(line).unwrap());
    command
}

fn ask<T: FromRedisValue>(connection: &mut Connection, line: &str) -> T {
    typed(line).query(connection).unwrap()
}

fn ask_all(connection: &mut Connection, lines: impl IntoIterator<Item = impl AsRef<str>>) {
    let mut pipe = redis::pipe();
    for line in lines {
        pipe.add_command(typed(line.as_ref()));
    }
    pipe.exec(connection).unwrap();
}

#[test]
#[ignore = "needs a server"]
fn the_length_keeps_what_it_promises() {
    let (_server, mut connection) = start();
    for added in 1..=3_000 {
        ask::<()>(&mut connection, &Commands::default().length(1_050));
        let held: u64 = ask(&mut connection, "XLEN mystream");
        assert!((added.min(1_050)..1_150).contains(&held));
    }
}

#[test]
#[ignore = "needs a server"]
fn the_duration_removes_old_entries_a_few_at_a_time_and_no_others() {
    let (_server, mut connection) = start();
    let (now, _): (u64, u64) = ask(&mut connection, "TIME");
    let add = |minutes_ago: u64, count| {
        let ms = (now - 60 * minutes_ago) * 1_000;
        (0..count).map(move |seq| format!("XADD mystream {ms}-{seq} f v"))
    };
    ask_all(&mut connection, add(61, 25_000).chain(add(55, 500)));

    let trim = Commands::default().duration(Span::from_minutes(60));
    let removed: [u64; 4] = std::array::from_fn(|_| ask(&mut connection, &trim));
    assert_eq!(removed, [10_000, 10_000, 5_000, 0]);
    assert_eq!(ask::<u64>(&mut connection, "XLEN mystream"), 500);
}

/// An exact trim of the first leaves a node with no entry, which Redis 8.8 saves and cannot load.
fn awkward_histories() -> [Vec<String>; 3] {
    let old = |more: &[&str]| {
        let add = (1..=250).map(|ms| format!("XADD mystream {ms}-0 f v"));
        let read = [
            "XGROUP CREATE mystream g 0",
            "XREADGROUP GROUP g w COUNT 150 STREAMS mystream >",
        ];
        add.chain(read.iter().chain(more).map(|&line| line.to_owned()))
            .collect()
    };
    let deleted_last = [
        "XADD mystream 1000-0 f v",
        "XADD mystream 9000000000000-0 f v",
        "XDEL mystream 9000000000000-0",
    ];
    [
        deleted_last.map(String::from).to_vec(),
        old(&["XDEL mystream 1-0 100-0 200-0 250-0"]),
        old(&["XTRIM mystream MAXLEN 200", "XGROUP SETID mystream g 0"]),
    ]
}

/// Runs a printed `stream-watch` command, but only for a second, and returns its exit code.
fn watch(server: &PrivateServer, line: &str) -> Option<i32> {
    let line = line
        .replace("--every 10s", "--every 10s --for 14d")
        .replace("14d", "1s");
    let words = shlex::split(&line.replace("URL", &server.url())).unwrap();
    let program = Path::new(env!("CARGO_BIN_EXE_stream-plan")).with_file_name(&words[0]);
    let run = Command::new(program)
        .args(&words[1..])
        .current_dir(server.folder())
        .output();
    run.expect("run `cargo build -p stream-watch` first")
        .status
        .code()
}

#[test]
#[ignore = "needs a server"]
fn after_each_command_the_server_saves_and_loads_again() {
    let (mut server, _) = start();
    let commands = Commands::default();
    let mut held = Vec::new();
    for command in [
        commands.length(1),
        commands.duration(Span::from_minutes(162)),
        commands.safe(Budget::Bytes(1 << 20)),
        commands.safe(Budget::Entries(50)),
        commands.check(Some(50)),
        commands.record(),
    ] {
        held.push(awkward_histories().map(|history| {
            let mut connection = server.address().connect().unwrap();
            ask::<()>(&mut connection, "FLUSHALL");
            ask_all(&mut connection, history);
            if command.starts_with("stream-watch") {
                // From 3 on, the code says that the command could not do its work.
                assert!(
                    watch(&server, &command).is_some_and(|code| code < 3),
                    "{command}"
                );
            } else {
                ask::<()>(&mut connection, &command);
            }
            let held: u64 = ask(&mut connection, "XLEN mystream");

            server.save_and_restart().unwrap();
            let mut connection = server.address().connect().unwrap();
            assert_eq!(ask::<u64>(&mut connection, "XLEN mystream"), held);
            held
        }));
    }
    insta::assert_compact_debug_snapshot!(held, @"[[2, 50, 51], [1, 0, 0], [1, 246, 200], [1, 50, 50], [1, 246, 200], [1, 246, 200]]");
}

/// A new user's whole path, with the clock skipped: ten minutes of traffic are already there, and
/// the outage's entries come all at once.
#[test]
#[ignore = "needs a server"]
fn a_limit_from_ten_recorded_minutes_survives_the_outage() {
    const EACH_MINUTE: u64 = 600;
    let (server, mut connection) = start();
    let (now, _): (u64, u64) = ask(&mut connection, "TIME");
    let ids = (0..10 * EACH_MINUTE).map(|entry| (now - 600) * 1_000 + entry * 60_000 / EACH_MINUTE);
    ask_all(
        &mut connection,
        ids.map(|ms| format!("XADD mystream {ms}-0 field value")),
    );
    ask::<()>(&mut connection, "XGROUP CREATE mystream billing $");

    assert_eq!(watch(&server, &Commands::default().record()), Some(0));
    let scenario = server.folder().join("recorded/mystream.toml");
    let mut planner = Command::new(env!("CARGO_BIN_EXE_stream-plan"));
    let text = planner
        .arg("--scenario")
        .arg(scenario)
        .output()
        .unwrap()
        .stdout;
    let text = String::from_utf8(text).unwrap();
    let answer: Vec<&str> = text.lines().map(str::trim).take(6).collect();
    assert!(
        answer[4].starts_with("Assumed: `billing` can keep up"),
        "{text}"
    );
    assert_eq!(
        watch(&server, answer[5].split_once(": ").unwrap().1),
        Some(0)
    );

    // The stream is full before the group stops, so that every one of these entries trims.
    let limit: u64 = answer[1].split(' ').nth(4).unwrap().parse().unwrap();
    ask_all(&mut connection, (0..limit).map(|_| answer[1]));
    ask::<()>(&mut connection, "XGROUP SETID mystream billing $");
    let in_outage = 30 * EACH_MINUTE;
    ask_all(&mut connection, (0..in_outage).map(|_| answer[1]));
    let read: StreamReadReply = ask(
        &mut connection,
        "XREADGROUP GROUP billing a STREAMS mystream >",
    );
    assert_eq!(read.keys[0].ids.len() as u64, in_outage);
    assert!(ask::<u64>(&mut connection, "XLEN mystream") < 4 * in_outage);
}

#[test]
#[ignore = "needs a server"]
fn any_key_survives_being_typed_into_the_servers_own_client() {
    let builder = test_server().tcp();
    let server = builder.start().unwrap();
    let mut connection = server.address().connect().unwrap();
    let client = builder
        .program()
        .to_str()
        .unwrap()
        .replace("-server", "-cli");

    for key in ["a b", r#"say "hi" \n\"#, "it's $(x)", "{図書館}:*", ""] {
        let commands = Commands::new(key);
        let script = server.folder().join("typed");
        let lines = [commands.duration(Span::from_minutes(1)), commands.length(5)];
        fs::write(&script, lines.join("\n") + "\n").unwrap();
        redis::cmd("XADD")
            .arg((key, "1-1", "f", "v"))
            .exec(&mut connection)
            .unwrap();
        let typed = Command::new(&client)
            .args(["-p", &server.port().unwrap().to_string()])
            .stdin(File::open(script).unwrap())
            .output();
        assert!(typed.unwrap().stdout.starts_with(b"1\n"), "{key}");
        assert_eq!(
            redis::cmd("XLEN").arg(key).query(&mut connection),
            Ok(1),
            "{key}"
        );
    }
}

/// The group, with the outage at the start that leaves the most entries unread or pending.
fn with_worst_outage(arrivals: &Arrivals, group: &Group, goal: Goal) -> Group {
    let stopped = arrivals.minutes().map(|start| {
        let mut stopped = [group.clone()];
        stopped[0].pause(start, Span::from_minutes(goal.outage.minutes()));
        stopped
    });
    let most_needed = |groups: &[Group; 1]| {
        let stream = Simulation::new(arrivals, groups, Policy::Safe, TrimOrder::BeforeRead);
        let acknowledged = arrivals.minutes().skip(goal.ack_within.minutes() as usize);
        let needed = |(step, later): (Step, Minute)| {
            step.held + arrivals.through(later) - arrivals.through(step.minute)
        };
        stream.zip(acknowledged).map(needed).max()
    };
    let [worst] = stopped.max_by_key(most_needed).unwrap();
    worst
}

#[test]
#[ignore = "needs a server"]
fn the_advice_holds_on_the_hardest_real_day() {
    let path = Path::new("../daily-stream/traffic/nyc_taxi.csv");
    let taxi = Recording::read(path, Values::Count, None).unwrap();
    let scenario = Scenario::new(Settings {
        traffic: Some(taxi.clone()),
        groups: Some(vec!["w=757".parse().unwrap()]),
        entry_bytes: Some(100),
        ..Settings::default()
    })
    .unwrap();
    let goal = Goal::default();
    let sizing = Plan::new(&scenario, goal).sizing.unwrap();
    let advice = sizing.advice.unwrap();

    // From the morning before, since that is when the backlog of that night begins.
    let is_hardest = |day: &Minute| {
        taxi.time(*day).date().to_string() == sizing.record.as_ref().unwrap().hardest_date
    };
    let midnight = taxi
        .calendar_days()
        .iter()
        .map(|day| day.start)
        .find(is_hardest)
        .unwrap();
    let day = taxi.slice(Minute(midnight.0 - 15 * 60)..Minute(midnight.0 + 24 * 60));
    let group = with_worst_outage(day.arrivals(), &scenario.groups()[0], goal);

    let server = test_server().start().unwrap();
    let before = server.used_memory().unwrap();
    let mut connection = server.address().connect().unwrap();
    ask::<()>(&mut connection, "XGROUP CREATE mystream w 0 MKSTREAM");
    let add = shlex::split(&Commands::default().length(advice.length)).unwrap();
    let (mut entries, mut unread) = (scenario.entries(), VecDeque::new());
    let mut pending: VecDeque<Vec<String>> = VecDeque::new();
    let (mut most_needed, mut most_bytes) = (0, 0);

    for now in day.arrivals().minutes() {
        let mut minute = redis::pipe();
        for (entry, id) in ids_during(day.arrivals(), now) {
            let field = &entries.fields(entry)[0];
            unread.push_back(id.to_string());
            let words = &add[1..add.len() - 3];
            minute
                .cmd("XADD")
                .arg((words, unread.back(), &field.name, &field.value));
        }
        minute.exec(&mut connection).unwrap();
        if let Some(oldest) = pending.iter().flatten().chain(&unread).next() {
            let held: StreamRangeReply = ask(
                &mut connection,
                &format!("XRANGE mystream {oldest} {oldest}"),
            );
            assert_eq!(
                held.ids.len(),
                1,
                "{oldest} was trimmed at {}",
                day.time(now)
            );
        }
        most_needed = most_needed.max(unread.len() + pending.iter().map(Vec::len).sum::<usize>());

        let count = unread.len().min(group.allowance(now).try_into().unwrap());
        if count > 0 {
            ask::<()>(
                &mut connection,
                &format!("XREADGROUP GROUP w a COUNT {count} STREAMS mystream >"),
            );
        }
        pending.push_back(unread.drain(..count).collect());
        let memory: InfoDict = ask(&mut connection, "INFO memory");
        most_bytes = most_bytes.max(memory.get::<u64>("used_memory").unwrap() - before);

        if pending.len() > goal.ack_within.minutes() as usize {
            let ids = pending.pop_front().unwrap();
            let acknowledge = redis::cmd("XACK")
                .arg(("mystream", "w", "0-0", &ids))
                .clone();
            assert_eq!(acknowledge.query(&mut connection), Ok(ids.len()));
        }
    }
    let provision = advice.bytes.unwrap();
    println!(
        "needed {most_needed} of {} entries, {most_bytes} of {provision} bytes",
        advice.length
    );
    assert_eq!(most_needed as u64, sizing.floor.length);
    assert!((provision * 3 / 4..=provision).contains(&most_bytes));
}

#[test]
#[ignore = "needs a server"]
fn bytes_per_entry_are_within_five_per_cent_and_the_provision_is_enough() {
    let text = |length| vec![format!("body={}", "x".repeat(length))];
    let order = [
        "order=7c9e6679-7425-40de-944b-e07fc1f90ae7",
        "customer=4815162",
        "total=59.90",
    ];
    let shapes = [
        (600_000, vec!["v=1".to_owned()]),
        (200_000, order.map(String::from).to_vec()),
        (100_000, text(300)),
        (30_000, text(1_500)),
        (10_000, text(2_200)),
        (10_000, text(6_000)),
    ];
    for (events, fields) in shapes {
        let scenario = Scenario::new(Settings {
            events: Some(events),
            groups: Some(vec![format!("index={}", events / 850).parse().unwrap()]),
            fields: fields.iter().map(|field| field.parse().unwrap()).collect(),
            ..Settings::default()
        })
        .unwrap();
        let ack_within = "0".parse().unwrap();
        let plan = Plan::new(
            &scenario,
            Goal {
                ack_within,
                ..Goal::default()
            },
        );
        let sizing = plan.sizing.unwrap();

        let (arrivals, mut entries) = (scenario.arrivals(), scenario.entries());
        let mut day = redis::pipe();
        for (entry, id) in
            (0..Minute::at(18, 0).0).flat_map(|now| ids_during(&arrivals, Minute(now)))
        {
            day.cmd("XADD")
                .arg(("s", "MAXLEN", "~", sizing.floor.length, id.to_string()));
            for field in entries.fields(entry) {
                day.arg(&field.name).arg(&field.value);
            }
        }
        let (server, _) = start();
        let before = server.used_memory().unwrap();
        let held: u64 = {
            let mut connection = server.address().connect().unwrap();
            day.exec(&mut connection).unwrap();
            ask(&mut connection, "XLEN s")
        };
        let growth = server.used_memory().unwrap() - before;

        let (predicted, measured) = (plan.cost.unwrap().entry, growth as f64 / held as f64);
        let provision = sizing.floor.bytes.unwrap();
        println!("predicted {predicted:.1}, measured {measured:.1}; {growth} of {provision} bytes");
        assert!((predicted / measured - 1.0).abs() < 0.05);
        assert!(growth <= provision);
    }
}
