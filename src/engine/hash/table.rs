//! A set of squares with dense ids, which threads search and add to at once, without a lock.
//!
//! Entries sit in an arena, and each thread fills a run of it that it has taken for itself. A bucket
//! is one cache line: twelve ids, and a byte of each one's hash. To add an entry, a thread wins the
//! bucket's next byte by compare-and-swap, writes the entry, and publishes its id. Slots fill in
//! order and are never freed, so two threads with one key meet at one slot, and agree on its id.
//!
//! A look-up is three calls, [`hash`](Table::hash), [`guess`](Table::guess) and
//! [`resolve`](Table::resolve). Each asks for the memory that the next one reads, so a caller that
//! interleaves many look-ups seldom waits for a miss. Growing and shrinking take `&mut self`.

use std::{hint::select_unpredictable, ops::Range};

use super::sync::{
    AllocError, AtomicU32, AtomicU64, HugeVec,
    Ordering::{Acquire, Relaxed, Release},
    Zeroable, prefetch, prefetch_for_writing, prefetch_whole, yield_now,
};

/// An index into one table. 0 is the empty square, which needs no slot.
pub(super) type Id = u32;

/// Callers may give other meanings to the numbers from here up.
pub(super) const END_OF_IDS: Id = 1 << 31;

const SLOTS: usize = 12;

/// With this many to a bucket when the table is full, few buckets overflow into the next.
const ENTRIES_A_BUCKET: usize = 8;

/// The most ids that a thread takes at once.
const LONGEST_RUN: usize = 128;

/// A square and whatever is remembered about it. All zeros is the entry of the empty square.
pub(super) trait Entry: Zeroable + Sync {
    type Key: Copy + Eq + Default;

    /// Makes this the entry of a square about which nothing is known yet.
    fn set_key(&self, key: Self::Key);

    fn key(&self) -> Self::Key;

    #[inline(always)]
    fn has_key(&self, key: &Self::Key) -> bool {
        self.key() == *key
    }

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

#[derive(Zeroable)]
#[repr(C, align(64))]
struct Bucket {
    /// Six bytes of each word: a slot's [`tag`], or 0 if the slot is free.
    tags: [AtomicU64; 2],
    /// 0 until the entry has been written.
    ids: [AtomicU32; SLOTS],
}

/// The lowest and the highest bit of each slot's byte.
const LOW_BITS: u64 = 0x0101_0101_0101;
const HIGH_BITS: u64 = LOW_BITS << 7;

#[inline(always)]
fn tag(hash: u64) -> u64 {
    (hash >> 24 & 0xff).max(1)
}

/// Slot i is byte i / 2 of word i % 2, so that one word can hold a bit for each, in order.
#[derive(Clone, Copy)]
struct Tags([u64; 2]);

impl Tags {
    /// Bit 4i + 3 for each slot i that has this tag. Later slots may be false matches.
    #[inline(always)]
    fn matches(self, tag: u64) -> u64 {
        let in_word = |word: u64| {
            let differences = word ^ (tag * LOW_BITS);
            differences.wrapping_sub(LOW_BITS) & !differences & HIGH_BITS
        };
        in_word(self.0[0]) >> 4 | in_word(self.0[1])
    }

    #[inline(always)]
    fn is_full(self) -> bool {
        self.0[1] >> 40 != 0
    }
}

/// The slot of the first match, or else the last slot.
#[inline(always)]
fn first_slot(matches: u64) -> usize {
    (matches | 1 << (4 * SLOTS - 1)).trailing_zeros() as usize / 4
}

impl Bucket {
    #[inline(always)]
    fn tags(&self) -> Tags {
        Tags([self.tags[0].load(Relaxed), self.tags[1].load(Relaxed)])
    }

    /// Takes the first slot that was free in `seen`, unless another thread has been quicker.
    #[inline(always)]
    fn take_slot(&self, seen: Tags, tag: u64, is_shared: bool) -> Option<&AtomicU32> {
        let slot = first_slot(seen.matches(0));
        let (word, old) = (
            &self.tags[slot % 2],
            select_unpredictable(slot % 2 == 1, seen.0[1], seen.0[0]),
        );
        let new = old | tag << (slot / 2 * 8);
        if is_shared {
            word.compare_exchange(old, new, Relaxed, Relaxed).ok()?;
        } else {
            word.store(new, Relaxed);
        }
        Some(&self.ids[slot])
    }

    /// The id in a slot that has a tag. Its thread is a few instructions from publishing it.
    #[inline(always)]
    fn published_id(&self, slot: usize) -> Id {
        loop {
            match self.ids[slot].load(Acquire) {
                0 => yield_now(),
                id => return id,
            }
        }
    }
}

/// One thread's way of adding entries.
#[derive(Default)]
pub(super) struct Inserter {
    /// Whether another thread may be adding entries too.
    pub is_shared: bool,
    /// How many entries it has added.
    pub added: u64,
}

/// On a cache line of its own, so that writing it does not slow those who read its neighbours.
#[repr(align(64))]
struct Counter(AtomicU32);

pub(super) struct Table<E> {
    /// Those that are not in use have the empty key.
    entries: HugeVec<E>,
    buckets: HugeVec<Bucket>,
    capacity: usize,
    /// The ids that threads have taken.
    taken: Counter,
}

impl<E: Entry> Table<E> {
    pub fn new() -> Result<Self, AllocError> {
        let mut table = Self {
            entries: HugeVec::new(),
            buckets: HugeVec::new(),
            capacity: 0,
            taken: Counter(AtomicU32::new(1)),
        };
        table.resize(2 * ENTRIES_A_BUCKET)?;
        Ok(table)
    }

    /// Every id is below this.
    pub fn len(&self) -> usize {
        self.taken.0.load(Relaxed) as usize
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn bytes(&self) -> usize {
        self.entries.bytes() + self.buckets.bytes()
    }

    pub fn bytes_for(capacity: usize) -> usize {
        HugeVec::<E>::bytes_for(capacity).saturating_add(HugeVec::<Bucket>::bytes_for(
            capacity.div_ceil(ENTRIES_A_BUCKET),
        ))
    }

    #[inline(always)]
    pub fn entry(&self, id: Id) -> &E {
        &self.entries[id as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, id: Id) {
        prefetch_whole(&self.entries, id as usize);
    }

    /// Forgets the entries from `len` on. The table must then be [resized](Self::resize).
    pub fn truncate(&mut self, len: usize) {
        self.entries.truncate(len);
        self.taken.0.store(len as Id, Relaxed);
    }

    /// Makes room for at least `capacity` entries in all, and empties the buckets: every id must
    /// then be [indexed](Self::index). If the memory is refused, the entries can still be read, but
    /// the capacity is 0, and nothing may be looked up.
    pub fn resize(&mut self, capacity: usize) -> Result<(), AllocError> {
        // The old buckets go first, so that the two never take memory together.
        (self.buckets, self.capacity) = (HugeVec::new(), 0);
        if capacity > END_OF_IDS as usize {
            return Err(AllocError);
        }
        self.entries.resize_zeroed(capacity.max(self.len()))?;
        self.buckets
            .resize_zeroed(capacity.div_ceil(ENTRIES_A_BUCKET))?;
        self.capacity = (self.entries.len())
            .min(self.buckets.len() * ENTRIES_A_BUCKET)
            .min(END_OF_IDS as usize);
        Ok(())
    }

    /// Gives each of these entries a slot. Threads may index different ranges at once.
    pub fn index(&self, ids: Range<usize>, is_shared: bool) {
        const AHEAD: usize = 32;
        let mut hashes = [None; AHEAD];
        for id in ids.start..ids.end + AHEAD {
            if let Some(hash) = hashes[id % AHEAD].take() {
                self.free_slot(hash, is_shared)
                    .store((id - AHEAD) as Id, Relaxed);
            }
            if id < ids.end && !self.entries[id].has_key(&E::Key::default()) {
                let hash = E::hash(&self.entries[id].key());
                prefetch_for_writing(&self.buckets[self.home(hash)]);
                hashes[id % AHEAD] = Some(hash);
            }
        }
    }

    #[inline(always)]
    fn free_slot(&self, hash: u64, is_shared: bool) -> &AtomicU32 {
        let mut at = self.home(hash);
        loop {
            let (bucket, tags) = (&self.buckets[at], self.buckets[at].tags());
            if tags.is_full() {
                at = self.after(at);
            } else if let Some(slot) = bucket.take_slot(tags, tag(hash), is_shared) {
                return slot;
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

    /// The first part of a look-up.
    #[inline(always)]
    pub fn hash(&self, key: &E::Key) -> u64 {
        let hash = E::hash(key);
        prefetch(&self.buckets, self.home(hash));
        hash
    }

    /// The second part: the likely id, or 0. It does not branch on what it finds.
    #[inline(always)]
    pub fn guess(&self, hash: u64, is_shared: bool) -> Id {
        let bucket = &self.buckets[self.home(hash)];
        let matches = bucket.tags().matches(tag(hash));
        let id = select_unpredictable(
            matches != 0,
            bucket.ids[first_slot(matches)].load(Acquire),
            0,
        );
        self.prefetch(id);
        if is_shared {
            // A compare-and-swap would wait for other cores to give the line up.
            let is_new = (id == 0) & (hash != E::hash(&E::Key::default()));
            let line: *const Bucket =
                select_unpredictable(is_new, bucket, (&raw const is_new).cast());
            prefetch_for_writing(line);
        }
        id
    }

    /// The last part: the key's id, which is one of the thread's `spare` ones if the key is new.
    /// `None` if the table is full.
    #[inline(always)]
    pub fn resolve(
        &self,
        key: &E::Key,
        hash: u64,
        guess: Id,
        spare: &mut Range<Id>,
        inserter: &mut Inserter,
    ) -> Option<Id> {
        if self.entry(guess).has_key(key) {
            Some(guess)
        } else {
            self.find_or_add(key, hash, spare, inserter)
        }
    }

    #[inline(never)]
    fn find_or_add(
        &self,
        key: &E::Key,
        hash: u64,
        spare: &mut Range<Id>,
        inserter: &mut Inserter,
    ) -> Option<Id> {
        if *key == E::Key::default() {
            return Some(0);
        }
        let (mut at, tag) = (self.home(hash), tag(hash));
        loop {
            let (bucket, tags) = (&self.buckets[at], self.buckets[at].tags());
            // The two words are read at different times, so only slots before a free one count.
            let free = tags.matches(0);
            let mut matches = tags.matches(tag) & (free & free.wrapping_neg()).wrapping_sub(1);
            while matches != 0 {
                let id = bucket.published_id(first_slot(matches));
                if self.entry(id).has_key(key) {
                    return Some(id);
                }
                matches &= matches - 1;
            }
            if free == 0 {
                at = self.after(at);
                continue;
            }
            if spare.start == spare.end {
                *spare = self.take_ids()?;
            }
            if let Some(slot) = bucket.take_slot(tags, tag, inserter.is_shared) {
                let id = spare.start;
                self.entry(id).set_key(*key);
                slot.store(id, Release);
                prefetch(&self.entries, id as usize + 8);
                spare.start += 1;
                inserter.added += 1;
                return Some(id);
            }
        }
    }

    #[cold]
    fn take_ids(&self) -> Option<Range<Id>> {
        let length = (self.capacity / 64).clamp(1, LONGEST_RUN);
        let end = |start: Id| (start as usize + length).min(self.capacity) as Id;
        let take = |start| (end(start) > start).then(|| end(start));
        let start = self.taken.0.fetch_update(Relaxed, Relaxed, take).ok()?;
        Some(start..end(start))
    }

    /// The id of each key. There must be room for all of them to be new.
    pub fn intern(&mut self, keys: &[E::Key]) -> Vec<Id> {
        /// How many look-ups apart the three parts of one are.
        const LAG: usize = 24;
        let (mut spare, mut inserter) =
            (self.len() as Id..self.capacity as Id, Inserter::default());
        let (mut hashes, mut ids) = ([0; 64], vec![0; keys.len()]);
        let lag = LAG.min(keys.len());
        for at in 0..keys.len() + 2 * lag {
            if let Some(key) = keys.get(at) {
                hashes[at % 64] = self.hash(key);
            }
            let at = at.wrapping_sub(lag);
            if let Some(id) = ids.get_mut(at) {
                *id = self.guess(hashes[at % 64], false);
            }
            let at = at.wrapping_sub(lag);
            if let Some(id) = ids.get_mut(at) {
                let found =
                    self.resolve(&keys[at], hashes[at % 64], *id, &mut spare, &mut inserter);
                *id = found.expect("there is room");
            }
        }
        self.taken.0.store(spare.start, Relaxed);
        ids
    }
}
