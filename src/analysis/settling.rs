//! Noticing that a long run has settled, without slowing it much.
//!
//! At generations that grow by half each time, a copy of the universe is classified for a short while.
//! The run has settled if the copy ends with a lifespan of 0.
//!
//! A settled population repeats, so it soon stops setting records. While a large one sets them, the
//! proof waits and the looks are at powers of two, which cost HashLife nothing.

use num_bigint::BigUint;

use super::{
    budget::{Budget, FAR, Halt, Limit, Runner, Work, bytes, population},
    classify::{Classifier, Verdict},
    general::history::unmarked,
    lifespan::lifespan,
};
use crate::{
    engine::Engine,
    error::{Error, Result},
    interrupt::Interrupt,
    pattern::Pattern,
    universe::Universe,
};

const FIRST_LOOK: u64 = 64;
/// On the unbounded plane HashLife may be racing ahead, and a longer trial would hold it back.
const LONGEST_TRIAL: u64 = 1 << 13;
/// Past this, a look costs far more than the run between two looks.
const MAX_POPULATION: u64 = 1 << 22;
/// Up to this, a look is too cheap to be worth putting off.
const SMALL_POPULATION: u64 = 256;
/// A population counts as growing when it has set a record at this many looks in a row.
const RECORDS: u32 = 3;
/// A multiple of the commonest periods.
const COMMON_PERIOD: u64 = 120;
/// A look may take this much even when the run's engine has all the memory.
const LEAST_MEMORY: usize = 2 << 20;

#[derive(Debug)]
pub(crate) struct SettlingCheck {
    /// Where the run began; looks and the lifespan count from here.
    start: Pattern,
    /// The highest population at any look, and how many looks in a row have raised it.
    peak: u64,
    records: u32,
    /// The lifespan, once it is known.
    pub lifespan: Option<u64>,
}

impl SettlingCheck {
    pub fn new(start: Pattern) -> Self {
        Self {
            start,
            peak: 0,
            records: 0,
            lifespan: None,
        }
    }

    /// The first generation to be looked at that is no earlier than `generation`.
    pub fn look_from(&self, generation: &BigUint) -> Option<BigUint> {
        let age = self.age(generation)?;
        if self.is_growing() {
            return Some(self.start.generation() + age.next_power_of_two());
        }
        let next = |&age: &u64| Some((age + age / 2).max(FIRST_LOOK).next_multiple_of(4));
        let look = std::iter::successors(Some(0), next).find(|&look| look >= age)?;
        Some(self.start.generation() + look)
    }

    /// Sets the lifespan if the universe has settled, unless an interrupt cuts the proof short.
    /// The proof is not put off at a run's last generation.
    ///
    /// Fails with [`Error::OutOfMemory`] if the proof does not fit beside the universe.
    pub fn look(
        &mut self,
        universe: &mut Universe,
        is_last: bool,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let population = population(universe);
        self.records = if population > self.peak {
            self.records + 1
        } else {
            0
        };
        self.peak = self.peak.max(population);
        if population > MAX_POPULATION || (self.is_growing() && !is_last) {
            return Ok(());
        }
        let interrupt = Interrupt {
            pause: None,
            ..*interrupt
        };
        let mut proved = self.prove(universe, interrupt);
        if matches!(proved, Err(Halt::Limit(Limit::Memory)))
            && universe.memory_used() > LEAST_MEMORY
        {
            // Most of an engine's memory may be HashLife's cache.
            universe.rewind(&universe.snapshot())?;
            proved = self.prove(universe, interrupt);
        }
        match (proved, universe.options().memory) {
            (Ok(lifespan), _) => self.lifespan = lifespan,
            (Err(Halt::Error(error)), _) => return Err(error),
            (Err(Halt::Limit(Limit::Memory)), Some(limit)) => {
                return Err(Error::OutOfMemory { limit });
            }
            (Err(Halt::Limit(_)), _) => {}
        }
        Ok(())
    }

    fn is_growing(&self) -> bool {
        self.records >= RECORDS && self.peak > SMALL_POPULATION
    }

    fn age(&self, generation: &BigUint) -> Option<u64> {
        let start = self.start.generation();
        let age = (generation >= start).then(|| generation - start)?;
        age.try_into().ok().filter(|&age| age < FAR)
    }

    fn prove(&self, universe: &Universe, interrupt: Interrupt) -> Work<Option<u64>> {
        let Some(age) = self.age(universe.generation()) else {
            return Ok(None);
        };
        let (mut options, held) = (
            universe.options(),
            universe.memory_used() + bytes(&self.start),
        );
        options.memory = (options.memory).map(|limit| limit.saturating_sub(held).max(LEAST_MEMORY));
        let runner = Runner { options, interrupt };
        let longest = if universe.rule().is_bounded() {
            FAR
        } else {
            LONGEST_TRIAL
        };
        let trial = (age / 8).clamp(FIRST_LOOK, longest).next_multiple_of(4);
        let now = unmarked(runner.copy(universe)?)?;
        let runner = runner.beside(bytes(&now))?;
        if self.is_growing() && keeps_growing(&now, universe.engine(), trial, runner)? {
            return Ok(None);
        }
        let budget = Budget::new().max_generations(trial);
        let verdict = Classifier::new(&now, &budget, runner)?.verdict()?;
        let Verdict::Ends(mut ending) = verdict else {
            return Ok(None);
        };
        let runner = runner.beside(ending.bytes())?;
        if lifespan(&now, ending.time, &ending, &runner)?.0 > 0 {
            return Ok(None);
        }
        ending.time += age;
        let start = unmarked(self.start.clone())?;
        Ok(Some(lifespan(&start, age, &ending, &runner)?.0))
    }
}

/// Whether the population rises twice more, within that many generations.
fn keeps_growing(
    now: &Pattern,
    engine: Engine,
    generations: u64,
    mut runner: Runner,
) -> Work<bool> {
    let Some(doublings) = (generations.min(LONGEST_TRIAL) / 2 / COMMON_PERIOD).checked_ilog2()
    else {
        return Ok(false);
    };
    runner.options.engine = engine;
    let mut universe = runner.load(now)?;
    for _ in 0..2 {
        let before = population(&universe);
        runner.advance(&mut universe, COMMON_PERIOD << doublings.min(3))?;
        if population(&universe) <= before {
            return Ok(false);
        }
    }
    Ok(true)
}
