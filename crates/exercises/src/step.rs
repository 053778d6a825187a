//! A step, as its file in `steps` describes it.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::check::{CASE, RETURNED};

/// A few functions for the learner to write. The [crate's first page](crate) shows how to find one.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// Its place on the path, from the start of its file's name.
    #[serde(skip)]
    pub number: usize,
    /// The rest of its file's name, which is also the name of its test.
    #[serde(skip)]
    pub name: String,
    /// The task, in a few words.
    pub title: String,
    /// The number of its lesson. A step of the closing project has none.
    pub lesson: Option<usize>,
    /// An estimate of the time that it takes.
    pub minutes: u32,
    /// The file that it adds to, without `.rs`.
    pub program: String,
    /// The other files that its program uses as modules, directly or not, without `.rs`.
    #[serde(default)]
    pub modules: Vec<String>,
    /// What it asks for, as `name` or `Type::name`.
    pub functions: Vec<String>,
    /// The earlier steps whose functions it calls.
    #[serde(default)]
    pub needs: Vec<usize>,
    /// Whether its test starts Redis or Valkey.
    #[serde(default)]
    pub server: bool,
    /// The Cargo features of this crate that build the libraries which its program uses.
    #[serde(default)]
    pub features: String,
    /// The crates that a learner's `Cargo.toml` gains here, each with the lines of its table. Later
    /// steps get them too.
    #[serde(default)]
    pub dependencies: BTreeMap<String, String>,
    /// Whether its test does so much work that it must be compiled with optimisation.
    #[serde(default)]
    pub optimised: bool,
    /// How long its test may run, if five seconds are not enough.
    pub limit_seconds: Option<u64>,
    /// What to do.
    pub task: String,
    /// Three hints. The first is only a nudge, and the last describes the whole method.
    pub hints: [String; 3],
    /// Why our solution is right, and where that matters.
    pub explanation: String,
    /// Its typical mistakes. The first that fits a failure is shown.
    pub mistakes: Vec<Mistake>,
}

impl Step {
    /// Its modules, and then its program.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.modules.iter().chain([&self.program])
    }

    /// Whether `word` is this step's number, its name, its program, or one of its functions.
    pub(crate) fn is_called(&self, word: &str) -> bool {
        let method = format!("::{word}");
        let names_a_function = self
            .functions
            .iter()
            .any(|function| function == word || function.ends_with(&method));
        names_a_function
            || word == self.name
            || word == self.program
            || word.parse() == Ok(self.number)
    }
}

/// A typical mistake, and the signs by which a failed test shows it.
///
/// ```
/// let mistake: exercises::Mistake = toml::from_str("returned = '0'\nsays = 'too few'")?;
/// assert!(mistake.fits("case: two entries\nexpected  2\nreturned  0"));
/// assert!(!mistake.fits("case: two entries\nexpected  2\nreturned  01"));
/// # Ok::<(), toml::de::Error>(())
/// ```
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mistake {
    /// The case that fails.
    pub case: Option<String>,
    /// The exact wrong result that this mistake gives. If neither this nor `mentions` is set, the
    /// learner is told only that the mistake is likely.
    pub returned: Option<String>,
    /// Words of a panic or an error, for a mistake that gives no result.
    pub mentions: Option<String>,
    /// Whether those words are the compiler's, so that the program never runs.
    #[serde(default)]
    pub in_compiler: bool,
    /// What to tell the learner.
    pub says: String,
    /// A piece of our solution's text, and a replacement that introduces this mistake. A test makes
    /// each such edit, to check that the mistake is recognised.
    pub edit: Option<(String, String)>,
}

impl Mistake {
    /// Whether the output of a failed case shows every sign of this mistake.
    pub fn fits(&self, output: &str) -> bool {
        if let Some(case) = &self.case
            && line_after(output, CASE) != Some(case)
        {
            return false;
        }
        if let Some(words) = &self.mentions {
            return output.contains(words);
        }
        let returned = line_after(output, RETURNED);
        match &self.returned {
            Some(wrong_result) => returned == Some(wrong_result),
            // The mistake names no result, so any wrong result fits it.
            None => returned.is_some(),
        }
    }
}

/// The rest of the first line that starts with `label`.
fn line_after<'a>(output: &'a str, label: &str) -> Option<&'a str> {
    output.lines().find_map(|line| line.strip_prefix(label))
}
