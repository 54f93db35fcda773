//! Visits with AVX-512, where a tile is two vectors.

use std::arch::x86_64::{
    __m512i, _mm512_and_si512, _mm512_mask_permutexvar_epi32, _mm512_or_si512,
    _mm512_shuffle_i64x2, _mm512_slli_epi32, _mm512_srli_epi32, _mm512_test_epi8_mask,
    _mm512_xor_si512,
};

use bytemuck::{cast, cast_ref};
use fearless_simd::x86::Avx2;

use super::{
    arena::{Next, TileId, Writer},
    tile::{CORE, Changes, SIDE, Tile},
    visit::{BATCH, Frontier, Round, Transfer},
};
use crate::kernel::{Avx512, Window, words_of};

/// A window or a tile.
type Halves = [__m512i; 2];

/// The lanes of the halo above and below, in both halves of a vector.
const ABOVE: u16 = 0x0101;
const BELOW: u16 = 0x8080;

/// The lane of the neighbour that each of those takes.
const NEAREST: [u32; 16] = [6, 0, 0, 0, 0, 0, 0, 1, 14, 0, 0, 0, 0, 0, 0, 9];

impl Round<'_> {
    /// As [`visit_with`](Self::visit_with), for Life. Four windows stay in registers from gathering
    /// to storing, and later tiles arrive from memory while they are stepped.
    #[inline(always)]
    pub(super) fn visit_in_registers(
        &self,
        simd: Avx2,
        cpu: Avx512,
        awake: &[TileId],
        next: Next,
        frontier: &mut Frontier,
    ) {
        let Self { view, stride, .. } = *self;
        let mut next = Writer::new(simd, next, self.outgrows_cache);
        // The last tile stands in for those after it; a second visit changes nothing.
        let id_at = |at: usize| awake[at.min(awake.len() - 1)];
        let mut changed = [(0, 0); BATCH];
        for start in (0..awake.len()).step_by(BATCH) {
            let mut count = 0;
            for at in (start..awake.len().min(start + BATCH)).step_by(4) {
                let ids = [id_at(at), id_at(at + 1), id_at(at + 2), id_at(at + 3)];
                let mut pairs = [
                    paired(
                        cpu,
                        gather(cpu, view.around(ids[0])),
                        gather(cpu, view.around(ids[1])),
                    ),
                    paired(
                        cpu,
                        gather(cpu, view.around(ids[2])),
                        gather(cpu, view.around(ids[3])),
                    ),
                ];
                for done in 0..stride.generations as usize {
                    self.prefetch(awake, at + done, &next);
                    pairs = [cpu.step_life(pairs[0]), cpu.step_life(pairs[1])];
                }
                let ([a, b], [c, d]) = (unpaired(cpu, pairs[0]), unpaired(cpu, pairs[1]));
                for (at, window) in [a, b, c, d].iter().enumerate() {
                    let id = ids[at];
                    let (tile, changes) = core(cpu, *window, view.tile(id));
                    next.write(id, tile);
                    changed[count % BATCH] = (id, changes);
                    count += usize::from(changes != 0);
                }
            }
            for &tile in &changed[..count] {
                self.wake(simd, tile, frontier);
            }
        }
    }
}

impl Transfer<Avx2> for Avx512 {
    #[inline(always)]
    fn gather(self, around: [[&Tile; 3]; 3], window: &mut Window<Avx2>) {
        *words_of(window) = cast(gather(self, around));
    }

    #[inline(always)]
    fn core(self, window: &mut Window<Avx2>, now: &Tile) -> (Tile, Changes) {
        core(self, cast(*words_of(window)), now)
    }
}

#[inline(always)]
fn gather(_: Avx512, [above, middle, below]: [[&Tile; 3]; 3]) -> Halves {
    let (mut window, nearest): (Halves, _) = (cast(Tile::default()), cast(NEAREST));
    for (half, rows) in window.iter_mut().enumerate() {
        // SAFETY: the token proves AVX-512 F.
        unsafe {
            *rows = side_by_side(middle, half);
            *rows = _mm512_mask_permutexvar_epi32(*rows, ABOVE, nearest, side_by_side(above, half));
            *rows = _mm512_mask_permutexvar_epi32(*rows, BELOW, nearest, side_by_side(below, half));
        }
    }
    window
}

#[inline(always)]
fn core(_: Avx512, [first, second]: Halves, now: &Tile) -> (Tile, Changes) {
    let (now, core): (&Halves, _) = (cast_ref(now), cast([CORE; 2]));
    // SAFETY: the token proves AVX-512 F and BW.
    unsafe {
        let (first, second) = (
            _mm512_and_si512(first, core),
            _mm512_and_si512(second, core),
        );
        let difference = _mm512_or_si512(
            _mm512_xor_si512(first, now[0]),
            _mm512_xor_si512(second, now[1]),
        );
        let changes = _mm512_test_epi8_mask(difference, difference);
        (cast([first, second]), (changes | changes >> 32) as Changes)
    }
}

/// Two windows side by side, as the kernel takes them.
#[inline(always)]
fn paired(cpu: Avx512, a: Halves, b: Halves) -> [__m512i; 4] {
    cast([transposed(cpu, a[0], b[0]), transposed(cpu, a[1], b[1])])
}

#[inline(always)]
fn unpaired(cpu: Avx512, [a, b, c, d]: [__m512i; 4]) -> [Halves; 2] {
    let (first, second) = (transposed(cpu, a, b), transposed(cpu, c, d));
    [[first[0], second[0]], [first[1], second[1]]]
}

/// The low 256 bits of both vectors, and then the high ones.
#[inline(always)]
fn transposed(_: Avx512, a: __m512i, b: __m512i) -> [__m512i; 2] {
    // SAFETY: the token proves AVX-512 F.
    unsafe {
        [
            _mm512_shuffle_i64x2::<0b01_00_01_00>(a, b),
            _mm512_shuffle_i64x2::<0b11_10_11_10>(a, b),
        ]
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
