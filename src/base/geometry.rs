//! Places on the plane. x grows to the right, y downwards.

use std::{cmp::Ordering, fmt};

use num_bigint::{BigInt, BigUint};
use serde::{Deserialize, Serialize};

/// The position of a cell. Cells sort in reading order: by y, then x.
///
/// Wherever a cell is asked for, an `(x, y)` pair will do. In JSON it is `[x, y]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "(i64, i64)", into = "(i64, i64)")]
pub struct Cell {
    /// The column; it grows to the right.
    pub x: i64,
    /// The row; it grows downwards.
    pub y: i64,
}

impl Cell {
    /// The cell in column `x` and row `y`.
    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    /// The cell that far away, unless it is past the end of the coordinate range.
    pub(crate) fn offset(self, dx: i64, dy: i64) -> Option<Self> {
        Some(Self::new(self.x.checked_add(dx)?, self.y.checked_add(dy)?))
    }
}

impl Ord for Cell {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.y, self.x).cmp(&(other.y, other.x))
    }
}

impl PartialOrd for Cell {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<(i64, i64)> for Cell {
    fn from((x, y): (i64, i64)) -> Self {
        Self { x, y }
    }
}

impl From<Cell> for (i64, i64) {
    fn from(cell: Cell) -> Self {
        (cell.x, cell.y)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// A window on the plane, within 64-bit coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rect {
    /// The leftmost column.
    pub x: i64,
    /// The top row.
    pub y: i64,
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
}

impl Rect {
    /// The rectangle whose top-left cell is (`x`, `y`).
    pub const fn new(x: i64, y: i64, width: u64, height: u64) -> Self {
        Self {
            x,
            y,
            width,
            height,
        }
    }

    /// Whether the cell lies inside.
    pub fn contains(&self, cell: impl Into<Cell>) -> bool {
        Extent::from(*self).contains(cell.into())
    }
}

/// The smallest rectangle around a pattern's live cells. It may lie beyond 64-bit coordinates.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bounds {
    /// The leftmost column.
    #[serde(with = "crate::base::json_number")]
    pub x: BigInt,
    /// The top row.
    #[serde(with = "crate::base::json_number")]
    pub y: BigInt,
    /// The number of columns.
    #[serde(with = "crate::base::json_number")]
    pub width: BigUint,
    /// The number of rows.
    #[serde(with = "crate::base::json_number")]
    pub height: BigUint,
}

impl Bounds {
    /// The same rectangle in machine integers, if every cell of it has 64-bit coordinates.
    pub fn to_rect(&self) -> Option<Rect> {
        let Extent { left, top, .. } = self.extent()?;
        let (width, height) = (u64::try_from(&self.width), u64::try_from(&self.height));
        Some(Rect::new(left, top, width.ok()?, height.ok()?))
    }

    /// The bounds between two columns and two rows, all included.
    pub(crate) fn between(left: BigInt, top: BigInt, right: BigInt, bottom: BigInt) -> Self {
        let length = |first: &BigInt, last: BigInt| (last - first + 1u8).into_parts().1;
        Self {
            width: length(&left, right),
            height: length(&top, bottom),
            x: left,
            y: top,
        }
    }

    pub(crate) fn right(&self) -> BigInt {
        &self.x + BigInt::from(self.width.clone()) - 1
    }

    pub(crate) fn bottom(&self) -> BigInt {
        &self.y + BigInt::from(self.height.clone()) - 1
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        Self::between(
            (&self.x).min(&other.x).clone(),
            (&self.y).min(&other.y).clone(),
            self.right().max(other.right()),
            self.bottom().max(other.bottom()),
        )
    }

    pub(crate) fn extent(&self) -> Option<Extent> {
        Some(Extent {
            left: (&self.x).try_into().ok()?,
            top: (&self.y).try_into().ok()?,
            right: self.right().try_into().ok()?,
            bottom: self.bottom().try_into().ok()?,
        })
    }
}

/// A rectangle by its edges, all included. Unlike a [`Rect`], it can span the whole range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub left: i64,
    pub top: i64,
    pub right: i64,
    pub bottom: i64,
}

impl Extent {
    pub const EVERYWHERE: Self = Self {
        left: i64::MIN,
        top: i64::MIN,
        right: i64::MAX,
        bottom: i64::MAX,
    };
    const NOWHERE: Self = Self {
        left: i64::MAX,
        top: i64::MAX,
        right: i64::MIN,
        bottom: i64::MIN,
    };

    pub fn contains(&self, cell: Cell) -> bool {
        (self.left..=self.right).contains(&cell.x) && (self.top..=self.bottom).contains(&cell.y)
    }

    /// The columns and the rows, which must be fewer than 2^64.
    pub fn size(&self) -> (u64, u64) {
        (
            self.right.abs_diff(self.left) + 1,
            self.bottom.abs_diff(self.top) + 1,
        )
    }

    pub fn shifted(self, (dx, dy): (i64, i64)) -> Self {
        Self {
            left: self.left + dx,
            top: self.top + dy,
            right: self.right + dx,
            bottom: self.bottom + dy,
        }
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.union(*other) == *self
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.left.max(other.left) <= self.right.min(other.right)
            && self.top.max(other.top) <= self.bottom.min(other.bottom)
    }

    /// The cells of both, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        self.meets(&other).then(|| Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        })
    }

    /// With that many more cells on every side, as far as coordinates go.
    pub fn grown(self, by: i64) -> Self {
        Self {
            left: self.left.saturating_sub(by),
            top: self.top.saturating_sub(by),
            right: self.right.saturating_add(by),
            bottom: self.bottom.saturating_add(by),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }
}

impl From<Cell> for Extent {
    fn from(Cell { x, y }: Cell) -> Self {
        Self {
            left: x,
            top: y,
            right: x,
            bottom: y,
        }
    }
}

impl From<Rect> for Extent {
    fn from(rect: Rect) -> Self {
        if rect.width == 0 || rect.height == 0 {
            return Self::NOWHERE;
        }
        Self {
            left: rect.x,
            top: rect.y,
            right: rect.x.saturating_add_unsigned(rect.width - 1),
            bottom: rect.y.saturating_add_unsigned(rect.height - 1),
        }
    }
}

impl From<Extent> for Bounds {
    fn from(
        Extent {
            left,
            top,
            right,
            bottom,
        }: Extent,
    ) -> Self {
        Self::between(left.into(), top.into(), right.into(), bottom.into())
    }
}
