//! Running a pattern until its fate is known.
//!
//! The run goes in epochs, each a quarter longer than all before it. The population is sampled
//! throughout, and at the end of an epoch it says which proof is worth trying.

mod far;

use std::{cmp::Ordering, collections::BTreeMap};

use self::far::FarLooks;
use super::{
    ash::{Ash, OrbitCache, ProofFailure},
    ending::Ending,
    far_growth::Trend,
    growth::{Growth, rising_periods, steady_period, trend},
    machine::{self, Machine, MachineResult, Proved},
    recurrence::{Recurrence, Snapshot},
};
use crate::{
    analysis::{
        budget::{Budget, FAR, Halt, Limit, OrHalt, Runner, bytes, population},
        orbit::ListRule,
    },
    base::cycle::Cycle,
    pattern::Pattern,
    universe::Universe,
};

/// Generations between two samples: the tile engine's natural step.
const STRIDE: u64 = 4;
const SHORTEST_EPOCH: u64 = 32;
/// The most generations sampled in an epoch. The rest of a longer one is left to HashLife.
const LONGEST_SAMPLED: u64 = 1 << 18;
const LONGEST_WINDOW: u64 = 1 << 16;
/// Growth is confirmed at this generation at least, and at this many times the pattern's age and size.
const LEAST_HORIZON: u64 = 1 << 20;
const HORIZON_FACTOR: u64 = 64;
/// If time or memory runs out first, this many times will do.
const LEAST_FACTOR: u64 = 8;
/// The cells that may be stepped one by one for a guess at a machine: so many, and so many more for
/// each generation run and each live cell.
const LEAST_EFFORT: u64 = 1 << 17;
const EFFORT_PER_UNIT: u64 = 16;
/// Multiples of the periods of most of what machines make, in samples: 96 is the Cordership's.
const OUTPUT_PERIODS: [usize; 2] = [96 / STRIDE as usize, 420 / STRIDE as usize];

/// What a classifier is asked, beyond how the pattern ends or at what steady rate it grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inquiry {
    Ending,
    /// A machine, and the ash beside it.
    Census,
    /// A machine, and whatever shows only far ahead.
    Fate,
}

#[expect(
    clippy::large_enum_variant,
    reason = "nearly every soup has the large one"
)]
pub(crate) enum Verdict {
    Ends(Ending),
    /// It was measured from the generation at which the classifier stopped. A machine that was seen
    /// at work may yet be stopped.
    Grows(Growth, Option<Machine>),
    Machine(Proved),
    Trend(Trend),
}

pub(crate) struct Classifier<'a> {
    budget: &'a Budget,
    runner: Runner<'a>,
    orbits: OrbitCache,
    universe: Universe,
    time: u64,
    population: u64,
    /// The population at each stride, up to `time`.
    samples: Vec<u64>,
    /// The highest population sampled. Its trend is steadier than the population's.
    peak: u64,
    /// The generation and the peak at the end of each epoch.
    history: Vec<(u64, u64)>,
    /// One watches for a return to the start, and another for a return to the end of a recent epoch.
    cycles: Vec<Cycle<Snapshot>>,
    /// The fewest generations in the next proof's envelope. It doubles when the proof of a steady
    /// population fails.
    window: u64,
    /// Growth seen before this generation is known not to last.
    growth_refuted_until: u64,
    /// When a machine was last looked for, by the period tried, in samples.
    machine_sought: BTreeMap<usize, u64>,
    far: FarLooks,
}

impl<'a> Classifier<'a> {
    pub fn new(pattern: &Pattern, budget: &'a Budget, runner: Runner<'a>) -> OrHalt<Self> {
        let start = Snapshot::new(pattern.clone(), 0);
        Ok(Self {
            budget,
            runner,
            orbits: OrbitCache::new(ListRule::of(pattern)),
            universe: runner.load(pattern)?,
            time: 0,
            population: start.population,
            samples: vec![start.population],
            peak: start.population,
            history: Vec::new(),
            cycles: vec![Cycle::back_to(start)],
            window: STRIDE,
            growth_refuted_until: 0,
            machine_sought: BTreeMap::new(),
            far: FarLooks::default(),
        })
    }

    pub fn verdict(&mut self, inquiry: Inquiry) -> OrHalt<Verdict> {
        match (self.run(inquiry), self.far.trend) {
            (Err(Halt::Limit(limit)), Some(trend)) if limit != Limit::Cancelled => {
                Ok(Verdict::Trend(trend))
            }
            (verdict, _) => verdict,
        }
    }

    fn run(&mut self, inquiry: Inquiry) -> OrHalt<Verdict> {
        let mut seen = None;
        loop {
            if let Some(ending) = self.next_epoch()? {
                return Ok(Verdict::Ends(ending));
            }
            match self.try_machine(inquiry, &mut seen)? {
                Some(proved) => return Ok(Verdict::Machine(proved)),
                None if self.time < self.growth_refuted_until => seen = None,
                None => {}
            }
            if let Some(growth) = self.try_growth()? {
                return Ok(Verdict::Grows(growth, seen));
            } else if inquiry == Inquiry::Fate
                && let Some(verdict) = self.look_far()?
            {
                return Ok(verdict);
            }
            self.carry_on()?;
        }
    }

    /// The last generation that the budget allows.
    fn last(&self) -> u64 {
        let period = self.orbits.rule.background_period();
        self.budget.max_generations / period * period
    }

    /// Runs an epoch, and returns the ending if it is then proved.
    fn next_epoch(&mut self) -> OrHalt<Option<Ending>> {
        let epoch = (self.time / 4).next_multiple_of(STRIDE).max(SHORTEST_EPOCH);
        let epoch = epoch.min(self.last() - self.time);
        if let Some(ending) = self.run_epoch(epoch)? {
            return Ok(Some(ending));
        }
        self.history.push((self.time, self.peak));
        self.try_settling(epoch, self.time == self.last())
    }

    /// Gets ready for another epoch, if the budget has room for one.
    fn carry_on(&mut self) -> OrHalt<()> {
        if self.time == self.last() {
            return Err(Halt::Limit(Limit::Generations));
        }
        // A copy of a pattern that is still swelling would only cost memory.
        let before = self.history.iter().nth_back(1).map_or(0, |&(_, then)| then);
        if self.population() <= before + before / 8 + 100 {
            self.keep_snapshot();
        }
        Ok(())
    }

    pub fn into_history(mut self) -> Vec<(u64, u64)> {
        self.history.push((self.time, self.peak));
        self.history
    }

    pub fn population(&self) -> u64 {
        self.population
    }

    /// The runner with the memory that the universe, the samples and the snapshots leave.
    fn spare(&self) -> OrHalt<Runner<'a>> {
        let copies = self.cycles[1..].iter().flat_map(Cycle::earlier);
        let copies: usize = copies.map(|copy| bytes(&copy.pattern)).sum();
        let held = self.universe.memory_used() + size_of_val(&self.samples[..]) + copies;
        let search = self.far.cycle_search.as_ref();
        (self.runner).reserving(held + search.map_or(0, |search| search.memory_used()))
    }

    /// A copy of the present generation, and the runner with the memory that is then left.
    fn now(&self) -> OrHalt<(Pattern, Runner<'a>)> {
        let spare = self.spare()?;
        let now = spare.copy(&self.universe)?;
        spare.reserving(bytes(&now)).map(|spare| (now, spare))
    }

    /// Makes the present generation the recent one that later ones are compared with, if it fits.
    fn keep_snapshot(&mut self) {
        self.cycles.truncate(1);
        let now = self.spare().and_then(|spare| spare.copy(&self.universe));
        // The engine may come to use half of the memory, and comparing takes a second copy.
        let fits = |now: &Pattern| self.runner.has_room_for(4 * bytes(now)).is_ok();
        let now = now.ok().filter(fits);
        self.cycles
            .extend(now.map(|now| Cycle::back_to(Snapshot::new(now, self.time))));
    }

    /// Runs an epoch, unless the pattern dies or returns to an earlier generation first.
    fn run_epoch(&mut self, epoch: u64) -> OrHalt<Option<Ending>> {
        let end = self.time + epoch;
        let mut step = 0;
        if epoch > LONGEST_SAMPLED {
            step = (epoch - LONGEST_SAMPLED).next_multiple_of(STRIDE);
            self.samples.clear();
        }
        loop {
            if step > 0 {
                self.runner.advance(&mut self.universe, step)?;
                self.time += step;
                self.population = population(&self.universe);
                // The last step that a budget allows may be a short one.
                if step.is_multiple_of(STRIDE) {
                    self.samples.push(self.population);
                }
            }
            let population = self.population();
            self.peak = self.peak.max(population);
            if population == 0 {
                let nothing = Ending::of_parts(Ash::default(), self.time, &self.orbits.rule);
                return Ok(Some(nothing));
            } else if population > self.budget.max_population {
                return Err(Halt::Limit(Limit::Population));
            } else if let Some(ending) = self.try_recurrence(step)? {
                return Ok(Some(ending));
            } else if self.time == end {
                return Ok(None);
            }
            step = STRIDE.min(end - self.time);
        }
    }

    /// The ending, if a step of this length has brought the whole pattern back to an earlier shape.
    fn try_recurrence(&mut self, step: u64) -> OrHalt<Option<Ending>> {
        let (population, rule) = (self.population(), &self.orbits.rule);
        for at in 0..self.cycles.len() {
            let cycle = &mut self.cycles[at];
            let mut shift = None;
            let is_back = |earlier: &Snapshot| {
                shift = earlier.shift_to(&self.universe, population, rule);
                shift.is_some()
            };
            cycle.observe(step, is_back, || {
                Snapshot::new(self.universe.snapshot(), self.time)
            });
            let cycle = &self.cycles[at];
            if let (Some(period), Some(shift), Some(earlier)) =
                (cycle.period, shift, cycle.earlier())
            {
                let least = Recurrence { period, shift }.shortest(earlier, rule, &self.spare()?)?;
                return Ok(Some(Ending::of_whole(earlier, least, rule)));
            }
        }
        Ok(None)
    }

    /// The samples of the last so many generations.
    fn recent(&self, generations: u64) -> &[u64] {
        let count = (generations / STRIDE + 1).min(self.samples.len() as u64);
        &self.samples[self.samples.len() - count as usize..]
    }

    fn try_settling(&mut self, epoch: u64, is_last_chance: bool) -> OrHalt<Option<Ending>> {
        if self.universe.rule().finite_grid().is_some() {
            return Ok(None);
        }
        let tails = [epoch / 4, self.time / 2].map(|tail| self.recent(tail.max(SHORTEST_EPOCH)));
        let period = tails.into_iter().find_map(|tail| {
            steady_period(tail, tail.len()).filter(|&q| trend(tail, q) == Some(Ordering::Equal))
        });
        let window = match period {
            Some(period) => self.window.max(period as u64 * STRIDE),
            // Many oscillators together have a population that may not repeat for aeons.
            None if self.history.len().is_multiple_of(3) && is_level(tails[1]) => self.time / 32,
            None if is_last_chance => STRIDE,
            None => {
                self.window = STRIDE;
                return Ok(None);
            }
        };
        let window = window.clamp(STRIDE, LONGEST_WINDOW);
        let (now, spare) = self.now()?;
        match self.orbits.prove(&now, window, &spare)? {
            Ok(ash) => return Ok(Some(Ending::of_parts(ash, self.time, &self.orbits.rule))),
            Err(ProofFailure::Aperiodic) if period.is_some() => {
                self.window = (2 * window).min(self.time / 2)
            }
            Err(_) => self.window = self.window.min(self.time / 2),
        }
        Ok(None)
    }

    /// A machine that is proved. One that is only seen at work goes in `seen`.
    fn try_machine(
        &mut self,
        inquiry: Inquiry,
        seen: &mut Option<Machine>,
    ) -> OrHalt<Option<Proved>> {
        let rule = self.universe.rule();
        let is_sought = inquiry != Inquiry::Ending && rule.is_plain() && !rule.is_bounded();
        if !is_sought || self.time < self.growth_refuted_until {
            return Ok(None);
        }
        let periods = rising_periods(&self.samples, &OUTPUT_PERIODS);
        seen.take_if(|_| periods.is_empty());
        let is_due = |period: &usize| match self.machine_sought.get(period) {
            Some(then) => seen.is_none() && self.time >= 2 * then,
            None => true,
        };
        let Some(period) = periods.into_iter().find(is_due) else {
            return Ok(None);
        };
        self.machine_sought.insert(period, self.time);
        let (now, spare) = self.now()?;
        let limits = machine::SearchLimits {
            period: period as u64 * STRIDE,
            age: self.time,
            counts_ash: inquiry == Inquiry::Census,
            left: self.last() - self.time,
            effort: LEAST_EFFORT
                + EFFORT_PER_UNIT * self.time.saturating_add(self.population).min(1 << 20),
        };
        // Without the memory to find a machine, there may still be enough to measure the growth.
        let found = match machine::find(&now, limits, &spare) {
            Err(Halt::Limit(Limit::Memory)) => None,
            found => found?,
        };
        *seen = match found {
            Some(MachineResult::Proved(proved)) => return Ok(Some(proved)),
            Some(MachineResult::Unproved(machine)) => Some(machine),
            None => seen.take(),
        };
        Ok(None)
    }

    fn try_growth(&mut self) -> OrHalt<Option<Growth>> {
        if self.time < self.growth_refuted_until || self.universe.rule().finite_grid().is_some() {
            return Ok(None);
        }
        let half = self.recent(self.time / 2);
        let period = steady_period(half, half.len() / 4);
        let Some(period) = period.filter(|&q| trend(half, q) == Some(Ordering::Greater)) else {
            return Ok(None);
        };
        let multiple = period as u64 * STRIDE;
        let left = self.budget.max_generations - self.time;
        if 3 * multiple > left {
            return Ok(None);
        }
        let (now, spare) = self.now()?;
        let Some(mut growth) = Growth::measure(&now, multiple, &spare)? else {
            return Ok(None);
        };
        let far = |factor| far(&now, self.time, factor);
        let horizon = far(HORIZON_FACTOR).max(LEAST_HORIZON).min(left);
        match growth.confirm(&now, far(LEAST_FACTOR)..horizon, &spare)? {
            None => return Ok(Some(growth)),
            Some(failure) => self.growth_refuted_until = self.time + failure,
        }
        Ok(None)
    }
}

/// That many times the pattern's age or size: what is fired now may take as long as the pattern is
/// wide to hit something.
fn far(pattern: &Pattern, age: u64, factor: u64) -> u64 {
    let size = pattern.bounds().map(|at| at.width.max(at.height));
    let size = size.and_then(|size| size.try_into().ok()).unwrap_or(FAR);
    age.max(size).saturating_mul(factor)
}

/// Whether the two halves of the samples have nearly the same mean.
fn is_level(samples: &[u64]) -> bool {
    let mean =
        |part: &[u64]| part.iter().map(|&count| count as f64).sum::<f64>() / part.len() as f64;
    let (earlier, later) = samples.split_at(samples.len() / 2);
    (mean(later) / mean(earlier) - 1.0).abs() < 0.005
}
