//! What each square of a lattice holds, exactly: what a picture shows.
//!
//! Cells are never listed. Blocks are counted a word at a time, and a quadtree is followed only
//! down to the nodes that lie within one square.

use num_bigint::BigInt;

use super::{
    Block, Cells, LEAF_LEVEL, Square, States, Tree,
    blocks::FIRST_COLUMN,
    rows::{FIRST_BLOCK, FIRST_CELL},
    tally::{Leaf, Tally},
};
use crate::base::geometry::Extent;

/// `columns` × `rows` squares, each of side `factor` × 2^`level` cells.
#[derive(Debug)]
pub(crate) struct Lattice {
    /// The top-left cell, as x and y.
    pub corner: [BigInt; 2],
    /// The squares' edges cut through nodes, so a dense quadtree costs more as this grows.
    pub factor: u16,
    pub level: u32,
    pub columns: usize,
    pub rows: usize,
}

impl Lattice {
    /// The squares in reading order, with every cell in state 1.
    pub fn tally_cells(&self, cells: &Cells) -> Vec<Tally> {
        let mut squares = Squares::new(self, false);
        match cells {
            Cells::Blocks(blocks) if self.level < i64::BITS => {
                if let Some((corner, sight)) = self.sight() {
                    let blocks = blocks.as_slice();
                    let first = blocks.partition_point(|block| block.y < sight.top >> 3);
                    let rows = blocks[first..]
                        .iter()
                        .take_while(|it| it.y <= sight.bottom >> 3);
                    for &block in
                        rows.filter(|it| (sight.left >> 3..=sight.right >> 3).contains(&it.x))
                    {
                        squares.add_block(block, None, corner);
                    }
                }
            }
            cells => squares.add_tree(
                &cells.to_tree().framed(self.corner.clone(), self.top()),
                None,
            ),
        }
        squares.tallies
    }

    /// The same with their states. Under History, which `has_marks`, live cells lead.
    pub fn tally_states(&self, states: &States, has_marks: bool) -> Vec<Tally> {
        let mut squares = Squares::new(self, has_marks);
        if self.level >= i64::BITS || states.layers().any(|it| matches!(it, Cells::Tree(_))) {
            let framed = states.framed(self.corner.clone(), self.top());
            squares.add_tree(&framed.tree, Some(&framed.squares));
        } else if let Some((corner, sight)) = self.sight()
            && let Ok(seen) = states.cropped(sight)
        {
            for mut block in seen.blocks_from(FIRST_CELL) {
                (block.x, block.y) = (block.x + FIRST_BLOCK, block.y + FIRST_BLOCK);
                squares.add_block(block.occupied(), Some(&block.states), corner);
            }
        }
        squares.tallies
    }

    /// The level of a node that covers all the squares.
    fn top(&self) -> u32 {
        let side = usize::from(self.factor) * self.columns.max(self.rows);
        LEAF_LEVEL.max(self.level + side.next_power_of_two().ilog2())
    }

    /// For a level below 64: the corner, and the cells in sight that blocks can hold, if any.
    fn sight(&self) -> Option<([i128; 2], Extent)> {
        let span = |axis: usize, squares: usize| {
            let first = i128::try_from(&self.corner[axis]).ok()?;
            let cells = (squares as i128 * i128::from(self.factor)) << self.level;
            let last = first.saturating_add(cells - 1).min(i64::MAX.into());
            let start = first.max(i64::MIN.into());
            Some((first, start.try_into().ok()?, last.try_into().ok()?))
        };
        let ((x, left, right), (y, top, bottom)) = (span(0, self.columns)?, span(1, self.rows)?);
        Some((
            [x, y],
            Extent {
                left,
                top,
                right,
                bottom,
            },
        ))
    }
}

struct Squares<'a> {
    lattice: &'a Lattice,
    has_marks: bool,
    tallies: Vec<Tally>,
    /// How much of a square one leaf is.
    leaf_share: f32,
}

impl<'a> Squares<'a> {
    fn new(lattice: &'a Lattice, has_marks: bool) -> Self {
        Self {
            lattice,
            has_marks,
            tallies: vec![Tally::default(); lattice.columns * lattice.rows],
            leaf_share: Self::share(lattice, LEAF_LEVEL),
        }
    }

    /// How much of a square a node of that level is.
    fn share(lattice: &Lattice, level: u32) -> f32 {
        0.25f32.powi(lattice.level as i32 - level as i32) / f32::from(lattice.factor).powi(2)
    }

    fn add_block(&mut self, block: Block, states: Option<&Square>, [left, top]: [i128; 2]) {
        let [x, y] = [block.x, block.y].map(|at| 8 * i128::from(at));
        let bits = block.bits;
        self.add_leaf(x - left, y - top, Leaf { bits, states });
    }

    /// The tree's corner is the lattice's. Places in it are counted in units of 2^`level` cells.
    fn add_tree(&mut self, tree: &Tree, states: Option<&[Square]>) {
        let &Lattice {
            level,
            columns,
            rows,
            ..
        } = self.lattice;
        let factor = usize::from(self.lattice.factor);
        // No node above this level fits in a square.
        let largest = LEAF_LEVEL.max(level + factor.ilog2());
        let tallies = Tally::of_nodes(tree, states, largest, self.has_marks);
        let mut pending = vec![(self.lattice.top(), tree.root(), 0, 0)];
        while let Some((at, id, x, y)) = pending.pop() {
            let (column, row, side) = (x / factor, y / factor, 1 << (at - level));
            if column >= columns || row >= rows {
                continue;
            }
            if (x % factor).max(y % factor) + side <= factor {
                let tally = tallies[(at - LEAF_LEVEL) as usize][id as usize];
                self.tallies[row * columns + column].add(tally, Self::share(self.lattice, at));
            } else if at == LEAF_LEVEL {
                let [x, y] = [x, y].map(|units| (units as i128) << level);
                self.add_leaf(x, y, Leaf::of(tree, states, id as usize));
            } else {
                let (children, half) = (tree.nodes(at)[id as usize], side / 2);
                for (id, quarter) in children.into_iter().zip(0..).filter(|&(id, _)| id != 0) {
                    pending.push((at - 1, id, x + quarter % 2 * half, y + quarter / 2 * half));
                }
            }
        }
    }

    /// Adds 8×8 cells whose top-left one is that far from the lattice's corner.
    fn add_leaf(&mut self, x: i128, y: i128, leaf: Leaf) {
        let &Lattice {
            factor,
            level,
            columns,
            rows,
            ..
        } = self.lattice;
        // The square that the leaf's nth column or row lies in, and the lines that lie there too.
        let square_of = |start: i128, nth: u32| {
            let square = (((start + i128::from(nth)) >> level) as i64).div_euclid(factor.into());
            let edge = |square: i64| {
                ((i128::from(square * i64::from(factor)) << level) - start).clamp(0, 8) as u32
            };
            (square as usize, edge(square), edge(square + 1))
        };
        let mut rest = leaf.bits;
        while rest != 0 {
            let (row, top, bottom) = square_of(y, rest.trailing_zeros() / 8);
            let mut band = rest & ((1u128 << (8 * bottom)) - (1 << (8 * top))) as u64;
            rest &= !band;
            while band != 0 && row < rows {
                let (column, left, right) = square_of(x, band.trailing_zeros() % 8);
                let mask = band & (FIRST_COLUMN * ((1 << right) - (1 << left)));
                band &= !mask;
                if column < columns {
                    let tally = leaf.tally(mask, self.has_marks);
                    self.tallies[row * columns + column].add(tally, self.leaf_share);
                }
            }
        }
    }
}
