//! Which generations of a run are looked at.

use std::fmt;

use num_bigint::BigUint;
use num_traits::One;

/// The generations that a [`Run`](super::Run) shows its observer, counted from its first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// The distance between samples, or `None` if it doubles.
    step: Option<BigUint>,
}

impl Sampling {
    /// 0, `step`, 2·`step` and so on. A step of 0 is taken as 1.
    pub fn every(step: impl Into<BigUint>) -> Self {
        Self {
            step: Some(step.into().max(BigUint::one())),
        }
    }

    /// 0, 1, 2, 4, 8 and so on.
    pub fn doubling() -> Self {
        Self { step: None }
    }

    /// Whether the generation that is `age` after a run's first is a sample.
    pub fn includes(&self, age: &BigUint) -> bool {
        self.round_up(age.clone()) == *age
    }

    /// The first sample at or after `age`.
    pub(super) fn round_up(&self, age: BigUint) -> BigUint {
        match &self.step {
            Some(step) if step.is_one() => age,
            Some(step) => (age + step - 1u8) / step * step,
            None if age.count_ones() <= 1 => age,
            None => BigUint::one() << age.bits(),
        }
    }
}

/// The step, or `log` if it doubles.
impl fmt::Display for Sampling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.step {
            Some(step) => step.fmt(f),
            None => f.pad("log"),
        }
    }
}
