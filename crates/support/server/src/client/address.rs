//! Where a server is, and how to log in to it.

use std::collections::BTreeSet;
use std::fmt;
use std::net::ToSocketAddrs;
use std::time::Duration;

use redis::ConnectionAddr;

/// A host and a port. One server uses this form to tell us where another server is.
pub(super) type Endpoint = (String, u16);

/// The parsed URL of a server, or of the Sentinels that know which server is the primary. Neither
/// `Display` nor `Debug` shows the user or the password.
///
/// ```
/// use lesson_server::Address;
///
/// let address: Address = "redis://me:secret@localhost:7000/2".parse()?;
/// assert_eq!(format!("{address} {address:?}"), "localhost:7000 localhost:7000");
///
/// let address: Address = "redis+sentinel://10.0.0.1:26379,10.0.0.2:26379/main".parse()?;
/// assert_eq!(address.to_string(), "main at Sentinel 10.0.0.1:26379");
/// # Ok::<(), lesson_server::ServerError>(())
/// ```
///
/// `Address::from` takes the redis crate's own [`ConnectionInfo`](redis::ConnectionInfo).
#[derive(Clone)]
pub struct Address {
    /// The server in the URL, or the first Sentinel, with any TLS settings.
    pub(crate) server: ConnectionAddr,
    /// For a Sentinel URL, the name under which the Sentinels know the primary.
    pub(super) service: Option<String>,
    /// Every Sentinel in the URL, in the order in which to ask them.
    pub(super) sentinels: Vec<Endpoint>,
    /// The nodes of the server's cluster, to try if the server itself does not answer.
    pub(super) cluster_nodes: BTreeSet<Endpoint>,
    pub(super) user: Option<String>,
    pub(super) password: Option<String>,
    pub(super) database: i64,
    pub(super) timeout: Duration,
}

impl Address {
    /// Returns a copy of this address that logs in with `password`. If the address already has a
    /// password, the copy keeps that one.
    #[must_use]
    pub fn or_password(&self, password: &str) -> Self {
        let mut address = self.clone();
        address.password.get_or_insert(password.to_owned());
        address
    }

    /// Returns the address of another server, such as a node of the same cluster. The login, the
    /// TLS settings and the time-out stay the same.
    #[must_use]
    pub fn with_host(&self, new_host: &str, new_port: u16) -> Self {
        let mut server = self.server.clone();
        if let ConnectionAddr::TcpTls { host, port, .. } = &mut server {
            *port = new_port;
            // A TLS certificate is usually valid only for a host name, and `new_host` is usually an
            // IP address. So if `host` is a name for that same IP address, we keep the name.
            if !resolves_to(host, new_host) {
                // Copy `new_host` into `host`.
                new_host.clone_into(host);
            }
        } else {
            server = ConnectionAddr::Tcp(new_host.to_owned(), new_port);
        }
        Self {
            server,
            service: None,
            sentinels: Vec::new(),
            cluster_nodes: BTreeSet::new(),
            ..self.clone()
        }
    }

    /// Returns a copy of this address that waits at most `timeout` for each answer. The default is
    /// 5 seconds. [`Duration::MAX`] means that there is no time-out.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self {
            timeout,
            ..self.clone()
        }
    }

    /// The number of the database.
    pub fn database(&self) -> i64 {
        self.database
    }

    /// The server's host and port, or `None` for a Unix socket.
    pub(super) fn endpoint(&self) -> Option<Endpoint> {
        match self.server.clone() {
            ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } => {
                Some((host, port))
            }
            _ => None,
        }
    }
}

/// Whether the host called `name` has the IP address `ip`. For example, `localhost` has
/// `127.0.0.1`.
fn resolves_to(name: &str, ip: &str) -> bool {
    // `to_socket_addrs` looks up the name. It needs a port too, so we pass 0 and ignore it.
    let Ok(mut sockets) = (name, 0).to_socket_addrs() else {
        return false;
    };
    sockets.any(|socket| ip.parse() == Ok(socket.ip()))
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.service {
            Some(service) => write!(f, "{service} at Sentinel {}", self.server),
            None => self.server.fmt(f),
        }
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
