//! The closing project's third part: a server, on which many connections share the streams.
//!
//! Each connection is a task. It reads commands, carries each out under one lock, and writes the
//! replies. No task ever waits while it holds that lock.

#[path = "store.rs"]
pub mod store;

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;
use std::{future, io};

use bytes::BytesMut;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::time;

use store::commands::{GroupRead, Outcome, Store};
use store::wire::{Command, ParseError, Reply, take_command};

/// The server has no passwords, so it listens only on this machine's loopback address.
pub const ADDRESS: &str = "127.0.0.1:6391";

/// How much a connection reads at a time, and how much of its replies it lets pile up.
const BUFFER_BYTES: usize = 16 * 1024;

/// What all the connections share.
#[derive(Default)]
struct Shared {
    /// This is the standard library's mutex, not Tokio's, since it is never held across an `await`.
    store: Mutex<Store>,
    /// Wakes the connections that are waiting for an entry.
    entry_added: Notify,
}

impl Shared {
    /// Locks the store, until the result is dropped.
    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().expect("no command has panicked")
    }
}

/// Accepts connections for ever, and serves each in a task of its own.
async fn serve(listener: TcpListener) {
    let shared = Arc::new(Shared::default());
    loop {
        match listener.accept().await {
            Ok((socket, _address)) => {
                let connection = Connection::new(socket, Arc::clone(&shared));
                // An error ends this one task, and concerns only its own client.
                tokio::spawn(connection.run());
            }
            Err(error) => {
                // Most likely too many sockets are open, so we give some of them time to close.
                eprintln!("cannot accept a connection: {error}");
                time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

/// One client.
struct Connection {
    socket: TcpStream,
    shared: Arc<Shared>,
    /// Bytes that have arrived, and have not been taken as a command yet.
    input: BytesMut,
    /// Replies that have not been sent yet.
    output: Vec<u8>,
}

impl Connection {
    fn new(socket: TcpStream, shared: Arc<Shared>) -> Self {
        // TCP normally delays small writes in order to combine them. We combine replies ourselves,
        // in `output`, so we turn that delay off.
        _ = socket.set_nodelay(true);
        Self {
            socket,
            shared,
            input: BytesMut::new(),
            output: Vec::new(),
        }
    }

    /// Waits for more bytes, and adds them to `input`. Returns 0 if the client has closed.
    async fn fill(&mut self) -> io::Result<usize> {
        self.input.reserve(BUFFER_BYTES);
        self.socket.read_buf(&mut self.input).await
    }

    /// Sends all of `output`. This waits for as long as the client does not read.
    async fn flush(&mut self) -> io::Result<()> {
        self.socket.write_all(&self.output).await?;
        self.output.clear();
        Ok(())
    }

    /// Answers the client's commands in order, until it closes or sends something that is not RESP.
    async fn run(mut self) -> io::Result<()> {
        loop {
            match take_command(&mut self.input) {
                Ok(command) => {
                    let reply = self.execute(command).await?;
                    reply.write(&mut self.output)?;
                    // A client may keep sending commands without reading the replies. `flush` waits
                    // until that client reads, so its replies cannot fill our memory.
                    if self.output.len() >= BUFFER_BYTES {
                        self.flush().await?;
                    }
                }
                Err(ParseError::Incomplete) => {
                    // Every whole command has its reply now, so one write can send them all.
                    self.flush().await?;
                    if self.fill().await? == 0 {
                        return Ok(());
                    }
                }
                Err(ParseError::Invalid(reason)) => {
                    // We cannot tell where the next command starts, so the connection must end.
                    Reply::Error(format!("ERR Protocol error: {reason}"))
                        .write(&mut self.output)?;
                    return self.flush().await;
                }
            }
        }
    }

    /// Carries out one command, and returns its reply.
    async fn execute(&mut self, command: Command) -> io::Result<Reply> {
        // The lock is released at the end of this statement, before anything below can wait.
        let outcome = self.shared.store().execute(command);
        match outcome {
            Outcome::Done(reply) => Ok(reply),
            Outcome::Added(reply) => {
                self.shared.entry_added.notify_waiters();
                Ok(reply)
            }
            Outcome::Blocked(read) => self.block(&read).await,
        }
    }

    /// Waits until the read finds entries, or gives `Reply::Nil` when its time is up. It is an error
    /// if the client leaves meanwhile.
    async fn block(&mut self, read: &GroupRead) -> io::Result<Reply> {
        // The client may be waiting for the replies to its earlier commands.
        self.flush().await?;
        let shared = &self.shared;
        // `entries` is a future. It does nothing until `select!` waits for it below.
        let entries = wait_until(&shared.entry_added, || shared.store().try_read(read));
        tokio::select! {
            // `biased` looks at the socket first, so that a client that has left takes no entry.
            biased;
            () = closed(&self.socket) => Err(io::ErrorKind::ConnectionAborted.into()),
            reply = time::timeout(read.timeout, entries) => Ok(reply.unwrap_or(Reply::Nil)),
        }
    }
}

/// Calls `look` at once, and again whenever `changed` wakes its waiters, until it finds something.
async fn wait_until<T>(changed: &Notify, mut look: impl FnMut() -> Option<T>) -> T {
    loop {
        // `notify_waiters` wakes only the futures that already exist. We make ours before we look,
        // so that a change just after the look still wakes us.
        let notified = changed.notified();
        if let Some(found) = look() {
            return found;
        }
        notified.await;
    }
}

/// Ends when the client closes the connection. If the client sends more instead, this never ends,
/// and the bytes stay in the socket for the next read.
async fn closed(socket: &TcpStream) {
    // `peek` gives 1 if a byte has arrived, and 0 if the client has closed.
    if let Ok(1) = socket.peek(&mut [0]).await {
        future::pending::<()>().await;
    }
}

/// Starts Tokio, and serves the connections of this listener for ever.
#[tokio::main]
pub async fn serve_on(listener: std::net::TcpListener) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    serve(TcpListener::from_std(listener)?).await;
    Ok(())
}

/// Listens on `ADDRESS`, and serves for ever.
pub fn main() -> io::Result<()> {
    let listener = std::net::TcpListener::bind(ADDRESS)?;
    println!("listening on {ADDRESS}");
    serve_on(listener)
}

#[cfg(test)]
#[path = "../checks/server.rs"]
mod checks;
