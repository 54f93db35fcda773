//! A set of squares with dense ids, laid out to hide cache misses.
//!
//! Entries sit in an arena in the order they were made. A bucket holds eight slots, each an id with
//! spare hash bits above it, and one vector compare searches it. So a new square costs one miss and
//! a known one two; and look-ups come in batches, whose misses overlap.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, prelude::*, u32x8};

use crate::{
    pattern::ones,
    sys::{AllocError, HugeVec, prefetch, prefetch_whole},
};

/// An index into one table. 0 is the empty square, which needs no slot.
pub(super) type Id = u32;

/// Ids leave at least two bits of a slot to the hash.
const MAX_CAPACITY: usize = 1 << 30;

/// With this many to a bucket when the table is full, few buckets overflow into the next.
const ENTRIES_A_BUCKET: usize = 5;

/// The look-ups that are in flight together.
const FLIGHT: usize = u64::BITS as usize;

/// A square and whatever is remembered about it. All zeros is the entry of the empty square.
pub(super) trait Entry: Pod {
    type Key: Copy + Eq;

    fn new(key: Self::Key) -> Self;

    fn key(&self) -> Self::Key;

    fn hash(key: &Self::Key) -> u64;
}

/// Stirs two words into one, by a wide multiplication.
#[inline(always)]
pub(super) fn stir(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x9e37_79b9_7f4a_7c15);
    (product >> 64) as u64 ^ product as u64
}

/// The hash of two words of ids. Ids are small and alike, so one stir is not enough.
#[inline(always)]
pub(super) fn hash_of_ids(a: u64, b: u64) -> u64 {
    stir(a, b).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Bucket([u32; 8]);

pub(super) struct Table<E> {
    pub entries: HugeVec<E>,
    buckets: HugeVec<Bucket>,
    /// The bits of a slot that hold the id.
    id_mask: u32,
    capacity: usize,
}

impl<E: Entry> Table<E> {
    pub fn new() -> Result<Self, AllocError> {
        let mut table = Self {
            entries: HugeVec::zeroed(1)?,
            buckets: HugeVec::new(),
            id_mask: 0,
            capacity: 0,
        };
        table.resize(16)?;
        Ok(table)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// How many more entries fit.
    pub fn room(&self) -> usize {
        self.capacity - self.len()
    }

    pub fn bytes(&self) -> usize {
        self.entries.bytes() + self.buckets.bytes()
    }

    pub fn bytes_for(capacity: usize) -> usize {
        HugeVec::<E>::bytes_for(capacity)
            + HugeVec::<Bucket>::bytes_for(capacity.div_ceil(ENTRIES_A_BUCKET))
    }

    /// Makes room for at least `capacity` entries in all, and finds each its slot again.
    /// If that is refused, the entries can still be read, but there is no room.
    pub fn resize(&mut self, capacity: usize) -> Result<(), AllocError> {
        if capacity > MAX_CAPACITY {
            return Err(AllocError);
        }
        self.capacity = self.len();
        self.entries.set_capacity(capacity)?;
        // The old buckets go first, so that the two never take memory together.
        self.buckets = HugeVec::new();
        let buckets =
            HugeVec::<Bucket>::bytes_for(capacity.div_ceil(ENTRIES_A_BUCKET)) / size_of::<Bucket>();
        self.buckets = HugeVec::zeroed(buckets)?;
        self.capacity = self
            .entries
            .capacity()
            .min(buckets * ENTRIES_A_BUCKET)
            .min(MAX_CAPACITY);
        self.id_mask = self.capacity.next_power_of_two() as u32 - 1;
        self.index_entries();
        Ok(())
    }

    fn index_entries(&mut self) {
        // Counting the used slots apart spares each insertion a read of its bucket.
        let mut used = vec![0u8; self.buckets.len()];
        const AHEAD: usize = 16;
        for id in 1..self.len() {
            if let Some(later) = self.entries.get(id + AHEAD) {
                let home = self.home(E::hash(&later.key()));
                prefetch(&self.buckets, home);
                prefetch(&used, home);
            }
            let hash = E::hash(&self.entries[id].key());
            let mut at = self.home(hash);
            while used[at] == 8 {
                at = self.after(at);
            }
            self.buckets[at].0[usize::from(used[at])] = hash as u32 & !self.id_mask | id as Id;
            used[at] += 1;
        }
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn after(&self, bucket: usize) -> usize {
        if bucket + 1 == self.buckets.len() {
            0
        } else {
            bucket + 1
        }
    }

    /// The slots of a bucket that agree with the hash, and those that are free, a bit each.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, bucket: usize, hash: u64) -> (u64, u64) {
        let slots = u32x8::load_array_ref(simd, &self.buckets[bucket].0);
        let agree = (slots & !self.id_mask).simd_eq(hash as u32 & !self.id_mask);
        (agree.to_bitmask(), slots.simd_eq(0).to_bitmask())
    }

    /// Appends the id of each key to `ids`. There must be room for all of them to be new.
    #[inline(always)]
    pub fn intern<S: Simd>(&mut self, simd: S, keys: &[E::Key], ids: &mut Vec<Id>) {
        let first = ids.len();
        ids.resize(first + keys.len(), 0);
        self.intern_into(simd, keys, &mut ids[first..]);
    }

    /// The id of each key. There must be room for all of them to be new.
    pub fn intern_few<S: Simd, const N: usize>(&mut self, simd: S, keys: &[E::Key; N]) -> [Id; N] {
        let mut ids = [0; N];
        self.intern_into(simd, keys, &mut ids);
        ids
    }

    #[inline(never)]
    fn intern_into<S: Simd>(&mut self, simd: S, keys: &[E::Key], ids: &mut [Id]) {
        simd.vectorize(
            #[inline(always)]
            || {
                for (keys, ids) in keys.chunks(FLIGHT).zip(ids.chunks_mut(FLIGHT)) {
                    self.intern_together(simd, keys, ids);
                }
            },
        );
    }

    /// Each pass asks for the memory that the next one reads, and none branches on what it finds.
    #[inline(always)]
    fn intern_together<S: Simd>(&mut self, simd: S, keys: &[E::Key], ids: &mut [Id]) {
        let mut hashes = [0; FLIGHT];
        for (hash, key) in hashes.iter_mut().zip(keys) {
            *hash = E::hash(key);
            prefetch(&self.buckets, self.home(*hash));
        }
        for (id, &hash) in ids.iter_mut().zip(&hashes) {
            let home = self.home(hash);
            let (agree, _) = self.search(simd, home, hash);
            let likely = self.buckets[home].0[agree.trailing_zeros() as usize % 8] & self.id_mask;
            *id = std::hint::select_unpredictable(agree != 0, likely, 0);
            prefetch_whole(&self.entries, *id as usize);
        }
        // A bit each, not a list: a store whose address hangs on a miss would hold up the next loads.
        let mut unknown = 0;
        for (at, (&id, key)) in ids.iter().zip(keys).enumerate() {
            unknown |= u64::from(self.entries[id as usize].key() != *key) << at;
        }
        for at in ones(unknown).map(|at| at as usize) {
            ids[at] = self.find_or_add(simd, keys[at], hashes[at]);
        }
    }

    #[inline(always)]
    fn find_or_add<S: Simd>(&mut self, simd: S, key: E::Key, hash: u64) -> Id {
        let mut bucket = self.home(hash);
        loop {
            let (mut agree, free) = self.search(simd, bucket, hash);
            while agree != 0 {
                let id = self.buckets[bucket].0[agree.trailing_zeros() as usize % 8] & self.id_mask;
                if self.entries[id as usize].key() == key {
                    return id;
                }
                agree &= agree - 1;
            }
            if free != 0 {
                if key == E::zeroed().key() {
                    return 0;
                }
                let id = self.len() as Id;
                self.entries.push(E::new(key));
                self.buckets[bucket].0[free.trailing_zeros() as usize % 8] =
                    hash as u32 & !self.id_mask | id;
                return id;
            }
            bucket = self.after(bucket);
        }
    }
}
