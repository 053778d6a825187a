//! Scenarios that reach the corners of the replay.

/// Each is a command line, with `|` between its arguments.
pub const AWKWARD: [&str; 8] = [
    "--events|0",
    "--events|1|--policy|length:0|--policy|duration:0m|--policy|safe:0",
    "--events|3,000|--group|idle=0|--group|a b=2|--policy|safe|--policy|safe:500|--policy|none",
    "--events|2,000|--days|3|--group|slow=1|--policy|duration:25h|--policy|safe|--pause|slow@day 2 23:00+3h",
    "--events|9,000|--arrivals|poisson|--seed|7|--group|a=5|--group|b=9|--policy|length:800|--policy|safe:900",
    "--events|9,000|--trim|before-read|--group|a=8|--policy|length:10|--policy|safe|--policy|duration:1m",
    "--events|500|--field|*=>|--field|empty=|--field|n=007|--group|$=1|--group|b=1|--group|c=0|--group|図書館=2|--policy|safe:99",
    "--events|1,000|--group|all=1,000,000,000,000|--policy|length:18,446,744,073,709,551,615|--policy|duration:3660d",
];

/// More entries in one minute than it has milliseconds.
pub fn burst() -> String {
    let curve = format!("0,1{}", ",0".repeat(1_438));
    format!("--events|70,000|--curve|{curve}|--group|a=25,001|--policy|safe:30,000")
}
