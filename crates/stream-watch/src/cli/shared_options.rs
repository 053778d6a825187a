//! The options that the subcommands share.

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::Args;
use lesson_io::parse_duration;
use lesson_server::cli::ServerArgs;

use crate::time::DAY;
use crate::{CheckOptions, Declared, Ignored, Keys, Name, Pattern};

// The server, and the streams on it. A doc comment here would replace each subcommand's help.
#[derive(Debug, Args)]
#[command(mut_arg("url", |url| url.default_value("redis://127.0.0.1:6379")))]
pub struct Target {
    #[command(flatten)]
    pub server: ServerArgs,

    /// A stream, or a pattern such as 'orders:*'; repeat it for more [default: every stream]
    #[arg(long)]
    key: Vec<OsString>,

    /// Leave out this stream, or those that match this pattern; repeat it for more
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<OsString>,
}

impl Target {
    pub fn keys(&self) -> Keys {
        let name = |text: &OsString| Name::from_shown(text.as_encoded_bytes());
        let pattern = |text: &OsString| Pattern::new(text.as_encoded_bytes());
        Keys::new(self.key.iter().map(name)).excluding(self.exclude.iter().map(pattern))
    }
}

// What the user tells a check, so that it can judge what it sees.
#[derive(Debug, Args)]
pub struct Expectations {
    /// How streams are trimmed: length:N, duration:60m, safe, safe:N or none; repeat it for more
    #[arg(long, value_name = "[PATTERN=]POLICY")]
    policy: Vec<Declared>,

    /// Accept a warning, such as stuck, for some streams or for all; repeat it for more
    #[arg(long, value_name = "PROBLEM[=PATTERN]")]
    ignore: Vec<Ignored>,

    /// How long an entry may stay pending, or wait while no consumer is given one
    #[arg(long, value_name = "TIME", value_parser = time, default_value = "5m")]
    warn_after: Duration,
}

impl Expectations {
    pub fn options(&self) -> CheckOptions {
        CheckOptions {
            policies: self.policy.clone(),
            ignored: self.ignore.clone(),
            warn_after: self.warn_after,
            trimmer: None,
        }
    }
}

#[derive(Debug, Clone, Copy, Args)]
pub struct Schedule {
    /// Repeat at this interval, such as 10s
    #[arg(long, value_name = "TIME", value_parser = interval)]
    pub every: Option<Duration>,

    /// Stop repeating after so long
    #[arg(long = "for", value_name = "TIME", value_parser = time, requires = "every")]
    pub until: Option<Duration>,
}

/// Reads a length of time. A far longer one would overflow when it is added to the clock.
pub fn time(text: &str) -> anyhow::Result<Duration> {
    let time = parse_duration(text)?;
    ensure!(time <= 3_660 * DAY, "expected at most ten years");
    Ok(time)
}

/// Reads the time between two turns.
pub fn interval(text: &str) -> anyhow::Result<Duration> {
    let time = time(text)?;
    ensure!(time >= Duration::from_millis(10), "expected at least 10ms");
    Ok(time)
}

/// Reads where to listen: `9877`, `:9877` or `0.0.0.0:9877`. A port alone is on the loopback address.
pub fn socket(text: &str) -> anyhow::Result<SocketAddr> {
    let text = text.trim();
    if let Ok(port) = text.trim_start_matches(':').parse::<u16>() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let mut found = text.to_socket_addrs().unwrap_or_default();
    found
        .next()
        .context("expected a port, or a host and a port as in 0.0.0.0:9877")
}
