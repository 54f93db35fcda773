//! Life on 512-bit vectors, each of which holds two windows side by side.
//!
//! Any function of three vectors is one instruction there, so a generation takes nine of those.

use std::arch::x86_64::{
    __m512i, _mm512_add_epi32, _mm512_permutexvar_epi32, _mm512_srli_epi32,
    _mm512_ternarylogic_epi32,
};

use bytemuck::cast;
use fearless_simd::{Simd, prelude::*, u32x8, x86::Avx2};

use super::Window;

/// The lane that each lane takes, so that it holds the rows above or below its own.
pub(super) const FROM_ABOVE: [u32; 16] = [7, 0, 1, 2, 3, 4, 5, 6, 15, 8, 9, 10, 11, 12, 13, 14];
pub(super) const FROM_BELOW: [u32; 16] = [1, 2, 3, 4, 5, 6, 7, 0, 9, 10, 11, 12, 13, 14, 15, 8];

/// A function of three bits is given by its truth table: the same function of these.
const A: i32 = 0xf0;
const B: i32 = 0xcc;
const C: i32 = 0xaa;
const ODD: i32 = A ^ B ^ C;
const MAJORITY: i32 = A & B | (A | B) & C;
const JUST_ONE: i32 = ODD & !MAJORITY;

/// The instructions that the step needs, so that tests can run it on any CPU.
trait Instructions: Copy {
    fn logic<const TABLE: i32>(self, a: __m512i, b: __m512i, c: __m512i) -> __m512i;

    /// Each lane shifted left by one, and right by one.
    fn shifts(self, rows: __m512i) -> [__m512i; 2];

    fn permute(self, rows: __m512i, lanes: [u32; 16]) -> __m512i;
}

/// Proof that this CPU has AVX-512 F, BW and VL, as every one since Skylake-SP does that has any.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(());

impl Avx512 {
    /// `Avx2` stands for all of x86-64-v3.
    pub(super) fn detect(_: Avx2) -> Option<Self> {
        (is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl"))
        .then_some(Self(()))
    }

    /// Runs `body`, which must be `#[inline(always)]`, compiled for AVX-512.
    #[inline(always)]
    pub fn vectorize<T>(self, body: impl FnOnce() -> T) -> T {
        #[target_feature(
            enable = "avx512f,avx512bw,avx512vl,bmi1,bmi2,cmpxchg16b,lzcnt,movbe,popcnt,xsave"
        )]
        fn run<T>(body: impl FnOnce() -> T) -> T {
            body()
        }
        // SAFETY: `self` proves AVX-512, and is only ever made where the rest have been detected.
        unsafe { run(body) }
    }

    pub(super) fn advance_life<S: Simd>(self, simd: S, windows: &mut [Window<S>], steps: u32) {
        self.vectorize(
            #[inline(always)]
            || advance_life(self, simd, windows, steps),
        );
    }

    /// One generation of two windows side by side, for a caller that keeps them in registers.
    #[inline(always)]
    pub fn step_life(self, pair: [__m512i; 4]) -> [__m512i; 4] {
        next_generation(self, pair)
    }
}

impl Instructions for Avx512 {
    #[inline(always)]
    fn logic<const TABLE: i32>(self, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
        // SAFETY: `self` proves AVX-512 F.
        unsafe { _mm512_ternarylogic_epi32::<TABLE>(a, b, c) }
    }

    #[inline(always)]
    fn shifts(self, rows: __m512i) -> [__m512i; 2] {
        // SAFETY: `self` proves AVX-512 F.
        unsafe { [_mm512_add_epi32(rows, rows), _mm512_srli_epi32::<1>(rows)] }
    }

    #[inline(always)]
    fn permute(self, rows: __m512i, lanes: [u32; 16]) -> __m512i {
        // SAFETY: `self` proves AVX-512 F.
        unsafe { _mm512_permutexvar_epi32(cast(lanes), rows) }
    }
}

#[inline(always)]
fn advance_life<S: Simd>(cpu: impl Instructions, simd: S, windows: &mut [Window<S>], steps: u32) {
    // A generation must wait for the last, so two pairs take turns.
    let (fours, rest) = windows.as_chunks_mut::<4>();
    for four in fours {
        let (first, second) = four.split_at_mut(2);
        let mut rows = [load(first), load(second)];
        for _ in 0..steps {
            rows = [next_generation(cpu, rows[0]), next_generation(cpu, rows[1])];
        }
        store(simd, rows[0], first);
        store(simd, rows[1], second);
    }
    for pair in rest.chunks_mut(2) {
        let mut rows = load(pair);
        for _ in 0..steps {
            rows = next_generation(cpu, rows);
        }
        store(simd, rows, pair);
    }
}

/// Two windows side by side. One alone is paired with itself.
#[inline(always)]
fn load<S: Simd>(pair: &[Window<S>]) -> [__m512i; 4] {
    let mut rows = [cast([0u32; 16]); 4];
    for (at, rows) in rows.iter_mut().enumerate() {
        *rows = cast([pair[0][at].to_array(), pair[pair.len() - 1][at].to_array()]);
    }
    rows
}

#[inline(always)]
fn store<S: Simd>(simd: S, rows: [__m512i; 4], pair: &mut [Window<S>]) {
    for (at, rows) in rows.into_iter().enumerate() {
        let [first, second]: [[u32; 8]; 2] = cast(rows);
        pair[0][at] = u32x8::load_array(simd, first);
        pair[pair.len() - 1][at] = u32x8::load_array(simd, second);
    }
}

#[inline(always)]
fn next_generation(cpu: impl Instructions, rows: [__m512i; 4]) -> [__m512i; 4] {
    // Each cell plus its two sides, for the window's vectors and one more at each end.
    let mut sums = [[rows[0]; 2]; 6];
    for (sum, rows) in sums[1..].iter_mut().zip(rows) {
        let [west, east] = cpu.shifts(rows);
        *sum = add(cpu, west, rows, east);
    }
    sums[0] = [
        cpu.permute(sums[4][0], FROM_ABOVE),
        cpu.permute(sums[4][1], FROM_ABOVE),
    ];
    sums[5] = [
        cpu.permute(sums[1][0], FROM_BELOW),
        cpu.permute(sums[1][1], FROM_BELOW),
    ];
    let mut next = rows;
    for (cells, sums) in next.iter_mut().zip(sums.windows(3)) {
        let [one, carry] = add(cpu, sums[0][0], sums[1][0], sums[2][0]);
        let [two, four] = add(cpu, sums[0][1], sums[1][1], sums[2][1]);
        // The 3×3 block must hold 3, or 4 with a live centre. These gates come from a search.
        let just_one = cpu.logic::<JUST_ONE>(four, two, carry);
        let is_close = cpu.logic::<{ A & !B | !A & B & !C }>(just_one, four, one);
        *cells = cpu.logic::<{ A & C | !A & B & !C }>(is_close, *cells, one);
    }
    next
}

/// a + b + c, low bit first.
#[inline(always)]
fn add(cpu: impl Instructions, a: __m512i, b: __m512i, c: __m512i) -> [__m512i; 2] {
    [cpu.logic::<ODD>(a, b, c), cpu.logic::<MAJORITY>(a, b, c)]
}

#[cfg(test)]
pub(super) mod portable {
    use std::array;

    use super::*;

    /// The instructions as Intel's manual defines them, a lane at a time.
    #[derive(Clone, Copy)]
    struct Portable;

    impl Instructions for Portable {
        fn logic<const TABLE: i32>(self, a: __m512i, b: __m512i, c: __m512i) -> __m512i {
            cast(ternary_logic(TABLE as u8, [cast(a), cast(b), cast(c)]))
        }

        fn shifts(self, rows: __m512i) -> [__m512i; 2] {
            let rows: [u32; 16] = cast(rows);
            [rows.map(|row| row << 1), rows.map(|row| row >> 1)].map(cast)
        }

        fn permute(self, rows: __m512i, lanes: [u32; 16]) -> __m512i {
            cast(lanes.map(|lane| cast::<_, [u32; 16]>(rows)[lane as usize]))
        }
    }

    pub fn ternary_logic(table: u8, [a, b, c]: [[u32; 16]; 3]) -> [u32; 16] {
        array::from_fn(|lane| {
            let row = |bit: u32| {
                [a, b, c]
                    .iter()
                    .fold(0, |row, x| 2 * row + (x[lane] >> bit & 1))
            };
            (0..32)
                .map(|bit| u32::from(table >> row(bit) & 1) << bit)
                .sum()
        })
    }

    pub fn advance_life<S: Simd>(simd: S, windows: &mut [Window<S>], steps: u32) {
        super::advance_life(Portable, simd, windows, steps);
    }
}
