//! A server of our own, which lives only as long as its handle.

mod builder;
mod certificates;
#[cfg(feature = "client")]
mod connected;
// Windows has no watchdog. There, Ctrl-C goes to every process of the console, including the
// server.
#[cfg(unix)]
mod watchdog;

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::ServerError;
pub use builder::{ServerBuilder, test_server};
pub use certificates::TestCertificates;
#[cfg(feature = "client")]
pub use connected::SentinelSet;

/// How long our own server may take to start or to answer. It is long, since the machine may be busy.
const PATIENCE: Duration = Duration::from_secs(60);

/// The pause between two checks, while we wait for a server.
const POLL: Duration = Duration::from_millis(5);

// The names of files in a server's folder.
const LOG: &str = "log";
const SOCKET: &str = "socket";

/// A `redis-server` or `valkey-server` (7.0 or later) that only this machine can reach.
/// It stops when it is dropped and, on Unix, even when this process is killed.
///
/// ```no_run
/// use redis::Commands;
///
/// let mut server = lesson_server::PrivateServer::start("redis-server")?;
/// let () = server.address().connect()?.set("loans", 3)?;
/// server.save_and_restart()?;
/// assert_eq!(server.address().connect()?.get("loans"), Ok(3));
/// # Ok::<(), lesson_server::ServerError>(())
/// ```
#[derive(Debug)]
pub struct PrivateServer {
    /// The command that started the server. It is kept so that the server can be restarted.
    command: Command,
    process: Child,
    /// The server's address, which is built when it is first asked for.
    #[cfg(feature = "client")]
    address: std::sync::OnceLock<crate::Address>,
    /// The time-out for connections to this server.
    #[cfg_attr(not(feature = "client"), expect(dead_code))]
    timeout: Duration,
    port: Option<u16>,
    bus_port: Option<u16>,
    #[cfg(unix)]
    watchdog: Child,
    folder: TempDir,
}

impl PrivateServer {
    /// The server's TCP port on 127.0.0.1, or `None` if it listens only on a Unix socket.
    pub fn port(&self) -> Option<u16> {
        self.port
    }

    /// The port on which the other nodes of a cluster talk to this server. `CLUSTER MEET` needs
    /// this port. It is `None` if the server is not a cluster node.
    pub fn bus_port(&self) -> Option<u16> {
        self.bus_port
    }

    /// The id of the server's process, which changes with each restart.
    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// The temporary folder that holds the server's log and its saved data.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Kills the server, as a crash would. It can be restarted.
    pub fn stop(&mut self) {
        // These fail only if the server has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }

    /// Kills the server and starts it again on the same address. It loads the data that it last
    /// saved.
    ///
    /// # Errors
    ///
    /// If it does not start, as when it cannot load its own file.
    pub fn restart(&mut self) -> Result<(), ServerError> {
        self.stop();
        self.process = spawn_with_log(&mut self.command, self.folder.path())
            .map_err(|error| self.start_error(error.to_string()))?;
        self.wait_until_ready()
    }

    /// Restarts the server with no data.
    ///
    /// # Errors
    ///
    /// If it does not start.
    pub fn restart_empty(&mut self) -> Result<(), ServerError> {
        self.stop();
        // Errors are ignored, since this file and this folder exist only if the server has saved
        // data.
        let _ = fs::remove_file(self.folder().join("dump.rdb"));
        let _ = fs::remove_dir_all(self.folder().join("appendonlydir"));
        self.restart()
    }

    /// Waits until the log says that the server, or the Sentinel, is ready.
    ///
    /// We read the log rather than try to connect. If another program had taken the port, a
    /// connection would succeed although our server had failed.
    fn wait_until_ready(&mut self) -> Result<(), ServerError> {
        self.wait_or_fail_with("it did not answer", |server| {
            let log = server.log().to_lowercase();
            Ok(log.contains("ready to accept connections") || log.contains("sentinel id is"))
        })
    }

    /// Calls `has_happened` repeatedly, until it returns true.
    ///
    /// If that takes longer than [`PATIENCE`], the wait fails with `timeout_reason` as its message.
    /// The wait also fails if the server's process ends.
    fn wait_or_fail_with(
        &mut self,
        timeout_reason: &str,
        has_happened: impl Fn(&Self) -> Result<bool, ServerError>,
    ) -> Result<(), ServerError> {
        let start = Instant::now();
        while !has_happened(self)? {
            // `try_wait` gives an exit status only if the process has ended.
            if let Ok(Some(status)) = self.process.try_wait() {
                return Err(self.start_error(format!("it ended ({status})")));
            }
            if start.elapsed() > PATIENCE {
                return Err(self.start_error(timeout_reason.to_owned()));
            }
            sleep(POLL);
        }
        Ok(())
    }

    /// Everything that the server has printed since it last started.
    fn log(&self) -> String {
        fs::read_to_string(self.folder().join(LOG)).unwrap_or_default()
    }

    /// Builds an error from `reason` and the last three lines of the log, which usually show the
    /// cause.
    fn start_error(&self, mut reason: String) -> ServerError {
        let log = self.log();
        let lines: Vec<&str> = log.lines().filter(|line| !line.is_empty()).collect();
        for line in &lines[lines.len().saturating_sub(3)..] {
            reason = format!("{reason}\n  {line}");
        }
        ServerError::Start {
            program: self.command.get_program().display().to_string(),
            reason,
        }
    }
}

impl Drop for PrivateServer {
    fn drop(&mut self) {
        self.stop();
        // `wait` closes the watchdog's input, which tells the watchdog to clean up and exit.
        #[cfg(unix)]
        let _ = self.watchdog.wait();
    }
}

/// Starts the program, and sends its output to a new log file in `folder`.
fn spawn_with_log(command: &mut Command, folder: &Path) -> io::Result<Child> {
    let log = File::create(folder.join(LOG))?;
    command
        .stdin(Stdio::null())
        .stderr(log.try_clone()?)
        .stdout(log)
        .spawn()
}
