//! The unit of a tile: 64 cells of one row, as bytes or as bits.

use std::{array, ops::Range};

use bytemuck::{Pod, Zeroable, cast};

use crate::kernel::LANES;

/// All zeros are empty cells.
pub(super) trait Word: Pod + PartialEq + Send + Sync {
    fn state(&self, x: usize) -> u8;

    fn set(&mut self, x: usize, state: u8);

    /// Empties the cells outside those columns.
    fn crop(&mut self, columns: Range<usize>);

    /// How many states have some bit of the mask.
    fn population(&self, live_mask: u8) -> u32;

    /// Also occupies the cells in which two others differ.
    fn mark_changes(&mut self, new: &Self, old: &Self);

    /// A bit for each cell that is not empty.
    fn occupied(&self) -> u64;
}

impl Word for u64 {
    fn state(&self, x: usize) -> u8 {
        (self >> x & 1) as u8
    }

    fn set(&mut self, x: usize, state: u8) {
        *self = *self & !(1 << x) | u64::from(state) << x;
    }

    fn crop(&mut self, columns: Range<usize>) {
        *self &= ((1u128 << columns.end) - (1 << columns.start)) as u64;
    }

    fn population(&self, _: u8) -> u32 {
        self.count_ones()
    }

    #[inline(always)]
    fn mark_changes(&mut self, new: &Self, old: &Self) {
        *self |= new ^ old;
    }

    #[inline(always)]
    fn occupied(&self) -> u64 {
        *self
    }
}

/// A byte a cell, in one cache line.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line([u8; LANES]);

impl Word for Line {
    fn state(&self, x: usize) -> u8 {
        self.0[x]
    }

    fn set(&mut self, x: usize, state: u8) {
        self.0[x] = state;
    }

    fn crop(&mut self, columns: Range<usize>) {
        self.0[..columns.start].fill(0);
        self.0[columns.end..].fill(0);
    }

    fn population(&self, live_mask: u8) -> u32 {
        let live = self.0.iter().map(|state| u32::from(state & live_mask != 0));
        live.sum()
    }

    #[inline(always)]
    fn mark_changes(&mut self, new: &Self, old: &Self) {
        let [marks, new, old]: [[u64; 8]; 3] = cast([*self, *new, *old]);
        *self = cast::<[u64; 8], _>(array::from_fn(|at| marks[at] | new[at] ^ old[at]));
    }

    #[inline(always)]
    fn occupied(&self) -> u64 {
        /// Moves the low bit of each of eight bytes into the top byte, with no carry into it.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let groups: [[u8; 8]; 8] = cast(self.0.map(|state| u8::from(state != 0)));
        let gathered = |group| (u64::from_le_bytes(group).wrapping_mul(GATHER) >> 56) as u8;
        u64::from_le_bytes(groups.map(gathered))
    }
}
