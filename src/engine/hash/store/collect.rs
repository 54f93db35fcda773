//! Garbage collection: mark level by level from the top, then close the gaps from the bottom.
//!
//! Most nodes are never met again once the squares around them have been advanced. Those that have
//! been, such as the other phases of a gun, probably will be again. So they are kept beside the
//! pattern, from the largest down, for as long as that leaves room to work.
//!
//! Both passes read the arenas in order, and the squares that are kept keep their order. They move
//! within their arenas, so a collection needs no memory but its marks.

use std::iter;

use super::{
    DEEP, Store,
    id_set::{Builder, IdSet},
    level::Level,
    node::{CLAIMED, Memo, Speed, UNKNOWN},
    quota::{LEAST_SPARE, share_out},
    table::{Entry, Id, Resizable, Table},
    writer::Kind,
};
use crate::{engine::hash::work, sys::AllocError};

const SPEEDS: [Speed; 2] = [Speed::Full, Speed::Slow];

/// No further level's reused nodes are kept once the marks fill this share of the room for tables.
const REUSED_PERCENT: usize = 55;
/// Their descendants may bring it up to this share. Past that, marking starts again without them.
const KEPT_PERCENT: usize = 72;
/// The share that is given out after a sweep. The rest is for tables that fill sooner than expected.
const PLANNED_PERCENT: usize = 92;

/// An id that is held outside the store, with its level and table.
pub(crate) type Held = (u32, Kind, Id);

/// What a collection keeps.
#[derive(Clone, Copy)]
pub(crate) enum Keep {
    /// The held squares, and all below them.
    Held,
    /// Those, their results, and the nodes whose results were reused, until the marks take that many bytes.
    Results(usize),
}

/// The marks of one level.
struct Marked {
    squares: IdSet,
    pairs: Option<Box<[IdSet; 2]>>,
}

/// The squares that can be reached from some others.
pub(crate) struct Marks {
    /// From the top down.
    levels: Vec<Marked>,
    top: u32,
    /// About what the marked squares alone would take.
    pub bytes: usize,
}

/// Marks as much as leaves room to work; and says whether even the `held` squares alone do.
pub(crate) fn mark_what_fits(store: &Store, held: &mut [Held]) -> (Marks, bool) {
    let room = store.quota.room().min(2 * store.quota.tables);
    for reused in [room / 100 * REUSED_PERCENT, 0] {
        let marks = Marks::new(store, held, Keep::Results(reused));
        if marks.bytes < room / 100 * KEPT_PERCENT {
            return (marks, true);
        }
    }
    let marks = Marks::new(store, held, Keep::Held);
    let has_room = store.quota.allows(marks.bytes * 3 / 2);
    (marks, has_room)
}

impl Marks {
    pub fn new(store: &Store, held: &mut [Held], keep: Keep) -> Self {
        held.sort_unstable();
        let mut marks = Self {
            levels: Vec::new(),
            top: store.top(),
            bytes: 0,
        };
        let mut held = &*held;
        for level in (store.leaf_level..=store.top()).rev() {
            let here;
            (held, here) = held.split_at(held.partition_point(|held| held.0 < level));
            marks.mark_level(store, level, here, keep);
        }
        marks
    }

    /// The marks of a pattern alone.
    pub fn of_square(store: &Store, level: u32, id: Id) -> Self {
        Self::new(store, &mut [(level, Kind::Square, id)], Keep::Held)
    }

    fn mark_level(&mut self, store: &Store, level: u32, held: &[Held], keep: Keep) {
        let table = (level > store.leaf_level).then(|| store.level(level));
        let reused = table.filter(|_| matches!(keep, Keep::Results(most) if self.bytes < most));
        let add_held = |set: &mut Builder, kind| {
            let held = held.iter().filter(|held| held.1 == kind);
            held.for_each(|held| set.add(held.2));
        };
        let mark_pairs = |speed| {
            let pairs = table?.pairs(speed)?;
            let most = reused.map_or(held.len(), |_| usize::MAX);
            Some(IdSet::new(pairs.len(), most, |set| {
                add_held(set, Kind::Pair(speed));
                let entries = &pairs.entries()[..reused.map_or(0, |_| pairs.len())];
                set.add_each(entries.iter().map(|entry| entry.result.is_reused()));
            }))
        };
        let pairs = mark_pairs(Speed::Full).zip(mark_pairs(Speed::Slow));
        let pairs = pairs.map(|pairs| Box::new(pairs.into()));

        let above = self.levels.last();
        let most = match keep {
            Keep::Held => 2 * held.len() + 4 * above.map_or(0, |it| it.squares.len()),
            Keep::Results(_) => usize::MAX,
        };
        let squares = IdSet::new(store.len(level), most, |set| {
            add_held(set, Kind::Square);
            if let Some(table) = reused {
                let nodes = &table.nodes.entries()[..table.nodes.len()];
                set.add_each(nodes.iter().map(|node| node.result.is_reused()));
                set.add_each(table.slow().iter().take(nodes.len()).map(Memo::is_reused));
            }
            for (pairs, marked) in pair_tables(table, &pairs) {
                (marked.ids().flat_map(|id| pairs.entry(id).key())).for_each(|id| set.add(id));
            }
            if let Some(above) = above {
                mark_below(store.level(level + 1), above, keep, set);
            }
        });
        let bytes_a_square = table.map_or(store.leaves.bytes_an_entry(), |table| {
            table.nodes.bytes_an_entry()
        });
        // Even an empty level takes some, which tells in a deep tree.
        self.bytes += size_of::<Level>() + (squares.len() + LEAST_SPARE) * bytes_a_square;
        for (table, marked) in pair_tables(table, &pairs) {
            self.bytes += marked.len() * table.bytes_an_entry();
        }
        self.levels.push(Marked { squares, pairs });
    }

    pub fn at(&self, level: u32) -> &IdSet {
        &self.levels[(self.top - level) as usize].squares
    }

    /// How many leaves and nodes are marked.
    pub fn counts(&self) -> (usize, usize) {
        let mut counts = self.levels.iter().rev().map(|it| it.squares.len());
        (counts.next().unwrap_or(0), counts.sum())
    }

    /// The id that a marked square or pair has after the sweep.
    pub fn new_id(&self, (level, kind, id): Held) -> Id {
        match (kind, &self.levels[(self.top - level) as usize].pairs) {
            (Kind::Pair(speed), Some(pairs)) => pairs[speed as usize].index(id),
            _ => self.at(level).index(id),
        }
    }

    /// Drops all that is not marked, and renumbers the rest. If the store `will_fill_again`, it
    /// keeps the memory. The new ids hold even if the system then refuses memory for the tables.
    pub fn sweep(&self, store: &mut Store, will_fill_again: bool) -> Result<(), AllocError> {
        let kept = self.at(store.leaf_level);
        for (new, old) in (0..).zip(kept.ids()) {
            (store.leaves.entry(new)).set_key(store.leaves.entry(old).key());
        }
        store.leaves.truncate(kept.len());
        for (level, marks) in store.levels.iter_mut().zip(self.levels.windows(2).rev()) {
            sweep_level(level, &marks[0], &marks[1].squares);
        }
        // Motions are quickly found again.
        store.motions.iter_mut().for_each(|table| table.truncate(1));
        let (leaves, nodes) = self.counts();
        store.work += work::KEPT_ENTRY * (leaves + nodes) as u64;
        store.collections += 1;
        // In a deep tree the work moves on to new levels, so the past is no guide.
        let is_deep = store.levels.len() >= DEEP;
        let room = match will_fill_again && !is_deep && !store.quota.was_refused {
            true => (store.quota.room() / 100 * PLANNED_PERCENT).min(2 * store.quota.tables),
            false => 0,
        };
        share_out(store, room).or_else(|_| share_out(store, 0))
    }
}

fn pair_tables<'a>(
    level: Option<&'a Level>,
    marked: &'a Option<Box<[IdSet; 2]>>,
) -> impl Iterator<Item = (&'a Table<super::node::PairEntry>, &'a IdSet)> {
    let tables = SPEEDS
        .into_iter()
        .flat_map(move |speed| level?.pairs(speed));
    tables.zip(marked.iter().flat_map(|sets| &**sets))
}

/// Adds the children of the marked nodes of a level, and perhaps the results of its nodes and pairs.
fn mark_below(level: &Level, marked: &Marked, keep: Keep, set: &mut Builder) {
    let wants_results = matches!(keep, Keep::Results(_));
    marked.squares.ids().for_each(|id| {
        let node = level.nodes.entry(id);
        node.key().into_iter().for_each(|child| set.add(child));
        if wants_results {
            let memos = iter::once(&node.result).chain(level.slow().get(id as usize));
            memos.filter_map(Memo::id).for_each(|id| set.add(id));
        }
    });
    for (pairs, marked) in pair_tables(Some(level).filter(|_| wants_results), &marked.pairs) {
        let results = marked.ids().filter_map(|id| pairs.entry(id).result());
        results.flatten().for_each(|id| set.add(id));
    }
}

/// A node keeps its result if that square is marked too. A worker's claim is always kept.
fn sweep_level(level: &mut Level, marked: &Marked, below: &IdSet) {
    let renumbered = |memo: &Memo| match memo.get() {
        claim @ CLAIMED.. => claim,
        result => below.rank(result).unwrap_or(UNKNOWN),
    };
    let (kept, mut new) = (&marked.squares, 0);
    kept.ids().for_each(|old| {
        let (from, to) = (level.nodes.entry(old), level.nodes.entry(new));
        let result = renumbered(&from.result);
        to.set_key(from.key().map(|child| below.index(child)));
        to.result.set(result);
        if let Some(slow) = level.slow().get(old as usize) {
            level.slow()[new as usize].set(renumbered(slow));
        }
        new += 1;
    });
    level.nodes.truncate(kept.len());
    (level.slow.iter_mut()).for_each(|slow| slow.truncate(kept.len()));

    let (Some(streams), Some(marked)) = (&mut level.streams, &marked.pairs) else {
        return;
    };
    streams.motions.truncate(0);
    for (pairs, marked) in streams.pairs.iter_mut().zip(&**marked) {
        for (new, old) in (0..).zip(marked.ids()) {
            let (from, to) = (pairs.entry(old), pairs.entry(new));
            let (memo, result) = (from.result.get(), from.result());
            to.set_key(from.key().map(|id| kept.index(id)));
            match result.map(|pair| pair.map(|id| below.rank(id))) {
                Some([Some(first), Some(second)]) => to.set_result([first, second]),
                Some(_) => {}
                None => to.result.set(memo),
            }
        }
        pairs.truncate(marked.len());
    }
}
