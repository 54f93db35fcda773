//! Rules that count neighbours: adders across the bits, then a test of the sum.

use fearless_simd::{Simd, prelude::*, u32x8};

use super::Line;

/// a + b + c, low bit first.
#[inline(always)]
pub(super) fn full_adder<S: Simd>(a: u32x8<S>, b: u32x8<S>, c: u32x8<S>) -> [u32x8<S>; 2] {
    [a ^ b ^ c, a & b | (a ^ b) & c]
}

/// The neighbour count of the middle line, as one bit worth 1 and four bits worth 2.
#[inline(always)]
fn neighbours<S: Simd>(lines: &[Line<S>]) -> (u32x8<S>, [u32x8<S>; 4]) {
    let (above, beside, below) = (lines[0].all, lines[1].sides, lines[2].all);
    let [one, carry] = full_adder(above[0], beside[0], below[0]);
    (one, [above[1], beside[1], below[1], carry])
}

#[inline(always)]
pub(super) fn life<S: Simd>(lines: &[Line<S>; 6]) -> [u32x8<S>; 4] {
    let mut next = [lines[0].centre; 4];
    for (at, next) in next.iter_mut().enumerate() {
        let (one, [a, b, c, d]) = neighbours(&lines[at..]);
        let two_or_three = (a ^ b ^ c ^ d) & ((a | b) ^ (c | d));
        *next = two_or_three & (one | lines[at + 1].centre);
    }
    next
}

/// Any B/S rule, as a polynomial over XOR and AND in the cell's state and the bits of its count.
#[derive(Clone, Debug)]
pub(super) struct Counts {
    /// Term i multiplies the variables that are set in i: the state, then the count's bits.
    /// Its coefficient is all ones or all zeros.
    terms: [u32; 18],
}

impl Counts {
    /// Takes the counts that give birth and survival, a bit each.
    pub fn new(counts: [u16; 2]) -> Self {
        let is_alive_next = |case: usize| counts[case % 2] >> (case / 2) & 1 == 1;
        // A coefficient is the parity of the rule over all subsets of its variables.
        let terms = std::array::from_fn(|term| {
            let live = (0..=term).filter(|&case| case & !term == 0 && is_alive_next(case));
            if live.count() % 2 == 1 { u32::MAX } else { 0 }
        });
        Self { terms }
    }

    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, lines: &[Line<S>; 6]) -> [u32x8<S>; 4] {
        let mut next = [lines[0].centre; 4];
        for (at, next) in next.iter_mut().enumerate() {
            let (one, [a, b, c, d]) = neighbours(&lines[at..]);
            let two = a ^ b ^ c ^ d;
            let four = (a & b ^ c & d) | (a ^ b) & (c ^ d);
            let eight = a & b & c & d;
            let state = lines[at + 1].centre;
            let mut sums = [state; 9];
            for (sum, terms) in sums.iter_mut().zip(self.terms.as_chunks::<2>().0) {
                *sum = u32x8::splat(simd, terms[0]) ^ state & terms[1];
            }
            let [s0, s1, s2, s3, s4, s5, s6, s7, s8] = sums;
            let below_four = s0 ^ one & s1 ^ two & (s2 ^ one & s3);
            let from_four = s4 ^ one & s5 ^ two & (s6 ^ one & s7);
            *next = below_four ^ four & from_four ^ eight & s8;
        }
        next
    }
}
