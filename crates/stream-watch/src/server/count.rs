//! Counts entries when the server has no counter for them, and reads as few as possible to do so.

use std::collections::{BTreeMap, BTreeSet};

use entry_id::EntryId;
use lesson_io::Name;
use lesson_server::{Cluster, ServerError};
use redis::Cmd;

use super::walk::{entries_in_a_page, range};
use super::{Asker, Entry, Questions, command, counters, stream_info};
use crate::counters::Counters;
use crate::history::Mark;

/// At most this many streams are counted in one round trip.
const STREAMS_AT_ONCE: usize = 32;

/// Finds the [`Mark::passed`] of some ids in one stream, by counting the entries that lie between
/// each of those ids and the nearest id whose figure is known.
///
/// If 100 entries were ever added, and 30 of them come after an id, then that id's figure is 70.
/// It can then serve as the starting point for the next id, so no entry is read twice.
pub struct Tally<'k> {
    key: &'k Name,
    /// The counters at the moment that the figures describe.
    stream: Counters,
    /// The ids from which a count can start, each with its figure.
    known: BTreeMap<EntryId, u64>,
    /// The ids that have yet to be counted.
    wanted: BTreeSet<EntryId>,
    /// The figures that have been found for the ids that were wanted.
    found: BTreeMap<EntryId, u64>,
    /// The weight of the heaviest entry in the latest page, which decides the size of the next.
    entry_weight: usize,
}

/// A request for up to `size` entries, going from a known id towards a wanted one.
struct Page {
    from: Mark,
    towards: EntryId,
    size: usize,
}

impl<'k> Tally<'k> {
    /// Prepares to count in a stream whose counters have just been read.
    pub fn new(key: &'k Name, stream: Counters) -> Self {
        Self {
            key,
            stream,
            known: BTreeMap::new(),
            wanted: BTreeSet::new(),
            found: BTreeMap::new(),
            entry_weight: stream.entry_weight,
        }
    }

    /// Asks for the figure of `id`, which no trim may have passed. `earlier` is the result of an
    /// earlier count that may be close to `id`.
    pub fn want(&mut self, id: EntryId, earlier: Option<Mark>) {
        // The counters give the figures of the two ends. No entry comes after the last id, nor
        // after any higher one.
        let stream = self.stream;
        self.known.insert(stream.last.max(id), stream.added);
        if let Some(first) = stream.first {
            self.known.insert(first, stream.removed() + 1);
        }
        // An earlier figure is out of date if an entry after its id has been removed since.
        if let Some(earlier) = earlier
            && stream.reaches_back_to(earlier.id)
            && stream.max_deleted <= earlier.id
        {
            self.known.insert(earlier.id, earlier.passed);
        }
        self.wanted.insert(id);
        self.collect_found();
    }

    /// The figure of `id`. `None` if it was not wanted, or if entries that come after it were
    /// removed before they could be counted.
    pub fn passed(&self, id: EntryId) -> Option<u64> {
        self.found.get(&id).copied()
    }

    /// Moves each wanted id whose figure has become known into `found`.
    fn collect_found(&mut self) {
        while let Some(&id) = self.wanted.first()
            && let Some(&passed) = self.known.get(&id)
        {
            self.wanted.remove(&id);
            self.found.insert(id, passed);
        }
    }

    /// The next page to read, which gets this share of a round trip: 4 means a quarter. Ids hold
    /// times, so the known id that is nearer in time probably has fewer entries in between.
    fn next_page(&self, share: usize) -> Option<Page> {
        let &towards = self.wanted.first()?;
        let below = self.known.range(..towards).next_back();
        let above = self.known.range(towards..).next();
        let neighbours = above.into_iter().chain(below);
        let (&id, &passed) = neighbours.min_by_key(|(id, _)| id.ms.abs_diff(towards.ms))?;
        Some(Page {
            from: Mark { id, passed },
            towards,
            // A page that goes backwards starts with the known entry itself, so it takes a second
            // entry to get any further.
            size: (entries_in_a_page(self.entry_weight) / share).max(2),
        })
    }

    /// Takes in a page's entries, and the counters that the stream had just afterwards.
    fn add_page(&mut self, page: &Page, entries: &[Entry], now: Counters) {
        if !now.follow_from(&self.stream) {
            // The stream has gone, or has been replaced.
            self.wanted.clear();
            return;
        }
        // If entries have been removed since the count began, then only the ids that are above
        // every removed entry can still be counted, or be counted from.
        if now.removed() != self.stream.removed() {
            let lowest = now.above_trimmed().max(now.max_deleted);
            self.known = self.known.split_off(&lowest);
            self.wanted = self.wanted.split_off(&lowest);
            if page.from.id < lowest || page.towards < lowest {
                return;
            }
        }
        let reached = page.end(entries);
        self.known.insert(reached.id, reached.passed);
        self.entry_weight = entries.iter().map(Entry::weight).max().unwrap_or(0);
    }
}

impl Page {
    fn is_forwards(&self) -> bool {
        self.from.id < self.towards
    }

    /// In both directions, the range leaves out the lower id and includes the higher one.
    fn command(&self, key: &Name) -> Cmd {
        if self.is_forwards() {
            return range(key, self.from.id, self.towards, self.size);
        }
        let mut backwards = command(key, &["XREVRANGE"]);
        backwards.arg(self.from.id.to_string());
        backwards.arg(format!("({}", self.towards));
        backwards.arg("COUNT").arg(self.size);
        backwards
    }

    /// The id that the page has reached, and that id's figure.
    fn end(&self, entries: &[Entry]) -> Mark {
        let mut id = self.towards;
        let mut between = entries.len() as u64;
        // A full page may have stopped short of the wanted id.
        if let Some(last) = entries.get(self.size - 1) {
            id = last.id;
            // Going backwards, the last entry read is not one of those that come after its own id.
            if !self.is_forwards() {
                between -= 1;
            }
        }
        let passed = if self.is_forwards() {
            self.from.passed + between
        } else {
            self.from.passed.saturating_sub(between)
        };
        Mark { id, passed }
    }
}

/// Counts all that the tallies want. Several streams share each round trip, and together they ask
/// for only one page's worth of entries, so that the server is never held up.
pub fn count(asker: &mut Asker, tallies: &mut [Tally]) -> Result<(), ServerError> {
    loop {
        let unfinished: Vec<&mut Tally> = tallies
            .iter_mut()
            .filter(|tally| !tally.wanted.is_empty())
            .take(STREAMS_AT_ONCE)
            .collect();
        let share = unfinished.len();

        let mut questions = Questions::default();
        let mut asked = Vec::new();
        for tally in unfinished {
            if let Some(page) = tally.next_page(share) {
                let entries = questions.ask::<Vec<Entry>>(tally.key, page.command(tally.key));
                let counters = questions.ask(tally.key, stream_info(tally.key));
                asked.push((tally, page, entries, counters));
            } else {
                // Trims have removed every id that a count could start from.
                tally.wanted.clear();
            }
        }
        if share == 0 {
            return Ok(());
        }

        let mut answers = asker.send(&questions)?;
        for (tally, page, entries, counters) in asked {
            if let Some(entries) = answers.take(entries)?
                && let Some(counters) = answers.take(counters)?
            {
                tally.add_page(&page, &entries, counters);
                tally.collect_found();
            } else {
                // The stream has gone, or the server has refused to show it.
                tally.wanted.clear();
            }
        }
    }
}

/// Counts the entries held that are older than `id`. The result is 0 if a trim has meanwhile
/// removed the entry at `id`.
pub fn count_before(server: &mut Cluster, key: &Name, id: EntryId) -> Result<u64, ServerError> {
    let stream = counters(server, key)?;
    if !stream.reaches_back_to(id) {
        return Ok(0);
    }
    let mut tallies = [Tally::new(key, stream)];
    tallies[0].want(id, None);
    let mut asker = Asker::new(server);
    count(&mut asker, &mut tallies)?;
    if let Some(refusal) = asker.refused.remove(key) {
        return Err(refusal.into());
    }
    // `passed` also includes the removed entries, and the entry at `id` itself.
    let passed = tallies[0].passed(id).unwrap_or(0);
    Ok(passed.saturating_sub(stream.removed() + 1))
}
