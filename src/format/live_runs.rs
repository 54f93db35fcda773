//! The runs of a pattern's live cells, for the writers.

use std::{borrow::Cow, mem};

use super::limits::MAX_FILE_BYTES;
use crate::{
    error::{Error, Result},
    pattern::{Blocks, Cells, MAX_BLOCKS, Pattern, too_many_blocks},
};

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

/// The cells where they are, for a format with 64-bit coordinates.
pub(super) fn placed_blocks(pattern: &Pattern) -> Result<Cow<'_, Blocks>> {
    readable(pattern.live().to_blocks()?)
}

/// The cells anywhere, for a format that spells only their shape. The pattern may be far out.
pub(super) fn shape(pattern: &Pattern) -> Result<Cow<'_, Blocks>> {
    if let Cells::Tree(tree) = pattern.live()
        && let Some(bounds) = tree.bounds().filter(|bounds| bounds.extent().is_none())
    {
        let [dx, dy] = [bounds.x, bounds.y].map(|edge| i64::MIN - edge);
        return readable(Cow::Owned(tree.clone().shifted(&dx, &dy).to_blocks()?));
    }
    placed_blocks(pattern)
}

fn readable(blocks: Cow<'_, Blocks>) -> Result<Cow<'_, Blocks>> {
    match blocks.as_slice().len() {
        ..=MAX_BLOCKS => Ok(blocks),
        _ => Err(too_many_blocks()),
    }
}

/// Refuses at once a list of cells that would pass the limit on a file even at 8 bytes a cell.
pub(super) fn check_listable(pattern: &Pattern) -> Result<()> {
    const MAX_CELLS: u64 = MAX_FILE_BYTES / 8;
    if pattern.population() > MAX_CELLS.into() {
        return Err(Error::too_large(format!(
            "it has more than {MAX_CELLS} cells to list; RLE and macrocell files hold more"
        )));
    }
    Ok(())
}
