//! How long a step to take next.
//!
//! One giant step would have nothing to show if it were stopped. So steps start small and double,
//! which repeats almost no work, and they stop doubling when they are slow and it no longer helps.

use num_bigint::BigUint;

/// Steps with less work than this always double.
const QUICK: u64 = 500_000_000;
/// A step may always take this much work.
const LEAST_ALLOWANCE: u64 = 4 * QUICK;
/// After this many slow steps of one length, the double is tried again.
const STEPS_BEFORE_RETRY: u32 = 16;

#[derive(Clone, Debug)]
pub(super) struct StepSize {
    /// The step is 2 to this power.
    exponent: u32,
    /// Steps of this length since the ramp began, earlier ones included. Doubling only at an even
    /// count keeps each step on a multiple of its length, where cached results are met again.
    taken: u64,
    /// What the last step of half this length took.
    half: u64,
    allowance: u64,
}

impl StepSize {
    pub fn new() -> Self {
        Self {
            exponent: 4,
            taken: 0,
            half: u64::MAX,
            allowance: LEAST_ALLOWANCE,
        }
    }

    pub fn step(&self) -> BigUint {
        BigUint::from(1u8) << self.exponent
    }

    /// A step that takes more work has met something new, and is better taken in parts.
    pub fn allowance(&self) -> u64 {
        self.allowance
    }

    /// Takes note of the work of a whole step.
    pub fn finished(&mut self, work: u64) {
        self.taken += 1;
        self.allowance = LEAST_ALLOWANCE.max(6 * work);
        let doubling_paid = work < self.half.saturating_mul(3) / 2;
        if work < QUICK || doubling_paid {
            if self.taken.is_multiple_of(2) {
                (self.exponent, self.taken, self.half) = (self.exponent + 1, self.taken / 2, work);
            }
        } else if work > 3 * QUICK && self.exponent > 0 && self.half > 0 {
            (self.exponent, self.taken, self.half) = (self.exponent - 1, 0, 0);
        } else if self.taken.is_multiple_of(STEPS_BEFORE_RETRY.into()) {
            (self.exponent, self.taken, self.half) = (self.exponent + 1, self.taken / 2, work);
        }
    }

    /// Shortens the next step to a fraction of that many `generations`. False if they are just one.
    pub fn back_off(&mut self, generations: &BigUint) -> bool {
        let exponent = generations.bits() as u32 - 1;
        let allowance = if exponent < 8 {
            self.allowance.saturating_mul(2)
        } else {
            self.allowance
        };
        *self = Self {
            exponent: exponent.saturating_sub((exponent / 4).max(2)),
            allowance,
            ..Self::new()
        };
        generations.bits() > 1
    }
}
