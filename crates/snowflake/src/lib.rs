//! 64-bit ids that sort by time: a generator that never repeats one, and a decoder for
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
//! let generator = Generator::open(Layout::ECHOMQ, 7, state_dir)?;
//! let (first, second) = (generator.next_id()?, generator.next_id()?);
//! assert!(first < second);
//! assert_eq!(Layout::ECHOMQ.node(first), 7);
//!
//! // The folder remembers, so a restart repeats nothing, even after a crash.
//! drop(generator);
//! assert!(second < Generator::open(Layout::ECHOMQ, 7, state_dir)?.next_id()?);
//! # std::env::set_current_dir(std::env::temp_dir())?;
//! # std::fs::remove_dir_all(scratch)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | mint ids | [`Generator`] |
//! | build an id, or take one apart | [`Layout::compose`], [`Layout::decode`], [`Layout::fields`] |
//! | find the ids of a period | [`Layout::ids_in`] |
//! | write an id as text that sorts | [`Base62`] |
//!
//! # Features
//!
//! - `serde` writes a [`Snowflake`] as a string, and reads one from a string or an integer.
//! - `cli`, the default, adds the `snowflake` program. A library has no need of it.

mod base62;
mod bits;
mod custom;
mod generator;
mod id;
mod layout;
mod parse;
mod range;
#[cfg(feature = "serde")]
mod serde;
mod time;

pub use base62::Base62;
pub use bits::{Field, Parts};
pub use custom::LayoutError;
pub use generator::{Clock, Generator, GeneratorError, NodeLock, SystemClock};
pub use id::Snowflake;
pub use layout::Layout;
pub use parse::ParseIdError;
pub use range::RangeError;
pub use time::{ParseTimeError, Utc, parse_time};
