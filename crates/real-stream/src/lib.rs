//! Lesson 4: a compact in-memory stream, and lesson 2's day replayed on it or on a real server.
//!
//! Where [`Stream`] overlaps a Redis stream it behaves like one. Beyond that, a reader is told
//! how many entries it missed, and a safe trim names the group that blocks it. It has no
//! persistence and no network: for those, use Redis or Valkey.
//!
//! ```
//! use real_stream::{Stream, Trim};
//!
//! let mut stream = Stream::new();
//! stream.create_group("shelving", stream.last_id())?;
//! stream.create_group("search index", stream.last_id())?;
//! let id = stream.append_at(1000, &[("type", "loan"), ("reader", "418302")])?;
//!
//! for entry in stream.read("shelving", 100)?.entries {
//!     assert_eq!(*entry.get("reader").unwrap(), *b"418302");
//! }
//! stream.acknowledge("shelving", [id])?;
//!
//! let trimmed = stream.trim(Trim::Safe);
//! assert_eq!((trimmed.removed, trimmed.blocked_by), (0, Some("search index")));
//! # Ok::<(), real_stream::Error>(())
//! ```
//!
//! The `server` feature adds Redis and Valkey to the [`replay`], and the default `cli` feature adds
//! the `real-stream` program. Turn both off to depend on the stream and [`server_memory`] alone.

#[cfg(feature = "cli")]
pub mod cli;
mod encoding;
mod field;
mod group;
mod log;
mod pending;
pub mod replay;
#[cfg(feature = "server")]
pub mod server;
pub mod server_memory;
mod stream;
mod timeline;
mod trim;

pub use encoding::{Anatomy, Entry, Fields, Part, Value};
pub use entry_id::EntryId;
pub use field::AsField;
pub use group::{Delivery, GroupInfo};
pub use log::Entries;
pub use stream::{Error, Stream};
pub use timeline::Timeline;
pub use trim::{Trim, Trimmed};
