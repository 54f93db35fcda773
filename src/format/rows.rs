//! Turns rows of bits, as text formats give them, into 8×8 blocks that are already sorted.

use std::array;

use num_bigint::BigInt;
use num_integer::Integer;

use crate::{
    error::Result,
    pattern::{Block, Blocks, BlocksBuilder, Cells, Tree},
};

/// A row this long, in words, is handed on before its band is complete.
const MAX_HELD_WORDS: usize = 1 << 20;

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

/// Takes words from left to right and rows from the top, and holds one band of eight rows.
#[derive(Debug, Default)]
pub(super) struct Rows {
    blocks: BlocksBuilder,
    held: [Vec<Word>; 8],
    band: u64,
    row: usize,
}

impl Rows {
    #[inline]
    pub fn add(&mut self, index: u64, bits: u64) -> Result<()> {
        if bits != 0 {
            let row = &mut self.held[self.row];
            row.push(Word { index, bits });
            if row.len() == MAX_HELD_WORDS {
                self.flush()?;
            }
        }
        Ok(())
    }

    pub fn move_down(&mut self, rows: u64) -> Result<()> {
        let row = self.row as u64 + rows % 8;
        let bands = rows / 8 + row / 8;
        if bands > 0 {
            self.flush()?;
            self.band += bands;
        }
        self.row = row as usize % 8;
        Ok(())
    }

    /// Merges the eight rows, a column of words at a time.
    fn flush(&mut self) -> Result<()> {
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
            self.blocks
                .add_strip(index as i64 * 8, self.band as i64, transposed(words))?;
        }
        self.held.iter_mut().for_each(Vec::clear);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Blocks> {
        self.flush()?;
        Ok(self.blocks.finish())
    }
}

/// Byte j of word i becomes byte i of word j, by swapping ever smaller squares.
fn transposed(mut words: [u64; 8]) -> [u64; 8] {
    for side in [4, 2, 1] {
        let shift = 8 * side;
        // Every other group of `side` bytes, from the lowest.
        let left = u64::MAX / ((1 << shift) + 1);
        for upper in (0..8).filter(|row| row & side == 0) {
            let difference = (words[upper] >> shift ^ words[upper + side]) & left;
            words[upper] ^= difference << shift;
            words[upper + side] ^= difference;
        }
    }
    words
}

/// How far a coordinate is past the start of its block.
pub(super) fn within_block(coordinate: &BigInt) -> u64 {
    coordinate.mod_floor(&8.into()).try_into().unwrap_or(0)
}

/// Moves blocks that count from the one that holds `corner` to their place. Beyond 64-bit
/// coordinates they become a tree.
pub(super) fn placed(blocks: Blocks, corner: &[BigInt; 2]) -> Cells {
    const IN_RANGE: std::ops::RangeInclusive<i64> = i64::MIN >> 3..=i64::MAX >> 3;
    let [dx, dy]: [BigInt; 2] = corner.each_ref().map(|coordinate| coordinate >> 3);
    let fits = |at: i64, by: i64| at.checked_add(by).is_some_and(|to| IN_RANGE.contains(&to));
    let all_fit = |&(dx, dy): &(i64, i64)| {
        let mut blocks = blocks.as_slice().iter();
        blocks.all(|block| fits(block.x, dx) && fits(block.y, dy))
    };
    let small = i64::try_from(&dx).ok().zip(i64::try_from(&dy).ok());
    match small.filter(all_fit) {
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
    }
}
