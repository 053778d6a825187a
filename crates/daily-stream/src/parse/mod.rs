//! How each setting is written, in an option or in a file. What `Display` writes, `FromStr` reads.

mod rate;
mod time;

use std::fmt;
use std::str::FromStr;

use lesson_io::{parse_count, parse_decimal, split_list};

use crate::error::{ValueError, invalid};
use crate::traffic::not_a_weight;
use crate::{ArrivalPattern, Curve, Group, Pause, Policy, TrimOrder};

#[cfg(feature = "options")]
pub(crate) use {rate::entries_in, time::days};

const POLICY: &str = "a policy: expected none, length:N, duration:60m, safe or safe:N";
const GROUP: &str = "a group: expected NAME=RATE, as in billing=700, billing=40/s, billing=32x50ms or billing=unknown";
const PAUSE: &str = "a pause: expected NAME@START+LENGTH, as in billing@17:00+30m";
const PATTERN: &str = "a pattern of arrivals: expected even or poisson";
const TRIM_ORDER: &str = "a time to trim: expected after-read or before-read";

impl FromStr for Policy {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let Some((name, limit)) = text.split_once(':') else {
            return match keyword(text).as_str() {
                "none" => Ok(Self::None),
                "safe" => Ok(Self::Safe),
                _ => Err(invalid(text, POLICY)),
            };
        };
        match keyword(name).as_str() {
            "length" => Ok(Self::Length(parse_count(limit)?)),
            "duration" => Ok(Self::Duration(limit.parse()?)),
            "safe" => Ok(Self::SafeCapped(parse_count(limit)?)),
            _ => Err(invalid(text, POLICY)),
        }
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => write!(f, "none"),
            Self::Length(length) => write!(f, "length:{length}"),
            Self::Duration(age) => write!(f, "duration:{age}"),
            Self::Safe => write!(f, "safe"),
            Self::SafeCapped(cap) => write!(f, "safe:{cap}"),
        }
    }
}

/// Reads `NAME=RATE`. The name may itself hold `=`.
impl FromStr for Group {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let (name, rate) = text.rsplit_once('=').ok_or_else(|| invalid(text, GROUP))?;
        if keyword(rate) == "unknown" {
            return Self::with_unknown_rate(name);
        }
        Self::new(name, rate::group_rate(rate)?)
    }
}

/// Reads `NAME@START+LENGTH`. The name may itself hold `@` and `+`.
impl FromStr for Pause {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let error = || invalid(text, PAUSE);
        let (group, when) = text.rsplit_once('@').ok_or_else(error)?;
        let (start, length) = when.split_once('+').ok_or_else(error)?;
        Ok(Self {
            group: group.trim().to_owned(),
            start: start.parse()?,
            length: length.parse()?,
        })
    }
}

impl fmt::Display for Pause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}+{}", self.group, self.start, self.length)
    }
}

/// Reads weights with commas, semicolons or spaces between them.
impl FromStr for Curve {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        curve(&split_list(text)?)
    }
}

/// A curve from the text of each of its weights.
pub fn curve(texts: &[&str]) -> Result<Curve, ValueError> {
    let mut weights = Vec::new();
    for text in texts {
        weights.push(parse_decimal(text).map_err(|_| not_a_weight(text))?);
    }
    Curve::new(weights)
}

impl FromStr for ArrivalPattern {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match keyword(text).as_str() {
            "even" => Ok(Self::Even),
            "poisson" => Ok(Self::Poisson),
            _ => Err(invalid(text, PATTERN)),
        }
    }
}

impl FromStr for TrimOrder {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match keyword(text).as_str() {
            "after-read" => Ok(Self::AfterRead),
            "before-read" => Ok(Self::BeforeRead),
            _ => Err(invalid(text, TRIM_ORDER)),
        }
    }
}

/// Trims and lowercases a keyword, so that ` Safe ` means the same as `safe`.
fn keyword(text: &str) -> String {
    text.trim().to_lowercase()
}
