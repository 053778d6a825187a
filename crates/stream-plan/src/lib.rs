//! Lesson 5: which limit is safe for a stream, and what will it cost on a server?
//!
//! A [`Plan`] takes one of `daily-stream`'s scenarios as a run that repeats for ever. It finds the
//! exact minimum for even arrivals, and then, from thousands of random days, a setting to trust.
//!
//! ```
//! use daily_stream::Scenario;
//! use stream_plan::{Goal, Plan};
//!
//! let plan = Plan::new(&Scenario::default(), Goal::default());
//! let sizing = plan.sizing.expect("every group can catch up");
//!
//! assert_eq!(sizing.minimum.length, 88_920);
//! assert!(sizing.minimum_verdicts[0].calm > 0.4);
//! assert!(sizing.advice.length > 88_920 + 30 * 700);
//! assert_eq!(plan.groups[2].min_rate_drain, Some(602));
//! ```
//!
//! The default `cli` feature adds the `stream-plan` program.

mod advice;
mod carry;
mod chart;
#[cfg(feature = "cli")]
pub mod cli;
mod exact;
mod goal;
mod group;
mod need;
mod pace;
mod plan;
mod server;
#[cfg(test)]
mod tests;
mod text;
mod trials;

pub use chart::chart;
pub use goal::{Budget, Goal, GoalError, Outage};
pub use group::GroupPlan;
pub use need::Need;
pub use plan::{Plan, Sizing, Verdict};
pub use server::{Provision, commands};
pub use text::render;
