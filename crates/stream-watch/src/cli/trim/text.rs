//! What a trim did, in words.

use std::io::{self, Write};

use entry_id::EntryId;
use lesson_io::{memory, thousands};
use serde_json::{Value, json};

use crate::time::{HOUR, in_words};
use crate::words::{destroy, entries, refusal};
use crate::{EntryState, Holder, Kept, Limit, Name, Taken, Trimmed, Turn};

/// The most refusals to print. One cause, such as a missing permission, can make the server refuse
/// thousands of streams.
const REFUSALS_SHOWN: usize = 3;

/// A real run says what it did, and a dry run says what it would do.
#[derive(Clone, Copy)]
pub enum Tense {
    Did,
    Would,
}

impl Tense {
    fn verb(self, did: &'static str, would: &'static str) -> &'static str {
        match self {
            Self::Did => did,
            Self::Would => would,
        }
    }
}

/// Writes a few lines about each stream.
pub fn write_turn(out: &mut impl Write, turn: &Turn, tense: Tense) -> io::Result<()> {
    for (key, trimmed) in &turn.streams {
        let removed = removed(trimmed.removed, tense);
        let left = thousands(trimmed.length);
        writeln!(out, "{key}: {removed}, leaving {left}")?;
        match &trimmed.kept {
            Kept::NoGroups => writeln!(out, "  it has no groups, so no entry is finished with")?,
            Kept::Recent if trimmed.limit.is_none() => {
                let keep = in_words(turn.keep);
                writeln!(
                    out,
                    "  the entries of the last {keep} stay, for readers with no group"
                )?;
            }
            Kept::For(holder) => writeln!(out, "  {}", held_back(key, holder).join("\n  "))?,
            Kept::Recent | Kept::Nothing => {}
        }
        for event in events(trimmed, tense) {
            writeln!(out, "  {}", event.message)?;
        }
    }
    Ok(())
}

pub fn removed(count: u64, tense: Tense) -> String {
    let verb = tense.verb("removed", "would remove");
    format!("{verb} {}", entries(count))
}

/// Names the group that holds a trim back and, if it may be retired, the command that removes it.
pub fn held_back(key: &Name, holder: &Holder) -> Vec<String> {
    let group = &holder.group;
    let verb = match holder.state {
        EntryState::Unread => "read",
        EntryState::Pending => "acknowledge",
    };
    let entry = match holder.age {
        Some(age) => format!("an entry that is {} old", in_words(age)),
        None => format!("entry {}", holder.id),
    };
    let mut lines = vec![format!(
        "held back by `{group}`, which has yet to {verb} {entry}"
    )];
    let is_recent = holder.age.is_some_and(|age| age < HOUR);
    if !is_recent {
        let command = destroy(key, group);
        lines.push(format!("only if its service is retired: {command}"));
    }
    lines
}

/// Something that a limit did to one stream, or would do.
pub struct Event {
    pub name: &'static str,
    pub message: String,
    /// A JSON object with the message's figures.
    pub details: Value,
}

/// All that the cap and the budget did to one stream, beyond removing finished entries.
pub fn events(trimmed: &Trimmed, tense: Tense) -> Vec<Event> {
    let mut events = Vec::new();
    for ids in &trimmed.dropped {
        events.push(dropped(ids, tense));
    }
    for taken in &trimmed.taken {
        events.push(lost(taken, trimmed.limit, tense));
    }
    if let Some(first) = trimmed.may_have_lost_from {
        events.push(Event {
            name: "may_have_lost",
            message: format!(
                "the connection failed during a cut, so more needed entries may be gone, from id {first}"
            ),
            details: json!({ "first": first.to_string() }),
        });
    }
    if trimmed.excess_bytes > 0 {
        let excess = memory(trimmed.excess_bytes.into());
        events.push(Event {
            name: "over_budget",
            message: format!(
                "it is now {excess} over its share of the budget; needed entries would go if \
                 finished ones free too little"
            ),
            details: json!({ "excess_bytes": trimmed.excess_bytes }),
        });
    }
    events
}

/// Announces a loss that has yet to happen.
pub fn cutting(first: EntryId) -> Event {
    Event {
        name: "cutting",
        message: format!("about to remove needed entries, from id {first}"),
        details: json!({ "first": first.to_string() }),
    }
}

fn lost(taken: &Taken, limit: Option<Limit>, tense: Tense) -> Event {
    let what = match &taken.group {
        Some(group) => format!(
            "{} unread and {} pending from `{group}`",
            thousands(taken.unread),
            thousands(taken.pending)
        ),
        None => format!("{} that no group has read", entries(taken.unread)),
    };
    let limit = match limit {
        Some(Limit::Budget) => "budget",
        _ => "cap",
    };
    let verb = tense.verb("took", "would take");
    let Taken { first, last, .. } = taken;
    let mut details = details(taken);
    details["limit"] = limit.into();
    details["unread"] = taken.unread.into();
    Event {
        name: "lost",
        message: format!("the {limit} {verb} {what}, ids {first} to {last}"),
        details,
    }
}

fn dropped(ids: &Taken, tense: Tense) -> Event {
    let verb = tense.verb("dropped", "would drop");
    let count = entries(ids.pending);
    let group = ids.group.clone().unwrap_or_default();
    let Taken { first, last, .. } = ids;
    Event {
        name: "dropped",
        message: format!(
            "`{group}` had {count} pending but already gone; {verb} those ids, {first} to {last}"
        ),
        details: details(ids),
    }
}

/// The keys that a `dropped` event and a `lost` event have in common.
fn details(taken: &Taken) -> Value {
    json!({
        "group": taken.group,
        "pending": taken.pending,
        "first": taken.first.to_string(),
        "last": taken.last.to_string(),
    })
}

/// A message for each thing that the server refused.
pub fn refusals(turn: &Turn) -> Vec<String> {
    let mut messages = Vec::new();
    for (&command, refusal) in &turn.unavailable {
        let consequence = match command {
            "XACK" => "pending ids stay when their entries are gone",
            "XDEL" => "finished entries stay behind a pending one, and others go first",
            _ => "--budget cannot work, though --cap does",
        };
        // The refusal may quote a key, so it is escaped as a name is.
        let refusal = Name::from(refusal.to_string().as_str());
        messages.push(format!("without {command}, {consequence}: {refusal}"));
    }
    messages.extend(turn.refused.iter().take(REFUSALS_SHOWN).map(refusal));
    if turn.refused.len() > REFUSALS_SHOWN {
        let more = turn.refused.len() - REFUSALS_SHOWN;
        messages.push(format!("and {} more", thousands(more)));
    }
    messages
}
