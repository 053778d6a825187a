//! Our solutions, put through the same checks as a learner's files. Those whose checks need Redis
//! are in `server.rs`.

#![allow(dead_code, reason = "each module is a whole program, with a `main`")]

#[path = "../solutions/day.rs"]
mod day;
#[path = "../solutions/ids.rs"]
mod ids;
#[path = "../solutions/nearest.rs"]
mod nearest;
#[path = "../solutions/plan.rs"]
mod plan;
// This one has the Snowflakes, the stream and the rest of the closing project as its modules.
#[path = "../solutions/system.rs"]
mod system;
#[path = "../examples/tasks.rs"]
mod tasks;
