//! Mulberry32, Tommy Ettinger's public-domain generator, which decides what each entry holds.

const STEP: u32 = 0x6D2B_79F5;

/// The random number at position `index` in the sequence for this seed.
///
/// The generator only adds `STEP` to its state before each draw. So one multiplication gives the
/// state for any draw, without making the draws before it.
#[inline]
#[expect(
    clippy::cast_possible_truncation,
    reason = "the state repeats every 2^32 draws"
)]
pub fn draw(seed: u32, index: u64) -> u32 {
    let steps = (index as u32).wrapping_add(1);
    let state = seed.wrapping_add(steps.wrapping_mul(STEP));

    // The rest is the published recipe for scrambling the bits. Its constants have no other meaning.
    let first = (state ^ (state >> 15)).wrapping_mul(state | 1);
    let second = (first ^ (first >> 7)).wrapping_mul(first | 0x3D);
    let mixed = first ^ first.wrapping_add(second);
    mixed ^ (mixed >> 14)
}

/// Turns a draw into one of `options` equally likely numbers, from 0.
///
/// `draw / 2^32` is a fraction from 0 up to 1. This multiplies it by `options`, and rounds down.
#[inline]
pub fn choose(draw: u32, options: u32) -> u32 {
    ((u64::from(draw) * u64::from(options)) >> 32) as u32
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_draws_are_those_of_the_published_generator() {
        let draws = [0, 1, 2, 3].map(|index| super::draw(20_260_731, index));
        assert_eq!(
            draws,
            [48_104_559, 1_714_995_426, 1_766_132_378, 1_383_644_106]
        );
    }
}
