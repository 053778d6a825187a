//! The names that every page may use: outside facts, measurements, and formulas.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::checkout::Checkout;
use crate::page::Page;
use crate::quote::Value;

/// The page of measurements. A figure that a `let` names there is a fact, which any page may quote.
pub const BENCHMARKS: &str = "lessons/reference/benchmarks.md";

/// What a name stands for.
#[derive(Debug, Clone)]
pub(crate) enum Definition {
    Fact(Value),
    /// An expression, which is evaluated as if it stood in the mark that names it.
    Formula(String),
}

/// A fact as a file in `lessons/facts/` gives it.
#[derive(Deserialize)]
struct CitedFact {
    value: String,
    source: String,
}

/// Reads every definition: in `lessons/facts/`, in `lessons/formulas/`, and on the page of
/// measurements.
pub(super) fn read(
    checkout: &Checkout,
    benchmarks: Option<&Page>,
) -> Result<BTreeMap<String, Definition>> {
    let mut found = Vec::new();
    for file in checkout.files_of("lessons/facts", "toml")? {
        for (name, fact) in read_table::<CitedFact>(checkout, &file)? {
            ensure!(!fact.source.is_empty(), "{file}: `{name}` has no source");
            found.push((name, Definition::Fact(Value::from_figure(&fact.value))));
        }
    }
    for file in checkout.files_of("lessons/formulas", "toml")? {
        for (name, formula) in read_table(checkout, &file)? {
            found.push((name, Definition::Formula(formula)));
        }
    }
    if let Some(page) = benchmarks {
        // A `let` mark gives a name to a figure on the page. In each `measurement`, `span` is where
        // the figure stands, and `text` is the name that the mark gives it.
        for measurement in &page.inputs {
            let value = Value::from_figure(&page.words(measurement.span.clone()));
            found.push((measurement.text.clone(), Definition::Fact(value)));
        }
    }

    let mut definitions = BTreeMap::new();
    for (name, definition) in found {
        ensure!(
            !definitions.contains_key(&name),
            "two facts or formulas are called `{name}`: keep one"
        );
        definitions.insert(name, definition);
    }
    Ok(definitions)
}

/// Reads a TOML file that gives each name a `T`.
fn read_table<T: DeserializeOwned>(checkout: &Checkout, file: &str) -> Result<BTreeMap<String, T>> {
    toml::from_str(&checkout.read(file)?).with_context(|| format!("cannot read {file}"))
}
