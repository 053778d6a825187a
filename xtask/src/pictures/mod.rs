//! The diagrams in `lessons/pictures/`, drawn from computed values.
//!
//! Each has a function in a file here, and a line in [`PICTURES`]. [`draw`] has the shared shapes.

mod day;
pub mod draw;
mod entry;
mod flake;
mod plan;
pub(crate) mod real;

/// Where the pictures are kept.
pub const FOLDER: &str = "lessons/pictures";

/// A file's name in [`FOLDER`], and the function that draws it.
pub type Picture = (&'static str, fn() -> svg::Document);

/// Every diagram, such as `("entry-bytes.svg", entry::bytes)`.
#[rustfmt::skip]
pub const PICTURES: &[Picture] = &[
    ("entry-stream.svg", entry::stream),
    ("entry-restless.svg", entry::stream_of_a_restless_clock),
    ("entry-bytes.svg", entry::bytes),
    ("day-positions.svg", day::positions),
    ("snowflake-bits.svg", flake::bits),
    ("real-block.svg", real::block),
    ("plan-gaps.svg", plan::gaps),
];
