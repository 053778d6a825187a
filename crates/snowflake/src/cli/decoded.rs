//! A decoded id, as a record and as a drawing of its bits.

use std::fmt::{self, Write};

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use snowflake::{Field, Layout, Snowflake, Utc};

pub struct Decoded<'a> {
    pub id: Snowflake,
    pub layout: &'a Layout,
    pub low_fields: &'a [Field],
    /// An id from the future was probably made with another layout.
    pub future: bool,
}

impl Serialize for Decoded<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let timestamp_ms = self.layout.timestamp_ms(self.id);
        let mut record = serializer.serialize_struct("Decoded", 6 + self.low_fields.len())?;
        record.serialize_field("id", &self.id)?;
        record.serialize_field("layout", self.layout.name())?;
        record.serialize_field("timestamp_ms", &timestamp_ms)?;
        record.serialize_field("time", &format_args!("{}", Utc(timestamp_ms)))?;
        record.serialize_field("base62", self.id.to_base62().as_str())?;
        for field in self.low_fields {
            record.serialize_field(field.name(), &field.read(self.id))?;
        }
        record.serialize_field("future", &self.future)?;
        record.end()
    }
}

impl fmt::Display for Decoded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let timestamp_ms = self.layout.timestamp_ms(self.id);
        writeln!(f, "id      {}", self.id)?;
        writeln!(f, "base62  {}", self.id.to_base62())?;
        writeln!(f, "layout  {}", self.layout.name())?;
        writeln!(f, "time    {} ({timestamp_ms} ms)", Utc(timestamp_ms))?;
        if self.future {
            writeln!(
                f,
                "        That is in the future: the id may need another --layout."
            )?;
        }
        writeln!(f)?;

        let columns = self.columns();
        for row in 0..ROWS {
            let mut line = String::new();
            for column in &columns {
                let width = column.iter().map(|cell| cell.chars().count()).max();
                write!(line, "{:^1$} ", column[row], width.unwrap_or(0))?;
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// A field is drawn as its bits, a bracket, its name and its value.
const ROWS: usize = 4;

impl Decoded<'_> {
    fn columns(&self) -> Vec<[String; ROWS]> {
        let unused = match self.layout.unused_bits() {
            0 => None,
            1 => Some(column("sign", 1, 0)),
            bits => Some(column("unused", bits, 0)),
        };
        let fields = self.layout.fields();
        let fields = fields.map(|field| column(field.name(), field.bits(), field.read(self.id)));
        unused.into_iter().chain(fields).collect()
    }
}

fn column(name: &str, bits: u32, value: u64) -> [String; ROWS] {
    let width = bits as usize;
    let bracket = match width.checked_sub(2) {
        Some(inner) => format!("└{}┘", "─".repeat(inner)),
        None => "│".to_owned(),
    };
    [
        format!("{value:0width$b}"),
        bracket,
        name.to_owned(),
        value.to_string(),
    ]
}
