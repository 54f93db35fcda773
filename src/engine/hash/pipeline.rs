//! Look-ups in flight. Each takes three rounds, and its cache misses fall between them.

use std::{mem, ops::Range};

use super::{
    table::{Entry, Id, Inserter, Table},
    tasks::{TaskId, Tasks},
};

/// The `N` squares of one level that a task needs the ids of.
struct LookUp<K, const N: usize> {
    task: TaskId,
    level: u32,
    keys: [K; N],
    hashes: [u64; N],
    ids: [Id; N],
}

/// The ids that one worker may give to new squares.
#[derive(Default)]
pub(super) struct Allocator {
    /// By level.
    pub spare: Vec<Range<Id>>,
    pub inserter: Inserter,
    /// A level whose table has been found full.
    pub full: Option<u32>,
}

pub(super) struct Pipeline<E: Entry, const N: usize> {
    hashed: Vec<LookUp<E::Key, N>>,
    guessed: Vec<LookUp<E::Key, N>>,
}

impl<E: Entry, const N: usize> Pipeline<E, N> {
    pub fn new() -> Self {
        Self {
            hashed: Vec::new(),
            guessed: Vec::new(),
        }
    }

    /// The tasks in flight.
    pub fn len(&self) -> usize {
        self.hashed.len() + self.guessed.len()
    }

    /// The look-ups that were started in this round.
    pub fn started(&self) -> usize {
        N * self.hashed.len()
    }

    #[inline(always)]
    pub fn start(&mut self, task: TaskId, level: u32, table: &Table<E>, keys: [E::Key; N]) {
        let mut hashes = [0; N];
        for (hash, key) in hashes.iter_mut().zip(&keys) {
            *hash = table.hash(key);
        }
        self.hashed.push(LookUp {
            task,
            level,
            keys,
            hashes,
            ids: [0; N],
        });
    }

    /// Passes the oldest look-ups to `found`, and moves the others on. A task that finds its table
    /// full is queued again.
    #[inline(always)]
    pub fn advance<'a>(
        &mut self,
        table: impl Fn(u32) -> &'a Table<E>,
        allocator: &mut Allocator,
        tasks: &mut Tasks,
        mut found: impl FnMut(&mut Tasks, TaskId, [Id; N]),
    ) where
        E: 'a,
    {
        'tasks: for look_up in &self.guessed {
            let (table, spare) = (
                table(look_up.level),
                &mut allocator.spare[look_up.level as usize],
            );
            let mut ids = look_up.ids;
            for (at, id) in ids.iter_mut().enumerate() {
                let (key, hash) = (&look_up.keys[at], look_up.hashes[at]);
                match table.resolve(key, hash, *id, spare, &mut allocator.inserter) {
                    Some(resolved) => *id = resolved,
                    None => {
                        allocator.full = Some(look_up.level);
                        tasks.queue(look_up.task);
                        continue 'tasks;
                    }
                }
            }
            found(tasks, look_up.task, ids);
        }
        self.guessed.clear();
        mem::swap(&mut self.hashed, &mut self.guessed);
        let is_shared = allocator.inserter.is_shared;
        for look_up in &mut self.guessed {
            let table = table(look_up.level);
            for (id, &hash) in look_up.ids.iter_mut().zip(&look_up.hashes) {
                *id = table.guess(hash, is_shared);
            }
        }
    }

    /// Queues every task in flight again.
    pub fn cancel(&mut self, tasks: &mut Tasks) {
        for look_up in self.hashed.drain(..).chain(self.guessed.drain(..)) {
            tasks.queue(look_up.task);
        }
    }
}
