//! The slides and the handouts: every one that the course has, and small samples.

use std::fs;
use std::path::{Path, PathBuf};

use xtask::checkout::Checkout;
use xtask::handout::{self, Handout};
use xtask::page::Page;
use xtask::slides;

use crate::browser::key::{END, ENTER, HOME, LEFT, PAGE_DOWN, PAGE_UP, RIGHT};
use crate::browser::{Browser, in_each_browser};
use crate::{PHONE, checkout};

/// A4's width, and Letter's height less a centimetre for other fonts, in centimetres.
const PAPER: (f64, f64) = (21.0, 26.9);
const MOST_SLIDES: u32 = 25;
const SLIDE_FAULTS: &str = include_str!("slide_faults.js");

const SAMPLE_DECK: &str = "# A talk

<!-- notes: 1 min -->

Say hello.

## Is this a question that is long enough to drag along?

```sh
a command
```

---

A hint.

<!-- notes: 2 min -->

Ask the class.

### It is

*Yes*, as [the lesson](../01-sample.md) says.

<!-- notes: 3 min -->

Explain why.
";

fn pages(folder: &str) -> Vec<Page> {
    let course = checkout();
    let files = course.pages().unwrap();
    let chosen = files.iter().filter(|file| file.starts_with(folder));
    let pages: Vec<_> = chosen
        .map(|file| Page::parse(file, &course.read(file).unwrap()))
        .collect();
    assert!(!pages.is_empty(), "{folder} has no pages");
    pages
}

fn deck(text: &str) -> anyhow::Result<String> {
    slides::deck(&checkout(), &Page::parse("lessons/slides/01-a.md", text))
}

/// The number in the last `data-NAME` attribute of a deck.
fn last_number(deck: &str, name: &str) -> u32 {
    let (_, rest) = deck.rsplit_once(&format!(" data-{name}=\"")).unwrap();
    rest.split_once('"').unwrap().0.parse().unwrap()
}

fn saved(folder: &Path, name: &str, html: &str) -> PathBuf {
    let path = folder.join(format!("{name}.html"));
    fs::write(&path, html).unwrap();
    path
}

#[test]
fn every_lesson_has_a_deck_and_a_worksheet() {
    let stems = |pages: Vec<Page>| {
        pages
            .iter()
            .map(|it| it.stem().to_owned())
            .collect::<Vec<_>>()
    };
    let mut lessons = pages("lessons");
    lessons.retain(|page| page.folder() == "lessons" && page.stem().starts_with(char::is_numeric));
    let lessons = stems(lessons);
    assert_eq!(stems(pages(slides::FOLDER)), lessons);
    assert_eq!(stems(pages(handout::FOLDER)), lessons);
}

#[test]
fn every_deck_is_short_has_notes_and_takes_the_time_that_the_teaching_notes_give() {
    let teaching = checkout().read("lessons/reference/teaching.md").unwrap();
    for page in pages(slides::FOLDER) {
        let (name, deck) = (page.stem(), slides::deck(&checkout(), &page).unwrap());
        assert!(last_number(&deck, "slide") <= MOST_SLIDES, "{name} is long");
        assert!(!deck.contains("<aside></aside>"), "{name} lacks some notes");

        let minutes = last_number(&deck, "ends");
        let cells = format!("slides/{name}.md) | {minutes} min |");
        assert!(teaching.contains(&cells), "teaching.md lacks `{cells}`");
    }
}

#[test]
fn every_slide_that_the_teaching_notes_name_is_in_its_deck() {
    let teaching = checkout().read("lessons/reference/teaching.md").unwrap();
    let decks = pages(slides::FOLDER);
    let mut titles_checked = 0;
    // A row that names a slide starts like this: | deck 4, "Read does not mean done"
    for row in teaching.lines() {
        if !row.starts_with("| deck ") || !row.contains('"') {
            continue;
        }
        let number = row.split([' ', ',']).nth(2).unwrap();
        let title = row.split('"').nth(1).unwrap();
        let deck = &decks[number.parse::<usize>().unwrap() - 1];
        assert!(deck.text.contains(&format!("\n## {title}")), "{row}");
        titles_checked += 1;
    }
    assert!(titles_checked > 0);
}

#[test]
fn every_task_has_blanks_a_method_and_a_slide_that_stops_for_it() {
    for page in pages(handout::FOLDER) {
        let name = page.stem();
        let talk = checkout().read(&format!("{}/{name}.md", slides::FOLDER));
        let talk = deck(&talk.unwrap()).unwrap().to_lowercase();
        let shown: String = (talk.split("<section").skip(1))
            .map(|screen| screen.split_once("<aside>").unwrap().0)
            .collect();

        let Handout { worksheet, key } = Handout::new(&checkout(), &page, "").unwrap();
        let tasks = worksheet.split("<h2>").zip(key.split("<h2>")).skip(1);
        assert!(tasks.clone().count() > 0, "{name} has no tasks");
        for (number, (asked, answered)) in (1..).zip(tasks) {
            let task = format!("task {number}");
            assert!(
                asked.contains("class=\"blank\""),
                "{name}, {task}: no blank"
            );
            assert!(!answered.contains("<aside></"), "{name}, {task}: no method");
            assert!(shown.contains(&task), "{name}: no slide stops for {task}");
        }
    }
}

#[test]
fn a_worksheet_holds_no_answer_and_no_method_not_even_hidden() {
    let text = "# Sheet\n\n## Task 1\n\nIt holds *4,321*<!--=secret-->, or *`five`*.\n\n\
        It loses *not _all_ but eleven*.\n\n\
        <!-- show: reply cell=\"(integer) #\" -->\n```text\n<b> (integer) 987\n```\n\n\
        <!-- key -->\n\nCount them.\n";
    let page = Page::parse("lessons/worksheets/01-a.md", text);
    let Handout { worksheet, key } = Handout::new(&checkout(), &page, "").unwrap();

    for answer in ["4,321", "five", "eleven", "987", "Count them"] {
        assert!(
            key.contains(answer) && !worksheet.contains(answer),
            "{answer}"
        );
    }
    assert!(!worksheet.contains("secret"));
    assert!(worksheet.contains("&lt;b&gt; (integer) <span class=\"blank\""));
}

#[test]
fn a_deck_that_cannot_be_shown_is_refused_with_the_place_and_the_cause() {
    let error = |text: &str| format!("{:#}", deck(text).unwrap_err());
    let with_lines = |count| format!("# A\n\n## Full\n\n```\n{}```\n", "line\n".repeat(count));
    assert!(deck(&with_lines(21)).is_ok());
    insta::assert_snapshot!(error(&with_lines(24)), @r#"lessons/slides/01-a.md:3: the slide "Full" overflows by 3 of its lines: cut it, or split it"#);
    assert!(error(&format!("# A\n\n{}", "word ".repeat(300))).contains("overflows"));

    for (text, cause) in [
        ("", "is empty"),
        ("Words.\n\n# A", "01-a.md:1: start the page with a heading"),
        ("# A\n\n<!-- notes: soon -->", "not `soon`"),
        (
            "# A\n\n<!-- notes --> Say this.",
            "01-a.md:3: give the comment a line",
        ),
        ("# A\n\n<!-- notes -->\n\n<!-- notes -->", "already"),
        ("# A\n\n![It](gone.svg)", "`gone.svg` is not a file"),
    ] {
        assert!(error(text).contains(cause), "{}", error(text));
    }
}

#[test]
fn a_false_page_makes_no_deck() {
    let root = tempfile::tempdir().unwrap();
    let manifest = "[workspace]\nresolver = \"3\"\n";
    fs::write(root.path().join("Cargo.toml"), manifest).unwrap();
    fs::create_dir_all(root.path().join(slides::FOLDER)).unwrap();
    let course = Checkout::containing(root.path()).unwrap();
    let out = root.path().join("out");
    let options = slides::Options {
        lesson: None,
        out: Some(out.clone()),
    };

    let file = "lessons/slides/01-a.md";
    course.write(file, "# A\n\n30 × 700 = 24,000\n").unwrap();
    let error = slides::write(&course, &options).unwrap_err().to_string();
    assert!(error.contains("01-a.md:3") && !out.exists(), "{error}");

    course.write(file, "# A\n\n30 × 700 = 21,000\n").unwrap();
    let written = slides::write(&course, &options).unwrap();
    assert_eq!(written, [out.join("01-a.html")]);
}

#[test]
#[ignore = "needs Chromium and Firefox, and builds the lessons' programs"]
fn slides_fit_the_screen_and_handouts_fit_a_page() {
    let scratch = tempfile::tempdir().unwrap();
    let (course, folder) = (checkout(), scratch.path());
    let decks: Vec<_> = (pages(slides::FOLDER).iter())
        .map(|page| saved(folder, page.stem(), &slides::deck(&course, page).unwrap()))
        .collect();
    let mut sheets = variants(folder);
    for page in pages(handout::FOLDER) {
        let Handout { worksheet, key } = Handout::new(&course, &page, "").unwrap();
        sheets.push(saved(folder, &format!("{}-sheet", page.stem()), &worksheet));
        sheets.push(saved(folder, &format!("{}-key", page.stem()), &key));
    }

    in_each_browser(|browser| {
        let mut faults: Vec<String> = Vec::new();
        for deck in &decks {
            browser.open(deck);
            for (width, height) in [(1920, 1080), (1024, 768)] {
                browser.resize(width, height);
                faults.extend(browser.evaluate::<Vec<String>>(SLIDE_FAULTS));
            }
        }
        for sheet in &sheets {
            browser.open(sheet);
            if browser.print(PAPER).len() != 1 {
                faults.push(format!("{} is not one page", sheet.display()));
            }
        }
        assert!(faults.is_empty(), "{faults:#?}");
    });
}

/// Makes two variants of each sheet that has any, and checks that their answers differ.
fn variants(folder: &Path) -> Vec<PathBuf> {
    let mut options = handout::Options::default();
    (options.pages.out, options.variants) = (Some(folder.to_owned()), vec![1, 2]);
    let written = handout::write(&checkout(), &options).unwrap();
    for files in written.chunks(4) {
        assert_ne!(answers(&files[1]), answers(&files[3]), "{files:?}");
    }
    written
}

fn answers(key: &Path) -> Vec<String> {
    let key = fs::read_to_string(key).unwrap();
    let starts = key.split("<em>").skip(1);
    starts
        .map(|rest| rest.split_once("</em>").unwrap().0.to_owned())
        .collect()
}

#[test]
#[ignore = "needs Chromium and Firefox"]
fn a_teacher_can_step_select_read_the_notes_and_print() {
    let folder = tempfile::tempdir().unwrap();
    let sample = saved(folder.path(), "sample", &deck(SAMPLE_DECK).unwrap());
    let other = deck("# Another talk\n\n<!-- notes: 4 min -->\n\nStart again.\n").unwrap();
    let other = saved(folder.path(), "other", &other);
    in_each_browser(|browser| {
        browser.open(&sample);
        goes_to_a_slide_by_its_number(browser);
        steps_with_a_clicker(browser);
        selects_without_moving_on(browser);
        let printed = browser.print(PAPER);
        assert_eq!(printed.len(), 3);
        assert!(printed[1].contains("A hint") && !printed[1].contains("Ask"));

        let notes = browser.open_window("n");
        notes_follow_through_reloads(browser, &notes);
        notes.resize(PHONE.0, PHONE.1);
        notes_fit_and_list_the_slides(browser, &notes);
        the_clock_pauses(&notes);
        notes_follow_to_another_deck_and_back(browser, &notes, &other);
    });
}

#[test]
#[ignore = "needs Chromium and Firefox"]
fn a_line_of_code_that_wraps_is_a_fault() {
    let folder = tempfile::tempdir().unwrap();
    let (fits, too_long) = ("a".repeat(66), "b".repeat(67));
    let text = format!("# A\n\n## Code\n\n```rust\n{fits}\n{too_long}\n```\n");
    let sample = saved(folder.path(), "sample", &deck(&text).unwrap());
    in_each_browser(|browser| {
        browser.open(&sample);
        browser.resize(1024, 768);
        let faults: Vec<String> = browser.evaluate(SLIDE_FAULTS);
        let fault = format!("A, \"Code\", 1024 wide: a line of code wraps: {too_long}");
        assert_eq!(faults, [fault]);
    });
}

/// Whether the class can read `words`.
fn shows(browser: &Browser, words: &str) -> bool {
    browser.evaluate(&format!("document.body.innerText.includes({words:?})"))
}

fn goes_to_a_slide_by_its_number(browser: &Browser) {
    browser.press("body", &format!("2{ENTER}"));
    assert!(shows(browser, "a command") && !shows(browser, "A hint"));
    // There is no slide 21.
    browser.press("body", &format!("21{ENTER}"));
    assert_eq!(browser.evaluate::<String>("location.hash"), "#2");
    browser.evaluate::<String>("location.hash = '#2.3'");
    browser.wait_until("one('.current h3')");
    browser.press("body", &format!("1{ENTER}"));
    assert!(shows(browser, "A talk"));
}

fn steps_with_a_clicker(browser: &Browser) {
    browser.press("body", PAGE_DOWN);
    assert!(shows(browser, "a command") && !shows(browser, "A hint"));
    browser.press("body", RIGHT);
    assert!(shows(browser, "A hint") && !shows(browser, "Ask the class"));
    browser.reload();
    assert!(shows(browser, "A hint"));
    browser.press("body", END);
    assert!(shows(browser, "Yes, as the lesson") && !shows(browser, "a command"));
    browser.press("body", &format!("{PAGE_UP}{LEFT}"));
    assert!(shows(browser, "a command") && !shows(browser, "A hint"));
}

fn selects_without_moving_on(browser: &Browser) {
    browser.drag(".current h2");
    assert!(browser.evaluate::<bool>("!getSelection().isCollapsed"));
    // The first click only lets the selection go.
    browser.click("body");
    browser.click(".current pre");
    assert!(shows(browser, "a command") && !shows(browser, "A hint"));
    browser.click("body");
    assert!(shows(browser, "A hint"));
}

fn notes_follow_through_reloads(browser: &Browser, notes: &Browser) {
    notes.wait_until("one('#notes')?.innerText === 'Ask the class.'");
    assert!(notes.text("#this").contains("A hint") && notes.text("#next").contains("It is"));
    notes.wait_until("one('#clock').innerText.endsWith('(move on at 3:00)')");
    assert!(notes.evaluate::<bool>("one('html').scrollWidth <= innerWidth"));

    browser.reload();
    browser.press("body", HOME);
    notes.wait_until("one('#notes').innerText === 'Say hello.'");

    let started: String = notes.evaluate("sessionStorage.started");
    notes.reload();
    assert_eq!(notes.evaluate::<String>("sessionStorage.started"), started);
    assert_eq!(notes.text("#notes").trim(), "Say hello.");
    notes.press("body", END);
    browser.wait_until("one('.current h3')");
    browser.press("body", LEFT);
    notes.wait_until("one('#notes').innerText === 'Ask the class.'");
}

fn notes_fit_and_list_the_slides(browser: &Browser, notes: &Browser) {
    notes.wait_until("one('#controls').offsetWidth > 0.9 * innerWidth");
    assert!(notes.evaluate::<bool>("one('html').scrollWidth <= innerWidth"));
    assert_eq!(notes.evaluate::<String>("one('#slide').value"), "2");
    notes.evaluate::<bool>(
        "(one('#slide').value = 1, one('#slide').dispatchEvent(new Event('change')))",
    );
    browser.wait_until("one('.current h1')");
}

fn the_clock_pauses(notes: &Browser) {
    let let_an_hour_pass = || {
        notes.evaluate::<()>("void (now => Date.now = () => now() + 3_600_000)(Date.now)");
        // The clock is redrawn four times a second.
        notes.evaluate::<()>("new Promise(resolve => setTimeout(resolve, 300))");
    };
    let minutes = || notes.evaluate::<u32>("parseInt(one('#clock').innerText)");
    notes.click("#restart");
    notes.click("#pause");
    notes.reload();
    notes.wait_until("one('#pause').value === 'Resume'");
    let_an_hour_pass();
    assert_eq!(minutes(), 0);
    notes.click("#pause");
    let_an_hour_pass();
    assert_eq!(minutes(), 60);
    notes.click("#pause");
}

fn notes_follow_to_another_deck_and_back(browser: &Browser, notes: &Browser, other: &Path) {
    browser.open(other);
    notes.wait_until("one('#notes').innerText === 'Start again.'");
    notes.wait_until("/^0:.*move on at 4:00/.test(one('#clock').innerText)");
    browser.evaluate::<u32>("setTimeout(() => history.back())");
    notes.wait_until("one('#notes').innerText === 'Say hello.'");
}
