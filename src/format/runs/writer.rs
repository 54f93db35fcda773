//! Writes runs of cells in wrapped lines, for RLE and MCell.

use std::io::{self, Write};

use super::{reader::Letters, state_runs::StateRuns};
use crate::format::input::limits::Sink;

const LINE_WIDTH: usize = 70;

/// Wraps lines between items.
pub(crate) struct RunWriter<'a, 'b> {
    to: &'a mut Sink<'b>,
    /// What ends one line and starts the next.
    line_break: &'static [u8],
    column: usize,
}

impl<'a, 'b> RunWriter<'a, 'b> {
    pub fn new(to: &'a mut Sink<'b>, line_break: &'static [u8]) -> Self {
        Self {
            to,
            line_break,
            column: 0,
        }
    }

    #[inline]
    pub fn item<const N: usize>(&mut self, count: u64, tag: [u8; N]) -> io::Result<()> {
        let mut digits = itoa::Buffer::new();
        let digits = match count {
            0 => return Ok(()),
            1 => "",
            _ => digits.format(count),
        };
        self.column += digits.len() + N;
        if self.column > LINE_WIDTH {
            self.column = digits.len() + N;
            self.to.write_all(self.line_break)?;
        }
        self.to.write_all(digits.as_bytes())?;
        self.to.write_all(&tag)
    }

    pub fn states(&mut self, cells: &StateRuns, letters: Letters) -> io::Result<()> {
        cells.for_each_run(|run, state| {
            self.item(run.down, *b"$")?;
            self.item(run.gap, *b".")?;
            match letters.spell(state) {
                (None, letter) => self.item(run.length, [letter]),
                (Some(prefix), letter) => self.item(run.length, [prefix, letter]),
            }
        })
    }
}
