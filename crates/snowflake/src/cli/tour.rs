//! What the program prints with no arguments: one id taken apart, and three in order.
//!
//! It is written as F# Interactive would show it, to be compared line by line with the
//! output of `EchoMQ`'s own implementation.

use std::io::Write;

use anyhow::Result;
use jiff::Timestamp;
use snowflake::{Layout, Parts, Snowflake};

const LAYOUT: Layout = Layout::ECHOMQ;
const NOON: Parts = Parts {
    timestamp_ms: 1_717_243_200_000,
    node: 7,
    sequence: 0,
};

/// Writes the lesson's output.
pub fn write(out: &mut impl Write) -> Result<()> {
    // Compose an id, and read each field back.
    let id = LAYOUT.compose(NOON)?;
    let ms = LAYOUT.timestamp_ms(id);
    let node = LAYOUT.node(id);
    let sequence = LAYOUT.sequence(id);

    let time = Timestamp::from_millisecond(ms.try_into()?)?;
    writeln!(
        out,
        "let id = {call}\n\
         // val id : int64 = {id}L\n\
         Snowflake.timestamp id     // val it : int64 = {ms}L\n\
         Snowflake.node id          // val it : int64 = {node}L\n\
         Snowflake.seq id           // val it : int64 = {sequence}L\n\
         Snowflake.at id            // val it : DateTimeOffset = {day_first}\n\
         \n\
         timestamp · (id >>> {shift}) + Epoch = {ms} ms = {year_first}\n",
        call = compose_call(NOON),
        day_first = time.strftime("%d/%m/%Y %T %:z"),
        shift = LAYOUT.time_field().shift(),
        year_first = time.strftime("%F %T UTC"),
    )?;

    // Adding 1 to the sequence gives a larger id, and adding 1 ms to the time an even larger one.
    let mut next_sequence = NOON;
    next_sequence.sequence += 1;
    let mut next_ms = NOON;
    next_ms.timestamp_ms += 1;

    let a = compose_and_write(out, "a", NOON)?;
    let b = compose_and_write(out, "b", next_sequence)?;
    let c = compose_and_write(out, "c", next_ms)?;
    writeln!(
        out,
        "a < b && b < c    // val it : bool = {}",
        a < b && b < c
    )?;
    Ok(())
}

/// Composes an id, writes the line of F# that would give it this `name`, and returns the id.
fn compose_and_write(out: &mut impl Write, name: &str, parts: Parts) -> Result<Snowflake> {
    let id = LAYOUT.compose(parts)?;
    writeln!(out, "let {name} = {}  // {id}L", compose_call(parts))?;
    Ok(id)
}

/// The F# call that composes these parts, as text. In F#, a 64-bit integer ends in `L`.
fn compose_call(parts: Parts) -> String {
    format!(
        "Snowflake.compose {}L {}L {}L",
        parts.timestamp_ms, parts.node, parts.sequence
    )
}
