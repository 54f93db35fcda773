//! How crowded each square of a lattice is: what a zoomed-out picture shows.
//!
//! Cells are never listed. Blocks are counted a word at a time, and a quadtree is followed only
//! down to the nodes that are the lattice's squares.

use num_bigint::BigInt;

use super::{
    blocks::{Blocks, ones},
    cells::Cells,
    tree::{LEAF_LEVEL, Tree},
};

/// `columns` × `rows` squares, each of side 2^`level` cells.
#[derive(Debug)]
pub(crate) struct Lattice {
    /// The top-left cell, as x and y.
    pub corner: [BigInt; 2],
    pub level: u32,
    pub columns: usize,
    pub rows: usize,
}

impl Cells {
    /// The live share of each square, in reading order. It is 0 only where nothing lives.
    pub fn densities(&self, lattice: &Lattice) -> Vec<f32> {
        let mut tally = Tally {
            lattice,
            densities: vec![0.0; lattice.columns * lattice.rows],
            one_cell: 0.25f32.powi(lattice.level as i32).max(f32::MIN_POSITIVE),
        };
        match self {
            Self::Blocks(blocks) if lattice.level < i64::BITS => tally.add_blocks(blocks),
            cells => tally.add_tree(&cells.to_tree()),
        }
        tally.densities
    }
}

struct Tally<'a> {
    lattice: &'a Lattice,
    densities: Vec<f32>,
    /// The density of a square in which one cell lives.
    one_cell: f32,
}

impl Tally<'_> {
    fn add_blocks(&mut self, blocks: &Blocks) {
        // With squares under 2^64 cells wide, a lattice further out than this meets no block.
        let near = |at: &BigInt| i128::try_from(at).ok().filter(|_| at.bits() < 100);
        let [Some(left), Some(top)] = self.lattice.corner.each_ref().map(near) else {
            return;
        };
        let right = left + ((self.lattice.columns as i128) << self.lattice.level);
        let bottom = top + ((self.lattice.rows as i128) << self.lattice.level);
        let start = |block_index: i64| i128::from(block_index) * 8;

        let blocks = blocks.as_slice();
        let first = blocks.partition_point(|block| start(block.y) + 8 <= top);
        for block in blocks[first..]
            .iter()
            .take_while(|block| start(block.y) < bottom)
        {
            if (left - 7..right).contains(&start(block.x)) {
                self.add_leaf(start(block.x) - left, start(block.y) - top, block.bits);
            }
        }
    }

    fn add_tree(&mut self, tree: &Tree) {
        let &Lattice {
            level,
            columns,
            rows,
            ..
        } = self.lattice;
        // Framing lines the nodes up with the squares, and drops those out of sight.
        let top = LEAF_LEVEL.max(level + columns.max(rows).next_power_of_two().ilog2());
        let tree = tree.framed(self.lattice.corner.clone(), top);
        let bottom = level.max(LEAF_LEVEL);
        let densities = node_densities(&tree, bottom);

        let mut pending = vec![(top, tree.root(), 0, 0)];
        while let Some((at, id, column, row)) = pending.pop() {
            if id == 0 || column >= columns || row >= rows {
                continue;
            }
            if at == level {
                self.densities[row * columns + column] = densities[id as usize];
            } else if at == LEAF_LEVEL {
                let [x, y] = [column, row].map(|squares| (squares as i128) << level);
                self.add_leaf(x, y, tree.leaves()[id as usize]);
            } else {
                let half = 1 << (at - 1 - level);
                let children = tree.nodes(at)[id as usize].into_iter().zip(0..);
                pending.extend(children.map(|(id, quarter)| {
                    (
                        at - 1,
                        id,
                        column + quarter % 2 * half,
                        row + quarter / 2 * half,
                    )
                }));
            }
        }
    }

    /// Adds 8×8 cells whose top-left one is that far from the lattice's corner.
    fn add_leaf(&mut self, x: i128, y: i128, bits: u64) {
        let level = self.lattice.level;
        let square = |right: i64, down: i64| {
            (
                (x + i128::from(right)) >> level,
                (y + i128::from(down)) >> level,
            )
        };
        if square(0, 0) == square(7, 7) {
            self.add_cells(square(0, 0), bits.count_ones());
        } else {
            ones(bits)
                .for_each(|bit| self.add_cells(square((bit % 8).into(), (bit / 8).into()), 1));
        }
    }

    fn add_cells(&mut self, (column, row): (i128, i128), count: u32) {
        let &Lattice { columns, rows, .. } = self.lattice;
        if (0..columns as i128).contains(&column) && (0..rows as i128).contains(&row) {
            self.densities[row as usize * columns + column as usize] +=
                count as f32 * self.one_cell;
        }
    }
}

/// The density of every node of `level`, by id. A share too small to hold is rounded up.
fn node_densities(tree: &Tree, level: u32) -> Vec<f32> {
    let leaves = tree
        .leaves()
        .iter()
        .map(|bits| bits.count_ones() as f32 / 64.0);
    (LEAF_LEVEL + 1..=level).fold(leaves.collect(), |below: Vec<f32>, level| {
        let mean = |children: &[u32; 4]| match children.iter().map(|&id| below[id as usize]).sum() {
            0.0 => 0.0,
            sum => f32::MIN_POSITIVE.max(sum / 4.0),
        };
        tree.nodes(level).iter().map(mean).collect()
    })
}
