//! The tests of lesson 4's steps.

use std::collections::BTreeSet;
use std::fmt::Debug;

use exercises::check::{ALLOCATOR, Rng, any_size, case, expect, generated, library_day, run};

use super::{Entry, EntryId, Log, PackedLog, PlainLog, Stream};
use super::{pack, read_value, read_varint, unpack, write_value, write_varint};

fn id(ms: u64) -> EntryId {
    EntryId::new(ms, 0)
}

/// An id as a server writes it, such as `5-1`.
fn text(id: EntryId) -> String {
    format!("{}-{}", id.ms, id.seq)
}

fn texts(ids: impl IntoIterator<Item = EntryId>) -> String {
    ids.into_iter().map(text).collect::<Vec<_>>().join(" ")
}

/// The ids of some entries, such as `1-0 2-0`.
fn ids(entries: Vec<Entry>) -> String {
    texts(entries.into_iter().map(|entry| entry.id))
}

fn fields() -> Vec<(String, String)> {
    vec![("type".to_owned(), "loan".to_owned())]
}

/// Starts a case with a stream of the entries `1-0`, `2-0` and so on.
fn stream_of<L: Log>(name: &str, entries: u64) -> Stream<L> {
    case(name);
    println!("(a stream of {entries} entries: 1-0, 2-0 and so on)");
    let mut stream = Stream::default();
    for ms in 1..=entries {
        stream.append(ms, fields());
    }
    stream
}

/// Starts a case as `stream_of` does. Then the group `a` reads the first `read` entries, and
/// acknowledges none.
fn stream_read(name: &str, entries: u64, read: usize) -> Stream<PlainLog> {
    let mut stream = stream_of(name, entries);
    println!("(the group \"a\" has read {read}, and acknowledged none)");
    stream.create_group("a");
    stream.read("a", read);
    stream
}

/// Appends, removes and reads at random. The lengths and ranges lie near multiples of `block_size`,
/// since the edge of a block is where a packed log goes wrong.
fn try_at_random<L: Log>(rng: &mut Rng, block_size: u64) {
    // This picks a number within 2 of a multiple of `block_size`, such as 98 to 102.
    let near_an_edge = |rng: &mut Rng| (block_size * rng.u64(..4) + rng.u64(..5)).saturating_sub(2);
    // The stream should hold the entries from `oldest` up to `next`, which is left out.
    let mut oldest = 1;
    let mut next = near_an_edge(rng) + 1;
    let mut stream = stream_of::<L>("a generated input", next - 1);
    for _ in 0..4 {
        if rng.bool() {
            expect!("stream.append({next}, fields())" => stream.append(next, fields()), id(next));
            next += 1;
        } else {
            let count = near_an_edge(rng).min(next - oldest);
            println!("stream.log.remove_oldest({count})");
            stream.log.remove_oldest(count.try_into().unwrap());
            oldest += count;
        }
        expect!(stream.log.len(), next - oldest);

        let first = near_an_edge(rng);
        let last = near_an_edge(rng);
        // The range should give the entries from `first` to `last` that the stream still holds.
        let wanted = first.max(oldest)..next.min(last + 1);
        expect!(
            "stream.log.range(id({first}), id({last}), 4)"
                => ids(stream.log.range(id(first), id(last), 4)),
            texts(wanted.take(4).map(id))
        );
    }
}

/// The cases that every kind of log must pass.
fn try_log<L: Log>() {
    // The stream's last id is `5-0`. The first argument of `append` is the clock's time. The last
    // argument of `expect!`, `text` or `ids`, turns the result into text for the comparison.
    let mut stream = stream_of::<L>("a clock that stands still, and steps back", 5);
    expect!(stream.append(5, fields()), "5-1", text);
    expect!(stream.append(4, fields()), "5-2", text);
    stream = stream_of("both ends of a range", 4);
    expect!(stream.log.range(id(2), id(3), 10), "2-0 3-0", ids);
    stream = stream_of("a count", 4);
    expect!(stream.log.range(id(2), id(9), 2), "2-0 3-0", ids);
    stream = stream_of("a range that runs backwards", 4);
    expect!(stream.log.range(id(4), id(1), 10), "", ids);
    stream = stream_of("removing", 3);
    run!(stream.log.remove_oldest(1));
    expect!(stream.log.range(id(0), id(9), 10), "2-0 3-0", ids);
    stream = stream_of("an emptied stream", 1);
    run!(stream.log.remove_oldest(1));
    expect!(stream.append(1, fields()), "1-1", text);
}

#[test]
fn log() {
    try_log::<PlainLog>();
    // The 2 is a block size. A plain log has no blocks, so we pass a small size, which keeps the
    // random streams short.
    generated(|rng| try_at_random::<PlainLog>(rng, 2));
}

#[test]
fn groups() {
    let mut stream = stream_of::<PlainLog>("a new group", 3);
    run!(stream.create_group("a"));
    // The last argument of `expect!`, such as `ids`, turns the result into text for the comparison.
    expect!(stream.read("a", 2), "1-0 2-0", ids);
    // `stream_read(name, 4, 2)` makes a stream of 4 entries, of which the group "a" has read 2.
    stream = stream_read("reading on", 4, 2);
    expect!(stream.read("a", 5), "3-0 4-0", ids);
    expect!(stream.read("a", 5), "", ids);
    stream = stream_read("entries of one millisecond", 1, 1);
    run!(stream.append(1, fields()));
    expect!(stream.read("a", 1), "1-1", ids);
    stream = stream_read("a group that exists", 2, 1);
    run!(stream.create_group("a"));
    expect!(stream.read("a", 1), "2-0", ids);
    stream = stream_read("pending entries", 3, 2);
    expect!(stream.acknowledge("a", id(2)), true);
    expect!(stream.pending("a"), "1-0", texts);
    stream = stream_read("acknowledging twice", 1, 1);
    run!(stream.acknowledge("a", id(1)));
    expect!(stream.acknowledge("a", id(1)), false);
    stream = stream_read("a second group", 2, 2);
    run!(stream.acknowledge("a", id(1)));
    run!(stream.create_group("b"));
    expect!(stream.read("b", 2), "1-0 2-0", ids);
    expect!(stream.pending("a"), "2-0", texts);
}

#[test]
fn trims() {
    let mut stream = stream_of::<PlainLog>("a length", 5);
    // Each kind of trim returns how many entries it removed.
    expect!(stream.trim_to_length(2), 3);
    expect!(stream.trim_to_length(9), 0);
    expect!(stream.log.range(id(0), id(9), 9), "4-0 5-0", ids);
    stream = stream_of("an id", 5);
    expect!(stream.trim_before(id(2)), 1);
    expect!(stream.trim_before(EntryId::new(3, 1)), 2);
    // `stream_read(name, 2, 1)` makes a stream of 2 entries, of which the group "a" has read 1.
    stream = stream_read("a trim past a pending entry", 2, 1);
    run!(stream.trim_to_length(1));
    expect!(stream.pending("a"), "1-0", texts);

    stream = stream_of("no groups", 2);
    expect!(stream.trim_safely(), 0);
    stream = stream_read("an entry that is finished", 3, 1);
    run!(stream.acknowledge("a", id(1)));
    expect!(stream.trim_safely(), 1);
    stream = stream_read("an entry that is pending", 3, 2);
    expect!(stream.trim_safely(), 0);
    stream = stream_read("a fast group and a slow one", 3, 1);
    run!(stream.acknowledge("a", id(1)));
    run!(stream.create_group("b"));
    expect!(stream.trim_safely(), 0);
    stream = stream_read("a pending id whose entry has gone", 3, 2);
    run!(stream.acknowledge("a", id(2)));
    run!(stream.trim_to_length(2));
    expect!(stream.trim_safely(), 1);
    generated(try_safe_trim);
}

/// Two groups read and acknowledge at random, and some entries are trimmed. A safe trim must then
/// stop at the oldest remaining entry that some group needs.
fn try_safe_trim(rng: &mut Rng) {
    let mut stream = stream_of::<PlainLog>("a generated input", 6);
    // `needed` holds the number of each entry that some group has not acknowledged. It starts with
    // 7, the next entry to be added, so that the search below always finds a number.
    let mut needed = BTreeSet::from([7]);
    for group in ["a", "b"] {
        stream.create_group(group);
        let read = stream.read(group, rng.usize(..8)).len() as u64;
        let mut acknowledged = Vec::new();
        for ms in 1..=6 {
            // The group acknowledges about three in four of the entries that it has read.
            if ms <= read && rng.u8(..4) > 0 {
                stream.acknowledge(group, id(ms));
                acknowledged.push(ms);
            } else {
                needed.insert(ms);
            }
        }
        println!("(the group {group:?} has read {read}, and acknowledged {acknowledged:?})");
    }
    // Trim up to a random entry, whether or not a group still needs the entries before it.
    let oldest = rng.u64(1..8);
    println!("stream.trim_before(id({oldest}))");
    stream.trim_before(id(oldest));
    // The stream now starts at entry `oldest`. A safe trim should remove the entries from there to
    // just before the first needed one.
    let first_needed = needed.range(oldest..).next().unwrap();
    expect!(stream.trim_safely(), first_needed - oldest);
}

fn hex(bytes: &[u8]) -> String {
    let texts: Vec<String> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    texts.join(" ")
}

/// Writes a value, and reads it back. We put a marker byte, `0xee`, before and after the value's
/// bytes, to check that `write` and `read` leave their neighbours alone. `expected` is the value's
/// bytes in hexadecimal. If it is empty, only the round trip is checked.
fn try_round_trip<Written: Copy + Debug, Read: Debug>(
    write: fn(&mut Vec<u8>, Written),
    read: fn(&mut &[u8]) -> Read,
    value: Written,
    expected: &str,
) {
    println!("writing {value:?}");
    let mut bytes = vec![0xee];
    write(&mut bytes, value);
    expect!("the byte that was there before" => hex(&bytes[..1]), "ee");
    if !expected.is_empty() {
        expect!("the bytes added" => hex(&bytes[1..]), expected);
    }
    bytes.push(0xee);
    let mut rest = &bytes[1..];
    let input = hex(rest);
    expect!("reading {input}" => read(&mut rest), value);
    expect!("the bytes left" => hex(rest), "ee");
}

#[test]
fn varints() {
    for (number, bytes) in [
        (5, "05"),
        (300, "ac 02"),
        (0, "00"),
        (127, "7f"),
        (128, "80 01"),
    ] {
        case(&format!("the number {number}"));
        try_round_trip(write_varint, read_varint, number, bytes);
    }
    generated(|rng| try_round_trip(write_varint, read_varint, any_size(rng), ""));

    // Each row has a case's name, a value, and its bytes in hexadecimal. Where the bytes are left
    // empty, only the round trip is checked.
    for (name, value, bytes) in [
        ("a word", "loan", "09 6c 6f 61 6e"),
        ("digits", "21", "2a"),
        ("not a plain number", "007", "07 30 30 37"),
        ("not a plain number", "+5", "05 2b 35"),
        ("an accent", "ë", "05 c3 ab"),
        ("no text", "", "01"),
        ("zero", "0", "00"),
        ("a long text", &"x".repeat(70), ""),
        ("a number too large to double", "9223372036854775808", ""),
    ] {
        case(name);
        try_round_trip(write_value, read_value, value, bytes);
    }
}

/// Entries as the tasks show them, such as `300-0 type=loan`.
fn with_fields(entries: &[Entry]) -> Vec<String> {
    let mut lines = Vec::new();
    for entry in entries {
        let mut line = text(entry.id);
        for (name, value) in &entry.fields {
            line = format!("{line} {name}={value}");
        }
        lines.push(line);
    }
    lines
}

/// An entry with a field for each character of `names`. Every value is `1`.
fn entry(ms: u64, seq: u64, names: &str) -> Entry {
    Entry {
        id: EntryId::new(ms, seq),
        fields: names
            .chars()
            .map(|name| (name.into(), "1".into()))
            .collect(),
    }
}

/// Packs the entries, and checks that they unpack unchanged. If `expected` is given, the packed
/// bytes must match it.
fn try_packing(entries: &[Entry], expected: Option<&str>) {
    println!("pack({:?})", with_fields(entries));
    let bytes = pack(entries);
    let packed = hex(&bytes);
    if let Some(expected) = expected {
        expect!("the bytes" => packed, expected);
    }
    expect!("unpack of {packed}" => with_fields(&unpack(&bytes)), with_fields(entries));
}

#[test]
fn packing() {
    // `entry(300, 0, "a")` has the id `300-0` and the field `a=1`. Its bytes are the milliseconds
    // (`ac 02`), the sequence (`00`), the number of names (`01`), the name (`03 61`) and the value
    // (`02`).
    case("one entry");
    try_packing(&[entry(300, 0, "a")], Some("ac 02 00 01 03 61 02"));
    let entries = [entry(1, 0, "a"), entry(3, 0, "a"), entry(3, 1, "a")];
    case("two entries with the same names");
    try_packing(&entries[..2], Some("01 00 01 03 61 02 02 00 00 02"));
    case("three entries");
    try_packing(&entries, Some("01 00 01 03 61 02 02 00 00 02 00 01 00 02"));
    case("names that change");
    let entries = [entry(1, 0, "a"), entry(1, 1, "b")];
    try_packing(&entries, Some("01 00 01 03 61 02 00 01 01 03 62 02"));
    case("no entries");
    try_packing(&[], Some(""));
    generated(|rng| {
        let mut entries = Vec::new();
        // Make five entries, each 0, 100 or 200 ms after the one before. Some of the gaps and
        // sequences are above 127, and so need a varint of two bytes.
        let mut ms = 0;
        for seq in 0..5 {
            ms += rng.u64(..3) * 100;
            let names = ["a", "ab", "ba", "7aa"];
            entries.push(entry(ms, seq * 50, names[rng.usize(..4)]));
        }
        try_packing(&entries, None);
    });
}

/// Checks the packed log at the edges of its blocks, and then on "the day": the 600,000 entries
/// that the library of lesson 2 adds in 24 hours.
#[test]
#[ignore = "the day is slow unless it is optimised"]
fn blocks() {
    // A block holds 100 entries. So entry 100 is the last of a block, and entry 101 is not packed
    // yet.
    let mut stream = stream_of::<PackedLog>("a range that leaves the blocks", 101);
    expect!(stream.log.range(id(100), id(200), 9), "100-0 101-0", ids);
    stream = stream_of("removing part of a block", 150);
    run!(stream.log.remove_oldest(1));
    expect!(stream.log.range(id(0), id(2), 9), "2-0", ids);
    expect!(stream.log.len(), 149);
    stream = stream_of("removing exactly a block", 150);
    run!(stream.log.remove_oldest(100));
    try_log::<PackedLog>();
    // The 100 is the size of a block. The random lengths and ranges lie near its multiples.
    generated(|rng| try_at_random::<PackedLog>(rng, 100));
    try_the_day();
}

/// Each group's name, and the entries that it reads in a minute.
const GROUPS: [(&str, usize); 3] = [("shelving", 1500), ("overdue", 1000), ("search", 700)];
const LENGTH: usize = 50_000;
/// What Redis 8.8 takes for an entry of this day. Lesson 4 measures it.
const REDIS_BYTES_PER_ENTRY: f64 = 43.8;
/// The most memory that one read may allocate. A correct read unpacks only the blocks that it
/// needs, and uses about a tenth of this. If each read unpacked the whole log, the test would take
/// minutes, so this limit stops it early.
const MAX_MIB_FOR_A_READ: usize = 8;

/// The fields of the entry that arrives at `ms`, which are like those of lesson 2.
fn library_fields(ms: u64) -> Vec<(String, String)> {
    let mut rng = Rng::with_seed(ms);
    let kinds = ["loan", "return", "hold", "reshelving"];
    let kind = kinds[rng.usize(..4)].to_owned();
    let reader = rng.u64(100_000..700_000).to_string();
    // A book's number looks like an ISBN: it has 13 digits, and starts with 978.
    let book = (9_780_000_000_000 + rng.u64(..120_000)).to_string();
    let branch = format!("branch-{}", rng.u8(1..=6));
    let names = ["type", "reader", "book", "branch"].map(String::from);
    names
        .into_iter()
        .zip([kind, reader, book, branch])
        .collect()
}

/// Calls `read`, and fails the test if that allocates too much.
fn in_little_memory(read: impl FnOnce() -> Vec<Entry>) -> Vec<Entry> {
    let before = ALLOCATOR.total_allocated();
    let entries = read();
    // Shifting right by 20 bits turns bytes into MiB.
    let mib = (ALLOCATOR.total_allocated() - before) >> 20;
    assert!(mib <= MAX_MIB_FOR_A_READ, "one read allocated {mib} MiB");
    entries
}

/// Simulates 24 hours of the library's traffic on the stream. In each minute, entries arrive, each
/// group reads, and the stream is trimmed to `LENGTH`. Returns how many entries the groups were
/// given in all.
fn play_the_day(stream: &mut Stream<PackedLog>) -> usize {
    for (group, _) in GROUPS {
        stream.create_group(group);
    }
    let mut delivered = 0;
    // The day starts at a real date, so that its ids take as many bytes as real ones do.
    let mut minute_start_ms = 1_785_456_000_000;
    for arrivals in library_day() {
        for index in 0..arrivals {
            // The minute's arrivals are spread evenly over its 60,000 ms.
            let ms = minute_start_ms + (index * 60_000 / arrivals) as u64;
            stream.append(ms, library_fields(ms));
        }
        for (group, rate) in GROUPS {
            for entry in in_little_memory(|| stream.read(group, rate)) {
                stream.acknowledge(group, entry.id);
                delivered += 1;
            }
        }
        stream.trim_to_length(LENGTH);
        minute_start_ms += 60_000;
    }
    delivered
}

/// Plays the library's day on a packed log. The entries must come back unchanged, and must take
/// less memory than they do in Redis.
fn try_the_day() {
    case("the library's day, under a length of 50,000");
    let before = ALLOCATOR.allocated();
    let mut stream = Stream::default();
    let delivered = play_the_day(&mut stream);
    let bytes = ALLOCATOR.allocated().saturating_sub(before) as f64 / LENGTH as f64;

    // Without trimming, each of the three groups would have been given all 600,000 entries of the
    // day. Any entry that a group was not given counts as missed.
    expect!("the entries missed" => 3 * 600_000 - delivered, 38_920);
    let mut held = stream.log.range(EntryId::MIN, EntryId::MAX, usize::MAX);
    held.retain(|entry| entry.fields == library_fields(entry.id.ms));
    expect!("the entries held unchanged" => held.len(), LENGTH);
    // A range that ends at the oldest entry must not unpack the whole log.
    in_little_memory(|| run!(stream.log.range(EntryId::MIN, held[0].id, usize::MAX)));
    println!("result: You take {bytes:.1} bytes per entry, and Redis {REDIS_BYTES_PER_ENTRY}.");
    assert!(bytes < REDIS_BYTES_PER_ENTRY, "it is no smaller than Redis");
}
