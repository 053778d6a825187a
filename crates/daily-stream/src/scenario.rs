//! A complete set of assumptions that are known to fit together.

use entry_id::Field;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

use crate::settings::list_or;
use crate::{
    ArrivalPattern, Arrivals, Curve, Entries, Group, Pause, PoissonDay, Policy, ScenarioError,
    Settings, Simulation, TrimOrder, check, lesson,
};

/// Everything that a run assumes. The default is the lesson's day.
///
/// ```
/// use daily_stream::{Scenario, Settings};
///
/// let quiet = Scenario::new(Settings { events: Some(1_000), ..Settings::default() })?;
/// assert_eq!(quiet.arrivals().total(), 1_000);
/// assert_eq!(quiet.groups(), Scenario::default().groups());
/// # Ok::<(), daily_stream::ScenarioError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Scenario {
    events: u64,
    days: u32,
    seed: u32,
    curve: Curve,
    pattern: ArrivalPattern,
    groups: Vec<Group>,
    pauses: Vec<Pause>,
    policies: Vec<Policy>,
    trim: TrimOrder,
    fields: Vec<Field>,
}

/// One line of the policy table: a policy, and the groups that read under it.
///
/// ```
/// let rows = daily_stream::Scenario::default().rows();
/// assert_eq!(rows[4].label, "safe + 30 min pause");
/// ```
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
    /// Fills in what the settings leave unset, and checks the whole.
    ///
    /// # Errors
    ///
    /// If a setting is past its [limit](crate::limits), two groups or fields share a name, or a pause
    /// names no group or starts after the run.
    pub fn new(settings: Settings) -> Result<Self, ScenarioError> {
        let mut scenario = Self::unchecked(settings);
        check::limits(&scenario)?;
        check::names(&scenario)?;
        for (index, pause) in scenario.pauses.iter().enumerate() {
            let group = check::pause(index, &scenario)?;
            scenario.groups[group].pause(pause.start, pause.length);
        }
        Ok(scenario)
    }

    fn unchecked(settings: Settings) -> Self {
        Self {
            events: settings.events.unwrap_or(lesson::EVENTS),
            days: settings.days.unwrap_or(1),
            seed: settings.seed.unwrap_or(lesson::SEED),
            curve: settings.curve.unwrap_or_default(),
            pattern: settings.arrivals.unwrap_or_default(),
            groups: list_or(settings.groups, lesson_groups()),
            pauses: settings.pauses,
            policies: list_or(settings.policies, lesson::POLICIES.to_vec()),
            trim: settings.trim.unwrap_or_default(),
            fields: settings.fields,
        }
    }

    /// Entries a day; with Poisson arrivals, on average.
    pub fn events(&self) -> u64 {
        self.events
    }

    /// Days in the run.
    pub fn days(&self) -> u32 {
        self.days
    }

    /// Decides the generated entries and any random arrivals.
    pub fn seed(&self) -> u32 {
        self.seed
    }

    /// The shape of each day's traffic.
    pub fn curve(&self) -> &Curve {
        &self.curve
    }

    /// Whether arrivals are even or random.
    pub fn pattern(&self) -> ArrivalPattern {
        self.pattern
    }

    /// The groups, at least one, each knowing its own pauses.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The pauses, as they were given.
    pub fn pauses(&self) -> &[Pause] {
        &self.pauses
    }

    /// The policies to compare, at least one.
    pub fn policies(&self) -> &[Policy] {
        &self.policies
    }

    /// When in each minute the stream is trimmed.
    pub fn trim(&self) -> TrimOrder {
        self.trim
    }

    /// The fields that every entry has, or `None` if entries are generated.
    pub fn sample(&self) -> Option<&[Field]> {
        (!self.fields.is_empty()).then_some(&self.fields)
    }

    /// How many entries arrive in each minute of the run.
    pub fn arrivals(&self) -> Arrivals {
        match self.pattern {
            ArrivalPattern::Even => Arrivals::even(self.events, &self.curve, self.days),
            ArrivalPattern::Poisson => {
                let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed.into());
                PoissonDay::new(self.events, &self.curve).draw(self.days, &mut rng)
            }
        }
    }

    /// What each entry holds.
    pub fn entries(&self) -> Entries {
        self.sample()
            .map_or_else(|| Entries::generated(self.seed), Entries::repeating)
    }

    /// A row for each policy. The lesson's own groups and policies get one more, with a pause.
    pub fn rows(&self) -> Vec<Row> {
        let row = |policy: Policy| Row {
            label: policy.label(),
            policy,
            groups: self.groups.clone(),
            trim: self.trim,
        };
        let mut rows: Vec<Row> = self.policies.iter().copied().map(row).collect();

        if self.groups == lesson_groups() && self.policies == lesson::POLICIES {
            let mut paused = row(Policy::Safe);
            paused.label = format!("safe + {} min pause", lesson::PAUSE_LENGTH.minutes());
            if let Some(slowest) = paused.groups.iter_mut().min_by_key(|group| group.rate()) {
                slowest.pause(lesson::PAUSE_START, lesson::PAUSE_LENGTH);
            }
            rows.push(paused);
        }
        rows
    }
}

impl Default for Scenario {
    fn default() -> Self {
        Self::unchecked(Settings::default())
    }
}

fn lesson_groups() -> Vec<Group> {
    lesson::GROUPS
        .map(|(name, rate)| Group::new(name, rate).expect("the lesson's groups are valid"))
        .to_vec()
}
