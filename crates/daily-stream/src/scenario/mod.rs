//! What a run assumes: the user's settings, and the lesson's values for any that are unset.

mod build;
mod pause;
mod settings;
mod validate;

pub use pause::{Pause, PauseStart};
pub use settings::Settings;
pub use validate::ScenarioError;

use crate::{
    Arrivals, DailyTraffic, EntrySource, Group, MINUTES_PER_DAY, Policy, Sample, Simulation,
    Traffic, TrimOrder, lesson,
};

/// Everything that a run assumes. It remembers which settings were given, and which are the
/// lesson's.
///
/// ```
/// use daily_stream::{Scenario, Settings};
///
/// let quiet = Scenario::new(Settings { events: Some(1_000), ..Settings::default() })?;
/// assert_eq!(quiet.arrivals().total(), 1_000);
/// assert_eq!(quiet.groups(), Scenario::lesson().groups());
/// assert_eq!(quiet.given().groups, None);
///
/// assert_eq!(Scenario::new(Settings::default())?, Scenario::lesson());
/// # Ok::<(), daily_stream::ScenarioError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Scenario {
    given: Settings,
    traffic: Traffic,
    groups: Vec<Group>,
    sample: Option<Sample>,
}

/// One line of the policy table: a policy, and the groups that read under it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// What the table calls it.
    pub label: String,
    /// What the stream keeps.
    pub policy: Policy,
    /// The groups, with their pauses.
    pub groups: Vec<Group>,
    /// When in each minute the policy is applied.
    pub trim: TrimOrder,
}

impl Row {
    /// This row's stream, before the first minute.
    pub fn simulation<'a>(&'a self, arrivals: &'a Arrivals) -> Simulation<'a> {
        Simulation::new(arrivals, &self.groups, self.policy, self.trim)
    }
}

impl Scenario {
    /// The library's day, which lesson 2 describes.
    pub fn lesson() -> Self {
        let day = DailyTraffic::new(lesson::EVENTS, lesson::curve());
        Self {
            given: Settings::default(),
            traffic: Traffic::Daily(day),
            groups: lesson::groups(),
            sample: None,
        }
    }

    /// The settings as they were given. For any that is unset, the lesson's value is used.
    pub fn given(&self) -> &Settings {
        &self.given
    }

    /// Whether the user gave no settings at all. A setting counts even if it has the lesson's
    /// value.
    pub fn is_lesson(&self) -> bool {
        self.given == Settings::default()
    }

    /// Whether the amount or the shape of the traffic was given.
    pub fn has_own_traffic(&self) -> bool {
        self.given.events.is_some() || self.given.curve.is_some() || self.given.traffic.is_some()
    }

    /// Whether the entries were described, rather than generated as in the lesson.
    pub fn has_own_entry(&self) -> bool {
        self.sample.is_some()
    }

    /// Where the arrivals come from.
    pub fn traffic(&self) -> &Traffic {
        &self.traffic
    }

    /// How many entries arrive in each minute of the run.
    pub fn arrivals(&self) -> Arrivals {
        self.traffic.arrivals()
    }

    /// The entries of an average day.
    pub fn events(&self) -> u64 {
        self.traffic.events()
    }

    /// Days in the run, rounded up.
    pub fn days(&self) -> u32 {
        self.traffic.end().0.div_ceil(MINUTES_PER_DAY)
    }

    /// The random seed, which decides the generated entries and any random arrivals.
    pub fn seed(&self) -> u32 {
        self.given.seed.unwrap_or(lesson::SEED)
    }

    /// The groups, with their pauses. There is at least one.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The policies to compare. There is at least one.
    pub fn policies(&self) -> &[Policy] {
        self.given.policies.as_deref().unwrap_or(&lesson::POLICIES)
    }

    /// When in each minute the stream is trimmed.
    pub fn trim(&self) -> TrimOrder {
        self.given.trim.unwrap_or_default()
    }

    /// The name of the stream on its server, if a scenario file gives it.
    pub fn key(&self) -> Option<&str> {
        self.given.key.as_deref()
    }

    /// The entries that the stream repeats, or `None` if entries are generated.
    pub fn sample(&self) -> Option<&Sample> {
        self.sample.as_ref()
    }

    /// What each entry holds.
    pub fn entries(&self) -> EntrySource {
        EntrySource::new(self.sample.clone(), self.seed())
    }

    /// The rows of the policy table, one for each policy. The lesson adds an extra row, in which
    /// the slowest group pauses under the safe policy.
    pub fn rows(&self) -> Vec<Row> {
        let mut rows = Vec::new();
        for &policy in self.policies() {
            rows.push(self.row(policy));
        }
        // The lesson's extra row is shown only beside the lesson's own groups and policies.
        let given = &self.given;
        let has_default_groups = given.groups.is_none() && given.traffic.is_none();
        if has_default_groups && given.pauses.is_empty() && given.policies.is_none() {
            rows.push(self.row_with_lesson_pause());
        }
        rows
    }

    fn row(&self, policy: Policy) -> Row {
        Row {
            label: policy.label(),
            policy,
            groups: self.groups.clone(),
            trim: self.trim(),
        }
    }

    /// The safe policy on a day when the slowest group stops for a while.
    fn row_with_lesson_pause(&self) -> Row {
        let mut row = self.row(Policy::Safe);
        row.label = format!("safe + {} min pause", lesson::PAUSE_LENGTH.minutes());
        if let Some(slowest) = row.groups.iter_mut().min_by_key(|group| group.rate()) {
            slowest.pause(lesson::PAUSE_START, lesson::PAUSE_LENGTH);
        }
        row
    }
}
