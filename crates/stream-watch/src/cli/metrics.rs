//! A report in Prometheus's text format.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::time::Duration;

use lesson_io::Name;

use crate::{Finding, GroupReport, Memory, Report, StreamReport};

/// Samples, gathered under their metrics as the format requires.
///
/// The prometheus-client crate writes only `OpenMetrics`. A reader of the plain text format, such
/// as `promtool` or a textfile collector, finds no type or help for that format's counters.
#[derive(Default)]
pub struct Page {
    text_by_metric: BTreeMap<&'static str, String>,
    /// The labels of the samples that are added next, as in `stream="loans",group="search"`.
    labels: String,
}

impl Page {
    /// Adds a sample, unless its value is not known. A name that ends in `_total` is a counter.
    pub fn add(&mut self, name: &'static str, help: &str, value: impl Into<Option<f64>>) {
        let text = self.text_by_metric.entry(name).or_insert_with(|| {
            let is_counter = name.ends_with("_total");
            let kind = if is_counter { "counter" } else { "gauge" };
            format!("# HELP stream_watch_{name} {help}\n# TYPE stream_watch_{name} {kind}\n")
        });
        let Some(value) = value.into() else {
            return;
        };
        // A large report has tens of thousands of samples, and `write!` is slow to join texts.
        text.push_str("stream_watch_");
        text.push_str(name);
        if !self.labels.is_empty() {
            text.extend(["{", &self.labels, "}"]);
        }
        // Writing to a string cannot fail.
        let _ = writeln!(text, " {value}");
    }

    /// Labels the samples that follow with a stream, and perhaps one of its groups.
    pub fn set_subject(&mut self, stream: &Name, group: Option<&Name>) {
        self.labels = format!("stream=\"{}\"", escaped(stream));
        if let Some(group) = group {
            self.labels = format!("{},group=\"{}\"", self.labels, escaped(group));
        }
    }

    /// Adds a sample of 1 for each finding, with its problem as a further label.
    fn add_problems(&mut self, name: &'static str, findings: &[Finding]) {
        let subject = self.labels.clone();
        let comma = if subject.is_empty() { "" } else { "," };
        for finding in findings {
            self.labels = format!("{subject}{comma}problem=\"{}\"", finding.problem);
            self.add(name, "1 for each problem that was found.", 1.0);
        }
        self.labels = subject;
    }
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for text in self.text_by_metric.values() {
            f.write_str(text)?;
        }
        Ok(())
    }
}

fn escaped(name: &Name) -> String {
    name.to_string().replace('\\', r"\\").replace('"', "\\\"")
}

/// The metrics of a report or, with `None`, of a check that failed.
pub fn of_check(report: Option<&Report>) -> String {
    let mut page = Page::default();
    let is_up = report.is_some_and(|report| report.errors.is_empty());
    page.add(
        "up",
        "Whether every stream could be checked.",
        f64::from(is_up),
    );
    let Some(report) = report else {
        return page.to_string();
    };

    page.add_problems("problem", &report.findings);
    if let Some(memory) = &report.memory {
        add_memory(&mut page, memory);
    }
    // A stream that has gone keeps only its problems, and those end after a few minutes.
    for stream in &report.streams {
        page.set_subject(&stream.key, None);
        page.add_problems("problem", &stream.findings);
        if !stream.gone {
            add_stream(&mut page, stream);
        }
        for group in &stream.groups {
            page.set_subject(&stream.key, Some(&group.name));
            page.add_problems("group_problem", &group.findings);
            if !stream.gone {
                add_group(&mut page, group);
            }
        }
    }
    page.to_string()
}

#[rustfmt::skip] // One metric on each line is easier to scan.
fn add_memory(page: &mut Page, memory: &Memory) {
    page.add("server_memory_bytes", "Memory that counts against maxmemory.", number(memory.used_bytes));
    page.add("server_headroom_bytes", "What is left of maxmemory.", number(memory.headroom_bytes));
    page.add("server_time_to_full_seconds", "Time until none is left, at this rate.", seconds(memory.time_to_full));
}

#[rustfmt::skip]
fn add_stream(page: &mut Page, stream: &StreamReport) {
    page.add("length", "Entries held.", number(stream.length));
    page.add("holds_seconds", "Age of the oldest entry held.", seconds(stream.holds));
    page.add("memory_bytes", "Memory, as MEMORY USAGE gives it.", number(stream.memory_bytes));
    page.add("entries_added_total", "Entries ever added.", number(stream.entries_added));
}

#[rustfmt::skip]
fn add_group(page: &mut Page, group: &GroupReport) {
    page.add("group_status", "0 OK, 1 a warning, 2 entries lost.", f64::from(group.status.code()));
    page.add("group_unread", "Entries held and not yet read.", number(group.unread));
    page.add("group_unread_seconds", "Age of the oldest unread entry.", seconds(group.unread_age));
    page.add("group_pending", "Entries read and not acknowledged.", number(group.pending));
    page.add("group_pending_seconds", "Time since the oldest pending entry was delivered.", seconds(group.pending_age));
    page.add("group_pending_trimmed", "Pending entries that are no longer held.", number(group.pending_trimmed));
    page.add("group_missed", "Entries trimmed before they were read, as far as the server still shows.", number(group.missed));
    page.add("group_missed_total", "Entries proven lost since the watch began.", number(group.missed_total));
    page.add("group_missed_at_most_total", "The most entries that can have been lost since the watch began.", number(group.missed_total_at_most));
    page.add("group_consumers", "Consumers, live or not.", number(group.consumers));
    page.add("group_read_per_second", "Entries read a second, over the last minute or two.", group.read_per_second);
    page.add("group_limit_used_ratio", "Share of the limit that the group needs.", group.limit_used);
    page.add("group_time_to_loss_seconds", "Time until the limit loses entries, at this rate.", seconds(group.time_to_loss));
}

/// A count, or one that may not be known, as a sample's value.
pub fn number(count: impl Into<Option<u64>>) -> Option<f64> {
    count.into().map(|count| count as f64)
}

fn seconds(time: Option<Duration>) -> Option<f64> {
    time.map(|time| time.as_secs_f64())
}
