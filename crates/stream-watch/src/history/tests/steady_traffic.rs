//! Steady traffic on the model, so that the pace of the looks is tested with no real clock.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use entry_id::EntryId;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::model::{Group, Meaning, Stream};
use crate::check::Pace;
use crate::history::{GroupHistory, ServerLook, StreamHistory, StreamLook};

const TICK: Duration = Duration::from_micros(100);
const TICKS_A_SECOND: u64 = 10_000;

#[derive(Debug, Clone, Copy)]
struct Load {
    /// The entries added and read in a second, and the entries in one read.
    added: u64,
    read: u64,
    batch: u64,
    limit: u64,
    /// The least that a trim takes.
    node: u64,
}

/// A look in which every group's entries are counted.
fn look_at(stream: &Stream, at: SystemTime) -> StreamLook {
    let mut groups = Vec::new();
    for (name, group) in &stream.groups {
        let mut look = stream.look_at(name, EntryId::MIN);
        look.counted = Some(stream.head() + stream.held.range(..=group.position).count() as u64);
        groups.push(look);
    }
    StreamLook {
        is_due_to_expire: false,
        at,
        server: ServerLook::default(),
        counters: Some(stream.counters()),
        groups,
        own_trims: Vec::new(),
    }
}

/// Adds and trims for one tick, and returns how many entries the group lost.
fn produce(stream: &mut Stream, load: Load, random: &mut impl Rng) -> u64 {
    if random.next_u64() % TICKS_A_SECOND >= load.added {
        return 0;
    }
    stream.add(stream.last + 1);
    let mut lost = 0;
    if stream.held.len() as u64 >= load.limit + load.node {
        for _ in 0..load.node {
            let entry = stream.held.pop_first().unwrap();
            lost += u64::from(stream.groups["g"].needs(entry));
        }
    }
    lost
}

/// Watches half a minute of a load, and returns the group's history and its true loss.
fn watch(load: Load, meaning: Meaning, seed: u64) -> (GroupHistory, u64) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut stream = Stream::default();
    stream.groups.insert("g", Group::at(0));
    let mut history = StreamHistory::default();
    let mut pace = Pace::default();
    let mut now = UNIX_EPOCH;
    let mut due = now;
    let mut lost = 0;

    for _ in 0..30 * TICKS_A_SECOND {
        now += TICK;
        lost += produce(&mut stream, load, &mut random);
        if random.next_u64() % (TICKS_A_SECOND * load.batch) < load.read {
            for _ in 0..load.batch {
                stream.read("g", meaning, None);
            }
        }
        if now >= due {
            let look = look_at(&stream, now);
            pace.update(&history, &look);
            history = history.next(&look, None);
            let longest = Duration::from_millis(100);
            let wait = pace.time_to_next_look(&history).unwrap_or(longest);
            due = now + wait.min(longest);
        }
    }
    history = history.next(&look_at(&stream, now), None);
    let group = history.groups.into_values().next().unwrap();
    assert!(group.read_total <= stream.passed(&stream.groups["g"]) - lost);
    (group, lost)
}

#[test]
fn the_upper_bound_is_never_below_the_truth_and_stays_near_it() {
    let load = |added, read, batch, limit, node| Load {
        added,
        read,
        batch,
        limit,
        node,
    };
    let loads = [
        (load(500, 250, 1, 1_000, 100), 1.2),
        (load(700, 450, 1, 800, 100), 1.2),
        (load(900, 500, 25, 600, 100), 1.2),
        (load(150, 100, 1, 150, 1), 2.0),
        (load(1_000, 300, 10, 500, 1), 2.0),
        (load(400, 2_000, 10, 600, 100), 0.0),
    ];
    for (seed, (load, factor)) in (0..).zip(loads) {
        for meaning in [Meaning::Place, Meaning::Reads] {
            let (group, lost) = watch(load, meaning, seed);
            let total = group.account.total;
            let context = format!("{load:?} {meaning:?}: {lost}, {total:?}");
            assert!(total.at_least <= lost && lost <= total.at_most, "{context}");
            assert!(total.at_most as f64 <= factor * lost as f64, "{context}");
            assert_eq!(total.at_least > 0, lost > 0, "{context}");
        }
    }
}

#[test]
fn memory_stays_flat_over_hours_in_which_groups_come_lose_and_go() {
    const SECONDS: u64 = 10_000;
    let mut stream = Stream::default();
    let mut history = StreamHistory::default();
    stream.groups.insert("g", Group::at(0));
    for second in 0..SECONDS {
        // The group loses half of every other second's entries.
        for _ in 0..10 {
            stream.add(stream.last + 1);
        }
        if second % 2 == 0 {
            stream.groups.insert("g", Group::at(stream.last));
        }
        stream.held = stream.held.split_off(&(stream.last - 4));

        // A second group does the same, and has a new name each minute.
        let now = UNIX_EPOCH + Duration::from_secs(3_600 + second);
        let mut look = look_at(&stream, now);
        let mut other = look.groups[0].clone();
        other.name = (second / 60).to_string().as_str().into();
        look.groups.insert(0, other);

        history = history.next(&look, None);
        history.forget_before(now - Duration::from_secs(300));
        assert!(history.groups.len() <= 8);
        for group in history.groups.values() {
            assert!(group.account.gaps.len() <= 100);
        }
    }
    let total = history.groups[&"g".into()].account.total;
    assert_eq!(total.at_least, SECONDS / 2 * 5);
}
