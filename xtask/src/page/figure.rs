//! Finds the figures in a page's prose.

use std::ops::Range;

/// Stands in the prose for each byte of markup, so that offsets stay those of the source.
pub(super) const MARKUP: char = '\0';

const PLAIN_BYTES: [&str; 3] = ["bytes", "byte", "B"];
const SCALED_BYTES: [&str; 9] = ["KiB", "MiB", "GiB", "TiB", "kB", "KB", "MB", "GB", "TB"];
const SPACES: [&str; 6] = [" ", "\n", "\u{a0}", "\u{202f}", "&nbsp;", "-"];

/// A figure on a page, and the named value that it must equal.
#[derive(Debug)]
pub struct Quote {
    /// The value's name, with its lesson's prefix.
    pub name: String,
    /// Where the mark starts.
    pub offset: usize,
    /// The number just before the mark.
    pub figure: Option<Figure>,
    /// The inside of the inline code just before the mark, for a value that is not a number.
    pub code: Option<Range<usize>>,
    /// The byte unit just after the mark.
    pub unit_after: Option<Range<usize>>,
}

/// Where a number and its unit stand in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Figure {
    /// Digits, with `,`, `.`, `:` or `-` between them.
    pub number: Range<usize>,
    /// A byte unit or `%`. It is empty if the number has neither.
    pub unit: Range<usize>,
}

impl Figure {
    /// The figure that `text` consists of, if it is one.
    ///
    /// ```
    /// use xtask::page::Figure;
    ///
    /// assert_eq!(Figure::whole("11.44 MiB"), Some(Figure { number: 0..5, unit: 6..9 }));
    /// assert_eq!(Figure::whole("11 days"), None);
    /// ```
    pub fn whole(text: &str) -> Option<Self> {
        let first = Self::all(text).into_iter().next();
        first.filter(|figure| figure.span() == (0..text.len()))
    }

    /// Whether `unit` is one of the ways to write single bytes.
    pub fn is_plain_bytes(unit: &str) -> bool {
        PLAIN_BYTES.contains(&unit)
    }

    /// The number and its unit together.
    pub fn span(&self) -> Range<usize> {
        self.number.start..self.unit.end
    }

    pub(super) fn all(prose: &str) -> Vec<Self> {
        let mut figures = Vec::new();
        let mut end = 0;
        while let Some(found) = prose[end..].find(|c: char| c.is_ascii_digit()) {
            let start = end + found;
            let rest = &prose[start..];
            let length = rest.find(|c: char| !c.is_ascii_digit() && !",.:-".contains(c));
            let number =
                rest[..length.unwrap_or(rest.len())].trim_end_matches([',', '.', ':', '-']);
            end = start + number.len();
            // The digits in `u64` or `Base62` are part of a word.
            if !prose[..start].ends_with(char::is_alphabetic) {
                let percent = prose[end..].starts_with('%');
                figures.push(Self {
                    number: start..end,
                    unit: byte_unit(prose, end).unwrap_or(end..end + usize::from(percent)),
                });
            }
        }
        figures
    }

    /// Whether it has a thousands separator or a byte unit.
    pub(super) fn needs_mark(&self, prose: &str) -> bool {
        let digits = |group: &str| group.bytes().take_while(u8::is_ascii_digit).count();
        let mut groups = prose[self.number.clone()].split(',').skip(1);
        groups.any(|group| digits(group) == 3) || !matches!(&prose[self.unit.clone()], "" | "%")
    }
}

/// The byte unit that follows `offset`, as in `16KiB`, `16 KiB`, `**16** KiB` or `16-byte`.
pub(super) fn byte_unit(prose: &str, offset: usize) -> Option<Range<usize>> {
    let after = &prose[offset..];
    let unmarked = after.trim_start_matches(MARKUP);
    let spaced = SPACES.iter().find_map(|space| unmarked.strip_prefix(space));
    let rest = spaced.map_or(after, |rest| rest.trim_start_matches([MARKUP, ' ']));
    let word = rest.split(|c: char| !c.is_alphanumeric()).next()?;
    let start = prose.len() - rest.len();
    (PLAIN_BYTES.contains(&word) || SCALED_BYTES.contains(&word)).then(|| start..start + word.len())
}
