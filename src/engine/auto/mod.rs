//! The `auto` engine: moves the cells between `tiles` and `hash`, as its [policy] says.
//!
//! No generation is computed twice, and HashLife keeps its cache while tiles run, since it needs a
//! warm one to show its speed. The choice affects only the time taken, never the result.

mod policy;
mod tuning;

use std::mem;

use hashbrown::HashSet;
use num_bigint::BigUint;

use self::policy::{Policy, Progress, Sample};
pub(super) use self::tuning::Tuning;
use super::{Engine, Simulator, approximate, hash::Hash, resources::Resources, tiles::Tiles};
use crate::{
    error::{Error, Result},
    geometry::{Bounds, Cell, Extent},
    interrupt::Interrupt,
    kernel::Kernel,
    pattern::{Blocks, Cells},
};

pub(super) struct Auto {
    active: Active,
    /// While tiles run: HashLife as it last did.
    cache: Option<Box<Hash>>,
    kernel: Kernel,
    resources: Resources,
    policy: Policy,
}

/// The engine that holds the cells.
enum Active {
    Tiles(Box<Tiles>),
    Hash(Box<Hash>),
}

impl Active {
    fn tiles(cells: &Cells, odd: bool, kernel: &Kernel, resources: &Resources) -> Result<Self> {
        let tiles = Tiles::new(cells, odd, None, kernel.clone(), resources.clone())?;
        Ok(Self::Tiles(Box::new(tiles)))
    }

    fn hash(cells: &Cells, kernel: &Kernel, resources: &Resources) -> Result<Self> {
        let hash = Hash::new(cells, kernel.clone(), resources.clone())?;
        Ok(Self::Hash(Box::new(hash)))
    }

    fn work(&self) -> u64 {
        match self {
            Self::Tiles(tiles) => tiles.work(),
            Self::Hash(hash) => hash.work(),
        }
    }
}

impl Auto {
    pub fn new(cells: &Cells, odd: bool, kernel: Kernel, resources: Resources) -> Result<Self> {
        let hash = || Active::hash(cells, &kernel, &resources);
        let tiles = || Active::tiles(cells, odd, &kernel, &resources);
        let blocks = cells.block_count();
        let active = match blocks > 1024 && is_regular(cells, blocks) {
            true => hash().or_else(|error| tiles().or(Err(error)))?,
            false => tiles().or_else(|_| hash())?,
        };
        let mut policy = Policy::new(&resources.tuning.auto);
        if let Active::Hash(_) = active {
            policy.start_on_hash(blocks as f64);
        }
        Ok(Self {
            active,
            cache: None,
            kernel,
            resources,
            policy,
        })
    }

    fn active(&self) -> &dyn Simulator {
        match &self.active {
            Active::Tiles(tiles) => &**tiles,
            Active::Hash(hash) => &**hash,
        }
    }

    fn is_hash(&self) -> bool {
        matches!(self.active, Active::Hash(_))
    }

    /// Advances the active engine until it is due for review, at the latest.
    fn run(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let (work, from) = (self.active.work(), generation.clone());
        let limit =
            work.saturating_add(self.policy.work_left(self.is_hash()).ceil().max(1.0) as u64);
        let outcome = match &mut self.active {
            Active::Tiles(tiles) => tiles.advance_within(generation, target, interrupt, limit),
            Active::Hash(hash) => hash.advance_within(generation, target, interrupt, limit),
        };
        let done = Progress {
            work: (self.active.work() - work) as f64,
            generations: approximate(&(&*generation - from)),
        };
        self.policy.record(done, self.is_hash());
        outcome
    }

    fn review(&mut self, remaining: f64, odd: bool) {
        let should_switch = match &self.active {
            Active::Tiles(tiles) => {
                let sample = Sample {
                    population: approximate(&tiles.population()),
                    blocks: tiles.block_estimate() as f64,
                };
                self.policy.end_epoch(sample, remaining)
            }
            Active::Hash(hash) => self.policy.end_trial(hash.block_count() as f64, remaining),
        };
        if should_switch && self.switch(odd).is_err() {
            self.policy.stay(self.is_hash());
        }
    }

    /// Moves the cells to the other engine, if they fit in the memory that this one leaves.
    fn switch(&mut self, odd: bool) -> Result<()> {
        let cells = self.active().cells();
        self.resources.set_aside(self.active().memory());
        let other = match self.cache.take() {
            Some(mut hash) => hash.reload(&cells).map(|()| Active::Hash(hash)),
            None if self.is_hash() => Active::tiles(&cells, odd, &self.kernel, &self.resources),
            None => Active::hash(&cells, &self.kernel, &self.resources),
        };
        let outcome = other.map(|other| {
            if let Active::Hash(hash) = mem::replace(&mut self.active, other) {
                self.cache = Some(hash);
            }
        });
        self.resources
            .set_aside(self.cache.as_ref().map_or(0, |hash| hash.memory()));
        outcome
    }

    /// After the active engine has failed: gives it the cache's memory, or else the other the cells.
    fn recover(&mut self, error: Error, odd: bool) -> Result<()> {
        let had_cache = self.cache.take().is_some();
        self.resources.set_aside(0);
        if had_cache && matches!(error, Error::OutOfMemory { .. }) {
            return Ok(());
        }
        self.switch(odd).or(Err(error))?;
        self.cache = None;
        self.resources.set_aside(0);
        match &self.active {
            Active::Tiles(_) => self.policy.start_on_tiles(),
            Active::Hash(hash) => self.policy.start_on_hash(hash.block_count() as f64),
        }
        Ok(())
    }
}

/// Whether few of that many `blocks` are distinct, as in machinery but not in chaos. A list of blocks
/// must be far more regular than a tree, since its tree has yet to be built.
fn is_regular(cells: &Cells, blocks: u64) -> bool {
    match cells {
        Cells::Tree(tree) => tree.leaves().len() as u64 <= blocks / 4,
        Cells::Blocks(list) => {
            let mut distinct = HashSet::new();
            list.as_slice()
                .iter()
                .all(|block| !distinct.insert(block.bits) || distinct.len() as u64 <= blocks / 200)
        }
    }
}

impl Simulator for Auto {
    fn engine(&self) -> Engine {
        self.active().engine()
    }

    fn advance(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let mut failures = 0;
        while *generation < *target {
            if self.policy.work_left(self.is_hash()) <= 0.0 {
                self.review(approximate(&(target - &*generation)), generation.bit(0));
            }
            let before = generation.clone();
            let outcome = self.run(generation, target, interrupt);
            if *generation > before {
                failures = 0;
            }
            if let Err(error) = outcome {
                // Once for the cache and once for each engine; more would be going round in circles.
                failures += 1;
                if failures > 3 {
                    return Err(error);
                }
                self.recover(error, generation.bit(0))?;
            } else if interrupt.is_urgent() || (interrupt.is_due() && *generation > before) {
                break;
            }
        }
        Ok(())
    }

    fn set(&mut self, cell: Cell, alive: bool) -> Result<()> {
        match &mut self.active {
            // Only tiles need to know whether the generation is odd, and the cells are leaving them.
            Active::Tiles(tiles) => tiles.set(cell, alive).or_else(|error| {
                self.recover(error, false)?;
                self.set(cell, alive)
            }),
            Active::Hash(hash) => hash.set(cell, alive),
        }
    }

    fn is_alive(&self, cell: Cell) -> bool {
        self.active().is_alive(cell)
    }

    fn population(&self) -> BigUint {
        self.active().population()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.active().bounds()
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        self.active().cropped(window)
    }

    fn cells(&self) -> Cells {
        self.active().cells()
    }

    fn memory(&self) -> usize {
        self.active().memory() + self.cache.as_ref().map_or(0, |hash| hash.memory())
    }
}
