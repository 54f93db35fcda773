//! What any three bytes of run-length data do, worked out at compile time.

/// The symbols 0 to 9 are the digits.
type Symbol = u8;

const DEAD: Symbol = 10;
const LIVE: Symbol = 11;
const SPACE: Symbol = 12;
/// A byte that the format must act on.
const SPECIAL: Symbol = 13;

/// The symbol that each byte stands for in one format.
#[derive(Debug)]
pub(crate) struct Alphabet([Symbol; 256]);

impl Alphabet {
    /// Cells, and nothing else.
    pub const fn new(dead: &[u8], live: &[u8]) -> Self {
        Self([SPECIAL; 256]).with(dead, DEAD).with(live, LIVE)
    }

    /// Adds counts, and white space anywhere.
    pub const fn counted(mut self) -> Self {
        let mut digit = 0;
        while digit < 10 {
            self.0[(b'0' + digit) as usize] = digit;
            digit += 1;
        }
        self.ignoring(b" \t\n\x0b\x0c")
    }

    pub const fn ignoring(self, bytes: &[u8]) -> Self {
        self.with(bytes, SPACE)
    }

    const fn with(mut self, mut bytes: &[u8], symbol: Symbol) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0[*byte as usize] = symbol;
            bytes = rest;
        }
        self
    }

    /// The triplet of one byte, unless it is special.
    pub fn single(&self, byte: u8) -> Option<&'static Triplet> {
        let symbol = self.0[usize::from(byte)];
        (symbol != SPECIAL).then(|| triplet_of([symbol, SPACE, SPACE]))
    }

    #[inline(always)]
    pub fn triplet(&self, bytes: &[u8; 3]) -> &'static Triplet {
        triplet_of([0, 1, 2].map(|at| self.0[usize::from(bytes[at])]))
    }
}

#[inline(always)]
fn triplet_of(symbols: [Symbol; 3]) -> &'static Triplet {
    let [first, second, third] = symbols.map(usize::from);
    &TRIPLETS[(first << 8 | second << 4 | third) % TRIPLETS.len()]
}

static TRIPLETS: [Triplet; 1 << 12] = {
    let mut triplets = [Triplet::NOTHING; 1 << 12];
    let mut index = 0;
    while index < triplets.len() {
        triplets[index] = Triplet::NOTHING
            .then((index >> 8) as Symbol)
            .then((index >> 4 & 15) as Symbol)
            .then((index & 15) as Symbol);
        index += 1;
    }
    triplets
};

/// Some digits, the run that ends them, the whole runs after it, and the digits left over.
///
/// Only the first run depends on what came before, as its count may have begun there. In `2o3`, `ob3`
/// and `b3o` the first runs are `2o`, `o` and `b`, and the tails are nothing, `b` and `3o`.
#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
pub(crate) struct Triplet {
    /// The count so far becomes count × `scale` + `digits`.
    scale: u16,
    digits: i16,
    /// All ones if there is a first run, and if it is live.
    has_run: i8,
    pub fill: i8,
    /// The cells after the first run, leftmost in the lowest bit.
    pub tail: u16,
    pub tail_length: u8,
    next_count: u8,
}

impl Triplet {
    const NOTHING: Self = Self {
        scale: 1,
        digits: 0,
        has_run: 0,
        fill: 0,
        tail: 0,
        tail_length: 0,
        next_count: 0,
    };

    /// This triplet with one more symbol.
    const fn then(mut self, symbol: Symbol) -> Self {
        let fill = -((symbol == LIVE) as i8);
        match symbol {
            _ if self.scale == 0 => {}
            SPACE => {}
            SPECIAL.. => {
                self = Self {
                    scale: 0,
                    digits: -1,
                    ..Self::NOTHING
                }
            }
            DEAD | LIVE if self.has_run == 0 => (self.has_run, self.fill) = (-1, fill),
            DEAD | LIVE => {
                let length = self.next_count + (self.next_count == 0) as u8;
                self.tail |= (fill as u16 & ((1 << length) - 1)) << self.tail_length;
                self.tail_length += length;
                self.next_count = 0;
            }
            digit if self.has_run == 0 => {
                self.scale *= 10;
                self.digits = self.digits * 10 + digit as i16;
            }
            digit => self.next_count = self.next_count * 10 + digit,
        }
        self
    }

    /// The count of the first run, or `u64::MAX` if a byte is special: one test then finds both that
    /// and a count that is growing too large.
    #[inline(always)]
    pub fn count(&self, so_far: u64) -> u64 {
        so_far * u64::from(self.scale) + self.digits as u64
    }

    /// The cells of the first run, if there is one.
    #[inline(always)]
    pub fn length(&self, count: u64) -> u64 {
        count.max(1) & self.has_run as u64
    }

    /// The count that the next triplet starts with.
    #[inline(always)]
    pub fn count_left(&self, count: u64) -> u64 {
        count & !(self.has_run as u64) | u64::from(self.next_count)
    }

    /// The count of the first run, unless it overflows.
    pub fn checked_count(&self, so_far: u64) -> Option<u64> {
        so_far
            .checked_mul(self.scale.into())?
            .checked_add(self.digits as u64)
    }
}
