//! Lesson 3's figures.

use anyhow::{Context, Result};
use entry_id::EntryId;
use lesson_io::{decimal, thousands};
use snowflake::{Layout, Parts, Snowflake, Utc};

use super::Figures;

const LAYOUT: Layout = Layout::ECHOMQ;
const YEAR_MS: f64 = 365.2425 * 86_400_000.0;

pub(super) fn figures() -> Result<Figures> {
    let mut figures = Figures::default();
    by_hand(&mut figures)?;
    layouts(&mut figures);

    let id = LAYOUT.compose(Parts {
        timestamp_ms: 1_717_243_200_000,
        node: 7,
        sequence: 0,
    })?;
    let time = LAYOUT.fields().next().context("no time field")?;
    figures.set("ticks", thousands(time.read(id)));
    figures.set("next_ms_adds", thousands(1_u64 << time.shift()));
    figures.set("bytes", size_of::<Snowflake>());
    figures.set("entry_id_bytes", size_of::<EntryId>());
    figures.set("base62", id.to_base62());
    figures.set("base62_width", id.to_base62().as_str().len());

    let per_ms = LAYOUT.ids_per_tick();
    figures.set("nodes", thousands(LAYOUT.node(LAYOUT.max_id()) + 1));
    figures.set("per_ms", thousands(per_ms));
    figures.set("per_second", thousands(per_ms * 1000));
    figures.set("quiz_ms", 10_000_u64.div_ceil(per_ms));

    let years = (LAYOUT.last_ms() - LAYOUT.epoch_ms()) as f64 / YEAR_MS;
    figures.set("years", decimal(years, 1));
    figures.set("quiz_years", decimal(years / 4.0, 1));
    figures.set(
        "quiz_nodes",
        thousands((LAYOUT.node(LAYOUT.max_id()) + 1) * 4),
    );
    let past_doubles = Snowflake::new(1 << f64::MANTISSA_DIGITS);
    figures.set("past_doubles", date(LAYOUT.timestamp_ms(past_doubles)));

    let tweet = Snowflake::new(1_050_118_621_198_921_728);
    figures.set("tweet", date(Layout::TWITTER.timestamp_ms(tweet)));
    figures.set(
        "tweet_as_discord",
        date(Layout::DISCORD.timestamp_ms(tweet)),
    );
    Ok(figures)
}

/// The one-byte id that the lesson works by hand.
fn by_hand(figures: &mut Figures) -> Result<()> {
    let toy: Layout = "epoch=0,time=4,node=2,sequence=2".parse()?;
    let id = |timestamp_ms, node, sequence| {
        toy.compose(Parts {
            timestamp_ms,
            node,
            sequence,
        })
    };
    for (name, id) in [
        ("time", id(5, 0, 0)?),
        ("node", id(0, 2, 0)?),
        ("sequence", id(0, 0, 1)?),
        ("id", id(5, 2, 1)?),
    ] {
        figures.set(&format!("toy_{name}"), id);
        figures.set(&format!("toy_{name}_bits"), format!("{:08b}", id.get()));
    }
    figures.set("toy_node_read", toy.node(id(5, 2, 1)?));
    figures.set("toy_last_of_5", id(5, 3, 3)?);
    figures.set("toy_first_of_6", id(6, 0, 0)?);
    Ok(())
}

/// The reference's table of layouts.
fn layouts(figures: &mut Figures) {
    for layout in Layout::NAMED {
        let name = layout.name();
        let fields = layout
            .fields()
            .map(|field| format!("{} {}", field.name(), field.bits()));
        figures.set(
            &format!("{name}_fields"),
            fields.collect::<Vec<_>>().join(", "),
        );
        figures.set(&format!("{name}_epoch"), layout.epoch_ms());
        figures.set(&format!("{name}_tick"), layout.tick_ms());
    }
    figures.set("last_day", date(LAYOUT.last_ms()));
}

fn date(timestamp_ms: u64) -> String {
    let time = Utc(timestamp_ms).to_string();
    time.chars().take_while(|&c| c != 'T').collect()
}
