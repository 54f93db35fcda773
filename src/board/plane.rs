//! The adapter between a board and the infinite plane. A row is a y, and a column an x.

use super::{
    Board, Error,
    marks::{DEAD, LIVE},
};
use crate::{
    base::geometry::{Cell, Rect},
    pattern::{Block, Blocks, Pattern},
};

/// The largest window that is made into a board: a quarter of a gibibyte.
const MAX_CLIPPED_CELLS: u64 = 1 << 26;

impl Board {
    /// The board's live cells on the plane, with row 0, column 0 at `corner`.
    pub fn placed_at(&self, corner: impl Into<Cell>) -> Pattern {
        let corner = corner.into();
        // The cells go straight into blocks, since a list of them could be far larger than the board.
        let mut blocks = Vec::new();
        for (band, top) in self.rows.chunks(8).zip((0..).step_by(8)) {
            let start = blocks.len();
            let lefts = (0..self.width() as i64).step_by(8);
            blocks.extend(lefts.map(|left| Block {
                bits: 0,
                ..Block::of(Cell::new(left, top))
            }));
            for (cells, y) in band.iter().zip(top..) {
                for (x, _) in cells.iter().enumerate().filter(|&(_, &cell)| cell == LIVE) {
                    blocks[start + x / 8].bits |= Block::of(Cell::new(x as i64, y)).bits;
                }
            }
        }
        let pattern = Pattern::new().with_cells(Blocks::new(blocks));
        pattern.shifted(corner.x, corner.y)
    }

    /// The part of the plane that lies in `window`. Whatever lives outside it is dropped.
    ///
    /// ```
    /// use sparselife::{Rect, Universe, board::Board};
    ///
    /// let mut board: Board = "[[1,1,1],[0,0,0]]".parse()?;
    /// let mut plane = Universe::new(&board.placed_at((10, -5)))?;
    /// plane.advance(1)?;
    /// board.step();
    /// assert_eq!(Board::clipped(&plane.snapshot(), Rect::new(10, -5, 3, 2))?, board);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Empty`] for a window without cells, and [`Error::TooLarge`] past 2^26 of them.
    pub fn clipped(plane: &Pattern, window: Rect) -> Result<Self, Error> {
        let (rows, columns) = (window.height, window.width);
        let too_large = Error::TooLarge { rows, columns };
        let live = match rows.saturating_mul(columns) {
            0 => return Err(Error::Empty),
            1..=MAX_CLIPPED_CELLS => plane.cells_in(window).or(Err(too_large))?,
            _ => return Err(too_large),
        };
        let mut rows = vec![vec![DEAD; columns as usize]; rows as usize];
        for Cell { x, y } in live {
            rows[(y - window.y) as usize][(x - window.x) as usize] = LIVE;
        }
        Ok(Self { rows })
    }
}
