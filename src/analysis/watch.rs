//! Running a pattern until its fate is known.
//!
//! The run goes in epochs, each a quarter longer than all before it. The population is sampled
//! throughout, and at the end of an epoch it says which proof is worth trying.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::{
    ash::{Ash, Catalogue, Doubt},
    budget::{Budget, FAR, Halt, Limit, Runner, Work, population},
    cycle::{Cycle, Landmark},
    ending::{Ending, Form},
    fate::{Fate, Kind},
    growth::{Growth, exponent, steady_period, trend},
    space::Space,
};
use crate::{error::Result, pattern::Pattern, universe::Universe};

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

/// The fate of a pattern, within the default [`Budget`].
///
/// # Errors
/// As for [`analyze_within`].
pub fn analyze(pattern: &Pattern) -> Result<Fate> {
    analyze_within(pattern, &Budget::new())
}

/// The fate of a pattern. It is [`Kind::Unknown`] if the budget ends first.
///
/// ```
/// use sparselife::analysis::{Budget, Kind, Limit, analyze_within, from_apgcode};
///
/// let exploding = from_apgcode("xs4_33").unwrap().with_rule("B2/S".parse().unwrap());
/// let fate = analyze_within(&exploding, &Budget::new().max_generations(100))?;
/// assert_eq!((fate.kind, fate.limit), (Kind::Unknown, Some(Limit::Generations)));
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// Cells lie outside the rule's grid, or the chosen engine cannot run the pattern.
pub fn analyze_within(pattern: &Pattern, budget: &Budget) -> Result<Fate> {
    let (pattern, runner) = (near_origin(pattern), budget.start());
    let (mut history, mut population) = (Vec::new(), None);
    let fate = Watch::new(&pattern, budget, runner).and_then(|mut watch| {
        let verdict = watch.verdict();
        population = Some(watch.population());
        history = watch.into_history();
        let generations = history.last().map_or(0, |&(time, _)| time);
        match verdict? {
            Verdict::Ends(ending) => ending.fate(&pattern, generations, &runner),
            Verdict::Grows(growth) => {
                let mut fate = Fate::new(&pattern, Kind::Grows, generations + growth.checked);
                fate.growth_period = Some(growth.period());
                fate.growth_per_period = growth.gain();
                Ok(fate)
            }
        }
    });
    fate.or_else(|halt| match halt {
        Halt::Error(error) => Err(error),
        Halt::Limit(limit) => {
            let generations = history.last().map_or(0, |&(time, _)| time);
            let mut fate = Fate::new(&pattern, Kind::Unknown, generations);
            (fate.limit, fate.population) = (Some(limit), population);
            fate.growth_exponent = exponent(&history);
            Ok(fate)
        }
    })
}

/// A fate is the same anywhere along an infinite axis, and the proofs need room in 64 bits.
fn near_origin(pattern: &Pattern) -> Pattern {
    let excess = |at: BigInt| {
        if at.bits() < FAR.ilog2() as u64 {
            BigInt::ZERO
        } else {
            at
        }
    };
    match pattern
        .bounds()
        .map(|bounds| [bounds.x, bounds.y].map(excess))
    {
        Some([x, y]) if x.bits() + y.bits() > 0 && pattern.check_grid().is_ok() => {
            pattern.clone().shifted(-x, -y)
        }
        _ => pattern.clone(),
    }
}

#[expect(
    clippy::large_enum_variant,
    reason = "nearly every soup has the large one"
)]
pub(super) enum Verdict {
    Ends(Ending),
    /// It was measured from the generation at which the watch stopped.
    Grows(Growth),
}

pub(super) struct Watch<'a> {
    budget: &'a Budget,
    runner: Runner<'a>,
    catalogue: Catalogue,
    universe: Universe,
    time: u64,
    /// The population at each stride, up to `time`.
    samples: Vec<u64>,
    /// The highest population sampled. Its trend is steadier than the population's.
    peak: u64,
    /// The generation and the peak at the end of each epoch.
    history: Vec<(u64, u64)>,
    /// The start, and the end of a recent epoch.
    landmarks: Vec<Landmark>,
    /// The least window for the next proof. It grows while a steady pattern defies proof.
    window: u64,
    /// Growth seen before this generation is known not to last.
    doubts_growth_until: u64,
}

impl<'a> Watch<'a> {
    pub fn new(pattern: &Pattern, budget: &'a Budget, runner: Runner<'a>) -> Work<Self> {
        let start = Landmark::new(pattern.clone(), 0);
        Ok(Self {
            budget,
            runner,
            catalogue: Catalogue::new(Space::of(pattern)),
            universe: runner.load(pattern)?,
            time: 0,
            samples: vec![start.population],
            peak: start.population,
            history: Vec::new(),
            landmarks: vec![start],
            window: STRIDE,
            doubts_growth_until: 0,
        })
    }

    pub fn verdict(&mut self) -> Work<Verdict> {
        let last = self.budget.max_generations.saturating_add(STRIDE - 1) / STRIDE * STRIDE;
        loop {
            let epoch = (self.time / 4).next_multiple_of(STRIDE).max(SHORTEST_EPOCH);
            let epoch = epoch.min(last - self.time);
            if let Some(ending) = self.run_epoch(epoch)? {
                return Ok(Verdict::Ends(ending));
            }
            self.history.push((self.time, self.peak));
            if let Some(ending) = self.try_settling(epoch, self.time == last)? {
                return Ok(Verdict::Ends(ending));
            } else if let Some(growth) = self.try_growth()? {
                return Ok(Verdict::Grows(growth));
            } else if self.time == last {
                return Err(Halt::Limit(Limit::Generations));
            }
            // A copy of a pattern that is still swelling would only cost memory.
            let before = self.history.iter().nth_back(1).map_or(0, |&(_, then)| then);
            if self.population() <= before + before / 8 + 100 {
                self.landmarks.truncate(1);
                self.landmarks
                    .push(Landmark::new(self.universe.snapshot(), self.time));
            }
        }
    }

    fn into_history(mut self) -> Vec<(u64, u64)> {
        self.history.push((self.time, self.peak));
        self.history
    }

    fn population(&self) -> u64 {
        self.samples[self.samples.len() - 1]
    }

    fn ending(&self, time: u64, form: Form) -> Option<Ending> {
        let space = self.catalogue.space.clone();
        Some(Ending { time, space, form })
    }

    /// Runs an epoch, unless the pattern dies or returns to a landmark first.
    fn run_epoch(&mut self, epoch: u64) -> Work<Option<Ending>> {
        let end = self.time + epoch;
        if epoch > LONGEST_SAMPLED {
            self.runner
                .advance(&mut self.universe, epoch - LONGEST_SAMPLED)?;
            self.time = end - LONGEST_SAMPLED;
            self.samples = vec![population(&self.universe)];
        }
        loop {
            let (population, space) = (self.population(), &self.catalogue.space);
            self.peak = self.peak.max(population);
            if population == 0 {
                return Ok(self.ending(self.time, Form::Parts(Ash::default())));
            } else if population > self.budget.max_population {
                return Err(Halt::Limit(Limit::Population));
            }
            for landmark in &self.landmarks {
                if landmark.population == population
                    && landmark.time < self.time
                    && let Some(shift) = landmark.shift_to(&self.universe, space)
                {
                    let period = self.time - landmark.time;
                    let cycle = Cycle { period, shift }.shortest(landmark, space, &self.runner)?;
                    return Ok(self.ending(
                        landmark.time,
                        Form::Whole(landmark.pattern.clone().into(), cycle),
                    ));
                }
            }
            if self.time == end {
                return Ok(None);
            }
            self.runner.advance(&mut self.universe, STRIDE)?;
            self.time += STRIDE;
            self.samples.push(super::budget::population(&self.universe));
        }
    }

    /// The samples of the last so many generations.
    fn recent(&self, generations: u64) -> &[u64] {
        let count = (generations / STRIDE + 1).min(self.samples.len() as u64);
        &self.samples[self.samples.len() - count as usize..]
    }

    fn try_settling(&mut self, epoch: u64, is_last_chance: bool) -> Work<Option<Ending>> {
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
        match self
            .catalogue
            .prove(&self.universe.snapshot(), window, &self.runner)?
        {
            Ok(ash) => return Ok(self.ending(self.time, Form::Parts(ash))),
            Err(Doubt::Restless) if period.is_some() => {
                self.window = (2 * window).min(self.time / 2)
            }
            Err(_) => self.window = self.window.min(self.time / 2),
        }
        Ok(None)
    }

    fn try_growth(&mut self) -> Work<Option<Growth>> {
        if self.time < self.doubts_growth_until || self.universe.rule().finite_grid().is_some() {
            return Ok(None);
        }
        let half = self.recent(self.time / 2);
        let period = steady_period(half, half.len() / 4);
        let Some(period) = period.filter(|&q| trend(half, q) == Some(Ordering::Greater)) else {
            return Ok(None);
        };
        let (multiple, left) = (
            period as u64 * STRIDE,
            self.budget.max_generations - self.time,
        );
        if 3 * multiple > left {
            return Ok(None);
        }
        let now = self.universe.snapshot();
        let Some(mut growth) = Growth::measure(&now, multiple, &self.runner)? else {
            return Ok(None);
        };
        // What is fired now may take as long as the pattern is wide to hit something.
        let size = now.bounds().map(|bounds| bounds.width.max(bounds.height));
        let size = size.and_then(|size| size.try_into().ok()).unwrap_or(FAR);
        let far = |factor| self.time.max(size).saturating_mul(factor);
        let horizon = far(HORIZON_FACTOR).max(LEAST_HORIZON).min(left);
        match growth.confirm(&now, far(LEAST_FACTOR)..horizon, &self.runner)? {
            None => return Ok(Some(growth)),
            Some(failure) => self.doubts_growth_until = self.time + failure,
        }
        Ok(None)
    }
}

/// Whether the two halves of the samples have nearly the same mean.
fn is_level(samples: &[u64]) -> bool {
    let mean =
        |part: &[u64]| part.iter().map(|&count| count as f64).sum::<f64>() / part.len() as f64;
    let (earlier, later) = samples.split_at(samples.len() / 2);
    (mean(later) / mean(earlier) - 1.0).abs() < 0.005
}
