//! Leaves of more than two states: 4×4 bytes, which the rule's decision diagram advances.
//!
//! A diagram takes a cell at a time, so larger leaves would cost more than the look-ups that they save.

use std::array;

use bytemuck::cast;

use super::leaf::{Leaf, mix};
use crate::{pattern::Square, rule::Diagram};

/// A leaf's side is 2 to this power.
pub(crate) const LEVEL: u32 = 2;

/// The 4×4 squares whose futures a worker remembers.
const REMEMBERED: usize = 1 << 13;

/// A row in each word, with the leftmost cell in the lowest byte.
type Rows = [u32; 4];

fn leaf(rows: Rows) -> Leaf {
    cast([rows, [0; 4]])
}

/// The cells of four leaves, a row in each word.
#[inline(always)]
fn rows(leaves: &[Leaf; 4]) -> [u64; 8] {
    let leaves = leaves.map(|leaf| cast::<_, [Rows; 2]>(leaf)[0]);
    array::from_fn(|y| {
        u64::from(leaves[y / 4 * 2][y % 4]) | u64::from(leaves[y / 4 * 2 + 1][y % 4]) << 32
    })
}

pub(crate) fn square(leaves: &[Leaf; 4]) -> Square {
    cast(rows(leaves).map(u64::to_le_bytes))
}

pub(crate) fn leaves(square: &Square) -> [Leaf; 4] {
    let halves: [u32; 16] = cast::<_, [[u8; 4]; 16]>(*square).map(u32::from_le_bytes);
    [0, 1, 8, 9].map(|first| leaf([0, 2, 4, 6].map(|row| halves[first + row])))
}

/// The next generation of the middle 2×2 of the 4×4 squares that a worker met last.
#[derive(Default)]
pub(crate) struct Recent(Vec<(Rows, [u16; 2])>);

impl Recent {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    /// Fills `middles` with the middle of each four leaves, up to two generations on.
    pub fn advance(
        &mut self,
        diagram: &Diagram,
        squares: &[[Leaf; 4]],
        generations: u32,
        middles: &mut Vec<Leaf>,
    ) {
        // A store with little memory takes one square at a time.
        let remembered = if squares.len() > 4 { REMEMBERED } else { 64 };
        if self.0.len() < remembered {
            self.0.resize(remembered, Default::default());
        }
        let without_rim = |rows: [u64; 8]| array::from_fn(|y| rows[(y + 1) % 8] >> 8);
        middles.clear();
        for square in squares {
            let rows = match generations {
                2 => self.step::<3>(diagram, rows(square)),
                _ => without_rim(rows(square)),
            };
            let rows = match generations {
                0 => without_rim(rows),
                _ => self.step::<2>(diagram, rows),
            };
            middles.push(leaf(array::from_fn(|y| rows[y] as u32)));
        }
    }

    /// The next generation of a square of 2·`N` + 2 cells a side, without its rim.
    #[inline(always)]
    fn step<const N: usize>(&mut self, diagram: &Diagram, rows: [u64; 8]) -> [u64; 8] {
        let mut next = [0; 8];
        for y in 0..N {
            for x in 0..N {
                let around = array::from_fn(|row| (rows[2 * y + row] >> (16 * x)) as u32);
                let [upper, lower] = self.middle(diagram, around);
                next[2 * y] |= u64::from(upper) << (16 * x);
                next[2 * y + 1] |= u64::from(lower) << (16 * x);
            }
        }
        next
    }

    #[inline(always)]
    fn middle(&mut self, diagram: &Diagram, rows: Rows) -> [u16; 2] {
        let [upper, lower] = cast(rows);
        let at = (mix(upper, lower).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize;
        let mask = self.0.len() - 1;
        let entry = &mut self.0[at & mask];
        if entry.0 != rows {
            let (cells, mut next) = (rows.map(u32::to_le_bytes), [[0; 2]; 2]);
            for (y, next) in next.iter_mut().enumerate() {
                diagram.step_row([&cells[y], &cells[y + 1], &cells[y + 2]], next);
            }
            *entry = (rows, next.map(u16::from_le_bytes));
        }
        entry.1
    }
}
