//! Rules that look at which neighbours live: their whole truth table, read by byte shuffles.
//!
//! One pass finds the next state of one cell in every byte, so eight passes do a vector. The rows
//! above and beside pick a byte of the table, and the row below picks a bit of that byte.

use std::array;

use fearless_simd::{Simd, i8x32, prelude::*, u8x16, u8x32, u32x8};

use super::line::Line;
use crate::rule::{Neighbourhood, Transition};

#[derive(Clone, Debug)]
pub(super) struct Lookup {
    /// A shuffle reads 16 bytes: by the three cells above, and the west one. The centre and the east
    /// one choose among the four quarters.
    quarters: [[u8; 16]; 4],
}

impl Lookup {
    pub fn new(transition: &Transition) -> Self {
        // Vectors have the leftmost cell in the lowest bit, and neighbourhoods in the highest.
        let reversed = |three: usize| (three as Neighbourhood).reverse_bits() >> 13;
        let byte = |above: usize, beside: usize| {
            let is_alive_next = |below| {
                transition
                    .is_alive_next(reversed(above) << 6 | reversed(beside) << 3 | reversed(below))
            };
            (0..8)
                .map(|below| u8::from(is_alive_next(below)) << below)
                .sum()
        };
        Self {
            quarters: array::from_fn(|quarter| {
                array::from_fn(|at| byte(at % 8, 2 * quarter + at / 8))
            }),
        }
    }

    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, lines: &[Line<S>; 6]) -> [u32x8<S>; 4] {
        let mut next = [lines[0].centre; 4];
        for (next, lines) in next.iter_mut().zip(lines.windows(3)) {
            let mut dead = u8x32::splat(simd, 0);
            dead = self.pass::<S, 7>(simd, lines, dead);
            dead = self.pass::<S, 6>(simd, lines, dead);
            dead = self.pass::<S, 5>(simd, lines, dead);
            dead = self.pass::<S, 4>(simd, lines, dead);
            dead = self.pass::<S, 3>(simd, lines, dead);
            dead = self.pass::<S, 2>(simd, lines, dead);
            dead = self.pass::<S, 1>(simd, lines, dead);
            dead = self.pass::<S, 0>(simd, lines, dead);
            *next = !dead.bitcast::<u32x8<S>>();
        }
        next
    }

    /// Shifts into each byte of `dead` whether its cell at `BIT` is dead next.
    #[inline(always)]
    fn pass<S: Simd, const BIT: u32>(
        &self,
        simd: S,
        lines: &[Line<S>],
        dead: u8x32<S>,
    ) -> u8x32<S> {
        let beside = lines[1];
        let west = if BIT < 3 {
            beside.west << (3 - BIT)
        } else {
            beside.west >> (BIT - 3)
        };
        let index = three_cells::<S, BIT>(&lines[0]) | west.bitcast::<u8x32<S>>() & 8;
        let is_alive = (beside.centre << (7 - BIT))
            .bitcast::<i8x32<S>>()
            .simd_lt(0);
        // The same shift as for the centre of the pass before.
        let east = if BIT < 7 {
            beside.centre << (6 - BIT)
        } else {
            beside.east
        };
        let east_is_alive = east.bitcast::<i8x32<S>>().simd_lt(0);
        let [neither, centre, east, both] = &self.quarters;
        let byte = east_is_alive.select(
            is_alive.select(shuffle(simd, both, index), shuffle(simd, east, index)),
            is_alive.select(shuffle(simd, centre, index), shuffle(simd, neither, index)),
        );
        const POWERS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
        let bit = shuffle(simd, &POWERS, three_cells::<S, BIT>(&lines[2]));
        // A true comparison is -1.
        dead + dead - (byte & bit).simd_eq(0).to_vector().bitcast::<u8x32<S>>()
    }
}

/// In each byte, the cell at `BIT` between its two neighbours, as a number from 0 to 7.
#[inline(always)]
fn three_cells<S: Simd, const BIT: u32>(line: &Line<S>) -> u8x32<S> {
    let shifted = if BIT < 2 {
        line.west >> BIT
    } else {
        line.east >> (BIT - 2)
    };
    shifted.bitcast::<u8x32<S>>() & 7
}

#[inline(always)]
fn shuffle<S: Simd>(simd: S, table: &[u8; 16], indices: u8x32<S>) -> u8x32<S> {
    u8x32::block_splat(u8x16::load_array_ref(simd, table)).swizzle_dyn_within_blocks(indices)
}
