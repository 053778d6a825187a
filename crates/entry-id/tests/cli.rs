//! The program, with a learner's own readings, boundary and fields.

use assert_cmd::cargo::cargo_bin_cmd;

fn output(args: &[&str]) -> String {
    let run = cargo_bin_cmd!("entry-id").args(args).assert().success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

#[test]
fn the_pair_compared_is_one_whose_text_is_out_of_order() {
    let output = output(&["--clock", &"1000 ".repeat(11)]);
    assert!(
        output.contains("string comparison  1000-9 < 1000-10: false"),
        "{output}"
    );
}

#[test]
fn one_reading_has_nothing_to_compare_and_may_leave_nothing_to_read() {
    let output = output(&["--clock", "5", "--after", "5"]);
    let expected = "ids generated in one burst: 5-0\nentries to read after 5-0: none\n\n";
    assert!(output.starts_with(expected), "{output}");
}

#[test]
fn the_ledger_counts_bytes_not_characters() {
    let output = output(&["--field", "città = Zürich"]);
    assert!(output.contains("entry total: 45 bytes"), "{output}");
}

#[test]
fn bad_input_names_the_option_and_the_cause() {
    for (option, value, cause) in [
        ("--clock", "-5", "`-5` is out of range"),
        ("--clock", "1,000", "`1,000` is ambiguous"),
        ("--clock", " ", "expected readings"),
        ("--after", "-1", "its time is missing"),
        ("--field", "=loan", "expected NAME=VALUE"),
        ("--field", "a\tb=c", "control character"),
    ] {
        let run = cargo_bin_cmd!("entry-id")
            .args([option, value])
            .assert()
            .failure();
        let error = String::from_utf8_lossy(&run.get_output().stderr);
        assert!(error.contains(option) && error.contains(cause), "{error}");
    }
}
