//! Taking soups to their ends, one after another, on one thread.
//!
//! Nearly every soup ends as still lifes, blinkers and gliders. Once the gliders have
//! [escaped](super::escape), all its tiles sleep, and the proof passes with the shortest window. Rarer
//! endings show in the population and get longer windows; the rest go to the general [`Watch`].

use std::{cmp::Reverse, ops::Range, sync::Arc};

use hashbrown::HashMap;

use super::{
    escape::Escapes,
    report::Terms,
    shard::Shard,
    soup_blocks,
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
    engine::{Engine, Options, tiles::Plane},
    error::Error,
    geometry::Cell,
    interrupt::CancelToken,
    pattern::{Block, Blocks, Pattern},
};

/// Generations in one round of the tile engine.
const ROUND: u64 = 4;
/// Generations between two looks for escaped gliders.
const GLANCE: u64 = 20;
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
    escapes: Escapes,
    /// The objects that have been taken off the plane.
    escaped: Vec<Arc<str>>,
    /// Buffers for the proof.
    cells: Vec<Cell>,
    envelope: Vec<Cell>,
}

impl Sieve {
    pub fn new(terms: &Terms, cancel: Option<CancelToken>) -> Self {
        let space = Space::of(&Pattern::new().with_rule(terms.rule.clone()));
        let splitter = Splitter::new(&space);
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
            escapes: Escapes::new(&space, &splitter),
            escaped: Vec::new(),
            cells: Vec::new(),
            envelope: Vec::new(),
            splitter,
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
            let outcome = self.verdict(soup, true, &runner).and_then(|verdict| {
                let Verdict::Ends(ending) = verdict else {
                    tally.growing.note(soup);
                    return Ok(());
                };
                let codes = ending.objects(&self.splitter, &runner)?;
                let codes = codes.ok_or(Halt::Limit(Limit::Memory))?;
                for code in codes.into_iter().chain(self.escaped.drain(..)) {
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
    pub fn lifespan(&mut self, soup: u64) -> Result<Option<u64>, Error> {
        let budget = self.budget.clone();
        let mut runner = budget.start();
        let found = self.verdict(soup, false, &runner).and_then(|verdict| {
            let Verdict::Ends(ending) = verdict else {
                return Ok(None);
            };
            runner.options = runner.options.engine(Engine::Tiles);
            let start = self.pattern(self.blocks(soup).into());
            Ok(Some(lifespan(&start, ending.time, &ending, &runner)?.0))
        });
        found.or_else(|halt| match halt {
            Halt::Error(error) => Err(error),
            Halt::Limit(_) => Ok(None),
        })
    }

    /// The soup, on the corner of four tiles: there it wakes the fewest.
    fn blocks(&self, soup: u64) -> [Block; 4] {
        soup_blocks(&self.terms.seed_of(soup)).map(|Block { x, y, bits }| Block {
            x: x - 1,
            y: y - 1,
            bits,
        })
    }

    fn pattern(&self, blocks: Vec<Block>) -> Pattern {
        Pattern::new()
            .with_rule(self.terms.rule.clone())
            .with_cells(Blocks::new(blocks))
    }

    /// What becomes of the soup, or of what is left of it if it `lifts` its gliders.
    fn verdict(&mut self, soup: u64, lifts: bool, runner: &Runner) -> Work<Verdict> {
        runner.check()?;
        self.plane.load(&self.blocks(soup), false)?;
        self.time = 0;
        self.escaped.clear();
        let mut counts = Vec::new();
        let mut windows = WINDOWS.into_iter();
        let mut wait_until = 0;
        while self.time + COUNT_EVERY <= HAND_OVER.min(self.terms.max_generations) {
            self.advance(GLANCE - self.time % GLANCE)?;
            if lifts {
                self.escapes.lift(&mut self.plane, &mut self.escaped);
            }
            let is_asleep = self.plane.awake_tiles() == 0;
            let mut window = is_asleep.then_some(2);
            if self.time.is_multiple_of(COUNT_EVERY) && !is_asleep {
                runner.check()?;
                let population = self.plane.count();
                if population > self.terms.max_population {
                    return Err(Halt::Limit(Limit::Population));
                }
                counts.push(population);
                if self.time < wait_until {
                    counts.clear();
                } else if counts.ends_with(&[population; 3]) {
                    let Some(longer) = windows.next() else { break };
                    window = Some(longer);
                } else if counts.len() == RHYTHM {
                    if steady_period(&counts, RHYTHM).is_some() {
                        break;
                    }
                    counts.drain(..RHYTHM / 2);
                }
            }

            let Some(window) = window else { continue };
            let time = self.time;
            match self.prove(window, runner)? {
                Ok(ash) => {
                    let (space, form) = (self.catalogue.space.clone(), Form::Parts(ash));
                    return Ok(Verdict::Ends(Ending { time, space, form }));
                }
                Err(_) if is_asleep => break,
                Err(Doubt::Approaching(wait)) => {
                    wait_until = time.saturating_add(wait);
                    windows = WINDOWS.into_iter();
                }
                Err(Doubt::Restless) => {}
            }
        }
        self.hand_over(runner)
    }

    fn advance(&mut self, generations: u64) -> Work<()> {
        self.time += generations;
        Ok(self.plane.advance(generations)?)
    }

    /// Tries the proof at the present generation, and leaves the plane at the end of the window.
    fn prove(&mut self, window: u64, runner: &Runner) -> Work<Proof> {
        self.cells.clear();
        self.envelope.clear();
        self.advance(1)?;
        self.plane
            .list_last_step(&mut self.cells, &mut self.envelope);
        if window > 2 {
            let mut blocks: Vec<_> = self.envelope.drain(..).map(Block::of).collect();
            for _ in 2..window {
                self.advance(1)?;
                blocks.extend(self.plane.blocks());
            }
            self.envelope.extend(Blocks::new(blocks).cells());
        }
        self.catalogue
            .prove_within(&self.cells, &self.envelope, window, runner)
    }

    fn hand_over(&mut self, runner: &Runner) -> Work<Verdict> {
        self.advance(self.time.next_multiple_of(ROUND) - self.time)?;
        let pattern = self.pattern(self.plane.blocks().collect());
        let left = self.terms.max_generations - self.time;
        let budget = self.budget.clone().max_generations(left);
        let mut verdict = Watch::new(&pattern, &budget, *runner)?.verdict()?;
        if let Verdict::Ends(ending) = &mut verdict {
            ending.time += self.time;
        }
        Ok(verdict)
    }
}
