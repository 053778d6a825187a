//! Traffic that follows the same curve on every day.

use rand_distr::{Distribution, Poisson};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

use super::curve::Curve;
use crate::{Arrivals, lesson};

/// How a day's entries fall into its minutes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ArrivalPattern {
    /// Each minute gets its share, and every day is the same.
    #[default]
    Even,
    /// Each minute's count is drawn at random around its share.
    Poisson,
}

/// A number of entries a day, shared among the minutes by a curve.
///
/// ```
/// use daily_stream::{DailyTraffic, lesson};
///
/// // Rounding each minute's share would leave none of these.
/// let quiet = DailyTraffic { days: 2, ..DailyTraffic::new(100, lesson::curve()) };
/// assert_eq!(quiet.arrivals().total(), 200);
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct DailyTraffic {
    /// The number of entries in a day. With Poisson arrivals, this is the average.
    pub events: u64,
    /// The shape of each day.
    pub curve: Curve,
    /// Days in the run.
    pub days: u32,
    /// Whether arrivals are even or random.
    pub pattern: ArrivalPattern,
    /// Decides any random arrivals.
    pub seed: u32,
}

impl DailyTraffic {
    /// One day with even arrivals.
    pub fn new(events: u64, curve: Curve) -> Self {
        Self {
            events,
            curve,
            days: 1,
            pattern: ArrivalPattern::Even,
            seed: lesson::SEED,
        }
    }

    /// One day that follows the curve as closely as whole entries can.
    pub fn even_day(&self) -> Arrivals {
        Arrivals::shared_out(self.events, &self.curve.minute_weights())
    }

    /// How many entries arrive in each minute of the run.
    pub fn arrivals(&self) -> Arrivals {
        if self.pattern == ArrivalPattern::Poisson {
            return self.random_arrivals();
        }
        let day = self.even_day();
        (0..self.days).flat_map(|_| day.counts()).collect()
    }

    /// Draws each minute's count at random, with the minute's share of the day as its mean. The
    /// Poisson distribution describes such counts when entries arrive independently of each other.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "a Poisson draw is a whole number, and never negative"
    )]
    fn random_arrivals(&self) -> Arrivals {
        let weights = self.curve.minute_weights();
        let total_weight: u128 = weights.iter().sum();
        let entries_per_weight = self.events as f64 / total_weight as f64;
        let distributions: Vec<_> = weights
            .iter()
            .map(|&weight| Poisson::new(weight as f64 * entries_per_weight))
            .collect();

        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed.into());
        let mut counts = Vec::new();
        for _ in 0..self.days {
            for distribution in &distributions {
                match distribution {
                    Ok(poisson) => counts.push(poisson.sample(&mut rng) as u64),
                    // `Poisson::new` refuses a mean of 0. In such a minute nothing arrives.
                    Err(_) => counts.push(0),
                }
            }
        }
        counts.into_iter().collect()
    }
}
