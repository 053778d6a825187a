//! `cargo xtask exercise`: checks the learner's files, and gives hints and solutions.
//!
//! Nothing records progress. An exercise is solved if its file passes now.

mod attempt;
mod name;
mod show;
mod watch;

use std::io::Write;

use anyhow::Result;
use clap::{Args, Subcommand};
use exercises::{ALL, Exercise};

use crate::checkout::Checkout;
use attempt::{Attempt, Builds};
use watch::Watcher;

/// What to check or show.
#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    /// An exercise's number or name [default: the first that is not solved]
    #[arg(value_parser = name::find)]
    exercise: Option<&'static Exercise>,
    /// Check again whenever you save an exercise
    #[arg(long, short)]
    watch: bool,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Show every exercise, and whether it is solved
    List,
    /// Give a hint
    Hint {
        /// An exercise's number or name [default: the first that is not solved]
        #[arg(value_parser = name::find)]
        exercise: Option<&'static Exercise>,
        /// How many of its three hints to show
        #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=3))]
        stage: u8,
    },
    /// Show a solution, and explain it
    Solution {
        /// An exercise's number or name
        #[arg(value_parser = name::find)]
        exercise: &'static Exercise,
    },
}

/// Does what `options` ask. Returns `false` if it checked an exercise that is not solved.
pub fn run(checkout: &Checkout, options: &Options, out: &mut impl Write) -> Result<bool> {
    let text = match options.action {
        None => {
            // It starts first, so that a save during the first check is not missed.
            let watcher = options.watch.then(|| Watcher::new(checkout));
            let (text, is_solved) = check(checkout, options.exercise)?;
            let printed = write!(out, "{text}");
            if let Some(watcher) = watcher {
                printed?;
                match watcher.forever(out)? {}
            }
            // A closed pipe must not turn failure into success.
            return Ok(is_solved && printed.map(|()| true)?);
        }
        Some(Action::List) => {
            let builds = Builds::of(checkout, &ALL)?;
            let attempts = ALL.iter().map(|exercise| builds.attempt(exercise));
            show::list(&attempts.collect::<Result<Vec<_>>>()?)
        }
        Some(Action::Hint { exercise, stage }) => {
            let exercise = match exercise {
                None => first_unsolved(checkout, 0)?.map(|attempt| attempt.exercise),
                chosen => chosen,
            };
            exercise.map_or(show::ALL_SOLVED.to_owned(), |exercise| {
                show::hints(exercise, stage.into())
            })
        }
        Some(Action::Solution { exercise }) => show::solution(checkout, exercise)?,
    };
    write!(out, "{text}")?;
    Ok(true)
}

/// The report on an exercise, or on the first unsolved one, and whether it is solved.
fn check(checkout: &Checkout, chosen: Option<&'static Exercise>) -> Result<(String, bool)> {
    let Some(exercise) = chosen else {
        let unsolved = first_unsolved(checkout, 0)?;
        return Ok((
            show::progress(checkout, unsolved.as_ref()),
            unsolved.is_none(),
        ));
    };
    let attempt = Builds::of(checkout, std::slice::from_ref(exercise))?.attempt(exercise)?;
    let mut text = show::attempt(checkout, &attempt);
    if attempt.is_solved() {
        let next = first_unsolved(checkout, exercise.number)?;
        text += &show::next(checkout, next.map(|attempt| attempt.exercise));
    }
    Ok((text, attempt.is_solved()))
}

/// Looks from index `start` on, and then at the exercises before it.
fn first_unsolved(checkout: &Checkout, start: usize) -> Result<Option<Attempt>> {
    let builds = Builds::of(checkout, &ALL)?;
    for exercise in ALL[start..].iter().chain(&ALL[..start]) {
        let attempt = builds.attempt(exercise)?;
        if !attempt.is_solved() {
            return Ok(Some(attempt));
        }
    }
    Ok(None)
}
