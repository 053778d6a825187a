use crate::scratch::Scratch;

fn with_targets(page: &str) -> Scratch {
    let scratch = Scratch::with_page(&format!("# Top\n\n{page}\n"));
    let targets = "# Why `XTRIM` *rounds*, really?\n\n# Notes\n\n# Notes\n\n<a id=\"here\"></a>\n";
    scratch.write("lessons/reference/look up.md", targets);
    scratch
}

#[test]
fn links_to_files_headings_and_lines_resolve() {
    with_targets(
        "[a](#top) [b](../src) [c](../src/main.rs#L1-L3) [d](/Cargo.toml) [e](https://example.com/x#y) \
         [f](reference/look%20up.md#why-xtrim-rounds-really) [g](<reference/look up.md#notes-1>) \
         <a href=\"reference/look up.md#here\">h</a> <me@example.com> [just brackets]",
    )
    .passes();
}

#[test]
fn a_broken_link_fails() {
    for (link, fault) in [
        ("[a](02-next.md)", "there is no lessons/02-next.md"),
        ("![a](pictures/a.svg)", "there is no lessons/pictures/a.svg"),
        ("<img src=\"a.svg\"/>", "there is no lessons/a.svg"),
        ("[a][b]\n\n[b]: gone.md", "there is no lessons/gone.md"),
        ("[a][b]", "`[b]` is not defined"),
        ("[a](#bottom)", "has no heading `#bottom`"),
        (
            "[a](reference/look%20up.md#notes-2)",
            "has no heading `#notes-2`",
        ),
        ("[a](../src/main.rs#L999)", "has no line `#L999`"),
        ("[a](../..)", "out of the checkout"),
    ] {
        with_targets(link).fails_with(&["01-demo.md:3:", fault]);
    }
}
