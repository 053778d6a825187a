//! Compiles a program with its tests, and runs one step's test in a process of its own.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use tempfile::TempDir;

use crate::check::CASE;
use crate::course::write_text;
use crate::process::{build_libraries, run_with_limit, server_program};
use crate::{Course, Files, Outcome, Step};

/// How long a test may run, unless its step sets another limit.
const TEST_SECONDS: u64 = 5;
const COMPILE_LIMIT: Duration = Duration::from_secs(90);

/// Runs the tests in `checks` on any text. It calls rustc itself, so the text may come from anywhere.
///
/// ```no_run
/// use exercises::{Course, Runner};
///
/// let course = Course::here()?;
/// let step = course.find("1")?;
/// let solution = [("ids".to_owned(), course.solution("ids")?)].into();
/// let outcome = Runner::new(&course)?.run(step, &solution, "solutions".as_ref())?;
/// assert_eq!(outcome.status(), "solved");
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Debug)]
pub struct Runner<'a> {
    course: &'a Course,
    scratch: TempDir,
    /// The options that give rustc the libraries, for each set of features that has been built.
    library_options: HashMap<String, Vec<String>>,
    /// The command and the files that made the executable in `scratch`. The steps of one program
    /// can share that executable.
    compiled_from: String,
}

impl<'a> Runner<'a> {
    /// A runner with a temporary folder of its own.
    ///
    /// # Errors
    ///
    /// If that folder cannot be made.
    pub fn new(course: &'a Course) -> Result<Self> {
        Ok(Self {
            course,
            scratch: TempDir::new()?,
            library_options: HashMap::new(),
            compiled_from: String::new(),
        })
    }

    /// Runs a step's test on `files`. They are compiled in a scratch folder, but messages show
    /// their paths as if they were in `shown_folder`.
    ///
    /// # Errors
    ///
    /// If Cargo or rustc cannot be run. A mistake in `files` is not an error: the [`Outcome`] tells of it.
    pub fn run(&mut self, step: &Step, files: &Files, shown_folder: &Path) -> Result<Outcome> {
        let rustc = self.compile_command(step, shown_folder)?;
        let inputs = format!("{rustc:?} {files:?}");
        if self.compiled_from != inputs {
            // A compiler that fails may still damage the old executable.
            self.compiled_from.clear();
            self.write_files(step, files)?;
            let output = run_with_limit(rustc, COMPILE_LIMIT)?;
            if !output.succeeded {
                return Ok(Outcome::DoesNotCompile(output.text));
            }
            self.compiled_from = inputs;
        }
        self.run_test(step)
    }

    fn executable(&self) -> PathBuf {
        let name = format!("tests{}", env::consts::EXE_SUFFIX);
        self.scratch.path().join(name)
    }

    /// Writes the files into the scratch folder. Each file's own `checks` module is emptied, and
    /// our tests are added to the step's program as the module `graded`.
    fn write_files(&self, step: &Step, files: &Files) -> Result<()> {
        for (name, text) in files {
            // A learner could point `mod checks` at any file, so we empty that module.
            let mut text = text.replace("mod checks;", "mod checks {}");
            if *name == step.program {
                // `{:?}` writes the path as a Rust string, in which Windows' `\` is escaped.
                let checks = self.course.checks_path(step).display().to_string();
                text = format!("{text}\n#[path = {checks:?}]\nmod graded;\n");
            }
            write_text(&self.scratch.path().join(format!("{name}.rs")), &text)?;
        }
        Ok(())
    }

    /// The command that compiles the executable. The libraries are built first, if they must be.
    fn compile_command(&mut self, step: &Step, shown_folder: &Path) -> Result<Command> {
        if !self.library_options.contains_key(&step.features) {
            let options = build_libraries(&self.course.folder, &step.features)?;
            self.library_options.insert(step.features.clone(), options);
        }
        let folder = self.scratch.path();
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc
            .arg(folder.join(format!("{}.rs", step.program)))
            // Linking is quicker without the standard library's debugging information.
            .args([
                "--test",
                "--edition=2024",
                "-Awarnings",
                "-Cstrip=debuginfo",
            ])
            .arg("-o")
            .arg(self.executable())
            .args(&self.library_options[&step.features])
            .arg(format!(
                "--remap-path-prefix={}={}",
                folder.display(),
                shown_folder.display()
            ));
        if step.optimised {
            // Optimising turns off the checks for overflow, and `debug-assertions` turns them on
            // again.
            rustc.args(["-Copt-level=1", "-Cdebug-assertions"]);
        }
        Ok(rustc)
    }

    /// Runs the step's test in the executable that was compiled last.
    fn run_test(&self, step: &Step) -> Result<Outcome> {
        let name = format!("graded::{}", step.name);
        let mut test = Command::new(self.executable());
        test.args([
            &name,
            "--exact",
            "--include-ignored",
            "--nocapture",
            "--quiet",
        ])
        .current_dir(&self.scratch)
        .env("RUST_BACKTRACE", "0");
        if step.server {
            let Some(server) = server_program() else {
                return Ok(Outcome::NoServer);
            };
            test.env("STREAM_SERVER", server);
        }

        let seconds = step.limit_seconds.unwrap_or(TEST_SECONDS);
        let output = run_with_limit(test, Duration::from_secs(seconds))?;
        let case = last_case(&output.text, &name);
        if output.was_stopped {
            Ok(Outcome::Hanging(
                case + "It was still running, and was stopped.",
            ))
        } else if output.text.contains("test result: ok. 1 passed") {
            Ok(Outcome::Solved(case))
        } else {
            Ok(Outcome::Failing(case))
        }
    }
}

/// The output of a test's last case, without the lines that Rust's test harness adds.
fn last_case(output: &str, test_name: &str) -> String {
    let start = output.rfind(&format!("\n{CASE}")).unwrap_or(0);
    let failure_notice = format!("{test_name} --- FAILED");
    let mut case = String::new();
    for line in output[start..].lines() {
        if line.ends_with(&failure_notice) || line.starts_with("test result") {
            break;
        }
        // With `--quiet`, the harness prints a dot for a test that passes.
        let is_from_harness = line == "."
            || line.starts_with("note: run with")
            || line.contains("has been running for over");
        if !line.is_empty() && !is_from_harness {
            case += line;
            case += "\n";
        }
    }
    case
}
