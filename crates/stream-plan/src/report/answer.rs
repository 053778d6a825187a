//! What to do: the limit and what it covers, other ways to trim, and the steps that follow.

use daily_stream::{MINUTES_PER_DAY, Scenario, Span};
use lesson_io::quote;

use super::commands::Commands;
use super::inputs::lesson_inputs;
use super::words::{Section, entries, in_memory, minutes, traffic_tried};
use crate::days::Basis;
use crate::plan::{GroupPlan, Plan};

/// The opening section: the limit and what it covers. It has at most six lines, which are enough to
/// act on.
pub fn answer(scenario: &Scenario, plan: &Plan, commands: &Commands) -> Section {
    let Some(sizing) = &plan.sizing else {
        return no_limit_is_safe(scenario, plan, commands);
    };
    let limit = sizing.limit;
    let remark = if plan.budget.is_some_and(|budget| !budget.fits) {
        " That is over your budget."
    } else if limit.bytes.is_none() {
        " For their memory, add --entry-bytes, --entries or --field."
    } else {
        ""
    };
    let length = entries(limit.length);
    let memory = in_memory(limit.bytes);
    let check = commands.check(Some(limit.length));

    let mut lines = vec![
        format!("Keep {length}{memory}.{remark}"),
        commands.length(limit.length),
    ];
    lines.extend(coverage(scenario, plan));
    lines.push(format!("Before you set it, run: {check}"));
    lines
}

/// The opening section when some group can never catch up.
fn no_limit_is_safe(scenario: &Scenario, plan: &Plan, commands: &Commands) -> Section {
    let groups = name_groups(plan, |group| !group.stable).unwrap_or_default();
    let traffic = traffic_tried(scenario, plan);
    let mut lines = vec![
        format!("No limit is safe: {groups} can never catch up with {traffic}."),
        "Until that is fixed, trim safely, which loses entries above its ceiling:".to_owned(),
        commands.safe(plan.ceiling),
    ];
    lines.extend(assumptions(scenario, plan));
    lines
}

/// Up to three lines that say how far the limit can be trusted: the traffic and outage that it
/// covers, the traffic that it was not tested on, and the plan's assumptions.
pub fn coverage(scenario: &Scenario, plan: &Plan) -> Vec<String> {
    let traffic = traffic_tried(scenario, plan);
    let outage = minutes(plan.goal.outage.minutes());
    let unseen = match plan.basis {
        Basis::Curve | Basis::Poisson => "how much real days differ",
        Basis::ShortRecord if scenario.traffic().end().0 < MINUTES_PER_DAY => "a daily peak",
        Basis::ShortRecord => "a weekly peak",
        Basis::Record => "growth, or a new kind of day",
    };
    let mut lines = vec![
        format!("It covers {traffic},"),
        format!("with an outage of {outage}, but has not seen {unseen}."),
    ];
    lines.extend(assumptions(scenario, plan));
    lines
}

/// A line that lists the plan's assumptions, or `None` if it made none.
fn assumptions(scenario: &Scenario, plan: &Plan) -> Option<String> {
    let mut assumed = Vec::new();
    if let Some(groups) = name_groups(plan, |group| group.rate.is_none()) {
        assumed.push(format!("{groups} can keep up, as no rate is known"));
    }
    if let Some(recording) = &scenario.given().traffic
        && let Some(doubt) = &recording.remark
    {
        assumed.push(format!("the record is right, though {doubt}"));
    }
    let from_lesson = lesson_inputs(scenario).join(", ");
    if !from_lesson.is_empty() {
        assumed.push(format!("the lesson's {from_lesson}"));
    }
    if assumed.is_empty() {
        return None;
    }
    Some(format!("Assumed: {}.", assumed.join("; ")))
}

/// Describes the groups that pass a test. One group is given by name, and several by a count such
/// as "3 groups". Returns `None` if no group passes.
fn name_groups(plan: &Plan, test: fn(&GroupPlan) -> bool) -> Option<String> {
    let groups: Vec<&GroupPlan> = plan.groups.iter().filter(|group| test(group)).collect();
    match groups.len() {
        0 => None,
        1 => Some(quote(&groups[0].name)),
        count => Some(format!("{count} groups")),
    }
}

/// The section that says what to alert on, how else to trim, and how to get a better plan.
pub fn next_steps(scenario: &Scenario, plan: &Plan, commands: &Commands) -> Section {
    let mut lines = vec!["Next".to_owned()];
    if let Some(sizing) = &plan.sizing {
        let backlog = entries(sizing.alert_backlog);
        let pending = minutes(plan.alert_pending_minutes);
        lines.extend([
            format!("Alert on a backlog over {backlog}, or an entry pending for over {pending}."),
            "In place of MAXLEN, you can trim safely up to a ceiling, which logs any loss:"
                .to_owned(),
            format!("  {}", commands.safe(plan.ceiling)),
        ]);
        if let Some(advice) = sizing.advice {
            let time = minutes(advice.duration_minutes);
            let memory = in_memory(sizing.provision_bytes_for_duration);
            let command = commands.duration(Span::from_minutes(advice.duration_minutes));
            lines.extend([
                format!("Or keep {time}{memory}. Run this every minute, until it returns 0:"),
                format!("  {command}"),
            ]);
        }
    }
    let has_recording = scenario.given().traffic.is_some();
    match plan.basis {
        Basis::Record => lines.push("Plan again as the traffic grows.".to_owned()),
        Basis::Poisson if has_recording => {
            lines.push("Plan from the real days too, without --arrivals poisson.".to_owned());
        }
        _ => lines.extend([
            "Record two weeks of real traffic, and plan again from those:".to_owned(),
            format!("  {}", commands.record()),
        ]),
    }
    lines
}
