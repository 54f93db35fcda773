//! HashLife's recursion: the future of a square's middle, from those of nine smaller squares.

use std::array;

use super::store::{LEAF, Quad, Store, UNKNOWN, hash};
use crate::{interrupt::Interrupt, pattern::NodeId, rule::Diagram, sys::AllocError};

/// About the nanoseconds that one new result takes.
const RESULT_WORK: u64 = 150;
const RESULTS_BETWEEN_INTERRUPTS: u64 = 1024;

/// The 4×4 squares whose futures are remembered.
const REMEMBERED: usize = 1 << 13;

/// Why a step was given up. The results that it found are kept.
pub(super) enum Halt {
    Interrupted,
    OutOfMemory,
}

impl From<AllocError> for Halt {
    fn from(_: AllocError) -> Self {
        Self::OutOfMemory
    }
}

/// The rule, with the next generation of the middle 2×2 of the 4×4 squares that it met last.
pub(super) struct LeafRule {
    diagram: Diagram,
    recent: Box<[(Quad, [u16; 2])]>,
}

impl LeafRule {
    pub fn new(diagram: Diagram) -> Self {
        Self {
            diagram,
            recent: vec![Default::default(); REMEMBERED].into(),
        }
    }

    #[inline(always)]
    fn middle(&mut self, rows: Quad) -> [u16; 2] {
        let entry = &mut self.recent[hash(rows) as usize % REMEMBERED];
        if entry.0 != rows {
            let (cells, mut next) = (rows.map(u32::to_le_bytes), [[0; 2]; 2]);
            for (y, next) in next.iter_mut().enumerate() {
                self.diagram
                    .step_row([&cells[y], &cells[y + 1], &cells[y + 2]], next);
            }
            *entry = (rows, next.map(u16::from_le_bytes));
        }
        entry.1
    }

    /// The next generation of a square of 2·`N` + 2 cells a side, without its rim.
    #[inline(always)]
    fn step<const N: usize>(&mut self, rows: [u64; 8]) -> [u64; 8] {
        let mut next = [0; 8];
        for y in 0..N {
            for x in 0..N {
                let [upper, lower] =
                    self.middle(array::from_fn(|row| (rows[2 * y + row] >> (16 * x)) as u32));
                next[2 * y] |= u64::from(upper) << (16 * x);
                next[2 * y + 1] |= u64::from(lower) << (16 * x);
            }
        }
        next
    }

    /// The middle 4×4 of 8×8 cells, after one generation or `two`.
    fn advance(&mut self, rows: [u64; 8], two: bool) -> Quad {
        let before_last = match two {
            true => self.step::<3>(rows),
            false => array::from_fn(|y| rows[(y + 1) % 8] >> 8),
        };
        let rows = self.step::<2>(before_last);
        array::from_fn(|y| rows[y] as u32)
    }
}

/// One step of 2 to the power `exponent` generations.
pub(super) struct Step<'a> {
    pub store: &'a mut Store,
    pub rule: &'a mut LeafRule,
    pub exponent: u32,
    pub work: &'a mut u64,
    pub work_limit: u64,
    pub interrupt: &'a Interrupt<'a>,
}

impl Step<'_> {
    /// The middle half of a square after the step, or after as much of it as its side allows.
    #[inline(always)]
    pub fn result(&mut self, id: NodeId, level: u32) -> Result<NodeId, Halt> {
        let node = &self.store.nodes[id as usize];
        match self.exponent + 2 >= level {
            true if node.result != UNKNOWN => Ok(node.result),
            false if id == 0 || node.slow_exponent == self.exponent => Ok(node.slow_result),
            _ => self.work_out(id, level),
        }
    }

    fn work_out(&mut self, id: NodeId, level: u32) -> Result<NodeId, Halt> {
        *self.work += RESULT_WORK;
        if (*self.work / RESULT_WORK).is_multiple_of(RESULTS_BETWEEN_INTERRUPTS)
            && (*self.work >= self.work_limit || self.interrupt.is_urgent())
        {
            return Err(Halt::Interrupted);
        }
        let (children, is_full) = (self.store.quad(id), self.exponent + 2 >= level);
        let quarters = match level == LEAF + 1 {
            true => self.rule.advance(self.store.rows(children), is_full),
            false => self.quarters(children, level - 1, is_full)?,
        };
        let result = self.store.find(level - 1, quarters)?;
        let node = &mut self.store.nodes[id as usize];
        match is_full {
            true => node.result = result,
            false => (node.slow_result, node.slow_exponent) = (result, self.exponent),
        }
        Ok(result)
    }

    /// The quarters of the result of the square with these children, of that `level`.
    #[inline(always)]
    fn quarters(
        &mut self,
        children @ [nw, ne, sw, se]: Quad,
        level: u32,
        is_full: bool,
    ) -> Result<Quad, Halt> {
        let [a, b, c, d] = children.map(|id| self.store.quad(id));
        let between = [
            [a[1], b[0], a[3], b[2]],
            [a[2], a[3], c[0], c[1]],
            [a[3], b[2], c[1], d[0]],
            [b[2], b[3], d[0], d[1]],
            [c[1], d[0], c[3], d[2]],
        ];
        let [north, west, middle, east, south] = self.store.find_all(level, between)?;
        let mut nine = [nw, north, ne, west, middle, east, sw, south, se];
        for id in &mut nine {
            *id = self.result(*id, level)?;
        }
        let quads = [0, 1, 3, 4].map(|at| [nine[at], nine[at + 1], nine[at + 3], nine[at + 4]]);
        if !is_full {
            let middle = |quad| match level - 1 == LEAF {
                true => {
                    let rows = self.store.rows(quad);
                    array::from_fn(|y| (rows[y + 2] >> 16) as u32)
                }
                false => self.store.inner(quad),
            };
            let middles = quads.map(middle);
            return Ok(self.store.find_all(level - 1, middles)?);
        }
        let mut four = self.store.find_all(level, quads)?;
        for id in &mut four {
            *id = self.result(*id, level)?;
        }
        Ok(four)
    }
}
