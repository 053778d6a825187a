//! The checks that settings must pass together, each with the setting that it blames.

use std::collections::HashSet;

use lesson_io::{count_in, thousands};

use crate::{Group, MINUTES_PER_DAY, Minute, Scenario, Setting, limits};

/// Why some [`Settings`](crate::Settings) do not make a scenario.
///
/// ```
/// use daily_stream::{Scenario, Setting, Settings};
///
/// let error = Scenario::new(Settings { days: Some(0), ..Settings::default() }).unwrap_err();
/// assert_eq!(error.setting, Setting::Days);
/// assert_eq!(error.to_string(), "`0` is out of range: expected 1 to 366");
/// ```
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
pub struct ScenarioError {
    /// The setting to change.
    pub setting: Setting,
    problem: String,
}

fn refuse<T>(setting: Setting, problem: String) -> Result<T, ScenarioError> {
    Err(ScenarioError { setting, problem })
}

pub(crate) fn limits(scenario: &Scenario) -> Result<(), ScenarioError> {
    let (events, days) = (scenario.events(), u64::from(scenario.days()));
    count_in(events, limits::EVENTS).or_else(|error| refuse(Setting::Events, error.to_string()))?;
    count_in(days, limits::DAYS).or_else(|error| refuse(Setting::Days, error.to_string()))?;

    if scenario.sample().is_none() && events * days > limits::GENERATED_ENTRIES {
        let problem = format!(
            "the run has {} entries, and at most {} can be generated; \
             give the fields of a sample entry to go further",
            thousands(events * days),
            thousands(limits::GENERATED_ENTRIES),
        );
        return refuse(Setting::Events, problem);
    }
    let too_many = |count, what, most| {
        format!(
            "{} {what} are too many: expected at most {}",
            thousands(count),
            thousands(most)
        )
    };
    match (scenario.groups().len(), scenario.policies().len()) {
        (groups, _) if groups > limits::GROUPS => refuse(
            Setting::Group(limits::GROUPS),
            too_many(groups, "groups", limits::GROUPS),
        ),
        (_, policies) if policies > limits::POLICIES => refuse(
            Setting::Policy(limits::POLICIES),
            too_many(policies, "policies", limits::POLICIES),
        ),
        (groups, policies) if days * (groups * policies) as u64 > limits::GROUP_DAYS => {
            let problem = format!(
                "{days} days × {} groups × {policies} policies would take too long: \
                 expected a product of at most {}",
                thousands(groups),
                thousands(limits::GROUP_DAYS),
            );
            refuse(Setting::Days, problem)
        }
        _ => Ok(()),
    }
}

pub(crate) fn names(scenario: &Scenario) -> Result<(), ScenarioError> {
    let repeated = |what, name| format!("two {what} are named `{name}`: each needs its own name");
    if let Some((index, name)) = first_repeat(scenario.groups().iter().map(Group::name)) {
        return refuse(Setting::Group(index), repeated("groups", name));
    }
    let fields = scenario.sample().unwrap_or_default();
    if let Some((index, name)) = first_repeat(fields.iter().map(|field| field.name.as_str())) {
        return refuse(Setting::Field(index), repeated("fields", name));
    }
    Ok(())
}

fn first_repeat<'a>(names: impl Iterator<Item = &'a str>) -> Option<(usize, &'a str)> {
    let mut seen = HashSet::new();
    names.enumerate().find(|&(_, name)| !seen.insert(name))
}

/// Checks the pause at `index`, and finds the index of the group that it stops.
pub(crate) fn pause(index: usize, scenario: &Scenario) -> Result<usize, ScenarioError> {
    let pause = &scenario.pauses()[index];
    let last = Minute(scenario.days() * MINUTES_PER_DAY - 1);
    if pause.start > last {
        let problem = format!("`{pause}` starts after the run, whose last minute is {last}");
        return refuse(Setting::Pause(index), problem);
    }

    let names: Vec<&str> = scenario.groups().iter().map(Group::name).collect();
    if let Some(exact) = names.iter().position(|&name| name == pause.group) {
        return Ok(exact);
    }
    let wanted = pause.group.to_lowercase();
    let mut alike = (0..names.len()).filter(|&group| names[group].to_lowercase() == wanted);
    if let (Some(only), None) = (alike.next(), alike.next()) {
        return Ok(only);
    }
    let problem = format!(
        "no group is named `{}`: expected one of `{}`",
        pause.group,
        names.join("`, `")
    );
    refuse(Setting::Pause(index), problem)
}
