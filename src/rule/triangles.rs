//! Triangular grids, where a cell's position says which way it points.
//!
//! An even cell points down, and an odd one up. So only a move by an even sum keeps a pattern's shape.

use num_bigint::BigInt;

use super::{Family, Rule};
use crate::base::{
    error::{Error, Result},
    geometry::Cell,
};

impl Rule {
    /// Whether the cells are triangles.
    pub fn is_triangular(&self) -> bool {
        matches!(&self.family, Family::LongRange(rule) if rule.is_triangular)
    }

    /// Checks that a pattern which is moved by this much keeps its shape.
    ///
    /// ```
    /// let rule: sparselife::Rule = "B4/S456L".parse()?;
    /// assert!(rule.check_move(&3.into(), &1.into()).is_ok());
    /// assert!(rule.check_move(&3.into(), &0.into()).is_err());
    /// # Ok::<(), sparselife::ParseRuleError>(())
    /// ```
    ///
    /// # Errors
    /// The cells are triangles and `dx + dy` is odd, so that each would point the other way.
    pub fn check_move(&self, dx: &BigInt, dy: &BigInt) -> Result<()> {
        if !self.is_triangular() || dx.bit(0) == dy.bit(0) {
            return Ok(());
        }
        let reason = format!(
            "under {self} every triangle would point the other way there; go one cell further or less far"
        );
        Err(Error::Unsupported { reason })
    }

    /// Whether the cell is an odd triangle. A bounded grid's top-left cell is even.
    pub(crate) fn points_up(&self, cell: Cell) -> bool {
        let first = self.finite_grid().map_or(0, |grid| grid.x ^ grid.y);
        self.is_triangular() && (cell.x ^ cell.y ^ first) & 1 == 1
    }

    /// The same for a cell at any distance.
    #[cfg(feature = "picture")]
    pub(crate) fn points_up_at(&self, x: &BigInt, y: &BigInt) -> bool {
        self.points_up(Cell::new(x.bit(0).into(), y.bit(0).into()))
    }
}
