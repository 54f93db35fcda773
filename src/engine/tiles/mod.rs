//! The `tiles` engine: the set engine's idea with a block of bits in place of a cell.
//!
//! The [plane](plane) is cut into 24×24 tiles. A visit gathers a tile and a halo from its neighbours
//! into one 32×32 window, steps it four generations in registers, and stores the middle. A tile
//! whose window did not change sleeps, so still lifes and blinkers cost nothing, and the cost of a
//! generation follows the activity.
//!
//! A bounded grid is either that plane with [seams](seamed), or plain [rows](rows) of bits.

mod arena;
mod crew;
mod plane;
mod rows;
mod seamed;
mod tile;
mod visit;

use num_bigint::BigUint;

pub(crate) use self::plane::Plane;
use self::{rows::Rows, seamed::Seamed};
use super::{Engine, Simulator, resources::Resources};
use crate::{
    error::Result,
    geometry::{Bounds, Cell, Extent},
    interrupt::Interrupt,
    kernel::Kernel,
    pattern::{Block, Blocks, Cells},
    rule::Grid,
};

/// Rows are used if they take at most this many times the memory of the tiles: a row of bits is
/// that much cheaper to step than tiles at a seam.
const ROWS_ADVANTAGE: usize = 8;

/// A grid whose rows take no more than this is always kept as rows.
const SMALL_GRID_BYTES: usize = if cfg!(test) { 1 << 14 } else { 1 << 18 };

/// One way of keeping cells as bits.
pub(crate) trait Layout: Send + Sync {
    /// Advances by at least one of the `generations`, and takes those done off the count.
    fn run(&mut self, generations: &mut u64, interrupt: &Interrupt) -> Result<()>;

    /// An even number of generations after which everything is known to repeat.
    fn period(&self) -> Option<u64>;

    fn is_alive(&self, cell: Cell) -> bool;

    fn toggle(&mut self, cell: Cell) -> Result<()>;

    fn population(&self) -> u64;

    fn extent(&self) -> Option<Extent>;

    fn cropped(&self, window: Extent) -> Blocks;

    fn memory(&self) -> usize;

    /// The number of tiles that the last round visited, where there are rounds.
    fn awake_tiles(&self) -> usize {
        usize::MAX
    }
}

pub(super) struct Tiles {
    layout: Box<dyn Layout>,
    /// What it takes to move to rows, while a finite grid is kept as tiles.
    to_rows: Option<(Kernel, Resources, Grid)>,
}

impl Tiles {
    pub fn new(
        cells: &Cells,
        odd: bool,
        grid: Option<Grid>,
        kernel: Kernel,
        resources: Resources,
    ) -> Result<Self> {
        let block_bytes = usize::try_from(cells.block_count())
            .unwrap_or(usize::MAX)
            .saturating_mul(size_of::<Block>());
        let blocks = match cells {
            Cells::Tree(_) if block_bytes < 1 << 30 => resources
                .claim(2 * block_bytes)
                .and_then(|()| cells.to_blocks())?,
            _ => cells.to_blocks()?,
        };
        if let Some(grid) =
            grid.filter(|grid| suits_rows(grid, &kernel, 2 * block_bytes, &resources))
        {
            let layout = Box::new(Rows::new(kernel, resources, &grid, &blocks, odd)?);
            return Ok(Self {
                layout,
                to_rows: None,
            });
        }
        let finite = grid.filter(|grid| grid.rect().is_some());
        let to_rows = finite.map(|grid| (kernel.clone(), resources.clone(), grid));
        let mut plane = Plane::new(kernel, resources);
        plane.load(blocks.as_slice(), odd)?;
        let layout: Box<dyn Layout> = match grid {
            Some(grid) => Box::new(Seamed::new(plane, grid)),
            None => Box::new(plane),
        };
        Ok(Self { layout, to_rows })
    }

    /// About how many blocks the cells fill, without counting them.
    pub fn block_estimate(&self) -> usize {
        self.layout.memory() / 80
    }

    pub fn awake_tiles(&self) -> usize {
        self.layout.awake_tiles()
    }

    fn move_to_rows_if_busy(&mut self, odd: bool) -> Result<()> {
        let Some((kernel, resources, grid)) = &self.to_rows else {
            return Ok(());
        };
        if suits_rows(grid, kernel, self.layout.memory(), resources) {
            let blocks = self.layout.cropped(Extent::EVERYWHERE);
            self.layout = Box::new(Rows::new(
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
        bytes <= SMALL_GRID_BYTES.max(tile_bytes.saturating_mul(ROWS_ADVANTAGE))
            && resources.allows(bytes.saturating_add(tile_bytes))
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
        while *generation < *target {
            self.move_to_rows_if_busy(generation.bit(0))?;
            let mut remaining = target - &*generation;
            if let Some(period) = self.layout.period() {
                remaining %= period;
                *generation = target - &remaining;
            }
            let asked = u64::try_from(remaining).unwrap_or(1 << 62);
            if asked > 0 {
                let mut left = asked;
                let outcome = self.layout.run(&mut left, interrupt);
                *generation += asked - left;
                outcome?;
            }
            if interrupt.is_due() {
                break;
            }
        }
        Ok(())
    }

    fn set(&mut self, cell: Cell, alive: bool) -> Result<()> {
        if self.layout.is_alive(cell) == alive {
            Ok(())
        } else {
            self.layout.toggle(cell)
        }
    }

    fn is_alive(&self, cell: Cell) -> bool {
        self.layout.is_alive(cell)
    }

    fn population(&self) -> BigUint {
        self.layout.population().into()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.layout.extent().map(Bounds::from)
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        Ok(self.layout.cropped(window))
    }

    fn cells(&self) -> Cells {
        self.layout.cropped(Extent::EVERYWHERE).into()
    }

    fn memory(&self) -> usize {
        self.layout.memory()
    }
}
