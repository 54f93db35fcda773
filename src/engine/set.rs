//! The unbounded plane as a set of live cells.

use hashbrown::{HashMap, HashSet};
use num_bigint::BigUint;

use super::{Engine, Simulator};
use crate::{
    error::{Error, Result},
    geometry::{Bounds, Cell, Extent},
    interrupt::Interrupt,
    pattern::{Blocks, Cells, Pattern},
    rule::{Grid, Neighbourhood, OFFSETS, Transition},
};

pub(super) struct Set {
    live: HashSet<Cell>,
    transitions: [Transition; 2],
    grid: Option<Grid>,
}

impl Set {
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let rule = pattern.rule();
        Ok(Self {
            live: pattern.cells()?.into_iter().collect(),
            transitions: rule.transitions(),
            grid: rule.grid().copied(),
        })
    }

    fn next_generation(&self, rule: &Transition) -> Result<HashSet<Cell>> {
        let mut neighbourhoods = HashMap::<Cell, Neighbourhood>::new();
        let images = self
            .grid
            .iter()
            .flat_map(|grid| self.live.iter().flat_map(|&cell| grid.images(cell)));
        for cell in self.live.iter().copied().chain(images) {
            for (bit, (dx, dy)) in OFFSETS.into_iter().enumerate() {
                let centre = cell.offset(-dx, -dy).ok_or(Error::CoordinateRange)?;
                *neighbourhoods.entry(centre).or_default() |= 1 << bit;
            }
        }
        let grid = self.grid.map_or(Extent::EVERYWHERE, |grid| grid.extent());
        let lives = |&(cell, around): &(Cell, Neighbourhood)| {
            rule.is_alive_next(around) && grid.contains(cell)
        };
        Ok(neighbourhoods
            .into_iter()
            .filter(lives)
            .map(|(cell, _)| cell)
            .collect())
    }
}

impl Simulator for Set {
    fn engine(&self) -> Engine {
        Engine::Set
    }

    fn advance(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
    ) -> Result<()> {
        while *generation < *target {
            self.live = self.next_generation(&self.transitions[usize::from(generation.bit(0))])?;
            *generation += 1u8;
            if interrupt.is_due() {
                break;
            }
        }
        Ok(())
    }

    fn set(&mut self, cell: Cell, alive: bool) -> Result<()> {
        if alive {
            self.live.insert(cell)
        } else {
            self.live.remove(&cell)
        };
        Ok(())
    }

    fn is_alive(&self, cell: Cell) -> bool {
        self.live.contains(&cell)
    }

    fn population(&self) -> BigUint {
        self.live.len().into()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.live
            .iter()
            .map(|&cell| Extent::from(cell))
            .reduce(Extent::union)
            .map(Bounds::from)
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        Ok(self
            .live
            .iter()
            .copied()
            .filter(|&cell| window.contains(cell))
            .collect())
    }

    fn cells(&self) -> Cells {
        Cells::Blocks(self.live.iter().copied().collect())
    }

    fn memory(&self) -> usize {
        self.live.allocation_size()
    }
}
