//! Proofs that all the cells of a square move together, as gliders do, and on which lanes.
//!
//! A square moves rigidly if, four generations on, all of it that can be known equals the start moved
//! one cell diagonally. By induction it then goes on so for as far as it can foresee. A 32×32 square
//! is tested by running it; a larger one moves rigidly if its nine overlapping halves do.

use std::sync::atomic::{
    AtomicU32,
    Ordering::{Acquire, Relaxed, Release},
};

use bytemuck::{Pod, Zeroable, cast, cast_ref};
use fearless_simd::{Simd, prelude::*, u32x8};

use super::lanes::Lanes;
use crate::{
    engine::hash::{
        store::{
            Store,
            leaf::{LOWEST, Leaf, WINDOWS, mix},
            node::Pair,
            table::{Entry, Id},
            writer::{Kind, Lists, TableFull, Writer},
        },
        work,
    },
    kernel::{Kernel, Window, dispatch},
    sys::prefetch,
};

pub(super) const PERIOD: u32 = 4;

/// As x and y: north-west, north-east, south-west, south-east. Heading 3 - h is opposite to h.
pub(crate) const HEADINGS: [[i32; 2]; 4] = [[-1, -1], [1, -1], [-1, 1], [1, 1]];

pub(crate) fn opposite(heading: usize) -> usize {
    3 - heading
}

pub(crate) fn is_northbound(heading: usize) -> bool {
    HEADINGS[heading][1] < 0
}

/// The headings that keep x - y, and those that keep x + y, a bit each.
const ALONG: [u32; 2] = [0b1001, 0b0110];

/// Lanes are counted in 32 bits, so no larger square is said to move rigidly.
const HIGHEST: u32 = 28;

/// The default is that of a square which does not move rigidly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Motion {
    /// The headings that the square moves rigidly in, a bit each. An empty one does in all.
    headings: u32,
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
            let axis = (ALONG[1] >> heading & 1) as usize;
            self.headings >> heading & other.headings >> opposite(heading) & 1 == 1
                && self.lanes[axis].is_clear_of(&other.lanes[axis])
        })
    }
}

const WORDS: usize = size_of::<Motion>() / size_of::<u32>();

/// A motion as a table holds it.
#[derive(Zeroable)]
pub(crate) struct MotionEntry([AtomicU32; WORDS]);

impl Entry for MotionEntry {
    type Key = Motion;

    fn set_key(&self, motion: Motion) {
        for (word, bits) in self.0.iter().zip(cast::<_, [u32; WORDS]>(motion)) {
            word.store(bits, Relaxed);
        }
    }

    fn key(&self) -> Motion {
        cast(self.0.each_ref().map(|word| word.load(Relaxed)))
    }

    fn hash(motion: &Motion) -> u64 {
        let words = cast_ref::<_, [u32; WORDS]>(motion).iter();
        let stir = |hash: u64, &word| {
            (hash.rotate_left(29) ^ u64::from(word)).wrapping_mul(0xd6e8_feb8_6659_fd93)
        };
        words.fold(0, stir)
    }
}

/// A node's note is this plus the id of its motion, and id 0 is that of no rigid motion.
const NO_MOTION: u32 = 2;
/// The note of the empty node. A note of 0 has yet to be worked out.
const ANY_MOTION: u32 = 1;

fn noted(store: &Store, note: u32) -> Motion {
    match &store.motions {
        Some(motions) if note > ANY_MOTION => motions.entry(note - NO_MOTION).key(),
        _ => Motion::EMPTY,
    }
}

/// For each pair of nodes, the first's heading, if the two pass each other without touching.
pub(super) fn headings_past(
    store: &Store,
    writer: &mut Writer,
    level: u32,
    pairs: &[Pair],
) -> Result<Vec<Option<usize>>, TableFull> {
    if level > HIGHEST {
        return Ok(vec![None; pairs.len()]);
    }
    let firsts = Vec::from_iter(pairs.iter().map(|pair| pair[0]));
    let firsts = notes(store, writer, level, firsts)?;
    let second = |(pair, &first): (&Pair, _)| if first == NO_MOTION { 0 } else { pair[1] };
    let seconds = pairs.iter().zip(&firsts).map(second).collect();
    let seconds = notes(store, writer, level, seconds)?;
    let heading = |(a, b)| match a == NO_MOTION || b == NO_MOTION {
        true => None,
        false => noted(store, a).heading_past(&noted(store, b)),
    };
    Ok(firsts.into_iter().zip(seconds).map(heading).collect())
}

/// The note of each node's motion.
fn notes(
    store: &Store,
    writer: &mut Writer,
    level: u32,
    mut ids: Vec<Id>,
) -> Result<Vec<u32>, TableFull> {
    let (Some(motions), Some(streams)) = (&store.motions, &store.level(level).streams) else {
        unreachable!("it is StreamLife")
    };
    let notes = &streams.motions[..];
    let note = |id: Id| notes[id as usize].load(Acquire).max(u32::from(id == 0));
    ids.iter().for_each(|&id| prefetch(notes, id as usize));
    let mut new: Vec<_> = ids.iter().copied().filter(|&id| note(id) == 0).collect();
    new.sort_unstable();
    new.dedup();
    for batch in new.chunks(writer.batch) {
        let (all, mut found) = (work_out(store, writer, level, batch)?, Vec::new());
        let rigid = Vec::from_iter(all.iter().copied().filter(|it| it.headings != 0));
        if !rigid.is_empty() {
            writer.intern(motions, (0, Kind::Square), &rigid, &mut found)?;
        }
        let mut found = found.into_iter();
        for (&id, motion) in batch.iter().zip(all) {
            let found = (motion.headings != 0).then(|| found.next()).flatten();
            notes[id as usize].store(NO_MOTION + found.unwrap_or(0), Release);
        }
    }
    ids.iter_mut().for_each(|id| *id = note(*id));
    Ok(ids)
}

fn work_out(
    store: &Store,
    writer: &mut Writer,
    level: u32,
    ids: &[Id],
) -> Result<Vec<Motion>, TableFull> {
    let children = Vec::from_iter(ids.iter().map(|&id| store.children(level, id)));
    writer.work += work::MOTION * ids.len() as u64;
    if level == LOWEST {
        store.prefetch(level - 1, children.as_flattened());
        let motion = |leaves| of_leaves(&store.kernel, &store.four_leaves(leaves));
        return Ok(children.into_iter().map(motion).collect());
    }
    // The children alone often show that there is no common motion, and cost no look-up.
    let children = notes(store, writer, level - 1, children.into_flattened())?;
    let may_move = |&at: &usize| {
        let four = &children[4 * at..][..4];
        let headings = four.iter().map(|&note| noted(store, note).headings);
        !four.contains(&NO_MOTION)
            && headings.fold(Motion::EMPTY.headings, |all, one| all & one) != 0
    };
    let places: Vec<_> = (0..ids.len()).filter(may_move).collect();
    let (mut motions, mut lists) = (vec![Motion::NONE; ids.len()], Lists::default());
    if places.is_empty() {
        return Ok(motions);
    }
    lists.take_children(
        store,
        level,
        &Vec::from_iter(places.iter().map(|&at| ids[at])),
    );
    writer.nine(store, level, &mut lists)?;
    let parts = notes(store, writer, level - 1, lists.ids)?;
    let quarter = 1 << (level - 2);
    for (place, nine) in places.into_iter().zip(parts.chunks(9)) {
        let live = (0..).zip(nine).filter(|&(_, &note)| note != ANY_MOTION);
        motions[place] = live.fold(Motion::EMPTY, |motion, (at, &note)| {
            motion.with(&noted(store, note), at % 3 * quarter, at / 3 * quarter)
        });
    }
    Ok(motions)
}

/// Whether a good part of the pattern is gliders passing close by others that go the opposite way.
/// It looks at some 512×512 squares, found by random walks down from the root.
pub(crate) fn has_opposed_streams(store: &Store, level: u32, root: Id) -> bool {
    const SAMPLES: u64 = 64;
    const SAMPLE_LEVEL: u32 = 9;
    let live_children = |level, id| {
        store
            .children(level, id)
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
            let leaves = store.four_leaves(store.children(LOWEST, id));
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
fn headings<S: Simd>(simd: S, [a, b, c, d]: Window<S>, later: Window<S>) -> u32 {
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
        headings |= u32::from((difference & unspoiled).simd_eq(0).all_true()) << heading;
    }
    headings
}
