//! The ways in which files write values.

use lesson_io::{parse_bytes, parse_decimal, quote, split_unit};

use super::point::Values;

/// The words that exports write where they have no value.
const MISSING: [&str; 9] = [
    "",
    "-",
    "nan",
    "null",
    "none",
    "na",
    "n/a",
    "#n/a",
    "undefined",
];

/// Grafana's short forms of large numbers. `Mil` comes before `M`, so that it is tried first.
const MULTIPLIERS: [(&str, f64); 6] = [
    ("Mil", 1e6),
    ("Bil", 1e9),
    ("K", 1e3),
    ("k", 1e3),
    ("M", 1e6),
    ("G", 1e9),
];

/// The units that may follow a multiplier with no space, as in `Kreq/s`. We cannot allow every unit
/// there, because we would then read the `M` of `Msg/s` as a million.
const JOINED_UNITS: [&str; 6] = ["/s", "req/s", "ops/s", "msg/s", "rps", "ops"];

fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// Whether a cell is text, such as `api` or `10.0.0.1:80`, and not a number or a missing value.
pub fn is_word(cell: &str) -> bool {
    if is_missing(cell) {
        return false;
    }
    // Besides digits, a number may have a sign, separators and an exponent, as in `1'200.5e+3`.
    let can_be_in_number =
        |c: char| c.is_ascii_digit() || c.is_whitespace() || "+-.,_'’eE".contains(c);
    let (number, _unit) = split_unit(cell);
    cell.starts_with(char::is_alphabetic)
        || number.is_empty()
        || !number.chars().all(can_be_in_number)
}

/// The character before a number's decimals. With a decimal point, commas separate the thousands.
/// With a decimal comma, points separate them.
#[derive(Clone, Copy)]
pub enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// Works out the decimal mark from one cell, if the cell can only be read in one way. `0,5` must
    /// have a decimal comma. `12,990` could be about 13 or about 13 thousand, so it gives `None`.
    pub fn shown_by(cell: &str) -> Option<Self> {
        if !cell.contains(['.', ',']) {
            return None;
        }
        let (number, _unit) = split_unit(cell);
        match (Self::Point.parse(number), Self::Comma.parse(number)) {
            (Some(_), None) => Some(Self::Point),
            (None, Some(_)) => Some(Self::Comma),
            _ => None,
        }
    }

    /// Reads a number that has this decimal mark, by first rewriting it in the form `12,990.5`.
    fn parse(self, number: &str) -> Option<f64> {
        let mut english = String::new();
        for c in number.chars() {
            english.push(match (self, c) {
                (Self::Comma, ',') => '.',
                // These separate thousands: a point in `12.990,5`, or a Swiss apostrophe in `12'990`.
                (Self::Comma, '.') | (_, '\'' | '’') => ',',
                _ => c,
            });
        }
        parse_decimal(&english).ok()
    }
}

/// Reads the values of one column.
pub struct NumberReader {
    values: Values,
    /// `None` if the file does not show its decimal mark.
    mark: Option<DecimalMark>,
    /// A warning for the user, if any value had a unit. A dashboard that adds a unit, as in
    /// `13.0 K`, also rounds the value.
    pub remark: Option<&'static str>,
}

impl NumberReader {
    pub fn new(values: Values, mark: Option<DecimalMark>) -> Self {
        Self {
            values,
            mark,
            remark: None,
        }
    }

    /// The cell's value, or `None` if the cell stands for a missing value.
    pub fn read(&mut self, cell: &str) -> Result<Option<f64>, String> {
        // This shortcut is for speed: nearly every cell is a plain number, finite and not negative.
        if let Some(value) = self.parse_plain(cell)
            && (0.0..f64::INFINITY).contains(&value)
        {
            return Ok(Some(value));
        }
        if is_missing(cell) {
            return Ok(None);
        }
        let (number, unit) = split_unit(cell);
        // An error message starts with the cell's text, and goes on to say what is wrong with it.
        let with_cell = |cause: &str| format!("{} {cause}", quote(cell));
        let mut value = self
            .parse_number(number)
            .map_err(|cause| with_cell(&cause))?;
        if !unit.is_empty() {
            self.remark = Some("its values were rounded for display");
            value *= self.multiplier(unit).map_err(with_cell)?;
        }
        Ok(Some(value))
    }

    /// Reads a number that has no unit and no separators between its thousands.
    fn parse_plain(&self, cell: &str) -> Option<f64> {
        match self.mark {
            Some(DecimalMark::Point) => cell.parse().ok(),
            // In the remaining cases a point may separate thousands, as in `12.990`. Such a number is
            // not plain, so we leave it to `parse_number`.
            _ if cell.contains('.') => None,
            Some(DecimalMark::Comma) => cell.replace(',', ".").parse().ok(),
            None => cell.parse().ok(),
        }
    }

    /// Reads a number that may have separators. If the decimal mark is not known, both are tried.
    fn parse_number(&self, number: &str) -> Result<f64, String> {
        let value = if let Some(mark) = self.mark {
            mark.parse(number)
        } else {
            let with_point = DecimalMark::Point.parse(number);
            let with_comma = DecimalMark::Comma.parse(number);
            // If both marks work but give different numbers, we cannot choose between them. The
            // comparison means `one != other`, which Clippy does not allow for floats.
            if let (Some(one), Some(other)) = (with_point, with_comma)
                && one.total_cmp(&other).is_ne()
            {
                return Err(format!(
                    "is ambiguous, as nothing shows whether it is {one} or {other}: \
                     export the numbers without separators"
                ));
            }
            with_point.or(with_comma)
        };
        value.ok_or_else(|| "is not a number of 0 or more, written as the others are".to_owned())
    }

    /// The number by which a unit multiplies its value: 1,000 for `K req/s`, and 1 for `req/s`. A unit
    /// that does not suit this column's kind of values is an error.
    fn multiplier(&self, unit: &str) -> Result<f64, &'static str> {
        const UNKNOWN: &str = "has a unit that is not known: export plain numbers";
        if is_data_size(unit) {
            return Err("is in bytes or bits: export a count or a rate of entries");
        }
        let (multiplier, name) = split_multiplier(unit).ok_or(UNKNOWN)?;
        let is_rate = name.ends_with("/s") || name == "rps" || name == "ops";
        if !is_rate && !name.is_empty() {
            return Err(UNKNOWN);
        }
        match self.values {
            Values::Count | Values::Total if is_rate => Err("is a rate: use --values per-second"),
            // A counter's traffic is the small difference between two large values, and rounding
            // those values to `13.0 M` destroys the difference.
            Values::Total => Err("is too rounded for a counter: export plain numbers"),
            _ => Ok(multiplier),
        }
    }
}

/// Splits `K req/s` into 1,000 and `req/s`. Returns `None` if it is not clear whether the first letter
/// is a multiplier, as in `Msg/s`.
fn split_multiplier(unit: &str) -> Option<(f64, &str)> {
    for (prefix, multiplier) in MULTIPLIERS {
        let Some(name) = unit.strip_prefix(prefix) else {
            continue;
        };
        if name.is_empty() || name.starts_with(' ') || JOINED_UNITS.contains(&name) {
            return Some((multiplier, name.trim()));
        }
        return None;
    }
    Some((1.0, unit))
}

/// Whether a unit measures bytes or bits, like `MiB/s`, `kb/s` or `K bits/s`.
fn is_data_size(unit: &str) -> bool {
    // `parse_bytes` already knows the units of size, but only for bytes. So rewrite a unit such as
    // `K bits/s` as `kbytes`, and then see whether `parse_bytes` accepts `1kbytes`.
    let name = unit
        .trim_end_matches("/s")
        .to_lowercase()
        .replace("bit", "byte")
        .replace(' ', "");
    // `parse_bytes` also accepts `1k`. Here a bare `k` just means a thousand, so we require a `b`.
    name.contains('b') && parse_bytes(&format!("1{name}")).is_ok()
}
