//! Making quadtrees: from the bottom up, from the top down, and from blocks.

use std::{
    hash::{BuildHasher, Hash},
    iter, mem,
};

use hashbrown::{DefaultHashBuilder, HashTable};
use num_bigint::BigInt;

use super::{
    blocks::{Block, Blocks},
    tree::{LEAF_LEVEL, NodeId, Tree},
};

/// A square's row and column among those of its level, and its id.
type Placed = (i64, i64, NodeId);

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
    ids: HashTable<NodeId>,
    hasher: DefaultHashBuilder,
}

impl<T: Copy + Default + Eq + Hash> Distinct<T> {
    fn new() -> Self {
        Self {
            squares: vec![T::default()],
            ids: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    /// Spare capacity would count against the memory limit.
    fn finish(mut self) -> Vec<T> {
        self.squares.shrink_to(1 << 12);
        self.squares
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
            return 0;
        }
        let Self {
            squares,
            ids,
            hasher,
        } = self;
        let entry = ids.entry(
            hasher.hash_one(square),
            |&id| squares[id as usize] == square,
            |&id| hasher.hash_one(squares[id as usize]),
        );
        let id = *entry.or_insert(squares.len() as NodeId).get();
        if id as usize == squares.len() {
            squares.push(square);
        }
        id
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

    /// From the squares of one level, as (y, x, id) in order, those of a higher one that hold them.
    fn ancestors(&mut self, mut squares: Vec<Placed>, from: u32, to: u32) -> Vec<Placed> {
        let parent = |&(y, x, _): &Placed| (y / 2, x / 2);
        for level in from + 1..=to {
            // Two sorted rows merge into each row of parents.
            squares.sort_by_key(parent);
            let node = |family: &[Placed]| {
                let mut children = [0; 4];
                for &(y, x, id) in family {
                    children[(y % 2 * 2 + x % 2) as usize] = id;
                }
                let (y, x) = parent(&family[0]);
                (y, x, self.node(level, children))
            };
            squares = squares
                .chunk_by(|a, b| parent(a) == parent(b))
                .map(node)
                .collect();
        }
        squares
    }

    /// The tree whose root, of that `level`, has its top-left cell at `corner`.
    pub fn finish(mut self, level: u32, root: NodeId, corner: [BigInt; 2]) -> Tree {
        self.levels
            .resize_with((level - LEAF_LEVEL) as usize, Distinct::new);
        Tree {
            leaves: self.leaves.finish(),
            levels: self.levels.into_iter().map(Distinct::finish).collect(),
            root,
            corner,
        }
    }
}

impl Tree {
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
            let mut below = Distinct::new();
            let parents = mem::take(&mut keys).into_iter().skip(1);
            let children = parents.map(|key| split(level, key).map(|key| below.id(key)));
            splits.push(children.collect::<Vec<_>>());
            keys = below.squares;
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

/// The root is centred as in a macrocell file, with (0, 1) at the top-left of its last quarter. So
/// HashLife's trees can be written as they are, and equal cells give equal nodes in every tree.
impl From<&Blocks> for Tree {
    fn from(blocks: &Blocks) -> Self {
        let reach = |block: &Block| block.x.max(!block.x).max(block.y).max(-block.y);
        let reach = blocks.as_slice().iter().map(reach).max().unwrap_or(0);
        let half = (reach.unsigned_abs() + 1).next_power_of_two() as i64;
        let top = LEAF_LEVEL + half.ilog2() + 1;

        // The lowest levels are built a patch at a time, so that no copy of all the blocks is made.
        let strip_levels = half.ilog2().min(3);
        let pieces = blocks
            .block_rows()
            .flat_map(|blocks| [true, false].map(|is_top_row| Piece { blocks, is_top_row }));
        let mut pieces = pieces.peekable();
        let (mut tree, mut squares) = (TreeBuilder::default(), Vec::new());
        while let Some(strip) = pieces.peek().map(|first| first.y() >> strip_levels) {
            let mut strip: Vec<_> =
                iter::from_fn(|| pieces.next_if(|piece| piece.y() >> strip_levels == strip))
                    .collect();
            while let Some(left) = strip
                .iter()
                .filter_map(|piece| Some(piece.blocks.first()?.x))
                .min()
            {
                let right = left | (PATCH_WIDTH - 1);
                let patch = Blocks::new(
                    strip
                        .iter_mut()
                        .flat_map(|piece| piece.take_to(right))
                        .collect(),
                );
                let leaves = patch
                    .as_slice()
                    .iter()
                    .map(|block| (block.y + half, block.x + half, tree.leaf(block.bits)))
                    .collect();
                squares.extend(tree.ancestors(leaves, LEAF_LEVEL, LEAF_LEVEL + strip_levels));
            }
        }
        let root = tree
            .ancestors(squares, LEAF_LEVEL + strip_levels, top)
            .first()
            .map_or(0, |&(_, _, id)| id);
        let left: BigInt = BigInt::from(-half) * 8;
        tree.finish(top, root, [left.clone(), left + 1])
    }
}

/// In blocks; a power of two, so that patches hold whole nodes.
const PATCH_WIDTH: i64 = 1 << 12;

/// Part of a row of blocks whose cells move up by one: its top row, which goes to the row above, or the rest.
struct Piece<'a> {
    blocks: &'a [Block],
    is_top_row: bool,
}

impl<'a> Piece<'a> {
    fn y(&self) -> i64 {
        self.blocks[0].y - i64::from(self.is_top_row)
    }

    /// Removes the blocks up to the column `right`, and returns them moved.
    fn take_to(&mut self, right: i64) -> impl Iterator<Item = Block> + use<'a> {
        let Self { blocks, is_top_row } = *self;
        let (taken, rest) = blocks.split_at(blocks.partition_point(|block| block.x <= right));
        self.blocks = rest;
        taken
            .iter()
            .map(move |&Block { x, y, bits }| match is_top_row {
                true => Block {
                    x,
                    y: y - 1,
                    bits: bits << 56,
                },
                false => Block {
                    x,
                    y,
                    bits: bits >> 8,
                },
            })
    }
}
