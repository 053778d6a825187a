//! `trim` as a service: what it logs, what it outlives, and how it stops.
#![cfg(unix)]

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use entry_id::EntryId;
use insta::assert_snapshot;
use lesson_server::{Pipe, SentinelSet, test_server};
use redis::{Cmd, cmd};
use serde_json::Value;
use stream_watch::{Address, Cluster, ServerError};
use tempfile::NamedTempFile;

use crate::lab::{HOUR_MS, Lab, Running, now_ms, program, wait_until};

/// The program, with every option in its environment and its log in a file.
struct Service {
    process: Running,
    log: NamedTempFile,
    errors: NamedTempFile,
}

impl Service {
    fn start(url: &str, options: &[(&str, &str)]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stream-watch"));
        let usual = [
            ("URL", url),
            ("KEY", "*"),
            ("EVERY", "50ms"),
            ("FORMAT", "json"),
        ];
        for (name, value) in usual.iter().chain(options) {
            command.env(format!("STREAM_WATCH_{name}"), value);
        }
        Self::spawn(command.arg("trim").env_remove("REDISCLI_AUTH"))
    }

    fn spawn(command: &mut Command) -> Self {
        let [log, errors] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        command
            .stdout(log.reopen().unwrap())
            .stderr(errors.reopen().unwrap());
        let process = Running(command.spawn().unwrap());
        Self {
            process,
            log,
            errors,
        }
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    fn events(&self, kind: &str) -> Vec<Value> {
        let text = self.text();
        // The last line may be half written.
        let events = text.lines().flat_map(serde_json::from_str::<Value>);
        events.filter(|event| event["event"] == kind).collect()
    }

    fn sum(&self, kind: &str, field: &str) -> u64 {
        let events = self.events(kind);
        events
            .iter()
            .map(|event| event[field].as_u64().unwrap())
            .sum()
    }

    #[track_caller]
    fn wait_for(&self, words: &str) {
        wait_until(|| self.text().contains(words));
    }

    fn exit_code(&mut self) -> Option<i32> {
        wait_until(|| self.process.0.try_wait().unwrap().is_some());
        self.process.0.wait().unwrap().code()
    }

    /// An exit code shows that the signal was handled, which is all that process 1 needs.
    fn terminate(&mut self) {
        let pid = self.process.0.id().to_string();
        assert!(Command::new("kill").arg(pid).status().unwrap().success());
        assert_eq!(self.exit_code(), Some(0), "{}", self.text());
    }

    fn metrics(&self) -> String {
        self.get("/metrics")
    }

    /// The whole response, with its status line.
    fn get(&self, path: &str) -> String {
        wait_until(|| {
            fs::read_to_string(&self.errors)
                .unwrap()
                .contains("/metrics")
        });
        let serving = fs::read_to_string(&self.errors).unwrap();
        let mut socket = TcpStream::connect(serving.split('/').nth(2).unwrap()).unwrap();
        let request = format!("GET {path} HTTP/1.0\r\n\r\n");
        socket.write_all(request.as_bytes()).unwrap();
        let mut page = String::new();
        socket.read_to_string(&mut page).unwrap();
        page
    }
}

#[test]
#[ignore = "needs a server"]
fn it_waits_for_a_server_and_a_stream_and_logs_only_what_happens() {
    let mut lab = Lab::new();
    lab.server.stop();
    let mut service = Service::start(&lab.server.url(), &[("KEY", "s*"), ("FORMAT", "text")]);
    service.wait_for("cannot connect");
    lab.server.restart().unwrap();
    lab.reconnect();
    service.wait_for("no stream matches");

    let old = now_ms() - 2 * HOUR_MS - 1_000;
    lab.add(old..=old + 9);
    lab.run(&format!("XGROUP CREATE s g {}", old + 3));
    service.wait_for("held");
    lab.run("CONFIG RESETSTAT");
    wait_until(|| {
        let stats = lab.cluster.first().info("commandstats").unwrap();
        let calls = stats.text("cmdstat_eval").unwrap_or_default();
        calls
            .split(['=', ','])
            .nth(1)
            .is_some_and(|calls| calls.parse::<u64>().unwrap() > 5)
    });
    service.terminate();

    let text = service
        .text()
        .replace(&lab.server.address().to_string(), "SERVER");
    let lines = text.lines().map(|line| line.split_once(' ').unwrap());
    let (times, mut events): (Vec<&str>, Vec<&str>) = lines.unzip();
    assert!(
        times
            .iter()
            .all(|time| time.parse::<jiff::Timestamp>().is_ok())
    );
    // A turn may have fallen while the server was loading.
    events.retain(|event| !event.contains("LOADING"));
    // The error's number differs between systems.
    let events: Vec<&str> = events
        .iter()
        .filter_map(|event| event.split(" (os error").next())
        .collect();
    assert_snapshot!(events.join("\n"), @"
    waiting: cannot connect to SERVER: Connection refused
    connected: SERVER
    waiting: no stream matches `s*`
    trimmed: removed 4 entries from `s`
    held: s: held back by `g`, which has yet to read an entry that is 2h 0m old; only if its service is retired: XGROUP DESTROY s g
    stopped: by a signal
    ");
}

#[test]
#[ignore = "needs a server"]
fn it_exits_on_a_wrong_password_or_a_missing_permission_and_never_shows_the_password() {
    let mut lab = Lab::holding(10, 0);
    lab.finish("g", 5);
    lab.run("ACL SETUSER reader on >secret ~* +@read");
    for login in [
        "?user=reader&pass=wrong",
        "?user=reader&pass=secret",
        "?pass=secret&x",
    ] {
        let url = lab.server.url() + login;
        assert_eq!(Service::start(&url, &[]).exit_code(), Some(3), "{login}");
        let output = program(&["trim", "--key", "s", "--every", "1s", "--url", &url]);
        assert!(!output.contains("secret"), "{output}");
    }
    lab.run("CONFIG SET requirepass secret");
    assert_eq!(Service::start(&lab.server.url(), &[]).exit_code(), Some(3));
}

#[test]
#[ignore = "needs a server"]
fn a_loss_is_in_the_log_and_in_both_kinds_of_metric() {
    let mut lab = Lab::holding(100, 0);
    lab.finish("g", 10);
    let service = Service::start(&lab.server.url(), &[("CAP", "100"), ("LISTEN", "0")]);
    let has = |line: &str| {
        service
            .metrics()
            .contains(&format!("stream_watch_{line}\n"))
    };
    wait_until(|| has(r#"trim_removed_total{stream="s"} 10"#));
    lab.add(101..=150);
    wait_until(|| has(r#"trim_lost_total{stream="s",group="g"} 40"#));

    let page = service.metrics();
    let lines = page.lines().filter(|line| !line.starts_with('#'));
    let lines = lines.filter(|line| line.contains("_trim_") || line.contains("missed_total"));
    assert_snapshot!(lines.collect::<Vec<_>>().join("\n"), @r#"
    stream_watch_group_missed_total{stream="s",group="g"} 40
    stream_watch_trim_lost_first_seconds{stream="s",group="g"} 0.011
    stream_watch_trim_lost_last_seconds{stream="s",group="g"} 0.05
    stream_watch_trim_lost_total{stream="s",group="g"} 40
    stream_watch_trim_removed_total{stream="s"} 50
    stream_watch_trim_up 1
    "#);
    let mut lost = service.events("lost").remove(0);
    lost["time"].take();
    assert_snapshot!(lost, @r#"{"event":"lost","first":"11-0","group":"g","last":"50-0","limit":"cap","message":"s: the cap took 40 unread and 0 pending from `g`, ids 11-0 to 50-0","pending":0,"stream":"s","time":null,"unread":40}"#);
}

#[test]
#[ignore = "needs a server"]
fn a_hung_server_shows_in_the_metrics_long_before_the_next_turn() {
    let lab = Lab::holding(1, 0);
    let trim = Service::start(&lab.server.url(), &[("EVERY", "1h"), ("LISTEN", "0")]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_stream-watch"));
    command.args([
        "check",
        "--every",
        "1h",
        "--listen",
        "0",
        "--url",
        &lab.server.url(),
    ]);
    let check = Service::spawn(&mut command);
    let signal = |name: &str| {
        let pid = lab.server.pid().to_string();
        assert!(
            Command::new("kill")
                .args([name, &pid])
                .status()
                .unwrap()
                .success()
        );
    };
    let wait_for = |up: u8, status: &str| {
        for service in [&trim, &check] {
            wait_until(|| {
                service
                    .metrics()
                    .contains(&format!("\nstream_watch_up {up}\n"))
            });
            wait_until(|| service.get("/healthz").starts_with(status));
        }
        wait_until(|| {
            trim.metrics()
                .contains(&format!("\nstream_watch_trim_up {up}\n"))
        });
    };

    wait_for(1, "HTTP/1.1 200");
    signal("-STOP");
    wait_for(0, "HTTP/1.1 503");
    signal("-CONT");
    wait_until(|| trim.get("/healthz").starts_with("HTTP/1.1 200"));
}

#[test]
#[ignore = "needs a server, and promtool"]
fn its_series_end_with_their_stream_and_it_is_down_while_it_may_not_trim() {
    let mut lab = Lab::holding(10, 0);
    lab.run("XADD dead 1 f v");
    lab.run("XADD dead 2 f v");
    let service = Service::start(&lab.server.url(), &[("CAP", "1"), ("LISTEN", "0")]);
    wait_until(|| {
        service
            .metrics()
            .contains("trim_lost_total{stream=\"dead\"} 1\n")
    });

    let page = NamedTempFile::new().unwrap();
    fs::write(&page, service.metrics().split_once("\r\n\r\n").unwrap().1).unwrap();
    let mut promtool = Command::new("promtool");
    promtool
        .args(["check", "metrics"])
        .stdin(page.reopen().unwrap());
    assert!(promtool.status().unwrap().success());

    lab.run("DEL s");
    wait_until(|| {
        !service
            .metrics()
            .contains("trim_removed_total{stream=\"s\"}")
    });
    lab.run("ACL SETUSER default -eval");
    wait_until(|| service.metrics().contains("\nstream_watch_trim_up 0\n"));
}

#[test]
#[ignore = "needs a server"]
fn it_foresees_no_full_server_that_its_budget_will_prevent() {
    let mut lab = Lab::with(test_server().setting("maxmemory", "32mb"));
    lab.run("XGROUP CREATE s g 0 MKSTREAM");
    let start = |budget| Service::start(&lab.server.url(), &[("BUDGET", budget), ("LISTEN", "0")]);
    let with_budget = start("4MiB");
    let without = start("");
    with_budget.wait_for("left of its 32 MiB");
    without.wait_for("left of its 32 MiB");

    lab.add(1..=200_000);
    let forecast = "\nstream_watch_server_time_to_full_seconds ";
    wait_until(|| without.metrics().contains(forecast));
    wait_until(|| {
        with_budget
            .metrics()
            .contains("length{stream=\"s\"} 200000\n")
    });
    assert!(
        !with_budget.text().contains("full in"),
        "{}",
        with_budget.text()
    );
    assert!(!with_budget.metrics().contains("memory_low"));
    assert!(!with_budget.metrics().contains(forecast));
}

#[test]
#[ignore = "needs a server"]
fn workers_that_delete_their_entries_raise_no_warning_once_that_is_declared() {
    let mut lab = Lab::holding(1, 0);
    lab.finish("g", 1);
    let start = |policy| {
        let options = [("POLICY", policy), ("EVERY", "50ms"), ("LISTEN", "0")];
        Service::start(&lab.server.url(), &options)
    };
    let declared = start("safe");
    let undeclared = start("");
    let has_length = |service: &Service, length: u32| {
        let sample = format!("length{{stream=\"s\"}} {length}\n");
        service.metrics().contains(&sample)
    };
    wait_until(|| has_length(&declared, 0) && has_length(&undeclared, 0));

    // In one transaction, so that no look sees the entry before it is deleted.
    lab.run("MULTI");
    lab.run("XADD s 2 f v");
    lab.run("XREADGROUP GROUP g worker STREAMS s >");
    lab.run("XACK s g 2");
    lab.run("XDEL s 2");
    lab.run("XADD s 3 f v");
    lab.run("XREADGROUP GROUP g worker STREAMS s >");
    lab.run("EXEC");

    wait_until(|| has_length(&declared, 1) && has_length(&undeclared, 1));
    assert!(undeclared.metrics().contains("problem=\"may_have_missed\""));
    assert!(!declared.metrics().contains("problem=\"may_have_missed\""));
}

#[test]
#[ignore = "needs a server"]
fn two_copies_take_no_more_than_one_would_and_count_each_entry_once() {
    let mut lab = Lab::holding(1, 0);
    let options = [("BUDGET", "200KiB"), ("EVERY", "10ms")];
    let mut copies = [(); 2].map(|()| Service::start(&lab.server.url(), &options));
    for copy in &copies {
        copy.wait_for("connected");
    }
    lab.add(2..=100_000);
    wait_until(|| lab.query::<u64>("MEMORY USAGE s SAMPLES 0") <= 200 << 10);
    copies.iter_mut().for_each(Service::terminate);

    assert!(lab.query::<u64>("MEMORY USAGE s SAMPLES 0") > 190 << 10);
    let lost: u64 = copies.iter().map(|copy| copy.sum("lost", "unread")).sum();
    assert_eq!(lost, 100_000 - lab.query::<u64>("XLEN s"));
}

/// A cap takes hundreds of calls to remove this many entries, so a test has time to interrupt it.
const LONG_TRIM: u64 = 100_000;

#[test]
#[ignore = "needs a server"]
fn a_signal_in_the_middle_of_a_long_trim_leaves_no_loss_unreported() {
    let mut lab = Lab::holding(LONG_TRIM, 0);
    let mut service = Service::start(&lab.server.url(), &[("CAP", "1")]);
    wait_until(|| lab.query::<u64>("XLEN s") < LONG_TRIM);
    service.terminate();
    let lost = LONG_TRIM - lab.query::<u64>("XLEN s");
    assert_eq!(service.sum("lost", "unread"), lost);
}

#[test]
#[ignore = "needs a server"]
fn a_trimmer_that_is_killed_has_already_logged_where_its_loss_begins() {
    let mut lab = Lab::holding(LONG_TRIM, 0);
    lab.finish("g", 10);
    let mut service = Service::start(&lab.server.url(), &[("CAP", "1")]);
    wait_until(|| lab.query::<u64>("XLEN s") < LONG_TRIM - 10);
    service.process.0.kill().unwrap();
    service.exit_code();
    let announced = service.events("cutting");
    assert_eq!(announced.len(), 1, "{}", service.text());
    assert_eq!(announced[0]["stream"], "s");
    assert_eq!(announced[0]["first"], "11-0");
}

#[test]
#[ignore = "needs a server"]
fn a_cut_whose_reply_never_came_is_logged_as_a_possible_loss() {
    let mut lab = Lab::holding(LONG_TRIM, 0);
    let mut service = Service::start(&lab.server.url(), &[("CAP", "1")]);
    wait_until(|| lab.query::<u64>("XLEN s") < LONG_TRIM);
    lab.run("CLIENT KILL TYPE normal");
    service.wait_for("trimmed");
    service.terminate();

    let doubts = service.events("may_have_lost");
    assert_eq!(doubts.len(), 1, "{}", service.text());
    // The ids count from 1. The `lost` events must cover all the entries before the doubt.
    let from: EntryId = doubts[0]["first"].as_str().unwrap().parse().unwrap();
    assert!(from.ms - 1 <= service.sum("lost", "unread"));
    assert!(from.ms <= LONG_TRIM - lab.query::<u64>("XLEN s") + 1);
}

#[test]
#[ignore = "needs a server"]
fn it_outlives_the_node_of_a_cluster_that_it_was_given() {
    let [mut primary, mut replica] = [(); 2].map(|()| Lab::with(test_server().cluster()));
    primary.run("CLUSTER ADDSLOTSRANGE 0 16383");
    let port = primary.server.port();
    let bus = primary.server.bus_port();
    replica.run(&format!(
        "CLUSTER MEET 127.0.0.1 {} {}",
        port.unwrap(),
        bus.unwrap()
    ));
    primary.wait_for_cluster();
    replica.wait_for_cluster();
    replica.run(&format!(
        "CLUSTER REPLICATE {}",
        primary.query::<String>("CLUSTER MYID")
    ));
    wait_until(|| {
        replica
            .query::<String>("INFO replication")
            .contains("link_status:up")
    });
    primary.run("XGROUP CREATE s g 0 MKSTREAM");
    primary.add(1..=10);
    primary.run("WAIT 1 0");
    let id: String = replica.query("CLUSTER MYID");
    wait_until(|| format!("{:?}", primary.query::<redis::Value>("CLUSTER SLOTS")).contains(&id));

    let service = Service::start(&primary.server.url(), &[]);
    service.wait_for("connected");
    primary.server.stop();
    replica.run("CLUSTER FAILOVER TAKEOVER");
    replica.wait_for_cluster();
    replica.finish("g", 7);
    wait_until(|| replica.query::<u64>("XLEN s") == 3);
}

#[test]
#[ignore = "needs a server"]
fn the_systemd_unit_runs_with_the_variables_on_its_page() {
    let page = include_str!("../../../../lessons/reference/stream-watch-trim.md");
    let unit = include_str!("../../stream-watch-trim.service");
    let line = unit
        .lines()
        .find_map(|line| line.strip_prefix("ExecStart="));
    let variables = page.lines().filter_map(|line| line.split_once('='));
    let variables =
        variables.filter(|(name, _)| name.starts_with("STREAM_WATCH_") || *name == "REDISCLI_AUTH");

    let mut lab = Lab::holding(10, 0);
    lab.finish("g", 4);
    lab.run("RENAME s orders");
    lab.run("CONFIG SET requirepass the-password");
    let mut command = Command::new(env!("CARGO_BIN_EXE_stream-watch"));
    command
        .args(line.unwrap().split(' ').skip(1))
        .envs(variables);
    command
        .env("STREAM_WATCH_URL", lab.server.url())
        .env("STREAM_WATCH_LISTEN", "0");
    let mut service = Service::spawn(&mut command);
    service.wait_for("removed 4 entries from `orders`");
    service.terminate();
}

#[test]
#[ignore = "needs a server"]
fn it_says_how_much_memory_is_left_and_warns_of_eviction() {
    let mut lab = Lab::holding(10, 0);
    lab.run("CONFIG SET maxmemory 64mb maxmemory-policy allkeys-lru");
    let output = lab.program(&["trim", "--key", "s", "--budget", "1GiB"]);
    for words in [
        "left of its 64 MiB",
        "deletes whole streams",
        "full before the budget",
    ] {
        assert!(output.contains(words), "{output}");
    }
    lab.run("ACL SETUSER default -info");
    let output = lab.program(&["trim", "--key", "s", "--every", "10ms", "--for", "100ms"]);
    assert_eq!(output.matches("INFO is not allowed").count(), 1, "{output}");
}

#[test]
#[ignore = "needs a server"]
fn the_trim_that_check_advises_keeps_a_small_server_taking_writes() {
    let mut lab = Lab::with(test_server().setting("maxmemory", "12mb"));
    lab.run("XGROUP CREATE s slow 0 MKSTREAM");
    let add_megabyte = "EVAL \"for _ = 1, 200 do \
        redis.call('XADD', 's', '*', 'f', string.rep('x', 5000)) end\" 1 s";
    lab.run(add_megabyte);
    lab.finish("slow", 10);
    lab.run("XTRIM s MAXLEN 100");
    let check = lab.program(&["check"]);
    let advice = check
        .lines()
        .find_map(|line| line.trim().strip_prefix("stream-watch "));
    let mut command = Command::new(env!("CARGO_BIN_EXE_stream-watch"));
    command
        .args(advice.expect(&check).split(' '))
        .args(["--url", &lab.server.url()]);
    let service = Service::spawn(&mut command);

    // A refused write fails the test. More than the server's memory passes through it.
    for _ in 0..5 {
        wait_until(|| lab.query::<u64>("MEMORY USAGE s SAMPLES 0") < 6 << 20);
        (0..3).for_each(|_| lab.run(add_megabyte));
        lab.finish("slow", 10);
    }
    service.wait_for("the budget took");
}

#[test]
#[ignore = "needs a server"]
fn a_single_run_can_write_json_too() {
    let lab = Lab::holding(10, 0);
    let output = lab.program(&["trim", "--key", "s", "--cap", "4", "--format", "json"]);
    assert!(
        output.contains(r#""unread":6"#) && output.ends_with("exit 2"),
        "{output}"
    );
}

#[test]
#[ignore = "needs a server"]
fn a_single_run_that_finds_no_stream_fails_in_either_format() {
    let lab = Lab::new();
    for format in ["text", "json"] {
        let output = lab.program(&["trim", "--key", "s", "--format", format]);
        assert!(output.contains("there is no key `s`"), "{output}");
        assert!(output.ends_with("exit 3"), "{output}");
    }
}

const TENANTS: usize = 200;
const BUDGET: usize = 8 << 20;
const MAXMEMORY: usize = 20 << 20;
const STUCK_ENTRY_BYTES: usize = 1_000;

/// Reads, acknowledges and counts in one step, so that a failover keeps all three or none.
const WORK: &str = "
    local reply = redis.call('XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', KEYS[1], '>')
    for _, entry in ipairs(reply and reply[1][2] or {}) do
        redis.call('XACK', KEYS[1], 'g', entry[1])
        redis.call('INCR', 'read')
    end";

fn tenant(number: usize) -> String {
    format!("tenant:{}", number % TENANTS)
}

fn add(key: &str, bytes: usize) -> Cmd {
    cmd("XADD").arg(&[key, "*", "f", &"x".repeat(bytes)]).take()
}

fn work(key: &str) -> Cmd {
    cmd("EVAL").arg(&[WORK, "1", key]).take()
}

/// Adds entries to tenant 0. Its group `g` works on them, and its group `stuck` does not.
fn add_to_stuck_tenant(pipe: &mut Pipe, entries: usize) {
    for _ in 0..entries / 100 {
        for _ in 0..100 {
            pipe.queue(&add(&tenant(0), STUCK_ENTRY_BYTES)).unwrap();
        }
        pipe.query::<()>(&work(&tenant(0))).unwrap();
    }
}

/// Producers and workers, which follow the primary. Tenant 0 gets about a megabyte a second, and
/// each of the others an entry. Any refusal, but for a failover's, fails the test.
fn run_traffic(address: &Address, stop: &AtomicBool) {
    let mut rounds = 0..;
    while !stop.load(SeqCst) {
        let outcome = Cluster::connect(address).and_then(|mut server| {
            while !stop.load(SeqCst) && !server.is_outdated() {
                let pipe = server.first();
                let round = rounds.next().unwrap();
                for number in round * 10..(round + 1) * 10 {
                    pipe.queue(&add(&tenant(number), 30))?;
                    pipe.queue(&work(&tenant(number + TENANTS / 2)))?;
                }
                for _ in 0..50 {
                    pipe.queue(&add(&tenant(0), STUCK_ENTRY_BYTES))?;
                }
                pipe.query::<()>(&work(&tenant(0)))?;
                thread::sleep(Duration::from_millis(50));
            }
            Ok(())
        });
        assert!(
            outcome.as_ref().err().is_none_or(ServerError::is_transient),
            "{outcome:?}"
        );
    }
}

/// Ends the traffic even if the test fails.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

fn stream_info<T: redis::FromRedisValue>(server: &mut Cluster, key: &str, field: &str) -> T {
    let info = server.query(key.as_bytes(), cmd("XINFO").arg("STREAM").arg(key));
    let mut info: std::collections::HashMap<String, redis::Value> = info.unwrap();
    T::from_redis_value(info.remove(field).unwrap()).unwrap()
}

/// `SOAK_SECONDS=600` makes it the full soak.
#[test]
#[ignore = "needs a server"]
fn soak_with_a_stuck_group_a_failover_and_a_restart() {
    let seconds = env::var("SOAK_SECONDS").map_or(3, |text| text.parse().unwrap());
    // Valkey's default backlog would take half of so small a server.
    let server = test_server().setting("repl-backlog-size", "1mb");
    let mut set = SentinelSet::start(server.setting("maxmemory", MAXMEMORY)).unwrap();
    let address = set.address().with_timeout(Duration::from_secs(60));
    let url = set.url();
    let mut pipe = address.pipe().unwrap();
    let groups = (0..TENANTS).map(|number| (tenant(number), "g"));
    for (key, group) in groups.chain([(tenant(0), "stuck")]) {
        let create = ["CREATE", &key, group, "0", "MKSTREAM"];
        pipe.query::<()>(cmd("XGROUP").arg(&create)).unwrap();
    }
    add_to_stuck_tenant(&mut pipe, 6_000);

    let budget = format!("{BUDGET}B");
    let options = [
        ("KEY", "tenant:*"),
        ("BUDGET", budget.as_str()),
        ("EVERY", "10s"),
        ("LISTEN", "0"),
    ];
    let stop = AtomicBool::new(false);
    let start = Instant::now();
    let run_until_third = |thirds: u32, service: &Service| {
        let losses = service.events("lost").len();
        thread::sleep((Duration::from_secs(seconds) * thirds / 3).saturating_sub(start.elapsed()));
        wait_until(|| service.events("lost").len() > losses);
    };
    let mut runs = thread::scope(|scope| {
        let _stop = SetOnDrop(&stop);
        let traffic = scope.spawn(|| run_traffic(&address, &stop));
        let mut first = Service::start(&url, &options);
        run_until_third(1, &first);
        set.failover().unwrap();
        first.wait_for(&format!("\"127.0.0.1:{}\"", set.primary.port().unwrap()));
        run_until_third(2, &first);
        first.terminate();
        // The first run relied on its budget for frequent turns. The second asks for them, as it
        // will face bursts.
        let second = Service::start(&url, &[&options[..], &[("EVERY", "200ms")]].concat());
        run_until_third(3, &second);
        // Go on until the server would be full with no trimming. To get there sooner, add a few
        // megabytes at once whenever the trim has made room for them.
        let mut server = Cluster::connect(set.primary.address()).unwrap();
        wait_until(|| {
            let length: usize = stream_info(&mut server, &tenant(0), "length");
            if length * STUCK_ENTRY_BYTES < BUDGET {
                add_to_stuck_tenant(server.first(), 3_000);
            }
            let added: usize = stream_info(&mut server, &tenant(0), "entries-added");
            added * STUCK_ENTRY_BYTES > MAXMEMORY || traffic.is_finished()
        });
        [first, second]
    });
    wait_until(|| runs[1].metrics().contains("stream_watch_up 1"));
    runs[1].terminate();

    let mut server = Cluster::connect(set.primary.address()).unwrap();
    let mut added = 0;
    for key in (0..TENANTS).map(tenant) {
        server.query::<()>(key.as_bytes(), &work(&key)).unwrap();
        added += stream_info::<u64>(&mut server, &key, "entries-added");
    }
    let read: u64 = server.first().query(cmd("GET").arg("read")).unwrap();
    assert_eq!(read, added, "a group that was reading lost entries");

    let [stuck_added, held] =
        ["entries-added", "length"].map(|field| stream_info::<u64>(&mut server, &tenant(0), field));
    let reported: u64 = runs.iter().map(|run| run.sum("lost", "unread")).sum();
    assert_eq!(reported, stuck_added - held);
    let mut previous = EntryId::MIN;
    for loss in runs.iter().flat_map(|run| run.events("lost")) {
        assert!(
            loss["stream"] == "tenant:0" && loss["group"] == "stuck",
            "{loss}"
        );
        let [first, last] =
            ["first", "last"].map(|end| loss[end].as_str().unwrap().parse().unwrap());
        assert!(previous < first && first <= last, "{loss}");
        previous = last;
    }
    let (oldest, _): (String, redis::Value) = stream_info(&mut server, &tenant(0), "first-entry");
    assert!(previous < oldest.parse().unwrap());
    let peak = server
        .first()
        .info("memory")
        .unwrap()
        .number("used_memory_peak")
        .unwrap();
    println!("added {added}; the stuck group lost {reported}, as reported; peak memory {peak}");
}
