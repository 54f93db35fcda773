//! The nodes that one worker is advancing, and which of them waits for which.
//!
//! A task's parts are the results that it needs from the level below. While one is missing, its
//! place holds a link in the list of those who wait for it, so waiting allocates nothing.

use std::mem;

use super::{
    exchange::MOST_WORKERS,
    node::{LOWEST, Quad, Speed, UNKNOWN},
    queue::LevelQueue,
    store::Store,
    table::{END_OF_IDS, Id},
};
use crate::pattern::ones;

/// An index into a worker's tasks.
pub(super) type TaskId = u32;

/// A part of a task: 16 times the task, plus the part's place.
type Link = u32;
const END_OF_LIST: Link = Link::MAX;

const TASK_BITS: u32 = END_OF_IDS.ilog2() - MOST_WORKERS.ilog2();

/// What a node's memo holds while a task works on it: a worker and its task, above every id.
///
/// A claim is a plain store. If two workers race, both work the node out, and they agree.
#[derive(Clone, Copy)]
pub(super) struct Claim(u32);

impl Claim {
    fn first_of(worker: usize) -> Self {
        Self(END_OF_IDS | (worker as u32) << TASK_BITS)
    }

    #[inline(always)]
    fn for_task(self, task: TaskId) -> u32 {
        self.0 | task
    }

    /// The task of this worker that a memo names, if it names one.
    #[inline(always)]
    fn task_in(self, memo: u32) -> Option<TaskId> {
        (memo != UNKNOWN && (memo ^ self.0) >> TASK_BITS == 0).then_some(memo ^ self.0)
    }
}

/// A node to be advanced.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub id: Id,
    pub level: u32,
    pub speed: Speed,
}

/// What a task does next, once it has all its parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Finds the nine overlapping squares of half its side, and asks for their results.
    Split,
    /// Puts those together as four squares, and asks for their results.
    Regroup,
    /// Or, if the step is over, just takes the middles of the four.
    Centre,
    /// The same where the middles are leaves.
    CentreLeaves,
    /// Puts four quarters together as its own result.
    Join,
    /// In place of all that, at the lowest level: runs the kernel.
    Kernel,
    /// Another worker has the node: watches its memo.
    Watch,
    /// Not in use.
    Free,
}

#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Task {
    pub job: Job,
    pub stage: Stage,
    /// At first its children. Later, squares two levels down, or links; the corners of nine come first.
    pub parts: [u32; 9],
    /// The parts that are links, a bit each.
    missing: u32,
    waiting: Link,
}

impl Task {
    /// Visits each id that it holds, with its level.
    pub fn for_each_id(&mut self, mut visit: impl FnMut(u32, &mut Id)) {
        let (depth, parts) = match self.stage {
            Stage::Split | Stage::Kernel => (1, 0xf),
            Stage::Regroup | Stage::Centre | Stage::CentreLeaves => (2, 0x1ff),
            Stage::Join => (2, 0xf),
            Stage::Watch => (0, 0),
            Stage::Free => return,
        };
        visit(self.job.level, &mut self.job.id);
        for at in ones(u64::from(parts & !self.missing)) {
            visit(self.job.level - depth, &mut self.parts[at as usize]);
        }
    }

    #[inline(always)]
    pub fn first_four(&self) -> Quad {
        let [nw, ne, sw, se, ..] = self.parts;
        [nw, ne, sw, se]
    }
}

pub(super) struct Tasks {
    claim: Claim,
    pub all: Vec<Task>,
    /// How many have been given to other workers.
    pub handed_over: u64,
    /// Those at [`Stage::Split`].
    pub unstarted: LevelQueue,
    /// By stage, the others that lack no part.
    ready: [Vec<TaskId>; Stage::Free as usize + 1],
}

impl Tasks {
    pub fn new(worker: usize) -> Self {
        Self {
            claim: Claim::first_of(worker),
            all: Vec::new(),
            handed_over: 0,
            unstarted: LevelQueue::default(),
            ready: Default::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.all.capacity() * (size_of::<Task>() + 2 * size_of::<TaskId>())
    }

    pub fn is_empty(&self) -> bool {
        self.ready[Stage::Free as usize].len() == self.all.len()
    }

    #[inline(always)]
    pub fn get(&self, task: TaskId) -> &Task {
        &self.all[task as usize]
    }

    #[inline(always)]
    pub fn ready(&mut self, stage: Stage) -> &mut Vec<TaskId> {
        &mut self.ready[stage as usize]
    }

    /// Whether any task could go on now.
    pub fn has_ready(&self) -> bool {
        self.unstarted.len() > 0
            || self.ready[..Stage::Watch as usize]
                .iter()
                .any(|tasks| !tasks.is_empty())
    }

    /// Gives up half of its largest unstarted nodes, and watches them instead.
    pub fn hand_over(&mut self) -> Vec<Job> {
        let tasks = self.unstarted.split_off_highest();
        self.handed_over += tasks.len() as u64;
        tasks
            .iter()
            .for_each(|&task| self.move_to(task, Stage::Watch));
        tasks.into_iter().map(|task| self.get(task).job).collect()
    }

    /// Queues a task whose present stage has been given up.
    #[cold]
    pub fn queue_again(&mut self, task: TaskId) {
        match self.get(task).stage {
            Stage::Split => self.unstarted.push(self.get(task).job.level, task),
            stage => self.ready(stage).push(task),
        }
    }

    #[inline(always)]
    pub fn move_to(&mut self, task: TaskId, stage: Stage) {
        self.all[task as usize].stage = stage;
        self.ready(stage).push(task);
    }

    #[inline(always)]
    fn add(&mut self, job: Job) -> TaskId {
        let task = self
            .ready(Stage::Free)
            .pop()
            .unwrap_or_else(|| self.extend(job));
        let new = &mut self.all[task as usize];
        (new.job, new.waiting) = (job, END_OF_LIST);
        task
    }

    #[cold]
    fn extend(&mut self, job: Job) -> TaskId {
        // A depth-first search holds a few hundred tasks a level, which is far from this.
        assert!(self.all.len() + 1 < 1 << TASK_BITS);
        self.all.push(Task {
            job,
            stage: Stage::Free,
            parts: [0; 9],
            missing: 0,
            waiting: END_OF_LIST,
        });
        self.all.len() as TaskId - 1
    }

    /// Claims a node, and queues a task for it.
    pub fn start(&mut self, store: &Store, job: Job) {
        let task = self.add(job);
        self.claim(store, task, job);
    }

    #[inline(always)]
    fn claim(&mut self, store: &Store, task: TaskId, job: Job) {
        let level = store.level(job.level);
        level.memo(job.speed, job.id).set(self.claim.for_task(task));
        let children = level.children(job.id);
        store.prefetch(job.level - 1, &children);
        let new = &mut self.all[task as usize];
        new.parts[..4].copy_from_slice(&children);
        if job.level == LOWEST {
            self.move_to(task, Stage::Kernel);
        } else {
            new.stage = Stage::Split;
            self.unstarted.push(job.level, task);
        }
    }

    /// Asks for the results of these squares of the level below. With them, the task goes on to `next`.
    #[inline(always)]
    pub fn require<const N: usize>(
        &mut self,
        store: &Store,
        task: TaskId,
        ids: [Id; N],
        speed: Speed,
        next: Stage,
    ) {
        let parent = &mut self.all[task as usize];
        let level = parent.job.level - 1;
        let (below, mut missing) = (store.level(level), 0);
        let (nodes, slow) = (below.nodes.view(), &below.slow[..]);
        for (part, &id) in parent.parts.iter_mut().zip(&ids) {
            *part = match speed {
                Speed::Full => nodes.entry(id).result.get(),
                Speed::Slow => slow[id as usize].get(),
            };
            missing = missing >> 1 | *part & END_OF_IDS;
        }
        missing >>= 32 - N;
        (parent.stage, parent.missing) = (next, missing);
        if missing == 0 {
            return self.ready(next).push(task);
        }
        for at in ones(missing.into()) {
            let job = Job {
                id: ids[at as usize],
                level,
                speed,
            };
            // Read again, since a square may occur twice.
            let memo = below.memo(speed, job.id).get();
            let link = 16 * task + at;
            let earlier = match self.claim.task_in(memo) {
                Some(child) => mem::replace(&mut self.all[child as usize].waiting, link),
                None => {
                    let child = self.add(job);
                    self.all[child as usize].waiting = link;
                    match memo {
                        UNKNOWN => self.claim(store, child, job),
                        _ => self.move_to(child, Stage::Watch),
                    }
                    END_OF_LIST
                }
            };
            self.all[task as usize].parts[at as usize] = earlier;
        }
    }

    /// Gives a task the four quarters of its result.
    #[inline(always)]
    pub fn set_quarters(&mut self, task: TaskId, quarters: [Id; 4]) {
        self.all[task as usize].parts[..4].copy_from_slice(&quarters);
        self.move_to(task, Stage::Join);
    }

    /// Records a task's result, and hands it to those that wait for it.
    #[inline(always)]
    pub fn finish(&mut self, store: &Store, task: TaskId, result: Id) {
        let Job { id, level, speed } = self.get(task).job;
        store.level(level).memo(speed, id).set(result);
        self.release(task, result);
    }

    #[inline(always)]
    fn release(&mut self, task: TaskId, result: Id) {
        let mut link = self.get(task).waiting;
        while link != END_OF_LIST {
            let (parent, at) = (link / 16, link as usize % 16);
            let waiting = &mut self.all[parent as usize];
            link = mem::replace(&mut waiting.parts[at], result);
            waiting.missing &= !(1 << at);
            if waiting.missing == 0 {
                let stage = waiting.stage;
                self.ready(stage).push(parent);
            }
        }
        self.move_to(task, Stage::Free);
    }

    /// Looks at a watched node. False if another worker still has it.
    #[inline]
    pub fn poll(&mut self, store: &Store, task: TaskId) -> bool {
        let job = self.get(task).job;
        match store.level(job.level).memo(job.speed, job.id).get() {
            // A collection has dropped the result.
            UNKNOWN => self.claim(store, task, job),
            END_OF_IDS.. => return false,
            result => self.release(task, result),
        }
        true
    }

    /// Drops every task, and takes the claims off their nodes. No other worker may be running.
    pub fn abandon(&mut self, store: &Store) {
        for task in self.all.drain(..).filter(|task| task.stage != Stage::Free) {
            let memo = store
                .level(task.job.level)
                .memo(task.job.speed, task.job.id);
            if memo.id().is_none() {
                memo.set(UNKNOWN);
            }
        }
        self.unstarted.clear();
        self.ready.iter_mut().for_each(Vec::clear);
    }
}
