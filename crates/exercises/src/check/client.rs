//! Clients that send any bytes to a learner's server, and play the recordings of a real one.

use std::collections::HashMap;
use std::io::{self, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use redis::{Parser, Value};

use super::server::command;
use super::{case, compare};

/// Any number of connections to one server. Each has a name, and is opened when it is first used.
///
/// ```no_run
/// let server = exercises::check::Server::start();
/// let mut clients = exercises::check::Clients::new(server.port);
/// assert_eq!(clients.act("A sends PING; XLEN jobs"), "PONG");
/// assert_eq!(clients.act("A reads"), "0");
/// ```
#[expect(missing_debug_implementations, reason = "a parser has none")]
pub struct Clients {
    port: u16,
    connections: HashMap<String, (TcpStream, Parser)>,
}

#[expect(clippy::missing_panics_doc, reason = "a panic is how a test fails")]
impl Clients {
    /// Clients of the server on this port of the loopback address.
    pub fn new(port: u16) -> Self {
        Self {
            port,
            connections: HashMap::new(),
        }
    }

    /// Prints a line such as `A sends PING`, and does what it says. `connections.txt` lists what a
    /// client can do. Returns the client's next reply as [`show`] writes it, or else `no reply` or
    /// `closed`.
    pub fn act(&mut self, line: &str) -> String {
        // `:.120` prints only the start of a long line.
        println!("{line:.120}");
        let (name, action) = line.split_once(' ').expect("the line names a client");
        let (socket, parser) = self.connections.entry(name.into()).or_insert_with(|| {
            let socket = TcpStream::connect(("127.0.0.1", self.port)).expect("the server listens");
            _ = socket.set_read_timeout(Some(Duration::from_secs(5)));
            (socket, Parser::new())
        });

        let mut bytes = Vec::new();
        if let Some(commands) = action.strip_prefix("sends ") {
            for words in commands.split("; ") {
                command(words).write_packed_command(&mut bytes);
            }
        } else if let Some(text) = action.strip_prefix("writes ") {
            bytes = text.replace(r"\r\n", "\r\n").into_bytes();
        } else if action == "closes" {
            _ = socket.shutdown(Shutdown::Write);
        }
        // If the server has closed the connection, the read will show that.
        _ = socket.write_all(&bytes);

        match parser.parse_value(socket) {
            Ok(reply) => show(&reply),
            Err(error) if error.is_timeout() => "no reply".to_owned(),
            Err(error) if error.is_io_error() => "closed".to_owned(),
            Err(error) => error.to_string(),
        }
    }

    /// Sends a command from the client `A`, and returns its reply.
    pub fn ask(&mut self, command: &str) -> String {
        self.act(&format!("A sends {command}"))
    }
}

/// Runs a learner's server on a thread until the test ends, and returns its port.
///
/// # Panics
///
/// If no port is free.
pub fn start_server(serve_on: fn(TcpListener) -> io::Result<()>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port is free");
    let port = listener.local_addr().expect("it has an address").port();
    thread::spawn(move || serve_on(listener));
    port
}

/// Writes a reply on one line, such as `[['1-0', ['n', '1']]]`. For an error it shows only the
/// code, since servers word their messages differently.
pub fn show(reply: &Value) -> String {
    match reply {
        Value::Okay => "OK".to_owned(),
        Value::SimpleString(word) => word.clone(),
        Value::ServerError(error) => format!("error {}", error.code()),
        Value::Int(number) => number.to_string(),
        Value::BulkString(bytes) => format!("'{}'", String::from_utf8_lossy(bytes)),
        Value::Array(items) => {
            let items: Vec<String> = items.iter().map(show).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Nil => "nil".to_owned(),
        other => format!("{other:?}"),
    }
}

/// Plays every case of a file in `checks/recordings`. `start` makes an empty server for each case,
/// and `ask` gives that server's reply to a line, as [`show`] writes it.
pub fn play_recording<S>(text: &str, start: impl Fn() -> S, ask: impl Fn(&mut S, &str) -> String) {
    // The text before the first case explains the format.
    for section in text.split("\n## ").skip(1) {
        let (name, lines) = section.split_once('\n').unwrap_or_default();
        case(name.trim());
        let mut server = start();
        // A recorded line looks like `XLEN jobs => 0`. Any line without the arrow is skipped.
        for (request, expected) in lines.lines().filter_map(|line| line.split_once(" => ")) {
            let reply = ask(&mut server, request);
            if !fits(&reply, expected) {
                // The two differ, so this prints both and fails the test.
                compare(reply, expected);
            }
        }
    }
}

/// Whether `text` is like `pattern`, in which each `…` stands for any text.
fn fits(text: &str, pattern: &str) -> bool {
    let Some((start, rest_of_pattern)) = pattern.split_once('…') else {
        return text == pattern;
    };
    let Some(rest) = text.strip_prefix(start) else {
        return false;
    };
    // The `…` may stand for any number of bytes, so try each number in turn.
    // `get` gives `None` in the middle of a character.
    (0..=rest.len())
        .filter_map(|skipped| rest.get(skipped..))
        .any(|ending| fits(ending, rest_of_pattern))
}
