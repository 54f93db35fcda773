//! One frame, drawn a strip of rows at a time for an encoder.

use super::{Error, Palette, Viewport, theme::GRID};
use crate::pattern::Pattern;

/// Smaller cells would be all grid line.
const SMALLEST_RULED_CELL: u16 = 6;

/// A pixel takes several bytes while it is drawn, and a strip gets a small part of a memory limit.
const LIMIT_BYTES_A_PIXEL: usize = 128;

/// Without a limit, strips are as large as under this one.
const USUAL_LIMIT: usize = 2 << 30;

pub(crate) struct Canvas<'a> {
    pub width: u16,
    pub height: u16,
    /// The columns and the rows of pixels that are grid lines: the last of each cell.
    pub grid: [Vec<u16>; 2],
    pub palette: &'a Palette,
    pattern: &'a Pattern,
    viewport: &'a Viewport,
    strip_height: u16,
}

/// Whole rows of a canvas.
pub(super) struct Strip {
    pub top: u16,
    /// The palette index of each pixel in reading order.
    pub colours: Vec<u8>,
}

impl<'a> Canvas<'a> {
    pub fn new(
        pattern: &'a Pattern,
        viewport: &'a Viewport,
        palette: &'a Palette,
        grid: bool,
        memory: Option<usize>,
    ) -> Self {
        let (width, height, cell_size) =
            (viewport.width(), viewport.height(), viewport.cell_size());
        let lines = |offset: u16, length: u16| match grid && cell_size >= SMALLEST_RULED_CELL {
            true => (cell_size - 1 - offset..length)
                .step_by(cell_size.into())
                .collect(),
            false => Vec::new(),
        };
        let [left, top] = viewport.offset_in_cell();
        let rows = memory.unwrap_or(USUAL_LIMIT) / LIMIT_BYTES_A_PIXEL / usize::from(width.max(1));
        Self {
            width,
            height,
            grid: [lines(left, width), lines(top, height)],
            palette,
            pattern,
            viewport,
            strip_height: rows.clamp(1, u16::MAX.into()) as u16,
        }
    }

    /// The pixels from the top, without the grid.
    pub(super) fn strips(&self) -> impl Iterator<Item = Result<Strip, Error>> {
        (0..self.height)
            .step_by(self.strip_height.into())
            .map(|top| {
                let rows = self
                    .viewport
                    .rows(top, self.strip_height.min(self.height - top));
                let colours = self.palette.pixels(self.pattern, &rows)?;
                Ok(Strip { top, colours })
            })
    }

    /// The strip's pixels, with the grid drawn in.
    pub(super) fn ruled(&self, Strip { top, mut colours }: Strip) -> Vec<u8> {
        let [columns, rows] = &self.grid;
        for (row, y) in colours.chunks_mut(self.width.into()).zip(top..=u16::MAX) {
            match rows.binary_search(&y) {
                Ok(_) => row.fill(GRID),
                Err(_) => columns.iter().for_each(|&x| row[usize::from(x)] = GRID),
            }
        }
        colours
    }
}
