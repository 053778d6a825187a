//! Every block is claimed, and every listing equals its source.

use super::Failure;
use crate::checkout::Checkout;
use crate::listing::listing;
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
