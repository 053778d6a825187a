//! Writes options as a scenario file, for `--print-scenario`.

use std::fmt::{Display, Write};
use std::path;

use anyhow::{Result, bail};
use entry_id::Field;
use lesson_io::thousands;

use crate::options::{DEFINITIONS, Definition, Typed};
use crate::{ScenarioOptions, lesson};

/// The version of the format that this release writes, and the newest that it reads.
pub const VERSION: u64 = 3;

/// The keys whose value is a list.
pub const LISTS: [&str; 5] = ["curve", "groups", "pauses", "policies", "fields"];

const TITLE: &str =
    "# A scenario, for `--scenario FILE`. To change a setting, remove the # in front of it.";

/// The text of a scenario file. Every setting has a line, with its help text as a comment above. A
/// setting that was not given is commented out, and shows the lesson's value.
pub fn commented_file(options: &ScenarioOptions) -> Result<String> {
    let mut text = format!("{TITLE}\nversion = {VERSION}\n");
    if let Some(key) = &options.settings.key {
        writeln!(text, "key = {}", string(key))?;
    }
    for Definition {
        key,
        value_name,
        help,
        ..
    } in DEFINITIONS
    {
        writeln!(text, "\n# {help}")?;
        if let Some(typed) = options.get(key) {
            writeln!(
                text,
                "{key} = {}",
                toml_value(typed, &options.settings.fields)?
            )?;
        } else {
            let example = lessons_value(key).unwrap_or(string(value_name));
            writeln!(text, "#{key} = {example}")?;
        }
    }
    Ok(text)
}

/// The value of a setting as TOML. `fields` are the scenario's fields.
fn toml_value(typed: &Typed, fields: &[Field]) -> Result<String> {
    let items: Vec<_> = typed.items.iter().map(|item| item.display()).collect();
    Ok(match typed.key {
        "fields" => table(fields),
        "traffic" | "entries" => {
            // We cannot know where the scenario file will be saved, so a relative path might stop
            // working.
            let path = path::absolute(&typed.items[0])?;
            let Some(text) = path.to_str() else {
                bail!("`{}` is not UTF-8, as TOML must be", path.display());
            };
            string(text)
        }
        key if LISTS.contains(&key) => list(&items),
        _ => string(&items[0]),
    })
}

/// The lesson's value for the setting `key` as TOML, if the lesson has one.
fn lessons_value(key: &str) -> Option<String> {
    Some(match key {
        "events" => string(thousands(lesson::EVENTS)),
        "days" => string(1),
        "curve" => {
            let weights = lesson::HOURLY_WEIGHTS.map(|weight| weight.to_string());
            list(&[weights.join(" ")])
        }
        "arrivals" => string("even"),
        "seed" => string(lesson::SEED),
        "groups" => list(&lesson::GROUPS.map(|(name, rate)| format!("{name}={rate}"))),
        "pauses" => "[]".to_owned(),
        "policies" => list(&lesson::POLICIES),
        "trim" => string("after-read"),
        // The lesson generates its fields, so this only shows the form.
        "fields" => table(&[Field::new("NAME", "VALUE")]),
        _ => return None,
    })
}

/// A TOML string. TOML quotes text as JSON does, except that it also escapes the character DEL.
fn string(value: impl Display) -> String {
    let json = serde_json::Value::String(value.to_string());
    json.to_string().replace('\u{7f}', r"\u007f")
}

/// A TOML list of strings, such as `["none", "safe"]`.
fn list(items: &[impl Display]) -> String {
    let items: Vec<String> = items.iter().map(string).collect();
    format!("[{}]", items.join(", "))
}

/// A TOML table on one line, such as `{ "type" = "loan" }`.
fn table(fields: &[Field]) -> String {
    let pairs: Vec<String> = fields
        .iter()
        .map(|field| format!("{} = {}", string(&field.name), string(&field.value)))
        .collect();
    format!("{{ {} }}", pairs.join(", "))
}
