//! A small course in a temporary folder.

use std::fmt::Write;
use std::fs;

use clap::Parser;
use tempfile::TempDir;
use xtask::checkout::Checkout;
use xtask::verify::{self, Options, Report};

/// The page that most tests write.
pub const PAGE: &str = "lessons/01-demo.md";
/// What the program `demo` prints with no arguments.
pub const TABLE: &str = "policy   peak\nsafe   88,920\n";

pub struct Scratch {
    pub checkout: Checkout,
    pub options: Options,
    _folder: TempDir,
}

pub fn options(words: &[&str]) -> Options {
    Options::parse_from([&["verify"], words].concat())
}

/// A `console` block that runs `demo` and has no output yet.
pub fn run_block(mark: &str, arguments: &str) -> String {
    format!("<!-- run: {mark} -->\n```console\n$ cargo run -p demo{arguments}\n```\n")
}

/// What a report says is wrong.
pub fn faults(report: &Report) -> String {
    if report.passed() {
        "passes\n".to_owned()
    } else {
        report.to_string()
    }
}

impl Scratch {
    pub fn with_page(text: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let manifest = "[package]\nname = \"demo\"\nedition = \"2024\"\n[workspace]\n";
        fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();
        fs::create_dir(folder.path().join("lessons")).unwrap();
        let mut checkout = Checkout::containing(folder.path()).unwrap();
        checkout.target_dir = Some(folder.path().join("target"));
        let scratch = Self {
            checkout,
            options: options(&[]),
            _folder: folder,
        };
        scratch.write("src/main.rs", include_str!("demo.rs"));
        let config = "term.quiet = true\nalias.build-for-verify = \"build\"\n";
        scratch.write(".cargo/config.toml", config);
        scratch.write("model.txt", TABLE);
        scratch.write(PAGE, text);
        scratch
    }

    /// The same, for checks that need no program.
    pub fn text_only(text: &str) -> Self {
        let options = options(&["--text-only"]);
        Self {
            options,
            ..Self::with_page(text)
        }
    }

    pub fn write(&self, file: &str, text: &str) {
        self.checkout.write(file, text).unwrap();
    }

    /// The file as it is on disk, line endings and all.
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.checkout.path(file)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, file: &str, old: &str, new: &str) {
        let text = self.checkout.read(file).unwrap();
        assert!(text.contains(old), "{file} has no `{old}`:\n{text}");
        self.write(file, &text.replace(old, new));
    }

    pub fn verify(&self, bless: bool) -> Report {
        let options = Options {
            bless,
            ..self.options.clone()
        };
        verify::run(&self.checkout, &options).unwrap()
    }

    #[track_caller]
    pub fn passes(&self) -> String {
        let report = self.verify(false);
        assert!(report.passed(), "{report}");
        report.to_string()
    }

    /// Blessing succeeds, and leaves a course that passes.
    #[track_caller]
    pub fn bless(&self) {
        let report = self.verify(true);
        assert!(report.passed(), "{report}");
        self.passes();
    }

    #[track_caller]
    pub fn fails(&self) -> String {
        let report = self.verify(false);
        assert!(!report.passed(), "it passed:\n{report}");
        faults(&report)
    }

    #[track_caller]
    pub fn fails_even_when_blessed(&self) -> String {
        assert!(!self.verify(true).passed(), "blessing passed");
        self.fails()
    }

    /// Adds each of `texts` to the page in turn, and lists each with what is wrong with it.
    #[track_caller]
    pub fn each_fails(&self, texts: &[&str]) -> String {
        let (page, mut list) = (self.read(PAGE), String::new());
        for text in texts {
            self.write(PAGE, &format!("{page}{text}\n"));
            let report = self.verify(false);
            assert!(!report.passed(), "this passed: {text}");
            writeln!(list, "{text}\n→ {report}").unwrap();
        }
        self.write(PAGE, &page);
        list
    }
}
