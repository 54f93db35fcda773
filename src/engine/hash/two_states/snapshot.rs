//! The pattern as a whole: loading its tree into the store, counting its cells, and copying it out.

use std::mem;

use num_bigint::BigUint;

use super::store::{
    Store,
    collect::Marks,
    leaf::{self, Leaf},
    node::LOWEST,
    table::Id,
};
use crate::{
    engine::hash::{
        quad::Quad,
        root::{Root, SMALLEST, half_side},
    },
    pattern::{Cells, LEAF_LEVEL, Tree},
    sys::AllocError,
};

/// The most bytes that a snapshot takes for each square, while it is made.
pub(super) const SNAPSHOT_A_LEAF: usize = 52;
const SNAPSHOT_A_NODE: usize = 24;

/// The most that a snapshot or a count takes for the pattern at `id` of `level`.
pub(super) fn bytes(store: &Store, level: u32, id: Id) -> usize {
    let (leaves, nodes) = Marks::new(store, &mut [(level, id)], false).counts();
    leaves * SNAPSHOT_A_LEAF + nodes * SNAPSHOT_A_NODE
}

/// The cells' tree counts against the memory limit while it is copied.
pub(super) fn load(cells: &Cells, store: &mut Store) -> Result<Root, AllocError> {
    /// What building a tree takes for a while.
    const BYTES_A_BLOCK: usize = 64;
    if let Cells::Blocks(blocks) = cells {
        let bytes = store.quota.tables + blocks.as_slice().len() * BYTES_A_BLOCK;
        store.quota.resources.claim(bytes).map_err(|_| AllocError)?;
    }
    let tree = cells.to_tree();
    let snapshot = mem::replace(&mut store.quota.snapshot, tree.bytes() * 5 / 4);
    let root = import(&tree, store);
    store.quota.snapshot = snapshot;
    root
}

fn import(tree: &Tree, store: &mut Store) -> Result<Root, AllocError> {
    let (level, centre) = (
        tree.level(),
        tree.corner()
            .each_ref()
            .map(|at| at + half_side(tree.level())),
    );
    if level < SMALLEST {
        return import(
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
                leaf::LEVEL => store.intern_leaves(&chunk.iter().map(leaf).collect::<Vec<_>>())?,
                _ => store.intern_nodes(level, &chunk.iter().map(node).collect::<Vec<_>>())?,
            });
        }
    }
    Ok(Root {
        id: ids[tree.root() as usize],
        level,
        centre,
    })
}

/// The distinct squares of a pattern.
pub(super) struct Squares<'a> {
    root: &'a Root,
    store: &'a Store,
    marks: Marks,
}

impl<'a> Squares<'a> {
    pub fn of(root: &'a Root, store: &'a Store) -> Self {
        Self {
            root,
            store,
            marks: Marks::new(store, &mut [(root.level, root.id)], false),
        }
    }

    /// The values of the nodes of a level, in order, from those of the level `below`.
    fn parents<T>(&self, level: u32, below: &[T], mut value: impl FnMut([&T; 4]) -> T) -> Vec<T> {
        let (table, children) = (self.store.level(level), self.marks.at(level - 1));
        let mut values = Vec::with_capacity(self.marks.at(level).len());
        self.marks.at(level).ids().for_each(|id| {
            values.push(value(
                table
                    .children(id)
                    .map(|id| &below[children.index(id) as usize]),
            ));
        });
        values
    }

    /// The sum of `count` over the leaves of each node of level `top`, at most `u64::MAX`.
    fn totals(&self, top: u32, count: fn(Leaf) -> u64) -> Vec<u64> {
        let sum = |counts: [&u64; 4]| counts.into_iter().copied().fold(0, u64::saturating_add);
        let ids = self.marks.at(leaf::LEVEL);
        let mut leaves = Vec::with_capacity(ids.len());
        ids.ids()
            .for_each(|id| leaves.push(count(self.store.leaf(id))));
        (LOWEST..=top).fold(leaves, |below, level| self.parents(level, &below, sum))
    }

    pub fn population(&self) -> BigUint {
        // A square of this level or lower has fewer than 2^64 cells.
        let small = self.root.level.min(31);
        let counts = self.totals(small, |leaf| leaf.population());
        let counts = counts.into_iter().map(BigUint::from).collect();
        let mut counts = (small + 1..=self.root.level).fold(counts, |below: Vec<_>, level| {
            self.parents(level, &below, |[a, b, c, d]| a + b + c + d)
        });
        counts.pop().unwrap_or_default()
    }

    /// How many 8×8 blocks the cells fill, at most `u64::MAX`.
    pub fn block_count(&self) -> u64 {
        let blocks = |leaf: Leaf| (0..4).map(|at| u64::from(leaf.block(at) != 0)).sum();
        self.totals(self.root.level, blocks).pop().unwrap_or(0)
    }

    /// The whole pattern. Its squares are numbered as they are met from the root, so equal patterns
    /// give equal trees, whichever thread made each square.
    pub fn export(&self) -> Tree {
        let mut levels = Vec::with_capacity((self.root.level - LEAF_LEVEL) as usize);
        let mut met = vec![0, self.root.id];
        met.dedup();
        for level in (LOWEST..=self.root.level).rev() {
            let (table, below) = (self.store.level(level), self.marks.at(level - 1));
            let mut numbering = Numbering::new(below.len());
            let mut number = |id| numbering.number(below.index(id) as usize, id);
            levels.push(
                met.iter()
                    .map(|&id| table.children(id).map(&mut number))
                    .collect(),
            );
            met = numbering.met;
        }
        // Sorting finds the distinct blocks in less memory than a hash table would.
        let blocks_of = |&id: &Id| [0, 1, 2, 3].map(|at| self.store.leaf(id).block(at));
        let mut blocks = met
            .iter()
            .map(blocks_of)
            .collect::<Vec<_>>()
            .into_flattened();
        blocks.sort_unstable();
        blocks.dedup();
        blocks.shrink_to_fit();
        let number = |bits| blocks.partition_point(|&other| other < bits) as Id;
        levels.push(met.iter().map(|id| blocks_of(id).map(number)).collect());
        levels.reverse();
        Tree::from_levels(blocks, levels, self.root.corner())
    }
}

/// Numbers squares in the order that they are met, from the empty one on.
struct Numbering {
    /// By rank.
    numbers: Vec<Id>,
    met: Vec<Id>,
}

impl Numbering {
    fn new(count: usize) -> Self {
        let mut met = Vec::with_capacity(count);
        met.push(0);
        Self {
            numbers: vec![0; count],
            met,
        }
    }

    fn number(&mut self, rank: usize, id: Id) -> Id {
        if id != 0 && self.numbers[rank] == 0 {
            self.numbers[rank] = self.met.len() as Id;
            self.met.push(id);
        }
        self.numbers[rank]
    }
}
