//! Plain-text tables whose columns widen rather than run together.

use std::fmt;

use unicode_width::UnicodeWidthStr;

/// A table with labels on the left and every other column aligned to the right.
///
/// Each column has a least width, which includes the gap before it, and grows when a cell
/// needs more. Widths are counted in terminal cells, so text in any script lines up.
///
/// ```
/// let mut table = lesson_io::Table::new([("group", 8), ("unread", 8)]);
/// table.row(["図書館", "2,520"]);
/// assert_eq!(table.to_string(), "group     unread\n図書館     2,520\n");
/// ```
#[derive(Debug, Clone)]
pub struct Table {
    widths: Vec<usize>,
    header: Vec<String>,
    header_shift: usize,
    rows: Vec<Vec<String>>,
}

/// The spaces before a cell that made its column grow.
const GAP: usize = 2;

impl Table {
    /// Starts a table from each column's title and least width.
    pub fn new<'a>(columns: impl IntoIterator<Item = (&'a str, usize)>) -> Self {
        let (header, widths) = columns
            .into_iter()
            .map(|(title, least)| (title.to_owned(), least))
            .unzip();
        Self {
            widths,
            header,
            header_shift: 0,
            rows: Vec::new(),
        }
    }

    /// Makes the header's first cell one column narrower than the cells below it, as the
    /// documented outputs of lessons 1 and 2 have it.
    #[must_use]
    pub fn with_narrow_header(mut self) -> Self {
        self.header_shift = 1;
        self
    }

    /// Adds a row, with one cell for each column.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows
            .push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    fn column_width(&self, column: usize) -> usize {
        let cells = self.rows.iter().filter_map(|row| row.get(column));
        let title = self.header[column].width();
        let widest = cells.map(|cell| cell.width()).max().unwrap_or(0);
        let least = self.widths[column];
        if column == 0 {
            least.max(widest).max(title + self.header_shift)
        } else if widest.max(title) < least {
            least
        } else {
            widest.max(title) + GAP
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths: Vec<usize> = (0..self.widths.len())
            .map(|column| self.column_width(column))
            .collect();
        writeln!(f, "{}", line(&self.header, &widths, self.header_shift))?;
        self.rows
            .iter()
            .try_for_each(|row| writeln!(f, "{}", line(row, &widths, 0)))
    }
}

fn line(cells: &[String], widths: &[usize], shift: usize) -> String {
    let mut line = String::new();
    for (column, (cell, width)) in cells.iter().zip(widths).enumerate() {
        let padding = width - cell.width();
        if column == 0 {
            line.extend([cell, " ".repeat(padding - shift).as_str()]);
        } else {
            line.extend([" ".repeat(padding).as_str(), cell]);
        }
    }
    line.trim_end().to_owned()
}
