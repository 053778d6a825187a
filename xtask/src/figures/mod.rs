//! The named values that pages quote, computed by the lesson libraries.
//!
//! Each lesson has a file here with one function, and a line in [`LESSONS`].

mod day;
mod entry;
mod flake;
mod limit;
mod plan;
mod real;

use std::collections::BTreeMap;
use std::fmt::Display;

/// The prefix of a lesson's names, and the function that computes their values.
pub type Lesson = (&'static str, fn() -> anyhow::Result<Figures>);

/// Every lesson's figures. `("day", day::figures)` answers marks such as `<!--=day.peak-->`.
#[rustfmt::skip]
pub const LESSONS: &[Lesson] = &[
    ("entry", entry::figures),
    ("day", day::figures),
    ("flake", flake::figures),
    ("real", real::figures),
    ("limit", limit::figures),
    ("plan", plan::figures),
];

/// One lesson's values, each written as a page shows it.
///
/// ```
/// let mut figures = xtask::figures::Figures::default();
/// figures.set("peak", lesson_io::thousands(88_920));
/// assert_eq!(figures.get("peak"), Some("88,920"));
/// ```
#[derive(Debug, Default)]
pub struct Figures(BTreeMap<String, String>);

impl Figures {
    /// Gives `value` a name. Leave out the lesson's prefix.
    ///
    /// # Panics
    ///
    /// If the name is taken.
    #[track_caller]
    pub fn set(&mut self, name: &str, value: impl Display) {
        let old = self.0.insert(name.to_owned(), value.to_string());
        assert!(old.is_none(), "two figures are called `{name}`");
    }

    /// The value called `name`.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}
