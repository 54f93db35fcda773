//! What the first pass of a step does at one cell, for those who watch it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::marks::{BORN, DYING, LIVE};

/// One cell's turn in the first pass: see [`Board::step_watched`](super::Board::step_watched).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Visit {
    /// The cell's row.
    pub row: usize,
    /// The cell's column.
    pub column: usize,
    /// How many of its neighbours were live.
    pub neighbours: usize,
    /// What the cell now holds: 0 or 1 if it does not change, -1 if it dies, 2 if it is born.
    pub mark: i32,
}

/// Which of Conway's rules applies to a cell. It prints as a few words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// A live cell with fewer than two live neighbours dies.
    Underpopulation,
    /// A live cell with two or three lives on.
    Survival,
    /// A live cell with more than three dies.
    Overpopulation,
    /// A dead cell with exactly three is born.
    Reproduction,
    /// Any other dead cell stays dead.
    StaysDead,
}

impl Visit {
    pub(super) fn new(row: usize, column: usize, neighbours: usize, mark: i32) -> Self {
        Self {
            row,
            column,
            neighbours,
            mark,
        }
    }

    /// Whether the cell was live before the step.
    pub fn was_live(&self) -> bool {
        matches!(self.mark, LIVE | DYING)
    }

    /// The rule that gave the cell its mark.
    pub fn outcome(&self) -> Outcome {
        match self.mark {
            DYING if self.neighbours < 2 => Outcome::Underpopulation,
            DYING => Outcome::Overpopulation,
            LIVE => Outcome::Survival,
            BORN => Outcome::Reproduction,
            _ => Outcome::StaysDead,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Underpopulation => "dies: underpopulation (fewer than 2)",
            Self::Survival => "survives (2 or 3)",
            Self::Overpopulation => "dies: overpopulation (more than 3)",
            Self::Reproduction => "is born: reproduction (exactly 3)",
            Self::StaysDead => "stays dead (not 3)",
        })
    }
}
