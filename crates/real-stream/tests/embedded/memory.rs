//! The stream's memory, as a counting allocator sees it.

use std::hint::black_box;

use allocation_counter::measure;
use daily_stream::Scenario;
use real_stream::server_memory::ServerStream;
use real_stream::{EntryId, Stream, Trim, all_ids};

use crate::common;

/// The hash table's padding, which `heap_size` leaves out.
const PADDING: usize = 32;

/// Builds a stream, checks `heap_size` against the allocator, and returns the allocator's count.
fn counted(build: impl FnOnce(&mut Stream)) -> usize {
    let mut stream = Stream::new();
    let allocated = usize::try_from(measure(|| build(&mut stream)).bytes_current).unwrap();
    let reported = stream.heap_size();
    assert!(
        (reported..=reported + PADDING).contains(&allocated),
        "{reported} is not {allocated}"
    );
    allocated
}

fn fill(stream: &mut Stream, entries: &[(EntryId, common::Fields)]) {
    for (id, fields) in entries {
        stream.append(*id, fields).unwrap();
    }
}

#[test]
fn no_shape_takes_more_than_on_a_server() {
    for (shape, count) in common::SHAPES {
        let entries = common::entries(shape, count);
        let mut server = ServerStream::new();
        for (id, fields) in &entries {
            server.append(*id, fields);
        }
        let (ours, theirs) = (
            counted(|stream| fill(stream, &entries)) as u64,
            server.bytes(),
        );
        assert!(
            ours <= theirs,
            "{shape}: {ours} bytes, and {theirs} on a server"
        );
    }
}

#[test]
fn the_lessons_day_takes_at_most_eleven_bytes_an_entry() {
    let day = Scenario::lesson();
    let (arrivals, mut entries) = (day.arrivals(), day.entries());
    // The generator's buffers grow once, and must not be counted.
    (0..100).for_each(|entry| _ = entries.fields(entry));

    let bytes = counted(|stream| {
        for (entry, id) in all_ids(&arrivals) {
            stream.append(id, entries.fields(entry)).unwrap();
        }
        assert_eq!(stream.len(), 600_000);
    });
    assert!(bytes <= 11 * 600_000, "{bytes} bytes");
}

#[test]
fn trimmed_memory_is_freed() {
    let entries = common::entries("loan", 100_000);
    let after_trim = |length| {
        counted(|stream| {
            fill(stream, &entries);
            stream.trim(Trim::Length(length));
        })
    };
    assert!(after_trim(10_000) < after_trim(100_000) / 8);
    assert_eq!(after_trim(0), 0);
}

#[test]
fn acknowledged_ids_are_freed_even_behind_one_that_is_stuck() {
    let entries = common::entries("loan", 10_000);
    let after_reading = |count, stuck| {
        counted(|stream| {
            fill(stream, &entries);
            stream.create_group("g", EntryId::MIN).unwrap();
            stream.read("g", count).unwrap();
            for (id, _) in &entries[stuck..] {
                stream.acknowledge("g", [*id]).unwrap();
            }
        })
    };
    assert_eq!(after_reading(10_000, 0), after_reading(0, 0));
    assert!(after_reading(10_000, 1) < after_reading(0, 0) + 100);
}

#[test]
fn reading_does_not_allocate_for_each_entry() {
    let mut stream = Stream::new();
    stream.create_group("g", stream.last_id()).unwrap();
    fill(&mut stream, &common::entries("loan", 10_000));
    let consume = |entries: real_stream::Entries| {
        assert_eq!(
            entries
                .flat_map(|entry| entry.fields())
                .map(black_box)
                .count(),
            40_000
        );
    };
    assert_eq!(measure(|| consume(stream.range(..))).count_total, 0);
    // The one allocation is the list of pending ids.
    assert_eq!(
        measure(|| consume(stream.read("g", 10_000).unwrap().entries)).count_total,
        1
    );
}
