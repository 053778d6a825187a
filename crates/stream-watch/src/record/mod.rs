//! Keeps what a plan needs to know about a stream: its traffic, its entries and its groups.

mod rate;
mod sample;

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, SystemTime};

use entry_id::EntryId;
use lesson_server::{Cluster, ServerError};
use serde::{Deserialize, Serialize};

use crate::counters::Counters;
use crate::server::walk;
use crate::time::{age, unix_ms};
use crate::{Name, StreamReport};
pub use rate::Rate;
use rate::RateMeter;
use sample::Sample;

const MINUTE_MS: u64 = 60_000;
const DAY_MS: u64 = 24 * 60 * MINUTE_MS;

/// A plan takes up to a year of traffic, so only the latest is kept.
const MINUTES_KEPT: u64 = 365 * 24 * 60;

/// The most characters that a scenario allows in a group's name.
const LONGEST_GROUP_NAME: usize = 200;

/// One stream's traffic for each minute, the shapes of its entries, and the rates of its groups.
/// It holds no entry's names or values.
///
/// ```no_run
/// use stream_watch::{CheckOptions, Cluster, Keys, Recording, Watcher};
///
/// let mut server = Cluster::connect(&"redis://localhost:6390".parse()?)?;
/// let mut watcher = Watcher::new(Keys::new(["loans".into()]), CheckOptions::default());
/// let mut recording = Recording::default();
///
/// let report = watcher.check(&mut server)?;
/// recording.update(&mut server, &report.streams[0], report.at)?;
/// let busiest_minute = recording.minutes().map(|(_, entries)| entries).max();
/// # Ok::<(), stream_watch::ServerError>(())
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Recording {
    /// The entries that arrived in each minute, by minutes since 1970. A missing minute had none.
    counts: BTreeMap<u64, u64>,
    /// When the counts begin, in milliseconds since 1970. Release 0.2.0 did not keep this.
    #[serde(default)]
    start_ms: Option<u64>,
    /// The entries that were gone before we saw their ids, and were spread over their interval.
    spread: u64,
    sample: Sample,
    groups: BTreeMap<String, RateMeter>,
    cursor: Option<Cursor>,
}

/// How far the stream had got when it was last looked at.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Cursor {
    at_ms: u64,
    added: u64,
    /// The two parts of the newest id.
    last_id: (u64, u64),
}

/// The entries that have come since the last look.
struct Arrivals {
    /// They are the entries after this id.
    after: EntryId,
    /// How many there were by the stream's counter, if that can be trusted.
    count: Option<u64>,
}

/// The new entries that were still there to be seen.
struct Seen {
    by_minute: BTreeMap<u64, u64>,
    /// The time of the oldest one that was read, or else the time of the look.
    oldest_ms: u64,
}

impl Recording {
    /// Adds what has arrived since the last call or, the first time, all that the stream holds.
    ///
    /// # Errors
    ///
    /// If the entries cannot be read. The traffic is then as it was, and the next call catches up.
    pub fn update(
        &mut self,
        server: &mut Cluster,
        stream: &StreamReport,
        now: SystemTime,
    ) -> Result<(), ServerError> {
        let counters = &stream.counters;
        let arrivals = self.arrivals(counters);
        let seen = self.read(server, stream, &arrivals, now)?;

        if let Some(cursor) = self.cursor {
            // Entries that came and went between two looks show only in the stream's counter.
            let seen_count = seen.by_minute.values().sum();
            let unseen = arrivals.count.unwrap_or(0).saturating_sub(seen_count);
            // The unseen entries are shared among the minutes from the last look to `last_minute`.
            let last_minute = match seen.by_minute.first_key_value() {
                // With no deletes, a trim took the unseen entries, so they came before the others.
                Some((&minute, _)) if counters.max_deleted <= arrivals.after => minute,
                // Otherwise they may have come at any time up to the newest entry.
                _ => minute_of(counters.last, now).unwrap_or(unix_ms(now) / MINUTE_MS),
            };
            self.spread_out(unseen, cursor.at_ms / MINUTE_MS, last_minute);
        } else {
            self.start_ms = Some(seen.oldest_ms);
            // Adding no entries makes sure that the first minute is listed, even if it had none.
            self.add(seen.oldest_ms / MINUTE_MS, 0);
        }
        for (minute, entries) in seen.by_minute {
            self.add(minute, entries);
        }
        if let Some((&newest, _)) = self.counts.last_key_value() {
            // Drop the minutes that are more than a year older than the newest.
            self.counts = self.counts.split_off(&newest.saturating_sub(MINUTES_KEPT));
        }

        self.cursor = Some(Cursor {
            at_ms: unix_ms(now),
            added: counters.added,
            last_id: (counters.last.ms, counters.last.seq),
        });
        self.update_rates(stream, unix_ms(now));
        Ok(())
    }

    /// Works out where the new entries begin.
    fn arrivals(&self, stream: &Counters) -> Arrivals {
        let Some(cursor) = self.cursor else {
            // Entries that were deleted leave holes, where the traffic would be understated. So the
            // recording begins after the last hole, unless under 1% of the entries can be missing.
            let after = if stream.removed() > stream.length / 100 {
                stream.max_deleted
            } else {
                EntryId::MIN
            };
            return Arrivals { after, count: None };
        };
        let last_id = EntryId::new(cursor.last_id.0, cursor.last_id.1);
        if last_id > stream.last {
            // The newest id has gone back, so the stream was deleted or restored from a backup. Its
            // counter can no longer be compared with the earlier one.
            return Arrivals {
                after: stream.last,
                count: None,
            };
        }
        Arrivals {
            after: last_id,
            count: stream.added.checked_sub(cursor.added),
        }
    }

    /// Counts the new entries by the minutes in their ids, and offers each to the sample.
    fn read(
        &mut self,
        server: &mut Cluster,
        stream: &StreamReport,
        arrivals: &Arrivals,
        now: SystemTime,
    ) -> Result<Seen, ServerError> {
        let last = stream.counters.last;
        let mut seen = Seen {
            by_minute: BTreeMap::new(),
            oldest_ms: unix_ms(now),
        };
        // Entries that all fall in one minute need not be read, once the sample has enough.
        if self.sample.is_full()
            && let Some(count) = arrivals.count
            && let Some(minute) = minute_of(last, now)
            && arrivals.after.ms / MINUTE_MS == minute
        {
            seen.by_minute.insert(minute, count);
            return Ok(seen);
        }
        walk(server, &stream.key, arrivals.after, last, |entry| {
            self.sample.offer(&entry.fields);
            if let Some(minute) = minute_of(entry.id, now) {
                *seen.by_minute.entry(minute).or_default() += 1;
                seen.oldest_ms = seen.oldest_ms.min(entry.id.ms);
            }
        })?;
        Ok(seen)
    }

    fn add(&mut self, minute: u64, entries: u64) {
        *self.counts.entry(minute).or_default() += entries;
    }

    /// Shares `entries` evenly among the minutes from `first` to `last`: 7 among 3 is 3, 2 and 2.
    fn spread_out(&mut self, entries: u64, first: u64, last: u64) {
        if entries == 0 {
            return;
        }
        let first = first.clamp(last.saturating_sub(MINUTES_KEPT), last);
        let minutes = last - first + 1;
        for minute in first..=last {
            self.add(minute, entries / minutes);
        }
        // The division leaves some entries over. The first minutes get one of those each.
        for minute in first..first + entries % minutes {
            self.add(minute, 1);
        }
        // Over a minute or two, spreading is as good as knowing the ids, and needs no warning.
        if minutes > 2 {
            self.spread += entries;
        }
    }

    /// Measures the groups that the stream has now, and forgets any others.
    fn update_rates(&mut self, stream: &StreamReport, now_ms: u64) {
        let mut earlier = std::mem::take(&mut self.groups);
        for group in &stream.groups {
            let name = scenario_name(&group.name);
            let mut meter = earlier.remove(&name).unwrap_or_default();
            meter.update(stream.counters.last, group, now_ms);
            self.groups.insert(name, meter);
        }
    }

    /// The time that was recorded, in milliseconds since 1970. It ends at the last look, or a day
    /// after the last entry if that is sooner.
    fn covered_ms(&self) -> Range<u64> {
        let Some(cursor) = self.cursor else {
            return 0..0;
        };
        let Some(&first_minute) = self.counts.keys().next() else {
            return 0..0;
        };
        let last_minute = *self.counts.keys().next_back().unwrap_or(&first_minute);
        let start_ms = self.start_ms.unwrap_or(0).max(first_minute * MINUTE_MS);

        let mut end_ms = cursor.at_ms;
        // The newest id may be a little ahead of the clock that timed the look.
        let (last_id_ms, _) = cursor.last_id;
        if last_id_ms / MINUTE_MS == last_minute {
            end_ms = end_ms.max(last_id_ms);
        }
        let last_minute_ms = last_minute * MINUTE_MS;
        // The end must fall after the start of the last minute that has a count, by at most a day.
        start_ms..end_ms.clamp(last_minute_ms + 1, last_minute_ms + DAY_MS)
    }

    /// How long a time was recorded.
    pub fn duration(&self) -> Duration {
        let Range { start, end } = self.covered_ms();
        Duration::from_millis(end.saturating_sub(start))
    }

    /// The entries that arrived in that time.
    pub fn total(&self) -> u64 {
        self.counts.values().sum()
    }

    /// Lists each minute's start, in seconds since 1970, with the number of entries that arrived in
    /// that minute. The first and last minutes were seen only in part, so their unseen parts are
    /// filled in at the average rate. The list is empty if the recording is shorter than a minute.
    pub fn minutes(&self) -> impl Iterator<Item = (u64, u64)> {
        let Range { start, end } = self.covered_ms();
        let total = self.total();
        let recorded_ms = end.saturating_sub(start);
        let minutes = if recorded_ms >= MINUTE_MS {
            start / MINUTE_MS..end.div_ceil(MINUTE_MS)
        } else {
            0..0
        };
        minutes.map(move |minute| {
            let minute_start = minute * MINUTE_MS;
            let seen_ms = end.min(minute_start + MINUTE_MS) - start.max(minute_start);
            // For a minute that was seen in full, this is 0.
            let filled_in = total.saturating_mul(MINUTE_MS - seen_ms) / recorded_ms;
            let counted = self.counts.get(&minute).unwrap_or(&0);
            (minute_start / 1_000, counted + filled_in)
        })
    }

    /// How many entries were counted but never seen, and so were spread evenly over a gap.
    pub fn spread(&self) -> u64 {
        self.spread
    }

    /// Entries like the stream's: stand-in names and values that take the same room.
    pub fn entries(&self) -> impl Iterator<Item = Vec<(&str, String)>> {
        self.sample.entries()
    }

    /// Each group's name, and what is known of its rate.
    pub fn rates(&self) -> impl Iterator<Item = (&str, Rate)> {
        self.groups
            .iter()
            .map(|(name, meter)| (name.as_str(), meter.rate()))
    }
}

/// The minute in which an entry arrived, counted from 1970. `None` if its id is not a time.
fn minute_of(id: EntryId, now: SystemTime) -> Option<u64> {
    age(id, now).map(|_| id.ms / MINUTE_MS)
}

/// A group's name as a scenario can hold it. A server allows any name, but a scenario refuses one
/// that is blank, long or unprintable. Such a name is cut short, and gains a checksum to keep it
/// apart from others.
fn scenario_name(name: &Name) -> String {
    // Showing a name escapes its control characters, but not these two non-characters.
    let shown = name.to_string();
    let is_printable = !shown.contains(['\u{fffe}', '\u{ffff}']);
    let length = shown.chars().count();
    if is_printable && shown.trim() == shown && (1..=LONGEST_GROUP_NAME).contains(&length) {
        return shown;
    }
    let start: String = shown.matches(char::is_alphanumeric).take(20).collect();
    format!("{start}#{:08x}", crc32fast::hash(name.as_bytes()))
}
