//! The words in a table's rows, which may say which series each row belongs to.

use lesson_io::input::Row;
use lesson_io::{NAMES_SHOWN, list_names, quote};

use super::choose::equal_ignoring_case;
use super::point::Point;
use super::spacing;

/// Picks out the rows of the wanted series, and notices if those rows still mix several series.
///
/// A row's label is the text of its cells that hold words, joined by spaces. In `api;17:00;745` the
/// label `api` names a series, but in `Monday;17:00;745` the label `Monday` does not.
#[derive(Default)]
pub struct Labels<'a> {
    /// The columns that hold words.
    columns: &'a [usize],
    /// The name of the series that the user asked for.
    wanted: Option<&'a str>,
    /// The first few different labels.
    seen: Vec<String>,
    /// The label of the last row that was accepted.
    previous: String,
    /// How many accepted rows had a different label from the row before.
    changes: usize,
}

impl<'a> Labels<'a> {
    pub fn new(columns: &'a [usize], wanted: Option<&'a str>) -> Self {
        Self {
            columns,
            wanted,
            ..Self::default()
        }
    }

    /// Says whether the row belongs to the wanted series. If it does, its label is recorded.
    pub fn accept(&mut self, row: &Row) -> bool {
        if self.columns.is_empty() {
            return true;
        }
        let words: Vec<_> = self
            .columns
            .iter()
            .map(|&column| row.cell(column))
            .collect();
        let label = words.join(" ");
        // The user may give the whole label, or any one of its cells.
        if let Some(wanted) = self.wanted
            && !equal_ignoring_case(&label, wanted)
            && !words.iter().any(|word| equal_ignoring_case(word, wanted))
        {
            return false;
        }
        // An error message lists at most `NAMES_SHOWN` labels. We keep one label more than that, so
        // that the message knows when to end its list with `…`.
        if self.seen.len() <= NAMES_SHOWN && !self.seen.contains(&label) {
            self.seen.push(label.clone());
        }
        if label != self.previous {
            self.changes += 1;
            self.previous = label;
        }
        true
    }

    /// Checks that the points of the accepted rows are one series. The check may sort `points`.
    pub fn check_one_series(&self, points: &mut [Point]) -> Result<(), String> {
        // `seen` holds the labels of the accepted rows. If it is empty, no row had the wanted label.
        if let Some(wanted) = self.wanted
            && self.seen.is_empty()
        {
            return Err(format!("no column or series is named {}", quote(wanted)));
        }
        if self.seen.len() <= 1 {
            return Ok(());
        }
        // Several labels do not always mean several series: a column may just hold the day of the
        // week. So we refuse the file only if a few labels alternate from row to row, as in
        // `a, b, a, b`, or if the rows cover some period of time twice.
        let half_the_rows = points.len() / 2;
        // The labels are few if a message could list them all, and each has two rows on average.
        let has_few_labels = self.seen.len() <= NAMES_SHOWN.min(half_the_rows);
        let labels_alternate = has_few_labels && self.changes > half_the_rows;
        if labels_alternate || spacing::sort_and_find_overlap(points) {
            return Err(format!(
                "it holds more than one series: export one, or choose with --column among {}",
                list_names(self.seen.iter().map(String::as_str))
            ));
        }
        Ok(())
    }
}
