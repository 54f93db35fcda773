//! StreamLife, after Adam P. Goucher: a step for patterns with opposed glider streams.
//!
//! Two streams that pass each other make new squares at every moment, so HashLife meets nothing
//! twice. Here a square is a pair of layers: northbound gliders, and everything else. Where each
//! layer is known to move as a whole, on lanes that never come near the other's, the future of the
//! pair is just the two layers moved. Anywhere else the recursion is HashLife's, and the kernel sees
//! the union. So the way that cells are sorted into layers affects the speed, never the result.
//!
//! Nothing is collected during such a step: one that runs out of memory is given up.

use std::array;

use bytemuck::{Pod, Zeroable};
use hashbrown::HashMap;
use num_bigint::BigUint;

use super::{
    leaf::{self, Leaf},
    limits::Limits,
    motion::{self, Motions},
    step::Halt,
    store::{self, LOWEST, Quad, Store, UNKNOWN},
    table::{Entry, Id, Table, hash_of_ids},
};
use crate::{pattern::quarters_at, sys::AllocError};

/// The recursion uses the call stack, and no pattern this large is a single machine.
const HIGHEST: u32 = 64;

/// The work of one new pair, besides the look-ups of its nodes.
const PAIR_WORK: u64 = 150;

/// The two layers of a square: everything else, and northbound gliders.
type Pair = [Id; 2];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PairEntry {
    pair: Pair,
    result: Pair,
}

impl Entry for PairEntry {
    type Key = Pair;

    fn new(pair: Pair) -> Self {
        Self {
            pair,
            result: [UNKNOWN; 2],
        }
    }

    #[inline(always)]
    fn key(&self) -> Pair {
        self.pair
    }

    #[inline(always)]
    fn hash(pair: &Pair) -> u64 {
        hash_of_ids(pair[0].into(), pair[1].into())
    }
}

/// What is known of the pairs of a store.
pub(super) struct Streams {
    /// By level, the full-speed results.
    pairs: Vec<Table<PairEntry>>,
    motions: Motions,
    /// The store's count of collections when its ids were noted.
    collections: u64,
    /// The work that plain HashLife took for a generation.
    cost_to_beat: f64,
    slower_steps: u32,
    /// How many pairs have been advanced by just moving their layers.
    pub shortcuts: u64,
}

impl Streams {
    pub fn new(cost_to_beat: f64) -> Self {
        Self {
            pairs: Vec::new(),
            motions: Motions::default(),
            collections: 0,
            cost_to_beat,
            slower_steps: 0,
            shortcuts: 0,
        }
    }

    /// A step must be a power of two that the kernel takes at full speed.
    pub fn can_take(generations: &BigUint, level: u32) -> bool {
        generations.count_ones() == 1
            && generations.bits() > u64::from(LOWEST - 2)
            && level <= HIGHEST
    }

    /// Whether to go on, after a step that took `cost` work a generation.
    pub fn pays(&mut self, cost: f64) -> bool {
        const STEPS_TO_WARM_UP: u32 = 6;
        self.slower_steps = if cost > self.cost_to_beat {
            self.slower_steps + 1
        } else {
            0
        };
        self.slower_steps < STEPS_TO_WARM_UP
    }

    pub fn forget_if_renumbered(&mut self, store: &Store) {
        if self.collections != store.collections {
            (self.pairs, self.motions, self.collections) =
                (Vec::new(), Motions::default(), store.collections);
        }
    }

    /// The middle half of `root`, 2^`exponent` generations on.
    pub fn step(
        &mut self,
        store: &mut Store,
        level: u32,
        root: Id,
        exponent: u32,
        limits: &mut Limits,
    ) -> Result<Id, Halt> {
        self.forget_if_renumbered(store);
        while self.pairs.len() <= level as usize {
            let table = Table::new()?;
            store.bytes += table.bytes();
            self.pairs.push(table);
        }
        let (slow, unions) = Default::default();
        let mut step = Step {
            store,
            known: self,
            slow,
            unions,
            full_speed: exponent + 2,
            limits,
        };
        let [result] = step.results(level, [[root, 0]])?;
        Ok(step.union(level - 1, result)?)
    }
}

struct Step<'a, 'b> {
    store: &'a mut Store,
    known: &'a mut Streams,
    /// Results above the level that runs at full speed.
    slow: HashMap<(u32, Pair), Pair>,
    unions: HashMap<(u32, Pair), Id>,
    full_speed: u32,
    limits: &'a mut Limits<'b>,
}

impl Step<'_, '_> {
    fn results<const N: usize>(
        &mut self,
        level: u32,
        mut pairs: [Pair; N],
    ) -> Result<[Pair; N], Halt> {
        if level > self.full_speed {
            for pair in pairs.iter_mut().filter(|pair| **pair != [0; 2]) {
                let key = (level, *pair);
                *pair = match self.slow.get(&key) {
                    Some(&result) => result,
                    None => self.recurse(level, *pair)?,
                };
                self.slow.insert(key, *pair);
            }
            return Ok(pairs);
        }
        let table = &mut self.known.pairs[level as usize];
        store::grow(table, N, &mut self.store.bytes, &self.store.resources)?;
        for (at, id) in table.intern_few(&pairs).into_iter().enumerate() {
            let known = self.known.pairs[level as usize].entries[id as usize].result;
            pairs[at] = if known[0] == UNKNOWN {
                self.work_out(level, pairs[at])?
            } else {
                known
            };
            self.known.pairs[level as usize].entries[id as usize].result = pairs[at];
            if known[0] == UNKNOWN && self.limits.are_reached(self.store.work) {
                return Err(Halt::Interrupted);
            }
        }
        Ok(pairs)
    }

    fn work_out(&mut self, level: u32, pair: Pair) -> Result<Pair, Halt> {
        self.store.work += PAIR_WORK;
        if level == LOWEST {
            return Ok(self.run_kernel(pair)?);
        }
        let mut motion = |id| self.known.motions.of(self.store, level, id);
        let first = motion(pair[0])?;
        let heading = if first.exists() {
            first.heading_past(motion(pair[1])?)
        } else {
            None
        };
        let Some(heading) = heading else {
            return self.recurse(level, pair);
        };
        self.known.shortcuts += u64::from(pair[0] != 0 && pair[1] != 0);
        let moved = [
            self.moved(level, pair[0], heading)?,
            self.moved(level, pair[1], motion::opposite(heading))?,
        ];
        Ok(if motion::is_northbound(heading) {
            [moved[1], moved[0]]
        } else {
            moved
        })
    }

    /// HashLife's own step, on both layers at once.
    fn recurse(&mut self, level: u32, pair: Pair) -> Result<Pair, Halt> {
        let nine = [
            self.store.nine(level, pair[0])?,
            self.store.nine(level, pair[1])?,
        ];
        let nine = self.results::<9>(level - 1, array::from_fn(|at| [nine[0][at], nine[1][at]]))?;
        let mut four = [[0; 4]; 2];
        for (layer, four) in four.iter_mut().enumerate() {
            let quads = store::four(nine.map(|pair| pair[layer]));
            if level <= self.full_speed {
                *four = self.store.few(level - 1, &quads)?;
            } else {
                for (middle, quad) in four.iter_mut().zip(quads) {
                    *middle = self.square(level - 2, quad, [1, 1], level - 3)?;
                }
            }
        }
        if level <= self.full_speed {
            let later =
                self.results::<4>(level - 1, array::from_fn(|at| [four[0][at], four[1][at]]))?;
            four = [later.map(|pair| pair[0]), later.map(|pair| pair[1])];
        }
        Ok(self.store.few(level - 1, &four)?)
    }

    fn run_kernel(&mut self, pair: Pair) -> Result<Pair, AllocError> {
        let [a, b] = pair.map(|id| self.store.level(LOWEST).children(id));
        let leaves = &self.store.leaves.entries;
        let union: [Leaf; 4] =
            array::from_fn(|at| leaves[a[at] as usize].union(&leaves[b[at] as usize]));
        let (middle, is_northbound) = motion::advance_and_sort(&self.store.kernel, &union);
        let id = self.store.leaf(middle)?;
        Ok(if is_northbound { [0, id] } else { [id, 0] })
    }

    /// The result of a node whose cells all move one way, a cell every four generations.
    fn moved(&mut self, level: u32, id: Id, heading: usize) -> Result<Id, AllocError> {
        let known = self.store.level(level).nodes.entries[id as usize];
        if known.result != UNKNOWN {
            return Ok(known.result);
        }
        // In sixteenths of the side: the middle starts at 4, and the cells travel 1.
        let corner = motion::HEADINGS[heading].map(|step| (4 - step) as u64);
        let result = self.square(level - 1, known.children, corner, level - 4)?;
        self.store.level_mut(level).nodes.entries[id as usize].result = result;
        Ok(result)
    }

    /// The square of this level that lies at `corner` in a quad of such squares, in units of 2^`unit` cells.
    fn square(
        &mut self,
        level: u32,
        quad: Quad,
        corner: [u64; 2],
        unit: u32,
    ) -> Result<Id, AllocError> {
        if corner == [0; 2] || quad == [0; 4] {
            return Ok(quad[0]);
        }
        if level == leaf::LEVEL {
            let leaves = quad.map(|id| self.store.leaves.entries[id as usize]);
            return self.store.leaf(Leaf::within(
                &leaves,
                corner.map(|at| (at << unit) as usize),
            ));
        }
        let half = 1 << (level - 1 - unit);
        let children = quad.map(|id| self.store.level(level).children(id));
        let quarters = quarters_at(children, corner.map(|at| (at / half) as usize));
        let mut ids = [0; 4];
        for (id, quarter) in ids.iter_mut().zip(quarters) {
            *id = self.square(level - 1, quarter, corner.map(|at| at % half), unit)?;
        }
        Ok(self.store.few(level, &[ids])?[0])
    }

    fn union(&mut self, level: u32, pair @ [a, b]: Pair) -> Result<Id, AllocError> {
        if a == 0 || b == 0 {
            return Ok(a | b);
        }
        if level == leaf::LEVEL {
            let leaves = &self.store.leaves.entries;
            return self
                .store
                .leaf(leaves[a as usize].union(&leaves[b as usize]));
        }
        if let Some(&id) = self.unions.get(&(level, pair)) {
            return Ok(id);
        }
        let [mut children, others] = pair.map(|id| self.store.level(level).children(id));
        for (child, other) in children.iter_mut().zip(others) {
            *child = self.union(level - 1, [*child, other])?;
        }
        let [id] = self.store.few(level, &[children])?;
        self.unions.insert((level, pair), id);
        Ok(id)
    }
}
