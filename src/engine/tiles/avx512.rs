//! Gathering and storing with AVX-512, where a tile is two vectors.

use std::arch::x86_64::{
    __m512i, _mm512_and_si512, _mm512_mask_permutexvar_epi32, _mm512_or_si512, _mm512_slli_epi32,
    _mm512_srli_epi32, _mm512_test_epi8_mask, _mm512_xor_si512,
};

use bytemuck::{cast, cast_mut, cast_ref};
use fearless_simd::x86::Avx2;

use super::{
    tile::{CORE, Changes, SIDE, Tile},
    visit::Transfer,
};
use crate::kernel::{Avx512, Window, words_of};

/// The lanes of the halo above and below, in both halves of a vector.
const ABOVE: u16 = 0x0101;
const BELOW: u16 = 0x8080;

/// The lane of the neighbour that each of those takes.
const NEAREST: [u32; 16] = [6, 0, 0, 0, 0, 0, 0, 1, 14, 0, 0, 0, 0, 0, 0, 9];

impl Transfer<Avx2> for Avx512 {
    #[inline(always)]
    fn gather(self, [above, middle, below]: [[&Tile; 3]; 3], window: &mut Window<Avx2>) {
        for (half, rows) in cast_mut::<_, [[u32; 16]; 2]>(words_of(window))
            .iter_mut()
            .enumerate()
        {
            // SAFETY: `self` proves AVX-512 F.
            *rows = cast(unsafe {
                let rows = side_by_side(middle, half);
                let rows = _mm512_mask_permutexvar_epi32(
                    rows,
                    ABOVE,
                    cast(NEAREST),
                    side_by_side(above, half),
                );
                _mm512_mask_permutexvar_epi32(rows, BELOW, cast(NEAREST), side_by_side(below, half))
            });
        }
    }

    #[inline(always)]
    fn store(self, window: &mut Window<Avx2>, now: &Tile, next: &mut Tile) -> Changes {
        let ([first, second], core) = (cast::<_, [__m512i; 2]>(*words_of(window)), cast([CORE; 2]));
        let now: &[__m512i; 2] = cast_ref(now);
        // SAFETY: `self` proves AVX-512 F and BW.
        let changes = unsafe {
            let (first, second) = (
                _mm512_and_si512(first, core),
                _mm512_and_si512(second, core),
            );
            *next = cast([first, second]);
            let difference = _mm512_or_si512(
                _mm512_xor_si512(first, now[0]),
                _mm512_xor_si512(second, now[1]),
            );
            _mm512_test_epi8_mask(difference, difference)
        };
        (changes | changes >> 32) as Changes
    }
}

/// Half of a tile, with the halo from the tiles to its west and east.
#[inline]
#[target_feature(enable = "avx512f")]
fn side_by_side([west, middle, east]: [&Tile; 3], half: usize) -> __m512i {
    let rows = |tile| cast_ref::<Tile, [__m512i; 2]>(tile)[half];
    let halo = _mm512_or_si512(
        _mm512_srli_epi32::<SIDE>(rows(west)),
        _mm512_slli_epi32::<SIDE>(rows(east)),
    );
    _mm512_or_si512(halo, rows(middle))
}
