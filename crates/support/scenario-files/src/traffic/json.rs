//! The JSON of Prometheus, `CloudWatch` and Datadog.

use std::collections::BTreeMap;
use std::io::Read;

use lesson_io::quote;
use serde::Deserialize;
use serde_json::{Deserializer, Value};

use super::choose::choose;
use super::point::{NO_LINE, Point, RawSeries, Values};
use super::time;

/// Kinds of JSON that we do not read. Each pair is a string that identifies the kind, and the
/// message for the user.
const OTHER_KINDS: [(&str, &str); 4] = [
    (
        r#""MetricDataResults""#,
        "it comes from CloudWatch's get-metric-data, which gives no unit or statistic: \
         export with `get-metric-statistics --statistics Sum`",
    ),
    (
        r#""timeseries_response""#,
        "it comes from version 2 of Datadog's API: export from /api/v1/query, or as CSV",
    ),
    (
        r#""vector""#,
        "it is a Prometheus query at one instant: export from /api/v1/query_range",
    ),
    (
        r#""FeatureCollection""#,
        "it is GeoJSON, which holds places: export a table of times and counts",
    ),
];

const NO_SERIES: &str = "it holds no series as Prometheus, CloudWatch or Datadog writes one. If it \
    has one row for each request or event, export their count for each minute as a table";

/// A monitoring service's reply, or any object inside a reply, because people often save only a
/// part. This one type can read the replies of all three services, because their keys do not clash:
///
/// ```text
/// Prometheus  {"data": {"result": [{"metric": {"job": "api"}, "values": [[1783897200, "745"]]}]}}
/// Datadog     {"series": [{"metric": "sent", "scope": "job:api", "pointlist": [[1783897200000, 745]]}]}
/// CloudWatch  {"Datapoints": [{"Timestamp": "2026-07-12T23:00:00Z", "Sum": 745, "Unit": "Count"}]}
/// ```
#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    error: Option<String>,
    data: Option<Box<Reply>>,
    #[serde(alias = "series")]
    result: Vec<Reply>,
    #[serde(rename = "values", alias = "pointlist")]
    points: Vec<Point>,
    metric: Value,
    scope: String,
    #[serde(rename = "Datapoints")]
    datapoints: Vec<Value>,
}

/// The series in a file. Each key lists all the names by which a user may choose that series.
/// Several downloads of one series have the same key, so their points end up together.
type SeriesByNames = BTreeMap<Vec<String>, RawSeries>;

/// Whether a file that starts with these bytes is a JSON object, or an array of objects.
pub fn is_json(start: &[u8]) -> bool {
    let start = start.trim_ascii_start();
    let inside_array = start.strip_prefix(b"[").unwrap_or(start);
    inside_array.trim_ascii_start().starts_with(b"{")
}

/// Reads the series that is `wanted`, or the only series.
pub fn read(
    mut file: impl Read,
    values: Values,
    wanted: Option<&str>,
) -> Result<RawSeries, String> {
    // Parsing from memory is about twice as fast as from a reader.
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)
        .map_err(|error| format!("cannot read it: {error}"))?;
    // A series' name may contain bytes that are not UTF-8. They do no harm, so we replace them rather
    // than refuse the file. We try `from_utf8` first because it is several times faster than
    // `from_utf8_lossy`.
    let json = match String::from_utf8(bytes) {
        Ok(json) => json,
        Err(error) => String::from_utf8_lossy(error.as_bytes()).into_owned(),
    };
    let replies = parse(&json).map_err(|error| format!("it is not a series in JSON: {error}"))?;

    let mut found = SeriesByNames::new();
    for reply in replies {
        reply.add_series_to(&mut found, values)?;
    }
    if found.is_empty() {
        return Err(explain_no_series(&json).to_owned());
    }
    let (names, mut all_series): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let chosen = choose(&names, wanted, "series")?;
    let mut series = all_series.remove(chosen);
    // NaN marks a point whose value was missing.
    series.points.retain(|point| !point.value.is_nan());
    Ok(series)
}

/// The message for JSON in which we found no series.
fn explain_no_series(json: &str) -> &'static str {
    for (marker, explanation) in OTHER_KINDS {
        if json.contains(marker) {
            return explanation;
        }
    }
    NO_SERIES
}

/// Parses all the replies in a file. A file that was joined from several downloads holds several
/// objects, as in `{…} {…}`, or several arrays of objects, as in `[{…}] [{…}]`.
fn parse(json: &str) -> serde_json::Result<Vec<Reply>> {
    // We use `from_slice` because `from_str` is only half as fast in a dev build.
    let parser = Deserializer::from_slice(json.as_bytes());
    if !json.trim_start().starts_with('[') {
        return parser.into_iter().collect();
    }
    let mut replies = Vec::new();
    for array in parser.into_iter::<Vec<Reply>>() {
        replies.extend(array?);
    }
    Ok(replies)
}

impl Reply {
    /// Adds the points of this object, and of every object inside it, to the series in `found`.
    fn add_series_to(mut self, found: &mut SeriesByNames, values: Values) -> Result<(), String> {
        if let Some(error) = &self.error {
            return Err(format!("it holds an error and no series: {}", quote(error)));
        }
        if !self.points.is_empty() {
            let series = found.entry(self.names()).or_default();
            // Only Datadog and Prometheus write samples, and only Datadog's `metric` is a string. We
            // must tell them apart, because a Prometheus value at 17:05 covers the step up to 17:05,
            // while a Datadog value covers the step from 17:05.
            let is_prometheus = !self.metric.is_string();
            series.time_is_end_of_step = is_prometheus;
            // A download may be huge, so we avoid copying it: the series' earlier points are added
            // to this list. The order does not matter, because the points are sorted later.
            self.points.append(&mut series.points);
            series.points = self.points;
        }
        for datapoint in &self.datapoints {
            add_cloudwatch_datapoint(datapoint, found, values)?;
        }
        if let Some(data) = self.data {
            data.add_series_to(found, values)?;
        }
        for inner in self.result {
            inner.add_series_to(found, values)?;
        }
        Ok(())
    }

    /// The names by which a user may choose this series. The first is the full one, such as
    /// `sent{job="api"}`. The others are its parts: `sent`, `job="api"`, `job=api` and `api`.
    fn names(&self) -> Vec<String> {
        // Datadog has the metric's name in `metric`, and its labels in `scope`.
        let mut metric_name = self.metric.as_str().unwrap_or_default();
        let mut labels: Vec<String> = self.scope.split_terminator(',').map(String::from).collect();
        // Prometheus has both in `metric`.
        if let Value::Object(metric) = &self.metric {
            for (key, value) in metric {
                if key == "__name__" {
                    metric_name = value.as_str().unwrap_or_default();
                } else {
                    labels.push(format!("{key}={value}"));
                }
            }
        }

        let in_braces = "{".to_owned() + &labels.join(",") + "}";
        let mut names = vec![format!("{metric_name}{in_braces}"), metric_name.to_owned()];
        // The label `job="api"` gives three more names: `api`, `job=api` and `job="api"` itself.
        for label in labels {
            let unquoted = label.replace('"', "");
            let (_key, value) = unquoted.split_once(['=', ':']).unwrap_or_default();
            names.extend([value.to_owned(), unquoted, label]);
        }
        names
    }
}

/// Adds one `CloudWatch` datapoint to the series in `found`.
///
/// A datapoint has a time and one or more statistics, such as `"Sum": 745` and `"Average": 12`. We
/// treat each statistic as a series of its own, and skip any that does not suit `--values`.
fn add_cloudwatch_datapoint(
    datapoint: &Value,
    found: &mut SeriesByNames,
    values: Values,
) -> Result<(), String> {
    let unit = datapoint["Unit"].as_str().unwrap_or("None");
    let mut statistics = suitable_statistics(unit, values)?;
    let best = statistics[0];
    statistics.retain(|statistic| datapoint[statistic].is_number());
    if statistics.is_empty() {
        return Err(format!(
            "it has no statistic that suits --values {values}: \
             export with `--statistics {best}`, or check --values"
        ));
    }

    let time = match &datapoint["Timestamp"] {
        Value::String(text) => time::UTC.parse(text),
        number => number.as_f64().and_then(time::from_epoch_number),
    };
    for statistic in statistics {
        let series = found.entry(vec![statistic.to_owned()]).or_default();
        series.points.push(to_point(time, &datapoint[statistic])?);
        // A `Sum` of rates may be wrong, so we warn the user. The sum of five hosts' rates is the
        // right total. But the sum of five samples from one host is five times the real rate, and
        // the file does not say which kind of sum it holds.
        if statistic == "Sum" && values == Values::PerSecond {
            series.remark = Some(
                "a Sum of rates is too high if a step has several samples from one source: \
                 export the Average then",
            );
        }
    }
    Ok(())
}

/// The `CloudWatch` statistics that fit the user's `--values`, with the best one first. For example, a
/// count of entries can come from a `Sum`, but not from an `Average`.
fn suitable_statistics(unit: &str, values: Values) -> Result<Vec<&'static str>, String> {
    if !["Count", "Count/Second", "None"].contains(&unit) {
        return Err(format!("its unit is {unit:?}: expected a count of entries"));
    }
    if unit == "Count/Second" && values != Values::PerSecond {
        return Err(
            "its unit is Count/Second, which is a rate: use --values per-second".to_owned(),
        );
    }
    Ok(match values {
        Values::Count => vec!["Sum", "SampleCount"],
        // If the unit is `Count`, the `Sum` is the total for a whole step, so it cannot be a rate.
        Values::PerSecond if unit == "Count" => vec!["Average", "Maximum"],
        // The `Minimum` of a rate would understate the traffic.
        Values::PerSecond => vec!["Average", "Maximum", "Sum"],
        Values::Total => vec!["Maximum", "Average", "Minimum", "Sum"],
    })
}

/// Converts a `[time, value]` array. Serde calls this as it reads each one, which saves much memory.
impl TryFrom<(f64, Value)> for Point {
    type Error = String;

    fn try_from((time, value): (f64, Value)) -> Result<Self, String> {
        to_point(time::from_epoch_number(time), &value)
    }
}

/// Makes a point, or says what is wrong with its time or its value. A missing value becomes NaN,
/// and `read` drops such points at the end.
fn to_point(time: Option<u32>, value: &Value) -> Result<Point, String> {
    let Some(time) = time else {
        return Err(quote(&value.to_string()) + " has no time that can be read");
    };
    let number = match value {
        Value::Null => Some(f64::NAN),
        Value::String(text) => text.parse().ok(),
        _ => value.as_f64(),
    };
    match number {
        // NaN is allowed because it stands for a missing value.
        Some(number) if number.is_nan() || (0.0..f64::INFINITY).contains(&number) => Ok(Point {
            time,
            line: NO_LINE,
            value: number,
        }),
        _ => Err(quote(&value.to_string()) + " is not a number of 0 or more"),
    }
}
