//! Worker threads.

use std::thread;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// How many threads to use when at most `asked` are allowed; 0 allows one for each core.
pub(crate) fn thread_count(asked: usize) -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    if asked == 0 { cores } else { asked.min(cores) }
}

/// A pool of that many threads, if they are more than one and the system grants them.
pub(crate) fn worker_pool(threads: usize) -> Option<ThreadPool> {
    (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).build().ok())?
}
