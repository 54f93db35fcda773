//! Worker threads.

use std::{iter, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// How many threads to use when at most `asked` are allowed; 0 allows one for each core.
pub(crate) fn thread_count(asked: usize) -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    if asked == 0 { cores } else { asked.min(cores) }
}

/// A pool of that many threads, or of fewer if the system refuses some, but not of under `fewest`.
pub(crate) fn worker_pool(threads: usize, fewest: usize) -> Option<ThreadPool> {
    iter::successors(Some(threads), |threads| Some(threads / 2))
        .take_while(|&threads| threads >= fewest.max(1))
        .find_map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().ok())
}
