//! One thread's share of a step: Gosper's recursion, taken in whatever order the results arrive.
//!
//! To advance a node, advance the nine overlapping squares of half its side; put their results
//! together as four squares, and advance those; their results are the quarters of the node's own.
//!
//! Taken one node at a time, that waits on one cache miss after another. Here each node is a
//! [task](super::tasks), and a round moves a few dozen of them, of any levels, one stage on through
//! the [pipelines](super::pipeline). There is no recursion, so no depth overflows the stack; and a
//! worker can stop after any round, and carry on later.

use num_bigint::BigUint;

use super::{
    leaf::{self, Leaf, LeafEntry},
    node::{self, LOWEST, Node, Quad, Speed},
    pipeline::{Inserters, Pipeline},
    store::Store,
    table::{Entry, Id},
    tasks::{Job, Stage, TaskId, Tasks},
    work,
};

/// How far a step goes.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct StepLength {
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

    pub fn generations(&self) -> &BigUint {
        &self.generations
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
pub(super) struct Worker {
    pub tasks: Tasks,
    pub inserters: Inserters,
    /// Whether other workers are running.
    pub is_shared: bool,
    /// The work and the number of its latest rounds.
    pub window: (u64, u64),
    splits: Pipeline<Node, 5>,
    regroups: Pipeline<Node, 4>,
    joins: Pipeline<Node, 1>,
    kernels: Pipeline<LeafEntry, 1>,
    centres: Pipeline<LeafEntry, 4>,
    /// The tasks, inputs and outputs of one call of the kernel.
    group: Vec<TaskId>,
    quads: Vec<Quad>,
    leaves: Vec<Leaf>,
}

impl Worker {
    pub fn new(index: usize) -> Self {
        Self {
            tasks: Tasks::new(index),
            inserters: Inserters::default(),
            is_shared: false,
            window: (0, 0),
            splits: Pipeline::new(),
            regroups: Pipeline::new(),
            joins: Pipeline::new(),
            kernels: Pipeline::new(),
            centres: Pipeline::new(),
            group: Vec::new(),
            quads: Vec::new(),
            leaves: Vec::new(),
        }
    }

    /// The tasks that have look-ups in flight.
    pub fn in_flight(&self) -> usize {
        self.splits.len()
            + self.regroups.len()
            + self.joins.len()
            + self.kernels.len()
            + self.centres.len()
    }

    /// Gives up the look-ups in flight, which a change to the tables would spoil.
    pub fn cancel_look_ups(&mut self) {
        self.splits.cancel(&mut self.tasks);
        self.regroups.cancel(&mut self.tasks);
        self.joins.cancel(&mut self.tasks);
        self.kernels.cancel(&mut self.tasks);
        self.centres.cancel(&mut self.tasks);
    }

    /// Moves every look-up in flight on, and starts about `group` tasks of each stage. Returns the
    /// work done. The later stages take more, so that tasks are finished before others are begun.
    pub fn round(&mut self, store: &Store, length: &StepLength, group: usize) -> u64 {
        let added = self.inserters.added;
        self.run_kernel(store, length, 4 * group);
        self.centre_leaves(store, 2 * group);
        self.join(store, 2 * group);
        self.regroup(store, length, 2 * group);
        self.split(store, length, group);
        let windows = self.kernels.started() + self.centres.started();
        let look_ups =
            windows + self.joins.started() + self.regroups.started() + self.splits.started();
        work::ROUND
            + work::WINDOW * windows as u64
            + work::LOOK_UP * look_ups as u64
            + work::NEW_ENTRY * (self.inserters.added - added)
    }

    #[inline(never)]
    fn split(&mut self, store: &Store, length: &StepLength, most: usize) {
        let nodes = |level| &store.level(level).nodes;
        self.splits.advance(
            nodes,
            &mut self.inserters,
            self.is_shared,
            &mut self.tasks,
            |tasks, task, [n, w, c, e, s]| {
                let job = tasks.get(task).job;
                let [nw, ne, sw, se] = tasks.get(task).first_four();
                let (speed, next) = match length.halves(job) {
                    (speed, Some(_)) => (speed, Stage::Regroup),
                    (speed, None) if job.level == LOWEST + 1 => (speed, Stage::CentreLeaves),
                    (speed, None) => (speed, Stage::Centre),
                };
                tasks.require(store, task, [nw, ne, sw, se, n, w, c, e, s], speed, next);
            },
        );
        for _ in 0..most {
            let Some(task) = self.tasks.unstarted.pop_lowest() else {
                break;
            };
            let (level, [nw, ne, sw, se]) = (
                self.tasks.get(task).job.level - 1,
                self.tasks.get(task).first_four(),
            );
            let below = nodes(level).view();
            let children = [
                below.entry(nw).key(),
                below.entry(ne).key(),
                below.entry(sw).key(),
                below.entry(se).key(),
            ];
            self.splits
                .start(task, level, nodes(level), node::between(children));
        }
    }

    #[inline(never)]
    fn regroup(&mut self, store: &Store, length: &StepLength, most: usize) {
        let nodes = |level| &store.level(level).nodes;
        self.regroups.advance(
            nodes,
            &mut self.inserters,
            self.is_shared,
            &mut self.tasks,
            |tasks, task, ids| match length.halves(tasks.get(task).job) {
                (_, Some(speed)) => tasks.require(store, task, ids, speed, Stage::Join),
                (_, None) => tasks.set_quarters(task, ids),
            },
        );
        for _ in 0..most {
            let Some(task) = self.tasks.ready(Stage::Regroup).pop() else {
                break;
            };
            let level = self.tasks.get(task).job.level - 1;
            self.regroups
                .start(task, level, nodes(level), four(self.tasks.get(task).parts));
        }
        for _ in 0..most {
            let Some(task) = self.tasks.ready(Stage::Centre).pop() else {
                break;
            };
            let level = self.tasks.get(task).job.level - 2;
            let parts = self
                .tasks
                .get(task)
                .parts
                .map(|id| store.level(level).children(id));
            self.regroups
                .start(task, level, nodes(level), four(parts).map(node::middle));
        }
    }

    #[inline(never)]
    fn join(&mut self, store: &Store, most: usize) {
        let nodes = |level| &store.level(level).nodes;
        self.joins.advance(
            nodes,
            &mut self.inserters,
            self.is_shared,
            &mut self.tasks,
            |tasks, task, [result]| {
                tasks.finish(store, task, result);
            },
        );
        for _ in 0..most {
            let Some(task) = self.tasks.ready(Stage::Join).pop() else {
                break;
            };
            let (level, [nw, ne, sw, se, ..]) = (
                self.tasks.get(task).job.level - 1,
                self.tasks.get(task).parts,
            );
            self.joins
                .start(task, level, nodes(level), [[nw, ne, sw, se]]);
        }
    }

    /// The base case: 32×32 squares.
    #[inline(never)]
    fn run_kernel(&mut self, store: &Store, length: &StepLength, most: usize) {
        self.kernels.advance(
            |_| &store.leaves,
            &mut self.inserters,
            self.is_shared,
            &mut self.tasks,
            |tasks, task, [result]| {
                tasks.finish(store, task, result);
            },
        );
        // One call of the kernel has one speed.
        let Some(&newest) = self.tasks.ready(Stage::Kernel).last() else {
            return;
        };
        let speed = self.tasks.get(newest).job.speed;
        while self.group.len() < most
            && let Some(task) = self.tasks.ready(Stage::Kernel).pop()
        {
            let job = self.tasks.get(task).job;
            if job.speed != speed {
                self.tasks.queue_again(task);
                break;
            }
            self.group.push(task);
            self.quads.push(self.tasks.get(task).first_four());
        }
        leaf::advance(
            &store.kernel,
            &store.leaves,
            &self.quads,
            length.at_lowest_level(speed),
            length.odd,
            &mut self.leaves,
        );
        for (task, leaf) in self.group.drain(..).zip(self.leaves.drain(..)) {
            self.kernels.start(task, leaf::LEVEL, &store.leaves, [leaf]);
        }
        self.quads.clear();
    }

    #[inline(never)]
    fn centre_leaves(&mut self, store: &Store, most: usize) {
        self.centres.advance(
            |_| &store.leaves,
            &mut self.inserters,
            self.is_shared,
            &mut self.tasks,
            Tasks::set_quarters,
        );
        for _ in 0..most {
            let Some(task) = self.tasks.ready(Stage::CentreLeaves).pop() else {
                break;
            };
            let quads: [[Id; 4]; 4] = four(self.tasks.get(task).parts);
            leaf::advance(
                &store.kernel,
                &store.leaves,
                &quads,
                0,
                false,
                &mut self.leaves,
            );
            self.centres.start(
                task,
                leaf::LEVEL,
                &store.leaves,
                std::array::from_fn(|at| self.leaves[at]),
            );
            self.leaves.clear();
        }
    }
}

/// The four overlapping quads in a task's nine parts.
#[inline(always)]
fn four<T: Copy>([nw, ne, sw, se, n, w, c, e, s]: [T; 9]) -> [[T; 4]; 4] {
    node::four([nw, n, ne, w, c, e, sw, s, se])
}
