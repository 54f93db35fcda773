//! When to look far ahead of the generation that the classifier has reached.
//!
//! Each look is tied to the generations run and the population, never to the clock, so that the
//! answer is the same on every machine.

use super::{Classifier, HORIZON_FACTOR, LEAST_HORIZON, Verdict, far};
use crate::{
    analysis::{
        budget::{Halt, Limit, OrHalt, bytes},
        fate::{
            far_growth::{ANY_POWER, QUADRATIC, Trend, is_regular},
            growth::exponent,
            long_cycle::{LongCycleSearch, Progress},
            recurrence::Snapshot,
        },
    },
    engine::Engine,
    rule::Family,
};

/// Quadratic growth is not looked for sooner.
const YOUNGEST_BREEDER: u64 = 512;
/// A long period, or growth at another rate, is looked for from here on.
const FIRST_LOOK: Age = Age {
    generations: 1 << 7,
    effort: 1 << 26,
};
/// A large pattern is slow to digest, so it also waits a generation for each so many of its bytes.
const BYTES_PER_GENERATION: usize = 1 << 11;
/// Signals take long to cross a wide pattern. So a period of so many times its width is sought at once,
/// and after that the search takes a step for every so many generations run.
const PERIOD_PER_WIDTH: u64 = 32;
const GENERATIONS_PER_STEP: u64 = 16;
/// Such growth is the answer only from this age or population on, or at a limit, since a machine
/// would be a better one.
const TREND_ACCEPTED: Age = Age {
    generations: 1 << 17,
    effort: 1 << 29,
};
const LARGEST_MACHINE: u64 = 1 << 22;
/// Chaos explodes once it has this many cells, and its peak has lately grown with this exponent.
const EXPLODED_POPULATION: u64 = 100_000;
const EXPLODING_EXPONENT: f64 = 1.5;

struct Age {
    generations: u64,
    /// The generations times the peak population.
    effort: u64,
}

#[derive(Default)]
pub(super) struct FarLooks {
    /// When quadratic growth was last looked for, and growth at any rate.
    breeder_sought: u64,
    trend_sought: u64,
    /// The growth that was found far ahead, and is not yet the answer.
    pub trend: Option<Trend>,
    pub cycle_search: Option<LongCycleSearch>,
    has_no_long_cycle: bool,
}

impl Classifier<'_> {
    pub(super) fn look_far(&mut self) -> OrHalt<Option<Verdict>> {
        if self.universe.rule().is_bounded() {
            return Ok(None);
        }
        let rate = exponent(&self.history).unwrap_or(0.0);
        if let Some(trend) = self.try_fast_growth(rate)? {
            return Ok(Some(Verdict::Trend(trend)));
        } else if !self.has_passed(FIRST_LOOK) || !self.may_use_hash() {
            return Ok(None);
        }
        match self.try_long_cycle() {
            Ok(Progress::Found(ending)) => return Ok(Some(Verdict::Ends(*ending))),
            Ok(Progress::Searching) => {}
            Ok(Progress::Hopeless) | Err(Halt::Limit(Limit::Memory)) => {
                (self.far.cycle_search, self.far.has_no_long_cycle) = (None, true);
            }
            Err(halt) => return Err(halt),
        }
        let is_due = self.far.trend.is_none() && self.time >= 2 * self.far.trend_sought;
        if is_due && rate >= ANY_POWER.least {
            self.far.trend_sought = self.time;
            self.far.trend = match self.try_any_growth() {
                Err(Halt::Limit(Limit::Memory)) => None,
                trend => trend?,
            };
        }
        let is_final = self.has_passed(TREND_ACCEPTED) || self.peak > LARGEST_MACHINE;
        Ok(self.far.trend.filter(|_| is_final).map(Verdict::Trend))
    }

    fn has_passed(&self, age: Age) -> bool {
        self.time >= age.generations && self.time.saturating_mul(self.peak) >= age.effort
    }

    fn may_use_hash(&self) -> bool {
        matches!(self.runner.options.engine, Engine::Auto | Engine::Hash)
            && !matches!(self.universe.rule().family(), Family::LongRange(_))
    }

    /// A breeder, a spacefiller or an explosion, given the exponent of the population so far.
    fn try_fast_growth(&mut self, rate: f64) -> OrHalt<Option<Trend>> {
        let may_breed = self.time >= YOUNGEST_BREEDER.max(2 * self.far.breeder_sought)
            && rate >= QUADRATIC.least;
        // Many separate collisions swell as fast, but are over long before they could meet.
        let start = self.cycles[0].earlier();
        let explodes = self.population >= EXPLODED_POPULATION
            && rate >= EXPLODING_EXPONENT
            && start.is_some_and(|start| self.time >= far(&start.pattern, 0, 1) / 4);
        // Replicators are regular, but unlike a breeder they keep wiping each other out.
        let swings = self.population < self.peak / 2;
        if !may_breed && !explodes {
            return Ok(None);
        }
        let (now, mut spare) = self.now()?;
        if may_breed {
            self.far.breeder_sought = self.time;
        }
        if explodes && swings || !is_regular(&now) {
            return Ok(explodes.then_some(Trend {
                exponent: rate,
                checked: self.time,
                explodes,
            }));
        } else if !may_breed {
            return Ok(None);
        } else if self.may_use_hash() {
            spare.options = spare.options.engine(Engine::Hash);
        }
        let horizon = far(&now, self.time, HORIZON_FACTOR).max(LEAST_HORIZON);
        QUADRATIC.confirm(&now, self.time, horizon, self.last(), &spare)
    }

    fn try_any_growth(&self) -> OrHalt<Option<Trend>> {
        let (now, spare) = self.now()?;
        let horizon = far(&now, self.time, HORIZON_FACTOR * HORIZON_FACTOR);
        ANY_POWER.confirm(&now, self.time, horizon, self.last(), &spare)
    }

    fn try_long_cycle(&mut self) -> OrHalt<Progress> {
        let start = self.cycles[0]
            .earlier()
            .filter(|_| !self.far.has_no_long_cycle);
        let Some(Snapshot { pattern: start, .. }) = start else {
            return Ok(Progress::Hopeless);
        };
        if self.time < (bytes(start) / BYTES_PER_GENERATION) as u64 {
            return Ok(Progress::Searching);
        }
        let steps = 2 * far(start, 0, PERIOD_PER_WIDTH).min(self.last()).isqrt()
            + self.time / GENERATIONS_PER_STEP;
        let mut search = match self.far.cycle_search.take() {
            Some(search) => search,
            None => LongCycleSearch::new(start, &self.runner)?,
        };
        let spare = self.spare()?;
        while search.steps < steps {
            let spare = spare.reserving(search.memory_used())?;
            match search.step(self.last(), &self.orbits.rule, &spare)? {
                Progress::Searching => {}
                progress => return Ok(progress),
            }
        }
        self.far.cycle_search = Some(search);
        Ok(Progress::Searching)
    }
}
