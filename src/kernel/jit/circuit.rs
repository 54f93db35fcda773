//! A rule as gates over the cells of a 3×3 block and the sums of its rows.
//!
//! No gate makes a one out of zeros. Every rule that engines run keeps empty space empty, so that
//! loses nothing, and no inverter is ever needed.

use std::{
    array,
    ops::{BitAnd, BitOr, BitXor, Not},
};

use crate::rule::Neighbourhood;

/// An input, or the output of a gate. Inputs come first, and a gate follows those that it reads.
pub(super) type Signal = usize;

/// What each of the three rows offers, as inputs 7·row and up.
pub(super) const ROW_SIGNALS: usize = 7;
pub(super) const WEST: Signal = 0;
pub(super) const CENTRE: Signal = 1;
pub(super) const EAST: Signal = 2;
/// West + east, and west + centre + east, low bit first.
pub(super) const SIDES: [Signal; 2] = [3, 4];
pub(super) const ALL: [Signal; 2] = [5, 6];
pub(super) const INPUTS: usize = 3 * ROW_SIGNALS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Op {
    And,
    Or,
    Xor,
    /// The first and not the second.
    AndNot,
}

impl Op {
    pub const ALL: [Self; 4] = [Self::And, Self::Or, Self::Xor, Self::AndNot];

    pub fn apply<T>(self, a: T, b: T) -> T
    where
        T: BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>,
    {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::AndNot => a & !b,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Gate(pub Op, pub Signal, pub Signal);

/// A set of neighbourhoods: those in which a signal is one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Truth(pub [u64; 8]);

impl Truth {
    pub fn from_fn(holds: impl Fn(Neighbourhood) -> bool) -> Self {
        let word = |at| (0..64).fold(0, |word, bit| word | u64::from(holds(64 * at + bit)) << bit);
        Self(array::from_fn(|at| word(at as Neighbourhood)))
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        let [a, b, c, d, e, f, g, h] = self.0;
        a | b | c | d | e | f | g | h == 0
    }

    pub fn len(self) -> u32 {
        self.0.into_iter().map(u64::count_ones).sum()
    }
}

macro_rules! word_by_word {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Truth {
            type Output = Self;

            #[inline]
            fn $method(mut self, other: Self) -> Self {
                for at in 0..8 {
                    self.0[at] = self.0[at].$method(other.0[at]);
                }
                self
            }
        }
    )*};
}
word_by_word!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Truth {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self ^ Self([u64::MAX; 8])
    }
}

#[derive(Clone, Debug)]
pub(super) struct Circuit {
    gates: Vec<Gate>,
    /// By signal.
    truths: Vec<Truth>,
    pub output: Signal,
}

impl Circuit {
    /// The inputs alone.
    pub fn new() -> Self {
        let row = |row: u32| {
            let cell =
                |column: u32| Truth::from_fn(|around| around >> (8 - 3 * row - column) & 1 == 1);
            let [west, centre, east] = [0, 1, 2].map(cell);
            let (odd, both) = (west ^ east, west & east);
            [
                west,
                centre,
                east,
                odd,
                both,
                odd ^ centre,
                both | odd & centre,
            ]
        };
        Self {
            gates: Vec::new(),
            truths: (0..3).flat_map(row).collect(),
            output: 0,
        }
    }

    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    pub fn truths(&self) -> &[Truth] {
        &self.truths
    }

    pub fn add(&mut self, gate @ Gate(op, a, b): Gate) -> Signal {
        self.gates.push(gate);
        self.truths.push(op.apply(self.truths[a], self.truths[b]));
        self.truths.len() - 1
    }

    /// The gates that the output needs, when `replaced.1` is read wherever `replaced.0` was.
    pub fn pruned(&self, replaced: Option<(Signal, Signal)>) -> Self {
        let mut pruned = Self {
            gates: Vec::with_capacity(self.gates.len()),
            truths: Vec::with_capacity(self.truths.len()),
            output: 0,
        };
        pruned.truths.extend_from_slice(&self.truths[..INPUTS]);
        let mut copies = vec![None; self.gates.len()];
        pruned.output = self.copy(self.output, replaced, &mut copies, &mut pruned);
        pruned
    }

    fn copy(
        &self,
        signal: Signal,
        replaced: Option<(Signal, Signal)>,
        copies: &mut [Option<Signal>],
        to: &mut Self,
    ) -> Signal {
        let signal = replaced
            .filter(|pair| pair.0 == signal)
            .map_or(signal, |pair| pair.1);
        let Some(at) = signal.checked_sub(INPUTS) else {
            return signal;
        };
        if let Some(copy) = copies[at] {
            return copy;
        }
        let Gate(op, a, b) = self.gates[at];
        let a = self.copy(a, replaced, copies, to);
        let b = self.copy(b, replaced, copies, to);
        *copies[at].insert(to.add(Gate(op, a, b)))
    }
}
