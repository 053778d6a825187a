//! Times contenders in turns, so that a busy machine slows them all alike.

use std::hint::spin_loop;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use snowflake::{Clock, SystemClock};

/// The ids in one timed burst: two fit in a millisecond, so no generator has to wait.
pub const BURST: usize = 2048;
const ROUNDS: usize = 501;

/// A name, and a function that times one burst.
pub type Contender<'a> = (&'static str, Box<dyn FnMut() -> Duration + 'a>);

/// Prints each contender's median, and its ratio to that of the first.
pub fn race(title: &str, mut contenders: Vec<Contender<'_>>) {
    let mut samples = vec![Vec::new(); contenders.len()];
    for _ in 0..ROUNDS {
        for ((_, burst), samples) in contenders.iter_mut().zip(&mut samples) {
            let tick = SystemClock.now_ms();
            while SystemClock.now_ms() == tick {
                spin_loop();
            }
            // The first burst warms the caches that the other contenders have used.
            burst();
            samples.push(burst());
        }
    }
    let median = |mut samples: Vec<Duration>| {
        samples.sort_unstable();
        samples[ROUNDS / 2].as_secs_f64() * 1e9 / BURST as f64
    };
    let medians: Vec<f64> = samples.into_iter().map(median).collect();
    println!("\n{title:<40}{:>9}{:>8}", "ns an id", "ratio");
    for ((name, _), ns) in contenders.iter().zip(&medians) {
        println!("  {name:<38}{ns:>9.2}{:>8.2}", ns / medians[0]);
    }
}

fn time(calls: usize, mut call: impl FnMut(usize)) -> Duration {
    let start = Instant::now();
    for index in 0..calls {
        call(index);
    }
    start.elapsed()
}

/// A burst on one thread, of calls that each handle `per_call` ids.
pub fn alone<'a>(
    name: &'static str,
    per_call: usize,
    mut call: impl FnMut(usize) + 'a,
) -> Contender<'a> {
    (name, Box::new(move || time(BURST / per_call, &mut call)))
}

/// A burst shared between two threads that start together. It lasts until both have ended.
pub fn paired<'a>(name: &'static str, call: impl Fn(usize) + Sync + 'a) -> Contender<'a> {
    let burst = move || {
        let ready = AtomicUsize::new(0);
        let half = || {
            ready.fetch_add(1, Ordering::SeqCst);
            while ready.load(Ordering::SeqCst) < 2 {
                spin_loop();
            }
            (Instant::now(), time(BURST / 2, &call))
        };
        thread::scope(|scope| {
            let other = scope.spawn(half);
            let (a, b) = (half(), other.join().expect("a contender panicked"));
            (a.0 + a.1).max(b.0 + b.1) - a.0.min(b.0)
        })
    };
    (name, Box::new(burst))
}
