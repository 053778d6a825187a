//! What the learner reads.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use exercises::{Course, Mistake, Outcome, Source, Step};
use textwrap::{Options, WordSplitter};

/// The most lines of a test's output that are shown from its start, and from its end.
const LINES_AT_EACH_END: usize = 20;

const NO_SERVER: &str = "\
This step needs Redis or Valkey, 7.0 or later. Install one:

    sudo apt-get install redis-server    (Debian, Ubuntu, or either under Windows' WSL)
    brew install valkey                  (macOS)

The check starts a server of its own, and uses no other. If the program is not
on your PATH, put its path in the environment variable STREAM_SERVER.
";

const OUR_CODE: &str = "\
This is our code, from `catch-up`. To solve the step yourself, replace it,
and delete the comment that marks it in each function.
";

pub fn heading(step: &Step, file: &Path) -> String {
    let part = match step.lesson {
        Some(number) => format!("lesson {number}"),
        None => "closing project".to_owned(),
    };
    format!(
        "Step {}: {} ({part}, about {} minutes)\nYour file: {}\n",
        step.number,
        step.title,
        step.minutes,
        file.display()
    )
}

pub fn carried_over(old_file: &Path) -> String {
    format!(
        "It starts as a copy of {}, which stays as it is.\n",
        old_file.display()
    )
}

/// Says why the learner's files have changed, and where each is kept as it was.
pub fn copied(change: &str, copies: &[PathBuf]) -> String {
    let mut text = String::new();
    for copy in copies {
        _ = writeln!(text, "{change}. Yours is kept in {}", copy.display());
    }
    text
}

pub fn task(step: &Step) -> String {
    let number = step.number;
    format!(
        "{}\n\nReplace each `todo!(\"step {number}\")`. \
         Then check with `cargo xtask exercise {number}`.\n",
        step.task.trim()
    )
}

/// Says that a step cannot be checked until an earlier one is solved.
pub fn blocked(step: usize, earlier: usize) -> String {
    format!(
        "It calls what you write in step {earlier}, which is not solved yet.\n\n    \
         cargo xtask exercise {earlier}             to solve that first\n    \
         cargo xtask exercise catch-up {step}    to go on from our code\n"
    )
}

/// Tells the learner what the check of a step found.
pub fn outcome(course: &Course, step: &Step, outcome: &Outcome) -> String {
    match outcome {
        Outcome::NotStarted => task(step),
        Outcome::NoServer => NO_SERVER.to_owned(),
        Outcome::Ours => OUR_CODE.to_owned(),
        Outcome::Solved(output) => {
            // A test may end with a line such as "result: You take 31.0 bytes per entry".
            let (_, result) = output.split_once("result: ").unwrap_or_default();
            let solved = wrap(&format!("Solved. {result}"));
            format!("{solved}\n\n{}\n", wrap(&step.explanation))
        }
        Outcome::DoesNotCompile(errors) => {
            let mut text = format!("Not yet: it does not compile.\n\n{errors}");
            if let Some(mistake) = step
                .mistakes
                .iter()
                .find(|mistake| mistake.in_compiler && mistake.fits(errors))
            {
                text += &wrap(&mistake.says);
                text += "\n";
            }
            text
        }
        Outcome::Failing(output) | Outcome::Hanging(output) => format!(
            "Not yet.\n\n{}\n{}\n\n\
             For the task again, or a hint: cargo xtask exercise task {number}, or hint {number}\n",
            excerpt(output),
            advice(course.diagnose(step, output)),
            number = step.number
        ),
    }
}

/// Names the mistake that explains a failure, and says how sure the diagnosis is.
fn advice(mistake: Option<&Mistake>) -> String {
    let Some(mistake) = mistake else {
        return "Work this case by hand, then follow your code with `dbg!`.".to_owned();
    };
    let opening = if mistake.case.is_none() {
        // Advice that is not tied to one case is written as whole sentences.
        ""
    } else if mistake.returned.is_some() || mistake.mentions.is_some() {
        // The exact wrong result or error message matched, so the diagnosis is certain.
        "The mistake: "
    } else {
        "A likely mistake: "
    };
    wrap(&format!("{opening}{}", mistake.says))
}

/// The start and the end of an output, indented.
fn excerpt(output: &str) -> String {
    let mut lines: Vec<&str> = output.lines().collect();
    if lines.len() > 2 * LINES_AT_EACH_END {
        let middle = LINES_AT_EACH_END..lines.len() - LINES_AT_EACH_END;
        lines.splice(middle, ["..."]);
    }
    let mut text = String::new();
    for line in lines {
        // A line is cut to 500 characters, since a `print!` in an endless loop makes an endless line.
        _ = writeln!(text, "    {line:.500}");
    }
    text
}

/// The first `level` hints of a step, and the command that gives more help.
pub fn hints(step: &Step, level: usize) -> String {
    let mut text = String::new();
    for number in 1..=level {
        text += &wrap(&format!("Hint {number}: {}", step.hints[number - 1]));
        text += "\n\n";
    }
    let more = if level < step.hints.len() {
        format!("hint {} --level {}", step.number, level + 1)
    } else {
        format!("solution {}", step.number)
    };
    format!("{text}For more: cargo xtask exercise {more}\n")
}

/// Our version of each function that a step asks for, and the step's explanation.
pub fn solution(course: &Course, step: &Step) -> Result<String> {
    let source = Source::parse(&course.solution(&step.program)?)?;
    let mut text = String::new();
    for function in &step.functions {
        text += &source.definition(function).unwrap_or_default();
        text += "\n\n";
    }
    Ok(text + &wrap(&step.explanation) + "\n")
}

/// Breaks a paragraph into lines that fit a terminal, whatever its own line breaks were.
fn wrap(paragraph: &str) -> String {
    let one_line = paragraph.trim().replace('\n', " ");
    let options = Options::new(80).word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(&one_line, options)
}
