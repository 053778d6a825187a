//! The program, as its users run it.

mod files;
mod options;
mod outputs;

use assert_cmd::cargo::cargo_bin_cmd;

fn output(args: &[&str]) -> String {
    let run = cargo_bin_cmd!("daily-stream").args(args).assert().success();
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

fn json(args: &[&str]) -> serde_json::Value {
    serde_json::from_str(&output(&[args, &["--format", "JSON"]].concat())).unwrap()
}

#[track_caller]
fn assert_refused(args: &[&str], expected: &[&str]) {
    let run = cargo_bin_cmd!("daily-stream")
        .args(args)
        .assert()
        .failure()
        .stdout("");
    let error = String::from_utf8_lossy(&run.get_output().stderr);
    assert!(error.starts_with("error: "), "{error}");
    for words in expected {
        assert!(error.contains(words), "`{words}` is not in: {error}");
    }
}
