//! What a rectangle that reaches past a bounded grid's edge shows there.

use crate::{
    base::geometry::{Cell, Extent},
    rule::Grid,
};

/// Rectangles of the grid, each with the place outside it where its top-left cell shows. Together
/// they fill the part of `area` that is within `range` of the grid.
pub(super) fn seams(grid: &Grid, area: Extent, range: i64) -> Vec<(Extent, Cell)> {
    let inside = grid.extent();
    // Along one axis: the stretches before, on and after the grid.
    let stretches = |first: i64, last: i64, from: i64, to: i64| {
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
    let mut seams = Vec::new();
    for (top, bottom) in stretches(inside.top, inside.bottom, area.top, area.bottom) {
        for (left, right) in stretches(inside.left, inside.right, area.left, area.right) {
            let corner = Cell::new(left, top);
            if inside.contains(corner) {
                continue;
            }
            if grid.is_plain_torus() {
                let ends = grid
                    .source(corner)
                    .zip(grid.source(Cell::new(right, bottom)));
                seams.extend(
                    ends.map(|(first, last)| (Extent::from(first).union(last.into()), corner)),
                );
            } else if grid.source(corner).is_some() {
                let places =
                    (top..=bottom).flat_map(|y| (left..=right).map(move |x| Cell::new(x, y)));
                seams.extend(places.filter_map(|place| Some((grid.source(place)?.into(), place))));
            }
        }
    }
    seams
}
