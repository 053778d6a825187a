//! What a check found, in words for the learner.

use std::fmt;

use crate::transcript::PATIENCE;

/// The most lines of the learner's own printing that are shown.
const PRINTED_LINES: usize = 40;

/// Words from the messages of common panics, and what to do about each.
const PANIC_ADVICE: [(&str, &str); 10] = [
    (
        "not yet implemented",
        "This input reaches a `todo!` that is still to be filled in.",
    ),
    (
        "subtract with overflow",
        "A subtraction went below zero. If 0 is the right result there, use `saturating_sub`.",
    ),
    (
        "with overflow",
        "A number grew too large for its type. Look for a step that could use a smaller number, or \
         a `checked_` method.",
    ),
    (
        "char boundary",
        "The text was cut inside a character. In UTF-8 a character may take several bytes.",
    ),
    (
        "out of bounds",
        "An index went past the end. Try the last item, and an input with few or none.",
    ),
    (
        "out of range",
        "A slice went past the end. Try the last item, and an input with few or none.",
    ),
    (
        "by zero",
        "Something was divided by 0. This input is valid, so handle that case.",
    ),
    (
        "divisor of zero",
        "Something was divided by 0. This input is valid, so handle that case.",
    ),
    (
        "`None` value",
        "There was nothing to unwrap. This input is valid, so handle the `None`.",
    ),
    (
        "`Err` value",
        "An error was unwrapped. This input is valid, so avoid the `Err` or handle it.",
    ),
];

/// The result of a check, with the one input that shows it best.
///
/// ```
/// let verdict = exercises::ALL[0].judge("out of memory", None);
/// assert_eq!(verdict.fault, Some(exercises::Fault::Crashed));
/// assert!(verdict.to_string().contains("out of memory"));
/// ```
#[derive(Debug, Clone)]
pub struct Verdict {
    /// What is wrong, or `None` if the answer is right.
    pub fault: Option<Fault>,
    pub(crate) inputs: usize,
    pub(crate) arguments: Vec<(&'static str, String)>,
    pub(crate) expected: String,
    pub(crate) printed: String,
}

/// Why an answer does not pass. See [`Verdict`] for an example.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fault {
    /// The first input reaches a `todo!`.
    NotStarted,
    /// It returns a wrong result.
    Wrong {
        /// That result.
        returned: String,
        /// How many inputs it gets wrong.
        count: usize,
        /// The typical mistake that it is most like, if any.
        misconception: Option<&'static str>,
        /// Whether that mistake accounts for every result.
        is_sure: bool,
    },
    /// It panics, with this message.
    Panicked(String),
    /// It does not return.
    Stuck,
    /// The program ends in some other way.
    Crashed,
}

impl Fault {
    fn advice(&self) -> Option<String> {
        let advice = match self {
            Self::NotStarted => return None,
            Self::Wrong {
                misconception: Some(text),
                is_sure: true,
                ..
            } => &format!("The mistake: {text}"),
            Self::Wrong {
                misconception: Some(text),
                ..
            } => &format!("A likely mistake, and perhaps not the only one: {text}"),
            Self::Wrong { .. } => "Work this input by hand, then follow your code with `dbg!`.",
            Self::Panicked(message) => {
                let mut known = PANIC_ADVICE.iter();
                known.find(|(words, _)| message.contains(words))?.1
            }
            Self::Stuck => "Look for a loop that never ends, or counts through a huge number.",
            Self::Crashed => {
                "Look for a function that calls itself without end, or a changed `main`."
            }
        };
        Some(advice.to_owned())
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = self.inputs;
        match &self.fault {
            None => {
                writeln!(f, "Solved: it is right on all {inputs} inputs.")?;
                return self.write_printed(f, "the first");
            }
            Some(Fault::NotStarted) => {
                writeln!(
                    f,
                    "Not started. Read the task in that file, and replace the `todo!`. For example:"
                )?;
            }
            Some(Fault::Wrong { count, .. }) => {
                writeln!(
                    f,
                    "Not yet: it is wrong on {count} of {inputs} inputs. Here is one:"
                )?;
            }
            Some(Fault::Panicked(_)) => writeln!(f, "Not yet: it panics on this input.")?,
            Some(Fault::Stuck) => writeln!(
                f,
                "Not yet: it was still running after {PATIENCE:?} on this input."
            )?,
            Some(Fault::Crashed) => writeln!(f, "Not yet: the program stopped on this input.")?,
        }
        self.write_case(f)?;
        if let Some(Fault::Panicked(message)) = &self.fault {
            writeln!(f, "\nThe panic: {message}")?;
        }
        if let Some(advice) = self.fault.as_ref().and_then(Fault::advice) {
            writeln!(f, "\n{}", fill(&advice))?;
        }
        self.write_printed(f, "this input")
    }
}

impl Verdict {
    fn write_case(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = self.arguments.clone();
        rows.push(("expected", self.expected.clone()));
        if let Some(Fault::Wrong { returned, .. }) = &self.fault {
            rows.push(("returned", returned.clone()));
        }
        let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        writeln!(f)?;
        (rows.iter()).try_for_each(|(name, value)| writeln!(f, "    {name:width$}  {value}"))
    }

    fn write_printed(&self, f: &mut fmt::Formatter<'_>, input: &str) -> fmt::Result {
        if self.printed.is_empty() {
            return Ok(());
        }
        writeln!(f, "\nYour code printed, for {input}:\n")?;
        let mut lines = self.printed.lines();
        for line in lines.by_ref().take(PRINTED_LINES) {
            // A `print!` in an endless loop makes one endless line.
            writeln!(f, "    {line:.500}")?;
        }
        lines
            .next()
            .map_or(Ok(()), |_| writeln!(f, "    (and more)"))
    }
}

/// Breaks a paragraph into lines that fit a terminal.
///
/// ```
/// assert_eq!(exercises::fill(&"word ".repeat(20)).lines().count(), 2);
/// ```
pub fn fill(paragraph: &str) -> String {
    let whole_words =
        textwrap::Options::new(80).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(paragraph, whole_words)
}
