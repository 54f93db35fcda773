//! The nodes that one worker is advancing, and which of them waits for which.
//!
//! A task's parts are the results that it needs from the level below. While one is missing, its
//! place holds a link in the list of those who wait for it, so waiting allocates nothing.

use std::{array, hint::select_unpredictable, mem};

use bytemuck::Zeroable;

use super::{TaskId, exchange::MOST_WORKERS, queue::LevelQueue};
use crate::{
    engine::hash::{
        quad::Quad,
        two_states::store::{
            Store,
            node::{LOWEST, Memo, Speed, UNKNOWN},
            table::{END_OF_IDS, Id},
        },
    },
    pattern::ones,
};

/// A part of a task: 16 times the task, plus the part's place.
type Link = u32;
const END_OF_LIST: Link = Link::MAX;

const TASK_BITS: u32 = END_OF_IDS.ilog2() - MOST_WORKERS.ilog2();

/// What a node's memo holds while a task works on it: a worker and its task, above every id.
///
/// A claim is a plain store. If two workers race, both work the node out, and they agree.
#[derive(Clone, Copy)]
pub(crate) struct Claim(u32);

impl Claim {
    fn first_of(worker: usize) -> Self {
        Self(END_OF_IDS | (worker as u32) << TASK_BITS)
    }

    #[inline(always)]
    fn for_task(self, task: TaskId) -> u32 {
        self.0 | task
    }

    /// Whether a memo's value is a claim of this worker.
    #[inline(always)]
    fn is_in(self, value: u32) -> bool {
        // The last task of all is left out, since its claim could be `UNKNOWN`.
        self.task_in(value) < (1 << TASK_BITS) - 1
    }

    #[inline(always)]
    fn task_in(self, value: u32) -> TaskId {
        value ^ self.0
    }
}

/// A node to be advanced.
#[derive(Clone, Copy)]
pub(crate) struct Job {
    pub id: Id,
    pub level: u32,
    pub speed: Speed,
}

/// What a task does next, once it has all its parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Finds the nine overlapping squares of half its side, and asks for their results.
    Split,
    /// Puts those together as four squares, and asks for their results.
    Regroup,
    /// In place of `Regroup`, if the nine results are far enough on in time: takes the middles of
    /// the four squares.
    Centre,
    /// As `Centre`, where those middles are leaves.
    CentreLeaves,
    /// Puts four quarters together as its own result.
    Join,
    /// The only stage at the lowest level: runs the kernel at full speed.
    Kernel,
    /// As `Kernel`, for a shorter step.
    SlowKernel,
    /// Another worker has the node: watches its memo.
    Watch,
    /// Not in use.
    Free,
}

#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct Task {
    pub job: Job,
    pub stage: Stage,
    /// The node's children, until it is split. Then the results that it has asked for, or a link in
    /// place of each that is missing. Of nine results, those of the corners come first.
    pub parts: [u32; 9],
    /// The parts that are links, a bit each.
    missing: u32,
    waiting: Link,
}

impl Task {
    /// Visits each id that it holds, with its level.
    pub fn for_each_id(&mut self, mut visit: impl FnMut(u32, &mut Id)) {
        let (depth, parts) = match self.stage {
            Stage::Split | Stage::Kernel | Stage::SlowKernel => (1, 0xf),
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

/// A result on its way along a list of tasks that wait for it.
type Delivery = (Link, Id);

/// One worker's tasks.
///
/// The CPU cannot predict whether a part is known or a task is ready. So the answers go into lists
/// without a branch, and a later loop takes each list whole.
pub(crate) struct Tasks {
    claim: Claim,
    pub all: Vec<Task>,
    /// How many have been given to other workers.
    pub handed_over: u64,
    /// The tasks at [`Stage::Split`].
    pub unstarted: LevelQueue,
    /// By stage, the started tasks that have all their parts.
    ready: [Vec<TaskId>; Stage::Free as usize + 1],
    /// This list and the next two are empty between rounds.
    requests: Vec<Request>,
    claimed: Vec<TaskId>,
    deliveries: Vec<Delivery>,
}

/// The squares whose results a task has asked for, and which of them it is not yet linked to.
struct Request {
    task: TaskId,
    ids: [Id; 9],
    unlinked: u32,
    level: u32,
    speed: Speed,
}

#[inline(always)]
fn push_if<T>(list: &mut Vec<T>, item: T, condition: bool) {
    let len = list.len();
    list.push(item);
    list.truncate(len + usize::from(condition));
}

impl Tasks {
    pub fn new(worker: usize) -> Self {
        Self {
            claim: Claim::first_of(worker),
            all: Vec::new(),
            handed_over: 0,
            unstarted: LevelQueue::default(),
            ready: Default::default(),
            requests: Vec::new(),
            claimed: Vec::new(),
            deliveries: Vec::new(),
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

    /// How many tasks could go on now.
    pub fn ready_count(&self) -> usize {
        self.unstarted.len()
            + self.ready[..Stage::Watch as usize]
                .iter()
                .map(Vec::len)
                .sum::<usize>()
    }

    /// Fills `group` with up to `most` tasks of the stage that has most ready. Of stages with that
    /// many it takes the last, so that tasks are finished before others are begun.
    #[inline]
    pub fn take_group(&mut self, most: usize, group: &mut Vec<TaskId>) -> Option<Stage> {
        use Stage::*;
        const STAGES: [Stage; 7] = [
            Split,
            Regroup,
            Centre,
            CentreLeaves,
            Join,
            Kernel,
            SlowKernel,
        ];
        let rank = |stage: Stage| {
            let count = if stage == Split {
                self.unstarted.len()
            } else {
                self.ready[stage as usize].len()
            };
            count.min(most) * 8 + stage as usize
        };
        let best = STAGES
            .into_iter()
            .fold(0, |best, stage| rank(stage).max(best));
        let (count, stage) = (best / 8, STAGES[best % 8]);
        group.clear();
        if stage == Split {
            self.unstarted.take_lowest(count, group);
        } else {
            let ready = self.ready(stage);
            group.extend_from_slice(&ready[ready.len() - count..]);
            ready.truncate(ready.len() - count);
        }
        (count > 0).then_some(stage)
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
    fn move_to(&mut self, task: TaskId, stage: Stage) {
        self.all[task as usize].stage = stage;
        self.ready(stage).push(task);
    }

    /// A task that is not in use. It is left on the list of free tasks.
    #[inline(always)]
    fn next_free(&mut self) -> TaskId {
        self.ready(Stage::Free)
            .last()
            .copied()
            .unwrap_or_else(|| self.extend())
    }

    #[cold]
    fn extend(&mut self) -> TaskId {
        // A depth-first search holds a few hundred tasks a level, which is far from this.
        assert!(self.all.len() + 1 < 1 << TASK_BITS);
        let (task, job) = (
            self.all.len() as TaskId,
            Job {
                id: 0,
                level: 0,
                speed: Speed::Full,
            },
        );
        self.all.push(Task {
            job,
            stage: Stage::Free,
            parts: [0; 9],
            missing: 0,
            waiting: END_OF_LIST,
        });
        self.ready(Stage::Free).push(task);
        task
    }

    /// Claims a node, and queues a task for it.
    pub fn start(&mut self, store: &Store, job: Job) {
        let task = self.next_free();
        self.ready(Stage::Free).pop();
        self.all[task as usize].job = job;
        self.adopt(store, task);
    }

    fn adopt(&mut self, store: &Store, task: TaskId) {
        let Job { id, level, speed } = self.get(task).job;
        store
            .level(level)
            .memo(speed, id)
            .set(self.claim.for_task(task));
        self.queue_claimed(store, task);
    }

    #[inline(always)]
    fn queue_claimed(&mut self, store: &Store, task: TaskId) {
        let new = &mut self.all[task as usize];
        let Job { id, level, speed } = new.job;
        let children = store.level(level).children(id);
        new.parts[..4].copy_from_slice(&children);
        store.prefetch(level - 1, &children);
        if level == LOWEST {
            self.move_to(
                task,
                if speed == Speed::Full {
                    Stage::Kernel
                } else {
                    Stage::SlowKernel
                },
            );
        } else {
            new.stage = Stage::Split;
            self.unstarted.push(level, task);
        }
    }

    /// Asks for the results of these squares of the level below. With them, the task goes on to
    /// `next`. The round must end with [`link_missing_parts`](Self::link_missing_parts).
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
        push_if(self.ready(next), task, missing == 0);
        let ids = array::from_fn(|at| if at < N { ids[at] } else { 0 });
        push_if(
            &mut self.requests,
            Request {
                task,
                ids,
                unlinked: missing,
                level,
                speed,
            },
            missing != 0,
        );
    }

    /// Links each missing part to the task that will supply it, starting that task if there is none.
    #[inline(never)]
    pub fn link_missing_parts(&mut self, store: &Store) {
        let mut next = 0;
        while let Some(request) = self.requests.get_mut(next) {
            let (task, at) = (request.task, request.unlinked.trailing_zeros());
            let job = Job {
                id: request.ids[at as usize],
                level: request.level,
                speed: request.speed,
            };
            request.unlinked &= request.unlinked - 1;
            next += usize::from(request.unlinked == 0);

            // Read again, since a square may be asked for twice.
            let memo = store.level(job.level).memo(job.speed, job.id);
            let (value, free) = (memo.get(), self.next_free());
            let is_ours = self.claim.is_in(value);
            let child = select_unpredictable(is_ours, self.claim.task_in(value), free);
            let free = self.ready(Stage::Free);
            free.truncate(free.len() - usize::from(!is_ours));
            let waited_for = &mut self.all[child as usize];
            waited_for.job = job;
            self.all[task as usize].parts[at as usize] =
                mem::replace(&mut waited_for.waiting, 16 * task + at);

            let is_new = value == UNKNOWN;
            select_unpredictable(is_new, memo, &Memo::zeroed()).set(self.claim.for_task(child));
            push_if(&mut self.claimed, child, is_new);
            if is_ours == is_new {
                self.move_to(child, Stage::Watch);
            }
        }
        self.requests.clear();
        while let Some(task) = self.claimed.pop() {
            self.queue_claimed(store, task);
        }
    }

    /// Gives a task the four quarters of its result.
    #[inline(always)]
    pub fn set_quarters(&mut self, task: TaskId, quarters: [Id; 4]) {
        self.all[task as usize].parts[..4].copy_from_slice(&quarters);
        self.move_to(task, Stage::Join);
    }

    /// Records a task's result. The round must end with [`deliver_results`](Self::deliver_results).
    #[inline(always)]
    pub fn finish(&mut self, store: &Store, task: TaskId, result: Id) {
        let Job { id, level, speed } = self.get(task).job;
        store.level(level).memo(speed, id).set(result);
        self.free(task, result);
    }

    #[inline(always)]
    fn free(&mut self, task: TaskId, result: Id) {
        let waiting = mem::replace(&mut self.all[task as usize].waiting, END_OF_LIST);
        push_if(
            &mut self.deliveries,
            (waiting, result),
            waiting != END_OF_LIST,
        );
        self.move_to(task, Stage::Free);
    }

    /// Hands the results of finished tasks to those that wait for them.
    #[inline(never)]
    pub fn deliver_results(&mut self) {
        let mut next = 0;
        while let Some(&(link, result)) = self.deliveries.get(next) {
            let (task, at) = (link / 16, link as usize % 16);
            let parent = &mut self.all[task as usize];
            let link = mem::replace(&mut parent.parts[at], result);
            parent.missing &= !(1 << at);
            push_if(
                &mut self.ready[parent.stage as usize],
                task,
                parent.missing == 0,
            );
            push_if(&mut self.deliveries, (link, result), link != END_OF_LIST);
            next += 1;
        }
        self.deliveries.clear();
    }

    /// Looks at up to `most` watched nodes, from the `next` on, and delivers the results that have come.
    #[inline]
    pub fn poll(&mut self, store: &Store, next: &mut usize, most: usize) {
        for _ in 0..most.min(self.ready(Stage::Watch).len()) {
            let watched = self.ready(Stage::Watch);
            *next = next
                .checked_sub(1)
                .filter(|&at| at < watched.len())
                .unwrap_or(watched.len() - 1);
            let task = watched[*next];
            let Job { id, level, speed } = self.get(task).job;
            match store.level(level).memo(speed, id).get() {
                // A collection has dropped the result.
                UNKNOWN => self.adopt(store, task),
                END_OF_IDS.. => continue,
                result => self.free(task, result),
            }
            self.ready(Stage::Watch).swap_remove(*next);
        }
        self.deliver_results();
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
