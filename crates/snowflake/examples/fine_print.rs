//! Where the simple account of a Snowflake stops being true.

use std::collections::BTreeSet;

use snowflake::{Layout, Parts, RangeError, Snowflake};

const LAYOUT: Layout = Layout::ECHOMQ;
const NOON_MS: u64 = 1_717_243_200_000;

/// Chooses one of 16 shards from a hash of the id. Multiplying by a large odd number mixes all of
/// the id's bits into the top four, and the shift keeps only those four: a number from 0 to 15.
fn hashed_shard(id: Snowflake) -> u64 {
    id.get().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 60
}

/// The id with this node and sequence, whose time is `after_noon_ms` milliseconds after noon.
fn id(after_noon_ms: u64, node: u64, sequence: u64) -> Result<Snowflake, RangeError> {
    LAYOUT.compose(Parts {
        timestamp_ms: NOON_MS + after_noon_ms,
        node,
        sequence,
    })
}

fn main() -> Result<(), RangeError> {
    println!("1. A 42nd bit of time is the sign bit");
    // The time field has 41 bits. Adding 1 to the largest id carries into the bit above them.
    let past_the_largest = LAYOUT.max_id().get() + 1;
    println!(
        "   offset 2^41, as an i64: {}",
        past_the_largest.cast_signed()
    );

    println!("2. A mask wraps");
    // A sequence runs from 0 to 4095. Masking 4096 does not fail: it silently gives 0.
    let too_large = LAYOUT.ids_per_tick();
    let mask = too_large - 1;
    println!("   sequence {too_large} & {mask:#X} = {}", too_large & mask);

    println!("3. The node breaks a tie before the sequence does");
    let node_decides = id(0, 7, 4095)? < id(0, 8, 0)?;
    println!("   (node 7, sequence 4095) < (node 8, sequence 0): {node_decides}");

    println!("4. Order across nodes is only as good as their clocks");
    let later_ms = 3;
    let slow_ms = 5;
    // Node 7 makes an id 10 ms after noon. Node 8 makes one later, but its clock is slow.
    let first = id(10, 7, 0)?;
    let second = id(10 + later_ms - slow_ms, 8, 0)?;
    println!(
        "   made {later_ms} ms later on a clock {slow_ms} ms slow, and larger: {}",
        second > first
    );

    println!("5. A double cannot hold an id");
    let a = id(0, 7, 0)?.get();
    let b = id(0, 7, 1)?.get();
    #[expect(clippy::float_cmp, reason = "exact equality is the point")]
    let equal = a as f64 == b as f64;
    println!("   {a} and {b} are equal as doubles: {equal}");

    println!("6. The low bits are not random");
    let count = 1000;
    // Spread the ids over 16 shards in two ways, and record which shards each way uses.
    let mut plain_shards = BTreeSet::new();
    let mut hashed_shards = BTreeSet::new();
    for ms in 0..count {
        let id = id(ms, 7, 0)?;
        plain_shards.insert(id.get() % 16);
        hashed_shards.insert(hashed_shard(id));
    }
    print!("   {count} ids, one a millisecond: id % 16 uses shards {plain_shards:?}; ");
    println!("a hash uses {} shards", hashed_shards.len());

    println!("7. Base62 sorts by bytes, not as a dictionary does");
    // In Base62, 35 is the digit `Z` and 36 is the digit `a`.
    let low = Snowflake::new(35).to_base62().to_string();
    let high = Snowflake::new(36).to_base62().to_string();
    let by_bytes = low < high;
    let ignoring_case = low.to_lowercase() < high.to_lowercase();
    println!("   {low} < {high}: by bytes {by_bytes}, ignoring case {ignoring_case}");
    Ok(())
}
