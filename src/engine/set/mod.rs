//! The infinite board as a hash set of live cells: the answer that every other engine must match.
//!
//! Only a live cell or its neighbour can be alive next, so a step costs O(population), however far
//! apart the cells are.

pub(super) mod state_map;

use hashbrown::{HashMap, HashSet};
use num_bigint::BigUint;

use super::{Engine, Simulator, resources::Resources};
use crate::{
    base::{
        error::{Error, Result},
        geometry::{Bounds, Cell, Extent},
        interrupt::Interrupt,
    },
    pattern::{Blocks, Cells, MAX_LISTED_CELLS, Pattern, States},
    rule::{Grid, Neighbourhood, OFFSETS, Transition},
};

/// The 3×3 block around every cell that has a live cell in that block.
type Neighbourhoods = HashMap<Cell, Neighbourhood>;

/// Shows a live cell to itself and its eight neighbours.
fn announce(cell: Cell, neighbourhoods: &mut Neighbourhoods) -> Result<()> {
    for (bit, (dx, dy)) in OFFSETS.into_iter().enumerate() {
        let centre = cell.offset(-dx, -dy).ok_or(Error::CoordinateRange)?;
        *neighbourhoods.entry(centre).or_default() |= 1 << bit;
    }
    Ok(())
}

/// The cells of the grid that the rule keeps or brings to life.
fn next_generation(
    neighbourhoods: Neighbourhoods,
    rule: &Transition,
    grid: Extent,
) -> HashSet<Cell> {
    neighbourhoods
        .into_iter()
        .filter(|&(cell, around)| rule.is_alive_next(around) && grid.contains(cell))
        .map(|(cell, _)| cell)
        .collect()
}

pub(super) struct Set {
    live: HashSet<Cell>,
    /// The rule from even and from odd generations.
    transitions: [Transition; 2],
    grid: Option<Grid>,
    resources: Resources,
}

impl Set {
    pub fn new(pattern: &Pattern, resources: Resources) -> Result<Self> {
        const BYTES_A_CELL: usize = 56;
        let population = usize::try_from(pattern.population()).unwrap_or(usize::MAX);
        // A pattern too large for any limit is refused as such by `cells`.
        if population <= MAX_LISTED_CELLS as usize {
            resources.claim(population * BYTES_A_CELL)?;
        }
        let (live, rule) = (pattern.cells()?.into_iter().collect(), pattern.rule());
        Ok(Self {
            live,
            transitions: rule.transitions(),
            grid: rule.grid().copied(),
            resources,
        })
    }

    /// The neighbourhoods, unless the interrupt comes first. On a bounded grid, a cell at a seam
    /// also shows just outside the edge that it is joined to.
    fn neighbourhoods(&self, interrupt: &Interrupt) -> Result<Option<Neighbourhoods>> {
        let images = self
            .grid
            .iter()
            .flat_map(|grid| self.live.iter().flat_map(|&cell| grid.images(cell)));
        let mut neighbourhoods = Neighbourhoods::with_capacity(self.live.len());
        for (count, cell) in self.live.iter().copied().chain(images).enumerate() {
            announce(cell, &mut neighbourhoods)?;
            if count % 1024 == 1023 {
                // The map may be about to double, with the old one still there.
                self.resources
                    .claim(self.memory() + 3 * neighbourhoods.allocation_size())?;
                if interrupt.is_urgent() {
                    return Ok(None);
                }
            }
        }
        Ok(Some(neighbourhoods))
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
        let grid = self.grid.map_or(Extent::EVERYWHERE, |grid| grid.extent());
        while *generation < *target {
            let Some(neighbourhoods) = self.neighbourhoods(interrupt)? else {
                break;
            };
            self.live = next_generation(
                neighbourhoods,
                &self.transitions[usize::from(generation.bit(0))],
                grid,
            );
            *generation += 1u8;
            if self.live.is_empty() {
                generation.clone_from(target);
            } else if interrupt.is_due() {
                break;
            }
        }
        Ok(())
    }

    fn set_state(&mut self, cell: Cell, state: u8) -> Result<()> {
        match state {
            0 => self.live.remove(&cell),
            _ => self.live.insert(cell),
        };
        Ok(())
    }

    fn state(&self, cell: Cell) -> u8 {
        self.live.contains(&cell).into()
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

    fn states(&self) -> States {
        Cells::Blocks(self.live.iter().copied().collect()).into()
    }

    fn memory(&self) -> usize {
        self.live.allocation_size()
    }
}
