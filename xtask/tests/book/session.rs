//! Starts a browser, and talks to it in [WebDriver BiDi](https://w3c.github.io/webdriver-bidi/):
//! JSON over a WebSocket.

use std::io::{self, BufRead, BufReader};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::{Message, WebSocket};

/// How long anything may take, on a machine that is busy with other work.
pub const PATIENCE: Duration = Duration::from_secs(60);

const CHROMIUM_FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

/// Firefox turns off most of its own traffic when it is driven. These see to the rest.
const FIREFOX_SETTINGS: &str = r#"
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
"#;

#[derive(Debug, Clone, Copy)]
pub enum Engine {
    Chromium,
    Firefox,
}

impl Engine {
    /// The program to start, and the words after which it prints its port.
    fn program(self, profile: &Path) -> (Command, &'static str) {
        match self {
            Self::Chromium => {
                let mut driver = Command::new("chromedriver");
                driver.arg("--port=0").env("TMPDIR", profile);
                (driver, "successfully on port ")
            }
            Self::Firefox => {
                fs::write(profile.join("user.js"), FIREFOX_SETTINGS).unwrap();
                let mut firefox = Command::new("firefox");
                firefox.args(["--headless", "--remote-debugging-port=0", "--profile"]);
                firefox.arg(profile).arg("about:blank");
                (firefox, "listening on ws://127.0.0.1:")
            }
        }
    }
}

/// A running browser, which is closed when this is dropped.
pub struct Session {
    socket: WebSocket<TcpStream>,
    calls: u64,
    errors: Vec<String>,
    pages_loaded: u64,
    program: Child,
    _profile: TempDir,
}

impl Session {
    pub fn start(engine: Engine) -> Self {
        let profile = TempDir::new().unwrap();
        let (mut command, before_port) = engine.program(profile.path());
        let (output, writer) = io::pipe().unwrap();
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        let program = command.spawn();
        let program = program.unwrap_or_else(|error| panic!("{command:?}: {error}"));
        // It holds the pipe open, and would hide the end of a program that failed.
        drop(command);

        let mut lines = BufReader::new(output).lines().map_while(Result::ok);
        let port = lines.find_map(|line| Some(line.split_once(before_port)?.1.replace('.', "")));
        let address = format!("127.0.0.1:{}", port.expect("the browser should start"));
        // A full pipe would stall the browser.
        thread::spawn(|| lines.count());

        let stream = TcpStream::connect(&address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let (socket, _) = tungstenite::client(format!("ws://{address}/session"), stream).unwrap();
        let mut session = Self {
            socket,
            calls: 0,
            errors: Vec::new(),
            pages_loaded: 0,
            program,
            _profile: profile,
        };

        let mut flags = Vec::from(CHROMIUM_FLAGS);
        // Chromium's sandbox refuses to start as root.
        let user = Command::new("id").arg("-u").output();
        if user.is_ok_and(|user| user.stdout == b"0\n") {
            flags.push("--no-sandbox");
        }
        let wanted = json!({ "alwaysMatch": { "goog:chromeOptions": { "args": flags } } });
        session.call("session.new", &json!({ "capabilities": wanted }));
        session.call(
            "session.subscribe",
            &json!({ "events": ["log", "browsingContext.load"] }),
        );
        session
    }

    /// Sends a command, and gives its result.
    #[track_caller]
    pub fn call(&mut self, method: &str, parameters: &Value) -> Value {
        let mut answer = self.try_call(method, parameters).unwrap();
        assert_eq!(answer["type"], "success", "{method} {parameters}: {answer}");
        answer["result"].take()
    }

    /// Sends a command, and gives its whole answer, which may be an error.
    pub fn try_call(&mut self, method: &str, parameters: &Value) -> anyhow::Result<Value> {
        self.calls += 1;
        let command = json!({ "id": self.calls, "method": method, "params": parameters });
        self.socket.send(Message::text(command.to_string()))?;
        loop {
            let message = self.receive()?;
            if message["id"] == self.calls {
                return Ok(message);
            }
        }
    }

    /// Reads the next answer or event.
    fn receive(&mut self) -> anyhow::Result<Value> {
        let message: Value = serde_json::from_slice(&self.socket.read()?.into_data())?;
        if message["method"] == "browsingContext.load" {
            self.pages_loaded += 1;
        } else if message["params"]["level"] == "error" {
            self.errors.push(message["params"]["text"].to_string());
        }
        Ok(message)
    }

    pub fn pages_loaded(&self) -> u64 {
        self.pages_loaded
    }

    /// Waits until `count` pages have loaded in all.
    pub fn wait_for_page(&mut self, count: u64) {
        while self.pages_loaded < count {
            self.receive().expect("a page should load");
        }
    }

    /// The errors that pages have thrown or logged.
    pub fn errors(&self) -> &[String] {
        &self.errors
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // ChromeDriver ends its browser when the session ends. Killing the driver alone would leave
        // the browser running.
        _ = self.try_call("session.end", &json!({}));
        _ = self.program.kill().and_then(|()| self.program.wait());
    }
}
