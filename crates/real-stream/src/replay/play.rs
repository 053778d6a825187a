//! The one loop that plays a row on any back end.

use std::ops::ControlFlow;

use daily_stream::{
    Arrivals, EntrySource, Group, Minute, Policy, PolicyRow, Report, Row, Scenario, TrimOrder,
};

use super::backend::{Backend, Reader};
use super::error::{ReplayError, Result};
use super::limits::READS_AT_ONCE;
use super::row::ReplayRow;
use crate::timeline::{ids_during, start_of};
use crate::trim::Trim;

/// While entries are added, progress is reported after this many.
const REPORT_EVERY: u64 = 256;

/// A function that is told how many entries have been played, and how many there are in all.
/// It can stop the replay.
pub type Progress<'a> = dyn FnMut(u64, u64) -> ControlFlow<()> + 'a;

/// Plays the rows of a scenario, one after another.
pub struct Player<'a> {
    scenario: &'a Scenario,
    pub arrivals: Arrivals,
    entries: EntrySource,
    /// The most entries that one read asks for.
    batch: u64,
    progress: &'a mut Progress<'a>,
    entries_played: u64,
    entries_to_play: u64,
}

impl<'a> Player<'a> {
    pub fn new(scenario: &'a Scenario, batch: u64, progress: &'a mut Progress<'a>) -> Self {
        let arrivals = scenario.arrivals();
        Self {
            scenario,
            entries: scenario.entries(),
            batch,
            progress,
            entries_played: 0,
            entries_to_play: arrivals.total() * scenario.rows().len() as u64,
            arrivals,
        }
    }

    /// Plays each row on a fresh stream, which `new_stream` makes.
    pub fn play_rows<B: Backend>(
        &mut self,
        new_stream: impl Fn() -> Result<B>,
    ) -> Result<Vec<ReplayRow>> {
        let models = Report::new(self.scenario).policies;
        let mut results = Vec::new();
        for (row, model) in self.scenario.rows().iter().zip(models) {
            let mut stream = new_stream()?;
            results.push(self.play_row(&mut stream, row, model)?);
        }
        Ok(results)
    }

    /// Plays one row from start to end. `model` is what lesson 2 predicts for the row, and the
    /// stream's memory is measured in the minute of the predicted peak.
    fn play_row(
        &mut self,
        stream: &mut impl Backend,
        row: &Row,
        model: PolicyRow,
    ) -> Result<ReplayRow> {
        stream.add_groups(&row.groups)?;
        let mut readers = Vec::new();
        for group in &row.groups {
            readers.push(Reader {
                group,
                batch: self.batch,
                allowance: 0,
                delivered: 0,
            });
        }

        // The copy keeps the model's label and bytes. All its counts are measured afresh below.
        let mut played = model.clone();
        played.peak_entries = 0;
        played.peak_minute = Minute(0);
        let mut real_bytes = 0;

        for now in self.arrivals.minutes() {
            self.play_minute(stream, row, &mut readers, now)?;
            let held = stream.length()?;
            played.end_entries = held;
            if held > played.peak_entries {
                played.peak_entries = held;
                played.peak_minute = now;
            }
            if now == model.peak_minute {
                real_bytes = stream.bytes()?;
            }
            self.report_progress()?;
        }

        // A server does not count losses. So each group now reads all that is left, and any entry
        // that it has still not been given is one that it missed.
        self.read(stream, &mut readers, |_group| u64::MAX)?;
        // A server replies in order, so waiting for one more reply reveals any earlier error.
        stream.length()?;
        for reader in readers {
            // A faulty stream could deliver too many. With `abs_diff` that shows up as a
            // disagreement with the model, where a subtraction would panic.
            let missed = self.arrivals.total().abs_diff(reader.delivered);
            played
                .missed_by_group
                .insert(reader.group.name().to_owned(), missed);
        }
        played.missed = played.missed_by_group.values().sum();
        Ok(ReplayRow {
            model,
            played,
            real_bytes,
        })
    }

    /// Appends a minute's entries, lets the groups read, and trims.
    fn play_minute(
        &mut self,
        stream: &mut impl Backend,
        row: &Row,
        readers: &mut [Reader],
        now: Minute,
    ) -> Result<()> {
        for (number, id) in ids_during(&self.arrivals, now) {
            stream.add(id, self.entries.fields(number))?;
            self.entries_played += 1;
            if self.entries_played.is_multiple_of(REPORT_EVERY) {
                self.report_progress()?;
            }
        }
        if row.trim == TrimOrder::BeforeRead {
            apply_policy(stream, row.policy, now)?;
        }
        self.read(stream, readers, |group| group.allowance(now))?;
        if row.trim == TrimOrder::AfterRead {
            apply_policy(stream, row.policy, now)?;
        }
        Ok(())
    }

    /// Lets each group read as many entries as `allowance_of` gives it, a few groups at a time.
    fn read(
        &mut self,
        stream: &mut impl Backend,
        readers: &mut [Reader],
        allowance_of: impl Fn(&Group) -> u64,
    ) -> Result<()> {
        for reader in readers.iter_mut() {
            reader.allowance = allowance_of(reader.group);
        }
        for few in readers.chunks_mut(READS_AT_ONCE) {
            while few.iter().any(|reader| reader.allowance > 0) {
                stream.read_batch(few)?;
                self.report_progress()?;
            }
        }
        Ok(())
    }

    /// Calls the progress function, and returns an error if that asks the replay to stop.
    fn report_progress(&mut self) -> Result<()> {
        match (self.progress)(self.entries_played, self.entries_to_play) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(ReplayError::Interrupted),
        }
    }
}

/// Trims the stream as one of lesson 2's policies would in this minute.
fn apply_policy(stream: &mut impl Backend, policy: Policy, now: Minute) -> Result<()> {
    let trim = match policy {
        Policy::None => return Ok(()),
        Policy::Length(length) => Trim::Length(length),
        Policy::Duration(age) => {
            let oldest_minute_kept = now.back(age.steps());
            Trim::MinId(start_of(oldest_minute_kept))
        }
        Policy::Safe => Trim::Safe,
        Policy::SafeCapped(cap) => Trim::SafeCapped(cap),
    };
    stream.apply_trim(trim)
}
