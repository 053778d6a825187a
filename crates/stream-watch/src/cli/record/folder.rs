//! Chooses the names of a stream's files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::Name;

/// The most bytes of a key that go into the name of a file.
const LONGEST_STEM: usize = 100;

/// Windows takes these names for devices, even with an ending such as `.toml`. It does the same with
/// names such as `com1` and `lpt1`.
const DEVICES: [&str; 4] = ["aux", "con", "nul", "prn"];

/// A folder of recordings. A *stem* is the name that one stream's files share, before their endings.
pub struct Folder {
    pub path: PathBuf,
    stems: BTreeSet<String>,
    lower_case_stems: BTreeSet<String>,
}

impl Folder {
    /// Notes the recordings that the folder holds, if it exists.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let mut folder = Self {
            path: path.to_owned(),
            stems: BTreeSet::new(),
            lower_case_stems: BTreeSet::new(),
        };
        folder.lower_case_stems.extend(DEVICES.map(String::from));
        for digit in 0..=9 {
            folder.lower_case_stems.insert(format!("com{digit}"));
            folder.lower_case_stems.insert(format!("lpt{digit}"));
        }
        if path.is_dir() {
            let cannot_read = || format!("cannot read the folder `{}`", path.display());
            for file in fs::read_dir(path).with_context(cannot_read)? {
                let name = file.with_context(cannot_read)?.file_name();
                if let Some(stem) = name.to_string_lossy().strip_suffix(".state.json") {
                    folder.reserve(stem);
                }
            }
        }
        Ok(folder)
    }

    /// The stem for a key. It is the key itself where that is safe, and otherwise has a checksum.
    ///
    /// Some disks ignore case. So if `Orders` has files here already, `orders` gets a checksum.
    pub fn stem_for(&mut self, key: &Name) -> String {
        let mut plain = String::new();
        for &byte in key.as_bytes().iter().take(LONGEST_STEM) {
            let is_safe = byte.is_ascii_alphanumeric() || byte == b'-';
            plain.push(if is_safe { byte.into() } else { '_' });
        }
        let with_checksum = format!("{plain}-{:08x}", crc32fast::hash(key.as_bytes()));

        let is_exact = !plain.is_empty() && plain.as_bytes() == key.as_bytes();
        // The plain name is taken if another key's stem differs from it only in case, or if it
        // is a device's name.
        let is_taken =
            self.lower_case_stems.contains(&plain.to_lowercase()) && !self.stems.contains(&plain);
        // A key whose files already have a checksum keeps it, even if the plain name is now free.
        let stem = if is_exact && !is_taken && !self.stems.contains(&with_checksum) {
            plain
        } else {
            with_checksum
        };
        self.reserve(&stem);
        stem
    }

    fn reserve(&mut self, stem: &str) {
        self.stems.insert(stem.to_owned());
        self.lower_case_stems.insert(stem.to_lowercase());
    }
}
