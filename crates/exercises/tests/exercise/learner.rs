//! The command, as a learner and a teacher use it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use exercises::{Course, Project, Runner};
use tempfile::TempDir;

/// A project of its own, beside the real one. Its folder's name has an accent and a space.
struct Learner(TempDir);

impl Learner {
    fn new() -> Self {
        let folder = Course::here().unwrap().folder;
        Self(TempDir::with_prefix_in(".test-é ", folder).unwrap())
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_exercise"));
        // In `words`, a `~` stands for a space that is part of an argument.
        command.args(words.split_whitespace().map(|word| word.replace('~', " ")));
        command.arg("--project").arg(self.0.path());
        command
    }

    /// Runs the command, checks its exit code and some words of its output, and returns that.
    #[track_caller]
    fn sees(&self, words: &str, code: i32, expected: &[&str]) -> String {
        let output = self.command(words).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        // Windows prints its paths with `\`.
        let text = text.replace('\\', "/");
        assert!(expected.iter().all(|part| text.contains(part)), "{text}");
        assert_eq!(output.status.code(), Some(code), "{text}");
        text
    }

    #[track_caller]
    fn lists(&self, rows: &[&str]) -> String {
        self.sees("list --format CSV", 0, rows)
    }

    fn file(&self, program: &str) -> PathBuf {
        self.0.path().join(format!("src/bin/{program}.rs"))
    }

    /// Replaces the first `todo!` of a step.
    fn writes(&self, program: &str, step: usize, body: &str) {
        let text = fs::read_to_string(self.file(program)).unwrap();
        let text = text.replacen(&format!("todo!(\"step {step}\")"), body, 1);
        fs::write(self.file(program), text).unwrap();
    }
}

const DRAIN: &str = "(1..=arrivals.len()).map(|n| \
    arrivals.iter().rev().take(n).sum::<u64>().div_ceil(n as u64)).max().unwrap()";

#[test]
fn a_new_learner_is_shown_the_first_task_and_one_next_step() {
    let learner = Learner::new();
    let list = learner.sees("list", 0, &["Next: step 1."]);
    assert_eq!(list.matches("Next").count(), 1);
    learner.lists(&["step,lesson,status,title\n1,1,not started,"]);
    learner.sees("", 1, &["Step 1:", "src/bin/ids.rs", "parse_id"]);
    learner.sees("hint --level 3", 0, &["Hint 3:", "solution 1"]);
    learner.sees("solution Varints", 0, &["fn write_varint"]);
    learner.sees("solution s11", 1, &["there is no step `s11`"]);
    learner.sees("99", 1, &["there is no step `99`"]);
    learner.sees("task append", 0, &["Step 8:"]);
    learner.sees("list", 0, &["Next: step 1."]);
    // Whoever joins at a later lesson goes on from there.
    learner.sees("10", 1, &["step 8, which is not solved", "catch-up 10"]);
    learner.sees("", 1, &["Step 8:"]);
}

#[test]
#[ignore = "runs the compiler"]
fn a_broken_answer_is_explained_and_harms_no_other_file() {
    let other = Learner::new();
    other.sees("3", 1, &[]);
    for (body, expected) in [
        ("vec![3, 3, 3]", "The mistake: you round each minute"),
        ("dbg!(entries); vec![0 / weights[9]]", "entries = 10"),
        ("loop {}", "a loop that never ends"),
        ("loop { println!(\"{entries:1000}\") }", "never ends"),
        ("vec![0; 1 << 28]", "fills the memory"),
        ("share_out(entries, weights)", "calls itself"),
        ("std::process::exit(0)", "share_out(10, &[1, 1, 1])"),
        ("\"ten\"", "src/bin/day.rs:6"),
        ("{{{", "does not compile"),
    ] {
        fs::remove_file(other.file("day")).unwrap();
        other.sees("3", 1, &[]);
        other.writes("day", 3, body);
        assert!(
            !other
                .sees("", 1, &["Not yet", expected])
                .contains("checks/")
        );
    }
    other.sees("15", 1, &[]);
    other.writes("plan", 15, DRAIN);
    other.sees("15", 0, &["Solved."]);
}

#[test]
#[ignore = "runs the compiler"]
fn catching_up_keeps_the_learners_work_and_is_not_solving() {
    let learner = Learner::new();
    let filled_in = ["holds our code", "Step 10:"];
    assert!(!learner.sees("catch-up 10", 0, &filled_in).contains("saved"));
    learner.lists(&["8,4,our code", "9,4,our code", "10,4,not started"]);
    learner.sees("8", 1, &["This is our code"]);

    let text = fs::read_to_string(learner.file("stream")).unwrap();
    let theirs = text.replacen("// Our code", "// Mine", 5);
    let theirs = theirs.replace('\n', "\r\n");
    fs::write(learner.file("stream"), format!("\u{feff}{theirs}")).unwrap();
    learner.sees("catch-up 13", 0, &["stream.saved-1.rs"]);
    learner.lists(&["8,4,solved", "9,4,our code", "12,4,our code"]);
    let copy = fs::read_to_string(learner.0.path().join("stream.saved-1.rs")).unwrap();
    assert!(copy.ends_with(&theirs));
}

/// What the command prints in a checkout whose only step is this file.
fn error_from_step(file_name: &str, text: &str) -> String {
    let checkout = TempDir::new().unwrap();
    let steps = checkout.path().join("crates/exercises/steps");
    fs::create_dir_all(&steps).unwrap();
    fs::write(steps.join(file_name), text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_exercise"));
    let output = command.current_dir(&checkout).output().unwrap();
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn steps_that_are_out_of_order_are_refused() {
    let step = fs::read_to_string("steps/02-limit.toml").unwrap();
    let error = error_from_step("02-limit.toml", &step);
    assert!(error.contains("`limit` is 2 and not 1"), "{error}");
    for needed in [0, 1, 99] {
        let error = error_from_step("01-limit.toml", &format!("needs = [{needed}]\n{step}"));
        assert!(error.contains(&format!("needs step {needed},")), "{error}");
    }
}

#[test]
#[ignore = "runs the compiler"]
fn a_pass_is_remembered_only_until_a_recording_changes() {
    let course = Course::here().unwrap();
    let step = course.find("15").unwrap();
    let mut runner = Runner::new(&course).unwrap();
    let learner = Learner::new();
    learner.sees("15", 1, &[]);
    // This answer passes only while the marker exists, which shows whether its test was run again.
    let marker = learner.0.path().join("marker");
    let marker_text = marker.display().to_string();
    let body = format!("std::fs::read({marker_text:?}).unwrap(); {DRAIN}");
    learner.writes("plan", 15, &body);

    // The project sees a course whose recordings this test may change.
    let mut changing = Course::here().unwrap();
    changing.folder = learner.0.path().join("course");
    let checks = changing.folder.join("checks");
    fs::create_dir_all(checks.join("recordings")).unwrap();
    fs::write(checks.join("plan.rs"), "").unwrap();
    let project = Project::new(&changing, learner.0.path());
    let mut status = || project.check(step, &mut runner).unwrap().status();

    fs::write(&marker, "").unwrap();
    assert_eq!(status(), "solved");
    fs::remove_file(&marker).unwrap();
    assert_eq!(status(), "solved");
    fs::write(checks.join("recordings/new.txt"), "a new case").unwrap();
    assert_eq!(status(), "failing");
}

#[test]
fn a_reset_keeps_a_copy_and_touches_no_other_program() {
    let learner = Learner::new();
    learner.sees("reset --all", 0, &["nothing to start again"]);
    learner.sees("reset", 2, &["required"]);
    learner.sees("1", 1, &[]);
    learner.sees("3", 1, &[]);
    let starter = fs::read_to_string(learner.file("day")).unwrap();
    fs::write(learner.file("ids"), "my ids").unwrap();
    fs::write(learner.file("day"), "my day").unwrap();
    fs::write(learner.0.path().join("stream.rs"), "from 0.2.0").unwrap();
    let read = |name: &str| fs::read_to_string(learner.0.path().join(name)).unwrap();

    learner.sees("reset 4", 0, &["day.saved-1.rs"]);
    assert_eq!(read("day.saved-1.rs"), "my day");
    assert_eq!(read("src/bin/day.rs"), starter);
    assert_eq!(read("src/bin/ids.rs"), "my ids");
    learner.sees("reset day", 0, &["nothing to start again"]);
    // Windows PowerShell saves text as UTF-16, which is no Rust file, but is still the learner's.
    fs::write(learner.file("day"), b"\xff\xfem\0e\0").unwrap();

    learner.sees(
        "reset --all",
        0,
        &["ids.saved-1.rs", "day.saved-2.rs", "/stream.rs"],
    );
    assert_eq!(read("ids.saved-1.rs"), "my ids");
    assert_eq!(read("stream.rs"), "from 0.2.0");
    assert!(!learner.file("worker").exists());
    learner.lists(&["1,1,not started", "8,4,not started"]);
    learner.sees("", 1, &["Step 1:"]);
}

#[test]
#[ignore = "runs the compiler"]
fn watching_checks_each_save_and_moves_on() {
    let learner = Learner::new();
    learner.sees("catch-up 15", 0, &[]);
    let watcher = learner.command("--watch").stdout(Stdio::piped()).spawn();
    let mut watcher = watcher.unwrap();
    let output = BufReader::new(watcher.stdout.take().unwrap());
    let mut lines = output.lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("Watching")));
    learner.writes("plan", 15, DRAIN);
    let report: String = lines
        .take_while(|line| !line.starts_with("Watching"))
        .collect();
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert!(report.contains("Solved.") && learner.file("worker").exists());
}

/// In the samples, the second stage of `ids.rs` and of `snowflake.rs` is still to do.
#[test]
#[ignore = "needs a server"]
fn files_from_release_0_2_are_kept_and_still_count() {
    let learner = Learner::new();
    let programs = ["ids", "day", "snowflake", "stream", "worker"];
    let sample =
        |program: &str| fs::read(format!("tests/samples/project-1/{program}.txt")).unwrap();
    let old = |program: &str| learner.0.path().join(format!("{program}.rs"));
    for program in programs {
        fs::write(old(program), sample(program)).unwrap();
    }
    let list = learner.lists(&["13,4,solved", "16,6,solved"]);
    assert_eq!(list.matches(",solved").count(), 7);

    for (program, step) in programs.into_iter().zip([1, 3, 5, 8, 16]) {
        learner.sees(
            &step.to_string(),
            (step < 8).into(),
            &["It starts as a copy"],
        );
        assert_eq!(fs::read(old(program)).unwrap(), sample(program));
    }
    // Today's steps fit into the old programs.
    learner.writes("ids", 2, "value");
    learner.writes("day", 3, "vec![]");
    learner.writes("snowflake", 7, "String::new()");
    learner.writes("worker", 17, "Ok(0)");
    learner.lists(&["2,1,failing", "3,2,failing", "7,3,failing", "17,6,failing"]);
    // So does the closing project.
    learner.sees("catch-up 26", 0, &["Step 26:"]);
    learner.sees("22", 1, &["This is our code"]);
    learner.writes("system", 26, "Ok(())");
    learner.sees("26", 1, &["exactly `count` entries"]);
}

/// In the samples every step is solved, as it was in release 0.3.0.
#[test]
#[ignore = "needs a server"]
fn files_from_release_0_3_still_count_and_serve_the_closing_project() {
    let learner = Learner::new();
    // Git on Windows may have checked the samples out with CRLF.
    let sample = |name: &str| {
        let text = fs::read_to_string(format!("tests/samples/project-2/{name}.txt"));
        text.unwrap().replace("\r\n", "\n")
    };
    let read = |name: &str| fs::read_to_string(learner.0.path().join(name)).unwrap();
    fs::create_dir_all(learner.0.path().join("src/bin")).unwrap();
    fs::write(learner.0.path().join("Cargo.toml"), sample("Cargo")).unwrap();
    for program in ["snowflake", "stream", "plan", "worker"] {
        fs::write(learner.file(program), sample(program)).unwrap();
    }
    assert_eq!(
        learner.lists(&["14,5,failing"]).matches(",solved").count(),
        12
    );
    learner.sees("14", 1, &["This step asks for the best time"]);
    assert_eq!(read("Cargo.toml"), sample("Cargo"));

    learner.sees(
        "23",
        1,
        &["stream.saved-1.rs", "step 22, which is not solved"],
    );
    assert_eq!(read("stream.saved-1.rs"), sample("stream"));
    assert_eq!(
        read("src/bin/stream.rs").replace("pub ", ""),
        sample("stream")
    );
    assert!(!learner.sees("23", 1, &[]).contains("saved"));

    learner.sees("catch-up 26", 0, &["worker.saved-1.rs", "Step 26:"]);
    learner.writes("system", 26, "Ok(())");
    learner.sees("", 1, &["Step 26:", "exactly `count` entries"]);
    assert!(!read("src/bin/stream.rs").contains("Our code"));
    assert!(read("Cargo.toml").starts_with(&sample("Cargo")));
    assert_eq!(
        read("Cargo.toml").matches("[dependencies.tokio]").count(),
        1
    );
}

#[test]
#[ignore = "runs the compiler"]
fn a_class_is_graded_whatever_its_files_do() {
    let class = [DRAIN, "loop {}", "}", "0"].map(|body| {
        let learner = Learner::new();
        learner.sees("15", 1, &[]);
        learner.writes("plan", 15, body);
        learner
    });
    let folders = class
        .each_ref()
        .map(|learner| learner.0.path().file_name().unwrap());
    let folders = folders.map(|name| name.to_str().unwrap().replace(' ', "~"));
    let grade = format!("grade {}", folders.join(" "));
    let faults = [
        "15 hangs",
        "15 does not compile",
        "15 failing",
        "step 15: case: a busy start; rate_to_drain(&[9, 2, 0]); It was still running",
        "step 14: error: unexpected closing delimiter: `}`; --> .test-",
        "step 15: case: a busy start; rate_to_drain(&[9, 2, 0]); expected 4; returned 0\n",
    ];
    assert!(
        class[0]
            .sees(&grade, 0, &faults)
            .contains("your permissions")
    );
    let csv = format!("grade --format csv {}", folders[0]);
    class[0].sees(
        &csv,
        0,
        &["solved_steps,other_steps,reasons\n", ",1,15,,\n"],
    );
    let csv = format!("grade --format csv {}", folders[3]);
    class[0].sees(&csv, 0, &[",15 failing,\"step 15: case: a busy start;"]);
    class[0].sees("grade nowhere", 1, &["nowhere is not a folder"]);
}

#[test]
#[ignore = "runs Cargo"]
fn the_project_is_an_ordinary_crate() {
    let learner = Learner::new();
    let course = Course::here().unwrap();
    for step in &course.steps {
        learner.sees(&step.number.to_string(), 1, &[]);
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["check", "--all-targets", "--quiet"]);
    // With the workspace's profiles and folder, Cargo can reuse the macros that it has built there.
    let root = course.folder.join("../..");
    cargo.arg("--config").arg(root.join("Cargo.toml"));
    cargo.arg("--target-dir").arg(root.join("target"));
    let status = cargo.current_dir(learner.0.path()).status();
    assert!(status.unwrap().success());
}
