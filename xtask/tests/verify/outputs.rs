use std::time::Duration;

use insta::assert_snapshot;
use xtask::course::Course;
use xtask::verify;

use crate::scratch::{PAGE, Scratch, TABLE, options, run_block};

const SNAPSHOT: &str = "lessons/snapshots/01-day.snap";

fn blessed() -> Scratch {
    let scratch = Scratch::with_page(&run_block("01-day", ""));
    scratch.bless();
    scratch
}

#[test]
fn a_changed_digit_in_a_table_fails_with_its_line_a_diff_and_the_remedy() {
    let scratch = blessed();
    let page = scratch.read(PAGE);
    scratch.replace(PAGE, "88,920", "88,921");
    assert_snapshot!(scratch.verify(false), @"
    lessons/01-demo.md:3: this block is stale
         $ cargo run -p demo
         policy   peak
        -safe   88,921
        +safe   88,920
    ");
    scratch.bless();
    assert_eq!(scratch.read(PAGE), page);
}

#[test]
fn changed_output_fails_until_blessed() {
    let scratch = blessed();
    scratch.replace("model.txt", "88,920", "90,000");
    assert_snapshot!(scratch.fails(), @"
    lessons/01-demo.md:3: the snapshot `01-day` is stale
    lessons/01-demo.md:3: this block is stale
         $ cargo run -p demo
         policy   peak
        -safe   88,920
        +safe   90,000
    ");
    scratch.bless();
    assert!(scratch.read(PAGE).contains("90,000"));
}

#[test]
fn a_changed_documented_output_is_never_blessed() {
    let scratch = blessed();
    let fixture = "xtask/documented/demo.txt";
    scratch.write(fixture, TABLE);
    scratch.passes();
    let files = || [PAGE, SNAPSHOT, fixture].map(|file| scratch.read(file));
    let before = files();

    let bless = || verify::run(&scratch.checkout, &options(&["--bless"])).unwrap_err();
    scratch.replace("model.txt", "88,920", "90,000");
    assert_snapshot!(bless(), @"
    `demo` no longer prints its documented output:
     policy   peak
    -safe   88,920
    +safe   90,000
    Undo the change. Only in a fork with other assumptions, run `cargo run -q -p demo > xtask/documented/demo.txt`
    ");
    assert_eq!(files(), before);

    scratch.write(PAGE, "No page shows it now.\n");
    scratch.write("model.txt", TABLE.trim_end());
    assert!(bless().to_string().contains("No newline at end of file"));
}

#[test]
fn one_run_reports_every_output_block_and_figure_that_a_change_reaches() {
    let text = "\nIt peaks at 7<!--=[safe, peak]-->.\n";
    let scratch = Scratch::with_page(&(run_block("01-day", "") + text));
    scratch.write("lessons/02-more.md", &run_block("02-more lines=safe", ""));
    scratch.write(
        "lessons/slides/01-demo.md",
        "<!-- show: day -->\n```text\n```\n",
    );
    scratch.write("xtask/documented/demo.txt", TABLE);
    scratch.bless();
    scratch.replace("model.txt", "88,920", "90,000");
    let report = scratch.verify(false);
    assert_snapshot!(format!("{report}{}", report.verdict()));
}

#[test]
fn blessing_writes_no_page_if_one_was_edited_meanwhile() {
    // The command overwrites the second page, as an author might while a long run goes on.
    let page = run_block("01-edit", " -- --chart lessons/02-more.md");
    let scratch = Scratch::with_page(&page);
    scratch.write(
        "lessons/02-more.md",
        "<!-- show: 01-edit -->\n```text\n```\n",
    );
    let error = verify::run(&scratch.checkout, &options(&["--bless"])).unwrap_err();
    assert_snapshot!(error, @"lessons/02-more.md changed meanwhile: run this again");
    assert_eq!(scratch.read(PAGE), page);
}

#[test]
fn a_documented_output_may_be_saved_by_windows_powershell() {
    let scratch = Scratch::with_page(&run_block("01-day", ""));
    let text = format!("\u{feff}{}", TABLE.replace('\n', "\r\n"));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch.write("xtask/documented/demo.txt", "");
    std::fs::write(scratch.checkout.path("xtask/documented/demo.txt"), bytes).unwrap();
    scratch.bless();
}

#[test]
fn an_orphan_snapshot_fails() {
    let scratch = Scratch::with_page("");
    scratch.write(SNAPSHOT, "---\nexpression: x\n---\n");
    assert_snapshot!(scratch.fails_even_when_blessed(), @"lessons/snapshots/01-day.snap:1: no page shows this");
}

#[test]
fn a_file_that_a_file_manager_left_is_not_read() {
    let scratch = Scratch::text_only("");
    for folder in ["snapshots", "facts", "formulas"] {
        let folder = scratch.checkout.path("lessons").join(folder);
        std::fs::create_dir(&folder).unwrap();
        std::fs::write(folder.join("Thumbs.db"), b"\xd0\xcf\x11\xe0").unwrap();
    }
    scratch.passes();
}

#[test]
fn pages_may_share_a_snapshot_only_for_the_same_command() {
    let scratch = Scratch::with_page(&run_block("01-day", " -- a"));
    scratch.write("README.md", &run_block("01-day", " -- \\\n  a"));
    scratch.bless();
    scratch.write("README.md", &run_block("01-day", " -- b"));
    assert_snapshot!(scratch.fails_even_when_blessed(), @"
    README.md:3: lessons/01-demo.md gives the name `01-day` to another command
    lessons/01-demo.md:3: README.md gives the name `01-day` to another command
    ");
}

#[test]
fn arguments_are_quoted_and_continued_as_in_a_shell_but_never_expanded() {
    let scratch = Scratch::with_page(&run_block("01-day", " -- \"a b\" \\\n    '$HOME' * 50,000"));
    scratch.bless();
    assert!(
        scratch
            .read(PAGE)
            .contains("50,000\n[\"a b\", \"$HOME\", \"*\", \"50,000\"]\n```")
    );
}

#[test]
fn an_example_runs() {
    let scratch = Scratch::with_page(&run_block("01-day", " --example hello"));
    scratch.write(
        "examples/hello.rs",
        "fn main() { println!(\"from the example\"); }",
    );
    scratch.bless();
    assert!(scratch.read(PAGE).contains("hello\nfrom the example\n"));
}

#[test]
fn only_the_workspaces_programs_run() {
    let pages = [
        "$ ls",
        "$ cargo run -p demo\n$ cargo run -p demo",
        "$ cargo run -p other",
        "$ cargo run -p demo --example other",
        "$ cargo run -p demo --events 5",
        "$ cargo run -p demo -- 'a",
    ]
    .map(|command| format!("<!-- run: a -->\n```console\n{command}\n```"));
    assert_snapshot!(Scratch::with_page("").each_fails(&pages.each_ref().map(String::as_str)));
}

#[test]
fn the_exit_status_must_be_what_the_mark_says() {
    let scratch = Scratch::with_page(&run_block("a fails", " -- --refuse"));
    scratch.bless();
    assert!(
        scratch
            .read(PAGE)
            .contains("so far so good\nerror: refused\n")
    );
    let cases = [
        ("a", " -- --refuse"),
        ("a exit=1", " -- --refuse"),
        ("a fails", ""),
        ("a fails", " -- --panic"),
    ];
    let faults = cases.map(|(mark, arguments)| {
        scratch.write(PAGE, &run_block(mark, arguments));
        scratch
            .fails_even_when_blessed()
            .lines()
            .next()
            .unwrap()
            .to_owned()
    });
    // Windows calls the status a code.
    assert_snapshot!(faults.join("\n").replace("exit code", "exit status"), @"
    lessons/01-demo.md:3: it exits with 2, which its mark does not say:
    lessons/01-demo.md:3: it exits with 2, which its mark does not say:
    lessons/01-demo.md:3: it exits with 0, which its mark does not say:
    lessons/01-demo.md:3: it crashed (exit status: 101):
    ");
}

#[test]
fn a_path_into_the_checkout_leads_there() {
    let scratch = Scratch::with_page(&run_block("a", " -- --read crates/a.txt"));
    scratch.write("crates/a.txt", "found\n");
    scratch.bless();
    assert!(scratch.read(PAGE).ends_with("found\n```\n"));
}

#[test]
fn a_predictions_output_goes_in_its_fold() {
    let scratch = Scratch::with_page(
        "**Predict:** how many?\n\n<!-- run: a -->\n```sh\ncargo run -p demo\n```\n\n\
         <details>\n\n```text\n```\n\nIt is 7<!--=[safe, peak]-->.\n\n</details>\n",
    );
    scratch.bless();
    let fold = format!("<details>\n\n```text\n{TABLE}```\n\nIt is 88,920<");
    assert!(scratch.read(PAGE).contains(&fold));
}

#[test]
fn blessing_leaves_a_draft_beside_the_page_alone() {
    let scratch = Scratch::with_page(&run_block("a", ""));
    scratch.write("lessons/01-demo.draft", "mine");
    scratch.bless();
    assert_eq!(scratch.read("lessons/01-demo.draft"), "mine");
}

#[test]
fn a_picture_that_no_page_shows_is_an_orphan() {
    let block = run_block("a writes=day.svg:pictures/day.svg", " -- --chart day.svg");
    let scratch = Scratch::with_page(&format!("{block}\n![By hand](pictures/hand.svg)\n"));
    scratch.write("lessons/pictures/hand.svg", "<svg/>");
    assert_snapshot!(scratch.fails_even_when_blessed(), @"lessons/pictures/day.svg:1: no page shows this");
}

#[test]
fn a_changed_page_is_filled_in_without_writing_anything() {
    let text = run_block("a", " -- --rate 400") + "\nHalf is 7<!--=[index, a day]--> ÷ 2 = 7.\n";
    let scratch = Scratch::with_page(&text);
    scratch.bless();
    let before = scratch.read(PAGE);
    let course = Course::read(&scratch.checkout).unwrap();

    let changed = before.replace("rate 400", "rate 10");
    let filled = verify::bless_in_memory(&course, PAGE, &changed)
        .unwrap()
        .text;
    assert!(filled.ends_with("14400\n```\n\nHalf is 14,400<!--=[index, a day]--> ÷ 2 = 7,200.\n"));
    assert_eq!(scratch.read(PAGE), before);
    scratch.passes();

    let broken = before.replace("--rate 400", "--refuse");
    assert!(verify::bless_in_memory(&course, PAGE, &broken).is_err());
}

#[test]
fn a_deck_is_true_only_while_its_lesson_is() {
    const DECK: &str = "lessons/slides/01-demo.md";
    let scratch = blessed();
    scratch.write(DECK, "It peaks at 88,920<!--=day[safe, peak]-->.\n");
    let course = Course::read(&scratch.checkout).unwrap();
    let deck = [course.page(DECK).unwrap()];
    verify::ensure_true(&course, &deck).unwrap();
    scratch.replace("model.txt", "88,920", "90,000");
    let error = verify::ensure_true(&course, &deck).unwrap_err().to_string();
    assert!(error.contains("`01-day` is stale"), "{error}");
}

#[test]
fn a_command_that_hangs_is_stopped() {
    let mut scratch = Scratch::with_page(&run_block("a", " -- --hang"));
    scratch.options.timeout = Duration::from_millis(50);
    assert_snapshot!(scratch.fails(), @"lessons/01-demo.md:3: it was stopped after 50ms: if it needs longer, raise `--timeout`");
}

#[test]
fn a_written_file_stays_out_of_the_checkout_and_is_compared() {
    let block = run_block("a writes=day.svg:pictures/day.svg", " -- --chart day.svg");
    let scratch = Scratch::with_page(&format!("{block}\n![The day](pictures/day.svg)\n"));
    scratch.bless();
    assert!(scratch.read(PAGE).contains("\nwrote day.svg\n"));
    assert!(!scratch.checkout.path("day.svg").exists());
    scratch.replace("lessons/pictures/day.svg", "chart", "old");
    assert_snapshot!(scratch.fails(), @"
    lessons/pictures/day.svg:1: this is stale
        -<svg>old</svg>
        +<svg>chart</svg>
    ");
}

#[test]
fn a_crlf_checkout_passes_and_stays_crlf() {
    let listing = "<!-- listing: src/lib.rs#one -->\n```rust\n```\n";
    let scratch = Scratch::with_page(&format!(
        "# A\n\n{}\n{listing}\n[Up](#a)\n",
        run_block("01-day", "")
    ));
    scratch.write(
        "src/lib.rs",
        "// region: one\npub struct One;\n// endregion: one\n",
    );
    scratch.write("xtask/documented/demo.txt", TABLE);
    scratch.bless();
    for file in [PAGE, SNAPSHOT, "src/lib.rs", "xtask/documented/demo.txt"] {
        let text = scratch.read(file).replace('\n', "\r\n");
        std::fs::write(scratch.checkout.path(file), text).unwrap();
    }
    scratch.passes();

    let page = scratch.read(PAGE);
    assert!(page.contains("88,920\r\n"));
    scratch.replace(PAGE, "safe   88,920\n", "");
    scratch.bless();
    assert_eq!(scratch.read(PAGE), page);
}
