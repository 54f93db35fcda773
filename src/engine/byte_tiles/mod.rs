//! Tiles with a byte a cell, for the rules that planes of bits do not suit: long ranges, rule tables,
//! History, and any rule with more than two states on a bounded grid.
//!
//! A generation visits only the tiles in range of a cell that changed in the last.

mod bytes;
mod seams;
mod visit;

use num_bigint::BigUint;
use rayon::prelude::*;

use self::{
    bytes::{Bytes, Place},
    seams::seams,
    visit::{Change, Scratch, Stepper},
};
use super::{Engine, Metered, Simulator, resources::Resources};
use crate::{
    cycle::Cycle,
    error::{Error, Result},
    geometry::{Bounds, Cell, Extent},
    interrupt::Interrupt,
    kernel::Level,
    pattern::{Blocks, Cells, StateBlock, States},
    rule::Rule,
};

/// Cells stay this near the origin, so that no sum of coordinates overflows.
const LIMITS: Extent = Extent {
    left: -1 << 62,
    top: -1 << 62,
    right: 1 << 62,
    bottom: 1 << 62,
};

/// How often the cells are compared with an earlier generation.
const CYCLE_INTERVAL: u64 = 64;

/// The work between two looks at the interrupt, within a generation.
const BATCH_WORK: u64 = 20_000_000;

pub(super) struct ByteTiles {
    stepper: Stepper,
    resources: Resources,
    live_mask: u8,
    bytes: Bytes,
    /// The tiles to visit next, some of them more than once.
    awake: Vec<Place>,
    cycle: Cycle<Bytes>,
    work: u64,
}

impl ByteTiles {
    pub fn new(states: &States, rule: &Rule, level: Level, resources: Resources) -> Result<Self> {
        let stepper = Stepper::new(rule, level)
            .ok_or_else(|| Error::too_large("its rule has too many cases"))?;
        let blocks = usize::try_from(states.occupied().block_count()).unwrap_or(usize::MAX);
        resources.claim(blocks.saturating_mul(2 * size_of::<StateBlock>()))?;
        let mut tiles = Self {
            bytes: Bytes::new(stepper.side()),
            stepper,
            resources,
            live_mask: rule.live_mask(),
            awake: Vec::new(),
            cycle: Cycle::new(CYCLE_INTERVAL),
            work: 0,
        };
        for block in states.to_blocks()? {
            tiles.check(block.occupied().extent())?;
            for (row, y) in block.states.chunks(8).zip(8 * block.y..) {
                tiles.bytes.write(Cell::new(8 * block.x, y), row);
            }
        }
        let places: Vec<_> = tiles.bytes.tiles().map(|(place, _)| place).collect();
        places
            .into_iter()
            .for_each(|place| tiles.wake(tiles.bytes.extent_of(place)));
        Ok(tiles)
    }

    /// Checks that there is room for a tile at `area`.
    fn check(&self, area: Extent) -> Result<()> {
        match LIMITS.covers(&area) {
            true => self.claim(self.bytes.len() + 1),
            false => Err(Error::CoordinateRange),
        }
    }

    /// Claims that many tiles, with room for an earlier generation or a snapshot.
    fn claim(&self, tiles: usize) -> Result<()> {
        let earlier = self.cycle.earlier().map_or(0, Bytes::len);
        self.resources
            .claim((tiles + self.bytes.len() + earlier) * self.tile_bytes())
    }

    fn tile_bytes(&self) -> usize {
        self.bytes.side().pow(2) + 256
    }

    /// Wakes the tiles that can see some cell of `changed`.
    fn wake(&mut self, changed: Extent) {
        let Stepper { range, grid, .. } = self.stepper;
        let area = changed.grown(range);
        let inside = grid.map_or(Some(area), |grid| area.intersection(grid.extent()));
        let across = grid
            .iter()
            .flat_map(|grid| seams(grid, area, range))
            .map(|(source, _)| source);
        self.awake.extend(
            inside
                .into_iter()
                .chain(across)
                .flat_map(|area| self.bytes.places(area)),
        );
    }

    /// Takes one generation, unless the interrupt comes first.
    fn step(&mut self, odd: bool, interrupt: &Interrupt) -> Result<bool> {
        self.awake.sort_unstable();
        self.awake.dedup();
        let (stepper, bytes, mut changes) = (&self.stepper, &self.bytes, Vec::new());
        let work = self.awake.len() as u64 * stepper.work();
        let pool = (work >= self.resources.tuning.least_work_for_threads)
            .then(|| self.resources.pool())
            .flatten();
        let threads = pool.map_or(1, |pool| pool.current_num_threads());
        let scratch_tiles = threads * stepper.scratch_bytes().div_ceil(self.tile_bytes());
        let visit = |places: &[Place]| -> Vec<Change> {
            let mut scratch = Scratch::default();
            places
                .iter()
                .filter_map(|&place| stepper.visit(bytes, place, odd, &mut scratch))
                .collect()
        };
        for batch in self
            .awake
            .chunks(threads * (BATCH_WORK / stepper.work()).clamp(1, 256) as usize)
        {
            self.claim(bytes.len() + changes.len() + batch.len() + scratch_tiles)?;
            if !changes.is_empty() && interrupt.is_urgent() {
                return Ok(false);
            }
            match pool {
                Some(pool) => {
                    let parts = batch.par_chunks(batch.len().div_ceil(4 * threads));
                    changes.extend(
                        pool.install(|| parts.map(visit).collect::<Vec<_>>())
                            .into_iter()
                            .flatten(),
                    );
                }
                None => changes.extend(visit(batch)),
            }
        }
        if !changes.iter().all(|change| LIMITS.covers(&change.extent)) {
            return Err(Error::CoordinateRange);
        }
        self.work += work;
        self.awake.clear();
        for Change {
            place,
            tile,
            extent,
        } in changes
        {
            self.bytes.replace(place, tile);
            self.wake(extent);
        }
        self.cycle
            .observe(1, |earlier| *earlier == self.bytes, || self.bytes.clone());
        Ok(true)
    }
}

impl Metered for ByteTiles {
    fn advance_within(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
        work_limit: u64,
    ) -> Result<()> {
        while *generation < *target {
            if let Some(period) = self.cycle.period.or(self.awake.is_empty().then_some(1)) {
                *generation = target - (target - &*generation) % period;
            }
            if *generation == *target || !self.step(generation.bit(0), interrupt)? {
                break;
            }
            *generation += 1u8;
            if interrupt.is_due() || self.work >= work_limit {
                break;
            }
        }
        Ok(())
    }

    fn work(&self) -> u64 {
        self.work
    }

    fn block_count(&self) -> u64 {
        self.memory() as u64 / 128
    }
}

impl Simulator for ByteTiles {
    fn engine(&self) -> Engine {
        Engine::Tiles
    }

    fn advance(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
    ) -> Result<()> {
        self.advance_within(generation, target, interrupt, u64::MAX)
    }

    fn set(&mut self, cell: Cell, alive: bool) -> Result<()> {
        self.set_state(cell, alive.into())
    }

    fn set_state(&mut self, cell: Cell, state: u8) -> Result<()> {
        if self.state(cell) != state {
            self.check(cell.into())?;
            self.bytes.write(cell, &[state]);
            self.wake(cell.into());
            self.cycle = Cycle::new(CYCLE_INTERVAL);
        }
        Ok(())
    }

    fn is_alive(&self, cell: Cell) -> bool {
        self.state(cell) != 0
    }

    fn state(&self, cell: Cell) -> u8 {
        self.bytes.state(cell)
    }

    fn population(&self) -> BigUint {
        let live = |tile: &[u8]| {
            tile.iter()
                .map(|state| u32::from(state & self.live_mask != 0))
                .sum::<u32>()
        };
        self.bytes
            .tiles()
            .map(|(_, tile)| u64::from(live(tile)))
            .sum::<u64>()
            .into()
    }

    fn bounds(&self) -> Option<Bounds> {
        let extents = self
            .bytes
            .blocks(Extent::EVERYWHERE)
            .map(|block| block.occupied().extent());
        extents.reduce(Extent::union).map(Bounds::from)
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        Ok(Blocks::new(
            self.bytes
                .blocks(window)
                .map(|block| block.occupied().cropped(window))
                .collect(),
        ))
    }

    fn cells(&self) -> Cells {
        Blocks::new(
            self.bytes
                .blocks(Extent::EVERYWHERE)
                .map(|block| block.occupied())
                .collect(),
        )
        .into()
    }

    fn states(&self) -> States {
        self.bytes.blocks(Extent::EVERYWHERE).collect()
    }

    fn memory(&self) -> usize {
        (self.bytes.len() + self.cycle.earlier().map_or(0, Bytes::len)) * self.tile_bytes()
    }
}
