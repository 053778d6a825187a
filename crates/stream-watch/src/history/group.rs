//! The rules for what one group can have lost between two looks.

use std::time::{Duration, SystemTime};

use entry_id::EntryId;

use super::account::{Account, Cause, Gap, Loss};
use super::look::{GroupLook, Mark, StreamLook};
use crate::counters::{Bounds, Counters, Look, lost_between};
use crate::policy::Policy;
use crate::time::{age, time_between, unix_ms};

/// Two looks at a stream. At the first look of all, `before` is an empty stream.
pub struct Step<'a> {
    pub before: Counters,
    pub after: Counters,
    pub earlier_time: Option<SystemTime>,
    pub look: &'a StreamLook,
    pub policy: Option<Policy>,
}

impl Step<'_> {
    /// How many entries were trimmed or deleted between the two looks.
    fn removed(&self) -> u64 {
        self.after.removed() - self.before.removed()
    }

    /// Whether `max_deleted` rose between the two looks, which shows that someone has used `XDEL`.
    fn has_new_delete(&self) -> bool {
        self.after.max_deleted != self.before.max_deleted
    }

    /// How many entries this process removed. There is no need to estimate losses among them, since
    /// our own trim reports exactly which groups needed them.
    fn removed_by_us(&self) -> u64 {
        self.look.own_trims.iter().map(|trim| trim.removed).sum()
    }
}

/// All that a watch remembers of one group. The default is a group that has not been seen yet.
#[derive(Debug, Clone, Default)]
pub struct GroupHistory {
    /// The latest look that showed the group.
    pub look: GroupLook,
    /// Whether the group was there at the stream's latest look.
    pub exists: bool,
    /// How far the group has got, counted in entries from the start of the stream. If 100 entries
    /// were ever added and 30 are waiting to be read, the group has passed 70.
    pub passed: Bounds,
    /// The group's last position at which `passed` was known exactly. A later count can start
    /// there, so no backlog has to be counted twice.
    pub mark: Option<Mark>,
    pub account: Account,
    /// The entries that the latest look, on its own, proves to be missed. `None` if it cannot tell.
    pub missed: Option<u64>,
    /// The entries that it has read since the watch began.
    pub read_total: u64,
    /// How many of the `passed` entries have already been counted, either as read or as lost.
    explained: u64,
    pub first_seen: Option<SystemTime>,
    /// The time of the latest look that found it at a new position, or found it gone.
    pub moved_at: Option<SystemTime>,
    /// When the stream last vanished while the group still needed some of its entries, other than
    /// by expiring. This is recorded under every policy.
    pub vanished_with_backlog: Option<SystemTime>,
}

impl GroupHistory {
    /// Updates the history with a new look at the group. The group has either read or lost each
    /// entry that it has passed since the earlier look. Losses go into `account`, and reads into
    /// `read_total`.
    pub(super) fn advance(&mut self, look: &GroupLook, step: &Step) {
        let is_new = !self.exists;
        // `passed` is how far the group has got, in entries from the start of the stream.
        let passed = if is_new {
            self.begin(look, step);
            passed_at(look, step)
        } else {
            self.passed_after_step(look, step)
        };
        self.enter_losses(look, step, passed, is_new);

        // `explained` is the running total of passed entries that are already counted as read or
        // lost. Any others must be new reads: if the group has passed 70 and 60 are explained, it
        // has just read 10. A new or rewound group has no earlier place to measure from, so all the
        // entries that it has passed count as explained.
        let was_rewound = look.position < self.look.position;
        if is_new || was_rewound {
            self.explained = passed.at_most;
        }
        self.read_total += passed.at_least.saturating_sub(self.explained);
        self.explained = self.explained.max(passed.at_least);

        if look.position != self.look.position {
            self.moved_at = Some(step.look.at);
        }
        // Remember a place whose count is exact, so that a later count can start from it.
        if passed.is_exact() && look.position <= step.after.last {
            self.mark = Some(Mark {
                id: look.position,
                passed: passed.at_least,
            });
        }
        self.missed = missed_at(look, step);
        self.passed = passed;
        self.look = look.clone();
    }

    /// Finds every loss since the earlier look, and enters each in `account`. `passed` is how far
    /// the group has got now, and `is_new` says that the earlier look did not show the group.
    fn enter_losses(&mut self, look: &GroupLook, step: &Step, passed: Bounds, is_new: bool) {
        let mut losses = own_losses(look, step);
        losses.extend(self.removed_by_others(look, step));
        losses.extend(self.skipped(look, step, passed));
        for mut loss in losses {
            if is_new && loss.cause == Cause::Removed {
                loss.cause = Cause::RemovedEarlier;
                // A group can vanish and come back, as when its stream is renamed and renamed back.
                // It then shows its old losses again, so subtract those that are already counted.
                let proven_before = self.account.total.at_least;
                loss.count.at_least = loss.count.at_least.saturating_sub(proven_before);
            }
            self.account.enter(loss, step.look.at);
            // The group passed these entries without reading them, so they must not count as reads.
            self.explained += unread_part(loss, look, step);
        }
        self.account.enter_overdue(&look.overdue_trimmed);
    }

    /// Starts to follow a new group. We make up an earlier look in which the group stood where it
    /// stands now. Comparing the two looks then finds any entries that were removed ahead of the
    /// group since its last read.
    fn begin(&mut self, look: &GroupLook, step: &Step) {
        self.exists = true;
        self.look = look.clone();
        self.mark = None;
        self.first_seen.get_or_insert(step.look.at);
        self.moved_at = Some(step.look.at);
        self.passed = match look.entries_read {
            Some(read) if step.look.server.saw_every_read => Bounds::exactly(read),
            // The server's count is missing or may be too low, so it is only a lower bound.
            read => Bounds::between(read.unwrap_or(0), step.after.added),
        };
    }

    /// Stops following a group that has gone, or whose stream or server has been replaced. The
    /// entries that it still needed are entered as a possible loss. That loss is never proven,
    /// since the group may have finished them just before it went.
    pub(super) fn end(&mut self, mut cause: Cause, step: &Step) {
        if !self.exists {
            return;
        }
        let now = step.look.at;
        self.exists = false;
        self.moved_at = Some(now);
        let mut stream = &step.before;
        if cause == Cause::Destroyed && step.after.may_have_passed(self.look.position) {
            // The stream still exists, and a trim may have passed the group. So the entries that
            // were added since the earlier look may be lost too.
            stream = &step.after;
        }
        let needed = self.unread(stream) + self.look.pending;
        if cause == Cause::Vanished && needed > 0 {
            if step.look.is_due_to_expire {
                // An expiry does not wait for the groups, whatever policy the user has declared.
                cause = Cause::Expired;
            } else {
                self.vanished_with_backlog = Some(now);
            }
        }
        // Under the `safe` policy, the user has promised that a stream is deleted only after its
        // groups have finished. A destroyed group has lost nothing if it needed nothing.
        let is_harmless = match cause {
            Cause::Vanished => step.policy == Some(Policy::Safe),
            Cause::Destroyed => needed == 0,
            _ => false,
        };
        if is_harmless {
            return;
        }

        // Entries that came after the earlier look may be gone too. We cannot count them, but if
        // their ids are times, a gap that reaches to the present includes them.
        let newest = step.before.last.max(EntryId::new(unix_ms(now) + 1, 0));
        let loss = Loss {
            count: Bounds::between(0, needed),
            gap: self.gap_through(newest),
            cause,
        };
        self.account.enter(loss, now);
    }

    /// The most entries of this stream that the group can have left to read.
    pub fn unread(&self, stream: &Counters) -> u64 {
        stream.added.saturating_sub(self.passed.at_least)
    }

    /// The entries that someone other than this process removed between the two looks, while the
    /// group still needed them.
    fn removed_by_others(&self, look: &GroupLook, step: &Step) -> Option<Loss> {
        let stream = &step.after;
        let earlier = &self.look;
        let unread = self.trimmed_unread(look, step);
        let mut at_least = unread.at_least.saturating_sub(step.removed_by_us());
        let mut at_most = unread.at_most;

        // A look gives only the oldest pending id, and only the highest deleted id. So if one
        // pending entry may be gone, we must allow that all of them are. In the same way, if one
        // unread entry may have been deleted, we must allow that all of them were.
        if let Some(oldest) = earlier.oldest_pending_id()
            && (!stream.reaches_back_to(oldest) || stream.max_deleted >= oldest)
        {
            at_most += earlier.pending;
        }
        let may_have_deleted_unread = stream.max_deleted > earlier.position;
        if may_have_deleted_unread {
            at_most = self.unread(stream) + earlier.pending;
        }
        // If no unread entry can have been removed, then any loss is among the pending entries.
        let mut cause = Cause::RemovedPending;
        if may_have_deleted_unread || unread.at_most > 0 {
            cause = Cause::Removed;
        }

        // Someone has used `XDEL` on an entry that the group has not reached. They may have
        // withdrawn the entry on purpose, so the loss is reported as possible, not as proven.
        if step.has_new_delete() && stream.max_deleted > look.position {
            at_least = 0;
            cause = Cause::DeletedAhead;
        }

        // The group cannot have lost more entries than others have removed.
        let removed = step.removed().saturating_sub(step.removed_by_us());
        let count = Bounds::between(at_least, at_most.min(removed));
        // If the counters only leave room for a loss, and show no sign of one, we trust the
        // trimming policy that the user has declared. Under `safe`, for example, nothing is
        // reported.
        let has_evidence = at_least > 0 || cause == Cause::DeletedAhead;
        if count.at_most == 0 || (!has_evidence && self.policy_rules_out_loss(step)) {
            return None;
        }
        // The range of lost ids must include both the deleted entries and the trimmed ones. So it
        // ends above the highest deleted id, or above the last trimmed id if that is higher.
        let mut gap = self.gap_through(stream.max_deleted);
        gap.before = gap.before.max(stream.above_trimmed());
        Some(Loss { count, gap, cause })
    }

    /// The least and the most entries that a trim can have removed before the group read them.
    fn trimmed_unread(&self, look: &GroupLook, step: &Step) -> Bounds {
        if !step.after.may_have_passed(self.look.position) {
            return Bounds::default();
        }
        // A `Look` gives two places, each as a number of entries from the start of the stream. If
        // 40 entries have been removed, the head (the oldest end) is at 40. The group's place may
        // not be known exactly, so take the values that give the widest bounds: the least that it
        // can have read at the earlier look, and the most at the later one.
        let earlier = Look {
            head: step.before.removed(),
            read: self.passed.at_least,
        };
        let later = Look {
            head: step.after.removed(),
            read: self.furthest_by_reading(look, step),
        };
        lost_between(earlier, later)
    }

    /// The most that `passed` can be at `look`, if the group got there by reading alone. It is
    /// `u64::MAX` if the server's count of reads sets no limit.
    fn furthest_by_reading(&self, look: &GroupLook, step: &Step) -> u64 {
        if look.position == self.look.position {
            return self.passed.at_most;
        }
        // A replica may not be told of every read.
        if step.look.server.is_replica {
            return u64::MAX;
        }
        match (self.look.entries_read, look.entries_read) {
            (Some(earlier), Some(later)) if later > earlier => {
                self.passed.at_most + (later - earlier)
            }
            _ => u64::MAX,
        }
    }

    /// Whether the declared policy guarantees that every entry which the group needed was kept.
    fn policy_rules_out_loss(&self, step: &Step) -> bool {
        match step.policy {
            None | Some(Policy::None) => false,
            Some(Policy::Safe) => true,
            Some(Policy::Length(limit) | Policy::SafeCapped(limit)) => {
                // The counters do not say how far back a pending entry lies. So if there is one,
                // assume the worst: that it was the oldest entry held.
                let finished = match self.look.oldest_pending {
                    Some(_) => step.before.removed(),
                    None => self.passed.at_least,
                };
                // The newest `limit` entries are always kept, so a backlog of that size is safe.
                step.after.added.saturating_sub(finished) <= limit
            }
            Some(Policy::Duration(limit)) => self
                .age_of_oldest_needed(step)
                .is_some_and(|age| age < limit),
        }
    }

    /// The greatest age that an entry can have by now, if the group has needed it at any time since
    /// the earlier look. `None` if the ids are not times.
    fn age_of_oldest_needed(&self, step: &Step) -> Option<Duration> {
        let now = step.look.at;
        let by_id = age(self.look.first_needed(), now)?;
        // If the group had finished everything, any entry that it needs came after that look.
        let needed_nothing = self.look.first_needed() > step.before.last;
        match step.earlier_time {
            Some(earlier) if needed_nothing => Some(time_between(earlier, now)),
            _ => Some(by_id),
        }
    }

    /// The entries that the group was made to skip, by `XGROUP SETID`, `CREATE` or `DELCONSUMER`.
    /// They are still in the stream, but no worker will be given them.
    fn skipped(&self, look: &GroupLook, step: &Step, passed: Bounds) -> Vec<Loss> {
        let earlier = &self.look;
        let mut losses = Vec::new();

        // Reading creates a consumer. Reading also leaves `entries-read` set, unless the group has
        // to pass a deleted entry, whereas `XGROUP SETID` clears it. So a group with no count was
        // moved if it has no consumer, or if it has just lost its count for no other reason.
        let has_no_delete_ahead = step.after.max_deleted < earlier.position;
        let dropped_its_count = earlier.entries_read.is_some() && has_no_delete_ahead;
        let cannot_have_read =
            look.entries_read.is_none() && (look.consumers == 0 || dropped_its_count);
        if look.position > earlier.position && cannot_have_read {
            losses.push(Loss {
                count: Bounds::between(0, passed.at_most.saturating_sub(self.passed.at_least)),
                gap: self.gap_through(look.position),
                cause: Cause::Moved,
            });
        }

        // A deleted consumer takes its pending entries with it, which looks just like `XACK`.
        let some_left_the_list = look.pending < earlier.pending
            || look.oldest_pending_id() > earlier.oldest_pending_id();
        if look.consumers < earlier.consumers && earlier.pending > 0 && some_left_the_list {
            losses.push(Loss {
                count: Bounds::between(0, earlier.pending),
                gap: self.gap_through(earlier.position),
                cause: Cause::ConsumerDeleted,
            });
        }
        losses
    }

    /// Bounds on `passed` at the new look. If that look alone does not give an exact figure, the
    /// earlier look narrows the bounds.
    fn passed_after_step(&self, look: &GroupLook, step: &Step) -> Bounds {
        let by_look = passed_at(look, step);
        let was_rewound = look.position < self.look.position;
        if by_look.is_exact() || was_rewound {
            return by_look;
        }
        // The group has not gone back. If it has reached the id that was newest at the earlier
        // look, it has passed every entry that had been added by then.
        let mut at_least = by_look.at_least.max(self.passed.at_least);
        if look.position >= step.before.last {
            at_least = at_least.max(step.before.added);
        }
        // The group can have gone forward only by reading entries, or by losing them. If entries
        // were deleted ahead of it, no counter says how many, so the upper bound cannot be
        // narrowed.
        if step.after.max_deleted > self.look.position && step.removed() > 0 {
            return Bounds::between(at_least, by_look.at_most);
        }
        let most_lost = self.trimmed_unread(look, step).at_most;
        let at_most = self
            .furthest_by_reading(look, step)
            .saturating_add(most_lost);
        Bounds::between(at_least, at_most.min(by_look.at_most))
    }

    /// The ids from the oldest entry that the group needed at the earlier look, up to `last`.
    fn gap_through(&self, last: EntryId) -> Gap {
        Gap::around(self.look.first_needed(), last)
    }
}

/// Bounds on [`GroupHistory::passed`], from the later look alone.
fn passed_at(group: &GroupLook, step: &Step) -> Bounds {
    let stream = &step.after;
    let removed = stream.removed();
    if group.position >= stream.last {
        return Bounds::exactly(stream.added);
    }
    // Every entry held comes after the group's position, so the group has passed exactly the
    // removed entries.
    if !stream.reaches_back_to(group.position) {
        return Bounds::exactly(removed);
    }
    if let Some(counted) = group.counted {
        return Bounds::exactly(counted);
    }
    match group.entries_read {
        // Servers disagree on whether `entries-read` includes skipped entries. If nothing has been
        // removed then nothing was skipped, so the count is exact on all of them.
        Some(read) if removed == 0 && step.look.server.saw_every_read => Bounds::exactly(read),
        // The group has passed at least the removed entries and the first entry held.
        read => Bounds::between(read.unwrap_or(0).max(removed + 1), stream.added),
    }
}

/// How many entries were trimmed ahead of a group, by the later look alone. `None` if the server
/// has no count of the group's reads, or if that count proves nothing.
fn missed_at(group: &GroupLook, step: &Step) -> Option<u64> {
    if !step.after.may_have_passed(group.position) {
        return Some(0);
    }
    let look = Look {
        head: step.after.removed(),
        read: group.entries_read?,
    };
    // The count proves a loss only if the server saw every read, and no entry ahead of the group
    // was deleted by id.
    let is_proof = step.look.server.saw_every_read && step.after.max_deleted <= group.position;
    if is_proof || look.missed() == 0 {
        return Some(look.missed());
    }
    None
}

/// The entries that this process's cap or budget took from a group. The unread ones are a proven
/// loss. The pending ones are only a possible loss, since their worker may yet finish them.
fn own_losses(group: &GroupLook, step: &Step) -> Vec<Loss> {
    let mut losses = Vec::new();
    for taken in step.look.own_trims.iter().flat_map(|trim| &trim.taken) {
        if taken.group.as_ref() == Some(&group.name) {
            losses.push(Loss {
                count: Bounds::between(taken.unread, taken.unread + taken.pending),
                gap: Gap::around(taken.first, taken.last),
                cause: Cause::OwnTrim,
            });
        }
    }
    losses
}

/// How many entries of a loss the group passed without reading them. `read_total` leaves these out.
fn unread_part(loss: Loss, group: &GroupLook, step: &Step) -> u64 {
    // If workers delete the entries that they have read, every entry is a possible loss. Leaving
    // all of those out would make the group's rate 0, so only proven losses are left out.
    let workers_delete = step.has_new_delete() && step.after.max_deleted <= group.position;
    match loss.cause {
        Cause::RemovedPending | Cause::ConsumerDeleted => 0,
        Cause::OwnTrim => loss.count.at_least,
        Cause::Removed if workers_delete => loss.count.at_least,
        _ => loss.count.at_most,
    }
}
