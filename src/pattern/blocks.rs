//! Live cells as a sorted list of 8×8 blocks of bits.

use std::iter;

use crate::{
    base::{
        error::{Error, Result},
        geometry::{Cell, Extent},
    },
    sys::memory,
};

/// The most cells that are handed out one by one: a gibibyte of them.
pub(crate) const MAX_LISTED_CELLS: u64 = 1 << 26;

/// The first cell of each row of a block; multiplying by it repeats a row eight times.
pub(super) const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

/// The 8×8 cells whose top-left one is (8x, 8y). Bit 8·row + column of `bits` is a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    pub x: i64,
    pub y: i64,
    pub bits: u64,
}

impl Block {
    /// The block in which only `cell` lives.
    pub fn of(cell: Cell) -> Self {
        Self {
            x: cell.x >> 3,
            y: cell.y >> 3,
            bits: 1 << ((cell.y & 7) * 8 + (cell.x & 7)),
        }
    }

    /// The cells of one row, leftmost in the lowest bit.
    pub fn row(self, row: usize) -> u8 {
        self.bits.to_le_bytes()[row]
    }

    /// The extent of the live cells, of which there must be some.
    pub fn extent(self) -> Extent {
        let columns = self
            .bits
            .to_le_bytes()
            .into_iter()
            .fold(0, |columns, row| columns | row);
        Extent {
            left: self.x * 8 + i64::from(columns.trailing_zeros()),
            top: self.y * 8 + i64::from(self.bits.trailing_zeros() / 8),
            right: self.x * 8 + i64::from(columns.ilog2()),
            bottom: self.y * 8 + i64::from(self.bits.ilog2() / 8),
        }
    }

    /// The block without its cells outside `window`.
    pub fn cropped(self, window: Extent) -> Self {
        // The low bits that stand for the places from `start` up to, but without, `end`.
        let before = |end: i128, start: i64, bits_each: i128| {
            ((1u128 << ((end - i128::from(start) * 8).clamp(0, 8) * bits_each)) - 1) as u64
        };
        let between = |first: i64, last: i64, start, bits_each| {
            before(i128::from(last) + 1, start, bits_each) & !before(first.into(), start, bits_each)
        };
        let columns = between(window.left, window.right, self.x, 1) * FIRST_COLUMN;
        Self {
            bits: self.bits & columns & between(window.top, window.bottom, self.y, 8),
            ..self
        }
    }
}

/// Blocks sorted by y, then x; none is empty, and no two are in one place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Blocks(Vec<Block>);

impl Blocks {
    /// The union of blocks in any order.
    pub fn new(mut blocks: Vec<Block>) -> Self {
        let is_in_order = |a: &Block, b: &Block| (a.y, a.x) < (b.y, b.x) && b.bits != 0;
        if blocks.first().is_none_or(|first| first.bits != 0) && blocks.is_sorted_by(is_in_order) {
            return Self::trimmed(blocks);
        }
        blocks.retain(|block| block.bits != 0);
        blocks.sort_unstable_by_key(|block| (block.y, block.x));
        blocks.dedup_by(|later, kept| {
            let same_place = (later.x, later.y) == (kept.x, kept.y);
            if same_place {
                kept.bits |= later.bits;
            }
            same_place
        });
        Self::trimmed(blocks)
    }

    /// Spare capacity would count against the memory limit.
    fn trimmed(mut blocks: Vec<Block>) -> Self {
        blocks.shrink_to(1 << 12);
        Self(blocks)
    }

    pub fn as_slice(&self) -> &[Block] {
        &self.0
    }

    pub fn into_vec(self) -> Vec<Block> {
        self.0
    }

    /// The blocks of each eight rows that hold any, from the top.
    pub fn block_rows(&self) -> impl Iterator<Item = &[Block]> {
        self.0.chunk_by(|a, b| a.y == b.y)
    }

    pub fn population(&self) -> u64 {
        self.0
            .iter()
            .map(|block| u64::from(block.bits.count_ones()))
            .sum()
    }

    pub fn extent(&self) -> Option<Extent> {
        let mut extent = self.0.first()?.extent();
        let last_row = self.0.last()?.y;
        // Only a block at the rim can move it.
        for block in &self.0 {
            let is_inside = (extent.left >> 3 < block.x) & (block.x < extent.right >> 3);
            if !is_inside | (block.y == extent.top >> 3) | (block.y == last_row) {
                extent = extent.union(block.extent());
            }
        }
        Some(extent)
    }

    pub fn cropped(&self, window: Extent) -> Self {
        let first = self.0.partition_point(|block| block.y < window.top >> 3);
        let rows = self.0[first..]
            .iter()
            .take_while(|block| block.y <= window.bottom >> 3);
        Self(
            rows.map(|block| block.cropped(window))
                .filter(|block| block.bits != 0)
                .collect(),
        )
    }

    /// The live cells in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let rows = self
            .block_rows()
            .flat_map(|blocks| (0..8).map(move |row| (blocks, row)));
        rows.flat_map(|(blocks, row)| {
            blocks.iter().flat_map(move |block| {
                let y = block.y * 8 + row as i64;
                ones(block.row(row).into())
                    .map(move |column| Cell::new(block.x * 8 + i64::from(column), y))
            })
        })
    }

    /// The live cells in reading order, unless there are too many to list.
    pub fn to_vec(&self) -> Result<Vec<Cell>> {
        let mut cells = room_to_list(self.population())?;
        cells.extend(self.cells());
        Ok(cells)
    }
}

/// An empty list with room for that many cells, unless they are too many.
pub(super) fn room_to_list<T>(population: u64) -> Result<Vec<T>> {
    if population > MAX_LISTED_CELLS {
        return Err(Error::too_large(format!(
            "{population} cells are more than the {MAX_LISTED_CELLS} that can be listed"
        )));
    }
    let mut cells = Vec::new();
    memory::reserve(&mut cells, population as usize)?;
    Ok(cells)
}

impl FromIterator<Cell> for Blocks {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        Self::new(cells.into_iter().map(Block::of).collect())
    }
}

/// The lowest bit of each byte: the first column of a block's bits, as a row.
pub(super) fn first_column(bits: u64) -> u8 {
    // Multiplying by this moves each to its place in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    ((bits & FIRST_COLUMN).wrapping_mul(GATHER) >> 56) as u8
}

/// A block's bits, left for right.
pub(super) fn mirrored(bits: u64) -> u64 {
    bits.reverse_bits().swap_bytes()
}

/// A block's bits, with rows for columns.
pub(super) fn transposed(bits: u64) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|x| first_column(bits >> x)))
}

/// The positions of the set bits, lowest first.
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(position)
    })
}
