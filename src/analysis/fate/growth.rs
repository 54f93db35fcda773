//! What the population alone suggests. It is evidence, never proof.

use std::{iter, ops::Range};

use crate::{
    analysis::budget::{Halt, Limit, OrHalt, Runner, population},
    pattern::Pattern,
};

/// The least q, up to `longest`, for which N(t + 2q) - 2N(t + q) + N(t) is 0 throughout.
pub(crate) fn steady_period(populations: &[u64], longest: usize) -> Option<usize> {
    let mut witness = 0;
    let longest = longest.min(populations.len() / 3);
    (1..=longest).find(|&q| is_steady(populations, [q, q], 0, &mut witness))
}

/// Whether N(t + q + r) - N(t + q) - N(t + r) + N(t) is 0 from t = `first` on. A generation that refutes
/// one period usually refutes the next, so the last to do so is kept in `witness`, and tried first.
fn is_steady(populations: &[u64], [q, r]: [usize; 2], first: usize, witness: &mut usize) -> bool {
    let at = |t: usize| u128::from(populations[t]);
    let ends = first + q + r..populations.len();
    let mut ends = iter::once(ends.start.max(*witness)).chain(ends);
    let refuted = ends.find(|&t| at(t) + at(t - q - r) != at(t - q) + at(t - r));
    *witness = refuted.unwrap_or(*witness);
    refuted.is_none()
}

/// The periods over which the population has lately risen as a machine's would, in order. It takes little
/// evidence, since a proof will follow: a quarter of the populations, and a little over two periods.
///
/// What a machine gains in its period q varies with the phase of what it makes, which may have a period
/// r of its own. Then N(t + q + r) - N(t + q) - N(t + r) + N(t) is 0 long before a common multiple shows.
pub(crate) fn rising_periods(populations: &[u64], other_periods: &[usize]) -> Vec<usize> {
    let count = populations.len();
    let with = |other: Option<usize>| {
        let mut witness = 0;
        let (q, r, first) = (1..count / 2).find_map(|q| {
            let r = other.unwrap_or(q);
            let evidence = if other.is_some() { q / 2 } else { q / 8 };
            let length = (q + r + evidence.max(12)).max(count / 4);
            let first = count.checked_sub(length)?;
            is_steady(populations, [q, r], first, &mut witness).then_some((q, r, first))
        })?;
        (first..first + r)
            .all(|t| populations[t + q] > populations[t])
            .then_some(q)
    };
    let others = iter::once(None).chain(other_periods.iter().copied().map(Some));
    let mut periods: Vec<_> = others.filter_map(with).collect();
    periods.sort_unstable();
    periods
}

/// Whether the population changes from the start of one steady period to the next, and which way.
pub(crate) fn trend(populations: &[u64], period: usize) -> Option<std::cmp::Ordering> {
    let mut changes = (0..period).map(|t| populations[t + period].cmp(&populations[t]));
    let first = changes.next()?;
    changes.all(|change| change == first).then_some(first)
}

/// Linear growth.
#[derive(Clone, Debug)]
pub(crate) struct Growth {
    /// The population at each generation of one period, and its gain in a period.
    phases: Vec<(u64, u64)>,
    /// The last generation at which the population was as predicted, from the first of `phases`.
    pub checked: u64,
}

impl Growth {
    /// Measures growth at every generation, given a multiple of its period if it has one.
    pub fn measure(pattern: &Pattern, multiple: u64, runner: &Runner) -> OrHalt<Option<Self>> {
        let mut universe = runner
            .reserving(5 * multiple as usize * size_of::<u64>())?
            .load(pattern)?;
        let mut populations = vec![population(&universe)];
        for _ in 0..3 * multiple {
            runner.advance(&mut universe, 1)?;
            populations.push(population(&universe));
        }
        Ok(Self::of_three_periods(&populations, 3 * multiple))
    }

    /// The growth that populations show, which span three of a multiple of its period.
    pub fn of_three_periods(populations: &[u64], checked: u64) -> Option<Self> {
        let period = steady_period(populations, populations.len() / 3);
        let rising = period.filter(|&q| trend(populations, q).is_some_and(|trend| trend.is_gt()));
        rising.map(|q| Self {
            phases: (0..q)
                .map(|t| (populations[t], populations[t + q] - populations[t]))
                .collect(),
            checked,
        })
    }

    pub fn period(&self) -> u64 {
        self.phases.len() as u64
    }

    /// The gain in a period, if it is the same from every phase.
    pub fn gain(&self) -> Option<u64> {
        let (_, gain) = self.phases[0];
        self.phases
            .iter()
            .all(|phase| phase.1 == gain)
            .then_some(gain)
    }

    /// Checks the prediction at doubling distances up to the end of `horizon`, or past its start if
    /// the budget ends first.
    /// Returns the generation at which it fails, if it does.
    pub fn confirm(
        &mut self,
        pattern: &Pattern,
        horizon: Range<u64>,
        runner: &Runner,
    ) -> OrHalt<Option<u64>> {
        let mut universe = runner.load(pattern)?;
        let mut time = 0;
        while self.checked < horizon.end {
            let next = horizon.end.min((self.checked + 1).next_power_of_two());
            match runner.advance(&mut universe, next - time) {
                Err(Halt::Limit(Limit::TimeLimit | Limit::Memory)) if time >= horizon.start => {
                    break;
                }
                advanced => advanced?,
            }
            time = next;
            let (base, gain) = self.phases[(time % self.period()) as usize];
            let predicted = u128::from(base) + u128::from(gain) * u128::from(time / self.period());
            if universe.population() != predicted.into() {
                return Ok(Some(time));
            }
            self.checked = time;
        }
        Ok(None)
    }
}

/// The k for which the population has lately grown like t^k, from (generation, population) pairs.
pub(crate) fn exponent(history: &[(u64, u64)]) -> Option<f64> {
    let &(now, population) = history.last()?;
    let &(then, earlier) = history.iter().rfind(|&&(then, _)| then <= now / 4)?;
    let log_ratio = |a: u64, b: u64| (a as f64 / b as f64).ln();
    let exponent = log_ratio(population, earlier) / log_ratio(now, then);
    // Adding 0 turns -0 into 0.
    (then > 0 && exponent.is_finite()).then(|| (exponent * 100.0).round() / 100.0 + 0.0)
}
