//! The insta snapshots in `lessons/snapshots/`: one for each command that a page shows.

use anyhow::{Context, Result, anyhow};

use crate::checkout::Checkout;

/// Where the snapshots are kept.
pub const FOLDER: &str = "lessons/snapshots";

/// A command and what it printed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Snapshot {
    /// The command, on one line.
    pub command: String,
    /// Its standard output, then its standard error.
    pub output: String,
}

impl Snapshot {
    /// The file that holds the snapshot called `name`.
    pub fn file(name: &str) -> String {
        format!("{FOLDER}/{name}.snap")
    }

    /// Reads the snapshot called `name`.
    pub fn read(checkout: &Checkout, name: &str) -> Result<Self> {
        let file = Self::file(name);
        let text = checkout.read(&file)?;
        // insta trims blank space from the end of the output, so take that part from the file.
        let (_, output) = text
            .split_once("\n---\n")
            .with_context(|| format!("{file} has no header"))?;
        let snapshot = insta::Snapshot::from_file(&checkout.path(&file))
            .map_err(|error| anyhow!("{file} is not an insta snapshot: {error}"))?;
        let command = snapshot.metadata().expression();
        Ok(Self {
            command: command
                .with_context(|| format!("{file} names no command"))?
                .to_owned(),
            output: output.to_owned(),
        })
    }

    /// The text of the snapshot's file.
    pub fn to_text(&self) -> String {
        // A JSON string is also a YAML string.
        let command = serde_json::Value::from(self.command.as_str());
        format!("---\nexpression: {command}\n---\n{}", self.output)
    }
}
