//! A copy of the course in memory, to which the fixes that failures carry are applied.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::iter;

use anyhow::{Result, bail, ensure};

use super::failure::{Failure, Fix};
use super::job::Job;
use super::options::Options;
use super::report::Report;
use super::{programs, text};
use crate::checkout::extension;
use crate::course::Course;
use crate::page::Spanned;
use crate::text::{Edit, apply_edits};

/// How often blessing goes round, before it concludes that the fixes will never settle.
const MAX_ROUNDS: usize = 5;

pub(super) struct Draft<'a> {
    original: &'a Course,
    options: &'a Options,
    /// The course with the fixes so far.
    pub course: Course,
    /// The new text of each file that has changed.
    changed_files: BTreeMap<String, String>,
}

impl<'a> Draft<'a> {
    pub fn new(original: &'a Course, options: &'a Options) -> Self {
        Self {
            original,
            options,
            course: original.clone(),
            changed_files: BTreeMap::new(),
        }
    }

    fn job(&self) -> Result<Job<'_>> {
        Job::new(&self.course, self.options)
    }

    /// Runs the programs, and stores their outputs as the draft's snapshots and charts. Returns
    /// every failure that was found, including the ones that this has just fixed.
    pub fn refresh_outputs(&mut self) -> Result<Vec<Failure>> {
        let failures = programs::check(&self.job()?)?;
        self.apply_fixes(&failures);
        Ok(failures)
    }

    /// Applies every automatic fix to the draft. Returns the failures from running the programs
    /// that have no such fix.
    pub fn bless(&mut self) -> Result<Vec<Failure>> {
        // A command's argument may be computed from another command's output, with `arg=`. So
        // blessing can change a command, and then the commands must be run again.
        for _ in 0..MAX_ROUNDS {
            let commands_that_ran = self.command_lines();
            let mut failures = self.refresh_outputs()?;
            if let Some(failure) = failures.iter().find(|failure| failure.forbids_blessing()) {
                bail!("{}", failure.message);
            }
            self.bless_text()?;
            if self.command_lines() == commands_that_ran {
                failures.retain(|failure| !failure.has_fix());
                return Ok(failures);
            }
            // A command has changed, so the charts from this round may be out of date. Forget them,
            // and keep only the pages and snapshots. The next round adds back each chart that
            // differs from its file on disk.
            self.changed_files
                .retain(|file, _| matches!(extension(file), "md" | "snap"));
        }
        bail!("the commands keep changing: an `arg=` must not depend on its own command's output")
    }

    /// Fixes the pages' blocks and figures.
    fn bless_text(&mut self) -> Result<()> {
        // One fix may make another necessary. For example, correcting a figure on the left of an
        // equation changes the result on the right.
        for _ in 0..MAX_ROUNDS {
            let failures = text::check(&self.job()?)?;
            if !failures.iter().any(Failure::has_fix) {
                break;
            }
            self.apply_fixes(&failures);
        }
        Ok(())
    }

    /// Checks the draft's text, and reports what fails there together with the earlier `failures`.
    pub fn report(&self, mut failures: Vec<Failure>) -> Result<Report> {
        let job = self.job()?;
        failures.extend(text::check(&job)?);
        Ok(Report::new(&job, failures))
    }

    fn command_lines(&self) -> Vec<String> {
        let commands = self.course.commands();
        commands.map(|shown| shown.command.clone()).collect()
    }

    fn apply_fixes(&mut self, failures: &[Failure]) {
        let mut edits_by_page: BTreeMap<&str, Vec<Edit>> = BTreeMap::new();
        for failure in failures {
            match failure.fix.clone() {
                Some(Fix::EditPage(edit)) => {
                    edits_by_page.entry(&failure.file).or_default().push(edit);
                }
                Some(Fix::WriteFile { file, text }) => self.change_file(&file, text),
                None => {}
            }
        }
        for (file, edits) in edits_by_page {
            if let Some(page) = self.course.page(file) {
                self.change_file(file, apply_edits(&page.text, edits));
            }
        }
    }

    fn change_file(&mut self, file: &str, text: String) {
        self.course.update(file, &text);
        self.changed_files.insert(file.to_owned(), text);
    }

    /// Writes the files that changed. It fails if someone has edited one of the pages meanwhile.
    pub fn save(&self) -> Result<()> {
        let checkout = &self.course.checkout;
        // Every page is checked before any is written. A page that was written by a run that then
        // failed would never be listed for the author to reread.
        for file in self.changed_files.keys() {
            if let Some(page) = self.original.page(file) {
                let is_untouched = checkout.read(file)? == page.text;
                ensure!(is_untouched, "{file} changed meanwhile: run this again");
            }
        }
        for (file, text) in &self.changed_files {
            checkout.write(file, text)?;
        }
        Ok(())
    }

    /// Lists each page that blessing changed, with the changed sentences, for the author to reread.
    pub fn list_changes(&self) -> Result<String> {
        let mut list = String::new();
        if !self.changed_files.is_empty() {
            let count = self.changed_files.len();
            writeln!(
                list,
                "Files blessed: {count}. Reread each sentence that has changed."
            )?;
        }
        // Blessing neither adds nor removes a page, so the two lists are in the same order.
        for (old, new) in iter::zip(&self.original.pages, &self.course.pages) {
            if old.text == new.text {
                continue;
            }
            writeln!(list, "blessed {}", new.file)?;
            let old_sentences = old.sentences();
            for Spanned { span, text } in new.sentences() {
                // A table's cell that holds only a figure has no wording to reread, so it is not
                // listed.
                let has_words = text.contains(char::is_alphabetic);
                if has_words && old_sentences.iter().all(|old| old.text != text) {
                    writeln!(list, "    {}:{}: {text}", new.file, new.line(span.start))?;
                }
            }
        }
        Ok(list)
    }
}
