//! What a plan was made from.

use daily_stream::Scenario;
use daily_stream::tables::{describe_entry, describe_traffic};
use lesson_io::decimal;

use super::words::{Section, entries, minutes, run_time};
use crate::days::Basis;
use crate::plan::Plan;

/// Names the inputs that the user left out, and that the plan filled in from the lesson's example
/// scenario.
pub fn lesson_inputs(scenario: &Scenario) -> Vec<&'static str> {
    let given = scenario.given();
    let mut inputs = Vec::new();
    // A plan from a recording takes nothing from the lesson.
    if given.traffic.is_some() {
        return inputs;
    }
    if given.events.is_none() {
        inputs.push("events");
    }
    if given.curve.is_none() {
        inputs.push("curve");
    }
    if given.groups.is_none() {
        inputs.push("groups");
    }
    // The lesson's entry is used only with the lesson's traffic. If the user gives traffic but no
    // entry, the plan does not estimate memory at all.
    if !scenario.has_own_entry() && !scenario.has_own_traffic() {
        inputs.push("entry");
    }
    inputs
}

/// The closing section, which repeats the inputs so that a mistake in them shows.
pub fn inputs(scenario: &Scenario, plan: &Plan) -> Section {
    let traffic = describe_traffic(scenario);
    let mut lines = vec!["Inputs".to_owned(), format!("traffic {traffic}")];
    // The description of a recorded file does not say how busy it is, so add its daily average.
    if scenario.given().traffic.is_some() {
        lines.push(format!("        {} a day", entries(scenario.events())));
    }
    // The plan runs through a record of a week or more only once. It repeats any other traffic, so
    // the pauses repeat too.
    if !scenario.given().pauses.is_empty() && plan.basis != Basis::Record {
        lines.push(format!("pauses  come back every {}", run_time(scenario)));
    }
    if let Some(cost) = &plan.cost {
        let entry = decimal(cost.entry, 1);
        // The cost of a pending entry differs between servers, and the plan uses the highest cost.
        let pending = decimal(*cost.pending.end(), 0);
        lines.extend([
            format!("entry   {}", describe_entry(scenario)),
            format!("        {entry} bytes per entry on a server, and {pending} more if pending"),
        ]);
    }
    let ack_within = minutes(plan.goal.ack_within.minutes());
    lines.push(format!("acks    within {ack_within} of the read"));
    lines
}
