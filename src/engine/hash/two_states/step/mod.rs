//! One step of any length, which can be stopped and carried on.
//!
//! The workers run with a shared store. When a table is full they all stop, with
//! their tasks as they are; the table grows, or garbage is collected; and they go on.

mod batch;
mod exchange;
mod parallel;
mod queue;
mod sharing;
mod tasks;
pub(super) mod worker;

use std::{mem, ops::Range, time::Instant};

use self::{
    exchange::MOST_WORKERS,
    parallel::Run,
    sharing::{Period, Sharing},
    tasks::Job,
    worker::{StepLength, Worker},
};
use super::{
    store::{
        Store,
        collect::{self, Marks},
        node::Speed,
        table::{Id, Inserter},
    },
    sync,
    tuning::Tuning,
};
use crate::{
    engine::{
        hash::{
            root::Root,
            work::{Halt, Limits},
        },
        resources::Resources,
    },
    sys::AllocError,
};

/// An index into a worker's tasks.
type TaskId = u32;

/// The store's counts when a step was begun.
#[derive(Default)]
struct Counts {
    work: u64,
    collections: u64,
}

pub(crate) struct Stepper {
    /// One, until there is work for more.
    workers: Vec<Worker>,
    /// The step that the slow results are for, and the levels that have room for them.
    length: StepLength,
    slow_levels: Range<u32>,
    /// Whether the workers hold the tasks of an unfinished step.
    is_begun: bool,
    /// Whether all the workers take part in it, and not only the first.
    is_shared: bool,
    begun: Counts,
    sharing: Sharing,
    /// How many tasks have been handed from one worker to another.
    pub handed_over: u64,
}

impl Stepper {
    pub fn new(tuning: &'static Tuning) -> Self {
        Self {
            workers: vec![Worker::new(0)],
            length: StepLength::default(),
            slow_levels: 0..0,
            is_begun: false,
            is_shared: false,
            begun: Counts::default(),
            sharing: Sharing::new(tuning),
            handed_over: 0,
        }
    }

    /// Whether a step of that length has been stopped short, and can be carried on.
    pub fn has_begun(&self, length: &StepLength) -> bool {
        self.is_begun && self.length == *length
    }

    /// Drops the step in hand. This must come before any change to the root.
    pub fn abandon(&mut self, store: &Store) {
        for worker in &mut self.workers {
            worker.tasks.abandon(store);
            worker.inserters.full = None;
        }
        (self.is_begun, self.is_shared) = (false, false);
    }

    /// Makes room for the slow results of a step from a root of level `top`.
    pub fn prepare(
        &mut self,
        store: &mut Store,
        top: u32,
        length: &StepLength,
    ) -> Result<(), AllocError> {
        if store.quota.was_refused {
            return Err(AllocError);
        }
        let (old, new) = (
            self.slow_levels.clone(),
            length.lowest_slow_level()..top + 1,
        );
        let kept = if self.length == *length {
            old.clone()
        } else {
            0..0
        };
        for level in old.filter(|level| !new.contains(level)) {
            store.reset_slow(level, false)?;
        }
        // If there is no room, the next attempt keeps nothing.
        (self.slow_levels, self.length) = (new.clone(), StepLength::default());
        for level in new.filter(|level| !kept.contains(level)) {
            store.reset_slow(level, true)?;
        }
        self.length = length.clone();
        Ok(())
    }

    /// The middle half of the root after the [prepared](Self::prepare) step, which it must foresee.
    /// Collecting garbage renumbers the root.
    pub fn run(&mut self, store: &mut Store, root: &mut Root, limits: Limits) -> Result<Id, Halt> {
        let mut must_check = false;
        loop {
            if let Some(result) = store.level(root.level).memo(Speed::Slow, root.id).id() {
                // Any task that is left lost a race for its node.
                self.abandon(store);
                return Ok(result);
            }
            if !mem::replace(&mut self.is_begun, true) {
                let job = Job {
                    id: root.id,
                    level: root.level,
                    speed: Speed::Slow,
                };
                self.workers[0].tasks.start(store, job);
                self.begun = Counts {
                    work: store.work,
                    collections: store.collections,
                };
            }
            for at in 0..self.workers.len() {
                if let Some(level) = self.workers[at].inserters.full.take() {
                    self.make_room(store, root, level)?;
                }
            }
            // The limits are not checked on the first pass, so that every call makes progress.
            if mem::replace(&mut must_check, true) && limits.are_reached(store.work) {
                return Err(Halt::Interrupted);
            }
            self.run_workers(store, root, limits);
        }
    }

    fn run_workers(&mut self, store: &mut Store, root: &Root, limits: Limits) {
        for worker in &mut self.workers {
            let inserters = &mut worker.inserters.by_level;
            inserters.resize(
                inserters.len().max(root.level as usize),
                Inserter::default(),
            );
        }
        let resources = &store.quota.resources;
        let mut work = self.sharing.work_left();
        if self.sharing.is_on() && !self.is_shared {
            // Most steps of some runs are too short to wake anyone for.
            let until_waking = (self.begun.work + resources.tuning.hash.work_before_waking)
                .saturating_sub(store.work);
            match until_waking {
                0 => self.is_shared = true,
                _ => work = work.min(until_waking),
            }
        }
        let limits = Limits {
            work: limits.work.min(store.work + work),
            ..limits
        };
        let result = store.level(root.level).memo(Speed::Slow, root.id);
        let (run, start) = (
            Run::new(store, &self.length, result, limits),
            Instant::now(),
        );
        match self.is_shared.then(|| resources.pool()).flatten() {
            Some(pool) => run.together(&mut self.workers, pool),
            None => run.alone(&mut self.workers[0]),
        }
        let period = Period {
            work: run.work() - store.work,
            rounds: run.rounds(),
            time: start.elapsed(),
        };

        store.work += period.work;
        store.quota.tasks = 0;
        for worker in &mut self.workers {
            store.added += mem::take(&mut worker.inserters.added);
            store.quota.tasks += worker.tasks.bytes();
            self.handed_over += mem::take(&mut worker.tasks.handed_over);
        }
        // A step that stays shared after sharing was turned off is no measure of one worker.
        if self.sharing.is_on() || !self.is_shared {
            self.sharing.record(period);
        }
        if self.sharing.is_on() && self.workers.len() == 1 {
            self.add_workers(&store.quota.resources);
        }
        // One worker starts again from the root, which is quick only if the cache has lost nothing.
        if self.is_shared && !self.sharing.is_on() && store.collections == self.begun.collections {
            self.abandon(store);
        }
    }

    fn add_workers(&mut self, resources: &Resources) {
        let threads = resources
            .pool()
            .map_or(1, |pool| pool.current_num_threads());
        // Each worker's tasks take memory, so a tight limit means fewer workers.
        let fits = |count: &usize| resources.allows(count * resources.tuning.hash.memory_a_worker);
        let count = (2..=threads.min(MOST_WORKERS))
            .rev()
            .find(fits)
            .unwrap_or(1);
        self.workers
            .extend((self.workers.len()..count).map(Worker::new));
        if count == 1 {
            self.sharing.give_up();
        }
    }

    fn make_room(
        &mut self,
        store: &mut Store,
        root: &mut Root,
        level: u32,
    ) -> Result<(), AllocError> {
        // A round is taken whole or not at all, and a collection drops what a failed one has made.
        let round = 5 * store.quota.group();
        if store.reserve(level, round).is_ok() {
            return Ok(());
        }
        self.collect(store, root, &mut [])?;
        // With less room than this, it would do little but collect.
        store.reserve(level, round + store.len(level) / 8)
    }

    /// Keeps the root, the tasks' squares and the `others`, and their futures too if that leaves
    /// room to work. It fails if there is little room even without.
    pub fn collect(
        &mut self,
        store: &mut Store,
        root: &mut Root,
        others: &mut [(u32, Id)],
    ) -> Result<(), AllocError> {
        let mut roots = others.to_vec();
        self.for_each_id(root, |level, id| roots.push((level, *id)));
        let (marks, has_room) = collect::mark_what_fits(store, &mut roots);
        self.sweep(store, root, &marks)?;
        others
            .iter_mut()
            .for_each(|(level, id)| *id = marks.new_id(*level, *id));
        if has_room { Ok(()) } else { Err(AllocError) }
    }

    /// Drops the step in hand, and all but the pattern. Returns the bytes that the pattern takes.
    pub fn keep_only(&mut self, store: &mut Store, root: &mut Root) -> Result<usize, AllocError> {
        self.abandon(store);
        let marks = Marks::new(store, &mut [(root.level, root.id)], false);
        self.sweep(store, root, &marks).map(|()| marks.bytes())
    }

    fn sweep(
        &mut self,
        store: &mut Store,
        root: &mut Root,
        marks: &Marks,
    ) -> Result<(), AllocError> {
        for worker in &mut self.workers {
            worker.inserters.by_level.clear();
            worker.inserters.full = None;
        }
        self.for_each_id(root, |level, id| *id = marks.new_id(level, *id));
        marks.sweep(store)
    }

    /// Visits every id that is held outside the store, with its level.
    fn for_each_id(&mut self, root: &mut Root, mut visit: impl FnMut(u32, &mut Id)) {
        visit(root.level, &mut root.id);
        let tasks = self
            .workers
            .iter_mut()
            .flat_map(|worker| &mut worker.tasks.all);
        tasks.for_each(|task| task.for_each_id(&mut visit));
    }
}
