//! The scratch program's "server" is a text file, which it prints.

use insta::assert_snapshot;

use crate::scratch::{PAGE, Scratch, TABLE, run_block};

const MARK: &str = r#"a varies="server:" approx="server KiB":25% approx="an entry:":10%"#;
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
fn without_a_server_a_block_is_counted_and_compared_with_its_snapshot() {
    let mut scratch = with_server(MARK);
    let server = scratch.options.server.take();
    assert_snapshot!(scratch.fails_even_when_blessed(), @"lessons/01-demo.md:3: it has no snapshot: bless with `--server`");
    scratch.options.server = server;
    scratch.bless();

    scratch.options.server = None;
    assert_snapshot!(scratch.passes(), @"
                         outputs  listings  figures  claims
    01-demo                    1         0        0       0  agree
    Ran 0 of 1 commands.
    Compared only with their snapshots, since they need `--server redis-server`: 1.
    Words are checked only where a sentence has a claim.
    ");
    scratch.replace(PAGE, "8,000", "8,001");
    assert_snapshot!(scratch.fails(), @"
    lessons/01-demo.md:3: this block is stale
         server: Redis 8.8.0
         policy     peak  server KiB  missed
        -none    600,000       8,001     100
        +none    600,000       8,000     100
         safe     88,920       4,000       0
    ");
    scratch.bless();
    scratch.replace(PAGE, "redis-server", "redis-server --events 5");
    assert_snapshot!(scratch.fails(), @"lessons/01-demo.md:3: it has no snapshot: bless with `--server`");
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
        scratch.fails();
    }
}

#[test]
fn a_changed_model_makes_a_servers_output_stale_even_with_no_server() {
    let mut scratch = with_server(MARK);
    let documented = "xtask/documented/demo.txt";
    scratch.write(documented, TABLE);
    scratch.write("README.md", &run_block("b", ""));
    scratch.bless();
    let server = scratch.options.server.take();
    for file in ["model.txt", documented] {
        scratch.replace(file, "88,920", "70,000");
    }
    assert_snapshot!(scratch.verify(true), @"
    Files blessed: 2. Reread each sentence that has changed.
    blessed README.md

    lessons/01-demo.md:3: this is the output of another model or server: bless with `--server`
    ");
    scratch.options.server = server;
    scratch.bless();
}

#[test]
fn an_editors_backup_of_a_documented_output_makes_nothing_stale() {
    let mut scratch = with_server(MARK);
    scratch.write("xtask/documented/demo.txt", TABLE);
    scratch.bless();
    scratch.options.server = None;
    scratch.write("xtask/documented/demo.txt~", TABLE);
    scratch.passes();
}

#[test]
fn naming_another_server_makes_its_output_stale_even_with_no_server() {
    let mut scratch = with_server(MARK);
    scratch.bless();
    scratch.options.server = None;
    scratch.write(
        PAGE,
        &(scratch.read(PAGE) + "\nThat is **Valkey** 9.1<!--server-->.\n"),
    );
    assert_snapshot!(scratch.fails(), @"lessons/01-demo.md:3: this is the output of another model or server: bless with `--server`");
}

#[test]
fn an_excerpt_of_a_servers_output_leaves_its_snapshot_whole() {
    let scratch = with_server(&format!("{MARK} lines=safe"));
    scratch.bless();
    scratch.bless();
    assert!(scratch.read("lessons/snapshots/a.snap").ends_with(OUTPUT));
    scratch.write("server.txt", &OUTPUT.replace("600,000", "600,001"));
    scratch.fails();
}
