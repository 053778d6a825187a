//! Checking that the points' times belong to one regular series, and finding the step between them.

use super::point::{Point, Problem, Values};
use super::time::date_time;

/// The most days in a recording.
pub const RECORDED_DAYS: u32 = 366;

const LONGEST_STEP_SECONDS: u32 = 3_600;

/// A collector does not keep perfect time, so steps that differ by this much count as equal.
const JITTER_SECONDS: u32 = 2;

/// We only believe that several series are mixed together if the pattern lasts for this many rows.
/// Rows that go missing by chance could make a shorter pattern.
const PATTERN_ROWS: usize = 40;

/// The advice for a log. A number in its rows is a status or a size, and not a count of entries.
pub const EXPORT_COUNTS: &str =
    "it seems to have one row for each request or event: export their count for each minute";
const TOO_FEW: &str = "expected at least two rows that have a value";
const TOO_SPARSE: &str = "its rows are over an hour apart, which hides peaks: use a shorter step";
const INTERLEAVED: &str = "its rows take turns like two series: export one series, or their sum";

/// Sorts the points by time, and drops exact repeats. Returns the step, which is the median number
/// of seconds between two points.
pub fn sort_and_find_step(points: &mut Vec<Point>, values: Values) -> Result<u32, Problem> {
    sort(points);
    // Irregular times suggest that the file is a log of single requests, which we cannot use. A
    // counter (`Values::Total`) is not checked, because it may be sampled at any times.
    if values != Values::Total && looks_like_log(points.iter().map(|point| point.time)) {
        return Err(Problem::in_whole_file(EXPORT_COUNTS));
    }
    // If the user joined two downloads that overlap, some points appear twice.
    points.dedup_by_key(|point| (point.time, point.value));
    check_one_value_per_time(points)?;

    let [first, .., last] = points.as_slice() else {
        return Err(Problem::in_whole_file(TOO_FEW));
    };
    if !fit_in_one_recording(first, last) {
        return Err(Problem {
            line: last.line,
            cause: format!(
                "{} and {} are too far apart: expected at most {RECORDED_DAYS} days",
                date_time(first.time).date(),
                date_time(last.time).date()
            ),
        });
    }

    let step = median(points.windows(2).map(seconds_between).collect());
    if step > LONGEST_STEP_SECONDS {
        return Err(Problem::in_whole_file(TOO_SPARSE));
    }
    if has_interleaved_series(points) {
        return Err(Problem::in_whole_file(INTERLEAVED));
    }
    if values == Values::Count {
        refuse_mixed_steps(points, step)?;
    }
    Ok(step)
}

/// Whether these times seem to come from a log with one row for each request. Only the first
/// 100,000 times are examined.
///
/// The rows of a series are one step apart, or further apart where rows are missing. Requests come
/// at random, so many of them share a second, or come much sooner than usual.
pub fn looks_like_log(times: impl Iterator<Item = u32>) -> bool {
    let mut times: Vec<u32> = times.take(100_000).collect();
    times.sort_unstable();
    let rows = times.len();
    times.dedup();
    if times.len() < 2 {
        return false;
    }
    let steps: Vec<u32> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let usual_step = median(steps.clone());
    // A busy log has a row in nearly every second, so its steps look regular. We recognise such a
    // log by its repeats: over a tenth of its rows have the same time as an earlier row.
    if usual_step == 1 {
        let repeats = rows - times.len();
        return repeats > rows / 10;
    }

    // Count the steps that seem random: those that are at most half as long as the usual step.
    let mut random_steps = 0;
    for index in 2..steps.len() {
        let step = steps[index];
        // A short step is not random if it is within 25% of one of the two steps before it. For
        // example, a file may have five-minute rows followed by a stretch of one-minute rows.
        let is_like = |earlier: u32| earlier.abs_diff(step) <= earlier / 4;
        if step <= usual_step / 2 && !is_like(steps[index - 1]) && !is_like(steps[index - 2]) {
            random_steps += 1;
        }
    }
    // We allow one step in ten to be random, or two steps in a short file. More than that is a log.
    let most_allowed = (steps.len() / 10).max(2);
    random_steps > most_allowed
}

/// Refuses a series of counts if one part of it has a longer step than the rest.
///
/// Say most rows are a minute apart, and some are five minutes apart. Such a row may hold the count
/// for five minutes. Or it may hold the count for one minute, and be followed by four missing rows.
/// In the second case there were five times as many entries, and the file does not say which it is.
fn refuse_mixed_steps(points: &[Point], step: u32) -> Result<(), Problem> {
    // A longer step shows up as a run of gaps, one straight after another, that each lack the same
    // number of rows. For example, every gap between five-minute rows lacks 4 one-minute rows.
    let mut run_length = 0;
    let mut missing_in_previous_gap = 0;
    for pair in points.windows(2) {
        let seconds = seconds_between(pair);
        if !is_gap(seconds, step) {
            run_length = 0;
            continue;
        }
        // Round the gap to the nearest whole number of steps. A gap of 5 steps lacks 4 rows.
        let nearest_steps = (seconds + step / 2) / step;
        let missing = nearest_steps - 1;
        if missing != missing_in_previous_gap {
            run_length = 0;
        }
        run_length += 1;
        missing_in_previous_gap = missing;

        // Rows that go missing at random can make a short run too. So we only refuse the file if the
        // run has at least 3 gaps, and those gaps lack at least 12 rows between them.
        if run_length >= 3 && run_length * missing >= 12 {
            return Err(Problem {
                line: pair[0].line,
                cause: format!(
                    "the rows around {} are {seconds} s apart, and most others {step} s, so their \
                     counts may cover different times: export every row at the same step, \
                     including rows whose value is 0",
                    date_time(pair[0].time).strftime("%F %R")
                ),
            });
        }
    }
    Ok(())
}

/// Whether a row is missing between two rows that are `seconds` apart. We allow a row to be up to
/// half a step late, so with a step of 60, a gap is anything over 90 seconds.
pub fn is_gap(seconds: u32, step: u32) -> bool {
    seconds > step + step / 2
}

/// Whether two points are at most [`RECORDED_DAYS`] days apart. A day has 86,400 seconds.
pub fn fit_in_one_recording(one: &Point, other: &Point) -> bool {
    one.time.abs_diff(other.time) <= RECORDED_DAYS * 86_400
}

/// Sorts the points, and says whether they cover any period twice, as two series would.
pub fn sort_and_find_overlap(points: &mut [Point]) -> bool {
    sort(points);
    find_equal_times(points).is_some() || has_interleaved_series(points)
}

/// Sorts the points by time. Points with the same time are sorted by line number.
fn sort(points: &mut [Point]) {
    points.sort_unstable_by_key(|point| (point.time, point.line));
}

/// The seconds from the first point of a pair to the second.
pub fn seconds_between(pair: &[Point]) -> u32 {
    pair[1].time - pair[0].time
}

/// The middle number, or the lower of the two in the middle. There must be at least one.
fn median(mut numbers: Vec<u32>) -> u32 {
    let middle = (numbers.len() - 1) / 2;
    numbers.select_nth_unstable(middle);
    numbers[middle]
}

/// Finds the first pair of neighbouring points that have the same time.
fn find_equal_times(points: &[Point]) -> Option<&[Point]> {
    points.windows(2).find(|pair| pair[0].time == pair[1].time)
}

/// Refuses sorted points if two of them have the same time.
fn check_one_value_per_time(points: &[Point]) -> Result<(), Problem> {
    let Some([one, other]) = find_equal_times(points) else {
        return Ok(());
    };
    Err(Problem {
        line: other.line,
        cause: format!(
            "{} has two values, {} and {}: expected one series, and not one row for each request. \
             If the clocks went back, export in UTC",
            date_time(one.time).strftime("%F %T"),
            one.value,
            other.value
        ),
    })
}

/// Whether some stretch of the sorted points is really two, three or four series, mixed together.
///
/// Say host A reports at 17:00:00 and 17:01:00, and host B at 17:00:23 and 17:01:23. No time comes
/// twice, so the rows could pass for one series. But their steps are 23, 37, 23, 37 and so on.
fn has_interleaved_series(points: &[Point]) -> bool {
    // Each series needs at least three points to show a pattern, and we try at most four series.
    let max_series = (points.len() / 3).min(4);
    for series_count in 2..=max_series {
        // A window holds one point of each series, and then two more points. With three series A, B
        // and C, a window is `A B C A B`.
        let window_length = series_count + 2;
        // Examine `PATTERN_ROWS` points at a time, or all the points at once if there are fewer.
        for stretch in points.chunks_exact(PATTERN_ROWS.min(points.len())) {
            if stretch.windows(window_length).all(looks_interleaved) {
                return true;
            }
        }
    }
    false
}

/// Whether a few consecutive points seem to come from several series that take turns.
///
/// If we name each point after its series, we are looking for `A B A B` (two series) or `A B C A B`
/// (three series). In every such pattern, both the first two and the last two points are `A B`.
fn looks_interleaved(points: &[Point]) -> bool {
    let last = points.len() - 1;
    let first_a_to_b = seconds_between(&points[..2]);
    // Whether a pair of points are about as far apart in time as the first two points.
    let is_like_first =
        |pair: &[Point]| seconds_between(pair).abs_diff(first_a_to_b) <= JITTER_SECONDS;
    // The last two points are A and B again, so they must be as far apart as the first two.
    if !is_like_first(&points[last - 1..]) {
        return false;
    }
    // One series has even steps, such as 30, 30, 30. Steps such as 23, 37, 23 suggest several series.
    let has_uneven_steps = !points.windows(2).all(is_like_first);

    // If A reports at :00 and B at :30, the steps are even, and look like those of one series. The
    // line numbers can still reveal two series, if the file lists all of A's rows before B's. Then
    // A's two points are on neighbouring lines, and B's point is further away.
    let lines_from_a_to_b = points[0].line.abs_diff(points[1].line);
    let lines_from_a_to_a = points[0].line.abs_diff(points[last - 1].line);
    let is_in_separate_blocks = lines_from_a_to_b > 2 && lines_from_a_to_a == 1;

    has_uneven_steps || is_in_separate_blocks
}
