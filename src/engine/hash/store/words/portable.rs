//! One word at a time.

use super::super::sync::{AtomicU32, Ordering::Relaxed};

#[derive(Clone, Copy)]
pub struct Words([u32; 4]);

impl Words {
    /// Four relaxed loads.
    #[inline(always)]
    pub fn load(words: &[AtomicU32; 4]) -> Self {
        Self(words.each_ref().map(|word| word.load(Relaxed)))
    }

    #[inline(always)]
    pub fn to_array(self) -> [u32; 4] {
        self.0
    }

    #[inline(always)]
    pub fn equals(self, other: &[u32; 4]) -> bool {
        self.0 == *other
    }

    /// A bit for each byte, lowest first, that is the one which `repeated` holds four times.
    #[inline(always)]
    pub fn bytes_equal_to(self, repeated: u32) -> u16 {
        const LOW_SEVEN: u32 = 0x7f7f_7f7f;
        // Multiplying by this gathers the low bit of each byte in the top four bits.
        const GATHER: u32 = 0x1020_4080;
        self.0.into_iter().rev().fold(0, |bits, word| {
            let differences = word ^ repeated;
            let zeros = !(((differences & LOW_SEVEN) + LOW_SEVEN) | differences | LOW_SEVEN);
            bits << 4 | ((zeros >> 7).wrapping_mul(GATHER) >> 28) as u16
        })
    }
}
