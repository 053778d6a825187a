//! `stream-watch` against real servers. Run with `-- --ignored`; `STREAM_SERVER` names the server.

mod counts;
mod deployments;
mod doubts;
mod false_ok;
mod habits;
mod histories;
mod lab;
mod live;
mod monitoring;
mod program;
mod recording;
mod reported;
mod service;
mod traffic;
mod trimming;
mod verdicts;
