//! The pattern as a whole: loading its tree into the store, counting its cells, and copying it out.

use std::mem;

use num_bigint::BigUint;

use super::{
    quad::Quad,
    root::{self, Root, SMALLEST, half_side},
    store::{
        Store,
        collect::Marks,
        leaf::{self, LOWEST, Leaf},
        table::Id,
    },
};
use crate::{
    pattern::{Cells, Finished, LEAF_LEVEL, StateTree, States, Tree, fold_squares, wrapped},
    sys::AllocError,
};

/// The most bytes that a snapshot takes for each leaf and each node, while it is made.
pub(super) fn bytes_a_square(store: &Store) -> [usize; 2] {
    match &store.diagram {
        None => [52, 24],
        // It has a tree for each bit of a state, and each is built with hash tables.
        Some(diagram) => [
            0,
            60 + 14 * diagram.states().next_power_of_two().ilog2() as usize,
        ],
    }
}

/// The most that a snapshot or a count takes for the pattern at `id` of `level`.
pub(super) fn bytes(store: &Store, level: u32, id: Id) -> usize {
    let (leaves, nodes) = Marks::of_square(store, level, id).counts();
    let [a_leaf, a_node] = bytes_a_square(store);
    leaves * a_leaf + nodes * a_node
}

/// The cells' tree counts against the memory limit while it is copied.
pub(super) fn load(states: &States, store: &mut Store) -> Result<Root, AllocError> {
    /// What building a tree takes for a while.
    const BYTES_A_BLOCK: usize = 64;
    if store.diagram.is_some() {
        return import_states(states, store);
    }
    if let Cells::Blocks(blocks) = states.occupied() {
        let bytes = store.quota.tables + blocks.as_slice().len() * BYTES_A_BLOCK;
        store.quota.resources.claim(bytes).map_err(|_| AllocError)?;
    }
    let tree = states.occupied().to_tree();
    let snapshot = mem::replace(&mut store.quota.snapshot, tree.bytes() * 5 / 4);
    let root = import(&tree, store);
    store.quota.snapshot = snapshot;
    root
}

/// The root is centred on the origin, where the trees of all the bits of a state can meet.
fn import_states(states: &States, store: &mut Store) -> Result<Root, AllocError> {
    let bounds = states.occupied().bounds().into_iter();
    let edges = bounds.flat_map(|bounds| [bounds.right(), bounds.bottom(), bounds.x, bounds.y]);
    let level = edges.fold(SMALLEST, |level, edge| level.max(edge.bits() as u32 + 1));
    let mut root = Root {
        id: 0,
        level,
        centre: Default::default(),
    };
    store.reserve(level, 1)?;
    if level <= u64::BITS && (states.occupied().is_flat() || states.is_too_large_for_trees()) {
        let blocks = states.blocks_from(wrapped(root.corner().each_ref()));
        let leaves = blocks.map(|block| (block.x, block.y, block.states));
        let id = fold_squares(leaves, level, &mut |square| match square {
            Finished::Leaf(square) => store.intern_square(&square),
            Finished::Node(level, ids) => {
                Ok(store.intern_nodes(level, &[ids.map(Option::unwrap_or_default)])?[0])
            }
        });
        root.id = id?.unwrap_or(0);
        return Ok(root);
    }
    let StateTree { tree, squares } = states.framed(root.corner(), level);
    let leaves = tree.leaves().iter();
    let leaves = leaves.map(|&square| store.intern_square(&squares[square as usize]));
    let ids = leaves.collect::<Result<_, _>>()?;
    root.id = import_nodes(&tree, LEAF_LEVEL, ids, store)?;
    Ok(root)
}

/// A few at a time, so that no second copy of the tree is made.
const CHUNK: usize = 1024;

/// The id of the root, given the `ids` of the tree's squares of one level.
fn import_nodes(
    tree: &Tree,
    level: u32,
    mut ids: Vec<Id>,
    store: &mut Store,
) -> Result<Id, AllocError> {
    for level in level + 1..=tree.level() {
        let nodes = tree.nodes(level);
        store.reserve(level, nodes.len())?;
        let below = mem::replace(&mut ids, Vec::with_capacity(nodes.len()));
        for chunk in nodes.chunks(CHUNK) {
            let nodes = chunk
                .iter()
                .map(|children| children.map(|id| below[id as usize]));
            ids.extend(store.intern_nodes(level, &Vec::from_iter(nodes))?);
        }
    }
    Ok(ids[tree.root() as usize])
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
    let leaves = tree.nodes(leaf::LEVEL);
    store.reserve(leaf::LEVEL, leaves.len())?;
    let mut ids = Vec::with_capacity(leaves.len());
    for chunk in leaves.chunks(CHUNK) {
        let leaf = |blocks: &Quad| Leaf::from_blocks(blocks.map(|id| tree.leaves()[id as usize]));
        ids.extend(store.intern_leaves(&Vec::from_iter(chunk.iter().map(leaf)))?);
    }
    let id = import_nodes(tree, leaf::LEVEL, ids, store)?;
    Ok(Root { id, level, centre })
}

/// The whole pattern.
pub(super) fn export(root: &Root, store: &Store) -> States {
    match store.diagram {
        None => Cells::from(Squares::of(root, store).export()).into(),
        Some(_) => States::from_tree(
            (root.id, root.level, &root.corner()),
            &|level, id| store.children(level, id),
            &|id| store.square(id),
        ),
    }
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
            marks: Marks::of_square(store, root.level, root.id),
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

    /// The sum of `count` over the 16×16 squares of each node of level `top`, at most `u64::MAX`.
    fn totals(&self, top: u32, count: &dyn Fn(Id) -> u64) -> Vec<u64> {
        let sum = |counts: [&u64; 4]| counts.into_iter().copied().fold(0, u64::saturating_add);
        let ids = self.marks.at(root::LEAF);
        let mut counts = Vec::with_capacity(ids.len());
        ids.ids().for_each(|id| counts.push(count(id)));
        (root::LEAF + 1..=top).fold(counts, |below, level| self.parents(level, &below, sum))
    }

    /// The cells whose states have a bit of `live_mask`.
    pub fn population(&self, live_mask: u8) -> BigUint {
        let store = self.store;
        let live = |id| {
            store
                .square(id)
                .iter()
                .filter(|&state| state & live_mask != 0)
                .count() as u64
        };
        // A square of this level or lower has fewer than 2^64 cells.
        let small = self.root.level.min(31);
        let counts = self.totals(small, &|id| match store.diagram {
            None => store.leaf(id).population(),
            Some(_) => store.children(root::LEAF, id).into_iter().map(live).sum(),
        });
        let counts = counts.into_iter().map(BigUint::from).collect();
        let mut counts = (small + 1..=self.root.level).fold(counts, |below: Vec<_>, level| {
            self.parents(level, &below, |[a, b, c, d]| a + b + c + d)
        });
        counts.pop().unwrap_or_default()
    }

    /// How many 8×8 blocks the cells fill, at most `u64::MAX`.
    pub fn block_count(&self) -> u64 {
        let blocks = |id| (0..4).filter(|&at| self.store.block(id, at) != 0).count() as u64;
        self.totals(self.root.level, &blocks).pop().unwrap_or(0)
    }

    /// A pattern of two states. Its squares are numbered as they are met from the root, so equal patterns
    /// give equal trees, whichever thread made each square.
    fn export(&self) -> Tree {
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
