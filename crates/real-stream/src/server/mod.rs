//! Redis and Valkey: a private server, a connection to any, and a key of our own.

mod address;
mod error;
pub(crate) mod info;
pub(crate) mod key;
pub(crate) mod pipe;
mod private;

pub use address::Address;
pub use error::ServerError;
pub use private::PrivateServer;
