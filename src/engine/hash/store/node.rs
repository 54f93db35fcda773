//! Nodes: squares made of four smaller ones, and what is known of their futures.

use std::sync::atomic::{
    AtomicU32, AtomicU64,
    Ordering::{Acquire, Relaxed, Release},
};

use bytemuck::Zeroable;

use super::{
    table::{END_OF_IDS, Entry, Id, hash_of_ids},
    words::Words,
};
use crate::engine::hash::quad::Quad;

/// Set beside a result once it has been used again, long after it was worked out.
const REUSED: u32 = END_OF_IDS;

/// From here up, a memo holds no result: this plus n is the claim of worker n.
pub(crate) const CLAIMED: u32 = 2 * REUSED;

/// A result that nobody is working out.
pub(crate) const UNKNOWN: u32 = !REUSED;

/// The middle half of a node, some generations on: its id, a [claim](CLAIMED), or [`UNKNOWN`].
///
/// Every write is a plain store. One that loses a race at worst has a result worked out again.
#[derive(Zeroable)]
#[repr(transparent)]
pub(crate) struct Memo(AtomicU32);

impl Memo {
    #[inline(always)]
    pub fn get(&self) -> u32 {
        self.0.load(Acquire) & !REUSED
    }

    /// The result, if it is known.
    #[inline(always)]
    pub fn id(&self) -> Option<Id> {
        Some(self.get()).filter(|&value| value < CLAIMED)
    }

    #[inline(always)]
    pub fn set(&self, value: u32) {
        self.0.store(value, Release);
    }

    /// Notes that the result has been asked for, if it is known and its node `is_old`.
    #[inline(always)]
    pub fn note_use(&self, is_old: bool) {
        let value = self.0.load(Acquire);
        if is_old & (value < REUSED) {
            self.set(value | REUSED);
        }
    }

    pub fn is_reused(&self) -> bool {
        (REUSED..CLAIMED).contains(&self.0.load(Relaxed))
    }
}

/// How far a node of level k is to be advanced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Speed {
    /// 2^(k-2) generations from an even one, which is all that it can foresee.
    #[default]
    Full,
    /// The current step's length modulo 2^(k-2).
    Slow,
}

/// Its children never change while the store is shared. They are atomics so that a thread can write
/// a new node through a shared reference.
#[derive(Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    children: [AtomicU32; 4],
    /// At [`Speed::Full`].
    pub result: Memo,
}

impl Entry for Node {
    type Key = Quad;

    #[inline(always)]
    fn set_key(&self, children: Quad) {
        for (child, id) in self.children.iter().zip(children) {
            child.store(id, Relaxed);
        }
        self.result.set(UNKNOWN);
    }

    #[inline(always)]
    fn key(&self) -> Quad {
        Words::load(&self.children).to_array()
    }

    #[inline(always)]
    fn has_key(&self, key: &Quad) -> bool {
        Words::load(&self.children).equals(key)
    }

    #[inline(always)]
    fn hash(children: &Quad) -> u64 {
        let [north, south] = bytemuck::cast(*children);
        hash_of_ids(north, south)
    }
}

/// The two layers of a square, under [StreamLife](crate::engine::hash::streams).
pub(crate) type Pair = [Id; 2];

/// A pair of nodes, and the pair that is its result.
#[derive(Zeroable)]
pub(crate) struct PairEntry {
    pair: AtomicU64,
    /// Of the first layer. The second's is written before it.
    pub result: Memo,
    second: AtomicU32,
}

impl PairEntry {
    #[inline(always)]
    pub fn result(&self) -> Option<Pair> {
        Some([self.result.id()?, self.second()])
    }

    /// The second layer of the result, if the first has been seen to be known.
    #[inline(always)]
    pub fn second(&self) -> Id {
        self.second.load(Relaxed)
    }

    /// Two workers may interleave these stores. That is safe only because every way of working out
    /// a pair sorts its result into the same layers.
    #[inline(always)]
    pub fn set_result(&self, [first, second]: Pair) {
        self.second.store(second, Relaxed);
        self.result.set(first);
    }
}

impl Entry for PairEntry {
    type Key = Pair;

    #[inline(always)]
    fn set_key(&self, pair: Pair) {
        self.pair.store(bytemuck::cast(pair), Relaxed);
        self.result.set(UNKNOWN);
    }

    #[inline(always)]
    fn key(&self) -> Pair {
        bytemuck::cast(self.pair.load(Relaxed))
    }

    #[inline(always)]
    fn hash(pair: &Pair) -> u64 {
        hash_of_ids(pair[0].into(), pair[1].into())
    }
}
