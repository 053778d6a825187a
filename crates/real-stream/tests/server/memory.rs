//! Predicted memory against the growth of a server's `used_memory`.

use daily_stream::{Recording, Sample, Scenario, Settings};
use entry_id::Field;
use lesson_server::PrivateServer;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use real_stream::server_memory::{CONSUMER_BYTES, Cost, GROUP_BYTES, ServerStream};
use real_stream::{AsField, EntryId, Stream, all_ids};
use redis::Pipeline;

use crate::common;

fn growth(server: &PrivateServer, commands: &Pipeline) -> f64 {
    let before = server.used_memory().unwrap();
    commands
        .exec(&mut server.address().connect().unwrap())
        .unwrap();
    server.used_memory().unwrap() as f64 - before as f64
}

fn add(commands: &mut Pipeline, id: EntryId, fields: &[impl AsField]) {
    commands.cmd("XADD").arg("s").arg(id.to_string());
    for field in fields {
        commands.arg(field.name()).arg(field.value());
    }
}

#[track_caller]
fn assert_close(what: &str, predicted: f64, measured: f64) {
    let report = format!("{what}: predicted {predicted:.1}, measured {measured:.1}");
    println!("{report}");
    assert!((predicted / measured - 1.0).abs() < 0.05, "{report}");
}

#[test]
#[ignore = "needs a server"]
fn each_shape_is_predicted_within_five_per_cent_and_is_smaller_embedded() {
    for (shape, count) in common::SHAPES {
        let (mut commands, mut predicted, mut embedded) =
            (redis::pipe(), ServerStream::new(), Stream::new());
        for (id, fields) in common::entries(shape, count) {
            add(&mut commands, id, &fields);
            predicted.append(id, &fields);
            embedded.append(id, &fields).unwrap();
        }
        let measured = growth(&crate::start(), &commands);
        let each = count as f64;
        assert_close(shape, predicted.bytes() as f64 / each, measured / each);
        assert!(embedded.heap_size() as f64 <= measured, "{shape}");
    }
}

/// Adds all of a scenario's entries, and then has a group read them.
fn assert_costs_are_predicted(what: &str, settings: Settings) {
    let scenario = Scenario::new(settings).unwrap();
    let (arrivals, mut entries) = (scenario.arrivals(), scenario.entries());
    let mut commands = redis::pipe();
    for (entry, id) in all_ids(&arrivals) {
        add(&mut commands, id, entries.fields(entry));
    }
    let (server, cost, count) = (crate::start(), Cost::of(&scenario), arrivals.total() as f64);
    assert_close(what, cost.entry, growth(&server, &commands) / count);

    let mut read = redis::pipe();
    read.cmd("XGROUP").arg(("CREATE", "s", "g", 0));
    read.cmd("XREADGROUP")
        .arg(("GROUP", "g", "c", "STREAMS", "s", ">"));
    let pending = growth(&server, &read) / count;
    let stated = pending.clamp(*cost.pending.start(), *cost.pending.end());
    assert_close(&format!("{what}, pending"), stated, pending);
}

fn daily(events: u64) -> Settings {
    Settings {
        events: Some(events),
        ..Settings::default()
    }
}

#[test]
#[ignore = "needs a server"]
fn costs_are_predicted_for_sparse_dense_and_recorded_traffic() {
    assert_costs_are_predicted("the lesson's curve", daily(60_000));
    let days = Some(300);
    assert_costs_are_predicted("sparse", Settings { days, ..daily(100) });

    let curve = format!("1{}", ",0".repeat(1_439)).parse().ok();
    let fields = vec![Field::new("v", "1")];
    assert_costs_are_predicted(
        "one busy minute",
        Settings {
            curve,
            fields,
            ..daily(130_000)
        },
    );

    // An average day would spread these bursts out, and their ids with them.
    let bursts = (0..20 * 1_440).map(|minute| if minute % 1_511 == 0 { 3_000 } else { 0 });
    let start = "2026-07-31T00:00".parse().unwrap();
    let recorded = Settings {
        traffic: Some(Recording::new(start, bursts.collect())),
        groups: Some(vec!["g=1".parse().unwrap()]),
        fields: vec![Field::new("v", "1")],
        ..Settings::default()
    };
    assert_costs_are_predicted("bursts", recorded);
}

#[test]
#[ignore = "needs a server"]
fn costs_are_predicted_for_any_size_of_entry() {
    for bytes in [1, 36, 300, 1_200, 2_200, 4_090, 6_000, 70_000] {
        let entry_bytes = Some(bytes);
        let events = (10_000_000 / bytes).clamp(600, 30_000);
        let settings = Settings {
            entry_bytes,
            ..daily(events)
        };
        assert_costs_are_predicted(&format!("{bytes} bytes"), settings);
    }
}

#[test]
#[ignore = "needs a server"]
fn costs_are_predicted_for_samples_of_mixed_shapes() {
    let of_shape = |shape, count| {
        let entries = common::entries(shape, count).into_iter();
        entries.map(|(_, fields)| -> Vec<Field> {
            fields
                .into_iter()
                .map(|(name, value)| Field::new(name, value))
                .collect()
        })
    };
    let in_turn =
        |shapes: &[&'static str]| shapes.iter().flat_map(|shape| of_shape(shape, 1)).collect();
    let mut mixed: Vec<_> = common::SHAPES
        .iter()
        .flat_map(|&(shape, count)| of_shape(shape, count / 200))
        .collect();
    let sorted = mixed.clone();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(4);
    mixed.sort_by_cached_key(|_| random.next_u64());
    let giant = vec![Field::new("scan", "x".repeat(500_000))];

    for (what, entries) in [
        (
            "four shapes",
            in_turn(&["loan", "burst", "uuid", "20 fields"]),
        ),
        (
            "long values",
            in_turn(&["loan", "2.2 KB", "300-byte json", "6 KB", "1.4 KB"]),
        ),
        ("shuffled", mixed),
        ("sorted", sorted),
        (
            "a rare giant",
            of_shape("loan", 4_999).chain([giant]).collect(),
        ),
    ] {
        let events = 5_000_u64.next_multiple_of(entries.len() as u64);
        let entries = Sample::new(entries);
        assert_costs_are_predicted(
            what,
            Settings {
                entries,
                ..daily(events)
            },
        );
    }
}

#[test]
#[ignore = "needs a server"]
fn groups_and_consumers_cost_what_is_stated() {
    let server = crate::start();
    let (mut groups, mut consumers) = (redis::pipe(), redis::pipe());
    for name in (0..2_000).map(|number| format!("group {number}")) {
        groups
            .cmd("XGROUP")
            .arg(("CREATE", "s", &name, 0, "MKSTREAM"));
        consumers
            .cmd("XGROUP")
            .arg(("CREATECONSUMER", "s", &name, "c"));
    }
    let group = growth(&server, &groups) / 2_000.0;
    let stated = group.clamp(*GROUP_BYTES.start() as f64, *GROUP_BYTES.end() as f64);
    assert_close("a group", stated, group);
    assert_close(
        "a consumer",
        CONSUMER_BYTES as f64,
        growth(&server, &consumers) / 2_000.0,
    );
}
