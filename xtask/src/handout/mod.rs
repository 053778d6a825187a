//! `cargo xtask handout`: each page in `lessons/worksheets/` as a worksheet and its key.
//!
//! The page is the key. The worksheet is the same with each emphasised answer left blank, and
//! without the methods.

mod variant;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::slice;

use anyhow::{Result, ensure};
use pulldown_cmark::{Event, Tag, TagEnd};

use crate::checkout::{Checkout, write_whole};
use crate::classroom::{self, html, sections};
use crate::course::Course;
use crate::page::Page;
use crate::verify;

/// Where the worksheets' pages are kept.
pub const FOLDER: &str = "lessons/worksheets";

const STYLE: &str = include_str!("print.css");
/// A blank is a multiple of this many characters wide, so as not to give away its answer's length.
const BLANK_WIDTH: usize = 10;

/// Which handouts to make, and where.
#[derive(Debug, Clone, Default, clap::Args)]
#[group(skip)]
pub struct Options {
    /// Which pages, and where to.
    #[command(flatten)]
    pub pages: classroom::Options,
    /// Make only the sheets that can vary, with other assumptions for each N: `--variant 1 2 3`
    #[arg(long = "variant", value_name = "N", num_args = 1.., allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| lesson_io::parse_count_in(text, variant::NUMBERS))]
    pub variants: Vec<u64>,
}

/// Writes a worksheet and a key for each page or variant, and returns their paths.
pub fn write(checkout: &Checkout, options: &Options) -> Result<Vec<PathBuf>> {
    let folder = options.pages.folder(checkout, "handouts")?;
    let course = Course::read(checkout)?;
    let mut pages = options.pages.chosen(&course, FOLDER)?;
    if !options.variants.is_empty() {
        pages.retain(|page| variant::can_vary(page));
        ensure!(
            !pages.is_empty(),
            "there are no variants to make: the worksheet has no `<!-- vary: … -->`"
        );
    }
    verify::ensure_true(&course, &pages)?;

    let mut written = Vec::new();
    for page in pages {
        let name = page.stem();
        if options.variants.is_empty() {
            written.extend(Handout::new(checkout, page, "")?.save(&folder, name)?);
        }
        for &number in &options.variants {
            let varied = variant::page(&course, page, number)?;
            let handout = Handout::new(checkout, &varied, &format!("Variant {number}"))?;
            written.extend(handout.save(&folder, &format!("{name}-variant-{number}"))?);
        }
    }
    Ok(written)
}

/// One page as two files of HTML.
#[derive(Debug)]
pub struct Handout {
    /// For the class.
    pub worksheet: String,
    /// For the teacher.
    pub key: String,
}

impl Handout {
    /// Renders `page`, with `label` in its top corner. This does not check the page's figures and
    /// outputs against the code; [`write()`] does that first.
    pub fn new(checkout: &Checkout, page: &Page, label: &str) -> Result<Self> {
        let mut worksheet = format!("<header>{label} <span>Name: ______________</span></header>\n");
        let mut key = format!("<header>{label} <b>Answer key</b></header>\n");
        let tasks = sections(page, "key")?;
        for task in &tasks {
            let blanked = html::fragment(checkout, page, &with_blanks(&task.body))?;
            writeln!(worksheet, "<section>\n{blanked}</section>")?;
            let answered = html::fragment(checkout, page, &task.body)?;
            let method = html::fragment(checkout, page, &task.aside)?;
            writeln!(
                key,
                "<section>\n{answered}<aside>{method}</aside></section>"
            )?;
        }
        let title = tasks[0].title();
        Ok(Self {
            worksheet: html::document(&title, STYLE, &worksheet),
            key: html::document(&title, STYLE, &key),
        })
    }

    /// Writes the two files, whose names start with `name`, and returns their paths.
    fn save(&self, folder: &Path, name: &str) -> Result<[PathBuf; 2]> {
        let worksheet = folder.join(format!("{name}-worksheet.html"));
        let key = folder.join(format!("{name}-key.html"));
        write_whole(&worksheet, &self.worksheet)?;
        write_whole(&key, &self.key)?;
        Ok([worksheet, key])
    }
}

/// The answers on a page are its emphasised text. This replaces each one with a blank, so that
/// pupils cannot find the answers even in the worksheet's HTML.
fn with_blanks<'a>(events: &[Event<'a>]) -> Vec<Event<'a>> {
    let mut kept = Vec::new();
    let mut events = events.iter();
    while let Some(event) = events.next() {
        if *event == Event::Start(Tag::Emphasis) {
            let width = skip_answer(&mut events).next_multiple_of(BLANK_WIDTH);
            let blank = format!("<span class=\"blank\" style=\"width: {width}ch\"></span>");
            kept.push(Event::InlineHtml(blank.into()));
        } else {
            kept.push(event.clone());
        }
    }
    kept
}

/// Discards events up to the end of an emphasis, and returns how many characters they held.
fn skip_answer(events: &mut slice::Iter<'_, Event<'_>>) -> usize {
    let mut length = 0;
    // An answer may have an emphasis inside it, whose end is not the end of the answer.
    let mut depth = 1;
    for event in events {
        match event {
            Event::Text(text) | Event::Code(text) => length += text.chars().count(),
            Event::Start(Tag::Emphasis) => depth += 1,
            Event::End(TagEnd::Emphasis) => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            break;
        }
    }
    length
}
