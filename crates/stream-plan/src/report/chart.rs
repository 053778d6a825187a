//! A picture of a plan: the backlog against the limits.

use daily_stream::{Policy, Scenario, time_panel};
use lesson_io::plot::{BLUE, GREEN, INK, Line, ORANGE, Panel, Stroke, card, points};
use lesson_io::thousands;

use crate::days::{Days, NO_OUTAGE, slowest_groups};
use crate::plan::Plan;

/// At most this many of the user's own length limits are drawn. More lines would hide the rest of
/// the chart.
const MOST_OWN_LENGTHS: usize = 3;

/// Draws the plan as an SVG, or returns `None` if no limit is safe.
///
/// ```
/// use stream_plan::{Goal, Plan, chart};
///
/// let day = daily_stream::Scenario::lesson();
/// assert!(chart(&day, &Plan::new(&day, Goal::default())).unwrap().contains("limit: 343,000"));
/// ```
pub fn chart(scenario: &Scenario, plan: &Plan) -> Option<String> {
    let panel = panel(scenario, plan)?;
    Some(card("The backlog, against the limits", &[panel]))
}

/// The chart's lines and axes, or `None` if no limit is safe.
pub fn panel(scenario: &Scenario, plan: &Plan) -> Option<Panel> {
    let limit = plan.sizing.as_ref()?.limit.length;
    // A dashed line goes across the whole chart, at the height of a length.
    let end = scenario.traffic().end().0.into();
    let dashed_level = |name, colour, length| {
        let label = format!("{name}: {}", thousands(length));
        let y = length as f64;
        Line::new(label, colour, vec![(0.0, y), (end, y)]).with(Stroke::Dashed)
    };

    let mut lines = vec![dashed_level("limit", GREEN, limit)];
    if let Some(own_policies) = &scenario.given().policies {
        for &policy in own_policies {
            if let Policy::Length(length) | Policy::SafeCapped(length) = policy {
                lines.push(dashed_level("your length", INK, length));
            }
        }
    }
    // The 1 is for the first line, which shows the plan's own limit.
    lines.truncate(1 + MOST_OWN_LENGTHS);
    lines.extend(backlog_lines(scenario, plan));

    let title = "Entries that are unread or pending".to_owned();
    Some(time_panel(scenario, title, 230.0, lines))
}

/// The slowest group's backlog through the scenario's run, without the outage and with it.
fn backlog_lines(scenario: &Scenario, plan: &Plan) -> [Line; 2] {
    let margins = plan.goal.margins();
    let days = Days::new(scenario, margins);
    let run = days.run(margins);
    let groups = slowest_groups(scenario.groups(), days.cycle);
    let minutes_shown = scenario.traffic().end().0 as usize;

    let line = |label, colour, outage| {
        // A plan tries only one day if all the scenario's days are alike. `cycle` repeats that day
        // to fill the chart.
        let backlogs = run.backlogs(&groups, outage);
        let shown: Vec<u64> = backlogs.into_iter().cycle().take(minutes_shown).collect();
        // Where several minutes share one point of the chart, the highest backlog is drawn.
        Line::new(label, colour, points(&shown, u64::max)).with(Stroke::Filled)
    };
    [
        line("no outage", BLUE, NO_OUTAGE),
        line("with outage", ORANGE, margins.outage),
    ]
}
