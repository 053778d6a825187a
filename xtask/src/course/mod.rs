//! The pages, and all that they are checked against: snapshots, facts and the source.

mod definitions;
mod listing;
mod snapshot;
mod sources;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use crate::checkout::{Checkout, extension};
use crate::page::{Page, ShownCommand};
pub use definitions::BENCHMARKS;
pub(crate) use definitions::Definition;
pub(crate) use listing::listing;
pub use snapshot::{SNAPSHOTS, Snapshot, tidy};
use sources::Sources;

/// The course, read once.
#[derive(Debug, Clone)]
pub struct Course {
    /// Where the course is.
    pub checkout: Checkout,
    /// The README and every page under `lessons/`.
    pub pages: Vec<Page>,
    /// Each snapshot, by its file.
    pub(crate) snapshots: BTreeMap<String, Snapshot>,
    /// Each fact and formula, by its name.
    pub(crate) definitions: BTreeMap<String, Definition>,
    pub(crate) sources: Sources,
}

impl Course {
    /// Reads the course.
    pub fn read(checkout: &Checkout) -> Result<Self> {
        let mut course = Self {
            checkout: checkout.clone(),
            pages: Vec::new(),
            snapshots: BTreeMap::new(),
            definitions: BTreeMap::new(),
            sources: Sources::read(checkout)?,
        };
        for file in [checkout.pages()?, checkout.files_of(SNAPSHOTS, "snap")?].concat() {
            course.update(&file, &checkout.read(&file)?);
        }
        course.definitions = definitions::read(checkout, course.page(BENCHMARKS))?;
        Ok(course)
    }

    /// Replaces the page or the snapshot in `file` with `text`, in memory only. A new file is
    /// added.
    pub fn update(&mut self, file: &str, text: &str) {
        if extension(file) == "snap" {
            self.snapshots.insert(file.into(), Snapshot::parse(text));
        } else if extension(file) == "md" {
            let new = Page::parse(file, text);
            match self.pages.iter_mut().find(|page| page.file == file) {
                Some(old) => *old = new,
                None => self.pages.push(new),
            }
        }
    }

    /// The page in `file`.
    pub fn page(&self, file: &str) -> Option<&Page> {
        self.pages.iter().find(|page| page.file == file)
    }

    /// Every command that has a `run` mark.
    pub fn commands(&self) -> impl Iterator<Item = &ShownCommand> {
        self.pages.iter().flat_map(|page| &page.commands)
    }

    /// The snapshot of `shown`, if it has one that was made by the same command.
    pub fn snapshot(&self, shown: &ShownCommand) -> Option<&Snapshot> {
        self.snapshots
            .get(&Snapshot::file(&shown.mark.name))
            .filter(|snapshot| snapshot.command == shown.command)
    }

    /// The snapshot that `page` means by `name`. In lesson 2, `the-day` is short for `02-the-day`.
    pub fn snapshot_called(&self, page: &Page, name: &str) -> Result<&Snapshot> {
        let lesson_number = page.stem().split('-').next().unwrap_or_default();
        for full_name in [&format!("{lesson_number}-{name}"), name] {
            if let Some(shown) = self.commands().find(|shown| shown.mark.name == full_name) {
                return self
                    .snapshot(shown)
                    .with_context(|| format!("`{name}` has no snapshot yet"));
            }
        }
        bail!("no page runs `{name}`")
    }
}
