//! The cells of a triangular grid, as pixels or as paths.
//!
//! A triangle is two columns wide, so it reaches halfway into the column on each side of its own.

use std::io::{self, Write};

use num_bigint::BigUint;

use super::{
    Error, Palette, Viewport,
    theme::{BACKGROUND, GRID},
};
use crate::{base::geometry::Bounds, pattern::Pattern};

/// The height of an equilateral triangle, unless columns of this width are too narrow to show one.
pub(super) fn height(width: u16) -> Option<u16> {
    (width >= 2).then(|| (f64::from(width) * 3f64.sqrt()).round() as u16)
}

/// The widest columns, up to `most`, at which the subject fits in that many pixels; or else 1.
pub(super) fn fitting(subject: &Bounds, [across, down]: [u16; 2], most: u16) -> u16 {
    let room =
        |pixels: u16, cells: &BigUint| u16::try_from(cells).map_or(0, |it| pixels / it.max(1));
    let widths = 1..=most.min(room(across, &(&subject.width + 1u8)));
    let tallest = Some(room(down, &subject.height));
    (widths.rev().find(|&width| height(width) <= tallest)).unwrap_or(1)
}

/// The cells that show in a strip of a picture.
pub(super) struct Triangles {
    /// Each cell's palette index, in reading order.
    colours: Vec<u8>,
    columns: usize,
    first_points_up: bool,
    /// In pixels: the steps between cells, how far before the strip the first starts, and the strip's size.
    steps: [usize; 2],
    offset: [usize; 2],
    size: [usize; 2],
    /// The strip's first row in the picture.
    top: u16,
    is_ruled: bool,
}

impl Triangles {
    pub fn new(
        pattern: &Pattern,
        view: &Viewport,
        top: u16,
        palette: &Palette,
        is_ruled: bool,
    ) -> Result<Self, Error> {
        let mut cells = view.region();
        (cells.x, cells.width) = (cells.x - 1, cells.width + 2u8);
        let size = Error::check_size([cells.width.clone(), cells.height.clone()])?;
        let steps = view.cell_sides().map(usize::from);
        let [left, above] = view.offset_in_cell().map(usize::from);
        Ok(Self {
            colours: palette.pixels(pattern, &Viewport::centred(&cells, size, 1, 1.into()))?,
            columns: size[0].into(),
            first_points_up: pattern.rule().points_up_at(&cells.x, &cells.y),
            steps,
            offset: [left + steps[0], above],
            size: [view.width(), view.height()].map(usize::from),
            top,
            is_ruled,
        })
    }

    fn points_up(&self, column: usize, row: usize) -> bool {
        self.first_points_up ^ ((column + row) % 2 == 1)
    }

    /// The column of the triangle that holds the middle of a pixel.
    fn column_at(&self, x: usize, y: usize) -> usize {
        let [width, height] = self.steps;
        // In half pixels, from the column's left edge and from the triangle's tip.
        let (column, across, down) = (x / width, 2 * (x % width) + 1, 2 * (y % height) + 1);
        let from_tip = match self.points_up(column, y / height) {
            true => down,
            false => 2 * height - down,
        };
        match across.abs_diff(width) * height <= from_tip * width {
            true => column,
            false if across < width => column - 1,
            false => column + 1,
        }
    }

    /// Each pixel's palette index, in reading order. The grid takes a cell's last pixels.
    pub fn pixels(&self) -> Vec<u8> {
        let ([left, top], [width, height]) = (self.offset, self.size);
        let mut pixels = Vec::with_capacity(width * height);
        for y in top..top + height {
            let row = &self.colours[y / self.steps[1] * self.columns..];
            let (is_last, mut next) = (
                (y + 1).is_multiple_of(self.steps[1]),
                self.column_at(left, y),
            );
            pixels.extend((left..left + width).map(|x| {
                let column = std::mem::replace(&mut next, self.column_at(x + 1, y));
                match self.is_ruled && (is_last || column != next) {
                    true => GRID,
                    false => row[column],
                }
            }));
        }
        pixels
    }

    /// Writes an SVG path for each colour, and one for the grid.
    pub fn write_paths(&self, out: &mut dyn Write, paint: &dyn Fn(u8) -> String) -> io::Result<()> {
        let [width, height] = self.steps.map(|step| step as f64);
        // The left end of a triangle's base, and how far down its tip is from there.
        let base = |at: usize| {
            let (column, row) = (at % self.columns, at / self.columns);
            let x = (column as f64 - 0.5) * width - self.offset[0] as f64;
            let y = row as f64 * height - self.offset[1] as f64 + f64::from(self.top);
            match self.points_up(column, row) {
                true => (x, y + height, -height),
                false => (x, y, height),
            }
        };
        let mut write_path = |style: String, cells: &mut dyn Iterator<Item = usize>| {
            write!(out, r#"<path {style} d=""#)?;
            for (x, y, down) in cells.map(base) {
                write!(out, "M{x} {y}h{}l-{width} {down}z", 2.0 * width)?;
            }
            writeln!(out, r#""/>"#)
        };
        let all = || 0..self.colours.len();
        for colour in (0..=u8::MAX).filter(|it| *it != BACKGROUND && self.colours.contains(it)) {
            let style = format!(r#"fill="{}""#, paint(colour));
            write_path(style, &mut all().filter(|&at| self.colours[at] == colour))?;
        }
        if self.is_ruled {
            // Every edge belongs to one triangle that points up.
            let style = format!(r#"fill="none" stroke="{}""#, paint(GRID));
            write_path(style, &mut all().filter(|&at| base(at).2 < 0.0))?;
        }
        Ok(())
    }
}
