//! How the plane of a rule looks.

use crate::{
    base::geometry::{Cell, Rect},
    rule::{Family, Rule},
};

/// Whether the cells of a rule are drawn as hexagons.
pub fn is_hexagonal(rule: &Rule) -> bool {
    rule.has_hexagonal_cells()
}

/// If the cells of a rule are triangles, whether the cell (0, 0) points up.
pub fn origin_points_up(rule: &Rule) -> Option<bool> {
    rule.is_triangular()
        .then(|| rule.points_up(Cell::default()))
}

/// The rectangle of a bounded grid. A side that has no end has a length of 0.
pub fn grid(rule: &Rule) -> Option<Rect> {
    let (extent, (width, height)) = rule.grid().map(|it| (it.extent(), it.size()))?;
    Some(Rect::new(extent.left, extent.top, width, height))
}

/// Whether the even states of a rule are marks on dead cells, as under History.
pub fn has_marks(rule: &Rule) -> bool {
    matches!(rule.family(), Family::History { .. })
}
