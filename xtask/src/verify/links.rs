//! Each relative link leads to a file, and to a place in it.

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;

use super::{Failure, Scope};
use crate::checkout::{is_markdown, resolve};
use crate::page::{Link, Page};

pub(super) fn check(scope: &Scope<'_>) -> Vec<Failure> {
    let mut failures = Vec::new();
    for page in &scope.pages {
        for link in page.links.iter().filter(|link| is_relative(link)) {
            if let Err(error) = follow(scope, page, link) {
                let message = format!("the link to `{}` is broken: {error:#}", link.target);
                failures.push(Failure::on(page, link.offset, message));
            }
        }
    }
    failures
}

pub(super) fn is_relative(link: &Link) -> bool {
    let first_part = link
        .target
        .split(['/', '#', '?'])
        .next()
        .unwrap_or_default();
    !first_part.contains(':') && !link.target.starts_with("//")
}

/// The file of the checkout that `link` leads to.
pub(super) fn file_of(page: &Page, link: &Link) -> Option<String> {
    match link
        .target
        .split(['#', '?'])
        .next()
        .filter(|_| is_relative(link))?
    {
        "" => Some(page.file.clone()),
        path => resolve(page.folder(), &percent_decode_str(path).decode_utf8_lossy()),
    }
}

fn follow(scope: &Scope<'_>, page: &Page, link: &Link) -> Result<()> {
    let file = file_of(page, link).context("it leads out of the checkout")?;
    ensure!(scope.checkout.path(&file).exists(), "there is no {file}");
    let Some((_, fragment)) = link.target.split_once('#').filter(|(_, f)| !f.is_empty()) else {
        return Ok(());
    };
    let fragment = percent_decode_str(fragment).decode_utf8_lossy();
    if is_markdown(&file) {
        let has_anchor = match scope.all_pages.iter().find(|page| page.file == file) {
            Some(page) => page.anchors.contains(&*fragment),
            None => Page::read(scope.checkout, &file)?
                .anchors
                .contains(&*fragment),
        };
        ensure!(has_anchor, "{file} has no heading `#{fragment}`");
    } else {
        let lines = 1..=scope.checkout.read(&file)?.lines().count();
        let is_line = |part: &str| {
            part.strip_prefix('L')
                .and_then(|n| n.parse().ok())
                .is_some_and(|n| lines.contains(&n))
        };
        ensure!(
            fragment.split('-').all(is_line),
            "{file} has no line `#{fragment}`"
        );
    }
    Ok(())
}
