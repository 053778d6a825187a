//! From a command line to a [`Scenario`]: the options, a scenario file, and the files they name.

mod file;
mod print;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use lesson_io::output::is_same_file;

use crate::{Recording, Sample, Scenario, ScenarioOptions, Settings};

/// A scenario file, and the options that override it. Flatten it into a `clap` command.
///
/// ```
/// use clap::Parser;
/// use daily_stream::cli::ScenarioArgs;
///
/// #[derive(Parser)]
/// struct Program {
///     #[command(flatten)]
///     scenario: ScenarioArgs,
/// }
///
/// let program = Program::parse_from(["program", "--events", "500/s"]);
/// assert_eq!(program.scenario.load()?.events(), 43_200_000);
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Scenario", about = None, long_about = None)]
pub struct ScenarioArgs {
    /// Reads these settings from a TOML file; an option overrides the file
    #[arg(long = "scenario", value_name = "FILE")]
    file: Option<PathBuf>,

    #[command(flatten)]
    options: ScenarioOptions,
}

impl ScenarioArgs {
    /// The scenario that the files and the options describe together.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or a setting is wrong. The error names the option or the line.
    pub fn load(&self) -> Result<Scenario> {
        self.load_checking_outputs([])
    }

    /// As [`load`](Self::load), for a program that will write the files `outputs`.
    ///
    /// # Errors
    ///
    /// Also if an output would overwrite a file that the scenario reads, or another output.
    pub fn load_checking_outputs<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Scenario> {
        let options = self.all_options()?;

        let inputs = [
            self.file.as_deref(),
            path_of(&options, "traffic"),
            path_of(&options, "entries"),
        ];
        // Each input is an `Option`, and `flatten` keeps only the paths that were given.
        let mut files_in_use: Vec<&Path> = inputs.into_iter().flatten().collect();
        for output in outputs {
            for other in &files_in_use {
                ensure!(
                    !is_same_file(other, output),
                    "`{}` and `{}` are the same file, and writing it would lose one of them",
                    other.display(),
                    output.display(),
                );
            }
            files_in_use.push(output);
        }
        load_scenario(&options)
    }

    /// The text of a scenario file that means the same as these arguments.
    pub(super) fn to_file(&self) -> Result<String> {
        let options = self.all_options()?;
        // Report a mistake now, rather than when the printed file is first used.
        load_scenario(&options)?;
        print::commented_file(&options)
    }

    /// The options of the command line, and those of the scenario file if there is one.
    fn all_options(&self) -> Result<ScenarioOptions> {
        match &self.file {
            Some(path) => file::merge(&self.options, path),
            None => Ok(self.options.clone()),
        }
    }
}

/// The file that the setting `key` names, if it was given.
fn path_of<'a>(options: &'a ScenarioOptions, key: &str) -> Option<&'a Path> {
    Some(options.get(key)?.items[0].as_ref())
}

/// Reads any files of traffic and of entries, and checks that the settings fit together.
fn load_scenario(options: &ScenarioOptions) -> Result<Scenario> {
    let mut settings = Settings::from(options);
    settings.traffic = read_recording(options)?;
    if let Some(path) = path_of(options, "entries") {
        settings.entries = Some(Sample::read(path)?);
    }
    Scenario::new(settings).map_err(|error| match options.get(error.key) {
        Some(typed) => anyhow!("{}: {error}", typed.origin),
        None => anyhow!("--{}: {error}", error.key),
    })
}

/// Reads the file that `--traffic` names, if there is one.
fn read_recording(options: &ScenarioOptions) -> Result<Option<Recording>> {
    let column = options.column.as_deref();
    let Some(path) = path_of(options, "traffic") else {
        ensure!(
            options.values.is_none() && column.is_none(),
            "--values and --column describe a recording: add --traffic FILE"
        );
        return Ok(None);
    };
    let values = options.values.context(format!(
        "{}: nothing in a file says what its numbers are: add `--values count` (the entries in \
         each step), `--values per-second` (a rate) or `--values total` (a counter)",
        path.display()
    ))?;
    Ok(Some(Recording::read(path, values, column)?))
}
