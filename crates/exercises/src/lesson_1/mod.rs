//! The exercises of lesson 1: ids and the ledger.

pub mod count_unread;
pub mod last_id;
pub mod shorten;
