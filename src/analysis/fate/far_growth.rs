//! Growth that has no period in sight: the population is counted as the generation doubles.
//!
//! It is evidence, never proof. Only HashLife can follow a pattern far enough, and only if it is
//! regular, so the trial ends when its quadtree grows almost as fast as its population.

use num_traits::ToPrimitive;

use crate::{
    analysis::budget::{OrHalt, Runner},
    pattern::Pattern,
};

/// A regular pattern fills at least this many blocks for each node of its quadtree.
const LEAST_SHARING: u64 = 2;
/// A quadtree of this many nodes is cheap, however it has grown.
const SMALL_TREE: usize = 1 << 12;
/// The exponent must be steady for this many doublings in a row.
const STEADY_DOUBLINGS: usize = 4;
/// An exponent this near to 2 is taken for it.
const TOLERANCE: f64 = 0.05;
/// The same for 1. As far out as a trial goes, t·log t shows about 1.04.
const LINEAR_TOLERANCE: f64 = 0.015;
/// How much a quadtree may grow in a doubling: below the exponent of [`QUADRATIC`], and from there up.
const TREE_GROWTH: [f64; 2] = [1.75, 3.0];

/// A population that grows like t^`exponent`, as far as it was `checked`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trend {
    pub exponent: f64,
    pub checked: u64,
    /// Whether it is chaos that spreads.
    pub explodes: bool,
}

/// What a trial looks for.
pub(super) struct Law {
    /// A doubling with a lower exponent ends the trial.
    pub least: f64,
    /// Whether the lowest and highest exponents of the latest doublings will do.
    is_steady: fn(f64, f64) -> bool,
}

/// Breeders and spacefillers.
pub(super) const QUADRATIC: Law = Law {
    least: 1.2,
    is_steady: |low, high| 2.0 - TOLERANCE < low && high < 2.0 + TOLERANCE,
};

pub(super) const ANY_POWER: Law = Law {
    least: 0.1,
    is_steady: |low, high| high - low < TOLERANCE / 2.0,
};

pub(super) fn is_regular(pattern: &Pattern) -> bool {
    let cells = pattern.occupied();
    cells.block_count() >= LEAST_SHARING * cells.to_tree().size() as u64
}

impl Law {
    /// Runs on from `pattern`, which is `age` generations old, at least to the age `horizon` and at most
    /// to `last`. Returns the trend, if it then keeps this law.
    pub fn confirm(
        &self,
        pattern: &Pattern,
        mut age: u64,
        horizon: u64,
        last: u64,
        runner: &Runner,
    ) -> OrHalt<Option<Trend>> {
        let (mut universe, mut size) = (runner.load(pattern)?, pattern.occupied().to_tree().size());
        let (mut exponents, mut trend) = (Vec::new(), None);
        // Powers of two are HashLife's cheapest steps.
        let mut next = (age + age / 2).next_power_of_two();
        while next <= last && (age < horizon || trend.is_none()) {
            let before = universe.population().to_f64().unwrap_or(f64::MAX);
            runner.advance(&mut universe, next - age)?;
            let after = universe.population().to_f64().unwrap_or(f64::MAX);
            let exponent = (after / before).ln() / (next as f64 / age as f64).ln();
            let now = runner.reserving(universe.memory_used())?.copy(&universe)?;
            let grown = now.occupied().to_tree().size();
            let most = TREE_GROWTH[usize::from(exponent >= QUADRATIC.least)];
            if exponent < self.least || grown > SMALL_TREE.max((most * size as f64) as usize) {
                return Ok(None);
            }
            exponents.push(exponent);
            let is_steady = exponents
                .last_chunk::<STEADY_DOUBLINGS>()
                .is_some_and(|last| {
                    let extreme =
                        |pick: fn(f64, f64) -> f64| last.iter().copied().fold(exponent, pick);
                    (self.is_steady)(extreme(f64::min), extreme(f64::max))
                });
            trend = is_steady.then(|| Trend {
                exponent: rounded(exponent),
                checked: next,
                explodes: false,
            });
            (age, next, size) = (next, 2 * next, grown);
        }
        Ok(trend)
    }
}

fn rounded(exponent: f64) -> f64 {
    match exponent {
        _ if (exponent - 1.0).abs() < LINEAR_TOLERANCE => 1.0,
        _ if (exponent - 2.0).abs() < TOLERANCE => 2.0,
        _ => (exponent * 100.0).round() / 100.0,
    }
}
