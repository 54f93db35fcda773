//! Long ranges: neighbour sums from a summed-area table, on rows of bytes.
//!
//! Entry (x, y) of the table counts the live cells above and to the left of it. Any neighbourhood's
//! sum is then a few entries added and subtracted, one at each corner of its outline, so a square of
//! any range takes four. The arithmetic wraps, which the differences undo.

use std::{array, ops::RangeInclusive};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_traits::{WrappingAdd, WrappingMul, WrappingSub};

use super::Level;
use crate::rule::{LongRange, Sums};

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

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct SumScratch {
    groups: Vec<u64>,
    table: Vec<u32>,
}

trait Count: Pod + Ord + WrappingAdd + WrappingSub + WrappingMul + From<u8> {
    fn wrapped(value: i32) -> Self;
}

impl Count for u16 {
    #[inline(always)]
    fn wrapped(value: i32) -> Self {
        value as Self
    }
}

impl Count for u32 {
    #[inline(always)]
    fn wrapped(value: i32) -> Self {
        value as Self
    }
}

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
    /// rows of `pitch`, which is a multiple of 8 with at least one to spare.
    pub fn step(
        &self,
        window: &[u8],
        pitch: usize,
        next: &mut [u8],
        side: usize,
        odd: bool,
        scratch: &mut SumScratch,
    ) {
        let SumScratch { groups, table } = scratch;
        groups.resize(window.len() / 8, 0);
        table.resize(table.len().max(window.len() + 2 * pitch), 0);
        self.level.vectorize(
            #[inline(always)]
            || {
                count_in_groups(window, groups);
                if self.fits_16_bits {
                    let table = fill_table::<u16>(groups, pitch, cast_slice_mut(table));
                    self.step_rows(window, table, pitch, next, side, odd);
                } else {
                    let table = fill_table(groups, pitch, table);
                    self.step_rows(window, table, pitch, next, side, odd);
                }
            },
        );
    }

    #[inline(always)]
    fn step_rows<T: Count>(
        &self,
        window: &[u8],
        table: &[T],
        pitch: usize,
        next: &mut [u8],
        side: usize,
        odd: bool,
    ) {
        let [birth, survival] = &self.conditions[usize::from(odd)];
        let last_state = (self.states - 1) as u8;
        for (y, row) in next.chunks_exact_mut(side).enumerate() {
            for (next, first) in row
                .as_chunks_mut::<LANES>()
                .0
                .iter_mut()
                .zip((y * pitch..).step_by(LANES))
            {
                let mut sums = [T::zeroed(); LANES];
                for &(column, row, factor) in &self.corners {
                    let entries = &table[first + row * pitch + column..][..LANES];
                    for (sum, entry) in sums.iter_mut().zip(entries) {
                        *sum = sum.wrapping_add(&entry.wrapping_mul(&T::wrapped(factor)));
                    }
                }
                let (is_born, survives) = (are_in(&sums, birth), are_in(&sums, survival));
                let mut cells = [0; LANES];
                cells.copy_from_slice(&window[first + self.range * (pitch + 1)..][..LANES]);
                // Masks in place of branches, so that this becomes vector code.
                for (at, state) in cells.iter_mut().enumerate() {
                    let lives = is_born[at] & mask(*state == 0) | survives[at] & mask(*state == 1);
                    let ages = !(lives | mask(*state == 0) | mask(*state == last_state));
                    *state = lives & 1 | ages & state.wrapping_add(1);
                }
                *next = cells;
            }
        }
    }
}

#[inline(always)]
fn mask(holds: bool) -> u8 {
    u8::from(holds).wrapping_neg()
}

#[inline(always)]
fn are_in<T: Count>(sums: &[T; LANES], intervals: &Sums) -> [u8; LANES] {
    let mut found = [0; LANES];
    for interval in intervals {
        let (first, span) = (
            T::wrapped(*interval.start()),
            T::wrapped(interval.end() - interval.start()),
        );
        for (found, sum) in found.iter_mut().zip(sums) {
            *found |= mask(sum.wrapping_sub(&first) <= span);
        }
    }
    found
}

/// For each cell, the live ones up to it in its group of eight.
#[inline(always)]
fn count_in_groups(window: &[u8], groups: &mut [u64]) {
    for (live, &state) in cast_slice_mut::<_, u8>(groups).iter_mut().zip(window) {
        *live = u8::from(state == 1);
    }
    for group in groups {
        let counts = [8, 16, 32]
            .iter()
            .fold(group.to_le(), |counts, shift| counts + (counts << shift));
        *group = counts.to_le();
    }
}

/// Returns the table from its entry (0, 0).
#[inline(always)]
fn fill_table<'a, T: Count>(groups: &[u64], pitch: usize, table: &'a mut [T]) -> &'a [T] {
    let mut rows = table[8..]
        .as_chunks_mut::<8>()
        .0
        .chunks_exact_mut(pitch / 8);
    let mut above = rows.next().unwrap_or_default();
    above.fill([T::zeroed(); 8]);
    for (counts, row) in cast_slice::<_, [u8; 8]>(groups)
        .chunks_exact(pitch / 8)
        .zip(rows)
    {
        let mut before = 0;
        for ((entries, above), counts) in row.iter_mut().zip(&*above).zip(counts) {
            *entries = array::from_fn(|at| {
                T::wrapped(before)
                    .wrapping_add(&counts[at].into())
                    .wrapping_add(&above[at])
            });
            before += i32::from(counts[7]);
        }
        above = row;
    }
    // The last entry of each row, which no sum reads, is the first of the next.
    table[7..]
        .iter_mut()
        .step_by(pitch)
        .take(groups.len() * 8 / pitch + 1)
        .for_each(|first| *first = T::zeroed());
    &table[7..]
}
