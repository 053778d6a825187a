//! What a plan has to allow for, beyond the scenario.

use std::str::FromStr;

use daily_stream::{MINUTES_PER_DAY, Steps};
use lesson_io::{
    CountError, QuantityError, parse_bytes, parse_count, parse_duration, quote, split_unit,
};

use crate::days::Margins;

/// The longest delay that can be planned for.
const DELAY_DAYS: u32 = 31;
pub const LONGEST_DELAY_MINUTES: u32 = DELAY_DAYS * MINUTES_PER_DAY;

/// The delays that a plan must allow for, and the budget that the stream should fit.
///
/// ```
/// use stream_plan::Goal;
///
/// let goal = Goal { outage: "2h".parse()?, ..Goal::default() };
/// assert_eq!(goal.ack_within.minutes(), 5);
/// # Ok::<(), stream_plan::GoalError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Goal {
    /// How long any one group may stop for without warning. The default is 30 minutes.
    pub outage: Delay,
    /// How long an entry stays needed after it is read. The default is 5 minutes.
    pub ack_within: Delay,
    /// If given, the plan says whether the stream fits it, and what would make it fit.
    pub budget: Option<Budget>,
}

impl Default for Goal {
    fn default() -> Self {
        Self {
            outage: Delay(30),
            ack_within: Delay(5),
            budget: None,
        }
    }
}

impl Goal {
    /// The two delays, in the steps of the model.
    pub(crate) fn margins(self) -> Margins {
        Margins {
            outage: Steps(self.outage.0),
            ack_within: Steps(self.ack_within.0),
        }
    }
}

/// A time of up to 31 days, rounded up to whole minutes. See [`Goal`] for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Delay(u32);

impl Delay {
    /// Its length in minutes.
    pub fn minutes(self) -> u32 {
        self.0
    }
}

impl FromStr for Delay {
    type Err = GoalError;

    fn from_str(text: &str) -> Result<Self, GoalError> {
        let milliseconds = parse_duration(text)?.as_millis();
        let minutes = milliseconds.div_ceil(60_000);
        match u32::try_from(minutes) {
            Ok(minutes) if minutes <= LONGEST_DELAY_MINUTES => Ok(Self(minutes)),
            _ => Err(GoalError::TooLong(quote(text))),
        }
    }
}

/// The most that a stream may hold.
///
/// ```
/// use stream_plan::Budget;
///
/// assert_eq!("50,000".parse(), Ok(Budget::Entries(50_000)));
/// assert_eq!("2MiB".parse(), Ok(Budget::Bytes(2 << 20)));
/// assert_eq!("2 mb".parse(), Ok(Budget::Bytes(2_000_000)));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Budget {
    /// A number of entries.
    Entries(u64),
    /// A number of bytes of a server's memory.
    Bytes(u64),
}

impl FromStr for Budget {
    type Err = GoalError;

    fn from_str(text: &str) -> Result<Self, GoalError> {
        let (number, unit) = split_unit(text);
        let unit = unit.to_lowercase();
        if !number.is_empty() && (unit.is_empty() || unit == "entries") {
            return Ok(Self::Entries(parse_count(number)?));
        }
        // `2M` could mean two megabytes or two million entries, so a unit of memory must end in
        // `B`.
        if !unit.ends_with('b') && unit != "bytes" {
            return Err(GoalError::Budget(quote(text)));
        }
        match parse_bytes(text)? {
            // `parse_bytes` returns `u64::MAX` for any size that is too large to count.
            u64::MAX => Err(GoalError::BudgetTooLarge(quote(text))),
            bytes => Ok(Self::Bytes(bytes)),
        }
    }
}

/// Why some text is not a [`Delay`] or a [`Budget`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GoalError {
    /// It is not a length of time, or not a size.
    #[error(transparent)]
    Quantity(#[from] QuantityError),
    /// The delay is longer than 31 days.
    #[error("{0} is too long: expected at most {DELAY_DAYS} days")]
    TooLong(String),
    /// The budget's number is wrong.
    #[error(transparent)]
    Count(#[from] CountError),
    /// The budget has more bytes than a `u64` can hold.
    #[error("{0} is too large: expected less than 16 EiB")]
    BudgetTooLarge(String),
    /// The budget's unit is missing or unknown.
    #[error("{0} is not a budget: expected entries, as in 50,000, or memory, as in 2MiB or 1.5GB")]
    Budget(String),
}
