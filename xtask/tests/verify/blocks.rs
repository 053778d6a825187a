use crate::scratch::{PAGE, Scratch};

const SOURCE: &str = "\
impl Id {
    // region: next
    fn next() {
        // region: body
        step();

        // endregion: body
    }
    // endregion: next
}
";

fn with_source(page: &str) -> Scratch {
    let scratch = Scratch::with_page(page);
    scratch.write("id.rs", SOURCE);
    scratch
}

#[test]
fn a_stale_listing_fails_until_blessed() {
    let scratch =
        with_source("<!-- listing: id.rs#next -->\n```rust\nfn next() {\n    step();\n\n}\n```\n");
    scratch.passes();
    scratch.replace("id.rs", "step", "leap");
    scratch.fails_with(&[
        "01-demo.md:4: this listing differs from id.rs",
        "-    step();",
        "+    leap();",
    ]);
    scratch.bless();
}

#[test]
fn a_listing_in_a_list_or_quotation_keeps_its_indent() {
    for (opening, indent, blank) in [("- a\n\n", "  ", ""), ("", "> ", ">")] {
        let top = format!("{opening}{indent}<!-- listing: id.rs#body -->\n{indent}```rust\n");
        let scratch = with_source(&format!("{top}{indent}```\n"));
        scratch.bless();
        assert_eq!(
            scratch.read(PAGE),
            format!("{top}{indent}step();\n{blank}\n{indent}```\n")
        );
    }
}

#[test]
fn a_listing_without_a_region_is_the_whole_file() {
    let scratch = Scratch::with_page("<!-- listing: day.toml -->\n```toml\n```\n");
    scratch.write("day.toml", "events = 5");
    scratch.bless();
    assert!(scratch.read(PAGE).ends_with("```toml\nevents = 5\n```\n"));
    scratch.write("day.toml", "```");
    scratch.fails_even_when_blessed(&["give the block a longer one"]);
}

#[test]
fn a_missing_or_ambiguous_region_fails() {
    let scratch = with_source("<!-- listing: id.rs#next -->\n```rust\n```\n");
    for (source, fault) in [
        ("// region: nex\n", "id.rs has no `// region: next`"),
        ("// region: next\na\n", "id.rs has no `// endregion: next`"),
        ("// region: next\n// endregion: next\n", "is empty"),
        (&SOURCE.repeat(2), "twice"),
    ] {
        scratch.write("id.rs", source);
        scratch.fails_even_when_blessed(&["01-demo.md:2:", fault]);
    }
}

#[test]
fn an_unclaimed_block_or_a_stray_mark_fails() {
    for (page, fault) in [
        ("```console\n$ cargo run\n```", "nothing claims this block"),
        ("```\n88\n```", "nothing claims this block"),
        ("    88\n", "needs an opening and a closing fence"),
        ("```sh\nls\n", "needs an opening and a closing fence"),
        ("<pre>88</pre>", "use a fenced block"),
        ("```sh\n$ ls\nsrc\n```", "only commands"),
        (
            "<!-- given -->\n```rust,ignore\n```",
            "must quote the source",
        ),
        (
            "<!-- given -->\n```console\n$ cargo run -p demo\n```",
            "can be checked",
        ),
        ("<!-- run: a -->\n```text\n```", "needs a `console` block"),
        ("<!-- run: a -->\nWords.", "not followed by a block"),
        (
            "<!-- given -->\n<!-- given -->\nWords.",
            "not followed by a block",
        ),
        ("<!-- listing: a.rs -->", "not followed by a block"),
        (
            "<details>\n<!-- run: a -->\n```console\n```",
            "leave a blank line",
        ),
        ("<!-- run a -->", "malformed mark"),
        ("<!-- run: ../a -->", "cannot name a snapshot"),
        ("<!-- run: a fail -->", "`fail` is not an option"),
        ("<!-- run: a approx=KiB:5% -->", "need `server`"),
        (
            "<!-- run: a server approx=KiB -->",
            "a label and a tolerance",
        ),
        ("<!-- run: a writes=a:../README.md -->", "outside lessons/"),
        ("<!-- listing: ../a.rs -->", "not a file in the checkout"),
        ("<!-- run: a", "has no `-->`"),
    ] {
        Scratch::with_page(page).fails_with(&[fault]);
    }
}

#[test]
fn marks_inside_a_given_block_are_only_text() {
    let shown = "<!-- run: a -->\n```console\n1,000<!--=a.b--> [a](b)\n```";
    Scratch::with_page(&format!(
        "<!-- given -->\n````markdown\n{shown}\n````\n\n```sh\nls\n```\n"
    ))
    .passes();
}

#[test]
fn a_failure_that_blessing_leaves_points_at_its_new_line() {
    with_source("<!-- listing: id.rs#next -->\n```rust\n```\n\n1,000\n\n[a](b)\n")
        .fails_even_when_blessed(&["01-demo.md:9: `1,000`", "01-demo.md:11: the link"]);
}
