//! One pass over a page's Markdown, which ties each mark to its block or figure.

use std::ops::Range;

use playground::Widget;
use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::figure::{Figure, MARKUP, Quote, byte_unit};
use super::html::{self, Piece};
use super::mark::{Claim, Mark};
use super::{Block, Link, Page};

type Span = Range<usize>;

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    page: Page,
    /// The source with all but its visible words blanked out.
    prose: String,
    /// A mark that waits for its block.
    pending: Option<(usize, Claim)>,
    /// Comments within a line, which wait for the figures to be found.
    inline: Vec<(Span, Option<Mark>)>,
    /// The insides of inline code.
    code: Vec<Span>,
    /// The blocks that a `given` mark covers.
    given: Vec<Span>,
    open_block: Option<Block>,
    open_heading: Option<String>,
    open_code_tag: Option<usize>,
}

pub(super) fn parse(source: &str) -> Page {
    let mut reader = Reader {
        source,
        prose: MARKUP.to_string().repeat(source.len()),
        ..Reader::default()
    };
    let mut undefined = Vec::new();
    let note_undefined = |link: BrokenLink<'_>| {
        // `[words]` alone is ordinary text.
        if link.link_type != LinkType::Shortcut {
            let fault = format!("the link `[{}]` is not defined", link.reference);
            undefined.push((link.span.start, fault));
        }
        None
    };
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    let parser = Parser::new_with_broken_link_callback(source, options, Some(note_undefined));
    for (event, span) in parser.into_offset_iter() {
        reader.event(event, span);
    }
    reader.drop_pending();
    reader.tie_figures();
    reader.page.faults.extend(undefined);
    source.clone_into(&mut reader.page.text);
    reader.page
}

impl Reader<'_> {
    fn event(&mut self, event: Event<'_>, span: Span) {
        if let (Event::Start(_), Some((offset, Claim::Widget(widget)))) = (&event, &self.pending) {
            self.tie_widget(*offset, *widget, span.clone());
        }
        match &event {
            Event::Html(_) | Event::End(TagEnd::HtmlBlock) | Event::Start(Tag::CodeBlock(_)) => {}
            Event::Start(Tag::Paragraph | Tag::List(_) | Tag::Table(_) | Tag::BlockQuote(_))
                if matches!(self.pending, Some((_, Claim::Given))) =>
            {
                self.pending = None;
                self.given.push(span.clone());
            }
            _ => self.drop_pending(),
        }
        if let (Event::Text(text) | Event::Code(text), Some(heading)) =
            (&event, &mut self.open_heading)
        {
            heading.push_str(text);
        }
        match event {
            Event::Start(Tag::CodeBlock(kind)) => self.start_block(&kind, span),
            Event::End(TagEnd::CodeBlock) => self.page.blocks.extend(self.open_block.take()),
            Event::Start(Tag::Heading { .. }) => self.open_heading = Some(String::new()),
            Event::End(TagEnd::Heading(_)) => self.end_heading(),
            Event::Start(Tag::Link {
                link_type: LinkType::Email,
                ..
            }) => {}
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                self.link(span, dest_url.into_string());
            }
            Event::Start(Tag::HtmlBlock) => self.html(span, true),
            Event::InlineHtml(_) => self.html(span, false),
            Event::Text(text) => match &mut self.open_block {
                Some(block) => block.content.push_str(&text),
                None => self.show(span),
            },
            Event::SoftBreak => self.show(span),
            Event::Code(_) => {
                let ticks = self.source[span.clone()]
                    .bytes()
                    .take_while(|&b| b == b'`')
                    .count();
                let inside = span.start + ticks..span.end - ticks;
                self.code.push(inside.clone());
                self.show(inside);
            }
            _ => {}
        }
    }

    fn show(&mut self, span: Span) {
        self.prose.replace_range(span.clone(), &self.source[span]);
    }

    fn fault(&mut self, offset: usize, message: impl Into<String>) {
        self.page.faults.push((offset, message.into()));
    }

    fn link(&mut self, span: Span, target: String) {
        self.page.links.push(Link { span, target });
    }

    /// Gives the waiting widget its picture. The book hides that block, so it may hold no more.
    fn tie_widget(&mut self, offset: usize, widget: Widget, block: Span) {
        self.pending = None;
        let text = self.source[block.clone()].trim();
        if text.starts_with("![") && text.ends_with(')') {
            self.page.widgets.push((widget, block));
        } else {
            let fault = "a widget's mark must be followed by a picture, in a paragraph of its own";
            self.fault(offset, fault);
        }
    }

    fn drop_pending(&mut self) {
        if let Some((offset, _)) = self.pending.take() {
            self.fault(
                offset,
                "this mark is not followed by a block that it can claim",
            );
        }
    }

    fn start_block(&mut self, kind: &CodeBlockKind<'_>, span: Span) {
        let text = self.source[span.clone()].trim_end();
        let (inside, last_line) = text.rsplit_once('\n').unwrap_or_default();
        let fence = last_line.trim_start_matches([' ', '\t', '>']);
        let is_closed = fence.len() >= 3 && fence.trim_matches(['`', '~']).is_empty();
        let claim = self.pending.take().map(|(_, claim)| claim);
        let (CodeBlockKind::Fenced(info), true) = (kind, is_closed) else {
            return self.fault(
                span.start,
                "a code block needs an opening and a closing fence",
            );
        };
        let first_line = text.lines().next().unwrap_or_default();
        self.open_block = Some(Block {
            claim,
            language: info
                .split([',', ' '])
                .next()
                .unwrap_or_default()
                .to_lowercase(),
            content: String::new(),
            body: span.start + first_line.len() + 1..span.start + inside.len() + 1,
            span,
            indent: last_line[..last_line.len() - fence.len()].to_owned(),
            fence: fence.to_owned(),
        });
    }

    /// Names the heading as GitHub does.
    fn end_heading(&mut self) {
        let heading = self.open_heading.take().unwrap_or_default();
        let mut slug = heading.trim().to_lowercase().replace(' ', "-");
        slug.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
        let mut anchor = slug.clone();
        let mut repeats = 0;
        while !self.page.anchors.insert(anchor) {
            repeats += 1;
            anchor = format!("{slug}-{repeats}");
        }
    }

    fn html(&mut self, whole: Span, is_block: bool) {
        for (piece, span) in html::pieces(self.source, whole.clone()) {
            match piece {
                Piece::Text => self.show(span),
                Piece::Unclosed => self.fault(span.start, "this comment has no `-->`"),
                Piece::Tag(tag) => self.tag(tag, span),
                Piece::Comment(comment) => {
                    let line = self.source[whole.start..span.start].rsplit('\n').next();
                    let stands_alone = is_block
                        && line.is_some_and(|before| before.trim().is_empty())
                        && self.source[span.end..whole.end].trim().is_empty();
                    match Mark::parse(comment) {
                        Ok(Some(Mark::Claim(claim))) if stands_alone => {
                            self.pending = Some((span.start, claim));
                        }
                        Ok(mark) => self.inline.push((span, mark)),
                        Err(error) => self.fault(span.start, format!("malformed mark: {error}")),
                    }
                }
            }
        }
    }

    fn tag(&mut self, tag: &str, span: Span) {
        match tag.split_whitespace().next() {
            Some("code") => self.open_code_tag = Some(span.end),
            Some("/code") => self
                .code
                .extend(self.open_code_tag.take().map(|start| start..span.start)),
            Some("pre") => self.fault(span.start, "`<pre>` cannot be checked: use a fenced block"),
            _ => {}
        }
        for (name, value) in html::attributes(tag) {
            match name.as_str() {
                "href" | "src" => self.link(span.clone(), value),
                "id" | "name" => _ = self.page.anchors.insert(value),
                _ => {}
            }
        }
    }

    /// Gives each inline mark the figure before it, then looks at the figures that are left.
    fn tie_figures(&mut self) {
        let source = self.source;
        let mut figures = Figure::all(&self.prose);
        for (span, mark) in std::mem::take(&mut self.inline) {
            let offset = span.start;
            let touches = |end: usize| {
                let between = source
                    .get(end..offset)
                    .map(|text| text.trim_matches(['`', '*', '_']));
                matches!(between, Some("" | "</code>"))
            };
            // A unit after the mark was found as part of the figure: the mark is only markup.
            let found = figures
                .iter()
                .position(|f| touches(f.unit.end) || touches(f.number.end));
            let figure = found.map(|index| figures.remove(index)).map(|mut figure| {
                if figure.unit.end > offset {
                    figure.unit = figure.number.end..figure.number.end;
                }
                figure
            });
            let code = self.code.iter().find(|code| touches(code.end)).cloned();
            match mark {
                Some(Mark::Value(name)) if figure.is_some() || code.is_some() => {
                    let unit_after = byte_unit(&self.prose, offset);
                    self.page.quotes.push(Quote { name, offset, figure, code, unit_after });
                }
                Some(Mark::Claim(Claim::Given)) if figure.is_some() || code.is_some() => {}
                Some(Mark::Value(_) | Mark::Claim(Claim::Given)) => {
                    self.fault(offset, "this mark must follow a figure at once, with no space or word between");
                }
                Some(Mark::Claim(_)) => self.fault(
                    offset,
                    "this mark needs a line of its own, just before its block; after HTML, leave a blank line",
                ),
                None if figure.is_some() => {
                    self.fault(offset, "malformed mark: expected `<!--=NAME-->` or `<!--given-->`");
                }
                None => {}
            }
        }
        for figure in figures {
            let start = figure.number.start;
            let is_exempt = self
                .code
                .iter()
                .chain(&self.given)
                .any(|span| span.contains(&start));
            if figure.needs_mark(&self.prose) && !is_exempt {
                let text = self.prose[figure.span()]
                    .replace(MARKUP, "")
                    .replace('\n', " ");
                let advice =
                    "follow it with `<!--=NAME-->`, or `<!--given-->` if it is not a result";
                self.fault(start, format!("`{text}` has no mark: {advice}"));
            }
        }
    }
}
