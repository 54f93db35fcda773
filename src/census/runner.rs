//! Taking soups to their ends, one after another, on one thread.
//!
//! Each soup gets the cheapest of three stages that can prove its fate:
//! 1. Nearly every soup ends as still lifes, blinkers and gliders. Once the gliders have
//!    [escaped](super::escape), the [`SoupGrid`] falls asleep, and the proof needs two generations.
//! 2. Other ships and oscillators keep it awake. They go on in a [`Universe`], where the proof is tried
//!    with longer windows when the population repeats.
//! 3. Growth and long periods go to the general [`Classifier`].

use std::{cmp::Reverse, ops::Range, sync::Arc};

use hashbrown::HashMap;

use super::{
    escape::Escapes,
    grid::SoupGrid,
    settings::Settings,
    shard::Shard,
    soup_rows,
    tally::{Count, EXAMPLES, Tally},
};
use crate::{
    analysis::{
        ash::{Ash, OrbitCache, ProofFailure},
        budget::{Budget, Halt, Limit, Runner, Work, population},
        classify::{Classifier, Verdict},
        ending::{Ending, Form},
        growth::steady_period,
        lifespan::lifespan,
        space::Space,
        split::Splitter,
    },
    engine::{Engine, Options},
    error::Error,
    geometry::Cell,
    interrupt::CancelToken,
    pattern::{Block, Blocks, Pattern},
    universe::Universe,
};

/// Generations between two looks for escaped gliders.
const ESCAPE_INTERVAL: u64 = 24;
/// Generations between two counts of the population or the activity: a multiple of the commonest periods.
const COUNT_EVERY: u64 = 120;
/// The windows tried when those counts repeat: for pulsars, and for pentadecathlons and shuttles.
const WINDOWS: [u64; 2] = [6, 30];
/// How many counts are searched for a longer period.
const HISTORY: usize = 48;
/// Few soups of Life last this long without growing for ever.
const LONGEST_FAST_RUN: u64 = 1 << 15;

/// What became of the soups at some positions of a slice.
#[derive(Debug)]
pub(super) struct Batch {
    pub positions: Range<u64>,
    /// It has no lifespans.
    pub tally: Tally,
    /// The soups that settled, each after a generation by which it had.
    pub settled: Vec<(Reverse<u64>, u64)>,
}

pub(super) struct SoupRunner {
    settings: Settings,
    budget: Budget,
    /// Whether the memory is a share of the user's limit, which must not decide what becomes of a soup.
    has_memory_limit: bool,
    grid: SoupGrid,
    /// The generation that the soup has reached.
    time: u64,
    orbits: OrbitCache,
    splitter: Splitter,
    escapes: Escapes,
    /// The objects that have been taken off the plane.
    escaped: Vec<Arc<str>>,
    /// Buffers for the proof.
    cells: Vec<Cell>,
    envelope: Vec<Cell>,
}

impl SoupRunner {
    pub fn new(settings: &Settings, memory: Option<usize>, cancel: Option<CancelToken>) -> Self {
        let space = Space::of(&Pattern::new().with_rule(settings.rule.clone()));
        let splitter = Splitter::new(&space);
        let budget = Budget::new()
            .max_generations(settings.max_generations)
            .max_population(settings.max_population)
            .time_limit(None)
            .options(Options {
                memory,
                ..Options::new().threads(1)
            });
        Self {
            settings: settings.clone(),
            budget: cancel.iter().fold(budget, Budget::cancel_on),
            grid: SoupGrid::new(&settings.rule),
            time: 0,
            has_memory_limit: memory.is_some(),
            escapes: Escapes::new(&space, &splitter),
            escaped: Vec::new(),
            cells: Vec::new(),
            envelope: Vec::new(),
            splitter,
            orbits: OrbitCache::new(space),
        }
    }

    /// Runs the soups at these positions. If it is cancelled or short of memory, the batch ends early.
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
                let codes = codes.ok_or(Halt::Limit(Limit::Generations))?;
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
                Err(Halt::Limit(limit)) if self.stops_at(limit) => {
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

    fn stops_at(&self, limit: Limit) -> bool {
        limit == Limit::Cancelled || (limit == Limit::Memory && self.has_memory_limit)
    }

    /// The exact lifespan of a soup that settles. It fails at a limit that stops the search.
    pub fn lifespan(&mut self, soup: u64) -> Work<Option<u64>> {
        let budget = self.budget.clone();
        let mut runner = budget.start();
        // Winding back needs the gliders, so the grid is skipped.
        self.load(soup);
        let blocks = self.grid.blocks();
        let found = self.on_plane(&blocks, &runner).and_then(|verdict| {
            let Verdict::Ends(ending) = verdict else {
                return Ok(None);
            };
            runner.options = runner.options.engine(Engine::Tiles);
            Ok(Some(
                lifespan(&self.pattern(blocks), ending.time, &ending, &runner)?.0,
            ))
        });
        found.or_else(|halt| match halt {
            Halt::Limit(limit) if !self.stops_at(limit) => Ok(None),
            halt => Err(halt),
        })
    }

    fn load(&mut self, soup: u64) {
        self.grid.load(soup_rows(&self.settings.seed_of(soup)));
        self.time = 0;
        self.escaped.clear();
    }

    /// What becomes of the soup, apart from what has `escaped`.
    fn verdict(&mut self, soup: u64, runner: &Runner) -> Work<Verdict> {
        self.load(soup);
        let mut activity = [0; 2];
        while self.has_time() && !self.grid.is_outgrown() {
            self.time += self.grid.advance(ESCAPE_INTERVAL);
            if self.grid.is_asleep() {
                return self.asleep(runner);
            }
            self.escapes.remove(&mut self.grid, &mut self.escaped);
            if self.time.is_multiple_of(COUNT_EVERY) {
                let now = self.grid.activity();
                if activity == [now; 2] {
                    break;
                }
                activity = [activity[1], now];
            }
        }
        self.on_plane(&self.grid.blocks(), runner)
    }

    fn asleep(&mut self, runner: &Runner) -> Work<Verdict> {
        self.cells.clear();
        self.envelope.clear();
        self.grid.list(&mut self.cells, &mut self.envelope);
        self.check_population(self.cells.len() as u64, runner)?;
        match self.orbits.prove_within(
            &mut self.cells.iter().copied(),
            &mut self.envelope.iter().copied(),
            2,
            runner,
        )? {
            Ok(ash) => Ok(self.ends(self.time, ash)),
            Err(_) => self.on_plane(
                &self
                    .cells
                    .iter()
                    .copied()
                    .map(Block::of)
                    .collect::<Vec<_>>(),
                runner,
            ),
        }
    }

    fn on_plane(&mut self, blocks: &[Block], runner: &Runner) -> Work<Verdict> {
        let tiles = runner.options.engine(Engine::Tiles);
        let plane = &mut Universe::with_options(&self.pattern(blocks.to_vec()), tiles)?;
        let mut counts = vec![population(plane)];
        let mut windows = WINDOWS.into_iter();
        let mut wait_until = 0;
        while self.has_time() {
            self.advance(plane, COUNT_EVERY)?;
            let population = population(plane);
            self.check_population(population, runner)?;
            counts.push(population);
            if self.time < wait_until {
                counts.clear();
            } else if counts.ends_with(&[population; 3]) {
                let Some(window) = windows.next() else { break };
                let time = self.time;
                match self.orbits.prove(
                    &plane.snapshot(),
                    window,
                    &Runner {
                        options: tiles,
                        ..*runner
                    },
                )? {
                    Ok(ash) => return Ok(self.ends(time, ash)),
                    Err(ProofFailure::Approaching(wait)) => {
                        wait_until = time.saturating_add(wait);
                        windows = WINDOWS.into_iter();
                    }
                    Err(ProofFailure::Aperiodic) => {}
                }
            } else if counts.len() >= HISTORY {
                if steady_period(&counts, HISTORY).is_some() {
                    break;
                }
                counts.drain(..HISTORY / 2);
            }
        }
        self.classify(plane.snapshot(), runner)
    }

    fn classify(&mut self, pattern: Pattern, runner: &Runner) -> Work<Verdict> {
        let left = self.settings.max_generations - self.time;
        let budget = self.budget.clone().max_generations(left);
        let mut verdict = Classifier::new(&pattern, &budget, *runner)?.verdict()?;
        if let Verdict::Ends(ending) = &mut verdict {
            ending.time += self.time;
        }
        Ok(verdict)
    }

    /// Whether the first two stages may go on, for a count and a proof.
    fn has_time(&self) -> bool {
        self.time + 2 * COUNT_EVERY <= LONGEST_FAST_RUN.min(self.settings.max_generations)
    }

    fn check_population(&self, population: u64, runner: &Runner) -> Work<()> {
        match population > self.settings.max_population {
            true => Err(Halt::Limit(Limit::Population)),
            false => runner.check(),
        }
    }

    fn advance(&mut self, plane: &mut Universe, generations: u64) -> Work<()> {
        self.time += generations;
        Ok(plane.advance(generations)?)
    }

    fn ends(&self, time: u64, ash: Ash) -> Verdict {
        let (space, form) = (self.orbits.space.clone(), Form::Parts(ash));
        Verdict::Ends(Ending { time, space, form })
    }

    fn pattern(&self, blocks: Vec<Block>) -> Pattern {
        Pattern::new()
            .with_rule(self.settings.rule.clone())
            .with_cells(Blocks::new(blocks))
    }
}
