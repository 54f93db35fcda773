//! How long a step to take next.
//!
//! One giant step would have nothing to show if it were stopped. So steps start small and double,
//! which repeats almost no work, and they stop doubling when they are slow and it no longer helps.

use std::time::Duration;

use num_bigint::BigUint;

/// Steps quicker than this always double.
const QUICK: Duration = Duration::from_millis(500);
/// A step may always take this long.
const LEAST_PATIENCE: Duration = Duration::from_secs(2);
/// After this many slow steps of one length, the double is tried again.
const STEPS_BEFORE_RETRY: u32 = 16;

#[derive(Clone, Debug)]
pub(super) struct Pace {
    /// The step is 2 to this power.
    exponent: u32,
    /// Steps of this length since the ramp began, earlier ones included. Doubling only at an even
    /// count keeps each step on a multiple of its length, where cached results are met again.
    taken: u64,
    /// What the last step of half this length took.
    half: Duration,
    patience: Duration,
}

impl Pace {
    pub fn new() -> Self {
        Self {
            exponent: 4,
            taken: 0,
            half: Duration::MAX,
            patience: LEAST_PATIENCE,
        }
    }

    pub fn step(&self) -> BigUint {
        BigUint::from(1u8) << self.exponent
    }

    /// A step that takes longer has met something new, and is better taken in parts.
    pub fn patience(&self) -> Duration {
        self.patience
    }

    /// Takes note of how long a whole step took.
    pub fn finished(&mut self, time: Duration) {
        self.taken += 1;
        self.patience = LEAST_PATIENCE.max(6 * time);
        let doubling_paid = time < self.half.saturating_mul(3) / 2;
        if time < QUICK || doubling_paid {
            if self.taken.is_multiple_of(2) {
                (self.exponent, self.taken, self.half) = (self.exponent + 1, self.taken / 2, time);
            }
        } else if time > 3 * QUICK && self.exponent > 0 && self.half > Duration::ZERO {
            (self.exponent, self.taken, self.half) = (self.exponent - 1, 0, Duration::ZERO);
        } else if self.taken.is_multiple_of(STEPS_BEFORE_RETRY.into()) {
            (self.exponent, self.taken, self.half) = (self.exponent + 1, self.taken / 2, time);
        }
    }

    /// Goes back to a step well below one of that many `generations`. False if there is none.
    pub fn back_off(&mut self, generations: &BigUint) -> bool {
        let exponent = generations.bits() as u32 - 1;
        let patience = if exponent < 8 {
            self.patience.saturating_mul(2)
        } else {
            self.patience
        };
        *self = Self {
            exponent: exponent.saturating_sub((exponent / 4).max(2)),
            patience,
            ..Self::new()
        };
        generations.bits() > 1
    }
}
