//! The command's allocator: the system's, with every block added to the [count](super::memory).

use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::OnceLock,
};

use super::memory;

/// The count is compared with the ceiling each time that a thread's part passes a multiple of this.
const CHECK_EVERY: usize = 32 << 10;

static LAST_RESORT: OnceLock<fn(usize) -> !> = OnceLock::new();

/// Limits this process to that many bytes, or by default to most of what the system has left.
///
/// `last_resort` is called, with the limit, for an allocation that nobody asked room for and that
/// passes the ceiling or is refused by the system. It must not panic.
pub fn limit_memory(bytes: Option<usize>, last_resort: fn(usize) -> !) {
    let _ = (memory::ASKED.set(bytes), LAST_RESORT.set(last_resort));
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::configure(bytes.is_some());
}

/// For `#[global_allocator]`.
#[derive(Debug)]
pub struct CountingAllocator;

/// What a block takes, with the header and padding that allocators add.
fn cost(size: usize, align: usize) -> usize {
    (size + 8).next_multiple_of(16).max(32) + (align & !31)
}

/// Counts a block that changes from `old` bytes to `new`, and lets `allocate` make the change.
#[inline]
fn counted(old: usize, new: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let part = memory::count(new.wrapping_sub(old));
    if new > old && part % CHECK_EVERY + (new - old) >= CHECK_EVERY {
        check_the_ceiling(new - old);
    }
    let block = allocate();
    if block.is_null() {
        memory::count(old.wrapping_sub(new));
        give_up();
    }
    block
}

#[cold]
fn check_the_ceiling(_pending: usize) {
    if memory::is_watched() {
        if memory::is_past_the_ceiling() {
            give_up();
        }
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        glibc::trim(_pending);
    }
}

#[cold]
fn give_up() {
    if let Some(last_resort) = LAST_RESORT.get().filter(|_| memory::is_watched()) {
        memory::unwatched::<()>(|| last_resort(memory::limit()));
    }
}

// SAFETY: every request goes to the system's allocator unchanged, and nothing here unwinds.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the ones that `System` needs.
        let allocate = || unsafe { System.alloc(layout) };
        counted(0, cost(layout.size(), layout.align()), allocate)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        let allocate = || unsafe { System.alloc_zeroed(layout) };
        counted(0, cost(layout.size(), layout.align()), allocate)
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let [old, new] = [layout.size(), size].map(|size| cost(size, layout.align()));
        // SAFETY: as in `alloc`, and the block came from `System`.
        counted(old, new, || unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        memory::count(cost(layout.size(), layout.align()).wrapping_neg());
        // SAFETY: as in `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

/// glibc keeps memory that has been freed, which the count would not see.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) mod glibc {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use crate::sys::{available::address_space, memory};

    pub(super) fn configure(has_limit: bool) {
        // Each thread's own heap would reserve 64 MiB of addresses.
        let has_few_addresses = address_space().is_some();
        // SAFETY: `mallopt` takes the allocator's lock and changes only a setting.
        unsafe {
            if has_few_addresses {
                libc::mallopt(libc::M_ARENA_MAX, 1);
            }
            if has_few_addresses || has_limit {
                // Blocks from this size up go back to the system as soon as they are freed.
                libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
            }
        }
    }

    /// Hands the gaps between small blocks back, once a 32nd of the limit has been freed. The last
    /// `pending` bytes of the count have yet to be allocated.
    pub fn trim(pending: usize) {
        /// The highest count since the last trim.
        static PEAK: AtomicUsize = AtomicUsize::new(0);
        let used = memory::used();
        let freed = (PEAK.fetch_max(used, Relaxed) + pending).saturating_sub(used);
        if freed > 1 << 19 && !memory::allows(freed.saturating_mul(32)) {
            PEAK.store(used, Relaxed);
            // SAFETY: it takes the allocator's locks, and touches only memory that is free.
            unsafe { libc::malloc_trim(0) };
        }
    }
}
