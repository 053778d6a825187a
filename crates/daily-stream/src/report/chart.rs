//! A picture of the run: what arrives, what is held and what is lost.

use lesson_io::plot::{Axis, GREY, Line, PALETTE, Panel, Stroke, card, points};
use lesson_io::thousands;

use super::axis::time_axis;
use super::results::Report;
use crate::{Arrivals, Group, Policy, Scenario};

/// The chart shows at most this many groups. It picks the slowest, because they decide how many
/// entries are held and lost.
const MOST_GROUPS: usize = 5;

/// Leaves a little room above the highest line of entries held.
const HEADROOM: f64 = 1.05;

/// Draws a scenario and its report as an SVG of three panels that share one time axis.
///
/// ```
/// let day = daily_stream::Scenario::lesson();
/// let svg = daily_stream::chart(&day, &daily_stream::Report::new(&day));
/// assert!(svg.contains("search index") && svg.len() < 60_000);
/// ```
pub fn chart(scenario: &Scenario, report: &Report) -> String {
    let description =
        "A stream over time: arrivals against each group's rate, entries held, and entries missed";
    card(description, &chart_panels(scenario, report))
}

/// The panels of the [`chart`]: the traffic, the entries held, and the entries missed.
pub fn chart_panels(scenario: &Scenario, report: &Report) -> [Panel; 3] {
    let arrivals = scenario.arrivals();
    let rows = scenario.rows();
    let mut held_lines = Vec::new();
    let mut missed_lines = Vec::new();
    let mut highest_trimmed = None;
    // Each row has a colour of its own, until the colours run out.
    for ((row, totals), colour) in rows.iter().zip(&report.policies).zip(PALETTE) {
        let mut held = Vec::new();
        let mut missed = Vec::new();
        for step in row.simulation(&arrivals) {
            held.push(step.held);
            missed.push(step.missed);
        }

        let mut line = line_of_highs(&row.label, colour, &held);
        if row.policy == Policy::None {
            // This line may run off the top of the panel, so its label says how high it goes.
            line.label = format!("{}: to {}", row.label, thousands(totals.end_entries));
        } else {
            highest_trimmed = highest_trimmed.max(Some(totals.peak_entries));
        }
        held_lines.push(line);
        if totals.missed > 0 {
            let label = format!("{}: {}", row.label, thousands(totals.missed));
            missed_lines.push(line_of_highs(&label, colour, &missed).with(Stroke::Filled));
        }
    }

    let rows_shown = remark_if_cut("first", PALETTE.len(), rows.len());
    // This is the main panel, so it is the tallest of the three, at 190 pixels.
    let mut held = time_panel(
        scenario,
        format!("Entries held{rows_shown}"),
        190.0,
        held_lines,
    );
    // Fit the scale to the trimmed streams. On a scale that fitted the untrimmed stream, which is
    // far higher, the other lines would look flat.
    if let Some(peak) = highest_trimmed {
        held.y = Axis::counts(peak as f64 * HEADROOM);
    }
    let missed_title = if missed_lines.is_empty() {
        format!("Entries missed a minute: none{rows_shown}")
    } else {
        format!("Entries missed a minute, with each policy's total{rows_shown}")
    };
    let missed = time_panel(scenario, missed_title, 90.0, missed_lines);
    [traffic_panel(scenario, &arrivals), held, missed]
}

/// Draws `counts`, which has a count for each minute, as a line. Each point of the line covers
/// several minutes, and shows the highest of their counts.
fn line_of_highs(label: &str, colour: &'static str, counts: &[u64]) -> Line {
    Line::new(label, colour, points(counts, u64::max))
}

/// The arrivals of each minute, and the rates of the slowest groups.
fn traffic_panel(scenario: &Scenario, arrivals: &Arrivals) -> Panel {
    let counts: Vec<u64> = arrivals.counts().collect();
    let mut lines = vec![line_of_highs("arrivals", GREY, &counts).with(Stroke::Filled)];

    // The policies take colours from the start of the palette, so the groups take those at its end.
    let groups = slowest_groups(scenario.groups());
    let colours = &PALETTE[PALETTE.len() - groups.len()..];
    // The last group is drawn first, which puts the first group's line on top.
    for (group, colour) in groups.into_iter().zip(colours).rev() {
        let rates: Vec<u64> = arrivals.minutes().map(|now| group.allowance(now)).collect();
        let label = format!("{}: {}", group.name(), thousands(group.rate()));
        // A point stands for several minutes. Taking their lowest rate keeps a short pause visible.
        let line = Line::new(label, colour, points(&rates, u64::min));
        lines.push(line.with(Stroke::Dashed));
    }

    let groups_shown = remark_if_cut("slowest", MOST_GROUPS, scenario.groups().len());
    let title =
        format!("Entries a minute: what arrives, and what each group can read{groups_shown}");
    // The panel is 130 pixels tall.
    time_panel(scenario, title, 130.0, lines)
}

/// The slowest groups, in the order in which the user gave them. Colours are handed out in this
/// order, so sorting by rate would make groups swap colours when a rate changes.
fn slowest_groups(groups: &[Group]) -> Vec<&Group> {
    let mut slowest: Vec<&Group> = groups.iter().collect();
    while slowest.len() > MOST_GROUPS
        && let Some(fastest) = (0..slowest.len()).max_by_key(|&index| slowest[index].rate())
    {
        slowest.remove(fastest);
    }
    slowest
}

/// A panel that spans the scenario's run. It is `height` pixels tall, and its scale fits its
/// highest line.
pub fn time_panel(scenario: &Scenario, title: String, height: f64, lines: Vec<Line>) -> Panel {
    let highest = lines.iter().map(Line::highest).fold(0.0, f64::max);
    Panel {
        title,
        height,
        x: time_axis(scenario.traffic()),
        y: Axis::counts(highest),
        lines,
    }
}

/// Words to add to a panel's title when only some lines are drawn, such as " (the slowest 5 of
/// 50)". The result is empty if all the lines are drawn.
fn remark_if_cut(which: &str, shown: usize, all: usize) -> String {
    if all <= shown {
        return String::new();
    }
    format!(" (the {which} {shown} of {})", thousands(all))
}
