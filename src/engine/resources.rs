//! An engine's share of the machine: its memory limit and its threads.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use rayon::ThreadPool;

use super::{Options, tuning::Tuning};
use crate::{
    base::error::{Error, Result},
    sys,
};

/// Up to this much is granted without asking the system, so that small universes start at once.
const SURELY_AVAILABLE: usize = 8 << 20;

/// Both are found out when first needed, and shared by the engines of one universe.
#[derive(Clone, Debug)]
pub(crate) struct Resources {
    pub tuning: &'static Tuning,
    options: Options,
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
    pub fn new(options: Options, tuning: &'static Tuning) -> Self {
        Self {
            tuning,
            options,
            shared: Arc::default(),
        }
    }

    fn limit(&self) -> usize {
        *self.shared.limit.get_or_init(|| {
            self.options
                .memory
                .unwrap_or_else(sys::default_memory_limit)
        })
    }

    pub fn set_aside(&self, bytes: usize) {
        self.shared.set_aside.store(bytes, Ordering::Relaxed);
    }

    /// Whether the running engine may hold that many bytes in all.
    pub fn allows(&self, bytes: usize) -> bool {
        let total = bytes.saturating_add(self.shared.set_aside.load(Ordering::Relaxed));
        (self.options.memory.is_none() && total <= SURELY_AVAILABLE) || total <= self.limit()
    }

    pub fn claim(&self, bytes: usize) -> Result<()> {
        if self.allows(bytes) {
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
