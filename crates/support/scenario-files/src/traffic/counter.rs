//! Telling a counter's real traffic from its faulty samples.

use lesson_io::decimal;

use super::point::{Point, Problem};
use super::spacing::seconds_between;
use super::time::date_time;

/// A dip or a leap only counts as a stray if the counter comes back within this many seconds.
const LONGEST_STRAY_SECONDS: u32 = 3_600;

/// Drops the strays: samples in which a counter dips and comes back, or leaps and falls back.
///
/// In `900, 910, 460, 930`, the 460 is a stray. This happens when the value is the sum of several
/// hosts' counters, and one host fails to report.
///
/// Returns the top rate: the counter's highest believable rate, in entries per second.
pub fn drop_strays(points: &mut Vec<Point>, step: u32) -> Result<f64, Problem> {
    // A fall is the index of a point whose value is lower than the value before it.
    let falls: Vec<usize> = (1..points.len())
        .filter(|&index| rise(points, index) < 0.0)
        .collect();
    if falls.is_empty() {
        // The top rate is only used to judge falls, so there is no need to work it out.
        return Ok(f64::INFINITY);
    }
    // A real counter seldom falls. We allow a fall in one row in ten, or two falls in a short file.
    let most_falls_allowed = (points.len() / 10).max(2);
    if falls.len() > most_falls_allowed {
        return Err(Problem {
            line: points[falls[0]].line,
            cause: "the value falls here and in many other rows, so it is not a counter: \
                    check --values"
                .to_owned(),
        });
    }
    // Each stray causes one fall and one huge rise that is not traffic. So with three falls, the
    // three highest rates cannot be trusted.
    let top_rate = top_rate_ignoring(falls.len(), points);

    let mut is_stray = vec![false; points.len()];
    for fall in falls {
        // A fall is a negative rise, so the minus sign makes its size positive.
        let fall_size = -rise(points, fall);
        // We recognise a stray by a fall and a rise of about the same size. Skip a fall that is no
        // larger than one step's traffic, because an ordinary rise could match it by chance.
        if fall_size <= top_rate * f64::from(step) {
            continue;
        }
        if let Some(matching_rise) = find_matching_rise(points, fall, &is_stray, step) {
            // The strays lie between the fall and the rise, whichever of them comes first.
            let first = fall.min(matching_rise);
            let end = fall.max(matching_rise);
            is_stray[first..end].fill(true);
        }
    }
    // `retain` visits the points in order, so counting its calls gives each point's index.
    let mut index = 0;
    points.retain(|_| {
        let keep = !is_stray[index];
        index += 1;
        keep
    });
    Ok(top_rate)
}

/// Looks on both sides of a fall for the nearest rise that is at least 90% as large as the fall.
/// Both `fall` and the result are indices into `points`.
fn find_matching_rise(
    points: &[Point],
    fall: usize,
    is_stray: &[bool],
    step: u32,
) -> Option<usize> {
    let fall_size = -rise(points, fall);
    let max_distance = (LONGEST_STRAY_SECONDS / step) as usize;
    for distance in 1..=max_distance {
        for index in [fall + distance, fall.saturating_sub(distance)] {
            // A rise is measured from the point before, so index 0 has none. If the point before is
            // already marked as a stray, this rise has been matched with another fall.
            if (1..points.len()).contains(&index)
                && !is_stray[index - 1]
                && rise(points, index) >= 0.9 * fall_size
            {
                return Some(index);
            }
        }
    }
    None
}

/// Returns a remark for the user if the counter rises over 20 times as fast in one step as in any
/// other step.
///
/// A sum of several hosts' counters leaps like that when a host joins the sum. A real burst looks
/// just the same, so we keep the leap as traffic and ask the user to check it.
pub fn remark_on_leap(points: &[Point]) -> Option<String> {
    let second_highest = top_rate_ignoring(1, points);
    if second_highest == 0.0 {
        // The counter rises at most once, so there is no other rise to compare with.
        return None;
    }
    let leap = points
        .windows(2)
        .find(|pair| rate(pair) > 20.0 * second_highest)?;
    Some(format!(
        "the counter leaps by {} at {}: check that this was traffic",
        decimal(leap[1].value - leap[0].value, 0),
        date_time(leap[1].time).strftime("%F %R")
    ))
}

/// The highest rate between two neighbouring points, after leaving out the top few rates.
/// `ignored` says how many to leave out, so 1 gives the second highest rate.
fn top_rate_ignoring(ignored: usize, points: &[Point]) -> f64 {
    let mut rates: Vec<f64> = points.windows(2).map(rate).collect();
    if ignored >= rates.len() {
        return 0.0;
    }
    // This finds the rate that would be at index `ignored` if the rates were sorted from high to
    // low, and moves it there. That is faster than sorting them all.
    rates.select_nth_unstable_by(ignored, |a, b| b.total_cmp(a));
    rates[ignored]
}

/// How much the counter gained between the point before `index` and the point at `index`.
fn rise(points: &[Point], index: usize) -> f64 {
    points[index].value - points[index - 1].value
}

/// The entries per second between a pair of points. If the counter fell, the rate is 0.
fn rate(pair: &[Point]) -> f64 {
    let entries = pair[1].value - pair[0].value;
    entries.max(0.0) / f64::from(seconds_between(pair))
}
