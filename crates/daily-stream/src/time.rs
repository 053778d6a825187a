//! The model's time, which moves in whole minutes.

use std::fmt;
use std::ops::Add;

/// The one-minute steps of a day.
pub const MINUTES_PER_DAY: u32 = 24 * 60;

/// One step of a run, counted from 0:00 on its first day.
///
/// ```
/// use daily_stream::Minute;
///
/// assert_eq!(Minute::at(17, 59), Minute(1079));
/// assert_eq!(Minute(1079).to_string(), "17:59");
/// assert_eq!(Minute(1445).to_string(), "day 2 0:05");
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
pub struct Minute(pub u32);

impl Minute {
    /// A time of the clock on the first day.
    pub const fn at(hour: u32, minute: u32) -> Self {
        Self(hour * 60 + minute)
    }

    /// The minute that lies `span` before this one, or the first of the run if that is later.
    #[must_use]
    #[inline]
    pub const fn back(self, span: Span) -> Self {
        Self(self.0.saturating_sub(span.0))
    }

    #[inline]
    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }
}

impl Add<Span> for Minute {
    type Output = Self;

    fn add(self, span: Span) -> Self {
        Self(self.0.saturating_add(span.0))
    }
}

impl fmt::Display for Minute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (days_before, of_day) = (self.0 / MINUTES_PER_DAY, self.0 % MINUTES_PER_DAY);
        let clock = format!("{}:{:02}", of_day / 60, of_day % 60);
        match days_before {
            0 => f.pad(&clock),
            _ => f.pad(&format!("day {} {clock}", days_before + 1)),
        }
    }
}

/// A length of time, in whole minutes.
///
/// ```
/// use daily_stream::Span;
///
/// assert_eq!("1h 30m".parse(), Ok(Span::from_minutes(90)));
/// assert_eq!(Span::from_minutes(90).to_string(), "90m");
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(u32);

impl Span {
    /// A span of so many minutes.
    #[inline]
    pub const fn from_minutes(minutes: u32) -> Self {
        Self(minutes)
    }

    /// The minutes in this span.
    #[inline]
    pub const fn minutes(self) -> u32 {
        self.0
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}m", self.0))
    }
}
