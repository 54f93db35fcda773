//! A set of squares with dense ids, laid out to hide cache misses.
//!
//! Entries sit in an arena in the order they were made. A bucket holds six ids and a byte of
//! each one's hash, and word arithmetic searches it. So a new square costs one miss and
//! a known one two; and look-ups come in batches, whose misses overlap.

use bytemuck::{Pod, Zeroable};

use crate::{
    pattern::ones,
    sys::{AllocError, HugeVec, prefetch, prefetch_whole},
};

/// An index into one table. 0 is the empty square, which needs no slot.
pub(super) type Id = u32;

const MAX_CAPACITY: usize = 1 << 30;

/// With this many to a bucket when the table is full, few buckets overflow into the next.
const ENTRIES_A_BUCKET: usize = 4;

/// The look-ups that are in flight together.
const GROUP: usize = u64::BITS as usize;

/// A square and whatever is remembered about it. All zeros is the entry of the empty square.
pub(super) trait Entry: Pod {
    type Key: Copy + Eq;

    fn new(key: Self::Key) -> Self;

    fn key(&self) -> Self::Key;

    fn hash(key: &Self::Key) -> u64;
}

/// Mixes two words into one, by a wide multiplication.
#[inline(always)]
pub(super) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x9e37_79b9_7f4a_7c15);
    (product >> 64) as u64 ^ product as u64
}

/// The hash of two words of ids. Ids are small and alike, so one mix is not enough.
#[inline(always)]
pub(super) fn hash_of_ids(a: u64, b: u64) -> u64 {
    mix(a, b).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Bucket {
    /// A byte for each id: its [`tag`], or 0 if the slot is free. Slots fill in order.
    tags: u64,
    ids: [Id; SLOTS],
}

const SLOTS: usize = 6;
/// The lowest and the highest bit of each slot's byte.
const LOW_BITS: u64 = 0x0101_0101_0101;
const HIGH_BITS: u64 = LOW_BITS << 7;

#[inline(always)]
fn tag(hash: u64) -> u64 {
    (hash >> 24 & 0xff).max(1)
}

/// The high bit of the first byte that equals `tag`, and of all later ones that do or nearly do.
#[inline(always)]
fn matches(tags: u64, tag: u64) -> u64 {
    let differences = tags ^ (tag * LOW_BITS);
    differences.wrapping_sub(LOW_BITS) & !differences & HIGH_BITS
}

#[inline(always)]
fn first_slot(matches: u64) -> usize {
    (matches | 1 << (8 * SLOTS - 1)).trailing_zeros() as usize / 8
}

pub(super) struct Table<E> {
    pub entries: HugeVec<E>,
    buckets: HugeVec<Bucket>,
    look_ups: u64,
    added: u64,
    capacity: usize,
}

impl<E: Entry> Table<E> {
    pub fn new() -> Result<Self, AllocError> {
        let mut table = Self {
            entries: HugeVec::zeroed(1)?,
            buckets: HugeVec::new(),
            look_ups: 0,
            added: 0,
            capacity: 0,
        };
        table.resize(16)?;
        Ok(table)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The work done since this was last asked, in units of about a nanosecond.
    #[inline(always)]
    pub fn take_work(&mut self) -> u64 {
        const LOOK_UP: u64 = 6;
        const NEW_ENTRY: u64 = 20;
        LOOK_UP * std::mem::take(&mut self.look_ups) + NEW_ENTRY * std::mem::take(&mut self.added)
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
        self.index_entries();
        Ok(())
    }

    fn index_entries(&mut self) {
        const AHEAD: usize = 16;
        for id in 1..self.len() {
            if let Some(later) = self.entries.get(id + AHEAD) {
                prefetch(&self.buckets, self.home(E::hash(&later.key())));
            }
            let hash = E::hash(&self.entries[id].key());
            let mut at = self.home(hash);
            while !self.buckets[at].add(hash, id as Id) {
                at = self.after(at);
            }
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

    /// Appends the id of each key to `ids`. There must be room for all of them to be new.
    #[inline(always)]
    pub fn intern(&mut self, keys: &[E::Key], ids: &mut Vec<Id>) {
        let first = ids.len();
        ids.resize(first + keys.len(), 0);
        self.intern_into(keys, &mut ids[first..]);
    }

    /// The id of each key. There must be room for all of them to be new.
    pub fn intern_few<const N: usize>(&mut self, keys: &[E::Key; N]) -> [Id; N] {
        let mut ids = [0; N];
        self.intern_into(keys, &mut ids);
        ids
    }

    #[inline(never)]
    fn intern_into(&mut self, keys: &[E::Key], ids: &mut [Id]) {
        self.look_ups += keys.len() as u64;
        for (keys, ids) in keys.chunks(GROUP).zip(ids.chunks_mut(GROUP)) {
            self.intern_together(keys, ids);
        }
    }

    /// Each pass asks for the memory that the next one reads, and none branches on what it finds.
    #[inline(always)]
    fn intern_together(&mut self, keys: &[E::Key], ids: &mut [Id]) {
        let mut hashes = [0; GROUP];
        for (hash, key) in hashes.iter_mut().zip(keys) {
            *hash = E::hash(key);
            prefetch(&self.buckets, self.home(*hash));
        }
        for (id, &hash) in ids.iter_mut().zip(&hashes) {
            let bucket = &self.buckets[self.home(hash)];
            let agree = matches(bucket.tags, tag(hash));
            let likely = bucket.ids[first_slot(agree)];
            *id = std::hint::select_unpredictable(agree != 0, likely, 0);
            prefetch_whole(&self.entries, *id as usize);
        }
        // A bit each, not a list: a store whose address hangs on a miss would hold up the next loads.
        let mut unknown = 0;
        for (at, (&id, key)) in ids.iter().zip(keys).enumerate() {
            unknown |= u64::from(self.entries[id as usize].key() != *key) << at;
        }
        for at in ones(unknown).map(|at| at as usize) {
            ids[at] = self.find_or_add(keys[at], hashes[at]);
        }
    }

    #[inline(always)]
    fn find_or_add(&mut self, key: E::Key, hash: u64) -> Id {
        if key == E::zeroed().key() {
            return 0;
        }
        let (mut at, new) = (self.home(hash), self.len() as Id);
        loop {
            let bucket = &mut self.buckets[at];
            for bit in ones(matches(bucket.tags, tag(hash))) {
                let id = bucket.ids[bit as usize / 8];
                if self.entries[id as usize].key() == key {
                    return id;
                }
            }
            if bucket.add(hash, new) {
                self.entries.push(E::new(key));
                self.added += 1;
                return new;
            }
            at = self.after(at);
        }
    }
}

impl Bucket {
    /// False if it is full.
    #[inline(always)]
    fn add(&mut self, hash: u64, id: Id) -> bool {
        let free = matches(self.tags, 0);
        if free != 0 {
            let slot = first_slot(free);
            self.tags |= tag(hash) << (8 * slot);
            self.ids[slot] = id;
        }
        free != 0
    }
}
