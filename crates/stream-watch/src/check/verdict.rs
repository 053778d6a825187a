//! Which figures are a problem. Nothing here asks a server, reads a clock or changes any state.

use std::time::{Duration, SystemTime};

use lesson_io::Name;

use super::advice;
use super::details::{GroupDetails, MANY_IDLE_CONSUMERS, MOST_CONSUMERS_LISTED};
use super::evidence::{Evidence, Situation};
use super::options::CheckOptions;
use super::watched::Watched;
use crate::history::Event;
use crate::report::{Memory, NEAR_THE_LIMIT, Problem, Report, Status, StreamReport};
use crate::time::{DAY, HOUR, age};

/// Builds the report of one check. A proven or possible loss affects the status only if it was
/// found at `since` or later.
pub fn report(
    checked: Vec<(&Name, &Watched)>,
    memory: Option<Memory>,
    options: &CheckOptions,
    since: SystemTime,
    now: SystemTime,
) -> Report {
    let mut streams = Vec::new();
    for (key, watched) in &checked {
        streams.push(watched.figures(key, now));
    }
    let situation = Situation::new(&streams, memory.as_ref(), options, since, now);
    for (stream, (_, watched)) in streams.iter_mut().zip(checked) {
        judge_stream(stream, watched, &situation);
    }
    // A stream that has gone is reported only for as long as something is wrong with it.
    streams.retain(|stream| !stream.gone || stream.status != Status::Ok);

    let mut findings = Vec::new();
    if let Some(memory) = &memory
        && let Some(problem) = of_server(memory, &situation)
        && !options.ignores(problem, None)
    {
        findings.push(advice::for_server(problem, memory, &situation));
    }
    let statuses = streams.iter().map(|stream| stream.status);
    Report {
        status: statuses.fold(Status::of(&findings), Status::max),
        streams,
        findings,
        memory,
        ..Report::empty(now)
    }
}

/// Fills in the findings and the status of a stream and its groups.
fn judge_stream(stream: &mut StreamReport, watched: &Watched, situation: &Situation) {
    let no_details = GroupDetails::default();
    let mut groups = Vec::new();
    let mut expiry = None;
    for group in &stream.groups {
        let history = &watched.history.groups[&group.name];
        let seen = Evidence {
            situation,
            watched,
            stream,
            group,
            history,
            details: watched
                .details
                .groups
                .get(&group.name)
                .unwrap_or(&no_details),
        };
        let mut judged = group.clone();
        for problem in of_group(&seen) {
            judged.findings.push(advice::for_group(problem, &seen));
        }
        judged.status = Status::of(&judged.findings);
        if history.exists || judged.status != Status::Ok {
            groups.push(judged);
        }
        if may_expire_unfinished(&seen) && seen.reports(Problem::Expires) {
            expiry = Some(advice::for_group(Problem::Expires, &seen));
        }
    }

    stream.findings.extend(expiry);
    let statuses = groups.iter().map(|group| group.status);
    stream.status = statuses.fold(Status::of(&stream.findings), Status::max);
    stream.groups = groups;
    stream.note = advice::stream_note(stream);
}

/// The server's problem, if it has one. A server that is nearly full will soon refuse entries, or
/// else evict whole streams. Eviction matters only if some group still needs entries.
fn of_server(memory: &Memory, situation: &Situation) -> Option<Problem> {
    if !memory.is_low() {
        None
    } else if !memory.evicts_any_key() {
        Some(Problem::MemoryLow)
    } else if situation.any_group_needs_entries {
        Some(Problem::Eviction)
    } else {
        None
    }
}

/// What is wrong with a group, worst first, apart from what the user ignores.
fn of_group(seen: &Evidence) -> Vec<Problem> {
    let mut problems = losses_and_doubts(seen);
    if seen.history.exists {
        if is_at_risk(seen) && !problems.contains(&Problem::Missed) {
            problems.push(Problem::AtRisk);
        }
        problems.extend(backlog_problem(seen));
        if is_stuck(seen) {
            problems.push(Problem::Stuck);
        }
        if leaks_consumers(seen) {
            problems.push(Problem::LeakedConsumers);
        }
    }
    problems.retain(|&problem| seen.reports(problem));
    problems
}

/// The problems that concern entries which the group has lost, or may have lost.
fn losses_and_doubts(seen: &Evidence) -> Vec<Problem> {
    let history = seen.history;
    let account = &history.account;
    let since = seen.situation.since;
    let mut problems = Vec::new();

    // A recent proven loss is always reported. An older one is reported too if the group has not
    // moved since, and so still stands before the oldest entry held.
    let moved_at = history.moved_at.unwrap_or(since);
    let is_behind_head = seen.stream.counters.may_have_passed(history.look.position);
    let has_not_recovered = is_behind_head && is_since(account.last_proof, moved_at);
    if is_since(account.last_proof, since) || has_not_recovered {
        problems.push(Problem::Missed);
    }
    if history.exists && !history.look.overdue_trimmed.is_empty() {
        problems.push(Problem::PendingTrimmed);
    }
    let is_evicting = seen.situation.memory.is_some_and(|memory| memory.evicting);
    let has_vanished = history.vanished_with_backlog.is_some_and(|at| at >= since);
    if is_evicting && has_vanished {
        problems.push(Problem::Evicted);
    }
    // A loss that is only possible is not worth reporting beside any of the problems above.
    let reports_worse = problems.iter().any(|&problem| seen.reports(problem));
    if !reports_worse && is_since(account.last_doubt, since) {
        problems.push(Problem::MayHaveMissed);
    }
    if is_since(account.last_skip, since) {
        problems.push(Problem::Skipped);
    }
    problems
}

/// Whether there was such an event, at `time` or later.
fn is_since(event: Option<Event>, time: SystemTime) -> bool {
    event.is_some_and(|event| event.at >= time)
}

/// Whether the group is close to losing entries. It is if it needs most of a declared limit, most
/// of this process's budget, or most of a stream that is trimmed by an unknown rule.
fn is_at_risk(seen: &Evidence) -> bool {
    let shares = [
        seen.group.limit_used,
        seen.share_of_budget(),
        seen.share_of_undeclared_stream(),
    ];
    shares
        .into_iter()
        .flatten()
        .any(|share| share >= NEAR_THE_LIMIT)
}

/// Whether the stream may expire before the group finishes its entries. The test is that the oldest
/// needed entry has used up most of its time: for example, it has waited for 50 minutes and the
/// stream expires in 10.
fn may_expire_unfinished(seen: &Evidence) -> bool {
    let Some(time_left) = seen.stream.expires_in else {
        return false;
    };
    if seen.group.needed() == 0 {
        return false;
    }
    let situation = seen.situation;
    match seen
        .watched
        .age_of_oldest_needed(seen.history, situation.now)
    {
        // Compare the time already waited with the whole time from arrival to expiry.
        Some(waited) => waited.div_duration_f64(waited + time_left) >= NEAR_THE_LIMIT,
        // The entry's age is unknown, because its id is not a time. Only the time left can be used.
        None => time_left < situation.options.warn_after,
    }
}

/// Why unread entries are not being read, if they have waited for too long.
fn backlog_problem(seen: &Evidence) -> Option<Problem> {
    // A quiet stream leaves its consumers idle, so idleness counts only while entries wait.
    if seen.group.unread == 0 {
        return None;
    }
    let too_long = seen.situation.options.warn_after;
    let far_too_long = DAY.max(too_long);
    // If ids are not times, the oldest entry's age is unknown, so assume the longest wait.
    let waited = seen.group.unread_age.unwrap_or(Duration::MAX);

    // How long the entries have waited with no consumer asking for them.
    let unattended = match seen.least_idle() {
        Some(idle) => idle.min(waited),
        None if seen.group.consumers == 0 => seen.group.unread_age?,
        // The group has consumers, but they were not listed, so assume that they are active.
        None => Duration::ZERO,
    };
    if unattended >= far_too_long {
        Some(Problem::Abandoned)
    } else if unattended >= too_long {
        Some(Problem::Stopped)
    } else if seen.asks_in_vain() && seen.group.unread_age? >= too_long {
        Some(Problem::GetsNothing)
    } else if seen.group.unread_age? >= far_too_long {
        Some(Problem::Behind)
    } else {
        None
    }
}

/// Whether a pending entry has waited for too long, or has been delivered too often.
fn is_stuck(seen: &Evidence) -> bool {
    let Some(pending) = &seen.details.slowest_pending else {
        return false;
    };
    if seen.keeps_failing() {
        return true;
    }
    // If a worker has handed the entry back with `XNACK`, the server does not say how long it has
    // waited. The entry's own age is then used instead.
    let waited = pending.waited.or(age(pending.id, seen.situation.now));
    let is_overdue = waited.is_some_and(|waited| waited >= seen.situation.options.warn_after);
    // If every pending entry has been trimmed, that is reported as a loss instead.
    is_overdue && seen.group.pending > seen.group.pending_trimmed
}

/// Whether the group has many consumers that no worker uses, or too many to list.
fn leaks_consumers(seen: &Evidence) -> bool {
    let unused = seen
        .details
        .consumers
        .iter()
        .filter(|consumer| consumer.pending == 0 && consumer.idle >= HOUR);
    unused.count() as u64 >= MANY_IDLE_CONSUMERS || seen.group.consumers > MOST_CONSUMERS_LISTED
}
