//! The tasks that keep the course true. `lessons/reference/contributing.md` describes them.

#![expect(
    clippy::missing_errors_doc,
    reason = "every error is a message for the person who ran the task"
)]

pub mod book;
pub mod cargo;
pub mod checkout;
pub mod exercise;
pub mod figures;
pub mod handout;
mod listing;
pub mod page;
pub mod pictures;
pub mod snapshot;
pub mod verify;
