//! A rule as a truth table over the 512 arrangements of a 3×3 block.

use std::ops::Not;

/// A 3×3 block as nine bits in reading order, north-west highest, as in MAP rules.
pub(crate) type Neighbourhood = u16;

pub(crate) const CENTRE: Neighbourhood = 0b000_010_000;
pub(super) const FULL: Neighbourhood = 0b111_111_111;

/// Where the cell of each bit of a [`Neighbourhood`] lies from the centre, lowest bit first.
pub(crate) const OFFSETS: [(i64, i64); 9] = [
    (1, 1),
    (0, 1),
    (-1, 1),
    (1, 0),
    (0, 0),
    (-1, 0),
    (1, -1),
    (0, -1),
    (-1, -1),
];

/// The next state of the centre cell for every [`Neighbourhood`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Transition([u64; 8]);

impl Transition {
    /// Stands in where a rule is not built on a two-state transition.
    pub const NONE: Self = Self([0; 8]);

    pub const LIFE: Self = {
        let mut table = [0; 8];
        let mut around: Neighbourhood = 0;
        while around <= FULL {
            let neighbours = (around & !CENTRE).count_ones();
            let alive = neighbours == 3 || (neighbours == 2 && around & CENTRE != 0);
            table[around as usize / 64] |= (alive as u64) << (around % 64);
            around += 1;
        }
        Self(table)
    };

    pub fn from_fn(is_alive_next: impl Fn(Neighbourhood) -> bool) -> Self {
        let mut table = [0; 8];
        for around in (0..=FULL).filter(|&around| is_alive_next(around)) {
            table[usize::from(around / 64)] |= 1 << (around % 64);
        }
        Self(table)
    }

    /// The table of a two-state rule that is given as a function of the state at each offset.
    pub fn of_states(next_state: impl Fn(&dyn Fn(i64, i64) -> u8) -> u8) -> Self {
        Self::from_fn(|around| next_state(&|dx, dy| (around >> (4 - 3 * dy - dx) & 1) as u8) == 1)
    }

    pub fn is_alive_next(&self, around: Neighbourhood) -> bool {
        self.0[usize::from(around / 64)] >> (around % 64) & 1 == 1
    }

    /// The neighbour counts that give birth and survival, a bit each, if nothing else matters.
    pub fn counts(&self) -> Option<[u16; 2]> {
        let count = |around: Neighbourhood| (around & !CENTRE).count_ones();
        let state = |around: Neighbourhood| usize::from(around & CENTRE != 0);
        let mut counts = [0; 2];
        for around in (0..=FULL).filter(|&around| self.is_alive_next(around)) {
            counts[state(around)] |= 1 << count(around);
        }
        let by_count = Self::from_fn(|around| counts[state(around)] >> count(around) & 1 == 1);
        (by_count == *self).then_some(counts)
    }
}

impl Not for Transition {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
