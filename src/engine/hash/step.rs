//! One step of any length: Gosper's recursion, run on batches of nodes.
//!
//! To advance a node, advance the nine overlapping squares of half its side; put their results
//! together as four squares, and advance those; their results are the quarters of the node's own.
//!
//! Taken one node at a time, that waits on one cache miss after another. Here each level works on a
//! batch of nodes at once, so that its look-ups overlap. A level has one batch in hand at a time:
//! the recursion is a loop over [`Frame`]s, which no depth can overflow, and in which the collector
//! finds every id in use.

use std::mem;

use num_bigint::BigUint;

use super::{
    collect::Marks,
    leaf::{self, Leaf},
    limits::Limits,
    store::{self, LOWEST, PENDING, Quad, Speed, Store, UNKNOWN},
    table::Id,
};
use crate::{
    pattern::ones,
    sys::{AllocError, prefetch, prefetch_whole},
};

/// The work of running the kernel on one window, and of one stage of a batch besides its look-ups.
const WINDOW_WORK: u64 = 25;
const STAGE_WORK: u64 = 40;

/// Why a step was given up. The results that it found are kept.
#[derive(Debug)]
pub(super) enum Halt {
    Interrupted,
    OutOfMemory,
}

impl From<AllocError> for Halt {
    fn from(_: AllocError) -> Self {
        Self::OutOfMemory
    }
}

/// The work in hand at one level.
#[derive(Default)]
pub(super) struct Frame {
    /// The nodes being advanced, whose results are [`PENDING`].
    batch: Vec<Id>,
    speed: Speed,
    stage: Stage,
    /// The nine or four parts of each node, one level down.
    parts: Vec<Id>,
    parts_speed: Speed,
    /// How many of the parts have their results, or are in the batch below.
    seen: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Fresh,
    Nine,
    Four,
}

/// Buffers that outlive a step.
#[derive(Default)]
pub(super) struct Scratch {
    /// By level.
    frames: Vec<Frame>,
    quads: Vec<Quad>,
    leaves: Vec<Leaf>,
    ids: Vec<Id>,
}

pub(super) struct Step<'a> {
    pub store: &'a mut Store,
    pub scratch: &'a mut Scratch,
    /// The level of the root.
    pub top: u32,
    /// Collecting garbage renumbers it.
    pub root: &'a mut Id,
    /// Fewer than the root can foresee. From an `odd` generation, just one.
    pub generations: &'a BigUint,
    pub odd: bool,
}

impl Step<'_> {
    /// The middle half of the root, that many generations on.
    pub fn run(mut self, limits: &mut Limits) -> Result<Id, Halt> {
        let (top, frames) = (self.top, &mut self.scratch.frames);
        frames.resize_with(frames.len().max(top as usize + 2), Frame::default);
        let above = &mut frames[top as usize + 1];
        (above.parts, above.parts_speed, above.seen) = (vec![*self.root], Speed::Slow, 0);

        let mut level = top + 1;
        let outcome = self.solve(&mut level, limits);
        for level in level..=top {
            let frame = &mut self.scratch.frames[level as usize];
            for id in frame.batch.drain(..) {
                *self.store.level_mut(level).result(frame.speed, id) = UNKNOWN;
            }
        }
        outcome.map(|()| *self.store.level_mut(top).result(Speed::Slow, *self.root))
    }

    /// The frames from `level` up are in use. It goes down to start a batch, and up when one is done.
    fn solve(&mut self, level: &mut u32, limits: &mut Limits) -> Result<(), Halt> {
        loop {
            if self.hand_down(*level) {
                *level -= 1;
            } else if *level > self.top {
                return Ok(());
            }
            let frame = &self.scratch.frames[*level as usize];
            let (stage, size) = (frame.stage, frame.batch.len());
            self.make_room(*level, size)?;
            match stage {
                Stage::Fresh if *level == LOWEST => self.run_kernel(),
                Stage::Fresh => self.split_in_nine(*level),
                Stage::Nine => self.regroup_in_four(*level),
                Stage::Four => self.join(*level),
            }
            if *level > LOWEST {
                self.store.work += STAGE_WORK + self.store.level_mut(*level - 1).nodes.take_work();
            }
            // Stopping only after a batch means that every call gets somewhere.
            if self.scratch.frames[*level as usize].batch.is_empty() {
                *level += 1;
                if *level <= self.top && limits.are_reached(self.store.work) {
                    return Err(Halt::Interrupted);
                }
            }
        }
    }

    /// Makes the next parts that lack results the batch of the level below, if there are any.
    fn hand_down(&mut self, level: u32) -> bool {
        let [below, frame] = &mut self.scratch.frames[level as usize - 1..=level as usize] else {
            unreachable!()
        };
        if frame.seen == frame.parts.len() {
            return false;
        }
        let batch = self.store.resources.tuning.hash.batch;
        let (table, speed) = (self.store.level_mut(level - 1), frame.parts_speed);
        if speed == Speed::Slow {
            table.extend_slow();
        }
        for parts in frame.parts[frame.seen..].chunks(batch.min(u64::BITS as usize)) {
            let mut unknown = 0;
            for (at, &id) in parts.iter().enumerate() {
                unknown |= u64::from(*table.result(speed, id) == UNKNOWN) << at;
            }
            for id in ones(unknown).map(|at| parts[at as usize]) {
                // A part may occur twice.
                if mem::replace(table.result(speed, id), PENDING) == UNKNOWN {
                    below.batch.push(id);
                }
            }
            frame.seen += parts.len();
            if below.batch.len() >= batch {
                break;
            }
        }
        (below.speed, below.stage) = (speed, Stage::Fresh);
        below.parts.clear();
        below.seen = 0;
        !below.batch.is_empty()
    }

    /// The speeds of the two halves of a step at this level. In the second, there may be nothing left to do.
    fn halves(&self, level: u32) -> (Speed, Option<Speed>) {
        let half = u64::from(level - 3);
        match self.scratch.frames[level as usize].speed {
            Speed::Full => (Speed::Full, Some(Speed::Full)),
            Speed::Slow if !self.generations.bit(half) => (Speed::Slow, None),
            Speed::Slow => (
                Speed::Full,
                (self.generations.trailing_zeros() < Some(half)).then_some(Speed::Slow),
            ),
        }
    }

    fn split_in_nine(&mut self, level: u32) {
        let (speed, _) = self.halves(level);
        let Scratch { frames, quads, .. } = &mut *self.scratch;
        let frame = &mut frames[level as usize];
        let (table, below) = (self.store.level(level), self.store.level(level - 1));
        // The corners are the node's own children; they go first, and the other five after them all.
        for &id in &frame.batch {
            let children = table.children(id);
            children
                .into_iter()
                .for_each(|child| prefetch_whole(&below.nodes.entries, child as usize));
            frame.parts.extend_from_slice(&children);
        }
        quads.clear();
        for children in frame.parts.as_chunks::<4>().0 {
            quads.extend_from_slice(&store::between(children.map(|child| below.children(child))));
        }
        self.store
            .level_mut(level - 1)
            .nodes
            .intern(quads, &mut frame.parts);
        (frame.stage, frame.parts_speed, frame.seen) = (Stage::Nine, speed, 0);
    }

    fn regroup_in_four(&mut self, level: u32) {
        let (_, second_half) = self.halves(level);
        let Scratch { frames, quads, .. } = &mut *self.scratch;
        let frame = &mut frames[level as usize];
        let below = self.store.level_mut(level - 1);
        for part in &mut frame.parts {
            *part = *below.result(frame.parts_speed, *part);
        }
        let (corners, others) = frame.parts.split_at(4 * frame.batch.len());
        quads.clear();
        for (&[nw, ne, sw, se], &[n, w, c, e, s]) in
            corners.as_chunks().0.iter().zip(others.as_chunks().0)
        {
            quads.extend_from_slice(&store::four([nw, n, ne, w, c, e, sw, s, se]));
        }
        frame.parts.clear();
        frame.seen = 0;
        if let Some(speed) = second_half {
            below.nodes.intern(quads, &mut frame.parts);
            (frame.stage, frame.parts_speed) = (Stage::Four, speed);
        } else {
            self.take_middles(level - 2);
            self.finish_from_quarters(level);
        }
    }

    fn join(&mut self, level: u32) {
        let Scratch { frames, ids, .. } = &mut *self.scratch;
        let (frame, below) = (&frames[level as usize], self.store.level_mut(level - 1));
        ids.clear();
        ids.extend(
            frame
                .parts
                .iter()
                .map(|&part| *below.result(frame.parts_speed, part)),
        );
        self.finish_from_quarters(level);
    }

    /// The scratch ids are the quarters of the batch's results.
    fn finish_from_quarters(&mut self, level: u32) {
        let Scratch { quads, ids, .. } = &mut *self.scratch;
        quads.clear();
        quads.extend_from_slice(ids.as_chunks().0);
        ids.clear();
        self.store.level_mut(level - 1).nodes.intern(quads, ids);
        self.finish(level);
    }

    /// The scratch ids are the batch's results.
    fn finish(&mut self, level: u32) {
        let (frame, table) = (
            &mut self.scratch.frames[level as usize],
            self.store.level_mut(level),
        );
        for (id, &result) in frame.batch.drain(..).zip(&self.scratch.ids) {
            *table.result(frame.speed, id) = result;
        }
    }

    /// The base case: a batch of 32×32 squares.
    fn run_kernel(&mut self) {
        const FULL_SPEED: u32 = 1 << (LOWEST - 2);
        let (frame, table) = (
            &self.scratch.frames[LOWEST as usize],
            self.store.level(LOWEST),
        );
        self.scratch.quads.clear();
        self.scratch
            .quads
            .extend(frame.batch.iter().map(|&id| table.children(id)));
        let generations = match frame.speed {
            Speed::Full => FULL_SPEED,
            Speed::Slow => self.generations.iter_u32_digits().next().unwrap_or(0) % FULL_SPEED,
        };
        self.advance_leaves(generations);
        self.finish(LOWEST);
    }

    /// From the scratch quads of that level to the ids of their middles, as they are now.
    fn take_middles(&mut self, level: u32) {
        if level == leaf::LEVEL {
            return self.advance_leaves(0);
        }
        let (Scratch { quads, ids, .. }, table) = (&mut *self.scratch, self.store.level_mut(level));
        for quad in quads.iter_mut() {
            *quad = store::middle(quad.map(|id| table.children(id)));
        }
        ids.clear();
        table.nodes.intern(quads, ids);
    }

    /// From the scratch quads of leaves to the ids of their middles, some generations on.
    fn advance_leaves(&mut self, generations: u32) {
        let Scratch {
            quads, leaves, ids, ..
        } = &mut *self.scratch;
        let known = &self.store.leaves.entries[..];
        quads
            .as_flattened()
            .iter()
            .for_each(|&id| prefetch(known, id as usize));
        leaves.clear();
        leaf::advance(
            &self.store.kernel,
            known,
            quads,
            generations,
            self.odd,
            leaves,
        );
        self.store.work += WINDOW_WORK * quads.len() as u64 + self.store.leaves.take_work();
        ids.clear();
        self.store.leaves.intern(leaves, ids);
    }

    /// Makes room for all that one stage of a batch of that size can add.
    fn make_room(&mut self, level: u32, size: usize) -> Result<(), AllocError> {
        let reserve = |store: &mut Store| {
            store.reserve(level - 1, 5 * size)?;
            store.reserve(leaf::LEVEL.max(level - 2), 4 * size)
        };
        if reserve(self.store).is_ok() {
            return Ok(());
        }
        self.collect(level)?;
        reserve(self.store)
    }

    /// Keeps what the frames from `lowest` up need and, if that leaves room to work, its futures too.
    #[cold]
    fn collect(&mut self, lowest: u32) -> Result<(), AllocError> {
        let frames =
            (lowest..).zip(&mut self.scratch.frames[lowest as usize..=self.top as usize + 1]);
        let mut frames: Vec<_> = frames.collect();
        let mut roots = Vec::new();
        for (level, frame) in &frames {
            roots.extend(frame.batch.iter().map(|&id| (*level, id)));
            roots.extend(frame.parts.iter().map(|&part| (level - 1, part)));
            for &part in &frame.parts[..frame.seen] {
                let result = *self
                    .store
                    .level_mut(level - 1)
                    .result(frame.parts_speed, part);
                roots.extend((result < PENDING).then_some((level - 2, result)));
            }
        }
        let resources = &self.store.resources;
        let mut marks = Marks::new(self.store, &roots, true);
        if !resources.allows(3 * marks.bytes()) {
            marks = Marks::new(self.store, &roots, false);
        }
        let has_room = resources.allows(marks.bytes() * 5 / 2);
        let swept = marks.sweep(self.store);
        for (level, frame) in &mut frames {
            frame
                .batch
                .iter_mut()
                .for_each(|id| *id = marks.new_id(*level, *id));
            frame
                .parts
                .iter_mut()
                .for_each(|id| *id = marks.new_id(*level - 1, *id));
        }
        *self.root = marks.new_id(self.top, *self.root);
        if has_room { swept } else { Err(AllocError) }
    }
}
