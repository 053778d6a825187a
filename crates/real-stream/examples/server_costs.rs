//! What an entry, a group, a consumer and an unacknowledged entry add to a server's memory.

mod common;

use std::process::ExitCode;

use daily_stream::{Minute, Scenario};
use lesson_io::thousands;
use lesson_server::PrivateServer;
use real_stream::ids_during;
use redis::streams::StreamPendingReply;
use redis::{Pipeline, pipe};

use common::send;

const GROUPS: u64 = 1_000;

fn main() -> ExitCode {
    common::run(measure)
}

/// Adds entries, groups, consumers and pending entries in turn, and says what each of them costs.
fn measure(server: &PrivateServer) -> anyhow::Result<String> {
    let add_entries = add_an_hour_of_entries();
    let entry_count = add_entries.len();
    let entry = bytes_added(server, &add_entries)? / entry_count as f64;

    let mut add_groups = pipe();
    let mut add_consumers = pipe();
    for number in 0..GROUPS {
        let name = format!("job-{number}");
        add_groups.cmd("XGROUP").arg(("CREATE", "loans", &name, 0));
        add_consumers
            .cmd("XGROUP")
            .arg(("CREATECONSUMER", "loans", &name, "worker"));
    }
    let group = bytes_added(server, &add_groups)? / GROUPS as f64;
    let consumer = bytes_added(server, &add_consumers)? / GROUPS as f64;

    // One group reads every entry, and acknowledges none.
    let mut read_all = pipe();
    read_all
        .cmd("XREADGROUP")
        .arg(("GROUP", "job-0", "worker", "STREAMS", "loans", ">"));
    let pending = bytes_added(server, &read_all)? / entry_count as f64;

    let trimmed: u64 = send(server, "XTRIM loans MAXLEN 0")?;
    let summary: StreamPendingReply = send(server, "XPENDING loans job-0")?;
    Ok(format!(
        "an entry:                {entry:>3.0} bytes\n\
         a group:                 {group:>3.0} bytes\n\
         a consumer:              {consumer:>3.0} bytes\n\
         an unacknowledged entry: {pending:>3.0} bytes more\n\n\
         after all {} entries are trimmed, {} are still pending\n",
        thousands(trimmed),
        thousands(summary.count()),
    ))
}

/// An `XADD` for each entry that arrives from 10:00 to 10:59 on lesson 2's day.
fn add_an_hour_of_entries() -> Pipeline {
    let day = Scenario::lesson();
    let arrivals = day.arrivals();
    let mut entries = day.entries();
    let mut commands = pipe();
    for minute in 0..60 {
        for (number, id) in ids_during(&arrivals, Minute::at(10, minute)) {
            commands.cmd("XADD").arg(("loans", id.to_string()));
            for field in entries.fields(number) {
                commands.arg((&field.name, &field.value));
            }
        }
    }
    commands
}

/// Sends the commands, and returns by how many bytes the server's memory grew.
fn bytes_added(server: &PrivateServer, commands: &Pipeline) -> anyhow::Result<f64> {
    let before = server.used_memory()?;
    // The connection closes at the end of this statement, so its buffers are not counted.
    commands.exec(&mut server.address().connect()?)?;
    let after = server.used_memory()?;
    Ok(after as f64 - before as f64)
}
