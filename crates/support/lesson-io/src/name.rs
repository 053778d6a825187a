//! The names of keys, groups and consumers may contain any bytes. This module escapes them, so that
//! neither a terminal nor a shell can mistake part of a name for a command.

use std::fmt::{self, Write};

/// The name of a key, a group or a consumer.
///
/// It is shown with `\xNN` for each byte that a terminal would act on, or could not show.
///
/// ```
/// let name = lesson_io::Name::from(b"it's\x1b[2J\xff".to_vec());
/// assert_eq!(name.to_string(), r"it's\x1b[2J\xff");
/// assert_eq!(name.for_redis_cli(), r#""it's\x1b[2J\xff""#);
/// assert_eq!(name.for_shell(), r"$'it\x27s\x1b[2J\xff'");
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Vec<u8>);

impl Name {
    /// Reads a name in the form that `Display` writes, where each `\xNN` stands for one byte.
    ///
    /// ```
    /// let name = lesson_io::Name::from_shown(br"a\x00\b\x");
    /// assert_eq!(name.as_bytes(), b"a\0\\b\\x");
    /// ```
    pub fn from_shown(mut text: &[u8]) -> Self {
        let mut bytes = Vec::new();
        while !text.is_empty() {
            if let Some(byte) = leading_escape(text) {
                bytes.push(byte);
                text = &text[r"\xNN".len()..];
            } else {
                bytes.push(text[0]);
                text = &text[1..];
            }
        }
        Self(bytes)
    }

    /// The name as the server holds it.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The name as one argument at `redis-cli`'s prompt. The characters that a shell acts on are
    /// escaped too, so that the name runs no command if it is pasted into a shell by mistake.
    pub fn for_redis_cli(&self) -> String {
        if self.needs_no_quotes() {
            return self.to_string();
        }
        let escaped = self.escape(&["\"", r"\", "$", "`", "!"]);
        format!("\"{escaped}\"")
    }

    /// The name as one argument in bash or zsh.
    pub fn for_shell(&self) -> String {
        if self.needs_no_quotes() {
            return self.to_string();
        }
        let escaped = self.escape(&["'"]);
        let needs_escapes = escaped.as_bytes() != self.0;
        if needs_escapes {
            // The shell understands `\xNN` only inside `$'…'`. A backslash is special there, so the
            // name's own backslashes must be escaped too.
            format!("$'{}'", self.escape(&["'", r"\"]))
        } else {
            format!("'{escaped}'")
        }
    }

    /// Writes a command-line option, such as `--key orders`, with this name as its value. The value
    /// is quoted so that it works in PowerShell and in any Unix shell.
    ///
    /// An argument cannot hold a zero byte, so the name keeps its `\xNN` escapes. Our programs turn
    /// the escapes back into bytes with [`from_shown`](Self::from_shown).
    ///
    /// ```
    /// assert_eq!(lesson_io::Name::from("-$a\0").as_option("--key"), r"--key='-$a\x00'");
    /// ```
    pub fn as_option(&self, option: &str) -> String {
        // In `--key -a`, the name `-a` would be taken for another option.
        let separator = if self.0.starts_with(b"-") { '=' } else { ' ' };
        if self.needs_no_quotes() {
            return format!("{option}{separator}{self}");
        }
        // No way of writing a quotation mark works in every shell, so those become `\xNN` too.
        // PowerShell takes the typographic ones for `'`, and its version 5.1 drops a `"`.
        let escaped = self.escape(&[r"\x", "'", "\"", "‘", "’", "‚", "‛"]);
        format!("{option}{separator}'{escaped}'")
    }

    fn needs_no_quotes(&self) -> bool {
        let is_safe = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.:/".contains(byte);
        !self.0.is_empty() && self.0.iter().all(is_safe)
    }

    /// Converts the name to text, and writes invalid UTF-8 and invisible characters as `\xNN`.
    ///
    /// Wherever one of the `special` strings occurs, its first character is escaped too. For
    /// example, if `$` is special, then `a$b` becomes `a\x24b`.
    fn escape(&self, special: &[&str]) -> String {
        let mut text = String::with_capacity(self.0.len());
        // Each chunk is some valid UTF-8, followed by some invalid bytes.
        for chunk in self.0.utf8_chunks() {
            for (index, c) in chunk.valid().char_indices() {
                let rest = &chunk.valid()[index..];
                if is_unseen(c) || special.iter().any(|prefix| rest.starts_with(prefix)) {
                    push_escapes(&mut text, c.to_string().as_bytes());
                } else {
                    text.push(c);
                }
            }
            push_escapes(&mut text, chunk.invalid());
        }
        text
    }
}

/// Appends `\xNN` for each byte.
fn push_escapes(text: &mut String, bytes: &[u8]) {
    for byte in bytes {
        write!(text, "\\x{byte:02x}").expect("writing to a string cannot fail");
    }
}

/// If the text starts with an escape such as `\x1b`, returns the byte that the escape stands for.
fn leading_escape(text: &[u8]) -> Option<u8> {
    let &[b'\\', b'x', high, low, ..] = text else {
        return None;
    };
    let high = char::from(high).to_digit(16)?;
    let low = char::from(low).to_digit(16)?;
    u8::try_from(high * 16 + low).ok()
}

/// Whether a character is invisible: a control character, one with no width, or one that changes
/// the direction of the text.
///
/// ```
/// assert!(lesson_io::is_unseen('\u{feff}'));
/// ```
pub fn is_unseen(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{200b}'..='\u{200f}' // Spaces and joiners with no width, and direction marks.
            | '\u{2028}'..='\u{202e}' // Line separators, and direction overrides.
            | '\u{2060}'..='\u{2069}' // Invisible operators, and direction isolates.
            | '\u{feff}' // The byte-order mark.
        )
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A name may itself contain the text `\x00`. Escaping that backslash keeps the name from
        // looking like one that contains a zero byte.
        f.pad(&self.escape(&[r"\x"]))
    }
}

/// JSON has escapes of its own, so a name that is valid UTF-8 is written unchanged. Any other name
/// is written as `Display` shows it.
#[cfg(feature = "serde")]
impl serde::Serialize for Name {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match str::from_utf8(&self.0) {
            Ok(text) => serializer.serialize_str(text),
            Err(_) => serializer.collect_str(self),
        }
    }
}

impl From<Vec<u8>> for Name {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}
