//! Bounded grids, by Golly's suffixes: their cells, and what lies just outside them.

use std::fmt;

use super::{notation::birth_survival::NotationError, transition::OFFSETS};
use crate::base::geometry::{Cell, Extent, Rect};

/// Golly's longest side.
const MAX_SIDE: i64 = 2_000_000_000;
const MAX_AREA: i64 = 10_i64.pow(16);

/// A grid centred on the origin. A side of 0 is infinite; at least one side is finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Grid {
    surface: Surface,
    width: Side,
    height: Side,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Surface {
    Plane,
    Torus,
    Klein,
    Cross,
    Sphere,
}

/// One dimension, and how the two edges that run along it are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Side {
    length: i64,
    reversed: bool,
    shift: i64,
}

impl Side {
    /// Reads `30`, `30*`, `30+3` or `30*+1`.
    fn parse(text: &str) -> Option<Self> {
        let (text, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let digits = text.strip_suffix('*').unwrap_or(text);
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        Some(Self {
            length: is_number.then(|| digits.parse().unwrap_or(i64::MAX))?,
            reversed: digits.len() < text.len(),
            shift: if shift.is_empty() {
                0
            } else {
                shift.parse().ok()?
            },
        })
    }

    /// The first and last coordinate.
    fn ends(self) -> (i64, i64) {
        match self.length {
            0 => (i64::MIN, i64::MAX),
            length => (-(length / 2), length - 1 - length / 2),
        }
    }

    fn wrap(self, at: i64) -> i64 {
        let (first, _) = self.ends();
        if self.length == 0 {
            at
        } else {
            (at - first).rem_euclid(self.length) + first
        }
    }

    /// Where `at` on one of the two edges meets the other; `outwards` is -1 on the top or left edge.
    fn across(self, at: i64, outwards: i64) -> i64 {
        let (first, last) = self.ends();
        self.wrap(if self.reversed {
            first + last - at - self.shift
        } else {
            at + outwards * self.shift
        })
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.length, if self.reversed { "*" } else { "" })?;
        if self.shift == 0 {
            Ok(())
        } else {
            write!(f, "{:+}", self.shift)
        }
    }
}

impl Grid {
    /// Reads what follows the colon. A side below `least` is raised to it. A grid that is infinite
    /// both ways is no grid.
    pub(super) fn parse(suffix: &str, least: i64) -> Result<Option<Self>, NotationError> {
        let invalid = |cause: &str| NotationError::Invalid(cause.into());
        let malformed = || invalid("a grid is P, T, K, C or S and its size, as in :T30,20");
        let surface = match suffix
            .bytes()
            .next()
            .map(|letter| letter.to_ascii_uppercase())
        {
            Some(b'P') => Surface::Plane,
            Some(b'T') => Surface::Torus,
            Some(b'K') => Surface::Klein,
            Some(b'C') => Surface::Cross,
            Some(b'S') => Surface::Sphere,
            _ => return Err(malformed()),
        };
        let (width, height) = match suffix[1..].split_once(',') {
            Some((width, height)) => Side::parse(width).zip(Side::parse(height)),
            None => Side::parse(&suffix[1..]).map(|side| {
                (
                    side,
                    Side {
                        reversed: false,
                        shift: 0,
                        ..side
                    },
                )
            }),
        }
        .ok_or_else(malformed)?;
        let [width, height] = [width, height].map(|side| Side {
            length: side.length.max(least),
            ..side
        });
        let grid = Self {
            surface,
            width,
            height,
        };
        match grid.flaw() {
            Some(flaw) => Err(invalid(flaw)),
            None => Ok((width.length > 0 || height.length > 0).then(|| grid.canonical())),
        }
    }

    fn flaw(&self) -> Option<&'static str> {
        let Self {
            surface,
            width,
            height,
        } = *self;
        let joins_freely = matches!(surface, Surface::Torus | Surface::Klein);
        let is_infinite = width.length == 0 || height.length == 0;
        let is_shifted = width.shift != 0 || height.shift != 0;
        Some(
            if width.length.max(height.length) > MAX_SIDE || width.length * height.length > MAX_AREA
            {
                "the grid is too large; the limits are 2·10^9 cells a side and 10^16 in all"
            } else if is_infinite && !matches!(surface, Surface::Plane | Surface::Torus) {
                "only a plane or a torus can be infinite"
            } else if is_shifted && (is_infinite || !joins_freely) {
                "only a finite torus or a Klein bottle can be shifted"
            } else if width.shift != 0 && height.shift != 0 {
                "only one dimension can be shifted"
            } else if (width.reversed || height.reversed) && surface != Surface::Klein {
                "only a Klein bottle takes a '*'"
            } else if width.reversed && height.reversed {
                "a Klein bottle reverses one pair of edges; :C reverses both"
            } else if surface == Surface::Klein
                && is_shifted
                && width.reversed != (width.shift != 0)
            {
                "a Klein bottle can be shifted only along its reversed edges"
            } else if surface == Surface::Sphere && width.length != height.length {
                "a sphere takes one size, as in :S30"
            } else {
                return None;
            },
        )
    }

    fn canonical(mut self) -> Self {
        match self.surface {
            Surface::Klein => self.height.reversed = !self.width.reversed,
            Surface::Cross => (self.width.reversed, self.height.reversed) = (true, true),
            _ => {}
        }
        for side in [&mut self.width, &mut self.height]
            .into_iter()
            .filter(|side| side.shift != 0)
        {
            side.shift %= side.length;
            if side.reversed {
                // Any other shift of a reversed edge gives one of these two surfaces, moved along.
                side.shift = i64::from(side.shift != 0 && side.length % 2 == 0);
            }
        }
        self
    }

    /// The width and height, with 0 for infinite.
    pub fn size(&self) -> (u64, u64) {
        (
            self.width.length.unsigned_abs(),
            self.height.length.unsigned_abs(),
        )
    }

    /// Whether opposite edges are joined with no twist and no shift.
    pub fn is_plain_torus(&self) -> bool {
        self.surface == Surface::Torus && self.width.shift == 0 && self.height.shift == 0
    }

    /// On a torus or a tube: how far right a cell moves as it leaves by the bottom edge, and how far
    /// down as it leaves by the right one.
    pub fn torus_shifts(&self) -> Option<[i64; 2]> {
        (self.surface == Surface::Torus).then_some([self.width.shift, self.height.shift])
    }

    /// Whether the grid has edges, and joins none of them.
    pub fn is_plane(&self) -> bool {
        self.surface == Surface::Plane
    }

    /// The grid's cells; an infinite side spans the coordinate range.
    pub fn extent(&self) -> Extent {
        let ((left, right), (top, bottom)) = (self.width.ends(), self.height.ends());
        Extent {
            left,
            top,
            right,
            bottom,
        }
    }

    /// The grid's cells, if they are finite.
    pub fn rect(&self) -> Option<Rect> {
        let (Extent { left, top, .. }, (width, height)) = (self.extent(), self.size());
        (width > 0 && height > 0).then_some(Rect::new(left, top, width, height))
    }

    /// The cell whose state shows at `place`, which is on the grid or within the rule's range of it.
    pub fn source(&self, place: Cell) -> Option<Cell> {
        let Extent {
            left,
            top,
            right,
            bottom,
        } = self.extent();
        let nearest = Cell::new(place.x.clamp(left, right), place.y.clamp(top, bottom));
        let (Cell { x, y }, out_x, out_y) = (place, place.x - nearest.x, place.y - nearest.y);
        Some(match (self.surface, out_x, out_y) {
            (_, 0, 0) => place,
            (Surface::Plane, ..) => return None,
            (Surface::Cross | Surface::Sphere, -1 | 1, -1 | 1) => nearest,
            (Surface::Sphere, ..) => Cell::new(nearest.y, nearest.x),
            _ => Cell::new(
                if out_y == 0 {
                    self.width.wrap(x)
                } else {
                    self.width.across(x, out_y)
                },
                if out_x == 0 {
                    self.height.wrap(y)
                } else {
                    self.height.across(y, out_x)
                },
            ),
        })
    }

    /// The places just outside the grid where `cell` shows, some of them more than once.
    pub fn images(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        let extent = self.extent();
        let outside = move |cell: Cell| {
            let around = OFFSETS
                .into_iter()
                .filter_map(move |(dx, dy)| cell.offset(dx, dy));
            around.filter(move |&place| !extent.contains(place))
        };
        // A cell shows beside those cells that show beside it.
        let across = outside(cell).filter_map(|place| self.source(place));
        across
            .flat_map(outside)
            .filter(move |&place| self.source(place) == Some(cell))
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { width, height, .. } = self;
        match self.surface {
            Surface::Plane => write!(f, "P{width},{height}"),
            Surface::Torus => write!(f, "T{width},{height}"),
            Surface::Klein => write!(f, "K{width},{height}"),
            Surface::Cross => write!(f, "C{},{}", width.length, height.length),
            Surface::Sphere => write!(f, "S{width}"),
        }
    }
}
