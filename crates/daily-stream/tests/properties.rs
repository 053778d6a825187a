//! The simulation, held against a naive one that stores and moves every entry.

use std::collections::VecDeque;

use daily_stream::{
    ArrivalPattern, Curve, DailyTraffic, Group, Minute, Pause, PauseStart, Policy, Recording,
    Report, Sample, Scenario, Settings, Span, TrimOrder, chart,
};
use entry_id::{Field, ledger};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

struct Entry {
    arrived: u32,
    bytes: u128,
    read_by: Vec<bool>,
}

/// A queue of entries that each remember who has read them. It has no heads or positions.
#[derive(Default)]
struct NaiveStream {
    entries: VecDeque<Entry>,
    read: Vec<u64>,
    missed: Vec<u64>,
    /// The most entries held, with the minute and the bytes.
    peak: (u64, Minute, u128),
}

impl NaiveStream {
    fn play(scenario: &Scenario, policy: Policy) -> Self {
        let groups = scenario.groups().len();
        let mut stream = Self {
            read: vec![0; groups],
            missed: vec![0; groups],
            ..Self::default()
        };
        let arrivals = scenario.arrivals();
        let mut contents = scenario.entries();
        for now in arrivals.minutes() {
            stream
                .entries
                .extend(
                    (arrivals.before(now)..arrivals.through(now)).map(|entry| Entry {
                        arrived: now.0,
                        bytes: ledger::entry_bytes(contents.fields(entry)) as u128,
                        read_by: vec![false; groups],
                    }),
                );
            if scenario.trim() == TrimOrder::BeforeRead {
                stream.trim(policy, now);
            }
            stream.read(scenario, now);
            if scenario.trim() == TrimOrder::AfterRead {
                stream.trim(policy, now);
            }
            let held = stream.entries.len() as u64;
            if held > stream.peak.0 {
                stream.peak = (
                    held,
                    now,
                    stream.entries.iter().map(|entry| entry.bytes).sum(),
                );
            }
        }
        stream
    }

    fn read(&mut self, scenario: &Scenario, now: Minute) {
        for (index, group) in scenario.groups().iter().enumerate() {
            let stops_it = |pause: &Pause| {
                let PauseStart::Day(start) = pause.start else {
                    unreachable!()
                };
                pause.group == group.name() && (start..start + pause.length).contains(&now)
            };
            if scenario.given().pauses.iter().any(stops_it) {
                continue;
            }
            let unread = self
                .entries
                .iter_mut()
                .filter(|entry| !entry.read_by[index]);
            for (entry, _) in unread.zip(0..group.rate()) {
                entry.read_by[index] = true;
                self.read[index] += 1;
            }
        }
    }

    fn trim(&mut self, policy: Policy, now: Minute) {
        while let Some(oldest) = self.entries.front() {
            let held = self.entries.len() as u64;
            let read_by_all = !oldest.read_by.contains(&false);
            let goes = match policy {
                Policy::None => false,
                Policy::Length(length) => held > length,
                Policy::Duration(age) => now.0 - oldest.arrived > age.minutes(),
                Policy::Safe => read_by_all,
                Policy::SafeCapped(cap) => read_by_all || held > cap,
            };
            if !goes {
                break;
            }
            for (missed, &read) in self.missed.iter_mut().zip(&oldest.read_by) {
                *missed += u64::from(!read);
            }
            self.entries.pop_front();
        }
    }

    fn unread(&self, group: usize) -> u64 {
        self.entries
            .iter()
            .filter(|entry| !entry.read_by[group])
            .count() as u64
    }
}

fn any_curve() -> impl Strategy<Value = Curve> {
    let weight = prop_oneof![Just(0.0), 0.01..5.0, Just(50.0)];
    prop::sample::select(vec![1, 2, 24, 288])
        .prop_flat_map(move |count| vec(weight.clone(), count))
        .prop_filter_map("all zero", |weights| Curve::new(weights).ok())
}

fn any_policy() -> impl Strategy<Value = Policy> {
    prop_oneof![
        Just(Policy::None),
        (0..300_u64).prop_map(Policy::Length),
        (0..200_u32).prop_map(|minutes| Policy::Duration(Span::from_minutes(minutes))),
        Just(Policy::Safe),
        (0..300_u64).prop_map(Policy::SafeCapped),
    ]
}

prop_compose! {
    fn any_scenario()(
        (events, days, seed) in (0..1_500_u64, 1..=2_u32, any::<u32>()),
        (curve, policy) in (any_curve(), any_policy()),
        rates in vec(0..4_u64, 1..4),
        pauses in vec((0..3_usize, 0..1_440_u32, 0..400_u32), 0..5),
        (poisson, trim_first) in any::<(bool, bool)>(),
        shapes in vec(0..50_usize, 0..4),
    ) -> Scenario {
        let name = |group: usize| format!("g{}", group % rates.len());
        Scenario::new(Settings {
            events: Some(events),
            days: Some(days),
            seed: Some(seed),
            curve: Some(curve),
            arrivals: poisson.then_some(ArrivalPattern::Poisson),
            groups: (0..rates.len()).map(|i| Group::new(&name(i), rates[i]).ok()).collect(),
            pauses: pauses.into_iter().map(|(group, start, length)| Pause {
                group: name(group),
                start: PauseStart::Day(Minute(start)),
                length: Span::from_minutes(length),
            }).collect(),
            policies: Some(vec![policy]),
            trim: trim_first.then_some(TrimOrder::BeforeRead),
            entries: Sample::new(shapes.into_iter().map(|length| vec![Field::new("clé", "é".repeat(length))]).collect()),
            ..Settings::default()
        }).unwrap()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::with_cases(128) })]

    #[test]
    fn the_report_equals_the_naive_stream(scenario in any_scenario()) {
        let report = Report::new(&scenario);
        let policy = scenario.policies()[0];
        let row = &report.policies[0];
        let naive = NaiveStream::play(&scenario, policy);

        prop_assert_eq!((row.peak_entries, row.peak_minute, row.peak_bytes), naive.peak);
        prop_assert_eq!(row.end_entries, naive.entries.len() as u64);
        for (index, group) in scenario.groups().iter().enumerate() {
            let missed = row.missed_by_group[group.name()];
            prop_assert_eq!(missed, naive.missed[index]);
            prop_assert_eq!(naive.read[index] + missed + naive.unread(index), report.entries);
        }
        match policy {
            Policy::None | Policy::Safe => prop_assert_eq!(row.missed, 0),
            Policy::Length(most) | Policy::SafeCapped(most) => prop_assert!(row.peak_entries <= most),
            Policy::Duration(_) => {}
        }
    }

    #[test]
    fn a_safe_stream_holds_the_largest_backlog(scenario in any_scenario()) {
        prop_assume!(scenario.trim() == TrimOrder::AfterRead);
        let groups = Report::new(&scenario).groups;
        let naive = NaiveStream::play(&scenario, Policy::Safe);

        prop_assert_eq!(groups.iter().map(|group| group.peak_backlog).max(), Some(naive.peak.0));
        for (index, group) in groups.iter().enumerate() {
            prop_assert_eq!(group.end_backlog, naive.unread(index));
        }
    }

    #[test]
    fn even_arrivals_sum_exactly_and_stay_within_one_of_their_share(
        events in prop_oneof![0..2_000_u64, 0..=1_000_000_000_000_u64],
        curve in any_curve(),
    ) {
        let arrivals = DailyTraffic { days: 2, ..DailyTraffic::new(events, curve.clone()) }.arrivals();
        prop_assert_eq!(arrivals.before(Minute(1_440)), events);
        prop_assert_eq!(arrivals.total(), 2 * events);

        let weights = curve.weights();
        let minutes_each = 1_440 / weights.len();
        let per_weight = events as f64 / weights.iter().sum::<f64>() / minutes_each as f64;
        for minute in 0..1_440 {
            let share = weights[minute as usize / minutes_each] * per_weight;
            prop_assert!((arrivals.during(Minute(minute)) as f64 - share).abs() < 1.01);
        }
    }

    #[test]
    fn every_scenario_can_be_drawn(scenario in any_scenario()) {
        let svg = chart(&scenario, &Report::new(&scenario));
        prop_assert!(!svg.contains("NaN") && !svg.contains("inf"));
    }

    #[test]
    fn a_recording_of_any_length_is_cut_into_its_dates_and_can_be_drawn(
        (hour, minute) in (0..24_i8, 0..60_i8),
        counts in prop_oneof![vec(0..9_u64, 1..9), vec(0..9_u64, 1..6_000)],
    ) {
        let start = jiff::civil::date(2026, 7, 31).at(hour, minute, 0, 0);
        let recording = Recording::new(start, counts.iter().copied().collect());
        let mut seen = Vec::new();
        for (day, date) in recording.calendar_days().into_iter().zip(start.date().series(jiff::ToSpan::day(1))) {
            let day = recording.slice(day);
            prop_assert_eq!(day.start.date(), date);
            prop_assert_eq!(day.time(Minute(day.arrivals().end().0 - 1)).date(), date);
            seen.extend(day.arrivals().counts());
        }
        prop_assert_eq!(seen, counts);

        let groups = Some(vec![Group::new("g", 4).unwrap()]);
        let scenario = Scenario::new(Settings { traffic: Some(recording), groups, ..Settings::default() }).unwrap();
        let svg = chart(&scenario, &Report::new(&scenario));
        prop_assert!(!svg.contains("NaN") && svg.contains("2026-0"));
    }

    #[test]
    fn settings_read_back_in_any_letter_case(
        policy in any_policy(),
        group in "[A-Z@+=É図][A-Z @+=]{0,5}[A-Z]",
        (start, length) in (0..366 * 1_440_u32, 0..100_000_u32),
    ) {
        let pause = Pause { group, start: PauseStart::Day(Minute(start)), length: Span::from_minutes(length) };
        prop_assert_eq!(policy.to_string().to_uppercase().parse(), Ok(policy));
        prop_assert_eq!(pause.to_string().to_uppercase().parse(), Ok(pause));
    }

    #[test]
    fn whatever_is_accepted_means_the_same_when_written_out(
        policy in "(length|duration|safe|none|é)?:?[0-9, _.-]{0,22}[mhdsy]?",
        pause in "a?@(day ?[0-9]{0,4} )?[0-9]{0,2}:?[0-9]{0,2}\\+?[0-9]{0,12}[mhé]?",
    ) {
        if let Ok(policy) = policy.parse::<Policy>() {
            prop_assert_eq!(policy.to_string().parse(), Ok(policy));
        }
        if let Ok(pause) = pause.parse::<Pause>() {
            prop_assert_eq!(pause.to_string().parse(), Ok(pause));
        }
    }
}
