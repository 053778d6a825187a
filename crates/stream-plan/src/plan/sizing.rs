//! The limits for a stream whose groups all catch up, with their memory.

use daily_stream::{ArrivalPattern, Group, Minute, Policy, Steps, Traffic};
use serde::Serialize;

use super::planner::Planner;
use crate::days::{Basis, Days, Margins, NO_OUTAGE};
use crate::headroom::round_up;
use crate::limits::Limits;

/// With under a week of days, a plan also shows the limits needed for 10%, 50% and 100% more
/// traffic.
const BUSIER_PERCENTS: [u32; 3] = [10, 50, 100];

/// The limits that a stream needs, from the bare minimum up to the limit to set. See the
/// [crate](crate) for an example.
///
/// A figure in bytes is server memory to set aside, and is `None` if an entry's size is unknown.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sizing {
    /// What the traffic needs if nothing goes wrong.
    #[serde(rename = "min")]
    pub minimum: Minimum,
    /// The floor: the smallest limit that loses nothing on the hardest day, allowing for the
    /// outage, for late acknowledgements, and for a trim that comes before the read. At its peak,
    /// safe trimming holds this many entries too.
    pub floor: Setting,
    /// The limit to set. It is the floor plus headroom, which is extra room for harder days.
    pub limit: Setting,
    /// The recommended limit. It equals `limit` if there is a week of days or more. With fewer days
    /// it is `None`, because the headroom is then only a guess.
    #[serde(rename = "recommended")]
    pub advice: Option<Setting>,
    /// The memory needed at the busiest time, if the stream is trimmed to the recommended duration.
    pub provision_bytes_for_duration: Option<u64>,
    /// The floors for busier traffic. The list is empty if there is a recommended limit.
    pub busier: Vec<Busier>,
    /// What the days of a record needed.
    #[serde(flatten)]
    pub record: Option<RecordedDays>,
    /// A backlog that is out of the ordinary, but still leaves time to act.
    pub alert_backlog: u64,
    /// How each of the scenario's policies fares.
    #[serde(skip)]
    pub verdicts: Vec<Verdict>,
    /// How many days were tried. Part of a day counts as one.
    pub days_tried: usize,
    /// The most entries that arrive in one minute. A plan lets them all arrive before any is read,
    /// so a group that reads entries as they come may need less than the floor.
    #[serde(skip)]
    pub busiest_minute: u64,
}

/// The smallest limits that lose nothing in lesson 2's model. For Poisson arrivals, they are worked
/// out from a day with even arrivals instead. See [`Sizing`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Minimum {
    /// The largest backlog.
    pub length: u64,
    /// The longest wait.
    pub duration_minutes: u32,
    /// For Poisson arrivals, the share of the random days whose backlog exceeds `length`.
    pub length_loss_share: Option<f64>,
    /// For Poisson arrivals, the share of the random days whose wait exceeds `duration_minutes`.
    pub duration_loss_share: Option<f64>,
}

/// A limit on length and a limit on time, in a server's units. A stream needs only one of the two.
/// See [`Sizing`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Setting {
    /// The entries to keep.
    pub length: u64,
    /// The time to keep them for, by the clock.
    pub duration_minutes: u32,
    /// The memory needed to keep `length` entries.
    pub bytes: Option<u64>,
}

/// The floor for traffic of the same shape with more entries. See [`Sizing`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Busier {
    /// How many per cent more entries arrive.
    pub percent: u32,
    /// `None` if some group could then never catch up.
    pub floor: Option<Setting>,
}

/// What the days of a record needed, with the outage. See [`Sizing`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RecordedDays {
    /// The number of whole days recorded. Days that were filled in, or that one outage would span,
    /// are not counted.
    pub days_seen: u32,
    /// The smallest length limit that any whole day needed.
    pub easiest_day_length: u64,
    /// The date of the day that needed the greatest length, such as `2014-11-02`.
    pub hardest_date: String,
    /// `None` if half of the record is under a week.
    pub backtest: Option<Backtest>,
}

/// How a limit from the first half of a record would have fared on the second. See [`Sizing`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Backtest {
    /// The length limit that a plan would choose from the first half alone.
    pub length: u64,
    /// The number of days in the second half.
    pub days: usize,
    /// How many of those days would have lost entries under `length`, with the outage.
    pub days_lost: usize,
}

/// How a policy fares: the number of days on which it loses entries, if the trim comes before the
/// read. See [`Sizing`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Verdict {
    /// The policy.
    pub policy: Policy,
    /// The days that lose entries even with no outage.
    pub no_outage: usize,
    /// The days that lose entries if an outage comes at the worst time.
    pub with_outage: usize,
    /// The memory that the policy needs. `None` if it never trims, or an entry's size is unknown.
    pub bytes: Option<u64>,
}

impl Sizing {
    /// Works out the limits, or returns `None` if some group can never catch up.
    pub(super) fn new(planner: &Planner) -> Option<Self> {
        if !planner.all_catch_up(&planner.days) {
            return None;
        }
        let no_outage = planner.run.needs(&planner.slowest, NO_OUTAGE);
        let with_outage = planner.run.needs(&planner.slowest, planner.margins.outage);
        let floor = Setting::new(planner, Limits::covering(&with_outage));
        let limit = Setting::new(planner, with_headroom(planner, &with_outage));

        let mut sizing = Self {
            minimum: Minimum::new(planner),
            floor,
            limit,
            advice: None,
            provision_bytes_for_duration: None,
            busier: Vec::new(),
            record: RecordedDays::new(planner, &with_outage),
            alert_backlog: round_up(floor.length),
            verdicts: Vec::new(),
            days_tried: with_outage.len(),
            busiest_minute: planner.days.arrivals.counts().max().unwrap_or(0),
        };
        for &policy in planner.scenario.policies() {
            sizing.verdicts.push(Verdict {
                policy,
                no_outage: days_lost(policy, &no_outage),
                with_outage: days_lost(policy, &with_outage),
                bytes: policy_bytes(planner, policy, floor),
            });
        }

        // `limit` is `floor` plus headroom: extra room for future days that are harder than these.
        // The headroom is estimated from how much the days differ, which takes at least a week of
        // days. With fewer days the headroom is only a guess. The plan then does not recommend the
        // limit, and shows what busier traffic would need instead.
        if planner.length_spread(&with_outage).has_a_week() {
            sizing.advice = Some(limit);
            sizing.provision_bytes_for_duration = duration_bytes(planner, limit.duration_minutes);
            // A week also shows which backlogs are normal, so the alert can be based on them.
            sizing.alert_backlog = round_up(unusual_backlog(&no_outage, limit));
        } else {
            for percent in BUSIER_PERCENTS {
                let floor = busier_floor(planner, percent);
                sizing.busier.push(Busier { percent, floor });
            }
        }
        Some(sizing)
    }
}

impl Setting {
    /// Converts limits from the model's units to a server's, and works out the memory that they
    /// need.
    fn new(planner: &Planner, limits: Limits) -> Self {
        Self {
            length: limits.length,
            duration_minutes: limits.age.clock_age().minutes(),
            bytes: planner.bytes(limits.length),
        }
    }
}

impl Minimum {
    /// Finds the largest backlog and the longest wait, with no outage and no late acknowledgements.
    fn new(planner: &Planner) -> Self {
        let Planner {
            scenario, slowest, ..
        } = planner;
        let days = planner.run.minimums(slowest, scenario.trim());
        let mut limits = Limits::covering(&days);
        let mut length_loss_share = None;
        let mut duration_loss_share = None;

        // Random days have no largest backlog: a longer run would find a larger one. So give the
        // limits of the day with even arrivals, and the share of random days that exceed them.
        if planner.days.basis == Basis::Poisson {
            let mut day = scenario.traffic().average_day();
            day.pattern = ArrivalPattern::Even;
            let even_run = Days::generated(scenario, day).run(Margins::default());
            limits = Limits::covering(&even_run.minimums(slowest, scenario.trim()));

            let over_length = days.iter().filter(|day| day.length > limits.length).count();
            let over_age = days.iter().filter(|day| day.age > limits.age).count();
            length_loss_share = Some(over_length as f64 / days.len() as f64);
            duration_loss_share = Some(over_age as f64 / days.len() as f64);
        }
        Self {
            length: limits.length,
            duration_minutes: limits.age.0,
            length_loss_share,
            duration_loss_share,
        }
    }
}

impl RecordedDays {
    /// Summarises `needs`, which has the limits that each day needs with the outage. Returns `None`
    /// if the traffic is not a record.
    fn new(planner: &Planner, needs: &[Limits]) -> Option<Self> {
        let Traffic::Recorded(recording) = planner.scenario.traffic() else {
            return None;
        };
        let spread = planner.length_spread(needs);
        let hardest_day = needs.iter().position(|day| day.length == spread.hardest)?;
        let its_first_minute = Minute(planner.days.dates[hardest_day].start);
        Some(Self {
            days_seen: spread.days,
            easiest_day_length: spread.easiest,
            hardest_date: recording.time(its_first_minute).date().to_string(),
            backtest: Backtest::new(planner, needs),
        })
    }
}

impl Backtest {
    /// Takes a limit from the first half of the days, and tries it on the second half. `None` if the
    /// first half is under a week.
    fn new(planner: &Planner, needs: &[Limits]) -> Option<Self> {
        let (first_half, second_half) = needs.split_at(needs.len().div_ceil(2));
        if !planner.length_spread(first_half).has_a_week() {
            return None;
        }
        let length = planner.length_to_set(first_half);
        Some(Self {
            length,
            days: second_half.len(),
            days_lost: days_lost(Policy::Length(length), second_half),
        })
    }
}

/// The limits to set: the length and the age that the hardest day needs, each with headroom for
/// harder days. `needs` has the limits that each day needs with the outage.
fn with_headroom(planner: &Planner, needs: &[Limits]) -> Limits {
    let length = planner.length_to_set(needs);
    let ages = needs.iter().map(|day| u64::from(day.age.0));
    let age_from_spread = planner.days.spread(ages).with_headroom();

    // Headroom is estimated from how much the days differ. If no group ever fell behind, every day
    // needs the same age, so the estimate adds nothing. The age therefore has a minimum too. That
    // minimum is the outage, plus the wait for an acknowledgement, plus the minutes that the
    // slowest group takes to read `length` entries.
    let mut least_age = u64::from(planner.margins.total_minutes());
    if let Some(slowest_rate) = planner.scenario.groups().iter().map(Group::rate).min()
        && slowest_rate > 0
    {
        least_age += length / slowest_rate;
    }

    let age = age_from_spread.max(least_age);
    Limits {
        length,
        age: Steps(age.try_into().unwrap_or(u32::MAX)),
    }
}

/// The smallest limits that would lose nothing if `percent` per cent more entries arrived. `None`
/// if some group could then never catch up.
fn busier_floor(planner: &Planner, percent: u32) -> Option<Setting> {
    let days = planner.days.busier(percent);
    if !planner.all_catch_up(&days) {
        return None;
    }
    let run = days.run(planner.margins);
    let needs = run.needs(&planner.slowest, planner.margins.outage);
    Some(Setting::new(planner, Limits::covering(&needs)))
}

/// Chooses the backlog above which to raise an alert. `no_outage` has the limits that each day
/// needs when there is no outage. Each `length` in it is that day's peak backlog.
fn unusual_backlog(no_outage: &[Limits], limit: Setting) -> u64 {
    let mut peaks: Vec<u64> = no_outage.iter().map(|day| day.length).collect();
    peaks.sort_unstable();
    let highest = peaks[peaks.len() - 1];
    let median = peaks[peaks.len() / 2];
    // Normally the alert is set at the highest peak. But that peak can be so close to the limit
    // that there is no time to act. So the alert is at most halfway from the median peak to the
    // limit.
    highest.min(median.midpoint(limit.length))
}

/// Counts the days on which a policy loses entries, because it keeps less than the day needs.
fn days_lost(policy: Policy, needs: &[Limits]) -> usize {
    let loses = |day: &Limits| match policy {
        Policy::None | Policy::Safe => false,
        Policy::Length(length) | Policy::SafeCapped(length) => day.length > length,
        // A day that needs no entries loses none, however short the duration.
        Policy::Duration(duration) => day.length > 0 && day.age.clock_age() > duration,
    };
    needs.iter().filter(|day| loses(day)).count()
}

/// The memory that a policy takes. `None` if it never trims, or the size of an entry is unknown.
fn policy_bytes(planner: &Planner, policy: Policy, floor: Setting) -> Option<u64> {
    match policy {
        Policy::None => None,
        Policy::Length(length) | Policy::SafeCapped(length) => planner.bytes(length),
        Policy::Duration(duration) => duration_bytes(planner, duration.minutes()),
        // Safe trimming keeps only the entries that some group still needs. `floor` is the most
        // that the groups ever need.
        Policy::Safe => floor.bytes,
    }
}

/// The memory needed to keep this many minutes of entries at the busiest time. Extra room for
/// busier days is added only if there is a week of days from which to estimate it.
fn duration_bytes(planner: &Planner, minutes: u32) -> Option<u64> {
    let memory = planner.memory.as_ref()?;
    // Trims are a minute apart, so just before a trim the stream holds one extra minute of entries.
    let held_each_day = planner.days.busiest_windows(minutes.saturating_add(1));
    let spread = planner.days.spread(held_each_day);
    let entries = if spread.has_a_week() {
        spread.with_headroom()
    } else {
        spread.hardest
    };
    Some(memory.bytes(entries))
}
