//! What more than one of the test programs needs.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// Copies a checkout, without its history or anything that was built.
pub fn copy_sources(from: &Path, to: &Path) {
    let is_source = |entry: &walkdir::DirEntry| {
        // Cargo tags its target folder, whatever that is called.
        let is_built = entry.path().join("CACHEDIR.TAG").exists();
        !is_built && entry.file_name() != "target" && entry.file_name() != ".git"
    };
    for entry in WalkDir::new(from).into_iter().filter_entry(is_source) {
        let entry = entry.unwrap();
        let copy = to.join(entry.path().strip_prefix(from).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).unwrap();
        } else {
            // `fs::copy` may keep the file's date, and Cargo would then reuse the last run's change.
            fs::write(copy, fs::read(entry.path()).unwrap()).unwrap();
        }
    }
}
