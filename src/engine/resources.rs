//! An engine's share of the machine: its memory limit and its threads.

use std::{
    fs,
    path::Path,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Options;
use crate::error::{Error, Result};

/// Up to this much is granted without asking the system, so that small universes start at once.
const SURELY_AVAILABLE: usize = 8 << 20;

/// The default limit where the system does not say what it has.
const FALLBACK_LIMIT: usize = 2 << 30;

/// Both are found out when first needed, and shared by the engines of one universe.
#[derive(Clone, Debug)]
pub(super) struct Resources {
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
    pub fn new(options: Options) -> Self {
        Self {
            options,
            shared: Arc::default(),
        }
    }

    fn limit(&self) -> usize {
        *self
            .shared
            .limit
            .get_or_init(|| self.options.memory.unwrap_or_else(default_limit))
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
        let start = || {
            let cores = thread::available_parallelism().map_or(1, usize::from);
            // Tests ask for more threads than cores on purpose; in use, they would only queue.
            let most = if cfg!(test) { usize::MAX } else { cores };
            let threads = if self.options.threads == 0 {
                cores
            } else {
                self.options.threads.min(most)
            };
            (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok())?
        };
        self.shared.pool.get_or_init(start).as_ref()
    }
}

/// Half of the least that the machine, the control group and `ulimit` allow.
fn default_limit() -> usize {
    let limits = [
        number_after("/proc/meminfo", "MemAvailable:")
            .map(|kibibytes| kibibytes.saturating_mul(1024)),
        number_after("/proc/self/limits", "Max address space"),
        number_after("/proc/self/limits", "Max data size"),
        number_after("/sys/fs/cgroup/memory/memory.limit_in_bytes", ""),
        control_group_limit(),
    ];
    limits
        .into_iter()
        .flatten()
        .min()
        .map_or(FALLBACK_LIMIT, |bytes| bytes / 2)
}

/// The tightest limit on this process's control group or any above it.
fn control_group_limit() -> Option<usize> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let group = groups.lines().find_map(|line| line.strip_prefix("0::/"))?;
    let limit = |group: &Path| {
        number_after(
            Path::new("/sys/fs/cgroup").join(group).join("memory.max"),
            "",
        )
    };
    Path::new(group).ancestors().filter_map(limit).min()
}

fn number_after(file: impl AsRef<Path>, label: &str) -> Option<usize> {
    let text = fs::read_to_string(file).ok()?;
    text.lines()
        .find_map(|line| line.strip_prefix(label))?
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}
