//! Moving, mirroring, reframing and combining quadtrees without expanding them.

use std::{array, cmp::Ordering};

use num_bigint::BigInt;

use super::{
    blocks::{FIRST_COLUMN, mirrored, transposed},
    tree::{LEAF_LEVEL, NodeId, Tree},
};
use crate::base::geometry::Bounds;

/// Two by two nodes of one level, in the order of a node's children.
type Quad = [NodeId; 4];

impl Tree {
    pub fn shifted(mut self, dx: &BigInt, dy: &BigInt) -> Self {
        self.corner[0] += dx;
        self.corner[1] += dy;
        self
    }

    /// (x, y) goes to (-x, y).
    pub fn mirrored(mut self) -> Self {
        self.corner[0] = 1 - (&self.corner[0] + (BigInt::from(1) << self.level()));
        self.rearranged([1, 0, 3, 2], mirrored)
    }

    /// (x, y) goes to (y, x).
    pub fn transposed(mut self) -> Self {
        self.corner.swap(0, 1);
        self.rearranged([0, 2, 1, 3], transposed)
    }

    fn rearranged(mut self, order: [usize; 4], leaf: impl Fn(u64) -> u64) -> Self {
        for bits in &mut self.leaves {
            *bits = leaf(*bits);
        }
        for children in self.levels.iter_mut().flatten() {
            *children = order.map(|at| children[at]);
        }
        self
    }

    /// The cell-by-cell `operation` of two trees. It must take two dead cells to a dead one.
    pub fn combined(&self, other: &Self, operation: fn(u64, u64) -> u64) -> Self {
        let both = [self, other]
            .into_iter()
            .filter_map(Self::bounds)
            .reduce(|a, b| a.union(&b));
        let Some(both) = both else {
            return self.clone();
        };
        let level = LEAF_LEVEL.max(both.width.max(both.height).bits() as u32);
        let corner = [both.x, both.y];
        let [a, b] = [self, other].map(|tree| tree.framed(corner.clone(), level));
        let split = |level, (in_a, in_b): (NodeId, NodeId)| {
            array::from_fn(|at| {
                (
                    a.nodes(level)[in_a as usize][at],
                    b.nodes(level)[in_b as usize][at],
                )
            })
        };
        let leaf = |(in_a, in_b)| operation(a.leaves[in_a as usize], b.leaves[in_b as usize]);
        Self::unfold((a.root, b.root), level, corner, split, leaf)
    }

    /// The cells inside `region`. Only the nodes on its right and bottom edges are cut.
    pub fn within(&self, region: &Bounds) -> Self {
        let Some(live) = self.bounds() else {
            return self.clone();
        };
        let corner = [
            (&live.x).max(&region.x).clone(),
            (&live.y).max(&region.y).clone(),
        ];
        let last = [
            live.right().min(region.right()),
            live.bottom().min(region.bottom()),
        ];
        let size = [0, 1].map(|axis| (&last[axis] - &corner[axis] + 1u8).max(BigInt::ZERO));
        let level = LEAF_LEVEL.max(size[0].bits().max(size[1].bits()) as u32);
        let framed = self.framed(corner.clone(), level);
        // A key is a node, and whether each of the two edges passes through it.
        let split = |level: u32, (id, is_cut): (NodeId, [bool; 2])| {
            array::from_fn(|at| {
                let halves = [at % 2 == 1, at / 2 == 1];
                let side = |axis: usize| match is_cut[axis] {
                    true => halves[axis].cmp(&size[axis].bit(u64::from(level - 1))),
                    false => Ordering::Less,
                };
                match (framed.nodes(level)[id as usize][at], [side(0), side(1)]) {
                    (0, _) | (_, [Ordering::Greater, _] | [_, Ordering::Greater]) => {
                        (0, [false; 2])
                    }
                    (child, sides) => (child, sides.map(Ordering::is_eq)),
                }
            })
        };
        let rest = [0, 1].map(|axis| u32::try_from(&size[axis] % 8u8).unwrap_or(0));
        let leaf = |(id, is_cut): (NodeId, [bool; 2])| {
            let [columns, rows] = [0, 1].map(|axis| if is_cut[axis] { rest[axis] } else { 8 });
            let kept = (FIRST_COLUMN * ((1 << columns) - 1)) & ((1u128 << (8 * rows)) - 1) as u64;
            framed.leaves[id as usize] & kept
        };
        Self::unfold((framed.root, [true; 2]), level, corner, split, leaf)
    }

    /// The square of side 2^`level` whose top-left cell is `corner`, as a tree of its own.
    ///
    /// Any square lies within a quad of nodes of its own level, and its quarters within quads of
    /// their children, all at the same offset: so each distinct quad is worked out once.
    pub fn framed(&self, corner: [BigInt; 2], level: u32) -> Self {
        let offset: [BigInt; 2] = array::from_fn(|axis| &corner[axis] - &self.corner[axis]);
        let [x, y] = &offset;
        // Think of the root as the top-left corner of ever larger squares. At this level, the frame
        // starts in that square or in one just above or left of it.
        let top = level.max(self.level()).max(x.bits().max(y.bits()) as u32);
        let is_negative = |offset| usize::from(offset < &BigInt::ZERO);
        let mut quad = Quad::default();
        quad[is_negative(y) * 2 + is_negative(x)] = self.root;

        let bit = |offset: &BigInt, at: u32| usize::from(offset.bit(at.into()));
        let quarters = |level: u32, quad: Quad| -> [Quad; 4] {
            let children = quad.map(|id| self.children_or_padding(level, id));
            quarters_at(children, [bit(x, level - 1), bit(y, level - 1)])
        };
        let quad = (level + 1..=top)
            .rev()
            .fold(quad, |quad, level| quarters(level, quad)[0]);

        let [right, down] = [x, y].map(|offset| {
            (0..LEAF_LEVEL)
                .map(|at| bit(offset, at) << at)
                .sum::<usize>()
        });
        let leaf = |quad: Quad| {
            let [nw, ne, sw, se] = quad.map(|id| u128::from(self.leaves[id as usize]));
            let [west, east] =
                [sw << 64 | nw, se << 64 | ne].map(|rows| (rows >> (8 * down)) as u64);
            let from_west = FIRST_COLUMN * (0xff >> right);
            west >> right & from_west | east << (8 - right) & !from_west
        };
        Self::unfold(quad, level, corner, quarters, leaf)
    }

    /// Above the root's level, a node is the root with empty space to its right and below.
    fn children_or_padding(&self, level: u32, id: NodeId) -> Quad {
        if level > self.level() {
            [id, 0, 0, 0]
        } else {
            self.nodes(level)[id as usize]
        }
    }
}

/// Of the 4×4 `children` of a quad, the 3×3 from `x`, `y` (each 0 or 1), as four overlapping quads.
pub(crate) fn quarters_at(children: [Quad; 4], [x, y]: [usize; 2]) -> [Quad; 4] {
    let child = |x: usize, y: usize| children[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2];
    array::from_fn(|quarter| {
        array::from_fn(|at| child(x + quarter % 2 + at % 2, y + quarter / 2 + at / 2))
    })
}
