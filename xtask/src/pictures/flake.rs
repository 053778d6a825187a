//! Lesson 3's diagram.

use lesson_io::thousands;
use snowflake::{Layout, Parts, Utc};
use svg::Document;

use super::draw::{BLUE, GREEN, GREY, MONOSPACE, ORANGE, card, centred, label, tinted_box};

const LAYOUT: Layout = Layout::ECHOMQ;
const NOON: Parts = Parts {
    timestamp_ms: 1_717_243_200_000,
    node: 7,
    sequence: 0,
};
const LEFT: f64 = 26.0;
const BIT_WIDTH: f64 = 12.0;

/// Where a bit's left edge lies. Bit 0 is on the right.
fn left_of(bit: u32) -> f64 {
    LEFT + f64::from(63 - bit) * BIT_WIDTH
}

/// The documented id's 64 bits, with each field's place, value, shift and mask.
pub(super) fn bits() -> Document {
    let id = LAYOUT.compose(NOON).expect("noon fits the layout");
    let heading = label((LEFT, 28.0), format!("id = {id}")).set("font-family", MONOSPACE);
    let mut picture = card(820.0, 232.0, "The 64 bits of a Snowflake")
        .add(heading.set("font-weight", "bold"))
        .add(tinted_box((LEFT, 70.0), (BIT_WIDTH, 32.0), GREY))
        .add(centred((LEFT + BIT_WIDTH / 2.0, 122.0), "sign").set("fill", GREY));

    for (field, colour) in LAYOUT.fields().zip([BLUE, ORANGE, GREEN]) {
        let (shift, bits) = (field.shift(), field.bits());
        let (left, width) = (left_of(shift + bits - 1), f64::from(bits) * BIT_WIDTH);
        let middle = left + width / 2.0;
        let code = |y, text| {
            centred((middle, y), text)
                .set("font-family", MONOSPACE)
                .set("font-size", 13)
        };
        let value = match thousands(field.read(id)) {
            ms if shift + bits == 63 => {
                format!("{ms} ms after the epoch: {}", Utc(NOON.timestamp_ms))
            }
            value => value,
        };
        let title = format!("{}, {bits} bits", field.name());
        let lowest_bit = centred((left_of(shift) + BIT_WIDTH / 2.0, 58.0), shift.to_string());
        picture = picture
            .add(tinted_box((left, 70.0), (width, 32.0), colour))
            .add(lowest_bit.set("fill", GREY).set("font-size", 12))
            .add(centred((middle, 122.0), title).set("font-weight", "bold"))
            .add(centred((middle, 146.0), value))
            .add(code(182.0, format!("(id >> {shift})")))
            .add(code(202.0, format!("& {:#X}", field.mask())));
    }

    for bit in 0..u64::BITS {
        let digit = ((id.get() >> bit) & 1).to_string();
        let digit = centred((left_of(bit) + BIT_WIDTH / 2.0, 86.0), digit);
        picture = picture.add(digit.set("font-family", MONOSPACE));
    }
    picture.add(
        label((LEFT, 58.0), "bit 63")
            .set("fill", GREY)
            .set("font-size", 12),
    )
}
