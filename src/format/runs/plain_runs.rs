//! The fast path of RLE: a chunk of nothing but `b`, `o`, `$`, short counts and line ends.
//!
//! Each byte's count depends only on the four bytes before it, so all are worked out at once, in a
//! loop that the compiler turns into vectors. A running sum then places the live runs. Neither loop
//! has a branch, since no byte of a pattern can be predicted.

pub(crate) const CHUNK: usize = 1 << 10;

const MOST_DIGITS: usize = 4;

/// A count of four digits leaves two bits of sixteen free.
const COUNT: u16 = (1 << 14) - 1;
const LIVE: u16 = 1 << 14;
const ROW_END: u16 = 1 << 15;

/// A run of live cells, or a `$` with its count.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Item {
    /// The sum of the chunk's counts, up to this one and with it.
    pub sum: u32,
    tag: u16,
}

impl Item {
    pub fn count(self) -> u64 {
        (self.tag & COUNT).into()
    }

    pub fn ends_row(self) -> bool {
        self.tag & ROW_END != 0
    }
}

/// What a chunk holds.
#[derive(Debug)]
pub(crate) struct PlainRuns {
    sums: [u32; CHUNK],
    tags: [u16; CHUNK],
    items: usize,
    /// The sum of all its counts.
    pub sum: u32,
}

impl PlainRuns {
    pub const EMPTY: Self = Self {
        sums: [0; CHUNK],
        tags: [0; CHUNK],
        items: 0,
        sum: 0,
    };

    /// Takes in a chunk that does not start inside a count, and returns how many of its bytes were
    /// whole runs; `None` if it is not plain.
    #[inline(always)]
    pub fn scan(&mut self, chunk: &[u8; CHUNK]) -> Option<usize> {
        let mut tags = [0; CHUNK];
        tag_bytes(chunk, &mut tags).then_some(())?;
        let (mut sum, mut items) = (0, 0);
        for &tag in &tags {
            sum += u32::from(tag & COUNT);
            (self.sums[items % CHUNK], self.tags[items % CHUNK]) = (sum, tag);
            items += usize::from(tag > COUNT);
        }
        (self.sum, self.items) = (sum, items);
        chunk
            .iter()
            .rposition(|byte| !byte.is_ascii_digit())
            .map(|last| last + 1)
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        let items = self.sums[..self.items].iter().zip(&self.tags);
        items.map(|(&sum, &tag)| Item { sum, tag })
    }
}

/// Gives each `b`, `o` and `$` its count and kind, and says whether the chunk is plain.
#[inline(always)]
fn tag_bytes(chunk: &[u8; CHUNK], tags: &mut [u16; CHUNK]) -> bool {
    let mut text = [0; MOST_DIGITS + CHUNK];
    text[MOST_DIGITS..].copy_from_slice(chunk);
    let mask = |is: bool| u8::from(is).wrapping_neg();
    let mut is_plain = [0; CHUNK];
    for at in 0..CHUNK {
        let digit = |back: usize| text[MOST_DIGITS + at - back].wrapping_sub(b'0');
        let has_1 = mask(digit(1) < 10);
        let has_2 = mask(digit(2) < 10) & has_1;
        let has_3 = mask(digit(3) < 10) & has_2;
        let has_4 = mask(digit(4) < 10) & has_3;
        let low = (digit(1) & has_1).wrapping_add((digit(2) & has_2).wrapping_mul(10));
        let high = (digit(3) & has_3).wrapping_add((digit(4) & has_4).wrapping_mul(10));

        let byte = text[MOST_DIGITS + at];
        let (is_live, ends_row) = (mask(byte == b'o'), mask(byte == b'$'));
        let is_tag = is_live | ends_row | mask(byte == b'b');
        is_plain[at] = is_tag | mask(digit(0) < 10) & !has_4 | mask(byte == b'\n') & !has_1;

        let low = low | 1 & mask(low | high == 0);
        let count = u16::from(high & is_tag)
            .wrapping_mul(100)
            .wrapping_add((low & is_tag).into());
        let kind = is_live & (LIVE >> 8) as u8 | ends_row & (ROW_END >> 8) as u8;
        tags[at] = count | u16::from(kind) << 8;
    }
    is_plain.iter().fold(u8::MAX, |all, byte| all & byte) != 0
}
