//! HashLife for rules of range 1 with more than two states.
//!
//! Leaves are 4×4 bytes, and the rule is a decision diagram. Such rules make small, regular patterns,
//! whose time goes on the table rather than on the rule, so the recursion takes squares in batches,
//! on one thread. The root stays centred on the origin.

mod step;
mod store;
mod table;

use std::mem;

use num_bigint::BigUint;

use self::{
    step::{Buffers, LeafRule, Step},
    store::Store,
};
use super::{
    Form, HashLife,
    quad::Quad,
    root::{self, Quadtree, Root, SMALLEST},
    work::{Halt, Limits},
};
use crate::{
    base::error::{Error, Result},
    engine::resources::Resources,
    pattern::{
        Finished, LEAF_LEVEL, NodeId, Square, StateBlock, StateTree, States, fold_squares, wrapped,
    },
    rule::Diagram,
    sys::AllocError,
};

/// The deepest tree, which the recursion must fit on any thread's stack.
const MAX_LEVEL: u32 = 1024;

pub(crate) struct ManyStates {
    store: Store,
    rule: LeafRule,
    buffers: Buffers,
    live_mask: u8,
    work: u64,
    /// Whether a step has been taken since the last collection.
    has_garbage: bool,
}

fn check_level(level: u32) -> Result<()> {
    match level <= MAX_LEVEL {
        true => Ok(()),
        false => Err(Error::too_large(format!(
            "with more than two states, its side cannot pass 2^{MAX_LEVEL} cells"
        ))),
    }
}

fn empty_root(level: u32) -> Root {
    Root {
        id: 0,
        level,
        centre: Default::default(),
    }
}

impl ManyStates {
    pub(in crate::engine) fn start(
        states: &States,
        diagram: Diagram,
        live_mask: u8,
        resources: Resources,
    ) -> Result<HashLife<Self>> {
        let mut form = Self {
            store: Store::new(diagram.states(), resources.clone())
                .map_err(|_| resources.exhausted())?,
            rule: LeafRule::new(diagram),
            buffers: Buffers::default(),
            live_mask,
            work: 0,
            has_garbage: false,
        };
        let mut root = empty_root(SMALLEST);
        form.load(&mut root, states)?;
        if !form.store.has_room_to_step() {
            return Err(resources.exhausted());
        }
        Ok(HashLife::new(form, root))
    }

    fn import(&mut self, states: &States, level: u32) -> Result<Root, AllocError> {
        let mut root = empty_root(level);
        if level <= u64::BITS && (states.occupied().is_flat() || states.is_too_large_for_trees()) {
            let blocks = states.blocks_from(wrapped(root.corner().each_ref()));
            let leaves = blocks.map(|block| (block.x, block.y, block.states));
            let id = fold_squares(leaves, level, &mut |square| match square {
                Finished::Leaf(square) => self.store.find_square(&square),
                Finished::Node(level, ids) => {
                    self.store.find(level, ids.map(Option::unwrap_or_default))
                }
            });
            root.id = id?.unwrap_or(0);
            return Ok(root);
        }
        let StateTree { tree, squares } = states.framed(root.corner(), level);
        let leaves = tree.leaves().iter();
        let leaves = leaves.map(|&square| self.store.find_square(&squares[square as usize]));
        let mut ids = leaves.collect::<Result<Vec<_>, _>>()?;
        for level in LEAF_LEVEL + 1..=level {
            let nodes = tree.nodes(level).iter();
            let nodes = nodes.map(|quad| self.store.find(level, quad.map(|id| ids[id as usize])));
            ids = nodes.collect::<Result<_, _>>()?;
        }
        root.id = ids[tree.root() as usize];
        Ok(root)
    }

    /// Adds up a measure of every block. Each distinct node is read once.
    fn total(&self, root: &Root, measure: &dyn Fn(&Square) -> u32) -> BigUint {
        // The distinct nodes of one level, and how often each occurs.
        let mut times = vec![(root.id, BigUint::from(1u8))];
        for _ in LEAF_LEVEL..root.level {
            let mut children = Vec::with_capacity(4 * times.len());
            for (&(id, _), parent) in times.iter().zip(0u32..) {
                let occupied = self.store.quad(id).into_iter().filter(|&child| child != 0);
                children.extend(occupied.map(|child| (child, parent)));
            }
            children.sort_unstable();
            let uses = || children.chunk_by(|a, b| a.0 == b.0);
            let sum =
                |uses: &[(NodeId, u32)]| uses.iter().map(|&(_, at)| &times[at as usize].1).sum();
            let mut below = Vec::with_capacity(uses().count());
            below.extend(uses().map(|uses| (uses[0].0, sum(uses))));
            times = below;
        }
        let blocks = times.into_iter();
        blocks
            .map(|(id, times)| times * measure(&self.store.square(id)))
            .sum()
    }
}

/// What the root takes for a leaf is here a node two levels above the store's leaves.
impl Quadtree for ManyStates {
    fn children(&self, _: u32, id: NodeId) -> Quad {
        self.store.quad(id)
    }

    fn nodes(&mut self, level: u32, children: &[Quad]) -> Result<Vec<NodeId>, AllocError> {
        let mut ids = vec![0; children.len()];
        self.store.find_each(level, children, &mut ids)?;
        Ok(ids)
    }

    fn block(&self, leaf: NodeId, quarter: usize) -> u64 {
        let states = self.store.square(self.store.quad(leaf)[quarter]);
        StateBlock { x: 0, y: 0, states }.occupied().bits
    }

    fn state(&self, leaf: NodeId, [x, y]: [usize; 2]) -> u8 {
        self.store.square(self.store.quad(leaf)[y / 8 * 2 + x / 8])[y % 8 * 8 + x % 8]
    }

    fn with_state(
        &mut self,
        leaf: NodeId,
        [x, y]: [usize; 2],
        state: u8,
    ) -> Result<NodeId, AllocError> {
        let (mut children, quarter) = (self.store.quad(leaf), y / 8 * 2 + x / 8);
        let mut square = self.store.square(children[quarter]);
        square[y % 8 * 8 + x % 8] = state;
        children[quarter] = self.store.find_square(&square)?;
        self.store.find(root::LEAF, children)
    }
}

impl Form for ManyStates {
    fn resources(&self) -> &Resources {
        &self.store.resources
    }

    fn load(&mut self, root: &mut Root, states: &States) -> Result<()> {
        let bounds = states.occupied().bounds().into_iter();
        let edges = bounds.flat_map(|bounds| [bounds.right(), bounds.bottom(), bounds.x, bounds.y]);
        let level = edges.fold(SMALLEST, |level, edge| level.max(edge.bits() as u32 + 1));
        check_level(level)?;
        self.with_room(root, |form, root| {
            form.import(states, level).map(|new| *root = new)
        })
    }

    /// Only powers of two.
    fn next_step(&self, _: &Root, usual: BigUint, remaining: BigUint, _: bool) -> BigUint {
        BigUint::from(1u8) << (usual.min(remaining).bits() - 1)
    }

    fn step(
        &mut self,
        root: &mut Root,
        generations: &BigUint,
        _: bool,
        limits: Limits,
    ) -> Result<(), Halt> {
        self.with_room(root, |form, root| root.fit(generations, form))?;
        check_level(root.level - 1)?;
        let mut step = Step {
            store: &mut self.store,
            rule: &mut self.rule,
            buffers: &mut self.buffers,
            exponent: generations.bits() as u32 - 1,
            work: &mut self.work,
            limits,
        };
        let mut ids = [root.id];
        step.advance(&mut ids, root.level)?;
        (root.id, root.level) = (ids[0], root.level - 1);
        Ok(())
    }

    fn finished(&mut self, _: &Root, _: &BigUint, _: u64) {
        self.has_garbage = true;
    }

    fn recover(&mut self, root: &mut Root, shorten: impl FnOnce() -> bool) -> Result<bool> {
        self.keep_only(root)?;
        // A step that had the whole store to itself must be taken in parts.
        Ok(mem::take(&mut self.has_garbage) || shorten())
    }

    /// At the limit, every collection would empty the cache anyway.
    fn shrink(&mut self, root: &mut Root) {
        root.id = self.store.keep_only(root.id);
        self.store.shrink();
    }

    fn keep_only(&mut self, root: &mut Root) -> Result<usize> {
        root.id = self.store.keep_only(root.id);
        Ok(self.memory())
    }

    fn population(&self, root: &Root) -> BigUint {
        let is_live = |&&state: &&u8| state & self.live_mask != 0;
        self.total(root, &|square| square.iter().filter(is_live).count() as u32)
    }

    fn block_count(&self, root: &Root) -> u64 {
        u64::try_from(self.total(root, &|_| 1)).unwrap_or(u64::MAX)
    }

    fn export(&self, root: &Root) -> States {
        States::from_tree(
            (root.id, root.level, &root.corner()),
            &|_, id| self.store.quad(id),
            &|id| self.store.square(id),
        )
    }

    fn work(&self) -> u64 {
        self.work
    }

    fn memory(&self) -> usize {
        self.store.bytes()
    }
}
