//! Stands between a learner's code and a server, so that a test can act between two commands.
//!
//! A race that is left to chance shows once in a thousand runs. Here the test chooses the moment.

use std::io::{self, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread;

use redis::{Cmd, Connection, FromRedisValue, Parser};

use super::server::{Server, connect};

#[expect(clippy::missing_panics_doc, reason = "a panic is how a test fails")]
impl Server {
    /// Runs `client`, and calls `before_each` before each of its commands reaches the server. If
    /// `before_each` returns `false`, the connection is cut there, as if the client had crashed.
    pub fn intercept(
        &self,
        before_each: impl FnMut() -> bool + Send,
        client: impl FnOnce(&mut Connection),
    ) {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a port is free");
        let address = listener.local_addr().expect("the listener has an address");
        thread::scope(|scope| {
            scope.spawn(|| forward(&listener, self.port, before_each));
            client(&mut connect(address.port()));
        });
    }

    /// Like [`intercept`](Self::intercept), but calls `action` only before the client's command
    /// number `point`. Returns whether the client sent that many commands. To try every moment, call
    /// this with 1, 2, 3 and so on, until it returns `false`.
    pub fn interrupt(
        &self,
        point: usize,
        mut action: impl FnMut() -> bool + Send,
        client: impl FnOnce(&mut Connection),
    ) -> bool {
        let mut commands = 0;
        let before_each = || {
            commands += 1;
            if commands == point { action() } else { true }
        };
        self.intercept(before_each, client);
        commands >= point
    }
}

/// Accepts one client, passes its commands to the server one at a time, and passes the replies back.
fn forward(
    listener: &TcpListener,
    server_port: u16,
    mut before_each: impl FnMut() -> bool,
) -> anyhow::Result<()> {
    let (client, _) = listener.accept()?;
    let mut server = TcpStream::connect(("127.0.0.1", server_port))?;
    let mut replies = server.try_clone()?;
    let mut reply_target = client.try_clone()?;
    thread::spawn(move || io::copy(&mut replies, &mut reply_target));

    let mut parser = Parser::new();
    while let Ok(command) = parser.parse_value(&client) {
        let words = Vec::<Vec<u8>>::from_redis_value(command)?;
        // The redis crate sends `CLIENT` commands by itself when it connects. They are not the
        // learner's commands, so `before_each` is not called for them.
        if words[0] != b"CLIENT" && !before_each() {
            break;
        }
        server.write_all(&Cmd::new().arg(words).get_packed_command())?;
    }
    // The server now closes its side too, which ends the thread that copies the replies.
    server.shutdown(Shutdown::Write)?;
    Ok(())
}
