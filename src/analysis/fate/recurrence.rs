//! A whole pattern that comes back to its own shape. This needs no list of its cells, so it serves
//! for patterns of any size, and it is how every pattern on a finite grid ends.

use num_bigint::BigInt;

use crate::{
    analysis::{
        budget::{OrHalt, Runner, population},
        orbit::{ListRule, Shift},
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
}

impl Snapshot {
    pub fn new(pattern: Pattern, time: u64) -> Self {
        Self {
            population: pattern.population().try_into().unwrap_or(u64::MAX),
            bounds: pattern.bounds(),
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
        if rule.projected(shift) != shift {
            return None;
        }
        let now = match shift.into() {
            (0, 0) => universe.snapshot(),
            (dx, dy) => universe.snapshot().shifted(-dx, -dy),
        };
        (now.states() == self.pattern.states()).then_some(shift.into())
    }

    /// The snapshot's displacement after that many generations, if it is then back in shape.
    pub fn recurs(&self, after: u64, rule: &ListRule, runner: &Runner) -> OrHalt<Option<Shift>> {
        let mut universe = runner.load(&self.pattern)?;
        runner.advance(&mut universe, after)?;
        Ok(self.shift_to(&universe, population(&universe), rule))
    }
}

/// A period, and the displacement in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Recurrence {
    pub period: u64,
    pub shift: Shift,
}

impl Recurrence {
    /// The shortest cycle of a pattern that is known to have this one.
    pub fn shortest(mut self, of: &Snapshot, rule: &ListRule, runner: &Runner) -> OrHalt<Self> {
        let mut unfactored = self.period / rule.background_period();
        let mut factor = 2;
        while unfactored > 1 {
            if factor * factor > unfactored {
                factor = unfactored;
            }
            let mut is_spare = true;
            while unfactored.is_multiple_of(factor) {
                unfactored /= factor;
                let period = self.period / factor;
                if is_spare && let Some(shift) = of.recurs(period, rule, runner)? {
                    self = Self { period, shift };
                } else {
                    is_spare = false;
                }
            }
            factor += 1;
        }
        Ok(self)
    }
}
