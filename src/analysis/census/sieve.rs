//! Taking soups to their ends, one after another, on one thread.
//!
//! Nearly every soup ends as still lifes, blinkers and gliders, whose population is the same every
//! four generations. So the proof is tried as soon as that holds, with the shortest window. Soups
//! that end in rarer ways get longer windows, and the rest are handed to the general [`Watch`].

use std::{cmp::Reverse, ops::Range, sync::Arc};

use hashbrown::HashMap;

use super::{
    report::Terms,
    shard::Shard,
    soup, soup_blocks,
    tally::{Count, EXAMPLES, Tally},
};
use crate::{
    analysis::{
        ash::{Catalogue, Doubt, Proof},
        budget::{Budget, Halt, Limit, Runner, Work},
        ending::{Ending, Form},
        growth::steady_period,
        lifespan::lifespan,
        space::Space,
        split::Splitter,
        watch::{Verdict, Watch},
    },
    engine::{Options, tiles::Plane},
    error::Error,
    interrupt::CancelToken,
    pattern::{Blocks, Pattern},
};

/// Generations in one round of the tile engine.
const ROUND: u64 = 4;
/// Generations between two looks at a restless soup.
const GLANCE: u64 = 24;
/// Rounds in a row with no change in population that make a proof worth trying.
const QUIET_ROUNDS: u32 = 4;
/// Generations between two counts of the whole population: a multiple of the commonest periods.
const COUNT_EVERY: u64 = 120;
/// The windows tried when those counts repeat: for pulsars, and for pentadecathlons and shuttles.
const WINDOWS: [u64; 2] = [6, 30];
/// How many counts are searched for a longer rhythm.
const RHYTHM: usize = 24;
/// Few soups of Life last this long without growing for ever.
const HAND_OVER: u64 = 1 << 15;

/// What became of the soups at some positions of a slice.
#[derive(Debug)]
pub(super) struct Batch {
    pub positions: Range<u64>,
    /// It has no lifespans.
    pub tally: Tally,
    /// The soups that settled, each after a generation by which it had.
    pub settled: Vec<(Reverse<u64>, u64)>,
}

pub(super) struct Sieve {
    terms: Terms,
    budget: Budget,
    plane: Plane,
    /// The generation that the plane holds.
    time: u64,
    catalogue: Catalogue,
    splitter: Splitter,
}

impl Sieve {
    pub fn new(terms: &Terms, cancel: Option<CancelToken>) -> Self {
        let space = Space::of(&Pattern::new().with_rule(terms.rule.clone()));
        let budget = Budget::new()
            .max_generations(terms.max_generations)
            .max_population(terms.max_population)
            .time_limit(None)
            .options(Options::new().threads(1));
        Self {
            terms: terms.clone(),
            budget: cancel.iter().fold(budget, Budget::cancel_on),
            plane: Plane::single_threaded(&terms.rule),
            time: 0,
            splitter: Splitter::new(&space),
            catalogue: Catalogue::new(space),
        }
    }

    /// Runs the soups at these positions. If it is cancelled, the batch ends early.
    pub fn batch(&mut self, shard: Shard, mut positions: Range<u64>) -> Result<Batch, Error> {
        let budget = self.budget.clone();
        let runner = budget.start();
        let (mut tally, mut settled) = (Tally::default(), Vec::new());
        let mut objects = HashMap::<Arc<str>, Count<EXAMPLES>>::new();
        for position in positions.clone() {
            let soup = shard.soup(position);
            let outcome = self.verdict(soup, &runner).and_then(|verdict| {
                let Verdict::Ends(ending) = verdict else {
                    tally.growing.note(soup);
                    return Ok(());
                };
                let codes = ending.objects(&self.splitter, &runner)?;
                for code in codes.ok_or(Halt::Limit(Limit::Memory))? {
                    objects.entry(code).or_default().note(soup);
                }
                settled.push((Reverse(ending.time), soup));
                Ok(())
            });
            match outcome {
                Ok(()) => {}
                Err(Halt::Error(error)) => return Err(error),
                Err(Halt::Limit(Limit::Population)) => tally.exploded.note(soup),
                Err(Halt::Limit(Limit::Cancelled)) => {
                    positions.end = position;
                    break;
                }
                Err(Halt::Limit(_)) => tally.undecided.note(soup),
            }
        }
        tally.objects = objects
            .into_iter()
            .map(|(code, count)| (code.to_string(), count))
            .collect();
        Ok(Batch {
            positions,
            tally,
            settled,
        })
    }

    /// The exact lifespan of a soup that settles.
    pub fn lifespan(&mut self, number: u64) -> Result<Option<u64>, Error> {
        let budget = self.budget.clone();
        let runner = budget.start();
        let start = soup(&self.terms.seed_of(number)).with_rule(self.terms.rule.clone());
        let found = self
            .verdict(number, &runner)
            .and_then(|verdict| match verdict {
                Verdict::Ends(ending) => {
                    Ok(Some(lifespan(&start, ending.time, &ending, &runner)?.0))
                }
                Verdict::Grows(_) => Ok(None),
            });
        found.or_else(|halt| match halt {
            Halt::Error(error) => Err(error),
            Halt::Limit(_) => Ok(None),
        })
    }

    fn verdict(&mut self, soup: u64, runner: &Runner) -> Work<Verdict> {
        runner.check()?;
        self.plane
            .load(&soup_blocks(&self.terms.seed_of(soup)), false)?;
        self.time = 0;
        let mut counts = Vec::new();
        let mut windows = WINDOWS.into_iter();
        let (mut quiet, mut wait_until, mut patience) = (0, 0, GLANCE);
        while self.time + 2 * COUNT_EVERY <= HAND_OVER.min(self.terms.max_generations) {
            let to_count = COUNT_EVERY - self.time % COUNT_EVERY;
            self.advance(if quiet > 0 {
                ROUND
            } else {
                GLANCE.min(to_count)
            })?;
            let is_quiet = self.time >= wait_until && self.plane.population_change() == 0;
            quiet = if is_quiet { quiet + 1 } else { 0 };
            let mut window = (quiet == QUIET_ROUNDS || self.plane.awake_tiles() == 0).then_some(2);

            if self.time.is_multiple_of(COUNT_EVERY) {
                runner.check()?;
                let population = self.plane.count();
                if population > self.terms.max_population {
                    return Err(Halt::Limit(Limit::Population));
                }
                counts.push(population);
                if counts.ends_with(&[population; 3]) {
                    counts.clear();
                    window = windows.next();
                    if window.is_none() {
                        break;
                    }
                } else if counts.len().is_multiple_of(RHYTHM)
                    && steady_period(&counts[counts.len() - RHYTHM..], RHYTHM).is_some()
                {
                    break;
                }
            }

            let Some(window) = window else { continue };
            let time = self.time;
            match self.prove(window, runner)? {
                Ok(ash) => {
                    let (space, form) = (self.catalogue.space.clone(), Form::Parts(ash));
                    return Ok(Verdict::Ends(Ending { time, space, form }));
                }
                Err(Doubt::Approaching(wait)) => {
                    wait_until = time.saturating_add(wait);
                    windows = WINDOWS.into_iter();
                }
                Err(Doubt::Restless) => {
                    wait_until = time + patience;
                    patience += patience / 2;
                }
            }
            quiet = 0;
            self.advance(self.time.next_multiple_of(ROUND) - self.time)?;
        }
        self.hand_over(runner)
    }

    fn advance(&mut self, generations: u64) -> Work<()> {
        self.time += generations;
        Ok(self.plane.advance(generations)?)
    }

    /// Tries the proof at the present generation, and leaves the plane at the end of the window.
    fn prove(&mut self, window: u64, runner: &Runner) -> Work<Proof> {
        let mut blocks: Vec<_> = self.plane.blocks().collect();
        let cells: Vec<_> = Blocks::new(blocks.clone()).cells().collect();
        for _ in 1..window {
            self.advance(1)?;
            blocks.extend(self.plane.blocks());
        }
        let envelope: Vec<_> = Blocks::new(blocks).cells().collect();
        self.catalogue
            .prove_within(&cells, &envelope, window, runner)
    }

    fn hand_over(&mut self, runner: &Runner) -> Work<Verdict> {
        let cells = Blocks::new(self.plane.blocks().collect());
        let pattern = Pattern::new()
            .with_rule(self.terms.rule.clone())
            .with_cells(cells);
        let budget = self
            .budget
            .clone()
            .max_generations(self.terms.max_generations - self.time);
        let mut verdict = Watch::new(&pattern, &budget, *runner)?.verdict()?;
        if let Verdict::Ends(ending) = &mut verdict {
            ending.time += self.time;
        }
        Ok(verdict)
    }
}
