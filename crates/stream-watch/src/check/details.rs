//! Asks for the figures of a report that a look does not give.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use entry_id::EntryId;
use lesson_io::Name;
use lesson_server::ServerError;

use crate::counters::Counters;
use crate::history::{GroupHistory, GroupLook, Pending, StreamHistory};
use crate::server::{
    Answers, Asker, Consumer, Entry, Questions, Tally, Ticket, command, count, groups_info,
    memory_usage, milliseconds, pending_range, pending_trimmed, range,
};
use crate::time::age;

/// `MEMORY USAGE` visits every consumer, so it is not asked about a stream with more than this.
const MOST_CONSUMERS_WEIGHED: u64 = 50_000;

/// A group with more consumers is not listed, since the list would hold the server up.
pub const MOST_CONSUMERS_LISTED: u64 = 5_000;

/// A group is reported as leaking consumers if this many have had nothing to do for an hour.
pub const MANY_IDLE_CONSUMERS: u64 = 100;

/// The longest pending list that is searched for an overdue entry.
const MOST_PENDING_SEARCHED: u64 = 20_000;

/// How many overdue entries to ask for. One would not be enough: a server also lists every entry
/// that a worker has handed back with `XNACK`, however recently.
const OVERDUE_PAGE: u64 = 20;

#[derive(Debug, Default)]
pub struct StreamDetails {
    pub memory_bytes: Option<u64>,
    pub expires_in: Option<Duration>,
    /// One for each group that exists.
    pub groups: BTreeMap<Name, GroupDetails>,
}

#[derive(Debug, Default)]
pub struct GroupDetails {
    pub first_unread: Option<EntryId>,
    /// The oldest pending entry, or a later one that is overdue.
    pub slowest_pending: Option<Pending>,
    pub pending_trimmed: u64,
    /// The entries from the oldest pending one to the end of the stream, if they were counted.
    pub from_oldest_pending: Option<u64>,
    /// The group's consumers. They are asked for only if they could show a problem.
    pub consumers: Vec<Consumer>,
    /// Whether the group was still at the look's position after its consumers were listed.
    pub stood_still: bool,
}

/// One stream to ask about.
pub struct Subject<'a> {
    pub key: &'a Name,
    pub history: &'a StreamHistory,
    pub counters: Counters,
    /// Whether the stream is limited to a number of entries. If so, it matters how far back a
    /// pending entry lies.
    pub has_length_limit: bool,
    pub now: SystemTime,
    pub warn_after: Duration,
}

struct StreamTickets {
    memory: Option<Ticket<u64>>,
    expiry: Ticket<i64>,
    groups: Vec<GroupTickets>,
    groups_afterwards: Option<Ticket<Vec<GroupLook>>>,
}

/// A question is asked only if its answer could matter.
#[derive(Default)]
struct GroupTickets {
    first_unread: Option<Ticket<Vec<Entry>>>,
    oldest_pending: Option<Ticket<Vec<Pending>>>,
    overdue: Option<Ticket<Vec<Pending>>>,
    consumers: Option<Ticket<Vec<Consumer>>>,
}

/// Gives the details of each stream, in the same order.
pub fn gather(asker: &mut Asker, subjects: &[Subject]) -> Result<Vec<StreamDetails>, ServerError> {
    let mut weighings = Questions::default();
    let mut questions = Questions::default();
    let mut all_tickets = Vec::new();
    for subject in subjects {
        all_tickets.push(subject.ask(&mut weighings, &mut questions));
    }

    // Some hosts block `MEMORY`, which must not make the whole check fail. So those commands go
    // through an `Asker` of their own, whose refusals are thrown away.
    let mut weights = Asker::new(asker.server).send(&weighings)?;
    let mut answers = asker.send(&questions)?;

    let mut all = Vec::with_capacity(subjects.len());
    let mut tallies = Vec::with_capacity(subjects.len());
    for (subject, tickets) in subjects.iter().zip(all_tickets) {
        let mut details = StreamDetails::default();
        if let Some(ticket) = tickets.memory {
            details.memory_bytes = weights.take(ticket)?;
        }
        details.expires_in = answers.take(tickets.expiry)?.and_then(milliseconds);
        let mut tally = Tally::new(subject.key, subject.counters);
        for (group, tickets) in subject.history.existing_groups().zip(tickets.groups) {
            let found = subject.read_group(asker, &mut answers, group, tickets, &mut tally)?;
            details.groups.insert(group.look.name.clone(), found);
        }
        subject.note_who_stood_still(&answers.take_list(tickets.groups_afterwards)?, &mut details);
        all.push(details);
        tallies.push(tally);
    }

    count(asker, &mut tallies)?;
    for ((subject, details), tally) in subjects.iter().zip(&mut all).zip(tallies) {
        subject.note_counts(&tally, details);
    }
    Ok(all)
}

impl<'a> Subject<'a> {
    /// Adds this stream's `MEMORY USAGE` to `weighings`, and its other commands to `questions`.
    fn ask(&self, weighings: &mut Questions<'a>, questions: &mut Questions<'a>) -> StreamTickets {
        let mut tickets = StreamTickets {
            memory: None,
            expiry: questions.ask(self.key, command(self.key, &["PTTL"])),
            groups: Vec::new(),
            groups_afterwards: None,
        };
        let mut consumers = 0;
        for group in self.history.existing_groups() {
            consumers += group.look.consumers;
            tickets.groups.push(self.ask_about_group(questions, group));
        }
        // A consumer that asks for entries and gets none is a sign of trouble. But it may have been
        // given entries since the look, so the groups are listed again after the consumers.
        if tickets.groups.iter().any(|group| group.consumers.is_some()) {
            tickets.groups_afterwards = Some(questions.ask(self.key, groups_info(self.key)));
        }
        if consumers <= MOST_CONSUMERS_WEIGHED {
            tickets.memory = Some(weighings.ask(self.key, memory_usage(self.key)));
        }
        tickets
    }

    /// Adds the questions about one group, leaving out any whose answer could not matter.
    fn ask_about_group(&self, questions: &mut Questions<'a>, group: &GroupHistory) -> GroupTickets {
        let key = self.key;
        let look = &group.look;
        let mut tickets = GroupTickets::default();

        let has_unread = group.unread(&self.counters) > 0;
        if has_unread {
            let first_unread = range(key, look.position, self.counters.last, 1);
            tickets.first_unread = Some(questions.ask(key, first_unread));
        }

        // A look leaves out pending entries that were trimmed earlier, so the oldest of all has to
        // be asked for here.
        let pending = |idle, count| pending_range(key, &look.name, idle, EntryId::MIN, "+", count);
        if look.pending > 0 && self.counters.removed() > 0 {
            tickets.oldest_pending = Some(questions.ask(key, pending(None, 1)));
        }
        // A later entry may be overdue even if the oldest has just been delivered again. A search
        // is needless for a single entry, and too slow for very many.
        let oldest = look.oldest_pending_id().unwrap_or(EntryId::MIN);
        if (2..=MOST_PENDING_SEARCHED).contains(&look.pending) && self.may_be_overdue(oldest) {
            let overdue = pending(Some(self.warn_after), OVERDUE_PAGE);
            tickets.overdue = Some(questions.ask(key, overdue));
        }

        let may_be_stopped = has_unread && self.may_be_overdue(look.position);
        let may_leak = look.consumers >= MANY_IDLE_CONSUMERS;
        if (1..=MOST_CONSUMERS_LISTED).contains(&look.consumers) && (may_be_stopped || may_leak) {
            let mut consumers = command(key, &["XINFO", "CONSUMERS"]);
            consumers.arg(look.name.as_bytes());
            tickets.consumers = Some(questions.ask(key, consumers));
        }
        tickets
    }

    /// Whether the entry is old enough to be overdue. It cannot have waited for longer than it has
    /// existed.
    fn may_be_overdue(&self, id: EntryId) -> bool {
        match age(id, self.now) {
            Some(age) => age >= self.warn_after,
            None => true,
        }
    }

    /// Turns the answers about a group into its details. If the group's entries have to be
    /// counted one by one, it asks `tally` for that.
    fn read_group(
        &self,
        asker: &mut Asker,
        answers: &mut Answers,
        group: &GroupHistory,
        tickets: GroupTickets,
        tally: &mut Tally,
    ) -> Result<GroupDetails, ServerError> {
        let first_unread = answers.take_list(tickets.first_unread)?.pop();
        let oldest = answers.take_list(tickets.oldest_pending)?.pop();
        // The oldest pending entry was asked for only if the stream has lost entries to a trim or a
        // delete. Otherwise the look has already found that entry.
        let oldest = oldest.or_else(|| group.look.oldest_pending.clone());
        let oldest_is_trimmed = oldest
            .as_ref()
            .is_some_and(|oldest| !self.counters.reaches_back_to(oldest.id));

        // The slowest pending entry is the first overdue one or the oldest one, whichever has
        // waited for longer. The server also calls an entry overdue if a worker has handed it back
        // with `XNACK`. Such an entry has no waiting time, so it is left out.
        let mut candidates = answers.take_list(tickets.overdue)?;
        candidates.retain(|pending| pending.waited.is_some());
        candidates.truncate(1);
        let has_overdue = !candidates.is_empty();
        candidates.extend(oldest);

        let mut details = GroupDetails {
            first_unread: first_unread.map(|entry| entry.id),
            slowest_pending: candidates.into_iter().max_by_key(|pending| pending.waited),
            consumers: answers.take_list(tickets.consumers)?,
            ..GroupDetails::default()
        };
        if oldest_is_trimmed {
            let count = pending_trimmed(asker.server, self.key, &self.counters, &group.look);
            details.pending_trimmed = asker.accept(self.key.as_bytes(), count)?.unwrap_or(0);
        }
        // This count is slow, so it is made only to compare the backlog with a length limit, or to
        // give advice about an overdue entry. After a rewind, the oldest pending entry can lie
        // among the unread ones, which are counted already.
        if (self.has_length_limit || has_overdue)
            && let Some(oldest) = group.look.oldest_pending_id()
            && oldest <= group.look.position
            && self.counters.reaches_back_to(oldest)
        {
            tally.want(oldest, group.mark);
        }
        Ok(details)
    }

    /// Marks each group that has nothing pending, did not move at the look, and is still at the
    /// look's position in `afterwards`. No entry can have been delivered to it in between.
    fn note_who_stood_still(&self, afterwards: &[GroupLook], details: &mut StreamDetails) {
        for later in afterwards {
            if let Some(found) = details.groups.get_mut(&later.name) {
                let group = &self.history.groups[&later.name];
                found.stood_still = group.look.pending == 0
                    && group.moved_at < self.history.looked_at
                    && later.position == group.look.position;
            }
        }
    }

    /// Fills in `from_oldest_pending` for each group whose oldest pending entry was counted.
    fn note_counts(&self, tally: &Tally, details: &mut StreamDetails) {
        for (name, found) in &mut details.groups {
            let look = &self.history.groups[name].look;
            if let Some(oldest) = look.oldest_pending_id()
                && oldest <= look.position
                && let Some(passed) = tally.passed(oldest)
            {
                // `passed` includes the oldest pending entry itself, so add 1 for that entry.
                found.from_oldest_pending = Some(self.counters.added.saturating_sub(passed) + 1);
            }
        }
    }
}
