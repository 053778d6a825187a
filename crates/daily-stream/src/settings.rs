//! What a user may change. This one definition is the command-line options of three programs,
//! the keys of a scenario file, and the way to describe a scenario in code.

use entry_id::Field;

#[cfg(feature = "clap")]
use crate::spelling::{parse_days, parse_events, parse_seed};
use crate::{Curve, Group, Pause, Policy, TrimOrder};

/// The ways in which a scenario differs from the lesson's. What is left unset stays as it is there.
///
/// ```
/// use daily_stream::{Scenario, Settings};
///
/// let three_days = Scenario::new(Settings { days: Some(3), ..Settings::default() })?;
/// assert_eq!(three_days.arrivals().total(), 1_800_000);
/// # Ok::<(), daily_stream::ScenarioError>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::Parser), command(about = None, long_about = None))]
pub struct Settings {
    /// Entries a day
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", value_parser = parse_events))]
    #[cfg_attr(feature = "clap", arg(allow_hyphen_values = true))]
    pub events: Option<u64>,

    /// Days to run
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", value_parser = parse_days))]
    #[cfg_attr(feature = "clap", arg(allow_hyphen_values = true))]
    pub days: Option<u32>,

    /// Decides the generated entries and any random arrivals
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", value_parser = parse_seed))]
    #[cfg_attr(feature = "clap", arg(allow_hyphen_values = true))]
    pub seed: Option<u32>,

    /// How busy each part of the day is: 1, 24, 288 or any count of weights that divides 1,440
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "W,W,...", allow_hyphen_values = true)
    )]
    pub curve: Option<Curve>,

    /// Whether each minute gets its exact share, or a random count around it
    #[cfg_attr(feature = "clap", arg(long, value_name = "even|poisson"))]
    pub arrivals: Option<ArrivalPattern>,

    /// A group and the most entries it reads in a minute; repeatable
    #[cfg_attr(feature = "clap", arg(long = "group", value_name = "NAME=RATE"))]
    pub groups: Vec<Group>,

    /// Stops a group for a while; for a later day write "NAME@day 2 17:00+30m"; repeatable
    #[cfg_attr(feature = "clap", arg(long = "pause", value_name = "NAME@17:00+30m"))]
    pub pauses: Vec<Pause>,

    /// What the stream keeps: none, length:N, duration:60m, safe or safe:N; repeatable
    #[cfg_attr(feature = "clap", arg(long = "policy", value_name = "POLICY"))]
    pub policies: Vec<Policy>,

    /// When in each minute the stream is trimmed
    #[cfg_attr(feature = "clap", arg(long, value_name = "after-read|before-read"))]
    pub trim: Option<TrimOrder>,

    /// A field of the sample that every entry is, in place of generated entries; repeatable
    #[cfg_attr(feature = "clap", arg(long = "field", value_name = "NAME=VALUE"))]
    pub fields: Vec<Field>,
}

#[cfg(feature = "cli")]
impl Settings {
    /// These settings, with each that is unset taken from `fallback`. Lists are not merged.
    pub(crate) fn or(self, fallback: Self) -> Self {
        Self {
            events: self.events.or(fallback.events),
            days: self.days.or(fallback.days),
            seed: self.seed.or(fallback.seed),
            curve: self.curve.or(fallback.curve),
            arrivals: self.arrivals.or(fallback.arrivals),
            groups: list_or(self.groups, fallback.groups),
            pauses: list_or(self.pauses, fallback.pauses),
            policies: list_or(self.policies, fallback.policies),
            trim: self.trim.or(fallback.trim),
            fields: list_or(self.fields, fallback.fields),
        }
    }
}

pub(crate) fn list_or<T>(list: Vec<T>, fallback: Vec<T>) -> Vec<T> {
    if list.is_empty() { fallback } else { list }
}

/// How a day's entries fall into its minutes.
///
/// ```
/// use daily_stream::ArrivalPattern;
///
/// assert_eq!("Poisson".parse(), Ok(ArrivalPattern::Poisson));
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ArrivalPattern {
    /// Each minute gets its share, and every day is the same.
    #[default]
    Even,
    /// Each minute's count is drawn at random around its share.
    Poisson,
}

/// A setting that a [`ScenarioError`](crate::ScenarioError) can blame. See there for an example.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Setting {
    /// The entries a day.
    Events,
    /// The days.
    Days,
    /// The group at this index.
    Group(usize),
    /// The pause at this index.
    Pause(usize),
    /// The policy at this index.
    Policy(usize),
    /// The field at this index.
    Field(usize),
}
