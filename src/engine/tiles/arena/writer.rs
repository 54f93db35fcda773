//! Writes the tiles of the next generation.
//!
//! An ordinary store first reads its cache line from memory. A streaming store does not, but leaves
//! nothing in the cache, so it pays only where the tile would be gone before the next round anyway.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{__m256i, _mm_sfence, _mm256_stream_si256};
use std::mem;

use fearless_simd::Simd;

use super::{Next, TileId};
use crate::{engine::tiles::tile::Tile, sys::prefetch_whole};

pub(in crate::engine::tiles) struct Writer<'a> {
    next: Next<'a>,
    /// Only ever true on a CPU with AVX2.
    streams: bool,
    /// The tile that was streamed last. Since the last fence, ids have only risen.
    last: TileId,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, next: Next<'a>, outgrows_cache: bool) -> Self {
        #[cfg(target_arch = "x86_64")]
        let can_stream = simd.level().as_avx2().is_some();
        #[cfg(not(target_arch = "x86_64"))]
        let (can_stream, _) = (false, simd);
        let streams = outgrows_cache && can_stream;
        Self {
            next,
            streams,
            last: 0,
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, id: TileId) {
        if !self.streams {
            prefetch_whole(self.next.tiles, id as usize - self.next.first);
        }
    }

    #[inline(always)]
    pub fn write(&mut self, id: TileId, tile: Tile) {
        let at = id as usize - self.next.first;
        if self.streams && mem::replace(&mut self.last, id) >= id {
            fence();
        }
        #[cfg(target_arch = "x86_64")]
        if self.streams {
            let to: &mut [__m256i; 4] = bytemuck::cast_mut(&mut self.next.tiles[at]);
            for (to, part) in to.iter_mut().zip(bytemuck::cast::<_, [__m256i; 4]>(tile)) {
                // SAFETY: `streams` proves AVX, and a reference is aligned. There is a fence before
                // the tile is written again, and before this writer gives up its borrow.
                unsafe { _mm256_stream_si256(to, part) };
            }
            return;
        }
        self.next.tiles[at] = tile;
    }
}

impl Drop for Writer<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.streams {
            fence();
        }
    }
}

/// Orders streaming stores before whatever follows.
#[inline(always)]
fn fence() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has it.
    unsafe {
        _mm_sfence();
    }
}
