//! One frame, drawn a strip of rows at a time for an encoder.

use super::{Error, Palette, Viewport, theme::GRID, triangles::Triangles};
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
    /// The columns and the rows of pixels that are grid lines between squares: the last of each.
    pub grid: [Vec<u16>; 2],
    pub palette: &'a Palette,
    is_ruled: bool,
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
        let is_ruled = grid && cell_size >= SMALLEST_RULED_CELL;
        let lines = |offset: u16, length: u16| match is_ruled && !viewport.has_triangles() {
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
            is_ruled,
            pattern,
            viewport,
            strip_height: rows.clamp(1, u16::MAX.into()) as u16,
        }
    }

    /// The pixels from the top, without the grid of squares.
    pub(super) fn strips(&self) -> impl Iterator<Item = Result<Strip, Error>> {
        self.views().map(|(top, rows)| {
            let colours = match rows.has_triangles() {
                true => self.triangles_in(&rows, top)?.pixels(),
                false => self.palette.pixels(self.pattern, &rows)?,
            };
            Ok(Strip { top, colours })
        })
    }

    /// The same strips as shapes, if the cells are triangles.
    pub(super) fn triangles(&self) -> Option<impl Iterator<Item = Result<Triangles, Error>>> {
        let strips = self
            .views()
            .map(|(top, rows)| self.triangles_in(&rows, top));
        self.viewport.has_triangles().then_some(strips)
    }

    fn triangles_in(&self, rows: &Viewport, top: u16) -> Result<Triangles, Error> {
        Triangles::new(self.pattern, rows, top, self.palette, self.is_ruled)
    }

    /// Each strip's first row, and its part of the view.
    fn views(&self) -> impl Iterator<Item = (u16, Viewport)> {
        let view = |top| {
            self.viewport
                .rows(top, self.strip_height.min(self.height - top))
        };
        let tops = (0..self.height).step_by(self.strip_height.into());
        tops.map(move |top| (top, view(top)))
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
