//! Teaches clap the scenario options.
//!
//! `#[derive(Parser)]` would write these four traits for us, but with separate code for each option.
//! This crate is optimised even under plain `cargo run`, and optimising that code would add seconds
//! to a learner's first build.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::builder::{StringValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, CommandFactory, Error, FromArgMatches};

use super::definitions::{DEFINITIONS, Definition};
use super::{ScenarioOptions, Typed};

impl Args for ScenarioOptions {
    fn augment_args(command: Command) -> Command {
        command.args(DEFINITIONS.iter().map(to_arg))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

/// Describes one option to clap.
fn to_arg(definition: &'static Definition) -> Arg {
    let arg = Arg::new(definition.key)
        .long(definition.option)
        .value_name(definition.value_name)
        .help(definition.help)
        .value_parser(definition);
    match definition.key {
        "traffic" | "entries" => arg.value_parser(clap::value_parser!(PathBuf)),
        // `--days -1` should be refused as out of range, and not as an unknown option `-1`.
        "events" | "days" | "curve" | "seed" => arg.allow_hyphen_values(true),
        "groups" | "pauses" | "policies" | "fields" => arg
            .action(ArgAction::Append)
            .help(format!("{}; repeatable", definition.help)),
        _ => arg,
    }
}

/// Checks each value as soon as clap reads it. So `--days x --help` reports the bad value, rather
/// than printing the help.
impl TypedValueParser for &'static Definition {
    type Value = String;

    fn parse_ref(
        &self,
        command: &Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> Result<String, Error> {
        let text = StringValueParser::new().parse_ref(command, arg, value)?;
        // Setting the option on a throwaway value shows whether the text parses.
        set_option(&mut ScenarioOptions::default(), self, vec![value.into()])?;
        Ok(text)
    }
}

impl FromArgMatches for ScenarioOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let mut options = Self::default();
        options.update_from_arg_matches(matches)?;
        Ok(options)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        for definition in DEFINITIONS {
            if let Some(items) = matches.get_raw(definition.key) {
                set_option(self, definition, items.map(OsString::from).collect())?;
            }
        }
        Ok(())
    }
}

/// Sets one option, and reports a mistake as `--option: cause`.
fn set_option(
    options: &mut ScenarioOptions,
    definition: &Definition,
    items: Vec<OsString>,
) -> Result<(), Error> {
    let origin = format!("--{}", definition.option);
    let typed = Typed {
        key: definition.key,
        items,
        origin: origin.clone(),
    };
    options
        .set(typed)
        .map_err(|cause| Error::raw(ErrorKind::ValueValidation, format!("{origin}: {cause}\n")))
}

impl CommandFactory for ScenarioOptions {
    fn command() -> Command {
        Self::augment_args(Command::new("daily-stream"))
    }

    fn command_for_update() -> Command {
        Self::command()
    }
}

impl clap::Parser for ScenarioOptions {}
