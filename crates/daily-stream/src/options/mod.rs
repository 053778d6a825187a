//! A scenario's settings as a user types them. An option and a line of a scenario file both go
//! through [`ScenarioOptions::set`], which parses the text into its type.

mod command_line;
mod definitions;

use std::error::Error;
use std::ffi::OsString;
use std::str::FromStr;

use lesson_io::{parse_bytes, parse_count_in};

use crate::{Settings, Values, parse};
#[cfg(feature = "cli")]
pub(crate) use definitions::{DEFINITIONS, Definition};

const SECONDS_PER_DAY: f64 = 86_400.0;

/// The options that describe a scenario. They are also the keys of a scenario file.
///
/// ```
/// use clap::Parser;
/// use daily_stream::{ScenarioOptions, Settings};
///
/// let options = ScenarioOptions::parse_from(["program", "--events", "10/s"]);
/// assert_eq!(Settings::from(&options).events, Some(864_000));
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ScenarioOptions {
    /// Every setting except `traffic` and `entries`, whose files have yet to be read.
    pub(crate) settings: Settings,
    /// With `column`, this describes the file of recorded traffic.
    pub(crate) values: Option<Values>,
    pub(crate) column: Option<String>,
    pub(crate) typed: Vec<Typed>,
}

/// One setting as the user typed it, so that `--print-scenario` can show `500/s` unchanged.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Typed {
    pub key: &'static str,
    /// One for each item of a list such as `groups`, and otherwise just one. All are UTF-8, except
    /// perhaps a path.
    pub items: Vec<OsString>,
    /// Where it was typed, such as `--group` or `mine.toml, line 3`.
    pub origin: String,
}

impl ScenarioOptions {
    /// Parses and stores a setting.
    pub(crate) fn set(&mut self, typed: Typed) -> Result<(), Box<dyn Error>> {
        let settings = &mut self.settings;
        let texts: Vec<&str> = typed
            .items
            .iter()
            .filter_map(|item| item.to_str())
            .collect();
        let text = texts.first().copied().unwrap_or_default();
        match typed.key {
            "events" => settings.events = Some(parse::entries_in(SECONDS_PER_DAY, text)?),
            "days" => settings.days = Some(parse::days(text)?),
            "seed" => settings.seed = Some(parse_count_in(text, 0..=u32::MAX.into())?.try_into()?),
            "entry-bytes" => settings.entry_bytes = Some(parse_bytes(text)?),
            "arrivals" => settings.arrivals = Some(text.parse()?),
            "trim" => settings.trim = Some(text.parse()?),
            "values" => self.values = Some(text.parse()?),
            "column" => self.column = Some(text.to_owned()),
            // A curve is one string such as `"1, 3"`, or a scenario file's list such as `[1, 3]`.
            "curve" if texts.len() == 1 => settings.curve = Some(text.parse()?),
            "curve" => settings.curve = Some(parse::curve(&texts)?),
            "groups" => settings.groups = Some(parse_each(&texts)?),
            "pauses" => settings.pauses = parse_each(&texts)?,
            "policies" => settings.policies = Some(parse_each(&texts)?),
            "fields" => settings.fields = parse_each(&texts)?,
            // `traffic` and `entries` are paths, which need no parsing.
            _ => {}
        }
        self.typed.push(typed);
        Ok(())
    }

    /// The setting `key` as it was typed, if it was given.
    #[cfg(feature = "cli")]
    pub(crate) fn get(&self, key: &str) -> Option<&Typed> {
        self.typed.iter().find(|typed| typed.key == key)
    }
}

fn parse_each<T: FromStr>(texts: &[&str]) -> Result<Vec<T>, T::Err> {
    let mut items = Vec::new();
    for text in texts {
        items.push(text.parse()?);
    }
    Ok(items)
}

/// Every setting except `traffic` and `entries`, whose files have yet to be read.
impl From<&ScenarioOptions> for Settings {
    fn from(options: &ScenarioOptions) -> Self {
        options.settings.clone()
    }
}
