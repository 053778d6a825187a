//! The service's log: a line with its time when something happens, and none when nothing does.

use std::collections::BTreeSet;
use std::io::{self, Write};

use clap::ValueEnum;
use lesson_io::thousands;
use serde_json::{Value, json};

use super::conditions::Condition;
use super::text::{self, Event, Tense};
use crate::{Name, Turn};

#[derive(Debug, Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Default)]
pub struct Log {
    pub format: Format,
    /// The event and subject of each condition that held after the last turn.
    pub known: BTreeSet<(&'static str, String)>,
}

impl Log {
    /// Writes one line. `details` is a JSON object with the message's figures.
    pub fn event(&self, event: &str, message: &str, mut details: Value) -> io::Result<()> {
        let time = format!("{:.0}", jiff::Timestamp::now());
        match self.format {
            Format::Text => writeln!(io::stdout(), "{time} {event}: {message}"),
            Format::Json => {
                details["time"] = time.into();
                details["event"] = event.into();
                details["message"] = message.into();
                writeln!(io::stdout(), "{details}")
            }
        }
    }

    /// Writes one line about a stream.
    pub fn stream_event(&self, key: &Name, mut event: Event) -> io::Result<()> {
        event.details["stream"] = json!(key);
        let message = format!("{key}: {}", event.message);
        self.event(event.name, &message, event.details)
    }

    /// Logs the conditions that did not hold at the last call.
    pub fn conditions(&mut self, conditions: Vec<Condition>) -> io::Result<()> {
        let known_before = std::mem::take(&mut self.known);
        for condition in conditions {
            let identity = (condition.event, condition.subject);
            if !known_before.contains(&identity) {
                self.event(condition.event, &condition.message, json!({}))?;
            }
            self.known.insert(identity);
        }
        Ok(())
    }

    /// Writes a line for each thing that a limit did, and one for all that was removed.
    pub fn changes(&self, turn: &Turn, tense: Tense) -> io::Result<()> {
        let mut removed = 0;
        let mut changed = Vec::new();
        for (key, trimmed) in &turn.streams {
            for event in text::events(trimmed, tense) {
                self.stream_event(key, event)?;
            }
            if trimmed.removed > 0 {
                removed += trimmed.removed;
                changed.push(key);
            }
        }

        let streams = match changed[..] {
            [] => return Ok(()),
            [key] => format!("`{key}`"),
            _ => format!("{} streams", thousands(changed.len())),
        };
        let message = format!("{} from {streams}", text::removed(removed, tense));
        let details = json!({ "removed": removed, "streams": changed.len() });
        self.event("trimmed", &message, details)
    }
}
