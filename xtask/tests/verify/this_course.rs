use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use insta::assert_snapshot;
use xtask::checkout::Checkout;
use xtask::course::Course;
use xtask::page::Page;
use xtask::verify;

use crate::scratch::{faults, options};

pub fn checkout() -> Checkout {
    Checkout::containing(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Lets a copy of the course use the dependencies that this build has compiled already.
///
/// The copy's own crates get a version such as `0.4.0+label`. Cargo then keeps their builds apart
/// from those of the real crates.
pub fn share_dependencies(copy: &Checkout, label: &str) {
    let version = env!("CARGO_PKG_VERSION");
    let old = format!("\nversion = \"{version}\"");
    let new = format!("\nversion = \"{version}+{label}\"");
    let manifest = copy.read("Cargo.toml").unwrap();
    assert!(manifest.contains(&old));
    copy.write("Cargo.toml", &manifest.replace(&old, &new))
        .unwrap();

    let build_folder = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let build_folder = build_folder.display().to_string();
    let config = copy.read(".cargo/config.toml").unwrap();
    let config = format!("{config}\n[build]\nbuild-dir = {build_folder:?}\n");
    copy.write(".cargo/config.toml", &config).unwrap();
}

/// `lessons/snapshots.rs` runs the commands, so this test need not run them again.
#[test]
fn every_page_agrees_with_the_snapshots_and_the_source() {
    let mut xtask = cargo_bin_cmd!("xtask");
    xtask.args(["verify", "--text-only"]).assert().success();
    // Deleting a frozen output must not be a way to change it.
    assert_eq!(checkout().files("xtask/documented").unwrap().len(), 3);
}

#[test]
fn a_command_that_is_not_run_goes_through_its_programs_parser() {
    let text = "\
Right: `daily-stream --scenario FILE`, `--policy safe`, `--chart`, `mint --node N`, `git log --all`.

```sh
NO_COLOR=1 cargo run -p snowflake -- mint \\
    --node 7 > ids.txt  # right
cargo run -p snowflake -- mint --nodes 7
cargo run -p daily-stream --example six_minutes
cargo xtask verify 2 --blessed
cargo install --path crates/nothing
cargo test -p xtask --test nothing
```

Wrong: `--downtime 1h`, `--downtime`, `daily-stream --chart-panel 9`, `mint --nodes`.

Bad values: `daily-stream --policy length:many`, `stream-plan --events lots`, `real-stream --group a`.
";
    let mut course = Course::read(&checkout()).unwrap();
    course.pages = vec![Page::parse("lessons/reference/a.md", text)];
    let mut options = options(&["a"]);
    options.xtask = Some(env!("CARGO_BIN_EXE_xtask").into());
    assert_snapshot!(faults(&verify::check(&course, &options).unwrap()));
}
