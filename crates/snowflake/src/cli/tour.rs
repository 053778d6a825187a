//! What the program prints with no arguments: one id taken apart, and three in order.
//!
//! It is written as F# Interactive would show it, to be compared line by line with the
//! output of `EchoMQ`'s own implementation.

use std::io::Write;

use anyhow::{Context, Result};
use jiff::Timestamp;
use snowflake::{Layout, Parts};

const LAYOUT: Layout = Layout::ECHOMQ;
const NOON: Parts = Parts {
    timestamp_ms: 1_717_243_200_000,
    node: 7,
    sequence: 0,
};

pub fn write(out: &mut impl Write) -> Result<()> {
    round_trip(out)?;
    writeln!(out)?;
    order(out)
}

fn round_trip(out: &mut impl Write) -> Result<()> {
    let id = LAYOUT.compose(NOON)?;
    writeln!(out, "let id = {}", call(NOON))?;
    writeln!(out, "// val id : int64 = {id}L")?;

    let ms = LAYOUT.timestamp_ms(id);
    let at = Timestamp::from_millisecond(ms.try_into()?)?;
    let day_first = at.strftime("%d/%m/%Y %T %:z");
    for (accessor, value) in [
        ("timestamp", format!("int64 = {ms}L")),
        ("node", format!("int64 = {}L", LAYOUT.node(id))),
        ("seq", format!("int64 = {}L", LAYOUT.sequence(id))),
        ("at", format!("DateTimeOffset = {day_first}")),
    ] {
        let expression = format!("Snowflake.{accessor} id");
        writeln!(out, "{expression:<27}// val it : {value}")?;
    }

    let shift = LAYOUT.fields().next().context("no time field")?.shift();
    let utc = at.strftime("%F %T UTC");
    writeln!(
        out,
        "\ntimestamp · (id >>> {shift}) + Epoch = {ms} ms = {utc}"
    )?;
    Ok(())
}

fn order(out: &mut impl Write) -> Result<()> {
    let mut bind = |name: &str, later_ms: u64, sequence: u64| -> Result<_> {
        let timestamp_ms = NOON.timestamp_ms + later_ms;
        let parts = Parts {
            timestamp_ms,
            sequence,
            ..NOON
        };
        let id = LAYOUT.compose(parts)?;
        writeln!(out, "let {name} = {}  // {id}L", call(parts))?;
        Ok(id)
    };
    let (a, b, c) = (bind("a", 0, 0)?, bind("b", 0, 1)?, bind("c", 1, 0)?);
    writeln!(
        out,
        "a < b && b < c    // val it : bool = {}",
        a < b && b < c
    )?;
    Ok(())
}

fn call(parts: Parts) -> String {
    format!(
        "Snowflake.compose {}L {}L {}L",
        parts.timestamp_ms, parts.node, parts.sequence
    )
}
