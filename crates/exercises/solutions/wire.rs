//! The closing project's first part: RESP, the language of a Redis connection.
//!
//! A client sends `XLEN jobs` as the bytes `*2\r\n$4\r\nXLEN\r\n$4\r\njobs\r\n`.

#![allow(dead_code, reason = "only the server makes every kind of reply")]

use std::io::{self, Write};

use bytes::{Buf, BytesMut};

/// The limits on a command. Without them, one client could make the server fill its memory.
const MAX_WORDS: usize = 1024;
const MAX_WORD_BYTES: usize = 64 * 1024;
/// The longest line that gives a length, such as `$4\r\n`.
const MAX_LINE_BYTES: usize = 16;

/// The words of a command. Each is any bytes.
pub type Command = Vec<Vec<u8>>;

/// Why the input does not start with a command.
#[derive(Debug, PartialEq, Eq)]
pub enum ParseError {
    /// More bytes may complete it.
    Incomplete,
    /// No further bytes can make it a command, for this reason.
    Invalid(&'static str),
}

/// Takes a line such as `$4\r\n` from the front of `bytes`, and returns its number. The line must
/// start with `marker`, and the number must be at most `max`.
fn take_length(bytes: &mut &[u8], marker: u8, max: usize) -> Result<usize, ParseError> {
    // We look for the line's end only within the longest line that is allowed.
    let start = &bytes[..bytes.len().min(MAX_LINE_BYTES)];
    let Some(&first) = start.first() else {
        return Err(ParseError::Incomplete);
    };
    if first != marker {
        return Err(ParseError::Invalid("a line has the wrong first byte"));
    }
    let end = match start.windows(2).position(|pair| pair == b"\r\n") {
        Some(end) => end,
        None if start.len() < MAX_LINE_BYTES => return Err(ParseError::Incomplete),
        None => return Err(ParseError::Invalid("a line is too long")),
    };
    match String::from_utf8_lossy(&start[1..end]).parse() {
        Ok(length) if length <= max => {
            // Skip the line and the two bytes of its line ending.
            bytes.advance(end + 2);
            Ok(length)
        }
        _ => Err(ParseError::Invalid("a length is too large, or no number")),
    }
}

/// Takes one whole command from the front of `input`, and leaves the rest there. If it gives an
/// error, it takes nothing.
pub fn take_command(input: &mut BytesMut) -> Result<Command, ParseError> {
    // We move along a slice, and leave `input` alone until we know that the command is whole.
    let mut rest = &input[..];
    let mut words = Vec::new();
    for _ in 0..take_length(&mut rest, b'*', MAX_WORDS)? {
        // A word may itself hold `\r\n`, so only its length says where it ends.
        let length = take_length(&mut rest, b'$', MAX_WORD_BYTES)?;
        // The word is followed by the two bytes `\r\n`.
        if rest.len() < length + 2 {
            return Err(ParseError::Incomplete);
        }
        if !rest[length..].starts_with(b"\r\n") {
            return Err(ParseError::Invalid("a word is longer than its length"));
        }
        words.push(&rest[..length]);
        rest.advance(length + 2);
    }
    let command = words.into_iter().map(Vec::from).collect();
    input.advance(input.len() - rest.len());
    Ok(command)
}

/// A server's answer to a command.
#[derive(Debug)]
pub enum Reply {
    /// A short word of the server's own, such as `OK`.
    Status(&'static str),
    /// A code such as `ERR`, and a message, on one line.
    Error(String),
    Integer(i64),
    /// Any text.
    Bulk(String),
    Nil,
    Array(Vec<Reply>),
}

impl Reply {
    /// Writes the reply as RESP.
    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Status(word) => write!(output, "+{word}\r\n"),
            Self::Error(message) => write!(output, "-{message}\r\n"),
            Self::Integer(number) => write!(output, ":{number}\r\n"),
            Self::Bulk(text) => write!(output, "${}\r\n{text}\r\n", text.len()),
            Self::Nil => write!(output, "$-1\r\n"),
            Self::Array(items) => {
                write!(output, "*{}\r\n", items.len())?;
                for item in items {
                    item.write(output)?;
                }
                Ok(())
            }
        }
    }
}

/// Gives your parser a command and a half. This function is yours to play with.
fn main() {
    let mut input = BytesMut::from("*1\r\n$4\r\nPING\r\n*1\r\n$4\r\nPI");
    println!("{:?}", take_command(&mut input));
    println!("{:?}, with {input:?} left", take_command(&mut input));
}

#[cfg(test)]
#[path = "../checks/wire.rs"]
mod checks;
