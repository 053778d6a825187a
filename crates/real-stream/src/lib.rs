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
//! stream.append_at(1000, &[("type", "loan"), ("reader", "418302")])?;
//!
//! let delivery = stream.read("shelving", 100)?;
//! for entry in delivery.entries {
//!     assert_eq!(*entry.get("reader").unwrap(), *b"418302");
//!     delivery.pending.acknowledge(entry.id());
//! }
//!
//! let trimmed = stream.trim(Trim::Safe);
//! assert_eq!((trimmed.removed, trimmed.blocked_by), (0, Some("search index")));
//! # Ok::<(), real_stream::Error>(())
//! ```
//!
//! | in `src/` | what it holds | feature |
//! | --- | --- | --- |
//! | `varint.rs`, `writer.rs`, `block.rs` | **the idea**: entries share a block, and each stores only what it must | |
//! | `entry.rs` | reads an [`Entry`] back out of its block | |
//! | `log.rs` | the queue of blocks | |
//! | `group.rs`, `pending.rs`, `trim.rs` | a group's position and pending entries, which decide what a safe trim keeps | |
//! | `stream.rs` | [`Stream`], with a method for each command | |
//! | `server_memory/` | what the same entries take on Redis or Valkey, worked out without a server | `server-memory` |
//! | `replay/` | plays a scenario on a `Stream` or a server, and compares it with the model | `replay` |
//! | `main.rs`, `cli/` | the `real-stream` program | `cli`, the default |
//!
//! Each feature includes those above it. `timeline.rs` gives a scenario's entries their ids.

mod anatomy;
mod block;
mod entry;
mod field;
mod group;
mod integer;
mod log;
mod pending;
#[cfg(feature = "replay")]
pub mod replay;
#[cfg(feature = "server-memory")]
pub mod server_memory;
mod stream;
#[cfg(feature = "server-memory")]
mod timeline;
mod trim;
mod varint;
mod writer;

pub use anatomy::{Anatomy, Part};
pub use entry::{Entry, Fields, Value};
pub use entry_id::EntryId;
pub use field::AsField;
pub use group::{Delivery, GroupInfo};
pub use log::Entries;
pub use pending::Pending;
pub use stream::{Error, Stream};
#[cfg(feature = "server-memory")]
pub use timeline::{all_ids, ids_during};
pub use trim::{Trim, Trimmed};
