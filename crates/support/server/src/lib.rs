//! Redis and Valkey, for the lessons that use them: a connection to any server, and a private one.
//!
//! ```no_run
//! use lesson_server::PrivateServer;
//!
//! let server = PrivateServer::start("redis-server")?;
//! let mut pipe = server.address().pipe()?;
//! pipe.queue(redis::cmd("XADD").arg(&["loans", "*", "type", "loan"]))?;
//! assert_eq!(pipe.query::<u64>(redis::cmd("XLEN").arg("loans"))?, 1);
//! # Ok::<(), lesson_server::ServerError>(())
//! ```
//!
//! - [`Address`] is a server's URL, or that of its Sentinels, and logs in to it.
//! - [`Pipe`] sends commands without waiting for each reply.
//! - [`Cluster`] sends each command to the node that holds its key.
//! - [`PrivateServer`] starts a server and stops it; [`test_server`] is the one that tests use, and
//!   [`SentinelSet`] adds a replica and a Sentinel.
//!
//! Without the default feature `client`, the crate only starts servers, and is quick to build.
//! The feature `tls` lets it connect to `rediss://`, and `cli` adds the programs' `--url`.

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "client")]
mod client;
mod error;
mod private;

#[cfg(feature = "client")]
pub use client::*;
pub use error::{Refusal, ServerError};
pub use private::*;
