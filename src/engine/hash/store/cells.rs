//! The cells in the smallest squares, whether the leaves are bits or bytes.

use super::{Store, states, table::Id};
use crate::{
    engine::hash::root,
    pattern::{Square, StateBlock},
    sys::AllocError,
};

impl Store {
    /// With more than two states, the cells of a node of 8×8.
    pub fn square(&self, id: Id) -> Square {
        states::square(&self.four_leaves(self.children(states::LEVEL + 1, id)))
    }

    pub fn intern_square(&mut self, square: &Square) -> Result<Id, AllocError> {
        let leaves = self.intern_leaves(&states::leaves(square))?;
        Ok(self.intern_nodes(states::LEVEL + 1, leaves.as_chunks().0)?[0])
    }

    /// The occupied cells in one quarter of a square of 16×16.
    pub fn block(&self, id: Id, quarter: usize) -> u64 {
        if self.diagram.is_none() {
            return self.leaf(id).block(quarter);
        }
        let states = self.square(self.children(root::LEAF, id)[quarter]);
        StateBlock { x: 0, y: 0, states }.occupied().bits
    }

    /// The state at (x, y) in a square of 16×16.
    pub fn state(&self, id: Id, [x, y]: [usize; 2]) -> u8 {
        if self.diagram.is_none() {
            return self.leaf(id).is_alive(x, y).into();
        }
        self.square(self.children(root::LEAF, id)[y / 8 * 2 + x / 8])[y % 8 * 8 + x % 8]
    }

    /// The square of 16×16 that has that state at (x, y), and is otherwise the same.
    pub fn with_state(&mut self, id: Id, [x, y]: [usize; 2], state: u8) -> Result<Id, AllocError> {
        if self.diagram.is_none() {
            return Ok(self.intern_leaves(&[self.leaf(id).with(x, y, state != 0)])?[0]);
        }
        let (mut children, quarter) = (self.children(root::LEAF, id), y / 8 * 2 + x / 8);
        let mut square = self.square(children[quarter]);
        square[y % 8 * 8 + x % 8] = state;
        children[quarter] = self.intern_square(&square)?;
        Ok(self.intern_nodes(root::LEAF, &[children])?[0])
    }
}
