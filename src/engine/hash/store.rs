//! Every square that HashLife knows, in one table a level, within the memory limit.

use bytemuck::{Pod, Zeroable};

use super::{
    leaf::{self, Leaf},
    table::{Entry, Id, Table, hash_of_ids},
};
use crate::{engine::resources::Resources, kernel::Kernel, sys::AllocError};

/// Four squares of one level: north-west, north-east, south-west, south-east.
pub(super) type Quad = [Id; 4];

/// A result that has not been worked out.
pub(super) const UNKNOWN: Id = Id::MAX;
/// A result that is being worked out.
pub(super) const PENDING: Id = Id::MAX - 1;

/// The level whose children are leaves.
pub(super) const LOWEST: u32 = leaf::LEVEL + 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    pub children: Quad,
    /// The middle half of this square of level k, 2^(k-2) generations after an even one.
    pub result: Id,
}

impl Entry for Node {
    type Key = Quad;

    #[inline(always)]
    fn new(children: Quad) -> Self {
        Self {
            children,
            result: UNKNOWN,
        }
    }

    #[inline(always)]
    fn key(&self) -> Quad {
        self.children
    }

    #[inline(always)]
    fn hash(children: &Quad) -> u64 {
        let [north, south]: [u64; 2] = bytemuck::cast(*children);
        hash_of_ids(north, south)
    }
}

/// How far a node of level k is to be advanced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Speed {
    /// 2^(k-2) generations, which is all that it can foresee.
    #[default]
    Full,
    /// The current step's length modulo 2^(k-2).
    Slow,
}

/// The nodes of one level.
pub(super) struct Level {
    pub nodes: Table<Node>,
    /// Results at [`Speed::Slow`], by id. They expire when the step changes; the others never do.
    pub slow: Vec<Id>,
}

impl Level {
    #[inline(always)]
    pub fn children(&self, id: Id) -> Quad {
        self.nodes.entries[id as usize].children
    }

    #[inline(always)]
    pub fn result(&mut self, speed: Speed, id: Id) -> &mut Id {
        match speed {
            Speed::Full => &mut self.nodes.entries[id as usize].result,
            Speed::Slow => &mut self.slow[id as usize],
        }
    }

    /// Gives every node a place for its slow result.
    pub fn extend_slow(&mut self) {
        self.slow.resize(self.nodes.len(), UNKNOWN);
    }
}

pub(super) struct Store {
    pub kernel: Kernel,
    pub resources: Resources,
    pub leaves: Table<Leaf>,
    /// From level [`LOWEST`] up.
    pub levels: Vec<Level>,
    /// What the tables take.
    pub bytes: usize,
    /// How often garbage has been collected, which changes the ids.
    pub collections: u64,
    /// The work done so far, in units of about a nanosecond.
    pub work: u64,
}

impl Store {
    pub fn new(kernel: Kernel, resources: Resources) -> Result<Self, AllocError> {
        let leaves = Table::new()?;
        Ok(Self {
            kernel,
            resources,
            bytes: leaves.bytes(),
            leaves,
            levels: Vec::new(),
            collections: 0,
            work: 0,
        })
    }

    #[inline(always)]
    pub fn level(&self, level: u32) -> &Level {
        &self.levels[(level - LOWEST) as usize]
    }

    #[inline(always)]
    pub fn level_mut(&mut self, level: u32) -> &mut Level {
        &mut self.levels[(level - LOWEST) as usize]
    }

    /// Every id of that level is below this.
    pub fn len(&self, level: u32) -> usize {
        match level {
            leaf::LEVEL => self.leaves.len(),
            _ => self.level(level).nodes.len(),
        }
    }

    /// Makes room for `count` more squares of a level, if the memory limit allows.
    #[inline(always)]
    pub fn reserve(&mut self, level: u32, count: usize) -> Result<(), AllocError> {
        let room = match level.checked_sub(LOWEST) {
            Some(index) => self
                .levels
                .get(index as usize)
                .map_or(0, |level| level.nodes.room()),
            None => self.leaves.room(),
        };
        if room >= count {
            Ok(())
        } else {
            self.grow(level, count)
        }
    }

    #[cold]
    fn grow(&mut self, level: u32, count: usize) -> Result<(), AllocError> {
        let Some(index) = level.checked_sub(LOWEST) else {
            return grow(&mut self.leaves, count, &mut self.bytes, &self.resources);
        };
        while self.levels.len() <= index as usize {
            let nodes = Table::new()?;
            self.bytes += nodes.bytes();
            self.levels.push(Level {
                nodes,
                slow: vec![0],
            });
        }
        grow(
            &mut self.levels[index as usize].nodes,
            count,
            &mut self.bytes,
            &self.resources,
        )
    }

    /// The ids of nodes with these children.
    pub fn nodes(&mut self, level: u32, children: &[Quad]) -> Result<Vec<Id>, AllocError> {
        self.reserve(level, children.len())?;
        let mut ids = Vec::new();
        self.level_mut(level).nodes.intern(children, &mut ids);
        Ok(ids)
    }

    pub fn node(&mut self, level: u32, children: Quad) -> Result<Id, AllocError> {
        Ok(self.nodes(level, &[children])?[0])
    }

    pub fn few<const N: usize>(
        &mut self,
        level: u32,
        children: &[Quad; N],
    ) -> Result<[Id; N], AllocError> {
        if children.as_flattened().iter().fold(0, |any, id| any | id) == 0 {
            return Ok([0; N]);
        }
        self.reserve(level, N)?;
        let ids = self.level_mut(level).nodes.intern_few(children);
        self.work += 2 * self.level_mut(level).nodes.take_work();
        Ok(ids)
    }

    /// The nine overlapping squares of half a node's side, in reading order.
    pub fn nine(&mut self, level: u32, id: Id) -> Result<[Id; 9], AllocError> {
        let children @ [nw, ne, sw, se] = self.level(level).children(id);
        let between = between(children.map(|child| self.level(level - 1).children(child)));
        let [n, w, c, e, s] = self.few(level - 1, &between)?;
        Ok([nw, n, ne, w, c, e, sw, s, se])
    }

    pub fn leaf(&mut self, leaf: Leaf) -> Result<Id, AllocError> {
        self.reserve(leaf::LEVEL, 1)?;
        Ok(self.leaves.intern_few(&[leaf])[0])
    }

    /// The ids of these leaves.
    pub fn leaves(&mut self, leaves: &[Leaf]) -> Result<Vec<Id>, AllocError> {
        self.reserve(leaf::LEVEL, leaves.len())?;
        let mut ids = Vec::new();
        self.leaves.intern(leaves, &mut ids);
        Ok(ids)
    }
}

/// Grows a table by as much as is allowed: a lot while it is small, a little near the limit.
pub(super) fn grow<E: Entry>(
    table: &mut Table<E>,
    count: usize,
    total: &mut usize,
    resources: &Resources,
) -> Result<(), AllocError> {
    if table.room() >= count {
        return Ok(());
    }
    let (needed, others) = (table.len() + count, *total - table.bytes());
    let generous = if (1 << 10..1 << 16).contains(&needed) {
        4 * needed
    } else {
        2 * needed
    };
    // The rest is kept for slow results, for collecting, and for a snapshot.
    let fits =
        |&capacity: &usize| resources.allows((others + Table::<E>::bytes_for(capacity)) / 3 * 4);
    let capacity = [generous, needed + needed / 2, needed + needed / 8]
        .into_iter()
        .find(fits)
        .ok_or(AllocError)?;
    let resized = table.resize(capacity);
    *total = others + table.bytes();
    resized
}

/// The middle of the square that four nodes make, from their children.
#[inline(always)]
pub(super) fn middle([nw, ne, sw, se]: [Quad; 4]) -> Quad {
    [nw[3], ne[2], sw[1], se[0]]
}

/// The squares that lie between four nodes, from their children: north, west, middle, east, south.
#[inline(always)]
pub(super) fn between(four @ [nw, ne, sw, se]: [Quad; 4]) -> [Quad; 5] {
    [
        [nw[1], ne[0], nw[3], ne[2]],
        [nw[2], nw[3], sw[0], sw[1]],
        middle(four),
        [ne[2], ne[3], se[0], se[1]],
        [sw[1], se[0], sw[3], se[2]],
    ]
}

/// The four overlapping quads in three by three squares.
#[inline(always)]
pub(super) fn four([nw, n, ne, w, c, e, sw, s, se]: [Id; 9]) -> [Quad; 4] {
    [[nw, n, w, c], [n, ne, c, e], [w, c, sw, s], [c, e, s, se]]
}
