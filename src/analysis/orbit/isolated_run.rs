//! A few cells, run by themselves.
//!
//! Under a plain rule their list is stepped as it is, which for so few is faster than loading an engine.
//! Under any other, an engine steps them, and they are listed only when they are asked for.

use super::{
    cell_list::{CellList, extent},
    list_rule::ListRule,
};
use crate::{
    analysis::budget::{ClockCheck, OrHalt, Runner, population},
    base::geometry::Extent,
    engine::Engine,
    universe::Universe,
};

pub(crate) struct IsolatedRun<'a> {
    rule: &'a ListRule,
    clock: ClockCheck<'a>,
    /// The cells, and the time at which they were listed.
    cells: CellList,
    listed: u64,
    /// The engine, if one has been loaded, and the time that it has reached.
    engine: Option<(Universe, u64)>,
}

impl<'a> IsolatedRun<'a> {
    /// The cells are those at `time`. Each later call must ask for a time no earlier than the last.
    pub fn new(cells: CellList, time: u64, rule: &'a ListRule, runner: &'a Runner) -> Self {
        Self {
            rule,
            clock: ClockCheck::new(runner),
            cells,
            listed: time,
            engine: None,
        }
    }

    pub fn cells_at(&mut self, time: u64) -> OrHalt<&CellList> {
        if self.rule.for_engine.is_none() {
            for now in self.listed..time {
                self.clock.spend(self.cells.len())?;
                self.cells = self.rule.step(&self.cells, now).into();
            }
        } else if time > self.listed {
            self.cells = CellList::of(&self.universe_at(time)?.snapshot())?;
        }
        self.listed = time;
        Ok(&self.cells)
    }

    /// How many cells there are and the rectangle around them, unless there are none.
    pub fn size_at(&mut self, time: u64) -> OrHalt<Option<(usize, Extent)>> {
        if self.rule.for_engine.is_none() {
            let cells = self.cells_at(time)?;
            return Ok(extent(cells).map(|extent| (cells.len(), extent)));
        }
        let universe = self.universe_at(time)?;
        let extent = universe.bounds().and_then(|bounds| bounds.extent());
        Ok(extent.map(|extent| (population(universe) as usize, extent)))
    }

    fn universe_at(&mut self, time: u64) -> OrHalt<&Universe> {
        let mut runner = *self.clock.runner;
        let (universe, now) = match &mut self.engine {
            Some(engine) => engine,
            unloaded => {
                runner.options = runner.options.engine(Engine::Tiles).threads(1);
                let pattern = self.rule.empty_at(self.listed);
                let pattern = pattern.with_cell_states(self.cells.with_states());
                unloaded.insert((runner.load(&pattern)?, self.listed))
            }
        };
        runner.advance(universe, time - *now)?;
        *now = time;
        Ok(universe)
    }
}
