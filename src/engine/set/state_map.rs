//! The set engine's sibling for every other rule: a hash map from occupied cells to their states.
//!
//! It applies the rule's definition a cell at a time, and is the answer that the others must match.

use hashbrown::{HashMap, HashSet};
use num_bigint::BigUint;

use crate::{
    base::{
        error::{Error, Result},
        geometry::{Bounds, Cell, Extent},
        interrupt::Interrupt,
    },
    engine::{Engine, Simulator, resources::Resources},
    pattern::{Blocks, MAX_LISTED_CELLS, Pattern, States},
    rule::Rule,
};

/// The cells that are looked at between two checks of the memory and the interrupt.
const WORK_BETWEEN_CHECKS: i64 = 4096;

pub(crate) struct StateMap {
    states: HashMap<Cell, u8>,
    rule: Rule,
    resources: Resources,
}

impl StateMap {
    pub fn new(pattern: &Pattern, resources: Resources) -> Result<Self> {
        const BYTES_A_CELL: usize = 96;
        let cells = usize::try_from(pattern.occupied().population()).unwrap_or(usize::MAX);
        // A pattern too large for any limit is refused as such by `cell_states`.
        if cells <= MAX_LISTED_CELLS as usize {
            resources.claim(cells * BYTES_A_CELL)?;
        }
        Ok(Self {
            states: pattern.cell_states()?.into_iter().collect(),
            rule: pattern.rule().clone(),
            resources,
        })
    }

    /// The cell of the grid that shows at `place`.
    fn source(&self, place: Cell) -> Option<Cell> {
        self.rule
            .grid()
            .map_or(Some(place), |grid| grid.source(place))
    }

    /// The next generation, unless the interrupt comes first. Only a cell in range of an occupied
    /// one can be occupied then.
    fn next_generation(
        &self,
        odd: bool,
        interrupt: &Interrupt,
    ) -> Result<Option<HashMap<Cell, u8>>> {
        let range = i64::from(self.rule.range());
        let (mut seen, mut next) = (HashSet::new(), HashMap::new());
        // Either loop looks at about this many cells a turn.
        let (area, mut work) = ((2 * range + 1).pow(2), 0);
        let mut is_interrupted = |held: usize| -> Result<bool> {
            work += area;
            if work < WORK_BETWEEN_CHECKS {
                return Ok(false);
            }
            work = 0;
            // The tables may be about to double, with the old ones still there.
            self.resources.claim(self.memory() + 3 * held)?;
            Ok(interrupt.is_urgent())
        };
        for &cell in self.states.keys() {
            if is_interrupted(seen.allocation_size() + next.allocation_size())? {
                return Ok(None);
            }
            for (dx, dy) in (-range..=range).flat_map(|dx| (-range..=range).map(move |dy| (dx, dy)))
            {
                let place = cell.offset(dx, dy).ok_or(Error::CoordinateRange)?;
                let Some(cell) = self.source(place).filter(|&cell| seen.insert(cell)) else {
                    continue;
                };
                let down = if self.rule.points_up(cell) { -1 } else { 1 };
                let state_at = |dx, dy| {
                    let source = cell
                        .offset(dx, down * dy)
                        .and_then(|place| self.source(place));
                    source.map_or(0, |cell| self.state(cell))
                };
                let state = self.rule.next_state(odd, &state_at);
                if state != 0 {
                    next.insert(cell, state);
                }
                if is_interrupted(seen.allocation_size() + next.allocation_size())? {
                    return Ok(None);
                }
            }
        }
        Ok(Some(next))
    }
}

impl Simulator for StateMap {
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
            let Some(next) = self.next_generation(generation.bit(0), interrupt)? else {
                break;
            };
            self.states = next;
            *generation += 1u8;
            if self.states.is_empty() {
                generation.clone_from(target);
            } else if interrupt.is_due() {
                break;
            }
        }
        Ok(())
    }

    fn set_state(&mut self, cell: Cell, state: u8) -> Result<()> {
        match state {
            0 => self.states.remove(&cell),
            _ => self.states.insert(cell, state),
        };
        Ok(())
    }

    fn state(&self, cell: Cell) -> u8 {
        self.states.get(&cell).copied().unwrap_or(0)
    }

    fn population(&self) -> BigUint {
        let mask = self.rule.live_mask();
        self.states
            .values()
            .filter(|&state| state & mask != 0)
            .count()
            .into()
    }

    fn bounds(&self) -> Option<Bounds> {
        let extents = self.states.keys().map(|&cell| Extent::from(cell));
        extents.reduce(Extent::union).map(Bounds::from)
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        Ok(self
            .states
            .keys()
            .copied()
            .filter(|&cell| window.contains(cell))
            .collect())
    }

    fn states(&self) -> States {
        self.states
            .iter()
            .map(|(&cell, &state)| (cell, state))
            .collect()
    }

    fn memory(&self) -> usize {
        self.states.allocation_size()
    }
}
