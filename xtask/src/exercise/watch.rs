//! Checks an exercise whenever it is saved.

use std::convert::Infallible;
use std::io::Write;
use std::time::Duration;
use std::{fs, thread};

use anyhow::Result;
use exercises::ALL;

use crate::checkout::Checkout;

/// Reading so few small files costs next to nothing, and works with any editor and file system.
const POLL: Duration = Duration::from_millis(100);
const WAITING: &str = "\nWatching. Save any exercise to check it, or press Ctrl-C to stop.";

/// What each of the learner's files held when it was last looked at.
pub(super) struct Watcher<'a> {
    checkout: &'a Checkout,
    seen: Vec<Option<Vec<u8>>>,
}

impl<'a> Watcher<'a> {
    pub fn new(checkout: &'a Checkout) -> Self {
        let files = ALL
            .iter()
            .map(|exercise| checkout.path(&exercise.task_file()));
        let seen = files.map(|file| fs::read(file).ok()).collect();
        Self { checkout, seen }
    }

    pub fn forever(mut self, out: &mut impl Write) -> Result<Infallible> {
        writeln!(out, "{WAITING}")?;
        loop {
            thread::sleep(POLL);
            for (exercise, seen) in ALL.iter().zip(&mut self.seen) {
                // An editor may remove or empty the file for a moment while it saves.
                let text = fs::read(self.checkout.path(&exercise.task_file())).ok();
                if text.as_ref().is_some_and(|text| !text.is_empty()) && text != *seen {
                    *seen = text;
                    let (report, _) = super::check(self.checkout, Some(exercise))?;
                    writeln!(out, "\n{}\n\n{report}{WAITING}", "-".repeat(80))?;
                }
            }
        }
    }
}
