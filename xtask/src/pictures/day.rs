//! Lesson 2's diagram: the head, the tail and the groups' positions.

use daily_stream::{Arrivals, Group, Policy, Simulation, TrimOrder};
use svg::Document;

use super::draw::{BLUE, GREY, INK, VERMILION, arrow, card, centred, label, tinted_box};

const CELL: f64 = 46.0;

/// One minute, drawn after the trim and before the slow group moves up to the head.
pub(super) fn positions() -> Document {
    let arrivals: Arrivals = [14].into_iter().collect();
    let groups = [
        ("slow group", 2),
        ("faster group", 8),
        ("fastest group", 12),
    ]
    .map(|(name, rate)| Group::new(name, rate).expect("these groups are valid"));
    let mut stream = Simulation::new(&arrivals, &groups, Policy::Length(9), TrimOrder::AfterRead);
    stream.step();
    let held = stream.held();

    let left = |entry: u64| 20.0 + CELL * entry as f64;
    let middle = |entry: u64| left(entry) + CELL / 2.0;
    let mut picture = card(
        730.0,
        210.0,
        "A stream's head and tail, and three groups' positions",
    )
    .add(label((22.0, 48.0), "trimmed").set("fill", GREY))
    .add(centred((left(held.start.midpoint(held.end) + 1), 48.0), "held").set("fill", BLUE));
    let slow = stream.readers()[0];
    for entry in 0..held.end {
        let cell = |colour| tinted_box((left(entry) + 2.0, 64.0), (CELL - 4.0, 36.0), colour);
        let cell = if held.contains(&entry) {
            cell(BLUE)
        } else if entry >= slow.position - slow.missed {
            cell(VERMILION).set("stroke-dasharray", "3 3")
        } else {
            cell(GREY).set("stroke-dasharray", "3 3")
        };
        picture = picture
            .add(cell)
            .add(centred((middle(entry), 82.0), entry.to_string()));
    }
    for (name, entry) in [("head", held.start), ("tail", held.end)] {
        picture = picture
            .add(centred((middle(entry), 22.0), name).set("font-weight", "bold"))
            .add(arrow((middle(entry), 34.0), (middle(entry), 60.0), INK));
    }
    for (group, reader) in groups.iter().zip(stream.readers()) {
        let position = reader.position - reader.missed;
        let (what, colour) = match reader.missed {
            0 => (format!("backlog {}", held.end - position), BLUE),
            missed => (format!("missed {missed}"), VERMILION),
        };
        picture = picture
            .add(arrow(
                (middle(position), 150.0),
                (middle(position), 106.0),
                INK,
            ))
            .add(centred((middle(position), 164.0), group.name()))
            .add(centred((middle(position), 185.0), what).set("fill", colour));
    }
    picture
}
