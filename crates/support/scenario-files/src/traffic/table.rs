//! Tables of traffic, as databases, dashboards and spreadsheets write them.

use std::io::Read;
use std::path::Path;

use lesson_io::input::{FileError, TableReader};

use super::labels::Labels;
use super::layout::{Layout, explain_no_layout, starts_with_digit};
use super::number::NumberReader;
use super::point::{RawSeries, Values};
use super::spacing::EXPORT_COUNTS;
use super::time_column::TimeReader;

const EXPECTED: &str = "at least two rows of a time and a value, such as `2026-07-31 17:00:00,745`";

const EXTRA_CELLS: &str =
    "it has more cells than the first row: a number with a comma needs quotes";

/// A table may end in this many rows that have no time, such as `Total` or `(4 rows)`.
const MAX_FOOTER_ROWS: usize = 10;

/// Reads one series from a table. `wanted` is the title of its column, or the label of its rows.
pub fn read(
    file: impl Read,
    path: &Path,
    values: Values,
    wanted: Option<&str>,
) -> Result<RawSeries, FileError> {
    let (mut table, layout) = open(file, path)?;
    // An error about the choice of series points to the header's line.
    let header_error = |mut cause| {
        // Choosing another column would not help with a log, since no column counts its requests.
        if layout.is_log() {
            cause = format!("{cause}. Also, {EXPORT_COUNTS}");
        }
        FileError::new(path, Some(layout.header_line), cause)
    };
    let (value_column, label) = layout.select(wanted).map_err(header_error)?;

    let mut times = TimeReader::default();
    let mut numbers = NumberReader::new(values, layout.decimal_mark(value_column));
    let mut labels = Labels::new(&layout.label_columns, label);
    // A row such as `Total,745` has no time. It is fine at the end of the table, and an error
    // anywhere else. So its error is held back, and only reported if more data follows.
    let mut held_errors = Vec::new();

    while let Some(row) = table.next_row()? {
        let row_error = |cause| FileError::new(path, Some(row.line()), cause);
        let time = layout.time_text(row);
        if let Err(cause) = times.read(&time, row.line()) {
            let is_comment = row.bytes(0).starts_with(b"#");
            if is_comment {
                continue;
            }
            held_errors.push(row_error(cause));
            // A footer is a few rows that start with text. If the cell starts with a digit, it is
            // more likely a mistyped time. In that case we stop, and report the earliest error.
            let may_be_footer = !starts_with_digit(&time) && held_errors.len() <= MAX_FOOTER_ROWS;
            if !may_be_footer {
                return Err(held_errors.remove(0));
            }
            continue;
        }
        // This row is data, so any earlier rows without a time were not a footer after all.
        if !held_errors.is_empty() {
            return Err(held_errors.remove(0));
        }
        // In a comma-separated table, `12,990` with no quotes becomes two cells, and would be read as 12.
        if (layout.titles.len()..row.width()).any(|column| !row.bytes(column).is_empty()) {
            return Err(row_error(EXTRA_CELLS.to_owned()));
        }
        if !labels.accept(row) {
            continue;
        }
        let cell = row.cell(value_column);
        // A missing value, such as an empty cell, gives `None`, and the row is skipped.
        if let Some(value) = numbers.read(&cell).map_err(row_error)? {
            times.add_point(value);
        }
    }

    let mut points = times.finish().map_err(|problem| problem.in_file(path))?;
    labels.check_one_series(&mut points).map_err(header_error)?;
    Ok(RawSeries {
        points,
        time_is_end_of_step: false,
        remark: numbers.remark,
    })
}

/// Finds the table's delimiter and layout.
fn open<R: Read>(file: R, path: &Path) -> Result<(TableReader<R>, Layout), FileError> {
    // `with_layout` calls the closure for each delimiter, until one gives a layout. If none does, its
    // error is vague. So the closure also looks for a more exact explanation, and keeps the first
    // one that it finds.
    let mut explanation = None;
    let opened = TableReader::with_layout(file, path, EXPECTED, |rows, delimiter| {
        explanation = explanation.or(explain_no_layout(rows));
        Layout::find(rows, delimiter)
    });
    opened.map_err(|error| match explanation {
        Some(explanation) => FileError::new(path, None, explanation),
        None => error,
    })
}
