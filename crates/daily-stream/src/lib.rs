//! Lesson 2: a day of a stream, minute by minute. What does each trimming policy hold in
//! memory, and which entries does it lose?
//!
//! The idea is [`Simulation`]. In each minute entries arrive, each [`Group`] reads, and a
//! [`Policy`] trims. Here ten entries arrive, a group reads three, and the stream keeps two:
//!
//! ```
//! use daily_stream::{Arrivals, Group, Policy, Simulation, TrimOrder};
//!
//! let arrivals: Arrivals = [10].into_iter().collect();
//! let groups = [Group::new("slow", 3)?];
//! let mut stream = Simulation::new(&arrivals, &groups, Policy::Length(2), TrimOrder::AfterRead);
//!
//! let step = stream.step().unwrap();
//! assert_eq!((step.held, step.missed), (2, 5));
//! # Ok::<(), daily_stream::ValueError>(())
//! ```
//!
//! `cargo run -p daily-stream` takes three steps, and reads no file:
//!
//! ```
//! use daily_stream::{Report, Scenario, tables};
//!
//! let scenario = Scenario::lesson();   // What arrives, who reads, and the policies to compare.
//! let report = Report::new(&scenario); // A `Simulation` of the day under each policy.
//! let text = tables::render(&scenario, &report);
//! assert!(text.contains("safe (slowest group)"));
//! ```
//!
//! | in `src/` | what it holds |
//! | --- | --- |
//! | `simulation.rs`, `policy.rs` | **the idea**: a stream is two numbers and a group is one; a policy says where the stream starts |
//! | `group.rs`, `arrivals.rs`, `time.rs` | who reads, what arrives, and when |
//! | `lesson.rs`, `limits.rs`, `error.rs` | the [`lesson`]'s own day; the [`limits`] on a scenario's size; a [`ValueError`] |
//! | `traffic/` | where arrivals come from: [`Traffic`] is a daily curve or a recording |
//! | `entries/` | what entries hold, which decides their bytes: an [`EntrySource`] |
//! | `scenario/` | a [`Scenario`]: the lesson's own, or one built from a user's [`Settings`] |
//! | `report/` | every policy simulated into a [`Report`], and its [`tables`] and [`chart`] |
//! | `parse/`, `options/` | how each setting is written, and its command-line option |
//! | `cli/` | the program, and the scenario files that later lessons share (feature `cli`) |

mod arrivals;
#[cfg(feature = "cli")]
pub mod cli;
mod entries;
mod error;
mod group;
pub mod lesson;
pub mod limits;
#[cfg(feature = "options")]
mod options;
mod parse;
mod policy;
mod report;
mod scenario;
mod simulation;
mod time;
mod traffic;

pub use arrivals::Arrivals;
pub use entries::{EntrySource, Sample};
pub use error::ValueError;
pub use group::Group;
#[cfg(feature = "options")]
pub use options::ScenarioOptions;
pub use policy::Policy;
pub use report::{
    GroupRow, Outcome, PolicyRow, Report, TrimFirstRow, chart, chart_panels, tables, time_panel,
};
pub use scenario::{Pause, PauseStart, Row, Scenario, ScenarioError, Settings};
pub use simulation::{Reader, Simulation, Step, TrimOrder};
pub use time::{MINUTES_PER_DAY, Minute, Span, Steps};
#[cfg(feature = "files")]
pub use traffic::Values;
pub use traffic::{ArrivalPattern, Curve, DailyTraffic, Recording, Traffic};
