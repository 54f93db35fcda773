//! Cells from the top down, eight rows at a time, whether they are kept as blocks or as a quadtree.
//!
//! Only one row of blocks is held at once, so saving a pattern or handing it to an engine takes
//! little memory. Coordinates are taken modulo 2^64, which keeps those of a pattern within 64 bits,
//! and the distances in one that is far out.

use std::{iter, mem};

use num_bigint::BigInt;

use super::{
    blocks::Block,
    cells::Cells,
    tree::{LEAF_LEVEL, Tree},
};

/// A cell's x and y, modulo 2^64.
pub(crate) type Corner = [u64; 2];

/// The top-left cell of all that have 64-bit coordinates, and the x and y of its block.
pub(super) const FIRST_CELL: Corner = [i64::MIN as u64; 2];
pub(super) const FIRST_BLOCK: i64 = i64::MIN >> 3;

pub(crate) fn wrapped(corner: [&BigInt; 2]) -> Corner {
    corner.map(|at| (at & BigInt::from(u64::MAX)).try_into().unwrap_or(0))
}

/// Eight rows that hold some cells.
pub(crate) struct Strip {
    pub top: u64,
    /// From the left, each 8×8 square that is not empty: its first column, and its bits.
    pub squares: Vec<(u64, u64)>,
}

impl Cells {
    /// The strips as they are stored, which in a tree may start at any cell.
    pub fn strips(&self) -> Box<dyn Iterator<Item = Strip> + '_> {
        match self {
            Self::Tree(tree) => Box::new(tree.strips()),
            Self::Blocks(blocks) => Box::new(blocks.block_rows().map(|row| Strip {
                top: (row[0].y * 8) as u64,
                squares: (row.iter().map(|block| ((block.x * 8) as u64, block.bits))).collect(),
            })),
        }
    }

    /// The blocks in reading order, as if `corner` were the origin. No cell may be above it or to
    /// its left, or 2^64 cells from it.
    pub fn blocks_from(&self, corner: Corner) -> impl Iterator<Item = Block> {
        blocks_from(self.strips(), corner)
    }
}

impl Tree {
    /// Splits a row of nodes into its upper and lower halves, until they are leaves.
    pub(super) fn strips(&self) -> impl Iterator<Item = Strip> {
        let [left, top] = wrapped(self.corner.each_ref());
        let root = Vec::from_iter((self.root != 0).then_some((left, self.root)));
        let mut pending = vec![(self.level(), top, root)];
        iter::from_fn(move || {
            loop {
                let (level, top, row) = pending.pop()?;
                if row.is_empty() {
                    continue;
                } else if level == LEAF_LEVEL {
                    let square = |(x, id)| (x, self.leaves[id as usize]);
                    let squares = row.into_iter().map(square).collect();
                    return Some(Strip { top, squares });
                }
                let (nodes, half) = (self.nodes(level), 1u64.unbounded_shl(level - 1));
                for (west, top) in [(2, top.wrapping_add(half)), (0, top)] {
                    let children = row.iter().flat_map(|&(x, id)| {
                        let children = &nodes[id as usize][west..];
                        [(x, children[0]), (x.wrapping_add(half), children[1])]
                    });
                    let children = children.filter(|&(_, id)| id != 0);
                    pending.push((level - 1, top, children.collect()));
                }
            }
        })
    }
}

/// A square that is not in line with `corner` falls in up to four blocks. The lower two wait for
/// the next strip, which may add to them.
pub(super) fn blocks_from(
    strips: impl Iterator<Item = Strip>,
    [left, top]: Corner,
) -> impl Iterator<Item = Block> {
    // A square may start just before the corner, so its blocks' numbers wrap as its cells' do.
    const LAST: i64 = (u64::MAX >> 3) as i64;
    let mut lower = Vec::<Block>::new();
    strips.map(Some).chain([None]).flat_map(move |strip| {
        let mut upper = mem::take(&mut lower);
        let Some(strip) = strip else { return upper };
        let down = strip.top.wrapping_sub(top) as i64;
        for (x, bits) in strip.squares {
            let parts = Block { x: 0, y: 0, bits }.shifted(x.wrapping_sub(left) as i64, down);
            for (at, Block { x, y, bits }) in parts.into_iter().enumerate() {
                let (row, x, y) = (
                    if at < 2 { &mut upper } else { &mut lower },
                    x & LAST,
                    y & LAST,
                );
                match row.last_mut() {
                    _ if bits == 0 => {}
                    Some(last) if (last.x, last.y) == (x, y) => last.bits |= bits,
                    _ => row.push(Block { x, y, bits }),
                }
            }
        }
        // This sort merges the two ordered runs in one pass.
        upper.sort_by_key(|block: &Block| (block.y, block.x));
        super::Blocks::new(upper).into_vec()
    })
}
