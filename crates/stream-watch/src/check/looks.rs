//! Takes the looks that a history is made of, many streams in a round trip.

use std::time::Duration;

use entry_id::EntryId;
use lesson_io::Name;
use lesson_server::ServerError;

use crate::counters::Counters;
use crate::history::{GroupHistory, GroupLook, Pending, StreamHistory, StreamLook};
use crate::server::{
    Answers, Asker, Questions, Tally, Ticket, count, groups_info, pending_range, stream_info,
};

/// A look lists at most this many of a group's overdue entries, so as not to hold the server up.
const MOST_OVERDUE_LISTED: u64 = 5_000;

/// The questions of one look.
pub struct Asked {
    counters: Ticket<Counters>,
    groups: Ticket<Vec<GroupLook>>,
    oldest_pending: Vec<(Name, Ticket<Vec<Pending>>)>,
}

/// Asks about a stream and the groups that it had at the last look.
///
/// A user with only `+@read` may not use `MULTI`. But a server runs the commands of one short write
/// together, so the replies still describe one moment.
pub fn ask<'k>(questions: &mut Questions<'k>, key: &'k Name, history: &StreamHistory) -> Asked {
    let mut asked = Asked {
        counters: questions.ask(key, stream_info(key)),
        groups: questions.ask(key, groups_info(key)),
        oldest_pending: Vec::new(),
    };
    if let Some(counters) = history.counters {
        // The pending ids below this one have been accounted for already.
        let start = counters.above_trimmed();
        for group in history.existing_groups() {
            let name = &group.look.name;
            let ticket = questions.ask(key, pending_range(key, name, None, start, "+", 1));
            asked.oldest_pending.push((name.clone(), ticket));
        }
    }
    asked
}

/// Fills in a look from the answers to [`ask`]. If either the counters or the groups are missing,
/// the stream counts as gone.
pub fn read(asked: Asked, answers: &mut Answers, look: &mut StreamLook) -> Result<(), ServerError> {
    look.counters = answers.take(asked.counters)?;
    match answers.take(asked.groups)? {
        Some(groups) if look.counters.is_some() => look.groups = groups,
        _ => look.counters = None,
    }
    for (name, ticket) in asked.oldest_pending {
        if let Ok(index) = look.groups.binary_search_by(|group| group.name.cmp(&name)) {
            look.groups[index].oldest_pending = answers.take_list(Some(ticket))?.pop();
        }
    }
    Ok(())
}

/// A look that is being put together, and the history that it will be added to.
pub struct Draft<'a> {
    pub key: &'a Name,
    pub history: &'a StreamHistory,
    pub look: StreamLook,
}

/// Completes the looks with two questions that could not be asked until the groups were known:
///
/// First, which is the oldest pending entry of each new group? Second, if `overdue_after` is given,
/// which trimmed entries have been pending for that long?
pub fn add_pending(
    asker: &mut Asker,
    drafts: &mut [Draft],
    overdue_after: Option<Duration>,
) -> Result<(), ServerError> {
    let mut questions = Questions::default();
    let mut tickets = Vec::new();
    for Draft { key, history, look } in drafts {
        let stream = look.counters.unwrap_or_default();
        for group in look.groups.iter_mut().filter(|group| group.pending > 0) {
            let mut list = |idle, end: &str, count| {
                let command = pending_range(key, &group.name, idle, EntryId::MIN, end, count);
                questions.ask::<Vec<Pending>>(key, command)
            };
            let mut oldest = None;
            if !history.knows_old_pending(&group.name, &stream) {
                oldest = Some(list(None, "+", 1));
            }
            let mut overdue = None;
            if overdue_after.is_some() && stream.removed() > 0 {
                // A `(` leaves the id itself out, so this range ends just before the first entry
                // held.
                let below_first = format!("({}", stream.above_trimmed());
                overdue = Some(list(overdue_after, &below_first, MOST_OVERDUE_LISTED));
            }
            tickets.push((group, oldest, overdue));
        }
    }

    let mut answers = asker.send(&questions)?;
    for (group, oldest, overdue) in tickets {
        if let Some(pending) = answers.take_list(oldest)?.pop() {
            group.oldest_pending = Some(pending);
        }
        let overdue = answers.take_list(overdue)?;
        group.overdue_trimmed = overdue.iter().map(|pending| pending.id).collect();
    }
    Ok(())
}

/// Counts entries one by one to find how far a group has got, if the server's counters do not show
/// that exactly. Counting is slow, so it is done only for the groups that `is_wanted` picks.
pub fn add_counts(
    asker: &mut Asker,
    drafts: &mut [Draft],
    is_wanted: fn(&GroupHistory, &StreamLook) -> bool,
) -> Result<(), ServerError> {
    let mut tallies = Vec::new();
    for Draft { key, history, look } in drafts.iter() {
        let mut tally = Tally::new(key, look.counters.unwrap_or_default());
        // This is the history as it would be with no counting.
        let preview = history.next(look, None);
        for group in preview.existing_groups() {
            if !group.passed.is_exact() && is_wanted(group, look) {
                tally.want(group.look.position, group.mark);
            }
        }
        tallies.push(tally);
    }

    count(asker, &mut tallies)?;
    for (draft, tally) in drafts.iter_mut().zip(tallies) {
        for group in &mut draft.look.groups {
            group.counted = tally.passed(group.position);
        }
    }
    Ok(())
}
