//! The look-ups of many tasks, made together.
//!
//! Each pass asks for the memory that the next one reads, so their cache misses overlap; and only
//! the last, which adds the new squares, branches on what it finds.

use super::{TaskId, tasks::Tasks};
use crate::engine::hash::two_states::store::table::{Entry, Id, Inserter, Probe, Table};

/// The `N` squares of one level that a task needs the ids of.
#[repr(C, align(16))]
pub(crate) struct LookUp<K, const N: usize> {
    keys: [K; N],
    probes: [Probe; N],
    pub ids: [Id; N],
    pub task: TaskId,
    level: u32,
}

/// How one worker adds squares to the store.
#[derive(Default)]
pub(crate) struct Inserters {
    pub by_level: Vec<Inserter>,
    /// Whether other workers are running.
    pub is_shared: bool,
    /// A level whose table has been found full.
    pub full: Option<u32>,
    /// How many look-ups have found nothing at first: a little more than the new squares.
    pub added: u64,
}

/// The look-ups of one round. Its lists are reused, so that a round allocates nothing.
pub(crate) struct Batch<E: Entry, const N: usize> {
    look_ups: Vec<LookUp<E::Key, N>>,
    len: usize,
    /// For each look-up with a wrong guess: 256 times its place, and a bit for each such key.
    misses: Vec<u32>,
}

impl<E: Entry, const N: usize> Batch<E, N> {
    pub fn new() -> Self {
        Self {
            look_ups: Vec::new(),
            len: 0,
            misses: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, task: TaskId, level: u32, keys: [E::Key; N]) {
        if self.len == self.look_ups.len() {
            self.extend();
        }
        let look_up = &mut self.look_ups[self.len];
        (look_up.task, look_up.level, look_up.keys) = (task, level, keys);
        self.len += 1;
    }

    #[cold]
    fn extend(&mut self) {
        let (keys, probes) = ([E::Key::default(); N], [Probe::default(); N]);
        self.look_ups.push(LookUp {
            keys,
            probes,
            ids: [0; N],
            task: 0,
            level: 0,
        });
        self.misses.push(0);
    }

    /// Finds the ids, and empties the batch. If a table is full, it queues the tasks again instead.
    #[inline(always)]
    pub fn resolve<'a>(
        &mut self,
        table: impl Fn(u32) -> &'a Table<E>,
        inserters: &mut Inserters,
        tasks: &mut Tasks,
    ) -> &[LookUp<E::Key, N>]
    where
        E: 'a,
    {
        let look_ups = &mut self.look_ups[..std::mem::take(&mut self.len)];
        let is_shared = inserters.is_shared;
        for look_up in &mut *look_ups {
            let table = table(look_up.level).view();
            for (probe, key) in look_up.probes.iter_mut().zip(&look_up.keys) {
                *probe = table.probe(key);
            }
        }
        for look_up in &mut *look_ups {
            let table = table(look_up.level).view();
            for (id, &probe) in look_up.ids.iter_mut().zip(&look_up.probes) {
                *id = table.guess(probe, is_shared);
            }
        }
        let (misses, mut count) = (&mut self.misses[..], 0);
        for (at, look_up) in (0..).zip(&*look_ups) {
            let (table, mut wrong) = (table(look_up.level).view(), 0);
            for (&id, key) in look_up.ids.iter().zip(&look_up.keys).rev() {
                wrong = 2 * wrong + u32::from(!table.entry(id).has_key(key));
            }
            misses[count] = at << 8 | wrong;
            count += usize::from(wrong != 0);
        }
        let mut next = 0;
        while next < count {
            let miss = misses[next];
            let (look_up, at) = (
                &mut look_ups[miss as usize >> 8],
                miss.trailing_zeros() as usize,
            );
            misses[next] = miss & (miss - 1);
            next += usize::from(misses[next] & 0xff == 0);
            let (key, probe) = (&look_up.keys[at], look_up.probes[at]);
            let inserter = &mut inserters.by_level[look_up.level as usize];
            let Some(id) = table(look_up.level)
                .view()
                .find_or_add(key, probe, inserter, is_shared)
            else {
                inserters.full = Some(look_up.level);
                look_ups
                    .iter()
                    .for_each(|look_up| tasks.queue_again(look_up.task));
                return &[];
            };
            look_up.ids[at] = id;
            inserters.added += 1;
        }
        look_ups
    }
}
