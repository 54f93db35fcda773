//! Running the workers, until one of them needs the store to itself or the step must stop.
//!
//! Workers share nothing but the store. One that meets a node which another has claimed watches
//! its memo, and meanwhile gets on with its other tasks. One that is running out of tasks asks the
//! [exchange](super::exchange), and is given the largest nodes that another has yet to start, so
//! that the two work far apart. A task waits only for lower levels, so none waits for ever.

use std::{
    hint, mem,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    thread,
    time::Duration,
};

use super::{
    exchange::Exchange,
    tasks::{Job, Tasks},
    worker::{StepLength, Worker},
};
use crate::engine::hash::{
    two_states::{
        store::{Store, node::Memo},
        tuning::Tuning,
    },
    work::Limits,
};

/// The watched nodes that a busy worker looks at in one round.
const POLLS_A_ROUND: usize = 32;

/// An idle worker spins at first, then yields its core, and after about a millisecond sleeps.
const SPINS: u32 = 200;
const YIELDS: u32 = 3_000;

/// What the workers share while they run.
pub(crate) struct Run<'a> {
    store: &'a Store,
    length: &'a StepLength,
    /// Where the step's result will appear.
    result: &'a Memo,
    limits: Limits<'a>,
    tuning: &'static Tuning,
    group: usize,
    rounds: AtomicU64,
    work: Padded<AtomicU64>,
    is_over: Padded<AtomicBool>,
}

#[repr(align(128))]
struct Padded<T>(T);

impl<'a> Run<'a> {
    pub fn new(
        store: &'a Store,
        length: &'a StepLength,
        result: &'a Memo,
        limits: Limits<'a>,
    ) -> Self {
        Self {
            store,
            length,
            result,
            limits,
            tuning: &store.quota.resources.tuning.hash,
            rounds: AtomicU64::new(0),
            group: store.quota.group(),
            work: Padded(AtomicU64::new(store.work)),
            is_over: Padded(AtomicBool::new(false)),
        }
    }

    /// The store's count of work, with all that the workers have done.
    pub fn work(&self) -> u64 {
        self.work.0.load(Relaxed)
    }

    /// The rounds that the workers have taken.
    pub fn rounds(&self) -> u64 {
        self.rounds.load(Relaxed)
    }

    pub fn alone(&self, worker: &mut Worker) {
        worker.inserters.is_shared = false;
        let mut meter = Meter::new(self);
        while let Some(work) = worker.round(self.store, self.length, self.group) {
            if self.is_over_after(work, worker, &mut meter) {
                return;
            }
        }
    }

    /// Runs the first worker on this thread, and the others in the pool.
    pub fn together(&self, workers: &mut [Worker], pool: &rayon::ThreadPool) {
        let exchange = &Exchange::new(workers.len());
        for (index, _) in workers
            .iter()
            .enumerate()
            .filter(|(_, worker)| worker.tasks.is_empty())
        {
            // So that its first jobs are waiting when it wakes.
            exchange.ask(index);
        }
        pool.in_place_scope(|scope| {
            for (index, worker) in workers.iter_mut().enumerate().rev() {
                match index {
                    0 => self.cooperate(index, worker, exchange),
                    _ => scope.spawn(move |_| self.cooperate(index, worker, exchange)),
                }
            }
        });
        for (index, worker) in workers.iter_mut().enumerate() {
            self.receive(index, &mut worker.tasks, exchange);
        }
    }

    fn cooperate(&self, index: usize, worker: &mut Worker, exchange: &Exchange<Job>) {
        worker.inserters.is_shared = true;
        let mut meter = Meter::new(self);
        let (mut is_asking, mut next_poll, mut idle_rounds) = (false, 0, 0u32);
        while !self.is_over.0.load(Relaxed) {
            is_asking &= !self.receive(index, &mut worker.tasks, exchange);
            worker.tasks.poll(
                self.store,
                &mut next_poll,
                if idle_rounds > 0 {
                    usize::MAX
                } else {
                    POLLS_A_ROUND
                },
            );
            if let Some(work) = worker.round(self.store, self.length, self.group) {
                idle_rounds = 0;
                if self.is_over_after(work, worker, &mut meter) {
                    break;
                }
            } else {
                idle_rounds = idle_rounds.saturating_add(1);
                match idle_rounds {
                    ..SPINS => (0..4).for_each(|_| hint::spin_loop()),
                    // Others may be waiting for its tasks, or about to give it some.
                    YIELDS.. if worker.tasks.is_empty() && exchange.take_request(index) => {
                        thread::sleep(Duration::from_micros(100));
                        (is_asking, idle_rounds) = (false, YIELDS - 100);
                    }
                    _ => thread::yield_now(),
                }
            }
            let ready = worker.tasks.ready_count();
            if ready >= self.tuning.surplus
                && worker.tasks.unstarted.highest_level() >= Some(self.tuning.lowest_shared_level)
            {
                if let Some(other) = exchange.take_any_request(index) {
                    exchange.give(other, worker.tasks.hand_over().into_iter());
                }
            } else if !is_asking && ready < self.tuning.surplus.div_ceil(2) {
                exchange.ask(index);
                is_asking = true;
            }
        }
    }

    /// Takes note of a round of that much work.
    #[inline]
    fn is_over_after(&self, work: u64, worker: &Worker, meter: &mut Meter) -> bool {
        meter.add(work) || worker.inserters.full.is_some() || self.result.id().is_some()
    }

    /// Starts the jobs that a worker has been given. False if there are none.
    #[inline]
    fn receive(&self, index: usize, tasks: &mut Tasks, exchange: &Exchange<Job>) -> bool {
        let Some(jobs) = exchange.receive(index) else {
            return false;
        };
        jobs.iter()
            .for_each(|job| self.store.prefetch(job.level, &[job.id]));
        for job in jobs {
            if self
                .store
                .level(job.level)
                .memo(job.speed, job.id)
                .id()
                .is_none()
            {
                tasks.start(self.store, job);
            }
        }
        true
    }
}

/// One worker's count of work, which it adds to the run's now and then. When it is dropped, even by
/// a panic, the run is over for all.
struct Meter<'a> {
    run: &'a Run<'a>,
    rounds: u64,
    total: u64,
    reported: u64,
    next_check: u64,
}

impl<'a> Meter<'a> {
    fn new(run: &'a Run<'a>) -> Self {
        Self {
            run,
            rounds: 0,
            total: 0,
            reported: 0,
            next_check: run.limits.until_next_check(run.work()),
        }
    }

    /// Whether a limit has been reached.
    #[inline]
    fn add(&mut self, work: u64) -> bool {
        self.total += work;
        self.rounds += 1;
        self.total >= self.next_check && {
            let work = self.report();
            self.next_check = self.total + self.run.limits.until_next_check(work);
            self.run.limits.are_reached(work)
        }
    }

    fn report(&mut self) -> u64 {
        let new = self.total - mem::replace(&mut self.reported, self.total);
        self.run.work.0.fetch_add(new, Relaxed) + new
    }
}

impl Drop for Meter<'_> {
    fn drop(&mut self) {
        self.run.is_over.0.store(true, Relaxed);
        self.report();
        self.run.rounds.fetch_add(self.rounds, Relaxed);
    }
}
