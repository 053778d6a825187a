use std::path::Path;

use xtask::checkout::Checkout;
use xtask::verify::{self, Course};

use crate::scratch::default_options;

fn checkout() -> Checkout {
    Checkout::containing(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn every_page_is_true() {
    let report = verify::run(&checkout(), Course::THIS, &default_options()).unwrap();
    assert!(report.passed(), "\n{report}{}", report.verdict());
}
