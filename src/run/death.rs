//! Finding the first empty generation without visiting every one.
//!
//! An empty universe stays empty, so a run may take long legs. When one ends with nothing alive, the
//! run goes back to where that leg began, and closes in by halves.

use num_bigint::BigUint;
use num_traits::{One, Zero};

use crate::{
    base::{error::Result, interrupt::Interrupt},
    universe::Universe,
};

#[derive(Debug, Default)]
pub(super) struct DeathSearch {
    /// The earliest generation seen to be empty.
    empty_at: Option<BigUint>,
}

impl DeathSearch {
    /// Advances a live universe towards `target`, but never past its first empty generation.
    pub fn advance(
        &mut self,
        universe: &mut Universe,
        target: &BigUint,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let start = universe.generation().clone();
        let target = match &self.empty_at {
            Some(empty_at) => ((&start + empty_at + 1u8) / 2u8).min(target.clone()),
            None => target.clone(),
        };
        if (&target - &start).is_one() {
            return universe.advance_towards(&target, interrupt);
        }
        let alive = universe.snapshot();
        universe.advance_towards(&target, interrupt)?;
        if universe.population().is_zero() && *universe.generation() > start + 1u8 {
            self.empty_at = Some(universe.generation().clone());
            universe.rewind(&alive)?;
        }
        Ok(())
    }
}
