//! Each figure in a sentence equals the value that its mark names.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::{Failure, Scope};
use crate::figures::Lesson;
use crate::page::{Figure, Page, Quote};

const REGISTER: &str = "xtask/src/figures/mod.rs";

pub(super) fn check(scope: &Scope<'_>, lessons: &[Lesson]) -> Result<Vec<Failure>> {
    let quotes = scope.pages.iter().flat_map(|page| &page.quotes);
    let used: BTreeSet<&str> = quotes.map(|quote| quote.name.as_str()).collect();
    let is_needed = |prefix| {
        scope.is_whole()
            || used
                .iter()
                .any(|name| name.split('.').next() == Some(prefix))
    };
    let computed = lessons
        .par_iter()
        .filter(|(prefix, _)| is_needed(*prefix))
        .map(|(prefix, compute)| {
            let figures =
                compute().with_context(|| format!("cannot compute the `{prefix}` figures"))?;
            Ok((*prefix, figures))
        });
    let computed = computed.collect::<Result<BTreeMap<_, _>>>()?;

    let mut failures = Vec::new();
    for page in &scope.pages {
        for quote in &page.quotes {
            let name = &quote.name;
            let value = name
                .split_once('.')
                .and_then(|(prefix, rest)| computed.get(prefix)?.get(rest));
            let value =
                value.with_context(|| format!("nothing in xtask/src/figures/ computes `{name}`"));
            match value.and_then(|value| correction(page, quote, value)) {
                Ok((span, text)) if page.text[span.clone()] == text => {}
                Ok((span, text)) => failures.push(stale(page, name, span, text)),
                Err(error) => failures.push(Failure::on(page, quote.offset, error)),
            }
        }
    }
    if scope.is_whole() {
        for (prefix, figures) in &computed {
            let names = figures.names().map(|name| format!("{prefix}.{name}"));
            for name in names.filter(|name| !used.contains(name.as_str())) {
                let message = format!("no page quotes `{name}`: quote it or remove it");
                failures.push(Failure::new(REGISTER, 1, message));
            }
        }
    }
    Ok(failures)
}

/// The part of the page that shows `value`, and what it should say.
fn correction(page: &Page, quote: &Quote, value: &str) -> Result<(Range<usize>, String)> {
    let name = &quote.name;
    let (computed, shown) = match (Figure::whole(value), &quote.figure, &quote.code) {
        (Some(computed), Some(shown), _) => (computed, shown),
        (_, _, Some(code)) => return Ok((code.clone(), value.to_owned())),
        _ => bail!("`{name}` is `{value}`, which is not a number: quote it as inline code"),
    };
    let (number, unit) = (&value[computed.number], &value[computed.unit]);
    let shown_unit = &page.text[shown.unit.clone()];
    // `16 bytes` and `16-byte` show the same value, and so does a bare `16`.
    let counts_bytes = unit.is_empty() || Figure::is_plain_bytes(unit);
    let fits = |shown: &str| shown == unit || (counts_bytes && Figure::is_plain_bytes(shown));

    if let Some(after) = &quote.unit_after {
        ensure!(
            counts_bytes && fits(&page.text[after.clone()]) && shown_unit.is_empty(),
            "put the mark of `{name}` after the unit, and the unit in its value, so that both are checked"
        );
        return Ok((shown.number.clone(), number.to_owned()));
    }
    if fits(shown_unit) {
        return Ok((shown.number.clone(), number.to_owned()));
    }
    ensure!(
        !unit.is_empty(),
        "the page says `{shown_unit}`, but `{name}` is `{value}`: put the unit in its value"
    );
    // Markup between the number and its unit, as in `**16** KiB`, must survive.
    let between = &page.text[shown.number.end..shown.unit.start];
    let text = if between.is_empty() {
        value.to_owned()
    } else {
        format!("{number}{between}{unit}")
    };
    Ok((shown.span(), text))
}

fn stale(page: &Page, name: &str, span: Range<usize>, text: String) -> Failure {
    let (before, after) = (&page.text[..span.start], &page.text[span.end..]);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = after.split('\n').next().unwrap_or_default();
    let shown = &page.text[span.clone()];
    let [old, new] = [shown, &text].map(|figure| format!("{before}{figure}{after}\n"));
    let message = format!("the page says {shown}, but `{name}` is {text}");
    Failure::differs(&page.file, page.line(span.start), message, &old, &new)
        .mended_by(Some(span), text)
}
