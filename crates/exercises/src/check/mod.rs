//! What the tests in `checks` are written with. A test prints each call before it makes it, so that
//! the output of its last case shows how to repeat a wrong result, a panic or an endless loop.
//!
//! ```
//! use exercises::check::{case, expect, run};
//!
//! case("a list of one");
//! let mut list = Vec::new();
//! run!(list.push(7));
//! expect!(list.len(), 1);
//! expect!("the first item of {list:?}" => list[0], 7);
//! ```

#[cfg(feature = "server")]
mod client;
#[cfg(feature = "server")]
mod proxy;
#[cfg(feature = "server")]
mod server;

use std::alloc::System;
use std::fmt::Debug;
use std::panic;
use std::time::Duration;

use cap::Cap;
pub use fastrand::Rng;
#[cfg(feature = "server")]
pub use {
    client::{Clients, play_recording, show, start_server},
    server::{Server, unwrap},
};

use crate::process::{cargo, run_with_limit};
pub use crate::{expect, run};

pub(crate) const CASE: &str = "case: ";
pub(crate) const RETURNED: &str = "returned  ";

/// Counts the bytes in use, and stops an endless loop before it fills the machine's memory.
#[global_allocator]
pub static ALLOCATOR: Cap<System> = Cap::new(System, 1 << 30);

/// Starts a case. A step's typical mistakes refer to it by this name.
pub fn case(name: &str) {
    println!("\n{CASE}{name}");
}

/// Runs `test` on a hundred generated cases, the same ones each time.
pub fn generated(mut test: impl FnMut(&mut Rng)) {
    for seed in 0..100 {
        case("a generated input");
        test(&mut Rng::with_seed(seed));
    }
}

/// A random number that is as likely to have few digits as many. A plain `rng.u64(..)` is nearly
/// always huge, so this drops a random number of its bits.
pub fn any_size(rng: &mut Rng) -> u64 {
    rng.u64(..) >> rng.u8(..64)
}

/// The library's arrivals in each minute of the day. A check runs with no lesson's crate, so it
/// uses these figures in place of lesson 2's model.
pub fn library_day() -> Vec<usize> {
    let per_minute_of_each_hour = [
        19, 11, 7, 7, 11, 30, 74, 223, 596, 819, 968, 894, 670, 745, 968, 1042, 931, 745, 521, 335,
        186, 112, 56, 30,
    ];
    // Repeat each hour's figure for its 60 minutes.
    per_minute_of_each_hour.map(|count| [count; 60]).concat()
}

/// Runs one of the course's programs, which Cargo builds first if it must. `words` are its package
/// and its arguments. Prints the program's output, and returns it.
///
/// # Panics
///
/// If Cargo cannot be started.
pub fn run_program(words: &str) -> String {
    println!("cargo run --package {words}");
    let mut command = cargo(env!("CARGO_MANIFEST_DIR").as_ref());
    command.args(["run", "--quiet", "--package"]);
    command.args(words.split(' '));
    let output = run_with_limit(command, Duration::MAX).expect("Cargo starts");
    println!("{}", output.text);
    output.text
}

/// Fails the test unless the two values print the same with `{:?}`. Their types may differ, so that
/// a `Vec<String>` can be compared with an array of `&str`.
pub fn compare(returned: impl Debug, expected: impl Debug) {
    let returned = format!("{returned:?}");
    let expected = format!("{expected:?}");
    if returned != expected {
        fail(&format!("expected  {expected}\n{RETURNED}{returned}"));
    }
}

/// Prints a message and fails the test. Unlike `panic!`, it does not point at the check's source.
pub fn fail(message: &str) -> ! {
    println!("{message}");
    panic::resume_unwind(Box::new(()))
}

/// Prints a call, makes it, and [`compare`]s its result with the expected one.
///
/// | form | what it does |
/// | --- | --- |
/// | `expect!(call, expected)` | prints the call as it is written |
/// | `expect!(call, expected, convert)` | the same, but compares `convert(result)` |
/// | `expect!("label" => call, expected)` | prints the label instead, which is a format string |
#[macro_export]
macro_rules! expect {
    ($label:literal => $call:expr, $expected:expr) => {{
        println!($label);
        $crate::check::compare(&$call, &$expected)
    }};
    ($call:expr, $expected:expr) => {
        $crate::check::compare($crate::run!($call), $expected)
    };
    ($call:expr, $expected:expr, $convert:expr) => {
        $crate::check::compare($convert($crate::run!($call)), $expected)
    };
}

/// Prints a call as it is written, and makes it.
#[macro_export]
macro_rules! run {
    ($call:expr) => {{
        println!("{}", stringify!($call));
        $call
    }};
}
