//! The nodes of one level, and what is known of them.

use std::sync::atomic::AtomicU32;

use super::{
    node::{Memo, Node, PairEntry, Speed, UNKNOWN},
    table::{Entry, Id, Resizable, Table},
};
use crate::{
    engine::hash::quad::Quad,
    sys::{AllocError, HugeVec},
};

pub(crate) struct Level {
    pub nodes: Table<Node>,
    /// Results at [`Speed::Slow`], by id, if the step needs any at this level. They expire when the
    /// step changes; the others never do.
    pub slow: Option<HugeVec<Memo>>,
    /// Present under StreamLife, which takes the place of `slow`.
    pub streams: Option<Box<Streams>>,
}

pub(crate) struct Streams {
    /// By speed.
    pub pairs: [Table<PairEntry>; 2],
    /// By node, how it moves, or 0 if that has not been asked.
    pub motions: HugeVec<AtomicU32>,
}

impl Streams {
    pub fn new() -> Result<Box<Self>, AllocError> {
        Ok(Box::new(Self {
            pairs: [Table::new()?, Table::new()?],
            motions: by_id(),
        }))
    }
}

/// An array beside the nodes. It is too small to be worth rounding up.
pub(super) fn by_id<T: bytemuck::Zeroable>() -> HugeVec<T> {
    let mut items = HugeVec::new();
    items.is_exact = true;
    items
}

impl Level {
    pub fn new() -> Result<Self, AllocError> {
        Ok(Self {
            nodes: Table::new()?,
            slow: None,
            streams: None,
        })
    }

    #[inline(always)]
    pub fn children(&self, id: Id) -> Quad {
        self.nodes.entry(id).key()
    }

    #[inline(always)]
    pub fn slow(&self) -> &[Memo] {
        self.slow.as_deref().unwrap_or_default()
    }

    #[inline(always)]
    pub fn pairs(&self, speed: Speed) -> Option<&Table<PairEntry>> {
        Some(&self.streams.as_ref()?.pairs[speed as usize])
    }

    /// The memo of a pair under StreamLife, and otherwise of a node.
    pub fn memo(&self, speed: Speed, id: Id) -> &Memo {
        match (self.pairs(speed), speed) {
            (Some(pairs), _) => &pairs.entry(id).result,
            (None, Speed::Full) => &self.nodes.entry(id).result,
            (None, Speed::Slow) => &self.slow()[id as usize],
        }
    }

    /// Each table, with the bytes that are kept beside each of its entries.
    pub fn tables(&mut self) -> impl Iterator<Item = (&mut dyn Resizable, usize)> {
        let arrays = usize::from(self.slow.is_some()) + usize::from(self.streams.is_some());
        let pairs = self.streams.iter_mut().flat_map(|it| &mut it.pairs);
        [(&mut self.nodes as _, arrays * size_of::<Id>())]
            .into_iter()
            .chain(pairs.map(|pairs| (pairs as _, 0)))
    }

    pub fn bytes(&self) -> usize {
        let streams = self.streams.as_ref().map_or(0, |it| {
            size_of::<Streams>() + it.pairs[0].bytes() + it.pairs[1].bytes() + it.motions.bytes()
        });
        let slow = self.slow.as_ref().map_or(0, HugeVec::bytes);
        size_of::<Self>() + self.nodes.bytes() + slow + streams
    }

    /// Sizes the arrays beside the nodes for every id that their table has room for.
    pub fn fit_arrays(&mut self) -> Result<(), AllocError> {
        let capacity = self.nodes.capacity();
        if let Some(slow) = self.slow.as_mut().filter(|slow| slow.len() != capacity) {
            // The empty square stays empty.
            let kept = slow.len().clamp(1, capacity);
            slow.resize_zeroed(capacity)?;
            slow.truncate(capacity);
            slow[kept..].iter().for_each(|memo| memo.set(UNKNOWN));
        }
        match &mut self.streams {
            Some(streams) => streams.motions.resize_zeroed(capacity),
            None => Ok(()),
        }
    }
}
