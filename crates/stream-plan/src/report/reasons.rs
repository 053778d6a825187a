//! How the limit came about, or why there is none, and how it fits a budget.

use daily_stream::{Scenario, Traffic};
use lesson_io::{decimal, memory, thousands};

use super::words::{Section, entries, minutes, whole_minutes_remark};
use crate::plan::{Backtest, Budget, GroupPlan, Plan, Sizing};

/// The section that explains the limit, or why no limit is safe.
pub fn why(scenario: &Scenario, plan: &Plan) -> Section {
    let mut lines = vec!["Why".to_owned()];
    let Some(sizing) = &plan.sizing else {
        let unstable = plan.groups.iter().filter(|group| !group.stable);
        lines.extend(unstable.map(why_it_falls_behind));
        return lines;
    };
    explain_floor(&mut lines, sizing);
    explain_headroom(&mut lines, sizing);
    if let Traffic::Recorded(recording) = scenario.traffic() {
        let minutes_per_row = recording.step.as_secs() / 60;
        if minutes_per_row > 1 {
            lines.push(format!(
                "Each row is spread over its {minutes_per_row} minutes, which hides any shorter burst."
            ));
        }
    }
    lines
}

/// Adds lines that give the largest backlog, and then the floor: the smallest limit that also
/// allows for the outage and for late acknowledgements.
fn explain_floor(lines: &mut Section, sizing: &Sizing) {
    let Sizing { minimum, floor, .. } = sizing;
    if floor.length == 0 {
        lines.push("No entry arrives, so there is nothing to size the limit by.".to_owned());
        return;
    }
    if minimum.length > 0 {
        let backlog = entries(minimum.length);
        let wait = minutes(minimum.duration_minutes);
        lines.push(format!(
            "The largest backlog is {backlog}, and the longest wait {wait}."
        ));
    }
    let length = entries(floor.length);
    let time = minutes(floor.duration_minutes);
    lines.push(format!(
        "With the outage and late acks, the floor is {length}, or {time}."
    ));
}

/// Adds lines that give the headroom, and say where that figure comes from. The headroom is how far
/// the limit is above the floor, which is the smallest limit that loses nothing on the days tried.
fn explain_headroom(lines: &mut Section, sizing: &Sizing) {
    let headroom = thousands(sizing.limit.length - sizing.floor.length);
    if sizing.advice.is_none() {
        lines.push(format!(
            "The limit adds {headroom} as headroom: a guess, as no week was recorded."
        ));
        return;
    }
    if let Some(record) = &sizing.record {
        let date = &record.hardest_date;
        let easiest = entries(record.easiest_day_length);
        lines.push(format!(
            "The hardest day was {date}. The easiest needed {easiest}."
        ));
    }
    lines.push(format!(
        "The limit adds {headroom} as headroom, from the spread of the days."
    ));
    if let Some(record) = &sizing.record
        && let Some(Backtest {
            length,
            days,
            days_lost,
        }) = record.backtest
    {
        let length = thousands(length);
        lines.push(format!(
            "A limit from the first half, {length}, loses on {days_lost} of the {days} later days."
        ));
    }
}

/// A sentence on a group that cannot catch up.
fn why_it_falls_behind(group: &GroupPlan) -> String {
    let name = &group.name;
    if let Some(stable_rate) = group.min_rate_stable
        && let Some(spare) = group.spare_per_day
    {
        // The growth is an average over the days, so a small one needs its decimals.
        let growth = -spare;
        let decimal_places = if growth < 10.0 { 3 } else { 0 };
        let growth = decimal(growth, decimal_places);
        let rate = thousands(stable_rate);
        format!(
            "The backlog of {name} grows by {growth} a day. It needs a rate of {rate} a minute."
        )
    } else {
        // Either figure can be missing only if the group is always paused. `min_rate_stable` is
        // `None` if the group has no minutes in which to read. `spare_per_day` is `None` if the
        // group's rate is unknown. Such a group is assumed to read at any speed, so it can fail to
        // catch up only by never reading.
        format!("{name} is always paused.")
    }
}

/// The section that says whether the limit fits the budget. It is empty if there is no budget.
pub fn budget(plan: &Plan) -> Section {
    let Some(fit) = plan.budget else {
        return Section::new();
    };
    let length = entries(fit.length);
    let heading = match plan.goal.budget {
        Some(Budget::Bytes(bytes)) => format!("Budget: {} holds {length}", memory(bytes.into())),
        _ => format!("Budget: {length}"),
    };
    let verdict = if fit.fits {
        "The limit fits.".to_owned()
    } else if let Some(rate) = fit.rate {
        let rate = thousands(rate);
        format!("The limit would fit if every group read at least {rate} a minute.")
    } else {
        "The limit does not fit, and no rate makes it fit.".to_owned()
    };

    let mut lines = vec![heading, verdict];
    if let Some(outage) = fit.outage {
        let outage = minutes(outage.minutes());
        lines.push(format!(
            "With no headroom, the budget covers an outage of {outage}."
        ));
    } else {
        lines.push("At the rates given, the budget loses entries even with no outage.".to_owned());
        if let Some(sizing) = &plan.sizing {
            lines.extend(whole_minutes_remark(sizing));
        }
    }
    lines
}
