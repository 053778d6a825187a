//! Rates in an engineer's units, turned into the model's whole entries.

use lesson_io::{parse_count, parse_count_in, parse_decimal, parse_duration};

use crate::error::{ValueError, invalid};
use crate::limits;

const NANOS_PER_MINUTE: u128 = 60_000_000_000;

const RATE: &str = "a rate: expected a number and /s, /min, /h or /d";
const USABLE_RATE: &str = "a rate that can be simulated: expected 1 to 1,000,000,000,000 entries, \
                           in a minute for a group and in a day for the traffic";

/// Parses a rate, and gives the number of entries in a period of `seconds`. For a period of 60
/// seconds, `40/s` gives 2,400. A number with no unit is taken as the count for the whole period.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the cast saturates"
)]
pub fn entries_in(seconds: f64, text: &str) -> Result<u64, ValueError> {
    let Some((number, unit)) = text.split_once('/') else {
        return Ok(parse_count_in(text, limits::RATE)?);
    };
    let unit_seconds = seconds_in(unit.trim()).ok_or_else(|| invalid(text, RATE))?;
    let exact = parse_decimal(number)? * seconds / unit_seconds;
    // In floating point, 0.7 × 86,400 comes out as 60,479.999… rather than 60,480. Making the
    // number very slightly larger before rounding down keeps that last entry.
    let rounded_down = (exact * (1.0 + 1e-14)) as u64;
    check_rate(text, rounded_down, exact > 0.0)
}

/// The seconds in a unit of time, such as 60 for `min`.
fn seconds_in(unit: &str) -> Option<f64> {
    // The unit is parsed as a duration by putting a 1 in front: `min` becomes `1min`. So refuse a
    // unit that does not start with a letter, or `5min` would become `15min`.
    if !unit.starts_with(char::is_alphabetic) {
        return None;
    }
    let one_unit = parse_duration(&format!("1{unit}")).ok()?;
    Some(one_unit.as_secs_f64())
}

/// Reads a group's entries a minute from `700`, `40/s`, or `32x50ms`: 32 workers that each take
/// 50 ms for an entry.
pub fn group_rate(text: &str) -> Result<u64, ValueError> {
    let Some((workers, time)) = text.split_once(['x', 'X', '×']) else {
        return entries_in(60.0, text);
    };
    let workers = parse_count(workers)?;
    let time_per_entry = parse_duration(time)?;
    if time_per_entry.is_zero() {
        return Err(invalid(text, USABLE_RATE));
    }
    let rate = u128::from(workers) * NANOS_PER_MINUTE / time_per_entry.as_nanos();
    check_rate(text, rate.try_into().unwrap_or(u64::MAX), workers > 0)
}

/// Refuses a rate that is too high, or one that was above 0 until it was rounded down.
fn check_rate(text: &str, rate: u64, was_above_zero: bool) -> Result<u64, ValueError> {
    if !limits::RATE.contains(&rate) || (rate == 0 && was_above_zero) {
        return Err(invalid(text, USABLE_RATE));
    }
    Ok(rate)
}
