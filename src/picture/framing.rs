//! From the cells to be shown, and the sizes asked for, to a viewport.

use num_bigint::{BigInt, BigUint};

use super::{Error, Viewport, triangles, viewport::rounded_up};
use crate::{
    base::geometry::{Bounds, Extent},
    pattern::{MAX_LEVEL, Pattern},
};

/// Left to itself, a picture has cells of at most this many pixels a side.
const LARGEST_CELL: u16 = 16;

/// Left to itself, a picture is at most this many times as long as it is broad.
const MAX_ELONGATION: u8 = 4;

/// A finite grid with a longer side is framed like the plane, lest its pattern be a dot.
const LARGEST_WHOLE_GRID: u64 = 1024;

/// The binary digits that are kept of the cells to a pixel, when that is asked for and when a still
/// picture chooses it. Each further digit can double the time to draw a dense quadtree.
const ASKED_DIGITS: u64 = 10;
const CHOSEN_DIGITS: u64 = 6;

/// The sides that a picture stays within when no size is asked for.
pub(crate) const STILL_LIMITS: [u16; 2] = [1024, 1024];
pub(crate) const ANIMATION_LIMITS: [u16; 2] = [960, 720];

#[derive(Clone, Debug, Default)]
pub(crate) struct Framing {
    pub size: Option<[u32; 2]>,
    pub cell_size: Option<u32>,
    pub cells_per_pixel: Option<BigUint>,
    pub region: Option<Bounds>,
    pub whole: bool,
    /// An animation, whose every frame must be quick, chooses a power of two cells to a pixel.
    pub is_still: bool,
    pub has_triangles: bool,
}

impl Framing {
    /// Refuses what no pattern could make right.
    pub fn check(&self) -> Result<(), Error> {
        let is_empty = |region: &Bounds| region.width.bits() == 0 || region.height.bits() == 0;
        let reason = if self.size.is_some_and(|size| size.contains(&0)) {
            "a picture must be at least 1 pixel wide and high"
        } else if self
            .cell_size
            .is_some_and(|size| !(1..=u16::MAX.into()).contains(&size))
        {
            "a cell must be from 1 to 65535 pixels wide"
        } else if (self.cells_per_pixel.as_ref())
            .is_some_and(|cells| !(1..=MAX_LEVEL.into()).contains(&cells.bits()))
        {
            "a pixel must be at least 1 cell wide, and narrower than the plane"
        } else if self.region.as_ref().is_some_and(is_empty) {
            "a region must be at least 1 cell wide and high"
        } else {
            let subject = self.region.clone().unwrap_or_else(origin);
            return self.viewport(&subject, STILL_LIMITS).map(drop);
        };
        Err(Error::Invalid { reason })
    }

    /// The cells to show, if that does not depend on where life is: the region, or a finite grid.
    pub fn fixed_subject(&self, pattern: &Pattern) -> Option<Bounds> {
        let grid = pattern.rule().finite_grid();
        let grid = grid.filter(|grid| grid.width.max(grid.height) <= LARGEST_WHOLE_GRID);
        let grid = grid.map(|grid| Bounds::from(Extent::from(grid)));
        self.region.clone().or(grid)
    }

    /// A view of `subject` to its very edges.
    pub fn viewport(&self, subject: &Bounds, limits: [u16; 2]) -> Result<Viewport, Error> {
        let size = self
            .size
            .map(|size| Error::check_size(size.map(BigUint::from)))
            .transpose()?;
        let digits = if self.is_still { CHOSEN_DIGITS } else { 1 };
        let zoom = match (&self.cells_per_pixel, self.cell_size, size) {
            (Some(cells), ..) => {
                Viewport::centred(subject, limits, 1, rounded_up(cells, ASKED_DIGITS))
            }
            (_, Some(cell_size), _) => {
                Viewport::centred(subject, limits, cell_size as u16, 1.into())
            }
            (.., Some(size)) => Viewport::fitting_to(subject, size, u16::MAX, digits),
            (.., None) => Viewport::fitting_to(subject, limits, LARGEST_CELL, digits),
        };
        let zoom = match (&self.cells_per_pixel, self.cell_size) {
            (None, asked) if self.has_triangles => {
                let fitting =
                    || triangles::fitting(subject, size.unwrap_or(limits), zoom.cell_size());
                let width = asked.map_or_else(fitting, |width| width as u16);
                match triangles::height(width) {
                    None => zoom,
                    height => Viewport::centred(subject, limits, width, 1.into())
                        .with_triangles(height, subject),
                }
            }
            _ => zoom,
        };
        let size = size.map_or_else(|| Error::check_size(zoom.span(subject)), Ok)?;
        Ok(zoom.reframed(subject, size))
    }

    /// A view of the `live` cells with some room around them.
    pub fn viewport_around(
        &self,
        live: Option<Bounds>,
        limits: [u16; 2],
    ) -> Result<Viewport, Error> {
        let live = live.unwrap_or_else(origin);
        let mut subject = padded(&live, &(longer_side(&live) / 32u8).max(2u8.into()));
        if self.size.is_none() && self.cell_size.is_none() && self.cells_per_pixel.is_none() {
            let least = longer_side(&subject) / MAX_ELONGATION;
            for (start, side) in [
                (&mut subject.x, &mut subject.width),
                (&mut subject.y, &mut subject.height),
            ] {
                if *side < least {
                    *start -= BigInt::from((&least - &*side) / 2u8);
                    side.clone_from(&least);
                }
            }
        }
        self.viewport(&subject, limits)
    }
}

/// What a picture of nothing is centred on.
fn origin() -> Bounds {
    Bounds::between(0.into(), 0.into(), 0.into(), 0.into())
}

pub(crate) fn longer_side(bounds: &Bounds) -> &BigUint {
    (&bounds.width).max(&bounds.height)
}

pub(crate) fn padded(bounds: &Bounds, margin: &BigUint) -> Bounds {
    let shift = BigInt::from(margin.clone());
    Bounds {
        x: &bounds.x - &shift,
        y: &bounds.y - &shift,
        width: &bounds.width + margin * 2u8,
        height: &bounds.height + margin * 2u8,
    }
}
