//! What the three widgets have in common.

use std::collections::BTreeMap;

use anyhow::Result;
use maud::html;

use crate::{bits, day, ids};

/// The text of a form's controls, by name. Numbers stay text until Rust parses them, because a
/// JavaScript number would round an id.
///
/// ```
/// use playground::{Values, Widget};
///
/// let values = Values::from([
///     ("id".into(), "55264149504028673".into()),
///     ("field".into(), "sequence".into()),
/// ]);
/// assert!(Widget::DecodeBits.draw(&values)?["summary"].contains("<b>1</b>"));
/// # Ok::<(), anyhow::Error>(())
/// ```
pub type Values = BTreeMap<String, String>;

/// The HTML for each slot, by the slot's name. A slot is an element of the form that shows a
/// result, such as `<div data-slot="summary">`.
pub type Slots = BTreeMap<&'static str, String>;

/// One of the book's widgets. A page asks for one with a mark such as `<!-- widget: entry-ids -->`.
/// See the [crate's documentation](crate) for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Widget {
    /// Lesson 1: clock readings become ids, and fields become bytes.
    EntryIds,
    /// Lesson 2: the day, under other assumptions.
    TheDay,
    /// Lesson 3: the fields of a Snowflake.
    DecodeBits,
}

impl Widget {
    /// The HTML of the widget's form: its controls at their starting values, and its empty slots.
    /// The form is hidden until the page's script has filled the slots.
    pub fn form(self) -> String {
        let (name, title, controls, slots) = match self {
            Self::EntryIds => ("entry-ids", "Entry ids", ids::controls(), ids::SLOTS),
            Self::TheDay => ("the-day", "The day", day::controls(), day::SLOTS),
            Self::DecodeBits => (
                "decode-bits",
                "Decode the bits",
                bits::controls(),
                bits::SLOTS,
            ),
        };
        let form = html! {
            form.widget data-widget=(name) aria-label=(title) autocomplete="off"
                spellcheck="false" autocapitalize="off" hidden {
                header {
                    span.badge { "Try it" }
                    strong { (title) }
                    button type="reset" { "Reset" }
                }
                div.controls { (controls) }
                p.error role="alert" {}
                div.results {
                    @for &slot in slots {
                        @if slot == "summary" || slot == "goals" {
                            // `aria-live` makes a screen reader announce each change. Only these
                            // two slots are short enough to be read aloud.
                            div data-slot=(slot) aria-live="polite" {}
                        } @else {
                            div data-slot=(slot) {}
                        }
                    }
                }
            }
        };
        form.into_string()
    }

    /// Fills the slots. A control that `values` leaves out has its starting value.
    ///
    /// # Errors
    ///
    /// If the lesson's program would refuse a value. The message is for the reader, and starts
    /// with the label of the control.
    pub fn draw(self, values: &Values) -> Result<Slots> {
        let drawn = match self {
            Self::EntryIds => ids::draw(values)?,
            Self::TheDay => day::draw(values)?,
            Self::DecodeBits => bits::draw(values)?,
        };
        let mut slots = Slots::new();
        for (name, html) in drawn {
            slots.insert(name, html.into_string());
        }
        Ok(slots)
    }
}
