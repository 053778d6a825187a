//! Asks Cargo which programs the workspace has, and builds them.
//!
//! The `cargo_metadata` crate reads the same JSON, but takes three seconds of a core to build, which
//! every learner would wait for. The four structs here hold the few fields that xtask needs.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::checkout::Checkout;

/// The package whose binaries are built in place of the examples of the same names.
const STAND_INS: &str = "stand-ins";

/// What `cargo metadata` says of the workspace.
#[derive(Debug, Deserialize)]
pub(crate) struct Workspace {
    packages: Vec<Package>,
    #[serde(skip)]
    stand_ins: Vec<Target>,
    /// The folder that Cargo builds into.
    pub target_directory: PathBuf,
}

#[derive(Debug, Deserialize)]
struct Package {
    name: String,
    targets: Vec<Target>,
}

/// A binary, example, library, test or benchmark.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) struct Target {
    #[serde(skip)]
    pub package: String,
    pub name: String,
    kind: Vec<String>,
}

/// How to build programs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Build {
    /// As `cargo run` does.
    Ordinary,
    /// With `cargo build-for-verify`, which ends sooner. Its programs are slow with a server.
    Quick,
}

/// The line of JSON that a build prints for each program that it has made.
#[derive(Deserialize)]
struct Artifact {
    target: Target,
    executable: PathBuf,
}

impl Target {
    /// The kind of target, such as `bin` or `example`. Only a library can be of several kinds.
    pub fn kind(&self) -> &str {
        &self.kind[0]
    }
}

impl Workspace {
    pub fn read(checkout: &Checkout) -> Result<Self> {
        let arguments = ["metadata", "--no-deps", "--format-version=1"];
        let json = stdout_of(command(checkout).args(arguments))?;
        let mut workspace: Self = serde_json::from_str(&json)?;
        for package in &mut workspace.packages {
            for target in &mut package.targets {
                target.package.clone_from(&package.name);
            }
            if package.name == STAND_INS {
                workspace.stand_ins.append(&mut package.targets);
            }
        }
        Ok(workspace)
    }

    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.packages.iter().flat_map(|package| &package.targets)
    }

    pub fn binaries(&self) -> impl Iterator<Item = &Target> {
        self.targets().filter(|target| target.kind() == "bin")
    }

    pub fn binary(&self, name: &str) -> Option<&Target> {
        self.binaries().find(|binary| binary.name == name)
    }

    /// Builds `programs` with one call of Cargo, and returns each one's executable.
    pub fn build<'a>(
        &self,
        checkout: &Checkout,
        programs: &BTreeSet<&'a Target>,
        how: Build,
    ) -> Result<BTreeMap<&'a Target, PathBuf>> {
        let mut executables = BTreeMap::new();
        // Given no program, Cargo would build them all.
        if programs.is_empty() {
            return Ok(executables);
        }
        let mut cargo = command(checkout);
        // Both builds choose the whole workspace. Cargo then gives each library the same features
        // whichever programs are asked for, and so compiles the library only once.
        match how {
            Build::Ordinary => cargo.args(["build", "--workspace"]),
            Build::Quick => cargo.arg("build-for-verify"),
        };
        cargo.arg("--message-format=json-render-diagnostics");
        // The first build is long, so the user should see Cargo's progress.
        cargo.stderr(Stdio::inherit());
        for program in programs {
            let has_stand_in = self.stand_ins.iter().any(|bin| bin.name == program.name);
            let kind = match how {
                Build::Quick if has_stand_in => "bin",
                _ => program.kind(),
            };
            cargo.arg(format!("--{kind}={}", program.name));
        }
        for line in stdout_of(&mut cargo)?.lines() {
            // A line that does not parse is about a library or a build script, and names no executable.
            if let Ok(Artifact { target, executable }) = serde_json::from_str(line)
                && let Some(&program) = programs.iter().find(|program| program.name == target.name)
            {
                executables.insert(program, executable);
            }
        }
        Ok(executables)
    }
}

/// A `cargo` command that behaves as if it were typed in the checkout's root.
pub fn command(checkout: &Checkout) -> Command {
    let program = env::var_os("CARGO").unwrap_or("cargo".into());
    command_of(program, checkout)
}

/// As [`command`], with the Cargo of another toolchain.
pub(crate) fn command_of(program: OsString, checkout: &Checkout) -> Command {
    let mut cargo = Command::new(program);
    cargo.current_dir(checkout.root());
    // The Cargo that started xtask set variables such as `CARGO_PKG_NAME`. Some build scripts run
    // again whenever those change, so passing them on would cause needless rebuilds.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    if let Some(folder) = &checkout.target_dir {
        cargo.env("CARGO_TARGET_DIR", folder);
    }
    cargo
}

/// Runs `command` and returns its standard output. If the command fails, the error that is returned
/// holds its standard error.
pub fn stdout_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("cannot start {program}"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed\n{stderr}");
    Ok(String::from_utf8(output.stdout)?)
}
