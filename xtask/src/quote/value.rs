//! What an expression gives, and the arithmetic on it.

use std::cmp::Ordering;
use std::fmt;

use anyhow::{Result, bail, ensure};

use super::format::{self, minutes_since_midnight};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Value {
    /// A whole number. It is kept exact, since an id has more digits than a float can hold.
    Whole(i128),
    Fraction(f64),
    /// A whole number that is written in binary.
    Bits(i128),
    /// A time, a date or an id.
    Figure(String),
    /// Anything else that an output holds.
    Word(String),
}

impl Value {
    /// Reads a figure, in any of the forms that a page, an output or the source may give it.
    pub fn from_figure(text: &str) -> Self {
        let plain = text.replace([',', '_'], "").replace('−', "-");
        let whole = match plain.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16),
            None => plain.parse(),
        };
        if let Ok(whole) = whole {
            Self::Whole(whole)
        } else if let Ok(fraction) = plain.parse() {
            Self::Fraction(fraction)
        } else {
            Self::Figure(text.to_owned())
        }
    }

    /// Makes a value of `number`, which is `Whole` if the number has no fraction.
    #[expect(clippy::cast_possible_truncation, reason = "it has no fraction")]
    fn from_float(number: f64) -> Result<Self> {
        ensure!(number.is_finite(), "the arithmetic has no finite result");
        // A huge float stays a float, because it is not exact and might not fit in an `i128`.
        if number.fract() == 0.0 && number.abs() < 1e18 {
            Ok(Self::Whole(number as i128))
        } else {
            Ok(Self::Fraction(number))
        }
    }

    /// The value as a whole number. A time of day counts as its minutes since midnight.
    fn to_whole(&self) -> Option<i128> {
        match self {
            Self::Whole(whole) | Self::Bits(whole) => Some(*whole),
            Self::Figure(time) => minutes_since_midnight(time),
            Self::Fraction(_) | Self::Word(_) => None,
        }
    }

    pub fn to_float(&self) -> Result<f64> {
        if let Self::Fraction(fraction) = self {
            return Ok(*fraction);
        }
        match self.to_whole() {
            Some(whole) => Ok(whole as f64),
            None => bail!("`{self}` is not a number"),
        }
    }

    /// Compares two numbers. Fractions that differ only by the rounding of floats are equal.
    pub fn compare(&self, other: &Self) -> Result<Ordering> {
        if let Some(a) = self.to_whole()
            && let Some(b) = other.to_whole()
        {
            return Ok(a.cmp(&b));
        }
        let a = self.to_float()?;
        let b = other.to_float()?;
        if (a - b).abs() < 1e-9 * b.abs() {
            return Ok(Ordering::Equal);
        }
        Ok(a.total_cmp(&b))
    }

    /// Works out `self OPERATOR right`: exactly where that is possible, and otherwise in floats.
    pub fn apply(&self, operator: &str, right: &Self) -> Result<Self> {
        if let Some(whole) = self.apply_exactly(operator, right) {
            return Ok(Self::Whole(whole));
        }
        let a = self.to_float()?;
        let b = right.to_float()?;
        Self::from_float(match operator {
            "+" => a + b,
            "-" | "−" => a - b,
            "*" | "×" => a * b,
            "/" | "÷" => a / b,
            "^" => a.powf(b),
            _ => bail!("cannot work out {a} {operator} {b}"),
        })
    }

    /// Works out `self OPERATOR right` in whole numbers. Returns `None` if an operand or the result
    /// is not whole, or if the result overflows.
    fn apply_exactly(&self, operator: &str, right: &Self) -> Option<i128> {
        let a = self.to_whole()?;
        let b = right.to_whole()?;
        // Powers and shifts need `b` as a `u32`. The other operators do not use this.
        let exponent = u32::try_from(b).ok();
        match operator {
            "+" => a.checked_add(b),
            "-" | "−" => a.checked_sub(b),
            "*" | "×" => a.checked_mul(b),
            "/" | "÷" if a.checked_rem(b) == Some(0) => Some(a / b),
            "%" => a.checked_rem(b),
            "^" => a.checked_pow(exponent?),
            // This multiplies by a power of 2, because `checked_shl` silently drops bits that
            // overflow.
            "<<" => a.checked_mul(2_i128.checked_pow(exponent?)?),
            ">>" => a.checked_shr(exponent?),
            "&" => Some(a & b),
            "|" | "or" => Some(a | b),
            _ => None,
        }
    }

    /// Works out a call of one of the functions that an expression may use.
    pub fn call(function: &str, arguments: &[Self]) -> Result<Self> {
        match (function, arguments) {
            ("min", [a, b]) if b.compare(a)?.is_lt() => Ok(b.clone()),
            ("max", [a, b]) if b.compare(a)?.is_gt() => Ok(b.clone()),
            // The two arms above did not choose the second argument, so the first is the answer.
            ("min" | "max", [a, _]) => Ok(a.clone()),
            // A whole number is returned as it is, because a long id would lose digits as a float.
            ("floor" | "ceil", [Self::Whole(whole)]) => Ok(Self::Whole(*whole)),
            ("floor", [x]) => Self::from_float(x.to_float()?.floor()),
            ("ceil", [x]) => Self::from_float(x.to_float()?.ceil()),
            // This rounds to a multiple of `step`: `round(1234, 100)` is 1200.
            ("round", [x, step]) => {
                let steps = x.to_float()? / step.to_float()?;
                Self::from_float(steps.round())?.apply("*", step)
            }
            ("bin", [Self::Whole(whole)]) => Ok(Self::Bits(*whole)),
            ("date", [Self::Whole(ms)]) => {
                let time = jiff::Timestamp::from_millisecond(i64::try_from(*ms)?)?;
                Ok(Self::Figure(time.strftime("%F").to_string()))
            }
            _ => bail!(
                "expected `min(a, b)`, `max(a, b)`, `floor(x)`, `ceil(x)`, `round(x, step)`, \
                 or `bin(n)` or `date(ms)` of a whole number, but found `{function}`"
            ),
        }
    }

    /// Writes the value in the style of `sample`, which is the figure that the page shows now.
    /// For example, 9465.24 written like `1,000.0` is `9,465.2`.
    pub fn written_like(&self, sample: &str) -> String {
        match self {
            Self::Whole(whole) => format::whole(*whole, sample),
            Self::Fraction(fraction) => format::decimal(*fraction, sample),
            // In binary, padded with zeros to the sample's width: `00101001`.
            Self::Bits(bits) => format!("{bits:0width$b}", width = sample.len()),
            Self::Figure(text) | Self::Word(text) => text.clone(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A fraction gets three decimals, and a whole number none.
        let sample = match self {
            Self::Fraction(_) => "0.000",
            _ => "0",
        };
        f.write_str(&self.written_like(sample))
    }
}
