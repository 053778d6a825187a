//! The chart and the CSV files.

use std::fs;

use crate::{assert_refused, output};

fn written(option: &str, args: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    output(&[args, &[option, path.to_str().unwrap()]].concat());
    fs::read_to_string(path).unwrap()
}

#[test]
fn the_series_adds_up_to_the_table() {
    let series = written("--series", &["--policy", "length:50000"]);
    let mut lines = series.lines();
    assert_eq!(
        lines.next().unwrap(),
        "minute,time,arrivals,\"held: length 50,000\",\"missed: length 50,000\",\
         unread: shelving,unread: overdue notice,unread: search index"
    );
    let column = |at| {
        lines
            .clone()
            .map(move |line| line.split(',').nth(at).unwrap().parse::<u64>().unwrap())
    };
    assert_eq!(column(0).count(), 1_440);
    assert_eq!(column(2).sum::<u64>(), 600_000);
    assert_eq!(column(3).max(), Some(50_000));
    assert_eq!(column(4).sum::<u64>(), 38_920);
    assert_eq!(column(7).max(), Some(88_920));
}

#[test]
fn a_groups_name_stays_text() {
    let group = ["--group", "=A1,<b>&=2000"];
    let summary = output(&[&group[..], &["--format", "csv"]].concat());
    assert!(
        summary.ends_with("group,\"'=A1,<b>&\",2000,0,0,0,0,\n"),
        "{summary}"
    );
    assert!(written("--chart", &group).contains("=A1,&lt;b&gt;&amp;"));
}

#[test]
fn a_crowded_chart_stays_small() {
    let mut args = vec![
        "--arrivals=poisson".to_owned(),
        "--days=5".to_owned(),
        "--curve=1".to_owned(),
    ];
    args.extend((0..50).map(|n| format!("--group=group {n}={}", 300 + n)));
    args.extend((0..20).map(|n| format!("--policy=duration:{}m", 5 * n)));
    let chart = written(
        "--chart",
        &args.iter().map(String::as_str).collect::<Vec<_>>(),
    );

    assert!(chart.len() < 60_000, "{}", chart.len());
    assert!(
        chart.contains("the slowest 5 of 50") && chart.matches("the first 8 of 20").count() == 2
    );
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    assert_refused(
        &["--chart", "absent/day.svg"],
        &["cannot write `absent/day.svg`"],
    );
}
