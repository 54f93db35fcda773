//! One thread's share of a step: Gosper's recursion, taken in whatever order the results arrive.
//!
//! To advance a node, advance the nine overlapping squares of half its side; put their results
//! together as four squares, and advance those; their results are the quarters of the node's own.
//!
//! Taken one node at a time, that waits on one cache miss after another. Here each node is a
//! [task](super::tasks), and a round takes a few dozen that are at one stage, of any levels, as a
//! [batch](super::batch). There is no recursion, so no depth overflows the stack; and a worker can
//! stop after any round, and carry on later.

use num_bigint::BigUint;

use super::{
    TaskId,
    batch::{Batch, Inserters},
    tasks::{Job, Stage, Tasks},
};
use crate::engine::hash::{
    quad::{self},
    two_states::store::{
        Store,
        leaf::{self, Leaf, LeafEntry},
        node::{LOWEST, Node, Speed},
        table::Entry,
    },
    work,
};

/// How far a step goes.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct StepLength {
    generations: BigUint,
    /// The lowest bit that is set in `generations`.
    lowest_bit: u64,
    /// Whether it starts from an odd generation, under a rule that alternates. It then takes just one.
    odd: bool,
}

impl StepLength {
    pub fn new(generations: BigUint, odd: bool) -> Self {
        Self {
            lowest_bit: generations.trailing_zeros().unwrap_or(0),
            generations,
            odd,
        }
    }

    /// Below this level, every node runs at full speed.
    pub fn lowest_slow_level(&self) -> u32 {
        LOWEST.max(self.lowest_bit as u32 + 3)
    }

    /// The speeds of the two halves of a job. In the second, there may be nothing left to do.
    #[inline(always)]
    fn halves(&self, job: Job) -> (Speed, Option<Speed>) {
        let half = u64::from(job.level - 3);
        match job.speed {
            Speed::Full => (Speed::Full, Some(Speed::Full)),
            Speed::Slow if !self.generations.bit(half) => (Speed::Slow, None),
            Speed::Slow => (Speed::Full, (self.lowest_bit < half).then_some(Speed::Slow)),
        }
    }

    /// The generations that the kernel takes.
    fn at_lowest_level(&self, speed: Speed) -> u32 {
        const FULL_SPEED: u32 = 1 << (LOWEST - 2);
        match speed {
            Speed::Full => FULL_SPEED,
            Speed::Slow => self.generations.iter_u32_digits().next().unwrap_or(0) % FULL_SPEED,
        }
    }
}

/// On cache lines of its own, since the workers lie side by side.
#[repr(align(128))]
pub(crate) struct Worker {
    pub tasks: Tasks,
    pub inserters: Inserters,
    splits: Batch<Node, 5>,
    regroups: Batch<Node, 4>,
    joins: Batch<Node, 1>,
    kernels: Batch<LeafEntry, 1>,
    centres: Batch<LeafEntry, 4>,
    /// The tasks of a round, and the inputs and outputs of the kernel.
    group: Vec<TaskId>,
    squares: Vec<[Leaf; 4]>,
    middles: Vec<Leaf>,
}

impl Worker {
    pub fn new(index: usize) -> Self {
        Self {
            tasks: Tasks::new(index),
            inserters: Inserters::default(),
            splits: Batch::new(),
            regroups: Batch::new(),
            joins: Batch::new(),
            kernels: Batch::new(),
            centres: Batch::new(),
            group: Vec::new(),
            squares: Vec::new(),
            middles: Vec::new(),
        }
    }

    /// Moves up to `most` tasks of one stage on. Returns the work done, unless no task is ready.
    pub fn round(&mut self, store: &Store, length: &StepLength, most: usize) -> Option<u64> {
        let stage = self.tasks.take_group(most, &mut self.group)?;
        let added = self.inserters.added;
        let work_a_task = match stage {
            Stage::Split => self.split(store, length),
            Stage::Regroup | Stage::Centre => self.regroup(store, length, stage),
            Stage::CentreLeaves => self.centre_leaves(store),
            Stage::Join => self.join(store),
            Stage::Kernel => self.run_kernel(store, length, Speed::Full),
            Stage::SlowKernel => self.run_kernel(store, length, Speed::Slow),
            Stage::Watch | Stage::Free => unreachable!("these are never ready"),
        };
        Some(
            work::ROUND
                + work_a_task * self.group.len() as u64
                + work::NEW_ENTRY * (self.inserters.added - added),
        )
    }

    #[inline(never)]
    fn split(&mut self, store: &Store, length: &StepLength) -> u64 {
        let (tasks, nodes) = (&mut self.tasks, |level| &store.level(level).nodes);
        for &task in &self.group {
            let (level, [nw, ne, sw, se]) =
                (tasks.get(task).job.level - 1, tasks.get(task).first_four());
            let below = nodes(level).view();
            let children = [
                below.entry(nw).key(),
                below.entry(ne).key(),
                below.entry(sw).key(),
                below.entry(se).key(),
            ];
            self.splits.push(task, level, quad::between(children));
        }
        for found in self.splits.resolve(nodes, &mut self.inserters, tasks) {
            let (task, [n, w, c, e, s]) = (tasks.get(found.task), found.ids);
            let [nw, ne, sw, se] = task.first_four();
            let (speed, next) = match length.halves(task.job) {
                (speed, Some(_)) => (speed, Stage::Regroup),
                (speed, None) if task.job.level == LOWEST + 1 => (speed, Stage::CentreLeaves),
                (speed, None) => (speed, Stage::Centre),
            };
            tasks.require(
                store,
                found.task,
                [nw, ne, sw, se, n, w, c, e, s],
                speed,
                next,
            );
        }
        tasks.link_missing_parts(store);
        5 * work::LOOK_UP
    }

    #[inline(never)]
    fn regroup(&mut self, store: &Store, length: &StepLength, stage: Stage) -> u64 {
        let (tasks, nodes) = (&mut self.tasks, |level| &store.level(level).nodes);
        for &task in &self.group {
            let (level, parts) = (tasks.get(task).job.level, &tasks.get(task).parts);
            if stage == Stage::Regroup {
                self.regroups.push(task, level - 1, four(*parts));
            } else {
                let children = parts.map(|id| store.level(level - 2).children(id));
                self.regroups
                    .push(task, level - 2, four(children).map(quad::middle));
            }
        }
        for found in self.regroups.resolve(nodes, &mut self.inserters, tasks) {
            match length.halves(tasks.get(found.task).job) {
                (_, Some(speed)) => tasks.require(store, found.task, found.ids, speed, Stage::Join),
                (_, None) => tasks.set_quarters(found.task, found.ids),
            }
        }
        tasks.link_missing_parts(store);
        4 * work::LOOK_UP
    }

    #[inline(never)]
    fn join(&mut self, store: &Store) -> u64 {
        let (tasks, nodes) = (&mut self.tasks, |level| &store.level(level).nodes);
        for &task in &self.group {
            self.joins.push(
                task,
                tasks.get(task).job.level - 1,
                [tasks.get(task).first_four()],
            );
        }
        for found in self.joins.resolve(nodes, &mut self.inserters, tasks) {
            tasks.finish(store, found.task, found.ids[0]);
        }
        tasks.deliver_results();
        work::LOOK_UP
    }

    /// The base case: 32×32 squares.
    #[inline(never)]
    fn run_kernel(&mut self, store: &Store, length: &StepLength, speed: Speed) -> u64 {
        let tasks = &mut self.tasks;
        self.squares.clear();
        self.squares.extend(
            self.group
                .iter()
                .map(|&task| store.four_leaves(tasks.get(task).first_four())),
        );
        leaf::advance(
            &store.kernel,
            &self.squares,
            length.at_lowest_level(speed),
            length.odd,
            &mut self.middles,
        );
        for (&task, &middle) in self.group.iter().zip(&self.middles) {
            self.kernels.push(task, leaf::LEVEL, [middle]);
        }
        for found in self
            .kernels
            .resolve(|_| &store.leaves, &mut self.inserters, tasks)
        {
            tasks.finish(store, found.task, found.ids[0]);
        }
        tasks.deliver_results();
        work::WINDOW + work::LOOK_UP
    }

    #[inline(never)]
    fn centre_leaves(&mut self, store: &Store) -> u64 {
        let tasks = &mut self.tasks;
        self.squares.clear();
        for &task in &self.group {
            self.squares.extend(
                four(tasks.get(task).parts)
                    .iter()
                    .map(|&quad| store.four_leaves(quad)),
            );
        }
        leaf::advance(&store.kernel, &self.squares, 0, false, &mut self.middles);
        for (&task, &middles) in self.group.iter().zip(self.middles.as_chunks().0) {
            self.centres.push(task, leaf::LEVEL, middles);
        }
        for found in self
            .centres
            .resolve(|_| &store.leaves, &mut self.inserters, tasks)
        {
            tasks.set_quarters(found.task, found.ids);
        }
        8 * work::LOOK_UP
    }
}

/// The four overlapping quads in a task's nine parts.
#[inline(always)]
fn four<T: Copy>([nw, ne, sw, se, n, w, c, e, s]: [T; 9]) -> [[T; 4]; 4] {
    quad::four([nw, n, ne, w, c, e, sw, s, se])
}
