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
use super::{Engine, Metered, Simulator, approximate, setup::Setup};
use crate::{
    base::{
        error::{Error, Result},
        geometry::{Bounds, Cell, Extent},
        interrupt::Interrupt,
    },
    pattern::{Blocks, Cells, States},
};

pub(super) struct Auto {
    /// The engine that holds the cells.
    active: Box<dyn Metered>,
    /// While tiles run: HashLife as it last did.
    cache: Option<Box<dyn Metered>>,
    setup: Setup,
    policy: Policy,
    /// The generations that are expected beyond the next target.
    beyond: f64,
}

impl Auto {
    pub fn new(states: &States, odd: bool, setup: Setup) -> Result<Self> {
        let (hash, tiles) = (|| setup.hash(states), || setup.tiles(states, odd));
        let blocks = states.occupied().block_count();
        let active = match !setup.has_bit_planes()
            || (blocks > 1024 && is_regular(states.occupied(), blocks, 200))
        {
            true => hash().or_else(|error| tiles().or(Err(error)))?,
            false => tiles().or_else(|_| hash())?,
        };
        let policy = Policy::new(&setup.resources.tuning.auto);
        let mut auto = Self {
            active,
            cache: None,
            setup,
            policy,
            beyond: 0.0,
        };
        auto.restart_policy(blocks);
        Ok(auto)
    }

    /// Tells the policy of an engine that it did not choose.
    fn restart_policy(&mut self, blocks: u64) {
        /// A guess at the work of tiles for a block and a generation, as bits and as bytes.
        const BLOCK_COST: [f64; 2] = [3.0, 200.0];
        match self.is_hash() {
            true => self.policy.start_on_hash(
                blocks as f64 * BLOCK_COST[usize::from(!self.setup.has_bit_planes())],
                blocks as f64,
            ),
            false => self.policy.start_on_tiles(),
        }
    }

    fn is_hash(&self) -> bool {
        self.active.engine() == Engine::Hash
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
        let outcome = self
            .active
            .advance_within(generation, target, interrupt, limit);
        let done = Progress {
            work: (self.active.work() - work) as f64,
            generations: approximate(&(&*generation - from)),
        };
        self.policy.record(done, self.is_hash());
        outcome
    }

    fn review(&mut self, remaining: f64, odd: bool) {
        let blocks = self.active.block_count() as f64;
        let should_switch = if self.is_hash() {
            self.policy.end_trial(blocks, remaining)
        } else {
            let population = approximate(&self.active.population());
            // The cache does not count, since it makes way for the cells.
            let cache = self.cache.as_ref().map_or(0, |hash| hash.memory());
            let has_room =
                (self.setup.resources).allows((2 * self.active.memory()).saturating_sub(cache));
            self.policy.end_epoch(
                Sample {
                    population,
                    blocks,
                    has_room,
                },
                remaining,
                || is_regular(self.active.states().occupied(), blocks as u64, 10),
            )
        };
        if should_switch && self.switch(odd).is_err() {
            self.policy.stay(self.is_hash());
        }
    }

    /// Moves the cells to the other engine, if they fit in the memory that this one leaves.
    fn switch(&mut self, odd: bool) -> Result<()> {
        if !self.setup.resources.allows(2 * self.active.memory()) {
            self.active.shrink();
        }
        let (states, was_hash) = (self.active.states(), self.is_hash());
        self.setup
            .resources
            .set_aside(self.active.memory() + states.bytes());
        let other = match self.cache.take() {
            Some(mut hash) => hash.reload(&states).map(|()| hash),
            None if was_hash => self.setup.tiles(&states, odd),
            None => self.setup.hash(&states),
        };
        let outcome = other.map(|other| {
            self.cache = Some(mem::replace(&mut self.active, other)).filter(|_| was_hash)
        });
        self.setup
            .resources
            .set_aside(self.cache.as_ref().map_or(0, |hash| hash.memory()));
        outcome
    }

    /// After the active engine has failed: gives it the cache's memory, or else the other the cells.
    fn recover(&mut self, error: Error, odd: bool) -> Result<()> {
        let had_cache = self.cache.take().is_some();
        self.setup.resources.set_aside(0);
        if had_cache && matches!(error, Error::OutOfMemory { .. }) {
            return Ok(());
        }
        self.switch(odd).or(Err(error))?;
        self.cache = None;
        self.setup.resources.set_aside(0);
        self.restart_policy(self.active.block_count());
        Ok(())
    }
}

/// Whether few of that many `blocks` are distinct, as in machinery but not in chaos. Those of a list
/// must have that many `copies` on average, which is more than in a tree, since one has yet to be built.
fn is_regular(cells: &Cells, blocks: u64, copies: u64) -> bool {
    match cells {
        Cells::Tree(tree) => tree.leaves().len() as u64 <= blocks / 4,
        Cells::Blocks(list) => {
            let mut distinct = HashSet::new();
            list.as_slice().iter().all(|block| {
                !distinct.insert(block.bits) || distinct.len() as u64 <= blocks / copies
            })
        }
    }
}

impl Simulator for Auto {
    fn engine(&self) -> Engine {
        self.active.engine()
    }

    fn advance(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let (beyond, mut failures) = (mem::take(&mut self.beyond), 0);
        while *generation < *target {
            if self.policy.work_left(self.is_hash()) <= 0.0 {
                let remaining = approximate(&(target - &*generation)) + beyond;
                self.review(remaining, generation.bit(0));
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

    fn expect_more(&mut self, generations: &BigUint) {
        self.beyond = approximate(generations);
    }

    fn set_state(&mut self, cell: Cell, state: u8) -> Result<()> {
        match self.active.set_state(cell, state) {
            // Only tiles need to know whether the generation is odd, and the cells are leaving them.
            Err(error) if !self.is_hash() => self
                .recover(error, false)
                .and_then(|()| self.set_state(cell, state)),
            outcome => outcome,
        }
    }

    fn state(&self, cell: Cell) -> u8 {
        self.active.state(cell)
    }

    fn states(&self) -> States {
        self.active.states()
    }

    fn population(&self) -> BigUint {
        self.active.population()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.active.bounds()
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        self.active.cropped(window)
    }

    fn memory(&self) -> usize {
        self.active.memory() + self.cache.as_ref().map_or(0, |hash| hash.memory())
    }
}
