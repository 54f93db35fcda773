//! The node that holds the pattern: padding and trimming it, single cells, its bounds, and windows.

use std::array;

use num_bigint::{BigInt, BigUint, Sign};

use super::quad::{self, Quad};
use crate::{
    base::{
        error::Result,
        geometry::{Bounds, Cell, Extent},
    },
    pattern::{Block, Blocks, LEAF_LEVEL, NodeId, Tree},
    sys::AllocError,
};

/// The level of a leaf, as the root sees it: 16×16 cells, or four blocks.
pub(crate) const LEAF: u32 = 4;

/// A root's grandchildren are leaves at least.
pub(super) const SMALLEST: u32 = LEAF + 2;

/// The distinct squares of every level. Id 0 is the empty one, and no other is empty.
pub(super) trait Quadtree {
    fn children(&self, level: u32, id: NodeId) -> Quad;

    /// The ids of nodes with these children, which are made if need be.
    fn nodes(&mut self, level: u32, children: &[Quad]) -> Result<Vec<NodeId>, AllocError>;

    /// The occupied cells in one quarter of a leaf.
    fn block(&self, leaf: NodeId, quarter: usize) -> u64;

    fn state(&self, leaf: NodeId, at: [usize; 2]) -> u8;

    /// The leaf that has that state at (x, y), and is otherwise the same.
    fn with_state(&mut self, leaf: NodeId, at: [usize; 2], state: u8)
    -> Result<NodeId, AllocError>;
}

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
    pub fn fit(
        &mut self,
        generations: &BigUint,
        tree: &mut dyn Quadtree,
    ) -> Result<(), AllocError> {
        // The side is then at least twice the step, and the next padding adds half a side.
        let level = SMALLEST.max((generations - 1u8).bits() as u32 + 1);
        while self.level < level {
            self.pad(tree)?;
        }
        while self.level > level && self.trim(tree)? {}
        self.pad(tree)?;
        self.pad(tree)
    }

    /// Doubles the side, with empty space all round.
    fn pad(&mut self, tree: &mut dyn Quadtree) -> Result<(), AllocError> {
        let [nw, ne, sw, se] = tree.children(self.level, self.id);
        let quarters = [[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]];
        let quarters = tree.nodes(self.level, &quarters)?;
        self.id = tree.nodes(self.level + 1, quarters.as_chunks().0)?[0];
        self.level += 1;
        Ok(())
    }

    /// Halves the side, unless that would lose a cell.
    fn trim(&mut self, tree: &mut dyn Quadtree) -> Result<bool, AllocError> {
        let children = tree.children(self.level, self.id);
        let quarters = children.map(|id| tree.children(self.level - 1, id));
        let middle = quad::middle(quarters);
        let occupied = |ids: &[NodeId]| ids.iter().filter(|&&id| id != 0).count();
        let fits = occupied(quarters.as_flattened()) == occupied(&middle);
        if fits {
            self.id = tree.nodes(self.level - 1, &[middle])?[0];
            self.level -= 1;
        }
        Ok(fits)
    }

    /// The way down to a cell, if the root covers it.
    fn path(&self, cell: Cell, tree: &dyn Quadtree) -> Option<Path> {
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
            let children = tree.children(level, id);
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

    pub fn state(&self, cell: Cell, tree: &dyn Quadtree) -> u8 {
        self.path(cell, tree)
            .map_or(0, |path| tree.state(path.leaf, path.at))
    }

    pub fn set_state(
        &mut self,
        cell: Cell,
        state: u8,
        tree: &mut dyn Quadtree,
    ) -> Result<(), AllocError> {
        let path = loop {
            match self.path(cell, tree) {
                Some(path) => break path,
                None => self.pad(tree)?,
            }
        };
        let mut id = tree.with_state(path.leaf, path.at, state)?;
        for (level, (mut children, quarter)) in (LEAF + 1..).zip(path.turns.into_iter().rev()) {
            children[quarter] = id;
            id = tree.nodes(level, &[children])?[0];
        }
        self.id = id;
        Ok(())
    }

    pub fn bounds(&self, tree: &dyn Quadtree) -> Option<Bounds> {
        let extent = |leaf| {
            let blocks = (0..4).map(|at| Block {
                x: at % 2,
                y: at / 2,
                bits: tree.block(leaf, at as usize),
            });
            let extents = blocks.filter(|block| block.bits != 0).map(Block::extent);
            extents.reduce(Extent::union).expect("only id 0 is empty")
        };
        let children = |level, id| tree.children(level, id);
        Tree::bounds_of(
            self.id,
            LEAF..=self.level,
            &self.corner(),
            &children,
            &extent,
        )
    }

    /// The cells inside `window`. Only the squares that meet it are visited.
    pub fn cropped(&self, window: Extent, tree: &dyn Quadtree) -> Result<Blocks> {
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
                _ => tree.children(level, square.id),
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
            let bits = tree.block(square.id, square.block.into());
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
