//! What can go wrong with a server.

use redis::RedisError;

use super::address::TIMEOUT;

/// Why a server could not be started or used. No message holds a password.
#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    /// The program did not become a server.
    #[error(
        "cannot start `{program}`, which should be redis-server or valkey-server 7.0 or later: {reason}"
    )]
    Start {
        /// The program as it was named.
        program: String,
        /// What happened instead.
        reason: String,
    },
    /// The URL is not understood. It is not quoted, as it may hold a password.
    #[error(
        "the URL is not valid: expected redis://[USER:PASSWORD@]HOST[:PORT][/DB] or unix:///PATH, \
         with any / ? # in the password percent-encoded; TLS (rediss://) is not supported"
    )]
    Url,
    /// The server is out of reach, or refused the login.
    #[error("cannot connect to {address}: {reason}")]
    Connect {
        /// The host and port, or the socket.
        address: String,
        /// What went wrong.
        reason: String,
    },
    /// The server went away or fell silent.
    #[error("lost the connection to the server: {0}")]
    Lost(String),
    /// The server answered a command with an error.
    #[error("the server refused a command: {0}")]
    Refused(String),
    /// The server's answer is not what the command should give.
    #[error("the server gave an unexpected answer to {0}")]
    Unexpected(&'static str),
    /// `INFO` leaves out a figure that is needed.
    #[error("the server does not report `{0}`, without which it cannot be used safely")]
    NotReported(&'static str),
}

impl From<RedisError> for ServerError {
    fn from(error: RedisError) -> Self {
        if error.is_io_error() {
            Self::Lost(reason(&error))
        } else {
            Self::Refused(reason(&error))
        }
    }
}

pub(super) fn reason(error: &RedisError) -> String {
    if error.is_timeout() {
        return format!("no answer within {} seconds", TIMEOUT.as_secs());
    }
    match (error.code(), error.detail()) {
        (Some(code), Some(detail)) => format!("{code} {detail}"),
        _ => error.to_string(),
    }
}
