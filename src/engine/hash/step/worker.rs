//! One thread's way through a step: Gosper's recursion, run on batches of nodes.
//!
//! To advance a node, advance the nine overlapping squares of half its side; put their results
//! together as four squares, and advance those; their results are the quarters of the node's own.
//!
//! Taken one node at a time, that waits on one cache miss after another. Here each level works on a
//! batch of nodes at once, so that their look-ups overlap. The recursion is a loop over
//! [frames](Frame), so no depth overflows the stack, and a worker can stop after any stage and carry
//! on later. A stage that finds a table full changes nothing, and is simply taken again.

use std::mem;

use super::{
    frame::{Frame, Picking, Stage},
    length::StepLength,
};
use crate::engine::hash::{
    quad,
    root::Root,
    store::{
        Store,
        leaf::{self, Leaf},
        node::{CLAIMED, Pair, Speed},
        states::Recent,
        table::{Entry, Id},
        writer::{Kind, Lists, TableFull, Writer},
    },
    streams, work,
};

/// On cache lines of its own, since the workers lie side by side.
#[repr(align(128))]
pub(crate) struct Worker {
    /// From the one above the root down. The first `depth` are in use, and the rest are empty.
    frames: Vec<Frame>,
    depth: usize,
    claim: u32,
    pub workspace: Workspace,
    /// Why it last stopped, if a table was full.
    pub full: Option<TableFull>,
}

/// What the stages work with.
pub(crate) struct Workspace {
    pub writer: Writer,
    /// How many results it has recorded, and how many of those another worker had found already.
    pub results: u64,
    pub repeats: u64,
    /// Whether it takes the parts from the last, so as to keep away from the worker before it.
    goes_backwards: bool,
    lists: Lists,
    pairs: Vec<Pair>,
    /// The inputs and outputs of the rule.
    squares: Vec<[Leaf; 4]>,
    middles: Vec<Leaf>,
    recent: Recent,
}

impl Worker {
    pub fn new(index: usize) -> Self {
        Self {
            frames: vec![Frame::default()],
            depth: 0,
            claim: CLAIMED + index as u32,
            full: None,
            workspace: Workspace {
                writer: Writer::new(),
                results: 0,
                repeats: 0,
                goes_backwards: index % 2 == 1,
                lists: Lists::default(),
                pairs: Vec::new(),
                squares: Vec::new(),
                middles: Vec::new(),
                recent: Recent::default(),
            },
        }
    }

    pub fn bytes(&self) -> usize {
        self.frames.iter().map(Frame::bytes).sum::<usize>() + self.workspace.recent.bytes()
    }

    /// Sets out from the root, unless it has already.
    pub fn start(&mut self, store: &Store, root: &Root) {
        if self.depth == 0 {
            let frame = &mut self.frames[0];
            (frame.level, frame.stage, self.depth) = (root.level + 1, Stage::Start, 1);
            frame.parts.push(root.id);
            frame.parts.extend(store.motions.is_some().then_some(0));
        }
    }

    /// The layers of the root's result, once it has been found.
    #[inline]
    pub fn result(&self) -> Option<&[Id]> {
        let frame = &self.frames[0];
        let is_done = self.depth == 1 && frame.stage == Stage::Done && frame.missing.is_empty();
        is_done.then_some(&frame.parts)
    }

    /// Drops its part of the step. No other worker may be running.
    pub fn abandon(&mut self, store: &Store) {
        let frames = &mut self.frames[..mem::take(&mut self.depth)];
        frames.iter_mut().for_each(|frame| frame.abandon(store));
        self.full = None;
    }

    /// Visits each id that it holds.
    pub fn for_each_id(&mut self, has_pairs: bool, visit: &mut dyn FnMut(u32, Kind, &mut Id)) {
        for frame in &mut self.frames[..self.depth] {
            frame.for_each_id(has_pairs, visit);
        }
    }

    /// Takes one stage, of a batch of `fewest` to `most` nodes if that many are missing.
    #[inline(always)]
    pub fn take_stage(
        &mut self,
        store: &Store,
        length: &StepLength,
        [fewest, most]: [usize; 2],
    ) -> Result<(), TableFull> {
        if self.frames.len() == self.depth {
            self.frames.push(Frame::default());
        }
        let [frame, below] = &mut self.frames[self.depth - 1..=self.depth] else {
            unreachable!("the range has two frames")
        };
        while !frame.missing.is_empty() && below.batch.is_empty() {
            let claim = self.claim;
            frame.hand_down(
                store,
                below,
                Picking {
                    claim,
                    fewest,
                    most,
                },
            );
        }
        let goes_down = !below.batch.is_empty();
        self.depth += usize::from(goes_down);
        let frame = if goes_down { below } else { frame };
        let workspace = &mut self.workspace;
        match frame.stage {
            Stage::Split if frame.level == store.leaf_level + 1 => {
                workspace.run_rule(store, length, frame)?;
            }
            Stage::Split => workspace.split(store, length, frame)?,
            Stage::Regroup => return workspace.regroup(store, length, frame),
            Stage::Join => workspace.join(store, frame)?,
            Stage::Start => {
                workspace.lists.ids.clone_from(&frame.parts);
                return workspace.ask(store, frame, Speed::Slow, Stage::Done);
            }
            Stage::Done => return Ok(()),
        }
        self.depth -= usize::from(frame.batch.is_empty());
        Ok(())
    }
}

impl Workspace {
    fn split(
        &mut self,
        store: &Store,
        length: &StepLength,
        frame: &mut Frame,
    ) -> Result<(), TableFull> {
        if store.motions.is_some() && frame.speed == Speed::Full {
            let before = frame.batch.len();
            streams::move_those_that_pass(store, &mut self.writer, frame.level, &mut frame.batch)?;
            self.results += (before - frame.batch.len()) as u64;
            if frame.batch.is_empty() {
                return Ok(());
            }
        }
        self.take_children(store, frame);
        self.writer.nine(store, frame.level, &mut self.lists)?;
        let (speed, _) = length.halves(frame.level, frame.speed);
        self.ask(store, frame, speed, Stage::Regroup)
    }

    fn regroup(
        &mut self,
        store: &Store,
        length: &StepLength,
        frame: &mut Frame,
    ) -> Result<(), TableFull> {
        let (Lists { quads, ids, .. }, level) = (&mut self.lists, frame.level);
        quads.clear();
        for &nine in frame.parts.as_chunks().0 {
            quads.extend_from_slice(&quad::four(nine));
        }
        if let (_, Some(speed)) = length.halves(level, frame.speed) {
            self.writer.nodes(store, level - 1, quads, ids)?;
            return self.ask(store, frame, speed, Stage::Join);
        }
        // The nine results are far enough on in time, so the quarters are just the middles.
        store.prefetch(level - 2, &frame.parts);
        if level - 2 == store.leaf_level {
            self.squares.clear();
            (self.squares).extend(quads.iter().map(|&quad| store.four_leaves(quad)));
            self.advance_squares(store, 0, false)?;
        } else {
            let nodes = store.level(level - 2);
            for quad in &mut *quads {
                *quad = quad::middle(quad.map(|id| nodes.children(id)));
            }
            self.writer.nodes(store, level - 2, quads, ids)?;
        }
        mem::swap(&mut frame.parts, &mut self.lists.ids);
        frame.stage = Stage::Join;
        Ok(())
    }

    fn join(&mut self, store: &Store, frame: &mut Frame) -> Result<(), TableFull> {
        let quarters = frame.parts.as_chunks().0;
        (self.writer).nodes(store, frame.level - 1, quarters, &mut self.lists.ids)?;
        self.record(store, frame);
        Ok(())
    }

    /// The base case: nodes of four leaves.
    fn run_rule(
        &mut self,
        store: &Store,
        length: &StepLength,
        frame: &mut Frame,
    ) -> Result<(), TableFull> {
        self.take_children(store, frame);
        let children = self.lists.children.iter();
        self.squares.clear();
        (self.squares).extend(children.map(|&quad| store.four_leaves(quad)));
        let generations = length.at_lowest_level(frame.level, frame.speed);
        if store.motions.is_none() {
            self.advance_squares(store, generations, length.odd)?;
        } else {
            let (writer, ids) = (&mut self.writer, &mut self.lists.ids);
            streams::advance_leaves(store, writer, &mut self.squares, generations, ids)?;
        }
        self.record(store, frame);
        Ok(())
    }

    /// From the `squares` to the ids of their middles, some generations on.
    fn advance_squares(
        &mut self,
        store: &Store,
        generations: u32,
        odd: bool,
    ) -> Result<(), TableFull> {
        let (squares, middles) = (&self.squares, &mut self.middles);
        let work = if let Some(diagram) = &store.diagram {
            self.recent.advance(diagram, squares, generations, middles);
            work::DIAGRAM
        } else {
            leaf::advance(&store.kernel, squares, generations, odd, middles);
            work::WINDOW
        };
        self.writer.work += work * squares.len() as u64;
        self.writer.leaves(store, middles, &mut self.lists.ids)
    }

    /// Lists the children of the batch's nodes, or of the layers of its pairs.
    #[inline(always)]
    fn take_children(&mut self, store: &Store, frame: &Frame) {
        let Some(pairs) = store.level(frame.level).pairs(frame.speed) else {
            return self.lists.take_children(store, frame.level, &frame.batch);
        };
        let mut layers = mem::take(&mut self.lists.ids);
        layers.clear();
        for layer in 0..2 {
            layers.extend(frame.batch.iter().map(|&id| pairs.entry(id).key()[layer]));
        }
        self.lists.take_children(store, frame.level, &layers);
        self.lists.ids = layers;
    }

    /// Asks for the results of the listed ids, with which the frame goes on to the `next` stage.
    #[inline(always)]
    fn ask(
        &mut self,
        store: &Store,
        frame: &mut Frame,
        speed: Speed,
        next: Stage,
    ) -> Result<(), TableFull> {
        let Lists { ids, between, .. } = &mut self.lists;
        if store.motions.is_none() {
            frame.ask(store, ids, speed);
        } else {
            (self.writer).pairs(
                store,
                (frame.level - 1, speed),
                ids,
                &mut self.pairs,
                between,
            )?;
            frame.ask_for_pairs(store, between, speed);
        }
        if self.goes_backwards {
            frame.missing.reverse();
        }
        frame.stage = next;
        Ok(())
    }

    /// Records the listed ids as the results of the batch, which leaves the frame empty.
    #[inline(always)]
    fn record(&mut self, store: &Store, frame: &mut Frame) {
        let (level, (firsts, seconds)) = (
            store.level(frame.level),
            self.lists.ids.split_at(frame.batch.len()),
        );
        self.results += firsts.len() as u64;
        for (at, (id, &first)) in frame.batch.drain(..).zip(firsts).enumerate() {
            let memo = level.memo(frame.speed, id);
            self.repeats += u64::from(memo.id().is_some());
            match level.pairs(frame.speed) {
                Some(pairs) => pairs.entry(id).set_result([first, seconds[at]]),
                None => memo.set(first),
            }
        }
        frame.parts.clear();
    }
}
