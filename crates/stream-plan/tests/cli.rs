//! The program, as its users run it.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::{Value, json};

fn split(args: &str) -> Vec<String> {
    shlex::split(args).unwrap()
}

fn output(args: &str) -> String {
    let run = cargo_bin_cmd!("stream-plan")
        .args(split(args))
        .assert()
        .success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

fn plan(args: &str) -> Value {
    serde_json::from_str(&output(&format!("{args} --format json"))).unwrap()
}

#[track_caller]
fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "`{expected}` is not in: {text}");
}

#[test]
fn the_lessons_day_has_the_known_minima_and_rates() {
    let plan = plan("--budget 50000");
    let index = &plan["groups"][2];
    assert_eq!(
        json!([
            plan["stable"],
            plan["min_length"],
            plan["min_duration_minutes"]
        ]),
        json!([true, 88_920, 127])
    );
    assert_eq!(
        json!([
            index["name"],
            index["min_rate_stable"],
            index["min_rate_drain"],
            index["min_rate_for_budget"]
        ]),
        json!(["search index", 417, 602, 776])
    );
    assert!((0.4..0.6).contains(&plan["min_length_loss_share"].as_f64().unwrap()));
    assert!((43.0..45.0).contains(&plan["server_bytes_per_entry"].as_f64().unwrap()));
}

#[test]
fn a_group_that_cannot_catch_up_gets_a_rate_and_no_limit() {
    let args = "--group archive=400 --group retired=0 --group fast=2000";
    let plan = plan(args);
    assert_eq!(plan["stable"], false);
    for key in [
        "min_length",
        "min_duration_minutes",
        "recommended_length",
        "recommended_duration_minutes",
    ] {
        assert_eq!(plan.get(key), Some(&Value::Null), "{key}");
    }
    let text = output(args);
    assert!(text.starts_with("No limit is safe") && !text.contains("MAXLEN"));
    assert_says(
        &text,
        "archive can never catch up: its backlog grows by 24,000 entries a day; a rate of 417",
    );
    assert_says(
        &text,
        "retired can never catch up: its backlog grows by 600,000 entries a day",
    );
}

#[test]
fn a_pause_comes_back_with_every_turn_of_the_run() {
    assert_eq!(
        plan("--group a=417 --pause a@3:00+30m")["groups"][0]["min_rate_stable"],
        426
    );
    assert_says(
        &output("--group a=9999 --pause a@3:00+2d"),
        "it is always paused",
    );
}

#[test]
fn a_backlog_that_crosses_midnight_counts() {
    // 60,000 entries arrive in each of the hours round midnight, and 30,000 of them are read.
    let curve = format!("1{},1", ",0".repeat(22));
    let plan = plan(&format!("--events 120,000 --curve {curve} --group a=500"));
    assert_eq!(plan["min_length"], 60_000);
    assert_eq!(plan["groups"][0]["min_rate_drain"], 1_000);
}

#[test]
fn the_advice_is_never_zero() {
    let plan = plan("--events 0 --group idle=0 --outage 0");
    assert_eq!(
        json!([
            plan["min_length"],
            plan["recommended_length"],
            plan["recommended_duration_minutes"]
        ]),
        json!([0, 1, 1])
    );
}

#[test]
fn a_group_survives_at_least_the_outage_that_was_planned_for() {
    assert_eq!(
        plan("--events 10")["groups"][0]["longest_outage_minutes"],
        30
    );
}

#[test]
fn the_largest_stream_is_planned() {
    let plan = plan("--events 1,000,000,000,000 --field a=b --curve 1 --group a=1,000,000,000,000");
    let minutes_held = plan["recommended_length"].as_f64().unwrap() / (1e12 / 1_440.0);
    assert!((31.0..31.5).contains(&minutes_held), "{minutes_held}");
    assert_eq!(plan["recommended_duration_minutes"], 31);
}

#[test]
fn each_given_policy_gets_a_verdict() {
    let text =
        output("--policy length:100,000 --policy safe --trim before-read --arrivals poisson");
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_says(&words, "exact: length 89,620");
    assert_says(&words, "yours: length 100,000 0% 100%");
    assert_says(&words, "yours: safe (slowest group) 0% 0%");
    assert_says(&words, "whatever --arrivals says");
}

#[test]
fn a_budget_is_read_as_people_type_it() {
    let entries =
        |budget: &str| plan(&format!("--group a=1 --budget '{budget}'"))["budget_entries"].clone();
    assert_eq!(entries(" 50,000 entries "), 50_000);
    for same in ["2,048 kib", "2.0 MIB", "2097152B", "2_097_152 bytes"] {
        assert_eq!(entries(same), entries("2MiB"), "{same}");
    }
    assert!((47_000..49_000).contains(&entries("2MiB").as_u64().unwrap()));
}

#[test]
fn a_budget_that_no_rate_meets_is_named() {
    let text = output("--group a=1 --budget 1,000 --trim before-read");
    assert_says(&text, "No rate fits a into the budget");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (args, cause) in [
        ("--budget 2M", "`2M` is not a budget"),
        ("--budget lots", "`lots` is not a budget"),
        ("--budget 1,5MB", "`1,5` is ambiguous"),
        ("--budget -1", "`-1` is out of range"),
        ("--budget -1.5MB", "`-1.5MB` is not a budget"),
        ("--outage 30", "`30` is not a length of time"),
        ("--outage 32d", "at most 31 days"),
        ("--outage 99y", "at most 31 days"),
        ("--group a=1 --chart unwritten.svg", "no limit is safe"),
    ] {
        let run = cargo_bin_cmd!("stream-plan")
            .args(split(args))
            .assert()
            .failure();
        assert_says(&String::from_utf8_lossy(&run.get_output().stderr), cause);
    }
}

#[test]
fn a_name_stays_text_in_a_spreadsheet_and_a_chart() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plan.svg");
    let csv = output(&format!(
        "--events 10 --group '=<b>=1' --format csv --chart '{}'",
        path.display()
    ));
    assert!(csv.starts_with("name,rate,"));
    assert_says(&csv, "\n'=<b>,1,");
    assert_says(&fs::read_to_string(path).unwrap(), "=&lt;b&gt;");
}
