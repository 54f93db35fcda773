//! A set of squares with dense ids, which threads search and add to at once, without a lock.
//!
//! Entries sit in an arena, and each thread fills a run of it that it has taken for itself. A bucket
//! is one cache line: twelve ids, and a byte of each one's hash. To add an entry, a thread wins the
//! bucket's next byte by compare-and-swap, writes the entry, and publishes its id. Slots fill in
//! order and are never freed, so two threads with one key meet at one slot, and agree on its id.
//!
//! A look-up is [`probe`](View::probe), [`guess`](View::guess) and, if the guess proves wrong,
//! [`find_or_add`](View::find_or_add). Each asks for the memory that the next one reads, so a caller
//! that interleaves many look-ups seldom waits for a miss. Growing and shrinking take `&mut self`.

use std::{hint::select_unpredictable, ops::Range};

use super::sync::{
    AllocError, AtomicU32, HugeVec,
    Ordering::{Acquire, Relaxed, Release},
    Zeroable, prefetch, prefetch_for_writing, prefetch_whole, yield_now,
};
use super::words::Words;

/// An index into one table. 0 is the empty square, which needs no slot.
pub(crate) type Id = u32;

/// Callers may give other meanings to the numbers from here up.
pub(crate) const END_OF_IDS: Id = 1 << 31;

/// With this many to a bucket when the table is full, few buckets overflow into the next.
const ENTRIES_A_BUCKET: usize = 8;

/// The most ids that a thread takes at once.
const LONGEST_RUN: usize = 128;

/// A square and whatever is remembered about it. All zeros is the entry of the empty square.
pub(crate) trait Entry: Zeroable + Sync {
    /// The default is the empty square.
    type Key: Copy + Eq + Default;

    /// Makes this the entry of a square about which nothing is known yet.
    fn set_key(&self, key: Self::Key);

    fn key(&self) -> Self::Key;

    #[inline(always)]
    fn has_key(&self, key: &Self::Key) -> bool {
        self.key() == *key
    }

    /// Only the high bits need be good. It is best 0 for the empty square.
    fn hash(key: &Self::Key) -> u64;
}

/// The hash of two words of ids: each id times a random odd number, summed.
#[inline(always)]
pub(crate) fn hash_of_ids(a: u64, b: u64) -> u64 {
    (a.wrapping_mul(0xd6e8_feb8_6659_fd93)).wrapping_add(b.wrapping_mul(0xa076_1d64_78bd_642f))
}

/// Slot i, from 4 to 15, has its id in word i and its tag in byte i. A free slot's tag is 0, and an
/// id is 0 until its entry has been written. Word 0 is always 0.
#[derive(Zeroable)]
#[repr(align(64))]
struct Bucket([AtomicU32; 16]);

/// A bit for each slot.
const SLOTS: u16 = 0xfff0;

impl Bucket {
    #[inline(always)]
    fn tags(&self) -> Words {
        Words::load(self.0.first_chunk().expect("16 is more than 4"))
    }

    /// The id in the first of these slots, or 0 if there are none.
    #[inline(always)]
    fn first(&self, slots: u16) -> &AtomicU32 {
        &self.0[slots.trailing_zeros() as usize % 16]
    }

    /// Takes the first of the slots that were `free`, unless another thread has been quicker.
    #[inline(always)]
    fn take(&self, free: u16, probe: Probe, is_shared: bool) -> bool {
        let slot = free.trailing_zeros() as usize % 16;
        let (word, byte) = (&self.0[slot / 4], 0xff << (slot % 4 * 8));
        let old = word.load(Relaxed) & !byte;
        let new = old | probe.tag & byte;
        if is_shared {
            return word.compare_exchange(old, new, Relaxed, Relaxed).is_ok();
        }
        word.store(new, Relaxed);
        true
    }

    /// The id in the first of these slots, which has a tag: its thread is about to publish it.
    #[inline(always)]
    fn published_id(&self, slots: u16) -> Id {
        loop {
            match self.first(slots).load(Acquire) {
                0 => yield_now(),
                id => return id,
            }
        }
    }
}

/// Where a key belongs, until the table is resized.
#[derive(Clone, Copy, Default)]
pub(crate) struct Probe {
    bucket: u32,
    /// The key's tag, which is never 0, in each of four bytes.
    tag: u32,
}

/// One thread's way of adding entries to one table.
#[derive(Clone, Default)]
pub(crate) struct Inserter {
    /// The ids that it has taken and not yet used.
    spare: Range<Id>,
}

/// On a cache line of its own, so that writing it does not slow those who read its neighbours.
#[repr(align(64))]
struct Counter(AtomicU32);

pub(crate) struct Table<E> {
    /// Entries that are not in use have the empty square's key.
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
    pub fn view(&self) -> View<'_, E> {
        View {
            entries: &self.entries,
            buckets: &self.buckets,
            table: self,
        }
    }

    /// Forgets the entries from `len` on. The table must then be [resized](Self::resize), and
    /// every [`Inserter`] replaced.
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
        const AHEAD: usize = 64;
        let (view, mut probes) = (self.view(), [Probe::default(); AHEAD]);
        for id in ids.start..ids.end + AHEAD {
            let mut probe = std::mem::take(&mut probes[id % AHEAD]);
            while probe.tag != 0 {
                let bucket = &view.buckets[probe.bucket as usize];
                let free = bucket.tags().bytes_equal_to(0) & SLOTS;
                if free == 0 {
                    probe = view.next(probe);
                } else if bucket.take(free, probe, is_shared) {
                    bucket.first(free).store((id - AHEAD) as Id, Relaxed);
                    break;
                }
            }
            if id < ids.end && !view.entries[id].has_key(&E::Key::default()) {
                let probe = view.home(&view.entries[id].key());
                prefetch_for_writing(&view.buckets[probe.bucket as usize]);
                probes[id % AHEAD] = probe;
            }
        }
    }

    #[inline(always)]
    fn find_or_add(
        &self,
        key: &E::Key,
        mut probe: Probe,
        inserter: &mut Inserter,
        is_shared: bool,
    ) -> Option<Id> {
        if *key == E::Key::default() {
            return Some(0);
        }
        loop {
            let bucket = &self.buckets[probe.bucket as usize];
            let tags = bucket.tags();
            let (mut matches, free) = (
                tags.bytes_equal_to(probe.tag),
                tags.bytes_equal_to(0) & SLOTS,
            );
            while matches != 0 {
                let id = bucket.published_id(matches);
                if self.entry(id).has_key(key) {
                    return Some(id);
                }
                matches &= matches - 1;
            }
            if free == 0 {
                probe = self.view().next(probe);
                continue;
            }
            if inserter.spare.start == inserter.spare.end {
                inserter.spare = self.take_ids()?;
            }
            if bucket.take(free, probe, is_shared) {
                let id = inserter.spare.start;
                inserter.spare.start += 1;
                prefetch(&self.entries, id as usize + 8);
                self.entry(id).set_key(*key);
                bucket.first(free).store(id, Release);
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
        /// The look-ups that are in flight together.
        const GROUP: usize = 64;
        let mut inserter = Inserter {
            spare: self.len() as Id..self.capacity as Id,
        };
        let (view, mut ids) = (self.view(), Vec::with_capacity(keys.len()));
        let mut probes = [Probe::default(); GROUP];
        for keys in keys.chunks(GROUP) {
            probes
                .iter_mut()
                .zip(keys)
                .for_each(|(probe, key)| *probe = view.probe(key));
            let first = ids.len();
            ids.extend(
                probes[..keys.len()]
                    .iter()
                    .map(|&probe| view.guess(probe, false)),
            );
            for ((id, key), &probe) in ids[first..].iter_mut().zip(keys).zip(&probes) {
                if !view.entry(*id).has_key(key) {
                    *id = view
                        .find_or_add(key, probe, &mut inserter, false)
                        .expect("there is room");
                }
            }
        }
        self.taken.0.store(inserter.spare.start, Relaxed);
        ids
    }
}

/// A table's slices, which stay in registers where the table's own fields would be read again after
/// every atomic operation.
pub(crate) struct View<'a, E> {
    entries: &'a [E],
    buckets: &'a [Bucket],
    table: &'a Table<E>,
}

impl<'a, E: Entry> View<'a, E> {
    #[inline(always)]
    pub fn entry(&self, id: Id) -> &'a E {
        &self.entries[id as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, id: Id) {
        prefetch_whole(self.entries, id as usize);
    }

    /// The hash, as a fraction, times the buckets: the whole part picks one, and the rest is the tag.
    #[inline(always)]
    fn home(&self, key: &E::Key) -> Probe {
        let product = u128::from(E::hash(key)) * self.buckets.len() as u128;
        Probe {
            bucket: (product >> 64) as u32,
            tag: u32::from((product >> 56) as u8).max(1) * 0x0101_0101,
        }
    }

    #[inline(always)]
    fn next(&self, probe: Probe) -> Probe {
        let is_last = probe.bucket as usize + 1 == self.buckets.len();
        Probe {
            bucket: if is_last { 0 } else { probe.bucket + 1 },
            ..probe
        }
    }

    /// The first part of a look-up.
    #[inline(always)]
    pub fn probe(&self, key: &E::Key) -> Probe {
        let probe = self.home(key);
        prefetch(self.buckets, probe.bucket as usize);
        probe
    }

    /// The second part: the likely id, or 0. It does not branch on what it finds.
    #[inline(always)]
    pub fn guess(&self, probe: Probe, is_shared: bool) -> Id {
        let bucket = &self.buckets[probe.bucket as usize];
        let id = bucket
            .first(bucket.tags().bytes_equal_to(probe.tag))
            .load(Acquire);
        self.prefetch(id);
        if is_shared {
            // A compare-and-swap would wait for other cores to give the line up. The empty key's
            // bucket is left alone, since they all read it.
            let is_new = (id == 0) & (probe.bucket != 0);
            let line: *const Bucket =
                select_unpredictable(is_new, bucket, (&raw const is_new).cast());
            prefetch_for_writing(line);
        }
        id
    }

    /// The last part, if the guess's entry has another key. `None` if the key is new and the table is
    /// full. `is_shared` says whether another thread may be adding entries too.
    #[inline(always)]
    pub fn find_or_add(
        &self,
        key: &E::Key,
        probe: Probe,
        inserter: &mut Inserter,
        is_shared: bool,
    ) -> Option<Id> {
        self.table.find_or_add(key, probe, inserter, is_shared)
    }
}
