//! One frame, ready for an encoder.

use super::{
    Error, Viewport,
    theme::{GRID, colour_of},
};
use crate::pattern::Pattern;

/// Smaller cells would be all grid line.
const SMALLEST_RULED_CELL: u16 = 6;

pub(crate) struct Canvas {
    pub width: u16,
    pub height: u16,
    /// The palette index of each pixel in reading order, without the grid.
    pub colours: Vec<u8>,
    /// The columns and the rows of pixels that are grid lines: the last of each cell.
    pub grid: [Vec<u16>; 2],
}

impl Canvas {
    pub fn new(pattern: &Pattern, viewport: &Viewport, grid: bool) -> Result<Self, Error> {
        let (width, height, cell_size) =
            (viewport.width(), viewport.height(), viewport.cell_size());
        let lines = |offset: u16, length: u16| match grid && cell_size >= SMALLEST_RULED_CELL {
            true => (cell_size - 1 - offset..length)
                .step_by(cell_size.into())
                .collect(),
            false => Vec::new(),
        };
        let [left, top] = viewport.offset_in_cell();
        Ok(Self {
            width,
            height,
            colours: viewport
                .shades(pattern)?
                .into_iter()
                .map(colour_of)
                .collect(),
            grid: [lines(left, width), lines(top, height)],
        })
    }

    /// The palette index of each pixel, with the grid drawn in.
    pub fn into_pixels(self) -> Vec<u8> {
        let (mut pixels, [columns, rows]) = (self.colours, self.grid);
        let width = usize::from(self.width);
        for row in pixels.chunks_mut(width) {
            columns.iter().for_each(|&x| row[usize::from(x)] = GRID);
        }
        for y in rows {
            pixels[usize::from(y) * width..][..width].fill(GRID);
        }
        pixels
    }
}
