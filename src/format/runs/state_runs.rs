//! A pattern's cells in reading order as runs of one state, for the writers.

use super::live_runs::{LiveCells, Run};
use crate::{
    base::{error::Result, geometry::Cell},
    pattern::{Corner, Pattern, for_each_cell},
};

/// Cells that are known to fit in a flat file.
pub(crate) struct StateRuns {
    pattern: Pattern,
    /// The top-left corner of the cells.
    corner: Corner,
}

impl StateRuns {
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let corner = LiveCells::shape(pattern, pattern.bounds().as_ref())?.corner;
        let pattern = pattern.clone();
        Ok(Self { pattern, corner })
    }

    /// Visits the cells whose state is not 0, as their distances from the corner.
    fn for_each_offset<E>(
        &self,
        mut visit: impl FnMut([u64; 2], u8) -> Result<(), E>,
    ) -> Result<(), E> {
        let blocks = self.pattern.states().blocks_from(self.corner);
        for_each_cell(blocks, |block, x, y, state| {
            visit(
                [(block.x << 3 | x) as u64, (block.y << 3 | y) as u64],
                state,
            )
        })
    }

    /// Visits the cells whose state is not 0.
    pub fn for_each_cell<E>(
        &self,
        mut visit: impl FnMut(Cell, u8) -> Result<(), E>,
    ) -> Result<(), E> {
        let [left, top] = self.corner;
        self.for_each_offset(|[x, y], state| {
            visit(
                Cell::new(left.wrapping_add(x) as i64, top.wrapping_add(y) as i64),
                state,
            )
        })
    }

    /// Visits the runs and their states, from the top-left corner of the cells.
    pub fn for_each_run<E>(
        &self,
        mut visit: impl FnMut(Run, u8) -> Result<(), E>,
    ) -> Result<(), E> {
        // The run that may still grow, and the cell just after it.
        let (mut open, mut end) = (None::<(Run, u8)>, [0; 2]);
        self.for_each_offset(|[x, y], state| {
            let down = y - end[1];
            let gap = if down == 0 { x - end[0] } else { x };
            end = [x.wrapping_add(1), y];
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
