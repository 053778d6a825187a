//! Each exact figure, held against lesson 2's simulation: it is enough, and one less is not.

use daily_stream::{
    Arrivals, Group, MINUTES_PER_DAY, Minute, Outcome, Policy, Scenario, Simulation, Span,
    TrimOrder,
};
use proptest::prelude::*;
use stream_plan::{Budget, Goal, Plan};

use crate::scenarios::{assert_least, config, goal, repeated, stable_scenarios};

/// More than the plan itself plays, so that a steady state found too early would show.
const TURNS: u32 = 6;

fn even(scenario: &Scenario) -> Arrivals {
    let mut traffic = scenario.traffic().average_day();
    traffic.days *= TURNS;
    traffic.arrivals()
}

fn loses(arrivals: &Arrivals, groups: &[Group], policy: Policy, trim: TrimOrder) -> bool {
    Outcome::of(Simulation::new(arrivals, groups, policy, trim)).missed() > 0
}

fn span(minutes: u64) -> Span {
    Span::from_minutes(minutes.try_into().unwrap())
}

#[track_caller]
fn assert_least_limits(length: u64, wait: u32, loses: impl Fn(Policy) -> bool) {
    assert_least(length, |length| !loses(Policy::Length(length)));
    assert_least(wait.into(), |minutes| {
        !loses(Policy::Duration(span(minutes)))
    });
}

#[track_caller]
fn assert_least_rate(rate: Option<u64>, ample: u64, is_enough: impl Fn(u64) -> bool) {
    match rate {
        Some(rate) => assert_least(rate, is_enough),
        None => assert!(!is_enough(ample)),
    }
}

/// The group's backlog at each midnight, when nothing is trimmed.
fn midnight_backlogs(arrivals: &Arrivals, group: Group) -> Vec<u64> {
    let groups = [group];
    let mut stream = Simulation::new(arrivals, &groups, Policy::None, TrimOrder::AfterRead);
    let mut backlogs = Vec::new();
    while let Some(now) = stream.step() {
        if (now.minute.0 + 1).is_multiple_of(MINUTES_PER_DAY) {
            backlogs.push(stream.held().end - stream.readers()[0].next);
        }
    }
    backlogs
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn each_minimum_loses_nothing_and_one_less_does(scenario in stable_scenarios()) {
        let minimum = Plan::new(&scenario, Goal::default()).sizing.unwrap().minimum;
        let arrivals = even(&scenario);
        let groups: Vec<Group> = (scenario.groups().iter())
            .map(|group| repeated(&scenario, group, group.rate(), TURNS))
            .collect();
        assert_least_limits(minimum.length, minimum.duration_minutes, |policy| {
            loses(&arrivals, &groups, policy, scenario.trim())
        });
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn each_least_rate_is_enough_and_one_less_is_not(scenario in stable_scenarios(), percent in 0..50_u64) {
        let budget = scenario.events() * percent / 100;
        let plan = Plan::new(&scenario, Goal { budget: Some(Budget::Entries(budget)), ..Goal::default() });

        let (arrivals, days) = (even(&scenario), scenario.days() as usize);
        for (plan, group) in plan.groups.iter().zip(scenario.groups()) {
            let at = |rate| repeated(&scenario, group, rate, TURNS);
            let is_stable = |rate| {
                let backlogs = midnight_backlogs(&arrivals, at(rate));
                backlogs[backlogs.len() - 1] == backlogs[backlogs.len() - 1 - days]
            };
            assert_least_rate(plan.min_rate_stable, arrivals.total(), is_stable);
            assert_least_rate(plan.min_rate_drain, arrivals.total(), |rate| {
                midnight_backlogs(&arrivals, at(rate)).iter().all(|&left| left == 0)
            });
            assert_least_rate(plan.min_rate_for_budget, arrivals.total(), |rate| {
                is_stable(rate) && !loses(&arrivals, &[at(rate)], Policy::Length(budget), scenario.trim())
            });
            let (length, wait) = (plan.peak_lag_entries.unwrap(), plan.peak_lag_minutes.unwrap());
            assert_least_limits(length, wait, |policy| {
                loses(&arrivals, &[at(group.rate())], policy, TrimOrder::AfterRead)
            });
        }
    }
}

proptest! {
    #![proptest_config(config(4))]

    #[test]
    fn the_longest_outage_is_survived_and_a_minute_more_is_not(
        scenario in stable_scenarios().prop_filter("slow to try", |scenario| scenario.days() == 1),
        minutes in 0..200_u32,
    ) {
        let plan = Plan::new(&scenario, goal(minutes, 0));
        let limit = Policy::Length(plan.sizing.unwrap().limit.length);
        let longest = plan.groups[0].longest_outage_minutes.unwrap();
        prop_assert!(longest >= minutes);

        let (arrivals, group) = (even(&scenario), &scenario.groups()[0]);
        let group = repeated(&scenario, group, group.rate(), TURNS);
        assert_least(u64::from(longest) + 1, |minutes| {
            (2 * MINUTES_PER_DAY..3 * MINUTES_PER_DAY).any(|start| {
                let mut stopped = group.clone();
                stopped.pause(Minute(start), span(minutes));
                loses(&arrivals, &[stopped], limit, TrimOrder::BeforeRead)
            })
        });
    }
}
