//! Rules that count neighbours: adders across the bits, then a test of the sum.

use fearless_simd::{Simd, prelude::*, u32x8};

use super::line::{Line, Outcome, full_adder};

/// The next generation under Conway's rule.
pub(super) struct Life<S: Simd>(u32x8<S>);

impl<S: Simd> Life<S> {
    #[inline(always)]
    pub fn cells([a, b, c, d]: [Self; 4]) -> [u32x8<S>; 4] {
        [a.0, b.0, c.0, d.0]
    }
}

impl<S: Simd> Outcome<S> for Life<S> {
    /// A cell lives if its count is 2 or 3, and either odd or the cell alive.
    ///
    /// Plain adders take 14 operations for that. These 13 come from a search over circuits, and a
    /// test checks all 512 neighbourhoods.
    #[inline(always)]
    fn of(near: &Line<S>, line: &Line<S>, far: &Line<S>) -> Self {
        let ([near_one, near_two], [far_one, far_two]) = (near.all, far.all);
        let ([one_side, both_sides], alive) = (line.sides, line.centre);
        let ones_differ = near_one ^ far_one;
        let is_odd = ones_differ ^ one_side;
        // The line's own high bit includes the cell, so the carry takes that back out.
        let carry = (near_one ^ one_side & alive) & !ones_differ;
        let twos_are_odd = line.all[1] ^ near_two ^ far_two ^ carry;
        // Odd twos that add up to 6 or 7 neighbours are ruled out by the two negated terms.
        Self(twos_are_odd & (is_odd | alive & !(both_sides & near_one)) & !(near_two & far_two))
    }
}

/// Any B/S rule, as a polynomial over XOR and AND in the cell's state and the bits of its count.
///
/// Its terms are grouped by the count's higher bits: none, 2, 4, 2 and 4, and 8. What multiplies
/// each is one of the 16 functions of the state and the lowest bit, and each of those has its own
/// code. The jumps to it are the same every time, so they cost next to nothing.
#[derive(Clone, Debug)]
pub(super) struct Counts {
    /// For each group, whether it has the terms 1, state, one, and state·one, a bit each.
    groups: [u8; 5],
}

/// The state of some cells, and the bits of their neighbour counts.
#[derive(Clone, Copy)]
pub(super) struct Sums<S: Simd> {
    pub state: u32x8<S>,
    pub one: u32x8<S>,
    pub two: u32x8<S>,
    pub four: u32x8<S>,
    eight: u32x8<S>,
}

impl<S: Simd> Outcome<S> for Sums<S> {
    #[inline(always)]
    fn of(near: &Line<S>, line: &Line<S>, far: &Line<S>) -> Self {
        let [one, carry] = full_adder(line.sides[0], near.all[0], far.all[0]);
        // Four bits that are each worth 2.
        let [a, b, c, d] = [line.sides[1], near.all[1], far.all[1], carry];
        let four = (a & b ^ c & d) | (a ^ b) & (c ^ d);
        Self {
            state: line.centre,
            one,
            two: (a ^ b) ^ (c ^ d),
            four,
            eight: (a & b) & (c & d),
        }
    }
}

impl<S: Simd> Sums<S> {
    /// The sum of some of the terms of one group.
    #[inline(always)]
    fn terms<const GROUP: usize, const TERMS: u8>(&self) -> u32x8<S> {
        let term = |bit: u8| 0u32.wrapping_sub(u32::from(TERMS >> bit & 1));
        let factor = self.state & term(1) ^ self.one & (self.state & term(3) ^ term(2)) ^ term(0);
        match GROUP {
            0 => factor,
            1 => factor & self.two,
            2 => factor & self.four,
            3 => factor & self.two & self.four,
            _ => factor & self.eight,
        }
    }
}

impl Counts {
    /// Takes the counts that give birth and survival, a bit each.
    pub fn new(counts: [u16; 2]) -> Self {
        // Cases and terms are both numbered by the state, then the count's bits.
        let is_alive_next = |case: usize| counts[case % 2] >> (case / 2) & 1 == 1;
        let mut groups = [0; 5];
        for term in 0..18 {
            // A coefficient is the parity of the rule over all subsets of its term's variables.
            let live = (0..=term).filter(|&case| case & !term == 0 && is_alive_next(case));
            groups[term / 4] |= (live.count() as u8 % 2) << (term % 4);
        }
        Self { groups }
    }

    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, sums: &[Sums<S>; 4]) -> [u32x8<S>; 4] {
        let mut next = [u32x8::splat(simd, 0); 4];
        self.add_group::<S, 4>(sums, &mut next);
        self.add_group::<S, 3>(sums, &mut next);
        self.add_group::<S, 2>(sums, &mut next);
        self.add_group::<S, 1>(sums, &mut next);
        self.add_group::<S, 0>(sums, &mut next);
        next
    }

    #[inline(always)]
    fn add_group<S: Simd, const GROUP: usize>(
        &self,
        sums: &[Sums<S>; 4],
        next: &mut [u32x8<S>; 4],
    ) {
        macro_rules! one_of {
            ($($terms:literal)*) => {
                match self.groups[GROUP] {
                    $($terms => for (next, sums) in next.iter_mut().zip(sums) {
                        *next ^= sums.terms::<GROUP, $terms>();
                    })*
                    _ => {}
                }
            };
        }
        one_of!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
}
