//! `range`: the ids of a period, for a table that has no creation column.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use lesson_io::output::Format;
use snowflake::Utc;

use super::options::{PrintedIds, parse_moment};
use super::output::Output;

#[derive(clap::Args)]
pub struct Options {
    /// The start of the period, which is included
    #[arg(long, value_name = "TIME", value_parser = parse_moment, allow_hyphen_values = true)]
    from: Duration,
    /// The end of the period, which is not included
    #[arg(long, value_name = "TIME", value_parser = parse_moment, allow_hyphen_values = true)]
    #[arg(default_value = "now")]
    to: Duration,
    #[command(flatten)]
    ids: PrintedIds,
    /// How to print the bounds
    #[arg(long, value_enum, ignore_case = true, default_value = "table")]
    format: Format,
}

/// What `range` prints: the period, and its first and last id.
#[derive(serde::Serialize)]
struct Bounds {
    layout: &'static str,
    from: Utc,
    to: Utc,
    first: String,
    last: String,
}

/// Prints the first and the last id of the period.
pub fn run(options: &Options) -> Result<()> {
    let layout = options.ids.layout();
    let from = round_up_to_ms(options.from)?;
    let to = round_up_to_ms(options.to)?;
    ensure!(
        options.from < options.to,
        "the period is empty: --to {to} is not included, so it must lie after --from {from}"
    );
    let ids = layout.ids_in(from.0..to.0).with_context(|| {
        format!(
            "no {} id has a time from {from} to {to}: its times run from {} to {}, {} ms apart",
            layout.name(),
            Utc(layout.epoch_ms()),
            Utc(layout.last_ms()),
            layout.tick_ms(),
        )
    })?;

    let mut output = Output::new(options.format);
    output.write(&Bounds {
        layout: layout.name(),
        from,
        to,
        first: options.ids.text(*ids.start())?,
        last: options.ids.text(*ids.end())?,
    })?;
    Ok(output.flush()?)
}

/// Rounds a time up to a whole millisecond. This does not change which ids lie in a period, because
/// an id's time is always a whole millisecond. For example, a period that starts at 5.2 ms holds
/// the same ids as one that starts at 6 ms.
fn round_up_to_ms(time: Duration) -> Result<Utc> {
    let ms = time.as_nanos().div_ceil(1_000_000);
    Ok(Utc(ms.try_into()?))
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            layout,
            from,
            to,
            first,
            last,
        } = self;
        writeln!(
            f,
            "layout  {layout}\n\
             from    {from}  included\n\
             to      {to}  not included\n\
             first   {first:<24}  included\n\
             last    {last:<24}  included"
        )
    }
}
