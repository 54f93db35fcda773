//! Every square that HashLife knows, in one table a level, within the memory limit.

mod cells;
pub(super) mod collect;
mod id_set;
pub(super) mod leaf;
mod level;
pub(super) mod node;
mod quota;
pub(super) mod states;
pub(super) mod table;
mod words;
pub(super) mod writer;

use self::{
    leaf::{Leaf, LeafEntry},
    level::{Level, Streams},
    node::{Speed, UNKNOWN},
    quota::Quota,
    table::{Entry, Id, Resizable, Table},
};
use super::{quad::Quad, streams::motion::MotionEntry, sync, work};
use crate::{
    engine::resources::Resources,
    kernel::Kernel,
    rule::Diagram,
    sys::{AllocError, prefetch_whole},
};

/// From this many levels on, the tables count threefold. Thousands of small ones, which all keep
/// growing, leave gaps in the heap that can be larger than they are.
pub(super) const DEEP: usize = 512;

/// Id 0 is the empty square of every level, and no other is empty.
pub(crate) struct Store {
    /// What advances the leaves: the diagram if the rule has more than two states, or else the kernel.
    pub kernel: Kernel,
    pub diagram: Option<Diagram>,
    pub quota: Quota,
    pub leaves: Table<LeafEntry>,
    pub leaf_level: u32,
    /// From the level above the leaves up.
    levels: Vec<Level>,
    /// Present under StreamLife: the distinct ways in which nodes move.
    pub motions: Option<Table<MotionEntry>>,
    /// How often garbage has been collected, which changes the ids.
    pub collections: u64,
    /// The [work] done so far.
    pub work: u64,
    /// How many squares have been made.
    pub added: u64,
}

impl Store {
    pub fn new(
        kernel: Kernel,
        diagram: Option<Diagram>,
        resources: Resources,
    ) -> Result<Self, AllocError> {
        let leaves = Table::new()?;
        Ok(Self {
            kernel,
            leaf_level: diagram.as_ref().map_or(leaf::LEVEL, |_| states::LEVEL),
            diagram,
            quota: Quota::new(resources, leaves.bytes()),
            leaves,
            levels: Vec::new(),
            motions: None,
            collections: 0,
            work: 0,
            added: 0,
        })
    }

    /// Whether even and odd generations follow different rules.
    pub fn alternates(&self) -> bool {
        self.diagram.is_none() && self.kernel.alternates()
    }

    #[inline(always)]
    pub fn level(&self, level: u32) -> &Level {
        &self.levels[(level - self.leaf_level - 1) as usize]
    }

    /// The highest level that has a table.
    pub fn top(&self) -> u32 {
        self.leaf_level + self.levels.len() as u32
    }

    #[inline(always)]
    pub fn children(&self, level: u32, id: Id) -> Quad {
        self.level(level).children(id)
    }

    #[inline(always)]
    pub fn leaf(&self, id: Id) -> Leaf {
        self.leaves.entry(id).key()
    }

    #[inline(always)]
    pub fn four_leaves(&self, [nw, ne, sw, se]: Quad) -> [Leaf; 4] {
        [self.leaf(nw), self.leaf(ne), self.leaf(sw), self.leaf(se)]
    }

    /// Every id of that level is below this.
    pub fn len(&self, level: u32) -> usize {
        match level == self.leaf_level {
            true => self.leaves.len(),
            false => self.level(level).nodes.len(),
        }
    }

    /// Asks for squares' entries ahead of their use.
    #[inline(always)]
    pub fn prefetch(&self, level: u32, ids: &[Id]) {
        if level == self.leaf_level {
            let leaves = self.leaves.entries();
            (ids.iter()).for_each(|&id| prefetch_whole(leaves, id as usize));
        } else {
            let nodes = self.level(level).nodes.entries();
            (ids.iter()).for_each(|&id| prefetch_whole(nodes, id as usize));
        }
    }

    /// Makes room for `count` more entries in each table of a level, if the memory limit allows.
    pub fn reserve(&mut self, level: u32, count: usize) -> Result<(), AllocError> {
        if let Some(motions) = &mut self.motions {
            self.quota.reserve(motions, 1, 0)?;
        }
        if level == self.leaf_level {
            return self.quota.reserve(&mut self.leaves, count, 0);
        }
        while self.top() < level {
            let level = Level::new()?;
            self.quota.weight = if self.levels.len() < DEEP { 1 } else { 3 };
            self.quota.claim(level.bytes())?;
            self.levels.push(level);
        }
        let tables = self.levels[(level - self.leaf_level - 1) as usize].tables();
        let reserved =
            { tables }.try_for_each(|(table, beside)| self.quota.reserve(table, count, beside));
        self.change_arrays(level, |_| {}).and(reserved)
    }

    /// Changes what is kept beside the nodes of a level, and sizes it to fit them.
    fn change_arrays(
        &mut self,
        level: u32,
        change: impl FnOnce(&mut Level),
    ) -> Result<(), AllocError> {
        let level = &mut self.levels[(level - self.leaf_level - 1) as usize];
        self.quota.tables -= level.bytes();
        change(level);
        let fitted = match self.quota.was_refused {
            true => Err(AllocError),
            false => level.fit_arrays(),
        };
        self.quota.tables += level.bytes();
        fitted.inspect_err(|_| self.quota.was_refused = true)
    }

    /// Forgets a level's slow results, and keeps room for new ones if they are `needed`.
    pub fn reset_slow(&mut self, level: u32, needed: bool) -> Result<(), AllocError> {
        let table = self.level(level);
        if let Some(pairs) = table.pairs(Speed::Slow) {
            let entries = &pairs.entries()[1..pairs.len()];
            // Those that are not in use stay the empty pair's.
            let used = entries.iter().filter(|entry| entry.key() != [0; 2]);
            used.for_each(|entry| entry.result.set(UNKNOWN));
            return Ok(());
        }
        let more = size_of::<Id>() * table.nodes.capacity();
        if needed && table.slow.is_none() && !self.quota.allows(self.quota.tables + more) {
            return Err(AllocError);
        }
        self.change_arrays(level, |level| {
            level.slow = needed.then(|| level.slow.take().unwrap_or_else(level::by_id));
            level.slow.iter_mut().for_each(|slow| slow.truncate(0));
        })
    }

    /// Gives every level the tables of StreamLife in place of its slow results.
    pub fn begin_streams(&mut self) -> Result<(), AllocError> {
        if self.motions.is_none() {
            let motions = Table::new()?;
            self.quota.claim(motions.bytes())?;
            self.motions = Some(motions);
        }
        for level in self.leaf_level + 1..=self.top() {
            if self.level(level).streams.is_none() {
                let more = size_of::<Id>() * self.level(level).nodes.capacity();
                if !self.quota.allows(self.quota.tables + more) {
                    return Err(AllocError);
                }
                let streams = Some(Streams::new()?);
                self.change_arrays(level, |level| (level.slow, level.streams) = (None, streams))?;
            }
        }
        Ok(())
    }

    pub fn end_streams(&mut self) {
        self.motions = None;
        (self.levels.iter_mut()).for_each(|level| level.streams = None);
        self.quota.tables = self.bytes();
    }

    /// The bytes of all the tables.
    pub fn bytes(&self) -> usize {
        let levels = self.levels.iter().map(Level::bytes);
        self.leaves.bytes() + self.motions.as_ref().map_or(0, Table::bytes) + levels.sum::<usize>()
    }

    /// The ids of nodes with these children, which are made if need be.
    pub fn intern_nodes(&mut self, level: u32, children: &[Quad]) -> Result<Vec<Id>, AllocError> {
        self.reserve(level, children.len())?;
        let before = self.len(level);
        let nodes = &mut self.levels[(level - self.leaf_level - 1) as usize].nodes;
        let ids = nodes.intern(children);
        self.count(ids.len(), self.len(level) - before);
        Ok(ids)
    }

    /// The ids of these leaves.
    pub fn intern_leaves(&mut self, leaves: &[Leaf]) -> Result<Vec<Id>, AllocError> {
        self.reserve(self.leaf_level, leaves.len())?;
        let before = self.leaves.len();
        let ids = self.leaves.intern(leaves);
        self.count(ids.len(), self.leaves.len() - before);
        Ok(ids)
    }

    fn count(&mut self, look_ups: usize, added: usize) {
        self.work += work::of_round(look_ups, added as u64);
        self.added += added as u64;
    }
}
