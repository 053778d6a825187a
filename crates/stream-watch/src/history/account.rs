//! One group's losses since the watch began.

use std::time::SystemTime;

use entry_id::EntryId;

use crate::counters::Bounds;

/// If there are more gaps than this, the nearest two are joined. The list then stays short, and
/// still covers every loss.
const MOST_GAPS: usize = 100;

/// The ids between two others, among which entries were lost.
///
/// ```
/// use entry_id::EntryId;
/// use stream_watch::Gap;
///
/// let gap = Gap::new(EntryId::new(2, 0), EntryId::new(8, 0));
/// let command = format!("XRANGE backup ({} ({}", gap.after, gap.before);
/// assert_eq!(command, "XRANGE backup (2-0 (8-0");
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Gap {
    /// An id below every entry in the gap.
    pub after: EntryId,
    /// An id above every entry in the gap.
    pub before: EntryId,
}

impl Gap {
    /// The ids above `after` and below `before`.
    pub fn new(after: EntryId, before: EntryId) -> Self {
        Self { after, before }
    }

    /// A gap that holds `first`, `last` and every id between them.
    pub(super) fn around(first: EntryId, last: EntryId) -> Self {
        // The id just below `5-0` is `4-18446744073709551615`. Any lower id will do, so we take
        // `4-0`, which a person can read.
        let after = match first.seq.checked_sub(1) {
            Some(seq) => EntryId::new(first.ms, seq),
            None => EntryId::new(first.ms.saturating_sub(1), 0),
        };
        Self::new(after, last.next().unwrap_or(last))
    }

    /// The smallest gap that covers both.
    pub(crate) fn joined(self, other: Self) -> Self {
        Self::new(self.after.min(other.after), self.before.max(other.before))
    }
}

/// How entries were lost, or may have been.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// They were removed between two looks.
    Removed,
    /// They had been removed before the first look.
    RemovedEarlier,
    /// They were deleted by id, ahead of the group.
    DeletedAhead,
    /// They were removed while a worker had them.
    RemovedPending,
    /// This process took them, to hold a cap or a budget.
    OwnTrim,
    /// The stream went away, or was replaced.
    Vanished,
    /// The stream went away when it was due to expire, and the group had a backlog.
    Expired,
    /// Another server answered, which may lack them.
    ServerChanged,
    /// The group was destroyed.
    Destroyed,
    /// The group was moved past them.
    Moved,
    /// The consumer that had them was deleted.
    ConsumerDeleted,
}

/// What a group lost between two looks, or may have lost.
#[derive(Debug, Clone, Copy)]
pub struct Loss {
    pub count: Bounds,
    pub gap: Gap,
    pub cause: Cause,
}

/// When a loss was entered in an account, and its cause.
#[derive(Debug, Clone, Copy)]
pub struct Event {
    pub at: SystemTime,
    pub cause: Cause,
}

/// Everything that a group has lost, or may have lost.
#[derive(Debug, Clone, Default)]
pub struct Account {
    pub total: Bounds,
    pub gaps: Vec<Gap>,
    /// The latest loss that was proven.
    pub last_proof: Option<Event>,
    /// The latest loss that could be neither proven nor ruled out.
    pub last_doubt: Option<Event>,
    /// The latest time that someone destroyed or moved the group, or deleted a busy consumer.
    pub last_skip: Option<Event>,
    /// The most pending entries that were ever trimmed and overdue at the same look.
    most_overdue: u64,
}

impl Account {
    /// Adds a loss to the totals and the gaps. It is also remembered as the latest event of its
    /// kind: a proven loss, a skip, or a possible loss (a *doubt*).
    pub fn enter(&mut self, loss: Loss, at: SystemTime) {
        self.total += loss.count;
        self.add_gap(loss.gap);

        let cause = loss.cause;
        let event = Some(Event { at, cause });
        match cause {
            _ if loss.count.at_least > 0 => self.last_proof = event,
            Cause::Destroyed | Cause::Moved | Cause::ConsumerDeleted => self.last_skip = event,
            _ => self.last_doubt = event,
        }
    }

    /// Turns a possible loss into a proven one. These entries were trimmed while they were pending,
    /// and their worker has not acknowledged them in time.
    ///
    /// Every check lists the same ids again. So that none counts twice, the total grows only when
    /// the list is longer than it has ever been.
    pub fn enter_overdue(&mut self, ids: &[EntryId]) {
        let Some(&first) = ids.first() else {
            return;
        };
        let last = ids[ids.len() - 1];
        let count = ids.len() as u64;
        let newly_proven = count.saturating_sub(self.most_overdue);
        let at_least = self.total.at_least + newly_proven;
        self.total = Bounds::between(at_least, self.total.at_most);
        self.most_overdue = self.most_overdue.max(count);
        self.add_gap(Gap::around(first, last));
    }

    /// Adds a gap, keeps the gaps in order, and joins those that overlap.
    fn add_gap(&mut self, new: Gap) {
        let mut all = self.gaps.clone();
        all.push(new);
        all.sort_by_key(|gap| gap.after);

        self.gaps.clear();
        for gap in all {
            match self.gaps.last_mut() {
                Some(previous) if gap.after < previous.before => *previous = previous.joined(gap),
                _ => self.gaps.push(gap),
            }
        }
        if self.gaps.len() > MOST_GAPS {
            self.join_nearest_gaps();
        }
    }

    /// Joins the two neighbouring gaps that have the least time between them.
    fn join_nearest_gaps(&mut self) {
        let distance_to_previous =
            |&index: &usize| self.gaps[index].after.ms - self.gaps[index - 1].before.ms;
        if let Some(index) = (1..self.gaps.len()).min_by_key(distance_to_previous) {
            let later = self.gaps.remove(index);
            self.gaps[index - 1] = self.gaps[index - 1].joined(later);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gaps_stay_few_and_cover_every_loss() {
        let mut account = Account::default();
        let lost = (1..=5_000).map(|n| EntryId::new(n * n % 100_003 + 1, 0));
        for id in lost.clone() {
            let loss = Loss {
                count: Bounds::exactly(1),
                gap: Gap::around(id, id),
                cause: Cause::Removed,
            };
            account.enter(loss, SystemTime::UNIX_EPOCH);
        }
        assert_eq!(account.total, Bounds::exactly(5_000));
        assert_eq!(account.gaps.len(), MOST_GAPS);
        for id in lost {
            let covers = |gap: &Gap| gap.after < id && id < gap.before;
            assert!(account.gaps.iter().any(covers), "{id}");
        }
    }
}
