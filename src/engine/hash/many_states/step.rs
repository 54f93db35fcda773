//! HashLife's recursion: the future of a square's middle, from those of nine smaller squares.
//!
//! Taken a square at a time, it would spend most of its time waiting for memory. Squares of one level
//! never depend on each other, so each stage is done for a batch of them, and their waits overlap.

use std::{array, hint::select_unpredictable, mem};

use super::store::{LEAF, Quad, Store, UNKNOWN, hash};
use crate::{
    engine::hash::{
        quad,
        work::{Halt, Limits},
    },
    pattern::NodeId,
    rule::Diagram,
};

/// About the nanoseconds that one new result takes.
const RESULT_WORK: u64 = 150;
const WORK_BETWEEN_INTERRUPTS: u64 = 1024 * RESULT_WORK;

/// The most squares that are worked out together.
const BATCH: usize = 32;

/// The 4×4 squares whose futures are remembered.
const REMEMBERED: usize = 1 << 13;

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
        let entry = &mut self.recent[(hash(rows) >> 1) as usize % REMEMBERED];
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

/// The lists that the recursion uses. They are kept from step to step, and off the stack.
#[derive(Default)]
pub(super) struct Buffers {
    /// The squares that are about to be looked up.
    quads: Vec<Quad>,
    spare: Vec<Vec<NodeId>>,
}

impl Buffers {
    fn take(&mut self) -> Vec<NodeId> {
        self.spare.pop().unwrap_or_default()
    }

    fn give_back(&mut self, mut ids: Vec<NodeId>) {
        ids.clear();
        self.spare.push(ids);
    }
}

/// One step of 2 to the power `exponent` generations.
pub(super) struct Step<'a> {
    pub store: &'a mut Store,
    pub rule: &'a mut LeafRule,
    pub buffers: &'a mut Buffers,
    pub exponent: u32,
    pub work: &'a mut u64,
    pub limits: Limits<'a>,
}

impl Step<'_> {
    /// Replaces each square with its middle half after the step, or after as much of the step as
    /// its side allows.
    pub fn advance(&mut self, squares: &mut [NodeId], level: u32) -> Result<(), Halt> {
        // Whether a result is known is a toss-up, so they are sorted out without a branch.
        let (mut places, mut unknown) = (self.buffers.take(), 0);
        places.resize(squares.len(), 0);
        let result_of = self.results(level);
        for (id, at) in squares.iter_mut().zip(0..) {
            let result = result_of(*id);
            *id = select_unpredictable(result == UNKNOWN, *id, result);
            places[unknown] = at;
            unknown += usize::from(result == UNKNOWN);
        }
        for places in places[..unknown].chunks(BATCH) {
            let (mut batch, mut len) = ([0; BATCH], 0);
            for &at in places {
                let id = squares[at as usize];
                let is_listed = batch
                    .iter()
                    .fold(false, |found, &other| found | (other == id));
                if !is_listed && self.results(level)(id) == UNKNOWN {
                    for child in self.store.quad(id) {
                        self.store.prefetch(child);
                    }
                    batch[len] = id;
                    len += 1;
                }
            }
            if len > 0 {
                self.work_out(&batch[..len], level)?;
            }
            let result_of = self.results(level);
            for &at in places {
                squares[at as usize] = result_of(squares[at as usize]);
            }
        }
        self.buffers.give_back(places);
        Ok(())
    }

    /// Whether squares of that level go as far in time as they can.
    fn is_full(&self, level: u32) -> bool {
        self.exponent + 2 >= level
    }

    /// What is known of the result of each square of that level.
    #[inline(always)]
    fn results(&self, level: u32) -> impl Fn(NodeId) -> NodeId + Copy {
        let (nodes, is_full, exponent) =
            (&self.store.nodes[..], self.is_full(level), self.exponent);
        move |id| {
            let node = &nodes[id as usize];
            match is_full {
                true => node.result,
                false if id == 0 || node.slow_exponent == exponent => node.slow_result,
                false => UNKNOWN,
            }
        }
    }

    /// Finds and records the results of some squares.
    fn work_out(&mut self, batch: &[NodeId], level: u32) -> Result<(), Halt> {
        let (is_full, mut ids) = (self.is_full(level), self.buffers.take());
        if level == LEAF + 1 {
            let rows = |&id: &NodeId| self.store.rows(self.store.quad(id));
            let leaves = batch.iter().map(|id| self.rule.advance(rows(id), is_full));
            self.buffers.quads.extend(leaves);
        } else {
            self.first_half(batch, level - 1, &mut ids)?;
            self.second_half(level - 1, is_full, &mut ids)?;
            self.buffers.quads.extend(ids.as_chunks::<4>().0);
        }
        self.look_up(level - 1, &mut ids)?;
        for (&id, &result) in batch.iter().zip(&ids) {
            let node = &mut self.store.nodes[id as usize];
            match is_full {
                true => node.result = result,
                false => (node.slow_result, node.slow_exponent) = (result, self.exponent),
            }
        }
        self.buffers.give_back(ids);
        self.count(batch.len())
    }

    /// Fills `ids` with the results of the nine squares of that `level` in each of the batch: first
    /// the five that lie between the children of each, and then the children of each.
    fn first_half(
        &mut self,
        batch: &[NodeId],
        level: u32,
        ids: &mut Vec<NodeId>,
    ) -> Result<(), Halt> {
        for &id in batch {
            let children = self.store.quad(id);
            let between = quad::between(array::from_fn(|at| self.store.quad(children[at])));
            self.buffers.quads.extend_from_slice(&between);
        }
        self.look_up(level, ids)?;
        for &id in batch {
            ids.extend_from_slice(&self.store.quad(id));
        }
        self.advance(ids, level)
    }

    /// Replaces what the first half found with the four quarters of each result.
    fn second_half(
        &mut self,
        level: u32,
        is_full: bool,
        ids: &mut Vec<NodeId>,
    ) -> Result<(), Halt> {
        let (between, corners) = ids.split_at(ids.len() / 9 * 5);
        let nines = between.as_chunks().0.iter().zip(corners.as_chunks().0);
        for (&[n, w, c, e, s], &[nw, ne, sw, se]) in nines {
            let four = quad::four([nw, n, ne, w, c, e, sw, s, se]);
            self.buffers.quads.extend_from_slice(&four);
        }
        if is_full {
            self.look_up(level, ids)?;
            return self.advance(ids, level);
        }
        for quad in &mut self.buffers.quads {
            *quad = match level - 1 == LEAF {
                true => {
                    let rows = self.store.rows(*quad);
                    array::from_fn(|y| (rows[y + 2] >> 16) as u32)
                }
                false => quad::middle(array::from_fn(|at| self.store.quad(quad[at]))),
            };
        }
        self.look_up(level - 1, ids)
    }

    /// Empties the list of quads into `ids`.
    fn look_up(&mut self, level: u32, ids: &mut Vec<NodeId>) -> Result<(), Halt> {
        ids.resize(self.buffers.quads.len(), 0);
        let found = self.store.find_each(level, &self.buffers.quads, ids);
        self.buffers.quads.clear();
        Ok(found?)
    }

    /// Counts results that have been recorded, so a step that is given up has always made progress.
    fn count(&mut self, results: usize) -> Result<(), Halt> {
        let work = *self.work + results as u64 * RESULT_WORK;
        let before = mem::replace(self.work, work);
        let is_time = before / WORK_BETWEEN_INTERRUPTS < work / WORK_BETWEEN_INTERRUPTS;
        match is_time && self.limits.are_reached(work) {
            true => Err(Halt::Interrupted),
            false => Ok(()),
        }
    }
}
