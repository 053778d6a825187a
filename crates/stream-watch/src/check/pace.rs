//! When a stream's next look is due, and the ceiling on what the looks cost the server.
//!
//! The bounds hold at any pace. Closer looks only make them narrower.

use std::time::Duration;

use crate::counters::Counters;
use crate::history::{GroupHistory, StreamHistory, StreamLook};
use crate::time::time_between;

/// The most entries in a listpack, unless the server is set up otherwise. A trim with `~` removes
/// whole listpacks, so the head moves by this many at once.
pub const LISTPACK_ENTRIES: u64 = 100;

/// The least time between two looks at a stream.
const SHORTEST_WAIT: Duration = Duration::from_millis(1);

/// The most time between two looks at a stream, unless there are very many streams.
pub const LONGEST_WAIT: Duration = Duration::from_millis(100);
/// With very many streams, the longest wait grows by this much for each of them.
const WAIT_PER_STREAM: Duration = Duration::from_millis(2);

/// A new stream is looked at as often as possible for this long, unless we see a trim sooner. Until
/// then we cannot tell how many entries one trim may take.
const FIRST_SIGHT: Duration = Duration::from_secs(15);

/// For this long after a proven loss, we assume that the group is still losing entries.
const STILL_LOSING: Duration = Duration::from_secs(15);

/// The most commands that a watch sends in a second. If more would be needed, the looks are further
/// apart, and the bounds on a loss are wider.
const COMMANDS_PER_SECOND: u32 = 5_000;

/// `XINFO STREAM` returns two whole entries, so large entries make a look cost more. This many
/// bytes of an entry count as one more command.
const BYTES_PER_COMMAND: usize = 4_096;

/// How quickly one stream's head may be nearing its groups.
#[derive(Debug, Clone, Default)]
pub struct Pace {
    /// How long the stream has been watched.
    watched: Duration,
    /// About how many entries were added in the last second.
    speed: f64,
    /// How many entries went in the latest removal that was seen.
    last_removal: Option<u64>,
}

impl Pace {
    /// Takes in a look that is about to be added to `history`.
    pub fn update(&mut self, history: &StreamHistory, look: &StreamLook) {
        let Some(before) = history.counters else {
            return;
        };
        let Some(after) = look.counters else {
            return;
        };
        let elapsed = time_between(history.looked_at.unwrap_or(look.at), look.at);
        self.watched += elapsed;
        // Older arrivals count for less and less: their weight falls to about a third each second.
        // With steady traffic, the sum settles at the entries added in one second.
        let added = after.added.saturating_sub(before.added);
        self.speed = self.speed * (-elapsed.as_secs_f64()).exp() + added as f64;
        if after.removed() > before.removed() {
            self.last_removal = Some(after.removed() - before.removed());
        }
    }

    /// How long the next look can wait: until the head could have covered half of the way to the
    /// nearest group. `None` if there is no hurry.
    pub fn time_to_next_look(&self, history: &StreamHistory) -> Option<Duration> {
        let stream = history.counters?;
        // A trim removes many entries at once, so allow for the size of the next such jump.
        let jump = match self.last_removal {
            Some(entries) => LISTPACK_ENTRIES.max(2 * entries),
            // No trim has been seen yet. While the stream is new to us, assume that one trim could
            // take everything.
            None if self.watched < FIRST_SIGHT => u64::MAX,
            None if stream.removed() == 0 => return None,
            None => LISTPACK_ENTRIES,
        };
        let margin = history
            .existing_groups()
            .map(|group| margin(group, &stream))
            .min()?;
        // `distance` is how many entries can arrive before a trim could reach a group. It is kept
        // above zero, so that the wait still depends on the traffic. At its minimum of half an
        // entry, there are four looks for each entry that arrives.
        let distance = (margin.saturating_sub(jump) as f64).max(0.5);
        // With no traffic, the speed is zero and the time is infinite, which gives `None`.
        let time = Duration::try_from_secs_f64(distance / 2.0 / self.speed).ok()?;
        Some(time.max(SHORTEST_WAIT))
    }
}

/// How many more entries can be trimmed before the group loses one.
fn margin(group: &GroupHistory, stream: &Counters) -> u64 {
    let finished = group.passed.at_least.saturating_sub(group.look.pending);
    finished.saturating_sub(stream.removed())
}

/// The longest time between two looks at a stream, when this many streams are watched.
pub fn longest_wait(streams: usize) -> Duration {
    let streams = u32::try_from(streams).unwrap_or(u32::MAX);
    LONGEST_WAIT.max(WAIT_PER_STREAM * streams)
}

/// How long to rest after one look at this stream, to stay within [`COMMANDS_PER_SECOND`].
pub fn rest_after(history: &StreamHistory) -> Duration {
    let entry_weight = history.counters.unwrap_or_default().entry_weight;
    // A look takes two commands for the stream and one for each group. Counting a group's entries
    // takes about two more.
    let mut commands = 2 + entry_weight / BYTES_PER_COMMAND;
    for group in history.existing_groups() {
        let was_counted = group.look.counted.is_some();
        commands += if was_counted { 3 } else { 1 };
    }
    Duration::from_secs(commands as u64) / COMMANDS_PER_SECOND
}

/// Whether a quick look should count a group's entries one by one. It should if the group has just
/// lost entries and is still near the head. Once a group has skipped entries, servers disagree on
/// what `entries-read` means, so its next loss can be proven only after such a count.
pub fn is_worth_counting(group: &GroupHistory, look: &StreamLook) -> bool {
    let is_losing = group
        .account
        .last_proof
        .is_some_and(|proof| time_between(proof.at, look.at) < STILL_LOSING);
    is_losing && margin(group, &look.counters.unwrap_or_default()) < LISTPACK_ENTRIES
}
