//! A pattern's cells in reading order as runs of one state, for the writers.

use super::live_runs::{LiveCells, Run};
use crate::{
    base::{error::Result, geometry::Cell},
    pattern::{Pattern, StateBlock},
};

/// Cells that are known to fit in a flat file.
pub(crate) struct StateRuns {
    blocks: Vec<StateBlock>,
    /// The top-left corner of the cells, among the blocks.
    corner: Cell,
}

impl StateRuns {
    /// A pattern beyond 64-bit coordinates is moved to the origin.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let bounds = pattern.bounds();
        LiveCells::shape(pattern, bounds.as_ref())?;
        let (pattern, corner) = match bounds.map(|bounds| (bounds.extent(), bounds)) {
            None => (pattern.clone(), Cell::new(0, 0)),
            Some((Some(extent), _)) => (pattern.clone(), Cell::new(extent.left, extent.top)),
            Some((None, far)) => (pattern.clone().shifted(-far.x, -far.y), Cell::new(0, 0)),
        };
        let blocks = pattern.states().to_blocks()?;
        Ok(Self { blocks, corner })
    }

    /// Visits the cells whose state is not 0.
    pub fn for_each_cell<E>(
        &self,
        mut visit: impl FnMut(Cell, u8) -> Result<(), E>,
    ) -> Result<(), E> {
        for blocks in self.blocks.chunk_by(|a, b| a.y == b.y) {
            for (row, block) in (0..8).flat_map(|row| blocks.iter().map(move |block| (row, block)))
            {
                let states = block.states[8 * row..][..8].iter().zip(0..);
                for (&state, column) in states.filter(|&(&state, _)| state != 0) {
                    visit(
                        Cell::new(8 * block.x + column, 8 * block.y + row as i64),
                        state,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Visits the runs and their states, from the top-left corner of the cells.
    pub fn for_each_run<E>(
        &self,
        mut visit: impl FnMut(Run, u8) -> Result<(), E>,
    ) -> Result<(), E> {
        // The run that may still grow, and the cell just after it.
        let (mut open, mut end) = (None::<(Run, u8)>, self.corner);
        self.for_each_cell(|cell, state| {
            let down = cell.y.abs_diff(end.y);
            let gap = cell
                .x
                .abs_diff(if down == 0 { end.x } else { self.corner.x });
            end = Cell::new(cell.x.saturating_add(1), cell.y);
            match &mut open {
                Some((run, same)) if (down, gap, state) == (0, 0, *same) => run.length += 1,
                _ => {
                    if let Some((run, state)) = open.replace((
                        Run {
                            down,
                            gap,
                            length: 1,
                        },
                        state,
                    )) {
                        visit(run, state)?;
                    }
                }
            }
            Ok(())
        })?;
        open.map_or(Ok(()), |(run, state)| visit(run, state))
    }
}
