//! The exercises of lesson 5: rates and limits that are enough.

pub mod length_for_odds;
pub mod length_for_outage;
pub mod rate_to_drain;
