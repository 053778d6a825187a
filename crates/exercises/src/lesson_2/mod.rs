//! The exercises of lesson 2: arrivals, trimming and backlogs.

pub mod capped_trim;
pub mod peak_backlog;
pub mod share_out;
