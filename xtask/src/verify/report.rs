//! What `verify` tells you.

use std::fmt;

use anyhow::{Result, ensure};

use super::failure::Failure;
use super::job::Job;
use super::options::Options;
use super::summary::summary;

/// What was checked and what failed. `Display` gives the text for a terminal.
#[derive(Debug)]
pub struct Report {
    /// What blessing changed, as lines of text.
    pub(super) changes: String,
    failures: Vec<Failure>,
    /// What to say if nothing failed.
    summary: String,
    /// The command that repeats this run.
    command: String,
}

impl Report {
    pub(super) fn new(job: &Job<'_>, mut failures: Vec<Failure>) -> Self {
        failures.sort_by_key(|failure| (failure.file.clone(), failure.line));
        let mut words = vec!["cargo xtask verify".to_owned()];
        words.extend(job.options.pages.clone());
        if let Some(server) = &job.options.server {
            words.push(format!("--server {}", server.display()));
        }
        if job.options.timeout != Options::for_pages(&[]).timeout {
            words.push(format!("--timeout {}s", job.options.timeout.as_secs_f64()));
        }
        Self {
            changes: String::new(),
            failures,
            summary: summary(job),
            command: words.join(" "),
        }
    }

    /// Whether everything that was checked is true.
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    /// How many checks failed, and what to run next.
    pub fn verdict(&self) -> String {
        let Self {
            failures, command, ..
        } = self;
        let fixable = failures.iter().filter(|failure| failure.has_fix()).count();
        let advice = if failures.iter().any(Failure::forbids_blessing) {
            "nothing can be blessed while a documented output differs".to_owned()
        } else if fixable > 0 {
            format!("if the code is right, `{command} --bless` fixes {fixable}")
        } else {
            format!("fix the cause, then run `{command}`")
        };
        match failures.len() {
            1 => format!("1 check failed: {advice}"),
            count => format!("{count} checks failed: {advice}"),
        }
    }

    pub(super) fn into_result(self) -> Result<()> {
        ensure!(self.passed(), "a page is false:\n{self}{}", self.verdict());
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.changes.is_empty() {
            writeln!(f, "{}", self.changes)?;
        }
        for failure in &self.failures {
            let message = failure.message.trim_end().replace('\n', "\n    ");
            writeln!(f, "{}:{}: {message}", failure.file, failure.line)?;
        }
        if self.passed() {
            writeln!(f, "{}", self.summary)?;
        }
        Ok(())
    }
}
