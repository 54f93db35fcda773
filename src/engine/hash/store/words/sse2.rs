//! One vector, which every x86-64 CPU has.

use std::{
    arch::{
        asm,
        x86_64::{__m128i, _mm_cmpeq_epi8, _mm_movemask_epi8},
    },
    sync::atomic::AtomicU32,
};

use bytemuck::cast;

#[derive(Clone, Copy)]
pub struct Words(__m128i);

impl Words {
    /// As four relaxed loads, in any order.
    #[inline(always)]
    pub fn load(words: &[AtomicU32; 4]) -> Self {
        let vector;
        // SAFETY: it reads just these 16 bytes. The CPU may split the load, but not within an aligned
        // word, so it does what four relaxed loads would. Only assembly can say so: a vector load in
        // Rust would be a data race.
        unsafe {
            // Among AVX instructions, as in a build for the native CPU, an SSE one is very slow.
            #[cfg(target_feature = "avx")]
            asm!("vmovups {}, [{}]", out(xmm_reg) vector, in(reg) words, options(nostack, readonly, preserves_flags));
            #[cfg(not(target_feature = "avx"))]
            asm!("movups {}, [{}]", out(xmm_reg) vector, in(reg) words, options(nostack, readonly, preserves_flags));
        }
        Self(vector)
    }

    #[inline(always)]
    pub fn to_array(self) -> [u32; 4] {
        cast(self.0)
    }

    #[inline(always)]
    pub fn equals(self, other: &[u32; 4]) -> bool {
        self.equal_bytes(*other) == u16::MAX
    }

    /// A bit for each byte, lowest first, that is the one which `repeated` holds four times.
    #[inline(always)]
    pub fn bytes_equal_to(self, repeated: u32) -> u16 {
        self.equal_bytes([repeated; 4])
    }

    #[inline(always)]
    fn equal_bytes(self, other: [u32; 4]) -> u16 {
        // SAFETY: every x86-64 CPU has SSE2.
        unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(self.0, cast(other))) as u16 }
    }
}
