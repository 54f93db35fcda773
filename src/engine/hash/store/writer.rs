//! How one worker adds squares to a store that others share.

use super::{
    Store,
    leaf::Leaf,
    node::{Pair, Speed},
    table::{Entry, Id, Seeker, Spare, Table},
};
use crate::engine::hash::{
    quad::{self, Quad},
    work,
};

/// A table of this level is full. It can grow only once every worker has stopped.
#[derive(Clone, Copy)]
pub(crate) struct TableFull(pub u32);

/// Which of a level's tables an id belongs to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Square,
    Pair(Speed),
}

pub(crate) struct Writer {
    pub seeker: Seeker,
    /// By level: for its squares and its two tables of pairs. Level 0 serves the motions.
    spare: Vec<[Spare; 3]>,
    /// The work and the groups of look-ups since these were last taken.
    pub work: u64,
    pub rounds: u64,
    /// The most nodes to work on together.
    pub batch: usize,
}

impl Writer {
    pub fn new() -> Self {
        Self {
            seeker: Seeker::new(false),
            spare: Vec::new(),
            work: 0,
            rounds: 0,
            batch: 1,
        }
    }

    /// Gives up the ids that it has taken. This must follow any change to the tables but growth.
    pub fn forget_spare_ids(&mut self) {
        self.spare.clear();
    }

    /// Fills `ids` with those of the keys in a table of that level and kind.
    #[inline(always)]
    pub fn intern<E: Entry>(
        &mut self,
        table: &Table<E>,
        (level, kind): (u32, Kind),
        keys: &[E::Key],
        ids: &mut Vec<Id>,
    ) -> Result<(), TableFull> {
        if self.spare.len() <= level as usize {
            self.spare.resize(level as usize + 1, Default::default());
        }
        let spare = &mut self.spare[level as usize][match kind {
            Kind::Square => 0,
            Kind::Pair(speed) => 1 + speed as usize,
        }];
        let misses = self.seeker.misses;
        ids.resize(keys.len(), 0);
        let found = table.find_or_add(keys, ids, spare, &mut self.seeker);
        self.work += work::of_round(keys.len(), self.seeker.misses - misses);
        self.rounds += 1;
        found.ok_or(TableFull(level))
    }

    #[inline(always)]
    pub fn nodes(
        &mut self,
        store: &Store,
        level: u32,
        children: &[Quad],
        ids: &mut Vec<Id>,
    ) -> Result<(), TableFull> {
        self.intern(
            &store.level(level).nodes,
            (level, Kind::Square),
            children,
            ids,
        )
    }

    pub fn leaves(
        &mut self,
        store: &Store,
        leaves: &[Leaf],
        ids: &mut Vec<Id>,
    ) -> Result<(), TableFull> {
        self.intern(&store.leaves, (store.leaf_level, Kind::Square), leaves, ids)
    }

    /// Takes the first layer of each pair, and then the second of each.
    pub fn pairs(
        &mut self,
        store: &Store,
        (level, speed): (u32, Speed),
        layers: &[Id],
        keys: &mut Vec<Pair>,
        ids: &mut Vec<Id>,
    ) -> Result<(), TableFull> {
        let (firsts, seconds) = layers.split_at(layers.len() / 2);
        keys.clear();
        keys.extend(firsts.iter().zip(seconds).map(|(&a, &b)| [a, b]));
        let pairs = store.level(level).pairs(speed).expect("it is StreamLife");
        self.intern(pairs, (level, Kind::Pair(speed)), keys, ids)
    }

    /// Fills `lists.ids` with the nine overlapping squares of half the side, in reading order, of
    /// each node of that level whose children are in `lists.children`.
    #[inline(always)]
    pub fn nine(&mut self, store: &Store, level: u32, lists: &mut Lists) -> Result<(), TableFull> {
        let below = store.level(level - 1).nodes.entries();
        lists.quads.clear();
        for &[nw, ne, sw, se] in &lists.children {
            let children = |id: Id| below[id as usize].key();
            let four = [children(nw), children(ne), children(sw), children(se)];
            lists.quads.extend_from_slice(&quad::between(four));
        }
        self.nodes(store, level - 1, &lists.quads, &mut lists.between)?;
        lists.ids.clear();
        let between = lists.between.as_chunks().0;
        for (&[nw, ne, sw, se], &[n, w, c, e, s]) in lists.children.iter().zip(between) {
            lists
                .ids
                .extend_from_slice(&[nw, n, ne, w, c, e, sw, s, se]);
        }
        Ok(())
    }
}

/// Lists that are used again and again, so that a round allocates nothing.
#[derive(Default)]
pub(crate) struct Lists {
    pub children: Vec<Quad>,
    pub quads: Vec<Quad>,
    pub between: Vec<Id>,
    pub ids: Vec<Id>,
}

impl Lists {
    /// Takes the children of these nodes, and asks for their entries.
    #[inline(always)]
    pub fn take_children(&mut self, store: &Store, level: u32, ids: &[Id]) {
        let nodes = store.level(level).nodes.entries();
        self.children.clear();
        (self.children).extend(ids.iter().map(|&id| nodes[id as usize].key()));
        store.prefetch(level - 1, self.children.as_flattened());
    }
}
