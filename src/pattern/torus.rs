//! Bringing cells that have left a torus back on to it.

use num_bigint::BigInt;
use num_integer::Integer;

use super::Pattern;

impl Pattern {
    /// On a torus or a tube, the pattern with every cell that lies past an edge brought back in at
    /// the opposite one.
    ///
    /// Under any other rule it is as it was. So it is, too, if it is wider or taller than the grid,
    /// since its cells might then land on each other.
    ///
    /// ```
    /// use sparselife::{Cell, Pattern};
    ///
    /// let pair = Pattern::from_iter([(0, 0), (1, 0)]).with_rule("B3/S23:T4,4".parse()?);
    /// let moved = pair.shifted(1, 40).wrapped_to_grid();
    /// assert_eq!(moved.cells()?, [Cell::new(-2, 0), Cell::new(1, 0)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn wrapped_to_grid(self) -> Self {
        let torus = self
            .rule
            .grid()
            .and_then(|grid| Some((*grid, grid.torus_shifts()?)));
        let Some(((grid, shifts), extent)) =
            torus.and_then(|it| Some((it, self.overflowed_grid()?)))
        else {
            return self;
        };
        let (lengths, firsts) = (<[u64; 2]>::from(grid.size()), [extent.left, extent.top]);
        let sides = self
            .bounds()
            .map(|it| [it.width, it.height])
            .unwrap_or_default();
        if (0..2).any(|axis| lengths[axis] > 0 && sides[axis] > lengths[axis].into()) {
            return self;
        }
        // Crossing a shifted edge moves a cell along the other axis, so that one is wrapped last.
        let axes = if shifts[0] == 0 { [0, 1] } else { [1, 0] };
        let finite = axes.into_iter().filter(|&axis| lengths[axis] > 0);
        finite.fold(self, |pattern, axis| {
            pattern.wrapped_along(axis, firsts[axis], lengths[axis], shifts[1 - axis])
        })
    }

    /// Into the `length` cells from `first`. Each lap moves a cell by `shift` along the other axis.
    fn wrapped_along(self, axis: usize, first: i64, length: u64, shift: i64) -> Self {
        let (mut done, mut rest) = (self.clone().with_cells(super::Cells::default()), self);
        while let Some(bounds) = rest.bounds() {
            let laps = ([&bounds.x, &bounds.y][axis] - first).div_floor(&length.into());
            let mut moves: [BigInt; 2] = [-&laps * length, laps * shift];
            moves.rotate_left(axis);
            let [dx, dy] = moves;
            let mut lap = bounds;
            (lap.x, lap.y) = (lap.x + &dx, lap.y + &dy);
            match axis {
                0 => (lap.x, lap.width) = (first.into(), length.into()),
                _ => (lap.y, lap.height) = (first.into(), length.into()),
            }
            rest = rest.shifted(dx, dy);
            let inside = rest.clone().cropped(&lap);
            (done, rest) = (done.union(&inside), rest.difference(&inside));
        }
        done
    }
}
