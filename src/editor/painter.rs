//! Blocks and quadtrees as pixels.
//!
//! What each node holds is summed up once, and after that the cost of a picture follows its pixels.
//! Zoomed out, a node is drawn in the pixel that holds its corner, so it may be a pixel from its true place.

use std::sync::OnceLock;

use num_bigint::BigInt;

use super::drawing::Layer;
use crate::{
    pattern::{Block, LEAF_LEVEL, NodeId, Square, StateBlock, Tree, ones},
    picture::viewport::shade,
};

/// Pixels this far from a window are counted in big integers.
const NEAR_LEVELS: u32 = 40;

/// Under History, a live cell outweighs this many marks in choosing a pixel's colour.
const MARKS_PER_LIVE_CELL: f32 = 1000.0;

/// What a square of cells holds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    /// The share of the square that is not empty.
    density: f32,
    /// The state that leads, and the share that has been seen to be in it.
    state: u8,
    lead: f32,
}

impl Tally {
    /// Takes in a part of the square, which makes up that `share` of it.
    fn add(&mut self, part: Self, share: f32) {
        if part.density > 0.0 {
            self.density = f32::MIN_POSITIVE.max(self.density + part.density * share);
            let lead = f32::MIN_POSITIVE.max(part.lead * share);
            if part.state == self.state {
                self.lead += lead;
            } else if lead > self.lead {
                (self.state, self.lead) = (part.state, lead);
            }
        }
    }
}

pub(super) struct Painter {
    level: u32,
    has_states: bool,
    has_marks: bool,
    /// For pixels no larger than a leaf: the brightness for each number of cells.
    shades: [u8; 65],
}

/// The cells of a leaf or a block, with their states if there are more than two.
#[derive(Clone, Copy)]
struct Leaf<'a> {
    bits: u64,
    states: Option<&'a Square>,
}

impl Painter {
    pub fn new(level: u32, has_states: bool, has_marks: bool) -> Self {
        let cell = 0.25f32.powi(level.min(LEAF_LEVEL) as i32);
        Self {
            level,
            has_states,
            has_marks,
            shades: std::array::from_fn(|cells| shade(cells as f32 * cell, level)),
        }
    }

    fn value(&self, tally: Tally) -> u8 {
        match self.has_states {
            true => tally.state,
            false => shade(tally.density, self.level),
        }
    }

    /// The cells of `leaf` that are in `mask`, as a share of the whole leaf.
    fn tally(&self, leaf: Leaf, mask: u64) -> Tally {
        let density = (leaf.bits & mask).count_ones() as f32 / 64.0;
        let Some(states) = leaf.states else {
            let (state, lead) = (1, density);
            return Tally {
                density,
                state,
                lead,
            };
        };
        let (mut best, mut rest) = (
            Tally {
                density,
                ..Tally::default()
            },
            leaf.bits & mask,
        );
        while rest != 0 {
            let state = states[rest.trailing_zeros() as usize];
            let same = ones(rest).filter(|&at| states[at as usize] == state);
            let same = same.fold(0u64, |same, at| same | 1 << at);
            let mut lead = same.count_ones() as f32 / 64.0;
            if self.has_marks && state % 2 == 0 {
                lead /= MARKS_PER_LIVE_CELL;
            }
            if lead > best.lead {
                (best.state, best.lead) = (state, lead);
            }
            rest &= !same;
        }
        best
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
                Some(_) if self.has_states => self.tally(leaf, mask).state,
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
                    (x, leaf) => tallies[x as usize].add(self.tally(leaf, u64::MAX), share),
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
        let leaf = |id: usize| match (tree.leaves()[id], squares) {
            (bits, None) => Leaf { bits, states: None },
            (number, Some(squares)) => {
                let states = &squares[number as usize];
                let bits = (0..64).fold(0, |bits, at| bits | u64::from(states[at] != 0) << at);
                Leaf {
                    bits,
                    states: Some(states),
                }
            }
        };
        // Nodes of this level are drawn whole.
        let bottom = self.level.clamp(LEAF_LEVEL, tree.level());
        let values: Vec<_> = match self.level >= LEAF_LEVEL {
            true => {
                let tallies = tallies.get_or_init(|| self.tallies(tree, &leaf));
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
                _ if level == bottom => self.leaf(leaf(id as usize), x, y, layer),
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

    fn tallies<'a>(&self, tree: &Tree, leaf: &dyn Fn(usize) -> Leaf<'a>) -> Vec<Vec<Tally>> {
        let leaves = (0..tree.leaves().len()).map(|id| self.tally(leaf(id), u64::MAX));
        let mut levels = vec![leaves.collect::<Vec<_>>()];
        for level in LEAF_LEVEL + 1..=tree.level() {
            let below = &levels[levels.len() - 1];
            let parent = |children: &[NodeId; 4]| {
                let mut tally = Tally::default();
                children
                    .iter()
                    .for_each(|&id| tally.add(below[id as usize], 0.25));
                tally
            };
            levels.push(tree.nodes(level).iter().map(parent).collect());
        }
        levels
    }
}
