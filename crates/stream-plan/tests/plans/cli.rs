//! The program, as its users run it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use insta::assert_snapshot;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

const TAXI: &str = "--traffic ../daily-stream/traffic/nyc_taxi.csv --values count";

/// Standard output, or the first line of the error.
fn run(args: &str) -> Result<String, String> {
    let words = shlex::split(args).unwrap();
    let run = cargo_bin_cmd!("stream-plan").args(words).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if run.status.success() {
        Ok(text(run.stdout))
    } else {
        Err(text(run.stderr).lines().next().unwrap().to_owned())
    }
}

/// A path as one word for [`run`], even with backslashes, spaces or an apostrophe in it.
fn quoted(path: &Path) -> String {
    shlex::try_quote(path.to_str().unwrap()).unwrap().into()
}

fn plan(args: &str) -> Value {
    serde_json::from_str(&run(&format!("{args} --format json")).unwrap()).unwrap()
}

/// The values of these keys, with a space between.
fn pick(object: &Value, keys: &str) -> String {
    let value = |key| object.get(key).expect(key).to_string();
    keys.split(' ').map(value).collect::<Vec<_>>().join(" ")
}

/// The paragraph of the text that starts with this heading.
fn section(args: &str, heading: &str) -> String {
    let text = run(args).unwrap();
    let mut sections = text.split("\n\n");
    sections
        .find(|section| section.starts_with(heading))
        .expect(&text)
        .to_owned()
}

#[test]
fn a_curve_gives_a_limit_but_no_advice() {
    assert_snapshot!(run("").unwrap(), @"
    Keep 343,000 entries, in 20.5 MiB of memory.
      XADD mystream MAXLEN ~ 343000 * field value
      It covers days like this curve,
      with an outage of 30 minutes, but has not seen how much real days differ.
      Assumed: the lesson's events, curve, groups, entry.
      Before you set it, run: stream-watch check --url URL --key mystream --policy length:343000

    Why
      The largest backlog is 88,920 entries, and the longest wait 127 minutes.
      With the outage and late acks, the floor is 114,120 entries, or 164 minutes.
      The limit adds 228,880 as headroom: a guess, as no week was recorded.

    Groups
      group           rate/min  rate to catch up  rate to empty daily  backlog  wait min  max outage min
      shelving           1,500               417                  602        0         0             381
      overdue notice     1,000               417                  602    2,520         2             381
      search index         700               417                  602   88,920       127             356

    Next
      Alert on a backlog over 115,000 entries, or an entry pending for over 5 minutes.
      In place of MAXLEN, you can trim safely up to a ceiling, which logs any loss:
        stream-watch trim --url URL --key mystream --budget 21MiB --every 10s
      Record two weeks of real traffic, and plan again from those:
        stream-watch record --url URL --key mystream --out recorded --for 14d

    Inputs
      traffic 600,000 entries a day, on a curve
      entry   the library's events, on average 53 bytes of names and values
              43.8 bytes per entry on a server, and 295 more if pending
      acks    within 5 minutes of the read
    ");
    let plan = plan("--budget 50000");
    assert_snapshot!(pick(&plan, "basis recommended_length recommended_duration_minutes length_command"), @r#""curve" null null null"#);
    assert_snapshot!(pick(&plan, "min_length min_duration_minutes floor_length limit_length"), @"88920 127 114120 343000");
    assert_snapshot!(pick(&plan["groups"][2], "min_rate_stable min_rate_drain min_rate_for_budget"), @"417 602 776");
    let busier = [&plan["busier"][0], &self::plan("--events 660,000")];
    let [scaled, given] = busier.map(|plan| plan["floor_length"].as_u64().unwrap());
    assert!(scaled.abs_diff(given) < 200, "{scaled} {given}");
}

#[test]
fn every_plan_has_the_same_keys_and_opens_with_at_most_six_lines() {
    let keys = |plan: &Value| {
        let objects = [plan, &plan["groups"][0]].map(|object| object.as_object().unwrap());
        objects.map(|object| object.keys().cloned().collect::<BTreeSet<_>>())
    };
    let taxi = format!("{TAXI} --days 30 --group w=757 --entry-bytes 200 --budget 1MiB");
    let all = keys(&plan(&taxi));
    for args in [
        "",
        "--group a=1",
        "--group a=unknown --group b=1",
        "--events 0",
        "--arrivals poisson --group a=unknown",
        TAXI,
        &taxi,
    ] {
        assert_eq!(keys(&plan(args)), all, "{args}");
        assert!(section(args, "").lines().count() <= 6, "{args}");
    }
    assert_snapshot!(plan("")["busier"][2].as_object().unwrap().len(), @"4");
}

/// A file with a row every `step` seconds from `start` seconds past a minute, and its options.
fn counts_file(start: u64, step: u64, counts: &[u64]) -> (NamedTempFile, String) {
    let file = NamedTempFile::new().unwrap();
    let times = (0..).map(|row| 1_782_864_000 + start + row * step);
    let rows = times
        .zip(counts)
        .map(|(time, count)| format!("{time},{count}"));
    fs::write(&file, rows.collect::<Vec<_>>().join("\n")).unwrap();
    let args = format!("--traffic {} --values count", quoted(file.path()));
    (file, args)
}

#[test]
fn a_part_minute_does_not_lower_the_rate() {
    let (_file, traffic) = counts_file(29, 1, &[100; 62]);
    let args = format!("{traffic} --group g=60/s");
    assert!(section(&args, "Inputs").contains("8,640,000 entries a day"));
    assert_eq!(plan(&args)["stable"], false);
    assert_snapshot!(section(&args, "No limit"), @"
    No limit is safe: `g` can never catch up with traffic like the 2 minutes recorded.
      Until that is fixed, trim safely, which loses entries above its ceiling:
      stream-watch trim --url URL --key mystream --cap 8640000 --every 10s
    ");
}

#[test]
fn five_minutes_are_repeated_to_fill_the_outage() {
    let (_file, traffic) = counts_file(0, 60, &[12_000; 5]);
    let args = format!(
        "{traffic} --group g=1000/s --entry-bytes 100 --policy length:100000 --budget 32MiB"
    );
    let text = run(&args).unwrap();
    assert_snapshot!(text.split_once("\nNext").unwrap().0, @"
    Keep 1,300,000 entries, in 248.5 MiB of memory. That is over your budget.
      XADD mystream MAXLEN ~ 1300000 * field value
      It covers traffic like the 5 minutes recorded,
      with an outage of 30 minutes, but has not seen a daily peak.
      Before you set it, run: stream-watch check --url URL --key mystream --policy length:1300000

    Why
      With the outage and late acks, the floor is 432,000 entries, or 36 minutes.
      The limit adds 868,000 as headroom: a guess, as no week was recorded.

    Budget: 32 MiB holds 82,301 entries
      The limit does not fit, and no rate makes it fit.
      With no headroom, the budget covers an outage of 0 minutes.

    Your policies, on traffic like the 5 minutes recorded
      policy                  no outage  with outage      memory
      length 100,000            no loss        loses    38.9 MiB
      The plan sees only whole minutes: it lets up to 12,000 entries arrive before any is read.
      A group that reads entries as they come may lose less, or nothing.
      XADD mystream MAXLEN ~ 100000 * field value

    Groups
      group  rate/min  rate to catch up  max outage min
      g        60,000            12,000             102
    ");
    // The 30 minutes of the outage, and the one in which the trim comes first.
    assert_eq!(
        plan(&format!("{args} --ack-within 0"))["floor_length"],
        360_000 + 12_000
    );
    assert_eq!(plan(&args)["budget_fits"], false);
}

/// A worker that reads entries as they come needs far less than a minute's worth of them.
#[test]
fn every_claim_of_a_loss_says_that_the_plan_sees_only_whole_minutes() {
    const REMARK: &str = "sees only whole minutes: it lets up to 6,000 entries arrive";
    // Ten minutes give a verdict in words, and eight days give a count of days.
    for minutes in [10, 8 * 1_440] {
        let (_file, traffic) = counts_file(0, 60, &vec![6_000; minutes]);
        let has_remark = |option: &str, heading: &str| {
            let args = format!("{traffic} --outage 0 --ack-within 0 {option}");
            section(&args, heading).contains(REMARK)
        };
        assert!(has_remark("--policy length:5000", "Your policies"));
        assert!(has_remark("--policy safe:5000", "Your policies"));
        assert!(has_remark("--policy duration:0m", "Your policies"));
        assert!(has_remark("--budget 5000", "Budget"));
        assert!(!has_remark("--policy length:6000", "Your policies"));
        assert!(!has_remark("--budget 6000", "Budget"));
    }
}

#[test]
fn a_group_with_no_rate_is_sized_for_the_outage_and_called_an_assumption() {
    let (_file, traffic) = counts_file(0, 60, &[6_000; 10]);
    let args = format!("{traffic} --group billing=unknown --entry-bytes 100");
    assert_snapshot!(section(&args, "Keep"), @"
    Keep 648,000 entries, in 84.6 MiB of memory.
      XADD mystream MAXLEN ~ 648000 * field value
      It covers traffic like the 10 minutes recorded,
      with an outage of 30 minutes, but has not seen a daily peak.
      Assumed: `billing` can keep up, as no rate is known.
      Before you set it, run: stream-watch check --url URL --key mystream --policy length:648000
    ");
    let group = &plan(&args)["groups"][0];
    assert_snapshot!(pick(group, "rate spare_per_day peak_lag_entries min_rate_drain"), @"null null null null");
    assert_eq!(plan(&traffic)["floor_length"], 36 * 6_000);
    // Steady traffic leaves nothing to spare at the busiest minute's rate, but no rate was given.
    assert_eq!(
        plan("--curve 1 --events 100/min --group a=unknown --pause a@3:00+1h")["floor_length"],
        9_600
    );
}

#[test]
fn a_counters_dip_is_no_traffic_and_its_leap_is_doubted_in_the_answer() {
    let limit = |change: fn(u64, u64) -> u64| {
        let totals: Vec<u64> = (0..20_161).map(|row| change(row, 6_000 * row)).collect();
        let (_file, traffic) = counts_file(0, 60, &totals);
        section(
            &(traffic.replace("--values count", "--values total") + " --group w=9,000"),
            "Keep",
        )
    };
    let clean = limit(|_, total| total);
    assert_eq!(
        limit(|row, total| if row == 9_000 { total / 2 } else { total }),
        clean
    );
    let leapt = limit(|row, total| {
        if row < 9_000 {
            total
        } else {
            total + 9_000_000
        }
    });
    assert!(
        leapt.contains("though the counter leaps by 9,006,000"),
        "{leapt}"
    );
}

#[test]
fn an_idle_record_does_not_give_a_limit_of_one() {
    let (_file, traffic) = counts_file(0, 60, &[0; 10]);
    assert_snapshot!(section(&traffic, "Why"), @"
    Why
      No entry arrives, so there is nothing to size the limit by.
      The limit adds 1,000 as headroom: a guess, as no week was recorded.
    ");
    assert_eq!(plan(&traffic)["limit_length"], 1_000);
}

#[test]
fn safe_trimming_always_comes_with_a_ceiling() {
    let ceilings = [
        "",
        "--events 5,000",
        "--budget 1.5GB",
        "--budget 900",
        "--group a=1",
    ]
    .map(|args| {
        let plan = plan(&format!("{args} --policy safe"));
        assert!(plan["stable"] == false || plan["policies"][0]["command"] == plan["safe_command"]);
        plan["safe_command"]
            .as_str()
            .unwrap()
            .replace("stream-watch trim --url URL --key mystream ", "")
    });
    assert_snapshot!(ceilings.join("\n"), @"
    --budget 21MiB --every 10s
    --cap 972 --every 10s
    --budget 1500000000B --every 10s
    --cap 900 --every 10s
    --budget 27MiB --every 10s
    ");
}

#[test]
fn poisson_arrivals_give_a_year_of_days_that_the_seed_decides() {
    let args = "--arrivals poisson --ack-within 0";
    let drawn = plan(args);
    assert_snapshot!(pick(&drawn, "min_length recommended_length recommended_duration_minutes days_tried"), @"88920 117000 198 365");
    assert!((0.4..0.6).contains(&drawn["min_length_loss_share"].as_f64().unwrap()));
    assert_eq!(drawn, plan(args));
    for seed in 1..3 {
        let other = plan(&format!("{args} --seed {seed}"));
        assert_ne!(other["floor_length"], drawn["floor_length"]);
        assert!(other["floor_length"].as_u64() < drawn["limit_length"].as_u64());
    }
}

#[test]
fn lucky_days_do_not_make_a_group_stable() {
    for seed in 1..6 {
        let args = format!("--events 576,001 --group a=400 --arrivals poisson --seed {seed}");
        assert_eq!(plan(&args)["stable"], false);
    }
}

#[test]
fn the_program_and_the_library_have_the_same_defaults() {
    let (goal, plan) = (stream_plan::Goal::default(), plan(""));
    assert_eq!(plan["outage_minutes"], goal.outage.minutes());
    assert_eq!(plan["ack_within_minutes"], goal.ack_within.minutes());
}

#[test]
fn a_record_gives_advice_with_headroom() {
    let args = format!("{TAXI} --group w=757 --entry-bytes 200 --key rides");
    assert_snapshot!(run(&args).unwrap(), @r#"
    Keep 201,000 entries, in 45.3 MiB of memory.
      XADD rides MAXLEN ~ 201000 * field value
      It covers traffic like the 215 days recorded,
      with an outage of 30 minutes, but has not seen growth, or a new kind of day.
      Before you set it, run: stream-watch check --url URL --key rides --policy length:201000

    Why
      The largest backlog is 82,602 entries, and the longest wait 109 minutes.
      With the outage and late acks, the floor is 109,854 entries, or 146 minutes.
      The hardest day was 2014-11-02. The easiest needed 14,625 entries.
      The limit adds 91,146 as headroom, from the spread of the days.
      A limit from the first half, 141,000, loses on 0 of the 107 later days.
      Each row is spread over its 30 minutes, which hides any shorter burst.

    Groups
      group  rate/min  rate to catch up  rate to empty daily  backlog  wait min  max outage min
      w           757               505                  991   82,602       109             150

    Next
      Alert on a backlog over 87,200 entries, or an entry pending for over 5 minutes.
      In place of MAXLEN, you can trim safely up to a ceiling, which logs any loss:
        stream-watch trim --url URL --key rides --budget 46MiB --every 10s
      Or keep 301 minutes, in 97.1 MiB of memory. Run this every minute, until it returns 0:
        EVAL "return redis.call('XTRIM',KEYS[1],'MINID','~',(redis.call('TIME')[1]-18060)..'000','LIMIT',10000)" 1 rides
      Plan again as the traffic grows.

    Inputs
      traffic nyc_taxi.csv, 2014-07-01 00:00 to 2015-01-31 23:59, a row every 30 min
              726,604 entries a day
      entry   1 field with a value of 200 bytes
              218.3 bytes per entry on a server, and 298 more if pending
      acks    within 5 minutes of the read
    "#);
}

#[test]
fn the_taxi_series_has_its_known_needs() {
    let plan = |more| plan(&format!("{TAXI} --group w=757 --ack-within 0 {more}"));
    assert_snapshot!(pick(&plan(""), "min_length floor_length"), @"82602 106069");
    assert_eq!(plan("--trim before-read")["min_length"], 83_359);
}

#[test]
fn the_backtest_is_the_plan_of_the_first_half() {
    let half = plan(&format!("{TAXI} --group w=757 --days 108"));
    let whole = plan(&format!("{TAXI} --group w=757"));
    assert_eq!(whole["backtest_length"], half["recommended_length"]);
    assert_snapshot!(pick(&whole, "backtest_days_lost backtest_days"), @"0 107");
}

#[test]
fn under_a_week_gives_a_limit_but_no_advice() {
    let args = format!("{TAXI} --days 6 --group w=757");
    assert_snapshot!(section(&args, "Keep") + "\n" + &section(&args, "Why"), @"
    Keep 119,000 entries. For their memory, add --entry-bytes, --entries or --field.
      XADD mystream MAXLEN ~ 119000 * field value
      It covers traffic like the 6 days recorded,
      with an outage of 30 minutes, but has not seen a weekly peak.
      Before you set it, run: stream-watch check --url URL --key mystream --policy length:119000
    Why
      The largest backlog is 12,332 entries, and the longest wait 16 minutes.
      With the outage and late acks, the floor is 39,584 entries, or 53 minutes.
      The limit adds 79,416 as headroom: a guess, as no week was recorded.
      Each row is spread over its 30 minutes, which hides any shorter burst.
    ");
    assert_snapshot!(pick(&plan(&args), "basis recommended_length floor_length"), @r#""short-record" null 39584"#);
}

#[test]
fn a_gap_that_was_filled_in_is_no_evidence() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gap.csv");
    let hours = (0..9 * 24).filter(|hour| !(48..120).contains(hour));
    let rows: Vec<_> = hours
        .map(|hour| format!("{},6000", 1_782_864_000 + 3_600 * hour))
        .collect();
    fs::write(&path, format!("timestamp,value\n{}", rows.join("\n"))).unwrap();
    let plan = plan(&format!(
        "--traffic {} --values count --group w=200",
        quoted(&path)
    ));
    assert_snapshot!(pick(&plan, "filled_minutes days_seen recommended_length"), @"4320 6 null");
}

/// Plans so many days of 100 entries a minute, from a record.
fn plan_steady_record(days: usize, args: &str) -> Value {
    let (_file, traffic) = counts_file(0, 3_600, &vec![6_000; days * 24]);
    plan(&format!("{traffic} {args}"))
}

#[test]
fn a_duration_that_outlasts_the_record_gets_all_its_memory() {
    // 30 days and one minute hold 4,320,100 entries.
    let args = "--group w=200 --entry-bytes 100 --policy duration:30d --policy length:4,320,100";
    for days in [1, 8, 40] {
        let policies = &plan_steady_record(days, args)["policies"];
        let bytes = |index: usize| policies[index]["provision_bytes"].as_u64().unwrap();
        assert_eq!(bytes(0), bytes(1), "{days} days");
    }
}

#[test]
fn the_days_that_one_outage_spans_count_as_one() {
    let plan = plan_steady_record(14, "--group w=200 --outage 2d");
    assert_snapshot!(pick(&plan, "days_seen easiest_day_length floor_length recommended_length"), @"12 288600 288600 289000");
}

#[test]
fn the_alert_is_quiet_on_a_usual_day_and_comes_before_the_limit() {
    let stream = "--events 500/s --group w=32x50ms";
    let figure = |args: &str, key: &str| plan(&format!("{stream} {args}"))[key].as_u64().unwrap();
    let usual_peak = figure("--outage 0", "floor_length");
    for args in ["", "--outage 0", "--arrivals poisson"] {
        assert!(figure(args, "alert_backlog") >= usual_peak, "{args}");
    }
    let tight = plan("--arrivals poisson --outage 0");
    assert!(tight["alert_backlog"].as_u64() < tight["recommended_length"].as_u64());
}

#[test]
fn memory_waits_until_the_entry_is_known() {
    let args = "--events 123823 --group g=300 --arrivals poisson --policy safe";
    assert_snapshot!(section(args, "Keep"), @"
    Keep 8,460 entries. For their memory, add --entry-bytes, --entries or --field.
      XADD mystream MAXLEN ~ 8460 * field value
      It covers days that differ only by chance,
      with an outage of 30 minutes, but has not seen how much real days differ.
      Assumed: the lesson's curve.
      Before you set it, run: stream-watch check --url URL --key mystream --policy length:8460
    ");
    let plan = plan(args);
    let figures = plan
        .as_object()
        .unwrap()
        .iter()
        .chain(plan["policies"][0].as_object().unwrap());
    let bytes: Vec<_> = figures.filter(|(key, _)| key.contains("bytes")).collect();
    assert!(
        bytes.len() > 5 && bytes.iter().all(|(_, value)| value.is_null()),
        "{bytes:?}"
    );
}

#[test]
fn the_size_that_a_field_was_taken_for_is_shown() {
    let inputs = section("--field job=@sample.json", "Inputs");
    assert!(inputs.contains("`@sample.json` is taken as 12 bytes of text"));
    let inputs = section("--field data=16KB", "Inputs");
    assert_snapshot!(inputs.lines().find(|line| line.starts_with("  entry")).unwrap(), @"  entry   1 field, 8 bytes of names and values (`16KB` is taken as 4 bytes of text: for a size use --entry-bytes)");
}

#[test]
fn a_group_that_cannot_catch_up_gets_a_rate_and_no_limit() {
    let args = "--group archive=400 --group retired=0 --group fast=2000 --arrivals poisson";
    assert_snapshot!(pick(&plan(args), "stable min_length recommended_length"), @"false null null");
    assert_snapshot!(section(args, "No limit") + "\n" + &section(args, "Why"), @"
    No limit is safe: 2 groups can never catch up with days that differ only by chance.
      Until that is fixed, trim safely, which loses entries above its ceiling:
      stream-watch trim --url URL --key mystream --budget 31MiB --every 10s
      Assumed: the lesson's events, curve, entry.
    Why
      The backlog of archive grows by 24,000 a day. It needs a rate of 417 a minute.
      The backlog of retired grows by 600,000 a day. It needs a rate of 417 a minute.
    ");
}

#[test]
fn a_pause_comes_back_with_every_turn_of_the_run() {
    let stable = |args| plan(args)["groups"][0]["min_rate_stable"].clone();
    assert_eq!(stable("--group a=417 --pause a@3:00+30m"), 426);
    assert_eq!(stable("--group a=9999 --pause a@3:00+2d"), Value::Null);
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
fn the_smallest_and_the_largest_streams_are_planned() {
    let advice = |args| {
        pick(
            &plan(&format!("{args} --arrivals poisson")),
            "recommended_length recommended_duration_minutes",
        )
    };
    assert_snapshot!(advice("--events 0 --group idle=0 --outage 0"), @"1 6");
    assert_snapshot!(advice("--events 1,000,000,000,000 --field a=b --curve 1 --group a=1,000,000,000,000"), @"25100000000 36");
    let few = plan("--events 10 --arrivals poisson");
    assert!(few["groups"][0]["longest_outage_minutes"].as_u64() >= Some(30));
}

#[test]
fn each_given_policy_gets_a_verdict_its_memory_and_its_command() {
    let policies = "--policy length:100,000 --policy duration:3h --policy safe --policy safe:90,000 --policy none";
    assert_snapshot!(section(&format!("{policies} --arrivals poisson"), "Your"), @r#"
    Your policies: days with a loss, of 365
      policy                  no outage  with outage      memory
      length 100,000                  0          365     9.9 MiB
      duration 180 min                0            0    13.4 MiB
      safe (slowest group)            0            0    10.6 MiB
      safe, at most 90,000          365          365     9.4 MiB
      no trimming                     0            0           -
      The plan sees only whole minutes: it lets up to 1,204 entries arrive before any is read.
      A group that reads entries as they come may lose less, or nothing.
      XADD mystream MAXLEN ~ 100000 * field value
      EVAL "return redis.call('XTRIM',KEYS[1],'MINID','~',(redis.call('TIME')[1]-10800)..'000','LIMIT',10000)" 1 mystream
      stream-watch trim --url URL --key mystream --budget 11MiB --every 10s
      stream-watch trim --url URL --key mystream --cap 90000 --every 10s
    "#);
}

#[test]
fn a_duration_is_judged_by_the_clock() {
    let args =
        "--curve 1 --group a=100000 --ack-within 0 --policy duration:30m --policy duration:31m";
    for arrivals in ["even", "poisson"] {
        let plan = plan(&format!("{args} --arrivals {arrivals}"));
        let lost = |index: usize| &plan["policies"][index]["loss_share_with_outage"];
        assert_eq!(
            json!([plan["floor_duration_minutes"], lost(0), lost(1)]),
            json!([31, 1.0, 0.0])
        );
    }
}

#[test]
fn a_verdict_has_the_trim_before_the_read() {
    let burst = format!(
        "--events 30,000 --curve 1{} --group a=60,000",
        ",0".repeat(1_439)
    );
    for args in [
        format!("{burst} --policy length:10,000"),
        "--curve 1 --policy length:0".to_owned(),
    ] {
        for arrivals in ["even", "poisson"] {
            let plan = plan(&format!("{args} --ack-within 0 --arrivals {arrivals}"));
            assert_eq!(plan["policies"][0]["loss_share"], 1.0);
        }
    }
}

#[test]
fn an_entry_is_kept_until_it_is_acknowledged() {
    let floor = |time| plan(&format!("--ack-within {time}"))["floor_length"].clone();
    assert_eq!(
        json!(["0", "30s", "10m"].map(floor)),
        json!([110_620, 111_320, 117_620])
    );
}

#[test]
fn a_budget_is_read_as_people_type_it() {
    let entries =
        |budget| plan(&format!("--group a=1 --budget '{budget}'"))["budget_entries"].clone();
    assert_eq!(entries(" 50,000 entries "), 50_000);
    for same in ["2,048 kib", "2.0 MIB", "2097152B", "2_097_152 bytes"] {
        assert_eq!(entries(same), entries("2MiB"), "{same}");
    }
    assert!((47_000..49_000).contains(&entries("2MiB").as_u64().unwrap()));
}

#[test]
fn a_budget_that_no_rate_meets_gives_the_outage_that_it_covers() {
    let args = "--events 43200000 --curve 1 --group w=38400 --entry-bytes 1200 --budget 1GiB";
    assert_snapshot!(section(args, "Budget"), @"
    Budget: 1 GiB holds 694,455 entries
      The limit does not fit, and no rate makes it fit.
      With no headroom, the budget covers an outage of 17 minutes.
    ");
    let outage = plan(args)["budget_outage_minutes"].as_u64().unwrap();
    let floor_fits = [outage, outage + 1].map(|minutes| {
        let plan = plan(&format!("{args} --outage {minutes}m"));
        plan["floor_bytes"].as_u64().unwrap() <= 1 << 30
    });
    assert_eq!(floor_fits, [true, false]);
}

#[test]
fn at_the_rate_for_a_budget_the_advice_fits() {
    for traffic in [
        "--arrivals poisson",
        &format!("{TAXI} --days 30 --entry-bytes 20"),
    ] {
        let slow = plan(&format!("{traffic} --group w=400 --budget 6MiB"));
        let fast = plan(&format!("{traffic} --group w={}", slow["budget_rate"]));
        let provision = fast["provision_bytes_for_length"].as_u64().unwrap();
        assert!((5 << 20..=6 << 20).contains(&provision), "{provision}");
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let paused = |n| format!("--group=g{n}=900 --pause=g{n}@{n}:00+1h ");
    let refused = [
        "--budget 2M",
        "--budget lots",
        "--budget 1,5MB",
        "--budget -1",
        "--budget -1.5MB",
        "--budget 99999999999999TiB",
        "--budget 1GiB --events 5",
        "--outage 30",
        "--outage 32d",
        "--ack-within 99y",
        "--key 'a\nFLUSHALL'",
        "--group a=1 --chart unwritten.svg",
        &format!("--days 366 {}", (0..11).map(paused).collect::<String>()),
    ];
    assert_snapshot!(refused.map(|args| run(args).unwrap_err()).join("\n"), @r"
    error: invalid value '2M' for '--budget <50,000|2MiB>': `2M` is not a budget: expected entries, as in 50,000, or memory, as in 2MiB or 1.5GB
    error: invalid value 'lots' for '--budget <50,000|2MiB>': `lots` is not a budget: expected entries, as in 50,000, or memory, as in 2MiB or 1.5GB
    error: invalid value '1,5MB' for '--budget <50,000|2MiB>': `1,5` is ambiguous: a comma or a space may only mark thousands, as in 50,000
    error: invalid value '-1' for '--budget <50,000|2MiB>': `-1` is out of range: expected 0 to 18,446,744,073,709,551,615
    error: invalid value '-1.5MB' for '--budget <50,000|2MiB>': `-1.5MB` is not a size, such as 300B, 1.2KB or 1GiB
    error: invalid value '99999999999999TiB' for '--budget <50,000|2MiB>': `99999999999999TiB` is too large: expected less than 16 EiB
    error: --budget: memory depends on the entry: add --entry-bytes, --entries or --field, or give the budget in entries
    error: invalid value '30' for '--outage <TIME>': `30` is not a length of time with a unit, such as 90m, 1h or 2d
    error: invalid value '32d' for '--outage <TIME>': `32d` is too long: expected at most 31 days
    error: invalid value '99y' for '--ack-within <TIME>': `99y` is too long: expected at most 31 days
    error: the key `a\nFLUSHALL` holds a control character, which cannot stand in a printed command
    error: cannot draw `unwritten.svg`: no limit is safe
    error: --pause: 11 groups have pauses, and a plan with --days 366 takes at most 10
    ");
}

#[test]
fn a_name_stays_text_in_a_spreadsheet() {
    assert_snapshot!(run("--events 10 --group '=<b>=1' --format csv").unwrap(), @r#"
    name,rate,spare_per_day,peak_lag_entries,peak_lag_minutes,longest_outage_minutes,min_rate_stable,min_rate_drain,min_rate_for_budget,stable,recommended_length,recommended_duration_minutes,provision_bytes_for_length,provision_bytes_for_duration,min_length,min_duration_minutes,min_length_loss_share,min_duration_loss_share,days_tried,outage_minutes,budget_entries,server_bytes_per_entry,pending_bytes_least,pending_bytes_most,basis,ack_within_minutes,floor_length,floor_duration_minutes,floor_bytes,safe_peak_entries,provision_bytes_for_safe,alert_backlog,alert_pending_minutes,filled_minutes,days_seen,hardest_date,easiest_day_length,backtest_length,backtest_days,backtest_days_lost,budget_length,budget_fits,budget_rate,budget_outage_minutes,limit_length,limit_bytes,covers
    '=<b>,1,1430.0,0,0,4314,1,1,,true,,,,,0,0,,,1,30,,,,,curve,5,10,36,,10,,10,5,,,,,,,,,,,,30,,"It covers days like this curve, with an outage of 30 minutes, but has not seen how much real days differ. Assumed: the lesson's curve."
    "#);
}

#[test]
fn a_key_stays_text_in_a_shell() {
    let words = |key: &str| {
        let plan = plan(&format!("--key={}", shlex::try_quote(key).unwrap()));
        shlex::split(plan["safe_command"].as_str().unwrap()).unwrap()[4..].join(" | ")
    };
    assert_snapshot!(["it's $(x); a", "jobs:*[1]", "-a"].map(words).join("\n"), @r"
    --key | it\x27s $(x); a | --budget | 21MiB | --every | 10s
    --key | jobs:*[1] | --budget | 21MiB | --every | 10s
    --key=-a | --budget | 21MiB | --every | 10s
    ");
}

#[test]
fn a_chart_is_drawn_for_every_basis() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plan.svg");
    let labels = |args: &str| {
        run(&format!("{args} --chart {}", quoted(&path))).unwrap();
        let svg = fs::read_to_string(&path).unwrap();
        let labels = svg
            .lines()
            .filter(|line| !line.starts_with('<') && line.contains(": "));
        labels.collect::<Vec<_>>().join("; ")
    };
    let record = format!("{TAXI} --group w=757 --policy length:24,800");
    assert_snapshot!(["", "--arrivals poisson", &record].map(labels).join("\n"), @"
    limit: 343,000
    limit: 120,000
    limit: 201,000; your length: 24,800
    ");
}
