//! A learner with a copy of the course.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use exercises::{ALL, Exercise};
use xtask::checkout::Checkout;

use crate::common::copy_sources;

/// The tests take turns with one copy, so that the course is compiled once. The lock on the file
/// keeps other processes out.
static COPY: LazyLock<Mutex<(Checkout, File)>> = LazyLock::new(|| {
    fs::create_dir_all(scratch()).unwrap();
    let lock = File::create(scratch().join("lock")).unwrap();
    lock.lock().unwrap();
    let root = scratch().join("course");
    if root.exists() {
        fs::remove_dir_all(&root).unwrap();
    }
    copy_sources(original().root(), &root);
    Mutex::new((Checkout::containing(&root).unwrap(), lock))
});

fn scratch() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("learner")
}

pub fn original() -> Checkout {
    Checkout::containing(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn named(name: &str) -> &'static Exercise {
    ALL.iter().find(|exercise| exercise.name == name).unwrap()
}

/// `cargo xtask exercise` with these arguments.
pub fn exercise(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.arg("exercise").args(arguments.split_whitespace());
    command
}

/// Runs a command, and expects this exit code and each of these texts, wherever its lines break.
#[track_caller]
pub fn expect(command: &mut Command, code: i32, texts: &[&str]) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(code), "{printed}");
    for text in texts {
        assert!(words(&printed).contains(text), "no `{text}` in:\n{printed}");
    }
    printed
}

/// The text with one space between words, and `/` in paths.
pub fn words(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").replace('\\', "/")
}

pub struct Learner(MutexGuard<'static, (Checkout, File)>);

impl Learner {
    /// One who has not started.
    pub fn new() -> Self {
        let learner = Self(COPY.lock().unwrap_or_else(PoisonError::into_inner));
        for file in ALL.iter().map(Exercise::task_file) {
            let stub = fs::read(original().path(&file)).unwrap();
            let copy = learner.checkout().path(&file);
            if fs::read(&copy).ok().as_ref() != Some(&stub) {
                fs::write(copy, stub).unwrap();
            }
        }
        learner
    }

    pub fn checkout(&self) -> &Checkout {
        &self.0.0
    }

    /// Makes `command` run in the copy.
    pub fn in_copy(&self, mut command: Command) -> Command {
        command.current_dir(self.checkout().root());
        command.env("CARGO_TARGET_DIR", scratch().join("target"));
        command
    }

    #[track_caller]
    pub fn runs(&self, arguments: &str, code: i32, texts: &[&str]) -> String {
        expect(&mut self.in_copy(exercise(arguments)), code, texts)
    }

    /// Puts `body` in the place of the `todo!`.
    pub fn writes(&self, exercise: &Exercise, body: &str) {
        let stub = original().read(&exercise.task_file()).unwrap();
        let todo = stub.lines().find(|line| line.starts_with("    todo!("));
        let text = stub.replace(todo.unwrap(), body);
        self.checkout().write(&exercise.task_file(), &text).unwrap();
    }

    /// Asks for the solution, and pastes its body in.
    pub fn solves(&self, exercise: &Exercise) {
        let shown = self.runs(&format!("solution {}", exercise.name), 0, &[]);
        let from_signature = shown.lines().skip_while(|line| !line.starts_with("fn "));
        let body: Vec<_> = from_signature
            .skip(1)
            .take_while(|&line| line != "}")
            .collect();
        self.writes(exercise, &body.join("\n"));
    }
}
