//! Instructions on whole vectors, each of which gives one value.

use super::circuit::Op;

/// The result of the instruction with this index.
pub(super) type Value = usize;

/// Where a vector lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Address {
    /// At an offset from one of the three pointers.
    Whole(usize, i32),
    /// Half at an offset from the first pointer, and half at that offset from the second.
    Halves(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Instruction {
    Load(Address),
    Store(Address, Value),
    /// The lane permutation that is kept in this slot.
    Permutation(usize),
    /// The second value, by the permutation that is the first.
    Permute([Value; 2]),
    ShiftLeft(Value, u8),
    ShiftRight(Value, u8),
    Binary(Op, [Value; 2]),
    /// Any function of three, by its truth table.
    Ternary(u8, [Value; 3]),
}

impl Instruction {
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Load(_) | Self::Permutation(_) => &[],
            Self::Store(_, value) | Self::ShiftLeft(value, _) | Self::ShiftRight(value, _) => {
                std::slice::from_ref(value)
            }
            Self::Permute(values) | Self::Binary(_, values) => values,
            Self::Ternary(_, values) => values,
        }
    }
}
