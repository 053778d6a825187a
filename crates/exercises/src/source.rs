//! Finds and changes the declarations of a Rust file, and keeps the rest of its text as it is.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, anyhow};
use syn::spanned::Spanned;
use syn::{Block, Ident, ImplItem, Item, Type};

/// A Rust file that parses.
///
/// ```
/// let source = exercises::Source::parse("impl Log { fn len(&self) -> u8 { 1 } } // ours")?;
/// assert_eq!(source.body("Log::len"), Some("1"));
/// let starter = source.with_bodies(&[("Log::len", "todo!()".to_owned())].into());
/// assert!(starter.contains("todo!()") && starter.ends_with("// ours"));
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Debug)]
pub struct Source {
    text: String,
    /// In the order of the file.
    declarations: Vec<Declaration>,
}

/// A type, trait, module, constant, function or field.
#[derive(Debug)]
struct Declaration {
    /// `name`, or `Type::name` for a field or a member of an `impl`.
    name: String,
    /// The bytes from its doc comment to its end.
    whole: Range<usize>,
    /// The byte at which its first word, such as `fn`, starts. A `pub` stands before that word.
    first_word: usize,
    /// The bytes between a function's braces.
    body: Option<Range<usize>>,
}

impl Declaration {
    fn new(name: &Ident, whole: &impl Spanned, first_word: &impl Spanned) -> Self {
        Self {
            name: name.to_string(),
            whole: whole.span().byte_range(),
            first_word: first_word.span().byte_range().start,
            body: None,
        }
    }

    fn with_body(mut self, block: &Block) -> Self {
        let with_braces = block.span().byte_range();
        self.body = Some(with_braces.start + 1..with_braces.end - 1);
        self
    }

    fn member_of(mut self, owner: &Ident) -> Self {
        self.name = format!("{owner}::{}", self.name);
        self
    }
}

impl Source {
    /// Finds the declarations in a file's text.
    ///
    /// # Errors
    ///
    /// If the text is not Rust. The error gives the line.
    pub fn parse(text: &str) -> Result<Self> {
        let file = syn::parse_file(text)
            .map_err(|error| anyhow!("line {}: {error}", error.span().start().line))?;
        let mut declarations = Vec::new();
        for item in &file.items {
            declarations.extend(declaration_of(item));
            declarations.extend(members_of(item));
        }
        Ok(Self {
            text: text.to_owned(),
            declarations,
        })
    }

    /// The name of each declaration, such as `Log` or `Log::len`.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.declarations.iter().map(|found| found.name.as_str())
    }

    fn function(&self, name: &str) -> Option<&Declaration> {
        self.declarations
            .iter()
            .find(|found| found.name == name && found.body.is_some())
    }

    /// The text between a function's braces.
    pub fn body(&self, name: &str) -> Option<&str> {
        let range = self.function(name)?.body.clone()?;
        Some(self.text[range].trim())
    }

    /// Whether the file has this function, and its body starts with `prefix`.
    pub fn body_starts_with(&self, name: &str, prefix: &str) -> bool {
        self.body(name).is_some_and(|body| body.starts_with(prefix))
    }

    /// The whole text of a function, with its doc comment, moved to the left margin.
    pub fn definition(&self, name: &str) -> Option<String> {
        let range = self.function(name)?.whole.clone();
        // The range starts after the first line's indentation. We put that indentation back, so
        // that `dedent` can remove the same amount from every line.
        let indented = indent_of(name).to_owned() + &self.text[range];
        Some(textwrap::dedent(&indented))
    }

    /// The file's text, with a new body for each function whose name is a key of `bodies`.
    pub fn with_bodies(&self, bodies: &HashMap<&str, String>) -> String {
        let mut text = self.text.clone();
        // We work backwards from the end of the file, so that a change does not shift the
        // declarations that we have yet to visit.
        for found in self.declarations.iter().rev() {
            if let Some(old_body) = found.body.clone()
                && let Some(body) = bodies.get(found.name.as_str())
            {
                let indent = indent_of(&found.name);
                text.replace_range(old_body, &format!("\n{indent}    {body}\n{indent}"));
            }
        }
        text
    }

    /// The file's text, followed by each top-level item of `other` that this file lacks.
    pub fn with_items_of(&self, other: &Self) -> String {
        let mut text = self.text.clone();
        for item in &other.declarations {
            if !item.name.contains("::") && !self.names().any(|name| name == item.name) {
                text = format!("{text}\n{}\n", &other.text[item.whole.clone()]);
            }
        }
        text
    }

    /// The file's text, with `pub` before each declaration that has it in `model`.
    ///
    /// ```
    /// use exercises::Source;
    ///
    /// let model = Source::parse("pub struct Id { pub ms: u64, pub seq: u64, age: u8 }")?;
    /// let old = Source::parse("struct Id { ms: u64, pub(crate) seq: u64, age: u8 }")?;
    /// let text = old.made_public_like(&model);
    /// assert_eq!(text, "pub struct Id { pub ms: u64, pub(crate) seq: u64, age: u8 }");
    /// # Ok::<(), anyhow::Error>(())
    /// ```
    pub fn made_public_like(&self, model: &Self) -> String {
        let mut text = self.text.clone();
        // We work backwards, for the same reason as in `with_bodies`.
        for own in self.declarations.iter().rev() {
            let is_wanted = |other: &Declaration| other.name == own.name && model.is_public(other);
            if !self.is_public(own) && model.declarations.iter().any(is_wanted) {
                text.insert_str(own.first_word, "pub ");
            }
        }
        text
    }

    fn is_public(&self, declaration: &Declaration) -> bool {
        // Only the last line counts, since the lines of a doc comment may hold any word.
        let before = &self.text[declaration.whole.start..declaration.first_word];
        let (_, last_line) = before.rsplit_once('\n').unwrap_or(("", before));
        last_line.contains("pub")
    }
}

/// The spaces before a function's `fn`. Only a method, such as `Log::len`, has any.
pub(crate) fn indent_of(function_name: &str) -> &str {
    if function_name.contains("::") {
        "    "
    } else {
        ""
    }
}

/// A top-level item, unless it has no name, as a `use` or an `impl` has none.
fn declaration_of(item: &Item) -> Option<Declaration> {
    Some(match item {
        Item::Const(item) => Declaration::new(&item.ident, item, &item.const_token),
        Item::Enum(item) => Declaration::new(&item.ident, item, &item.enum_token),
        Item::Fn(item) => Declaration::new(&item.sig.ident, item, &item.sig).with_body(&item.block),
        Item::Mod(item) => Declaration::new(&item.ident, item, &item.mod_token),
        Item::Struct(item) => Declaration::new(&item.ident, item, &item.struct_token),
        Item::Trait(item) => Declaration::new(&item.ident, item, &item.trait_token),
        Item::Type(item) => Declaration::new(&item.ident, item, &item.type_token),
        _ => return None,
    })
}

/// The fields of a struct, or the methods and constants of an `impl`.
fn members_of(item: &Item) -> Vec<Declaration> {
    let mut members = Vec::new();
    if let Item::Struct(item) = item {
        for field in &item.fields {
            if let Some(name) = &field.ident {
                members.push(Declaration::new(name, field, name).member_of(&item.ident));
            }
        }
    } else if let Item::Impl(item) = item
        && let Type::Path(owner) = &*item.self_ty
    {
        for member in &item.items {
            let declaration = match member {
                ImplItem::Const(item) => Declaration::new(&item.ident, item, &item.const_token),
                ImplItem::Fn(item) => {
                    Declaration::new(&item.sig.ident, item, &item.sig).with_body(&item.block)
                }
                _ => continue,
            };
            members.push(declaration.member_of(&owner.path.segments[0].ident));
        }
    }
    members
}
