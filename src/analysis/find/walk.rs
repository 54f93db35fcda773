//! The matches in a quadtree, as a quadtree of their own.

use std::{cmp::Reverse, collections::BinaryHeap, iter};

use hashbrown::HashMap;
use num_bigint::{BigInt, BigUint};

use super::variants::{Bitmap, Variants};
use crate::{
    analysis::budget::{OrHalt, Runner},
    pattern::{LEAF_LEVEL, NodeId, Tree, quarters_at},
};

/// The smallest squares that are searched cell by cell.
const LEAST_LEVEL: u32 = 5;
/// About the memory that a quad takes while its level is worked out.
const BYTES_PER_QUAD: usize = 96;

/// A square, and those to its east, south and south-east.
type Quad = [NodeId; 4];

/// The frames that start in one square.
#[derive(Debug)]
struct Node {
    count: BigUint,
    /// The y and x of the first, from the square's corner.
    first: [BigUint; 2],
    contents: Contents,
}

#[derive(Debug)]
enum Contents {
    /// The y, x and variant of each, in order.
    Frames(Vec<[usize; 3]>),
    /// The quarters that have any, and their level.
    Quarters([Option<usize>; 4], u32),
}

#[derive(Debug)]
pub(super) struct MatchTree {
    nodes: Vec<Node>,
    root: Option<usize>,
    /// The y and x of a match whose frame starts at the root's corner.
    corner: [BigInt; 2],
}

impl MatchTree {
    pub fn of(tree: &Tree, variants: &Variants, runner: &Runner) -> OrHalt<Self> {
        let base = variants.side.next_power_of_two().ilog2().max(LEAST_LEVEL);
        let padded = (tree.level() < base).then(|| tree.framed(tree.corner().clone(), base));
        let tree = padded.as_ref().unwrap_or(tree);

        // A frame may start just above the root or to its left, so the root is the last of four squares.
        let root = tree.root();
        let mut quads = vec![
            [0, 0, 0, root],
            [0, 0, root, 0],
            [0, root, 0, 0],
            [root, 0, 0, 0],
        ];
        let (mut splits, mut held) = (vec![vec![[0, 1, 2, 3]]], 0);
        for level in (base + 1..=tree.level()).rev() {
            let (mut ids, mut below) = (HashMap::<Quad, u32>::new(), Vec::new());
            let mut split = Vec::with_capacity(quads.len());
            for chunk in quads.chunks(1 << 12) {
                runner.check()?;
                runner.has_room_for(held + (quads.len() + below.len()) * BYTES_PER_QUAD)?;
                for quad in chunk {
                    let children = quad.map(|id| tree.nodes(level)[id as usize]);
                    split.push(quarters_at(children, [0, 0]).map(|quarter| {
                        *ids.entry(quarter).or_insert_with(|| {
                            below.push(quarter);
                            below.len() as u32 - 1
                        })
                    }));
                }
            }
            held += size_of_val(&split[..]);
            splits.push(split);
            quads = below;
        }

        let runner = runner.reserving(held + size_of_val(&quads[..]))?;
        let mut nodes = Vec::new();
        let mut ids = search_squares(tree, base, &quads, variants, &mut nodes, &runner)?;
        for (level, split) in (base..).zip(splits.into_iter().rev()) {
            runner.check()?;
            runner.has_room_for(nodes.len() * (2 * size_of::<Node>() + level as usize / 2))?;
            let join = |quarters: [u32; 4]| {
                let node = Node::join(quarters.map(|at| ids[at as usize]), level, &nodes)?;
                nodes.push(node);
                Some(nodes.len() - 1)
            };
            ids = split.into_iter().map(join).collect();
        }
        let [x, y] = tree.corner();
        Ok(Self {
            nodes,
            root: ids[0],
            corner: [y, x].map(|at| at + 1 - (BigInt::from(1) << tree.level())),
        })
    }

    pub fn count(&self) -> BigUint {
        (self.root).map_or(BigUint::ZERO, |root| self.nodes[root].count.clone())
    }

    /// The x and y of each match, with its variant, by y, then x.
    pub fn in_order(&self) -> impl Iterator<Item = ([BigInt; 2], usize)> {
        // A square waits under the place of its next frame, with its corner and that frame's index.
        let waiting = |id: usize, corner: [BigInt; 2]| {
            let first = &self.nodes[id].first;
            let place = [0, 1].map(|axis| &corner[axis] + BigInt::from(first[axis].clone()));
            Reverse((place, id, corner, 0))
        };
        let root = self.root.map(|root| waiting(root, self.corner.clone()));
        let mut heap = BinaryHeap::from_iter(root);
        iter::from_fn(move || {
            loop {
                let Reverse(([y, x], id, corner, index)) = heap.pop()?;
                match &self.nodes[id].contents {
                    Contents::Frames(frames) => {
                        if let Some([down, right, _]) = frames.get(index + 1) {
                            let place = [&corner[0] + down, &corner[1] + right];
                            heap.push(Reverse((place, id, corner, index + 1)));
                        }
                        return Some(([x, y], frames[index][2]));
                    }
                    Contents::Quarters(quarters, level) => {
                        for (at, id) in present(*quarters) {
                            let [down, right] = offset(at, *level).map(BigInt::from);
                            heap.push(waiting(id, [&corner[0] + down, &corner[1] + right]));
                        }
                    }
                }
            }
        })
    }
}

impl Node {
    /// The square of these quarters, which are of that level, if any of them has a match.
    fn join(quarters: [Option<usize>; 4], level: u32, nodes: &[Self]) -> Option<Self> {
        let firsts = present(quarters).map(|(at, id)| {
            let ([down, right], [y, x]) = (offset(at, level), &nodes[id].first);
            [down + y, right + x]
        });
        Some(Self {
            first: firsts.min()?,
            count: present(quarters).map(|(_, id)| &nodes[id].count).sum(),
            contents: Contents::Quarters(quarters, level),
        })
    }
}

fn present(quarters: [Option<usize>; 4]) -> impl Iterator<Item = (usize, usize)> {
    (0..4).filter_map(move |at| Some((at, quarters[at]?)))
}

/// The y and x of a quarter of that level, within its square.
fn offset(quarter: usize, level: u32) -> [BigUint; 2] {
    [quarter / 2, quarter % 2].map(|half| BigUint::from(half) << level)
}

/// Adds a node for each of the quads, of that level, that has a match. Returns where they went.
fn search_squares(
    tree: &Tree,
    level: u32,
    quads: &[Quad],
    variants: &Variants,
    nodes: &mut Vec<Node>,
    runner: &Runner,
) -> OrHalt<Vec<Option<usize>>> {
    let side = 1 << level;
    let (mut bitmap, mut held) = (Bitmap::new(2 * side), side * side / 2);
    let mut search = |quad: &Quad| {
        runner.check()?;
        runner.has_room_for(held)?;
        bitmap.clear();
        for (at, &id) in quad.iter().enumerate() {
            let corner = [at % 2 * side, at / 2 * side];
            draw(tree, level, id, corner, side + variants.side, &mut bitmap);
        }
        let frames = variants.search(&bitmap, side);
        Ok(frames.first().copied().map(|[y, x, _]| {
            held += 2 * (size_of::<Node>() + size_of_val(&frames[..]));
            nodes.push(Node {
                count: frames.len().into(),
                first: [y, x].map(BigUint::from),
                contents: Contents::Frames(frames),
            });
            nodes.len() - 1
        }))
    };
    quads.iter().map(&mut search).collect()
}

/// Draws a node at (`x`, `y`), but for its parts that start at `end` or beyond.
fn draw(tree: &Tree, level: u32, id: NodeId, [x, y]: [usize; 2], end: usize, on: &mut Bitmap) {
    if id == 0 || x.max(y) >= end {
        return;
    } else if level == LEAF_LEVEL {
        return on.add_leaf(x, y, tree.leaves()[id as usize]);
    }
    let half = 1 << (level - 1);
    for (at, child) in tree.nodes(level)[id as usize].into_iter().enumerate() {
        let corner = [x + at % 2 * half, y + at / 2 * half];
        draw(tree, level - 1, child, corner, end, on);
    }
}
