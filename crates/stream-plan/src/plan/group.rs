//! What a plan says of each group.

use std::slice;
use std::sync::OnceLock;

use daily_stream::{Group, Steps, TrimOrder};
use rayon::prelude::*;
use serde::Serialize;

use super::budget::BudgetFit;
use super::planner::Planner;
use super::search::least_passing;
use super::sizing::Sizing;
use crate::days::{Schedule, UNLIMITED_RATE, known_rate};
use crate::limits::{Limits, NO_AGE_LIMIT};

/// One group's figures. They are exact for the days tried, and have no headroom.
///
/// ```
/// use stream_plan::{Goal, Plan};
///
/// let index = &Plan::new(&daily_stream::Scenario::lesson(), Goal::default()).groups[2];
/// assert_eq!((index.min_rate_stable, index.min_rate_drain), (Some(417), Some(602)));
/// ```
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupPlan {
    /// What the group is called.
    pub name: String,
    /// The most entries that it reads in a minute. If that is unknown, it is assumed to keep up.
    pub rate: Option<u64>,
    /// Whether it can read all that arrives, given time.
    pub stable: bool,
    /// The entries that it could read on an average day, minus the entries that arrive. `None` if
    /// its rate is unknown.
    pub spare_per_day: Option<f64>,
    /// Its largest backlog. `None` if it is not stable, or its rate is unknown.
    pub peak_lag_entries: Option<u64>,
    /// The longest that an entry waits for it. `None` in the same cases.
    pub peak_lag_minutes: Option<u32>,
    /// The least rate at which it is stable. `None` if it is always paused.
    pub min_rate_stable: Option<u64>,
    /// The least rate that leaves nothing unread at any midnight. `None` if no rate does, or if
    /// under a day was recorded.
    pub min_rate_drain: Option<u64>,
    /// The least rate at which its backlog fits the budget, with no outage and ignoring the other
    /// groups. `None` if there is no budget, or no rate is enough.
    pub min_rate_for_budget: Option<u64>,
    /// The longest outage, up to 31 days, in which the group loses no entries. Both the plan's
    /// length limit and its recommended duration, if it has one, are applied. `None` if there is no
    /// limit, or if no entries arrive.
    pub longest_outage_minutes: Option<u32>,
}

/// The figures of every group, in the scenario's order. The groups are worked out in parallel.
pub fn plan_all(
    planner: &Planner,
    sizing: Option<&Sizing>,
    budget: Option<BudgetFit>,
) -> Vec<GroupPlan> {
    // The limits that the plan advises, and a run in which to try outages against them.
    let outage_trial = match sizing {
        Some(sizing) if planner.days.load > 0 => {
            let limits = advised_limits(sizing);
            Some((limits, planner.run_for_outages(limits.length)))
        }
        _ => None,
    };
    // The least rates that a group would need depend only on its pauses. So they are worked out
    // once for all the groups that have no pauses, and then reused.
    let rates_without_pauses = OnceLock::new();

    let plan_one = |group: &Group| {
        let days = &planner.days;
        let schedule = Schedule::new(group, days.cycle);
        let find_least_rates = || LeastRates {
            to_empty_daily: days.draining_rate(&schedule),
            to_fit_budget: budget
                .and_then(|budget| rate_to_fit(planner, &schedule, budget.entries)),
        };
        let least_rates = if group.pauses().is_empty() {
            *rates_without_pauses.get_or_init(find_least_rates)
        } else {
            find_least_rates()
        };

        let stable = days.is_stable(&schedule);
        // The backlog of a group that cannot catch up has no peak: it grows for ever.
        let has_peak = stable && group.rate_is_known();
        let peak = has_peak.then(|| peak(planner, &schedule, TrimOrder::AfterRead));
        GroupPlan {
            name: group.name().to_owned(),
            rate: known_rate(group),
            stable,
            spare_per_day: group.rate_is_known().then(|| days.spare_per_day(&schedule)),
            peak_lag_entries: peak.map(|peak| peak.length),
            peak_lag_minutes: peak.map(|peak| peak.age.0),
            min_rate_stable: days.stable_rate(&schedule),
            min_rate_drain: least_rates.to_empty_daily,
            min_rate_for_budget: least_rates.to_fit_budget,
            longest_outage_minutes: match &outage_trial {
                Some((limits, run)) => run.longest_outage(&schedule, *limits),
                None => None,
            },
        }
    };
    planner.scenario.groups().par_iter().map(plan_one).collect()
}

/// The least rate at which a group has read everything by each midnight, and the least rate at
/// which its backlog fits the budget. Each is `None` if no rate is enough.
#[derive(Clone, Copy)]
struct LeastRates {
    to_empty_daily: Option<u64>,
    to_fit_budget: Option<u64>,
}

/// The plan's length limit, and its recommended duration if it has one, in the model's units.
fn advised_limits(sizing: &Sizing) -> Limits {
    Limits {
        length: sizing.limit.length,
        age: match sizing.advice {
            // A duration includes the current minute, but the model's age counts only earlier
            // minutes.
            Some(advice) => Steps(advice.duration_minutes - 1),
            None => NO_AGE_LIMIT,
        },
    }
}

/// The group's largest backlog and longest wait on any day, in lesson 2's model.
fn peak(planner: &Planner, group: &Schedule, trim: TrimOrder) -> Limits {
    Limits::covering(&planner.run.minimums(slice::from_ref(group), trim))
}

/// The least rate at which the group can catch up and its backlog is at most `entries`, or `None`
/// if no rate is enough. Only the group's pauses matter here, and its own rate is ignored.
fn rate_to_fit(planner: &Planner, group: &Schedule, entries: u64) -> Option<u64> {
    let stable_rate = planner.days.stable_rate(group)?;
    least_passing(stable_rate, UNLIMITED_RATE, |rate| {
        peak(planner, &group.at_rate(rate), planner.scenario.trim()).length <= entries
    })
}
