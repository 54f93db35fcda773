//! The runs of a pattern's live cells, for the writers.

use std::mem;

use crate::pattern::Blocks;

/// A whole run of live cells, and the way to it from the end of the last.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    /// The rows to move down first, which also moves to the left edge.
    pub down: u64,
    /// The dead cells before it.
    pub gap: u64,
    pub length: u64,
}

/// Visits the runs in reading order, from the top-left corner of the live cells.
pub(super) fn for_each_run<E>(
    blocks: &Blocks,
    mut visit: impl FnMut(Run) -> Result<(), E>,
) -> Result<(), E> {
    let Some(extent) = blocks.extent() else {
        return Ok(());
    };
    let mut cells = blocks.cells();
    let Some(first) = cells.next() else {
        return Ok(());
    };
    let mut run = Run {
        down: 0,
        gap: first.x.abs_diff(extent.left),
        length: 1,
    };
    let mut last = first;
    cells.try_for_each(|cell| {
        let down = cell.y.abs_diff(last.y);
        let gap = match down {
            0 => cell.x.abs_diff(last.x) - 1,
            _ => cell.x.abs_diff(extent.left),
        };
        last = cell;
        if (down, gap) == (0, 0) {
            run.length += 1;
            return Ok(());
        }
        let length = 1;
        visit(mem::replace(&mut run, Run { down, gap, length }))
    })?;
    visit(run)
}
