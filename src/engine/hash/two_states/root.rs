//! The node that holds the pattern: padding and trimming it, single cells, and loading a tree.

use std::{array, mem};

use num_bigint::{BigInt, Sign};

use super::store::{
    Store,
    leaf::{self, Leaf},
    node::{self, LOWEST, Quad},
    table::Id,
};
use crate::{
    base::geometry::Cell,
    pattern::{Cells, Tree},
    sys::AllocError,
};

/// A root has nodes for children.
pub(crate) const SMALLEST: u32 = LOWEST + 1;

/// A square of the store, placed on the plane.
#[derive(Clone, Debug)]
pub(crate) struct Root {
    pub id: Id,
    pub level: u32,
    /// The top-left cell of the south-east quarter. It never moves.
    centre: [BigInt; 2],
}

fn half_side(level: u32) -> BigInt {
    BigInt::from(1) << (level - 1)
}

impl Root {
    /// The cells' tree counts against the budget while it is copied.
    pub fn load(cells: &Cells, store: &mut Store) -> Result<Self, AllocError> {
        /// What building a tree takes for a while.
        const BYTES_A_BLOCK: usize = 64;
        if let Cells::Blocks(blocks) = cells {
            let bytes = store.budget.tables + blocks.as_slice().len() * BYTES_A_BLOCK;
            store
                .budget
                .resources
                .claim(bytes)
                .map_err(|_| AllocError)?;
        }
        let tree = cells.to_tree();
        let snapshot = mem::replace(&mut store.budget.snapshot, tree.bytes() * 5 / 4);
        let root = Self::import(&tree, store);
        store.budget.snapshot = snapshot;
        root
    }

    fn import(tree: &Tree, store: &mut Store) -> Result<Self, AllocError> {
        let (level, centre) = (
            tree.level(),
            tree.corner()
                .each_ref()
                .map(|at| at + half_side(tree.level())),
        );
        if level < SMALLEST {
            return Self::import(
                &tree.framed(centre.map(|at| at - half_side(SMALLEST)), SMALLEST),
                store,
            );
        }
        // A few at a time, so that no second copy of the tree is made.
        const CHUNK: usize = 1024;
        let mut ids = Vec::new();
        for level in leaf::LEVEL..=level {
            let squares = tree.nodes(level);
            store.reserve(level, squares.len())?;
            let below = mem::replace(&mut ids, Vec::with_capacity(squares.len()));
            for chunk in squares.chunks(CHUNK) {
                let leaf =
                    |blocks: &Quad| Leaf::from_blocks(blocks.map(|id| tree.leaves()[id as usize]));
                let node = |children: &Quad| children.map(|id| below[id as usize]);
                ids.extend(match level {
                    leaf::LEVEL => {
                        store.intern_leaves(&chunk.iter().map(leaf).collect::<Vec<_>>())?
                    }
                    _ => store.intern_nodes(level, &chunk.iter().map(node).collect::<Vec<_>>())?,
                });
            }
        }
        Ok(Self {
            id: ids[tree.root() as usize],
            level,
            centre,
        })
    }

    /// The top-left cell.
    pub fn corner(&self) -> [BigInt; 2] {
        self.centre.each_ref().map(|at| at - half_side(self.level))
    }

    /// Doubles the side, with empty space all round.
    pub fn pad(&mut self, store: &mut Store) -> Result<(), AllocError> {
        let [nw, ne, sw, se] = store.level(self.level).children(self.id);
        let quarters = store.intern_nodes(
            self.level,
            &[[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]],
        )?;
        self.id = store.intern_node(self.level + 1, array::from_fn(|at| quarters[at]))?;
        self.level += 1;
        Ok(())
    }

    /// Pads or trims to `level`, or to the smallest level above it that holds the pattern.
    pub fn fit(&mut self, level: u32, store: &mut Store) -> Result<(), AllocError> {
        while self.level < level {
            self.pad(store)?;
        }
        while self.level > level {
            let quarters = store
                .level(self.level)
                .children(self.id)
                .map(|id| store.level(self.level - 1).children(id));
            let middle = node::middle(quarters);
            let live = |ids: &[Id]| ids.iter().filter(|&&id| id != 0).count();
            if live(quarters.as_flattened()) > live(&middle) {
                break;
            }
            self.id = store.intern_node(self.level - 1, middle)?;
            self.level -= 1;
        }
        Ok(())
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
        let turns = (LOWEST..=self.level).rev().map(|level| {
            let (children, quarter) = (
                store.level(level).children(id),
                2 * bit(&y, level - 1) + bit(&x, level - 1),
            );
            id = children[quarter];
            (children, quarter)
        });
        let turns = turns.collect();
        let [x, y] = [x, y].map(|offset| (0..leaf::LEVEL).map(|at| bit(&offset, at) << at).sum());
        Some(Path {
            turns,
            leaf: store.leaf(id),
            x,
            y,
        })
    }

    pub fn is_alive(&self, cell: Cell, store: &Store) -> bool {
        self.path(cell, store)
            .is_some_and(|path| path.leaf.is_alive(path.x, path.y))
    }

    pub fn toggle(&mut self, cell: Cell, store: &mut Store) -> Result<(), AllocError> {
        let path = loop {
            match self.path(cell, store) {
                Some(path) => break path,
                None => self.pad(store)?,
            }
        };
        let mut id = store.intern_leaves(&[path.leaf.toggled(path.x, path.y)])?[0];
        for (level, (mut children, quarter)) in (LOWEST..).zip(path.turns.into_iter().rev()) {
            children[quarter] = id;
            id = store.intern_node(level, children)?;
        }
        self.id = id;
        Ok(())
    }
}

struct Path {
    /// From the root down: each node's children, and which of them holds the cell.
    turns: Vec<(Quad, usize)>,
    leaf: Leaf,
    x: usize,
    y: usize,
}
