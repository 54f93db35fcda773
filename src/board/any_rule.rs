//! The in-place step under any rule, and on a board whose edges may be joined.
//!
//! The marks are those of [the plain step](super::in_place). A neighbour across an edge may have
//! been marked or not, like any other, so joining the edges needs no more space either.

use super::{
    Board, Error,
    marks::{BORN, DEAD, DYING, LIVE},
};
use crate::rule::{OFFSETS, Rule};

/// What lies beyond the edges of a board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Edges {
    /// Dead cells.
    #[default]
    Dead,
    /// The opposite edge, as on a torus. On a narrow board a cell can be its own neighbour.
    Wrapped,
}

impl Edges {
    /// The index that is `offset` from `at`, on a side of this length.
    fn neighbour(self, at: usize, offset: i64, length: usize) -> Option<usize> {
        match (at.checked_add_signed(offset as isize), self) {
            (Some(inside), _) if inside < length => Some(inside),
            (_, Self::Dead) => None,
            (None, Self::Wrapped) => Some(length - 1),
            (Some(_), Self::Wrapped) => Some(0),
        }
    }
}

impl Board {
    /// Advances by one generation of `rule`, in place and without allocating.
    ///
    /// The board takes the place of the rule's own grid. Every cell is shown as it is, so under a
    /// B0 rule an empty board fills.
    ///
    /// ```
    /// use sparselife::{Rule, board::{Board, Edges}};
    ///
    /// let mut board: Board = "0000\n1101\n0000".parse()?;
    /// board.step_under(&Rule::LIFE, Edges::Wrapped)?;
    /// assert_eq!(board.rows(), [[1, 0, 0, 0]; 3]);
    /// # Ok::<(), sparselife::board::Error>(())
    /// ```
    ///
    /// # Errors
    /// The rule has more than two states, is two that alternate, or has triangles or a longer range.
    pub fn step_under(&mut self, rule: &Rule, edges: Edges) -> Result<(), Error> {
        if !rule.is_plain() || rule.takes_turns() {
            let rule = rule.to_string();
            return Err(Error::Rule { rule });
        }
        let transition = rule.transition();
        for row in 0..self.height() {
            for column in 0..self.width() {
                let around = OFFSETS.iter().rev().fold(0, |around, &offset| {
                    around << 1 | u16::from(self.was_live(row, column, offset, edges))
                });
                let cell = &mut self.rows[row][column];
                *cell = match (*cell, transition.is_alive_next(around)) {
                    (LIVE, false) => DYING,
                    (DEAD, true) => BORN,
                    (unchanged, _) => unchanged,
                };
            }
        }
        for cell in self.rows.iter_mut().flatten() {
            *cell = if matches!(*cell, LIVE | BORN) {
                LIVE
            } else {
                DEAD
            };
        }
        Ok(())
    }

    fn was_live(&self, row: usize, column: usize, (dx, dy): (i64, i64), edges: Edges) -> bool {
        let row = edges.neighbour(row, dy, self.height());
        let column = edges.neighbour(column, dx, self.width());
        row.zip(column)
            .is_some_and(|(row, column)| self.rows[row][column].abs() == LIVE)
    }
}
