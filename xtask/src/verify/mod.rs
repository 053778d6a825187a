//! `cargo xtask verify`: proves that the pages show what the code prints.
//!
//! Each check only reads, and returns failures. A failure that can be mended by machine carries
//! its edit, and `--bless` applies those.

mod blocks;
mod contents;
mod documented;
mod failure;
mod invocation;
mod leeway;
mod links;
mod outputs;
mod pictures;
mod prose;
mod report;
mod runner;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::checkout::Checkout;
use crate::page::Page;
use failure::Failure;
pub use report::Report;

/// What to check, and whether to mend it.
#[derive(Debug, Clone, clap::Args)]
pub struct Options {
    /// Check only this lesson or page: `2`, `daily-stream`, `readme`
    pub lesson: Option<String>,
    /// Rewrite blocks, listings, figures, pictures and snapshots to match the code
    #[arg(long)]
    pub bless: bool,
    /// Also run the blocks that need a server, on this `redis-server` or `valkey-server`
    #[arg(long, value_name = "PROGRAM")]
    pub server: Option<PathBuf>,
    /// Stop and fail a command that runs for longer than this
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = humantime::parse_duration)]
    pub timeout: Duration,
}

/// The code that computes a course's figures and draws its pictures.
#[derive(Debug, Clone, Copy)]
pub struct Course {
    /// Its named values, by prefix.
    pub figures: &'static [crate::figures::Lesson],
    /// Its diagrams, by file name.
    pub pictures: &'static [crate::pictures::Picture],
}

impl Course {
    /// This course. The tests of `verify` have a smaller one.
    pub const THIS: Self = Self {
        figures: crate::figures::LESSONS,
        pictures: crate::pictures::PICTURES,
    };
}

/// What every check is given.
struct Scope<'a> {
    checkout: &'a Checkout,
    options: &'a Options,
    all_pages: &'a [Page],
    /// The pages to check.
    pages: Vec<&'a Page>,
}

impl Scope<'_> {
    /// Only a run over every page can tell that nothing uses a file or a value.
    fn is_whole(&self) -> bool {
        self.options.lesson.is_none()
    }
}

/// Checks `checkout`. An error means that it could not be checked, as when it does not compile.
pub fn run(checkout: &Checkout, course: Course, options: &Options) -> Result<Report> {
    if !options.bless {
        return check(checkout, course, options);
    }
    let texts = || -> Result<Vec<_>> {
        checkout
            .pages()?
            .iter()
            .map(|page| checkout.read(page))
            .collect()
    };
    let before = texts()?;
    let report = check(checkout, course, options)?;
    // An edit is a place in the text as it was read, so it would land wrongly in any other.
    ensure!(
        texts()? == before,
        "a page changed while it was being checked, so nothing was blessed: run this again"
    );
    let blessed = failure::bless(checkout, &report.failures)?;
    if blessed.is_empty() {
        return Ok(report);
    }
    // Look again: lines have moved, pictures now exist, and a command may not repeat itself.
    let mut report = check(checkout, course, options)?;
    report.blessed = blessed;
    for failure in &mut report.failures {
        if failure.edit.take().is_some() {
            failure.message += ", even after blessing: it must come out the same every time";
        }
    }
    Ok(report)
}

fn check(checkout: &Checkout, course: Course, options: &Options) -> Result<Report> {
    let files = checkout.pages()?;
    let all_pages = files.iter().map(|file| Page::read(checkout, file));
    let all_pages = all_pages.collect::<Result<Vec<_>>>()?;
    let scope = Scope {
        checkout,
        options,
        all_pages: &all_pages,
        pages: choose(&all_pages, options.lesson.as_deref())?,
    };

    let (outputs, (prose, pictures)) = rayon::join(
        || outputs::check(&scope),
        || {
            rayon::join(
                || prose::check(&scope, course.figures),
                || pictures::check(&scope, course.pictures),
            )
        },
    );
    let outputs = outputs?;
    let mut failures = outputs.failures;
    failures.extend(prose?);
    failures.extend(pictures?);
    for page in &scope.pages {
        let faults = page.faults.iter();
        failures.extend(faults.map(|(offset, fault)| Failure::on(page, *offset, fault)));
        failures.extend(blocks::check(checkout, page));
    }
    failures.extend(links::check(&scope));
    failures.extend(contents::check(&scope));

    // If a documented output has changed then so has the model, and none of its results is blessed.
    if !outputs.departures.is_empty() {
        failures.retain(|failure| failure.edit.is_none());
        failures.extend(outputs.departures);
    }
    Ok(Report::new(&scope, outputs.documented, failures))
}

fn choose<'a>(pages: &'a [Page], lesson: Option<&str>) -> Result<Vec<&'a Page>> {
    let Some(name) = lesson else {
        return Ok(pages.iter().collect());
    };
    let chosen: Vec<_> = pages.iter().filter(|page| page.is_called(name)).collect();
    let names: Vec<_> = pages.iter().map(Page::stem).collect();
    ensure!(
        !chosen.is_empty(),
        "no lesson or page is called `{name}`: choose from {}",
        names.join(", ")
    );
    Ok(chosen)
}
