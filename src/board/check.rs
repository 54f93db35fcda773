//! What makes a board, and the errors for what does not.

use super::marks::{DEAD, LIVE};
use crate::base::quote::quoted;

/// Why some rows, or some text, are not a board. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no first cell.
    #[error("the board is empty: it needs a cell at row 0, column 0")]
    Empty,
    /// A row is not as long as the first.
    #[error(
        "row {row}, column {column}: the board is ragged; this row has length {length} and row 0 has length {expected}"
    )]
    #[non_exhaustive]
    Ragged {
        /// The row.
        row: usize,
        /// Its first missing or extra column.
        column: usize,
        /// Its length.
        length: usize,
        /// The length of the first row.
        expected: usize,
    },
    /// A cell holds something other than 0 or 1.
    #[error("row {row}, column {column}: a cell must be 0 or 1, not {value}")]
    #[non_exhaustive]
    Value {
        /// The cell's row.
        row: usize,
        /// The cell's column.
        column: usize,
        /// What it holds, fit for printing.
        value: String,
    },
    /// Text is not laid out as a matrix.
    #[error("row {row}, column {column}: expected {expected}, found {found}")]
    #[non_exhaustive]
    Syntax {
        /// The row of the next cell to be read.
        row: usize,
        /// The column of the next cell to be read.
        column: usize,
        /// What should have come.
        expected: &'static str,
        /// What came, fit for printing.
        found: String,
    },
    /// The rule needs more than a cell's two states and eight neighbours.
    #[error("a board runs a single two-state rule on the 3×3 neighbourhood, which {rule} is not")]
    #[non_exhaustive]
    Rule {
        /// The rule's canonical spelling.
        rule: String,
    },
    /// A window on the plane is too large to be made into a board.
    #[error("a board of {rows} rows and {columns} columns is past the limit of 2^26 cells")]
    #[non_exhaustive]
    TooLarge {
        /// The window's height.
        rows: u64,
        /// The window's width.
        columns: u64,
    },
    /// Text can be read as two different boards.
    #[error("ambiguous board: {reason}")]
    #[non_exhaustive]
    Ambiguous {
        /// The two readings, and how to choose.
        reason: &'static str,
    },
    /// Words beside the rows could hold cells, or the text is past a limit.
    #[error("{reason}")]
    #[non_exhaustive]
    Unclear {
        /// The line and the cause, fit for printing.
        reason: String,
    },
    /// The board needs more than [`Board::parse_within`](super::Board::parse_within) was allowed.
    #[error("the board does not fit in the memory limit")]
    OutOfMemory,
}

/// Finds the first fault in reading order. A sound board costs no allocation.
pub(super) fn check(board: &[impl AsRef<[i32]>]) -> Result<(), Error> {
    let mut rows = board.iter().map(AsRef::as_ref).enumerate().peekable();
    let expected = match rows.peek() {
        None | Some((_, [])) => return Err(Error::Empty),
        Some((_, first)) => first.len(),
    };
    for (row, cells) in rows {
        if let Some(column) = cells.iter().position(|&cell| cell != DEAD && cell != LIVE) {
            let value = cells[column].to_string();
            return Err(Error::Value { row, column, value });
        }
        if cells.len() != expected {
            return Err(Error::Ragged {
                row,
                column: cells.len().min(expected),
                length: cells.len(),
                expected,
            });
        }
    }
    Ok(())
}

/// A word or a line, as a message shows it.
pub(super) fn found(text: &[u8]) -> String {
    match text {
        [] => "nothing".into(),
        _ => quoted(text),
    }
}
