//! A plan as JSON and CSV, for programs and spreadsheets.
//!
//! The keys are flat, so that they can be columns too. Most of them are named after the plan's own
//! fields: `floor_length` is `floor.length`.

use std::io::{self, Write};

use daily_stream::{Scenario, Span, Traffic};
use lesson_io::output::{csv_text, write_csv};
use serde_json::{Value, json};

use crate::plan::{Plan, Verdict};
use crate::report::{Commands, coverage, lesson_inputs};

/// The first columns of the CSV, which are keys of a group in the JSON.
const GROUP_KEYS: &str = "name,rate,spare_per_day,peak_lag_entries,peak_lag_minutes,\
    longest_outage_minutes,min_rate_stable,min_rate_drain,min_rate_for_budget";

/// The remaining columns of the CSV, which are top-level keys of the JSON. Add a new key at the
/// end, so that no column moves.
const STREAM_KEYS: &str = "stable,recommended_length,recommended_duration_minutes,\
    provision_bytes_for_length,provision_bytes_for_duration,min_length,min_duration_minutes,\
    min_length_loss_share,min_duration_loss_share,days_tried,outage_minutes,budget_entries,\
    server_bytes_per_entry,pending_bytes_least,pending_bytes_most,basis,ack_within_minutes,\
    floor_length,floor_duration_minutes,floor_bytes,safe_peak_entries,provision_bytes_for_safe,\
    alert_backlog,alert_pending_minutes,filled_minutes,days_seen,hardest_date,easiest_day_length,\
    backtest_length,backtest_days,backtest_days_lost,budget_length,budget_fits,budget_rate,\
    budget_outage_minutes,limit_length,limit_bytes,covers";

/// The keys of each item in the list `busier`.
const BUSIER_KEYS: &str = "percent,floor_length,floor_duration_minutes,floor_bytes";

/// The plan as JSON, with its inputs and commands. Every plan has the same keys: a key that does
/// not apply has the value null.
pub fn json(scenario: &Scenario, plan: &Plan, commands: &Commands) -> Value {
    let sizing = plan.sizing.as_ref();
    let cost = plan.cost.as_ref();
    let limit = sizing.map(|sizing| sizing.limit.length);
    let advice = sizing.and_then(|sizing| sizing.advice);
    let duration = advice.map(|advice| Span::from_minutes(advice.duration_minutes));
    let budget_outage = plan.budget.and_then(|budget| budget.outage);
    let filled_minutes = match scenario.traffic() {
        Traffic::Recorded(recording) => Some(recording.filled().minutes()),
        Traffic::Daily(_) => None,
    };

    // These are the keys that are not simply fields of the plan. A `None` becomes a null.
    let mut object = json!({
        "stable": sizing.is_some(),
        "covers": sizing.map(|_| coverage(scenario, plan).join(" ")),
        "lesson_inputs": lesson_inputs(scenario),
        "outage_minutes": plan.goal.outage.minutes(),
        "ack_within_minutes": plan.goal.ack_within.minutes(),
        "filled_minutes": filled_minutes,
        "server_bytes_per_entry": cost.map(|cost| to_two_decimals(cost.entry)),
        "pending_bytes_least": cost.map(|cost| to_two_decimals(*cost.pending.start())),
        "pending_bytes_most": cost.map(|cost| to_two_decimals(*cost.pending.end())),
        "safe_peak_entries": sizing.map(|sizing| sizing.floor.length),
        "provision_bytes_for_safe": sizing.map(|sizing| sizing.floor.bytes),
        "provision_bytes_for_length": advice.map(|advice| advice.bytes),
        "budget_outage_minutes": budget_outage.map(Span::minutes),
        "limit_command": limit.map(|length| commands.length(length)),
        "length_command": advice.map(|advice| commands.length(advice.length)),
        "duration_command": duration.map(|duration| commands.duration(duration)),
        "safe_command": commands.safe(plan.ceiling),
        "check_command": commands.check(limit),
        "record_command": commands.record(),
        "policies": policies(plan, commands),
        "busier": busier_floors(plan),
        "groups": plan.groups,
    });
    copy_missing_keys(&mut object, STREAM_KEYS, &json!(plan));
    object
}

/// Writes the JSON as CSV, with a row for each group. A row has the group's own figures, and then
/// the figures of the stream, which are the same on every row.
pub fn csv(json: &Value, out: impl Write) -> io::Result<()> {
    let groups = json["groups"]
        .as_array()
        .expect("the JSON lists the groups");
    write_csv(out, |writer| {
        let header = GROUP_KEYS.split(',').chain(STREAM_KEYS.split(','));
        writer.write_record(header)?;
        for group in groups {
            let row = cells(group, GROUP_KEYS).chain(cells(json, STREAM_KEYS));
            writer.write_record(row)?;
        }
        Ok(())
    })
}

/// An object for each of the scenario's policies. There are none if no limit is safe.
fn policies(plan: &Plan, commands: &Commands) -> Vec<Value> {
    let Some(sizing) = &plan.sizing else {
        return Vec::new();
    };
    let days = sizing.days_tried as f64;
    let to_json = |verdict: &Verdict| {
        json!({
            "label": verdict.policy.label(),
            "loss_share": verdict.no_outage as f64 / days,
            "loss_share_with_outage": verdict.with_outage as f64 / days,
            "provision_bytes": verdict.bytes,
            "command": commands.policy(verdict.policy, plan.ceiling),
        })
    };
    sizing.verdicts.iter().map(to_json).collect()
}

/// An object for each level of busier traffic that the plan tried, such as 50% more entries.
fn busier_floors(plan: &Plan) -> Vec<Value> {
    let mut objects = Vec::new();
    if let Some(sizing) = &plan.sizing {
        for busier in &sizing.busier {
            let mut object = json!({});
            copy_missing_keys(&mut object, BUSIER_KEYS, &json!(busier));
            objects.push(object);
        }
    }
    objects
}

fn to_two_decimals(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

/// Fills in the keys that `object` lacks, with values from `source`. `keys` is a list such as
/// `"basis,floor_length"`.
///
/// A key may name a nested value: `floor_length` is found in `{"floor": {"length": 5}}`. A key that
/// is not found at all becomes a null.
fn copy_missing_keys(object: &mut Value, keys: &str, source: &Value) {
    for key in keys.split(',') {
        if object.get(key).is_some() {
            continue;
        }
        // Indexing a `Value` with a key that it lacks gives a null, and does not panic.
        let mut value = &source[key];
        if value.is_null()
            && let Some((outer, inner)) = key.split_once('_')
        {
            value = &source[outer][inner];
        }
        object[key] = value.clone();
    }
}

/// The CSV cells for these keys of an object. The keys are separated by commas.
fn cells(object: &Value, keys: &str) -> impl Iterator<Item = String> {
    keys.split(',').map(|key| match &object[key] {
        Value::Null => String::new(),
        // `csv_text` keeps a spreadsheet from running a name such as `=A1` as a formula.
        Value::String(text) => csv_text(text).into_owned(),
        other => other.to_string(),
    })
}
