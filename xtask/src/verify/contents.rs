//! The book's table of contents lists every page.

use super::{Failure, Scope};
use crate::checkout::CONTENTS;

pub(super) fn check(scope: &Scope<'_>) -> Vec<Failure> {
    let Some(contents) = scope.all_pages.iter().find(|page| page.file == CONTENTS) else {
        return Vec::new();
    };
    let links = contents.links.iter();
    let listed: Vec<String> = links.filter_map(|link| contents.file_of(link)).collect();
    let pages = scope.pages.iter().map(|page| &page.file);
    let message = format!("the book would leave this page out: add a line for it to {CONTENTS}");
    pages
        .filter(|&file| file != CONTENTS && !listed.contains(file))
        .map(|file| Failure::new(file, 1, &message))
        .collect()
}
