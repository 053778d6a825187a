//! Every block is claimed, and every listing equals its source.

use anyhow::{Context, Result, ensure};

use super::Failure;
use crate::checkout::Checkout;
use crate::page::{Block, Claim, Page};

pub(super) fn check(checkout: &Checkout, page: &Page) -> Vec<Failure> {
    let check = |block: &Block| {
        let Some(Claim::Listing { file, region }) = &block.claim else {
            return misuse(block).map(|message| Failure::on(page, block.span.start, message));
        };
        match listing(checkout, file, region.as_deref()) {
            Ok(source) => {
                let stale = format!("this listing differs from {file}");
                Failure::unless_block_is(page, block, &source, &stale)
            }
            Err(error) => Some(Failure::on(page, block.span.start, error)),
        }
    };
    page.blocks.iter().filter_map(check).collect()
}

/// What is wrong with a block that is not a listing.
fn misuse(block: &Block) -> Option<&'static str> {
    let shows = |prompt| block.content.lines().any(|line| line.starts_with(prompt));
    match (block.language.as_str(), &block.claim) {
        ("rust" | "rs", _) => Some(
            "a `rust` block must quote the source: put `<!-- listing: FILE#REGION -->` before it",
        ),
        ("console", Some(Claim::Run(_))) => None,
        (_, Some(Claim::Run(_))) => Some("a `run` mark needs a `console` block"),
        (language, Some(_)) if language != "markdown" && shows("$ cargo run ") => {
            Some("this output can be checked: mark it `<!-- run: NAME -->`")
        }
        ("sh", None) if shows("$ ") => {
            Some("an `sh` block holds only commands, with no `$` and no output")
        }
        ("sh", None) | (_, Some(_)) => None,
        (_, None) => {
            Some("nothing claims this block: put a `run`, `listing` or `given` mark before it")
        }
    }
}

/// The text of a file, or of one region of it, as a lesson shows it.
pub(crate) fn listing(checkout: &Checkout, file: &str, region: Option<&str>) -> Result<String> {
    let source = checkout.read(file)?;
    let mut lines: Vec<&str> = source.lines().collect();
    if let Some(name) = region {
        let find = |word: &str| {
            let mut found =
                (0..lines.len()).filter(|&index| marker(lines[index]) == Some((word, name)));
            let first = found
                .next()
                .with_context(|| format!("{file} has no `// {word}: {name}`"))?;
            ensure!(
                found.next().is_none(),
                "{file} has `// {word}: {name}` twice"
            );
            Ok(first)
        };
        let (start, end) = (find("region")? + 1, find("endregion")?);
        ensure!(start < end, "the region `{name}` of {file} is empty");
        lines = lines[start..end].to_vec();
    }
    lines.retain(|line| marker(line).is_none());
    Ok(dedent(&lines))
}

/// Reads `// region: name` or `// endregion: name`. In TOML the comment starts with `#`.
fn marker(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let comment = line.strip_prefix("//").or(line.strip_prefix('#'))?;
    let (word, name) = comment.trim().split_once(':')?;
    matches!(word, "region" | "endregion").then(|| (word, name.trim()))
}

fn dedent(lines: &[&str]) -> String {
    let filled = lines.iter().filter(|line| !line.trim().is_empty());
    let indents = filled.map(|line| line.len() - line.trim_ascii_start().len());
    let indent = indents.min().unwrap_or(0);
    let lines = lines.iter().map(|line| line.get(indent..).unwrap_or(""));
    lines.flat_map(|line| [line, "\n"]).collect()
}
