//! What the comments on a page say.

use anyhow::{Context, Result, bail, ensure};
use playground::Widget;

use crate::checkout::resolve;

/// A comment that `verify` reads.
#[derive(Debug)]
pub(super) enum Mark {
    /// `<!--=name-->`
    Value(String),
    Claim(Claim),
}

/// What a mark says of the block after it.
#[derive(Debug, Clone, PartialEq)]
pub enum Claim {
    /// It is a command and its output.
    Run(Run),
    /// It quotes a file, or one region of it.
    Listing {
        /// The file, from the checkout's root.
        file: String,
        /// The region's name.
        region: Option<String>,
    },
    /// It is taken on trust.
    Given,
    /// It is a picture, and the book shows this widget in its place.
    Widget(Widget),
}

/// The contents of a `run` mark.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Run {
    /// The snapshot's name.
    pub name: String,
    /// Whether the command must exit with an error.
    pub fails: bool,
    /// Whether it needs a server.
    pub server: bool,
    /// The files that it writes.
    pub writes: Vec<Written>,
    /// The parts of its output that differ from server to server.
    pub leeway: Vec<Leeway>,
}

/// `writes=ARGUMENT:FILE`
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Written {
    /// The argument that names the file in the command.
    pub argument: String,
    /// The copy that the course keeps, from the checkout's root.
    pub file: String,
}

/// A way in which a server's output may differ from the snapshot.
#[derive(Debug, Clone, PartialEq)]
pub enum Leeway {
    /// `approx="LABEL":25%`: the number after the label, or the column under it.
    Approx {
        /// The text to look for.
        label: String,
        /// The greatest difference, as a percentage of the snapshot's number.
        percent: f64,
    },
    /// `varies="LABEL"`: the rest of the line after the label.
    Varies {
        /// The text to look for.
        label: String,
    },
}

impl Mark {
    /// Reads the inside of a comment. An ordinary comment gives `None`.
    pub(super) fn parse(comment: &str) -> Result<Option<Self>> {
        let comment = comment.trim();
        if let Some(name) = comment.strip_prefix('=') {
            return Ok(Some(Self::Value(name.trim().to_owned())));
        }
        let (keyword, rest) = comment.split_at(comment.find([':', ' ']).unwrap_or(comment.len()));
        let claim = match (keyword.to_lowercase().as_str(), rest.strip_prefix(':')) {
            ("given", _) if rest.is_empty() => Claim::Given,
            ("run", Some(options)) => Claim::Run(Run::parse(options)?),
            ("listing", Some(source)) => {
                let mut parts = source.trim().splitn(2, '#');
                Claim::Listing {
                    file: inside("", parts.next().unwrap_or_default())?,
                    region: parts.next().map(str::to_owned),
                }
            }
            ("widget", Some(name)) => Claim::Widget(name.trim().parse()?),
            ("given" | "run" | "listing" | "widget", _) => {
                bail!("expected `given`, `run: NAME`, `listing: FILE#REGION` or `widget: NAME`")
            }
            _ => return Ok(None),
        };
        Ok(Some(Self::Claim(claim)))
    }
}

impl Run {
    fn parse(text: &str) -> Result<Self> {
        let words = shlex::split(text).context("a quotation mark is not closed")?;
        let (name, options) = words.split_first().context("the snapshot has no name")?;
        let allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        ensure!(
            !name.is_empty() && name.chars().all(allowed),
            "`{name}` cannot name a snapshot: use letters, digits, `-` and `_`"
        );
        let mut run = Self {
            name: name.clone(),
            ..Self::default()
        };
        for option in options {
            match option.split_once('=') {
                None if option == "fails" => run.fails = true,
                None if option == "server" => run.server = true,
                Some(("writes", value)) => run.writes.push(written(value)?),
                Some(("approx", value)) => run.leeway.push(approx(value)?),
                Some(("varies", label)) if !label.trim().is_empty() => {
                    let label = label.to_owned();
                    run.leeway.push(Leeway::Varies { label });
                }
                _ => bail!(
                    "`{option}` is not an option: expected `fails`, `server`, \
                     `writes=ARGUMENT:FILE`, `approx=LABEL:25%` or `varies=LABEL`"
                ),
            }
        }
        ensure!(
            run.server || run.leeway.is_empty(),
            "`approx` and `varies` need `server`: all other output is exact"
        );
        Ok(run)
    }
}

fn written(value: &str) -> Result<Written> {
    let (argument, file) = value
        .split_once(':')
        .context("expected `writes=ARGUMENT:FILE`, as in `writes=day.svg:pictures/day.svg`")?;
    let file = inside("lessons", file)?;
    ensure!(file.starts_with("lessons/"), "{file} is outside lessons/");
    Ok(Written {
        argument: argument.to_owned(),
        file,
    })
}

fn approx(value: &str) -> Result<Leeway> {
    let parsed = value.rsplit_once(':').and_then(|(label, percent)| {
        let percent: f64 = percent.strip_suffix('%')?.parse().ok()?;
        let label = label.trim().to_owned();
        (!label.is_empty() && percent.is_finite() && percent >= 0.0)
            .then_some(Leeway::Approx { label, percent })
    });
    parsed.context("expected a label and a tolerance, as in `approx=\"server KiB\":25%`")
}

fn inside(folder: &str, path: &str) -> Result<String> {
    resolve(folder, path)
        .filter(|file| !file.is_empty())
        .with_context(|| format!("`{path}` is not a file in the checkout"))
}
