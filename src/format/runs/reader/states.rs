//! Reads runs of cells in any of 256 states, into a plane of bits for each bit of a state.

use std::mem;

use super::{RunReader, count_too_large};
use crate::{
    base::error::Error,
    format::{ReadError, ReadOptions, error::ReadResult, runs::row_packer::RowPacker},
    pattern::{Block, MAX_BLOCKS, States, too_many_blocks},
};

/// So few blocks are lost among the memory that any process has.
const FEWEST_BLOCKS: usize = 1 << 16;

/// How a format spells states: `.`, then `A` to `X`, alone and after each of ten prefixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Letters {
    Rle,
    MCell,
}

impl Letters {
    const COUNT: u8 = 24;

    fn first_prefix(self) -> u8 {
        match self {
            Self::Rle => b'p',
            Self::MCell => b'a',
        }
    }

    pub fn is_prefix(self, byte: u8) -> bool {
        byte.wrapping_sub(self.first_prefix()) < 10
    }

    /// A state's prefix, if it has one, and its letter.
    pub fn spell(self, state: u8) -> (Option<u8>, u8) {
        let Some(index) = state.checked_sub(1) else {
            return (None, b'.');
        };
        let prefix = (index / Self::COUNT).checked_sub(1);
        (
            prefix.map(|prefix| self.first_prefix() + prefix),
            b'A' + index % Self::COUNT,
        )
    }

    fn prefixed(self, prefix: u8, letter: u8) -> ReadResult<u8> {
        let base = (prefix - self.first_prefix() + 1) * Self::COUNT;
        base.checked_add(letter - b'A' + 1)
            .ok_or_else(|| ReadError::expected("a state of at most 255", &[prefix, letter]))
    }
}

/// Carries on from a two-state reader, whose cells are in state 1.
#[derive(Debug)]
pub(crate) struct StateReader {
    /// It has the cursor, and the cells whose state is not 0.
    pub occupied: RunReader,
    /// As many as the states so far need, and the word that is being filled in each.
    planes: Vec<RowPacker>,
    words: [u64; 8],
    is_seen: [bool; 256],
    memory: Option<usize>,
}

impl StateReader {
    pub fn new(occupied: RunReader, options: &ReadOptions) -> Self {
        Self {
            occupied,
            planes: Vec::new(),
            words: [0; 8],
            is_seen: std::array::from_fn(|state| state < 2),
            memory: options.memory,
        }
    }

    /// Takes counts, cells and `$` off `text`, up to any other byte or a prefix without its letter.
    /// It also stops after the first cell in each state above 1, and returns that state.
    pub fn read(&mut self, text: &mut &[u8], letters: Letters) -> ReadResult<Option<u8>> {
        loop {
            let count = &mut self.occupied.cursor.count;
            let (state, length) = match **text {
                [letter @ b'A'..=b'X', ..] => (letter - b'A' + 1, 1),
                [b'.', ..] => (0, 1),
                [digit @ b'0'..=b'9', ..] => {
                    let more = |tens: u64| tens.checked_add((digit - b'0').into());
                    *count = (count.checked_mul(10).and_then(more)).ok_or_else(count_too_large)?;
                    *text = &text[1..];
                    continue;
                }
                [b'b', ..] if letters == Letters::Rle => (0, 1),
                [b'o', ..] if letters == Letters::Rle => (1, 1),
                [prefix, letter @ b'A'..=b'X', ..] if letters.is_prefix(prefix) => {
                    (letters.prefixed(prefix, letter)?, 2)
                }
                [b'$', ..] => {
                    let rows = (*count).max(1);
                    self.move_down(rows)?;
                    *text = &text[1..];
                    continue;
                }
                [b'\t'..=b'\r' | b' ', ..] => {
                    *text = &text[1..];
                    continue;
                }
                _ => return Ok(None),
            };
            let count = mem::take(count).max(1);
            let is_new = !mem::replace(&mut self.is_seen[usize::from(state)], true);
            if is_new {
                self.add_planes_for(state)?;
            }
            self.append(state, count)?;
            *text = &text[length..];
            if is_new {
                return Ok(Some(state));
            }
        }
    }

    /// Takes one cell.
    pub fn push(&mut self, state: u8) -> ReadResult<()> {
        if state > 1 {
            self.add_planes_for(state)?;
        }
        self.append(state, 1)
    }

    #[cold]
    fn add_planes_for(&mut self, state: u8) -> ReadResult<()> {
        while self.planes.len() <= (state - 1).ilog2() as usize {
            let mut plane = RowPacker::within(self.memory);
            plane.move_down(self.occupied.top)?;
            plane.move_down(self.occupied.row)?;
            self.planes.push(plane);
        }
        Ok(())
    }

    #[inline(always)]
    fn append(&mut self, state: u8, mut count: u64) -> ReadResult<()> {
        let (is_occupied, less_one) = (u64::from(state != 0), state.saturating_sub(1));
        if count >= 64 && state != 0 {
            self.check_room((count / 8).saturating_mul(u64::from(1 + less_one.count_ones())))?;
        }
        while count > 0 {
            let cursor = &mut self.occupied.cursor;
            let length = count.min(64 - cursor.column);
            let run = u64::MAX >> (64 - length) << cursor.column;
            cursor.bits |= run * is_occupied;
            for (plane, word) in self.words.iter_mut().enumerate() {
                *word |= run & u64::from(less_one >> plane & 1).wrapping_neg();
            }
            cursor.column += length;
            count -= length;
            if cursor.column == 64 {
                let empty_words = if state == 0 { count / 64 } else { 0 };
                count -= 64 * empty_words;
                self.leave_word(empty_words)?;
            }
        }
        Ok(())
    }

    fn leave_word(&mut self, empty_words: u64) -> ReadResult<()> {
        self.store_words()?;
        let bits = mem::take(&mut self.occupied.cursor).bits;
        self.occupied.leave_word(bits, 0, empty_words)
    }

    fn store_words(&mut self) -> ReadResult<()> {
        for (plane, word) in self.planes.iter_mut().zip(mem::take(&mut self.words)) {
            plane.add(self.occupied.word, word)?;
        }
        self.check_room(0)
    }

    /// The limits on a pattern are on all its planes together.
    fn check_room(&self, more_blocks: u64) -> ReadResult<()> {
        let planes = self.planes.iter().chain([&self.occupied.rows]);
        let held: usize = planes.map(RowPacker::block_count).sum();
        let blocks = more_blocks.saturating_add(held as u64);
        match self.memory {
            _ if blocks > MAX_BLOCKS as u64 => Err(too_many_blocks().into()),
            Some(limit) if blocks as usize > FEWEST_BLOCKS.max(limit / size_of::<Block>()) => {
                Err(Error::OutOfMemory { limit }.into())
            }
            _ => Ok(()),
        }
    }

    pub fn move_down(&mut self, rows: u64) -> ReadResult<()> {
        self.store_words()?;
        self.occupied.move_down(rows)?;
        Ok((self.planes.iter_mut()).try_for_each(|plane| plane.move_down(rows))?)
    }

    pub fn finish(mut self) -> ReadResult<States> {
        self.store_words()?;
        let corner = &self.occupied.corner;
        let planes = self.planes.into_iter().map(|plane| plane.finish(corner));
        let planes = planes.collect::<Result<_, _>>()?;
        Ok(States::new(self.occupied.finish()?, planes))
    }
}
