//! The values of a board's cells: two states, and two marks that last only during a step.

pub(super) const DEAD: i32 = 0;
pub(super) const LIVE: i32 = 1;
pub(super) const DYING: i32 = -1;
pub(super) const BORN: i32 = 2;
