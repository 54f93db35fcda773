//! Reads runs of live and dead cells, the stuff of RLE, MCell and plaintext.
//!
//! In a random soup no branch on the kind of byte can be predicted. So three bytes at a time go
//! through the same arithmetic, with operands from a table ([`Triplet`]), and the loop branches only
//! once in 64 cells and at bytes that the format must act on.

mod states;

use std::mem;

use num_bigint::BigInt;

pub(crate) use states::{Letters, StateReader};

use super::{
    plain_runs::{CHUNK, PlainRuns},
    row_packer::{self, Packed, RowPacker},
    triplet::{Alphabet, Triplet},
};
use crate::{
    format::{ReadError, ReadErrorKind, ReadOptions, error::ReadResult},
    kernel::{Level, dispatch},
    pattern::{Cells, MAX_BLOCKS, too_many_blocks},
};

/// Below this, a count can take three more digits without overflow.
const SAFE_COUNT: u64 = 1 << 50;

/// The place that the next run starts at.
#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    /// The digits seen since the last run.
    count: u64,
    /// The word being filled, and its first free bit.
    bits: u64,
    column: u64,
}

impl Cursor {
    /// Takes triplets off `text`, and returns the first that leaves the word or has an unsafe count.
    /// Nearly all the time goes here, so it makes no calls and keeps its state in registers.
    #[inline(always)]
    fn append_within_word(
        &mut self,
        text: &mut &[u8],
        alphabet: &Alphabet,
    ) -> Option<&'static Triplet> {
        let (
            Self {
                mut count,
                mut bits,
                mut column,
            },
            mut unread,
        ) = (*self, *text);
        let stopped_at = loop {
            let Some((three, rest)) = unread.split_first_chunk() else {
                break None;
            };
            let triplet = alphabet.triplet(three);
            let first_count = triplet.count(count);
            let run_end = column + triplet.length(first_count);
            let end = run_end + u64::from(triplet.tail_length);
            if (first_count / (SAFE_COUNT / 64)) | end >= 64 {
                break Some(triplet);
            }
            // The run fills the word from its start upwards, and is cancelled from its end upwards.
            let fill = triplet.fill as u64;
            bits ^= fill << column ^ (fill ^ u64::from(triplet.tail)) << run_end;
            (count, column, unread) = (triplet.count_left(first_count), end, rest);
        };
        (*self, *text) = (
            Self {
                count,
                bits,
                column,
            },
            unread,
        );
        stopped_at
    }
}

/// The start of a row, from which another reader can carry on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RowStart {
    margin: u64,
    /// Counted from the top of the first row of blocks.
    row: u64,
}

impl RowStart {
    pub fn below(self, rows: u64) -> Self {
        let row = self.row.saturating_add(rows);
        Self { row, ..self }
    }

    pub fn block_row(self) -> u64 {
        self.row / 8
    }
}

/// Gathers runs into cells.
#[derive(Debug)]
pub(crate) struct RunReader {
    rows: RowPacker,
    cursor: Cursor,
    /// The index of the cursor's word in its row.
    word: u64,
    /// The rows that have ended.
    row: u64,
    /// The first row's first cell.
    corner: [BigInt; 2],
    /// How far that cell is into its block, across and down.
    margin: u64,
    top: u64,
}

impl RunReader {
    pub fn new(corner: [BigInt; 2], options: &ReadOptions) -> ReadResult<Self> {
        let [margin, top] = corner.each_ref().map(row_packer::within_block);
        let mut rows = RowPacker::within(options.memory);
        rows.move_down(top)?;
        Ok(Self {
            rows,
            cursor: Cursor {
                column: margin,
                ..Cursor::default()
            },
            word: 0,
            row: 0,
            corner,
            margin,
            top,
        })
    }

    /// A reader of some later rows, which takes at most this much memory, starting with `spare`'s.
    pub fn resumed(start: RowStart, memory: usize, spare: Packed) -> ReadResult<Self> {
        let corner = [start.margin.into(), BigInt::ZERO];
        let mut runs = Self::new(corner, &ReadOptions::new().memory(memory))?;
        runs.rows.reuse(spare);
        runs.move_down(start.row)?;
        Ok(runs)
    }

    /// Just after a row has ended, the start of the next, if all before it has been packed.
    pub fn row_start(&self) -> Option<RowStart> {
        let (margin, row) = (self.margin, self.row.checked_add(self.top)?);
        (!self.rows.holds_words()).then_some(RowStart { margin, row })
    }

    pub fn into_packed(self) -> Packed {
        self.rows.into_packed()
    }

    /// Takes the next `rows` rows from a [resumed](Self::resumed) reader.
    pub fn append_rows(&mut self, packed: &Packed, rows: u64) -> ReadResult<()> {
        self.rows.append(packed)?;
        self.move_down(rows)
    }

    /// Reads counts and cells up to the first other byte, or the first fault, and takes them off
    /// the front of `text`.
    pub fn read(&mut self, text: &mut &[u8], alphabet: &Alphabet) -> ReadResult<()> {
        loop {
            if self.cursor.count < SAFE_COUNT
                && let Some(triplet) = self.cursor.append_within_word(text, alphabet)
                && let count @ ..SAFE_COUNT = triplet.count(self.cursor.count)
            {
                self.append(triplet, count)?;
                *text = &text[3..];
                continue;
            }
            // A special byte, a huge count or the end is less than three bytes away.
            for _ in 0..3 {
                let Some(triplet) = text.first().and_then(|&byte| alphabet.single(byte)) else {
                    return Ok(());
                };
                let count = triplet.checked_count(self.cursor.count);
                self.append(triplet, count.ok_or_else(count_too_large)?)?;
                *text = &text[1..];
            }
        }
    }

    /// As [`read`](Self::read), for RLE: it takes `$` too, and is faster on plain data.
    pub fn read_rows(&mut self, text: &mut &[u8], alphabet: &Alphabet) -> ReadResult<()> {
        let mut fast = None;
        // Starting slowly spares a scan for each odd byte, in a text that is full of them.
        let mut span = 64;
        while !text.is_empty() {
            // The fast path cannot start inside a count.
            let digits = text
                .iter()
                .skip(span)
                .take(20)
                .take_while(|byte| byte.is_ascii_digit());
            let (mut start, rest) = text.split_at(text.len().min(span + digits.count() + 1));
            let outcome = self.read_with_row_ends(&mut start, alphabet);
            *text = &text[text.len() - rest.len() - start.len()..];
            if outcome.is_err() || !start.is_empty() {
                return outcome;
            }
            if text.len() >= CHUNK {
                let (level, plain) = fast.get_or_insert_with(|| {
                    let level = Level::chosen().unwrap_or(Level::Baseline);
                    (level, Box::new(PlainRuns::EMPTY))
                });
                dispatch!(*level, _ => self.read_plain(text, plain))?;
            }
            span = CHUNK;
        }
        Ok(())
    }

    fn read_with_row_ends(&mut self, text: &mut &[u8], alphabet: &Alphabet) -> ReadResult<()> {
        loop {
            self.read(text, alphabet)?;
            let [b'$', rest @ ..] = text else {
                return Ok(());
            };
            self.end_row()?;
            *text = rest;
        }
    }

    #[inline(always)]
    fn read_plain(&mut self, text: &mut &[u8], plain: &mut PlainRuns) -> ReadResult<()> {
        while let Some(chunk) = text.first_chunk()
            && !self.is_in_count()
            && self.word < SAFE_COUNT
            && let Some(length) = plain.scan(chunk)
        {
            self.append_plain(plain)?;
            *text = &text[length..];
        }
        Ok(())
    }

    #[inline(always)]
    fn append_plain(&mut self, plain: &PlainRuns) -> ReadResult<()> {
        self.rows.add(self.word, mem::take(&mut self.cursor.bits))?;
        // A sum within the chunk, plus this, is a column.
        let mut offset = self.word * 64 + self.cursor.column;
        let (mut from, mut items) = (offset, plain.items());
        loop {
            let mut row_end = None;
            let runs = items.by_ref().map_while(|item| {
                if item.ends_row() {
                    row_end = Some(item);
                    return None;
                }
                let end = offset.wrapping_add(item.sum.into());
                Some((end - item.count(), item.count()))
            });
            self.rows.add_runs(from, runs)?;
            let Some(item) = row_end else { break };
            self.move_down(item.count())?;
            (from, offset) = (self.margin, self.margin.wrapping_sub(item.sum.into()));
        }
        let end = offset.wrapping_add(plain.sum.into());
        (self.word, self.cursor.column) = (end / 64, end % 64);
        Ok(())
    }

    /// Appends any triplet, whose first run has this `count`.
    #[inline(always)]
    fn append(&mut self, triplet: &Triplet, count: u64) -> ReadResult<()> {
        let Cursor {
            mut bits,
            mut column,
            ..
        } = self.cursor;
        let (length, fill) = (triplet.length(count), triplet.fill as u64);
        let (tail, tail_length) = (u64::from(triplet.tail), u64::from(triplet.tail_length));
        bits ^= fill << column;
        if let Some(beyond) = length.checked_sub(64 - column) {
            self.leave_word(bits, fill, beyond / 64)?;
            (bits, column) = (fill, beyond % 64);
        } else {
            column += length;
        }
        bits ^= (fill ^ tail) << column;
        if column + tail_length >= 64 {
            self.leave_word(bits, 0, 0)?;
            bits = tail >> (64 - column);
        }
        self.cursor = Cursor {
            count: triplet.count_left(count),
            bits,
            column: (column + tail_length) % 64,
        };
        Ok(())
    }

    /// Stores a finished word, and then `more` words of `fill`.
    #[inline(always)]
    fn leave_word(&mut self, bits: u64, fill: u64, more: u64) -> ReadResult<()> {
        self.rows.add(self.word, bits)?;
        let first = self.word + 1;
        self.word = first + more;
        if self.word > 1 << 58 {
            return Err(extent_too_large());
        }
        if fill & more != 0 {
            self.fill_words(first)?;
        }
        Ok(())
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
        self.move_down(self.cursor.count.max(1))
    }

    /// Goes to the start of the row that is `count` below.
    pub fn move_down(&mut self, count: u64) -> ReadResult<()> {
        let cursor = mem::take(&mut self.cursor);
        self.cursor.column = self.margin;
        if self.word == 1 << 58 && cursor.column >= self.margin {
            return Err(extent_too_large());
        }
        self.rows.add(mem::take(&mut self.word), cursor.bits)?;
        let row = self.row.checked_add(count).filter(|&row| row < u64::MAX);
        self.row = row.ok_or_else(extent_too_large)?;
        Ok(self.rows.move_down(count)?)
    }

    /// Whether the text stopped between a count and its cell.
    pub fn is_in_count(&self) -> bool {
        self.cursor.count != 0
    }

    pub fn has_ended_a_row(&self) -> bool {
        self.row > 0
    }

    /// The rows that have ended, and the present one if it has begun.
    pub fn rows_reached(&self) -> u64 {
        self.row + u64::from(self.word > 0 || self.cursor.column > self.margin)
    }

    pub fn finish(mut self) -> ReadResult<Cells> {
        self.move_down(0)?;
        Ok(self.rows.finish(&self.corner)?)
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
