//! Working out from a table's first rows where its data starts, and what each column holds.

use std::borrow::Cow;

use lesson_io::input::Row;

use super::choose::choose;
use super::number::{DecimalMark, is_word};
use super::spacing::{EXPORT_COUNTS, looks_like_log};
use super::time::{TimeFormat, parse_clock};

/// The data must start within this many rows of the top of the file.
const MAX_TITLE_ROWS: usize = 100;

/// What each column holds, as far as the first rows show.
pub struct Layout {
    delimiter: u8,
    /// The columns' titles, or their numbers if the table has no header.
    pub titles: Vec<String>,
    /// The line of the header, or of the first row if there is no header.
    pub header_line: u64,
    time_column: usize,
    /// The column that has the time of day, if the time column has only the date.
    clock_column: Option<usize>,
    value_columns: Vec<usize>,
    /// The columns of words.
    pub label_columns: Vec<usize>,
    /// The first rows of data.
    sample: Vec<Row>,
}

impl Layout {
    /// Works out a table's layout from its first rows.
    ///
    /// Returns the index of the first row of data, and the layout. Returns `None` if these rows are
    /// not a table of times, which happens when they were split at the wrong delimiter.
    pub fn find(rows: &[Row], delimiter: u8) -> Option<(usize, Self)> {
        // One row with a time does not prove that the data has begun, because a title may contain a
        // date. So look for two consecutive rows that have a time in the same column.
        let mut start = rows
            .windows(2)
            .take(MAX_TITLE_ROWS)
            .position(have_time_in_same_column)?;
        let time_columns = time_columns(&rows[start]);
        // A row may have several times: InfluxDB repeats the query's start and end in every row.
        // We want the column whose time changes from row to row, so take the one that repeats least.
        let time_column = time_columns
            .iter()
            .copied()
            .min_by_key(|&column| count_repeats(&rows[start..], column))?;
        // If the first row of data has a bad time, such as `2026-07-32`, the search above skipped
        // that row, and we would mistake it for the header. Move `start` back over such rows, so
        // that they get an error later.
        let is_data = |row: &Row| row.width() > 1 && starts_with_digit(&row.cell(time_column));
        while start > 0 && is_data(&rows[start - 1]) {
            start -= 1;
        }

        let (above, data) = rows.split_at(start);
        let header = above.last().filter(|row| can_be_header(row));
        let mut layout = Self {
            delimiter,
            titles: Vec::new(),
            // If there is no header, messages point to the first row of data.
            header_line: header.unwrap_or(&data[0]).line(),
            time_column,
            clock_column: None,
            value_columns: Vec::new(),
            label_columns: Vec::new(),
            sample: data.to_vec(),
        };
        // Spreadsheets often have the time of day in its own column, after the date.
        if parse_clock(&data[0].cell(time_column + 1)).is_some() {
            layout.clock_column = Some(time_column + 1);
        }
        layout.read_columns(header, &time_columns);
        Some((start, layout))
    }

    /// Records each column's title. Also decides, for each column that does not hold a time, whether
    /// it holds values (numbers) or labels (words).
    fn read_columns(&mut self, header: Option<&Row>, time_columns: &[usize]) {
        let width = header.unwrap_or(&self.sample[0]).width();
        for column in 0..width {
            self.titles.push(match header {
                Some(header) => header.cell(column).into_owned(),
                // With no header, the columns are called `1`, `2` and so on.
                None => (column + 1).to_string(),
            });
            let is_unused = match header {
                // Python's pandas library writes row numbers in a column with no title.
                Some(header) => header.bytes(column).is_empty(),
                // A delimiter at the end of every line makes an empty column.
                None => self.sample.iter().all(|row| row.bytes(column).is_empty()),
            };
            if is_unused || time_columns.contains(&column) || self.clock_column == Some(column) {
                continue;
            }
            let first_two_rows = &self.sample[..2];
            if first_two_rows.iter().all(|row| is_word(&row.cell(column))) {
                self.label_columns.push(column);
            } else {
                self.value_columns.push(column);
            }
        }
    }

    /// Finds the column that holds the series which the user asked for, and the label of the series'
    /// rows if only some rows belong to it. `wanted` is the name given with `--column`, if any.
    ///
    /// The name may be a column's title, such as `api` in the header `time,api,web`. Or it may be a
    /// label that marks some of the rows, such as `api` in the row `17:00,api,745`.
    pub fn select<'a>(&self, wanted: Option<&'a str>) -> Result<(usize, Option<&'a str>), String> {
        // First try for a whole column. If all else fails too, the user sees this attempt's error.
        let column_error = match self.choose_column(wanted) {
            Ok(column) => return Ok((column, None)),
            Err(error) => error,
        };
        // A name that is not a column's title must be a label, so the table has to have labels.
        if wanted.is_some() && self.label_columns.is_empty() {
            return Err(column_error);
        }
        // The user has not named a column, so we must pick the column of values ourselves.
        let value_column = match self.value_columns[..] {
            [only_column] => only_column,
            // InfluxDB writes several columns of numbers, and always calls the right one `_value`.
            _ => self
                .choose_column(Some("_value"))
                .map_err(|_| column_error)?,
        };
        Ok((value_column, wanted))
    }

    /// Finds the column of values that has this title. If `title` is `None`, the table must have
    /// just one column of values.
    fn choose_column(&self, title: Option<&str>) -> Result<usize, String> {
        // `choose` takes a list of names for each candidate. A column has just one name: its title.
        let candidates: Vec<Vec<String>> = self
            .value_columns
            .iter()
            .map(|&column| vec![self.titles[column].clone()])
            .collect();
        let chosen = choose(&candidates, title, "column")?;
        Ok(self.value_columns[chosen])
    }

    /// The text of a row's date and time of day, even if they are in two columns.
    pub fn time_text<'a>(&self, row: &'a Row) -> Cow<'a, str> {
        let time = row.cell(self.time_column);
        match self.clock_column {
            Some(clock_column) => time + " " + row.cell(clock_column),
            None => time,
        }
    }

    /// Whether the table seems to be a log with one row for each request. The rows of a log come at
    /// random times, and not at a regular step.
    pub fn is_log(&self) -> bool {
        let formats = TimeFormat::all_that_read(&self.time_text(&self.sample[0]));
        let Some(format) = formats.first() else {
            return false;
        };
        let times = self
            .sample
            .iter()
            .filter_map(|row| format.parse(&self.time_text(row)));
        looks_like_log(times)
    }

    /// Whether a column's numbers have a decimal point or a decimal comma. Returns `None` if we
    /// cannot tell.
    pub fn decimal_mark(&self, column: usize) -> Option<DecimalMark> {
        for row in &self.sample {
            if let Some(mark) = DecimalMark::shown_by(&row.cell(column)) {
                return Some(mark);
            }
        }
        // Spreadsheets use semicolons in countries that have a decimal comma. In such a file
        // `12,990` may well be about 13, so we must not assume a decimal point.
        if self.delimiter == b';' {
            None
        } else {
            Some(DecimalMark::Point)
        }
    }
}

/// Recognises two kinds of table that people often export but that we cannot use, and returns
/// advice for the user. Returns `None` for any other rows.
pub fn explain_no_layout(rows: &[Row]) -> Option<&'static str> {
    // We need a row of data. The last row is the least likely to be a title or a header.
    let row = rows.last()?;
    let has_date = !time_columns(row).is_empty();
    let has_clock = (0..row.width()).any(|column| parse_clock(&row.cell(column)).is_some());
    if has_date && row.width() == 1 {
        // The table has times, and nothing else.
        Some(EXPORT_COUNTS)
    } else if has_clock && !has_date {
        Some(
            "its times of day have no date that can be read: export times like \
             `2026-07-31 17:00`. In Kibana, add the date to the advanced setting dateFormat:scaled",
        )
    } else {
        None
    }
}

/// The columns in which this row has a time.
fn time_columns(row: &Row) -> Vec<usize> {
    let mut dates = Vec::new();
    let mut large_numbers = Vec::new();
    for column in 0..row.width() {
        match TimeFormat::all_that_read(&row.cell(column)).first() {
            Some(TimeFormat::Epoch) => large_numbers.push(column),
            Some(_) => dates.push(column),
            None => {}
        }
    }
    if !dates.is_empty() {
        return dates;
    }
    // A large count looks just like a number of seconds since 1970. So we treat a number as a time
    // only if the row has no date. If there are several large numbers, the first is the time.
    large_numbers.truncate(1);
    large_numbers
}

/// Whether two rows both look like data. Each row must have at least two cells, and the leftmost
/// cell that holds a time must be in the same column in both rows.
fn have_time_in_same_column(pair: &[Row]) -> bool {
    if pair[0].width() < 2 || pair[1].width() < 2 {
        return false;
    }
    let upper = time_columns(&pair[0]);
    let lower = time_columns(&pair[1]);
    !upper.is_empty() && !lower.is_empty() && upper[0] == lower[0]
}

/// Whether the row just above the data can be the header. A row with only one cell is a title, and
/// the line `sep=,` only tells Excel the delimiter, so neither of them is a header.
fn can_be_header(row: &Row) -> bool {
    row.width() > 1 && !row.bytes(0).starts_with(b"sep=")
}

/// How many rows have the same cell in this column as the row before.
fn count_repeats(rows: &[Row], column: usize) -> usize {
    rows.windows(2)
        .filter(|pair| pair[0].bytes(column) == pair[1].bytes(column))
        .count()
}

pub fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}
