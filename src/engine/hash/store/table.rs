//! A set of squares with dense ids, which threads search and add to at once, without a lock.
//!
//! Entries sit in an arena, and each thread fills a run of it that it has taken for itself. A bucket
//! is one cache line: twelve ids, and a byte of each one's hash. To add an entry, a thread wins the
//! bucket's next byte by compare-and-swap, writes the entry, and publishes its id. Slots fill in
//! order and are never freed, so two threads with one key meet at one slot, and agree on its id.
//!
//! Look-ups are made many at a time, so that their cache misses overlap. Growing and shrinking take
//! `&mut self`.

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
pub(crate) const END_OF_IDS: Id = 1 << 30;

/// With this many to a bucket when the table is full, few buckets overflow into the next.
const ENTRIES_A_BUCKET: usize = 8;

/// The most ids that a thread takes at once.
const LONGEST_RUN: usize = 128;

/// The look-ups that are in flight together: a bit each in a word.
const GROUP: usize = u64::BITS as usize;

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
struct Probe {
    bucket: u32,
    /// The key's tag, which is never 0, in each of four bytes.
    tag: u32,
}

/// The ids of one table that a thread has taken and not yet used.
pub(crate) type Spare = Range<Id>;

/// What one thread needs for its look-ups in any table.
pub(crate) struct Seeker {
    /// Whether another thread may be adding entries too.
    pub is_shared: bool,
    /// How many look-ups have found nothing at first: a little more than the new entries.
    pub misses: u64,
    probes: [Probe; GROUP],
}

impl Seeker {
    pub fn new(is_shared: bool) -> Self {
        Self {
            is_shared,
            misses: 0,
            probes: [Probe::default(); GROUP],
        }
    }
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
    /// The entries that the last collection kept, and about how many are added from one to the next.
    kept: usize,
    turnover: usize,
}

/// A table's size, whatever its entries are.
pub(crate) trait Resizable: Sync {
    /// Every id is below this.
    fn len(&self) -> usize;

    fn capacity(&self) -> usize;

    /// About how many entries are added from one collection to the next.
    fn turnover(&self) -> usize;

    fn bytes(&self) -> usize;

    fn bytes_with(&self, capacity: usize) -> usize;

    /// The bytes of an entry and its slot.
    fn bytes_an_entry(&self) -> usize;

    /// From now on it takes no more memory than its capacity needs.
    fn make_exact(&mut self);

    /// Makes room for at least `capacity` entries in all, and empties the buckets: every id must
    /// then be [indexed](Self::index). If the memory is refused, the entries can still be read, but
    /// the capacity is 0, and nothing may be looked up.
    fn resize(&mut self, capacity: usize) -> Result<(), AllocError>;

    /// Gives each of these entries a slot. Threads may index different ranges at once.
    fn index(&self, ids: Range<usize>, is_shared: bool);
}

impl<E: Entry> Resizable for Table<E> {
    fn len(&self) -> usize {
        self.taken.0.load(Relaxed) as usize
    }

    fn capacity(&self) -> usize {
        self.capacity
    }

    fn turnover(&self) -> usize {
        self.turnover
    }

    fn bytes(&self) -> usize {
        self.entries.bytes() + self.buckets.bytes()
    }

    fn bytes_with(&self, capacity: usize) -> usize {
        let buckets = self.buckets.bytes_with(capacity.div_ceil(ENTRIES_A_BUCKET));
        self.entries.bytes_with(capacity).saturating_add(buckets)
    }

    fn bytes_an_entry(&self) -> usize {
        size_of::<E>() + size_of::<Bucket>() / ENTRIES_A_BUCKET
    }

    fn make_exact(&mut self) {
        (self.entries.is_exact, self.buckets.is_exact) = (true, true);
    }

    fn resize(&mut self, capacity: usize) -> Result<(), AllocError> {
        self.capacity = 0;
        self.buckets.truncate(0);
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

    fn index(&self, ids: Range<usize>, is_shared: bool) {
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
}

impl<E: Entry> Table<E> {
    pub fn new() -> Result<Self, AllocError> {
        let mut table = Self {
            entries: HugeVec::new(),
            buckets: HugeVec::new(),
            capacity: 0,
            taken: Counter(AtomicU32::new(1)),
            kept: 0,
            turnover: 0,
        };
        table.resize(2 * ENTRIES_A_BUCKET)?;
        Ok(table)
    }

    #[inline(always)]
    pub fn entry(&self, id: Id) -> &E {
        &self.entries[id as usize]
    }

    #[inline(always)]
    pub fn entries(&self) -> &[E] {
        &self.entries
    }

    #[inline(always)]
    fn view(&self) -> View<'_, E> {
        View {
            entries: &self.entries,
            buckets: &self.buckets,
        }
    }

    /// The ids from here on are so new that the squares around them are still asking for them.
    pub fn first_new_id(&self) -> Id {
        self.kept.max(self.len() - self.len() / 64) as Id
    }

    /// Forgets the entries from `len` on. The table must then be [resized](Resizable::resize), and
    /// every [`Spare`] dropped.
    pub fn truncate(&mut self, len: usize) {
        self.turnover = self.turnover / 2 + (self.len() - self.kept);
        self.kept = len;
        self.entries.truncate(len);
        self.taken.0.store(len as Id, Relaxed);
    }

    /// Fills `ids` with the id of each key. `None` if a key is new and the table is full.
    ///
    /// Each pass asks for the memory that the next one reads, and only the last, which adds the new
    /// keys, branches on what it finds.
    #[inline(never)]
    pub fn find_or_add(
        &self,
        keys: &[E::Key],
        ids: &mut [Id],
        spare: &mut Spare,
        seeker: &mut Seeker,
    ) -> Option<()> {
        let (view, is_shared) = (self.view(), seeker.is_shared);
        for (keys, ids) in keys.chunks(GROUP).zip(ids.chunks_mut(GROUP)) {
            for (probe, key) in seeker.probes.iter_mut().zip(keys) {
                *probe = view.home(key);
                prefetch(view.buckets, probe.bucket as usize);
            }
            for (id, &probe) in ids.iter_mut().zip(&seeker.probes) {
                *id = view.guess(probe, is_shared);
            }
            let mut wrong = 0u64;
            for (at, (&id, key)) in ids.iter().zip(keys).enumerate() {
                wrong |= u64::from(!view.entries[id as usize].has_key(key)) << at;
            }
            while wrong != 0 {
                let at = wrong.trailing_zeros() as usize;
                ids[at] = self.search(&view, &keys[at], seeker.probes[at], spare, is_shared)?;
                seeker.misses += 1;
                wrong &= wrong - 1;
            }
        }
        Some(())
    }

    #[inline(always)]
    fn search(
        &self,
        view: &View<E>,
        key: &E::Key,
        mut probe: Probe,
        spare: &mut Spare,
        is_shared: bool,
    ) -> Option<Id> {
        if *key == E::Key::default() {
            return Some(0);
        }
        loop {
            let bucket = &view.buckets[probe.bucket as usize];
            let tags = bucket.tags();
            let (mut matches, free) = (
                tags.bytes_equal_to(probe.tag),
                tags.bytes_equal_to(0) & SLOTS,
            );
            while matches != 0 {
                let id = bucket.published_id(matches);
                if view.entries[id as usize].has_key(key) {
                    return Some(id);
                }
                matches &= matches - 1;
            }
            if free == 0 {
                probe = view.next(probe);
                continue;
            }
            if spare.start == spare.end {
                *spare = self.take_ids()?;
            }
            if bucket.take(free, probe, is_shared) {
                let id = spare.start;
                spare.start += 1;
                prefetch(view.entries, id as usize + 8);
                view.entries[id as usize].set_key(*key);
                bucket.first(free).store(id, Release);
                return Some(id);
            }
        }
    }

    #[cold]
    fn take_ids(&self) -> Option<Spare> {
        let length = (self.capacity / 64).clamp(1, LONGEST_RUN);
        let end = |start: Id| (start as usize + length).min(self.capacity) as Id;
        let take = |start| (end(start) > start).then(|| end(start));
        let start = self.taken.0.fetch_update(Relaxed, Relaxed, take).ok()?;
        Some(start..end(start))
    }

    /// The id of each key. There must be room for all of them to be new.
    pub fn intern(&mut self, keys: &[E::Key]) -> Vec<Id> {
        let (mut ids, mut spare) = (vec![0; keys.len()], self.len() as Id..self.capacity as Id);
        self.find_or_add(keys, &mut ids, &mut spare, &mut Seeker::new(false))
            .expect("there is room");
        self.taken.0.store(spare.start, Relaxed);
        ids
    }
}

/// A table's slices, which stay in registers where the table's own fields would be read again after
/// every atomic operation.
struct View<'a, E> {
    entries: &'a [E],
    buckets: &'a [Bucket],
}

impl<E: Entry> View<'_, E> {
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

    /// The likely id, or 0. It does not branch on what it finds.
    #[inline(always)]
    fn guess(&self, probe: Probe, is_shared: bool) -> Id {
        let bucket = &self.buckets[probe.bucket as usize];
        let id = bucket
            .first(bucket.tags().bytes_equal_to(probe.tag))
            .load(Acquire);
        prefetch_whole(self.entries, id as usize);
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
}
