//! An engine's share of the machine: its memory limit and its threads.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use rayon::ThreadPool;

use super::{Options, tuning::Tuning};
use crate::{
    base::error::{Error, Result},
    sys::{self, memory},
};

/// Both are found out when first needed, and shared by the engines of one universe.
#[derive(Clone, Debug)]
pub(crate) struct Resources {
    pub tuning: &'static Tuning,
    options: Options,
    /// The bytes that the rest of the process held when the universe was made.
    elsewhere: usize,
    shared: Arc<Shared>,
}

#[derive(Debug, Default)]
struct Shared {
    limit: OnceLock<usize>,
    /// The bytes that the engine which is not running holds.
    set_aside: AtomicUsize,
    pool: OnceLock<Option<ThreadPool>>,
}

impl Resources {
    /// The pattern that the engine starts from takes `pattern_bytes`. They are not counted against
    /// it, since every engine keeps room for one copy of its cells.
    pub fn new(options: Options, tuning: &'static Tuning, pattern_bytes: usize) -> Self {
        Self {
            tuning,
            options,
            elsewhere: memory::used().saturating_sub(pattern_bytes),
            shared: Arc::default(),
        }
    }

    fn limit(&self) -> usize {
        *self.shared.limit.get_or_init(|| {
            self.options
                .memory
                .unwrap_or_else(|| sys::available_memory() / 2)
        })
    }

    pub fn set_aside(&self, bytes: usize) {
        self.shared.set_aside.store(bytes, Ordering::Relaxed);
    }

    /// Whether the running engine may hold that many bytes in all.
    pub fn allows(&self, bytes: usize) -> bool {
        let total = bytes.saturating_add(self.shared.set_aside.load(Ordering::Relaxed));
        let is_small = self.options.memory.is_none() && total <= memory::SURELY_AVAILABLE;
        (is_small || total <= self.limit()) && memory::allows(total.saturating_add(self.elsewhere))
    }

    /// The most bytes that it [allows](Self::allows).
    pub fn room(&self) -> usize {
        let most = memory::at_most(usize::MAX).saturating_sub(self.elsewhere);
        (most.min(self.limit())).saturating_sub(self.shared.set_aside.load(Ordering::Relaxed))
    }

    /// Fails unless the running engine may hold that many bytes, and the process is within its limit.
    pub fn claim(&self, bytes: usize) -> Result<()> {
        if self.allows(bytes) && memory::has_room(0) {
            Ok(())
        } else {
            Err(self.exhausted())
        }
    }

    pub fn exhausted(&self) -> Error {
        Error::OutOfMemory {
            limit: self.limit(),
        }
    }

    /// The worker threads, if there can be more than one.
    pub fn pool(&self) -> Option<&ThreadPool> {
        let start = || match self.tuning.threads_past_cores {
            true => sys::worker_pool(self.options.threads, 2),
            false => sys::worker_pool(sys::thread_count(self.options.threads), 2),
        };
        self.shared.pool.get_or_init(start).as_ref()
    }
}
