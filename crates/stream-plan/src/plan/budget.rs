//! Whether a stream fits its budget, and what would make it fit.

use daily_stream::Span;
use serde::Serialize;

use super::goal::Budget;
use super::planner::Planner;
use super::search::least_passing;
use crate::days::UNLIMITED_RATE;
use crate::limits::{Limits, NO_AGE_LIMIT};

/// How the limit compares with a budget.
///
/// ```
/// use stream_plan::{Goal, Plan};
///
/// let goal = Goal { budget: Some("100,000".parse()?), ..Goal::default() };
/// let budget = Plan::new(&daily_stream::Scenario::lesson(), goal).budget.unwrap();
/// assert!(!budget.fits);
/// assert_eq!(budget.outage.map(|outage| outage.minutes()), Some(9));
/// # Ok::<(), stream_plan::GoalError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct BudgetFit {
    /// The budget as a number of entries. A budget in bytes is divided by the size of an entry.
    pub entries: u64,
    /// The greatest length that fits, after memory is set aside for pending entries and as a safety
    /// margin.
    pub length: u64,
    /// Whether the limit fits at the groups' own rates.
    pub fits: bool,
    /// The rate that every group must reach for the limit to fit. `None` if the limit fits already,
    /// or if no rate is enough.
    pub rate: Option<u64>,
    /// The longest outage that `length` covers, with no headroom. `None` if it loses entries even
    /// without one.
    #[serde(skip)]
    pub outage: Option<Span>,
}

impl BudgetFit {
    /// Compares the budget with the plan's `limit`, if the plan has one.
    ///
    /// Returns `None` if the budget is in bytes and the size of an entry is unknown.
    pub(super) fn new(planner: &Planner, budget: Budget, limit: Option<u64>) -> Option<Self> {
        let entries = match budget {
            Budget::Entries(entries) => entries,
            Budget::Bytes(bytes) => planner.memory.as_ref()?.bare_entries_in(bytes),
        };
        // The last argument is a rate to which slower groups are sped up. With 0, every group keeps
        // its own rate.
        let length = length_that_fits(planner, budget, 0)?;
        let fits = limit.is_some_and(|limit| limit <= length);
        Some(Self {
            entries,
            length,
            fits,
            rate: if fits {
                None
            } else {
                rate_that_fits(planner, budget)
            },
            // If no limit is safe, some group loses entries whatever the outage.
            outage: limit.and_then(|_| outage_covered_by(planner, length)),
        })
    }
}

/// The greatest length that fits the budget, if every group reads at `least_rate` or faster.
fn length_that_fits(planner: &Planner, budget: Budget, least_rate: u64) -> Option<u64> {
    match budget {
        Budget::Entries(entries) => Some(entries),
        Budget::Bytes(bytes) => {
            let memory = planner.memory.as_ref()?.with_least_rate(least_rate);
            Some(memory.entries_in(bytes))
        }
    }
}

/// The length limit that the plan would advise, if every group read at `least_rate` or faster.
fn length_needed(planner: &Planner, least_rate: u64) -> u64 {
    let mut groups = planner.slowest.clone();
    for group in &mut groups {
        group.rate = group.rate.max(least_rate);
    }
    let needs = planner.run.needs(&groups, planner.margins.outage);
    planner.length_to_set(&needs)
}

/// The least rate at which the limit fits the budget, if every group reads at least that fast.
fn rate_that_fits(planner: &Planner, budget: Budget) -> Option<u64> {
    // Start from the slowest group's rate, raised until every group can catch up.
    let mut rate = planner.slowest.iter().map(|group| group.rate).min()?;
    for group in &planner.slowest {
        if !planner.days.is_stable(group) {
            rate = rate.max(planner.days.stable_rate(group)?);
        }
    }
    // A faster group needs a shorter limit. But it also has more entries pending, and those use up
    // some of the budget. `room` is how many entries the rest of the budget can hold. So first find
    // a rate at which the limit fits in the present room. Then work out the room at that new rate,
    // and try again if the limit no longer fits.
    loop {
        let room = length_that_fits(planner, budget, rate)?;
        let fits_room = |rate| length_needed(planner, rate) <= room;
        rate = least_passing(rate, UNLIMITED_RATE, fits_room)?;

        let new_room = length_that_fits(planner, budget, rate)?;
        if length_needed(planner, rate) <= new_room {
            return Some(rate);
        }
    }
}

/// The longest outage that every group survives under this length. `None` if some group loses
/// entries even with no outage.
fn outage_covered_by(planner: &Planner, length: u64) -> Option<Span> {
    let run = planner.run_for_outages(length);
    let limits = Limits {
        length,
        age: NO_AGE_LIMIT,
    };
    let mut minutes = u32::MAX;
    for group in &planner.slowest {
        minutes = minutes.min(run.longest_outage(group, limits)?);
    }
    Some(Span::from_minutes(minutes))
}
