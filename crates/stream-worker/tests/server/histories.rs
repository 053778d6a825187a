//! Random histories of crashes, bad entries and outages, with batches of random sizes.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use redis::{Connection, RedisError, RedisResult};
use stream_worker::{Entry, EntryId, Event, Failure, Handler, Server, Worker};

use crate::{send, start};

const JOBS: usize = 150;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    Bad,
    Crash,
}

/// A job that fails with each of its faults in turn, and then succeeds.
#[derive(Debug, Default)]
struct Job {
    faults: Vec<Fault>,
    failures: usize,
    has_succeeded: bool,
    /// Whether the job has been pending, and unfinished, when another job crashed.
    was_bystander: bool,
}

/// The jobs, which outlive each worker. The entry `1-0` is the first of them.
struct World {
    jobs: Vec<Job>,
    random: Xoshiro256PlusPlus,
}

struct Runner<'a> {
    world: &'a mut World,
    stop: &'a AtomicBool,
}

fn index_of(ms: u64) -> usize {
    usize::try_from(ms).unwrap() - 1
}

impl Handler for Runner<'_> {
    type Error = RedisError;

    fn handle(&mut self, _: &mut Server, entry: &Entry) -> Result<(), Failure<RedisError>> {
        if self.world.random.next_u32().is_multiple_of(20) {
            return Err(Failure::Other(std::io::Error::other("outage").into()));
        }
        let job = &mut self.world.jobs[index_of(entry.id.ms)];
        let Some(&fault) = job.faults.get(job.failures) else {
            job.has_succeeded = true;
            return Ok(());
        };
        job.failures += 1;
        match fault {
            Fault::Bad => Err(Failure::BadEntry("bad".to_owned())),
            // Unlike `panic!`, this prints nothing.
            Fault::Crash => resume_unwind(Box::new(())),
        }
    }

    fn notice(&mut self, _: &mut Server, event: Event) -> RedisResult<()> {
        self.stop.store(event == Event::Idle, Ordering::Relaxed);
        Ok(())
    }
}

/// Gives each job from no fault to two more than `tries`.
fn make_world(seed: u64, tries: usize) -> World {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut jobs = Vec::new();
    for _ in 0..JOBS {
        let mut job = Job::default();
        for _ in 0..random.next_u32() as usize % (tries + 3) {
            let kinds = [Fault::Bad, Fault::Crash];
            job.faults.push(kinds[random.next_u32() as usize % 2]);
        }
        jobs.push(job);
    }
    World { jobs, random }
}

/// Starts one worker after another, until one of them stops cleanly and leaves nothing pending.
fn run_workers(server: &mut Connection, stream: &str, world: &mut World, tries: usize) {
    loop {
        let batch_size = 1 + world.random.next_u64() % 20;
        let stop = &AtomicBool::new(false);
        let mut worker = Worker::new(stream, "g", "worker", Runner { world, stop });
        worker.batch_size = batch_size.try_into().unwrap();
        worker.claim_after = Duration::ZERO;
        worker.max_deliveries = tries as u64;
        let outcome = catch_unwind(AssertUnwindSafe(|| worker.run(server, stop)));

        let pending: Vec<(EntryId, String, u64, u64)> =
            send(server, &format!("XPENDING {stream} g - + {JOBS}"));
        match outcome {
            Ok(Ok(())) if pending.is_empty() => return,
            Ok(Ok(())) => {}
            Ok(Err(error)) => assert_eq!(error.to_string(), "outage"),
            Err(_crash) => {
                for (id, ..) in pending {
                    let job = &mut world.jobs[index_of(id.ms)];
                    job.was_bystander |= job.failures == 0 && !job.has_succeeded;
                }
            }
        }
    }
}

fn check_history(server: &mut Connection, seed: u64, tries: usize) {
    let stream = format!("s{seed}");
    for ms in 1..=JOBS {
        send::<()>(server, &format!("XADD {stream} {ms}-0 job {ms}"));
    }
    let mut world = make_world(seed, tries);
    run_workers(server, &stream, &mut world, tries);

    let letters: Vec<Entry> = send(server, &format!("XRANGE {stream}:g:dead - +"));
    let mut dead = BTreeSet::new();
    for letter in letters {
        let ms = str::from_utf8(&letter.fields[0].1).unwrap();
        assert!(dead.insert(index_of(ms.parse().unwrap())));
    }
    for (index, job) in world.jobs.iter().enumerate() {
        let context = format!("seed {seed}, {tries} tries, job {index}: {job:?}");
        assert_ne!(job.has_succeeded, dead.contains(&index), "{context}");
        // Only a job's own crash, on its first run, can earn it one more run.
        let most = tries + usize::from(job.faults.first() == Some(&Fault::Crash));
        assert!(job.failures <= most, "{context}");
        assert!(job.has_succeeded || job.failures >= tries, "{context}");
    }
    let bystanders = world.jobs.iter().filter(|job| job.was_bystander);
    assert!(bystanders.count() > JOBS / 4, "the test proved little");
}

#[test]
#[ignore = "needs a server"]
fn a_job_is_set_aside_only_after_failing_all_of_its_own_tries() {
    let (private, _) = start();
    thread::scope(|scope| {
        for (seed, tries) in (0..).zip([1, 1, 2, 2, 3, 3, 5, 5]) {
            let mut server = private.address().connect().unwrap();
            scope.spawn(move || check_history(&mut server, seed, tries));
        }
    });
}
