//! What the program says when it cannot start. The rest needs a server.

use std::net::TcpListener;

use assert_cmd::cargo::cargo_bin_cmd;
use insta::assert_snapshot;

/// The first line of the error.
fn refusal(arguments: &str) -> String {
    let mut program = cargo_bin_cmd!("stream-worker");
    let run = program.args(arguments.split(' ')).assert().failure();
    let error = String::from_utf8_lossy(&run.get_output().stderr);
    error.lines().next().unwrap().to_owned()
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    assert_snapshot!(refusal("work"), @"error: say which server to use, such as `--url redis://localhost:7000`");
    assert_snapshot!(refusal("produce --count 0"), @"error: invalid value '0' for '--count <N>': `0` is out of range: expected 1 to 100,000,000");
    assert_snapshot!(refusal("work --batch-size 0"), @"error: invalid value '0' for '--batch-size <N>': `0` is out of range: expected 1 to 10,000");
    assert_snapshot!(refusal("work --claim-after soon"), @"error: invalid value 'soon' for '--claim-after <TIME>': `soon` is not a length of time with a unit, such as 90m, 1h or 2d");
}

#[test]
fn a_missing_server_or_sentinel_is_named_without_its_password() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let closed = listener.local_addr().unwrap();
    drop(listener);

    // Each system has its own words for the cause, so only the start of the message is compared.
    for command in ["work", "produce"] {
        let error = refusal(&format!("{command} --url redis://:secret@{closed}"));
        assert!(error.starts_with(&format!("error: cannot connect to {closed}: ")));
        assert!(!error.contains("secret"));

        let error = refusal(&format!(
            "{command} --url redis+sentinel://:secret@{closed}/main"
        ));
        assert!(error.starts_with(&format!(
            "error: cannot connect to main at Sentinel {closed}: "
        )));
        assert!(!error.contains("secret"));
    }
}

#[cfg(unix)]
#[test]
fn a_missing_socket_is_named_without_its_password() {
    assert_snapshot!(refusal("work --url unix:///no/such/socket?pass=secret"), @"error: cannot connect to /no/such/socket: No such file or directory (os error 2)");
    assert_snapshot!(refusal("produce --url unix:///no/such/socket?pass=secret"), @"error: cannot connect to /no/such/socket: No such file or directory (os error 2)");
}
