//! Proofs that all the cells of a square move together, as gliders do, and on which lanes.
//!
//! A square moves rigidly if, four generations on, all of it that can be known equals the start moved one
//! cell diagonally. By induction it then goes on so for as far as it can foresee. A 32×32 square is
//! tested by running it; a larger one does if its nine overlapping halves do.

use fearless_simd::{Simd, prelude::*, u32x8};

use hashbrown::HashMap;

use super::{
    lanes::Lanes,
    leaf::Leaf,
    store::{LOWEST, Store, UNKNOWN},
    table::{Id, mix},
};
use crate::{
    kernel::{Kernel, Window, dispatch},
    sys::AllocError,
};

const PERIOD: u32 = 4;

/// As x and y: north-west, north-east, south-west, south-east. Heading 3 - h is opposite to h.
pub(super) const HEADINGS: [[i32; 2]; 4] = [[-1, -1], [1, -1], [-1, 1], [1, 1]];

pub(super) fn opposite(heading: usize) -> usize {
    3 - heading
}

pub(super) fn is_northbound(heading: usize) -> bool {
    HEADINGS[heading][1] < 0
}

/// The headings that keep x - y, and those that keep x + y, a bit each.
const ALONG: [u8; 2] = [0b1001, 0b0110];

/// Lanes are counted in 32 bits, so no larger square is said to move rigidly.
const HIGHEST: u32 = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Motion {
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

    pub fn exists(self) -> bool {
        self.headings != 0
    }

    /// The motion of a square that holds this one's cells, and another's at `x`, `y`.
    fn with(self, other: Self, x: i32, y: i32) -> Self {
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
    pub fn heading_past(self, other: Self) -> Option<usize> {
        (0..4).rev().find(|&heading| {
            let axis = usize::from(ALONG[1] >> heading & 1);
            self.headings >> heading & other.headings >> opposite(heading) & 1 == 1
                && self.lanes[axis].is_clear_of(&other.lanes[axis])
        })
    }
}

/// The motion of each node that has been asked about.
pub(super) struct Motions {
    /// By level and id, an index into `found`.
    indices: Vec<Vec<Id>>,
    /// The first stands for every node that does not move rigidly.
    found: Vec<Motion>,
    index_of: HashMap<Motion, Id>,
}

impl Default for Motions {
    fn default() -> Self {
        Self {
            indices: vec![Vec::new(); HIGHEST as usize + 1],
            found: vec![Motion::NONE],
            index_of: HashMap::new(),
        }
    }
}

impl Motions {
    pub fn of(&mut self, store: &mut Store, level: u32, id: Id) -> Result<Motion, AllocError> {
        if id == 0 {
            return Ok(Motion::EMPTY);
        }
        let Some(indices) = self.indices.get(level as usize) else {
            return Ok(Motion::NONE);
        };
        if let Some(&index) = indices.get(id as usize).filter(|&&index| index != UNKNOWN) {
            return Ok(self.found[index as usize]);
        }
        let motion = self.work_out(store, level, id)?;
        let indices = &mut self.indices[level as usize];
        let new = (id as usize + 1).saturating_sub(indices.len());
        indices.resize(indices.len() + new, UNKNOWN);
        store.bytes += new * size_of::<Id>();
        indices[id as usize] = 0;
        if motion.exists() {
            indices[id as usize] = *self.index_of.entry(motion).or_insert_with(|| {
                self.found.push(motion);
                store.bytes += 3 * size_of::<Motion>();
                self.found.len() as Id - 1
            });
        }
        Ok(motion)
    }

    fn work_out(&mut self, store: &mut Store, level: u32, id: Id) -> Result<Motion, AllocError> {
        let children = store.level(level).children(id);
        if level == LOWEST {
            return Ok(of_leaves(
                &store.kernel,
                &children.map(|id| store.leaves.entries[id as usize]),
            ));
        }
        // The children alone often show that there is no common motion, and cost no look-up.
        let mut headings = Motion::EMPTY.headings;
        for child in children {
            headings &= self.of(store, level - 1, child)?.headings;
            if headings == 0 {
                return Ok(Motion::NONE);
            }
        }
        let quarter = 1 << (level - 2);
        let mut motion = Motion::EMPTY;
        for (at, part) in (0..)
            .zip(store.nine(level, id)?)
            .filter(|&(_, part)| part != 0)
        {
            motion = motion.with(
                self.of(store, level - 1, part)?,
                at % 3 * quarter,
                at / 3 * quarter,
            );
        }
        Ok(motion)
    }
}

/// Whether a good part of the pattern is gliders passing close by others that go the opposite way.
/// It looks at some 512×512 squares, found by random walks down from the root.
pub(super) fn has_opposed_streams(store: &Store, level: u32, root: Id) -> bool {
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
            let leaves = store
                .level(LOWEST)
                .children(id)
                .map(|id| store.leaves.entries[id as usize]);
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
        Motion::EMPTY.with(Motion { headings, lanes }, 0, 0)
    })
}

/// The middle of four leaves after 8 generations, and whether they hold just northbound gliders.
pub(super) fn advance_and_sort(kernel: &Kernel, leaves: &[Leaf; 4]) -> (Leaf, bool) {
    dispatch!(kernel.level, simd => {
        let start = Leaf::window(simd, leaves.each_ref());
        let mut window = [start];
        kernel.advance(simd, &mut window, PERIOD, false);
        let headings = headings(simd, start, window[0]);
        kernel.advance(simd, &mut window, PERIOD, false);
        (
            Leaf::middle(window[0]),
            (0..4).any(|heading| is_northbound(heading) && headings >> heading & 1 == 1),
        )
    })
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
