//! The `tiles` engine: the set engine's idea with a block of bits in place of a cell.
//!
//! The [plane](plane) is cut into 24×24 tiles. A visit gathers a tile and a halo from its neighbours
//! into one 32×32 window, steps it four generations in registers, and stores the middle. A tile
//! whose window did not change sleeps, so still lifes and blinkers cost nothing, and the cost of a
//! generation follows the activity. [Ships](ships) that have escaped are moved by arithmetic.
//!
//! Dying cells under [Generations](generations) take further planes.
//! A bounded grid is either that plane with [edges](bounded), or plain [rows](rows) of bits.

mod arena;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod bounded;
mod clusters;
mod generations;
pub(super) mod large;
mod plane;
mod rows;
mod ships;
mod tile;
mod tuning;
mod visit;
mod workers;

use std::iter;

use num_bigint::BigUint;

pub(super) use self::tuning::Tuning;
use self::{bounded::BoundedTiles, plane::Plane, rows::Rows};
use super::{Engine, Metered, Simulator, resources::Resources};
use crate::{
    base::{
        error::Result,
        geometry::{Bounds, Cell, Extent},
        interrupt::Interrupt,
    },
    kernel::Kernel,
    pattern::{Block, Blocks, Cells, States},
    rule::{Grid, Rule},
};

/// Rows are used if they take at most this many times the memory of the tiles: a row of bits is
/// that much cheaper to step than tiles at a seam.
const ROWS_ADVANTAGE: usize = 8;

/// One way of keeping cells as bits.
trait Storage: Send + Sync {
    /// Advances by at least one of the `generations`, and takes those done off the count.
    fn run(&mut self, generations: &mut u64, interrupt: &Interrupt) -> Result<()>;

    /// An even number of generations after which everything is known to repeat.
    fn period(&self) -> Option<u64>;

    fn state(&self, cell: Cell) -> u8;

    /// Takes a cell `from` the state that it has `to` another.
    fn change(&mut self, cell: Cell, from: u8, to: u8) -> Result<()>;

    /// The bits of the ages of dying cells, lowest first.
    fn ages(&self) -> Vec<Cells> {
        Vec::new()
    }

    fn population(&self) -> u64;

    fn extent(&self) -> Option<Extent>;

    fn cropped(&self, window: Extent) -> Blocks;

    fn memory(&self) -> usize;

    /// The work done so far, where it is counted.
    fn work(&self) -> u64 {
        0
    }
}

pub(super) struct Tiles {
    storage: Box<dyn Storage>,
    /// What it takes to move to rows, while a finite grid is kept as tiles.
    to_rows: Option<(Kernel, Resources, Grid)>,
}

impl Tiles {
    /// The rule has two states, or is Generations on the unbounded plane.
    pub fn new(
        states: &States,
        odd: bool,
        rule: &Rule,
        kernel: Kernel,
        resources: Resources,
    ) -> Result<Self> {
        let (cells, grid) = (states.occupied(), rule.grid().copied());
        let ages = if rule.is_plain() {
            &[]
        } else {
            states.planes()
        };
        let block_bytes = usize::try_from(cells.block_count())
            .unwrap_or(usize::MAX)
            .saturating_mul(size_of::<Block>());
        if matches!(cells, Cells::Tree(_)) && block_bytes < 1 << 30 {
            resources.claim((2 + ages.len()) * block_bytes)?;
        }
        let layers = iter::once(cells).chain(ages).map(Cells::to_blocks);
        let layers = layers.collect::<Result<Vec<_>>>()?;
        if let Some(grid) =
            grid.filter(|grid| suits_rows(grid, &kernel, 2 * block_bytes, &resources))
        {
            let storage = Box::new(Rows::new(kernel, resources, &grid, &layers[0], odd)?);
            return Ok(Self {
                storage,
                to_rows: None,
            });
        }
        let finite = grid.filter(|grid| grid.rect().is_some());
        let to_rows = finite.map(|grid| (kernel.clone(), resources.clone(), grid));
        let cycle_interval = resources.tuning.tiles.cycle_interval;
        let plane = Plane::new(kernel, resources, &layers, (rule.states() - 2) as u8, odd)?;
        let storage: Box<dyn Storage> = match grid {
            Some(grid) => Box::new(BoundedTiles::new(plane, grid, cycle_interval)),
            None => Box::new(plane),
        };
        Ok(Self { storage, to_rows })
    }

    fn move_to_rows_if_busy(&mut self, odd: bool) -> Result<()> {
        let Some((kernel, resources, grid)) = &self.to_rows else {
            return Ok(());
        };
        if suits_rows(grid, kernel, self.storage.memory(), resources) {
            let blocks = self.storage.cropped(Extent::EVERYWHERE);
            self.storage = Box::new(Rows::new(
                kernel.clone(),
                resources.clone(),
                grid,
                &blocks,
                odd,
            )?);
            self.to_rows = None;
        }
        Ok(())
    }
}

fn suits_rows(grid: &Grid, kernel: &Kernel, tile_bytes: usize, resources: &Resources) -> bool {
    grid.rect().is_some() && {
        let bytes = Rows::bytes_for(grid, kernel);
        bytes
            <= resources
                .tuning
                .tiles
                .small_grid_bytes
                .max(tile_bytes.saturating_mul(ROWS_ADVANTAGE))
            && resources.allows(bytes.saturating_add(tile_bytes))
    }
}

impl Metered for Tiles {
    fn advance_within(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
        work_limit: u64,
    ) -> Result<()> {
        while *generation < *target {
            self.move_to_rows_if_busy(generation.bit(0))?;
            let mut remaining = target - &*generation;
            if let Some(period) = self.storage.period() {
                remaining %= period;
                *generation = target - &remaining;
            }
            let asked = u64::try_from(remaining).unwrap_or(1 << 62);
            if asked > 0 {
                let mut left = asked;
                let outcome = self.storage.run(&mut left, interrupt);
                *generation += asked - left;
                outcome?;
            }
            if interrupt.is_due() || self.work() >= work_limit {
                break;
            }
        }
        Ok(())
    }

    fn work(&self) -> u64 {
        self.storage.work()
    }

    fn block_count(&self) -> u64 {
        self.storage.memory() as u64 / 80
    }
}

impl Simulator for Tiles {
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

    fn set_state(&mut self, cell: Cell, state: u8) -> Result<()> {
        match self.state(cell) {
            now if now == state => Ok(()),
            now => self.storage.change(cell, now, state),
        }
    }

    fn state(&self, cell: Cell) -> u8 {
        self.storage.state(cell)
    }

    fn states(&self) -> States {
        let occupied = self.storage.cropped(Extent::EVERYWHERE);
        States::new(occupied.into(), self.storage.ages())
    }

    fn population(&self) -> BigUint {
        self.storage.population().into()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.storage.extent().map(Bounds::from)
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        Ok(self.storage.cropped(window))
    }

    fn memory(&self) -> usize {
        self.storage.memory()
    }
}
