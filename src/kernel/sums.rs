//! Long ranges: neighbour sums from a summed-area table, on rows of bytes.
//!
//! Entry (x, y) of the table counts the live cells above and to the left of it. Any neighbourhood's
//! sum is then a few entries added and subtracted, one at each corner of its outline, so a square of
//! any range takes four. The arithmetic wraps, which the differences undo, so an entry need only be
//! wide enough to tell the rule's sums apart: one byte for a square of range up to 7.
//!
//! On triangles every cell's sum is taken both ways up, and each cell keeps its own.

use std::{array, ops::RangeInclusive, slice};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_traits::{WrappingAdd, WrappingMul, WrappingSub};

use super::{Level, dispatch};
use crate::{
    base::interrupt::Interrupt,
    rule::{LongRange, Sums},
};

/// The cells that are stepped together. A tile's side is a multiple of this.
pub(crate) const LANES: usize = 64;

/// With more corners than this, a tile takes long, and reading the clock takes little beside them.
const SLOW_CORNERS: usize = 256;

/// An entry that a cell's sum takes: how far it lies after the first of the cell's square, and its factor.
type Corner = (usize, i32);

/// A long-range rule, prepared for square tiles.
#[derive(Debug)]
pub(crate) struct SumKernel {
    level: Level,
    range: usize,
    states: u16,
    side: usize,
    pitch: usize,
    corners: Vec<Corner>,
    /// Those of an odd cell, on triangles.
    upside_down: Option<Vec<Corner>>,
    state_weights: Option<Box<[u8; 256]>>,
    /// Birth and survival, from even and from odd generations.
    conditions: [[Sums; 2]; 2],
    /// The largest sum less the smallest.
    spread: u32,
}

/// Whether a step is from an odd generation, and whether the first cell that it steps is an odd triangle.
#[derive(Clone, Copy, Default)]
pub(crate) struct Parity {
    pub generation: bool,
    pub first_cell: bool,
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

impl Count for u8 {
    #[inline(always)]
    fn wrapped(value: i32) -> Self {
        value as Self
    }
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
    /// A window has `range` more cells on every side than its tile, whose side is `tile_side`. Its
    /// rows are `pitch` apart, which is a multiple of 16.
    pub fn new(rule: &LongRange, tile_side: usize, pitch: usize, level: Level) -> Self {
        let (range, side) = (rule.range as usize, 2 * rule.range as usize + 1);
        // A centre like its neighbour spares four corners, and merely moves the sums for survival.
        let centre = range * side + range;
        let moved = i32::from(rule.weights[centre - 1]) - i32::from(rule.weights[centre]);
        let weight = |x: usize, y: usize| match x < side && y < side {
            true if y * side + x == centre => i32::from(rule.weights[centre - 1]),
            true => i32::from(rule.weights[y * side + x]),
            false => 0,
        };
        let corners = |weight: &dyn Fn(usize, usize) -> i32| -> Vec<Corner> {
            let corner = |(x, y): (usize, usize)| {
                let (left, up) = (x.wrapping_sub(1), y.wrapping_sub(1));
                (
                    y * pitch + x,
                    weight(x, y) - weight(left, y) - weight(x, up) + weight(left, up),
                )
            };
            let places = (0..=side).flat_map(|y| (0..=side).map(move |x| (x, y)));
            places.map(corner).filter(|it| it.1 != 0).collect()
        };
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
            side: tile_side,
            pitch,
            corners: corners(&weight),
            upside_down: (rule.is_triangular)
                .then(|| corners(&|x, y| weight(x, (side - 1).wrapping_sub(y)))),
            state_weights: (rule.state_weights.as_ref())
                .map(|_| Box::new(array::from_fn(|state| rule.state_weight(state as u8) as u8))),
            conditions: [false, true].map(|odd| {
                let [birth, survival] = rule.conditions(odd);
                [(birth, 0), (survival, 1)]
                    .map(|(sums, state)| possible(sums, moved * rule.state_weight(state)))
            }),
            spread: all.end().abs_diff(*all.start()),
        }
    }

    /// The table entries that each cell reads.
    pub fn corners(&self) -> usize {
        self.corners.len() + self.upside_down.as_ref().map_or(0, Vec::len)
    }

    /// Whether even and odd generations follow different rules.
    pub fn alternates(&self) -> bool {
        self.conditions[0] != self.conditions[1]
    }

    /// Steps some rows of a tile into `next`. A slow rule stops short once the interrupt is urgent.
    pub fn step(
        &self,
        window: &[u8],
        next: &mut [u8],
        odd: Parity,
        scratch: &mut SumScratch,
        interrupt: &Interrupt,
    ) {
        let SumScratch { groups, table } = scratch;
        groups.resize(groups.len().max(window.len() / 8), 0);
        table.resize(table.len().max(window.len() + 2 * self.pitch), 0);
        let groups = &mut groups[..window.len() / 8];
        dispatch!(avx512: self.level, _, _ => {
            count_in_groups(window, self.state_weights.as_deref(), groups);
            if self.spread <= u8::MAX.into() {
                self.step_with::<u8>(window, groups, cast_slice_mut(table), next, odd, interrupt);
            } else if self.spread <= u16::MAX.into() {
                self.step_with::<u16>(window, groups, cast_slice_mut(table), next, odd, interrupt);
            } else {
                self.step_with(window, groups, table, next, odd, interrupt);
            }
        });
    }

    #[inline(always)]
    fn step_with<T: Count>(
        &self,
        window: &[u8],
        groups: &[u64],
        table: &mut [T],
        next: &mut [u8],
        odd: Parity,
        interrupt: &Interrupt,
    ) {
        let table = fill_table(groups, self.pitch, table);
        let [birth, survival] = &self.conditions[usize::from(odd.generation)];
        match (&self.corners[..], &birth[..], &survival[..]) {
            // The usual kind of rule gets a copy of the code in which these lists are unrolled.
            (&[(a, 1), (b, -1), (c, -1), (d, 1)], [birth], [survival])
                if self.upside_down.is_none() =>
            {
                let corners = [(a, 1), (b, -1), (c, -1), (d, 1)];
                let conditions = [slice::from_ref(birth), slice::from_ref(survival)];
                self.step_rows(window, table, (&corners, None), conditions, next, interrupt);
            }
            _ => {
                let others = self.upside_down.as_deref().map(|it| (it, odd.first_cell));
                let corners = (&self.corners[..], others);
                self.step_rows(window, table, corners, [birth, survival], next, interrupt);
            }
        }
    }

    #[inline(always)]
    fn step_rows<T: Count>(
        &self,
        window: &[u8],
        table: &[T],
        (corners, upside_down): (&[Corner], Option<(&[Corner], bool)>),
        [birth, survival]: [&[RangeInclusive<i32>]; 2],
        next: &mut [u8],
        interrupt: &Interrupt,
    ) {
        let (last_state, centre) = ((self.states - 1) as u8, self.range * (self.pitch + 1));
        let (next, across) = (next.as_chunks_mut::<LANES>().0, self.side / LANES);
        let rows = next.len() / across;
        for strip in 0..across {
            for y in 0..rows {
                if corners.len() > SLOW_CORNERS && interrupt.is_urgent() {
                    return;
                }
                let first = y * self.pitch + strip * LANES;
                let mut sums = add_corners(&table[first..], corners);
                if let Some((corners, starts_odd)) = upside_down {
                    let (others, row) = (
                        add_corners(&table[first..], corners),
                        y + usize::from(starts_odd),
                    );
                    sums = array::from_fn(|x| {
                        if (x + row) % 2 == 1 {
                            others[x]
                        } else {
                            sums[x]
                        }
                    });
                }
                let (is_born, survives) = (are_in(&sums, birth), are_in(&sums, survival));
                let mut cells = [0; LANES];
                cells.copy_from_slice(&window[first + centre..][..LANES]);
                // Masks in place of branches, so that this becomes vector code.
                for (at, state) in cells.iter_mut().enumerate() {
                    let lives = is_born[at] & mask(*state == 0) | survives[at] & mask(*state == 1);
                    let ages = !(lives | mask(*state == 0) | mask(*state == last_state));
                    *state = lives & 1 | ages & state.wrapping_add(1);
                }
                next[y * across + strip] = cells;
            }
        }
    }
}

#[inline(always)]
fn add_corners<T: Count>(table: &[T], corners: &[Corner]) -> [T; LANES] {
    let mut sums = [T::zeroed(); LANES];
    for &(offset, factor) in corners {
        let pairs = sums.iter_mut().zip(&table[offset..][..LANES]);
        // Most outlines have no other factors, and vectors cannot multiply bytes.
        match factor {
            1 => pairs.for_each(|(sum, entry)| *sum = sum.wrapping_add(entry)),
            -1 => pairs.for_each(|(sum, entry)| *sum = sum.wrapping_sub(entry)),
            _ => pairs.for_each(|(sum, entry)| {
                *sum = sum.wrapping_add(&entry.wrapping_mul(&T::wrapped(factor)));
            }),
        }
    }
    sums
}

#[inline(always)]
fn mask(holds: bool) -> u8 {
    u8::from(holds).wrapping_neg()
}

#[inline(always)]
fn are_in<T: Count>(sums: &[T; LANES], intervals: &[RangeInclusive<i32>]) -> [u8; LANES] {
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

/// For each cell, the live ones up to it in its group of eight. With `weights`, which are below 16, it
/// is the weight of their states.
#[inline(always)]
fn count_in_groups(window: &[u8], weights: Option<&[u8; 256]>, groups: &mut [u64]) {
    let cells = cast_slice_mut::<_, u8>(groups).iter_mut().zip(window);
    match weights {
        Some(weights) => {
            for (weight, &state) in cells {
                *weight = weights[usize::from(state)];
            }
        }
        None => {
            for (live, &state) in cells {
                *live = u8::from(state == 1);
            }
        }
    }
    for group in groups {
        let counts = [8, 16, 32]
            .iter()
            .fold(group.to_le(), |counts, shift| counts + (counts << shift));
        *group = counts.to_le();
    }
}

/// Returns the table from its entry (0, 0).
///
/// The count along a row carries on from the row before, whose last entry is this one's first. That
/// adds the same to each entry of a row, which the differences undo as well.
#[inline(always)]
fn fill_table<'a, T: Count>(groups: &[u64], pitch: usize, table: &'a mut [T]) -> &'a [T] {
    let (margin, entries) = table.split_at_mut(16 + pitch);
    margin.fill(T::zeroed());
    let mut before = T::zeroed();
    for (entries, group) in entries.as_chunks_mut::<8>().0.iter_mut().zip(groups) {
        *entries = [before; 8];
        before = before.wrapping_add(&group.to_ne_bytes()[7].into());
    }
    let mut rows = table[16..]
        .as_chunks_mut::<16>()
        .0
        .chunks_exact_mut(pitch / 16);
    let mut above = rows.next().unwrap_or_default();
    let counts = cast_slice::<_, [u8; 16]>(groups).chunks_exact(pitch / 16);
    for (counts, row) in counts.zip(rows) {
        for ((entries, above), counts) in row.iter_mut().zip(&*above).zip(counts) {
            *entries = array::from_fn(|at| {
                (entries[at].wrapping_add(&counts[at].into())).wrapping_add(&above[at])
            });
        }
        above = row;
    }
    &table[15..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        base::interrupt::CancelToken,
        rule::{Family, Rule},
    };

    #[test]
    fn a_slow_rule_sees_an_interrupt_within_a_tile() {
        let rule: Rule = "R50,C0,M1,S1..900,B40..900,ND".parse().unwrap();
        let Family::LongRange(rule) = rule.family() else {
            panic!("{rule} has a long range");
        };
        let (side, pitch, token) = (128, 240, CancelToken::new());
        let kernel = SumKernel::new(rule, side, pitch, Level::Baseline);
        let interrupt = Interrupt {
            cancel: Some(&token),
            ..Interrupt::default()
        };
        let stepped_cells = || {
            let (window, mut next) = (vec![1; pitch * (side + 100)], vec![9; side * side]);
            kernel.step(
                &window,
                &mut next,
                Parity::default(),
                &mut SumScratch::default(),
                &interrupt,
            );
            next.iter().filter(|&&state| state != 9).count()
        };
        assert_eq!(stepped_cells(), side * side);
        token.cancel();
        assert_eq!(stepped_cells(), 0);
    }
}
