//! `work` on a server that refuses some commands.

use redis::Value;

use crate::{assert_each_charged_once, count, failure, run, send, start};

#[test]
#[ignore = "needs a server"]
fn good_fines_stay_pending_however_often_the_charge_is_refused() {
    let (private, mut server) = start();
    run(&private.url(), "produce --count 5");
    send::<()>(&mut server, "ACL SETUSER default -eval");
    for options in [
        ["work"; 5],
        ["work --claim-after 0s"; 5],
        ["work --claim-after 0s"; 5],
    ] {
        for arguments in options {
            assert!(failure(&private.url(), arguments).contains("NOPERM"));
        }
    }
    let pending: Vec<(Value, Value, Value, u64)> =
        send(&mut server, "XPENDING fines billing - + 9");
    // An entry's first delivery is not a try.
    let tries_used: Vec<u64> = pending.iter().map(|row| row.3 - 1).collect();
    assert_eq!(tries_used, [0; 5]);

    send::<()>(&mut server, "ACL SETUSER default +eval");
    run(&private.url(), "work --claim-after 0s --until-done");
    assert_eq!(assert_each_charged_once(&mut server, "fines"), 5);
}

#[test]
#[ignore = "needs a server"]
fn a_full_server_is_drained_even_of_a_poison_entry() {
    let (private, mut server) = start();
    send::<()>(&mut server, "XADD fines 1-0 cents lots");
    run(&private.url(), "produce --count 5");
    send::<()>(&mut server, "CONFIG SET maxmemory 1");
    assert!(
        failure(&private.url(), "work").contains("OOM"),
        "no group can be made"
    );

    send::<()>(&mut server, "CONFIG SET maxmemory 0");
    send::<()>(&mut server, "XGROUP CREATE fines billing 0");
    send::<()>(&mut server, "CONFIG SET maxmemory 1");
    run(&private.url(), "work --claim-after 0s --until-done");
    assert_eq!(count(&mut server, "HLEN fines:charged"), 5);
    assert_eq!(count(&mut server, "XLEN fines:billing:dead"), 1);
}
