//! Rules a few letters away from a B/S rule: that rule, with some arrangements flipped.
//!
//! Once the count is known, an arrangement shows in its live cells alone, or in its dead ones if
//! those are fewer. So each exception costs an AND of at most four cells.

use fearless_simd::{Simd, prelude::*, u32x8};

use super::{
    adders::{Counts, Sums},
    line::Line,
};
use crate::rule::{CENTRE, Neighbourhood, OFFSETS, Transition};

/// With more, reading the whole truth table is faster.
const MOST_EXCEPTIONS: usize = 20;

/// The cells of a step are laid out as the west, centre and east of six lines, then their inverses.
const PLANES: usize = 3 * 6;

#[derive(Clone, Debug)]
pub(super) struct Exceptions {
    cases: Vec<Case>,
}

/// The exceptions for one state and count.
#[derive(Clone, Debug)]
struct Case {
    /// The state and the count's three low bits, each as a mask that turns a match into ones.
    masks: [u32; 4],
    /// For each arrangement, the planes that give it away; one is repeated if they are fewer than four.
    arrangements: Vec<[u8; 4]>,
}

impl Exceptions {
    /// The number of arrangements that are flipped.
    pub fn count(&self) -> usize {
        self.cases.iter().map(|case| case.arrangements.len()).sum()
    }

    /// The nearest B/S rule and the exceptions to it, unless there are too many.
    pub fn new(transition: &Transition) -> Option<(Counts, Self)> {
        let (mut counts, mut cases) = ([0; 2], Vec::new());
        for (state, count) in (0..2).flat_map(|state| (0..=8).map(move |count| (state, count))) {
            let all = (0..512).filter(|&around| {
                around & CENTRE == state * CENTRE && (around & !CENTRE).count_ones() == count
            });
            let (live, dead): (Vec<_>, Vec<_>) =
                all.partition(|&around| transition.is_alive_next(around));
            counts[usize::from(state)] |= u16::from(live.len() > dead.len()) << count;
            let fewer = if live.len() > dead.len() { dead } else { live };
            if !fewer.is_empty() {
                let masks = [state.into(), count, count >> 1, count >> 2]
                    .map(|bit: u32| (bit & 1).wrapping_sub(1));
                cases.push(Case {
                    masks,
                    arrangements: fewer
                        .into_iter()
                        .map(|around| planes_of(around, count > 4))
                        .collect(),
                });
            }
        }
        let exceptions = Self { cases };
        (exceptions.count() <= MOST_EXCEPTIONS).then(|| (Counts::new(counts), exceptions))
    }

    /// Turns the B/S rule's `next` generation of the middle four lines into this rule's.
    #[inline(always)]
    pub fn flip<S: Simd>(
        &self,
        simd: S,
        lines: &[Line<S>; 6],
        sums: &[Sums<S>; 4],
        mut next: [u32x8<S>; 4],
    ) -> [u32x8<S>; 4] {
        if self.cases.is_empty() {
            return next;
        }
        let none = u32x8::splat(simd, 0);
        let mut planes = [none; 2 * PLANES];
        for (at, line) in lines.iter().enumerate() {
            for (column, cells) in [line.west, line.centre, line.east].into_iter().enumerate() {
                (planes[6 * column + at], planes[PLANES + 6 * column + at]) = (cells, !cells);
            }
        }
        for Case {
            masks,
            arrangements,
        } in &self.cases
        {
            let mut found = [none; 4];
            for arrangement in arrangements {
                let [a, b, c, d] = arrangement.map(|plane| &planes[usize::from(plane)..][..4]);
                for (at, found) in found.iter_mut().enumerate() {
                    *found |= a[at] & b[at] & c[at] & d[at];
                }
            }
            for (
                at,
                Sums {
                    state,
                    one,
                    two,
                    four,
                    ..
                },
            ) in sums.iter().copied().enumerate()
            {
                next[at] ^= found[at]
                    & (state ^ masks[0])
                    & (one ^ masks[1])
                    & (two ^ masks[2])
                    & (four ^ masks[3]);
            }
        }
        next
    }
}

/// The planes of an arrangement's live neighbours, or of its `dead` ones.
fn planes_of(around: Neighbourhood, dead: bool) -> [u8; 4] {
    let telling = if dead { !around } else { around } & !CENTRE;
    let plane = |(dx, dy)| u8::from(dead) * PLANES as u8 + (6 * (dx + 1) + dy + 1) as u8;
    let mut planes = (0..9)
        .filter(|bit| telling >> bit & 1 == 1)
        .map(|bit| plane(OFFSETS[bit]))
        .cycle();
    std::array::from_fn(|_| planes.next().unwrap_or(0))
}
