//! One tile: 24×24 cells, stored as the middle of a kernel window whose rim is dead.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, prelude::*, u8x32, u32x8};

use crate::{
    base::geometry::{Cell, Extent},
    pattern::Block,
};

use crate::kernel::CORE_COLUMNS;
pub(super) use crate::kernel::{HALO, SIDE};

const BLOCKS_A_SIDE: i64 = SIDE as i64 / 8;

/// The cells of each of a window's vectors that belong to the tile.
pub(super) const CORE: [u32; 8] = {
    let mut core = [CORE_COLUMNS; 8];
    (core[0], core[7]) = (0, 0);
    core
};

/// The eight neighbours in reading order, so that direction 7 - d is opposite to d.
pub(super) const DIRECTIONS: [(i64, i64); 8] = [
    (-1, -1),
    (0, -1),
    (1, -1),
    (-1, 0),
    (1, 0),
    (-1, 1),
    (0, 1),
    (1, 1),
];

/// Where a tile changed: bit 4i + k stands for byte k of lane i, in any of its four vectors.
///
/// The halo is four cells deep, so byte 0 holds just the columns that the tile to the west can see,
/// byte 3 those for the east, lane 1 the rows for the north and lane 6 those for the south.
pub(super) type Changes = u32;

/// The changes that the neighbour in each direction can see.
pub(super) const SEEN_FROM: [Changes; 8] = {
    const COLUMNS: [Changes; 3] = [0x1111_1111, Changes::MAX, 0x8888_8888];
    const ROWS: [Changes; 3] = [0xf << 4, Changes::MAX, 0xf << (4 * 6)];
    let mut seen = [0; 8];
    let mut direction = 0;
    while direction < 8 {
        let (dx, dy) = DIRECTIONS[direction];
        seen[direction] = COLUMNS[(dx + 1) as usize] & ROWS[(dy + 1) as usize];
        direction += 1;
    }
    seen
};

/// Row 4i + j of the window is `self.0[j][i]`. So lanes 0 and 7 are the halo above and below, and
/// lanes 1 and 6 are the rows that the tiles above and below can see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Tile(pub [[u32; 8]; 4]);

impl Tile {
    pub fn is_empty(&self) -> bool {
        self.0.as_flattened().iter().fold(0, |any, row| any | row) == 0
    }

    #[inline(always)]
    pub fn population(&self) -> u32 {
        bytemuck::cast_ref::<_, [u64; 16]>(self)
            .iter()
            .map(|rows| rows.count_ones())
            .sum()
    }

    #[inline(always)]
    pub fn union(mut self, other: &Self) -> Self {
        let rows = self
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.0.as_flattened());
        rows.for_each(|(row, other)| *row |= other);
        self
    }

    /// The changes from an empty tile to this one.
    #[inline(always)]
    pub fn changes<S: Simd>(&self, simd: S) -> Changes {
        let mut any = u32x8::splat(simd, 0);
        for rows in &self.0 {
            any |= u32x8::load_array_ref(simd, rows);
        }
        !(any.bitcast::<u8x32<S>>().simd_eq(0).to_bitmask() as Changes)
    }

    /// The bits of the tile's block in that column and row of blocks.
    pub fn block(&self, [x, y]: [usize; 2]) -> u64 {
        let row =
            |row: usize| (self.0[row % 4][1 + 2 * y + row / 4] >> (HALO as usize + 8 * x)) as u8;
        u64::from_le_bytes(std::array::from_fn(row))
    }

    /// Flips the given cells of one block.
    pub fn flip(&mut self, [x, y]: [usize; 2], bits: u64) {
        for (row, cells) in bits.to_le_bytes().into_iter().enumerate() {
            self.0[row % 4][1 + 2 * y + row / 4] ^= u32::from(cells) << (HALO as usize + 8 * x);
        }
    }

    /// The blocks that hold live cells, if the tile lies at `place`.
    pub fn blocks(self, place: Place) -> impl Iterator<Item = Block> {
        let blocks = (0..9).map(move |at| Block {
            x: place.x * BLOCKS_A_SIDE + at as i64 % 3,
            y: place.y * BLOCKS_A_SIDE + at as i64 / 3,
            bits: self.block([at % 3, at / 3]),
        });
        blocks.filter(|block| block.bits != 0)
    }
}

/// Where a tile lies, counted in tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Place {
    pub y: i64,
    pub x: i64,
}

impl Place {
    /// The tile that holds a block, and the block's column and row in it.
    pub fn of(block: Block) -> (Self, [usize; 2]) {
        let place = Self {
            x: block.x.div_euclid(BLOCKS_A_SIDE),
            y: block.y.div_euclid(BLOCKS_A_SIDE),
        };
        (
            place,
            [block.x, block.y].map(|at| at.rem_euclid(BLOCKS_A_SIDE) as usize),
        )
    }

    pub fn neighbour(self, direction: usize) -> Self {
        let (dx, dy) = DIRECTIONS[direction];
        Self {
            x: self.x + dx,
            y: self.y + dy,
        }
    }

    /// The tile's cells, unless some lie beyond 64-bit coordinates.
    pub fn extent(self) -> Option<Extent> {
        let side = i64::from(SIDE);
        let first = Cell::new(self.x.checked_mul(side)?, self.y.checked_mul(side)?);
        Some(Extent::from(first).union(first.offset(side - 1, side - 1)?.into()))
    }
}
