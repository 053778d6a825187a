//! Parses an expression, and evaluates it on the way.

use anyhow::{Context, Result, bail, ensure};

use super::figure::leading_figure;
use super::value::Value;

/// The operators, grouped by precedence. The first group binds most loosely. The order is the same
/// as in Rust, except that `^` means a power and binds most tightly.
const LEVELS: [&[&str]; 6] = [
    &["or", "|"],
    &["&"],
    &["<<", ">>"],
    &["+", "-", "−"],
    &["*", "×", "/", "÷", "%"],
    &["^"],
];
/// The index of `^` in [`LEVELS`].
const POWER_LEVEL: usize = 5;

/// Something in an expression that only the caller can give a value.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Name<'a> {
    /// `source[selector]`, where the source may be empty.
    Selection { source: &'a str, selector: &'a str },
    /// `place::NAME`, where the place may be empty.
    Constant { place: &'a str, name: &'a str },
    /// An input or a fact.
    Word(&'a str),
}

/// A function that gives each name its value.
type LookUp<'a> = &'a mut dyn FnMut(Name<'_>) -> Result<Value>;

/// Evaluates `text`, and calls `look_up` for each name in it.
pub(crate) fn evaluate<'a>(text: &'a str, look_up: LookUp<'a>) -> Result<Value> {
    let mut parser = Parser {
        rest: text,
        look_up,
    };
    let value = parser.expression(0)?;
    let rest = parser.rest.trim();
    ensure!(rest.is_empty(), "expected an operator before `{rest}`");
    Ok(value)
}

/// Evaluates arithmetic that holds only numbers, and no names.
pub(crate) fn evaluate_numbers(text: &str) -> Result<Value> {
    evaluate(text, &mut |_| {
        bail!("`{text}` is not arithmetic on numbers")
    })
}

struct Parser<'a> {
    /// The text that has not been read yet.
    rest: &'a str,
    look_up: LookUp<'a>,
}

impl<'a> Parser<'a> {
    /// Reads past `token` if it comes next, and returns whether it did.
    fn accept(&mut self, token: &'a str) -> bool {
        self.accept_one_of(&[token]).is_some()
    }

    /// Reads past whichever of `tokens` comes next, and returns that token.
    fn accept_one_of(&mut self, tokens: &[&'a str]) -> Option<&'a str> {
        let rest = self.rest.trim_start();
        let token = tokens.iter().find(|&token| rest.starts_with(token))?;
        self.rest = &rest[token.len()..];
        Some(token)
    }

    /// Reads the next `length` bytes.
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// Reads operands that are joined by the operators of `level`. Each operand is an expression of
    /// the next level, which is why `1 + 2 * 3` multiplies first. Level 0 reads a whole expression.
    fn expression(&mut self, level: usize) -> Result<Value> {
        let Some(operators) = LEVELS.get(level) else {
            return self.operand();
        };
        let mut value = self.expression(level + 1)?;
        while let Some(operator) = self.accept_one_of(operators) {
            let right = self.expression(level + 1)?;
            value = value.apply(operator, &right)?;
        }
        Ok(value)
    }

    /// Reads one operand: an expression in brackets, a negated value, a figure or a name.
    fn operand(&mut self) -> Result<Value> {
        if self.accept("(") {
            let value = self.expression(0)?;
            ensure!(self.accept(")"), "a bracket is not closed");
            return Ok(value);
        }
        if self.accept("-") || self.accept("−") {
            // `-2^2` means `-(2^2)`.
            let value = self.expression(POWER_LEVEL)?;
            return Value::Whole(0).apply("-", &value);
        }

        self.rest = self.rest.trim_start();
        let figure = leading_figure(self.rest);
        let after_name = self.rest.trim_start_matches(can_be_in_name);
        // Digits start a figure, unless they start a snapshot's name, as in
        // `02-the-day[safe, peak]`.
        if !figure.is_empty() && !after_name.starts_with('[') {
            return Ok(Value::from_figure(self.take(figure.len())));
        }
        let name = self.take(self.rest.len() - after_name.len());
        self.operand_named(name)
    }

    /// Reads the rest of an operand that starts with `name`, which has just been read.
    fn operand_named(&mut self, name: &str) -> Result<Value> {
        if let Some(after_bracket) = self.rest.strip_prefix('[') {
            let (selector, rest) = after_bracket
                .split_once(']')
                .context("a `[` is not closed")?;
            self.rest = rest;
            return (self.look_up)(Name::Selection {
                source: name,
                selector,
            });
        }
        ensure!(
            !name.is_empty(),
            "expected a number or a name before `{}`",
            self.rest
        );
        if self.accept("(") {
            return Value::call(name, &self.arguments()?);
        }
        // Only a constant has capitals in its name, as in `entry-id::POINTER_BYTES`.
        if name.contains(char::is_uppercase) {
            let (place, name) = name.rsplit_once("::").unwrap_or(("", name));
            return (self.look_up)(Name::Constant { place, name });
        }
        (self.look_up)(Name::Word(name))
    }

    /// Reads a function's arguments, and the bracket that closes them.
    fn arguments(&mut self) -> Result<Vec<Value>> {
        let mut values = vec![self.expression(0)?];
        while self.accept(",") {
            values.push(self.expression(0)?);
        }
        ensure!(self.accept(")"), "a bracket is not closed");
        Ok(values)
    }
}

/// Whether a name may contain `c`. A name may be a path, such as
/// `entry-id/src/id.rs::POINTER_BYTES`.
fn can_be_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-./:".contains(c)
}
