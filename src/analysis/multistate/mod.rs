//! The proofs under rules that are not plain: those with more states and, though they may have
//! only two, those with a longer range.
//!
//! The argument is [the same](crate::analysis::fate::ash), with twice the range as the reach. But a cell here has a
//! state, and an engine does the stepping. History is first reduced to what decides the live cells.

pub(crate) mod apgcode;
pub(super) mod objects;
pub(super) mod orbit;
pub(super) mod proof;
pub(super) mod split;

use super::{
    budget::{OrHalt, Runner},
    orbit::list_rule::{ListRule, Shift, moved},
};
use crate::{
    base::{
        error::{Error, Result},
        geometry::Cell,
    },
    engine::Engine,
    rule::{Family, Rule},
    universe::Universe,
};

/// Cells with their states, in reading order.
pub(super) type StateCells = Vec<(Cell, u8)>;

/// Whether Catagolue has codes for this rule's objects.
fn has_apgcodes(rule: &Rule) -> bool {
    let is_decaying = matches!(
        rule.family(),
        Family::Generations { .. } | Family::LongRange(_)
    );
    rule.is_plain() || is_decaying && !rule.is_bounded()
}

pub(crate) fn check_apgcodes(rule: &Rule) -> Result<()> {
    if has_apgcodes(rule) {
        return Ok(());
    }
    let reason = format!(
        "cannot name the objects of {rule}: that takes a two-state rule of range 1 or, on the unbounded plane, Generations or Larger than Life"
    );
    Err(Error::Unsupported { reason })
}

/// For what steps cells one by one, on the 3×3 neighbourhood.
pub(super) fn check_plain(rule: &Rule) -> Result<()> {
    if rule.is_plain() {
        return Ok(());
    }
    let reason = format!("this needs a two-state rule on the 3×3 neighbourhood, not {rule}");
    Err(Error::Unsupported { reason })
}

fn shifted(shape: &[(Cell, u8)], by: Shift) -> impl Iterator<Item = (Cell, u8)> {
    shape
        .iter()
        .map(move |&(cell, state)| (moved(cell, by), state))
}

fn places(shape: &[(Cell, u8)]) -> Vec<Cell> {
    shape.iter().map(|&(cell, _)| cell).collect()
}

/// A shape that is run by itself.
pub(super) struct IsolatedRun<'a> {
    universe: Universe,
    runner: Runner<'a>,
}

impl<'a> IsolatedRun<'a> {
    /// The shape's cells are those at `time`.
    fn new(shape: &[(Cell, u8)], time: u64, rule: &ListRule, runner: &Runner<'a>) -> OrHalt<Self> {
        let options = runner.options.engine(Engine::Tiles).threads(1);
        let runner = Runner { options, ..*runner };
        let pattern = rule.empty_at(time).with_cell_states(shape.iter().copied());
        let universe = runner.load(&pattern)?;
        Ok(Self { universe, runner })
    }

    /// The run of these live cells from time 0, unless the rule is plain and needs no engine.
    pub fn unless_plain(
        cells: &[Cell],
        rule: &ListRule,
        runner: &Runner<'a>,
    ) -> OrHalt<Option<Self>> {
        let start = |_| {
            let shape: StateCells = cells.iter().map(|&cell| (cell, 1)).collect();
            Self::new(&shape, 0, rule, runner)
        };
        rule.multistate().map(start).transpose()
    }

    /// Advances one generation, and gives its cells.
    pub fn step(&mut self) -> OrHalt<Vec<Cell>> {
        Ok(places(&self.advance(1)?.shape()?))
    }

    fn advance(&mut self, generations: u64) -> OrHalt<&mut Self> {
        self.runner.advance(&mut self.universe, generations)?;
        Ok(self)
    }

    fn shape(&self) -> OrHalt<StateCells> {
        Ok(self.universe.snapshot().cell_states()?)
    }
}
