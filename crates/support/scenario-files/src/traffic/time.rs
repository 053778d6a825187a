//! The ways in which files write times. A time is read as seconds from the start of 1970.

use std::borrow::Cow;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, date};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);

/// The forms of dates other than ISO 8601's, as `strptime` patterns. Patterns joined by `|` are one
/// form, because a single file can have them all: `March 1st` and `March 2nd`.
#[rustfmt::skip]
const DATE_PATTERNS: [&str; 15] = [
    "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y",
    "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y",
    "%d-%b-%Y", "%d-%b-%y", "%d %b %Y|%d %B %Y", "%b %d, %Y|%B %d, %Y",
    "%B %dst %Y|%B %dnd %Y|%B %drd %Y|%B %dth %Y",
];

/// The forms of a time of day: `17:00:00`, `17:00`, `17:00:00.000`, `5:00:00 PM` and `5:00 PM`.
const CLOCK_PATTERNS: [&str; 5] = ["%T", "%R", "%T%.f", "%I:%M:%S %p", "%I:%M %p"];

/// The format that reads an ISO 8601 time with any offset, and converts that time to UTC.
pub const UTC: TimeFormat = TimeFormat::Iso(Some(Offset::UTC));

/// One way to read every time of a file.
#[derive(Clone, Copy)]
pub enum TimeFormat {
    /// ISO 8601, with the first row's offset from UTC if it has one. Every time is moved to that
    /// offset, so a change to summer time makes neither a gap nor a repeat.
    Iso(Option<Offset>),
    /// A date in one of the [`DATE_PATTERNS`], and a time of day.
    Pattern(&'static str),
    /// A number of seconds, or of a smaller unit, since the start of 1970 in UTC.
    Epoch,
}

impl TimeFormat {
    /// Every format that can read this time. For `01/02/2026` there are two.
    pub fn all_that_read(text: &str) -> Vec<Self> {
        // If this is an ISO 8601 time with an offset from UTC, the format remembers that offset.
        let offset = parse_iso(&with_plain_spaces(text)).and_then(|(_, offset)| offset);
        let mut formats = vec![Self::Iso(offset), Self::Epoch];
        formats.extend(DATE_PATTERNS.map(Self::Pattern));
        formats.retain(|format| format.parse(text).is_some());
        formats
    }

    /// The seconds from the start of 1970, or `None` if the text is not in this format.
    pub fn parse(self, text: &str) -> Option<u32> {
        let text = &with_plain_spaces(text);
        match self {
            Self::Epoch => from_epoch_number(text.parse().ok()?),
            Self::Pattern(pattern) => to_seconds(parse_pattern(pattern, text)?),
            Self::Iso(first_offset) => {
                let (time, offset) = parse_iso(text)?;
                match (first_offset, offset) {
                    (None, None) => to_seconds(time),
                    (Some(first_offset), Some(offset)) => {
                        // Move the time to the first row's offset. If that is +01:00, then
                        // 18:00+02:00 becomes 17:00.
                        let shift = first_offset.seconds() - offset.seconds();
                        to_seconds(time)?.checked_add_signed(shift)
                    }
                    // A time with an offset cannot be compared with a time that has none.
                    _ => None,
                }
            }
        }
    }
}

/// Converts seconds since the start of 1970 to a date and time.
pub fn date_time(seconds: u32) -> DateTime {
    EPOCH.saturating_add(SignedDuration::from_secs(seconds.into()))
}

/// The nearest whole number of seconds from the start of 1970.
fn to_seconds(time: DateTime) -> Option<u32> {
    let mut seconds = time.duration_since(EPOCH).as_secs();
    // Half a second or more rounds up.
    if time.subsec_nanosecond() >= 500_000_000 {
        seconds += 1;
    }
    seconds.try_into().ok()
}

/// Converts a number of seconds, milliseconds, microseconds or nanoseconds since 1970 to seconds.
/// We tell the unit from the number's size, by assuming that the year is between 2001 and 2096.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the range is checked"
)]
pub fn from_epoch_number(number: f64) -> Option<u32> {
    let units_per_second = match number {
        1e9..4e9 => 1.0,   // These are the years 2001 to 2096 in seconds,
        1e12..4e12 => 1e3, // in milliseconds,
        1e15..4e15 => 1e6, // in microseconds,
        1e18..4e18 => 1e9, // and in nanoseconds.
        _ => return None,
    };
    // The cast rounds down, so adding a half gives the nearest second.
    Some((number / units_per_second + 0.5) as u32)
}

/// Reads a time of day, with or without seconds or AM and PM.
pub fn parse_clock(text: &str) -> Option<Time> {
    let text = with_plain_spaces(text);
    CLOCK_PATTERNS
        .into_iter()
        .find_map(|pattern| Time::strptime(pattern, &*text).ok())
}

/// Replaces special spaces with ordinary ones. Browsers write a narrow no-break space before `AM`,
/// and spreadsheets use other special spaces.
fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace(char::is_whitespace, " "))
}

/// Reads a time that starts like `2026-07-31`, and its offset from UTC if it has one.
fn parse_iso(text: &str) -> Option<(DateTime, Option<Offset>)> {
    // ISO 8601 also allows `20260731`, but in a table that is more likely a value. So insist on the
    // dash after the year.
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    if let Ok(pieces) = Pieces::parse(text) {
        let clock = pieces.time().unwrap_or(Time::midnight());
        return Some((pieces.date().to_datetime(clock), pieces.to_numeric_offset()));
    }
    // The text is not standard ISO 8601. Databases often put a space before the time zone, as in
    // `17:00 UTC` or `17:00 +0200`. We rewrite those as `17:00Z` and `17:00+0200`, and try again.
    let (start, last_word) = text.rsplit_once(' ')?;
    if last_word == "UTC" || last_word == "GMT" {
        parse_iso(&format!("{start}Z"))
    } else if last_word.starts_with(['+', '-']) {
        parse_iso(&format!("{start}{last_word}"))
    } else {
        // Spreadsheets write times of day such as `9:00` or `5:00 PM`, with no offset.
        Some((parse_pattern("%Y-%m-%d", text)?, None))
    }
}

/// Reads a date, and the time of day after it if there is one. `patterns` holds one `strptime`
/// pattern for the date, or several alternatives that are separated by `|`.
fn parse_pattern(patterns: &str, text: &str) -> Option<DateTime> {
    let (date, date_length) = patterns
        .split('|')
        .find_map(|pattern| BrokenDownTime::parse_prefix(pattern, text).ok())?;
    let date = date.to_date().ok()?;

    let rest = text.get(date_length..)?;
    if rest.is_empty() {
        return Some(date.to_datetime(Time::midnight()));
    }
    // A space or a comma follows the date. Kibana adds an `@`: `Mar 1, 2024 @ 17:00`.
    let clock = rest
        .strip_prefix([' ', ','])?
        .trim_start_matches([' ', '@']);
    Some(date.to_datetime(parse_clock(clock)?))
}
