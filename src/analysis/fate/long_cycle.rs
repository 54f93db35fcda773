//! A period too long to step through, found by baby steps and giant steps in HashLife.
//!
//! Every eighth of the first B generations is given a [`digest`]. A second copy strides on by B at a
//! time, so it lands on one of them once it has come round in a multiple of 8. B doubles as the search
//! goes, and a period p takes under 2√p steps in all. A digest only suggests it; the cells prove it.

use hashbrown::HashMap;

use super::{
    digest::digest,
    ending::Ending,
    recurrence::{Recurrence, Snapshot},
};
use crate::{
    analysis::{
        budget::{OrHalt, Runner, population},
        orbit::ListRule,
    },
    base::geometry::Bounds,
    engine::Engine,
    pattern::Pattern,
    universe::Universe,
};

/// Most long periods are multiples of this. Any other is found when it has come round a few times.
const BABY_STEP: u64 = 8;
/// A giant step costs several baby steps, so its square is this many times the generation, or more.
const STRIDE_FACTOR: u64 = 32;
/// A pattern that gets this many times as populous or as wide as it began, or as small, is let go.
const MOST_CHANGE: u64 = 2;
/// A smaller population or width counts as this much.
const SMALL: u64 = 1 << 10;

pub(super) struct LongCycleSearch {
    start: Snapshot,
    baby: Universe,
    /// The generations that the baby steps have reached, by their digests.
    seen: HashMap<u64, u64>,
    babies: u64,
    giant: Universe,
    /// Where the giant steps have got to.
    last: Snapshot,
    /// The length of a giant step.
    stride: u64,
    pub steps: u64,
}

pub(super) enum Progress {
    Searching,
    Found(Box<Ending>),
    Hopeless,
}

impl LongCycleSearch {
    /// The giant steps get a quarter of the runner's memory, and the baby steps a sixteenth, since
    /// loading halves each share.
    pub fn new(pattern: &Pattern, runner: &Runner) -> OrHalt<Self> {
        let load = |parts: usize, engine| {
            let mut runner = *runner;
            runner.options.memory = runner.options.memory.map(|bytes| bytes / parts);
            runner.options.engine = engine;
            runner.load(pattern)
        };
        Ok(Self {
            start: Snapshot::new(pattern.clone(), 0),
            baby: load(8, runner.options.engine)?,
            seen: HashMap::new(),
            babies: 0,
            giant: load(2, Engine::Hash)?,
            last: Snapshot::new(pattern.clone(), 0),
            stride: BABY_STEP,
            steps: 0,
        })
    }

    pub fn memory_used(&self) -> usize {
        self.baby.memory_used() + self.giant.memory_used()
    }

    /// Takes a step of either kind, but none past the generation `last`.
    pub fn step(&mut self, last: u64, rule: &ListRule, runner: &Runner) -> OrHalt<Progress> {
        self.steps += 1;
        if self.last.time / self.stride * STRIDE_FACTOR >= self.stride {
            self.stride *= 2;
        }
        if self.babies < self.stride {
            let now = runner.copy(&self.baby)?;
            self.seen.entry(digest(&now)).or_insert(self.babies);
            runner.advance(&mut self.baby, BABY_STEP)?;
            self.babies += BABY_STEP;
            return Ok(Progress::Searching);
        }
        let time = last.min(self.last.time + self.stride);
        runner.advance(&mut self.giant, time - self.last.time)?;
        if !self.is_like_start() {
            return Ok(Progress::Hopeless);
        }
        let now = Snapshot::new(runner.copy(&self.giant)?, time);
        if let Some(&earlier) = self.seen.get(&digest(&now.pattern))
            && earlier < time
            && let Some(ending) = self.proof(earlier, time, rule, runner)?
        {
            return Ok(Progress::Found(ending.into()));
        }
        self.last = now;
        Ok(match time == last {
            true => Progress::Hopeless,
            false => Progress::Searching,
        })
    }

    fn is_like_start(&self) -> bool {
        let side = |bounds: Option<Bounds>| {
            let side = bounds.map(|at| at.width.max(at.height)).unwrap_or_default();
            side.try_into().unwrap_or(u64::MAX)
        };
        let is_like = |a: u64, b: u64| a.max(b) / MOST_CHANGE <= a.min(b).max(SMALL);
        is_like(self.start.population, population(&self.giant))
            && is_like(side(self.start.pattern.bounds()), side(self.giant.bounds()))
    }

    /// The ending, if the giant's generation, `time`, has the cells of an earlier one.
    fn proof(
        &self,
        earlier: u64,
        time: u64,
        rule: &ListRule,
        runner: &Runner,
    ) -> OrHalt<Option<Ending>> {
        let mut runner = *runner;
        runner.options = runner.options.engine(Engine::Hash);
        let period = time - earlier;
        let ending_from = |from: &Snapshot, universe: &Universe| -> OrHalt<_> {
            let shift = from.shift_to(universe, population(universe), rule);
            let cycle =
                shift.map(|shift| Recurrence { period, shift }.shortest(from, rule, &runner));
            Ok(cycle
                .transpose()?
                .map(|cycle| Ending::of_whole(from, cycle, rule)))
        };
        // A proof from the start spares the search for a lifespan, which would take whole periods.
        if period > self.last.time {
            let mut universe = runner.load(&self.last.pattern)?;
            runner.advance(&mut universe, period - self.last.time)?;
            if let Some(ending) = ending_from(&self.start, &universe)? {
                return Ok(Some(ending));
            }
        }
        let from = Snapshot::new(runner.after(&self.start.pattern, earlier)?, earlier);
        ending_from(&from, &self.giant)
    }
}
