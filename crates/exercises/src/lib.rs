//! The course's exercises: for each, its check, its typical mistakes, its hints and its solution.
//!
//! **This folder gives the answers away.** The files that you fill in are in
//! `crates/exercises/tasks`, and `cargo xtask exercise` checks them.
//!
//! Each of those files is a program of its own, so one that is broken harms no other. The program
//! hands your function to [`Check::run`], which calls it on every input and prints the replies.
//! [`Exercise::judge`] reads them, and gives the [`Verdict`].
//!
//! ```
//! let first = &exercises::ALL[0];
//! assert_eq!(first.task_file(), "crates/exercises/tasks/01_count_unread.rs");
//! ```

mod case;
mod check;
mod exercise;
pub mod lesson_1;
pub mod lesson_2;
pub mod lesson_3;
pub mod lesson_4;
pub mod lesson_5;
mod model;
mod transcript;
mod verdict;

pub use check::Check;
pub use exercise::Exercise;
pub use verdict::{Fault, Verdict, fill};

/// Every exercise, in the order of the course.
pub static ALL: [Exercise; 15] = [
    lesson_1::count_unread::EXERCISE,
    lesson_1::last_id::EXERCISE,
    lesson_1::shorten::EXERCISE,
    lesson_2::share_out::EXERCISE,
    lesson_2::capped_trim::EXERCISE,
    lesson_2::peak_backlog::EXERCISE,
    lesson_3::oldest_to_keep::EXERCISE,
    lesson_3::skip_ahead::EXERCISE,
    lesson_3::base62::EXERCISE,
    lesson_4::as_number::EXERCISE,
    lesson_4::removable::EXERCISE,
    lesson_4::trim_roughly::EXERCISE,
    lesson_5::rate_to_drain::EXERCISE,
    lesson_5::length_for_outage::EXERCISE,
    lesson_5::length_for_odds::EXERCISE,
];
