//! Every form of recorded traffic gives the same minutes, or a message that names the cause.

use std::fs;

use insta::assert_snapshot;
use jiff::ToSpan;
use jiff::civil::{DateTime, date};
use jiff::tz::TimeZone;
use lesson_io::thousands;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scenario_files::Values::{Count, PerSecond, Total};
use scenario_files::{Series, TRAFFIC_FILE_BYTES, Values};

const START: DateTime = date(2026, 7, 12).at(23, 0, 0, 0);
/// Half an hour each, so that the last two fall on the 13th.
const COUNTS: [u64; 4] = [12_990, 94, 0, 1_234_567];

fn read(bytes: impl AsRef<[u8]>, values: Values, column: Option<&str>) -> Result<Series, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t");
    fs::write(&path, bytes).unwrap();
    Series::read(&path, values, column)
        .map_err(|error| error.to_string().replace(path.to_str().unwrap(), "FILE"))
}

fn rows(seconds: i64, counts: &[u64], row: impl Fn(DateTime, u64) -> String) -> Vec<String> {
    START
        .series(seconds.seconds())
        .zip(counts)
        .map(|(time, &count)| row(time, count))
        .collect()
}

/// The sample, with `#` in the pattern for its count.
fn sample(pattern: &str, count: impl Fn(u64) -> String) -> String {
    rows(1_800, &COUNTS, |time, value| {
        let time = time.to_zoned(TimeZone::UTC).unwrap();
        time.strftime(pattern)
            .to_string()
            .replace('#', &count(value))
    })
    .concat()
}

fn plain(pattern: &str) -> String {
    sample(pattern, |count| count.to_string())
}

fn prometheus(series: &[(&str, &str)]) -> String {
    let one = |(labels, points): &(&str, &str)| {
        format!(
            r#"{{"metric":{{{labels}}},"values":[{}]}}"#,
            points.trim_end_matches(',')
        )
    };
    let series: Vec<_> = series.iter().map(one).collect();
    format!(
        r#"{{"status":"success","data":{{"resultType":"matrix","result":[{}]}}}}"#,
        series.join(",")
    )
}

#[test]
fn every_form_gives_the_same_minutes() {
    let clean = read(plain("%F %T,#\n"), Count, None).unwrap();
    assert_eq!((clean.start, clean.counts.len()), (START, 120));
    assert_eq!(clean.counts[30..34], [3, 3, 3, 3]);
    assert_eq!(clean.counts.iter().sum::<u64>(), COUNTS.iter().sum::<u64>());

    let newest_first: String = plain("%F %T,#.0\n").split_inclusive('\n').rev().collect();
    let european = sample("%d.%m.%Y %R;#,0\r\n;\r\n", |count| {
        thousands(count).replace(',', ".")
    });
    let mut cloudwatch = rows(1_800, &COUNTS, |time, count| {
        format!(r#"{{"Timestamp":"{time}+00:00","Sum":{count}.0,"Unit":"Count"}}"#)
    });
    cloudwatch.swap(0, 2);
    for text in [
        format!("timestamp,value\n{newest_first}"),
        format!(
            "\u{feff}\"Time\",\"orders\"\r\n{}",
            plain("%s000,#\r\n").trim_end()
        ),
        format!(
            "sep=,\r\nTime,orders\r\n{}",
            sample("%F %T,\"#\"\r\n", thousands)
        ),
        format!("Aufträge im Juli;\r\n\r\nZeit;Anzahl\r\n{european}"),
        format!("Datum;Uhrzeit;Anzahl\n{}", plain("%d.%m.%Y;%-H:%M;#\n")),
        format!(",stream,n,time\n{}", plain("7,orders,#,%FT%TZ\n")),
        plain("%F %T UTC,#\r"),
        plain("%F %T.000+02,#\n"),
        plain("%F %-H:%M | # \n"),
        plain("%-m/%-d/%Y %-I:%M:%S %p,#\n"),
        plain("%d/%m/%y %R\t#\n"),
        format!("time,n\n{}Total,1247651\n", plain("%F %T,#\n")),
        format!("time|n\n{}(4 rows)\n", plain("%F %T|#\n")),
        format!("time,n\n{}", plain("%F %T,#\n%F %T,#\n")),
        format!("time,n\n{}", plain("%F %T,#\n")).repeat(2),
        format!("day,time,n\n{}", plain("%A,%F %T,#\n")),
        format!("from,to,n\n{}", plain("%F %T,%F %H:59:59,#\n")),
        // Kibana.
        format!(
            "\"@timestamp per 30 minutes\",Count\n{}",
            sample("\"%b %-d, %Y @ %T.000\",\"#\"\n", thousands)
        ),
        sample("\"%B %-dth %Y, %T.000\",\"#\"\n", thousands),
        // CloudWatch, in no order, and Datadog, with a gap at the end.
        format!(
            r#"{{"Label":"Sent","Datapoints":[{}]}}"#,
            cloudwatch.join(",")
        ),
        format!(
            r#"{{"values":[],"series":[{{"metric":"sent","scope":"*","pointlist":[{}[1783904400000.0,null]]}}]}}"#,
            plain("[%s000.0,#.0],")
        ),
    ] {
        assert_eq!(read(&text, Count, None).as_ref(), Ok(&clean), "{text}");
    }

    let tabs = format!("\u{feff}Time\ta\tb\r\n{}", plain("%F %T\t\t#\r\n"));
    let utf16: Vec<u8> = tabs.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16, Count, Some("B")).as_ref(), Ok(&clean));

    let rates = sample("%F %T,#\n", |count| {
        format!("{:.6}", count as f64 / 1_800.0)
    });
    assert_eq!(read(rates, PerSecond, None).as_ref(), Ok(&clean));

    let points = rows(1_800, &[5, 12_995, 94, 94, 1_234_661], |time, total| {
        format!(
            r#"[{},"{total}"],"#,
            time.to_zoned(TimeZone::UTC).unwrap().strftime("%s")
        )
    });
    let two = prometheus(&[
        (r#""job":"a""#, &points[0]),
        (r#""job":"b""#, &points.concat()),
    ]);
    for name in ["b", "job=b", r#"{job="b"}"#] {
        let series = read(&two, Total, Some(name)).unwrap();
        assert_eq!((series.start, &series.counts), (START, &clean.counts));
    }
}

#[test]
fn rows_within_an_hour_keep_their_times_in_every_form() {
    // Past midnight, noon, and the hours at which a time gains or loses a digit.
    let counts: Vec<u64> = (0..1_100).collect();
    let file = |pattern: &str| {
        rows(50, &counts, |time, count| {
            format!("{};{count},0\n", time.strftime(pattern))
        })
    };
    let clean = read(file("%F %T").concat(), Count, None).unwrap();
    assert_eq!(clean.counts.len(), 917);
    for pattern in [
        "%FT%T+02:00",
        "%d.%m.%Y;%-H:%M:%S",
        "%-m/%-d/%Y %-I:%M:%S %p",
    ] {
        let mut lines = file(pattern);
        assert_eq!(read(lines.concat(), Count, None).as_ref(), Ok(&clean));
        lines.reverse();
        assert_eq!(read(lines.concat(), Count, None).as_ref(), Ok(&clean));
    }
}

#[test]
fn formatted_values_are_read_and_marked_as_rounded() {
    let counts = read(
        "2026-07-31 17:00,13.0 K\n2026-07-31 17:01,2 Mil",
        Count,
        None,
    )
    .unwrap();
    assert_eq!(
        (counts.counts, counts.remark.unwrap()),
        (
            vec![13_000, 2_000_000],
            "its values were rounded for display".into()
        )
    );
    let rates = read(
        "2026-07-31 17:00,8.20 req/s\n2026-07-31 17:01,1.5K ops/s",
        PerSecond,
        None,
    );
    assert_eq!(rates.unwrap().counts, [492, 90_000]);
}

#[test]
fn a_change_of_offset_is_neither_a_gap_nor_a_repeat() {
    let text = "2026-10-25T02:59+02:00,1\n2026-10-25T02:00+01:00,2\n2026-10-25T02:01+01:00,3";
    let series = read(text, Count, None).unwrap();
    assert_eq!((series.counts, series.gaps), (vec![1, 2, 3], vec![]));
}

#[test]
fn a_decimal_mark_is_never_taken_from_half_a_line() {
    let text = rows(60, &vec![12_990; 3_000], |time, _| {
        format!("{time}\t12,990\n")
    })
    .concat();
    for padding in 0..27 {
        let series = read(format!("time\t{:padding$}n\n{text}", ""), Count, None).unwrap();
        assert_eq!(series.counts[0], 12_990);
    }
}

#[test]
fn a_short_gap_takes_the_rate_on_either_side() {
    for missing in ["", "2026-07-31 17:02,\n", "2026-07-31 17:02,NaN\n"] {
        let text = format!("2026-07-31 17:00,1\n2026-07-31 17:01,10\n{missing}2026-07-31 17:03,30");
        let series = read(text, Count, None).unwrap();
        assert_eq!(series.counts, [1, 10, 20, 30]);
        assert_eq!(format!("{:?}", series.gaps), "[2..3]");
    }
}

#[test]
fn a_long_gap_takes_the_same_hours_of_other_days() {
    let counts: Vec<u64> = (0..72)
        .map(|hour| if hour % 24 == 12 { 6_000 } else { 60 })
        .collect();
    let mut lines = rows(3_600, &counts, |time, count| format!("{time},{count}\n"));
    let whole = read(lines.concat(), Count, None).unwrap();
    lines.drain(30..42);
    let filled = read(lines.concat(), Count, None).unwrap();
    assert_eq!(filled.counts, whole.counts);
    assert_eq!(format!("{:?}", filled.gaps), "[1800..2520]");
}

#[test]
fn a_sum_of_counters_that_loses_one_is_not_a_surge() {
    let lines = rows(60, &[900_000, 900_010, 450_000, 450_010], |time, total| {
        format!("{time},{total}\n")
    });
    let series = read(lines.concat(), Total, None).unwrap();
    assert_eq!(series.counts, [10, 10, 10]);
    assert_eq!(format!("{:?}", series.gaps), "[1..2]");
}

/// A counter with a row a minute that rises by 600, with some of its rows changed.
fn counter(change: impl Fn(usize, u64) -> u64) -> Series {
    let totals = (0..20_161).map(|row| change(row, 40_000_000 + 600 * row as u64));
    let lines = rows(60, &totals.collect::<Vec<_>>(), |time, total| {
        format!("{time},{total}\n")
    });
    read(lines.concat(), Total, None).unwrap()
}

#[test]
fn a_counters_stray_samples_are_not_traffic() {
    for strays in [
        &[9_000][..],
        &[9_000, 9_001, 9_002],
        &[70, 72, 73, 74],
        &[1],
        &[20_159],
    ] {
        for (times, by) in [(1, 2), (0, 1), (99, 100), (2, 1)] {
            let series = counter(|row, total| {
                if strays.contains(&row) {
                    total * times / by
                } else {
                    total
                }
            });
            let busiest = series.counts.iter().max();
            assert_eq!(
                (busiest, series.counts.len()),
                (Some(&600), 20_160),
                "{strays:?} {times}/{by}"
            );
            assert!(!series.gaps.is_empty());
        }
    }
}

#[test]
fn a_counter_that_leaps_and_stays_is_believed_with_a_remark() {
    let series = counter(|row, total| if row < 60 { total } else { total + 5_000_000 });
    assert_eq!(series.counts[59], 5_000_600);
    assert_snapshot!(series.remark.unwrap(), @"the counter leaps by 5,000,600 at 2026-07-13 00:00: check that this was traffic");
    assert_eq!(counter(|_, total| total).remark, None);
}

#[test]
fn a_part_of_a_minute_does_not_pass_for_a_quiet_minute() {
    for (seconds, minutes) in [(62, 2), (10, 1)] {
        let file = |value: fn(u64) -> u64, rows| -> String {
            let rows =
                (0..rows).map(|second| format!("{},{}", 1_783_897_237 + second, value(second)));
            rows.collect::<Vec<_>>().join("\n")
        };
        for series in [
            read(file(|_| 100, seconds), Count, None),
            read(file(|_| 100, seconds), PerSecond, None),
            read(file(|second| 100 * second, seconds + 1), Total, None),
        ] {
            assert_eq!(series.unwrap().counts, vec![6_000; minutes]);
        }
    }
}

#[test]
fn a_prometheus_rate_describes_the_time_before_its_sample() {
    let whole = prometheus(&[(
        "",
        r#"[1783897260.25,"1"],[1783897320.25,"2"],[1783897380.25,"NaN"]"#,
    )]);
    let bare = &whole[whole.find('[').unwrap()..whole.len() - 2];
    for text in [&whole, bare, &format!("{whole}\n{whole}")] {
        let series = read(text, PerSecond, None).unwrap();
        assert_eq!((series.start, series.counts), (START, vec![60, 120]));
    }
}

/// The rows of series `a` and `b`, the second so many seconds later, each with its name in `{}`.
fn two_series(later: u64, pattern: &str) -> [Vec<String>; 2] {
    [("a", 0, 60), ("b", later, 120)].map(|(name, later, count)| {
        let label = pattern.replace("{}", name);
        let times = (0..100).map(|minute| 1_783_897_200 + 60 * minute + later);
        times
            .map(|time| format!("{label}{time};{count}\n"))
            .collect()
    })
}

#[test]
fn two_series_in_one_column_are_offered_by_name_or_refused() {
    for later in [0, 1, 23, 30] {
        let [a, b] = two_series(later, "{};");
        let in_turn: String = a.iter().zip(&b).map(|(a, b)| a.clone() + b).collect();
        for rows in [in_turn, a.concat() + &b.concat()] {
            let text = format!("Series;Time;Value\n{rows}");
            assert!(
                read(&text, Count, None)
                    .unwrap_err()
                    .ends_with("--column among `a`, `b`")
            );
            assert_eq!(read(&text, Count, Some("B")).unwrap().counts, [120; 100]);
            assert!(
                read(&text, Count, Some("c"))
                    .unwrap_err()
                    .ends_with("is named `c`")
            );
        }
        let unnamed = two_series(later, "").concat().concat();
        assert!(
            read(unnamed, Count, None)
                .unwrap_err()
                .contains("one series"),
            "{later}"
        );
    }
}

#[test]
fn influxdbs_tables_are_read_by_the_time_that_moves() {
    let table = |number: u8, host: &str| {
        let rows = format!(
            ",,{number},2026-07-12T23:00:00Z,2026-07-13T01:00:00Z,%FT%TZ,#,sent,{host}\r\n"
        );
        format!(
            "#group,false,false,true,true,false,false,true,true\r\n#default,mean{number},,,,,,,\r\n\
             ,result,table,_start,_stop,_time,_value,_field,host\r\n{}\r\n",
            plain(&rows)
        )
    };
    let clean = read(plain("%F %T,#\n"), Count, None);
    assert_eq!(read(table(0, "10.0.0.1:80"), Count, None), clean);
    let both = table(0, "10.0.0.1:80") + &table(1, "10.0.0.2:80");
    assert_eq!(read(&both, Count, Some("10.0.0.2:80")), clean);
    assert!(
        read(&both, Count, None)
            .unwrap_err()
            .ends_with("`sent 10.0.0.2:80`")
    );
}

#[test]
fn what_could_mean_two_things_is_refused_with_its_line() {
    let two_good = "t,n\r\n\r\n2026-07-31 17:00,1\r\n2026-07-31 17:01,1\r\n";
    let third = |row: &str| format!("{two_good}{row}");
    let point = r#"[1783897200,"1"]"#;
    let two_series = prometheus(&[(r#""job":"a""#, point), (r#""job":"b""#, point)]);
    let falling = rows(60, &[9, 8, 7, 6, 5], |time, total| {
        format!("{time},{total}\n")
    })
    .concat();
    let cases = [
        (format!("Time,a,b\n{}", plain("%F %T,#,#\n")), Count, None),
        (two_good.to_owned(), Count, Some("m")),
        (
            "t,n\n01/02/2026 9:00,1\n01/02/2026 9:01,1".to_owned(),
            Count,
            None,
        ),
        (
            "t;n\n31.07.2026 9:00;12,990\n31.07.2026 9:01;1".to_owned(),
            Count,
            None,
        ),
        (third("2026-07-31 17:00,2"), Count, None),
        (third("2026-07-31 17:02Z,2"), Count, None),
        (third("2026-07-31 17:02,12,990"), Count, None),
        (third("2026-07-31 17:02,-2"), Count, None),
        (third("2026-07-31 17:02,1e300"), Count, None),
        (third("2026-07-31 17:02,8 req/s"), Count, None),
        (third("2026-07-31 17:02,8 req/m"), PerSecond, None),
        (third("2026-07-31 17:02,8 Msg/s"), PerSecond, None),
        (third("2026-07-31 17:02,1.20 MiB/s"), PerSecond, None),
        (third("2026-07-31 17:02,9.6 kb/s"), PerSecond, None),
        (third("2026-07-31 17:02,13 K"), Total, None),
        (
            r#"{"Datapoints":[{"Sum":5,"Unit":"Bytes"}]}"#.to_owned(),
            Count,
            None,
        ),
        (third("Total,2\n2026-07-31 17:02,1"), Count, None),
        (
            "1783897200,1\n1783897200,1\n1783897201,1\n1783897201,1".to_owned(),
            Count,
            None,
        ),
        (third("2027-08-31 17:02,2"), Count, None),
        (third("2026-07-31 19:00,2"), Count, None),
        (
            two_good.replace("t,n\r\n", "t,n\r\n2026-07-32 16:59,1"),
            Count,
            None,
        ),
        ("2026-07-30,1\n2026-07-31,1".to_owned(), Count, None),
        ("t,n\n46234.5,1\n46234.6,1".to_owned(), Count, None),
        (String::new(), Count, None),
        (falling, Total, None),
        (two_series, Count, None),
        (prometheus(&[]), Count, None),
        (
            r#"{"status":"error","error":"parse error"}"#.to_owned(),
            Count,
            None,
        ),
    ];
    let messages = cases.map(|(text, values, column)| read(text, values, column).unwrap_err());
    assert_snapshot!(messages.join("\n"), @r#"
    FILE, line 1: it holds more than one column: choose with --column among `a`, `b`
    FILE, line 1: no column is named `m`: choose with --column among `n`
    FILE, line 2: `01/02/2026 9:00` is ambiguous, as no row shows which is the day and which the month: write dates as 2026-07-31
    FILE, line 2: `12,990` is ambiguous, as nothing shows whether it is 12990 or 12.99: export the numbers without separators
    FILE, line 5: 2026-07-31 17:00:00 has two values, 1 and 2: expected one series, and not one row for each request. If the clocks went back, export in UTC
    FILE, line 5: `2026-07-31 17:02Z` is not a time like `2026-07-31 17:00` on line 3
    FILE, line 5: it has more cells than the first row: a number with a comma needs quotes
    FILE, line 5: `-2` is not a number of 0 or more, written as the others are
    FILE, line 5: `1e300` is too large: expected at most 1,000,000,000,000,000 entries in all
    FILE, line 5: `8 req/s` is a rate: use --values per-second
    FILE, line 5: `8 req/m` has a unit that is not known: export plain numbers
    FILE, line 5: `8 Msg/s` has a unit that is not known: export plain numbers
    FILE, line 5: `1.20 MiB/s` is in bytes or bits: export a count or a rate of entries
    FILE, line 5: `9.6 kb/s` is in bytes or bits: export a count or a rate of entries
    FILE, line 5: `13 K` is too rounded for a counter: export plain numbers
    FILE: its unit is "Bytes": expected a count of entries
    FILE, line 5: `Total` is not a time like `2026-07-31 17:00` on line 3
    FILE: it seems to have one row for each request or event: export their count for each minute
    FILE, line 5: 2026-07-31 and 2027-08-31 are too far apart: expected at most 366 days
    FILE: its rows are usually 60 s apart, but over half are missing, which is too many to fill in: export every row at the same step, including rows whose value is 0
    FILE, line 2: `2026-07-32 16:59` is not a time, such as `2026-07-31 17:00:00`
    FILE: its rows are over an hour apart, which hides peaks: use a shorter step
    FILE: expected at least two rows of a time and a value, such as `2026-07-31 17:00:00,745`, and found `t,n`, then `46234.5,1`
    FILE: expected at least two rows of a time and a value, such as `2026-07-31 17:00:00,745`, and found nothing
    FILE, line 2: the value falls here and in many other rows, so it is not a counter: check --values
    FILE: it holds more than one series: choose with --column among `{job="a"}`, `{job="b"}`
    FILE: it holds no series as Prometheus, CloudWatch or Datadog writes one. If it has one row for each request or event, export their count for each minute as a table
    FILE: it holds an error and no series: `parse error`
    "#);
}

/// Joined downloads of five entries a second, each with its step and its length in seconds.
fn joined(parts: &[(u64, u64)], value: impl Fn(u64) -> u64) -> String {
    let mut lines = Vec::new();
    let mut time = 1_783_897_200;
    for &(step, length) in parts {
        for _ in 0..length / step {
            lines.push(format!("{time},{}\n", value(step)));
            time += step;
        }
    }
    lines.concat()
}

#[test]
fn counts_at_two_steps_give_their_sum_or_the_cause() {
    const DAY: u64 = 86_400;
    let coarse_then_fine = joined(&[(300, DAY), (60, DAY)], |step| 5 * step);
    assert_snapshot!(read(coarse_then_fine, Count, None).unwrap_err(), @"FILE, line 3: the rows around 2026-07-12 23:10 are 300 s apart, and most others 60 s, so their counts may cover different times: export every row at the same step, including rows whose value is 0");

    let steps = [10, 60, 120, 300, 600, 900, 3_600];
    for one in steps {
        for other in steps {
            for length in [4 * 3_600, DAY] {
                let parts = [(one, length), (other, DAY)];
                match read(joined(&parts, |step| 5 * step), Count, None) {
                    Ok(series) => {
                        let entries: u64 = series.counts.iter().sum();
                        assert_eq!(entries, 5 * (length + DAY), "{parts:?}");
                    }
                    Err(message) => {
                        assert!(one != other && message.contains("same step"), "{message}");
                    }
                }
            }
        }
    }
    // A rate means the same at any step.
    let rates = read(joined(&[(300, DAY), (60, DAY)], |_| 5), PerSecond, None);
    assert_eq!(rates.unwrap().counts, vec![300; 2_880]);
}

/// Numbers from 0 to 1 that look random, and are the same each time.
fn fractions() -> impl Iterator<Item = f64> {
    let mut state: u64 = 1;
    std::iter::repeat_with(move || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 32) as f64 / 2_f64.powi(32)
    })
}

#[test]
fn rows_that_are_late_or_missing_by_chance_are_neither_two_steps_nor_a_log() {
    for (step, jitter) in [(1.0, 0.0), (15.0, 2.0), (60.0, 14.0)] {
        let mut lines = Vec::new();
        for (row, chance) in (0..20_000).zip(fractions()) {
            let late = jitter * (chance * 100.0).fract();
            if chance > 0.25 {
                lines.push(format!("{:.0},7\n", 1.8e9 + step * f64::from(row) + late));
            }
        }
        assert_eq!(read(lines.concat(), Count, None).err(), None, "{step}");
    }
}

#[test]
fn a_short_overlap_of_rows_a_second_apart_is_not_a_log() {
    let text = joined(&[(1, 600)], |_| 5) + &joined(&[(1, 7_200)], |_| 5);
    assert_eq!(read(text, Count, None).unwrap().counts, [300; 120]);
}

#[test]
fn a_row_for_each_request_is_named_as_that() {
    for mean_seconds in [0.01, 0.3, 1.0, 2.0, 4.0, 15.0, 60.0, 600.0] {
        for columns in ["", ",GET", ",#", ",GET,#", ",/page#x,#", ",GET,200,#"] {
            let mut lines = Vec::new();
            let mut time = 1.8e9;
            for chance in fractions().take(500) {
                time -= mean_seconds * (1.0 - chance).ln();
                let number = format!("{:.0}", chance * 1e6 % 90.0);
                lines.push(format!("{time:.3}{}\n", columns.replace('#', &number)));
            }
            let message = read(lines.concat(), Count, None).unwrap_err();
            assert!(
                message.contains("one row for each request"),
                "{mean_seconds} {columns}: {message}"
            );
        }
    }
}

/// `get-metric-statistics`, with two periods of five minutes that each have these fields.
fn cloudwatch(fields: &str) -> String {
    format!(
        r#"{{"Datapoints":[{{"Timestamp":"2026-07-12T23:00:00Z",{fields}}},
                           {{"Timestamp":"2026-07-12T23:05:00Z",{fields}}}]}}"#
    )
}

#[test]
fn cloudwatchs_unit_and_statistic_must_suit_the_kind_of_value() {
    for (fields, values) in [
        (r#""Sum":1500,"Unit":"Count""#, Count),
        (r#""Sum":1500,"Average":1,"Unit":"Count""#, Count),
        (r#""SampleCount":1500,"Unit":"None""#, Count),
        (r#""Average":5,"Unit":"Count/Second""#, PerSecond),
        (r#""Average":5"#, PerSecond),
    ] {
        let series = read(cloudwatch(fields), values, None).unwrap();
        assert_eq!((series.counts, series.remark), (vec![300; 10], None));
    }
    let summed_rates = cloudwatch(r#""Sum":5,"Unit":"Count/Second""#);
    let remark = read(summed_rates, PerSecond, None).unwrap().remark;
    assert!(remark.unwrap().contains("Average"));

    let messages = [
        (r#""Average":5,"Unit":"Count/Second""#, Count),
        (r#""Sum":5,"Unit":"Count/Second""#, Total),
        (r#""Average":5,"Unit":"Count""#, Count),
        (r#""Maximum":5"#, Count),
        (r#""Sum":1500,"Unit":"Count""#, PerSecond),
        (r#""Minimum":5,"Unit":"Count/Second""#, PerSecond),
    ]
    .map(|(fields, values)| read(cloudwatch(fields), values, None).unwrap_err());
    assert_snapshot!(messages.join("\n"), @"
    FILE: its unit is Count/Second, which is a rate: use --values per-second
    FILE: its unit is Count/Second, which is a rate: use --values per-second
    FILE: it has no statistic that suits --values count: export with `--statistics Sum`, or check --values
    FILE: it has no statistic that suits --values count: export with `--statistics Sum`, or check --values
    FILE: it has no statistic that suits --values per-second: export with `--statistics Average`, or check --values
    FILE: it has no statistic that suits --values per-second: export with `--statistics Average`, or check --values
    ");
}

#[test]
fn an_export_that_cannot_be_read_is_named_with_what_to_export() {
    let messages = [
        r#"{"MetricDataResults":[{"Id":"m1","Timestamps":["2026-07-12T23:00:00Z"],"Values":[5.0]}]}"#,
        r#"{"data":{"type":"timeseries_response","attributes":{"times":[1783897200000],"values":[[5]]}}}"#,
        r#"{"data":{"resultType":"vector","result":[{"metric":{},"value":[1783897200,"5"]}]}}"#,
        r#"{"type":"FeatureCollection","features":[]}"#,
        "{\"time\":\"2026-07-12T23:00:01Z\",\"path\":\"/\"}\n{\"time\":\"2026-07-12T23:00:09Z\",\"path\":\"/\"}",
        "\"@timestamp per 30 minutes\",\"Count of records\"\n\"02:00\",6\n\"02:30\",6\n",
        "time\n2026-07-12 23:00:01\n2026-07-12 23:00:09\n",
    ]
    .map(|text| read(text, Count, None).unwrap_err());
    assert_snapshot!(messages.join("\n"), @"
    FILE: it comes from CloudWatch's get-metric-data, which gives no unit or statistic: export with `get-metric-statistics --statistics Sum`
    FILE: it comes from version 2 of Datadog's API: export from /api/v1/query, or as CSV
    FILE: it is a Prometheus query at one instant: export from /api/v1/query_range
    FILE: it is GeoJSON, which holds places: export a table of times and counts
    FILE: it holds no series as Prometheus, CloudWatch or Datadog writes one. If it has one row for each request or event, export their count for each minute as a table
    FILE: its times of day have no date that can be read: export times like `2026-07-31 17:00`. In Kibana, add the date to the advanced setting dateFormat:scaled
    FILE: it seems to have one row for each request or event: export their count for each minute
    ");
}

#[test]
fn any_kind_of_space_may_stand_in_a_time() {
    let clean = read(plain("%F %T,#\n"), Count, None).unwrap();
    for pattern in [
        "\"%-m/%-d/%Y, %-I:%M:%S\u{202f}%p\",#\n",
        "%-m/%-d/%Y,%-I:%M\u{202f}%p,#\n",
        "\"%b\u{a0}%-d,\u{a0}%Y,\u{a0}%-I:%M\u{a0}%p\",#\n",
        "%F\u{a0}%T,#\n",
    ] {
        assert_eq!(read(plain(pattern), Count, None).as_ref(), Ok(&clean));
    }
}

#[test]
fn windows_1252_is_read_unless_its_letters_are_needed() {
    let windows_1252 = |text: &str| -> Vec<u8> { text.chars().map(|c| c as u8).collect() };
    let clean = read(plain("%F %T,#\n"), Count, None).unwrap();
    let table = windows_1252(&format!("Zeit;Aufträge\n{}", plain("%F %T;#\n")));
    assert_eq!(read(&table, Count, None), Ok(clean));
    let message = read(&table, Count, Some("Aufträge")).unwrap_err();
    assert!(message.contains("save the file as UTF-8"), "{message}");

    let json = prometheus(&[(
        r#""job":"Aufträge""#,
        r#"[1783897260,"1"],[1783897320,"2"]"#,
    )]);
    assert_eq!(
        read(windows_1252(&json), Count, None).unwrap().counts,
        [1, 2]
    );
}

/// In floating point, these rates add up to just under 900 entries.
#[test]
fn a_quiet_step_after_fractions_of_entries_has_no_entries() {
    let text = "1783897200,0.003\n1783897500,2.997\n1783897800,0\n";
    let counts = read(text, PerSecond, None).unwrap().counts;
    assert_eq!(counts[10..], [0; 5]);
    let entries: u64 = counts.iter().sum();
    assert!((899..=900).contains(&entries), "{entries}");
}

#[test]
fn a_kind_of_value_reads_back_as_it_is_written() {
    for values in [Count, PerSecond, Total] {
        assert_eq!(values.to_string().parse(), Ok(values));
    }
}

#[test]
fn a_file_past_the_limit_is_not_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(TRAFFIC_FILE_BYTES + 1).unwrap();
    let message = Series::read(file.path(), Count, None)
        .unwrap_err()
        .to_string();
    assert_snapshot!(message.replace(file.path().to_str().unwrap(), "FILE"), @"FILE: cannot read it: it is larger than the limit of 2 GiB");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn no_step_loses_an_entry_or_moves_it_to_another_minute(
        step in 1..=3_600_u64,
        counts in prop::collection::vec(0..1_000_000_u64, 2..40),
    ) {
        let lines = rows(step.try_into().unwrap(), &counts, |time, count| format!("{time},{count}\n"));
        let series = read(lines.concat(), Count, None).unwrap();

        let mut so_far = 0;
        let (seconds, all) = (step * counts.len() as u64, counts.iter().sum::<u64>());
        for (minute, count) in (1..=seconds / 60).zip(&series.counts) {
            so_far += count;
            let arrived = |(row, count): (u64, &u64)| count * (60 * minute).clamp(row * step, (row + 1) * step).abs_diff(row * step) / step;
            prop_assert_eq!(so_far, (0..).zip(&counts).map(arrived).sum::<u64>());
        }
        // A last part of a minute is completed at the mean rate.
        let expected = all * seconds.next_multiple_of(60) / seconds;
        prop_assert!(series.counts.iter().sum::<u64>().abs_diff(expected) <= 1);
    }

    #[test]
    fn a_damaged_file_is_refused_or_keeps_its_length_in_bounds(at in 0..99_usize, damage in "[0-9,;\"\n :é-]{0,3}") {
        let mut text = plain("%F %T,#\n");
        text.replace_range(at..=at, &damage);
        for values in [Count, PerSecond, Total] {
            if let Ok(series) = read(&text, values, None) {
                prop_assert!((1..=360).contains(&series.counts.len()));
            }
        }
    }
}
