//! This crate has no code. Its `Cargo.toml` saves time when one lesson is built after another.
//!
//! Cargo compiles a crate once for each set of features, and then every crate above it too. For
//! example, `csv` asks for fewer features of `memchr` than `pulldown-cmark` does. That alone would
//! have the simulation compiled twice: for `cargo run`, and again for `cargo xtask verify`. So every
//! program depends on this crate, which asks for all the features that any of them needs.
