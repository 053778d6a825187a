//! `cargo xtask verify` passes on this checkout, and fails on small courses that are broken on purpose.

mod blocks;
mod book;
mod claims;
mod command_line;
#[path = "../common/mod.rs"]
mod common;
mod excerpts;
mod figures;
mod fork;
mod links;
mod outputs;
mod random_changes;
mod scratch;
mod servers;
mod this_course;
mod windows_checkout;
