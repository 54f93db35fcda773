//! Long ranges: neighbour sums from a summed-area table, on rows of bytes.
//!
//! Entry (x, y) of the table counts the live cells above and to the left of it. Any neighbourhood's
//! sum is then a few entries added and subtracted, one at each corner of its outline, so a square of
//! any range takes four. The arithmetic wraps, which the differences undo.

use std::{array, ops::RangeInclusive};

use bytemuck::Pod;
use num_traits::{AsPrimitive, WrappingAdd, WrappingMul, WrappingSub};

use super::Level;
use crate::rule::{LongRange, Sums, aged};

/// The cells that are stepped together. A tile's side is a multiple of this.
pub(crate) const LANES: usize = 64;

/// A long-range rule, prepared for square tiles.
#[derive(Debug)]
pub(crate) struct SumKernel {
    level: Level,
    range: usize,
    states: u16,
    /// The column and row of each entry that a cell's sum takes, and its factor.
    corners: Vec<(usize, usize, i32)>,
    /// Birth and survival, from even and from odd generations.
    conditions: [[Sums; 2]; 2],
    fits_16_bits: bool,
}

trait Count: Pod + Ord + WrappingAdd + WrappingSub + WrappingMul + From<u8> {}
impl Count for u16 {}
impl Count for u32 {}

impl SumKernel {
    pub fn new(rule: &LongRange, level: Level) -> Self {
        let (range, side) = (rule.range as usize, 2 * rule.range as usize + 1);
        // A centre like its neighbour spares four corners, and merely moves the sums for survival.
        let centre = range * side + range;
        let moved = i32::from(rule.weights[centre - 1]) - i32::from(rule.weights[centre]);
        let weight = |x: usize, y: usize| match x < side && y < side {
            true if y * side + x == centre => i32::from(rule.weights[centre - 1]),
            true => i32::from(rule.weights[y * side + x]),
            false => 0,
        };
        let corner = |(x, y): (usize, usize)| {
            let (left, up) = (x.wrapping_sub(1), y.wrapping_sub(1));
            (
                x,
                y,
                weight(x, y) - weight(left, y) - weight(x, up) + weight(left, up),
            )
        };
        let places = (0..=side).flat_map(|y| (0..=side).map(move |x| (x, y)));
        let all = rule.sums();
        let possible = |sums: Sums, by: i32| -> Sums {
            let clip = |sums: RangeInclusive<i32>| {
                *sums.start().max(all.start()) + by..=*sums.end().min(all.end()) + by
            };
            sums.into_iter()
                .map(clip)
                .filter(|sums| !sums.is_empty())
                .collect()
        };
        Self {
            level,
            range,
            states: rule.states,
            corners: places
                .map(corner)
                .filter(|&(.., factor)| factor != 0)
                .collect(),
            conditions: [false, true].map(|odd| {
                let [birth, survival] = rule.conditions(odd);
                [possible(birth, 0), possible(survival, moved)]
            }),
            fits_16_bits: all.end() - all.start() <= u16::MAX.into(),
        }
    }

    /// The table entries that each cell reads.
    pub fn corners(&self) -> usize {
        self.corners.len()
    }

    /// Whether even and odd generations follow different rules.
    pub fn alternates(&self) -> bool {
        self.conditions[0] != self.conditions[1]
    }

    /// Steps rows of `side` cells into `next`. The `window` has `range` more cells on every side, in
    /// rows of `pitch`, which is a multiple of 8. `table` is scratch space.
    pub fn step(
        &self,
        window: &[u8],
        pitch: usize,
        next: &mut [u8],
        side: usize,
        odd: bool,
        table: &mut Vec<u32>,
    ) {
        let entries = (window.len() / pitch + 1) * (pitch + 8);
        table.resize(table.len().max(entries), 0);
        self.level.vectorize(
            #[inline(always)]
            || match self.fits_16_bits {
                true => self.step_with::<u16>(
                    window,
                    pitch,
                    next,
                    side,
                    odd,
                    bytemuck::cast_slice_mut(table),
                ),
                false => self.step_with::<u32>(window, pitch, next, side, odd, table),
            },
        );
    }

    #[inline(always)]
    fn step_with<T: Count>(
        &self,
        window: &[u8],
        pitch: usize,
        next: &mut [u8],
        side: usize,
        odd: bool,
        table: &mut [T],
    ) where
        i32: AsPrimitive<T>,
    {
        fill_table(window, pitch, table);
        // The table's column of zeros is the last of the eight that each row starts with.
        let (table, table_pitch) = (&table[7..], pitch + 8);
        let [birth, survival] = &self.conditions[usize::from(odd)];
        for (y, row) in next.chunks_exact_mut(side).enumerate() {
            for (next, x) in row
                .as_chunks_mut::<LANES>()
                .0
                .iter_mut()
                .zip((0..).step_by(LANES))
            {
                let mut sums = [T::zeroed(); LANES];
                for &(column, row, factor) in &self.corners {
                    let entries = &table[(y + row) * table_pitch + x + column..][..LANES];
                    for (sum, entry) in sums.iter_mut().zip(entries) {
                        *sum = sum.wrapping_add(&entry.wrapping_mul(&factor.as_()));
                    }
                }
                let (is_born, survives) = (are_in(&sums, birth), are_in(&sums, survival));
                let now = &window[(y + self.range) * pitch + x + self.range..][..LANES];
                for at in 0..LANES {
                    let lives = if now[at] == 0 {
                        is_born[at]
                    } else {
                        survives[at]
                    };
                    next[at] = aged(now[at], lives != 0, self.states);
                }
            }
        }
    }
}

#[inline(always)]
fn are_in<T: Count>(sums: &[T; LANES], intervals: &Sums) -> [u8; LANES]
where
    i32: AsPrimitive<T>,
{
    let mut found = [0; LANES];
    for interval in intervals {
        let (first, span): (T, T) = (
            interval.start().as_(),
            (interval.end() - interval.start()).as_(),
        );
        for (found, sum) in found.iter_mut().zip(sums) {
            *found |= u8::from(sum.wrapping_sub(&first) <= span);
        }
    }
    found
}

/// Each row of the table starts with eight zeros, and the first holds nothing else.
#[inline(always)]
fn fill_table<T: Count>(window: &[u8], pitch: usize, table: &mut [T]) {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let mut rows = table.as_chunks_mut::<8>().0.chunks_exact_mut(pitch / 8 + 1);
    let Some(mut above) = rows.next() else { return };
    above.fill([T::zeroed(); 8]);
    for (cells, row) in window.chunks_exact(pitch).zip(rows) {
        row[0] = [T::zeroed(); 8];
        let mut before = T::zeroed();
        for ((cells, above), entries) in cells
            .as_chunks::<8>()
            .0
            .iter()
            .zip(&above[1..])
            .zip(&mut row[1..])
        {
            // Multiplying adds each byte to all those after it.
            let live = u64::from_le_bytes(array::from_fn(|at| u8::from(cells[at] == 1)));
            let so_far = live.wrapping_mul(EACH_BYTE).to_le_bytes();
            *entries = array::from_fn(|at| {
                above[at]
                    .wrapping_add(&before)
                    .wrapping_add(&so_far[at].into())
            });
            before = before.wrapping_add(&so_far[7].into());
        }
        above = row;
    }
}
