//! Breeders and spacefillers: a population that comes to grow fourfold as the generation doubles.
//!
//! It is evidence, never proof. Only HashLife can follow such a pattern far enough, and only if it is
//! regular, so chaos that fills the plane is left undecided.

use num_traits::ToPrimitive;

use crate::{
    analysis::budget::{OrHalt, Runner},
    engine::Engine,
    pattern::Pattern,
};

/// A regular pattern fills at least this many blocks for each node of its quadtree.
const LEAST_SHARING: u64 = 2;
/// This many doublings in a row must each have an exponent this near to 2.
const STEADY_DOUBLINGS: u32 = 4;
const TOLERANCE: f64 = 0.05;
/// A doubling with a lower exponent ends the trial.
pub(crate) const LEAST_EXPONENT: f64 = 1.2;

/// Runs on from `pattern`, which is `age` generations old, at least to the age `horizon` and at most to
/// `last`. Returns the age reached, if the growth is then quadratic.
pub(crate) fn confirm(
    pattern: &Pattern,
    mut age: u64,
    horizon: u64,
    last: u64,
    runner: &Runner,
) -> OrHalt<Option<u64>> {
    let (mut size, mut steady) = (pattern.occupied().to_tree().size(), 0);
    if pattern.occupied().block_count() < LEAST_SHARING * size as u64 {
        return Ok(None);
    }
    let mut runner = *runner;
    if runner.options.engine == Engine::Auto {
        runner.options = runner.options.engine(Engine::Hash);
    }
    let mut universe = runner.load(pattern)?;
    // Powers of two are HashLife's cheapest steps.
    let mut next = (age + age / 2).next_power_of_two();
    while next <= last && (age < horizon || steady < STEADY_DOUBLINGS) {
        let before = universe.population().to_f64().unwrap_or(f64::MAX);
        runner.advance(&mut universe, next - age)?;
        let after = universe.population().to_f64().unwrap_or(f64::MAX);
        let exponent = (after / before).ln() / (next as f64 / age as f64).ln();
        let now = runner.reserving(universe.memory_used())?.copy(&universe)?;
        let grown = now.occupied().to_tree().size();
        if exponent < LEAST_EXPONENT || grown > 3 * size {
            return Ok(None);
        }
        let is_near = (exponent - 2.0).abs() < TOLERANCE;
        steady = if is_near { steady + 1 } else { 0 };
        (age, next, size) = (next, 2 * next, grown);
    }
    Ok((steady >= STEADY_DOUBLINGS).then_some(age))
}
