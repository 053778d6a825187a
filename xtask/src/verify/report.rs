//! What `verify` tells you.

use std::fmt;

use lesson_io::Table;

use super::{Failure, Scope};
use crate::page::Claim;

/// The longest diff that is shown whole. A redrawn picture can differ in thousands of lines.
const DIFF_LINES: usize = 40;

/// What was checked and what failed. `Display` gives the text for a terminal.
#[derive(Debug)]
pub struct Report {
    checked: Table,
    documented: Vec<String>,
    not_run: Vec<String>,
    pub(super) blessed: Vec<String>,
    pub(super) failures: Vec<Failure>,
    /// The command that repeats this run.
    command: String,
}

impl Report {
    pub(super) fn new(
        scope: &Scope<'_>,
        documented: Vec<String>,
        mut failures: Vec<Failure>,
    ) -> Self {
        let titles = [
            "page", "commands", "listings", "figures", "pictures", "links",
        ];
        let mut checked = Table::new(titles.map(|title| (title, 0)));
        let mut not_run = Vec::new();
        for page in &scope.pages {
            let (mut commands, mut listings) = (0, 0);
            for block in &page.blocks {
                match &block.claim {
                    Some(Claim::Run(run)) if run.server && scope.options.server.is_none() => {
                        not_run.push(format!(
                            "{}:{} {}",
                            page.file,
                            page.line(block.body.start),
                            run.name
                        ));
                    }
                    Some(Claim::Run(_)) => commands += 1,
                    Some(Claim::Listing { .. }) => listings += 1,
                    Some(Claim::Given | Claim::Widget(_)) | None => {}
                }
            }
            let files = page.links.iter().filter_map(|link| page.file_of(link));
            let (pictures, links): (Vec<_>, Vec<_>) =
                files.partition(|file| file.starts_with(crate::pictures::FOLDER));
            let counts = [
                commands,
                listings,
                page.quotes.len(),
                pictures.len(),
                links.len(),
            ];
            checked.row(
                [page.file.clone()]
                    .into_iter()
                    .chain(counts.map(|count| count.to_string())),
            );
        }

        failures.sort_by(|a, b| (&a.file, a.line, &a.message).cmp(&(&b.file, b.line, &b.message)));
        // Blocks that share a snapshot each find it stale.
        failures.dedup_by(|a, b| (&a.file, a.line, &a.message) == (&b.file, b.line, &b.message));

        let mut command = vec!["cargo xtask verify".to_owned()];
        command.extend(scope.options.lesson.clone());
        command.extend(
            scope
                .options
                .server
                .iter()
                .map(|server| format!("--server {}", server.display())),
        );
        Self {
            checked,
            documented,
            not_run,
            blessed: Vec::new(),
            failures,
            command: command.join(" "),
        }
    }

    /// Whether everything that was checked is true.
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    /// The result in one line.
    pub fn verdict(&self) -> String {
        let mendable = self
            .failures
            .iter()
            .filter(|failure| failure.edit.is_some())
            .count();
        let failed = match self.failures.len() {
            0 => return "Everything checked is true.".to_owned(),
            1 => "1 check failed".to_owned(),
            count => format!("{count} checks failed"),
        };
        match mendable {
            0 => failed,
            _ => format!("{failed}; `{} --bless` mends {mendable}", self.command),
        }
    }

    fn write_failure(&self, f: &mut fmt::Formatter<'_>, failure: &Failure) -> fmt::Result {
        let message = failure.message.trim_end().replace('\n', "\n    ");
        writeln!(f, "{}:{}: {message}", failure.file, failure.line)?;
        // The heading of a hunk counts lines from the start of the block, which would mislead.
        let mut lines = failure
            .diff
            .lines()
            .skip(1)
            .map(|line| if line.starts_with("@@") { " ..." } else { line });
        for line in lines.by_ref().take(DIFF_LINES) {
            writeln!(f, "    {line}")?;
        }
        if let left @ 1.. = lines.count() {
            writeln!(f, "    (and {left} more lines)")?;
        }
        match failure.edit {
            Some(_) => writeln!(f, "  if the code is right, run: {} --bless\n", self.command),
            None => writeln!(f, "  mend the cause, then run: {}\n", self.command),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for file in &self.blessed {
            writeln!(f, "blessed {file}")?;
        }
        if !self.blessed.is_empty() {
            writeln!(f)?;
        }
        if !self.passed() {
            return self
                .failures
                .iter()
                .try_for_each(|failure| self.write_failure(f, failure));
        }
        writeln!(f, "{}", self.checked)?;
        if !self.not_run.is_empty() {
            writeln!(
                f,
                "Not run, only compared with their snapshots (add `--server redis-server`):"
            )?;
            for block in &self.not_run {
                writeln!(f, "  {block}")?;
            }
        }
        if !self.documented.is_empty() {
            writeln!(
                f,
                "Documented outputs, byte for byte: {}.",
                self.documented.join(", ")
            )?;
        }
        writeln!(f, "{}", self.verdict())
    }
}
