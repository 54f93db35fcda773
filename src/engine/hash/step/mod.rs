//! One step of any length, which can be stopped and carried on.
//!
//! The workers run with a shared store. When a table is full they all stop, with
//! their frames as they are; the table grows, or garbage is collected; and they go on.

mod frame;
pub(super) mod length;
mod parallel;
mod sharing;
mod worker;

use std::{mem, ops::Range, time::Instant};

use self::{
    length::StepLength,
    parallel::Run,
    sharing::{Period, Sharing},
    worker::Worker,
};
use super::{
    root::Root,
    store::{
        DEEP, Store,
        collect::{self, Marks},
        node::Pair,
        table::Id,
        writer::{Kind, TableFull},
    },
    tuning::Tuning,
    work::{Halt, Limits},
};
use crate::sys::AllocError;

pub(crate) struct Stepper {
    /// One, until there is work for more.
    workers: Vec<Worker>,
    /// The step that the slow results are for, and the levels that have room for them.
    length: StepLength,
    slow_levels: Range<u32>,
    /// The store's count of work when the step in hand was begun, if there is one.
    begun: Option<u64>,
    /// Whether a result has been found since the last collection.
    has_progressed: bool,
    sharing: Sharing,
    /// How many results the other workers have been the first to find.
    pub helped: u64,
}

impl Stepper {
    pub fn new(tuning: &'static Tuning) -> Self {
        Self {
            workers: vec![Worker::new(0)],
            length: StepLength::default(),
            slow_levels: 0..0,
            begun: None,
            has_progressed: true,
            sharing: Sharing::new(tuning),
            helped: 0,
        }
    }

    /// Whether a step of that length has been stopped short, and can be carried on.
    pub fn has_begun(&self, length: &StepLength) -> bool {
        self.begun.is_some() && self.length == *length
    }

    /// Drops the step in hand. This must come before any change to the root.
    pub fn abandon(&mut self, store: &Store) {
        (self.workers.iter_mut()).for_each(|worker| worker.abandon(store));
        (self.begun, self.has_progressed) = (None, true);
    }

    /// Makes room for the slow results of a step from a root of level `top`, and for StreamLife if
    /// it `has_streams`.
    pub fn prepare(
        &mut self,
        store: &mut Store,
        top: u32,
        length: &StepLength,
        has_streams: bool,
    ) -> Result<(), AllocError> {
        if store.quota.was_refused {
            return Err(AllocError);
        }
        if has_streams != store.motions.is_some() {
            (self.workers.iter_mut()).for_each(|it| it.workspace.writer.forget_spare_ids());
            self.length = StepLength::default();
            store.end_streams();
        }
        if has_streams {
            store.begin_streams()?;
        }
        let old = self.slow_levels.clone();
        let new = length.lowest_slow_level().max(store.leaf_level + 1)..top + 1;
        let kept = match mem::take(&mut self.length) == *length {
            true => old.clone(),
            false => 0..0,
        };
        // If there is no room, the next attempt keeps nothing.
        for level in old.filter(|level| !new.contains(level)) {
            store.reset_slow(level, false)?;
        }
        self.slow_levels = new.clone();
        for level in new.filter(|level| !kept.contains(level)) {
            store.reset_slow(level, true)?;
        }
        self.length = length.clone();
        Ok(())
    }

    /// The layers of the middle half of the root after the [prepared](Self::prepare) step, which it
    /// must foresee. Collecting garbage renumbers the root.
    pub fn run(
        &mut self,
        store: &mut Store,
        root: &mut Root,
        limits: Limits,
    ) -> Result<Pair, Halt> {
        let (begun, mut must_check) = (*self.begun.get_or_insert(store.work), false);
        loop {
            if let Some(layers) = self.workers.iter().find_map(Worker::result) {
                let result = [layers[0], layers.get(1).copied().unwrap_or(0)];
                self.abandon(store);
                return Ok(result);
            }
            for at in 0..self.workers.len() {
                if let Some(TableFull(level)) = self.workers[at].full.take() {
                    self.make_room(store, root, level)?;
                }
            }
            // The limits are not checked on the first pass, so that every call makes progress.
            if mem::replace(&mut must_check, true) && limits.are_reached(store.work) {
                return Err(Halt::Interrupted);
            }
            self.run_workers(store, root, limits, store.work - begun);
        }
    }

    /// Runs until the next review of sharing at the latest, in a step that has taken that much `work`.
    fn run_workers(&mut self, store: &mut Store, root: &Root, limits: Limits, work: u64) {
        let resources = &store.quota.resources;
        // Most steps of some runs are too short to wake anyone for.
        let until_waking = (resources.tuning.hash.work_before_waking).saturating_sub(work);
        let (mut work, mut pool) = (self.sharing.work_left(), None);
        match (self.sharing.workers, until_waking) {
            (1, _) => {}
            (_, 0) => pool = resources.pool(),
            _ => work = work.min(until_waking),
        }
        let limits = Limits {
            work: limits.work.min(store.work + work),
            ..limits
        };
        let count = pool.map_or(1, |_| self.sharing.workers);
        self.workers
            .extend((self.workers.len()..count).map(Worker::new));
        let (running, resting) = self.workers.split_at_mut(count);
        running.iter_mut().for_each(|it| it.start(store, root));
        resting.iter_mut().for_each(|it| it.abandon(store));

        let (run, start) = (Run::new(store, &self.length, limits), Instant::now());
        match pool {
            Some(pool) => run.together(running, pool),
            None => run.run(&mut running[0], false),
        }
        let mut period = Period {
            work: run.work() - store.work,
            time: start.elapsed(),
            ..Period::default()
        };
        store.work += period.work;
        for (index, Worker { workspace, .. }) in running.iter_mut().enumerate() {
            let (results, repeats) = (
                mem::take(&mut workspace.results),
                mem::take(&mut workspace.repeats),
            );
            period.results += results;
            period.repeats += repeats;
            period.rounds += mem::take(&mut workspace.writer.rounds);
            store.added += mem::take(&mut workspace.writer.seeker.misses);
            self.helped += if index > 0 { results - repeats } else { 0 };
        }
        self.has_progressed |= period.results > 0;
        self.sharing.record(period);
        if self.sharing.workers > self.workers.len() {
            let resources = &store.quota.resources;
            let threads = resources.pool().map_or(1, |it| it.current_num_threads());
            // Each worker's frames take memory, so a tight limit means fewer workers.
            let fits =
                |count: &usize| resources.allows(count * resources.tuning.hash.memory_a_worker);
            self.sharing
                .limit_to((2..=threads).rev().find(fits).unwrap_or(1));
        }
    }

    fn make_room(
        &mut self,
        store: &mut Store,
        root: &mut Root,
        level: u32,
    ) -> Result<(), AllocError> {
        // Counting the frames would take too long in a deep tree, where they are small.
        if (store.top() as usize) < DEEP {
            store.quota.workers = self.workers.iter().map(Worker::bytes).sum();
        }
        if store.reserve(level.max(store.leaf_level), 16).is_ok() {
            return Ok(());
        }
        // A collection drops what a failed stage has made, so it would only fail again.
        if !mem::take(&mut self.has_progressed) {
            return Err(AllocError);
        }
        self.collect(store, root, &mut [])
    }

    /// Keeps the root, the workers' squares and the `others`, and whatever is worth keeping of the
    /// rest. It fails if even the first leave little room to work.
    pub fn collect(
        &mut self,
        store: &mut Store,
        root: &mut Root,
        others: &mut [(u32, Id)],
    ) -> Result<(), AllocError> {
        store.quota.workers = self.workers.iter().map(Worker::bytes).sum();
        let mut held = Vec::new();
        self.for_each_id(store, root, others, &mut |level, kind, id| {
            held.push((level, kind, *id));
        });
        let (marks, has_room) = collect::mark_what_fits(store, &mut held);
        drop(held);
        self.sweep(store, root, others, &marks, has_room)?;
        if has_room { Ok(()) } else { Err(AllocError) }
    }

    /// Drops the step in hand, and all but the pattern. Returns the bytes that the pattern takes.
    pub fn keep_only(&mut self, store: &mut Store, root: &mut Root) -> Result<usize, AllocError> {
        self.abandon(store);
        self.workers = (0..self.workers.len()).map(Worker::new).collect();
        store.quota.workers = 0;
        let marks = Marks::of_square(store, root.level, root.id);
        self.sweep(store, root, &mut [], &marks, false)?;
        Ok(marks.bytes)
    }

    fn sweep(
        &mut self,
        store: &mut Store,
        root: &mut Root,
        others: &mut [(u32, Id)],
        marks: &Marks,
        will_fill_again: bool,
    ) -> Result<(), AllocError> {
        for worker in &mut self.workers {
            worker.workspace.writer.forget_spare_ids();
            worker.full = None;
        }
        self.for_each_id(store, root, others, &mut |level, kind, id| {
            *id = marks.new_id((level, kind, *id));
        });
        marks.sweep(store, will_fill_again)
    }

    /// Visits every id that is held outside the store.
    fn for_each_id(
        &mut self,
        store: &Store,
        root: &mut Root,
        others: &mut [(u32, Id)],
        visit: &mut dyn FnMut(u32, Kind, &mut Id),
    ) {
        visit(root.level, Kind::Square, &mut root.id);
        (others.iter_mut()).for_each(|(level, id)| visit(*level, Kind::Square, id));
        for worker in &mut self.workers {
            worker.for_each_id(store.motions.is_some(), visit);
        }
    }
}
