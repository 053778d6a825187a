//! On a cluster and through Sentinel: with the redis crate's own connections, and as a program.

use lesson_server::{PrivateServer, SentinelSet, test_server};
use redis::cluster::ClusterClient;
use redis::sentinel::{SentinelClient, SentinelServerType};
use redis::{ConnectionLike, RedisResult};
use stream_worker::Producer;

use crate::worker::{eager, run_until_idle};
use crate::{Running, assert_each_charged_once, count, run, send, wait_until};

fn url(server: &PrivateServer) -> String {
    format!("redis://127.0.0.1:{}", server.port().unwrap())
}

fn tell<T: redis::FromRedisValue>(server: &PrivateServer, command: &str) -> T {
    send(&mut server.address().connect().unwrap(), command)
}

/// Two nodes. The first has only the slot of the key `fines`, which is returned too.
fn cluster() -> ([PrivateServer; 2], u16) {
    let node = test_server()
        .setting("cluster-allow-replica-migration", "no")
        .cluster();
    let nodes = [(); 2].map(|()| node.start().unwrap());
    let slot: u16 = tell(&nodes[0], "CLUSTER KEYSLOT fines");
    tell::<()>(&nodes[0], &format!("CLUSTER ADDSLOTS {slot}"));
    let others = format!("0 {} {} 16383", slot - 1, slot + 1);
    tell::<()>(&nodes[1], &format!("CLUSTER ADDSLOTSRANGE {others}"));
    for (epoch, node) in (1..).zip(&nodes) {
        tell::<()>(node, &format!("CLUSTER SET-CONFIG-EPOCH {epoch}"));
    }
    let (port, bus) = (nodes[1].port().unwrap(), nodes[1].bus_port().unwrap());
    tell::<()>(&nodes[0], &format!("CLUSTER MEET 127.0.0.1 {port} {bus}"));
    for node in &nodes {
        wait_until(|| tell::<String>(node, "CLUSTER INFO").contains("cluster_state:ok"));
    }
    (nodes, slot)
}

/// Makes the worker send each of its commands.
fn assert_works_on<C: ConnectionLike>(key: &str, mut connect: impl FnMut() -> RedisResult<C>) {
    let mut producer = Producer::new(&mut connect, key);
    let [done, poison, outage] =
        ["fine", "poison", "outage"].map(|job| producer.add(&[("job", job)]).unwrap());
    let mut server = connect().unwrap();
    let mut worker = eager(key);
    worker.max_deliveries = 2;
    let lines = run_until_idle(&mut worker, &mut server);
    let expected = format!("{done} {poison} {poison} aside:{poison} {outage} stopped");
    assert_eq!(lines, expected);

    send::<()>(&mut server, &format!("XDEL {key} {outage}"));
    assert_eq!(
        run_until_idle(&mut worker, &mut server),
        format!("trimmed:{outage}")
    );
    assert_eq!(count(&mut server, &format!("XLEN {key}:g:dead")), 1);
}

#[test]
#[ignore = "needs a server"]
fn the_library_takes_a_cluster_connection() {
    let (nodes, _) = cluster();
    let client = ClusterClient::new([url(&nodes[1])]).unwrap();
    // The stream and its dead letters are on different nodes.
    assert_works_on("fines", || client.get_connection());
}

#[test]
#[ignore = "needs a server"]
fn the_library_takes_a_connection_from_sentinel() {
    let set = SentinelSet::start(test_server()).unwrap();
    let (sentinels, primary) = (vec![url(&set.sentinel)], SentinelServerType::Master);
    let mut client = SentinelClient::build(sentinels, String::from("main"), None, primary).unwrap();
    assert_works_on("s", || client.get_connection());
}

#[test]
#[ignore = "needs a server"]
fn the_program_follows_its_stream_to_another_node() {
    let ([from, to], slot) = cluster();
    let _worker = Running::start(&url(&to), "work --claim-after 1s");
    run(&url(&to), "produce --count 100");
    wait_until(|| tell::<u64>(&from, "HLEN {fines}:charged") == 100);

    let [from_id, to_id] = [&from, &to].map(|node| tell::<String>(node, "CLUSTER MYID"));
    tell::<()>(&to, &format!("CLUSTER SETSLOT {slot} IMPORTING {from_id}"));
    tell::<()>(&from, &format!("CLUSTER SETSLOT {slot} MIGRATING {to_id}"));
    let keys = "fines {fines}:charged {fines}:balances";
    // The two spaces stand for an empty argument.
    tell::<()>(
        &from,
        &format!(
            "MIGRATE 127.0.0.1 {}  0 60000 KEYS {keys}",
            to.port().unwrap()
        ),
    );
    let _producer = Running::start(&url(&from), "produce --count 100");
    for node in [&to, &from] {
        tell::<()>(node, &format!("CLUSTER SETSLOT {slot} NODE {to_id}"));
    }

    wait_until(|| tell::<u64>(&to, "HLEN {fines}:charged") == 200);
    assert_each_charged_once(&mut to.address().connect().unwrap(), "{fines}");
}

/// Both commands run through the failover, and all that the new primary holds is charged once.
fn assert_both_follow(fail_over: impl FnOnce(&mut SentinelSet)) {
    let mut set = SentinelSet::start(test_server()).unwrap();
    let worker = Running::start(&set.url(), "work --claim-after 1s");
    let producer = Running::start(&set.url(), "produce --count 100,000,000");
    wait_until(|| tell::<u64>(&set.replica, "HLEN fines:charged") > 0);

    fail_over(&mut set);
    let mut server = set.primary.address().connect().unwrap();
    for command in ["XLEN fines", "HLEN fines:charged"] {
        let before = count(&mut server, command);
        wait_until(|| count(&mut server, command) > before + 100);
    }
    drop((producer, worker));
    run(&set.url(), "work --claim-after 1s --until-done");
    assert_each_charged_once(&mut server, "fines");
}

#[test]
#[ignore = "needs a server"]
fn the_program_follows_a_planned_failover() {
    assert_both_follow(|set| set.failover().unwrap());
}

#[test]
#[ignore = "needs a server"]
fn both_commands_wait_if_they_start_during_a_failover() {
    let mut set = SentinelSet::start(test_server()).unwrap();
    // A new primary that has never heard of a lease would wait for half a minute before its first.
    run(&set.url(), "produce");
    wait_until(|| tell::<u64>(&set.replica, "XLEN fines") == 1);
    let sentinel_info = || set.sentinel.tell::<String>("INFO").unwrap();
    wait_until(|| sentinel_info().contains("slaves=1"));
    set.primary.stop();

    let mut worker = Running::start(&set.url(), "work");
    let mut producer = Running::start(&set.url(), "produce --count 3");
    let sooner = "SENTINEL SET main down-after-milliseconds 2000";
    set.sentinel.tell::<()>(sooner).unwrap();
    set.await_failover().unwrap();

    assert!(producer.0.wait().unwrap().success());
    assert_eq!(worker.0.try_wait().unwrap(), None);
    wait_until(|| tell::<u64>(&set.primary, "HLEN fines:charged") == 4);
}

#[cfg(unix)]
#[test]
#[ignore = "needs a server"]
fn the_program_leaves_a_frozen_primary() {
    assert_both_follow(|set| {
        crate::signal("STOP", set.primary.pid());
        set.failover().unwrap();
    });
}
