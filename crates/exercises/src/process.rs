//! The other programs that a check runs.

use std::io::{self, BufRead, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::NamedTempFile;

/// The crates that a program or its tests may use.
const LIBRARIES: [&str; 5] = ["exercises", "bytes", "entry_id", "redis", "tokio"];
/// A `println!` in an endless loop must not fill the disk or the memory.
const MAX_OUTPUT_BYTES: usize = 16 << 20;

/// A command that runs Cargo in this folder.
pub fn cargo(folder: &Path) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(folder);
    command
}

/// Has Cargo build the crate in `folder`, and returns the options with which rustc finds that crate
/// and the other [`LIBRARIES`].
pub fn build_libraries(folder: &Path, features: &str) -> Result<Vec<String>> {
    let built = cargo(folder)
        .args(["build", "--lib", "--quiet", "--features", features])
        .arg("--message-format=json-render-diagnostics")
        .stderr(Stdio::inherit())
        .output()
        .context("cannot start Cargo")?;
    ensure!(built.status.success(), "Cargo could not build the checks");

    // Cargo prints a line of JSON for each crate, with the crate's name and the files that it made.
    let mut options = Vec::new();
    for line in built.stdout.lines() {
        let message: Value = serde_json::from_str(&line?)?;
        // We take the last file, which lies in the folder `deps`. The file before it may be a copy
        // outside that folder, which another build could replace while we are using it.
        if let Some(name) = message["target"]["name"].as_str()
            && LIBRARIES.contains(&name)
            && let Some([.., Value::String(file)]) =
                message["filenames"].as_array().map(Vec::as_slice)
        {
            let library = Path::new(file).with_extension("rlib");
            // Replacing the file's name with nothing leaves its folder.
            let deps_folder = library.with_file_name("");
            options.push(format!("--extern={name}={}", library.display()));
            options.push(format!("-Ldependency={}", deps_folder.display()));
        }
    }
    Ok(options)
}

/// The program that `STREAM_SERVER` names, or else Redis or Valkey, if it runs.
pub fn server_program() -> Option<String> {
    let candidates = match env::var("STREAM_SERVER") {
        Ok(named) => vec![named],
        Err(_) => vec!["redis-server".to_owned(), "valkey-server".to_owned()],
    };
    candidates
        .into_iter()
        .find(|program| Command::new(program).arg("--version").output().is_ok())
}

/// What a program printed, on its standard output and standard error together.
pub struct Output {
    pub text: String,
    /// Whether the program exited with 0.
    pub succeeded: bool,
    /// Whether the program was stopped, because it ran for too long or printed too much.
    pub was_stopped: bool,
}

/// Runs a program until it ends, or for at most `limit`.
pub fn run_with_limit(mut command: Command, limit: Duration) -> Result<Output> {
    let (reader, writer) = io::pipe()?;
    let mut child = command
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()
        .with_context(|| format!("cannot start {command:?}"))?;
    // `command` still holds the pipe's writing end, which would keep the reader waiting for ever.
    drop(command);

    // A thread copies the output into a file, so that this thread is free to watch the time.
    let log = NamedTempFile::new()?;
    let mut log_writer = log.reopen()?;
    let mut limited_reader = reader.take(MAX_OUTPUT_BYTES as u64);
    let copying = thread::spawn(move || io::copy(&mut limited_reader, &mut log_writer));
    let start = Instant::now();
    // The copying ends when the program closes its output, or when that reaches the size limit. In
    // the second case the program's next write fails, which ends it.
    let mut has_ended = false;
    while !has_ended && start.elapsed() < limit {
        thread::sleep(Duration::from_millis(5));
        has_ended = copying.is_finished() && child.try_wait()?.is_some();
    }
    // Killing a program that has ended does nothing.
    child.kill()?;
    let status = child.wait()?;

    let bytes = fs::read(&log)?;
    Ok(Output {
        text: String::from_utf8_lossy(&bytes).into_owned(),
        succeeded: status.success(),
        was_stopped: !has_ended || bytes.len() == MAX_OUTPUT_BYTES,
    })
}
