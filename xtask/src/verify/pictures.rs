//! Each picture is what the code draws, and some page shows it.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;

use super::{Failure, Scope};
use crate::page::Claim;
use crate::pictures::{FOLDER, Picture};

pub(super) fn check(scope: &Scope<'_>, pictures: &[Picture]) -> Result<Vec<Failure>> {
    let pages = scope.pages.iter();
    let shown: BTreeSet<String> = pages
        .flat_map(|page| page.links.iter().filter_map(|link| page.file_of(link)))
        .collect();
    let path = |name: &str| format!("{FOLDER}/{name}");

    let wanted = pictures
        .par_iter()
        .filter(|(name, _)| scope.is_whole() || shown.contains(&path(name)));
    let stale = wanted.filter_map(|(name, draw)| {
        let message = "this picture is not what the code draws";
        Failure::unless_file_is(
            scope.checkout,
            &path(name),
            &format!("{}\n", draw()),
            message,
        )
    });
    let mut failures: Vec<Failure> = stale.collect();

    if scope.is_whole() {
        let mut made: BTreeSet<String> = pictures.iter().map(|(name, _)| path(name)).collect();
        for block in scope.pages.iter().flat_map(|page| &page.blocks) {
            if let Some(Claim::Run(run)) = &block.claim {
                let files = run.writes.iter().map(|written| written.file.clone());
                made.extend(files.filter(|file| file.starts_with(FOLDER)));
            }
        }
        for file in made.difference(&shown) {
            failures.push(Failure::new(
                file,
                1,
                "no page shows this picture: show it or remove it",
            ));
        }
        for file in scope
            .checkout
            .files(FOLDER)?
            .iter()
            .filter(|file| !made.contains(*file))
        {
            let message =
                "nothing generates this picture: draw it in xtask/src/pictures/, or delete it";
            failures.push(Failure::new(file, 1, message));
        }
    }
    Ok(failures)
}
