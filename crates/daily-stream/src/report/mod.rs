//! The results of a whole scenario, and the ways to show them.

mod axis;
mod chart;
mod describe;
mod outcome;
mod results;
mod sizes;
pub mod tables;

pub use chart::{chart, chart_panels, time_panel};
pub use outcome::Outcome;
pub use results::{GroupRow, PolicyRow, Report, TrimFirstRow};
