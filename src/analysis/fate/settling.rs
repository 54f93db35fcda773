//! Noticing that a long run has settled, without slowing it much.
//!
//! At generations that grow by half each time, a copy of the universe is classified for a short while.
//! The run has settled if the copy ends with a lifespan of 0.
//!
//! A settled population repeats, so it soon stops setting records. While a large one sets them, the
//! proof waits and the looks are far apart, at powers of two, which costs HashLife nothing.

use num_bigint::BigUint;

use super::{
    ash::OrbitCache,
    classify::{Classifier, Inquiry, Verdict},
    ending::Ending,
    lifespan::lifespan,
};
use crate::{
    analysis::{
        budget::{Budget, FAR, Halt, Limit, OrHalt, Runner, bytes, population},
        history::unmarked,
        orbit::ListRule,
    },
    base::{
        error::{Error, Result},
        interrupt::Interrupt,
    },
    engine::Engine,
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
const RECORDS: u32 = 2;
/// While it does, each look is this many times as late as the last, or a little more.
const GROWING_FACTOR: u64 = 8;
/// Multiples of the commonest periods, and of more.
const COMMON_PERIODS: [u64; 2] = [24, 120];
/// A look may take this much even when the run's engine has all the memory.
const LEAST_MEMORY: usize = 2 << 20;

#[derive(Debug)]
pub(crate) struct SettlingCheck {
    /// Where the run began; looks and the lifespan count from here.
    start: Pattern,
    /// The highest population at any look, and how many looks in a row have raised it.
    peak: u64,
    records: u32,
    /// The age and the population at the last look.
    last: (u64, u64),
    /// The lifespan, once it is known.
    pub lifespan: Option<u64>,
}

impl SettlingCheck {
    pub fn new(start: Pattern) -> Self {
        Self {
            start,
            peak: 0,
            records: 0,
            last: (0, 0),
            lifespan: None,
        }
    }

    /// The first generation to be looked at that is no earlier than `generation`.
    pub fn look_from(&self, generation: &BigUint) -> Option<BigUint> {
        let age = self.age(generation)?;
        if self.is_growing() {
            let look = (self.last.0 * GROWING_FACTOR).max(age).next_power_of_two();
            return Some(self.start.generation() + look);
        }
        let next = |&age: &u64| Some((age + age / 2).max(FIRST_LOOK).next_multiple_of(4));
        let look = std::iter::successors(Some(0), next).find(|&look| look >= age)?;
        Some(self.start.generation() + look)
    }

    /// Sets the lifespan if the universe has settled, unless an interrupt cuts the proof short.
    /// The proof is not put off at a run's last generation.
    ///
    /// Fails with [`Error::OutOfMemory`] if the population is level, and no proof fits beside the
    /// universe.
    pub fn look(
        &mut self,
        universe: &mut Universe,
        is_last: bool,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let Some(age) = self
            .age(universe.generation())
            .filter(|&age| age > self.last.0 || age == 0)
        else {
            return Ok(());
        };
        let population = population(universe);
        let is_level = population.abs_diff(self.last.1) <= population / 256;
        self.last = (age, population);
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
        let mut proved = self.prove(universe, interrupt, classify);
        if matches!(proved, Err(Halt::Limit(Limit::Memory))) {
            if universe.engine() == Engine::Hash {
                // Most of HashLife's memory may be its cache, which reloading the cells frees.
                universe.rewind(&universe.snapshot())?;
            }
            proved = self.prove(universe, interrupt, prove_at_once);
        }
        match (proved, universe.options().memory) {
            (Ok(lifespan), _) => self.lifespan = lifespan,
            (Err(Halt::Error(error)), _) => return Err(error),
            (Err(Halt::Limit(Limit::Memory)), Some(limit)) if is_level => {
                return Err(Error::OutOfMemory { limit });
            }
            (Err(Halt::Limit(_)), _) => {}
        }
        Ok(())
    }

    /// Whether the population keeps setting records, so that the looks are far apart.
    pub fn is_growing(&self) -> bool {
        self.records >= RECORDS && self.peak > SMALL_POPULATION
    }

    fn age(&self, generation: &BigUint) -> Option<u64> {
        let start = self.start.generation();
        let age = (generation >= start).then(|| generation - start)?;
        age.try_into().ok().filter(|&age| age < FAR)
    }

    fn prove(
        &self,
        universe: &Universe,
        interrupt: Interrupt,
        find_ending: fn(&Pattern, u64, Runner) -> OrHalt<Option<Ending>>,
    ) -> OrHalt<Option<u64>> {
        let (age, _) = self.last;
        let mut options = universe.options();
        let held = universe.memory_used() + bytes(&self.start);
        // Some is kept back for what the allocator holds on to, after all the copies that a proof makes.
        let share = |limit: usize| (limit - limit / 8).saturating_sub(held).max(LEAST_MEMORY);
        options.memory = options.memory.map(share);
        let runner = Runner {
            options,
            interrupt,
            kernel: None,
        };
        let now = unmarked(runner.copy(universe)?)?;
        let (whole, runner) = (runner, runner.reserving(bytes(&now))?);
        if self.is_growing() && keeps_growing(&now, universe.engine(), age, runner)? {
            return Ok(None);
        }
        let Some(mut ending) = find_ending(&now, age, runner)? else {
            return Ok(None);
        };
        let runner = runner.reserving(ending.bytes())?;
        if lifespan(&now, ending.time, &ending, &runner)?.0 > 0 {
            return Ok(None);
        }
        ending.time += age;
        drop(now);
        let runner = whole.reserving(ending.bytes())?;
        let start = unmarked(self.start.clone())?;
        Ok(Some(lifespan(&start, age, &ending, &runner)?.0))
    }
}

/// The ending that a short run of a pattern of this age finds.
fn classify(now: &Pattern, age: u64, runner: Runner) -> OrHalt<Option<Ending>> {
    let longest = if now.rule().is_bounded() {
        FAR
    } else {
        LONGEST_TRIAL
    };
    let budget =
        Budget::new().max_generations((age / 8).clamp(FIRST_LOOK, longest).next_multiple_of(4));
    Ok(
        match Classifier::new(now, &budget, runner)?.verdict(Inquiry::Ending)? {
            Verdict::Ends(ending) => Some(ending),
            _ => None,
        },
    )
}

/// The same with a guess at the longest period, which needs one engine less.
fn prove_at_once(now: &Pattern, age: u64, runner: Runner) -> OrHalt<Option<Ending>> {
    if now.rule().finite_grid().is_some() {
        return Err(Halt::Limit(Limit::Memory));
    }
    let (rule, window) = (ListRule::of(now), (age / 1024).clamp(16, 1024));
    let proof = OrbitCache::new(rule.clone()).prove(now, window, &runner)?;
    Ok(proof.ok().map(|ash| Ending::of_parts(ash, 0, &rule)))
}

/// Whether the population of a pattern of this age rises twice more, in a small part of that age.
fn keeps_growing(now: &Pattern, engine: Engine, age: u64, mut runner: Runner) -> OrHalt<bool> {
    let longest = if engine == Engine::Hash {
        age / 16
    } else {
        age / 64
    };
    let [short, long] = COMMON_PERIODS;
    let step = (longest / long)
        .checked_ilog2()
        .map_or(short, |doublings| long << doublings);
    runner.options.engine = engine;
    let mut universe = runner.load(now)?;
    for _ in 0..2 {
        let before = population(&universe);
        runner.advance(&mut universe, step)?;
        if population(&universe) <= before {
            return Ok(false);
        }
    }
    Ok(true)
}
