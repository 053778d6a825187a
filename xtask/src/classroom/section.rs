//! Cuts a page at its headings, and separates what the class sees from what only the teacher sees.

use anyhow::{Context, Result, bail, ensure};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::page::{Block, Page};

/// A heading and what stands under it, with no comments left.
#[derive(Debug)]
pub(crate) struct Section<'a> {
    /// The heading's file and line, for messages.
    pub place: String,
    pub level: HeadingLevel,
    /// What the class sees, from the heading on.
    pub body: Vec<Event<'a>>,
    /// What only the teacher sees: the speaker's notes, or the key's method.
    pub aside: Vec<Event<'a>>,
    /// If there is an aside, what its comment says: the `3 min` of `<!-- notes: 3 min -->`.
    pub aside_argument: Option<&'a str>,
}

/// Cuts `page` into a section for each heading. In each section, a comment with `aside_keyword`,
/// such as `<!-- notes -->`, starts the teacher's part.
pub(crate) fn sections<'a>(page: &'a Page, aside_keyword: &str) -> Result<Vec<Section<'a>>> {
    let mut sections = Vec::new();
    let mut events = Parser::new_ext(&page.text, Options::ENABLE_TABLES).into_offset_iter();
    while let Some((event, span)) = events.next() {
        let place = || format!("{}:{}", page.file, page.line(span.start));
        if let Event::Start(Tag::Heading { level, .. }) = event {
            sections.push(Section {
                place: place(),
                level,
                body: Vec::new(),
                aside: Vec::new(),
                aside_argument: None,
            });
        }
        let Some(section) = sections.last_mut() else {
            bail!("{}: start the page with a heading", place());
        };

        // The parser gives a block of HTML or code one line at a time. `find` skips those events,
        // and the whole block is taken from `page` instead.
        if event == Event::Start(Tag::HtmlBlock) {
            events.find(|(event, _)| *event == Event::End(TagEnd::HtmlBlock));
            let html = page.text[span.clone()].trim();
            section.add_html(html, aside_keyword).with_context(place)?;
        } else if let Some(block) = page.blocks.iter().find(|block| block.span == span)
            && matches!(event, Event::Start(Tag::CodeBlock(_)))
        {
            events.find(|(event, _)| *event == Event::End(TagEnd::CodeBlock));
            section.add(event);
            section.add_code(block).with_context(place)?;
        } else if !is_inline_comment(&event) {
            section.add(event);
        }
    }
    ensure!(!sections.is_empty(), "{} is empty", page.file);
    Ok(sections)
}

fn is_inline_comment(event: &Event<'_>) -> bool {
    matches!(event, Event::InlineHtml(html) if html.starts_with("<!--"))
}

impl<'a> Section<'a> {
    /// The heading's words.
    pub(crate) fn title(&self) -> String {
        let mut title = String::new();
        for event in &self.body {
            match event {
                Event::Text(words) | Event::Code(words) => title += words,
                Event::End(TagEnd::Heading(_)) => break,
                _ => {}
            }
        }
        title
    }

    /// Adds `event` to the body, or to the aside (the teacher's part) once the aside has begun.
    fn add(&mut self, event: Event<'a>) {
        match self.aside_argument {
            Some(_) => self.aside.push(event),
            None => self.body.push(event),
        }
    }

    /// Adds a code block's content, and ends the block. Markdown has no way to emphasise text
    /// inside a code block, so the block's mark names cells with `cell=`, and they are emphasised
    /// here.
    fn add_code(&mut self, block: &'a Block) -> Result<()> {
        let code = &block.content;
        let mut copied_up_to = 0;
        for cell in block.cell_spans()? {
            ensure!(copied_up_to <= cell.start, "two cells overlap");
            self.add(Event::Text(code[copied_up_to..cell.start].into()));
            copied_up_to = cell.end;
            self.add(Event::Start(Tag::Emphasis));
            self.add(Event::Text(code[cell].into()));
            self.add(Event::End(TagEnd::Emphasis));
        }
        self.add(Event::Text(code[copied_up_to..].into()));
        self.add(Event::End(TagEnd::CodeBlock));
        Ok(())
    }

    /// Adds a block of HTML. A comment with `aside_keyword`, such as `<!-- notes -->`, begins the
    /// teacher's part. Any other comment is dropped.
    fn add_html(&mut self, html: &'a str, aside_keyword: &str) -> Result<()> {
        if let Some(argument) = comment_argument(html, aside_keyword) {
            ensure!(
                self.aside_argument.is_none(),
                "this heading has its `{aside_keyword}` already"
            );
            self.aside_argument = Some(argument);
        } else if html.starts_with("<!--") {
            // Any text after the `-->` belongs to the same block, and would be dropped with it.
            ensure!(html.ends_with("-->"), "give the comment a line of its own");
        } else {
            self.add(Event::Html(html.into()));
        }
        Ok(())
    }
}

/// The `ARGUMENT` of `<!-- KEYWORD: ARGUMENT -->`, which is empty in `<!-- KEYWORD -->`.
/// Any other HTML gives `None`.
pub(crate) fn comment_argument<'a>(html: &'a str, keyword: &str) -> Option<&'a str> {
    let inside = html.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
    let (first_word, argument) = inside.split_once(':').unwrap_or((inside, ""));
    if first_word.trim().eq_ignore_ascii_case(keyword) {
        Some(argument.trim())
    } else {
        None
    }
}
