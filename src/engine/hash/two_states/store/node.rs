//! Nodes: squares made of four smaller ones, and what is known of their futures.

use std::sync::atomic::{
    AtomicU32,
    Ordering::{Acquire, Relaxed, Release},
};

use bytemuck::Zeroable;

use super::{
    leaf,
    table::{END_OF_IDS, Entry, Id, hash_of_ids},
    words::Words,
};
use crate::engine::hash::quad::Quad;

/// The level whose children are leaves.
pub(crate) const LOWEST: u32 = leaf::LEVEL + 1;

/// A result that nobody is working out.
pub(crate) const UNKNOWN: u32 = u32::MAX;

/// The middle half of a node, some generations on: its id, [`UNKNOWN`], or the
/// claim of a task that is working it out.
#[derive(Zeroable)]
#[repr(transparent)]
pub(crate) struct Memo(AtomicU32);

impl Memo {
    #[inline(always)]
    pub fn get(&self) -> u32 {
        self.0.load(Acquire)
    }

    /// The result, if it is known.
    #[inline(always)]
    pub fn id(&self) -> Option<Id> {
        Some(self.get()).filter(|&value| value < END_OF_IDS)
    }

    #[inline(always)]
    pub fn set(&self, value: u32) {
        self.0.store(value, Release);
    }
}

/// How far a node of level k is to be advanced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Speed {
    /// 2^(k-2) generations from an even one, which is all that it can foresee.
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
