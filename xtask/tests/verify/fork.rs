//! A real fork, as contributing.md describes one: a copy of the course with another search index.
//! Only the two programs that simulate the day are built.

use std::collections::BTreeSet;

use xtask::checkout::Checkout;
use xtask::course::{Course, Snapshot};
use xtask::page::Page;
use xtask::quote::figures;
use xtask::verify::{self, Report};

use crate::common::copy_sources;
use crate::scratch::options;
use crate::this_course::{checkout, share_dependencies};

const DAY: &str = "lessons/02-daily-stream.md";
const DAILY_STREAM: &str = "cargo run -p daily-stream";
const PLAIN_DAY: &str = "cargo run --example plain-daily-stream";
const STREAM_PLAN: &str = "cargo run -p stream-plan";
const PAGES: [&str; 3] = ["README.md", DAY, "lessons/05-stream-plan.md"];

fn replace(fork: &Checkout, file: &str, old: &str, new: &str) {
    let text = fork.read(file).unwrap();
    assert!(text.contains(old), "{file} has no `{old}`");
    fork.write(file, &text.replace(old, new)).unwrap();
}

/// Changes the search index's rate, runs again the commands that start with one of `prefixes`, and
/// blesses the text.
fn set_rate(fork: &Checkout, old: u32, new: u32, prefixes: &[&str]) -> Report {
    let lesson = "crates/daily-stream/src/lesson.rs";
    let plain = "crates/daily-stream/examples/plain.rs";
    replace(fork, lesson, &format!(", {old})"), &format!(", {new})"));
    replace(fork, plain, &format!(", {old}]"), &format!(", {new}]"));

    // A bless can move a command's argument, and that command must then be run again.
    let options = options(&["--text-only", "--bless", "readme", "2", "5"]);
    let mut already_run = BTreeSet::new();
    loop {
        let has_run_any = run_new_commands(fork, prefixes, &mut already_run);
        let report = verify::run(fork, &options).unwrap();
        if !has_run_any {
            return report;
        }
    }
}

/// Writes the snapshot of each command that starts with one of `prefixes` and has not been run yet.
fn run_new_commands(
    fork: &Checkout,
    prefixes: &[&str],
    already_run: &mut BTreeSet<String>,
) -> bool {
    let mut course = Course::read(fork).unwrap();
    for page in &mut course.pages {
        page.commands.retain(|shown| {
            let is_wanted = prefixes
                .iter()
                .any(|prefix| shown.command.starts_with(prefix));
            is_wanted && already_run.insert(format!("{} {}", shown.mark.name, shown.command))
        });
    }
    if course.pages.iter().all(|page| page.commands.is_empty()) {
        return false;
    }
    for (shown, output) in verify::outputs_without_server(&course).unwrap() {
        let snapshot = Snapshot {
            command: shown.command,
            output,
            ..Snapshot::default()
        };
        let file = Snapshot::file(&shown.mark.name);
        fork.write(&file, &snapshot.to_text()).unwrap();
    }
    true
}

/// The lines on which one of `old` still stands, and follows nothing.
fn stale_lines(page: &Page, old: &[&str]) -> Vec<usize> {
    let quoted = page.quotes.iter().map(|quote| &quote.span);
    let accounted: Vec<_> = quoted.chain(&page.given).collect();
    figures(&page.prose)
        .into_iter()
        .filter(|figure| old.contains(&&page.prose[figure.clone()]))
        .filter(|figure| !accounted.iter().any(|span| span.contains(&figure.start)))
        .map(|figure| page.line(figure.start))
        .collect()
}

#[test]
#[ignore = "builds two lessons a second time"]
fn a_fork_leaves_no_stale_figure_and_fails_where_the_story_breaks() {
    let folder = tempfile::tempdir().unwrap();
    copy_sources(checkout().root(), folder.path());
    let mut fork = Checkout::containing(folder.path()).unwrap();
    // A target folder of its own keeps the changed programs from replacing the real ones.
    fork.target_dir = Some(folder.path().join("target"));
    share_dependencies(&fork, "fork");

    // A slower index keeps the story, so blessing is all that it takes.
    let report = set_rate(&fork, 700, 650, &[DAILY_STREAM, PLAIN_DAY, STREAM_PLAN]);
    assert!(report.passed(), "{report}");
    let course = Course::read(&fork).unwrap();
    for file in PAGES {
        let page = course.page(file).unwrap();
        let old = ["700", "21,000", "38,920", "88,920"];
        assert_eq!(stale_lines(page, &old), [0; 0], "in {file}");
        assert!(page.prose.contains("115,920"), "{file} has no new peak");
    }

    // With a faster one, a length of 50,000 loses nothing, and so no book goes missing.
    let report = set_rate(&fork, 650, 800, &[DAILY_STREAM]).to_string();
    let page = Page::parse(DAY, &fork.read(DAY).unwrap());
    let story = page.paragraph(page.text.find("as on loan").unwrap());
    let mut lines = page.line(story.start)..=page.line(story.end);
    assert!(
        lines.any(|line| report.contains(&format!("\n{DAY}:{line}: "))),
        "{report}"
    );
}
