//! Runs of live and dead cells, the stuff of RLE, MCell and plaintext.
//!
//! In a random soup no branch on the kind of byte can be predicted, so digits, white space and cells
//! all go through the same arithmetic, with operands from a table. The loop branches only once in 64
//! cells, and at bytes that the table marks as special.

use std::mem;

use num_bigint::BigInt;

use super::{
    ReadError, ReadErrorKind,
    error::ReadResult,
    rows::{self, Rows},
};
use crate::pattern::{Blocks, Cells, MAX_BLOCKS, too_many_blocks};

/// What a byte does to the count, and to the row.
#[derive(Clone, Copy, Debug)]
struct Meaning {
    /// The count becomes count × `scale` + `digit`.
    scale: u8,
    digit: u8,
    /// All ones for a byte that ends a run.
    is_run: i8,
    /// All ones for a live run, zero for any other byte; [`SPECIAL`] is neither.
    fill: i8,
}

const fn meaning(scale: u8, digit: u8, is_run: i8, fill: i8) -> Meaning {
    Meaning {
        scale,
        digit,
        is_run,
        fill,
    }
}

const SPACE: Meaning = meaning(1, 0, 0, 0);
const DEAD: Meaning = meaning(0, 0, -1, 0);
const LIVE: Meaning = meaning(0, 0, -1, -1);
const SPECIAL: Meaning = meaning(0, 0, 0, 1);

/// The meaning of every byte in one format.
#[derive(Debug)]
pub(super) struct Alphabet([Meaning; 256]);

impl Alphabet {
    /// Cells, and nothing else.
    pub const fn new(dead: &[u8], live: &[u8]) -> Self {
        Self([SPECIAL; 256]).with(dead, DEAD).with(live, LIVE)
    }

    /// Adds counts, and white space anywhere.
    pub const fn counted(mut self) -> Self {
        let mut digit = 0;
        while digit < 10 {
            self.0[(b'0' + digit) as usize] = meaning(10, digit, 0, 0);
            digit += 1;
        }
        self.ignoring(b" \t\n\x0b\x0c")
    }

    pub const fn ignoring(self, bytes: &[u8]) -> Self {
        self.with(bytes, SPACE)
    }

    const fn with(mut self, mut bytes: &[u8], meaning: Meaning) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0[*byte as usize] = meaning;
            bytes = rest;
        }
        self
    }
}

/// The place that the next run starts at.
#[derive(Clone, Copy, Debug, Default)]
struct Pen {
    /// The digits seen since the last run.
    count: u64,
    /// The word being filled. From bit `column` up it holds `fill`, which later runs overwrite.
    bits: u64,
    column: u64,
    fill: u64,
}

/// Gathers runs into cells.
#[derive(Debug)]
pub(super) struct Runs {
    rows: Rows,
    pen: Pen,
    /// The index of the pen's word in its row.
    word: u64,
    /// The rows that have ended.
    row: u64,
    /// The first row's first cell.
    corner: [BigInt; 2],
    margin: u64,
}

impl Runs {
    pub fn new(corner: [BigInt; 2]) -> ReadResult<Self> {
        let [margin, top] = corner.each_ref().map(rows::within_block);
        let mut rows = Rows::default();
        rows.move_down(top)?;
        Ok(Self {
            rows,
            pen: Pen {
                column: margin,
                ..Pen::default()
            },
            word: 0,
            row: 0,
            corner,
            margin,
        })
    }

    /// Reads counts and cells up to the first other byte, or the first fault, and takes them off
    /// the front of `text`.
    pub fn read(&mut self, text: &mut &[u8], alphabet: &Alphabet) -> ReadResult<()> {
        let mut pen = self.pen;
        let mut bytes = text.iter();
        let mut outcome = Ok(());
        let mut unread = 0;
        while let Some(&byte) = bytes.next() {
            let meaning = &alphabet.0[usize::from(byte)];
            let length = pen.count.max(1) & meaning.is_run as u64;
            let count = pen.count.checked_mul(meaning.scale.into());
            let count = count.and_then(|count| count.checked_add(meaning.digit.into()));
            let (Some(count), ..=0) = (count, meaning.fill) else {
                outcome = count.map(drop).ok_or_else(count_too_large);
                unread = 1;
                break;
            };
            pen.count = count;
            pen.bits ^= (pen.fill ^ meaning.fill as u64) << pen.column;
            pen.fill = meaning.fill as u64;
            if length < 64 - pen.column {
                pen.column += length;
            } else {
                match self.leave_word(pen.bits, pen.fill, length - (64 - pen.column)) {
                    Ok(column) => (pen.bits, pen.column) = (pen.fill, column),
                    Err(error) => {
                        outcome = Err(error);
                        break;
                    }
                }
            }
        }
        *text = &text[text.len() - bytes.len() - unread..];
        self.pen = pen;
        outcome
    }

    /// Stores a full word, then `beyond` more cells of `fill`; returns the column that they end at.
    #[inline(always)]
    fn leave_word(&mut self, bits: u64, fill: u64, beyond: u64) -> ReadResult<u64> {
        self.rows.add(self.word, bits)?;
        let first = self.word + 1;
        self.word = first + beyond / 64;
        if self.word > 1 << 58 {
            return Err(extent_too_large());
        }
        if fill & (beyond / 64) != 0 {
            self.fill_words(first)?;
        }
        Ok(beyond % 64)
    }

    #[cold]
    fn fill_words(&mut self, first: u64) -> ReadResult<()> {
        if (self.word - first) * 8 > MAX_BLOCKS as u64 {
            return Err(too_many_blocks().into());
        }
        Ok((first..self.word).try_for_each(|word| self.rows.add(word, u64::MAX))?)
    }

    /// Acts on a `$`.
    pub fn end_row(&mut self) -> ReadResult<()> {
        self.move_down(self.pen.count.max(1))
    }

    /// Goes to the start of the row that is `count` below.
    pub fn move_down(&mut self, count: u64) -> ReadResult<()> {
        let pen = mem::take(&mut self.pen);
        self.pen.column = self.margin;
        if self.word == 1 << 58 && pen.column >= self.margin {
            return Err(extent_too_large());
        }
        let bits = pen.bits ^ pen.fill << pen.column;
        self.rows.add(mem::take(&mut self.word), bits)?;
        let row = self.row.checked_add(count).filter(|&row| row < u64::MAX);
        self.row = row.ok_or_else(extent_too_large)?;
        Ok(self.rows.move_down(count)?)
    }

    /// Whether the text stopped between a count and its cell.
    pub fn is_in_count(&self) -> bool {
        self.pen.count != 0
    }

    pub fn has_ended_a_row(&self) -> bool {
        self.row > 0
    }

    /// The rows that have ended, and the present one if it has begun.
    pub fn rows_reached(&self) -> u64 {
        self.row + u64::from(self.word > 0 || self.pen.column > self.margin)
    }

    pub fn finish(mut self) -> ReadResult<Cells> {
        self.move_down(0)?;
        Ok(rows::placed(self.rows.finish()?, &self.corner))
    }
}

#[cold]
fn count_too_large() -> ReadError {
    let message = "a run count is too large: it does not fit in 64 bits";
    ReadError::new(ReadErrorKind::TooLarge, message)
}

#[cold]
fn extent_too_large() -> ReadError {
    let message = "the pattern is too large: its width or height does not fit in 64 bits";
    ReadError::new(ReadErrorKind::TooLarge, message)
}

/// A whole run of live cells, and the way to it from the end of the last.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    /// The rows to move down first, which also moves to the left edge.
    pub down: u64,
    /// The dead cells before it.
    pub gap: u64,
    pub length: u64,
}

/// Visits the runs in reading order, from the top-left corner of the live cells.
pub(super) fn for_each_run<E>(
    blocks: &Blocks,
    mut visit: impl FnMut(Run) -> Result<(), E>,
) -> Result<(), E> {
    let Some(extent) = blocks.extent() else {
        return Ok(());
    };
    let mut cells = blocks.cells();
    let Some(first) = cells.next() else {
        return Ok(());
    };
    let mut run = Run {
        down: 0,
        gap: first.x.abs_diff(extent.left),
        length: 1,
    };
    let mut last = first;
    cells.try_for_each(|cell| {
        let down = cell.y.abs_diff(last.y);
        let gap = match down {
            0 => cell.x.abs_diff(last.x) - 1,
            _ => cell.x.abs_diff(extent.left),
        };
        last = cell;
        if (down, gap) == (0, 0) {
            run.length += 1;
            return Ok(());
        }
        let length = 1;
        visit(mem::replace(&mut run, Run { down, gap, length }))
    })?;
    visit(run)
}
