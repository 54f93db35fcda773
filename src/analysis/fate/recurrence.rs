//! A whole pattern that comes back to its own shape. This needs no list of its cells, so it serves
//! for patterns of any size, and it is how every pattern on a finite grid ends.

use std::cell::OnceCell;

use num_bigint::BigInt;

use super::digest::digest;
use crate::{
    analysis::{
        budget::{BYTES_PER_CELL, ClockCheck, OrHalt, Runner, population},
        orbit::{ListRule, Orbit, Shift, listed},
    },
    base::geometry::{Bounds, Cell},
    pattern::Pattern,
    universe::Universe,
};

/// A generation to compare later ones with.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub pattern: Pattern,
    pub time: u64,
    pub population: u64,
    bounds: Option<Bounds>,
    digest: OnceCell<u64>,
}

impl Snapshot {
    pub fn new(pattern: Pattern, time: u64) -> Self {
        Self {
            population: pattern.population().try_into().unwrap_or(u64::MAX),
            bounds: pattern.bounds(),
            digest: OnceCell::new(),
            pattern,
            time,
        }
    }

    /// The shift that takes the snapshot's cells to the universe's, if the grid allows one.
    pub fn shift_to(&self, universe: &Universe, population: u64, rule: &ListRule) -> Option<Shift> {
        if population != self.population {
            return None;
        }
        let (then, now) = (self.bounds.as_ref()?, universe.bounds()?);
        if (&then.width, &then.height) != (&now.width, &now.height) {
            return None;
        }
        let distance = |from: &BigInt, to: BigInt| i64::try_from(to - from).ok();
        let shift = Cell::new(distance(&then.x, now.x)?, distance(&then.y, now.y)?);
        if !rule.allows(shift) {
            return None;
        }
        let now = universe.snapshot();
        // Quadtrees are slow to compare.
        if !now.occupied().is_flat()
            && digest(&now) != *self.digest.get_or_init(|| digest(&self.pattern))
        {
            return None;
        }
        let now = match shift.into() {
            (0, 0) => now,
            (dx, dy) => now.shifted(-dx, -dy),
        };
        (now.states() == self.pattern.states()).then_some(shift.into())
    }

    /// The first of these periods, which are in order, after which the snapshot is back in shape.
    pub fn first_return(
        &self,
        periods: &[u64],
        rule: &ListRule,
        runner: &Runner,
    ) -> OrHalt<Option<Recurrence>> {
        let Some(longest) = periods.last() else {
            return Ok(None);
        };
        let mut universe = runner.load(&self.pattern)?;
        for &period in periods {
            universe.expect_more(&(longest - period).into());
            runner.advance_to(&mut universe, &(self.pattern.generation() + period))?;
            if let Some(shift) = self.shift_to(&universe, population(&universe), rule) {
                return Ok(Some(Recurrence { period, shift }));
            }
        }
        Ok(None)
    }
}

/// A period, and the displacement in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Recurrence {
    pub period: u64,
    pub shift: Shift,
}

impl Recurrence {
    /// The [cycle that is seen](Orbit::seen_cycle) where two rules take turns, if `start` has this
    /// one from that generation on.
    pub fn seen(self, start: &Pattern, lifespan: u64, runner: &Runner) -> OrHalt<Option<Self>> {
        const LONGEST_PERIOD: u64 = 1 << 16;
        if !start.rule().takes_turns() || self.period % 4 != 2 || self.period > LONGEST_PERIOD {
            return Ok(None);
        }
        let settled = runner.after(start, lifespan)?;
        let count = usize::try_from(settled.population()).unwrap_or(usize::MAX);
        runner.has_room_for(count.saturating_mul(2 * BYTES_PER_CELL))?;
        let (rule, cells) = (ListRule::of(&settled), listed(&settled).unwrap_or_default());
        let orbit = Orbit::find(&cells, self.period, &rule, runner)?;
        let seen = orbit.map(|it| it.seen_cycle(&rule, runner)).transpose()?;
        Ok(seen.map(|(period, shift)| Self { period, shift }))
    }

    /// The shortest cycle of a pattern that is known to have this one.
    pub fn shortest(self, of: &Snapshot, rule: &ListRule, runner: &Runner) -> OrHalt<Self> {
        let fractions = fractions(self.period, rule, runner)?;
        match of.first_return(&fractions, rule, runner)? {
            Some(shorter) => shorter.shortest(of, rule, runner),
            None => Ok(self),
        }
    }

    /// The shortest cycle of a pattern, if it is back in shape after this many generations.
    pub fn dividing(
        multiple: u64,
        of: &Snapshot,
        rule: &ListRule,
        runner: &Runner,
    ) -> OrHalt<Option<Self>> {
        if multiple == 0 || !multiple.is_multiple_of(rule.background_period()) {
            return Ok(None);
        }
        let periods = [fractions(multiple, rule, runner)?, vec![multiple]].concat();
        match of.first_return(&periods, rule, runner)? {
            Some(cycle) if cycle.period < multiple => cycle.shortest(of, rule, runner).map(Some),
            cycle => Ok(cycle),
        }
    }
}

/// The period divided by each of its prime factors, shortest first. Any shorter cycle divides one.
fn fractions(period: u64, rule: &ListRule, runner: &Runner) -> OrHalt<Vec<u64>> {
    let (mut unfactored, mut factor) = (period / rule.background_period(), 2);
    let (mut fractions, mut clock) = (Vec::new(), ClockCheck::new(runner));
    while unfactored > 1 {
        clock.spend(1)?;
        if factor * factor > unfactored {
            factor = unfactored;
        }
        while unfactored.is_multiple_of(factor) {
            unfactored /= factor;
            fractions.insert(0, period / factor);
        }
        factor += 1;
    }
    fractions.dedup();
    Ok(fractions)
}
