//! Which part of the plane a rectangle of pixels shows.

use std::array;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::Error;
use crate::{
    base::geometry::Bounds,
    pattern::{Lattice, MAX_LEVEL, Pattern, tally::Tally},
    rule::{Family, Rule},
};

/// The most pixels in one picture.
pub(crate) const MAX_PIXELS: u64 = 1 << 26;

/// Zooming in stops at cells of this many pixels a side.
const CLOSEST: u16 = 64;

/// The shade of a pixel that holds one live cell among very many dead ones.
const FAINTEST: f32 = 96.0;

/// A camera over the plane, at any position and any zoom.
///
/// Zoomed in, a cell is a whole number of pixels wide. Zoomed out, a pixel is a square of cells
/// whose side is a power of two.
///
/// ```
/// use sparselife::{Pattern, picture::Viewport};
///
/// let pattern: Pattern = [(0, 0), (2, 0)].into_iter().collect();
/// let viewport = Viewport::fitting(&pattern.bounds().unwrap(), 5, 1, 1);
/// assert_eq!(viewport.shades(&pattern)?, [0, 255, 0, 255, 0]);
/// # Ok::<(), sparselife::picture::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Viewport {
    /// The top-left corner, in units of which a cell is `cell_size` wide and a pixel `pixel`.
    corner: [BigInt; 2],
    /// One or the other is 1. Only a still picture has a pixel that is not a power of two.
    cell_size: u16,
    pixel: BigInt,
    size: [u16; 2],
    /// The height of a cell, if it is drawn as a triangle. Only a [`Canvas`](super::Canvas) does that.
    triangle_height: Option<u16>,
}

impl Viewport {
    /// The closest view of all of `subject` in `width` × `height` pixels, with cells of at most
    /// `largest_cell` pixels a side.
    pub fn fitting(subject: &Bounds, width: u16, height: u16, largest_cell: u16) -> Self {
        Self::fitting_to(subject, [width, height], largest_cell, 1)
    }

    /// The same, with the cells to a pixel [rounded up](rounded_up) to that many binary digits.
    pub(crate) fn fitting_to(
        subject: &Bounds,
        [width, height]: [u16; 2],
        largest_cell: u16,
        digits: u64,
    ) -> Self {
        let sides = [
            (&subject.width, width.max(1)),
            (&subject.height, height.max(1)),
        ];
        let room = sides.map(|(cells, pixels)| match u16::try_from(cells) {
            Ok(cells) => pixels / cells.max(1),
            Err(_) => 0,
        });
        let [across, down] = sides.map(|(cells, pixels)| cells.div_ceil(&pixels.into()));
        let cell_size = room[0].min(room[1]).min(largest_cell);
        let pixel = rounded_up(&across.max(down), digits);
        Self::centred(subject, [width, height], cell_size, pixel)
    }

    pub(crate) fn centred(subject: &Bounds, size: [u16; 2], cell_size: u16, pixel: BigInt) -> Self {
        let mut viewport = Self {
            corner: Default::default(),
            cell_size: cell_size.max(1),
            pixel,
            size,
            triangle_height: None,
        };
        viewport.corner = viewport.corner_to_centre(subject);
        viewport
    }

    /// The same view with triangles of this height, if there is one.
    pub(super) fn with_triangles(mut self, height: Option<u16>, subject: &Bounds) -> Self {
        self.triangle_height = height;
        self.corner = self.corner_to_centre(subject);
        self
    }

    pub(super) fn has_triangles(&self) -> bool {
        self.triangle_height.is_some()
    }

    /// The pixels from one column of cells to the next, and from one row to the next.
    pub(super) fn cell_sides(&self) -> [u16; 2] {
        [
            self.cell_size,
            self.triangle_height.unwrap_or(self.cell_size),
        ]
    }

    /// The width in pixels.
    pub fn width(&self) -> u16 {
        self.size[0]
    }

    /// The height in pixels.
    pub fn height(&self) -> u16 {
        self.size[1]
    }

    /// How many pixels wide a cell is: 1 when zoomed out.
    pub fn cell_size(&self) -> u16 {
        self.cell_size
    }

    /// How many cells wide a pixel is: 1 when zoomed in.
    pub fn cells_per_pixel(&self) -> BigUint {
        self.pixel.magnitude().clone()
    }

    /// The x and y of the cell under a pixel; of the top-left one, when zoomed out.
    pub fn cell_at(&self, x: u16, y: u16) -> (BigInt, BigInt) {
        self.cell_of(self.place_of([x, y]))
    }

    fn cell_of(&self, [x, y]: [BigInt; 2]) -> (BigInt, BigInt) {
        let [width, height] = self.cell_sides().map(BigInt::from);
        (x.div_floor(&width), y.div_floor(&height))
    }

    /// The cells in sight, wholly or in part.
    pub fn region(&self) -> Bounds {
        let (left, top) = self.cell_at(0, 0);
        let (right, bottom) = self.cell_of(self.place_of(self.size).map(|end| end - 1u8));
        Bounds::between(left, top, right, bottom)
    }

    /// Moves `right` and `down` that many pixels.
    pub fn pan(&mut self, right: i64, down: i64) {
        for (corner, pixels) in self.corner.iter_mut().zip([right, down]) {
            *corner += &self.pixel * pixels;
        }
    }

    /// Moves to the middle of `subject`, by whole pixels so that nothing shimmers.
    pub fn centre_on(&mut self, subject: &Bounds) {
        let wanted = self.corner_to_centre(subject);
        for (corner, wanted) in self.corner.iter_mut().zip(wanted) {
            *corner += (wanted - &*corner + &self.pixel / 2u8).div_floor(&self.pixel) * &self.pixel;
        }
    }

    /// Changes the number of pixels, keeping the middle and the zoom.
    pub fn resize(&mut self, width: u16, height: u16) {
        let shift = |old: u16, new: u16| i64::from(old / 2) - i64::from(new / 2);
        self.pan(shift(self.width(), width), shift(self.height(), height));
        self.size = [width, height];
    }

    /// Zooms in twofold, keeping what is under that pixel in place.
    pub fn zoom_in(&mut self, x: u16, y: u16) {
        let larger = self.cell_size.saturating_mul(2).min(CLOSEST);
        match self.is_zoomed_out() {
            true => self.zoom([x, y], 1, &self.pixel / 2u8),
            false => self.zoom([x, y], larger.max(self.cell_size), 1.into()),
        }
    }

    /// Zooms out twofold, keeping what is under that pixel in place.
    pub fn zoom_out(&mut self, x: u16, y: u16) {
        match self.cell_size {
            1 => self.zoom(
                [x, y],
                1,
                (&self.pixel * 2u8).min(BigInt::from(1) << MAX_LEVEL),
            ),
            size => self.zoom([x, y], size / 2, 1.into()),
        }
    }

    fn is_zoomed_out(&self) -> bool {
        self.pixel.bits() > 1
    }

    /// The brightness of each pixel, in reading order: 0 where nothing lives, 255 for a live cell.
    ///
    /// Zoomed out, it grows with the pixel's population, and is never so low that a lone cell is
    /// lost. The cost follows the pixels and the pattern's stored size, not its cells.
    ///
    /// # Errors
    /// [`Error::TooLarge`] past 2^26 pixels.
    pub fn shades(&self, pattern: &Pattern) -> Result<Vec<u8>, Error> {
        let lattice = self.lattice()?;
        let level = lattice.level as f32 + f32::from(lattice.factor).log2();
        let squares = lattice.tally_cells(pattern.occupied());
        Ok(self.pixels(&lattice, squares, |square| shade(square.density, level)))
    }

    /// Whether pixels should take the [colours](Rule::colour) of their [states](Self::states): the
    /// rule has some, and no pixel holds more than one cell, for which that method has no state.
    pub fn shows_colours_of(&self, rule: &Rule) -> bool {
        !self.is_zoomed_out() && rule.colour(0).or(rule.colour(1)).is_some()
    }

    /// The state of the cell under each pixel, in reading order. Zoomed out, it is 1 for a pixel
    /// that holds any cell.
    ///
    /// # Errors
    /// As for [`shades`](Self::shades).
    pub fn states(&self, pattern: &Pattern) -> Result<Vec<u8>, Error> {
        let mut states = self.leading_states(pattern)?;
        if self.is_zoomed_out() {
            states.iter_mut().for_each(|state| *state = (*state).min(1));
        }
        Ok(states)
    }

    /// For each pixel, about the commonest state of its cells, leaving out 0 if there is any other.
    pub(super) fn leading_states(&self, pattern: &Pattern) -> Result<Vec<u8>, Error> {
        let (lattice, rule) = (self.lattice()?, pattern.rule());
        let has_marks = matches!(rule.family(), Family::History { .. });
        let squares = match rule.states() {
            2 => lattice.tally_cells(pattern.occupied()),
            _ => lattice.tally_states(pattern.states(), has_marks),
        };
        Ok(self.pixels(&lattice, squares, |square| square.state))
    }

    /// A square for each cell in sight or, zoomed out, for each pixel.
    fn lattice(&self) -> Result<Lattice, Error> {
        let [width, height] = Error::check_size(self.size.map(BigUint::from))?.map(usize::from);
        let [left, top] = self.offset_in_cell().map(usize::from);
        let level = self.pixel.trailing_zeros().unwrap_or(0);
        Ok(Lattice {
            corner: self.cell_at(0, 0).into(),
            factor: (&self.pixel >> level).try_into().unwrap_or(1),
            level: level as u32,
            columns: (left + width).div_ceil(self.cell_size.into()),
            rows: (top + height).div_ceil(self.cell_size.into()),
        })
    }

    fn pixels(
        &self,
        lattice: &Lattice,
        squares: Vec<Tally>,
        value: impl Fn(Tally) -> u8,
    ) -> Vec<u8> {
        let ([width, height], cell_size) =
            (self.size.map(usize::from), usize::from(self.cell_size));
        let [left, top] = self.offset_in_cell().map(usize::from);
        let mut pixels = Vec::with_capacity(width * height);
        for y in top..top + height {
            if y > top && y % cell_size != 0 {
                pixels.extend_from_within(pixels.len() - width..);
            } else {
                let row = &squares[y / cell_size * lattice.columns..];
                pixels.extend((left..left + width).map(|x| value(row[x / cell_size])));
            }
        }
        pixels
    }

    /// How many pixels of the top-left cell are out of sight, across and down.
    pub(crate) fn offset_in_cell(&self) -> [u16; 2] {
        let offset = |axis: usize| self.corner[axis].mod_floor(&self.cell_sides()[axis].into());
        array::from_fn(|axis| offset(axis).try_into().unwrap_or(0))
    }

    /// The part of the view that is `height` rows of pixels, from `top`.
    pub(super) fn rows(&self, top: u16, height: u16) -> Self {
        let mut rows = self.clone();
        rows.pan(0, top.into());
        rows.size[1] = height;
        rows
    }

    /// The same view, moved by `cells` / `divisor` cells, to the pixel.
    pub(crate) fn moved(&self, cells: [BigInt; 2], divisor: u64) -> Self {
        let mut moved = self.clone();
        for ((corner, cells), side) in moved.corner.iter_mut().zip(cells).zip(self.cell_sides()) {
            *corner += (cells * side).div_floor(&divisor.into());
        }
        moved
    }

    /// The smallest view at this zoom that holds `subject`: its width and height in pixels.
    pub(crate) fn span(&self, subject: &Bounds) -> [BigUint; 2] {
        // A triangle reaches halfway into the columns beside it.
        let [across, down] = self.cell_sides();
        let columns = &subject.width + u8::from(self.has_triangles());
        [columns * across, &subject.height * down]
            .map(|units| units.div_ceil(&self.cells_per_pixel()))
    }

    /// The same zoom with `size` pixels, centred on `subject`.
    pub(crate) fn reframed(&self, subject: &Bounds, size: [u16; 2]) -> Self {
        Self::centred(subject, size, self.cell_size, self.pixel.clone())
            .with_triangles(self.triangle_height, subject)
    }

    fn zoom(&mut self, pixel: [u16; 2], cell_size: u16, side: BigInt) {
        let anchor = self.place_of(pixel);
        self.corner = array::from_fn(|axis| {
            let anchor = (&anchor[axis] * cell_size).div_floor(&self.cell_size.into());
            anchor - &side * pixel[axis]
        });
        (self.cell_size, self.pixel) = (cell_size, side);
    }

    fn place_of(&self, pixel: [u16; 2]) -> [BigInt; 2] {
        array::from_fn(|axis| &self.corner[axis] + &self.pixel * pixel[axis])
    }

    fn corner_to_centre(&self, subject: &Bounds) -> [BigInt; 2] {
        let sides = [(&subject.x, &subject.width), (&subject.y, &subject.height)];
        array::from_fn(|axis| {
            let (start, cells) = sides[axis];
            let side = self.cell_sides()[axis];
            let slack = &self.pixel * self.size[axis] - BigInt::from(cells * side);
            start * side - slack / 2
        })
    }
}

/// The least number from `cells` up, and from 1, that has only zeros after that many binary digits.
pub(super) fn rounded_up(cells: &BigUint, digits: u64) -> BigInt {
    let cells = BigInt::from(cells.clone()).max(1.into());
    let zeros = cells.bits().saturating_sub(digits);
    (((cells - 1u8) >> zeros) + 1u8) << zeros
}

/// The brightness of a square of side 2^`level`, in which that share of the cells live.
pub(crate) fn shade(density: f32, level: f32) -> u8 {
    if density == 0.0 || level == 0.0 {
        return u8::MAX * u8::from(density > 0.0);
    }
    // The logarithm, 0 for one cell and 1 for a full square, tells lines from specks at any zoom.
    // The fourth root tells crowded areas from thin ones.
    let logarithm = 1.0 + density.log2() / (2.0 * level);
    let fullness = (logarithm + density.sqrt().sqrt()) / 2.0;
    (FAINTEST + (255.0 - FAINTEST) * fullness) as u8
}
