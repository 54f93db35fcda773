//! StreamLife, after Adam P. Goucher: a step for patterns with opposed glider streams.
//!
//! Two streams that pass each other make new squares at every moment, so HashLife meets nothing
//! twice. Here a square is a pair of layers: northbound gliders, and everything else. Where each
//! layer is known to move as a whole, on lanes that never come near the other's, the future of the
//! pair is just the two layers moved. Anywhere else the recursion is HashLife's, and the kernel sees
//! the union. So the way that cells are sorted into layers affects the speed, never the result.
//!
//! Each call takes a batch of pairs, so that their look-ups overlap. Nothing is collected during
//! such a step: one that runs out of memory is given up.

mod lanes;
pub(super) mod motion;

use std::{
    array,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use bytemuck::{Zeroable, cast};
use num_bigint::BigUint;

use self::motion::Motions;
use super::store::{
    Store,
    leaf::{self, Leaf},
    node::{LOWEST, Speed, UNKNOWN},
    table::{Entry, Id, Table, hash_of_ids},
};
use crate::{
    engine::hash::{
        quad::{self, Quad},
        work::{self, Halt, Limits},
    },
    pattern::quarters_at,
    sys::AllocError,
};

/// The recursion uses the call stack, and no pattern this large is a single machine.
const HIGHEST: u32 = 64;

/// The two layers of a square: everything else, and northbound gliders.
type Pair = [Id; 2];

#[derive(Zeroable)]
struct PairEntry {
    pair: AtomicU64,
    result: AtomicU64,
}

impl PairEntry {
    fn result(&self) -> Pair {
        cast(self.result.load(Relaxed))
    }

    fn set_result(&self, result: Pair) {
        self.result.store(cast(result), Relaxed);
    }
}

impl Entry for PairEntry {
    type Key = Pair;

    #[inline(always)]
    fn set_key(&self, pair: Pair) {
        self.pair.store(cast(pair), Relaxed);
        self.set_result([UNKNOWN; 2]);
    }

    #[inline(always)]
    fn key(&self) -> Pair {
        cast(self.pair.load(Relaxed))
    }

    #[inline(always)]
    fn hash(pair: &Pair) -> u64 {
        hash_of_ids(pair[0].into(), pair[1].into())
    }
}

/// What is worked out for a pair.
#[derive(Clone, Copy)]
enum Question {
    Result(Speed),
    /// The union of the two layers, given as the first of a pair.
    Union,
}

/// What is known of the pairs of a store.
pub(crate) struct Streams {
    /// By level: full-speed results, slow results, and unions.
    answers: [Vec<Table<PairEntry>>; 3],
    /// The slow results are for a step of 2 to this power.
    exponent: u32,
    motions: Motions,
    /// The store's count of collections when its ids were noted.
    collections: u64,
    /// The work that plain HashLife took for a generation.
    cost_to_beat: f64,
    slower_steps: u32,
    /// How many pairs of live layers have been advanced by just moving them.
    pub shortcuts: u64,
}

impl Streams {
    pub fn new(cost_to_beat: f64, store: &Store) -> Self {
        Self {
            answers: Default::default(),
            exponent: 0,
            motions: Motions::default(),
            collections: store.collections,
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

    pub fn forget_if_renumbered(&mut self, store: &mut Store) {
        if std::mem::replace(&mut self.collections, store.collections) != store.collections {
            self.forget(store);
        }
    }

    /// Frees all that is known.
    pub fn forget(&mut self, store: &mut Store) {
        let tables = self.answers.iter().flatten().map(Table::bytes);
        store.quota.tables -= tables.sum::<usize>() + self.motions.bytes();
        (self.answers, self.motions) = Default::default();
    }

    /// The middle half of `root`, 2^`exponent` generations on.
    pub fn step(
        &mut self,
        store: &mut Store,
        level: u32,
        root: Id,
        exponent: u32,
        limits: Limits,
    ) -> Result<Id, Halt> {
        self.forget_if_renumbered(store);
        if std::mem::replace(&mut self.exponent, exponent) != exponent {
            store.quota.tables -= self.answers[1]
                .drain(..)
                .map(|table| table.bytes())
                .sum::<usize>();
        }
        for tables in &mut self.answers {
            while tables.len() <= level as usize {
                let table = Table::new()?;
                store.quota.claim(table.bytes())?;
                tables.push(table);
            }
        }
        let mut step = Step {
            next_check: 0,
            store,
            known: self,
            limits,
        };
        let result = step.results(level, &[[root, 0]])?;
        Ok(step.answers(Question::Union, level - 1, &result)?[0][0])
    }
}

struct Step<'a> {
    store: &'a mut Store,
    known: &'a mut Streams,
    limits: Limits<'a>,
    next_check: u64,
}

/// A square at an offset, as x and y, within a quad of squares of its own size.
type Offset = (Quad, [u8; 2]);

impl Step<'_> {
    fn speed(&self, level: u32) -> Speed {
        if level > self.known.exponent + 2 {
            Speed::Slow
        } else {
            Speed::Full
        }
    }

    fn results(&mut self, level: u32, pairs: &[Pair]) -> Result<Vec<Pair>, Halt> {
        self.answers(Question::Result(self.speed(level)), level, pairs)
    }

    /// Looks the answers up, and works out those that are new.
    fn answers(
        &mut self,
        question: Question,
        level: u32,
        pairs: &[Pair],
    ) -> Result<Vec<Pair>, Halt> {
        let (kind, at) = match question {
            Question::Result(speed) => (speed as usize, level as usize),
            Question::Union => (2, level as usize),
        };
        let table = &mut self.known.answers[kind][at];
        self.store.quota.reserve(table, pairs.len(), false)?;
        let ids = table.intern(pairs);
        let mut new: Vec<_> = ids
            .iter()
            .copied()
            .filter(|&id| table.entry(id).result()[0] == UNKNOWN)
            .collect();
        new.sort_unstable();
        new.dedup();
        self.store.work +=
            work::ROUND + work::LOOK_UP * ids.len() as u64 + work::NEW_ENTRY * new.len() as u64;

        for batch in new.chunks(self.store.quota.resources.tuning.hash.stream_batch) {
            let table = &self.known.answers[kind][at];
            let pairs: Vec<_> = batch.iter().map(|&id| table.entry(id).key()).collect();
            self.store.prefetch(level, pairs.as_flattened());
            let answers = match question {
                Question::Union => self.unite(level, &pairs)?,
                Question::Result(_) if level == LOWEST => self.run_kernel(&pairs)?,
                Question::Result(Speed::Full) => self.move_or_recurse(level, pairs)?,
                Question::Result(Speed::Slow) => self.recurse(level, &pairs)?,
            };
            for (&id, answer) in batch.iter().zip(answers) {
                self.known.answers[kind][at].entry(id).set_result(answer);
            }
            // Stopping only after a batch means that every call makes progress.
            let work = self.store.work;
            if work >= self.next_check {
                self.next_check = work + self.limits.until_next_check(work);
                if self.limits.are_reached(work) {
                    return Err(Halt::Interrupted);
                }
            }
        }
        let table = &self.known.answers[kind][at];
        Ok(ids.iter().map(|&id| table.entry(id).result()).collect())
    }

    fn move_or_recurse(&mut self, level: u32, mut pairs: Vec<Pair>) -> Result<Vec<Pair>, Halt> {
        let headings = self
            .known
            .motions
            .headings_past(self.store, level, &pairs)?;
        let (mut moving, mut others) = (Vec::new(), Vec::new());
        for (&pair, heading) in pairs.iter().zip(&headings) {
            let Some(heading) = *heading else {
                others.push(pair);
                continue;
            };
            self.known.shortcuts += u64::from(pair[0] != 0 && pair[1] != 0);
            let layers = [(pair[0], heading), (pair[1], motion::opposite(heading))];
            let north = usize::from(!motion::is_northbound(heading));
            moving.extend([layers[1 - north], layers[north]]);
        }
        let (moved, others) = (self.moved(level, &moving)?, self.recurse(level, &others)?);
        let mut results = [others.iter(), moved.as_chunks().0.iter()];
        for (pair, heading) in pairs.iter_mut().zip(headings) {
            *pair = *results[usize::from(heading.is_some())]
                .next()
                .expect("each pair has a result");
        }
        Ok(pairs)
    }

    /// HashLife's own step, on both layers at once.
    fn recurse(&mut self, level: u32, pairs: &[Pair]) -> Result<Vec<Pair>, Halt> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let nine = self.store.nine(level, pairs.as_flattened())?;
        let nine = self.results(level - 1, &paired(&nine))?;
        let quads: Vec<_> = layers(&nine).into_iter().map(quad::four).collect();
        let quarters = match self.speed(level) {
            Speed::Full => {
                let four = self.store.intern_nodes(level - 1, quads.as_flattened())?;
                layers(&self.results(level - 1, &paired::<4>(four.as_chunks().0))?)
            }
            Speed::Slow => {
                let middles: Vec<_> = quads
                    .as_flattened()
                    .iter()
                    .map(|&quad| (quad, [1, 1]))
                    .collect();
                self.squares(level - 2, &middles, level - 3)?
                    .as_chunks()
                    .0
                    .to_vec()
            }
        };
        Ok(self
            .store
            .intern_nodes(level - 1, &quarters)?
            .as_chunks()
            .0
            .to_vec())
    }

    /// The union of the layers of each pair of leaves.
    fn united_leaves(&self, pairs: &[Pair]) -> Vec<Leaf> {
        self.store.prefetch(leaf::LEVEL, pairs.as_flattened());
        pairs
            .iter()
            .map(|&[a, b]| self.store.leaf(a).union(&self.store.leaf(b)))
            .collect()
    }

    /// Four pairs of the level below for each pair.
    fn children(&self, level: u32, pairs: &[Pair]) -> Vec<Pair> {
        let children = pairs
            .as_flattened()
            .iter()
            .map(|&id| self.store.level(level).children(id));
        paired(&children.collect::<Vec<_>>())
    }

    fn run_kernel(&mut self, pairs: &[Pair]) -> Result<Vec<Pair>, AllocError> {
        let leaves = self.united_leaves(&self.children(LOWEST, pairs));
        let (middles, are_northbound) =
            motion::advance_and_sort(&self.store.kernel, leaves.as_chunks().0);
        self.store.work += 2 * work::WINDOW * pairs.len() as u64;
        let sorted = |(id, is_northbound)| if is_northbound { [0, id] } else { [id, 0] };
        Ok(self
            .store
            .intern_leaves(&middles)?
            .into_iter()
            .zip(are_northbound)
            .map(sorted)
            .collect())
    }

    fn unite(&mut self, level: u32, pairs: &[Pair]) -> Result<Vec<Pair>, Halt> {
        let ids = if level == leaf::LEVEL {
            self.store.intern_leaves(&self.united_leaves(pairs))?
        } else {
            let mut children = self.children(level, pairs);
            let is_mixed = |pair: &Pair| pair[0] != 0 && pair[1] != 0;
            let mixed: Vec<_> = children.iter().copied().filter(is_mixed).collect();
            let united = self.answers(Question::Union, level - 1, &mixed)?;
            children
                .iter_mut()
                .filter(|pair| is_mixed(pair))
                .zip(united)
                .for_each(|(pair, one)| *pair = one);
            let children: Vec<_> = children.iter().map(|[a, b]| a | b).collect();
            self.store.intern_nodes(level, children.as_chunks().0)?
        };
        Ok(ids.into_iter().map(|id| [id, 0]).collect())
    }

    /// The results of nodes whose cells all move with one heading, a cell every four generations.
    fn moved(&mut self, level: u32, nodes: &[(Id, usize)]) -> Result<Vec<Id>, AllocError> {
        let table = self.store.level(level);
        let mut new: Vec<_> = nodes
            .iter()
            .filter(|(id, _)| table.memo(Speed::Full, *id).id().is_none())
            .collect();
        new.sort_unstable();
        new.dedup();
        // In sixteenths of the side: the middle starts at 4, and the cells travel 1.
        let offset = |&&(id, heading): &&(Id, usize)| {
            (
                table.children(id),
                motion::HEADINGS[heading].map(|step| (4 - step) as u8),
            )
        };
        let results = self.squares(
            level - 1,
            &new.iter().map(offset).collect::<Vec<_>>(),
            level - 4,
        )?;
        let memo = |id| self.store.level(level).memo(Speed::Full, id);
        new.iter()
            .zip(results)
            .for_each(|((id, _), result)| memo(*id).set(result));
        Ok(nodes.iter().map(|&(id, _)| memo(id).get()).collect())
    }

    /// The ids of squares of this level, whose offsets are in units of 2^`unit` cells.
    fn squares(
        &mut self,
        level: u32,
        squares: &[Offset],
        unit: u32,
    ) -> Result<Vec<Id>, AllocError> {
        let is_cut = |&(quad, offset): &Offset| offset != [0; 2] && quad != [0; 4];
        let cut: Vec<_> = squares.iter().copied().filter(is_cut).collect();
        cut.iter()
            .for_each(|(quad, _)| self.store.prefetch(level, quad));
        let ids = if cut.is_empty() {
            Vec::new()
        } else if level == leaf::LEVEL {
            let leaf = |&(quad, offset): &Offset| {
                Leaf::within(
                    &quad.map(|id| self.store.leaf(id)),
                    offset.map(|at| usize::from(at) << unit),
                )
            };
            let leaves: Vec<_> = cut.iter().map(leaf).collect();
            self.store.intern_leaves(&leaves)?
        } else {
            let (half, table) = (level - 1 - unit, self.store.level(level));
            let quarters = |&(quad, offset): &Offset| {
                let quads = quarters_at(
                    quad.map(|id| table.children(id)),
                    offset.map(|at| (at >> half).into()),
                );
                quads.map(|quad| (quad, offset.map(|at| at % (1 << half))))
            };
            let quarters: Vec<_> = cut.iter().map(quarters).collect();
            let quarters = self.squares(level - 1, quarters.as_flattened(), unit)?;
            self.store.intern_nodes(level, quarters.as_chunks().0)?
        };
        let mut all: Vec<_> = squares.iter().map(|(quad, _)| quad[0]).collect();
        let places = all
            .iter_mut()
            .zip(squares)
            .filter(|(_, square)| is_cut(square));
        places.zip(ids).for_each(|((place, _), id)| *place = id);
        Ok(all)
    }
}

/// From `N` squares of one layer and then of the other, over and over, to pairs.
fn paired<const N: usize>(layers: &[[Id; N]]) -> Vec<Pair> {
    let pairs = |[a, b]: &[[Id; N]; 2]| array::from_fn::<_, N, _>(|at| [a[at], b[at]]);
    layers
        .as_chunks()
        .0
        .iter()
        .map(pairs)
        .collect::<Vec<_>>()
        .into_flattened()
}

/// The reverse of [`paired`].
fn layers<const N: usize>(pairs: &[Pair]) -> Vec<[Id; N]> {
    let layers = |pairs: &[Pair; N]| [pairs.map(|pair| pair[0]), pairs.map(|pair| pair[1])];
    pairs
        .as_chunks()
        .0
        .iter()
        .map(layers)
        .collect::<Vec<_>>()
        .into_flattened()
}
