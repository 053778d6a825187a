//! What can go wrong with a server.

/// Why a server could not be started or used. No message holds a password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// The program for a private server could not be run, or did not come up.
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
        "the URL is not valid: expected redis://[USER:PASSWORD@]HOST[:PORT][/DB], the same with \
         rediss:// for TLS, unix:///PATH[?user=USER&pass=PASSWORD&db=DB], or \
         redis+sentinel://[USER:PASSWORD@]HOST:PORT[,HOST:PORT...]/SERVICE[/DB]; in a password, \
         write % / ? # & as %25 %2F %3F %23 %26, or put it in REDISCLI_AUTH as it is"
    )]
    Url,
    /// A certificate or a key cannot be used.
    #[error("cannot set up TLS: {0}")]
    Tls(String),
    /// The server is out of reach, or silent.
    #[error("cannot connect to {address}: {reason}")]
    Connect {
        /// The host and port, or the socket.
        address: String,
        /// What went wrong.
        reason: String,
    },
    /// The server answered, but the login, the certificate or the kind of URL is wrong for it.
    #[error("cannot connect to {address}: {reason}")]
    Rejected {
        /// The host and port, or the socket.
        address: String,
        /// What is wrong.
        reason: String,
    },
    /// A Sentinel answered, but the server that it names is out of reach or has been demoted.
    #[error("{0}, and Sentinel names no other primary")]
    NoPrimary(String),
    /// The server went away or fell silent.
    #[error("lost the connection to the server: {0}")]
    Lost(String),
    /// A signal, such as Ctrl-C, cut short the wait for an answer.
    #[error("interrupted")]
    Interrupted,
    /// The server answered a command with an error.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The server's answer is not what the command should give.
    #[error("the server gave an unexpected answer: is it Redis or Valkey, 7.0 or later?")]
    Unexpected,
    /// `INFO` leaves out a figure that is needed.
    #[error("the server does not report `{0}`")]
    NotReported(&'static str),
}

/// A server's error reply. [`Pipe::try_query`](crate::Pipe::try_query) has an example.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the server refused a command: {code} {detail}{}", self.hint())]
pub struct Refusal {
    /// The reply's first word, such as `ERR`, `NOPERM` or `MOVED`.
    pub code: String,
    /// The rest of the reply.
    pub detail: String,
}

impl Refusal {
    /// Returns advice to add to the error message. It is empty if the server's own message is
    /// enough.
    fn hint(&self) -> &'static str {
        match self.code.as_str() {
            "NOAUTH" => " Put the password in REDISCLI_AUTH.",
            "READONLY" => " To follow a failover, give a redis+sentinel:// URL.",
            // The server's words for a key that the user may not touch. The second are Redis 7.0's.
            "NOPERM" if self.detail.contains("a key") || self.detail.contains("the keys") => {
                ". Give the user a key pattern that covers it, such as ~* for every key."
            }
            _ => "",
        }
    }
}

impl ServerError {
    /// Whether the same request may succeed later, on a new connection. That is the case if the
    /// server is unreachable, starting, busy or failing over, but not if a password or a command is
    /// wrong.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Connect { .. } | Self::NoPrimary(_) | Self::Lost(_) | Self::Interrupted => true,
            Self::Refused(refusal) => matches!(
                refusal.code.as_str(),
                "ASK"
                    | "BUSY"
                    | "CLUSTERDOWN"
                    | "LOADING"
                    | "MASTERDOWN"
                    | "MOVED"
                    | "NOREPLICAS"
                    | "READONLY"
                    | "TRYAGAIN"
            ),
            _ => false,
        }
    }
}
