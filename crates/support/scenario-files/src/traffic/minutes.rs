//! Turning points, which may be any number of seconds apart, into a count for each minute.

use std::ops::Range;

use super::point::{Point, Values};
use super::spacing::{RECORDED_DAYS, is_gap, seconds_between};

const MINUTES_PER_DAY: usize = 24 * 60;

/// A gap up to this long is filled at a steady estimated rate. A longer gap is filled from the same
/// time of day on other days, which gives a better estimate.
const LONGEST_SHORT_GAP_SECONDS: u32 = 3_600;

/// A recording that is being built. Each `add` method appends a stretch of time to its end.
#[derive(Default)]
pub struct Minutes {
    /// The length of the recording so far.
    pub seconds: u32,
    /// The entries in the recording so far.
    pub entries: f64,
    /// The running total of entries at the end of each minute. Rounding each minute's own count
    /// would lose the fractions of entries, but rounding the totals does not.
    totals: Vec<u64>,
    /// The length of all the gaps together.
    pub gap_seconds: u32,
    /// The minutes that lie wholly or partly in a gap.
    pub gaps: Vec<Range<u32>>,
    /// The long gaps, which `into_counts` fills from the same time of day on other days.
    long_gaps: Vec<Range<u32>>,
}

impl Minutes {
    /// Adds points whose values are counts or rates. Each value describes the `step` seconds that
    /// start at the point's time.
    pub fn add_steps(&mut self, points: &[Point], step: u32, values: Values) {
        // A rate is multiplied by the time that it covers. A count is already a number of entries.
        let entries_in = |seconds: u32, point: &Point| match values {
            Values::PerSecond => point.value * f64::from(seconds),
            _ => point.value,
        };
        for pair in points.windows(2) {
            let seconds = seconds_between(pair);
            if is_gap(seconds, step) {
                // Rows are missing between these two points. The first point covers one step. We
                // fill the remaining time at the mean of the two points' rates.
                let entries = entries_in(step, &pair[0]);
                self.add(step, entries);
                let mean_entries = entries.midpoint(entries_in(step, &pair[1]));
                self.add_estimated_gap(seconds - step, mean_entries / f64::from(step));
            } else {
                self.add(seconds, entries_in(seconds, &pair[0]));
            }
        }
        // No later point shows where the last point's time ends, so it covers one step.
        if let Some(last) = points.last() {
            self.add(step, entries_in(step, last));
        }
    }

    /// Adds the samples of a counter. `top_rate` is the counter's highest believable rate, in
    /// entries per second.
    pub fn add_counter(&mut self, points: &[Point], step: u32, top_rate: f64) {
        for pair in points.windows(2) {
            let seconds = seconds_between(pair);
            let rise = pair[1].value - pair[0].value;
            if rise >= 0.0 {
                // A counter goes on counting during a gap, so the entries are known even then.
                if is_gap(seconds, step) {
                    self.add_gap(seconds, rise);
                } else {
                    self.add(seconds, rise);
                }
                continue;
            }
            // The counter fell, so something restarted. If the counter started again from 0, as in
            // `900, 12`, its new value is the number of entries since the restart.
            //
            // A fall like `900, 460` is different: the value is a sum of several hosts' counters,
            // and only one host restarted. The entries are then unknown, and we estimate them. To
            // tell the two cases apart, we ask whether the new value could have been counted from 0
            // since the last sample, at up to ten times the top rate.
            let is_near_zero = pair[1].value <= 10.0 * top_rate * f64::from(seconds);
            if is_near_zero && !is_gap(seconds, step) {
                self.add(seconds, pair[1].value);
            } else {
                self.add_estimated_gap(seconds, self.mean_rate());
            }
        }
    }

    /// The mean number of entries per second in the recording so far.
    fn mean_rate(&self) -> f64 {
        // `max(1)` avoids dividing by zero while the recording is empty.
        self.entries / f64::from(self.seconds.max(1))
    }

    /// Appends `seconds` seconds to the recording, and spreads `entries` evenly over that time.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "entries are not negative, and the caller checks their sum"
    )]
    fn add(&mut self, seconds: u32, mut entries: f64) {
        // A rate that was printed with only a few decimals can turn 94 entries into 93.9996. So if
        // the entries are very close to a whole number, use that number. The cast to `u64` rounds
        // down, so adding a half first gives the nearest whole number.
        let nearest_whole = (entries + 0.5) as u64 as f64;
        if nearest_whole > 0.0 && (entries - nearest_whole).abs() < 0.01 {
            entries = nearest_whole;
        }
        // Record the total at the end of each minute that ends within this stretch.
        let mut seconds_to_minute_end = 60 - self.seconds % 60;
        while seconds_to_minute_end <= seconds {
            let share = entries * f64::from(seconds_to_minute_end) / f64::from(seconds);
            // Rounding can make the share slightly more than the whole. The next minute's total
            // could then be lower than this one, which would give that minute a negative count.
            let arrived = share.min(entries);
            self.totals.push((self.entries + arrived) as u64);
            seconds_to_minute_end += 60;
        }
        self.seconds += seconds;
        self.entries += entries;
    }

    /// The minutes that the next `seconds` seconds of the recording will cover, wholly or partly.
    fn next_minutes(&self, seconds: u32) -> Range<u32> {
        let first = self.seconds / 60;
        let end = (self.seconds + seconds).div_ceil(60);
        first..end
    }

    /// Adds a stretch that has no rows, and notes it as a gap.
    fn add_gap(&mut self, seconds: u32, entries: f64) {
        let gap = self.next_minutes(seconds);
        match self.gaps.last_mut() {
            // Two gaps that touch are reported as one.
            Some(previous) if previous.end >= gap.start => previous.end = gap.end,
            _ => self.gaps.push(gap),
        }
        self.gap_seconds += seconds;
        self.add(seconds, entries);
    }

    /// Adds a gap whose entries are not known, and fills it at an estimated rate. A long gap is also
    /// remembered, so that `into_counts` can replace this estimate with a better one.
    fn add_estimated_gap(&mut self, seconds: u32, entries_per_second: f64) {
        if seconds > LONGEST_SHORT_GAP_SECONDS {
            self.long_gaps.push(self.next_minutes(seconds));
        }
        self.add_gap(seconds, entries_per_second * f64::from(seconds));
    }

    /// Finishes the recording, and returns the entries of each minute.
    pub fn into_counts(mut self) -> Vec<u64> {
        // If the recording stops partway through a minute, that minute would look quiet. So
        // complete it at the mean rate. If the last minute is whole, this adds nothing.
        let missing_seconds = self.seconds.next_multiple_of(60) - self.seconds;
        self.add(
            missing_seconds,
            self.mean_rate() * f64::from(missing_seconds),
        );
        // Turn the running totals into counts: `[5, 12, 20]` becomes `[5, 7, 8]`. We work backwards,
        // so that we never subtract a total that has already been overwritten.
        let mut counts = self.totals;
        for minute in (1..counts.len()).rev() {
            counts[minute] -= counts[minute - 1];
        }
        fill_from_other_days(&mut counts, &self.long_gaps);
        // A query for exactly `RECORDED_DAYS` days returns a row at both ends of that period. The
        // last row takes the recording one step past the limit, so cut that step off.
        counts.truncate(RECORDED_DAYS as usize * MINUTES_PER_DAY);
        counts
    }
}

/// Fills each minute of the gaps with the mean count at the same time on other days. For example, a
/// missing 17:05 gets the mean of every 17:05 that was recorded. If there is none, the minute is
/// left as it is.
fn fill_from_other_days(counts: &mut [u64], gaps: &[Range<u32>]) {
    let mut is_in_gap = vec![false; counts.len()];
    for gap in gaps {
        is_in_gap[gap.start as usize..gap.end as usize].fill(true);
    }
    for time_of_day in 0..MINUTES_PER_DAY {
        let same_time_each_day = (time_of_day..counts.len()).step_by(MINUTES_PER_DAY);
        let mut entries = 0;
        let mut days = 0;
        for minute in same_time_each_day.clone() {
            if !is_in_gap[minute] {
                entries += counts[minute];
                days += 1;
            }
        }
        for minute in same_time_each_day {
            if is_in_gap[minute] && days > 0 {
                // This is the mean, `entries / days`. Integer division rounds down, so adding half
                // of `days` first gives the nearest whole number.
                counts[minute] = (entries + days / 2) / days;
            }
        }
    }
}
