//! Cells with states, as planes of bits, and the forms with a byte a cell that engines and files use.

use std::{array, cell::RefCell, iter};

use hashbrown::HashMap;
use num_bigint::{BigInt, BigUint};

use super::{
    blocks::{Block, Blocks, first_column, ones, room_to_list},
    builder::{MAX_BLOCKS, too_many_blocks},
    cells::Cells,
    rows::{Corner, FIRST_BLOCK, FIRST_CELL, wrapped},
    tree::{LEAF_LEVEL, NodeId, Tree},
};
use crate::{
    base::{
        error::{Error, Result},
        geometry::{Bounds, Cell, Extent},
    },
    sys::memory,
};

/// The occupied cells, and the bits of their states less one. With two states there are no planes.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct States {
    occupied: Cells,
    /// Lowest bit first. The last is not empty.
    planes: Vec<Cells>,
}

/// The states of 8×8 cells in reading order.
pub(crate) type Square = [u8; 64];

/// The square whose top-left cell is (8x, 8y).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StateBlock {
    pub x: i64,
    pub y: i64,
    pub states: Square,
}

impl StateBlock {
    /// Where a cell lies in its block's square.
    pub fn index_of(cell: Cell) -> usize {
        (cell.y & 7) as usize * 8 + (cell.x & 7) as usize
    }

    /// The cells whose state is not 0.
    pub fn occupied(&self) -> Block {
        let bits = (0..64).fold(0, |bits, at| bits | u64::from(self.states[at] != 0) << at);
        Block {
            x: self.x,
            y: self.y,
            bits,
        }
    }
}

/// A quadtree whose leaves number `squares`, of which the first is empty and no other is.
#[derive(Debug)]
pub(crate) struct StateTree {
    pub tree: Tree,
    pub squares: Vec<Square>,
}

/// The occupied cells of a square, and then its planes.
type Bits = [u64; 9];

fn bits_of(square: &Square) -> Bits {
    let mut bits = Bits::default();
    for (row, shift) in square.as_chunks::<8>().0.iter().zip((0..).step_by(8)) {
        let occupied = u64::from_le_bytes(row.map(|state| u8::from(state != 0)));
        let less_one = u64::from_le_bytes(*row) - occupied;
        for (at, bits) in bits.iter_mut().enumerate() {
            let cells = if at == 0 {
                occupied
            } else {
                less_one >> (at - 1)
            };
            *bits |= u64::from(first_column(cells)) << shift;
        }
    }
    bits
}

fn square_of(bits: &Bits) -> Square {
    let mut square = [0; 64];
    for (plane, &bits) in bits.iter().enumerate() {
        ones(bits).for_each(|at| square[at as usize] += 1 << plane.saturating_sub(1));
    }
    square
}

impl States {
    /// `planes` must lie within `occupied`.
    pub fn new(occupied: Cells, mut planes: Vec<Cells>) -> Self {
        while planes.pop_if(|plane| plane.is_empty()).is_some() {}
        Self { occupied, planes }
    }

    /// The cells whose state is not 0.
    pub fn occupied(&self) -> &Cells {
        &self.occupied
    }

    pub fn planes(&self) -> &[Cells] {
        &self.planes
    }

    /// The occupied cells, and then the planes.
    pub fn layers(&self) -> impl Iterator<Item = &Cells> {
        iter::once(&self.occupied).chain(&self.planes)
    }

    /// The memory that the cells take.
    pub fn bytes(&self) -> usize {
        let bytes = self.layers().map(|cells| match cells {
            Cells::Blocks(blocks) => size_of_val(blocks.as_slice()),
            Cells::Tree(tree) => tree.bytes(),
        });
        bytes.sum()
    }

    /// The same change to every plane.
    pub fn map(&self, change: impl Fn(&Cells) -> Cells) -> Self {
        Self::new(
            change(&self.occupied),
            self.planes.iter().map(change).collect(),
        )
    }

    pub fn cropped(&self, window: Extent) -> Result<Self> {
        let crop = |cells: &Cells| cells.cropped(window).map(Cells::from);
        Ok(Self::new(
            crop(&self.occupied)?,
            self.planes.iter().map(crop).collect::<Result<_>>()?,
        ))
    }

    /// These cells, and those of `other` where these are empty.
    pub fn union(&self, other: &Self) -> Self {
        if self.occupied.is_empty() {
            return other.clone();
        }
        let none = Cells::default();
        let plane = |at: usize| {
            let [mine, theirs] = [self, other].map(|states| states.planes.get(at).unwrap_or(&none));
            mine.combined(&theirs.combined(&self.occupied, |a, b| a & !b), |a, b| {
                a | b
            })
        };
        let planes = (0..self.planes.len().max(other.planes.len())).map(plane);
        Self::new(
            self.occupied.combined(&other.occupied, |a, b| a | b),
            planes.collect(),
        )
    }

    /// The cells in odd states, which are the live ones under History.
    pub fn odd(&self) -> Cells {
        match (&self.occupied, self.planes.first()) {
            (all, None) => all.clone(),
            (Cells::Blocks(all), Some(Cells::Blocks(even))) => {
                let mut even = even.as_slice().iter().peekable();
                let odd = all.as_slice().iter().map(|&Block { x, y, bits }| {
                    let even = even.next_if(|block| (block.x, block.y) == (x, y));
                    let bits = bits & !even.map_or(0, |block| block.bits);
                    Block { x, y, bits }
                });
                Blocks::new(odd.collect()).into()
            }
            (all, Some(even)) => (all.to_tree().combined(&even.to_tree(), |a, b| a & !b)).into(),
        }
    }

    /// The number of cells in each state, from 0, which is not counted, to the highest that occurs.
    pub fn counts(&self) -> Vec<BigUint> {
        let mut counts = vec![BigUint::ZERO; 256];
        let mut add = |square: &Square, times: &BigUint| {
            let mut local = [0u8; 256];
            square
                .iter()
                .for_each(|&state| local[usize::from(state)] += 1);
            for (count, &cells) in counts
                .iter_mut()
                .zip(&local)
                .skip(1)
                .filter(|(_, cells)| **cells != 0)
            {
                *count += times * cells;
            }
        };
        if self.planes.is_empty() {
            counts[1] = self.occupied.population();
        } else if let Some(bounds) = self.occupied.bounds().filter(fits_in_64_bits)
            && (self.occupied.is_flat() || self.is_too_large_for_trees())
        {
            // A tally for each column, so that neighbours in one state do not wait for each other.
            let mut tallies = [[0u64; 256]; 8];
            for block in self.blocks_from(wrapped([&bounds.x, &bounds.y])) {
                for (at, &state) in block.states.iter().enumerate() {
                    tallies[at % 8][usize::from(state)] += 1;
                }
            }
            for (state, count) in counts.iter_mut().enumerate().skip(1) {
                *count = tallies.iter().map(|tally| tally[state]).sum::<u64>().into();
            }
        } else {
            let StateTree { tree, squares } = self.to_tree();
            for (&square, times) in tree.leaves().iter().zip(occurrences(&tree)) {
                add(&squares[square as usize], &times);
            }
        }
        while counts.pop_if(|count| *count == BigUint::ZERO).is_some() {}
        counts
    }

    /// Whether the process lacks the memory to build trees of the cells, and they are few enough to
    /// go through block by block instead.
    pub fn is_too_large_for_trees(&self) -> bool {
        /// A tree in a new frame may share less than the old, and is built with hash tables.
        const COPIES: usize = 12;
        !memory::has_room(COPIES * self.bytes()) && self.occupied.block_count() <= MAX_BLOCKS as u64
    }

    /// As [`Cells::blocks_from`].
    pub fn blocks_from(&self, corner: Corner) -> impl Iterator<Item = StateBlock> {
        let planes = self.planes.iter().map(|cells| cells.blocks_from(corner));
        let mut planes: Vec<_> = planes.map(Iterator::peekable).collect();
        let assemble = move |Block { x, y, bits }| {
            let mut layers = [bits, 0, 0, 0, 0, 0, 0, 0, 0];
            for (bits, plane) in layers[1..].iter_mut().zip(&mut planes) {
                let block = plane.next_if(|block| (block.x, block.y) == (x, y));
                *bits = block.map_or(0, |block| block.bits);
            }
            let states = square_of(&layers);
            StateBlock { x, y, states }
        };
        self.occupied.blocks_from(corner).map(assemble)
    }

    /// The blocks that are not empty, sorted by y, then x.
    pub fn blocks(&self) -> Result<impl Iterator<Item = StateBlock>> {
        if self.occupied.block_count() > MAX_BLOCKS as u64 {
            return Err(too_many_blocks());
        } else if (self.occupied.bounds()).is_some_and(|bounds| bounds.extent().is_none()) {
            return Err(Error::CoordinateRange);
        }
        Ok(self.blocks_from(FIRST_CELL).map(|block| StateBlock {
            x: block.x + FIRST_BLOCK,
            y: block.y + FIRST_BLOCK,
            ..block
        }))
    }

    /// The occupied cells and their states, sorted by y, then x.
    pub fn to_vec(&self) -> Result<Vec<(Cell, u8)>> {
        let mut cells = room_to_list(self.occupied.to_blocks()?.population())?;
        for_each_cell(self.blocks()?, |block, x, y, state| {
            cells.push((Cell::new(8 * block.x + x, 8 * block.y + y), state));
            Ok(())
        })
        .map(|()| cells)
    }

    /// The tree with the same frame as that of the occupied cells.
    pub fn to_tree(&self) -> StateTree {
        let frame = self.occupied.to_tree();
        self.framed(frame.corner().clone(), frame.level())
    }

    /// The square of side 2^`level` whose top-left cell is `corner`.
    pub fn framed(&self, corner: [BigInt; 2], level: u32) -> StateTree {
        let trees: Vec<_> = self
            .layers()
            .map(|cells| cells.to_tree().framed(corner.clone(), level))
            .collect();
        let root: [NodeId; 9] = array::from_fn(|at| trees.get(at).map_or(0, Tree::root));
        let split = |level, ids: [NodeId; 9]| {
            array::from_fn(|quarter| {
                array::from_fn(|at| {
                    trees
                        .get(at)
                        .map_or(0, |tree| tree.nodes(level)[ids[at] as usize][quarter])
                })
            })
        };
        let numbered = RefCell::new((HashMap::<_, _>::from([(Bits::default(), 0)]), vec![[0; 64]]));
        let leaf = |ids: [NodeId; 9]| {
            let bits = array::from_fn(|at| {
                trees
                    .get(at)
                    .map_or(0, |tree| tree.leaves()[ids[at] as usize])
            });
            let (numbers, squares) = &mut *numbered.borrow_mut();
            *numbers.entry(bits).or_insert_with(|| {
                squares.push(square_of(&bits));
                squares.len() as u64 - 1
            })
        };
        let tree = Tree::unfold(root, level, corner, split, leaf);
        StateTree {
            tree,
            squares: numbered.into_inner().1,
        }
    }
}

fn fits_in_64_bits(bounds: &Bounds) -> bool {
    (&bounds.width).max(&bounds.height).bits() <= 64
}

/// Visits the occupied cells of sorted blocks in reading order: each one's block, its x and y there,
/// and its state.
pub(crate) fn for_each_cell<E>(
    blocks: impl Iterator<Item = StateBlock>,
    mut visit: impl FnMut(&StateBlock, i64, i64, u8) -> Result<(), E>,
) -> Result<(), E> {
    let (mut blocks, mut row) = (blocks.peekable(), Vec::new());
    while let Some(top) = blocks.peek().map(|block| block.y) {
        row.clear();
        row.extend(iter::from_fn(|| blocks.next_if(|block| block.y == top)));
        for (y, block) in (0..8).flat_map(|y| row.iter().map(move |block| (y, block))) {
            let states = block.states[8 * y..][..8].iter().zip(0..);
            for (&state, x) in states.filter(|&(&state, _)| state != 0) {
                visit(block, x, y as i64, state)?;
            }
        }
    }
    Ok(())
}

/// How often each leaf occurs in the tree.
fn occurrences(tree: &Tree) -> Vec<BigUint> {
    let mut times = vec![BigUint::ZERO; tree.root() as usize + 1];
    times[tree.root() as usize] = 1u8.into();
    for level in (LEAF_LEVEL + 1..=tree.level()).rev() {
        let nodes = tree.nodes(level);
        let mut below = vec![
            BigUint::ZERO;
            nodes
                .iter()
                .flatten()
                .max()
                .map_or(0, |&id| id as usize + 1)
        ];
        for (children, times) in nodes.iter().zip(&times) {
            children
                .iter()
                .for_each(|&child| below[child as usize] += times);
        }
        times = below;
    }
    times
}

impl<C: Into<Cells>> From<C> for States {
    fn from(cells: C) -> Self {
        Self::new(cells.into(), Vec::new())
    }
}

impl States {
    /// The cells of any quadtree whose leaves are squares of states, and whose id 0 is empty.
    pub fn from_tree(
        (root, level, corner): (NodeId, u32, &[BigInt; 2]),
        children: &dyn Fn(u32, NodeId) -> [NodeId; 4],
        square: &dyn Fn(NodeId) -> Square,
    ) -> Self {
        // The first layer meets every square, and so finds out which of the others hold cells.
        let used = std::cell::Cell::new(Bits::default());
        let layer = |at: usize| {
            let leaf = |id| {
                let bits = bits_of(&square(id));
                used.update(|used| array::from_fn(|at| used[at] | bits[at]));
                bits[at]
            };
            match at == 0 || used.get()[at] != 0 {
                true => Tree::unfold(root, level, corner.clone(), children, leaf).into(),
                false => Cells::default(),
            }
        };
        Self::new(layer(0), (1..9).map(layer).collect())
    }
}

impl From<&StateTree> for States {
    fn from(StateTree { tree, squares }: &StateTree) -> Self {
        Self::from_tree(
            (tree.root(), tree.level(), tree.corner()),
            &|level, id| tree.nodes(level)[id as usize],
            &|id| squares[tree.leaves()[id as usize] as usize],
        )
    }
}

/// Blocks in any order. Where two share a place, no cell may be occupied in both.
impl FromIterator<StateBlock> for States {
    fn from_iter<I: IntoIterator<Item = StateBlock>>(blocks: I) -> Self {
        let mut layers: [Vec<Block>; 9] = Default::default();
        for StateBlock { x, y, states } in blocks {
            for (layer, bits) in layers
                .iter_mut()
                .zip(bits_of(&states))
                .filter(|&(_, bits)| bits != 0)
            {
                layer.push(Block { x, y, bits });
            }
        }
        let [occupied, planes @ ..] = layers.map(|blocks| Cells::from(Blocks::new(blocks)));
        Self::new(occupied, planes.into())
    }
}

/// Of two states for one cell, the later counts.
impl FromIterator<(Cell, u8)> for States {
    fn from_iter<I: IntoIterator<Item = (Cell, u8)>>(cells: I) -> Self {
        let mut squares = HashMap::<_, Square>::new();
        for (cell @ Cell { x, y }, state) in cells {
            squares.entry((x >> 3, y >> 3)).or_insert([0; 64])[StateBlock::index_of(cell)] = state;
        }
        squares
            .into_iter()
            .map(|((x, y), states)| StateBlock { x, y, states })
            .collect()
    }
}
