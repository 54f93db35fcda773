//! Live cells as a quadtree whose equal squares are shared.
//!
//! A node of level k is a square of side 2^k. Nodes are stored level by level, so every walk is a
//! loop over the levels, and no depth can overflow the stack.

use std::{hash::Hash, mem};

use hashbrown::HashMap;
use num_bigint::{BigInt, BigUint};

use super::{
    blocks::{Block, Blocks},
    builder::{BlocksBuilder, MAX_BLOCKS, too_many_blocks},
};
use crate::{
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
        const WEST_EAST: [[usize; 2]; 2] = [[0, 2], [1, 3]];
        const NORTH_SOUTH: [[usize; 2]; 2] = [[0, 1], [2, 3]];
        let [x, y] = &self.corner;
        (self.root != 0).then(|| {
            Bounds::between(
                x + self.extreme(WEST_EAST, 0, |leaf| leaf.left),
                y + self.extreme(NORTH_SOUTH, 0, |leaf| leaf.top),
                x + self.extreme(WEST_EAST, 1, |leaf| leaf.right),
                y + self.extreme(NORTH_SOUTH, 1, |leaf| leaf.bottom),
            )
        })
    }

    /// How far from the corner the first (`end` 0) or last (1) live cell lies along one axis.
    ///
    /// Only the distinct nodes on that edge are followed, and each level gives one bit.
    fn extreme(&self, halves: [[usize; 2]; 2], end: usize, edge: fn(Extent) -> i64) -> BigInt {
        let mut offset = BigInt::ZERO;
        let mut on_edge = vec![self.root];
        for level in (LEAF_LEVEL + 1..=self.level()).rev() {
            let nodes = self.nodes(level);
            let live_children = |half: usize| -> Vec<NodeId> {
                let children = on_edge
                    .iter()
                    .flat_map(|&id| halves[half].map(|at| nodes[id as usize][at]));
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
        let leaves = on_edge.iter().map(|&id| {
            Block {
                x: 0,
                y: 0,
                bits: self.leaves[id as usize],
            }
            .extent()
        });
        offset + leaves.reduce(Extent::union).map_or(0, edge)
    }

    /// Every cell, as blocks.
    pub fn to_blocks(&self) -> Result<Blocks> {
        if self.leaf_count() > MAX_BLOCKS as u64 {
            return Err(too_many_blocks());
        }
        match self.bounds() {
            Some(bounds) => self.cropped(bounds.extent().ok_or(Error::CoordinateRange)?),
            None => Ok(Blocks::default()),
        }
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

    /// Builds a tree from the top down. A key stands for a square, and the default key for an empty
    /// one; each distinct key of a level is split once.
    pub fn unfold<K: Copy + Default + Eq + Hash>(
        root: K,
        level: u32,
        corner: [BigInt; 2],
        split: impl Fn(u32, K) -> [K; 4],
        leaf: impl Fn(K) -> u64,
    ) -> Self {
        let mut keys = vec![K::default(), root];
        let mut splits = Vec::new();
        for level in (LEAF_LEVEL + 1..=level).rev() {
            let parents = mem::replace(&mut keys, vec![K::default()]);
            let mut indices = HashMap::new();
            let mut index = |key| match key == K::default() {
                true => 0,
                false => intern(&mut indices, &mut keys, key),
            };
            let children = parents[1..]
                .iter()
                .map(|&key| split(level, key).map(&mut index));
            splits.push(children.collect::<Vec<_>>());
        }
        // Different keys may prove to be the same square, or an empty one.
        let mut tree = TreeBuilder::default();
        let mut ids: Vec<_> = keys.iter().map(|&key| tree.leaf(leaf(key))).collect();
        for level in LEAF_LEVEL + 1..=level {
            let children = splits.pop().into_iter().flatten();
            let nodes =
                children.map(|children| tree.node(level, children.map(|at| ids[at as usize])));
            ids = [0].into_iter().chain(nodes).collect();
        }
        tree.finish(level, ids[1], corner)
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

/// The index of `item` in `items`, which gain it if it is new.
fn intern<T: Copy + Eq + Hash>(
    ids: &mut HashMap<T, NodeId>,
    items: &mut Vec<T>,
    item: T,
) -> NodeId {
    *ids.entry(item).or_insert_with(|| {
        items.push(item);
        (items.len() - 1) as NodeId
    })
}

/// The root is centred as in a macrocell file, with (0, 1) at the top-left of its last quarter. So
/// HashLife's trees can be written as they are, and equal cells give equal nodes in every tree.
impl From<&Blocks> for Tree {
    fn from(blocks: &Blocks) -> Self {
        let mut tree = TreeBuilder::default();
        let blocks = blocks.one_row_up();
        let reach = blocks
            .iter()
            .map(|block| block.x.max(!block.x).max(block.y).max(!block.y))
            .max();
        let half = (reach.unwrap_or(0).unsigned_abs() + 1).next_power_of_two() as i64;
        let mut squares: Vec<_> = blocks
            .into_iter()
            .map(|block| (block.y + half, block.x + half, tree.leaf(block.bits)))
            .collect();
        let top = LEAF_LEVEL + half.ilog2() + 1;
        for level in LEAF_LEVEL + 1..=top {
            // Two sorted rows merge into each row of parents.
            for rows in squares.chunk_by_mut(|a, b| a.0 / 2 == b.0 / 2) {
                rows.sort_by_key(|&(_, x, _)| x);
            }
            let parent = |&(y, x, _): &(i64, i64, NodeId)| (y / 2, x / 2);
            let families = squares.chunk_by(|a, b| parent(a) == parent(b));
            squares = families
                .map(|family| {
                    let mut children = [0; 4];
                    for &(y, x, id) in family {
                        children[(y % 2 * 2 + x % 2) as usize] = id;
                    }
                    let (y, x) = parent(&family[0]);
                    (y, x, tree.node(level, children))
                })
                .collect();
        }
        let root = squares.first().map_or(0, |&(_, _, id)| id);
        let left: BigInt = BigInt::from(-half) * 8;
        tree.finish(top, root, [left.clone(), left + 1])
    }
}

/// Builds a [`Tree`] from the bottom up, sharing equal squares.
#[derive(Debug)]
pub(crate) struct TreeBuilder {
    leaves: Distinct<u64>,
    levels: Vec<Distinct<[NodeId; 4]>>,
}

/// The squares of one level, the empty one first.
#[derive(Debug)]
struct Distinct<T> {
    squares: Vec<T>,
    ids: HashMap<T, NodeId>,
}

impl<T: Copy + Default + Eq + Hash> Distinct<T> {
    fn new() -> Self {
        Self {
            squares: vec![T::default()],
            ids: HashMap::new(),
        }
    }

    fn push(&mut self, square: T) -> NodeId {
        if square == T::default() {
            return 0;
        }
        self.squares.push(square);
        (self.squares.len() - 1) as NodeId
    }

    fn id(&mut self, square: T) -> NodeId {
        if square == T::default() {
            0
        } else {
            intern(&mut self.ids, &mut self.squares, square)
        }
    }
}

impl Default for TreeBuilder {
    fn default() -> Self {
        Self {
            leaves: Distinct::new(),
            levels: Vec::new(),
        }
    }
}

impl TreeBuilder {
    pub fn leaf(&mut self, bits: u64) -> NodeId {
        self.leaves.id(bits)
    }

    /// `children` are ids of the level below: north-west, north-east, south-west, south-east.
    pub fn node(&mut self, level: u32, children: [NodeId; 4]) -> NodeId {
        self.nodes(level).id(children)
    }

    /// As [`leaf`](Self::leaf), without the search for an equal square: a file has done the sharing.
    pub fn unshared_leaf(&mut self, bits: u64) -> NodeId {
        self.leaves.push(bits)
    }

    /// As [`node`](Self::node), without the search for an equal square.
    pub fn unshared_node(&mut self, level: u32, children: [NodeId; 4]) -> NodeId {
        self.nodes(level).push(children)
    }

    fn nodes(&mut self, level: u32) -> &mut Distinct<[NodeId; 4]> {
        let height = (level - LEAF_LEVEL) as usize;
        if self.levels.len() < height {
            self.levels.resize_with(height, Distinct::new);
        }
        &mut self.levels[height - 1]
    }

    /// The tree whose root, of that `level`, has its top-left cell at `corner`.
    pub fn finish(mut self, level: u32, root: NodeId, corner: [BigInt; 2]) -> Tree {
        self.levels
            .resize_with((level - LEAF_LEVEL) as usize, Distinct::new);
        let levels = self.levels.into_iter().map(|level| level.squares).collect();
        Tree {
            leaves: self.leaves.squares,
            levels,
            root,
            corner,
        }
    }
}
