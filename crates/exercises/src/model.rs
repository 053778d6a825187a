//! Lesson 2's simulation, as the judge of the exercises that follow a group through some minutes.

use daily_stream::{Arrivals, Group, Outcome, Policy, Simulation, TrimOrder};
use fastrand::Rng;

/// A group that reads up to `rate` entries a minute.
pub(crate) fn group(rate: u64) -> Group {
    Group::new("reader", rate).expect("the exercises' rates are small")
}

/// Plays a run in which `arrivals` holds each minute's count.
pub(crate) fn play(arrivals: &[u64], groups: &[Group], policy: Policy, trim: TrimOrder) -> Outcome {
    let arrivals: Arrivals = arrivals.iter().copied().collect();
    Outcome::of(Simulation::new(&arrivals, groups, policy, trim))
}

/// The arrivals of a few minutes, some quiet and some busy.
pub(crate) fn some_arrivals(rng: &mut Rng) -> Vec<u64> {
    let mut count = || {
        if rng.bool() {
            rng.u64(0..=3)
        } else {
            rng.u64(0..=20)
        }
    };
    let mut arrivals: Vec<u64> = (0..12).map(|_| count()).collect();
    arrivals.truncate(rng.usize(1..=12));
    arrivals
}

/// The least number that is `enough`, found by trying each in turn.
pub(crate) fn least(enough: impl Fn(u64) -> bool) -> u64 {
    (0..u64::MAX)
        .find(|&number| enough(number))
        .expect("some number is enough")
}
