use std::time::Duration;

use crate::scratch::{PAGE, Scratch, TABLE, run_block};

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
    scratch.fails_with(&[
        "lessons/01-demo.md:5:",
        "-safe   88,921",
        "+safe   88,920",
        "cargo xtask verify --bless",
    ]);
    scratch.bless();
    assert_eq!(scratch.read(PAGE), page);
}

#[test]
fn a_changed_snapshot_fails_even_in_the_blank_space_that_insta_ignores() {
    let scratch = blessed();
    let snapshot = format!("---\nexpression: \"cargo run -p demo\"\n---\n{TABLE}");
    assert_eq!(scratch.read(SNAPSHOT), snapshot);
    for changed in ["88,921\n", "88,920 \n", "88,920\n\n", "88,920"] {
        scratch.write(SNAPSHOT, &snapshot.replace("88,920\n", changed));
        scratch.fails_with(&["01-day.snap:", "this snapshot is not what"]);
    }
    std::fs::remove_file(scratch.checkout.path(SNAPSHOT)).unwrap();
    scratch.fails_with(&["cannot read lessons/snapshots/01-day.snap"]);
}

#[test]
fn changed_output_fails_both_block_and_snapshot_until_blessed() {
    let scratch = blessed();
    scratch.replace("model.txt", "88,920", "90,000");
    scratch.fails_with(&["01-demo.md:5:", "01-day.snap:5:"]);
    scratch.bless();
    assert!(scratch.read(PAGE).contains("90,000"));
}

#[test]
fn a_changed_documented_output_is_never_blessed() {
    let scratch = blessed();
    let fixture = "xtask/documented/demo.txt";
    scratch.write(fixture, TABLE);
    assert!(scratch.passes().contains("byte for byte: demo"));
    let files = || [PAGE, SNAPSHOT, fixture].map(|file| scratch.read(file));
    let before = files();

    scratch.replace("model.txt", "88,920", "90,000");
    scratch.fails_even_when_blessed(&["documented/demo.txt:2:", "frozen", "+safe   90,000"]);
    assert_eq!(files(), before);

    scratch.write(PAGE, "No page shows it now.\n");
    scratch.write("model.txt", TABLE.trim_end());
    scratch.fails_even_when_blessed(&["frozen"]);
}

#[test]
fn an_orphan_snapshot_fails() {
    let scratch = Scratch::with_page("");
    scratch.write(SNAPSHOT, "---\nexpression: x\n---\n");
    scratch.fails_even_when_blessed(&["01-day.snap:1: no page shows this snapshot"]);
}

#[test]
fn pages_may_share_a_snapshot_only_for_the_same_command() {
    let scratch = Scratch::with_page(&run_block("01-day", " -- a"));
    scratch.write("README.md", &run_block("01-day", " --release -- 'a'"));
    scratch.bless();
    scratch.write("README.md", &run_block("01-day", " -- b"));
    scratch.fails_even_when_blessed(&["gives the name `01-day` to a different command"]);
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
    for (command, fault) in [
        ("$ ls", "must start with `$ cargo run"),
        (
            "$ cargo run -p demo\n$ cargo run -p demo",
            "has two commands",
        ),
        ("$ cargo run -p other", "has no program `other`"),
        (
            "$ cargo run -p demo --example other",
            "has no program `demo/other`",
        ),
        (
            "$ cargo run -p demo --events 5",
            "own options go after `--`",
        ),
        ("$ cargo run -p demo -- 'a", "unclosed quotation mark"),
    ] {
        let page = format!("<!-- run: a -->\n```console\n{command}\n```\n");
        Scratch::with_page(&page).fails_with(&["01-demo.md:3:", fault]);
    }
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
    for (mark, arguments, fault) in [
        ("a", " -- --refuse", "does not say `fails`"),
        ("a fails", "", "the command succeeded"),
        ("a fails", " -- --panic", "the command crashed"),
    ] {
        scratch.write(PAGE, &run_block(mark, arguments));
        scratch.fails_even_when_blessed(&[fault]);
    }
}

#[test]
fn a_command_that_does_not_repeat_itself_cannot_be_blessed() {
    let report = Scratch::with_page(&run_block("a", " -- --pid")).verify(true);
    assert!(
        report.to_string().contains("the same every time"),
        "{report}"
    );
}

#[test]
fn a_command_that_hangs_is_stopped() {
    let mut scratch = Scratch::with_page(&run_block("a", " -- --hang"));
    scratch.options.timeout = Duration::from_millis(50);
    scratch.fails_with(&["01-demo.md:3: the command was stopped after 50ms"]);
}

#[test]
fn a_written_file_is_redirected_and_compared() {
    let block = run_block("a writes=day.svg:pictures/day.svg", " -- --chart=day.svg");
    let scratch = Scratch::with_page(&format!("{block}\n![The day](pictures/day.svg)\n"));
    scratch.bless();
    assert!(scratch.read(PAGE).contains("\nwrote day.svg\n"));
    assert!(!scratch.checkout.path("day.svg").exists());
    scratch.replace("lessons/pictures/day.svg", "chart", "old");
    scratch.fails_with(&["pictures/day.svg:1:", "+<svg>chart</svg>"]);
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
