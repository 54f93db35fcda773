//! Blocks and quadtrees as pixels.
//!
//! What each node holds is summed up once, and after that the cost of a picture follows its pixels.
//! Zoomed out, a node is drawn in the pixel that holds its corner, so it may be a pixel from its true place.

use std::sync::OnceLock;

use num_bigint::BigInt;

use super::drawing::Layer;
use crate::{
    pattern::{
        Block, LEAF_LEVEL, NodeId, Square, StateBlock, Tree,
        tally::{Leaf, Tally},
    },
    picture::viewport::shade,
};

/// Pixels this far from a window are counted in big integers.
const NEAR_LEVELS: u32 = 40;

pub(super) struct Painter {
    level: u32,
    has_states: bool,
    has_marks: bool,
    /// For pixels no larger than a leaf: the brightness for each number of cells.
    shades: [u8; 65],
}

impl Painter {
    pub fn new(level: u32, has_states: bool, has_marks: bool) -> Self {
        let cell = 0.25f32.powi(level.min(LEAF_LEVEL) as i32);
        Self {
            level,
            has_states,
            has_marks,
            shades: std::array::from_fn(|cells| shade(cells as f32 * cell, level as f32)),
        }
    }

    fn value(&self, tally: Tally) -> u8 {
        match self.has_states {
            true => tally.state,
            false => shade(tally.density, self.level as f32),
        }
    }

    /// Draws a leaf that covers one pixel or more, from that one on.
    fn leaf(&self, leaf: Leaf, x: i64, y: i64, layer: &mut Layer) {
        let side = 1u32 << self.level;
        // The cells of the leaf's top-left pixel: so many of each of so many rows.
        let first = (0..side).fold(0u64, |mask, row| mask | ((1 << side) - 1) << (8 * row));
        let mut rest = leaf.bits;
        while rest != 0 {
            let at = rest.trailing_zeros();
            let (right, down) = ((at % 8) >> self.level, (at / 8) >> self.level);
            let mask = first << ((8 * down + right) << self.level);
            let value = match leaf.states {
                Some(states) if self.has_states && self.level == 0 => states[at as usize],
                Some(_) if self.has_states => leaf.tally(mask, self.has_marks).state,
                _ => self.shades[(rest & mask).count_ones() as usize],
            };
            layer.set(x + i64::from(right), y + i64::from(down), value);
            rest &= !mask;
        }
    }

    /// `corner` is the layer's first pixel. With more than two states, `states` has those of each block.
    pub fn blocks(
        &self,
        blocks: &[Block],
        states: &[StateBlock],
        corner: [i64; 2],
        layer: &mut Layer,
    ) {
        let pixel =
            |block: i64, axis: usize| ((block * 8) >> self.level).saturating_sub(corner[axis]);
        let side = 8i64 >> self.level.min(LEAF_LEVEL);
        let first = blocks.partition_point(|block| pixel(block.y, 1) <= -side);
        let end = blocks.partition_point(|block| pixel(block.y, 1) < layer.height as i64);
        let mut states = states.iter().skip(first);
        let mut tallies = vec![Tally::default(); layer.width];
        let share = 0.25f32.powi(self.level.saturating_sub(LEAF_LEVEL) as i32);
        for row in blocks[first..end].chunk_by(|a, b| pixel(a.y, 1) == pixel(b.y, 1)) {
            let y = pixel(row[0].y, 1);
            for &Block { x, bits, .. } in row {
                let states = states.next().map(|block| &block.states);
                match (pixel(x, 0), Leaf { bits, states }) {
                    (x, _) if !layer.meets(x, y, side) => {}
                    (x, leaf) if self.level <= LEAF_LEVEL => self.leaf(leaf, x, y, layer),
                    (x, leaf) => {
                        tallies[x as usize].add(leaf.tally(u64::MAX, self.has_marks), share)
                    }
                }
            }
            for (x, tally) in (0..).zip(&mut tallies).filter(|(_, it)| it.density > 0.0) {
                layer.set(x, y, self.value(std::mem::take(tally)));
            }
        }
    }

    /// If there are `squares`, the tree's leaves are their numbers.
    pub fn tree(
        &self,
        tree: &Tree,
        squares: Option<&[Square]>,
        corner: &[BigInt; 2],
        tallies: &OnceLock<Vec<Vec<Tally>>>,
        layer: &mut Layer,
    ) {
        // Nodes of this level are drawn whole.
        let bottom = self.level.clamp(LEAF_LEVEL, tree.level());
        let values: Vec<_> = match self.level >= LEAF_LEVEL {
            true => {
                let tallies = tallies
                    .get_or_init(|| Tally::of_nodes(tree, squares, tree.level(), self.has_marks));
                let nodes = tallies[(bottom - LEAF_LEVEL) as usize].iter();
                nodes.map(|&tally| self.value(tally)).collect()
            }
            false => Vec::new(),
        };
        let mut pending = self.near_nodes(tree, corner, layer);
        while let Some((level, id, x, y)) = pending.pop() {
            let side = 1 << level.saturating_sub(self.level);
            if id == 0 || !layer.meets(x, y, side) {
                continue;
            }
            match values.get(id as usize) {
                Some(&value) if level == bottom => layer.set(x, y, value),
                _ if level == bottom => {
                    self.leaf(Leaf::of(tree, squares, id as usize), x, y, layer)
                }
                _ => {
                    let children = tree.nodes(level)[id as usize].into_iter().zip(0..);
                    let half = side / 2;
                    pending.extend(
                        children
                            .map(|(id, at)| (level - 1, id, x + at % 2 * half, y + at / 2 * half)),
                    );
                }
            }
        }
    }

    /// The level, id and first pixel of each node in sight, at a level low enough for small integers.
    fn near_nodes(
        &self,
        tree: &Tree,
        corner: &[BigInt; 2],
        layer: &Layer,
    ) -> Vec<(u32, NodeId, i64, i64)> {
        let root = [0, 1].map(|axis| (&tree.corner()[axis] >> self.level) - &corner[axis]);
        let (mut nodes, mut level) = (vec![(tree.root(), root)], tree.level());
        while level > self.level + NEAR_LEVELS {
            let half = BigInt::from(1) << (level - 1 - self.level);
            let meets = |start: &BigInt, pixels: usize| {
                *start < pixels.into() && start + &half > BigInt::ZERO
            };
            let children = nodes.iter().flat_map(|(id, [x, y])| {
                let children = tree.nodes(level)[*id as usize].into_iter().zip(0u8..);
                children.map(|(id, at)| {
                    (
                        id,
                        [x.clone() + &half * (at % 2), y.clone() + &half * (at / 2)],
                    )
                })
            });
            nodes = children
                .filter(|(id, [x, y])| *id != 0 && meets(x, layer.width) && meets(y, layer.height))
                .collect();
            level -= 1;
        }
        let small = |(id, [x, y]): (_, [BigInt; 2])| {
            Some((level, id, x.try_into().ok()?, y.try_into().ok()?))
        };
        nodes.into_iter().filter_map(small).collect()
    }
}
