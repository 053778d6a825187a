//! A server for a test.

use std::ops::RangeInclusive;
use std::sync::Mutex;
use std::time::Duration;

use lesson_server::{PrivateServer, test_server};
use redis::{Client, Cmd, Connection, FromRedisValue, RedisResult};

use super::fail;

/// The server that a test works on: Redis, Valkey or the learner's own.
///
/// ```no_run
/// let server = exercises::check::Server::start();
/// server.case("three jobs", 3);
/// server.send("XTRIM jobs MAXLEN 1");
/// assert_eq!(server.query::<u64>("XLEN jobs"), 1);
/// ```
#[expect(missing_debug_implementations, reason = "a connection has none")]
pub struct Server {
    /// Its port on the loopback address.
    pub port: u16,
    /// The test's own connection. The learner's code gets another.
    connection: Mutex<Connection>,
    /// The process of Redis or Valkey, which stops when this is dropped.
    process: Option<PrivateServer>,
}

#[expect(clippy::missing_panics_doc, reason = "a panic is how a test fails")]
impl Server {
    /// A `MAXLEN` that no test's stream reaches.
    pub const NO_MAXLEN: usize = 1_000_000;

    /// Starts the program that `STREAM_SERVER` names.
    pub fn start() -> Self {
        let process = test_server().tcp().start().expect("the server starts");
        let mut server = Self::at(process.port().expect("it listens on a port"));
        server.process = Some(process);
        server
    }

    /// The server that is already listening on this port.
    pub fn at(port: u16) -> Self {
        Self {
            port,
            connection: Mutex::new(connect(port)),
            process: None,
        }
    }

    /// Opens a new connection.
    pub fn connect(&self) -> Connection {
        connect(self.port)
    }

    /// Starts a case on an empty server, and adds the entries `1-0`, `2-0` and so on to `jobs`.
    pub fn case(&self, name: &str, jobs: usize) {
        super::case(name);
        self.send_quietly("FLUSHALL");
        match jobs {
            0 => return println!("(the server is empty)"),
            1 => println!("XADD jobs 1-0 n 1"),
            _ => println!("XADD jobs 1-0 n 1, and so on up to {jobs}-0"),
        }
        self.add_jobs(1..=jobs, Self::NO_MAXLEN);
    }

    /// Starts a case in which `consumer`, of the group `mail`, has read `count` of the jobs.
    pub fn case_after_reading(&self, name: &str, jobs: usize, consumer: &str, count: usize) {
        self.case(name, jobs);
        self.send("XGROUP CREATE jobs mail 0");
        self.send(&format!(
            "XREADGROUP GROUP mail {consumer} COUNT {count} STREAMS jobs >"
        ));
    }

    /// Adds an entry to `jobs` for each number. Entry number 5 has the id `5-0` and the field `n 5`.
    pub fn add_jobs(&self, numbers: RangeInclusive<usize>, maxlen: usize) {
        let mut commands = redis::pipe();
        for number in numbers {
            commands.add_command(command(&format!(
                "XADD jobs MAXLEN {maxlen} {number}-0 n {number}"
            )));
        }
        unwrap(commands.exec(&mut *self.connection.lock().unwrap()));
    }

    /// Prints a command, and sends it.
    pub fn send(&self, words: &str) {
        println!("{words}");
        self.send_quietly(words);
    }

    /// Sends a command without printing it.
    pub fn send_quietly(&self, words: &str) {
        self.query::<()>(words);
    }

    /// Sends a command without printing it, and returns the reply.
    pub fn query<T: FromRedisValue>(&self, words: &str) -> T {
        unwrap(command(words).query(&mut *self.connection.lock().unwrap()))
    }

    /// The fields of each entry of a stream, as they would be typed, such as `n 1`.
    pub fn contents(&self, key: &str) -> Vec<String> {
        let entries: Vec<(String, Vec<String>)> = self.query(&format!("XRANGE {key} - +"));
        entries.iter().map(|(_, fields)| fields.join(" ")).collect()
    }
}

/// Opens a connection with a time-out, so that a command which blocks for ever fails the test.
pub(super) fn connect(port: u16) -> Connection {
    let client = unwrap(Client::open(("127.0.0.1", port)));
    let connection = unwrap(client.get_connection());
    unwrap(connection.set_read_timeout(Some(Duration::from_secs(10))));
    connection
}

/// Makes a command from words that have spaces between them.
pub(super) fn command(words: &str) -> Cmd {
    let mut command = Cmd::new();
    for word in words.split(' ') {
        command.arg(word);
    }
    command
}

/// Like `Result::unwrap`, but an error is printed in the server's own words.
pub fn unwrap<T>(result: RedisResult<T>) -> T {
    result.unwrap_or_else(|error| fail(&format!("error     {error}")))
}
