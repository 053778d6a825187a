//! The course as it may stand on a Windows laptop: with CRLF line endings, in a folder that has a
//! space and an accent in its name.

use std::fs;
use std::path::Path;
use std::process::Command;

use assert_cmd::assert::{Assert, OutputAssertExt};
use tempfile::TempDir;
use xtask::checkout::{Checkout, DOCUMENTED};

use crate::this_course::{checkout, share_dependencies};

/// The learner's own crate.
const PROJECT: &str = "crates/exercises/project";
/// Our answer to the first step.
const SOLUTION: &str = "crates/exercises/solutions/ids.rs";

/// A repository of its own that holds the course's files as they now stand, committed or not.
struct Repository(TempDir);

impl Repository {
    fn new() -> Self {
        let repository = Self(TempDir::new().unwrap());
        let course = checkout();
        repository.git(course.root(), &["init"]);
        repository.git(course.root(), &["add", "--all"]);
        // Whoever runs these tests may have begun the exercises.
        repository.remove(PROJECT);
        repository
    }

    /// Runs Git with the setting that its installer for Windows chooses.
    fn git(&self, work_tree: &Path, arguments: &[&str]) {
        Command::new("git")
            .current_dir(work_tree)
            .env("GIT_DIR", self.0.path().join("repository"))
            .env("GIT_INDEX_FILE", self.0.path().join("index"))
            .env("GIT_WORK_TREE", work_tree)
            .args(["-c", "core.autocrlf=true", "-c", "core.safecrlf=false"])
            .args(arguments)
            .assert()
            .success();
    }

    /// Takes a file or folder out of the repository, if it is there.
    fn remove(&self, path: &str) {
        let arguments = ["rm", "-rf", "--cached", "--ignore-unmatch", path];
        self.git(self.0.path(), &arguments);
    }

    fn check_out(&self) -> Checkout {
        let folder = self.0.path().join("Zoë's course");
        fs::create_dir(&folder).unwrap();
        self.git(&folder, &["checkout-index", "--all"]);
        Checkout::containing(&folder).unwrap()
    }
}

fn has_crlf(copy: &Checkout, file: &str) -> bool {
    let bytes = fs::read(copy.path(file)).unwrap();
    bytes.windows(2).any(|pair| pair == b"\r\n")
}

/// Runs Cargo in the copy. The programs go to the copy's own `target`.
fn cargo(copy: &Checkout, arguments: &str) -> Assert {
    xtask::cargo::command(copy)
        .env("CARGO_TARGET_DIR", copy.path("target"))
        .args(arguments.split(' '))
        .assert()
}

#[test]
#[ignore = "needs Git"]
fn git_for_windows_changes_no_line_ending() {
    let repository = Repository::new();
    let copy = repository.check_out();
    let mut files = copy.files("crates").unwrap();
    files.extend(copy.pages().unwrap());
    files.push(".ci/run".to_owned());
    files.retain(|file| has_crlf(&copy, file));
    assert_eq!(files, [""; 0]);
}

#[test]
#[ignore = "needs Git, and builds the course's own crates a second time"]
fn the_course_works_even_if_every_file_has_crlf() {
    let repository = Repository::new();
    repository.remove(".gitattributes");
    let copy = repository.check_out();
    for file in ["README.md", "xtask/documented/entry-id.txt", SOLUTION] {
        assert!(has_crlf(&copy, file), "{file}");
    }
    share_dependencies(&copy, "crlf");

    for program in ["entry-id", "daily-stream", "snowflake"] {
        let documented = checkout().read(&format!("{DOCUMENTED}/{program}.txt"));
        cargo(&copy, &format!("run -p {program}"))
            .success()
            .stdout(documented.unwrap());
    }
    cargo(&copy, "xtask verify").success();

    let unsolved = cargo(&copy, "xtask exercise").code(1);
    let task = String::from_utf8_lossy(&unsolved.get_output().stdout);
    assert!(task.contains("Step 1:"), "{task}");

    let answer = copy.path(&format!("{PROJECT}/src/bin/ids.rs"));
    assert!(answer.exists());
    fs::copy(copy.path(SOLUTION), answer).unwrap();
    cargo(&copy, "xtask exercise 1").success();
}
