//! Sets of diagonals, kept as a few ranges that cover them.

use bytemuck::{Pod, Zeroable};

/// Enough for a few interleaved streams. With more, the two closest ranges become one.
const RANGES: usize = 4;

/// Cells that share a neighbour are at most 2 apart on each axis, so 4 diagonals.
const REACH: i32 = 4;

/// The first and last diagonal of each range, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Lanes {
    ranges: [[i32; 2]; RANGES],
    len: u32,
}

impl Lanes {
    pub const NONE: Self = Self {
        ranges: [[0; 2]; RANGES],
        len: 0,
    };

    /// One range over the diagonals whose bits are set, of which bit 0 is `first`.
    pub fn covering(bits: u64, first: i32) -> Self {
        let mut lanes = Self::NONE;
        if bits != 0 {
            (lanes.ranges[0], lanes.len) = (
                [bits.trailing_zeros(), bits.ilog2()].map(|bit| first + bit as i32),
                1,
            );
        }
        lanes
    }

    fn ranges(&self) -> &[[i32; 2]] {
        &self.ranges[..self.len as usize]
    }

    /// These and the `other` lanes, moved by `offset`.
    pub fn with(&self, other: &Self, offset: i32) -> Self {
        let mut all = [[0; 2]; 2 * RANGES];
        let moved = other
            .ranges()
            .iter()
            .map(|range| range.map(|diagonal| diagonal + offset));
        all.iter_mut()
            .zip(self.ranges().iter().copied().chain(moved))
            .for_each(|(to, range)| *to = range);
        let mut len = (self.len + other.len) as usize;
        all[..len].sort_unstable();
        while let Some((gap, at)) = (1..len).map(|at| (all[at][0] - all[at - 1][1], at)).min() {
            // Nothing could pass through so narrow a gap anyway.
            if gap > 2 * REACH && len <= RANGES {
                break;
            }
            all[at - 1][1] = all[at - 1][1].max(all[at][1]);
            all.copy_within(at + 1..len, at);
            len -= 1;
        }
        let mut lanes = Self {
            len: len as u32,
            ..Self::NONE
        };
        lanes.ranges[..len].copy_from_slice(&all[..len]);
        lanes
    }

    /// Whether no cell on these lanes can share a neighbour with one on the others.
    pub fn is_clear_of(&self, other: &Self) -> bool {
        self.ranges().iter().all(|a| {
            other
                .ranges()
                .iter()
                .all(|b| a[0] - b[1] > REACH || b[0] - a[1] > REACH)
        })
    }
}
