//! Leaves of two states: 16×16 cells, four of which make a kernel window.

use std::{
    array,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use bytemuck::{Pod, Zeroable, cast, cast_ref};
use fearless_simd::{Simd, prelude::*, u16x16, u32x8};

use super::{table::Entry, words::Words};
use crate::kernel::{Kernel, Window, dispatch};

/// A leaf's side is 2 to this power.
pub(crate) const LEVEL: u32 = 4;

/// The level whose children are such leaves.
pub(crate) const LOWEST: u32 = LEVEL + 1;

/// Row 4i + j is `self.0[4j + i]`: the order in which a window holds them. With more states, its
/// bytes are [cells](super::states) instead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Leaf([u16; 16]);

impl Leaf {
    /// Where a row is kept, and also which row is kept at an index.
    const fn index(row: usize) -> usize {
        row % 4 * 4 + row / 4
    }

    /// Takes four 8×8 blocks in reading order.
    pub fn from_blocks(blocks: [u64; 4]) -> Self {
        let blocks = blocks.map(u64::to_le_bytes);
        let row = |row: usize| {
            u16::from_le_bytes([
                blocks[row / 8 * 2][row % 8],
                blocks[row / 8 * 2 + 1][row % 8],
            ])
        };
        Self(array::from_fn(|at| row(Self::index(at))))
    }

    pub fn block(&self, block: usize) -> u64 {
        let row = |row: usize| self.0[Self::index(block / 2 * 8 + row)].to_le_bytes()[block % 2];
        u64::from_le_bytes(array::from_fn(row))
    }

    #[inline(always)]
    fn words(&self) -> [u64; 4] {
        cast(*self)
    }

    pub fn population(&self) -> u64 {
        self.words()
            .iter()
            .map(|word| u64::from(word.count_ones()))
            .sum()
    }

    pub fn is_alive(&self, x: usize, y: usize) -> bool {
        self.0[Self::index(y)] >> x & 1 == 1
    }

    pub fn with(mut self, x: usize, y: usize, alive: bool) -> Self {
        self.0[Self::index(y)] ^= u16::from(self.is_alive(x, y) != alive) << x;
        self
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(array::from_fn(|at| self.0[at] | other.0[at]))
    }

    /// The leaf whose top-left cell is at `x`, `y` in four leaves.
    pub fn within(leaves: &[Self; 4], [x, y]: [usize; 2]) -> Self {
        let half = |row: usize, east: usize| {
            u32::from(leaves[row / 16 * 2 + east].0[Self::index(row % 16)])
        };
        let row = |row: usize| ((half(row, 1) << 16 | half(row, 0)) >> x) as u16;
        Self(array::from_fn(|at| row(y + Self::index(at))))
    }

    /// Takes four leaves in reading order.
    #[inline(always)]
    pub fn window<S: Simd>(simd: S, [nw, ne, sw, se]: [&Self; 4]) -> Window<S> {
        let (north, south) = (nw.beside(simd, ne), sw.beside(simd, se));
        [
            north[0].combine(south[0]),
            north[1].combine(south[1]),
            north[2].combine(south[2]),
            north[3].combine(south[3]),
        ]
    }

    /// Half of each of a window's vectors.
    #[inline(always)]
    fn beside<S: Simd>(&self, simd: S, east: &Self) -> [fearless_simd::u32x4<S>; 4] {
        let (early, late) =
            u16x16::load_array_ref(simd, &self.0).interleave(u16x16::load_array_ref(simd, &east.0));
        let ((a, b), (c, d)) = (
            early.bitcast::<u32x8<S>>().split(),
            late.bitcast::<u32x8<S>>().split(),
        );
        [a, b, c, d]
    }

    /// The middle 16×16 cells of a window: lanes 2 to 5, bits 8 to 23.
    #[inline(always)]
    pub fn middle<S: Simd>([a, b, c, d]: Window<S>) -> Self {
        let early = a.slide::<2>(a).split().0.combine(b.slide::<2>(b).split().0) >> 8;
        let late = c.slide::<2>(c).split().0.combine(d.slide::<2>(d).split().0) >> 8;
        Self(
            early
                .bitcast::<u16x16<S>>()
                .unzip_low(late.bitcast::<u16x16<S>>())
                .to_array(),
        )
    }
}

/// The windows that the kernel is given at once.
pub(crate) const WINDOWS: usize = 16;

/// Fills `middles` with the middle of each four leaves, some generations on.
pub(crate) fn advance(
    kernel: &Kernel,
    squares: &[[Leaf; 4]],
    generations: u32,
    odd: bool,
    middles: &mut Vec<Leaf>,
) {
    middles.clear();
    dispatch!(kernel.level, simd => {
        let mut windows = [[u32x8::splat(simd, 0); 4]; WINDOWS];
        for squares in squares.chunks(WINDOWS) {
            let windows = &mut windows[..squares.len()];
            for (window, [nw, ne, sw, se]) in windows.iter_mut().zip(squares) {
                *window = Leaf::window(simd, [nw, ne, sw, se]);
            }
            kernel.advance(simd, windows, generations, odd);
            for &window in &*windows {
                middles.push(Leaf::middle(window));
            }
        }
    });
}

/// A leaf as a table holds it. Like a node, it is written through a shared reference.
#[derive(Zeroable)]
#[repr(C, align(32))]
pub(crate) struct LeafEntry([[AtomicU32; 4]; 2]);

/// Mixes two words into one, by a wide multiplication.
#[inline(always)]
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x9e37_79b9_7f4a_7c15);
    (product >> 64) as u64 ^ product as u64
}

impl Entry for LeafEntry {
    type Key = Leaf;

    #[inline(always)]
    fn set_key(&self, leaf: Leaf) {
        for (word, bits) in self.0.as_flattened().iter().zip(cast::<_, [u32; 8]>(leaf)) {
            word.store(bits, Relaxed);
        }
    }

    #[inline(always)]
    fn key(&self) -> Leaf {
        cast([
            Words::load(&self.0[0]).to_array(),
            Words::load(&self.0[1]).to_array(),
        ])
    }

    #[inline(always)]
    fn has_key(&self, leaf: &Leaf) -> bool {
        let [early, late]: &[[u32; 4]; 2] = cast_ref(leaf);
        Words::load(&self.0[0]).equals(early) & Words::load(&self.0[1]).equals(late)
    }

    #[inline(always)]
    fn hash(leaf: &Leaf) -> u64 {
        let [a, b, c, d] = leaf.words();
        mix(mix(a, b), mix(c, d)) ^ mix(mix(0, 0), mix(0, 0))
    }
}
