//! Times of day, dates and lengths of time.

use std::fmt;
use std::str::FromStr;

use jiff::civil::DateTime;
use lesson_io::{parse_count_in, parse_duration, thousands};

use crate::error::{ValueError, invalid};
use crate::time::DATE_AND_TIME;
use crate::{MINUTES_PER_DAY, Minute, PauseStart, Span, limits};

const SPAN: &str = "a length of time: expected whole minutes, as in 90m, 1h or 2d";
const TIME: &str =
    "a time: expected 0:00 to 23:59, or a day and a time as in day 2 17:00 or 2026-07-31 17:00";

/// Reads a count of days, or the number of a day of the run.
pub fn days(text: &str) -> Result<u32, ValueError> {
    let days = parse_count_in(text, limits::DAYS)?;
    Ok(u32::try_from(days).expect("the range was checked"))
}

/// Reads `90m`, `1h 30m`, `2 days` and the like.
impl FromStr for Span {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let duration = parse_duration(text)?;
        if duration.subsec_nanos() != 0 || !duration.as_secs().is_multiple_of(60) {
            return Err(invalid(text, SPAN));
        }
        let minutes = u32::try_from(duration.as_secs() / 60).unwrap_or(u32::MAX);
        if minutes > limits::SPAN_DAYS * MINUTES_PER_DAY {
            let most = thousands(limits::SPAN_DAYS);
            return Err(invalid(
                text,
                &format!("short enough: expected at most {most} days"),
            ));
        }
        Ok(Self::from_minutes(minutes))
    }
}

/// Reads `17:00` or `day 2 17:00`.
impl FromStr for Minute {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let error = || invalid(text, TIME);
        let lower_case = text.trim().to_lowercase();
        // `day 2 17:00` splits into `2` and `17:00`. A time alone is on day 1.
        let (day, clock) = match lower_case.strip_prefix("day") {
            Some(rest) => rest.trim_start().split_once(' ').ok_or_else(error)?,
            None => ("1", lower_case.as_str()),
        };
        let time = time_of_day(clock.trim()).ok_or_else(error)?;
        let days_before = days(day)? - 1;
        Ok(time + Span::from_minutes(days_before * MINUTES_PER_DAY))
    }
}

/// Reads a time from `0:00` to `23:59`.
fn time_of_day(text: &str) -> Option<Minute> {
    let (hour_digits, minute_digits) = text.split_once(':')?;
    let hour = hour_digits.parse().ok()?;
    let minute = minute_digits.parse().ok()?;
    if hour >= 24 || minute >= 60 || minute_digits.len() != 2 {
        return None;
    }
    Some(Minute::at(hour, minute))
}

/// Reads `17:00`, `day 2 17:00` or `2014-11-02 17:00`.
impl FromStr for PauseStart {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        // ISO 8601 puts a `T` between the date and the time.
        let with_space = text.trim().replace(['T', 't'], " ");
        match DateTime::strptime(DATE_AND_TIME, with_space) {
            Ok(date) => Ok(Self::Date(date)),
            Err(_) => Ok(Self::Day(text.parse()?)),
        }
    }
}

impl fmt::Display for PauseStart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day(minute) => minute.fmt(f),
            Self::Date(time) => time.strftime(DATE_AND_TIME).fmt(f),
        }
    }
}
