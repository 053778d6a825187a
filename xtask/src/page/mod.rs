//! A Markdown page, read for its marks: blocks, figures, links and anchors, with their offsets.

mod figure;
mod html;
mod mark;
mod parse;

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;
use percent_encoding::percent_decode_str;
use playground::Widget;

use crate::checkout::{Checkout, resolve};
pub use figure::{Figure, Quote};
pub use mark::{Claim, Leeway, Run, Written};

/// A page and what it holds. Every offset is a byte offset into `text`.
#[derive(Debug, Default)]
pub struct Page {
    /// Its path from the checkout's root.
    pub file: String,
    /// Its source, with `\n` for line endings.
    pub text: String,
    /// Its code blocks, in order.
    pub blocks: Vec<Block>,
    /// The figures that are tied to a named value.
    pub quotes: Vec<Quote>,
    /// Its links and images.
    pub links: Vec<Link>,
    /// Its widgets, each with the paragraph that holds the picture which stands in for it.
    pub widgets: Vec<(Widget, Range<usize>)>,
    /// The `#fragments` that lead into it.
    pub anchors: BTreeSet<String>,
    /// Marks that are malformed, misplaced or missing: where, and what is wrong.
    pub faults: Vec<(usize, String)>,
}

/// A fenced code block.
#[derive(Debug)]
pub struct Block {
    /// The mark before it.
    pub claim: Option<Claim>,
    /// The first word after the opening fence.
    pub language: String,
    /// What a reader sees in it.
    pub content: String,
    /// The block, fences included.
    pub span: Range<usize>,
    /// The lines between the fences.
    pub body: Range<usize>,
    /// What starts each line when the block is in a list or a quotation.
    pub indent: String,
    /// The backticks or tildes that close it.
    pub fence: String,
}

/// A link or an image.
#[derive(Debug)]
pub struct Link {
    /// All of it, or the tag that opens it.
    pub span: Range<usize>,
    /// Its address, as written.
    pub target: String,
}

impl Link {
    /// Whether it leads to a file, rather than to another site.
    pub fn is_relative(&self) -> bool {
        let first_part = self.target.split(['/', '#', '?']).next();
        !first_part.unwrap_or_default().contains(':') && !self.target.starts_with("//")
    }
}

impl Page {
    /// Reads and parses `file`.
    pub fn read(checkout: &Checkout, file: &str) -> Result<Self> {
        Ok(Self::parse(file, &checkout.read(file)?))
    }

    /// Parses `text` as the page `file`.
    ///
    /// ```
    /// let page = xtask::page::Page::parse("a.md", "It peaks at 17:59<!--=day.peak_time-->.");
    /// assert_eq!(page.quotes[0].name, "day.peak_time");
    /// ```
    pub fn parse(file: &str, text: &str) -> Self {
        Self {
            file: file.to_owned(),
            ..parse::parse(text)
        }
    }

    /// The number of the line that holds `offset`, from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count() + 1
    }

    /// The folder that its relative links start from.
    pub fn folder(&self) -> &str {
        self.file.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The file of the checkout that one of its links leads to.
    pub fn file_of(&self, link: &Link) -> Option<String> {
        let path = link.target.split(['#', '?']).next();
        match path.filter(|_| link.is_relative())? {
            "" => Some(self.file.clone()),
            path => resolve(self.folder(), &percent_decode_str(path).decode_utf8_lossy()),
        }
    }

    /// Its file's name without `.md`, such as `02-daily-stream`.
    pub fn stem(&self) -> &str {
        let name = self.file.rsplit('/').next().unwrap_or_default();
        name.trim_end_matches(".md")
    }

    /// Whether `name` means this page, in any letter case.
    ///
    /// ```
    /// let page = xtask::page::Page::parse("lessons/02-daily-stream.md", "");
    /// for name in ["2", "02", "daily-stream", "02-daily-stream", "lessons/02-daily-stream.md"] {
    ///     assert!(page.is_called(name));
    /// }
    /// assert!(!page.is_called("stream"));
    /// ```
    pub fn is_called(&self, name: &str) -> bool {
        let name = name.trim().to_lowercase().replace('\\', "/");
        let name = name.trim_start_matches(['.', '/']).trim_end_matches(".md");
        let path = format!("/{}", self.file.to_lowercase());
        let numbered = self.stem().split_once('-').and_then(|(number, title)| {
            let number: u32 = number.parse().ok()?;
            Some(name.parse() == Ok(number) || name == title)
        });
        numbered == Some(true) || path.ends_with(&format!("/{name}.md"))
    }
}
