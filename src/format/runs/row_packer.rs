//! Turns rows of bits, as text formats give them, into 8×8 blocks that are already sorted.

use std::{array, hint, mem};

use num_bigint::BigInt;
use num_integer::Integer;

use crate::{
    base::error::Result,
    pattern::{Block, Blocks, BlocksBuilder, Cells, Tree, ones},
};

/// A row this long, in words, is handed on before its row of blocks is complete.
const MAX_HELD_WORDS: usize = 1 << 15;

/// The words of a row up to here have places of their own, which is faster than listing them.
const MAX_DENSE_WORDS: usize = 64 * 64;

/// 64 cells of a row, leftmost in the lowest bit, starting at column 64 × `index`.
#[derive(Clone, Copy, Debug)]
struct Word {
    index: u64,
    bits: u64,
}

const END_OF_ROW: Word = Word {
    index: u64::MAX,
    bits: 0,
};

/// Takes words from left to right and rows from the top, and holds one row of blocks.
#[derive(Debug, Default)]
pub(crate) struct RowPacker {
    blocks: BlocksBuilder,
    /// The first words of the eight rows, by index, and whether each index has any.
    dense: Vec<[u64; 8]>,
    occupied: Vec<u8>,
    /// The words further right.
    held: [Vec<Word>; 8],
    block_row: u64,
    row: usize,
    /// The rightmost word stored.
    last_index: u64,
}

/// The blocks of some rows that were packed apart from the rest.
#[derive(Default)]
pub(crate) struct Packed {
    blocks: Vec<Block>,
    last_index: u64,
}

impl RowPacker {
    pub fn within(memory: Option<usize>) -> Self {
        Self {
            blocks: BlocksBuilder::within(memory),
            ..Self::default()
        }
    }

    pub fn reuse(&mut self, spare: Packed) {
        self.blocks.reuse(spare.blocks);
    }

    pub fn holds_words(&self) -> bool {
        self.occupied.iter().any(|&flag| flag != 0) || self.held.iter().any(|row| !row.is_empty())
    }

    /// What has been packed, without any words that are still held.
    pub fn into_packed(self) -> Packed {
        Packed {
            blocks: self.blocks.into_vec(),
            last_index: self.last_index,
        }
    }

    pub fn append(&mut self, packed: &Packed) -> Result<()> {
        self.last_index = self.last_index.max(packed.last_index);
        self.blocks.add_blocks(&packed.blocks)
    }

    #[inline]
    pub fn add(&mut self, index: u64, bits: u64) -> Result<()> {
        match usize::try_from(index)
            .ok()
            .filter(|&at| at < self.dense.len())
        {
            Some(at) => {
                self.dense[at][self.row % 8] |= bits;
                self.occupied[at] |= u8::from(bits != 0);
                Ok(())
            }
            None if bits == 0 => Ok(()),
            None => self.add_further_right(index, bits),
        }
    }

    fn add_further_right(&mut self, index: u64, bits: u64) -> Result<()> {
        if index < MAX_DENSE_WORDS as u64 {
            self.occupied
                .resize((index as usize + 1).next_multiple_of(8), 0);
            self.dense.resize(self.occupied.len(), [0; 8]);
            return self.add(index, bits);
        }
        let row = &mut self.held[self.row];
        match row.last_mut() {
            Some(last) if last.index == index => last.bits |= bits,
            _ => row.push(Word { index, bits }),
        }
        if row.len() == MAX_HELD_WORDS {
            self.flush()?;
        }
        Ok(())
    }

    /// Adds runs of live cells, each as its first column and length, in order from the column `from`.
    #[inline(always)]
    pub fn add_runs(
        &mut self,
        mut from: u64,
        mut runs: impl Iterator<Item = (u64, u64)>,
    ) -> Result<()> {
        loop {
            let (row, dense) = (self.row % 8, &mut self.dense[..]);
            let occupied = &mut self.occupied[..dense.len()];
            // The word stays in a register: reading it back would make each run wait for the last.
            let mut index = from / 64;
            let mut word = if index < dense.len() as u64 {
                dense[index as usize][row]
            } else {
                0
            };
            let (column, length) = loop {
                let Some((column, length)) = runs.next() else {
                    return Ok(());
                };
                if column % 64 + length > 64 || column / 64 >= dense.len() as u64 {
                    break (column, length);
                }
                let kept = hint::select_unpredictable(column / 64 == index, word, 0);
                word = kept | u64::MAX >> (64 - length) << (column % 64);
                index = column / 64;
                (dense[index as usize][row], occupied[index as usize]) = (word, 1);
            };
            from = column + length;
            self.add_across_words(column, from)?;
        }
    }

    #[inline(never)]
    fn add_across_words(&mut self, start: u64, end: u64) -> Result<()> {
        (start / 64..end.div_ceil(64)).try_for_each(|index| {
            let (before, after) = (
                start.saturating_sub(index * 64),
                (index * 64 + 64).saturating_sub(end),
            );
            self.add(index, u64::MAX << before & u64::MAX >> after)
        })
    }

    pub fn move_down(&mut self, rows: u64) -> Result<()> {
        let row = self.row as u64 + rows % 8;
        let block_rows = rows / 8 + row / 8;
        if block_rows > 0 {
            self.flush()?;
            self.block_row += block_rows;
        }
        self.row = row as usize % 8;
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        for group in 0..self.occupied.len() / 8 {
            let flags = mem::take(&mut self.occupied.as_chunks_mut().0[group]);
            for bit in ones(u64::from_le_bytes(flags)) {
                let index = group * 8 + bit as usize / 8;
                let words = mem::take(&mut self.dense[index]);
                self.pack(index as u64, words)?;
            }
        }
        match self.held.iter().all(Vec::is_empty) {
            true => Ok(()),
            false => self.flush_held(),
        }
    }

    #[inline(always)]
    fn pack(&mut self, index: u64, words: [u64; 8]) -> Result<()> {
        self.last_index = self.last_index.max(index);
        self.blocks
            .add_strip(index as i64 * 8, self.block_row as i64, transposed(words))
    }

    /// Merges the eight rows, a column of words at a time.
    fn flush_held(&mut self) -> Result<()> {
        for row in &mut self.held {
            row.push(END_OF_ROW);
        }
        let mut next = [0; 8];
        loop {
            let heads: [Word; 8] = array::from_fn(|row| self.held[row][next[row]]);
            let index = heads.iter().fold(u64::MAX, |min, word| min.min(word.index));
            if index == END_OF_ROW.index {
                break;
            }
            let words = array::from_fn(|row| {
                let is_here = heads[row].index == index;
                next[row] += usize::from(is_here);
                heads[row].bits * u64::from(is_here)
            });
            self.pack(index, words)?;
        }
        self.held.iter_mut().for_each(Vec::clear);
        Ok(())
    }

    /// The cells, with the first block at the one that holds `corner`. Near the end of 64-bit
    /// coordinates, or beyond it, they become a tree.
    /// The blocks that have been packed so far.
    pub fn block_count(&self) -> usize {
        self.blocks.count()
    }

    pub fn finish(mut self, corner: &[BigInt; 2]) -> Result<Cells> {
        self.flush()?;
        let blocks = self.blocks.finish();
        let [dx, dy]: [BigInt; 2] = corner.each_ref().map(|coordinate| coordinate >> 3);
        let small = |shift: &BigInt, last: u64| {
            let in_range = i64::MIN >> 3..=(i64::MAX >> 3) - last as i64;
            i64::try_from(shift)
                .ok()
                .filter(|shift| in_range.contains(shift))
        };
        Ok(
            match small(&dx, self.last_index * 8 + 7).zip(small(&dy, self.block_row)) {
                Some((0, 0)) => blocks.into(),
                Some((dx, dy)) => {
                    let moved = blocks.into_vec().into_iter().map(|block| Block {
                        x: block.x + dx,
                        y: block.y + dy,
                        ..block
                    });
                    Blocks::new(moved.collect()).into()
                }
                None => Tree::from(&blocks).shifted(&(dx * 8), &(dy * 8)).into(),
            },
        )
    }
}

/// Byte j of word i becomes byte i of word j, by swapping ever smaller squares.
fn transposed(mut words: [u64; 8]) -> [u64; 8] {
    swap_squares::<4>(&mut words);
    swap_squares::<2>(&mut words);
    swap_squares::<1>(&mut words);
    words
}

/// In each square of twice this side, swaps the top-right quarter with the bottom-left one.
#[inline(always)]
fn swap_squares<const SIDE: usize>(words: &mut [u64; 8]) {
    let shift = 8 * SIDE;
    // Every other group of `SIDE` bytes, from the lowest.
    let left = u64::MAX / ((1 << shift) + 1);
    for pair in 0..4 {
        let upper = pair / SIDE * 2 * SIDE + pair % SIDE;
        let difference = (words[upper] >> shift ^ words[upper + SIDE]) & left;
        words[upper] ^= difference << shift;
        words[upper + SIDE] ^= difference;
    }
}

/// How far a coordinate is past the start of its block.
pub(crate) fn within_block(coordinate: &BigInt) -> u64 {
    coordinate.mod_floor(&8.into()).try_into().unwrap_or(0)
}
