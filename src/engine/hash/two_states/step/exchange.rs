//! How a worker that has too much to do hands jobs to one that has too little.
//!
//! A worker in need sets its bit in a word. Whoever clears that bit owes it a delivery, and puts the
//! jobs in its inbox. Busy workers only read the word, and each inbox has a lock of its own.

use std::{mem, sync::PoisonError};

use super::sync::{AtomicBool, AtomicU64, Mutex, Ordering::Relaxed};

pub(crate) const MOST_WORKERS: usize = u64::BITS as usize;

#[repr(align(128))]
pub(crate) struct Exchange<T> {
    asking: AtomicU64,
    inboxes: Vec<Inbox<T>>,
}

#[repr(align(128))]
struct Inbox<T> {
    /// Changed only under the lock. It spares the owner the lock while nothing has come.
    has_jobs: AtomicBool,
    jobs: Mutex<Vec<T>>,
}

impl<T> Exchange<T> {
    pub fn new(workers: usize) -> Self {
        let inbox = |_| Inbox {
            has_jobs: AtomicBool::new(false),
            jobs: Mutex::new(Vec::new()),
        };
        Self {
            asking: AtomicU64::new(0),
            inboxes: (0..workers).map(inbox).collect(),
        }
    }

    pub fn ask(&self, worker: usize) {
        self.asking.fetch_or(1 << worker, Relaxed);
    }

    /// Takes a worker's request away. False if there was none, or another has taken it.
    pub fn take_request(&self, worker: usize) -> bool {
        self.asking.fetch_and(!(1 << worker), Relaxed) >> worker & 1 == 1
    }

    /// Takes the request of another worker, if there is one. The caller must then [`give`](Self::give).
    #[inline]
    pub fn take_any_request(&self, giver: usize) -> Option<usize> {
        let others = (self.asking.load(Relaxed) & !(1 << giver)).rotate_right(giver as u32);
        // Each giver starts from its own bit, so that they seldom pick the same worker.
        let worker = (others.trailing_zeros() as usize + giver) % MOST_WORKERS;
        (others != 0 && self.take_request(worker)).then_some(worker)
    }

    pub fn give(&self, worker: usize, jobs: impl Iterator<Item = T>) {
        let inbox = &self.inboxes[worker];
        let mut held = inbox.jobs.lock().unwrap_or_else(PoisonError::into_inner);
        held.extend(jobs);
        inbox.has_jobs.store(true, Relaxed);
    }

    /// The jobs that have been given to a worker, if any have.
    #[inline]
    pub fn receive(&self, worker: usize) -> Option<Vec<T>> {
        let inbox = &self.inboxes[worker];
        inbox.has_jobs.load(Relaxed).then(|| {
            let mut held = inbox.jobs.lock().unwrap_or_else(PoisonError::into_inner);
            inbox.has_jobs.store(false, Relaxed);
            mem::take(&mut *held)
        })
    }
}
