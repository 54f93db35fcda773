//! One count of the memory that the whole process holds, and the limit on it.
//!
//! The command's allocator adds every allocation to the count, and the
//! engines add their mappings. Work that grows asks [`has_room`] or calls `reserve`, and returns an
//! error once the count would pass the *budget*. Work that does not ask is stopped a little higher,
//! at the *ceiling*, where the allocator ends the process.
//!
//! Only the command sets a limit. In any other program there is always room here, and each piece of
//! work keeps to its own `memory` option.

use std::{
    cell::Cell,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use super::{AllocError, available_memory};

/// What the count cannot see: the program's code, its libraries and its threads' stacks.
/// Some systems map nearly all of the code, used or not.
pub(super) const PROGRAM: usize = 14 << 20;

/// A lower limit would leave nothing beside the program, and counts as this.
const LEAST_LIMIT: usize = 10 << 20;

/// Up to this much is granted without asking the system, so that small jobs start at once.
pub(crate) const SURELY_AVAILABLE: usize = 8 << 20;

/// A list may grow to this without asking: the room under the ceiling is for such things.
const SMALL: usize = 16 << 10;

/// A part of the count, which may wrap. Threads have parts of their own, so that none waits for another.
#[repr(align(128))]
struct Part(AtomicUsize);

static COUNT: [Part; 8] = [const { Part(AtomicUsize::new(0)) }; 8];

/// Set if the process has a limit: to the bytes asked for, or to `None` for the default.
pub(super) static ASKED: OnceLock<Option<usize>> = OnceLock::new();

/// How many [`Exemption`]s exist.
static EXEMPTIONS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static PART: Cell<Option<&'static Part>> = const { Cell::new(None) };
    static IS_WATCHED: Cell<bool> = const { Cell::new(true) };
}

struct Limits {
    /// The limit that messages name.
    stated: usize,
    budget: usize,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    ceiling: usize,
}

impl Limits {
    /// The promise is that the process stays within a tenth more than the limit, plus 8 MiB.
    fn promised(stated: usize) -> Self {
        let limit = stated.max(LEAST_LIMIT);
        let ceiling = limit.saturating_add(limit / 10 + (8 << 20)) - PROGRAM;
        Self {
            stated,
            budget: limit.min(ceiling - (ceiling / 16).max(1 << 20)),
            ceiling,
        }
    }

    /// The process's, unless it has none or `total` bytes are too few to be worth finding them out.
    fn for_total(total: usize) -> Option<&'static Self> {
        static LIMITS: OnceLock<Limits> = OnceLock::new();
        let asked = *ASKED.get()?;
        // This leaves room under what is available for the tenth more.
        let default = || unwatched(available_memory) / 5 * 4;
        (asked.is_some() || total > SURELY_AVAILABLE)
            .then(|| LIMITS.get_or_init(|| Self::promised(asked.unwrap_or_else(default))))
    }
}

/// Adds to the count, or takes away if `bytes` has wrapped below 0. Returns this thread's part as it was.
#[inline]
pub(super) fn count(bytes: usize) -> usize {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    let part = PART.get().unwrap_or_else(|| {
        let part = &COUNT[THREADS.fetch_add(1, Relaxed) % COUNT.len()];
        PART.set(Some(part));
        part
    });
    part.0.fetch_add(bytes, Relaxed)
}

/// The bytes that the process holds.
pub fn used() -> usize {
    let parts = COUNT.iter().map(|part| part.0.load(Relaxed));
    // The parts are read one by one, so a block's release may be seen without its allocation.
    parts.fold(0, usize::wrapping_add).cast_signed().max(0) as usize
}

/// The limit to name in a message.
pub(crate) fn limit() -> usize {
    Limits::for_total(usize::MAX).map_or_else(available_memory, |limits| limits.stated)
}

/// Whether the process may hold that many bytes in all.
pub(crate) fn allows(total: usize) -> bool {
    Limits::for_total(total).is_none_or(|limits| total <= limits.budget)
}

/// That many bytes, or as many as the process may hold if those are fewer.
pub(crate) fn at_most(bytes: usize) -> usize {
    Limits::for_total(bytes).map_or(bytes, |limits| bytes.min(limits.budget))
}

/// Whether the process may take that many bytes more.
pub fn has_room(bytes: usize) -> bool {
    #[cfg(all(feature = "cli", target_os = "linux", target_env = "gnu"))]
    if bytes > SMALL {
        super::allocator::glibc::trim(0);
    }
    allows(used().saturating_add(bytes))
}

/// Whether the process holds so much that it must end.
#[cfg(feature = "cli")]
pub(super) fn is_past_the_ceiling() -> bool {
    let used = used();
    EXEMPTIONS.load(Relaxed) == 0
        && Limits::for_total(used).is_some_and(|limits| used > limits.ceiling)
}

/// As [`Vec::reserve`], but it grows by less near the limit, and fails at it.
#[inline]
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), AllocError> {
    match items.capacity() - items.len() >= more {
        true => Ok(()),
        false => grow(items, more),
    }
}

#[cold]
fn grow<T>(items: &mut Vec<T>, more: usize) -> Result<(), AllocError> {
    if items.len().saturating_add(more) <= SMALL / size_of::<T>() {
        items.reserve(more);
        return Ok(());
    }
    let fits = |count: usize| has_room(count.saturating_mul(size_of::<T>()));
    // Other lists may be growing beside this one, so it takes a quarter of the room at most.
    let mut extra = items.len();
    while extra > more && !fits(4 * extra) {
        extra /= 2;
    }
    let extra = extra.max(more);
    let is_granted = fits(extra) && unwatched(|| items.try_reserve_exact(extra)).is_ok();
    is_granted.then_some(()).ok_or(AllocError)
}

/// Does work in which the allocator never ends the process, so that a refusal reaches the caller.
pub(super) fn unwatched<T>(work: impl FnOnce() -> T) -> T {
    let was_watched = IS_WATCHED.replace(false);
    let result = work();
    IS_WATCHED.set(was_watched);
    result
}

#[cfg(feature = "cli")]
pub(super) fn is_watched() -> bool {
    IS_WATCHED.get()
}

/// Counts memory that does not come from the allocator, for as long as this lives.
#[derive(Debug, Default)]
pub(super) struct Charge(usize);

impl Charge {
    /// Fails if that is more than before, and there is no room for it.
    pub fn check(&self, bytes: usize) -> Result<(), AllocError> {
        let fits = bytes <= self.0 || has_room(bytes - self.0);
        fits.then_some(()).ok_or(AllocError)
    }

    pub fn set(&mut self, bytes: usize) {
        if bytes != self.0 {
            count(bytes.wrapping_sub(std::mem::replace(&mut self.0, bytes)));
        }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.set(0);
    }
}

/// While one exists, passing the ceiling does not end the process. Work that asks for room still
/// gets its error. It is for a command that holds something which an exit would lose.
#[derive(Debug)]
#[must_use]
pub struct Exemption(());

impl Exemption {
    /// Starts one.
    pub fn begin() -> Self {
        EXEMPTIONS.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Exemption {
    fn drop(&mut self) {
        EXEMPTIONS.fetch_sub(1, Relaxed);
    }
}
