//! Lesson 7: is a live stream losing entries, and how is it trimmed safely?
//!
//! ```no_run
//! use stream_watch::{CheckOptions, Cluster, Keys, Status, TrimOptions, Watcher, trim};
//!
//! let mut server = Cluster::connect(&"redis://localhost:6390".parse()?)?;
//!
//! let report = Watcher::new(Keys::all(), CheckOptions::default()).check_once(&mut server)?;
//! for stream in &report.streams {
//!     for group in stream.groups.iter().filter(|group| group.status != Status::Ok) {
//!         println!("{}: {}", stream.key, group.findings[0].message);
//!     }
//! }
//!
//! let trimmed = trim(&mut server, &"loans".into(), TrimOptions::default())?;
//! println!("removed {}", trimmed.removed);
//! # Ok::<(), stream_watch::ServerError>(())
//! ```
//!
//! | in `src/` | what it holds |
//! | --- | --- |
//! | `counters.rs` | **the idea**: a read erases the evidence of a loss, so look twice and bound it |
//! | `trim.lua` | **the cure**: keep from the oldest entry that any group needs |
//! | `history/` | what successive looks add up to; it needs no server and no clock |
//! | `policy.rs` | how the user says that a stream is trimmed |
//! | `forecast.rs` | when a growing figure will reach its limit |
//! | `check/`, `report.rs` | the [`Watcher`] that asks a server, and the [`Report`] that it returns |
//! | `trim/` | a [`Trimmer`] runs `trim.lua` on each stream, and then any cap or budget |
//! | `record/` | a [`Recording`] of a stream's traffic, for lesson 5's planner |
//! | `server/` | finds streams, reads replies, and walks entries in pages |
//! | `time.rs`, `words.rs` | an entry's age; phrases that reports share |
//!
//! The default features add the `stream-watch` program in `cli/` (`cli`), and `rediss://` (`tls`).

mod check;
#[cfg(feature = "cli")]
pub mod cli;
mod counters;
mod forecast;
mod history;
mod policy;
mod record;
mod report;
mod server;
mod time;
mod trim;
mod words;

pub use check::{CheckOptions, Declared, Ignored, Watcher};
pub use counters::{Bounds, Look, lost_between};
pub use history::Gap;
pub use lesson_io::Name;
pub use lesson_server::{Address, Cluster, ServerError};
pub use policy::{ParseError, Policy};
pub use record::{Rate, Recording};
pub use report::{Finding, GroupReport, Memory, Problem, Report, Status, StreamReport};
pub use server::{Keys, Pattern};
pub use trim::{EntryState, Holder, Kept, Limit, Taken, TrimOptions, Trimmed, Trimmer, Turn, trim};
