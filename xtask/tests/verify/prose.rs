use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use xtask::figures::Figures;
use xtask::page::Page;

use crate::scratch::{PAGE, Scratch};

/// The page `text`, in a course whose other page quotes every value.
fn course(text: &str) -> Scratch {
    let mut scratch = Scratch::with_page(text);
    scratch.course.figures = &[("day", || {
        let mut figures = Figures::default();
        let values = [
            ("peak", "88,920"),
            ("missed", "38,920"),
            ("size", "11.44 MiB"),
            ("id", "4Fx0"),
            ("group", "16"),
            ("share", "18.7%"),
            ("time", "17:59"),
        ];
        for (name, value) in values {
            figures.set(name, value);
        }
        Ok(figures)
    })];
    scratch.write(
        "README.md",
        "88,920<!--=day.peak--> 38,920<!--=day.missed--> 11.44 MiB<!--=day.size--> `4Fx0`<!--=day.id--> \
         16<!--=day.group--> 18.7%<!--=day.share--> 17:59<!--=day.time-->\n",
    );
    scratch
}

#[test]
fn a_changed_figure_in_a_sentence_fails() {
    let scratch = course("# A\n\nIt peaks at 88,920<!--=day.peak--> entries.\n");
    scratch.passes();
    scratch.replace(PAGE, "88,920", "88,921");
    scratch.fails_with(&[
        "01-demo.md:3: the page says 88,921, but `day.peak` is 88,920",
        "+It peaks at 88,920",
    ]);
}

#[test]
fn two_swapped_figures_both_fail() {
    course("It holds 38,920<!--=day.peak--> and misses 88,920<!--=day.missed-->.\n")
        .fails_with(&["`day.peak` is 88,920", "`day.missed` is 38,920"]);
}

#[test]
fn blessing_rewrites_the_figure_and_nothing_round_it() {
    for (stale, blessed) in [
        (
            "é 0<!--=day.size-->, at 9:05<!--=day.time-->.",
            "é 11.44 MiB<!--=day.size-->, at 17:59<!--=day.time-->.",
        ),
        (
            "**11.44 KiB**<!--=day.size-->",
            "**11.44 MiB**<!--=day.size-->",
        ),
        ("**1** KiB<!--=day.size-->", "**11.44** MiB<!--=day.size-->"),
        (
            "> 1\n> MiB<!--=day.size-->",
            "> 11.44\n> MiB<!--=day.size-->",
        ),
        (
            "`MAXLEN 5`<!--=day.peak-->",
            "`MAXLEN 88,920`<!--=day.peak-->",
        ),
        ("`Zz9`<!--=day.id-->", "`4Fx0`<!--=day.id-->"),
        (
            "a 8-byte<!--=day.group--> id",
            "a 16-byte<!--=day.group--> id",
        ),
        ("8<!--=day.group--> bytes", "16<!--=day.group--> bytes"),
        (
            "| a |\n| - |\n| 2%<!--=day.share--> |",
            "| a |\n| - |\n| 18.7%<!--=day.share--> |",
        ),
        (
            "<summary>1<!--=day.peak-->?</summary>",
            "<summary>88,920<!--=day.peak-->?</summary>",
        ),
    ] {
        let scratch = course(stale);
        scratch.fails_with(&["the page says"]);
        scratch.bless();
        assert_eq!(scratch.read(PAGE), blessed);
    }
}

#[test]
fn a_mark_that_cannot_be_checked_fails() {
    for (text, fault) in [
        ("5<!--=day.other-->", "computes `day.other`"),
        ("5<!--=night.peak-->", "computes `night.peak`"),
        ("5 entries<!--=day.peak-->", "must follow a figure"),
        ("5 <!--given-->", "must follow a figure"),
        ("5\n<!--=day.peak-->", "must follow a figure"),
        ("5<!--day.peak-->", "malformed mark"),
        ("5<!--=day.id-->", "quote it as inline code"),
        ("88,920 KiB<!--=day.peak-->", "put the unit in its value"),
        ("88,920<!--=day.peak--> KiB", "after the unit"),
        ("11.44<!--=day.size--> MiB", "after the unit"),
    ] {
        course(text).fails_even_when_blessed(&[fault]);
    }
}

#[test]
fn a_value_that_no_page_quotes_is_an_orphan_in_a_full_run() {
    let mut scratch = course("");
    scratch.replace("README.md", "17:59<!--=day.time-->", "");
    scratch.fails_with(&["no page quotes `day.time`"]);
    scratch.options.lesson = Some("readme".to_owned());
    scratch.passes();
}

#[test]
fn an_unmarked_figure_with_a_separator_or_a_byte_unit_fails() {
    for text in [
        "It holds 1,000.",
        "# 107 bytes",
        "- 5 MB",
        "| a |\n| - |\n| 1 B |",
        "a 16-byte id",
        "64KiB",
        "2.5\nGiB",
        "**107** bytes",
        "1&nbsp;TiB",
        "[1 byte](#)",
        "> 10-20 KB",
        "<details><summary>Why 1,000?</summary></details>",
        "<details>\nIt is 62 MiB.\n</details>",
        "<!-- given -->\n1,000\n\n2,000",
        "1,000<!--given--> and 2,000",
    ] {
        let faults = Page::parse(PAGE, text).faults;
        assert!(
            matches!(&faults[..], [(_, fault)] if fault.contains("has no mark")),
            "{text}: {faults:?}"
        );
    }
    Scratch::with_page("\n1,000\n").fails_with(&["01-demo.md:2: `1,000` has no mark"]);
}

#[test]
fn small_given_and_quoted_figures_need_no_name() {
    for text in [
        "Lesson 2 has 1440 steps, 5% of 1,2,3.",
        "`--events 50,000`",
        "<code>1,000</code>",
        "a u64 byte count",
        "5 Bees",
        "1,000<!--given-->",
        "**1 KiB**<!-- given -->",
        "| a | b |\n| - | - |\n| 1 | bytes |",
        "<!-- given -->\n| a |\n| - |\n| 1,000 |",
        "<!-- given -->\n\n- 1 KiB\n- 2 KiB",
        "`5<!--=no.such-->` and `<!-- run -->`",
        "<!-- A note about 1,000. -->",
    ] {
        let page = Page::parse(PAGE, text);
        assert!(
            page.faults.is_empty() && page.quotes.is_empty(),
            "{text}: {page:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_page_parses_to_offsets_that_lie_in_it(parts in prop::collection::vec(prop::sample::select(&[
        "1,000", "5", " KiB", "%", "é", " ", "\t", "\n", "\n\n", "`", "```", "\n```\n", "**", "> ", "- ", "# ", "|", "<", ">", "<!--", "-->",
        "<!--=a.b-->", "<!-- given -->", "<code>", "</code>", "<details>", "[a](b)", "[a][b]", "\\", "&nbsp;", "\0", "\r",
    ][..]), 0..14)) {
        let text = parts.concat();
        let page = Page::parse(PAGE, &text);
        for block in &page.blocks {
            prop_assert!(text.get(block.body.clone()).is_some());
        }
        for quote in &page.quotes {
            let spans = quote.figure.iter().map(xtask::page::Figure::span).chain(quote.code.clone());
            for span in spans {
                prop_assert!(span.end <= quote.offset && text.get(span).is_some());
            }
        }
        prop_assert!(page.faults.iter().all(|(offset, _)| text.is_char_boundary(*offset)));
    }
}
