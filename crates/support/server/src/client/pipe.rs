//! Sends commands without waiting for their replies, so that both sides keep working.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use redis::io::tcp::TcpSettings;
use redis::{
    Client, Cmd, Connection, FromRedisValue, IntoConnectionInfo, RedisConnectionInfo, RedisError,
    RedisResult, Value, cmd,
};

use super::address::Address;
use super::info::Info;
use crate::{Refusal, ServerError};

/// The queue is sent as soon as it holds this many bytes. A server reads this much at a time.
const SEND_BYTES: usize = 16 * 1024;

/// A connection on which commands are pipelined. The crate's first page has an example.
///
/// Every method fails if the connection does, or if the server refused an earlier command whose
/// reply was skipped. After [`ServerError::Lost`] or [`ServerError::Interrupted`], open a new pipe.
pub struct Pipe {
    pub(super) connection: Connection,
    address: Address,
    /// The server's reply to `HELLO`. It is empty if the server wants a login first.
    hello: HashMap<String, Value>,
    /// The bytes of the commands that are queued, but not yet sent.
    unsent: Vec<u8>,
    /// How many commands have been queued so far.
    queued: u64,
    /// How many replies have been read so far. They come in the order of their commands.
    received: u64,
}

/// The server's answer to one command.
pub type Reply = Result<Value, Refusal>;

/// Stands for the reply to one command. It holds the command's number, counting from 1.
#[derive(Debug, Clone, Copy)]
pub struct Ticket(u64);

#[expect(clippy::missing_errors_doc, reason = "the type's docs give them once")]
impl Pipe {
    /// Connects, sends `AUTH` if the address has a login, and sends `HELLO` to learn what kind of
    /// server this is.
    pub(super) fn open(address: &Address) -> Result<Self, ServerError> {
        let mut pipe = Self {
            connection: connect(address).map_err(|error| explain(error, address))?,
            address: address.clone(),
            hello: HashMap::new(),
            unsent: Vec::new(),
            queued: 0,
            received: 0,
        };
        if address.user.is_some() || address.password.is_some() {
            // Always send a user name, even if it is only `default`. A server that needs no
            // password accepts `AUTH default PASSWORD`, but refuses `AUTH PASSWORD`.
            let user = address.user.as_deref().unwrap_or("default");
            let password = address.password.as_deref().unwrap_or("");
            pipe.query::<()>(cmd("AUTH").arg(user).arg(password))?;
        }
        // If the server needs a login and the address has none, the server refuses `HELLO`. We
        // ignore that refusal, because the caller's first command will be refused for the same
        // reason. The `?` still returns an error if the connection fails.
        if let Ok(hello) = pipe.try_query(&cmd("HELLO"))? {
            pipe.hello = hello;
        }
        Ok(pipe)
    }

    /// Returns the address of the server that this pipe is connected to.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Returns one field of the reply to `HELLO`, which was sent when the pipe was opened. The
    /// field may be `server`, `version`, `mode` or `role`.
    ///
    /// `INFO` gives the same facts, but not every user is allowed to run it.
    pub fn hello(&self, field: &str) -> Option<String> {
        String::from_redis_value_ref(self.hello.get(field)?).ok()
    }

    /// Queues a command. It is sent when the queue is full, or when a reply is waited for.
    pub fn queue(&mut self, command: &Cmd) -> Result<Ticket, ServerError> {
        command.write_packed_command(&mut self.unsent);
        if self.unsent.len() >= SEND_BYTES {
            self.send()?;
        }
        self.queued += 1;
        Ok(Ticket(self.queued))
    }

    /// Waits for the reply to the command that was given `ticket`. Any unread replies to earlier
    /// commands are discarded.
    ///
    /// # Panics
    ///
    /// If that reply has been received or skipped already.
    pub fn receive<T: FromRedisValue>(&mut self, ticket: Ticket) -> Result<T, ServerError> {
        self.try_receive(ticket)?.map_err(ServerError::Refused)
    }

    /// Like [`receive`](Self::receive), for a command that the server may well refuse. The outer
    /// `Result` says whether the connection worked, and the inner one whether the server agreed.
    ///
    /// # Panics
    ///
    /// If that reply has been received or skipped already.
    pub fn try_receive<T: FromRedisValue>(
        &mut self,
        ticket: Ticket,
    ) -> Result<Result<T, Refusal>, ServerError> {
        // `ticket.0` is the command's number, and `self.received` is the number of the last
        // command whose reply has been read.
        assert!(ticket.0 > self.received, "replies are received in order");
        self.send()?;
        // Read and discard replies until the next one is ours.
        while self.received + 1 < ticket.0 {
            // Nobody is waiting for this earlier reply, but a refusal must not go unnoticed. The
            // first `?` is for the connection, and the second for the reply.
            self.next_reply()??;
        }
        // The connection worked, so the outer `Result` is `Ok` even if the server refused.
        match self.next_reply()? {
            Ok(value) => Ok(Ok(parse(value)?)),
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    /// Queues a command, and waits for its reply.
    pub fn query<T: FromRedisValue>(&mut self, command: &Cmd) -> Result<T, ServerError> {
        self.try_query(command)?.map_err(ServerError::Refused)
    }

    /// Like [`query`](Self::query), for a command that the server may well refuse. The outer
    /// `Result` says whether the connection worked, and the inner one whether the server agreed.
    ///
    /// ```no_run
    /// let server = lesson_server::PrivateServer::start("redis-server")?;
    /// let mut pipe = server.address().pipe()?;
    /// let reply = pipe.try_query::<()>(redis::cmd("XPENDING").arg(&["loans", "search"]))?;
    /// assert_eq!(reply.unwrap_err().code, "NOGROUP");
    /// # Ok::<(), lesson_server::ServerError>(())
    /// ```
    pub fn try_query<T: FromRedisValue>(
        &mut self,
        command: &Cmd,
    ) -> Result<Result<T, Refusal>, ServerError> {
        let ticket = self.queue(command)?;
        self.try_receive(ticket)
    }

    /// Asks for one section of `INFO`.
    pub fn info(&mut self, section: &str) -> Result<Info, ServerError> {
        self.query(cmd("INFO").arg(section))
    }

    /// Sends the queued commands, without waiting for any reply.
    pub fn send(&mut self) -> Result<(), ServerError> {
        if !self.unsent.is_empty() {
            self.connection
                .send_packed_command(&self.unsent)
                .map_err(|error| explain(error, &self.address))?;
            self.unsent.clear();
        }
        Ok(())
    }

    /// Waits for the next reply. Replies arrive in the order in which their commands were sent.
    fn next_reply(&mut self) -> Result<Reply, ServerError> {
        let value = self
            .connection
            .recv_response()
            .map_err(|error| explain(error, &self.address))?;
        self.received += 1;
        let reply = match value {
            Value::ServerError(error) => Err(refusal(error.code(), error.details())),
            value => Ok(value),
        };
        Ok(reply)
    }
}

/// Opens a connection, and sends nothing on it.
///
/// We log in later ourselves, rather than let the redis crate do it here. That crate sends several
/// commands to log in. If the server had stopped answering, each of those commands would wait for
/// the full time-out.
fn connect(address: &Address) -> RedisResult<Connection> {
    // By default, the redis crate sends commands that tell the server the library's name.
    let no_commands = RedisConnectionInfo::default().set_skip_set_lib_name();
    // By default, TCP holds back a small write in case more data follows. We collect commands into
    // batches ourselves, so that delay would gain nothing.
    let no_delay = TcpSettings::default().set_nodelay(true);
    let info = address.server.clone().into_connection_info()?;
    let client = Client::open(
        info.set_redis_settings(no_commands)
            .set_tcp_settings(no_delay),
    )?;
    // `Duration::MAX` means that there is no time-out.
    if address.timeout == Duration::MAX {
        return client.get_connection();
    }
    let connection = client.get_connection_with_timeout(address.timeout)?;
    connection.set_read_timeout(Some(address.timeout))?;
    connection.set_write_timeout(Some(address.timeout))?;
    Ok(connection)
}

/// Converts a reply to the type that the caller expects.
pub(super) fn parse<T: FromRedisValue>(value: Value) -> Result<T, ServerError> {
    T::from_redis_value(value).map_err(|_| ServerError::Unexpected)
}

/// Builds a [`Refusal`] from an error reply's first word, and the rest of the reply if there is
/// any.
fn refusal(code: &str, detail: Option<&str>) -> Refusal {
    Refusal {
        code: code.to_owned(),
        detail: detail.unwrap_or("").to_owned(),
    }
}

/// Converts an error of the redis crate into a [`ServerError`].
///
/// A time-out gets a message that says how long we waited. The operating system's message for a
/// time-out is "resource temporarily unavailable", which would mislead the user.
fn explain(error: RedisError, address: &Address) -> ServerError {
    if !error.is_timeout() {
        return error.into();
    }
    let seconds = address.timeout.as_secs_f64();
    ServerError::Lost(format!("no answer within {seconds} s"))
}

impl From<RedisError> for ServerError {
    fn from(error: RedisError) -> Self {
        // Only the server's own error replies have a code.
        if let Some(code) = error.code() {
            return Self::Refused(refusal(code, error.detail()));
        }
        if error.is_timeout() {
            return Self::Lost("no answer in time".to_owned());
        }
        match io_error_kind(&error) {
            Some(io::ErrorKind::Interrupted) => Self::Interrupted,
            // This is how the TLS library reports a certificate that it does not trust.
            Some(io::ErrorKind::InvalidData) => Self::Tls(error.to_string()),
            _ if error.is_io_error() => Self::Lost(error.to_string()),
            _ => Self::Unexpected,
        }
    }
}

/// The kind of the `io::Error` that caused `error`, if one did.
fn io_error_kind(error: &RedisError) -> Option<io::ErrorKind> {
    // The redis crate has no method for this, so we dig out the cause ourselves. `downcast_ref`
    // turns a `dyn Error` back into its real type. We call it twice, because the redis crate wraps
    // the `io::Error` in an `Arc`.
    let wrapper: &Arc<dyn Error + Send + Sync> = error.source()?.downcast_ref()?;
    let cause: &io::Error = wrapper.downcast_ref()?;
    Some(cause.kind())
}

impl fmt::Debug for Pipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pipe").finish_non_exhaustive()
    }
}
