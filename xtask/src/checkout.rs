//! The course's files. Paths are relative to the root and use `/` on every system.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lesson_io::input::read_text;
use walkdir::{DirEntry, WalkDir};

/// The front page.
pub const README: &str = "README.md";
/// The book's table of contents.
pub const CONTENTS: &str = "lessons/SUMMARY.md";
/// Where the outputs that may never change are kept.
pub const DOCUMENTED: &str = "xtask/documented";
/// The size of the largest file that can be read.
const MOST_BYTES: u64 = 100 << 20;

/// A copy of the course on disk.
#[derive(Debug, Clone)]
pub struct Checkout {
    root: PathBuf,
    /// Where to build, whatever Cargo's settings say. A scratch copy sets this to keep its programs
    /// apart from the real ones.
    pub target_dir: Option<PathBuf>,
}

impl Checkout {
    /// Finds the checkout that holds `folder`, at any depth.
    pub fn containing(folder: &Path) -> Result<Self> {
        let root = folder
            .ancestors()
            .find(|above| above.join("Cargo.toml").is_file() && above.join("lessons").is_dir())
            .with_context(|| {
                format!(
                    "{} is outside the course: no folder above it holds Cargo.toml and lessons/",
                    folder.display()
                )
            })?;
        Ok(Self {
            root: root.to_owned(),
            target_dir: None,
        })
    }

    /// The folder that holds the workspace's `Cargo.toml`.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where `file` is on disk.
    pub fn path(&self, file: &str) -> PathBuf {
        self.root.join(file)
    }

    /// Reads a text file, with `\n` for line endings and no byte-order mark. The file may be UTF-16,
    /// which is what `>` writes in Windows PowerShell.
    pub fn read(&self, file: &str) -> Result<String> {
        let text = read_text(&self.path(file), MOST_BYTES)?;
        Ok(text.replace("\r\n", "\n"))
    }

    /// Writes a text file. If the old file had CRLF line endings, the new one gets them too.
    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        let path = self.path(file);
        let had_crlf = fs::read_to_string(&path).is_ok_and(|old| old.contains("\r\n"));
        let line_ending = if had_crlf { "\r\n" } else { "\n" };
        write_whole(&path, &text.replace('\n', line_ending))
    }

    /// Lists the files under `folder` in sorted order, apart from hidden files and Cargo's build
    /// output. The list is empty if the folder does not exist.
    pub fn files(&self, folder: &str) -> Result<Vec<String>> {
        let folder = self.path(folder);
        let mut files = Vec::new();
        if !folder.exists() {
            return Ok(files);
        }
        for entry in WalkDir::new(folder).into_iter().filter_entry(is_source) {
            let entry = entry?;
            if !entry.file_type().is_dir() {
                let relative = entry.path().strip_prefix(&self.root)?;
                files.push(relative.to_string_lossy().replace('\\', "/"));
            }
        }
        files.sort();
        Ok(files)
    }

    /// Lists only the [`files`](Self::files) that have this extension. An editor or a file manager
    /// may have left others in the folder, such as `01.toml~` or `Thumbs.db`.
    pub fn files_of(&self, folder: &str, wanted_extension: &str) -> Result<Vec<String>> {
        let mut files = self.files(folder)?;
        files.retain(|file| extension(file) == wanted_extension);
        Ok(files)
    }

    /// The README and every Markdown file under `lessons/`.
    pub fn pages(&self) -> Result<Vec<String>> {
        let mut pages = self.files_of("lessons", "md")?;
        if self.path(README).exists() {
            pages.insert(0, README.to_owned());
        }
        Ok(pages)
    }
}

/// Whether a file or folder is neither hidden nor built by Cargo.
fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    !name.starts_with('.') && name != "target"
}

/// Writes a file, and any folder that it needs. If that fails, as on a full disk, the old file stays.
pub fn write_whole(path: &Path, text: &str) -> Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    lesson_io::output::write_file(path, |file| file.write_all(text.as_bytes()))
}

/// What follows the last dot of a file's name, such as `md`.
pub fn extension(file: &str) -> &str {
    let (_, extension) = file.rsplit_once('.').unwrap_or_default();
    extension
}

/// Whether `file` is a Markdown page.
pub fn is_markdown(file: &str) -> bool {
    extension(file) == "md"
}

/// Whether `file` is a diagram or a chart.
pub fn is_picture(file: &str) -> bool {
    extension(file) == "svg"
}

/// Follows `path` from `folder`, or gives `None` if it leads out of the checkout.
///
/// ```
/// use xtask::checkout::resolve;
///
/// assert_eq!(resolve("lessons", "../README.md").as_deref(), Some("README.md"));
/// assert_eq!(resolve("lessons", "../../README.md"), None);
/// ```
pub fn resolve(folder: &str, path: &str) -> Option<String> {
    // As on GitHub, a path that starts with `/` starts from the checkout's root.
    let start = if path.starts_with('/') { "" } else { folder };
    let mut parts = Vec::new();
    for part in start.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => {
                // With no folder left to step out of, the path has left the checkout.
                parts.pop()?;
            }
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}
