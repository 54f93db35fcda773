//! Big arrays on huge pages, which grow without a copy and give their memory back when dropped.
//!
//! The engines read their arenas at random, and with small pages most reads would miss the TLB.

use std::{
    mem::{MaybeUninit, needs_drop},
    ops::{Deref, DerefMut},
};

use bytemuck::Zeroable;
use memmap2::MmapMut;

use super::memory::{Charge, unwatched};

const HUGE_PAGE: usize = 2 << 20;
const LARGEST_SMALL_PAGE: usize = 64 << 10;

/// Smaller arrays stay on the heap, so that a tiny run starts at once.
const SMALLEST_MAPPING: usize = HUGE_PAGE / 4;

/// The process is at its memory limit, or the system refused the memory.
#[derive(Debug)]
pub(crate) struct AllocError;

/// A vector whose capacity changes only on request.
pub(crate) struct HugeVec<T> {
    /// The start of `storage`, kept here so that indexing needs no branch.
    start: *mut T,
    len: usize,
    capacity: usize,
    storage: Storage<T>,
    /// The bytes of the mapping, if there is one.
    charge: Charge,
    /// Whether to ask for huge pages, of which the last counts whole however little of it is used.
    pub wants_huge_pages: bool,
    /// Whether to end on small pages rather than round up to a huge one, for when memory is short.
    pub is_exact: bool,
}

enum Storage<T> {
    /// Spare capacity is left untouched, since a page costs most when it is first used.
    Heap(Vec<MaybeUninit<T>>),
    Mapped(MmapMut),
}

// SAFETY: `start` points into `storage`, which this value alone owns, as a `Vec` would.
unsafe impl<T: Send> Send for HugeVec<T> {}
// SAFETY: a shared `HugeVec` hands out nothing but a shared slice.
unsafe impl<T: Sync> Sync for HugeVec<T> {}

impl<T: Zeroable> HugeVec<T> {
    pub fn new() -> Self {
        const { assert!(!needs_drop::<T>()) };
        let mut heap = Vec::<MaybeUninit<T>>::new();
        Self {
            start: heap.as_mut_ptr().cast(),
            len: 0,
            capacity: 0,
            storage: Storage::Heap(heap),
            charge: Charge::default(),
            wants_huge_pages: true,
            is_exact: false,
        }
    }

    pub fn zeroed(len: usize) -> Result<Self, AllocError> {
        let mut items = Self::new();
        items.resize_zeroed(len)?;
        items.truncate(len);
        Ok(items)
    }

    /// The bytes that a capacity takes. If they overflow, it is a size that no system grants.
    pub fn bytes_for(capacity: usize) -> usize {
        match capacity.saturating_mul(size_of::<T>()) {
            bytes @ ..SMALLEST_MAPPING => bytes,
            bytes => bytes.min(isize::MAX as usize).next_multiple_of(HUGE_PAGE),
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.storage {
            Storage::Heap(_) => self.capacity * size_of::<T>(),
            Storage::Mapped(map) => map.len(),
        }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The bytes that this vector would take with that capacity.
    pub fn bytes_with(&self, capacity: usize) -> usize {
        match Self::bytes_for(capacity) {
            bytes @ SMALLEST_MAPPING.. if self.is_exact || !self.wants_huge_pages => bytes
                .min(capacity.saturating_mul(size_of::<T>()))
                .next_multiple_of(LARGEST_SMALL_PAGE),
            bytes => bytes,
        }
    }

    /// Grows or shrinks the storage to hold at least `capacity` items, and all that it holds now.
    pub fn set_capacity(&mut self, capacity: usize) -> Result<(), AllocError> {
        let bytes = self.bytes_with(capacity.max(self.len));
        let mapped = if bytes < SMALLEST_MAPPING { 0 } else { bytes };
        self.charge.check(mapped)?;
        if cfg!(target_os = "linux") && self.is_exact && bytes > self.bytes().max(HUGE_PAGE) {
            // Linux aligns a mapping for huge pages only if it is a whole number of them.
            let _ = self.move_to(bytes.next_multiple_of(HUGE_PAGE));
        }
        unwatched(|| self.move_to(bytes))?;
        self.charge.set(mapped);
        Ok(())
    }

    fn move_to(&mut self, bytes: usize) -> Result<(), AllocError> {
        let capacity = bytes / size_of::<T>();
        match &mut self.storage {
            Storage::Heap(heap) if bytes < SMALLEST_MAPPING => {
                heap.try_reserve_exact(capacity.saturating_sub(heap.len()))
                    .map_err(|_| AllocError)?;
                heap.resize_with(capacity, MaybeUninit::uninit);
                heap.shrink_to_fit();
            }
            _ if bytes < SMALLEST_MAPPING => {
                let mut heap = Vec::new();
                heap.try_reserve_exact(capacity).map_err(|_| AllocError)?;
                heap.resize_with(capacity, MaybeUninit::<T>::uninit);
                // SAFETY: the new storage has room for the `len` items, and the old is dropped.
                unsafe {
                    self.start
                        .copy_to_nonoverlapping(heap.as_mut_ptr().cast(), self.len)
                };
                self.storage = Storage::Heap(heap);
            }
            #[cfg(target_os = "linux")]
            Storage::Mapped(map) => {
                let anywhere = memmap2::RemapOptions::new().may_move(true);
                // SAFETY: the mapping is anonymous, so there is no file whose end it could pass.
                unsafe { map.remap(bytes, anywhere) }.map_err(|_| AllocError)?;
            }
            _ => {
                let mut map = MmapMut::map_anon(bytes).map_err(|_| AllocError)?;
                // Only a hint: small pages work too.
                #[cfg(target_os = "linux")]
                let _ = map.advise(match self.wants_huge_pages {
                    true => memmap2::Advice::HugePage,
                    false => memmap2::Advice::NoHugePage,
                });
                // SAFETY: as above, and a mapping is aligned to a page.
                unsafe {
                    self.start
                        .copy_to_nonoverlapping(map.as_mut_ptr().cast(), self.len)
                };
                self.storage = Storage::Mapped(map);
            }
        }
        self.capacity = capacity;
        self.start = match &mut self.storage {
            Storage::Heap(heap) => heap.as_mut_ptr().cast(),
            Storage::Mapped(map) => map.as_mut_ptr().cast(),
        };
        Ok(())
    }

    /// Sets the capacity to at least `len` items, drops any after those, and fills up with zeros.
    pub fn resize_zeroed(&mut self, len: usize) -> Result<(), AllocError> {
        let used = self.bytes();
        self.truncate(len);
        self.set_capacity(len)?;
        // In bytes, since an item may straddle the end of the old mapping.
        let [first, all] = [self.len, self.capacity].map(|items| items * size_of::<T>());
        let end = match self.storage {
            Storage::Heap(_) => all,
            // New pages are all zeros, and are best left untouched.
            Storage::Mapped(_) => all.min(used),
        };
        // SAFETY: the range is within the capacity, and zeros are a valid `T`.
        unsafe {
            self.start
                .cast::<u8>()
                .add(first)
                .write_bytes(0, end - first)
        };
        self.len = self.capacity;
        Ok(())
    }

    /// Appends an item, for which there must be capacity.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        assert!(self.len < self.capacity);
        // SAFETY: `storage` has room for `capacity` items at `start`.
        unsafe { self.start.add(self.len).write(item) };
        self.len += 1;
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }
}

impl<T> Deref for HugeVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `storage` holds `len` initialised items at `start`, and a mapping is aligned to
        // a page.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

impl<T> DerefMut for HugeVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `self` is borrowed exclusively.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }
}

/// Asks for the cache line of `items[at]` ahead of its use.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], at: usize) {
    prefetch_line(items.as_ptr().wrapping_add(at));
}

/// The same for an item that may straddle two cache lines.
#[inline(always)]
pub(crate) fn prefetch_whole<T>(items: &[T], at: usize) {
    prefetch(items, at);
    prefetch_line(items.as_ptr().wrapping_add(at + 1).wrapping_byte_sub(1));
}

#[inline(always)]
fn prefetch_line<T>(item: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 CPU has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(item.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}

/// Asks for a cache line, and for other cores to give up their copies of it.
#[inline(always)]
pub(crate) fn prefetch_for_writing<T>(item: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: as for any prefetch. The x86-64 CPUs that lack this one take it for a no-op.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) item, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capacity_whose_bytes_overflow_is_refused() {
        assert!(HugeVec::<u64>::zeroed(usize::MAX / 8 + 2).is_err());
    }

    /// Items of 20 bytes do not divide a page, so one of them straddles the end of each mapping.
    #[test]
    fn items_that_are_dropped_come_back_as_zeros() {
        let lens = [10, 20_000, 100_000, 200_000, 300_000];
        for (kept, len) in lens
            .into_iter()
            .flat_map(|kept| lens.map(|len| (kept, len)))
        {
            let mut items = HugeVec::<[u32; 5]>::new();
            items.resize_zeroed(300_000).unwrap();
            items.fill([7; 5]);
            items.resize_zeroed(kept).unwrap();
            items.resize_zeroed(len).unwrap();
            let (old, new) = items.split_at(kept.min(len));
            assert!(old.iter().all(|item| *item == [7; 5]));
            assert_eq!(
                new.iter().find(|&&item| item != [0; 5]),
                None,
                "{kept}, {len}"
            );
        }
    }
}
