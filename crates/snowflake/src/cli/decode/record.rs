//! A decoded id, for a program and for a person.

use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};
use snowflake::{Layout, Notation, Pasted, Utc};

use super::drawing::draw;
use super::note::note;

/// A decoded id. `Display` shows it to a person, and `Serialize` writes it as JSON or CSV.
pub struct Record {
    pub pasted: Pasted,
    pub layout: Layout,
    /// Whether `--layout` chose the layout.
    pub is_layout_given: bool,
    pub is_csv: bool,
    /// An id whose time is later than this is reported as being in the future.
    pub latest_ms: u64,
}

impl Record {
    /// Whether we had to guess the layout, because neither `--layout` nor the pasted text named
    /// one.
    fn is_guess(&self) -> bool {
        !self.is_layout_given && self.pasted.layout().is_none()
    }

    /// The three letters of a branded id.
    fn brand(&self) -> Option<&str> {
        match &self.pasted.notation {
            Notation::Branded(namespace) => Some(namespace.as_str()),
            _ => None,
        }
    }

    /// The named layouts in which the id has a believable time.
    fn plausible_layouts(&self) -> impl Iterator<Item = &Layout> {
        Layout::NAMED
            .iter()
            .filter(|layout| layout.is_plausible(self.pasted.id, self.latest_ms))
    }

    /// The time that the id holds, if it has this layout.
    fn time_in(&self, layout: &Layout) -> Utc {
        Utc(layout.timestamp_ms(self.pasted.id))
    }

    /// Writes a table for an id whose layout is unknown. Each row shows the time and the fields
    /// that the id would have in one plausible layout.
    fn write_plausible_layouts(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.plausible_layouts().count() == 0 {
            return writeln!(
                f,
                "layout  unknown, and none gives a plausible time: choose with --layout"
            );
        }
        writeln!(
            f,
            "layout  unknown, since an id does not record it: choose with --layout\n"
        )?;
        writeln!(f, "if it is      time                      fields")?;
        for layout in self.plausible_layouts() {
            write!(f, "{:<14}{}", layout.name(), self.time_in(layout))?;
            let mut separator = "  ";
            for field in layout.low_fields() {
                write!(
                    f,
                    "{separator}{} {}",
                    field.name(),
                    field.read(self.pasted.id)
                )?;
                separator = ", ";
            }
            writeln!(f)?;
        }
        Ok(())
    }

    /// Writes the time of an id whose layout is known, and a drawing of its bits.
    fn write_known_layout(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let timestamp_ms = self.layout.timestamp_ms(self.pasted.id);
        writeln!(f, "layout  {}", self.layout.name())?;
        writeln!(f, "time    {} ({timestamp_ms} ms)", Utc(timestamp_ms))?;
        if timestamp_ms > self.latest_ms {
            writeln!(
                f,
                "        That is in the future: the id may need another --layout."
            )?;
        }
        writeln!(f)?;
        draw(f, self.pasted.id, &self.layout)
    }
}

// This is written by hand, since the names of the fields depend on the layout.
impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let id = self.pasted.id;
        let layout = &self.layout;
        let timestamp_ms = layout.timestamp_ms(id);
        // The second argument should be the number of fields, but ours depends on the layout. Any
        // number except 0 works for JSON and CSV, so we pass 1.
        let mut record = serializer.serialize_struct("Record", 1)?;
        record.serialize_field("id", &id)?;
        record.serialize_field("layout", layout.name())?;
        record.serialize_field("timestamp_ms", &timestamp_ms)?;
        record.serialize_field("time", &Utc(timestamp_ms))?;
        record.serialize_field("base62", id.to_base62().as_str())?;
        // All rows of a CSV file must have the same columns. Without `--layout`, each row may have
        // a different layout. So write `node` and `sequence`, which every layout has, instead of
        // fields such as Discord's `worker`.
        if self.is_csv && !self.is_layout_given {
            record.serialize_field("node", &layout.node(id))?;
            record.serialize_field("sequence", &layout.sequence(id))?;
        } else {
            for field in layout.low_fields() {
                record.serialize_field(field.name(), &field.read(id))?;
            }
        }
        record.serialize_field("future", &(timestamp_ms > self.latest_ms))?;
        record.serialize_field("brand", &self.brand())?;
        record.serialize_field("note", &note(&self.pasted, layout))?;
        // If the layout is only a guess, also list the id's time in every plausible layout.
        record.serialize_field("guess", &self.is_guess())?;
        let plausible = self.is_guess().then_some(PlausibleTimes(self));
        record.serialize_field("plausible", &plausible)?;
        record.end()
    }
}

/// The time under each plausible layout: an object in JSON, and one cell in CSV.
struct PlausibleTimes<'a>(&'a Record);

impl Serialize for PlausibleTimes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let record = self.0;
        let times = record
            .plausible_layouts()
            .map(|layout| (layout.name(), record.time_in(layout)));
        if record.is_csv {
            let pairs: Vec<String> = times.map(|(name, time)| format!("{name}={time}")).collect();
            serializer.serialize_str(&pairs.join(" "))
        } else {
            serializer.collect_map(times)
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.pasted.id;
        writeln!(f, "id      {id}")?;
        if let Some(note) = note(&self.pasted, &self.layout) {
            writeln!(f, "note    {note}")?;
        }
        writeln!(f, "base62  {}", id.to_base62())?;
        if let Some(brand) = self.brand() {
            writeln!(f, "brand   {brand}")?;
        }
        if self.is_guess() {
            self.write_plausible_layouts(f)
        } else {
            self.write_known_layout(f)
        }
    }
}
