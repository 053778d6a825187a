//! The scratch program's "server" is a text file, which it prints.

use crate::scratch::{PAGE, Scratch, run_block};

const MARK: &str = r#"a server varies="server:" approx="server KiB":25% approx="an entry:":10%"#;
const OUTPUT: &str = "\
server: Redis 8.8.0
policy     peak  server KiB  missed
none    600,000       8,000     100
safe     88,920       4,000       0

bytes an entry: 40.0 over 600,000 entries
a later table           100
";

fn with_server(mark: &str) -> Scratch {
    let mut scratch = Scratch::with_page(&run_block(mark, " -- --server redis-server"));
    scratch.write("server.txt", OUTPUT);
    scratch.options.server = Some(scratch.checkout.path("server.txt"));
    scratch
}

#[test]
fn without_a_server_a_block_is_listed_and_compared_with_its_snapshot() {
    let mut scratch = with_server(MARK);
    let server = scratch.options.server.take();
    scratch.fails_even_when_blessed(&["--bless --server redis-server"]);
    scratch.options.server = server;
    scratch.bless();
    assert!(!scratch.passes().contains("Not run"));

    scratch.options.server = None;
    assert!(scratch.passes().contains("lessons/01-demo.md:3 a"));
    scratch.replace(PAGE, "8,000", "8,001");
    scratch.fails_with(&["01-demo.md:6: this block is not what its snapshot holds"]);
    scratch.bless();
    scratch.replace(PAGE, "redis-server", "redis-server --events 5");
    scratch.fails_with(&["has no snapshot"]);
}

#[test]
fn only_what_the_mark_names_may_differ_and_only_by_its_tolerance() {
    let scratch = with_server(MARK);
    scratch.bless();
    let page = scratch.read(PAGE);
    for (old, new) in [
        ("Redis 8.8.0", "Valkey 9.1.0 (jemalloc)"),
        (" 8,000", "10,000"),
        ("4,000", "3,000"),
        ("40.0", "43.8"),
    ] {
        scratch.write("server.txt", &OUTPUT.replace(old, new));
        scratch.bless();
        assert_eq!(scratch.read(PAGE), page, "{new}");
    }
    for (old, new) in [
        (" 8,000", "10,001"),
        ("4,000", "2,999"),
        ("40.0", "44.1"),
        ("88,920", "88,921"),
        ("8,000     100", "8,000     101"),
        ("600,000 entries", "600,001 entries"),
        ("table           100", "table           101"),
        ("safe ", "slow "),
        ("       0\n", "\n"),
        ("\n\n", "\n\nmore\n"),
    ] {
        scratch.write("server.txt", &OUTPUT.replace(old, new));
        scratch.fails_with(&["even with the mark's leeway"]);
    }
}

#[test]
fn a_label_that_applies_to_nothing_fails() {
    with_server("a server approx=MiB:5%").fails_even_when_blessed(&["`MiB` applies to nothing"]);
}
