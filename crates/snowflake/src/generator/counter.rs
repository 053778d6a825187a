//! The heart of a generator: one atomic number that holds a tick and a sequence.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;

/// Hands out *slots*. A slot is one number that holds a tick in its high bits and a sequence in its
/// low bits. Adding 1 to a tick's last slot therefore gives the next tick's first slot. For
/// example, with two bits of sequence, tick 5 has the slots 20 to 23.
#[derive(Debug)]
pub struct Counter {
    /// The first slot that nobody has taken. `CachePadded` keeps this number in its own line of the
    /// processor's cache. Otherwise each write would slow down the threads that read the
    /// neighbouring fields.
    next_slot: CachePadded<AtomicU64>,
    sequence_bits: u32,
    /// How many ticks the clock may lie behind the latest tick that has been used.
    pub max_step_back: u64,
}

/// Consecutive sequence numbers of one tick, which no other caller will get.
pub struct Claim {
    pub tick: u64,
    pub first_sequence: u64,
    pub count: u64,
}

impl Counter {
    pub fn new(sequence_bits: u32, max_step_back: u64) -> Self {
        Self {
            next_slot: CachePadded::default(),
            sequence_bits,
            max_step_back,
        }
    }

    /// Takes up to `wanted` sequence numbers of one tick, or gives `None` if the caller must wait
    /// for the clock.
    #[inline]
    pub fn claim(&self, now_tick: u64, wanted: u64) -> Option<Claim> {
        let slots_per_tick = 1 << self.sequence_bits;
        let mut next_slot = self.next_slot.load(Relaxed);
        loop {
            // If the clock has passed the counter's tick, jump to sequence 0 of the clock's tick.
            // Otherwise continue from the counter's value.
            let counter_tick = next_slot >> self.sequence_bits;
            let slot = if now_tick > counter_tick {
                self.first_slot_of(now_tick)
            } else {
                next_slot
            };
            // Split the slot into its tick (the high bits) and its sequence (the low bits).
            let tick = slot >> self.sequence_bits;
            let first_sequence = slot & (slots_per_tick - 1);

            if tick > now_tick {
                // The counter is ahead of the clock, for one of two reasons.
                //
                // If the sequence is 0, the previous tick ran out of ids. We must wait for the
                // clock to reach the new tick.
                //
                // Otherwise, we had already begun this tick when the clock stepped back. We may go
                // on using the tick, unless the step was too large.
                if first_sequence == 0 || tick - now_tick > self.max_step_back {
                    return None;
                }
            }

            // The slots are ours only if no other thread has moved the counter since we read it.
            // If one has, try again from the counter's new value.
            let count = wanted.min(slots_per_tick - first_sequence);
            let swapped =
                self.next_slot
                    .compare_exchange(next_slot, slot + count, Relaxed, Relaxed);
            match swapped {
                Ok(_) => {
                    return Some(Claim {
                        tick,
                        first_sequence,
                        count,
                    });
                }
                Err(new_value) => next_slot = new_value,
            }
        }
    }

    /// The counter's value at the start of `tick`: the tick in the high bits, and sequence 0 below.
    // `cold` tells the compiler that a new tick is rare, which makes the usual case faster.
    #[cold]
    fn first_slot_of(&self, tick: u64) -> u64 {
        tick << self.sequence_bits
    }

    /// Moves the counter forward to the start of `tick`. It never moves the counter back.
    pub fn skip_to(&self, tick: u64) {
        self.next_slot.fetch_max(self.first_slot_of(tick), Relaxed);
    }

    /// The first tick in which no id has been handed out yet.
    pub fn first_unused_tick(&self) -> u64 {
        // Dividing the counter by `slots_per_tick` gives its tick. Round up, so that a partly used
        // tick counts as used. For example, with 4 ids per tick, a counter of 20 means that tick 5
        // is untouched, but 21 means that the first unused tick is 6.
        let slots_per_tick = 1 << self.sequence_bits;
        self.next_slot.load(Relaxed).div_ceil(slots_per_tick)
    }
}
