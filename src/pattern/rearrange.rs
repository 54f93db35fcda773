//! Moving, turning and combining cells. A few blocks are handled as they are, and more as a quadtree.

use num_bigint::BigInt;

use super::{
    blocks::{Block, Blocks, FIRST_COLUMN, mirrored, transposed},
    cells::Cells,
};

/// Up to this many blocks, building a tree costs more than it can save.
const FEW_BLOCKS: usize = 1 << 12;

/// Coordinates and shifts that are below this add up within 64 bits.
const NEAR: u64 = 1 << 60;

impl Cells {
    pub fn shifted(&self, dx: &BigInt, dy: &BigInt) -> Self {
        let near = |by: &BigInt| i64::try_from(by).ok().filter(|by| by.unsigned_abs() < NEAR);
        match (self.few_blocks(), near(dx), near(dy)) {
            (Some(blocks), Some(dx), Some(dy)) => {
                let mut parts = Vec::with_capacity(4 * blocks.len());
                parts.extend(blocks.iter().flat_map(|block| block.shifted(dx, dy)));
                Blocks::new(parts).into()
            }
            _ => self.to_tree().into_owned().shifted(dx, dy).into(),
        }
    }

    /// (x, y) goes to (-x, y).
    pub fn mirrored(&self) -> Self {
        let Some(blocks) = self.few_blocks() else {
            return self.to_tree().into_owned().mirrored().into();
        };
        // Mirroring whole blocks takes x to -1 - x.
        let parts = blocks.iter().flat_map(|&Block { x, y, bits }| {
            let (x, bits) = (-1 - x, mirrored(bits));
            Block { x, y, bits }.shifted(1, 0)
        });
        Blocks::new(parts.collect()).into()
    }

    /// (x, y) goes to (y, x).
    pub fn transposed(&self) -> Self {
        let Some(blocks) = self.few_blocks() else {
            return self.to_tree().into_owned().transposed().into();
        };
        let blocks = blocks.iter().map(|block| Block {
            x: block.y,
            y: block.x,
            bits: transposed(block.bits),
        });
        Blocks::new(blocks.collect()).into()
    }

    /// The cell-by-cell `operation` of both. It must take two dead cells to a dead one.
    pub fn combined(&self, other: &Self, operation: fn(u64, u64) -> u64) -> Self {
        let (Some(left), Some(right)) = (self.few_blocks(), other.few_blocks()) else {
            return self.to_tree().combined(&other.to_tree(), operation).into();
        };
        let bits_at = |blocks: &[Block], x, y| {
            let found = blocks.binary_search_by_key(&(y, x), |block| (block.y, block.x));
            found.map_or(0, |at| blocks[at].bits)
        };
        let blocks = left.iter().chain(right).map(|&Block { x, y, .. }| {
            let bits = operation(bits_at(left, x, y), bits_at(right, x, y));
            Block { x, y, bits }
        });
        Blocks::new(blocks.collect()).into()
    }

    fn few_blocks(&self) -> Option<&[Block]> {
        let Self::Blocks(blocks) = self else {
            return None;
        };
        let is_near = |block: &Block| block.x.unsigned_abs().max(block.y.unsigned_abs()) < NEAR / 8;
        Some(blocks.as_slice())
            .filter(|blocks| blocks.len() <= FEW_BLOCKS && blocks.iter().all(is_near))
    }
}

impl Block {
    /// The four blocks that its cells land in, some perhaps empty.
    pub(super) fn shifted(self, dx: i64, dy: i64) -> [Self; 4] {
        let (right, down) = (dx & 7, dy & 7);
        let staying = FIRST_COLUMN * (0xff >> right);
        let sides = [
            (self.bits & staying) << right,
            (self.bits & !staying) >> (8 - right),
        ];
        std::array::from_fn(|at| Self {
            x: self.x + (dx >> 3) + at as i64 % 2,
            y: self.y + (dy >> 3) + at as i64 / 2,
            bits: (u128::from(sides[at % 2]) << (8 * down) >> (64 * (at / 2))) as u64,
        })
    }
}
