//! Questions about the pattern, answered from the store without a copy of its tree.

use std::array;

use num_bigint::{BigInt, BigUint};

use super::{
    root::Root,
    store::{
        Store,
        collect::Marks,
        leaf::{self, Leaf},
        node::LOWEST,
        table::Id,
    },
};
use crate::{
    base::{
        error::Result,
        geometry::{Bounds, Extent},
    },
    pattern::{Block, Blocks, LEAF_LEVEL, Tree},
};

/// The most bytes that a snapshot takes for each square, while it is made.
pub(super) const SNAPSHOT_A_LEAF: usize = 52;
const SNAPSHOT_A_NODE: usize = 24;

/// The distinct squares of a pattern.
struct Squares<'a> {
    store: &'a Store,
    marks: Marks,
}

impl<'a> Squares<'a> {
    fn of(root: &Root, store: &'a Store) -> Self {
        Self {
            store,
            marks: Marks::new(store, &mut [(root.level, root.id)], false),
        }
    }

    /// The values of the nodes of a level, in order, from those of the level `below`.
    fn parents<T>(&self, level: u32, below: &[T], mut value: impl FnMut([&T; 4]) -> T) -> Vec<T> {
        let (table, children) = (self.store.level(level), self.marks.at(level - 1));
        let mut values = Vec::with_capacity(self.marks.at(level).len());
        self.marks.at(level).ids().for_each(|id| {
            values.push(value(
                table
                    .children(id)
                    .map(|id| &below[children.index(id) as usize]),
            ));
        });
        values
    }

    /// The sum of `count` over the leaves of each node of level `top`, at most `u64::MAX`.
    fn totals(&self, top: u32, count: fn(Leaf) -> u64) -> Vec<u64> {
        let sum = |counts: [&u64; 4]| counts.into_iter().copied().fold(0, u64::saturating_add);
        let ids = self.marks.at(leaf::LEVEL);
        let mut leaves = Vec::with_capacity(ids.len());
        ids.ids()
            .for_each(|id| leaves.push(count(self.store.leaf(id))));
        (LOWEST..=top).fold(leaves, |below, level| self.parents(level, &below, sum))
    }
}

impl Root {
    pub fn population(&self, store: &Store) -> BigUint {
        // A square of this level or lower has fewer than 2^64 cells.
        let small = self.level.min(31);
        let squares = Squares::of(self, store);
        let counts = squares.totals(small, |leaf| leaf.population());
        let counts = counts.into_iter().map(BigUint::from).collect();
        let mut counts = (small + 1..=self.level).fold(counts, |below: Vec<_>, level| {
            squares.parents(level, &below, |[a, b, c, d]| a + b + c + d)
        });
        counts.pop().unwrap_or_default()
    }

    /// How many 8×8 blocks the cells fill, at most `u64::MAX`.
    pub fn block_count(&self, store: &Store) -> u64 {
        let blocks = |leaf: Leaf| (0..4).map(|at| u64::from(leaf.block(at) != 0)).sum();
        Squares::of(self, store)
            .totals(self.level, blocks)
            .pop()
            .unwrap_or(0)
    }

    pub fn bounds(&self, store: &Store) -> Option<Bounds> {
        Tree::bounds_of(
            self.id,
            leaf::LEVEL..=self.level,
            &self.corner(),
            &|level, id| store.level(level).children(id),
            &|id| store.leaf(id).extent(),
        )
    }

    /// The cells inside `window`. Only the squares that meet it are visited.
    pub fn cropped(&self, window: Extent, store: &Store) -> Result<Blocks> {
        let corner @ [x, y] = &self.corner();
        let last: BigInt = (BigInt::from(1) << self.level) - 1;
        let edges = [
            window.left - x,
            window.top - y,
            window.right - x,
            window.bottom - y,
        ];
        if edges[..2].iter().any(|first| *first > last)
            || edges[2..].iter().any(|end| *end < BigInt::ZERO)
        {
            return Ok(Blocks::default());
        }
        let edges = edges.map(|edge| edge.clamp(BigInt::ZERO, last.clone()));
        let split = |level: u32, square: Cropped| {
            let halves = edges
                .each_ref()
                .map(|edge| usize::from(edge.bit((level - 1).into())));
            let children = match level {
                leaf::LEVEL => [square.id; 4],
                _ => store.level(level).children(square.id),
            };
            array::from_fn(|quarter| square.quarter(quarter, children[quarter], halves, level))
        };
        let block = |square: Cropped| {
            let [left, top, right, bottom] = array::from_fn(|side| match square.is_cut[side] {
                true => (0..LEAF_LEVEL)
                    .map(|at| i64::from(edges[side].bit(at.into())) << at)
                    .sum(),
                false => [0, 0, 7, 7][side],
            });
            let bits = store.leaf(square.id).block(square.block.into());
            Block { x: 0, y: 0, bits }
                .cropped(Extent {
                    left,
                    top,
                    right,
                    bottom,
                })
                .bits
        };
        let root = Cropped {
            id: self.id,
            block: 0,
            is_cut: [true; 4],
        };
        Tree::unfold(root, self.level, corner.clone(), split, block).cropped(window)
    }

    /// The most that [`export`](Self::export) or any question takes for the pattern at `id` of `level`.
    pub fn snapshot_bytes(store: &Store, level: u32, id: Id) -> usize {
        let (leaves, nodes) = Marks::new(store, &mut [(level, id)], false).counts();
        leaves * SNAPSHOT_A_LEAF + nodes * SNAPSHOT_A_NODE
    }

    /// The whole pattern. Its squares are numbered as they are met from the root, so equal patterns
    /// give equal trees, whichever thread made each square.
    pub fn export(&self, store: &Store) -> Tree {
        let squares = Squares::of(self, store);
        let mut levels = Vec::with_capacity((self.level - LEAF_LEVEL) as usize);
        let mut met = vec![0, self.id];
        met.dedup();
        for level in (LOWEST..=self.level).rev() {
            let (table, below) = (store.level(level), squares.marks.at(level - 1));
            let mut numbering = Numbering::new(below.len());
            let mut number = |id| numbering.number(below.index(id) as usize, id);
            levels.push(
                met.iter()
                    .map(|&id| table.children(id).map(&mut number))
                    .collect(),
            );
            met = numbering.met;
        }
        // Sorting finds the distinct blocks in less memory than a hash table would.
        let blocks_of = |&id: &Id| [0, 1, 2, 3].map(|at| store.leaf(id).block(at));
        let mut blocks = met
            .iter()
            .map(blocks_of)
            .collect::<Vec<_>>()
            .into_flattened();
        blocks.sort_unstable();
        blocks.dedup();
        blocks.shrink_to_fit();
        let number = |bits| blocks.partition_point(|&other| other < bits) as Id;
        levels.push(met.iter().map(|id| blocks_of(id).map(number)).collect());
        levels.reverse();
        Tree::from_levels(blocks, levels, self.corner())
    }
}

/// Numbers squares in the order that they are met, from the empty one on.
struct Numbering {
    /// By rank.
    numbers: Vec<Id>,
    met: Vec<Id>,
}

impl Numbering {
    fn new(count: usize) -> Self {
        let mut met = Vec::with_capacity(count);
        met.push(0);
        Self {
            numbers: vec![0; count],
            met,
        }
    }

    fn number(&mut self, rank: usize, id: Id) -> Id {
        if id != 0 && self.numbers[rank] == 0 {
            self.numbers[rank] = self.met.len() as Id;
            self.met.push(id);
        }
        self.numbers[rank]
    }
}

/// The part of a square that is inside a window.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Cropped {
    id: Id,
    /// Below the leaves, `id` is a leaf's and this is which of its blocks is meant.
    block: u8,
    /// Whether the window's left, top, right and bottom edges pass through the square.
    is_cut: [bool; 4],
}

impl Cropped {
    /// `halves` says which half of this square each edge would pass through.
    fn quarter(self, quarter: usize, id: Id, halves: [usize; 4], level: u32) -> Self {
        let half = |side: usize| quarter >> (side % 2) & 1;
        let is_outside =
            |side: usize| self.is_cut[side] && half(side) != halves[side] && half(side) == side / 2;
        if id == 0 || (0..4).any(is_outside) {
            return Self::default();
        }
        Self {
            id,
            block: if level == leaf::LEVEL {
                quarter as u8
            } else {
                0
            },
            is_cut: array::from_fn(|side| self.is_cut[side] && half(side) == halves[side]),
        }
    }
}
