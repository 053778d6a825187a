//! The answer, as the program prints it.

use std::io::{self, Write};

use lesson_io::output::{csv_text, write_csv};
use lesson_io::{Table, decimal, thousands};
use serde::Serialize;

use crate::Answer;

/// The result of a search, ready to print. The names of the fields are the keys of `--format json`.
#[derive(Serialize)]
pub struct Report {
    nearest: Vec<Place>,
    examined: usize,
    /// The rows of the file that had no coordinates.
    skipped: usize,
}

#[derive(Serialize)]
struct Place {
    name: String,
    /// Rounded to the centimetre.
    metres: f64,
}

impl Report {
    pub fn new(answer: &Answer<'_, String>, skipped: usize) -> Self {
        let mut nearest = Vec::new();
        for found in &answer.nearest {
            nearest.push(Place {
                name: found.value.clone(),
                // Round to the nearest centimetre.
                metres: (found.metres * 100.0).round() / 100.0,
            });
        }
        Self {
            nearest,
            examined: answer.examined,
            skipped,
        }
    }

    pub fn print_table(&self, out: &mut impl Write, point_count: usize) -> io::Result<()> {
        let mut table = Table::new([("name", 24), ("metres", 12)]);
        for place in &self.nearest {
            // A line break or an escape code in a name would spoil the table.
            let name = place.name.replace(char::is_control, " ");
            table.row([name, decimal(place.metres, 0)]);
        }
        writeln!(
            out,
            "{table}\nexamined {} candidates, of {} points",
            thousands(self.examined),
            thousands(point_count)
        )
    }

    pub fn print_csv(&self, out: &mut impl Write) -> io::Result<()> {
        write_csv(out, |csv| {
            csv.write_record(["name", "metres"])?;
            for place in &self.nearest {
                csv.serialize((csv_text(&place.name), place.metres))?;
            }
            Ok(())
        })
    }
}
