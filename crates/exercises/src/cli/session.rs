//! Finds the step that the learner is at, and reports on it.

use std::io::{self, Write};
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use exercises::{Course, Outcome, Project, Runner, Step};

use super::text;

/// How often `--watch` looks at the files. There are only a few files, so polling costs next to
/// nothing, and it works with any editor and file system.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const WATCHING: &str = "Watching. Save to check again, or press Ctrl-C.";
const CAUGHT_UP: &str = "\
Any unsolved step that this one builds on now holds our code.
`cargo xtask exercise list` shows which.";
const ALL_DONE: &str = "No step is left. You have reached the end of the path.";

pub struct Session<'a> {
    pub course: &'a Course,
    pub project: Project<'a>,
    pub runner: Runner<'a>,
}

/// The text that tells a learner about a check, and the outcome of that check.
pub struct Report {
    pub text: String,
    pub outcome: Outcome,
}

impl<'a> Session<'a> {
    pub fn check(&mut self, step: &Step) -> Result<Outcome> {
        self.project.check(step, &mut self.runner)
    }

    /// When the learner last saved any program.
    fn last_save(&self) -> Option<SystemTime> {
        self.course
            .files()
            .iter()
            .filter_map(|name| self.project.saved_at(name))
            .max()
    }

    /// The step that the learner is at: the first that is not done. The search starts at the file
    /// that was saved last, and goes on from step 1 when it reaches the end of the path.
    pub fn current(&mut self) -> Result<Option<&'a Step>> {
        let steps = &self.course.steps;
        let last_save = self.last_save();
        // Find the first step that uses the file which was saved last. If the learner has no file
        // yet, both times are `None`, so the search starts at step 1.
        let start = steps
            .iter()
            .position(|step| {
                step.files()
                    .any(|name| self.project.saved_at(name) == last_save)
            })
            .unwrap_or(0);
        for step in steps[start..].iter().chain(&steps[..start]) {
            if !self.check(step)?.is_done() {
                return Ok(Some(step));
            }
        }
        Ok(None)
    }

    pub fn named_or_current(&mut self, name: Option<String>) -> Result<&'a Step> {
        match name {
            Some(name) => self.course.find(&name),
            None => self.current()?.context(ALL_DONE),
        }
    }

    /// Reports on the chosen step, or else on the step that the learner is at.
    pub fn report(&mut self, chosen: Option<&Step>) -> Result<Report> {
        if let Some(step) = chosen {
            return self.report_on(step);
        }
        let Some(step) = self.current()? else {
            let last_step = self.course.steps.len();
            return Ok(Report {
                text: self.explain_if_solved(last_step)? + ALL_DONE + "\n",
                // `Solved` holds a test's output. This report is about no single test, so the
                // output is empty.
                outcome: Outcome::Solved(String::new()),
            });
        };
        let mut report = self.report_on(step)?;
        // A learner who has not begun this step has most likely just solved the one before it.
        if report.outcome == Outcome::NotStarted {
            report.text = self.explain_if_solved(step.number - 1)? + &report.text;
        }
        Ok(report)
    }

    /// Makes a step's file if it is missing, checks the step, and says what to do next.
    pub fn report_on(&mut self, step: &Step) -> Result<Report> {
        let mut text = text::heading(step, &self.project.path(&step.program));
        if let Some(old_file) = self.project.file_to_carry_over(&step.program) {
            text += &text::carried_over(&old_file);
        }
        let copies = self.project.create(step)?;
        text += &text::copied("This step needs `pub` in your earlier files", &copies);
        text += "\n";

        for &number in &step.needs {
            // Steps are numbered from 1, but the list is indexed from 0.
            let outcome = self.check(&self.course.steps[number - 1])?;
            // An unfinished earlier step blocks this one. A compile error is the exception: it may
            // be anywhere in the file, so the earlier step may not be at fault.
            if !outcome.is_done() && !matches!(outcome, Outcome::DoesNotCompile(_)) {
                text += &text::blocked(step.number, number);
                return Ok(Report { text, outcome });
            }
        }
        let outcome = self.check(step)?;
        text += &text::outcome(self.course, step, &outcome);
        if outcome.is_done() {
            text += "\nNext: cargo xtask exercise\n";
        }
        Ok(Report { text, outcome })
    }

    /// The explanation of the step with this number if the learner has solved it, or else nothing.
    fn explain_if_solved(&mut self, number: usize) -> Result<String> {
        if let Some(step) = self.course.steps.iter().find(|step| step.number == number) {
            let outcome = self.check(step)?;
            if let Outcome::Solved(_) = outcome {
                let explanation = text::outcome(self.course, step, &outcome);
                return Ok(format!("Step {number}: {}\n\n{explanation}\n", step.title));
            }
        }
        Ok(String::new())
    }

    /// Fills in our code for the steps that `step` builds on, and reports on `step`.
    pub fn catch_up(&mut self, step: &Step) -> Result<String> {
        let copies = self.project.catch_up(step, &mut self.runner)?;
        let notice = text::copied("Code that you had begun has changed", &copies);
        let report = self.report_on(step)?.text;
        Ok(format!("{CAUGHT_UP}\n{notice}\n{report}"))
    }

    /// Starts these programs again, and says where the learner's files are kept.
    pub fn reset(&self, programs: &[&String]) -> Result<String> {
        let mut copies = Vec::new();
        // The search for the current step starts at the file that was saved last. So we reset the
        // first program last.
        for program in programs.iter().rev() {
            copies.extend(self.project.reset(program)?);
        }
        if copies.is_empty() {
            return Ok("You have not begun, so there is nothing to start again.\n".to_owned());
        }
        Ok(text::copied("You can start again", &copies))
    }

    /// Reports after every save, and returns only on an error. Once the chosen step is solved, it
    /// goes on to the following steps.
    pub fn watch(&mut self, mut chosen: Option<&Step>) -> Result<ExitCode> {
        let mut last_text = String::new();
        loop {
            // The time is noted before the check, so that a save during the check is not missed.
            let save_before_check = self.last_save();
            let Report { text, outcome } = self.report(chosen)?;
            // `report` creates a step's file if it is missing, and that looks like a save. The
            // check that follows would print the same task again, so we skip that report.
            let is_repeated_task = outcome == Outcome::NotStarted && text == last_text;
            if !is_repeated_task {
                writeln!(io::stdout(), "{text}\n{WATCHING}\n{}", "-".repeat(80))?;
            }
            last_text = text;
            if outcome.is_done() {
                chosen = None;
            }

            while self.last_save() == save_before_check {
                thread::sleep(POLL_INTERVAL);
            }
            // An editor may empty or remove a file for a moment while it saves, so let it finish.
            thread::sleep(POLL_INTERVAL);
        }
    }
}
