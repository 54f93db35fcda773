//! Questions about the pattern, answered from the store without a copy of its tree.

use std::array;

use num_bigint::{BigInt, BigUint};

use super::{
    id_set::IdSet,
    leaf::{self, Leaf},
    root::Root,
    store::{LOWEST, Store},
    table::Id,
};
use crate::{
    error::Result,
    geometry::{Bounds, Extent},
    pattern::{Block, Blocks, LEAF_LEVEL, Tree, TreeBuilder},
};

/// The distinct squares of a pattern, from its leaves up.
struct Squares<'a> {
    store: &'a Store,
    levels: Vec<IdSet>,
}

impl<'a> Squares<'a> {
    fn of(root: &Root, store: &'a Store) -> Self {
        let mut levels = vec![IdSet::new(store.len(root.level), 1, |set| set.add(root.id))];
        for level in (LOWEST..=root.level).rev() {
            let (above, table) = (&levels[levels.len() - 1], store.level(level));
            levels.push(IdSet::new(store.len(level - 1), 4 * above.len(), |set| {
                above
                    .ids()
                    .for_each(|id| table.children(id).into_iter().for_each(|id| set.add(id)));
            }));
        }
        levels.reverse();
        Self { store, levels }
    }

    fn at(&self, level: u32) -> &IdSet {
        &self.levels[(level - leaf::LEVEL) as usize]
    }

    fn leaves(&self) -> impl Iterator<Item = Leaf> {
        self.levels[0]
            .ids()
            .map(|id| self.store.leaves.entries[id as usize])
    }

    /// The values of the nodes of a level, in order, from those of the level `below`.
    fn parents<T>(&self, level: u32, below: &[T], mut value: impl FnMut([&T; 4]) -> T) -> Vec<T> {
        let (table, children) = (self.store.level(level), self.at(level - 1));
        let mut values = Vec::with_capacity(self.at(level).len());
        self.at(level).ids().for_each(|id| {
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
        let mut leaves = Vec::with_capacity(self.levels[0].len());
        leaves.extend(self.leaves().map(count));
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
            &|id| store.leaves.entries[id as usize].extent(),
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
            let bits = store.leaves.entries[square.id as usize].block(square.block.into());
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

    /// The whole pattern.
    pub fn export(&self, store: &Store) -> Tree {
        let (squares, mut tree) = (Squares::of(self, store), TreeBuilder::default());
        let leaves = squares.leaves().map(|leaf| {
            let blocks = array::from_fn(|at| tree.leaf(leaf.block(at)));
            tree.unshared_node(leaf::LEVEL, blocks)
        });
        let mut ids: Vec<_> = leaves.collect();
        for level in LOWEST..=self.level {
            ids = squares.parents(level, &ids, |children| {
                tree.unshared_node(level, children.map(|&id| id))
            });
        }
        tree.finish(self.level, ids[ids.len() - 1], self.corner())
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
