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

use fearless_simd::{Simd, prelude::*, u32x8};
use num_bigint::BigUint;

use super::{
    collect::Marks,
    leaf::{self, Leaf},
    store::{self, LOWEST, PENDING, Quad, Speed, Store, UNKNOWN},
    table::Id,
};
use crate::{
    interrupt::Interrupt,
    kernel::dispatch,
    pattern::ones,
    sys::{AllocError, prefetch, prefetch_whole},
};

const WINDOWS: usize = 8;
const NODES_BETWEEN_INTERRUPTS: usize = 1024;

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
    pub fn run(mut self, interrupt: &Interrupt) -> Result<Id, Halt> {
        let (top, frames) = (self.top, &mut self.scratch.frames);
        frames.resize_with(frames.len().max(top as usize + 2), Frame::default);
        let above = &mut frames[top as usize + 1];
        (above.parts, above.parts_speed, above.seen) = (vec![*self.root], Speed::Slow, 0);

        let mut level = top + 1;
        let outcome =
            dispatch!(self.store.kernel.level, simd => self.solve(simd, &mut level, interrupt));
        for level in level..=top {
            let frame = &mut self.scratch.frames[level as usize];
            for id in frame.batch.drain(..) {
                *self.store.floor_mut(level).result(frame.speed, id) = UNKNOWN;
            }
        }
        outcome.map(|()| *self.store.floor_mut(top).result(Speed::Slow, *self.root))
    }

    /// The frames from `level` up are in use. It goes down to start a batch, and up when one is done.
    #[inline(always)]
    fn solve<S: Simd>(
        &mut self,
        simd: S,
        level: &mut u32,
        interrupt: &Interrupt,
    ) -> Result<(), Halt> {
        let mut work = 0;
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
                Stage::Fresh if *level == LOWEST => self.run_kernel(simd),
                Stage::Fresh => self.split_in_nine(simd, *level),
                Stage::Nine => self.regroup_in_four(simd, *level),
                Stage::Four => self.join(simd, *level),
            }
            if self.scratch.frames[*level as usize].batch.is_empty() {
                *level += 1;
                work += size;
            }
            if work >= NODES_BETWEEN_INTERRUPTS {
                work = 0;
                if interrupt.is_urgent() {
                    return Err(Halt::Interrupted);
                }
            }
        }
    }

    /// Makes the next parts that lack results the batch of the level below, if there are any.
    #[inline(always)]
    fn hand_down(&mut self, level: u32) -> bool {
        let [below, frame] = &mut self.scratch.frames[level as usize - 1..=level as usize] else {
            unreachable!()
        };
        if frame.seen == frame.parts.len() {
            return false;
        }
        let batch = self.store.resources.tuning.hash.batch;
        let (floor, speed) = (self.store.floor_mut(level - 1), frame.parts_speed);
        if speed == Speed::Slow {
            floor.extend_slow();
        }
        for parts in frame.parts[frame.seen..].chunks(batch.min(u64::BITS as usize)) {
            let mut unknown = 0;
            for (at, &id) in parts.iter().enumerate() {
                unknown |= u64::from(*floor.result(speed, id) == UNKNOWN) << at;
            }
            for id in ones(unknown).map(|at| parts[at as usize]) {
                // A part may occur twice.
                if mem::replace(floor.result(speed, id), PENDING) == UNKNOWN {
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
    #[inline(always)]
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

    #[inline(always)]
    fn split_in_nine<S: Simd>(&mut self, simd: S, level: u32) {
        let (speed, _) = self.halves(level);
        let Scratch { frames, quads, .. } = &mut *self.scratch;
        let frame = &mut frames[level as usize];
        let (floor, below) = (self.store.floor(level), self.store.floor(level - 1));
        // The corners are the node's own children; they go first, and the other five after them all.
        for &id in &frame.batch {
            let children = floor.children(id);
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
            .floor_mut(level - 1)
            .nodes
            .intern(simd, quads, &mut frame.parts);
        (frame.stage, frame.parts_speed, frame.seen) = (Stage::Nine, speed, 0);
    }

    #[inline(always)]
    fn regroup_in_four<S: Simd>(&mut self, simd: S, level: u32) {
        let (_, second_half) = self.halves(level);
        let Scratch { frames, quads, .. } = &mut *self.scratch;
        let frame = &mut frames[level as usize];
        let below = self.store.floor_mut(level - 1);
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
            below.nodes.intern(simd, quads, &mut frame.parts);
            (frame.stage, frame.parts_speed) = (Stage::Four, speed);
        } else {
            self.take_middles(simd, level - 2);
            self.finish_from_quarters(simd, level);
        }
    }

    #[inline(always)]
    fn join<S: Simd>(&mut self, simd: S, level: u32) {
        let Scratch { frames, ids, .. } = &mut *self.scratch;
        let (frame, below) = (&frames[level as usize], self.store.floor_mut(level - 1));
        ids.clear();
        ids.extend(
            frame
                .parts
                .iter()
                .map(|&part| *below.result(frame.parts_speed, part)),
        );
        self.finish_from_quarters(simd, level);
    }

    /// The scratch ids are the quarters of the batch's results.
    #[inline(always)]
    fn finish_from_quarters<S: Simd>(&mut self, simd: S, level: u32) {
        let Scratch { quads, ids, .. } = &mut *self.scratch;
        quads.clear();
        quads.extend_from_slice(ids.as_chunks().0);
        ids.clear();
        self.store
            .floor_mut(level - 1)
            .nodes
            .intern(simd, quads, ids);
        self.finish(level);
    }

    /// The scratch ids are the batch's results.
    #[inline(always)]
    fn finish(&mut self, level: u32) {
        let (frame, floor) = (
            &mut self.scratch.frames[level as usize],
            self.store.floor_mut(level),
        );
        for (id, &result) in frame.batch.drain(..).zip(&self.scratch.ids) {
            *floor.result(frame.speed, id) = result;
        }
    }

    /// The base case: a batch of 32×32 squares.
    #[inline(always)]
    fn run_kernel<S: Simd>(&mut self, simd: S) {
        const FULL_SPEED: u32 = 1 << (LOWEST - 2);
        let (frame, floor) = (
            &self.scratch.frames[LOWEST as usize],
            self.store.floor(LOWEST),
        );
        self.scratch.quads.clear();
        self.scratch
            .quads
            .extend(frame.batch.iter().map(|&id| floor.children(id)));
        let generations = match frame.speed {
            Speed::Full => FULL_SPEED,
            Speed::Slow => self.generations.iter_u32_digits().next().unwrap_or(0) % FULL_SPEED,
        };
        self.advance_leaves(simd, generations);
        self.finish(LOWEST);
    }

    /// From the scratch quads of that level to the ids of their middles, as they are now.
    #[inline(always)]
    fn take_middles<S: Simd>(&mut self, simd: S, level: u32) {
        if level == leaf::LEVEL {
            return self.advance_leaves(simd, 0);
        }
        let (Scratch { quads, ids, .. }, floor) = (&mut *self.scratch, self.store.floor_mut(level));
        for quad in quads.iter_mut() {
            *quad = store::middle(quad.map(|id| floor.children(id)));
        }
        ids.clear();
        floor.nodes.intern(simd, quads, ids);
    }

    /// From the scratch quads of leaves to the ids of their middles, some generations on.
    #[inline(always)]
    fn advance_leaves<S: Simd>(&mut self, simd: S, generations: u32) {
        let Scratch {
            quads, leaves, ids, ..
        } = &mut *self.scratch;
        let known = &self.store.leaves.entries[..];
        quads
            .as_flattened()
            .iter()
            .for_each(|&id| prefetch(known, id as usize));
        leaves.clear();
        let mut windows = [[u32x8::splat(simd, 0); 4]; WINDOWS];
        for quads in quads.chunks(WINDOWS) {
            let windows = &mut windows[..quads.len()];
            for (window, quad) in windows.iter_mut().zip(quads) {
                *window = Leaf::window(simd, quad.map(|id| &known[id as usize]));
            }
            self.store
                .kernel
                .advance(simd, windows, generations, self.odd);
            for &window in &*windows {
                leaves.push(Leaf::middle(window));
            }
        }
        ids.clear();
        self.store.leaves.intern(simd, leaves, ids);
    }

    /// Makes room for all that one stage of a batch of that size can add.
    #[inline(always)]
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
                    .floor_mut(level - 1)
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
