//! Plans from a record, held against a plain replay of every possible outage.

use daily_stream::{Arrivals, MINUTES_PER_DAY, Policy, Recording, Scenario, Settings, Span};
use proptest::collection::vec;
use proptest::prelude::*;
use stream_plan::{Basis, Budget, Goal, Plan};

use crate::scenarios::{assert_least, config, goal, pause, repeated, with_groups};

fn scenario(start: &str, counts: impl IntoIterator<Item = u64>, rate: u64) -> Scenario {
    let recording = Recording::new(start.parse().unwrap(), counts.into_iter().collect());
    Scenario::new(Settings {
        traffic: Some(recording),
        groups: Some(vec![format!("w={rate}").parse().unwrap()]),
        ..Settings::default()
    })
    .unwrap()
}

/// So many minutes from a midnight on, at 100 entries each but for an hour at noon on each day.
fn noon_surges(minutes: u32, surge: impl Fn(u32) -> u64, rate: u64) -> Scenario {
    let count = |minute| match minute % MINUTES_PER_DAY / 60 {
        12 => surge(minute / MINUTES_PER_DAY),
        _ => 100,
    };
    scenario("2026-07-01 00:00", (0..minutes).map(count), rate)
}

/// The most entries that are unread or pending as a minute's entries arrive, whenever the outage
/// is. The record is played again and again, for longer than the plan plays it.
fn replayed(scenario: &Scenario, rate: u64, outage: u32, ack_within: u32) -> u64 {
    let record = scenario.arrivals();
    let turns = 6 + (outage + ack_within) / record.end().0;
    let arrivals: Arrivals = (0..turns).flat_map(|_| record.counts()).collect();
    let group = repeated(scenario, &scenario.groups()[0], rate, turns);
    let with_outage_at = arrivals.minutes().map(|start| {
        let (mut read, mut most) = (vec![0], 0);
        for now in arrivals.minutes() {
            let acknowledged = read[now.0.saturating_sub(ack_within) as usize];
            most = most.max(arrivals.through(now) - acknowledged);
            let is_down = (start.0..start.0 + outage).contains(&now.0);
            let next = read[now.0 as usize] + if is_down { 0 } else { group.allowance(now) };
            read.push(next.min(arrivals.through(now)));
        }
        most
    });
    with_outage_at.max().unwrap()
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_short_records_floor_and_budget_are_those_of_a_replay(
        counts in vec(0..20_u64, 1..25).prop_filter("empty", |counts| counts.iter().any(|&count| count > 3)),
        pauses in vec((0..25_u32, 0..6_u32), 0..3),
        percent in 0..150_u64,
        (outage, ack_within) in (0..60_u32, 0..12_u32),
        budget in prop_oneof![0..300_u64, 1_000..2_000_u64],
    ) {
        let minutes = u32::try_from(counts.len()).unwrap();
        let settings = Settings {
            traffic: Some(Recording::new("2026-07-01 00:00".parse().unwrap(), counts.into_iter().collect())),
            pauses: pauses.into_iter().map(|(start, length)| pause(0, start % minutes, length)).collect(),
            ..Settings::default()
        };
        let scenario = with_groups(settings, &[percent]);
        prop_assume!(scenario.is_some(), "always paused");
        let scenario = scenario.unwrap();
        let rate = scenario.groups()[0].rate();

        let plan = Plan::new(&scenario, Goal { budget: Some(Budget::Entries(budget)), ..goal(outage, ack_within) });
        let (sizing, fit) = (plan.sizing.unwrap(), plan.budget.unwrap());
        prop_assert_eq!(sizing.floor.length, replayed(&scenario, rate, outage, ack_within));
        prop_assert!(sizing.limit.length >= 3 * sizing.floor.length);
        prop_assert_eq!(fit.fits, sizing.limit.length <= budget);
        if let Some(faster) = fit.rate {
            prop_assert!(3 * replayed(&scenario, faster, outage, ack_within) <= budget);
        }
        let first_loss = fit.outage.map_or(0, |longest| longest.minutes() + 1);
        assert_least(first_loss.into(), |outage| {
            replayed(&scenario, rate, outage.try_into().unwrap(), ack_within) > budget
        });
    }
}

#[test]
fn a_days_record_that_starts_in_the_rush_needs_as_much_as_one_from_midnight() {
    let from_midnight = noon_surges(MINUTES_PER_DAY, |_| 300, 200);
    let mut counts: Vec<u64> = from_midnight.arrivals().counts().collect();
    counts.rotate_left(12 * 60 + 30);
    let floors = [from_midnight, scenario("2026-07-01 12:30", counts, 200)].map(|day| {
        Plan::new(&day, Goal::default())
            .sizing
            .unwrap()
            .floor
            .length
    });
    assert_eq!(floors, [13_200, 13_200]);
}

#[test]
fn a_week_starts_with_no_backlog_whatever_it_ends_with() {
    let counts = (0..7 * MINUTES_PER_DAY).map(|minute| if minute < 9_000 { 100 } else { 900 });
    let plan = Plan::new(&scenario("2026-07-01 00:00", counts, 200), goal(0, 0));
    let record = plan.sizing.unwrap().record.unwrap();
    assert_eq!(
        (&*record.hardest_date, record.easiest_day_length),
        ("2026-07-07", 100)
    );
}

#[test]
fn advice_needs_seven_whole_days() {
    let plan = |minutes| Plan::new(&noon_surges(minutes, |_| 300, 200), Goal::default());
    let (short, week) = (plan(7 * MINUTES_PER_DAY - 1), plan(7 * MINUTES_PER_DAY));
    assert_eq!(
        (short.basis, week.basis),
        (Basis::ShortRecord, Basis::Record)
    );

    let (short, week) = (short.sizing.unwrap(), week.sizing.unwrap());
    assert_eq!((short.advice, short.floor.length), (None, 13_200));
    assert_eq!((short.limit.length, week.limit.length), (39_600, 13_200));
    assert_eq!(week.advice.unwrap().length, 13_200);
}

#[test]
fn a_wilder_or_shorter_record_gets_more_headroom() {
    let advice = |days, usual| {
        let surge = |day| if day == 3 { 600 } else { usual };
        let plan = Plan::new(
            &noon_surges(days * MINUTES_PER_DAY, surge, 200),
            Goal::default(),
        );
        let sizing = plan.sizing.unwrap();
        (sizing.floor.length, sizing.advice.unwrap().length)
    };
    assert_eq!(advice(28, 550), (31_200, 37_700));
    assert_eq!(advice(28, 100), (31_200, 90_700));
    assert_eq!(advice(7, 100), (31_200, 153_000));
}

#[test]
fn the_first_half_is_tried_on_the_second() {
    let surge = |day| if day < 12 { 300 } else { 400 };
    let plan = Plan::new(
        &noon_surges(14 * MINUTES_PER_DAY, surge, 200),
        Goal::default(),
    );
    let record = plan.sizing.unwrap().record.unwrap();
    let test = record.backtest.unwrap();
    assert_eq!((test.length, test.days_lost, test.days), (13_200, 2, 7));
    assert_eq!(record.hardest_date, "2026-07-13");
}

#[test]
fn a_duration_has_headroom_though_the_group_never_fell_behind() {
    let seen = noon_surges(7 * MINUTES_PER_DAY, |day| 100 + 30 * u64::from(day), 300);
    let advice = Plan::new(&seen, Goal::default())
        .sizing
        .unwrap()
        .advice
        .unwrap();

    let later = noon_surges(MINUTES_PER_DAY, |_| 700, 300);
    let later = Scenario::new(Settings {
        policies: Some(vec![
            Policy::Length(advice.length),
            Policy::Duration(Span::from_minutes(advice.duration_minutes)),
        ]),
        ..later.given().clone()
    });
    let sizing = Plan::new(&later.unwrap(), Goal::default()).sizing.unwrap();
    assert_eq!(sizing.floor.duration_minutes, 116);
    assert!(
        sizing
            .verdicts
            .iter()
            .all(|verdict| verdict.with_outage == 0),
        "{advice:?}"
    );
}

#[test]
fn a_group_under_the_mean_of_the_record_gets_no_limit() {
    let plan = Plan::new(
        &noon_surges(7 * MINUTES_PER_DAY, |_| 340, 109),
        Goal::default(),
    );
    assert_eq!(
        (plan.sizing, plan.groups[0].min_rate_stable),
        (None, Some(110))
    );
}
