//! Lesson 3: 64-bit ids that sort by time, a generator that never repeats one, and a decoder for
//! anyone's.
//!
//! A Snowflake packs a time, a node number and a sequence number into one integer. Give each
//! machine its own node number, and a folder that outlasts the program:
//!
//! ```
//! use snowflake::{Generator, Layout};
//!
//! # let scratch = std::env::temp_dir().join(format!("ids-{}", std::process::id()));
//! # std::fs::create_dir_all(&scratch)?;
//! # std::env::set_current_dir(&scratch)?;
//! let state_dir = "id-state"; // It must be the same folder on every run.
//! let generator = Generator::open(Layout::ECHOMQ, 20, state_dir)?;
//! let first = generator.next_id()?;
//! let second = generator.next_id()?;
//! assert!(first < second);
//! assert_eq!(Layout::ECHOMQ.node(first), 20);
//!
//! // The folder remembers, so a restart repeats nothing, even after a crash.
//! drop(generator);
//! assert!(second < Generator::open(Layout::ECHOMQ, 20, state_dir)?.next_id()?);
//! # std::env::set_current_dir(std::env::temp_dir())?;
//! # std::fs::remove_dir_all(scratch)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # A map
//!
//! | in `src/` | what it holds |
//! | --- | --- |
//! | `bits.rs`, `field.rs` | **the idea**: [`Layout::compose`] shifts and ors; [`Field::read`] shifts and masks |
//! | `id.rs`, `layout.rs` | the [`Snowflake`] itself, and the [`Layout`] that says where its fields lie |
//! | `range.rs`, `utc.rs` | what fits a layout; the ids of a period, [`Layout::ids_in`]; a time as text |
//! | `base62.rs`, `branded.rs` | an id as text that sorts, [`Base62`]; with its kind in front, [`BrandedId`] |
//! | `generator/` | the [`Generator`], and its two stores: `file/`, and a `lease/` from a server |
//! | `parse/`, `cli/` | layouts, times and ids read from text; the `snowflake` program |
//!
//! To follow `cargo run -p snowflake`, read `cli/tour.rs` and then `bits.rs`. They need nothing else.
//!
//! # Features
//!
//! - `serde` writes a [`Snowflake`] as a string, and reads one from a string or an integer.
//!   A [`BrandedId`] is always a string.
//! - `lease` adds `Generator::lease`, which takes a node from Redis or Valkey, and `tls` lets
//!   it use `rediss://`.
//! - `pasted` adds `Pasted`, which reads ids as people paste them, links included.
//! - `cli` adds the `snowflake` program. It and `tls` are the default.

mod base62;
mod bits;
mod branded;
mod field;
mod generator;
mod id;
mod layout;
mod parse;
mod range;
mod utc;

pub use base62::Base62;
pub use bits::Parts;
pub use branded::{AnyBrandedId, Brand, BrandedId, BrandedIdError, Namespace};
pub use field::Field;
pub use generator::{Clock, Generator, GeneratorError, NodeLock, SystemClock};
pub use id::{ParseIdError, Snowflake};
pub use layout::Layout;
#[cfg(feature = "lease")]
pub use lesson_server::{Address, ServerError};
pub use parse::layout::LayoutError;
#[cfg(feature = "pasted")]
pub use parse::pasted::{Notation, PasteError, Pasted};
pub use parse::time::{ParseTimeError, parse_time};
pub use range::RangeError;
pub use utc::Utc;
