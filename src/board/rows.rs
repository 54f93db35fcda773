//! The rows of a board as they are read, and the memory that they take.

use std::mem;

use super::{
    Board, Error,
    check::found,
    marks::{DEAD, LIVE},
};

/// A row's place in the list, and what the allocator adds to its cells.
const BYTES_A_ROW: usize = 56;

impl Board {
    /// About the bytes that a board of this size takes.
    pub fn memory_for(height: usize, width: usize) -> usize {
        let cells = width.saturating_mul(size_of_val(&LIVE));
        height.saturating_mul(cells.saturating_add(BYTES_A_ROW))
    }
}

pub(super) struct Rows {
    rows: Vec<Vec<i32>>,
    /// The row being read.
    row: Vec<i32>,
    memory_left: usize,
}

impl Rows {
    pub fn within(memory: usize) -> Self {
        Self {
            rows: Vec::new(),
            row: Vec::new(),
            memory_left: memory,
        }
    }

    /// The row and column of the next cell.
    pub fn place(&self) -> (usize, usize) {
        (self.rows.len(), self.row.len())
    }

    pub fn push(&mut self, is_live: bool) -> Result<(), Error> {
        self.claim(size_of_val(&LIVE))?;
        self.row.push(if is_live { LIVE } else { DEAD });
        Ok(())
    }

    pub fn end_row(&mut self) -> Result<(), Error> {
        self.claim(BYTES_A_ROW)?;
        self.row.shrink_to_fit();
        let next = Vec::with_capacity(self.row.len());
        self.rows.push(mem::replace(&mut self.row, next));
        Ok(())
    }

    /// The error for a next cell that is spelled so.
    pub fn wrong_value(&self, word: &[u8]) -> Error {
        let ((row, column), value) = (self.place(), found(word));
        Error::Value { row, column, value }
    }

    pub fn finish(self) -> Vec<Vec<i32>> {
        self.rows
    }

    fn claim(&mut self, bytes: usize) -> Result<(), Error> {
        self.memory_left = (self.memory_left.checked_sub(bytes)).ok_or(Error::OutOfMemory)?;
        Ok(())
    }
}
