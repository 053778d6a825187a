//! What to say of entries that were lost, or may have been.

use lesson_io::thousands;

use super::{Advice, IF_TRIMMED_SAFELY, declare_safe, ignore, key_and_group, with_more_room};
use crate::check::evidence::Evidence;
use crate::history::{Cause, Event, Gap};
use crate::policy::Policy;
use crate::report::Problem;
use crate::time::{id_time, in_words, time_between};
use crate::words::entries;

/// The most pending ids that one printed command drops.
const MOST_DROPPED: u64 = 10_000;

/// A script that clears a group's `entries-read`, by setting the group to the position that it
/// already has. The script looks that position up itself, since a group that is reading will have
/// moved on by the time that anyone runs the command.
const CLEAR_COUNT: &str = "for _, g in ipairs(redis.call('XINFO', 'GROUPS', KEYS[1])) do \
     if g[2] == ARGV[1] then return redis.call('XGROUP', 'SETID', KEYS[1], g[2], g[8]) end end";

/// The advice for a group that is proven to have lost entries before it read them.
pub fn missed(seen: &Evidence) -> Advice {
    let group = seen.group;
    let most = entries(group.missed_total_at_most);
    let count = if group.missed_total == group.missed_total_at_most {
        most
    } else {
        format!("between {} and {most}", thousands(group.missed_total))
    };
    let advice = Advice::new(format!(
        "`{}` has missed {count} {}. They lie {}. Only their source can send them again.",
        group.name,
        period(seen),
        place(&group.gaps)
    ));

    let is_declared_safe = seen.watched.policy == Some(Policy::Safe);
    match cause(seen.history.account.last_proof) {
        Cause::RemovedEarlier if is_declared_safe => advice.then_run(
            "A safe trim does not do this, so look for a limit, a cap or a budget. Some servers \
             keep a loss in their count for good: if this one is old, clear the count:",
            format!("EVAL \"{CLEAR_COUNT}\" 1 {}", key_and_group(seen)),
        ),
        _ if is_declared_safe => advice.then(
            "A safe trim does not do this. Raise the trimmer's --cap or --budget, or find the \
             producer that still gives MAXLEN or MINID.",
        ),
        _ => with_more_room(advice, seen),
    }
}

/// The advice for overdue pending entries that a trim has removed.
pub fn pending_trimmed(seen: &Evidence) -> Advice {
    let group = seen.group;
    let overdue = seen.history.look.overdue_trimmed.len() as u64;
    let advice = Advice::new(format!(
        "`{}` had {} trimmed while pending, and at least {} went unfinished for over {}, or \
         were released. No worker can try them again.",
        group.name,
        entries(group.pending_trimmed.max(overdue)),
        thousands(overdue),
        in_words(seen.situation.options.warn_after)
    ));

    // `XAUTOCLAIM` drops the pending ids whose entries are gone. With an idle time of `i64::MAX`,
    // it claims no other entry. We name a consumer that exists, so that it creates no new one.
    let slowest = seen.details.slowest_pending.as_ref();
    let consumer = slowest.map(|pending| pending.consumer.clone());
    let command = format!(
        "XAUTOCLAIM {} {} {} 0-0 COUNT {}",
        key_and_group(seen),
        consumer.unwrap_or_default().for_redis_cli(),
        i64::MAX,
        group.pending_trimmed.clamp(1, MOST_DROPPED)
    );
    advice.then_run(
        "This lists the ids and drops them, and claims nothing else:",
        command,
    )
}

pub fn evicted(seen: &Evidence) -> Advice {
    let now = seen.situation.now;
    let vanished = seen.history.vanished_with_backlog.unwrap_or(now);
    Advice::new(format!(
        "`{}` still needed entries when its stream vanished {} ago, and the server is evicting keys.",
        seen.group.name,
        in_words(time_between(vanished, now))
    ))
    .then_run(
        "To have a full server refuse writes instead:",
        "CONFIG SET maxmemory-policy noeviction".to_owned(),
    )
}

/// The advice for a loss that can be neither proven nor ruled out.
pub fn may_have_missed(seen: &Evidence) -> Advice {
    let key = &seen.stream.key;
    let cause = cause(seen.history.account.last_doubt);
    let advice = doubt(seen, "lost").then(explanation(cause, seen));
    let has_limit = seen.watched.limit.is_some();
    match cause {
        Cause::ServerChanged => advice.then("Compare those ids with their source."),
        Cause::Expired => advice.then("Add workers, or give the stream a later expiry."),
        Cause::DeletedAhead => advice.then_run(
            "If another group deletes with XACKDEL, have it give ACKED. If the entries were \
             withdrawn on purpose, add this option:",
            ignore(Problem::MayHaveMissed, key),
        ),
        Cause::Vanished => advice.then_run(
            "If it is only ever deleted, or left to expire, once its groups have finished, add this \
             option, or a pattern that covers its kind:",
            declare_safe(key),
        ),
        _ if has_limit || cause == Cause::OwnTrim => with_more_room(advice, seen),
        _ => advice.then_run(IF_TRIMMED_SAFELY, declare_safe(key)),
    }
}

pub fn skipped(seen: &Evidence) -> Advice {
    let cause = cause(seen.history.account.last_skip);
    doubt(seen, "skipped")
        .then(explanation(cause, seen))
        .then_run(
            "Send again those that matter. If this is routine, add this option:",
            ignore(Problem::Skipped, &seen.stream.key),
        )
}

/// The first sentence about a possible loss. `verb` is "lost" or "skipped".
fn doubt(seen: &Evidence, verb: &str) -> Advice {
    let group = seen.group;
    let count = match group.missed_total_at_most {
        0 => "entries".to_owned(),
        most => format!("up to {}", entries(most)),
    };
    Advice::new(format!(
        "`{}` may have {verb} {count} {}, {}.",
        group.name,
        period(seen),
        place(&group.gaps)
    ))
}

/// Why a loss can be neither proven nor ruled out.
fn explanation(cause: Cause, seen: &Evidence) -> &'static str {
    match cause {
        Cause::Removed => {
            "It read and entries were removed between the same two looks, and there is no telling \
             which came first."
        }
        Cause::RemovedEarlier if seen.history.look.entries_read.is_none() => {
            "The server has no count of its reads, so there is no telling whether they were removed \
             before it was created or after."
        }
        Cause::RemovedEarlier => {
            "The server's count says so. But a failover or a restart can leave that count too low, \
             and INFO does not rule those out."
        }
        Cause::DeletedAhead => "Entries that it had not reached were deleted by id.",
        Cause::RemovedPending | Cause::OwnTrim => {
            "They were removed while a worker had them, which is harmless only if it finishes them."
        }
        Cause::Vanished => {
            "Its stream was deleted, renamed, evicted or expired, with any entries that came after \
             the last look."
        }
        Cause::Expired => "Its stream expired, and at the last look it had not finished.",
        Cause::ServerChanged => {
            "The server has restarted or been replaced. It may lack those entries, and any that came \
             after the last look."
        }
        Cause::Destroyed => "It was destroyed before it had finished.",
        Cause::Moved => "It was moved forward, or made again, and did not read its way there.",
        Cause::ConsumerDeleted => {
            "A consumer was deleted, and any entries that it had pending went with it."
        }
    }
}

/// The cause of an event. Callers ask only about events that happened, so `None` is not expected.
fn cause(event: Option<Event>) -> Cause {
    match event {
        Some(event) => event.cause,
        None => Cause::Removed,
    }
}

/// Describes the period that a group's totals cover. The period starts before the watch did,
/// because the first look shows any loss since the group last read.
fn period(seen: &Evidence) -> String {
    let now = seen.situation.now;
    let watched = time_between(seen.history.first_seen.unwrap_or(now), now);
    if watched.as_secs() == 0 {
        return "since it last read".to_owned();
    }
    let watched = in_words(watched);
    format!("in the {watched} that it has been watched, or since its last read before that")
}

/// Words for the range of ids that holds all the losses, from the first gap to the last.
fn place(gaps: &[Gap]) -> String {
    let Some(Gap { after, before }) = gaps.iter().copied().reduce(Gap::joined) else {
        return "among ids that are not known".to_owned();
    };
    match (id_time(after), id_time(before)) {
        (Some(from), Some(to)) => format!("between ids {after} and {before} ({from} to {to})"),
        _ => format!("between ids {after} and {before}"),
    }
}
