//! The eight ways to turn or flip a pattern.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::orbit::Orientation;
use crate::{
    base::{error::Error, geometry::Cell, quote::quoted},
    pattern::Pattern,
    rule::Rule,
};

/// A turn or a flip, about the cell (0, 0). It parses from and prints as its name.
///
/// ```
/// use sparselife::{Cell, analysis::Transform};
///
/// assert_eq!("cw".parse::<Transform>()?.apply(Cell::new(2, 1)), Cell::new(-1, 2));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Transform {
    /// `identity`: no change.
    #[default]
    Identity,
    /// `cw`: a quarter turn clockwise, to (-y, x).
    Cw,
    /// `half`: a half turn, to (-x, -y).
    Half,
    /// `ccw`: a quarter turn the other way, to (y, -x).
    Ccw,
    /// `flip-x`: left for right, to (-x, y).
    FlipX,
    /// `flip-y`: top for bottom, to (x, -y).
    FlipY,
    /// `swap-xy`: to (y, x).
    SwapXy,
    /// `swap-xy-flip`: to (-y, -x).
    SwapXyFlip,
}

impl Transform {
    /// All eight, the turns first.
    pub const ALL: [Self; 8] = [
        Self::Identity,
        Self::Cw,
        Self::Half,
        Self::Ccw,
        Self::FlipX,
        Self::FlipY,
        Self::SwapXy,
        Self::SwapXyFlip,
    ];

    /// The name that the command line uses.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Identity => "identity",
            Self::Cw => "cw",
            Self::Half => "half",
            Self::Ccw => "ccw",
            Self::FlipX => "flip-x",
            Self::FlipY => "flip-y",
            Self::SwapXy => "swap-xy",
            Self::SwapXyFlip => "swap-xy-flip",
        }
    }

    /// Where the cell goes. The lowest coordinate, which has no opposite, stays as it is.
    pub const fn apply(self, cell: Cell) -> Cell {
        self.orientation().apply(cell)
    }

    pub(super) const fn orientation(self) -> Orientation {
        let (swap, negate_x, negate_y) = match self {
            Self::Identity => (false, false, false),
            Self::Cw => (true, true, false),
            Self::Half => (false, true, true),
            Self::Ccw => (true, false, true),
            Self::FlipX => (false, true, false),
            Self::FlipY => (false, false, true),
            Self::SwapXy => (true, false, false),
            Self::SwapXyFlip => (true, true, true),
        };
        Orientation::square(swap, negate_x, negate_y)
    }

    /// As [`apply_to`](Self::apply_to), but a pattern of triangles keeps its shape. Where top and
    /// bottom change places, its y then goes to -1 - y.
    ///
    /// # Errors
    /// The cells are triangles, and rows would become columns.
    pub fn try_apply_to(self, pattern: Pattern) -> Result<Pattern, Error> {
        self.check(pattern.rule())?;
        let turns_over = pattern.rule().is_triangular() && matches!(self, Self::Half | Self::FlipY);
        let turned = self.apply_to(pattern);
        Ok(if turns_over {
            turned.shifted(0, -1)
        } else {
            turned
        })
    }

    /// Checks that the rule's cells can be turned so.
    pub(crate) fn check(self, rule: &Rule) -> Result<(), Error> {
        if !rule.is_triangular() || self.apply(Cell::new(1, 0)).y == 0 {
            return Ok(());
        }
        let reason = format!(
            "the triangles of {rule} cannot take {self}; they take half, flip-x and flip-y"
        );
        Err(Error::Unsupported { reason })
    }

    /// The whole pattern, turned or flipped as if its cells were squares.
    pub fn apply_to(self, pattern: Pattern) -> Pattern {
        match self {
            Self::Identity => pattern,
            Self::Cw => pattern.rotated_clockwise(),
            Self::Half => pattern.reflected_left_right().reflected_top_bottom(),
            Self::Ccw => Self::Half.apply_to(pattern).rotated_clockwise(),
            Self::FlipX => pattern.reflected_left_right(),
            Self::FlipY => pattern.reflected_top_bottom(),
            Self::SwapXy => pattern.rotated_clockwise().reflected_left_right(),
            Self::SwapXyFlip => pattern.reflected_left_right().rotated_clockwise(),
        }
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Transform {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let spelt = name.trim().to_ascii_lowercase().replace('_', "-");
        let known = Self::ALL.into_iter().find(|turn| turn.name() == spelt);
        known.ok_or_else(|| Error::Unsupported {
            reason: format!(
                "unknown transform {}; the transforms are {}",
                quoted(name),
                Self::ALL.map(Self::name).join(", ")
            ),
        })
    }
}
