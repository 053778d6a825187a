//! Lesson 3's program: a generator for Sonyflake's layout, and its ids as text that sorts.

/// 2014-09-01 00:00:00 UTC, in milliseconds since 1970.
const SONY_EPOCH: u64 = 1_409_529_600_000;

/// Makes an id. From the top it has a bit that stays 0, 39 bits that count ticks of 10 ms, 8 bits of
/// sequence and 16 bits of machine. Returns `None` if a field does not fit.
pub fn sony_compose(ms: u64, sequence: u64, machine: u64) -> Option<u64> {
    let tick = ms.checked_sub(SONY_EPOCH)? / 10;
    // A field of n bits holds the numbers below `1 << n`.
    let fits = tick < (1 << 39) && sequence < (1 << 8) && machine < (1 << 16);
    if !fits {
        return None;
    }
    Some((tick << 24) | (sequence << 16) | machine)
}

/// The start of an id's tick in milliseconds since 1970, its sequence and its machine.
fn sony_fields(id: u64) -> (u64, u64, u64) {
    // The lowest 16 bits are the machine, and the next 8 are the sequence. The bits above those 24
    // count ticks of 10 ms.
    let ms = (id >> 24) * 10 + SONY_EPOCH;
    let sequence = (id >> 16) & 0xff;
    let machine = id & 0xffff;
    (ms, sequence, machine)
}

/// The id that follows `last` on the same machine. Each call of `clock` reads the time afresh.
pub fn sony_next_id(last: u64, mut clock: impl FnMut() -> u64) -> u64 {
    let (last_ms, sequence, machine) = sony_fields(last);
    loop {
        let now_ms = clock();
        // A tick lasts 10 ms. In a later tick, the sequence starts again at 0.
        if now_ms >= last_ms + 10 {
            return sony_compose(now_ms, 0, machine).expect("the layout lasts until 2188");
        }
        // If the tick has no sequence left, `sony_compose` gives `None`, and we read the clock again.
        if let Some(id) = sony_compose(last_ms, sequence + 1, machine) {
            return id;
        }
    }
}

/// The id in base 62, written so that the texts of any two ids sort as the ids do.
pub fn base62(id: u64) -> String {
    let digits: Vec<char> = ('0'..='9').chain('A'..='Z').chain('a'..='z').collect();
    let mut text = String::new();
    // The largest id has 11 digits. Every text has as many, with the highest digit first.
    for power in (0..11).rev() {
        let digit = id / 62_u64.pow(power) % 62;
        text.push(digits[digit as usize]);
    }
    text
}

/// The id that `base62` writes as this text, if there is one.
pub fn from_base62(text: &str) -> Option<u64> {
    if text.len() != 11 {
        return None;
    }
    let mut id: u64 = 0;
    for byte in text.bytes() {
        // `A` is the digit 10, and `a` is the digit 36.
        let digit = match byte {
            b'0'..=b'9' => byte - b'0',
            b'A'..=b'Z' => byte - b'A' + 10,
            b'a'..=b'z' => byte - b'a' + 36,
            _ => return None,
        };
        id = id.checked_mul(62)?.checked_add(digit.into())?;
    }
    Some(id)
}

fn main() {
    // This is noon UTC on 1 June 2024, in milliseconds since 1970.
    let noon = 1_717_243_200_000;
    // The first id has the sequence 0, and is made on machine 7.
    let mut id = sony_compose(noon, 0, 7).expect("each field fits");
    println!("{id} holds {:?}", sony_fields(id));
    // The clock stays in the same 10 ms tick, moves to the next tick, and then steps back.
    for now_ms in [noon + 9, noon + 10, noon - 50] {
        id = sony_next_id(id, || now_ms);
        println!("{id} holds {:?}", sony_fields(id));
    }
    let text = base62(id);
    println!("{text} reads back as {:?}", from_base62(&text));
}

#[cfg(test)]
#[path = "../checks/snowflake.rs"]
mod checks;
