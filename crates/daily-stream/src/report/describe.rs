//! A scenario's inputs in words, so that a reader can see what was assumed.

use entry_id::Field;
use lesson_io::{decimal, parse_bytes, quote, thousands};

use crate::entries::one_of_each_kind;
use crate::time::DATE_AND_TIME;
use crate::{Minute, Recording, Scenario, Traffic};

/// Where the traffic comes from, as one line of text.
///
/// ```
/// let day = daily_stream::Scenario::lesson();
/// assert_eq!(daily_stream::tables::describe_traffic(&day), "600,000 entries a day, on a curve");
/// ```
pub fn describe_traffic(scenario: &Scenario) -> String {
    let Some(whole) = &scenario.given().traffic else {
        return format!("{} entries a day, on a curve", thousands(scenario.events()));
    };
    let name = whole.name.as_deref().unwrap_or("a recording");
    match scenario.traffic() {
        // With `--arrivals poisson`, the recording has been reduced to a daily curve.
        Traffic::Daily(_) => format!("the average day of {name}, {}", describe_recording(whole)),
        // `--days` has cut the recording short.
        Traffic::Recorded(part) if part.arrivals().end() < whole.arrivals().end() => {
            format!("the start of {name}, {}", describe_recording(part))
        }
        Traffic::Recorded(_) => format!("{name}, {}", describe_recording(whole)),
    }
}

/// A recording's first and last minute, the time between its rows, and any reason to doubt it.
fn describe_recording(recording: &Recording) -> String {
    let minutes = recording.arrivals().end().0;
    let first = recording.start.strftime(DATE_AND_TIME);
    let last = recording.time(Minute(minutes - 1)).strftime(DATE_AND_TIME);
    let step = match recording.step.as_secs() {
        seconds if seconds.is_multiple_of(60) => format!("{} min", seconds / 60),
        seconds => format!("{seconds} s"),
    };
    let mut parts = vec![format!("{first} to {last}, a row every {step}")];

    let filled = recording.filled().minutes();
    if filled > 0 {
        let percent = decimal(100.0 * f64::from(filled) / f64::from(minutes), 2);
        parts.push(format!(
            "gaps filled in: {} min ({percent}%)",
            thousands(filled)
        ));
    }
    parts.extend(recording.remark.clone());
    parts.join("; ")
}

/// What an entry holds and how large it is, as one line of text.
///
/// ```
/// use daily_stream::{Scenario, Settings, tables};
///
/// let scenario = Scenario::new(Settings { fields: vec!["n=12".parse()?], ..Settings::default() })?;
/// assert_eq!(tables::describe_entry(&scenario), "1 field, 3 bytes of names and values");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn describe_entry(scenario: &Scenario) -> String {
    // Without a sample, entries are generated, and the four kinds are equally likely.
    let Some(sample) = scenario.sample() else {
        let mean = mean_bytes(&one_of_each_kind());
        return format!("the library's events, on average {mean} bytes of names and values");
    };
    if let Some(bytes) = scenario.given().entry_bytes {
        return format!("1 field with a value of {} bytes", thousands(bytes));
    }
    let mean = mean_bytes(sample.entries());
    let contents = match sample.entries() {
        [fields] if fields.len() == 1 => "1 field,".to_owned(),
        [fields] => format!("{} fields,", fields.len()),
        entries => format!("{} entries in turn, on average", thousands(entries.len())),
    };
    let text = format!("{contents} {mean} bytes of names and values");
    match misused_field_warning(scenario) {
        Some(warning) => format!("{text} ({warning})"),
        None => text,
    }
}

/// Warns of a `--field` that was probably meant as something else. `data=16KB` is four bytes of
/// text and not a size, and `job=@sample.json` does not read a file.
pub fn misused_field_warning(scenario: &Scenario) -> Option<String> {
    for Field { value, .. } in &scenario.given().fields {
        let advice = if value.starts_with('@') {
            "for a file use --entries"
        } else if value.ends_with(['B', 'b']) && parse_bytes(value).is_ok() {
            "for a size use --entry-bytes"
        } else {
            continue;
        };
        let bytes = value.len();
        return Some(format!(
            "{} is taken as {bytes} bytes of text: {advice}",
            quote(value)
        ));
    }
    None
}

/// The bytes of names and values in an average entry, as a whole number.
fn mean_bytes(entries: &[Vec<Field>]) -> String {
    let mut bytes = 0;
    for field in entries.iter().flatten() {
        bytes += field.name.len() + field.value.len();
    }
    decimal(bytes as f64 / entries.len() as f64, 0)
}
