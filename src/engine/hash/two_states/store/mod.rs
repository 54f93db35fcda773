//! Every square that HashLife knows, in one table a level, within the memory limit.

pub(super) mod collect;
mod id_set;
pub(super) mod leaf;
pub(super) mod node;
pub(super) mod table;
mod words;

use self::{
    leaf::{Leaf, LeafEntry},
    node::{LOWEST, Memo, Node, Speed, UNKNOWN},
    table::{Entry, Id, Table},
};
use super::sync;
use crate::{
    engine::{
        hash::{
            quad::{self, Quad},
            work,
        },
        resources::Resources,
    },
    kernel::Kernel,
    sys::{AllocError, HugeVec},
};

/// From this many levels on, the tables count threefold. Thousands of small ones, which all keep
/// growing, leave gaps in the heap that can be larger than they are.
const DEEP: usize = 512;

/// The nodes of one level.
pub(crate) struct LevelTable {
    pub nodes: Table<Node>,
    /// Results at [`Speed::Slow`], by id, if the step needs any at this level. They expire when the
    /// step changes; the others never do.
    pub slow: HugeVec<Memo>,
}

impl LevelTable {
    #[inline(always)]
    pub fn children(&self, id: Id) -> Quad {
        self.nodes.entry(id).key()
    }

    #[inline(always)]
    pub fn memo(&self, speed: Speed, id: Id) -> &Memo {
        match speed {
            Speed::Full => &self.nodes.entry(id).result,
            Speed::Slow => &self.slow[id as usize],
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.nodes.bytes() + self.slow.bytes()
    }

    /// Gives every id that the table has room for a slow result, and keeps those before `kept`.
    pub fn fit_slow(&mut self, kept: usize) -> Result<(), AllocError> {
        let capacity = self.nodes.capacity();
        if self.slow.len() != capacity {
            self.slow.resize_zeroed(capacity)?;
        }
        // The empty square stays empty.
        self.slow
            .iter()
            .skip(kept.max(1))
            .for_each(|memo| memo.set(UNKNOWN));
        Ok(())
    }
}

/// The bytes that the engine holds, counted against its memory limit.
pub(crate) struct MemoryQuota {
    pub resources: Resources,
    /// The tables, and StreamLife's.
    pub tables: usize,
    /// The tasks of the step in hand.
    pub tasks: usize,
    /// Kept free for a copy of the pattern, which is made to load or save it.
    pub snapshot: usize,
    /// Whether the system has refused a table its memory. Only a collection makes it usable again.
    pub was_refused: bool,
    /// Whether the tree has [`DEEP`] levels.
    is_deep: bool,
}

impl MemoryQuota {
    /// Whether the tables may take that many bytes in all. A ninth of the limit is left for marking
    /// garbage, and for buffers.
    pub fn allows(&self, tables: usize) -> bool {
        let bytes = tables
            .saturating_mul(if self.is_deep { 3 } else { 1 })
            .saturating_add(self.tasks)
            .saturating_add(self.snapshot);
        self.resources.allows(bytes.saturating_add(bytes / 8))
    }

    /// The tasks that a worker takes in one round.
    pub fn group(&self) -> usize {
        /// With less memory than this, the tasks of whole groups would take much of it.
        const AMPLE: usize = 4 << 20;
        if self.resources.allows(AMPLE) {
            self.resources.tuning.hash.group
        } else {
            1
        }
    }

    pub fn claim(&mut self, bytes: usize) -> Result<(), AllocError> {
        if !self.allows(self.tables + bytes) {
            return Err(AllocError);
        }
        self.tables += bytes;
        Ok(())
    }

    /// Makes room for `count` more entries, and allows for their slow results if the table `has_slow`.
    /// A table grows a lot while it is small, and a little near the limit.
    #[inline]
    pub fn reserve<E: Entry>(
        &mut self,
        table: &mut Table<E>,
        count: usize,
        has_slow: bool,
    ) -> Result<(), AllocError> {
        let needed = table.len() + count;
        if needed <= table.capacity() {
            return Ok(());
        }
        let others = self.tables - table.bytes();
        // Only Linux moves pages to a larger mapping; elsewhere the entries are copied.
        let copied = if cfg!(target_os = "linux") {
            0
        } else {
            table.len() * size_of::<E>()
        };
        let fits = |&capacity: &usize| {
            let slow = HugeVec::<Memo>::bytes_for;
            let more = if has_slow {
                slow(capacity) - slow(table.capacity())
            } else {
                0
            };
            self.allows(others + copied + more + Table::<E>::bytes_for(capacity))
        };
        let factor = if (1 << 10..1 << 16).contains(&needed) {
            4
        } else {
            2
        };
        let capacities = [factor * needed, needed + needed / 2, needed + needed / 8];
        let capacity = capacities.into_iter().find(fits).ok_or(AllocError)?;
        let resized = self.resize(table, capacity);
        self.tables = others + table.bytes();
        resized
    }

    /// Resizes a table and indexes it again, on every core if it is large.
    pub fn resize<E: Entry>(
        &mut self,
        table: &mut Table<E>,
        capacity: usize,
    ) -> Result<(), AllocError> {
        table
            .resize(capacity)
            .inspect_err(|_| self.was_refused = true)?;
        let (table, len) = (&*table, table.len());
        let share = self.resources.tuning.hash.entries_a_thread;
        match (len >= 2 * share).then(|| self.resources.pool()).flatten() {
            None => table.index(1..len, false),
            Some(pool) => pool.in_place_scope(|scope| {
                let share = len.div_ceil(pool.current_num_threads()).max(share);
                for start in (share..len).step_by(share) {
                    scope.spawn(move |_| table.index(start..len.min(start + share), true));
                }
                table.index(1..share, true);
            }),
        }
        Ok(())
    }
}

pub(crate) struct Store {
    pub kernel: Kernel,
    pub quota: MemoryQuota,
    pub leaves: Table<LeafEntry>,
    /// From level [`LOWEST`] up.
    pub levels: Vec<LevelTable>,
    /// How often garbage has been collected, which changes the ids.
    pub collections: u64,
    /// The [work] done so far.
    pub work: u64,
    /// How many squares have been made.
    pub added: u64,
}

impl Store {
    pub fn new(kernel: Kernel, resources: Resources) -> Result<Self, AllocError> {
        let leaves = Table::new()?;
        Ok(Self {
            kernel,
            quota: MemoryQuota {
                resources,
                tables: leaves.bytes(),
                tasks: 0,
                snapshot: 0,
                was_refused: false,
                is_deep: false,
            },
            leaves,
            levels: Vec::new(),
            collections: 0,
            work: 0,
            added: 0,
        })
    }

    #[inline(always)]
    pub fn level(&self, level: u32) -> &LevelTable {
        &self.levels[(level - LOWEST) as usize]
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
        match level {
            leaf::LEVEL => self.leaves.len(),
            _ => self.level(level).nodes.len(),
        }
    }

    /// Asks for a square's entry ahead of its use.
    #[inline(always)]
    pub fn prefetch(&self, level: u32, ids: &[Id]) {
        match level {
            leaf::LEVEL => {
                let leaves = self.leaves.view();
                ids.iter().for_each(|&id| leaves.prefetch(id));
            }
            _ => {
                let nodes = self.level(level).nodes.view();
                ids.iter().for_each(|&id| nodes.prefetch(id));
            }
        }
    }

    /// Makes room for `count` more squares of a level, if the memory limit allows.
    pub fn reserve(&mut self, level: u32, count: usize) -> Result<(), AllocError> {
        let Some(at) = level.checked_sub(LOWEST) else {
            return self.quota.reserve(&mut self.leaves, count, false);
        };
        while self.levels.len() <= at as usize {
            let level = LevelTable {
                nodes: Table::new()?,
                slow: HugeVec::new(),
            };
            self.quota.is_deep = self.levels.len() >= DEEP;
            self.quota.claim(level.bytes())?;
            self.levels.push(level);
        }
        let level = &mut self.levels[at as usize];
        if level.slow.is_empty() {
            return self.quota.reserve(&mut level.nodes, count, false);
        }
        self.quota.reserve(&mut level.nodes, count, true)?;
        let (len, bytes) = (level.slow.len(), level.slow.bytes());
        if len < level.nodes.capacity() {
            level
                .fit_slow(len)
                .inspect_err(|_| self.quota.was_refused = true)?;
            self.quota.tables += level.slow.bytes() - bytes;
        }
        Ok(())
    }

    /// Forgets a level's slow results, and keeps room for new ones if they are `needed`.
    pub fn reset_slow(&mut self, level: u32, needed: bool) -> Result<(), AllocError> {
        let level = &mut self.levels[(level - LOWEST) as usize];
        let others = self.quota.tables - level.slow.bytes();
        let mut outcome = Err(AllocError);
        if needed
            && (!level.slow.is_empty()
                || self
                    .quota
                    .allows(others + HugeVec::<Memo>::bytes_for(level.nodes.capacity())))
        {
            outcome = level.fit_slow(0);
        }
        if outcome.is_err() {
            level.slow = HugeVec::new();
        }
        self.quota.tables = others + level.slow.bytes();
        if needed { outcome } else { Ok(()) }
    }

    /// The ids of nodes with these children.
    pub fn intern_nodes(&mut self, level: u32, children: &[Quad]) -> Result<Vec<Id>, AllocError> {
        self.reserve(level, children.len())?;
        let before = self.len(level);
        let ids = self.levels[(level - LOWEST) as usize]
            .nodes
            .intern(children);
        self.count(ids.len(), self.len(level) - before);
        Ok(ids)
    }

    /// The nine overlapping squares of half the side of each node, in reading order.
    pub fn nine(&mut self, level: u32, ids: &[Id]) -> Result<Vec<[Id; 9]>, AllocError> {
        let corners: Vec<_> = ids
            .iter()
            .map(|&id| self.level(level).children(id))
            .collect();
        self.prefetch(level - 1, corners.as_flattened());
        let below = self.level(level - 1);
        let between: Vec<_> = corners
            .iter()
            .map(|four| quad::between(four.map(|id| below.children(id))))
            .collect();
        let between = self.intern_nodes(level - 1, between.as_flattened())?;
        let nine = |([nw, ne, sw, se], &[n, w, c, e, s]): (Quad, &[Id; 5])| {
            [nw, n, ne, w, c, e, sw, s, se]
        };
        Ok(corners
            .into_iter()
            .zip(between.as_chunks().0)
            .map(nine)
            .collect())
    }

    /// The ids of these leaves.
    pub fn intern_leaves(&mut self, leaves: &[Leaf]) -> Result<Vec<Id>, AllocError> {
        self.reserve(leaf::LEVEL, leaves.len())?;
        let before = self.leaves.len();
        let ids = self.leaves.intern(leaves);
        self.count(ids.len(), self.leaves.len() - before);
        Ok(ids)
    }

    fn count(&mut self, look_ups: usize, added: usize) {
        self.work += work::ROUND + work::LOOK_UP * look_ups as u64 + work::NEW_ENTRY * added as u64;
        self.added += added as u64;
    }
}
