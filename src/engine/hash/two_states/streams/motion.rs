//! Proofs that all the cells of a square move together, as gliders do, and on which lanes.
//!
//! A square moves rigidly if, four generations on, all of it that can be known equals the start moved
//! one cell diagonally. By induction it then goes on so for as far as it can foresee. A 32×32 square
//! is tested by running it; a larger one moves rigidly if its nine overlapping halves do.

use fearless_simd::{Simd, prelude::*, u32x8};
use hashbrown::{HashMap, hash_map::Entry};

use super::lanes::Lanes;
use crate::{
    engine::hash::{
        quad::Quad,
        two_states::store::{
            Store,
            leaf::{Leaf, WINDOWS, mix},
            node::LOWEST,
            table::Id,
        },
        work,
    },
    kernel::{Kernel, Window, dispatch},
    sys::{AllocError, HugeVec, prefetch},
};

const PERIOD: u32 = 4;

/// As x and y: north-west, north-east, south-west, south-east. Heading 3 - h is opposite to h.
pub(crate) const HEADINGS: [[i32; 2]; 4] = [[-1, -1], [1, -1], [-1, 1], [1, 1]];

pub(crate) fn opposite(heading: usize) -> usize {
    3 - heading
}

pub(crate) fn is_northbound(heading: usize) -> bool {
    HEADINGS[heading][1] < 0
}

/// The headings that keep x - y, and those that keep x + y, a bit each.
const ALONG: [u8; 2] = [0b1001, 0b0110];

/// Lanes are counted in 32 bits, so no larger square is said to move rigidly.
const HIGHEST: u32 = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Motion {
    /// The headings that the square moves rigidly in, a bit each. An empty one does in all.
    headings: u8,
    /// The values of x - y and of x + y that its cells take in any phase.
    lanes: [Lanes; 2],
}

impl Motion {
    const NONE: Self = Self {
        headings: 0,
        ..Self::EMPTY
    };
    const EMPTY: Self = Self {
        headings: 0b1111,
        lanes: [Lanes::NONE; 2],
    };

    /// The motion of a square that holds this one's cells, and another's at `x`, `y`.
    fn with(self, other: &Self, x: i32, y: i32) -> Self {
        let headings = self.headings & other.headings;
        // Only the lanes along a heading matter, and the others would make every motion distinct.
        let lanes = |axis: usize, offset| match headings & ALONG[axis] {
            0 => Lanes::NONE,
            _ => self.lanes[axis].with(&other.lanes[axis], offset),
        };
        Self {
            headings,
            lanes: [lanes(0, x - y), lanes(1, x + y)],
        }
    }

    /// This one's heading, if the other moves the opposite way and the two can never touch.
    fn heading_past(&self, other: &Self) -> Option<usize> {
        (0..4).rev().find(|&heading| {
            let axis = usize::from(ALONG[1] >> heading & 1);
            self.headings >> heading & other.headings >> opposite(heading) & 1 == 1
                && self.lanes[axis].is_clear_of(&other.lanes[axis])
        })
    }
}

/// The motion of each node that has been asked about.
pub(crate) struct Motions {
    /// By level and id, an index into `found`, or 0 if it has not been asked about.
    indices: Vec<HugeVec<u32>>,
    found: Vec<Motion>,
    index_of: HashMap<Motion, u32>,
    /// What has been claimed from the store's quota.
    bytes: usize,
}

/// The index that stands for every node that does not move rigidly, and that of the empty one.
const NO_MOTION: u32 = 1;
const ANY_MOTION: u32 = 2;

impl Default for Motions {
    fn default() -> Self {
        Self {
            indices: (0..=HIGHEST).map(|_| HugeVec::new()).collect(),
            found: vec![Motion::NONE, Motion::NONE, Motion::EMPTY],
            index_of: HashMap::new(),
            bytes: 0,
        }
    }
}

impl Motions {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// For each pair of nodes, the first's heading, if the two pass each other without touching.
    pub fn headings_past(
        &mut self,
        store: &mut Store,
        level: u32,
        pairs: &[[Id; 2]],
    ) -> Result<Vec<Option<usize>>, AllocError> {
        if level > HIGHEST {
            return Ok(vec![None; pairs.len()]);
        }
        let firsts = self.of(
            store,
            level,
            &pairs.iter().map(|pair| pair[0]).collect::<Vec<_>>(),
        )?;
        let second = |(pair, &first): (&[Id; 2], _)| if first == NO_MOTION { 0 } else { pair[1] };
        let seconds = self.of(
            store,
            level,
            &pairs.iter().zip(&firsts).map(second).collect::<Vec<_>>(),
        )?;
        let heading =
            |(a, b): (u32, u32)| self.found[a as usize].heading_past(&self.found[b as usize]);
        Ok(firsts.into_iter().zip(seconds).map(heading).collect())
    }

    /// The index of each node's motion.
    fn of(&mut self, store: &mut Store, level: u32, ids: &[Id]) -> Result<Vec<u32>, AllocError> {
        let indices = &mut self.indices[level as usize];
        if indices.len() < store.len(level) {
            let len = store.len(level) * 5 / 4;
            let more = HugeVec::<u32>::bytes_for(len) - indices.bytes();
            store.quota.claim(more)?;
            self.bytes += more;
            indices.resize_zeroed(len)?;
            indices[0] = ANY_MOTION;
        }
        ids.iter().for_each(|&id| prefetch(indices, id as usize));
        let mut new: Vec<_> = ids
            .iter()
            .copied()
            .filter(|&id| indices[id as usize] == 0)
            .collect();
        new.sort_unstable();
        new.dedup();
        for batch in new.chunks(store.quota.resources.tuning.hash.stream_batch) {
            for (&id, motion) in batch.iter().zip(self.work_out(store, level, batch)?) {
                self.indices[level as usize][id as usize] = self.index(store, motion)?;
            }
        }
        let indices = &self.indices[level as usize];
        Ok(ids.iter().map(|&id| indices[id as usize]).collect())
    }

    fn index(&mut self, store: &mut Store, motion: Motion) -> Result<u32, AllocError> {
        /// A motion is held in a list and in a map, each of which may have doubled.
        const BYTES: usize = 5 * size_of::<Motion>();
        if motion.headings == 0 {
            return Ok(NO_MOTION);
        }
        Ok(match self.index_of.entry(motion) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                store.quota.claim(BYTES)?;
                self.bytes += BYTES;
                self.found.push(motion);
                *place.insert(self.found.len() as u32 - 1)
            }
        })
    }

    fn work_out(
        &mut self,
        store: &mut Store,
        level: u32,
        ids: &[Id],
    ) -> Result<Vec<Motion>, AllocError> {
        let children: Vec<_> = ids
            .iter()
            .map(|&id| store.level(level).children(id))
            .collect();
        store.work += work::MOTION * ids.len() as u64;
        if level == LOWEST {
            store.prefetch(level - 1, children.as_flattened());
            let motion = |leaves: &Quad| of_leaves(&store.kernel, &leaves.map(|id| store.leaf(id)));
            return Ok(children.iter().map(motion).collect());
        }
        // The children alone often show that there is no common motion, and cost no look-up.
        let children = self.of(store, level - 1, children.as_flattened())?;
        let may_move = |&at: &usize| {
            let headings = children[4 * at..][..4]
                .iter()
                .map(|&index| self.found[index as usize].headings);
            headings.fold(Motion::EMPTY.headings, |all, one| all & one) != 0
        };
        let places: Vec<_> = (0..ids.len()).filter(may_move).collect();
        let mut motions = vec![Motion::NONE; ids.len()];
        if places.is_empty() {
            return Ok(motions);
        }
        let parts = store.nine(level, &places.iter().map(|&at| ids[at]).collect::<Vec<_>>())?;
        let parts = self.of(store, level - 1, parts.as_flattened())?;
        let quarter = 1 << (level - 2);
        for (place, nine) in places.into_iter().zip(parts.chunks(9)) {
            let live = (0..).zip(nine).filter(|&(_, &index)| index != ANY_MOTION);
            motions[place] = live.fold(Motion::EMPTY, |motion, (at, &index)| {
                motion.with(
                    &self.found[index as usize],
                    at % 3 * quarter,
                    at / 3 * quarter,
                )
            });
        }
        Ok(motions)
    }
}

/// Whether a good part of the pattern is gliders passing close by others that go the opposite way.
/// It looks at some 512×512 squares, found by random walks down from the root.
pub(crate) fn has_opposed_streams(store: &Store, level: u32, root: Id) -> bool {
    const SAMPLES: u64 = 64;
    const SAMPLE_LEVEL: u32 = 9;
    let live_children = |level, id| {
        store
            .level(level)
            .children(id)
            .into_iter()
            .filter(|&child| child != 0)
    };
    let is_crossing = |&sample: &u64| {
        let mut ids = vec![root];
        for level in (LOWEST + 1..=level).rev() {
            ids = ids
                .into_iter()
                .flat_map(|id| live_children(level, id))
                .collect();
            if level > SAMPLE_LEVEL && !ids.is_empty() {
                ids = vec![ids[mix(sample, level.into()) as usize % ids.len()]];
            }
        }
        let mut seen = 0;
        for id in ids {
            let leaves = store.level(LOWEST).children(id).map(|id| store.leaf(id));
            match of_leaves(&store.kernel, &leaves).headings {
                0 => return false,
                heading if heading.is_power_of_two() => seen |= heading,
                _ => {}
            }
        }
        ALONG.into_iter().any(|opposed| seen & opposed == opposed)
    };
    (0..SAMPLES).filter(is_crossing).count() as u64 >= SAMPLES / 10
}

fn of_leaves(kernel: &Kernel, leaves: &[Leaf; 4]) -> Motion {
    dispatch!(kernel.level, simd => {
        let start = Leaf::window(simd, leaves.each_ref());
        let mut phases = [start; PERIOD as usize + 1];
        for at in 1..phases.len() {
            phases[at] = phases[at - 1];
            kernel.advance(simd, &mut phases[at..=at], 1, false);
        }
        let headings = headings(simd, start, phases[PERIOD as usize]);
        if headings == 0 {
            return Motion::NONE;
        }
        // A bit for each value of x - y + 32 and of x + y.
        let mut diagonals = [0u64; 2];
        for (spoiled, phase) in (0..PERIOD).zip(phases) {
            for y in spoiled..32 - spoiled {
                let cells = u64::from(
                    phase[y as usize % 4][y as usize / 4]
                        & (u32::MAX >> (2 * spoiled) << spoiled),
                );
                diagonals = [diagonals[0] | cells << (32 - y), diagonals[1] | cells << y];
            }
        }
        let lanes = [
            Lanes::covering(diagonals[0], -32),
            Lanes::covering(diagonals[1], 0),
        ];
        Motion::EMPTY.with(&Motion { headings, lanes }, 0, 0)
    })
}

/// The middle of each four leaves after 8 generations, and whether they hold just northbound gliders.
pub(crate) fn advance_and_sort(kernel: &Kernel, squares: &[[Leaf; 4]]) -> (Vec<Leaf>, Vec<bool>) {
    let (mut middles, mut are_northbound) = (
        Vec::with_capacity(squares.len()),
        Vec::with_capacity(squares.len()),
    );
    dispatch!(kernel.level, simd => {
        let mut windows = [[u32x8::splat(simd, 0); 4]; WINDOWS];
        for squares in squares.chunks(WINDOWS) {
            let windows = &mut windows[..squares.len()];
            for (window, leaves) in windows.iter_mut().zip(squares) {
                *window = Leaf::window(simd, leaves.each_ref());
            }
            kernel.advance(simd, windows, PERIOD, false);
            for (&later, leaves) in windows.iter().zip(squares) {
                let headings = headings(simd, Leaf::window(simd, leaves.each_ref()), later);
                are_northbound.push((0..4).any(|at| is_northbound(at) && headings >> at & 1 == 1));
            }
            kernel.advance(simd, windows, PERIOD, false);
            for &window in &*windows {
                middles.push(Leaf::middle(window));
            }
        }
    });
    (middles, are_northbound)
}

/// The headings in which `later`, but for its spoiled rim, is `start` moved by one cell.
#[inline(always)]
fn headings<S: Simd>(simd: S, [a, b, c, d]: Window<S>, later: Window<S>) -> u8 {
    const UNSPOILED: u32 = u32::MAX >> (2 * PERIOD) << PERIOD;
    let unspoiled = u32x8::from_fn(
        simd,
        |lane| if lane == 0 || lane == 7 { 0 } else { UNSPOILED },
    );
    let (up, down) = ([b, c, d, a.slide::<1>(a)], [d.slide::<7>(d), a, b, c]);
    let mut headings = 0;
    for (heading, [dx, dy]) in HEADINGS.into_iter().enumerate() {
        let mut difference = u32x8::splat(simd, 0);
        for (rows, later) in if dy < 0 { up } else { down }.into_iter().zip(later) {
            difference |= later ^ if dx < 0 { rows >> 1 } else { rows << 1 };
        }
        headings |= u8::from((difference & unspoiled).simd_eq(0).all_true()) << heading;
    }
    headings
}
