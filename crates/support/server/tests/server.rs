//! Logins, TLS and restarts, on the server that `STREAM_SERVER` names.
#![cfg(unix)]

use std::net::TcpListener;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use insta::assert_snapshot;
use lesson_server::{
    Address, Cluster, PrivateServer, SentinelSet, ServerBuilder, ServerError, TestCertificates,
    test_server,
};
use redis::{Commands, cmd};

/// Who the server takes us for, or why we could not connect.
fn whoami(address: &Address) -> String {
    let user = address.pipe();
    match user.and_then(|mut pipe| pipe.query(cmd("ACL").arg("WHOAMI"))) {
        Ok(user) => user,
        Err(ServerError::Connect { reason, .. } | ServerError::Rejected { reason, .. }) => reason,
        Err(error) => error.to_string(),
    }
}

#[test]
#[ignore = "needs a server"]
fn a_login_is_the_users_own_or_fails() {
    let server = test_server()
        .setting("user", "me on >a+b >c&d >e%41f +@all")
        .setting("user", "open on nopass +@all")
        .setting("user", "reader on nopass ~* +@read")
        .start()
        .unwrap();
    let with = |query| {
        format!("{}{query}", server.url())
            .parse::<Address>()
            .unwrap()
    };

    assert_eq!(whoami(&with("?user=me&pass=a+b")), "me");
    assert_eq!(whoami(&with("?user=me&pass=c%26d&db=3")), "me");
    assert_eq!(whoami(&with("?user=me").or_password("e%41f")), "me");
    assert_eq!(whoami(&with("?user=open")), "open");
    assert_eq!(whoami(&with("").or_password("not needed")), "default");
    assert!(whoami(&with("?user=nobody")).starts_with("WRONGPASS"));
    assert_snapshot!(whoami(&with("?user=me&pass=e%41f")), @"WRONGPASS: it refused the user or the password. Put the password in REDISCLI_AUTH, or in the URL with any % as %25");
    assert_snapshot!(whoami(&with("?db=99")), @"ERR: it refused the database number");
    assert_snapshot!(whoami(&with("?user=reader&db=2")), @"NOPERM: the user needs +select to use database 2");

    let locked = test_server().setting("requirepass", "x").start().unwrap();
    assert_snapshot!(whoami(locked.address()), @"the server refused a command: NOAUTH Authentication required. Put the password in REDISCLI_AUTH.");
}

#[test]
#[ignore = "needs a server"]
fn a_key_pattern_is_advised_only_to_a_user_who_lacks_one() {
    let user = "default on nopass +@all -keys";
    let server = test_server().setting("user", user).start().unwrap();
    let refusal = |command| server.tell::<()>(command).unwrap_err().to_string();

    assert!(refusal("XLEN loans").ends_with("such as ~* for every key."));
    assert!(refusal("KEYS *").ends_with("the 'keys' command"));
    server.tell::<()>("ACL SETUSER default ~*").unwrap();
    assert_eq!(server.tell::<u64>("XLEN loans").unwrap(), 0);
}

#[test]
#[ignore = "needs a server"]
fn tls_needs_the_right_authority_and_any_certificate_that_is_asked_for() {
    let [ours, other] = [(); 2].map(|()| TestCertificates::generate().unwrap());
    let server = test_server().tls(&ours).start().unwrap();
    let port = server.port().unwrap();
    let url: Address = format!("rediss://localhost:{port}").parse().unwrap();
    let url = url.with_timeout(Duration::MAX);
    let (cert, key) = (ours.cert(), ours.key());
    let with = |ca: std::path::PathBuf, client| url.with_tls(Some(&ca), client);

    let trusting = with(ours.ca(), None).unwrap();
    assert_eq!(whoami(&trusting), "default");
    assert_eq!(whoami(&trusting.with_host("127.0.0.1", port)), "default");
    assert_snapshot!(whoami(&with(other.ca(), None).unwrap()), @"invalid peer certificate: BadSignature");
    assert!(matches!(with(ours.key(), None), Err(ServerError::Tls(_))));

    let ask = cmd("CONFIG")
        .arg(&["SET", "tls-auth-clients", "yes"])
        .take();
    server.address().pipe().unwrap().query::<()>(&ask).unwrap();
    assert!(trusting.connect().is_err());
    let proven = with(ours.ca(), Some((&cert, &key)));
    assert_eq!(whoami(&proven.unwrap()), "default");
}

#[test]
#[ignore = "needs a server"]
fn a_restart_keeps_the_address_and_only_what_was_saved() {
    let mut server = test_server().cluster().start().unwrap();
    let port = server.port().unwrap();
    server.restart().unwrap();
    assert_eq!(
        whoami(&server.address().with_host("127.0.0.1", port)),
        "default"
    );

    let mut server = test_server().start().unwrap();
    let address = server.address().clone();
    let () = address.connect().unwrap().set("loans", 3).unwrap();
    server.save_and_restart().unwrap();
    assert_eq!(address.connect().unwrap().get("loans"), Ok(3));
    server.restart_empty().unwrap();
    assert_eq!(address.connect().unwrap().exists("loans"), Ok(false));

    server.stop();
    assert!(address.connect().is_err());
    std::fs::write(server.folder().join("dump.rdb"), "not a dump").unwrap();
    assert!(matches!(server.restart(), Err(ServerError::Start { .. })));
}

#[test]
#[ignore = "needs a server"]
fn a_refusal_is_a_value_only_for_the_one_who_asks_for_it() {
    let server = test_server().start().unwrap();
    let mut pipe = server.address().pipe().unwrap();
    let wrong = cmd("XPENDING").arg(&["loans", "search"]).take();
    let reply = pipe.try_query::<()>(&wrong).unwrap();
    assert_eq!(reply.unwrap_err().code, "NOGROUP");

    pipe.queue(&wrong).unwrap();
    let passed_over = pipe.try_query::<()>(&cmd("PING"));
    assert!(matches!(passed_over, Err(ServerError::Refused(_))));
    assert_eq!(pipe.query::<u64>(cmd("ECHO").arg(7)).unwrap(), 7);
}

#[test]
#[ignore = "needs a server"]
fn silence_is_reported_with_the_time_out() {
    let server = test_server().start().unwrap();
    let pause = cmd("CLIENT").arg(&["PAUSE", "60000"]).take();
    server
        .address()
        .pipe()
        .unwrap()
        .query::<()>(&pause)
        .unwrap();
    let hasty = server.address().with_timeout(Duration::from_millis(500));
    assert_snapshot!(whoami(&hasty), @"no answer within 0.5 s");
    assert_snapshot!(whoami(&hasty.or_password("any")), @"no answer within 0.5 s");
}

fn run<T: redis::FromRedisValue>(server: &PrivateServer, command: &str) -> T {
    let mut pipe = server.address().pipe().unwrap();
    let words: Vec<&str> = command.split(' ').collect();
    pipe.query(cmd(words[0]).arg(&words[1..])).unwrap()
}

/// After `-STOP`, the server is frozen: connections succeed, and nothing answers.
fn signal(server: &PrivateServer, name: &str) {
    let pid = server.pid().to_string();
    let status = Command::new("kill").args([name, &pid]).status();
    assert!(status.unwrap().success());
}

fn wait_until(mut has_happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !has_happened() {
        assert!(start.elapsed() < Duration::from_secs(120));
        thread::sleep(Duration::from_millis(20));
    }
}

#[test]
#[ignore = "needs a server"]
fn a_sentinel_url_leads_to_the_present_primary() {
    let server = test_server().setting("user", "reader on >pw ~* +@read +select");
    let mut set = SentinelSet::start(server).unwrap();
    let mut dead = test_server().tcp().start().unwrap();
    dead.stop();
    let logged_in = format!("://reader:pw@127.0.0.1:{},", dead.port().unwrap());
    let url = set.url().replace("://", &logged_in) + "/3";
    let address = url.parse::<Address>().unwrap().with_timeout(Duration::MAX);

    let mut before = Cluster::connect(&address).unwrap();
    assert!(!before.is_outdated());
    set.failover().unwrap();
    assert!(before.is_outdated());
    let primary = format!("127.0.0.1:{}", set.primary.port().unwrap());
    assert_eq!(address.pipe().unwrap().address().to_string(), primary);

    let at = |url: String| whoami(&url.parse::<Address>().unwrap().with_timeout(Duration::MAX));
    assert!(at(url.replace(":pw@", ":wrong@")).starts_with("WRONGPASS"));
    let sentinel = format!("127.0.0.1:{}", set.sentinel.port().unwrap());
    assert_snapshot!(at(format!("redis://{sentinel}")).replace(&sentinel, "HOST:PORT"), @"it is a Sentinel, so write redis+sentinel://HOST:PORT/SERVICE; SENTINEL MASTERS lists the services");
    assert_snapshot!(at(set.url() + "x"), @"it knows no such service; SENTINEL MASTERS lists them");
    assert_snapshot!(at(format!("redis+sentinel://{primary}/main")), @"it is not a Sentinel, so write redis://HOST:PORT");

    set.sentinel
        .tell::<()>("ACL SETUSER default resetpass >locked")
        .unwrap();
    assert_eq!(at(set.url().replace("://", "://:locked@")), "default");
}

#[test]
#[ignore = "needs a server"]
fn a_frozen_primary_is_given_up_and_its_successor_found() {
    let mut set = SentinelSet::start(test_server()).unwrap();
    wait_until(|| {
        set.sentinel
            .tell::<String>("INFO")
            .unwrap()
            .contains("slaves=1")
    });
    signal(&set.primary, "-STOP");
    let hasty = set.address().with_timeout(Duration::from_millis(200));
    assert!(hasty.pipe().unwrap_err().is_transient());

    set.sentinel
        .tell::<()>("SENTINEL SET main down-after-milliseconds 2000")
        .unwrap();
    set.await_failover().unwrap();
    assert_eq!(whoami(&set.address()), "default");
}

/// A port that behaves as a frozen server does: connections succeed, and nothing answers.
struct SilentPort(TcpListener);

impl SilentPort {
    fn open() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    fn port(&self) -> u16 {
        self.0.local_addr().unwrap().port()
    }

    /// How many connections were made since the last call.
    fn new_connections(&self) -> usize {
        self.0.incoming().map_while(Result::ok).count()
    }
}

/// A Sentinel that takes whatever is on `port` for the primary `main`.
fn sentinel_for(port: u16) -> PrivateServer {
    let monitor = format!("main 127.0.0.1 {port} 2");
    let sentinel = test_server().tcp().setting("sentinel monitor", monitor);
    sentinel.start().unwrap()
}

fn through_sentinels(ports: &[u16]) -> Address {
    let hosts: Vec<String> = ports
        .iter()
        .map(|port| format!("127.0.0.1:{port}"))
        .collect();
    let url = format!("redis+sentinel://{}/main", hosts.join(","));
    url.parse().unwrap()
}

#[test]
#[ignore = "needs a server"]
fn a_silent_sentinel_is_passed_over_and_not_asked_again() {
    let primary = test_server().tcp().start().unwrap();
    let sentinel = sentinel_for(primary.port().unwrap());
    let silent = SilentPort::open();
    let address = through_sentinels(&[silent.port(), sentinel.port().unwrap()]);

    // If the silent Sentinel were given the address's own time-out, this would never return.
    let mut cluster = Cluster::connect(&address.with_timeout(Duration::MAX)).unwrap();
    assert_eq!(silent.new_connections(), 1);

    assert!(!cluster.is_outdated());
    Cluster::connect(cluster.address()).unwrap();
    assert_eq!(silent.new_connections(), 0);
    assert_eq!(cluster.address().to_string(), address.to_string());
}

#[test]
#[ignore = "needs a server"]
fn a_slow_sentinel_is_waited_for_if_no_other_answers() {
    let primary = test_server().tcp().start().unwrap();
    let sentinel = sentinel_for(primary.port().unwrap());
    let address = through_sentinels(&[sentinel.port().unwrap()]);
    signal(&sentinel, "-STOP");
    let connecting = thread::spawn(move || whoami(&address.with_timeout(Duration::MAX)));
    thread::sleep(Duration::from_secs(1));
    signal(&sentinel, "-CONT");
    assert_eq!(connecting.join().unwrap(), "default");
}

#[test]
#[ignore = "needs a server"]
fn a_sentinel_that_names_a_former_primary_is_passed_over() {
    let primary = test_server().tcp().start().unwrap();
    let demoted = test_server().replica_of(&primary).start().unwrap();
    let outdated = sentinel_for(demoted.port().unwrap());
    let current = sentinel_for(primary.port().unwrap());

    let address = through_sentinels(&[outdated.port().unwrap(), current.port().unwrap()]);
    let mut pipe = address.with_timeout(Duration::MAX).pipe().unwrap();
    let replication = pipe.info("replication").unwrap();
    assert_eq!(replication.text("role").unwrap(), "master");
}

#[test]
#[ignore = "needs a server"]
fn a_frozen_primary_costs_one_time_out_however_many_sentinels_name_it() {
    let primary = test_server().tcp().start().unwrap();
    let sentinels = [(); 3].map(|()| sentinel_for(primary.port().unwrap()));
    let address = through_sentinels(&sentinels.each_ref().map(|one| one.port().unwrap()));
    let mut cluster = Cluster::connect(&address.with_timeout(Duration::MAX)).unwrap();

    // Each login is one `AUTH`, which the Sentinels' own connections never send.
    let hasty = address
        .or_password("any")
        .with_timeout(Duration::from_secs(2));
    let mut observer = primary.address().pipe().unwrap();
    signal(&primary, "-STOP");
    assert!(!cluster.is_outdated(), "this must not wait for the primary");
    assert!(hasty.pipe().unwrap_err().is_transient());

    signal(&primary, "-CONT");
    let mut logins = None;
    wait_until(|| {
        logins = observer.info("commandstats").unwrap().text("cmdstat_auth");
        logins.is_some()
    });
    assert!(logins.unwrap().starts_with("calls=1,"));
}

#[test]
#[ignore = "needs a server"]
fn a_failover_is_waited_for_but_a_mistake_is_not() {
    let mut set = SentinelSet::start(test_server()).unwrap();
    let wait_at = |url: String| url.parse::<Address>().unwrap().wait_for_primary();
    let wrong_login = wait_at(set.url().replace("://", "://nobody:wrong@"));
    assert!(matches!(wrong_login, Err(ServerError::Rejected { .. })));
    let wrong_service = wait_at(set.url() + "x");
    assert!(matches!(wrong_service, Err(ServerError::Rejected { .. })));

    wait_until(|| {
        set.sentinel
            .tell::<String>("INFO")
            .unwrap()
            .contains("slaves=1")
    });
    set.primary.stop();
    let dead_port = set.primary.port().unwrap();
    let no_sentinel = through_sentinels(&[dead_port]).wait_for_primary();
    assert!(matches!(no_sentinel, Err(ServerError::Connect { .. })));

    let mut address = set.address();
    assert!(matches!(address.pipe(), Err(ServerError::NoPrimary(_))));
    let sooner = "SENTINEL SET main down-after-milliseconds 2000";
    set.sentinel.tell::<()>(sooner).unwrap();
    address.wait_for_primary().unwrap();
    assert_eq!(whoami(&address), "default");
}

#[test]
#[ignore = "needs a server"]
fn the_redis_crates_own_client_gives_its_login_and_database() {
    let server = test_server().setting("user", "me on >secret ~* +@all");
    let server = server.start().unwrap();
    let client = redis::Client::open(server.url() + "?user=me&pass=secret&db=2").unwrap();
    let () = client.get_connection().unwrap().set("loans", 3).unwrap();

    let mut cluster = Cluster::try_from(&client).unwrap();
    let loans: u64 = cluster.query(b"loans", cmd("GET").arg("loans")).unwrap();
    assert_eq!(loans, 3);
    assert_eq!(whoami(&Address::from(client.get_connection_info())), "me");
}

/// Two primaries. Key `b` falls on the first, and key `a` on the second.
fn cluster_of(server: ServerBuilder) -> [PrivateServer; 2] {
    let server = server.cluster();
    let nodes = [(); 2].map(|()| server.start().unwrap());
    run::<()>(&nodes[0], "CLUSTER ADDSLOTSRANGE 0 8191");
    run::<()>(&nodes[1], "CLUSTER ADDSLOTSRANGE 8192 16383");
    let (port, bus) = (nodes[1].port().unwrap(), nodes[1].bus_port().unwrap());
    run::<()>(&nodes[0], &format!("CLUSTER MEET 127.0.0.1 {port} {bus}"));
    for (node, key) in nodes.iter().zip(["b", "a"]) {
        wait_until(|| run::<String>(node, "CLUSTER INFO").contains("cluster_state:ok"));
        run::<()>(node, &format!("XADD {key} * f v"));
    }
    nodes
}

#[test]
#[ignore = "needs a server"]
fn a_cluster_is_reached_after_the_node_that_was_given_has_died() {
    let server = test_server().setting("cluster-require-full-coverage", "no");
    let mut nodes = cluster_of(server.setting("cluster-allow-reads-when-down", "yes"));
    let address = nodes[0].address().clone();
    let before = Cluster::connect(&address).unwrap();
    nodes[0].stop();
    let mut cluster = Cluster::connect(before.address()).unwrap();
    assert_eq!(cluster.query::<u64>(b"a", cmd("XLEN").arg("a")).unwrap(), 1);
}

#[test]
#[ignore = "needs a server"]
fn a_cluster_whose_certificates_hold_only_a_name_is_reached_by_that_name() {
    let certificates = TestCertificates::generate().unwrap();
    let nodes = cluster_of(test_server().tls(&certificates));
    let url = format!("rediss://localhost:{}", nodes[0].port().unwrap());
    let address = url
        .parse::<Address>()
        .unwrap()
        .with_tls(Some(&certificates.ca()), None)
        .unwrap();
    let mut cluster = Cluster::connect(&address.with_timeout(Duration::MAX)).unwrap();
    assert_eq!(cluster.query::<u64>(b"a", cmd("XLEN").arg("a")).unwrap(), 1);
    assert_eq!(cluster.scan(b"*", "stream").unwrap().len(), 2);
}
