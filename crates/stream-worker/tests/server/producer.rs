//! The producer, as a library and as `produce`.

use std::thread::sleep;
use std::time::Duration;

use lesson_server::test_server;
use stream_worker::{Entry, Fine, Producer};

use crate::{Running, count, failure, send, start, wait_until};

#[test]
#[ignore = "needs a server"]
fn a_broken_connection_is_replaced() {
    let (private, mut server) = start();
    let client = redis::Client::open(private.url()).unwrap();
    let mut producer = Producer::new(|| client.get_connection(), "s");
    producer.add(&[("job", 1)]).unwrap();
    assert_eq!(send::<u64>(&mut server, "CLIENT KILL TYPE normal"), 1);
    producer.add(&[("job", 2)]).unwrap();
    assert_eq!(send::<u64>(&mut server, "XLEN s"), 2);
}

#[test]
#[ignore = "needs a server"]
fn a_fine_that_is_added_twice_is_charged_once() {
    let (private, mut server) = start();
    let client = redis::Client::open(private.url()).unwrap();
    let mut producer = Producer::new(|| client.get_connection(), "s");
    let fine = Fine {
        id: "55264149504028672".parse().unwrap(),
        reader: 7,
        cents: 150,
    };
    let ids = [(); 2].map(|()| producer.add(&fine.fields()).unwrap());
    assert_ne!(ids[0], ids[1]);

    let entries: Vec<Entry> = send(&mut server, "XRANGE s - +");
    let charge = |entry| Fine::try_from(entry).unwrap().charge(&mut server, "s");
    let charged: Result<Vec<bool>, _> = entries.iter().map(charge).collect();
    assert_eq!(charged.unwrap(), [true, false]);
    assert_eq!(send::<u64>(&mut server, "HGET s:balances 7"), 150);
}

#[test]
#[ignore = "needs a server"]
fn produce_waits_while_the_server_restarts_and_loads() {
    // Each key takes 2 ms to load, and the server answers `LOADING` in between.
    let slow = test_server().setting("key-load-delay", 2_000);
    let slow = slow.setting("loading-process-events-interval-bytes", 1_024);
    let mut private = slow.start().unwrap();
    let mut server = private.address().connect().unwrap();
    for key in 0..500 {
        send::<()>(&mut server, &format!("SET {key} {key:x>20}"));
    }
    let _producer = Running::start(&private.url(), "produce --count 100,000,000");
    wait_until(|| count(&mut server, "XLEN fines") > 0);

    private.save_and_restart().unwrap();
    let mut server = private.address().connect().unwrap();
    let loaded = count(&mut server, "XLEN fines");
    wait_until(|| count(&mut server, "XLEN fines") > loaded + 100);
    let errors: String = send(&mut server, "INFO errorstats");
    assert!(errors.contains("errorstat_LOADING"), "{errors}");
}

#[test]
#[ignore = "needs a server"]
fn produce_outwaits_a_server_that_answers_but_leases_nothing_yet() {
    let (private, mut server) = start();
    let mut producer = Running::start(&private.url(), "produce");
    wait_until(|| count(&mut server, "DBSIZE") > 0);
    // Like a restart, each flush stops all leases for three seconds. Together, the flushes outlast
    // the five seconds for which a generator waits.
    for _ in 0..12 {
        send::<()>(&mut server, "FLUSHALL");
        sleep(Duration::from_millis(500));
    }
    assert!(producer.0.wait().unwrap().success());
}

#[test]
#[ignore = "needs a server"]
fn produce_says_how_many_it_added_before_it_was_refused() {
    let (private, mut server) = start();
    let limit = private.address().pipe().unwrap().info("memory").unwrap();
    let limit = limit.number("used_memory").unwrap() + 500_000;
    send::<()>(&mut server, &format!("CONFIG SET maxmemory {limit}"));

    let error = failure(&private.url(), "produce --count 1,000,000").replace(',', "");
    let added = count(&mut server, "XLEN fines");
    assert!(added > 0 && error.contains("OOM"), "{error}");
    assert!(
        error.contains(&format!("after adding {added} to fines")),
        "{error}"
    );
}

#[test]
#[ignore = "needs a server"]
fn produce_says_that_its_lease_needs_the_info_command() {
    let (private, mut server) = start();
    send::<()>(&mut server, "ACL SETUSER default -info");
    let error = failure(&private.url(), "produce");
    assert!(error.contains("+info"), "{error}");
}
