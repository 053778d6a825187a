//! A learner's folder: an ordinary crate, with a file in `src/bin` for each program.

use std::collections::HashMap;
use std::env;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use fs_err as fs;

use crate::course::{read_text, write_text};
use crate::source::indent_of;
use crate::{Course, Files, Outcome, Runner, Source, Step};

/// The first line of each function that `catch-up` fills in.
const OUR_CODE: &str = "// Our code, from `catch-up`. Delete this line when you write your own.";

/// A learner's files. Nothing records progress: a step is solved if its file passes its test.
///
/// ```
/// use exercises::{Course, Outcome, Project, Runner};
///
/// let course = Course::here()?;
/// let project = Project::new(&course, &course.folder.join("an-empty-project"));
/// let outcome = project.check(&course.steps[0], &mut Runner::new(&course)?)?;
/// assert_eq!(outcome, Outcome::NotStarted);
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Debug)]
pub struct Project<'a> {
    course: &'a Course,
    folder: PathBuf,
}

impl<'a> Project<'a> {
    /// The project in this folder, which need not exist yet.
    pub fn new(course: &'a Course, folder: &Path) -> Self {
        // Messages are shorter with a path from the current folder, where there is such a path.
        let here = env::current_dir().unwrap_or_default();
        let folder = folder.strip_prefix(here).unwrap_or(folder);
        Self {
            course,
            // Joining the parts again gives Windows a `\` between each two.
            folder: folder.iter().collect(),
        }
    }

    /// Where a program's file is.
    pub fn path(&self, program: &str) -> PathBuf {
        self.bin_folder().join(format!("{program}.rs"))
    }

    fn bin_folder(&self) -> PathBuf {
        self.folder.join("src").join("bin")
    }

    /// Release 0.2.0 kept each program directly in the project's folder. Returns the path of that
    /// old file if it exists, unless the program already has a file in `src/bin`.
    pub fn file_to_carry_over(&self, program: &str) -> Option<PathBuf> {
        let old_file = self.folder.join(format!("{program}.rs"));
        if self.path(program).exists() || !old_file.exists() {
            return None;
        }
        Some(old_file)
    }

    /// When a program's file was last saved, if it exists.
    pub fn saved_at(&self, program: &str) -> Option<SystemTime> {
        fs::metadata(self.path(program)).ok()?.modified().ok()
    }

    /// The text of a program's file, or the text that the file will start with.
    fn text(&self, program: &str) -> Result<String> {
        let path = self.path(program);
        if path.exists() {
            read_text(&path)
        } else if let Some(old_file) = self.file_to_carry_over(program) {
            self.course
                .carry_over(program, &read_text(&old_file)?)
                .with_context(|| format!("fix {}, or move it away", old_file.display()))
        } else {
            self.course.starter(program)
        }
    }

    /// Every file that a step's test compiles.
    fn files(&self, step: &Step) -> Result<Files> {
        let mut files = Files::new();
        for name in step.files() {
            let mut text = self.text(name)?;
            // A program can use only the public items of its modules, and a file from release 0.3.0
            // or earlier has none. If the file is not Rust, the compiler will say so.
            if *name != step.program
                && let Ok(module) = Source::parse(&text)
            {
                text = module.made_public_like(&Source::parse(&self.course.solution(name)?)?);
            }
            files.insert(name.clone(), text);
        }
        Ok(files)
    }

    /// Creates the crate, its dependencies and the step's files, if they are missing. An earlier
    /// file that the step uses as a module may lack a `pub`. Such a file is copied, and then gains
    /// the `pub`. Returns the paths of the copies.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or a file from release 0.2.0 is not Rust.
    pub fn create(&self, step: &Step) -> Result<Vec<PathBuf>> {
        self.create_crate(step)?;
        let files = self.files(step)?;
        let mut copies = Vec::new();
        for name in step.files() {
            if !self.path(name).exists() || files[name] != self.text(name)? {
                copies.extend(self.write(name, &files[name])?);
            }
        }
        Ok(copies)
    }

    fn create_crate(&self, step: &Step) -> Result<()> {
        let ours = |name| read_text(&self.course.folder.join(name));
        let manifest_path = self.folder.join("Cargo.toml");
        create_if_missing(&manifest_path, &ours("project.toml")?)?;
        for reached in &self.course.steps[..step.number] {
            for (name, settings) in &reached.dependencies {
                let manifest = read_text(&manifest_path)?;
                if !manifest.contains(name) {
                    let longer = format!("{manifest}\n[dependencies.{name}]\n{settings}\n");
                    fs::write(&manifest_path, longer)?;
                }
            }
        }
        // We copy the course's lock file, since the crate versions in it are known to work and are
        // already downloaded.
        create_if_missing(&self.folder.join("Cargo.lock"), &ours("../../Cargo.lock")?)?;
        create_if_missing(&self.folder.join(".gitignore"), "/target\n")
    }

    /// Finds out whether a step is solved. This changes none of the learner's files.
    ///
    /// # Errors
    ///
    /// If the compiler cannot be run.
    pub fn check(&self, step: &Step, runner: &mut Runner<'_>) -> Result<Outcome> {
        if let Some(outcome) = self.outcome_if_unwritten(step) {
            return Ok(outcome);
        }
        let files = match self.files(step) {
            Ok(files) => files,
            Err(error) => return Ok(Outcome::DoesNotCompile(format!("{error:#}"))),
        };
        let cache_file = self.cache_file(step, &files)?;
        // The cache file exists only if this same code has already passed the test.
        if let Ok(output) = fs::read_to_string(&cache_file) {
            return Ok(Outcome::Solved(output));
        }
        let outcome = runner.run(step, &files, &self.bin_folder())?;
        if let Outcome::Solved(output) = &outcome {
            write_text(&cache_file, output)?;
        }
        Ok(outcome)
    }

    /// If the learner has not written this step, returns its outcome without running a test.
    fn outcome_if_unwritten(&self, step: &Step) -> Option<Outcome> {
        let text = self.text(&step.program).ok()?;
        let source = Source::parse(&text).ok()?;
        let is_our_code = |function: &String| source.body_starts_with(function, OUR_CODE);
        let is_todo = |function: &String| source.body_starts_with(function, "todo!");
        if step.functions.iter().any(is_our_code) {
            Some(Outcome::Ours)
        } else if step.functions.iter().all(is_todo) {
            Some(Outcome::NotStarted)
        } else {
            None
        }
    }

    /// The path of the file, under `target`, that records a pass of this step's test. Its name is a
    /// hash of the learner's code and of our checks, so a test is run again only after a change.
    fn cache_file(&self, step: &Step, files: &Files) -> Result<PathBuf> {
        let checks = read_text(&self.course.checks_path(step))?;
        let server = env::var_os("STREAM_SERVER");
        let mut hasher = DefaultHasher::new();
        (&step.name, files, checks, server).hash(&mut hasher);
        // Some checks keep their cases in the recordings.
        for recording in fs::read_dir(self.course.folder.join("checks/recordings"))? {
            fs::read(recording?.path())?.hash(&mut hasher);
        }
        let name = format!("passed/{:x}", hasher.finish());
        // The folder `passed` lies beside this program's own executable.
        Ok(env::current_exe()?.with_file_name(name))
    }

    /// Fills in our code for the unsolved steps before `step`, in its program and in its modules.
    /// A file that the learner has begun is copied before it changes. Returns the paths of the copies.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or written.
    pub fn catch_up(&self, step: &Step, runner: &mut Runner<'_>) -> Result<Vec<PathBuf>> {
        let mut copies = self.create(step)?;
        for program in step.files() {
            let text = self.caught_up_text(program, step, runner)?;
            // The step's own file is written even if it has not changed. That makes it the most
            // recently saved file, which is where the next command starts to look for the learner's
            // current step.
            if *program == step.program || text != self.text(program)? {
                copies.extend(self.write(program, &text)?);
            }
        }
        Ok(copies)
    }

    /// Returns the new text of the file called `program`, which is either `step`'s own program or
    /// one of its modules. Our code is filled in for each unsolved step in that file that `step`
    /// builds on.
    fn caught_up_text(
        &self,
        program: &str,
        step: &Step,
        runner: &mut Runner<'_>,
    ) -> Result<String> {
        let mut text = self.text(program)?;
        let mut is_broken = Source::parse(&text).is_err();
        let mut unsolved = Vec::new();
        for earlier in &self.course.steps[..step.number - 1] {
            // `step` builds on all the earlier steps of its own program, and on the steps that it
            // lists in `needs`.
            let is_built_on =
                earlier.program == step.program || step.needs.contains(&earlier.number);
            // Skip a step whose code is in some other file, or that `step` does not build on.
            if earlier.program != program || !is_built_on {
                continue;
            }
            match self.check(earlier, runner)? {
                Outcome::Solved(_) => continue,
                Outcome::DoesNotCompile(_) => is_broken = true,
                _ => {}
            }
            unsolved.extend(&earlier.functions);
        }
        if is_broken {
            // A compiler's error may be anywhere in the file, so no part of the file can be kept.
            text = self.course.starter(program)?;
        }

        let solution = Source::parse(&self.course.solution(program)?)?;
        let mut our_bodies = HashMap::new();
        for function in unsolved {
            let body = solution.body(function).unwrap_or_default();
            let indent = indent_of(function);
            our_bodies.insert(function.as_str(), format!("{OUR_CODE}\n{indent}    {body}"));
        }
        Ok(Source::parse(&text)?.with_bodies(&our_bodies))
    }

    /// Gives a program a fresh start. Returns the path at which the learner's work is kept, or
    /// `None` if they have not begun this program.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or written.
    pub fn reset(&self, program: &str) -> Result<Option<PathBuf>> {
        let old_file = self.file_to_carry_over(program);
        if old_file.is_none() && !self.path(program).exists() {
            return Ok(None);
        }
        let copy = self.write(program, &self.course.starter(program)?)?;
        // A file from release 0.2.0 is never changed, so it serves as the copy.
        Ok(copy.or(old_file))
    }

    /// Writes a program's file. If that replaces any of the learner's work, the file is first copied
    /// to a name that is free, such as `stream.saved-1.rs`. Returns the path of that copy.
    fn write(&self, program: &str, text: &str) -> Result<Option<PathBuf>> {
        let path = self.path(program);
        // A file that cannot be read as text counts as empty here, and so is copied too.
        let old_text = read_text(&path).unwrap_or_default();
        let mut copy = None;
        if path.exists() && old_text != text && old_text != self.course.starter(program)? {
            // The module `store/commands` is copied to `store-commands.saved-1.rs`.
            let name = program.replace('/', "-");
            let free_path = (1..u32::MAX)
                .map(|number| self.folder.join(format!("{name}.saved-{number}.rs")))
                .find(|candidate| !candidate.exists())
                .context("no name is left")?;
            fs::copy(&path, &free_path)?;
            copy = Some(free_path);
        }
        write_text(&path, text)?;
        Ok(copy)
    }
}

fn create_if_missing(path: &Path, text: &str) -> Result<()> {
    if !path.exists() {
        write_text(path, text)?;
    }
    Ok(())
}
