//! The content of the path: its steps, our solutions, and the starters that are cut from them.

use std::collections::{BTreeMap, HashMap};
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fs_err as fs;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Mistake, Source, Step};

/// This crate's folder, from the root of the checkout.
const FOLDER: &str = "crates/exercises";

/// The text of a program and of each of its modules, by the file's name without `.rs`.
pub type Files = BTreeMap<String, String>;

/// All the steps. The [crate's first page](crate) has an example.
#[derive(Debug)]
pub struct Course {
    /// This crate's folder, which holds the content.
    pub folder: PathBuf,
    /// The steps, in order of their numbers.
    pub steps: Vec<Step>,
    common: Common,
}

/// The contents of `common.toml`, which apply to every step.
#[derive(Debug, Deserialize)]
struct Common {
    mistakes: Vec<Mistake>,
    /// Code to add to a program from release 0.2.0, where today's starter would not fit it.
    carry_over: HashMap<String, String>,
}

impl Course {
    /// Reads the checkout that holds the current folder.
    ///
    /// # Errors
    ///
    /// Outside a checkout, or if a step's file is wrong.
    pub fn here() -> Result<Self> {
        let here = env::current_dir()?;
        let folder = here
            .ancestors()
            .map(|root| root.join(FOLDER))
            .find(|folder| folder.join("steps").is_dir())
            .with_context(|| format!("{} is outside the course", here.display()))?;
        Ok(Self {
            steps: read_steps(&folder.join("steps"))?,
            common: read_toml(&folder.join("common.toml"))?,
            folder,
        })
    }

    /// The step with this number, name or function, or the first step of the program with this name.
    ///
    /// # Errors
    ///
    /// If there is none.
    pub fn find(&self, typed: &str) -> Result<&Step> {
        let wanted = typed.trim().to_lowercase().replace('-', "_");
        let last = self.steps.len();
        match self.steps.iter().find(|step| step.is_called(&wanted)) {
            Some(step) => Ok(step),
            None => bail!("there is no step `{typed}`: give a number from 1 to {last}"),
        }
    }

    /// The name of every file of every step, in the order of the steps. A name may come many times.
    pub fn files(&self) -> Vec<&String> {
        self.steps.iter().flat_map(Step::files).collect()
    }

    /// The file that holds a step's test.
    pub(crate) fn checks_path(&self, step: &Step) -> PathBuf {
        self.folder.join(format!("checks/{}.rs", step.program))
    }

    /// Our whole program.
    ///
    /// # Errors
    ///
    /// If its file cannot be read.
    pub fn solution(&self, program: &str) -> Result<String> {
        read_text(&self.folder.join(format!("solutions/{program}.rs")))
    }

    /// Our program as a learner gets it, with a `todo!` in each function that a step asks for.
    ///
    /// # Errors
    ///
    /// If our program cannot be read.
    pub fn starter(&self, program: &str) -> Result<String> {
        let todos = self.todos(program);
        let starter = Source::parse(&self.solution(program)?)?.with_bodies(&todos);
        // A learner's file lies two folders deeper than ours, so its path to the checks is longer.
        Ok(starter.replace("\"../checks/", "\"../../../checks/"))
    }

    /// The starter's body, such as `todo!("step 3")`, for each function that a step asks for.
    fn todos(&self, program: &str) -> HashMap<&str, String> {
        let mut todos = HashMap::new();
        for step in self.steps.iter().filter(|step| step.program == program) {
            for function in &step.functions {
                todos.insert(
                    function.as_str(),
                    format!("todo!(\"step {}\")", step.number),
                );
            }
        }
        todos
    }

    /// Turns a learner's file from release 0.2.0 into one for today's steps. All their code stays,
    /// and the items that the file lacks are added at the end.
    ///
    /// # Errors
    ///
    /// If their file is not Rust.
    pub fn carry_over(&self, program: &str, old_text: &str) -> Result<String> {
        let old = Source::parse(old_text)?;
        // In release 0.2.0, an unwritten function held a `todo!` that named a stage, such as `s8`.
        // Each of those is replaced with a `todo!` that names today's step.
        let mut todos = self.todos(program);
        todos.retain(|function, _| old.body_starts_with(function, "todo!(\"stage s"));
        let mut text = old.with_bodies(&todos);

        if let Some(extra_code) = self.common.carry_over.get(program) {
            text += extra_code;
        }
        let starter = Source::parse(&self.starter(program)?)?;
        Ok(Source::parse(&text)?.with_items_of(&starter))
    }

    /// The mistake that explains the output of a step's failed test, if one is known.
    pub fn diagnose<'a>(&'a self, step: &'a Step, output: &str) -> Option<&'a Mistake> {
        step.mistakes
            .iter()
            .chain(&self.common.mistakes)
            .find(|mistake| mistake.fits(output))
    }
}

/// Reads each file such as `01-unread.toml`, and skips other files, such as an editor's backups.
fn read_steps(folder: &Path) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for file in fs::read_dir(folder)? {
        let file = file?;
        if let Some(file_name) = file.file_name().to_str()
            && let Some(stem) = file_name.strip_suffix(".toml")
            && let Some((digits, name)) = stem.split_once('-')
            && let Ok(number) = digits.parse()
        {
            let mut step: Step = read_toml(&file.path())?;
            step.number = number;
            step.name = name.replace('-', "_");
            steps.push(step);
        }
    }
    steps.sort_by_key(|step| step.number);
    // Other code finds a step in this list by its number, so no number may be missing or repeated.
    for (number, step) in (1..).zip(&steps) {
        ensure!(
            step.number == number,
            "the steps must count up from 1, but `{}` is {} and not {number}",
            step.name,
            step.number
        );
        for needed in &step.needs {
            ensure!(
                (1..number).contains(needed),
                "step {number} needs step {needed}, which is not an earlier step"
            );
        }
    }
    Ok(steps)
}

fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read_text(path)?).with_context(|| format!("{} is wrong", path.display()))
}

/// A file's text, with `\n` for line endings and no byte-order mark.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path)?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// Writes a file, and first makes its folder if that is missing.
pub(crate) fn write_text(path: &Path, text: &str) -> Result<()> {
    // Replacing the file's name with nothing leaves its folder: `a/b.rs` becomes `a/`.
    fs::create_dir_all(path.with_file_name(""))?;
    Ok(fs::write(path, text)?)
}
