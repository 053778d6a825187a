//! The checks that settings must pass. Each error names the setting to change.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use lesson_io::{count_in, thousands};

use crate::{Group, MINUTES_PER_DAY, Scenario, Settings, limits};

/// Why some [`Settings`](crate::Settings) do not make a scenario.
///
/// ```
/// use daily_stream::{Scenario, Settings};
///
/// let error = Scenario::new(Settings { days: Some(0), ..Settings::default() }).unwrap_err();
/// assert_eq!(error.key, "days");
/// assert_eq!(error.to_string(), "`0` is out of range: expected 1 to 366");
/// ```
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
pub struct ScenarioError {
    /// The setting to change, by its key in a scenario file.
    pub key: &'static str,
    problem: String,
}

/// Fails with an error that blames the setting `key`.
pub fn refuse<T>(key: &'static str, problem: impl Into<String>) -> Result<T, ScenarioError> {
    let problem = problem.into();
    Err(ScenarioError { key, problem })
}

type Checked = Result<(), ScenarioError>;

/// Checks each setting's limits, and that no setting contradicts another.
pub fn check_settings(given: &Settings) -> Checked {
    check_range("events", given.events, limits::EVENTS)?;
    check_range("days", given.days.map(u64::from), limits::DAYS)?;
    check_range("entry-bytes", given.entry_bytes, limits::ENTRY_BYTES)?;
    check_recording(given)?;
    check_entries(given)?;

    if let Some(groups) = &given.groups {
        // A recording with no groups gets a default one.
        if groups.is_empty() && given.traffic.is_none() {
            return refuse(
                "groups",
                "expected at least one group, as in `workers = \"40/s\"`",
            );
        }
        check_names("groups", groups.iter().map(Group::name))?;
    }
    if given.policies.as_ref().is_some_and(Vec::is_empty) {
        return refuse("policies", "expected at least one policy");
    }
    check_names(
        "fields",
        given.fields.iter().map(|field| field.name.as_str()),
    )
}

/// Checks a count, if it was given.
fn check_range(key: &'static str, count: Option<u64>, allowed: RangeInclusive<u64>) -> Checked {
    if let Some(count) = count
        && let Err(error) = count_in(count, allowed)
    {
        return refuse(key, error.to_string());
    }
    Ok(())
}

/// A recording must be within the limits, and must be the only description of the traffic.
fn check_recording(given: &Settings) -> Checked {
    let Some(recording) = &given.traffic else {
        return Ok(());
    };
    let days = recording.arrivals().end().0.div_ceil(MINUTES_PER_DAY);
    check_range("traffic", Some(days.into()), limits::DAYS)?;
    check_range("traffic", Some(recording.events()), limits::EVENTS)?;

    let problem = "the recorded traffic already says how much arrives, and when: drop one of them";
    if given.events.is_some() {
        return refuse("events", problem);
    }
    if given.curve.is_some() {
        return refuse("curve", problem);
    }
    Ok(())
}

/// The entries may be described in only one way.
fn check_entries(given: &Settings) -> Checked {
    let problem = "the entries are described twice: give fields, a size or a file of entries";
    let has_fields = !given.fields.is_empty();
    let has_file = given.entries.is_some();
    if given.entry_bytes.is_some() && (has_fields || has_file) {
        return refuse("entry-bytes", problem);
    }
    if has_fields && has_file {
        return refuse("fields", problem);
    }
    Ok(())
}

/// Every group, or every field, needs a name of its own.
fn check_names<'a>(key: &'static str, names: impl Iterator<Item = &'a str>) -> Checked {
    let mut seen = HashSet::new();
    for name in names {
        if name.trim().is_empty() {
            return refuse(key, format!("one of the {key} has no name"));
        }
        if !seen.insert(name) {
            return refuse(
                key,
                format!("two {key} are named `{name}`: each needs its own name"),
            );
        }
    }
    Ok(())
}

/// Refuses a run that would take too long.
pub fn check_run_size(scenario: &Scenario) -> Checked {
    let days = scenario.days();
    let groups = scenario.groups().len();
    let policies = scenario.policies().len();
    check_list_length("groups", groups, limits::GROUPS)?;
    check_list_length("policies", policies, limits::POLICIES)?;
    if u64::from(days) * (groups * policies) as u64 > limits::GROUP_DAYS {
        let problem = format!(
            "{days} days × {} groups × {policies} policies would take too long: \
             expected a product of at most {}",
            thousands(groups),
            thousands(limits::GROUP_DAYS),
        );
        return refuse("days", problem);
    }
    Ok(())
}

fn check_list_length(key: &'static str, length: usize, most: usize) -> Checked {
    if length > most {
        let problem = format!(
            "{} {key} are too many: expected at most {}",
            thousands(length),
            thousands(most),
        );
        return refuse(key, problem);
    }
    Ok(())
}
