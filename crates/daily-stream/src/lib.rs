//! Lesson 2: a day of a stream, minute by minute. What does each trimming policy hold in
//! memory, and which entries does it lose?
//!
//! [`Settings`] say what differs from the lesson's day, and become a checked [`Scenario`].
//! A [`Simulation`] plays one policy over its [`Arrivals`]; a [`Report`] plays them all.
//!
//! ```
//! use daily_stream::{Policy, Report, Scenario, Settings};
//!
//! let scenario = Scenario::new(Settings {
//!     groups: vec!["billing=700".parse()?],
//!     policies: vec![Policy::Length(50_000), Policy::Safe],
//!     ..Settings::default()
//! })?;
//! let report = Report::new(&scenario);
//!
//! assert_eq!(report.policies[0].missed, 38_920);
//! assert_eq!(report.policies[1].peak_entries, 88_920);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default `cli` feature adds the `daily-stream` program, and the scenario options and files
//! that the later lessons' programs share with it.

mod arrivals;
mod chart;
mod check;
#[cfg(feature = "cli")]
pub mod cli;
mod curve;
mod entries;
mod group;
pub mod lesson;
pub mod limits;
mod mulberry;
mod outcome;
pub mod plot;
mod poisson;
mod policy;
mod report;
mod scenario;
mod settings;
mod simulation;
mod sizes;
mod spelling;
pub mod tables;
mod time;

pub use arrivals::Arrivals;
pub use chart::chart;
pub use check::ScenarioError;
pub use curve::Curve;
pub use entries::Entries;
pub use group::{Group, Pause};
pub use outcome::{Outcome, Peak};
pub use poisson::PoissonDay;
pub use policy::Policy;
pub use report::{GroupRow, PolicyRow, Report};
pub use scenario::{Row, Scenario};
pub use settings::{ArrivalPattern, Setting, Settings};
pub use simulation::{Reader, Simulation, TrimOrder};
pub use spelling::ParseError;
pub use time::{MINUTES_PER_DAY, Minute, Span};
