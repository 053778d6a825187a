//! Each way in which a generator has been known to repeat an id.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::{fs, thread};

use snowflake::{Clock, Generator, GeneratorError, Layout, NodeLock, Snowflake};
use tempfile::tempdir;

use crate::private_layout;

const LAYOUT: Layout = Layout::ECHOMQ;
const NOON_MS: u64 = 1_717_243_200_000;
const STATE_NAME: &str = "node7-epoch1704067200000-tick1-n10s12.state";
/// A version 1 file, left by node 7 after an id at noon + 1,000 ms. Never change it.
const VERSION_1: &str = include_str!("../fixtures/node7-epoch1704067200000-tick1-n10s12.state");

fn start<C: Clock>(dir: impl AsRef<Path>, clock: C) -> Generator<C> {
    Generator::new(NodeLock::acquire(LAYOUT, 7, dir).unwrap(), clock)
}

/// A clock that starts some time after noon, and gains a step each time that it is read.
fn running(after_noon_ms: u64, step_ms: u64) -> impl Clock {
    let now = Cell::new(NOON_MS + after_noon_ms);
    move || now.replace(now.get() + step_ms)
}

fn time_and_sequence(id: Snowflake) -> (u64, u64) {
    (LAYOUT.timestamp_ms(id) - NOON_MS, LAYOUT.sequence(id))
}

fn state_file(dir: impl AsRef<Path>) -> PathBuf {
    dir.as_ref().join(STATE_NAME)
}

#[test]
fn a_small_step_back_is_ridden_out() {
    let dir = tempdir().unwrap();
    let now = Cell::new(0);
    let generator = start(&dir, || NOON_MS + now.get());
    let ids = [100, 100, 99, 100].map(|reading| {
        now.set(reading);
        time_and_sequence(generator.next_id().unwrap())
    });
    assert_eq!(ids, [(100, 0), (100, 1), (100, 2), (100, 3)]);
}

#[test]
fn a_step_back_of_over_two_seconds_is_an_error_until_the_clock_returns() {
    let dir = tempdir().unwrap();
    let now = Cell::new(0);
    let generator = start(&dir, || NOON_MS + now.get());
    let at = |reading| {
        now.set(reading);
        generator.next_id().map(time_and_sequence)
    };
    assert_eq!(at(5000).unwrap(), (5000, 0));
    assert_eq!(at(3000).unwrap(), (5000, 1));
    assert!(matches!(at(2999), Err(GeneratorError::ClockBehind { .. })));
    assert_eq!(at(5000).unwrap(), (5000, 2));
}

#[test]
fn a_stopped_clock_fails_the_4097th_request() {
    let dir = tempdir().unwrap();
    let now = Cell::new(0);
    let generator = start(&dir, || NOON_MS + now.get());
    for sequence in 0..4096 {
        assert_eq!(
            time_and_sequence(generator.next_id().unwrap()),
            (0, sequence)
        );
    }
    assert!(matches!(
        generator.next_id(),
        Err(GeneratorError::ClockStopped(_))
    ));
    now.set(1);
    assert_eq!(time_and_sequence(generator.next_id().unwrap()), (1, 0));
}

#[test]
fn try_next_id_gives_none_where_next_id_would_wait() {
    let dir = tempdir().unwrap();
    let now = Cell::new(0);
    let generator = start(&dir, || NOON_MS + now.get());
    let try_next = || generator.try_next_id().unwrap().map(time_and_sequence);
    // The mark is written by another thread, and no id comes before it is on the disk.
    assert_eq!(try_next(), None);
    assert_eq!(
        std::iter::repeat_with(try_next).flatten().next(),
        Some((0, 0))
    );
    assert_eq!(std::iter::from_fn(try_next).last(), Some((0, 4095)));
    now.set(1);
    assert_eq!(try_next(), Some((1, 0)));
}

#[test]
fn a_batch_waits_for_the_next_tick() {
    let dir = tempdir().unwrap();
    let readings = Cell::new(0);
    let generator = start(&dir, || NOON_MS + readings.replace(readings.get() + 1) / 10);
    let mut ids = vec![Snowflake::default(); 4097];
    generator.fill(&mut ids).unwrap();
    assert_eq!(time_and_sequence(ids[4095]), (0, 4095));
    assert_eq!(time_and_sequence(ids[4096]), (1, 0));
    assert!(readings.get() > 10);
}

#[test]
fn a_restart_on_an_earlier_clock_gives_a_larger_id() {
    let dir = tempdir().unwrap();
    let before = start(&dir, running(1000, 0)).next_id().unwrap();
    assert!(start(&dir, running(900, 10)).next_id().unwrap() > before);
}

#[test]
fn a_clean_exit_hands_back_the_time_that_it_did_not_use() {
    let dir = tempdir().unwrap();
    start(&dir, running(1000, 0)).next_id().unwrap();
    assert_eq!(fs::read_to_string(state_file(&dir)).unwrap(), VERSION_1);
    let next = start(&dir, running(1001, 0)).next_id().unwrap();
    assert_eq!(time_and_sequence(next), (1001, 0));
}

#[test]
fn a_generator_that_gave_no_id_leaves_the_mark_alone() {
    let dir = tempdir().unwrap();
    start(&dir, running(9000, 0)).next_id().unwrap();
    let state = fs::read(state_file(&dir)).unwrap();
    let refusal = start(&dir, running(0, 1)).next_id();
    assert!(matches!(refusal, Err(GeneratorError::ClockBehind { .. })));
    assert_eq!(fs::read(state_file(&dir)).unwrap(), state);
}

#[test]
fn a_layout_that_has_ended_leaves_the_mark_of_its_longer_twin_alone() {
    let dir = tempdir().unwrap();
    start(&dir, running(9000, 0)).next_id().unwrap();
    let state = fs::read(state_file(&dir)).unwrap();
    let ended = "epoch=2024-01-01,time=20,node=10,sequence=12";
    let lock = NodeLock::acquire(ended.parse().unwrap(), 7, &dir).unwrap();
    assert!(Generator::new(lock, running(9000, 0)).next_id().is_err());
    assert_eq!(fs::read(state_file(&dir)).unwrap(), state);
}

#[test]
fn a_new_generator_for_every_id_repeats_none() {
    let dir = tempdir().unwrap();
    let fresh = |_| start(&dir, running(0, 1)).next_id().unwrap();
    assert!((0..20).map(fresh).is_sorted_by(|a, b| a < b));
}

#[test]
fn a_node_has_one_generator_whatever_its_folder_and_its_layouts_name() {
    let text = private_layout();
    let dir = tempdir().unwrap();
    let other_dir = tempdir().unwrap();
    let layout = text.parse().unwrap();
    let twin = text.replace("time=41", "time=42");
    let _first = Generator::open(layout, 7, &dir).unwrap();
    let second = Generator::open(twin.parse().unwrap(), 7, &other_dir);
    insta::assert_snapshot!(second.unwrap_err(), @"node 7 is in use by another generator, which runs on this machine or shares the state folder");
    assert!(Generator::open(layout, 8, &dir).is_ok());
    assert!(Generator::open(private_layout().parse().unwrap(), 7, &dir).is_ok());
}

#[test]
#[cfg(unix)]
fn deleting_the_state_folder_does_not_free_the_node() {
    let layout = private_layout().parse().unwrap();
    let dir = tempdir().unwrap();
    let _first = Generator::open(layout, 7, &dir).unwrap();
    fs::remove_dir_all(&dir).unwrap();
    let second = Generator::open(layout, 7, &dir);
    assert!(matches!(second, Err(GeneratorError::Busy { node: 7, .. })));
}

#[test]
fn a_generator_from_another_folder_does_not_reuse_the_last_tick() {
    let layout = (private_layout() + ",tick=100").parse().unwrap();
    let mint = |_| {
        Generator::open(layout, 7, tempdir().unwrap())
            .unwrap()
            .next_id()
            .unwrap()
    };
    assert!((0..4).map(mint).is_sorted_by(|a, b| a < b));
}

#[test]
fn many_threads_share_one_generator() {
    let dir = tempdir().unwrap();
    let generator = start(&dir, snowflake::SystemClock);
    let mint = |batch_size| {
        let mut ids = vec![Snowflake::default(); 20_000];
        for batch in ids.chunks_mut(batch_size) {
            generator.fill(batch).unwrap();
        }
        ids.push(generator.next_id().unwrap());
        assert!(ids.is_sorted_by(|a, b| a < b));
        ids
    };
    let mut ids = thread::scope(|scope| {
        let sizes = [1, 1, 1, 1, 1, 1, 2, 3, 7, 64, 1000, 5000];
        let threads = sizes.map(|size| scope.spawn(move || mint(size)));
        threads.map(|thread| thread.join().unwrap()).concat()
    });
    ids.sort_unstable();
    assert!(ids.is_sorted_by(|a, b| a < b));
}

#[test]
fn a_version_1_state_file_is_obeyed() {
    let dir = tempdir().unwrap();
    fs::write(state_file(&dir), VERSION_1).unwrap();
    let (time, _) = time_and_sequence(start(&dir, running(990, 1)).next_id().unwrap());
    assert!(time > 1000);
}

#[test]
fn any_damage_to_the_state_file_is_an_error_and_the_file_is_kept() {
    let dir = tempdir().unwrap();
    let cut_short = (0..VERSION_1.len()).map(|length| VERSION_1.as_bytes()[..length].to_vec());
    let flipped = (0..VERSION_1.len()).map(|at| {
        let mut bytes = VERSION_1.as_bytes().to_vec();
        bytes[at] ^= 1;
        bytes
    });
    let others = [vec![0; VERSION_1.len()], VERSION_1.repeat(2).into_bytes()];
    for damaged in cut_short.chain(flipped).chain(others) {
        fs::write(state_file(&dir), &damaged).unwrap();
        let opened = NodeLock::acquire(LAYOUT, 7, &dir);
        assert!(
            matches!(opened, Err(GeneratorError::Damaged(_))),
            "{opened:?}"
        );
        assert_eq!(fs::read(state_file(&dir)).unwrap(), damaged);
    }
}

#[test]
fn another_nodes_state_file_is_refused() {
    let dir = tempdir().unwrap();
    fs::write(
        dir.path().join(STATE_NAME.replace("node7", "node8")),
        VERSION_1,
    )
    .unwrap();
    assert!(matches!(
        NodeLock::acquire(LAYOUT, 8, &dir),
        Err(GeneratorError::Damaged(_))
    ));
}

#[test]
fn a_newer_state_file_is_refused() {
    let dir = tempdir().unwrap();
    fs::write(state_file(&dir), "snowflake-state 2\nanything").unwrap();
    let opened = NodeLock::acquire(LAYOUT, 7, &dir);
    assert!(matches!(
        opened,
        Err(GeneratorError::NewerVersion { version: 2, .. })
    ));
}

#[test]
fn a_state_file_that_cannot_be_written_is_an_error() {
    let dir = tempdir().unwrap();
    fs::create_dir(state_file(&dir)).unwrap();
    assert!(matches!(
        NodeLock::acquire(LAYOUT, 7, &dir),
        Err(GeneratorError::Io { .. })
    ));
}

#[test]
fn a_node_or_clock_outside_the_layout_is_an_error() {
    let dir = tempdir().unwrap();
    assert!(matches!(
        NodeLock::acquire(LAYOUT, 1024, &dir),
        Err(GeneratorError::Range(_))
    ));
    for reading in [LAYOUT.epoch_ms() - 1, LAYOUT.last_ms() + 1] {
        let refusal = start(&dir, || reading).next_id();
        assert!(matches!(refusal, Err(GeneratorError::Range(_))));
    }
}

#[test]
fn the_end_of_a_full_64_bit_layout_does_not_wrap() {
    let dir = tempdir().unwrap();
    let layout = Layout::MASTODON;
    let now = Cell::new(layout.last_ms() - 1);
    let generator = Generator::new(NodeLock::acquire(layout, 0, &dir).unwrap(), || now.get());
    let mut ids = vec![Snowflake::default(); 1 << 16];
    generator.fill(&mut ids).unwrap();
    assert_eq!(ids.last().unwrap().get(), u64::MAX - (1 << 16));
    now.set(layout.last_ms());
    assert!(matches!(
        generator.next_id(),
        Err(GeneratorError::LayoutEnded(_))
    ));
}
