//! Finds a node's id from its hash, mostly in one cache line.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use fearless_simd::{prelude::*, u32x8};

use crate::{
    kernel::{Level, dispatch},
    pattern::NodeId,
    sys::{AllocError, HugeVec, prefetch},
};

const SLOTS: usize = 8;

/// The most slots that are in use in the average bucket. About one in eight is then full.
const LOAD: usize = 5;

/// A free slot has the hash 0, which no node has, and the id 0. Keeping whole hashes lets other
/// nodes be passed over, and the table grow, without reading any node.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Bucket {
    hashes: [u32; SLOTS],
    ids: [NodeId; SLOTS],
}

impl Bucket {
    /// A bit for each slot with that hash.
    #[inline(always)]
    fn matches(&self, hash: u32) -> u32 {
        dispatch!(Level::Baseline, simd => {
            let hashes = u32x8::simd_from(simd, self.hashes);
            hashes.simd_eq(u32x8::splat(simd, hash)).to_bitmask() as u32
        })
    }
}

/// A node that does not fit in its own bucket goes in the next that has room.
pub(super) struct Table {
    buckets: HugeVec<Bucket>,
}

impl Table {
    pub fn with_room(nodes: usize) -> Result<Self, AllocError> {
        let buckets = HugeVec::zeroed(nodes.div_ceil(LOAD))?;
        Ok(Self { buckets })
    }

    pub fn bytes_for(nodes: usize) -> usize {
        HugeVec::<Bucket>::bytes_for(nodes.div_ceil(LOAD))
    }

    pub fn room(&self) -> usize {
        self.buckets.len() * LOAD
    }

    pub fn bytes(&self) -> usize {
        self.buckets.bytes()
    }

    pub fn clear(&mut self) {
        self.buckets.fill(Bucket::zeroed());
    }

    pub fn resize(&mut self, nodes: usize) -> Result<(), AllocError> {
        let mut resized = Self::with_room(nodes)?;
        // Counting each bucket's slots spares a search of one that has just been written.
        let mut used = vec![0u8; resized.buckets.len()];
        for Bucket { hashes, ids } in self.buckets.iter() {
            for (&hash, &id) in hashes.iter().zip(ids).take_while(|&(&hash, _)| hash != 0) {
                let mut at = resized.home(hash);
                while usize::from(used[at]) == SLOTS {
                    at = resized.after(at);
                }
                let (bucket, slot) = (&mut resized.buckets[at], usize::from(used[at]));
                (bucket.hashes[slot], bucket.ids[slot]) = (hash, id);
                used[at] += 1;
            }
        }
        *self = resized;
        Ok(())
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn after(&self, at: usize) -> usize {
        if at + 1 == self.buckets.len() {
            0
        } else {
            at + 1
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        prefetch(&self.buckets, self.home(hash));
    }

    /// The first node with that hash in its own bucket, or else 0. It takes no branch.
    #[inline(always)]
    pub fn guess(&self, hash: u32) -> NodeId {
        let bucket = &self.buckets[self.home(hash)];
        let matches = bucket.matches(hash);
        let id = bucket.ids[matches.trailing_zeros() as usize % SLOTS];
        select_unpredictable(matches == 0, 0, id)
    }

    /// The node with that hash for which `is_it` holds. If there is none, `new_id` is entered.
    #[inline(always)]
    pub fn find(&mut self, hash: u32, is_it: impl Fn(NodeId) -> bool, new_id: NodeId) -> NodeId {
        let mut at = self.home(hash);
        loop {
            let bucket = &mut self.buckets[at];
            let (mut matches, free) = (bucket.matches(hash), bucket.matches(0));
            while matches != 0 {
                let id = bucket.ids[matches.trailing_zeros() as usize];
                if is_it(id) {
                    return id;
                }
                matches &= matches - 1;
            }
            if free != 0 {
                let slot = free.trailing_zeros() as usize;
                (bucket.hashes[slot], bucket.ids[slot]) = (hash, new_id);
                return new_id;
            }
            at = self.after(at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last bucket is their own, so they spill round to the first.
    #[test]
    fn nodes_with_one_hash_stay_apart_as_the_table_grows() {
        let mut table = Table::with_room(40).unwrap();
        for id in 1..=30 {
            assert_eq!(table.find(u32::MAX, |other| other == id, id), id);
        }
        for nodes in [50, 1000] {
            table.resize(nodes).unwrap();
            for id in 1..=30 {
                assert_eq!(table.find(u32::MAX, |other| other == id, 99), id);
            }
        }
    }
}
