//! What the learner reads.

use std::env;

use anyhow::Result;
use exercises::{ALL, Exercise, Fault, fill};

use super::attempt::{Attempt, State};
use crate::checkout::Checkout;
use crate::listing::listing;

pub(super) const ALL_SOLVED: &str = "Every exercise is solved. Well done!\n";

const COMMAND: &str = "cargo xtask exercise";

/// One attempt, and the command that helps from there.
pub(super) fn attempt(checkout: &Checkout, attempt: &Attempt) -> String {
    let (exercise, number) = (attempt.exercise, attempt.exercise.number);
    let file = path(checkout, exercise);
    let body = match &attempt.state {
        State::Missing => format!("The file is missing. Bring it back with: git restore {file}\n"),
        State::DoesNotCompile(errors) => {
            format!("Not yet: it does not compile.\n\n{}\n", errors.trim_end())
        }
        State::Judged(verdict) if attempt.is_solved() => {
            format!("{verdict}\n{}", see_ours(number))
        }
        State::Judged(verdict) => format!("{verdict}\nGet a hint: {COMMAND} hint {number}\n"),
    };
    format!("{}\n{file}\n\n{body}", heading(exercise))
}

/// The first unsolved exercise, after a word on the one before it, which has just been done.
pub(super) fn progress(checkout: &Checkout, unsolved: Option<&Attempt>) -> String {
    let solved = unsolved.map_or(ALL.len(), |attempt| attempt.exercise.number - 1);
    let rest = unsolved.map_or(ALL_SOLVED.to_owned(), |first| attempt(checkout, first));
    if solved == 0 {
        return rest;
    }
    format!("Exercise {solved} is solved. {}\n{rest}", see_ours(solved))
}

/// Where to go after a pass.
pub(super) fn next(checkout: &Checkout, unsolved: Option<&Exercise>) -> String {
    match unsolved {
        Some(exercise) => format!(
            "\nNext: {}\n{}\n",
            heading(exercise),
            path(checkout, exercise)
        ),
        None => format!("\n{ALL_SOLVED}"),
    }
}

pub(super) fn list(attempts: &[Attempt]) -> String {
    let mut lines = Vec::new();
    for lesson in attempts.chunk_by(|a, b| a.exercise.lesson() == b.exercise.lesson()) {
        lines.push(format!("Lesson {}", lesson[0].exercise.lesson()));
        lines.extend(lesson.iter().map(|attempt| {
            let Exercise {
                number,
                name,
                title,
                ..
            } = attempt.exercise;
            format!("{number:4}  {name:19}{:18}{title}", status(&attempt.state))
        }));
    }
    let solved = attempts
        .iter()
        .filter(|attempt| attempt.is_solved())
        .count();
    let last_line = match attempts.iter().find(|attempt| !attempt.is_solved()) {
        Some(next) => format!(
            "{solved} of {} solved. Next: {COMMAND} {}\n",
            attempts.len(),
            next.exercise.number
        ),
        None => ALL_SOLVED.to_owned(),
    };
    format!("{}\n\n{last_line}", lines.join("\n"))
}

/// The hints up to `stage`, which counts from 1.
pub(super) fn hints(exercise: &Exercise, stage: usize) -> String {
    let number = exercise.number;
    let mut paragraphs = vec![heading(exercise)];
    let hints = (1..=stage).zip(exercise.hints);
    paragraphs.extend(hints.map(|(stage, hint)| fill(&format!("Hint {stage}: {hint}"))));
    paragraphs.push(if stage < exercise.hints.len() {
        format!(
            "Another hint: {COMMAND} hint {number} --stage {}\n",
            stage + 1
        )
    } else {
        format!("The solution: {COMMAND} solution {number}\n")
    });
    paragraphs.join("\n\n")
}

pub(super) fn solution(checkout: &Checkout, exercise: &Exercise) -> Result<String> {
    let code = listing(checkout, &exercise.solution_file(), Some("solution"))?;
    Ok(format!(
        "{}\n\n{code}\n{}\n",
        heading(exercise),
        fill(exercise.explanation)
    ))
}

fn see_ours(number: usize) -> String {
    format!("See ours, explained: {COMMAND} solution {number}\n")
}

fn heading(exercise: &Exercise) -> String {
    let Exercise { number, title, .. } = exercise;
    format!("Exercise {number} (lesson {}): {title}", exercise.lesson())
}

fn status(state: &State) -> &'static str {
    match state {
        State::Missing => "missing",
        State::DoesNotCompile(_) => "does not compile",
        State::Judged(verdict) => match verdict.fault {
            None => "solved",
            Some(Fault::NotStarted) => "not started",
            Some(_) => "not yet",
        },
    }
}

/// A path that opens from where the learner is.
fn path(checkout: &Checkout, exercise: &Exercise) -> String {
    let file = checkout.path(&exercise.task_file());
    let here = env::current_dir().unwrap_or_default();
    file.strip_prefix(here)
        .unwrap_or(&file)
        .display()
        .to_string()
}
