//! Redis and Valkey: a private server, and the replay's commands.

mod address;
mod backend;
mod error;
mod info;
mod key;
mod pipe;
mod private;
mod room;

pub use address::Address;
pub(crate) use backend::ServerBackend;
pub use error::ServerError;
pub use private::PrivateServer;
