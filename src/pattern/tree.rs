//! Live cells as a quadtree whose equal squares are shared.
//!
//! A node of level k is a square of side 2^k. Nodes are stored level by level, so every walk is a
//! loop over the levels, and no depth can overflow the stack.

use std::ops::RangeInclusive;

use num_bigint::{BigInt, BigUint};

use super::{
    blocks::{Block, Blocks},
    builder::{BlocksBuilder, MAX_BLOCKS, too_many_blocks},
    rows::{FIRST_BLOCK, FIRST_CELL, blocks_from},
};
use crate::base::{
    error::{Error, Result},
    geometry::{Bounds, Extent},
};

/// A leaf is 8×8 cells, laid out as in a [`Block`].
pub(crate) const LEAF_LEVEL: u32 = 3;

/// The deepest tree that is read or grown: its side has about 20,000 digits.
pub(crate) const MAX_LEVEL: u32 = 1 << 16;

/// A node's index within its level. 0, and only 0, is the empty square.
pub(crate) type NodeId = u32;

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub(super) leaves: Vec<u64>,
    /// The children of each node (north-west, north-east, south-west, south-east), from level 4 up.
    pub(super) levels: Vec<Vec<[NodeId; 4]>>,
    pub(super) root: NodeId,
    /// The root's top-left cell, as x and y.
    pub(super) corner: [BigInt; 2],
}

impl Tree {
    /// Each list starts with the empty square, and the last `levels` ends with the root.
    pub fn from_levels(
        leaves: Vec<u64>,
        levels: Vec<Vec<[NodeId; 4]>>,
        corner: [BigInt; 2],
    ) -> Self {
        let root = (levels.last().map_or(leaves.len(), Vec::len) - 1) as NodeId;
        Self {
            leaves,
            levels,
            root,
            corner,
        }
    }

    /// The bytes that its leaves and nodes take.
    pub fn bytes(&self) -> usize {
        let nodes = self.levels.iter().map(|nodes| size_of_val(&nodes[..]));
        size_of_val(&self.leaves[..]) + nodes.sum::<usize>()
    }

    /// The root's level.
    pub fn level(&self) -> u32 {
        LEAF_LEVEL + self.levels.len() as u32
    }

    pub fn root(&self) -> NodeId {
        self.root
    }

    /// The root's top-left cell, as x and y.
    pub fn corner(&self) -> &[BigInt; 2] {
        &self.corner
    }

    /// Every leaf, by id.
    pub fn leaves(&self) -> &[u64] {
        &self.leaves
    }

    /// The children of every node of a level above the leaves, by id.
    pub fn nodes(&self, level: u32) -> &[[NodeId; 4]] {
        &self.levels[(level - LEAF_LEVEL - 1) as usize]
    }

    /// The number of leaves and nodes stored.
    pub fn size(&self) -> usize {
        self.leaves.len() + self.levels.iter().map(Vec::len).sum::<usize>()
    }

    pub fn population(&self) -> BigUint {
        // A square of this level or lower has fewer than 2^64 cells.
        const SMALL_LEVEL: u32 = 31;
        let (low, high) = self
            .levels
            .split_at((self.level().min(SMALL_LEVEL) - LEAF_LEVEL) as usize);
        let leaves = self.leaves.iter().map(|bits| u64::from(bits.count_ones()));
        let small = totals(leaves.collect(), low, |[a, b, c, d]| a + b + c + d);
        let small = small.into_iter().map(BigUint::from).collect();
        totals(small, high, |[a, b, c, d]| a + b + c + d).swap_remove(self.root as usize)
    }

    /// How many live leaves the tree would have if nothing were shared, at most `u64::MAX`.
    pub fn leaf_count(&self) -> u64 {
        let leaves = self.leaves.iter().map(|&bits| u64::from(bits != 0));
        let sum = |counts: [&u64; 4]| counts.into_iter().copied().fold(0, u64::saturating_add);
        totals(leaves.collect(), &self.levels, sum)[self.root as usize]
    }

    pub fn bounds(&self) -> Option<Bounds> {
        Self::bounds_of(
            self.root,
            LEAF_LEVEL..=self.level(),
            &self.corner,
            &|level, id| self.nodes(level)[id as usize],
            &|id| {
                Block {
                    x: 0,
                    y: 0,
                    bits: self.leaves[id as usize],
                }
                .extent()
            },
        )
    }

    /// The bounds of any quadtree, whose `levels` run from its leaves to its `root`.
    pub fn bounds_of(
        root: NodeId,
        levels: RangeInclusive<u32>,
        [x, y]: &[BigInt; 2],
        children: &dyn Fn(u32, NodeId) -> [NodeId; 4],
        leaf_extent: &dyn Fn(NodeId) -> Extent,
    ) -> Option<Bounds> {
        const WEST_EAST: [[usize; 2]; 2] = [[0, 2], [1, 3]];
        const NORTH_SOUTH: [[usize; 2]; 2] = [[0, 1], [2, 3]];
        // How far from the corner the first (`end` 0) or last (1) live cell lies along one axis.
        // Only the distinct nodes on that edge are followed, and each level gives one bit.
        let extreme = |halves: [[usize; 2]; 2], end: usize, edge: fn(Extent) -> i64| {
            let mut offset = BigInt::ZERO;
            let mut on_edge = vec![root];
            for level in (levels.start() + 1..=*levels.end()).rev() {
                let live_children = |half: usize| -> Vec<NodeId> {
                    let children = on_edge
                        .iter()
                        .flat_map(|&id| halves[half].map(|at| children(level, id)[at]));
                    children.filter(|&child| child != 0).collect()
                };
                let outer = live_children(end);
                let half = if outer.is_empty() { 1 - end } else { end };
                on_edge = if half == end {
                    outer
                } else {
                    live_children(half)
                };
                on_edge.sort_unstable();
                on_edge.dedup();
                offset.set_bit(u64::from(level - 1), half == 1);
            }
            let leaves = on_edge.into_iter().map(leaf_extent);
            offset + leaves.reduce(Extent::union).map_or(0, edge)
        };
        (root != 0).then(|| {
            Bounds::between(
                x + extreme(WEST_EAST, 0, |leaf| leaf.left),
                y + extreme(NORTH_SOUTH, 0, |leaf| leaf.top),
                x + extreme(WEST_EAST, 1, |leaf| leaf.right),
                y + extreme(NORTH_SOUTH, 1, |leaf| leaf.bottom),
            )
        })
    }

    /// Every cell, as blocks.
    pub fn to_blocks(&self) -> Result<Blocks> {
        if self.leaf_count() > MAX_BLOCKS as u64 {
            return Err(too_many_blocks());
        }
        if self
            .bounds()
            .is_some_and(|bounds| bounds.extent().is_none())
        {
            return Err(Error::CoordinateRange);
        }
        let mut blocks = BlocksBuilder::default();
        for Block { x, y, bits } in blocks_from(self.strips(), FIRST_CELL) {
            let (x, y) = (x + FIRST_BLOCK, y + FIRST_BLOCK);
            blocks.add_block(Block { x, y, bits })?;
        }
        Ok(blocks.finish())
    }

    /// The cells inside `window`, at a cost that follows their number.
    pub fn cropped(&self, window: Extent) -> Result<Blocks> {
        let mut blocks = BlocksBuilder::default();
        // In blocks from here on. Framing the window also lines the leaves up with the blocks.
        let (left, top, right, bottom) = (
            window.left >> 3,
            window.top >> 3,
            window.right >> 3,
            window.bottom >> 3,
        );
        let span = (right - left).max(bottom - top).max(1);
        let level = LEAF_LEVEL + span.ilog2() + 1;
        let framed = self.framed([BigInt::from(left) * 8, BigInt::from(top) * 8], level);
        let mut pending = vec![(level, framed.root, left, top)];
        while let Some((level, id, x, y)) = pending.pop() {
            if id == 0 || x > right || y > bottom {
                continue;
            }
            if level == LEAF_LEVEL {
                blocks.add_block(
                    Block {
                        x,
                        y,
                        bits: framed.leaves[id as usize],
                    }
                    .cropped(window),
                )?;
            } else {
                let half = 1 << (level - 1 - LEAF_LEVEL);
                let children = framed.nodes(level)[id as usize].into_iter().zip(0..);
                pending.extend(
                    children.map(|(id, at)| (level - 1, id, x + at % 2 * half, y + at / 2 * half)),
                );
            }
        }
        Ok(blocks.finish())
    }
}

/// Adds the values of the leaves up through `levels`, and returns those of the last.
fn totals<T>(leaves: Vec<T>, levels: &[Vec<[NodeId; 4]>], sum: impl Fn([&T; 4]) -> T) -> Vec<T> {
    levels.iter().fold(leaves, |below, nodes| {
        nodes
            .iter()
            .map(|children| sum(children.map(|id| &below[id as usize])))
            .collect()
    })
}
