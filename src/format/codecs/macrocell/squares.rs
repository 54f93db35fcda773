//! The three lowest levels of a multi-state file, which has 2×2 squares of states for leaves.

use std::{array, collections::BTreeMap};

use crate::{
    format::{ReadError, error::ReadResult},
    pattern::{LEAF_LEVEL, NodeId, Square},
};

/// The squares of levels 1 to 3. In each level, the first and no other is empty.
#[derive(Debug)]
pub(super) struct Squares {
    of_two: Vec<[u8; 4]>,
    of_four: Vec<[u8; 16]>,
    pub of_eight: Vec<Square>,
    /// The line that each state above 1 is first on.
    pub first_lines: BTreeMap<u8, u64>,
}

impl Default for Squares {
    fn default() -> Self {
        Self {
            of_two: vec![[0; 4]],
            of_four: vec![[0; 16]],
            of_eight: vec![[0; 64]],
            first_lines: BTreeMap::new(),
        }
    }
}

impl Squares {
    pub fn add_states(&mut self, numbers: [u32; 4], line: u64) -> ReadResult<NodeId> {
        if let Some(state) = numbers.into_iter().find(|&state| state > 255) {
            return Err(ReadError::malformed(format!(
                "a cell is in state {state}, but the highest is 255"
            )));
        }
        let states = numbers.map(|state| state as u8);
        for state in states.into_iter().filter(|&state| state > 1) {
            self.first_lines.entry(state).or_insert(line);
        }
        Ok(push(&mut self.of_two, states))
    }

    /// Adds a square of level 2 or 3.
    pub fn add(&mut self, level: u32, children: [NodeId; 4]) -> NodeId {
        match level {
            LEAF_LEVEL => push(&mut self.of_eight, joined(&self.of_four, children)),
            _ => push(&mut self.of_four, joined(&self.of_two, children)),
        }
    }
}

fn push<const N: usize>(level: &mut Vec<[u8; N]>, square: [u8; N]) -> NodeId {
    if square == [0; N] {
        return 0;
    }
    level.push(square);
    (level.len() - 1) as NodeId
}

fn joined<const PART: usize, const WHOLE: usize>(
    parts: &[[u8; PART]],
    children: [NodeId; 4],
) -> [u8; WHOLE] {
    let half = const { PART.isqrt() };
    array::from_fn(|at| {
        let (x, y) = (at % (2 * half), at / (2 * half));
        parts[children[y / half * 2 + x / half] as usize][y % half * half + x % half]
    })
}

/// The four numbers of the line for the part of `square` that has this level and top-left cell.
/// `number` gives that of each part below it, from the part's level and its own four.
pub(super) fn quarters(
    square: &Square,
    level: u32,
    [x, y]: [usize; 2],
    number: &mut dyn FnMut(u32, [u32; 4]) -> u32,
) -> [u32; 4] {
    array::from_fn(|at| {
        let [x, y] = [x + ((at % 2) << (level - 1)), y + ((at / 2) << (level - 1))];
        if level == 1 {
            return square[8 * y + x].into();
        }
        match quarters(square, level - 1, [x, y], number) {
            [0, 0, 0, 0] => 0,
            below => number(level - 1, below),
        }
    })
}
