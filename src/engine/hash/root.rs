//! The node that holds the pattern: padding and trimming it, single cells, its bounds, and windows.

use std::array;

use num_bigint::{BigInt, BigUint, Sign};

use super::{
    quad::{self, Quad},
    store::{Store, leaf},
};
use crate::{
    base::{
        error::Result,
        geometry::{Bounds, Cell, Extent},
    },
    pattern::{Block, Blocks, LEAF_LEVEL, NodeId, Tree},
    sys::AllocError,
};

/// The level of a leaf, as the root sees it: 16×16 cells, or four blocks.
pub(crate) const LEAF: u32 = leaf::LEVEL;

/// A root's grandchildren are leaves at least.
pub(super) const SMALLEST: u32 = LEAF + 2;

/// A square of a quadtree, placed on the plane.
#[derive(Clone, Debug)]
pub(crate) struct Root {
    pub id: NodeId,
    pub level: u32,
    /// The top-left cell of the south-east quarter. It never moves.
    pub centre: [BigInt; 2],
}

pub(super) fn half_side(level: u32) -> BigInt {
    BigInt::from(1) << (level - 1)
}

impl Root {
    /// The top-left cell.
    pub fn corner(&self) -> [BigInt; 2] {
        self.centre.each_ref().map(|at| at - half_side(self.level))
    }

    /// Pads or trims, until nothing can leave the middle half within that many generations.
    pub fn fit(&mut self, generations: &BigUint, store: &mut Store) -> Result<(), AllocError> {
        // The side is then at least twice the step, and the next padding adds half a side.
        let level = SMALLEST.max((generations - 1u8).bits() as u32 + 1);
        while self.level < level {
            self.pad(store)?;
        }
        while self.level > level && self.trim(store)? {}
        self.pad(store)?;
        self.pad(store)
    }

    /// Doubles the side, with empty space all round.
    fn pad(&mut self, store: &mut Store) -> Result<(), AllocError> {
        let [nw, ne, sw, se] = store.children(self.level, self.id);
        let quarters = [[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]];
        let quarters = store.intern_nodes(self.level, &quarters)?;
        self.id = store.intern_nodes(self.level + 1, quarters.as_chunks().0)?[0];
        self.level += 1;
        Ok(())
    }

    /// Halves the side, unless that would lose a cell.
    fn trim(&mut self, store: &mut Store) -> Result<bool, AllocError> {
        let children = store.children(self.level, self.id);
        let quarters = children.map(|id| store.children(self.level - 1, id));
        let middle = quad::middle(quarters);
        let occupied = |ids: &[NodeId]| ids.iter().filter(|&&id| id != 0).count();
        let fits = occupied(quarters.as_flattened()) == occupied(&middle);
        if fits {
            self.id = store.intern_nodes(self.level - 1, &[middle])?[0];
            self.level -= 1;
        }
        Ok(fits)
    }

    /// The way down to a cell, if the root covers it.
    fn path(&self, cell: Cell, store: &Store) -> Option<Path> {
        let [x, y] = [(cell.x, &self.centre[0]), (cell.y, &self.centre[1])]
            .map(|(at, centre)| at - centre + half_side(self.level));
        if [&x, &y]
            .iter()
            .any(|offset| offset.sign() == Sign::Minus || offset.bits() > self.level.into())
        {
            return None;
        }
        let bit = |offset: &BigInt, at: u32| usize::from(offset.bit(at.into()));
        let mut id = self.id;
        let turns = (LEAF + 1..=self.level).rev().map(|level| {
            let children = store.children(level, id);
            let quarter = 2 * bit(&y, level - 1) + bit(&x, level - 1);
            id = children[quarter];
            (children, quarter)
        });
        Some(Path {
            turns: turns.collect(),
            leaf: id,
            at: [&x, &y].map(|offset| (0..LEAF).map(|at| bit(offset, at) << at).sum()),
        })
    }

    pub fn state(&self, cell: Cell, store: &Store) -> u8 {
        self.path(cell, store)
            .map_or(0, |path| store.state(path.leaf, path.at))
    }

    pub fn set_state(
        &mut self,
        cell: Cell,
        state: u8,
        store: &mut Store,
    ) -> Result<(), AllocError> {
        let path = loop {
            match self.path(cell, store) {
                Some(path) => break path,
                None => self.pad(store)?,
            }
        };
        let mut id = store.with_state(path.leaf, path.at, state)?;
        for (level, (mut children, quarter)) in (LEAF + 1..).zip(path.turns.into_iter().rev()) {
            children[quarter] = id;
            id = store.intern_nodes(level, &[children])?[0];
        }
        self.id = id;
        Ok(())
    }

    pub fn bounds(&self, store: &Store) -> Option<Bounds> {
        let extent = |leaf| {
            let blocks = (0..4).map(|at| Block {
                x: at % 2,
                y: at / 2,
                bits: store.block(leaf, at as usize),
            });
            let extents = blocks.filter(|block| block.bits != 0).map(Block::extent);
            extents.reduce(Extent::union).expect("only id 0 is empty")
        };
        let children = |level, id| store.children(level, id);
        Tree::bounds_of(
            self.id,
            LEAF..=self.level,
            &self.corner(),
            &children,
            &extent,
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
                LEAF => [square.id; 4],
                _ => store.children(level, square.id),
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
            let bits = store.block(square.id, square.block.into());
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
}

struct Path {
    /// From the root down: each node's children, and which of them holds the cell.
    turns: Vec<(Quad, usize)>,
    leaf: NodeId,
    /// The cell's x and y in the leaf.
    at: [usize; 2],
}

/// The part of a square that is inside a window.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Cropped {
    id: NodeId,
    /// Below the leaves, `id` is a leaf's and this is which of its blocks is meant.
    block: u8,
    /// Whether the window's left, top, right and bottom edges pass through the square.
    is_cut: [bool; 4],
}

impl Cropped {
    /// `halves` says which half of this square each edge would pass through.
    fn quarter(self, quarter: usize, id: NodeId, halves: [usize; 4], level: u32) -> Self {
        let half = |side: usize| quarter >> (side % 2) & 1;
        let is_outside =
            |side: usize| self.is_cut[side] && half(side) != halves[side] && half(side) == side / 2;
        if id == 0 || (0..4).any(is_outside) {
            return Self::default();
        }
        Self {
            id,
            block: if level == LEAF { quarter as u8 } else { 0 },
            is_cut: array::from_fn(|side| self.is_cut[side] && half(side) == halves[side]),
        }
    }
}
