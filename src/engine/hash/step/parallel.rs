//! Running the workers, until one of them needs the store to itself or the step must stop.
//!
//! Workers share nothing but the store. Each sets out from the root, claims only some of the nodes
//! that are missing at a level, and passes over those that another has claimed. So they part ways at
//! the first level that has work for all. One that runs out of nodes follows another down, and takes
//! what that one has left for later. None waits for a result that another is working on.

use std::{
    mem,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use super::{length::StepLength, worker::Worker};
use crate::engine::hash::{store::Store, work::Limits};

/// What the workers share while they run.
pub(crate) struct Run<'a> {
    store: &'a Store,
    length: &'a StepLength,
    limits: Limits<'a>,
    work: Padded<AtomicU64>,
    is_over: Padded<AtomicBool>,
}

#[repr(align(128))]
struct Padded<T>(T);

impl<'a> Run<'a> {
    pub fn new(store: &'a Store, length: &'a StepLength, limits: Limits<'a>) -> Self {
        Self {
            store,
            length,
            limits,
            work: Padded(AtomicU64::new(store.work)),
            is_over: Padded(AtomicBool::new(false)),
        }
    }

    /// The store's count of work, with all that the workers have done.
    pub fn work(&self) -> u64 {
        self.work.0.load(Relaxed)
    }

    /// Runs the first worker on this thread, and the others in the pool.
    pub fn together(&self, workers: &mut [Worker], pool: &rayon::ThreadPool) {
        pool.in_place_scope(|scope| {
            for (index, worker) in workers.iter_mut().enumerate().rev() {
                match index {
                    0 => self.run(worker, true),
                    _ => scope.spawn(move |_| self.run(worker, true)),
                }
            }
        });
    }

    pub fn run(&self, worker: &mut Worker, is_shared: bool) {
        let most = self.store.quota.batch();
        let fewest = match is_shared {
            true => self.store.quota.resources.tuning.hash.shared_batch,
            false => most,
        };
        worker.workspace.writer.seeker.is_shared = is_shared;
        worker.workspace.writer.batch = most;
        let _end = EndForAll(self);
        while !self.is_over.0.load(Relaxed) {
            let allowed = self.limits.until_next_check(self.work());
            let mut goes_on = true;
            while goes_on && worker.workspace.writer.work <= allowed {
                worker.full = worker
                    .take_stage(self.store, self.length, [fewest, most])
                    .err();
                goes_on = worker.full.is_none() && worker.result().is_none();
                goes_on &= !self.is_over.0.load(Relaxed);
            }
            let new = mem::take(&mut worker.workspace.writer.work);
            let work = self.work.0.fetch_add(new, Relaxed) + new;
            if !goes_on || self.limits.are_reached(work) {
                return;
            }
        }
    }
}

/// When a worker stops, even by a panic, the run is over for all.
struct EndForAll<'a>(&'a Run<'a>);

impl Drop for EndForAll<'_> {
    fn drop(&mut self) {
        self.0.is_over.0.store(true, Relaxed);
    }
}
