//! Redis and Valkey: a private server, and the replay's commands.

mod address;
mod error;
mod info;
mod private;

pub use address::Address;
pub use error::ServerError;
pub use private::PrivateServer;
