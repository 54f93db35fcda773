//! Conway's Life on a bounded m×n board, stepped in place. Everything outside the board is dead.
//!
//! [`step`] works on your own rows:
//!
//! ```
//! let mut board = vec![vec![1, 1], vec![1, 0]];
//! sparselife::board::step(&mut board)?;
//! assert_eq!(board, [[1, 1], [1, 1]]);
//! # Ok::<(), sparselife::board::Error>(())
//! ```
//!
//! A [`Board`] is checked once, so its steps cannot fail. It also parses, prints, and goes to the
//! infinite plane and back. For speed, a [`Stepper`] takes flat slices of bytes: one board or a
//! batch, under any rule.

mod any_rule;
mod check;
mod flat;
mod in_place;
mod marks;
mod parse;
mod plain_rows;
mod plane;
mod rows;
mod visit;

use std::fmt;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use crate::base::cycle::Cycle;

pub use any_rule::Edges;
pub use check::Error;
pub use flat::Stepper;
pub use in_place::step;
pub use visit::{Outcome, Visit};

/// A rectangle of 0s and 1s, with at least one cell.
///
/// It prints, and serialises, as a JSON matrix. It parses from that, from `board = [[…]]`, from
/// braces in place of brackets, and from plain rows such as `010`, `0;1;0` or `.#.`.
///
/// ```
/// use sparselife::board::Board;
///
/// let mut blinker: Board = "010\n010\n010".parse()?;
/// blinker.step();
/// assert_eq!(blinker.to_string(), "[[0,0,0],[1,1,1],[0,0,0]]");
/// # Ok::<(), sparselife::board::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "Vec<Vec<i32>>")]
pub struct Board {
    rows: Vec<Vec<i32>>,
}

impl Board {
    /// The board with these rows, from the top.
    ///
    /// # Errors
    /// The rows are empty or ragged, or hold a value other than 0 or 1.
    pub fn new(rows: Vec<Vec<i32>>) -> Result<Self, Error> {
        check::check(&rows)?;
        Ok(Self { rows })
    }

    /// The rows, from the top.
    pub fn rows(&self) -> &[Vec<i32>] {
        &self.rows
    }

    /// The number of rows, m.
    pub fn height(&self) -> usize {
        self.rows.len()
    }

    /// The number of columns, n.
    pub fn width(&self) -> usize {
        self.rows[0].len()
    }

    /// Advances by one generation, in place and without allocating.
    pub fn step(&mut self) {
        self.step_watched(|_, _| {});
    }

    /// The same step, calling `watch` with each cell's turn and the board as it is marked so far.
    ///
    /// ```
    /// let mut board: sparselife::board::Board = "[[1,1,1],[0,0,0]]".parse()?;
    /// let mut marked = Vec::new();
    /// board.step_watched(|_visit, rows| marked = rows.to_vec());
    /// assert_eq!(marked, [[-1, 1, -1], [0, 2, 0]]);
    /// assert_eq!(board.rows(), [[0, 1, 0], [0, 1, 0]]);
    /// # Ok::<(), sparselife::board::Error>(())
    /// ```
    pub fn step_watched(&mut self, watch: impl FnMut(Visit, &[Vec<i32>])) {
        in_place::mark_and_decode(&mut self.rows, watch);
    }

    /// Takes any number of steps. A bounded board ends in a cycle, and whole periods are skipped.
    ///
    /// ```
    /// let mut blinker: sparselife::board::Board = "010\n010\n010".parse()?;
    /// let steps = sparselife::parse_count("3^100")?;
    /// blinker.advance_with(&steps, |board| Ok::<_, std::convert::Infallible>(board.step()))?;
    /// assert_eq!(blinker.rows()[1], [1, 1, 1]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// The first error of `step`, whose result must depend on the board alone.
    pub fn advance_with<E>(
        &mut self,
        generations: &BigUint,
        mut step: impl FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut left, mut cycle) = (generations.clone(), Cycle::new(1));
        while left != BigUint::ZERO {
            step(self)?;
            left -= 1u8;
            if left != BigUint::ZERO {
                cycle.observe(1, |earlier| earlier == self, || self.clone());
            }
            if let Some(period) = cycle.period {
                left %= period;
            }
        }
        Ok(())
    }
}

impl TryFrom<Vec<Vec<i32>>> for Board {
    type Error = Error;

    fn try_from(rows: Vec<Vec<i32>>) -> Result<Self, Error> {
        Self::new(rows)
    }
}

impl From<Board> for Vec<Vec<i32>> {
    fn from(board: Board) -> Self {
        board.rows
    }
}

impl Serialize for Board {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.rows.serialize(to)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&serde_json::to_string(self).or(Err(fmt::Error))?)
    }
}
