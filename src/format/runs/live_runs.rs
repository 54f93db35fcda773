//! A pattern's live cells in reading order, for the writers.

use std::mem;

use crate::{
    base::{
        error::{Error, Result},
        geometry::{Bounds, Cell, Extent},
    },
    format::input::limits::MAX_FILE_BYTES,
    pattern::{Cells, Corner, MAX_BLOCKS, Pattern, Strip, too_many_blocks, wrapped},
};

/// A whole run of live cells, and the way to it from the end of the last.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    /// The rows to move down first, which also moves to the left edge.
    pub down: u64,
    /// The dead cells before it.
    pub gap: u64,
    pub length: u64,
}

/// Cells that are known to fit in a flat file.
pub(crate) struct LiveCells<'a> {
    cells: &'a Cells,
    /// The top-left corner of the live cells.
    pub(super) corner: Corner,
}

impl<'a> LiveCells<'a> {
    /// For a format that spells only the shape, so that the pattern may be anywhere.
    pub fn shape(pattern: &'a Pattern, bounds: Option<&Bounds>) -> Result<Self> {
        let cells = pattern.occupied();
        if cells.block_count() > MAX_BLOCKS as u64 {
            return Err(too_many_blocks());
        }
        if bounds.is_some_and(|bounds| (&bounds.width).max(&bounds.height).bits() > 64)
            && bounds.and_then(Bounds::extent).is_none()
        {
            return Err(Error::CoordinateRange);
        }
        let corner = bounds.map_or([0; 2], |bounds| wrapped([&bounds.x, &bounds.y]));
        Ok(Self { cells, corner })
    }

    /// Cells whose extent is known.
    pub fn within(cells: &'a Cells, extent: Extent) -> Self {
        let corner = [extent.left as u64, extent.top as u64];
        Self { cells, corner }
    }

    /// For a format with 64-bit coordinates.
    pub fn placed(pattern: &'a Pattern) -> Result<Self> {
        let bounds = pattern.bounds();
        let cells = Self::shape(pattern, bounds.as_ref())?;
        match bounds.is_none_or(|bounds| bounds.extent().is_some()) {
            true => Ok(cells),
            false => Err(Error::CoordinateRange),
        }
    }

    /// For a list of coordinates. One that would pass the limit on a file even at 8 bytes a cell is
    /// refused at once.
    pub fn listed(pattern: &'a Pattern) -> Result<Self> {
        const MAX_CELLS: u64 = MAX_FILE_BYTES / 8;
        if pattern.population() > MAX_CELLS.into() {
            return Err(Error::too_large(format!(
                "it has more than {MAX_CELLS} cells to list; RLE and macrocell files hold more"
            )));
        }
        Self::placed(pattern)
    }

    /// How many there are; [`listed`](Self::listed) has checked that it is few enough.
    pub fn count(&self) -> usize {
        self.cells.population().try_into().unwrap_or(usize::MAX)
    }

    /// Visits the runs, from the top-left corner of the live cells.
    pub fn for_each_run<E>(&self, mut visit: impl FnMut(Run) -> Result<(), E>) -> Result<(), E> {
        let mut runs = RunFinder::new(self.corner);
        (self.cells.strips()).try_for_each(|strip| runs.add(&strip, &mut visit))?;
        runs.finish(&mut visit)
    }

    pub fn for_each_cell<E>(&self, mut visit: impl FnMut(Cell) -> Result<(), E>) -> Result<(), E> {
        let [left, mut y] = self.corner;
        let mut x = left;
        self.for_each_run(|run| {
            y = y.wrapping_add(run.down);
            x = if run.down > 0 { left } else { x }.wrapping_add(run.gap);
            (0..run.length).try_for_each(|_| {
                x = x.wrapping_add(1);
                visit(Cell::new(x.wrapping_sub(1) as i64, y as i64))
            })
        })
    }
}

/// Joins the runs of squares that are side by side.
struct RunFinder {
    left: u64,
    /// The run that may still grow, and the cell just after it.
    run: Run,
    end: [u64; 2],
}

impl RunFinder {
    fn new(corner: [u64; 2]) -> Self {
        Self {
            left: corner[0],
            run: Run {
                down: 0,
                gap: 0,
                length: 0,
            },
            end: corner,
        }
    }

    fn add<E>(
        &mut self,
        Strip { top, squares }: &Strip,
        visit: &mut impl FnMut(Run) -> Result<(), E>,
    ) -> Result<(), E> {
        for row in 0..8 {
            let y = top.wrapping_add(row);
            for &(left, bits) in squares {
                let mut cells = bits >> (8 * row) & 0xff;
                while cells != 0 {
                    let first = cells.trailing_zeros();
                    let length = u64::from((cells >> first).trailing_ones());
                    // The carry runs through the lowest run of ones, and so clears it.
                    cells &= cells + (1 << first);
                    let x = left.wrapping_add(first.into());
                    let down = y.wrapping_sub(self.end[1]);
                    let gap = x.wrapping_sub(if down == 0 { self.end[0] } else { self.left });
                    self.end = [x.wrapping_add(length), y];
                    if (down, gap) == (0, 0) {
                        self.run.length += length;
                    } else if let ended @ Run { length: 1.., .. } =
                        mem::replace(&mut self.run, Run { down, gap, length })
                    {
                        visit(ended)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn finish<E>(self, visit: &mut impl FnMut(Run) -> Result<(), E>) -> Result<(), E> {
        if self.run.length > 0 {
            visit(self.run)
        } else {
            Ok(())
        }
    }
}
