//! Garbage collection: mark level by level from the top, then close the gaps from the bottom.
//!
//! Both passes read the arenas in order, and the marked squares keep their order.

use super::{
    leaf,
    store::{LOWEST, Node, PENDING, Store, UNKNOWN},
    table::{Entry, Id, Table},
};
use crate::{pattern::ones, sys::AllocError};

/// The marked squares of one level, a bit each.
struct Marked {
    words: Vec<u64>,
    /// How many come before each word.
    before: Vec<Id>,
}

impl Marked {
    fn among(len: usize) -> Self {
        let mut marked = Self {
            words: vec![0; len.div_ceil(64)],
            before: Vec::new(),
        };
        marked.add(0);
        marked
    }

    fn add(&mut self, id: Id) {
        self.words[id as usize / 64] |= 1 << (id % 64);
    }

    fn ids(&self) -> impl Iterator<Item = usize> {
        let words = self.words.iter().enumerate();
        words.flat_map(|(at, &word)| ones(word).map(move |bit| at * 64 + bit as usize))
    }

    fn count(&self) -> usize {
        self.words
            .iter()
            .map(|word| word.count_ones() as usize)
            .sum()
    }

    fn number(&mut self) {
        let running =
            |count: &mut Id, word: &u64| Some(std::mem::replace(count, *count + word.count_ones()));
        self.before = self.words.iter().scan(0, running).collect();
    }

    fn new_id(&self, id: Id) -> Id {
        let earlier = self.words[id as usize / 64] & ((1 << (id % 64)) - 1);
        self.before[id as usize / 64] + earlier.count_ones()
    }

    /// A result is kept whenever its square survives, for whatever reason.
    fn new_result(&self, result: Id) -> Id {
        match result {
            PENDING | UNKNOWN => result,
            id if self.words[id as usize / 64] >> (id % 64) & 1 == 1 => self.new_id(id),
            _ => UNKNOWN,
        }
    }
}

/// The marked squares of every level, from the leaves up.
pub(super) struct Marks(Vec<Marked>);

impl Marks {
    /// Marks the `roots`, given with their levels, and all below them; with `results`, also their futures.
    pub fn new(store: &Store, roots: &[(u32, Id)], results: bool) -> Self {
        let sizes = [store.leaves.len()]
            .into_iter()
            .chain(store.levels.iter().map(|table| table.nodes.len()));
        let mut levels: Vec<_> = sizes.map(Marked::among).collect();
        for &(level, id) in roots {
            levels[(level - leaf::LEVEL) as usize].add(id);
        }
        for (at, table) in store.levels.iter().enumerate().rev() {
            let (below, above) = levels.split_at_mut(at + 1);
            for id in above[0].ids() {
                let Node { children, result } = table.nodes.entries[id];
                let futures = [result, table.slow.get(id).copied().unwrap_or(UNKNOWN)];
                let futures = futures
                    .into_iter()
                    .filter(|&result| results && result < PENDING);
                children
                    .into_iter()
                    .chain(futures)
                    .for_each(|id| below[at].add(id));
            }
        }
        Self(levels)
    }

    /// About what the marked squares alone would take.
    pub fn bytes(&self) -> usize {
        let nodes: usize = self.0[1..].iter().map(Marked::count).sum();
        self.0[0].count() * (size_of::<leaf::Leaf>() + 6) + nodes * (size_of::<Node>() + 6)
    }

    /// The id that a marked square has after the sweep.
    pub fn new_id(&self, level: u32, id: Id) -> Id {
        self.0[(level - leaf::LEVEL) as usize].new_id(id)
    }

    /// Drops all else from the store. The marked squares are renumbered even if their tables are refused.
    pub fn sweep(&mut self, store: &mut Store) -> Result<(), AllocError> {
        self.0.iter_mut().for_each(Marked::number);
        let mut outcome = keep(&mut store.leaves, &self.0[0], |leaf| leaf);
        store.bytes = store.leaves.bytes();
        store.collections += 1;
        for level in LOWEST..LOWEST + store.levels.len() as u32 {
            let (table, at) = (store.level_mut(level), (level - LOWEST) as usize);
            let (below, marked) = (&self.0[at], &self.0[at + 1]);
            table.slow = marked
                .ids()
                .map_while(|id| table.slow.get(id))
                .map(|&result| below.new_result(result))
                .collect();
            outcome = outcome.and(keep(&mut table.nodes, marked, |node| Node {
                children: node.children.map(|id| below.new_id(id)),
                result: below.new_result(node.result),
            }));
            store.bytes += store.level(level).nodes.bytes();
        }
        outcome
    }
}

fn keep<E: Entry>(
    table: &mut Table<E>,
    marked: &Marked,
    update: impl Fn(E) -> E,
) -> Result<(), AllocError> {
    for (new, old) in marked.ids().enumerate() {
        table.entries[new] = update(table.entries[old]);
    }
    table.entries.truncate(marked.count());
    // Levels give their memory back, and those that need it most take it again.
    table.resize(table.len() + table.len() / 4 + 16)
}
