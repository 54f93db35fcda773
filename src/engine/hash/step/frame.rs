//! The nodes that a worker is advancing at one level, and the results that they wait for.
//!
//! Under StreamLife they are pairs, and each list of squares has all the first layers and then all
//! the second.

use std::{hint::select_unpredictable, mem};

use bytemuck::Zeroable;

use crate::{
    engine::hash::store::{
        Store,
        node::{CLAIMED, Memo, Speed, UNKNOWN},
        table::{Entry, Id, Table},
        writer::Kind,
    },
    pattern::ones,
};

/// What a frame does next, once no part is missing.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stage {
    /// Finds the nine overlapping squares of half the side, and asks for their results. At the
    /// lowest level it runs the rule instead, and is done.
    #[default]
    Split,
    /// Puts those together as four squares, and asks for their results.
    Regroup,
    /// Puts four quarters together as the result.
    Join,
    /// For the frame above the root: asks for the root's result, and then holds it.
    Start,
    Done,
}

#[derive(Default)]
pub(super) struct Frame {
    pub level: u32,
    pub speed: Speed,
    pub stage: Stage,
    /// The nodes or pairs, which the worker has claimed.
    pub batch: Vec<Id>,
    /// For each, the results of nine or four squares one level down, with 0 for any that is missing.
    pub parts: Vec<Id>,
    /// The place of each missing part, and the node or pair whose result it is.
    pub missing: Vec<(u32, Id)>,
    pub missing_speed: Speed,
    /// Whether some of them may have been worked out since they were asked for.
    has_handed_down: bool,
}

/// How a worker picks its next batch.
#[derive(Clone, Copy)]
pub(super) struct Picking {
    /// What it writes in the memos of the nodes that it takes.
    pub claim: u32,
    /// It takes half of the missing parts, and leaves the rest to others, but no fewer or more than these.
    pub fewest: usize,
    pub most: usize,
}

impl Frame {
    pub fn bytes(&self) -> usize {
        let ids = self.batch.capacity() + self.parts.capacity() + 2 * self.missing.capacity();
        size_of::<Self>() + ids * size_of::<Id>()
    }

    /// Makes the results of these nodes its parts, as far as they are known.
    #[inline(always)]
    pub fn ask(&mut self, store: &Store, ids: &mut Vec<Id>, speed: Speed) {
        mem::swap(&mut self.parts, ids);
        (self.missing_speed, self.has_handed_down) = (speed, false);
        let below = store.level(self.level - 1);
        let (nodes, slow) = (below.nodes.entries(), below.slow());
        let first_new = first_new_id(store, &below.nodes);
        match speed {
            Speed::Full => self.look_up(first_new, |id| &nodes[id as usize].result),
            Speed::Slow => self.look_up(first_new, |id| &slow[id as usize]),
        }
    }

    #[inline(always)]
    fn look_up<'a>(&mut self, first_new: Id, memo: impl Fn(Id) -> &'a Memo) {
        if first_new > 0 {
            (self.parts.iter()).for_each(|&id| memo(id).note_use(id < first_new));
        }
        // Whether a result is known is a toss-up, so they are sorted out without a branch.
        for (first, parts) in (0..).step_by(64).zip(self.parts.chunks_mut(64)) {
            let mut missing = 0;
            for (at, part) in parts.iter_mut().enumerate() {
                let value = memo(*part).get();
                missing |= u64::from(value >= CLAIMED) << at;
                *part = select_unpredictable(value >= CLAIMED, *part, value);
            }
            for at in ones(missing) {
                (self.missing).push((first + at, mem::take(&mut parts[at as usize])));
            }
        }
    }

    /// As [`ask`](Self::ask), for pairs.
    pub fn ask_for_pairs(&mut self, store: &Store, ids: &[Id], speed: Speed) {
        let pairs = store.level(self.level - 1).pairs(speed);
        let pairs = pairs.expect("it is StreamLife");
        let first_new = first_new_id(store, pairs);
        (self.missing_speed, self.has_handed_down) = (speed, false);
        self.parts.clear();
        self.parts.resize(2 * ids.len(), 0);
        for (at, &id) in (0..).zip(ids) {
            let pair = pairs.entry(id);
            pair.result.note_use(id < first_new);
            match pair.result() {
                Some(result) => deliver(&mut self.parts, at, result),
                None => self.missing.push((at, id)),
            }
        }
    }

    /// Takes the missing parts that have become known, and claims some of the rest as the batch of
    /// the frame `below`. That is left empty only if none is missing now, or all have just been found.
    #[inline(always)]
    pub fn hand_down(&mut self, store: &Store, below: &mut Self, picking: Picking) {
        let (table, speed) = (store.level(self.level - 1), self.missing_speed);
        (below.level, below.speed, below.stage) = (self.level - 1, speed, Stage::Split);
        let (nodes, slow, batch) = (table.nodes.entries(), table.slow(), &mut below.batch);
        match (table.pairs(speed), speed) {
            (Some(pairs), _) => self.claim(batch, picking, |id| {
                let pair = pairs.entry(id);
                (&pair.result, [pair.result.get(), pair.second()])
            }),
            (None, Speed::Full) => self.claim(batch, picking, |id| one(&nodes[id as usize].result)),
            (None, Speed::Slow) => self.claim(batch, picking, |id| one(&slow[id as usize])),
        }
    }

    /// `look_up` gives a memo, and its value followed by any other layer of the result.
    #[inline(always)]
    fn claim<'a, const LAYERS: usize>(
        &mut self,
        batch: &mut Vec<Id>,
        Picking {
            claim,
            fewest,
            most,
        }: Picking,
        look_up: impl Fn(Id) -> (&'a Memo, [Id; LAYERS]),
    ) {
        let (parts, missing) = (&mut self.parts[..], &mut self.missing[..]);
        let mut left = 0;
        if self.has_handed_down {
            for next in 0..missing.len() {
                let (at, id) = missing[next];
                let (_, result) = look_up(id);
                let is_missing = result[0] >= CLAIMED;
                deliver(
                    parts,
                    at,
                    select_unpredictable(is_missing, [0; LAYERS], result),
                );
                missing[left] = (at, id);
                left += usize::from(is_missing);
            }
            self.missing.truncate(left);
        }
        self.has_handed_down = true;
        if self.missing.is_empty() {
            return;
        }
        let most = (self.missing.len() / 2).clamp(fewest.min(most), most);
        batch.resize(most.min(self.missing.len()), 0);
        let mut len = 0;
        // When only the nodes of others are left, it joins in on those rather than wait.
        for lowest_taken in [UNKNOWN, CLAIMED] {
            for &(_, id) in &self.missing {
                let Some(place) = batch.get_mut(len) else {
                    break;
                };
                let (memo, result) = look_up(id);
                let is_taken = (result[0] >= lowest_taken) & (result[0] != claim);
                select_unpredictable(is_taken, memo, &Memo::zeroed()).set(claim);
                *place = id;
                len += usize::from(is_taken);
            }
            if len > 0 {
                break;
            }
        }
        batch.truncate(len);
    }

    /// Takes the claims off its nodes, and empties it. No other worker may be running.
    pub fn abandon(&mut self, store: &Store) {
        for id in self.batch.drain(..) {
            let memo = store.level(self.level).memo(self.speed, id);
            if memo.id().is_none() {
                memo.set(UNKNOWN);
            }
        }
        self.parts.clear();
        self.missing.clear();
    }

    /// Visits each id that it holds.
    pub fn for_each_id(&mut self, has_pairs: bool, visit: &mut dyn FnMut(u32, Kind, &mut Id)) {
        let kind = |speed| match has_pairs {
            true => Kind::Pair(speed),
            false => Kind::Square,
        };
        for id in &mut self.batch {
            visit(self.level, kind(self.speed), id);
        }
        for (_, id) in &mut self.missing {
            visit(self.level - 1, kind(self.missing_speed), id);
        }
        // Before it has asked for a result, the frame above the root holds the root.
        let level = self.level - if self.stage == Stage::Start { 1 } else { 2 };
        for id in &mut self.parts {
            visit(level, Kind::Square, id);
        }
    }
}

/// A use of the ids below this counts as a reuse. It is 0 while no collection is in sight.
#[inline(always)]
fn first_new_id<E: Entry>(store: &Store, table: &Table<E>) -> Id {
    match store.quota.is_tight {
        true => table.first_new_id(),
        false => 0,
    }
}

#[inline(always)]
fn one(memo: &Memo) -> (&Memo, [Id; 1]) {
    (memo, [memo.get()])
}

#[inline(always)]
fn deliver<const LAYERS: usize>(parts: &mut [Id], at: u32, result: [Id; LAYERS]) {
    let stride = parts.len() / LAYERS;
    for (layer, id) in result.into_iter().enumerate() {
        parts[layer * stride + at as usize] = id;
    }
}
