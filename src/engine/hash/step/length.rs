//! How far a step goes, and so how far each node does.

use num_bigint::BigUint;

use crate::engine::hash::store::node::Speed;

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct StepLength {
    generations: BigUint,
    /// The lowest bit that is set in `generations`.
    lowest_bit: u64,
    /// Whether it starts from an odd generation, under a rule that alternates. It then takes just one.
    pub odd: bool,
}

impl StepLength {
    pub fn new(generations: BigUint, odd: bool) -> Self {
        Self {
            lowest_bit: generations.trailing_zeros().unwrap_or(0),
            generations,
            odd,
        }
    }

    /// Below this level, every node runs at full speed.
    pub fn lowest_slow_level(&self) -> u32 {
        self.lowest_bit as u32 + 3
    }

    /// The speeds of the two halves of a node's step. In the second, there may be nothing left to do.
    #[inline(always)]
    pub fn halves(&self, level: u32, speed: Speed) -> (Speed, Option<Speed>) {
        let half = u64::from(level - 3);
        match speed {
            Speed::Full => (Speed::Full, Some(Speed::Full)),
            Speed::Slow if !self.generations.bit(half) => (Speed::Slow, None),
            Speed::Slow => (Speed::Full, (self.lowest_bit < half).then_some(Speed::Slow)),
        }
    }

    /// The generations that a node of the `lowest` level takes.
    pub fn at_lowest_level(&self, lowest: u32, speed: Speed) -> u32 {
        let full_speed = 1 << (lowest - 2);
        match speed {
            Speed::Full => full_speed,
            Speed::Slow => self.generations.iter_u32_digits().next().unwrap_or(0) % full_speed,
        }
    }
}
