//! What a rectangle that reaches past a bounded grid's edge shows there.

use crate::{
    base::geometry::{Cell, Extent},
    rule::Grid,
};

/// Rectangles of the grid, each with the place outside it where its top-left cell shows. Together
/// they fill the part of `area` that is within `range` of the grid.
pub(super) fn seams(grid: Grid, area: Extent, range: i64) -> impl Iterator<Item = (Extent, Cell)> {
    let inside = grid.extent();
    // Along one axis: the stretches before, on and after the grid.
    let stretches = move |first: i64, last: i64, from: i64, to: i64| {
        let before = (
            from.max(first.saturating_sub(range)),
            to.min(first.saturating_sub(1)),
        );
        let after = (
            from.max(last.saturating_add(1)),
            to.min(last.saturating_add(range)),
        );
        [before, (from.max(first), to.min(last)), after]
            .into_iter()
            .filter(|(from, to)| from <= to)
    };
    let parts = stretches(inside.top, inside.bottom, area.top, area.bottom).flat_map(move |rows| {
        stretches(inside.left, inside.right, area.left, area.right)
            .map(move |columns| (rows, columns))
    });
    let is_outside = move |corner| !inside.contains(corner) && grid.source(corner).is_some();
    let parts = parts.filter(move |&((top, _), (left, _))| is_outside(Cell::new(left, top)));
    parts.flat_map(move |((top, bottom), (left, right))| {
        // Across a plain seam a whole part stays together. Across a twisted one, each cell goes alone.
        let (across, down) = match grid.is_plain_torus() {
            true => (right - left, bottom - top),
            false => (0, 0),
        };
        let corners = (top..=bottom - down)
            .flat_map(move |y| (left..=right - across).map(move |x| Cell::new(x, y)));
        corners.filter_map(move |corner| {
            let last = grid.source(Cell::new(corner.x + across, corner.y + down))?;
            Some((
                Extent::from(grid.source(corner)?).union(last.into()),
                corner,
            ))
        })
    })
}
