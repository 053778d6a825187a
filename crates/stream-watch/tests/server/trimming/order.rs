//! The order in which a budget frees memory: dead pending ids, finished entries, needed entries.

use std::collections::{BTreeMap, BTreeSet};

use entry_id::EntryId;
use insta::assert_snapshot;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use redis::cmd;
use serde_json::Value;

use super::{fill, size};
use crate::lab::{Lab, now_ms, program};

/// The events of one run of `trim` on every stream.
struct Events(Vec<Value>);

impl Events {
    fn of_trim(lab: &Lab, options: &[&str]) -> Self {
        let output = lab.program(&[&["trim", "--key", "*", "--format", "json"], options].concat());
        assert!(!output.ends_with("exit 3"), "{output}");
        let events = Self(output.lines().flat_map(serde_json::from_str).collect());
        let has_loss = events.named("lost").count() > 0;
        assert_eq!(output.ends_with("exit 2"), has_loss, "{output}");
        let may_lose = events.named("over_budget").count() > 0;
        assert_eq!(output.ends_with("exit 1"), may_lose, "{output}");
        events
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.0.iter().filter(move |event| event["event"] == name)
    }

    fn about(&self, name: &str, key: &str) -> impl Iterator<Item = &Value> {
        self.named(name).filter(move |event| event["stream"] == key)
    }

    fn sum(&self, name: &str, field: &str) -> u64 {
        let figures = self.named(name).map(|event| event[field].as_u64().unwrap());
        figures.sum()
    }

    fn lost(&self) -> u64 {
        self.sum("lost", "unread") + self.sum("lost", "pending")
    }

    /// The ids dropped, the entries removed, and the entries lost.
    fn totals(&self) -> [u64; 3] {
        let dropped = self.sum("dropped", "pending");
        [dropped, self.sum("trimmed", "removed"), self.lost()]
    }
}

#[test]
#[ignore = "needs a server"]
fn finished_entries_go_before_another_streams_unread_ones() {
    let mut lab = Lab::new();
    for key in ["a", "b", "c"] {
        fill(&mut lab, key, 1_500, 1_000);
    }
    lab.run("XGROUP SETID a g $");
    lab.run("XGROUP SETID b g $");
    let events = Events::of_trim(&lab, &["--budget", "3MiB", "--dry-run"]);
    assert_eq!(events.lost(), 0);
    assert_eq!(Events::of_trim(&lab, &["--budget", "3MiB"]).lost(), 0);
    assert_eq!(lab.query::<u64>("XLEN c"), 1_500);
    assert!(size(&mut lab, "a") + size(&mut lab, "b") + size(&mut lab, "c") <= 3 << 20);
}

#[test]
#[ignore = "needs a server"]
fn a_budget_spares_the_newest_finished_entries_if_they_fit() {
    let mut lab = Lab::new();
    let now = now_ms();
    for minutes_ago in [4, 3, 1, 0] {
        let start = now - minutes_ago * 60_000 - 10_000;
        lab.add(start..=start + 4_999);
    }
    lab.run("XGROUP CREATE s g $");
    let budget = format!("{}KB", size(&mut lab, "s") * 8 / 10_000);
    let totals = Events::of_trim(&lab, &["--budget", &budget]).totals();
    assert_eq!(totals, [0, 10_000, 0]);
}

#[test]
#[ignore = "needs a server"]
fn dead_pending_ids_go_first_under_a_budget_or_a_cap() {
    for limit in [["--budget", "100KiB"], ["--cap", "1000"]] {
        let mut lab = Lab::holding(6_000, 6_000);
        lab.run("XTRIM s MAXLEN 0");
        fill(&mut lab, "s", 500, 100);
        lab.read("g", 7);
        let foretold = Events::of_trim(&lab, &["--cap", "1000", "--dry-run"]);
        assert_eq!(foretold.totals(), [6_000, 0, 0]);
        assert_eq!(Events::of_trim(&lab, &limit).totals(), [6_000, 0, 0]);
        assert!(size(&mut lab, "s") < 100 << 10);
        assert_eq!(lab.group().pending, 7);
    }
}

#[test]
#[ignore = "needs a server"]
fn one_stuck_entry_does_not_keep_the_finished_ones_behind_it() {
    let mut lab = Lab::new();
    fill(&mut lab, "s", 3_000, 1_000);
    lab.read("g", 1);
    lab.finish("g", 2_989);
    fill(&mut lab, "unread", 2_000, 1_000);
    assert_eq!(
        Events::of_trim(&lab, &["--budget", "3MiB"]).totals(),
        [0, 2_989, 0]
    );
    assert_eq!(lab.query::<u64>("XLEN s"), 11);
    lab.reload();
}

#[test]
#[ignore = "needs a server"]
fn what_a_limit_takes_from_a_stream_with_no_group_is_a_loss() {
    let mut lab = Lab::new();
    lab.add(1..=20_000);
    assert_snapshot!(lab.program(&["trim", "--key", "s", "--cap", "15000"]), @"
    s: removed 5,000 entries, leaving 15,000
      it has no groups, so no entry is finished with
      the cap took 5,000 entries that no group has read, ids 1-0 to 5000-0
    s: about to remove needed entries, from id 1-0
    exit 2
    ");
    let events = Events::of_trim(&lab, &["--budget", "50KB"]);
    let left: u64 = lab.query("XLEN s");
    let loss = events.named("lost").next().unwrap();
    assert_eq!(loss["group"], Value::Null);
    assert_eq!(loss["unread"], 15_000 - left);
    assert_eq!(loss["first"], "5001-0");
    assert_eq!(loss["last"], format!("{}-0", 20_000 - left));
}

#[test]
#[ignore = "needs a server"]
fn a_limit_does_what_it_can_without_a_command_and_names_that_command() {
    let mut lab = Lab::holding(20_000, 10);
    lab.finish("g", 10_000);
    lab.run("XTRIM s MINID 5");
    lab.run("ACL SETUSER trimmer on nopass ~* +@read +eval +xtrim -memory");
    let url = lab.server.url() + "?user=trimmer";
    let trim = |options: &[&str]| {
        let always = ["trim", "--key", "s", "--url", &url, "--budget", "50KB"];
        program(&[&always, options].concat())
    };

    let output = trim(&["--cap", "19,995"]);
    assert!(output.contains("leaving 19,995"), "{output}");
    let words = "without MEMORY USAGE, --budget cannot work, though --cap does";
    assert!(output.contains(words), "{output}");
    // A service goes on if it has a cap to apply, and otherwise ends at once.
    let output = trim(&["--cap", "19,995", "--every", "10ms", "--for", "50ms"]);
    assert!(output.contains("connected: "), "{output}");
    assert_eq!(output.matches(words).count(), 1, "{output}");
    assert!(trim(&["--every", "1h"]).ends_with("exit 3"));

    lab.run("ACL SETUSER trimmer +memory");
    let output = trim(&[]);
    for words in ["without XACK", "without XDEL", "the budget took"] {
        assert!(output.contains(words), "{output}");
    }
    assert!(size(&mut lab, "s") <= 50_000);
}

/// One stream, as plainly as it can be held.
#[derive(Default)]
struct Model {
    held: BTreeSet<EntryId>,
    groups: BTreeMap<String, Group>,
}

struct Group {
    position: EntryId,
    pending: BTreeSet<EntryId>,
}

impl Group {
    fn needs(&self, id: EntryId) -> bool {
        id > self.position || self.pending.contains(&id)
    }
}

impl Model {
    fn is_finished(&self, id: EntryId) -> bool {
        !self.groups.is_empty() && !self.groups.values().any(|group| group.needs(id))
    }

    /// Makes a random stream, both on the server and as a model.
    fn play(lab: &mut Lab, key: &str, below: &mut impl FnMut(u64) -> u64) -> Self {
        let mut commands = Vec::new();
        let count = 1 + below(600);
        let largest = 1 << (4 + below(7));
        // The ids are times within the last nine minutes, and none is near the five that are kept.
        let start = now_ms() - [500_000, 250_000, 60_000][usize::try_from(below(3)).unwrap()];
        let ids: Vec<EntryId> = (0..count)
            .map(|n| EntryId::new(start + n * 50, 0))
            .collect();
        for id in &ids {
            let value = "x".repeat(usize::try_from(below(largest)).unwrap());
            commands.push(format!("XADD {key} {id} f v{value}"));
        }

        let mut model = Self::default();
        model.held.extend(&ids);
        for name in ["a", "b", "c"]
            .into_iter()
            .take(usize::try_from(below(4)).unwrap())
        {
            let read = count.min(1 + below(count * 2));
            commands.push(format!("XGROUP CREATE {key} {name} 0"));
            commands.push(format!(
                "XREADGROUP GROUP {name} c COUNT {read} STREAMS {key} >"
            ));
            let delivered = &ids[..usize::try_from(read).unwrap()];
            let one_in = [1, 10, 100, 10_000][usize::try_from(below(4)).unwrap()];
            let mut pending = BTreeSet::new();
            // No entry has the id 0-0. It keeps the command valid if nothing else is added.
            let mut acknowledge = vec![format!("XACK {key} {name} 0-0")];
            for &id in delivered {
                if below(one_in) == 0 {
                    pending.insert(id);
                } else {
                    acknowledge.push(id.to_string());
                }
            }
            commands.push(acknowledge.join(" "));
            let position = *delivered.last().unwrap();
            model
                .groups
                .insert(name.to_owned(), Group { position, pending });
        }

        // Someone else has trimmed and deleted entries, which leaves dead pending ids.
        if below(2) == 0 {
            let first = ids[usize::try_from(below(count)).unwrap()];
            commands.push(format!("XTRIM {key} MINID {first}"));
            model.held.retain(|&id| id >= first);
        }
        for _ in 0..below(3) * 5 {
            let id = ids[usize::try_from(below(count)).unwrap()];
            commands.push(format!("XDEL {key} {id}"));
            model.held.remove(&id);
        }

        let pipe = lab.cluster.first();
        for command in commands {
            let words: Vec<&str> = command.split(' ').collect();
            pipe.queue(cmd(words[0]).arg(&words[1..])).unwrap();
        }
        pipe.query::<()>(&cmd("PING")).unwrap();
        model
    }

    /// Holds the log to what really left the stream. Returns whether anything is left that a
    /// budget should take before a needed entry.
    fn assert_logged(&self, lab: &mut Lab, key: &str, events: &Events) -> bool {
        let held = ids_of(lab, &format!("XRANGE {key} - +"));
        let gone: Vec<EntryId> = self.held.difference(&held).copied().collect();
        let assert_event = |name: &str, group: Option<&str>, ids: Vec<&EntryId>| {
            let logged = events
                .named(name)
                .find(|event| event["stream"] == key && event["group"].as_str() == group);
            let Some(event) = logged else {
                return assert!(ids.is_empty(), "{name} {key} {group:?} {ids:?}");
            };
            let count = event["unread"].as_u64().unwrap_or(0) + event["pending"].as_u64().unwrap();
            assert_eq!(count, ids.len() as u64, "{event}");
            assert_eq!(event["first"], ids[0].to_string());
            assert_eq!(event["last"], ids[ids.len() - 1].to_string());
        };

        if self.groups.is_empty() {
            assert_event("lost", None, gone.iter().collect());
        }
        let mut has_spare = held.iter().any(|&id| self.is_finished(id));
        for (name, group) in &self.groups {
            let lost = gone.iter().filter(|&&id| group.needs(id));
            assert_event("lost", Some(name), lost.collect());

            let pending = ids_of(lab, &format!("XPENDING {key} {name} - + 1000"));
            let acknowledged = group.pending.difference(&pending);
            assert!(acknowledged.clone().all(|id| !held.contains(id)));
            let dropped = acknowledged.filter(|id| !self.held.contains(id));
            assert_event("dropped", Some(name), dropped.collect());
            has_spare |= !pending.is_subset(&held);
        }
        has_spare
    }
}

/// The id at the start of each line of a reply.
fn ids_of(lab: &mut Lab, command: &str) -> BTreeSet<EntryId> {
    let lines: Vec<Vec<redis::Value>> = lab.query(command);
    let id = |line: &Vec<_>| redis::from_redis_value_ref::<String>(&line[0]).unwrap();
    lines.iter().map(|line| id(line).parse().unwrap()).collect()
}

/// A server frees memory a listpack at a time, so a stream may end up this far below its share.
const SLACK_BYTES: u64 = 8_000;

/// `SEEDS=1000` plays more.
#[test]
#[ignore = "needs a server"]
fn no_needed_entry_goes_while_anything_else_could_and_the_log_has_each_one() {
    let seeds = std::env::var("SEEDS").map_or(60, |text| text.parse().unwrap());
    let mut lab = Lab::new();
    let mut runs_with_loss = 0;
    let mut runs_saved_by_order = 0;
    let mut streams_cleared = 0;
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut below = |limit: u64| random.next_u64() % limit;
        lab.run("FLUSHALL");
        let keys = &["s", "t", "u", "v"][..2 + usize::try_from(below(3)).unwrap()];
        let play = |key: &&str| Model::play(&mut lab, key, &mut below);
        let models: Vec<Model> = keys.iter().map(play).collect();
        let total = |lab: &mut Lab| keys.iter().map(|key| size(lab, key)).sum::<u64>();
        let sizes: Vec<u64> = keys.iter().map(|key| size(&mut lab, key)).collect();
        let before = total(&mut lab);
        let budget = 20_000 + before * (10 + below(90)) / 100;

        let option = format!("--budget={budget}B");
        let foretold = Events::of_trim(&lab, &[&option, "--dry-run"]);
        assert_eq!(total(&mut lab), before);
        let events = Events::of_trim(&lab, &[&option]);

        let mut has_spare = false;
        for (key, model) in keys.iter().zip(&models) {
            has_spare |= model.assert_logged(&mut lab, key, &events);
        }
        let after = total(&mut lab);
        assert!(after <= budget, "{after} of {budget}");
        if events.lost() > 0 {
            assert!(!has_spare);
            assert!(
                after + SLACK_BYTES * keys.len() as u64 > budget,
                "{after} of {budget}"
            );
            runs_with_loss += 1;
        } else if before > budget {
            runs_saved_by_order += 1;
        }

        // All that the dry run said is true, and every loss was announced with its first id.
        let [_, foretold_removed, foretold_lost] = foretold.totals();
        assert!(foretold_removed <= events.sum("trimmed", "removed"));
        assert_eq!(foretold_lost, 0);
        for (key, size_before) in keys.iter().zip(sizes) {
            let first_ids = |name| events.about(name, key).map(|event| event["first"].as_str());
            let first_lost = first_ids("lost").min();
            assert_eq!(first_ids("cutting").next(), first_lost);

            let warning = foretold.about("over_budget", key).next();
            if first_lost.is_some() {
                let excess = warning.unwrap()["excess_bytes"].as_u64().unwrap();
                assert!(size(&mut lab, key) + SLACK_BYTES >= size_before - excess);
            } else if warning.is_none() && before > budget {
                streams_cleared += 1;
            }
        }
        lab.run("DEBUG RELOAD");
    }
    assert!(runs_with_loss > seeds / 5, "{runs_with_loss}");
    assert!(runs_saved_by_order > seeds / 10, "{runs_saved_by_order}");
    assert!(streams_cleared > seeds / 2, "{streams_cleared}");
}

#[test]
#[ignore = "needs a server"]
fn a_stopped_tenant_loses_no_more_than_it_would_with_nothing_kept() {
    // Both runs get the same ids, since a stream's memory depends a little on them.
    let start = now_ms() - 10_000;
    let lost_with = |keep: &str| {
        let mut lab = Lab::new();
        for tenant in ["stopped", "b", "c"] {
            lab.run(&format!("XGROUP CREATE {tenant} g 0 MKSTREAM"));
        }
        let mut lost = 0;
        for round in 0..12 {
            let add = format!("redis.call('XADD', key, '{}-*', 'f', value)", start + round);
            lab.run(&format!(
                "EVAL \"local value = string.rep('x', 1000) for _, key in ipairs(KEYS) do \
                 for _ = 1, 300 do {add} end end\" 3 stopped b c"
            ));
            lab.run("XREADGROUP GROUP g c NOACK STREAMS b c > >");
            lost += Events::of_trim(&lab, &["--budget", "2MiB", "--keep", keep]).lost();
        }
        lost
    };
    let least = lost_with("0");
    assert!(least > 1_000, "{least}");
    assert_eq!(lost_with("5m"), least);
}
