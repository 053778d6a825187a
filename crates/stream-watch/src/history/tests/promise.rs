//! The promise, on random histories: the truth is inside the bounds and the gaps.
//!
//! `TEST_HISTORIES=1000000` plays more than the usual few thousand.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::time::{Duration, UNIX_EPOCH};

use entry_id::EntryId;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::model::{Group, Meaning, Stream, id};
use crate::history::{ServerLook, StreamHistory, StreamLook};
use crate::policy::Policy;

const GROUPS: [&str; 2] = ["a", "b"];
const STEPS: usize = 80;

/// The clock counts milliseconds, from a time in 2027.
const START: u64 = 1_800_000_000_000;
const OVERDUE_MS: u64 = 30;

/// What has truly happened to one group's name.
#[derive(Debug, Default)]
struct Truth {
    /// How often an entry was removed that the group needed. No lower bound may be above this.
    all_losses: u64,
    /// The losses that the latest look must have added to the upper bound, and that bound before it.
    counted: u64,
    earlier_at_most: u64,
    /// Every loss that the gaps must cover.
    in_gaps: BTreeSet<u64>,
    /// The entries that it has lost since the last look.
    since_look: BTreeSet<u64>,
    /// The entries that it needed at the last look, if that look showed it.
    needed_at_look: Option<BTreeSet<u64>>,
}

struct World {
    random: Xoshiro256PlusPlus,
    now: u64,
    meaning: Meaning,
    /// What the user declares, which is true. With none, anything may be removed.
    policy: Option<Policy>,
    may_break: bool,
    /// Only one removal in so many ignores what the groups need.
    careless_one_in: u64,
    stream: Option<Stream>,
    replica: Option<Stream>,
    server: ServerLook,
    has_broken_since_look: bool,
    /// Whether the stream was ever replaced by one whose counters looked like its own, trimmed.
    was_replaced_unseen: bool,
    history: StreamHistory,
    truth: BTreeMap<&'static str, Truth>,
}

impl World {
    fn new(seed: u64, policy: Option<Policy>) -> Self {
        let mut world = Self {
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            now: START,
            meaning: Meaning::Reads,
            policy,
            may_break: false,
            careless_one_in: 1,
            stream: None,
            replica: None,
            server: ServerLook::default(),
            has_broken_since_look: false,
            was_replaced_unseen: false,
            history: StreamHistory::default(),
            truth: GROUPS.map(|name| (name, Truth::default())).into(),
        };
        if world.one_in(2) {
            world.meaning = Meaning::Place;
        }
        world.server.saw_every_read = world.one_in(2);
        world.may_break = policy.is_none() && world.one_in(2);
        world.careless_one_in = 1 << world.below(7);
        world
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.random.next_u64() % limit
    }

    fn one_in(&mut self, times: u64) -> bool {
        self.below(times) == 0
    }

    fn stream(&mut self) -> &mut Stream {
        self.stream.get_or_insert_default()
    }

    fn step(&mut self) {
        self.now += 1;
        let name = GROUPS[usize::from(self.one_in(3))];
        let count = if self.one_in(5) { 12 } else { 3 };
        let count = 1 + self.below(count);
        match self.below(40) {
            0..10 => self.add(count),
            10..20 => self.read(name, count),
            20..25 => self.acknowledge(name),
            25..31 => self.trim(count),
            31..34 => self.delete(),
            34 => self.drop_dead_pending(name),
            35 => self.replica = self.stream.clone(),
            36 if self.may_break => self.expire(),
            37 if self.may_break => self.fail_over(),
            _ => self.create(name),
        }
    }

    fn add(&mut self, count: u64) {
        for _ in 0..count {
            self.now += 1;
            let entry = self.now;
            self.stream().add(entry);
        }
    }

    fn create(&mut self, name: &'static str) {
        let position = if self.one_in(2) {
            0
        } else {
            self.stream().last
        };
        let groups = &mut self.stream().groups;
        groups.entry(name).or_insert(Group::at(position));
    }

    fn read(&mut self, name: &'static str, count: u64) {
        self.create(name);
        let pending_since = self.one_in(2).then_some(self.now);
        let meaning = self.meaning;
        for _ in 0..count {
            self.stream().read(name, meaning, pending_since);
        }
    }

    fn acknowledge(&mut self, name: &str) {
        // Often one entry is left behind, as by a worker that has died.
        let left = self.below(12);
        if let Some(group) = self.stream().groups.get_mut(name) {
            group.pending.retain(|entry, _| entry % 8 == left);
        }
    }

    /// What `XAUTOCLAIM` does.
    fn drop_dead_pending(&mut self, name: &str) {
        let Stream { held, groups, .. } = self.stream();
        if let Some(group) = groups.get_mut(name) {
            group.pending.retain(|entry, _| held.contains(entry));
        }
    }

    fn is_needed(&mut self, entry: u64) -> bool {
        let mut groups = self.stream().groups.values();
        groups.any(|group| group.needs(entry))
    }

    fn trim(&mut self, count: u64) {
        let is_careless = self.one_in(self.careless_one_in);
        for _ in 0..2 * count {
            let Some(&entry) = self.stream().held.first() else {
                return;
            };
            let length = self.stream().held.len() as u64;
            let may_go = match self.policy {
                None => is_careless || !self.is_needed(entry),
                Some(Policy::Length(limit)) => length > limit,
                Some(Policy::Duration(age)) => Duration::from_millis(self.now - entry) >= age,
                Some(_) => !self.is_needed(entry),
            };
            if !may_go {
                return;
            }
            self.note_removal(entry);
            self.stream().held.remove(&entry);
        }
    }

    fn delete(&mut self) {
        let back = self.below(20);
        let from = self.stream().last.saturating_sub(back);
        let Some(&entry) = self.stream().held.range(..=from).next_back() else {
            return;
        };
        let is_careless = self.policy.is_none() && self.one_in(self.careless_one_in);
        if is_careless || !self.is_needed(entry) {
            self.note_removal(entry);
            self.stream().delete(entry);
        }
    }

    fn expire(&mut self) {
        for entry in self.stream().held.clone() {
            self.note_removal(entry);
        }
        self.stream = None;
        self.has_broken_since_look = true;
    }

    fn fail_over(&mut self) {
        let mut replica = self.replica.take().unwrap_or_default();
        for entry in self.stream().held.clone() {
            if !replica.held.contains(&entry) {
                self.note_removal(entry);
            }
        }
        // An old server does not tell its replica of every read.
        for group in replica.groups.values_mut() {
            let missing = self.below(10);
            group.entries_read = group.entries_read.map(|read| read.saturating_sub(missing));
        }
        self.stream = Some(replica);
        self.server.id += 1;
        self.server.saw_every_read = false;
        self.has_broken_since_look = true;
    }

    fn note_removal(&mut self, entry: u64) {
        let stream = self.stream.get_or_insert_default();
        for (name, truth) in &mut self.truth {
            match stream.groups.get(name) {
                Some(group) if group.needs(entry) => {
                    truth.all_losses += 1;
                    truth.since_look.insert(entry);
                }
                // The group has gone since the last look. If it is made again before the next one,
                // it has missed this entry as surely as if it had been there all along.
                None if truth.needed_at_look.is_some() => truth.all_losses += 1,
                _ => {}
            }
        }
    }

    /// Looks as a watcher does: sometimes quickly, and sometimes with counts and overdue entries.
    fn look(&mut self) {
        let is_full = self.one_in(2);
        let mut look = StreamLook {
            is_due_to_expire: false,
            at: UNIX_EPOCH + Duration::from_millis(self.now),
            server: self.server,
            counters: self.stream.as_ref().map(Stream::counters),
            groups: Vec::new(),
            own_trims: Vec::new(),
        };
        let stream = self.stream.clone().unwrap_or_default();
        for (&name, group) in &stream.groups {
            let mut start = EntryId::MIN;
            if self
                .history
                .knows_old_pending(&name.into(), &stream.counters())
            {
                start = self.history.counters.unwrap().above_trimmed();
            }
            let mut group_look = stream.look_at(name, start);
            if is_full {
                group_look.counted = Some(stream.passed(group));
                for (&entry, &since) in group.pending.range(..stream.first()) {
                    if self.now - since >= OVERDUE_MS {
                        group_look.overdue_trimmed.push(id(entry));
                    }
                }
            }
            look.groups.push(group_look);
        }
        for (&name, truth) in &mut self.truth {
            if let Some(group) = self.history.groups.get(&name.into()) {
                truth.earlier_at_most = group.account.total.at_most;
            }
        }
        if self.has_broken_since_look && self.history.break_before(&look).is_none() {
            self.was_replaced_unseen = true;
        }
        self.history = self.history.next(&look, self.policy);
        self.settle_truth(&stream);
    }

    /// Says which of the losses since the last look the promise covers. A group is covered from the
    /// first look that shows it. When a stream vanishes, or a server changes, no one can count the
    /// entries that came after the last look; so then only those of the last look are covered.
    fn settle_truth(&mut self, stream: &Stream) {
        for (name, truth) in &mut self.truth {
            truth.counted = 0;
            for &entry in &truth.since_look {
                let Some(needed) = &truth.needed_at_look else {
                    break;
                };
                if !self.has_broken_since_look || needed.contains(&entry) {
                    truth.counted += 1;
                    truth.in_gaps.insert(entry);
                }
            }
            truth.since_look.clear();
            truth.needed_at_look = stream.groups.get(name).map(|group| {
                let held = stream.held.iter().copied();
                held.filter(|&entry| group.needs(entry)).collect()
            });
        }
        self.has_broken_since_look = false;
    }

    fn assert_promise(&self, seed: u64) {
        for (&name, truth) in &self.truth {
            let Some(group) = self.history.groups.get(&name.into()) else {
                continue;
            };
            let total = group.account.total;
            let context = || format!("seed {seed}, group {name}: {truth:?} {:?}", group.account);
            assert!(total.at_least <= truth.all_losses, "{}", context());
            // Each look must hold on its own, so that an earlier doubt hides no later fault.
            let added_doubt = total.at_most - truth.earlier_at_most;
            assert!(added_doubt >= truth.counted, "{}", context());
            for &entry in &truth.in_gaps {
                let mut gaps = group.account.gaps.iter();
                let is_covered = gaps.any(|gap| gap.after < id(entry) && id(entry) < gap.before);
                assert!(is_covered, "{entry}, {}", context());
            }
            // The promise holds even after such a replacement, but a group's place may be out.
            if let Some(stream) = &self.stream
                && group.exists
                && !self.was_replaced_unseen
            {
                let passed = stream.passed(&stream.groups[name]);
                let bounds = group.passed.at_least..=group.passed.at_most;
                assert!(
                    bounds.contains(&passed),
                    "{passed} {bounds:?} {}",
                    context()
                );
            }
        }
    }
}

/// How many histories had each kind of ending.
#[derive(Debug, Default)]
struct Endings {
    proven: u64,
    in_doubt: u64,
    clear: u64,
}

/// Plays histories, and holds the promise after every look.
fn play(histories: u64, policy: Option<Policy>) -> Endings {
    let mut endings = Endings::default();
    for seed in 0..histories {
        let mut world = World::new(seed, policy);
        let steps_per_look = 1 + world.below(8);
        for _ in 0..STEPS {
            world.step();
            if world.one_in(steps_per_look) {
                world.look();
                world.assert_promise(seed);
            }
        }
        for group in world.history.groups.values() {
            match group.account.total {
                total if total.at_least > 0 => endings.proven += 1,
                total if total.at_most > 0 => endings.in_doubt += 1,
                _ => endings.clear += 1,
            }
        }
    }
    println!("{policy:?}: {endings:?}");
    endings
}

fn histories() -> u64 {
    match env::var("TEST_HISTORIES") {
        Ok(count) => count.parse().unwrap(),
        Err(_) => 3_000,
    }
}

#[test]
fn with_nothing_declared_the_truth_is_inside_the_bounds_and_the_gaps() {
    let endings = play(histories(), None);
    assert!(
        endings.proven > 500 && endings.in_doubt > 500 && endings.clear > 100,
        "{endings:?}"
    );
}

#[test]
fn a_true_declaration_of_a_limit_hides_no_loss() {
    let limits = [
        Policy::Length(12),
        Policy::Duration(Duration::from_millis(25)),
    ];
    for limit in limits {
        let endings = play(histories() / 3, Some(limit));
        assert!(endings.proven > 20 && endings.clear > 20, "{endings:?}");
    }
}

#[test]
fn a_safe_trim_that_is_declared_is_never_a_loss() {
    let endings = play(histories() / 3, Some(Policy::Safe));
    assert_eq!(endings.proven, 0);
    // A group that is made after an entry was deleted ahead of it cannot be told from one that lost it.
    assert!(endings.in_doubt * 10 < endings.clear, "{endings:?}");
}
