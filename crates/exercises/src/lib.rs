//! The learner's path: numbered steps, each of which asks for a few functions of a whole program.
//!
//! ```
//! let course = exercises::Course::here()?;
//! let step = course.find("1")?;
//! assert!(course.starter(&step.program)?.contains(r#"todo!("step 1")"#));
//! # Ok::<(), anyhow::Error>(())
//! ```
//!
//! The content lies beside `src`: a file in `steps` for each step's task, hints and typical mistakes,
//! our programs in `solutions`, and their tests in `checks`. Nothing in here knows a lesson.
//!
//! - [`Course`] reads that content, and cuts a starter from a solution with [`Source`].
//! - [`Runner`] compiles a program with its tests, and runs one [`Step`]'s test.
//! - [`Project`] is a learner's folder.
//! - [`check`] is what the tests in `checks` are written with.

pub mod check;
mod course;
mod outcome;
mod process;
mod project;
mod runner;
mod source;
mod step;

pub use course::{Course, Files};
pub use outcome::Outcome;
pub use project::Project;
pub use runner::Runner;
pub use source::Source;
pub use step::{Mistake, Step};
