//! Garbage collection: mark level by level from the top, then close the gaps from the bottom.
//!
//! Both passes read the arenas in order, and the squares that are kept keep their order. They move
//! within their arenas, so a collection needs no memory but its marks.

use super::{
    LevelTable, MemoryQuota, Store,
    id_set::IdSet,
    leaf::{self, LeafEntry},
    node::{LOWEST, Memo, Node, UNKNOWN},
    table::{END_OF_IDS, Entry, Id, Table},
};
use crate::{engine::hash::work, sys::AllocError};

/// The squares that can be reached from some roots, from the leaves up.
pub(crate) struct Marks(Vec<IdSet>);

/// Marks the `roots`, with their futures if that leaves plenty of room; and says whether it leaves enough.
pub(crate) fn mark_what_fits(store: &Store, roots: &mut [(u32, Id)]) -> (Marks, bool) {
    let marks = Marks::new(store, roots, true);
    if store.quota.allows(marks.bytes() * 9 / 4) {
        return (marks, true);
    }
    drop(marks);
    let marks = Marks::new(store, roots, false);
    let has_room = store.quota.allows(marks.bytes() * 3 / 2);
    (marks, has_room)
}

impl Marks {
    /// Marks the `roots`, given with their levels, and all below them; with `results`, also their futures.
    pub fn new(store: &Store, roots: &mut [(u32, Id)], results: bool) -> Self {
        roots.sort_unstable();
        let (mut roots, mut levels) = (&*roots, Vec::<IdSet>::new());
        for level in (leaf::LEVEL..LOWEST + store.levels.len() as u32).rev() {
            let here;
            (roots, here) = roots.split_at(roots.partition_point(|root| root.0 < level));
            let most = here.len() + 6 * levels.last().map_or(0, IdSet::len);
            levels.push(IdSet::new(store.len(level), most, |set| {
                here.iter().for_each(|&(_, id)| set.add(id));
                let Some(parents) = levels.last() else { return };
                let above = store.level(level + 1);
                parents.ids().for_each(|id| {
                    above
                        .children(id)
                        .into_iter()
                        .for_each(|child| set.add(child));
                    if results {
                        let memos = [
                            Some(&above.nodes.entry(id).result),
                            above.slow.get(id as usize),
                        ];
                        memos
                            .into_iter()
                            .flatten()
                            .filter_map(Memo::id)
                            .for_each(|id| set.add(id));
                    }
                });
            }));
        }
        levels.reverse();
        Self(levels)
    }

    pub fn at(&self, level: u32) -> &IdSet {
        &self.0[(level - leaf::LEVEL) as usize]
    }

    /// How many leaves and nodes are marked.
    pub fn counts(&self) -> (usize, usize) {
        (self.0[0].len(), self.0[1..].iter().map(IdSet::len).sum())
    }

    /// About what the marked squares alone would take.
    pub fn bytes(&self) -> usize {
        const SLOT: usize = 8;
        let (leaves, nodes) = self.counts();
        leaves * (size_of::<LeafEntry>() + SLOT) + nodes * (size_of::<Node>() + SLOT)
    }

    /// The id that a marked square has after the sweep.
    pub fn new_id(&self, level: u32, id: Id) -> Id {
        self.at(level).index(id)
    }

    /// Drops the unmarked squares and renumbers the rest. The new ids hold even if the system then
    /// refuses memory for the tables.
    pub fn sweep(&self, store: &mut Store) -> Result<(), AllocError> {
        let Store {
            leaves,
            levels,
            quota,
            ..
        } = store;
        for (new, old) in (0..).zip(self.0[0].ids()) {
            leaves.entry(new).set_key(leaves.entry(old).key());
        }
        quota.tables -= leaves.bytes();
        let mut outcome = shrink(leaves, self.0[0].len(), quota);
        quota.tables += leaves.bytes();
        for (level, marks) in levels.iter_mut().zip(self.0.windows(2)) {
            quota.tables -= level.bytes();
            outcome = outcome.and(sweep_level(level, &marks[1], &marks[0], quota));
            quota.tables += level.bytes();
        }
        quota.was_refused = outcome.is_err();
        let (leaves, nodes) = self.counts();
        store.work += work::KEPT_ENTRY * (leaves + nodes) as u64;
        store.collections += 1;
        outcome
    }
}

fn sweep_level(
    level: &mut LevelTable,
    kept: &IdSet,
    below: &IdSet,
    quota: &mut MemoryQuota,
) -> Result<(), AllocError> {
    // A node keeps its result if that square is marked too. A task's claim is always kept.
    let renumbered = |memo: &Memo| match memo.get() {
        claim @ END_OF_IDS.. => claim,
        result => below.rank(result).unwrap_or(UNKNOWN),
    };
    let mut new = 0;
    kept.ids().for_each(|old| {
        let (from, to) = (level.nodes.entry(old), level.nodes.entry(new));
        let result = renumbered(&from.result);
        to.set_key(from.key().map(|child| below.index(child)));
        to.result.set(result);
        if let Some(slow) = level.slow.get(old as usize) {
            level.slow[new as usize].set(renumbered(slow));
        }
        new += 1;
    });
    level.slow.truncate(kept.len());
    shrink(&mut level.nodes, kept.len(), quota)?;
    if level.slow.is_empty() {
        Ok(())
    } else {
        level.fit_slow(kept.len())
    }
}

/// Shrinks a table after a collection, so that its memory can go to the levels that need it most.
fn shrink<E: Entry>(
    table: &mut Table<E>,
    len: usize,
    quota: &mut MemoryQuota,
) -> Result<(), AllocError> {
    let capacity = (len + len / 4 + 16).min(table.capacity().max(len + 1));
    table.truncate(len);
    quota.resize(table, capacity)
}
