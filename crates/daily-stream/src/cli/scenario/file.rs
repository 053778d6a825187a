//! Reads a scenario's TOML file into the options that the command line left unset.
//!
//! This walks TOML's own tree rather than deriving `Deserialize`, because the tree knows where each
//! value stands in the file. So an error can name its line, and a field's `59.90` keeps its zero.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use entry_id::Field;
use lesson_io::input::read_text;
use lesson_io::{parse_count_in, quote};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::print::{LISTS, VERSION};
use crate::ScenarioOptions;
use crate::options::{DEFINITIONS, Typed};

/// The most bytes in a scenario file.
const SCENARIO_FILE_BYTES: u64 = 16 << 20;

const VERSION_1_KEYS: &str =
    "version events days seed curve arrivals trim policies pauses groups fields";
/// The keys that version 2 added. Version 3 added none.
const VERSION_2_KEYS: &str = "traffic values column entries entry-bytes key";

const QUOTES_HINT: &str =
    "in TOML, a name with spaces or accents, text and a number such as \"50,000\" all need quotes";

/// A value of the file, with its span: the range of bytes in which it is written.
type Value<'a> = Spanned<DeValue<'a>>;

/// The command line's options, together with the settings of the file at `path`. Where both give a
/// setting, the command line wins.
pub fn merge(command_line: &ScenarioOptions, path: &Path) -> Result<ScenarioOptions> {
    let text = read_text(path, SCENARIO_FILE_BYTES)?;
    let file = File { path, text: &text };
    let table = file.parse()?;
    // A newer format may have keys that we do not know, so the version is checked first.
    let version = file.version(&table)?;

    let mut options = command_line.clone();
    let mut seen_keys = Vec::new();
    for (written_key, value) in &table {
        // `Entry_Bytes` means the same as `entry-bytes`.
        let key = written_key.get_ref().to_lowercase().replace('_', "-");
        let place = file.place(written_key.span().start);
        ensure!(!seen_keys.contains(&key), "{place}: `{key}` is set twice");
        file.check_for_misplaced_settings(value, version)?;

        if key != "version" && !is_overridden(&key, command_line) {
            file.set(&mut options, &key, value, &place).context(place)?;
        }
        seen_keys.push(key);
    }
    Ok(options)
}

/// Whether the command line replaces what a file says under `key`.
fn is_overridden(key: &str, command_line: &ScenarioOptions) -> bool {
    let is_given = |key| command_line.get(key).is_some();
    match key {
        // These keys describe the traffic in the scenario file. If `--traffic` replaces that
        // traffic with a recording, they no longer apply.
        "events" | "curve" | "days" | "values" | "column" => is_given(key) || is_given("traffic"),
        // These are three ways to describe the entries, so each replaces the other two.
        "fields" | "entry-bytes" | "entries" => {
            is_given("fields") || is_given("entry-bytes") || is_given("entries")
        }
        _ => is_given(key),
    }
}

/// A scenario file that is being read.
struct File<'a> {
    path: &'a Path,
    text: &'a str,
}

impl File<'_> {
    /// The file's name and the line of the byte at `offset`, to start an error message.
    fn place(&self, offset: usize) -> String {
        let before = self.text.bytes().take(offset);
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        format!("{}, line {line}", self.path.display())
    }

    /// Parses the text as TOML.
    fn parse(&self) -> Result<DeTable<'_>> {
        let table = match DeTable::parse(self.text) {
            Ok(table) => table.into_inner(),
            Err(error) => {
                let place = self.place(error.span().unwrap_or_default().start);
                bail!("{place}: {} ({QUOTES_HINT})", error.message());
            }
        };
        // An empty file is more likely a failed save than a request for the lesson's day.
        ensure!(
            !table.is_empty(),
            "{}: it holds no setting",
            self.path.display()
        );
        Ok(table)
    }

    /// The version of the format that the file declares, or 1 if it declares none.
    fn version(&self, table: &DeTable) -> Result<u64> {
        for (key, value) in table {
            if key.get_ref().eq_ignore_ascii_case("version") {
                let place = self.place(key.span().start);
                let text = self.text_of(value).context(place.clone())?;
                let Ok(version) = parse_count_in(&text, 1..=VERSION) else {
                    let text = quote(&text);
                    bail!("{place}: this release reads versions 1 to {VERSION}, not {text}");
                };
                return Ok(version);
            }
        }
        Ok(1)
    }

    /// Refuses a setting that stands under a heading. TOML would read `days = 3` below `[groups]`
    /// as a group called "days", which is seldom what was meant.
    fn check_for_misplaced_settings(&self, value: &Value, version: u64) -> Result<()> {
        for (name, _) in lines_under(value) {
            // `written` includes any quotes, so a quoted name such as `"days"` matches no setting.
            let written = self.text[name.span()].to_lowercase();
            let is_among = |keys: &str| keys.split(' ').any(|key| key == written);
            if is_among(VERSION_1_KEYS) || (version >= 2 && is_among(VERSION_2_KEYS)) {
                bail!(
                    "{}: `{name}` is also a setting: move it above the first heading to set it, \
                     or put it in quotes to use it as a name",
                    self.place(name.span().start)
                );
            }
        }
        Ok(())
    }

    /// Parses `value` as the option for `key` would, and stores it in `options`.
    fn set(
        &self,
        options: &mut ScenarioOptions,
        key: &str,
        value: &Value,
        place: &str,
    ) -> Result<()> {
        // The stream's key is the one setting that has no scenario option.
        if key == "key" {
            options.settings.key = Some(self.text_of(value)?);
            return Ok(());
        }
        let Some(definition) = DEFINITIONS.iter().find(|definition| definition.key == key) else {
            // Lists the keys as `version`, `events`, `days` and so on.
            let keys = format!("{VERSION_1_KEYS} {VERSION_2_KEYS}").replace(' ', "`, `");
            bail!("unknown key {}, expected one of `{keys}`", quote(key));
        };

        // Convert the value to the arguments that a user would type on the command line.
        let mut typed = Typed {
            key: definition.key,
            items: Vec::new(),
            origin: place.to_owned(),
        };
        match value.get_ref() {
            DeValue::Array(items) if LISTS.contains(&key) => {
                for item in items {
                    typed.items.push(self.text_of(item)?.into());
                }
            }
            // The line `billing = 700` under `[groups]` gives `billing=700`.
            DeValue::Table(_) if key == "groups" => {
                for (name, rate) in lines_under(value) {
                    typed
                        .items
                        .push(format!("{name}={}", self.text_of(rate)?).into());
                }
            }
            // `--field` could not express every line under `[fields]`, so these are not parsed.
            DeValue::Table(_) if key == "fields" => {
                options.settings.fields = self.fields(value)?;
                options.typed.push(typed);
                return Ok(());
            }
            // A path in a scenario file is relative to that file.
            _ if key == "traffic" || key == "entries" => {
                typed
                    .items
                    .push(self.path.with_file_name(self.text_of(value)?).into());
            }
            _ => typed.items.push(self.text_of(value)?.into()),
        }
        options.set(typed).map_err(|cause| anyhow!("{cause}"))
    }

    /// Converts a single TOML value to the string that a user would type on the command line. For
    /// example, `0x10` and `"16"` both become `16`.
    fn text_of(&self, value: &Value) -> Result<String> {
        let written = &self.text[value.span()];
        Ok(match value.get_ref() {
            DeValue::String(text) => text.to_string(),
            // TOML also has numbers in base 2, 8 and 16, but our parsers read only base 10.
            DeValue::Integer(number) if number.radix() != 10 => {
                u128::from_str_radix(number.as_str(), number.radix())?.to_string()
            }
            // `as_str` gives the digits without any `_` between them.
            DeValue::Integer(number) => number.as_str().to_owned(),
            DeValue::Float(number) => number.as_str().to_owned(),
            DeValue::Boolean(_) | DeValue::Datetime(_) => written.to_owned(),
            _ => bail!(
                "{} is not a single value: expected a number or text",
                quote(written)
            ),
        })
    }

    /// Reads the lines under `[fields]`. Unlike in `--field`, a name here may hold `=`.
    fn fields(&self, heading: &Value) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        for (name, value) in lines_under(heading) {
            let text = match value.get_ref() {
                // A field's bytes are counted, so `59.90` and `1_000` stay as they are written.
                DeValue::Integer(_) | DeValue::Float(_) => self.text[value.span()].to_owned(),
                _ => self.text_of(value)?,
            };
            fields.push(Field::new(name.to_string(), text));
        }
        Ok(fields)
    }
}

/// The name and value on each line under a heading such as `[groups]`, in the order of the file.
/// The result is empty if `value` is not a table.
fn lines_under<'a>(value: &'a Value<'a>) -> Vec<(&'a Spanned<DeString<'a>>, &'a Value<'a>)> {
    let DeValue::Table(table) = value.get_ref() else {
        return Vec::new();
    };
    // The TOML table is sorted by name, so sort by position to get the file's order back.
    let mut lines: Vec<_> = table.iter().collect();
    lines.sort_unstable_by_key(|(name, _)| name.span().start);
    lines
}
