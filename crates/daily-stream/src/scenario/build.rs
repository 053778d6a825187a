//! Builds a scenario from a user's settings, taking from the lesson whatever they leave unset.

use entry_id::Field;

use super::{Scenario, ScenarioError, Settings, validate};
use crate::{ArrivalPattern, DailyTraffic, Group, Minute, Sample, Traffic, lesson};

impl Scenario {
    /// Validates the settings, and takes from the lesson what they leave unset.
    ///
    /// # Errors
    ///
    /// If a setting is past its [limit](crate::limits), or the settings do not fit together.
    pub fn new(settings: Settings) -> Result<Self, ScenarioError> {
        validate::check_settings(&settings)?;
        let traffic = choose_traffic(&settings);
        let mut scenario = Self {
            groups: choose_groups(&settings, &traffic),
            sample: choose_sample(&settings),
            traffic,
            given: settings,
        };
        validate::check_run_size(&scenario)?;

        for pause in &scenario.given.pauses {
            let start = pause.start_minute(&scenario.traffic)?;
            let index = pause.group_index(&scenario.groups)?;
            scenario.groups[index].pause(start, pause.length);
        }
        Ok(scenario)
    }
}

/// The recording if there is one, and otherwise a daily curve.
fn choose_traffic(given: &Settings) -> Traffic {
    let pattern = given.arrivals.unwrap_or_default();
    let day = match &given.traffic {
        None => DailyTraffic::new(
            given.events.unwrap_or(lesson::EVENTS),
            given.curve.clone().unwrap_or_else(lesson::curve),
        ),
        // Random arrivals need a daily curve, so use the recording's average day as the curve.
        Some(recording) if pattern == ArrivalPattern::Poisson => recording.average_day(),
        Some(recording) => {
            return Traffic::Recorded(match given.days {
                Some(days) => recording.slice(Minute(0)..Minute::at(24 * days, 0)),
                None => recording.clone(),
            });
        }
    };
    Traffic::Daily(DailyTraffic {
        days: given.days.unwrap_or(1),
        pattern,
        seed: given.seed.unwrap_or(lesson::SEED),
        ..day
    })
}

/// The groups, still without their pauses. A group whose rate is unknown gets the lowest rate that
/// never falls behind: the number of arrivals in the busiest minute.
fn choose_groups(given: &Settings, traffic: &Traffic) -> Vec<Group> {
    let mut groups = given.groups.clone().unwrap_or_default();
    if groups.is_empty() {
        if given.traffic.is_none() {
            return lesson::groups();
        }
        // The lesson's groups have rates that suit only the lesson's traffic. For a recording, use
        // one group of unknown rate instead.
        groups.push(Group::with_unknown_rate("readers").expect("the name is valid"));
    }
    if groups.iter().any(|group| !group.rate_is_known()) {
        let busiest = traffic.arrivals().counts().max().unwrap_or(0);
        for group in &mut groups {
            group.assume_rate(busiest);
        }
    }
    groups
}

/// The entries that the stream repeats, or `None` if the user described no entry.
fn choose_sample(given: &Settings) -> Option<Sample> {
    if given.entries.is_some() {
        return given.entries.clone();
    }
    let fields = match given.entry_bytes {
        Some(bytes) => {
            let length = bytes.try_into().expect("the size was checked");
            vec![Field::new("data", "x".repeat(length))]
        }
        None => given.fields.clone(),
    };
    // With no fields, this gives `None`.
    Sample::new(vec![fields])
}
