//! A large, mostly empty bounded grid: the plane, with the grid's edges applied by hand.
//!
//! Near an edge, each generation is taken alone. The images of the rim's cells are put just outside
//! the grid, the plane steps, and whatever is then outside is removed.

use super::{Storage, plane::Plane, tile::HALO};
use crate::{
    base::{
        cycle::Cycle,
        error::Result,
        geometry::{Cell, Extent},
        interrupt::Interrupt,
    },
    pattern::{Block, Blocks},
    rule::Grid,
};

pub(super) struct BoundedTiles {
    plane: Plane,
    grid: Grid,
    cycle_interval: u64,
    /// The extent goes with the cells, since it tells most generations apart without a copy.
    cycle: Cycle<(Option<Extent>, Blocks)>,
}

impl BoundedTiles {
    pub fn new(plane: Plane, grid: Grid, cycle_interval: u64) -> Self {
        Self {
            plane,
            grid,
            cycle_interval,
            cycle: Cycle::new(cycle_interval),
        }
    }

    /// How many generations must pass before the edges can matter.
    fn clearance(&self) -> u64 {
        let grid = self.grid.extent();
        self.plane.extent().map_or(u64::MAX, |live| {
            let gaps = [
                (grid.left, live.left),
                (grid.top, live.top),
                (live.right, grid.right),
                (live.bottom, grid.bottom),
            ];
            gaps.into_iter()
                .map(|(a, b)| a.abs_diff(b))
                .fold(u64::MAX, u64::min)
        })
    }

    fn outside(&self, extent: Extent) -> Blocks {
        let blocks = self.plane.blocks_where(|tile| !extent.covers(&tile));
        Blocks::new(
            blocks
                .map(|block| Block {
                    bits: block.bits ^ block.cropped(extent).bits,
                    ..block
                })
                .collect(),
        )
    }

    fn step_at_the_edge(&mut self) -> Result<()> {
        let grid @ Extent {
            left,
            top,
            right,
            bottom,
        } = self.grid.extent();
        let rim = self.outside(Extent {
            left: left + 1,
            top: top + 1,
            right: right - 1,
            bottom: bottom - 1,
        });
        let images: Blocks = rim
            .cells()
            .flat_map(|cell| self.grid.images(cell))
            .collect();
        let added = images
            .as_slice()
            .iter()
            .try_for_each(|&block| self.plane.flip(block));
        let stepped = added.and_then(|()| self.plane.run(&mut 1, &Interrupt::default()));
        // These tiles exist already, so this cannot fail, and no image outlives an error.
        self.outside(grid)
            .as_slice()
            .iter()
            .try_for_each(|&block| self.plane.flip(block))?;
        stepped
    }
}

impl Storage for BoundedTiles {
    fn run(&mut self, generations: &mut u64, interrupt: &Interrupt) -> Result<()> {
        let clearance = self.clearance();
        let asked = (*generations).min(self.cycle.until_next_look());
        let (done, outcome) = if clearance < HALO.into() {
            self.step_at_the_edge()?;
            (1, Ok(()))
        } else {
            let free = asked.min(clearance - clearance % u64::from(HALO));
            let mut left = free;
            let outcome = self.plane.run(&mut left, interrupt);
            (free - left, outcome)
        };
        *generations -= done;
        let (plane, cells) = (&self.plane, || self.plane.cropped(Extent::EVERYWHERE));
        let equals =
            |(extent, earlier): &(_, Blocks)| *extent == plane.extent() && *earlier == cells();
        self.cycle
            .observe(done, equals, || (plane.extent(), cells()));
        outcome
    }

    fn period(&self) -> Option<u64> {
        self.cycle.period
    }

    fn state(&self, cell: Cell) -> u8 {
        self.plane.state(cell)
    }

    fn change(&mut self, cell: Cell, from: u8, to: u8) -> Result<()> {
        self.cycle = Cycle::new(self.cycle_interval);
        self.plane.change(cell, from, to)
    }

    fn population(&self) -> u64 {
        self.plane.population()
    }

    fn extent(&self) -> Option<Extent> {
        self.plane.extent()
    }

    fn cropped(&self, window: Extent) -> Blocks {
        self.plane.cropped(window)
    }

    fn memory(&self) -> usize {
        self.plane.memory()
    }
}
