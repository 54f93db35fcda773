//! Look-ups in flight. Each takes three rounds, and its cache misses fall between them.

use std::mem;

use super::{
    table::{Entry, Id, Inserter, Probe, Table},
    tasks::{TaskId, Tasks},
};

/// The `N` squares of one level that a task needs the ids of.
struct LookUp<K, const N: usize> {
    keys: [K; N],
    probes: [Probe; N],
    ids: [Id; N],
    task: TaskId,
    level: u32,
}

/// A list whose items are written in place, over old ones.
struct Group<K, const N: usize> {
    items: Vec<LookUp<K, N>>,
    len: usize,
}

/// How one worker adds squares to the store.
#[derive(Default)]
pub(super) struct Inserters {
    pub by_level: Vec<Inserter>,
    /// A level whose table has been found full.
    pub full: Option<u32>,
    /// How many look-ups have found nothing at first: about the number of new squares.
    pub added: u64,
}

pub(super) struct Pipeline<E: Entry, const N: usize> {
    /// Those that have asked for their buckets, and those that have asked for their entries.
    probed: Group<E::Key, N>,
    guessed: Group<E::Key, N>,
}

impl<E: Entry, const N: usize> Pipeline<E, N> {
    pub fn new() -> Self {
        let [probed, guessed] = [(); 2].map(|()| Group {
            items: Vec::new(),
            len: 0,
        });
        Self { probed, guessed }
    }

    /// The tasks in flight.
    pub fn len(&self) -> usize {
        self.probed.len + self.guessed.len
    }

    /// The look-ups that were started in this round.
    pub fn started(&self) -> usize {
        N * self.probed.len
    }

    #[inline(always)]
    pub fn start(&mut self, task: TaskId, level: u32, table: &Table<E>, keys: [E::Key; N]) {
        let (Group { items, len }, table) = (&mut self.probed, table.view());
        if *len == items.len() {
            Self::extend(items);
        }
        let look_up = &mut items[*len];
        (look_up.task, look_up.level, look_up.keys) = (task, level, keys);
        for (probe, key) in look_up.probes.iter_mut().zip(&look_up.keys) {
            *probe = table.probe(key);
        }
        *len += 1;
    }

    #[cold]
    fn extend(items: &mut Vec<LookUp<E::Key, N>>) {
        let (keys, probes) = ([E::Key::default(); N], [Probe::default(); N]);
        items.push(LookUp {
            keys,
            probes,
            ids: [0; N],
            task: 0,
            level: 0,
        });
    }

    /// Passes the oldest look-ups to `found`, and moves the others on. A task that finds its table
    /// full is queued again.
    #[inline(always)]
    pub fn advance<'a>(
        &mut self,
        table: impl Fn(u32) -> &'a Table<E>,
        inserters: &mut Inserters,
        is_shared: bool,
        tasks: &mut Tasks,
        mut found: impl FnMut(&mut Tasks, TaskId, [Id; N]),
    ) where
        E: 'a,
    {
        'tasks: for look_up in &mut self.guessed.items[..self.guessed.len] {
            let table = table(look_up.level).view();
            for (at, id) in look_up.ids.iter_mut().enumerate() {
                let key = &look_up.keys[at];
                if table.entry(*id).has_key(key) {
                    continue;
                }
                let inserter = &mut inserters.by_level[look_up.level as usize];
                let Some(resolved) =
                    table.find_or_add(key, look_up.probes[at], inserter, is_shared)
                else {
                    inserters.full = Some(look_up.level);
                    tasks.queue_again(look_up.task);
                    continue 'tasks;
                };
                *id = resolved;
                inserters.added += 1;
            }
            found(tasks, look_up.task, look_up.ids);
        }
        self.guessed.len = 0;
        mem::swap(&mut self.probed, &mut self.guessed);
        for look_up in &mut self.guessed.items[..self.guessed.len] {
            let table = table(look_up.level).view();
            for (id, &probe) in look_up.ids.iter_mut().zip(&look_up.probes) {
                *id = table.guess(probe, is_shared);
            }
        }
    }

    /// Queues every task in flight again.
    pub fn cancel(&mut self, tasks: &mut Tasks) {
        for Group { items, len } in [&mut self.probed, &mut self.guessed] {
            items[..mem::take(len)]
                .iter()
                .for_each(|look_up| tasks.queue_again(look_up.task));
        }
    }
}
