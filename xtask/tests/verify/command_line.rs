use assert_cmd::cargo::cargo_bin_cmd;

use insta::assert_snapshot;

use crate::scratch::{Scratch, run_block};

/// Runs `xtask verify` in a subfolder, and returns its exit code and all that it prints.
fn verify(scratch: &Scratch, arguments: &[&str]) -> (Option<i32>, String) {
    let output = cargo_bin_cmd!("xtask")
        .arg("verify")
        .args(arguments)
        .current_dir(scratch.checkout.path("src"))
        .env("CARGO_TARGET_DIR", scratch.checkout.path("elsewhere"))
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code(), printed)
}

#[test]
fn one_lesson_is_checked_by_name_from_a_subfolder() {
    let scratch = Scratch::with_page(&run_block("01-day", ""));
    scratch.write("lessons/02-broken.md", "[a](b)\n");

    let (code, printed) = verify(&scratch, &["demo"]);
    assert_eq!(code, Some(1));
    assert_snapshot!(printed, @"
    lessons/01-demo.md:3: the snapshot `01-day` is stale
        +policy   peak
        +safe   88,920
    lessons/01-demo.md:3: this block is stale
         $ cargo run -p demo
        +policy   peak
        +safe   88,920
    error: 2 checks failed: if the code is right, `cargo xtask verify demo --bless` fixes 2
    ");

    assert_eq!(verify(&scratch, &["demo", "--bless"]).0, Some(0));
    let (code, printed) = verify(&scratch, &["1"]);
    assert_eq!(code, Some(0));
    assert_snapshot!(printed, @"
                         outputs  listings  figures  claims
    01-demo                    1         0        0       0  agree
    Ran 1 of 1 commands.
    Words are checked only where a sentence has a claim.
    ");
    assert_eq!(verify(&scratch, &["broken"]).0, Some(1));
    assert!(scratch.checkout.path("elsewhere/debug").exists());
}

#[test]
fn success_has_a_line_for_each_lesson_after_the_builds_progress() {
    let text = "\nIt peaks at 7<!--=[safe, peak]-->.<!--claim [safe, peak] > 0-->\n";
    let scratch = Scratch::with_page(&(run_block("01-day", "") + text));
    scratch.write(
        "lessons/slides/01-demo.md",
        "<!-- show: day -->\n```text\n```\n",
    );
    scratch.write(
        "lessons/02-more.md",
        "<!-- listing: model.txt -->\n```text\n```\n",
    );
    scratch.write("lessons/reference/a.md", "7<!--=01-day[safe, peak]-->\n");
    scratch.bless();
    assert_snapshot!(scratch.passes(), @"
                         outputs  listings  figures  claims
    01-demo                    2         0        1       1  agree
    02-more                    0         1        0       0  agree
    reference                  0         0        1       0  agree
    Ran 1 of 1 commands.
    Words are checked only where a sentence has a claim.
    ");

    scratch.write(".cargo/config.toml", "alias.build-for-verify = \"build\"");
    let (code, printed) = verify(&scratch, &[]);
    assert_eq!(code, Some(0));
    assert!(printed.contains("Compiling demo"), "{printed}");
}

#[test]
fn an_unknown_lesson_is_refused_with_the_known_ones() {
    let message = "error: no lesson or page is called `9`: choose from 01-demo\n";
    assert_eq!(
        verify(&Scratch::with_page(""), &["9"]),
        (Some(1), message.to_owned())
    );
}

#[test]
fn a_program_that_does_not_compile_shows_the_compilers_error() {
    let scratch = Scratch::with_page(&run_block("01-day", ""));
    scratch.write("src/main.rs", "fn main() { missing() }");
    let (code, printed) = verify(&scratch, &["1"]);
    assert_eq!(code, Some(1));
    assert!(
        printed.contains("cannot find function `missing`"),
        "{printed}"
    );
}
