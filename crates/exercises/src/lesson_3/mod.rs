//! The exercises of lesson 3: the bits and the text of a Snowflake.

pub mod base62;
pub mod oldest_to_keep;
pub mod skip_ahead;
