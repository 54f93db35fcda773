//! The bytes that HashLife holds, and how large its tables may grow.

use super::{Store, level::Level, table::Resizable};
use crate::{engine::resources::Resources, sys::AllocError};

/// For each this many bytes in use, one more is left for marking garbage, and for buffers.
const BYTES_A_SPARE_BYTE: usize = 16;

/// The fewest entries that a table has room for after a sweep.
pub(super) const LEAST_SPARE: usize = 16;

pub(crate) struct Quota {
    pub resources: Resources,
    pub tables: usize,
    /// The lists of the step in hand.
    pub workers: usize,
    /// Kept free for a copy of the pattern, which is made to load or save it.
    pub snapshot: usize,
    /// Whether the system has refused a table its memory. Only a collection makes it usable again.
    pub was_refused: bool,
    /// Whether a collection is in sight. Results are then marked as they are reused, and tables do
    /// not round their sizes up.
    pub is_tight: bool,
    /// What each byte of the tables counts as.
    pub(super) weight: usize,
}

impl Quota {
    pub fn new(resources: Resources, tables: usize) -> Self {
        Self {
            resources,
            tables,
            workers: 0,
            snapshot: 0,
            was_refused: false,
            is_tight: false,
            weight: 1,
        }
    }

    /// Whether the tables may take that many bytes in all.
    pub fn allows(&self, tables: usize) -> bool {
        let bytes =
            (tables.saturating_mul(self.weight)).saturating_add(self.workers + self.snapshot);
        let spare = bytes / BYTES_A_SPARE_BYTE;
        self.resources.allows(bytes.saturating_add(spare))
    }

    /// The most that it [allows](Self::allows).
    pub fn room(&self) -> usize {
        let bytes = self.resources.room() / (BYTES_A_SPARE_BYTE + 1) * BYTES_A_SPARE_BYTE;
        bytes.saturating_sub(self.workers + self.snapshot) / self.weight
    }

    /// The most nodes that a worker advances together.
    pub fn batch(&self) -> usize {
        /// Making every level's batch one node longer keeps about this much more from being collected.
        const BYTES_A_NODE: usize = 32 << 10;
        let longest = self.resources.tuning.hash.batch;
        let lengths = [longest, longest / 8].into_iter();
        let mut fitting = lengths.filter(|length| self.resources.allows(length * BYTES_A_NODE));
        fitting.next().unwrap_or(1).max(1)
    }

    pub fn claim(&mut self, bytes: usize) -> Result<(), AllocError> {
        if !self.allows(self.tables + bytes) {
            return Err(AllocError);
        }
        self.tables += bytes;
        Ok(())
    }

    /// Makes room for `count` more entries, and allows for that many bytes `beside` each. A table
    /// grows a lot while it is small, and a little near the limit.
    pub fn reserve(
        &mut self,
        table: &mut dyn Resizable,
        count: usize,
        beside: usize,
    ) -> Result<(), AllocError> {
        let needed = table.len() + count;
        if needed <= table.capacity() {
            return Ok(());
        }
        self.is_tight = self.is_tight || !self.allows(self.tables.saturating_mul(2));
        if self.is_tight {
            table.make_exact();
        }
        // Only Linux moves pages to a larger mapping; elsewhere the entries are copied.
        let others = match cfg!(target_os = "linux") {
            true => self.tables - table.bytes(),
            false => self.tables,
        };
        let fits = |&capacity: &usize| {
            let beside = beside * (capacity - table.capacity());
            self.allows(table.bytes_with(capacity).saturating_add(others + beside))
        };
        let eighths = match needed {
            0x400.. if self.is_tight => [10, 9],
            0x400..0x10000 => [32, 9],
            _ => [16, 9],
        };
        let capacities = eighths.map(|eighths| needed * eighths / 8);
        let capacity = capacities.into_iter().find(fits).ok_or(AllocError)?;
        self.resize(table, capacity)
    }

    /// Resizes a table and indexes it again, on every core if it is large.
    pub fn resize(&mut self, table: &mut dyn Resizable, capacity: usize) -> Result<(), AllocError> {
        self.tables -= table.bytes();
        let resized = table.resize(capacity);
        self.tables += table.bytes();
        resized.inspect_err(|_| self.was_refused = true)?;
        let (table, len) = (&*table, table.len());
        let share = self.resources.tuning.hash.entries_a_thread;
        match (len >= 2 * share).then(|| self.resources.pool()).flatten() {
            None => table.index(1..len, false),
            Some(pool) => pool.in_place_scope(|scope| {
                let share = len.div_ceil(pool.current_num_threads()).max(share);
                for start in (share..len).step_by(share) {
                    scope.spawn(move |_| table.index(start..len.min(start + share), true));
                }
                table.index(1..share, true);
            }),
        }
        Ok(())
    }
}

/// Sizes the swept tables. What `room` has to spare goes to each as fast as it filled before, so
/// that all will be full at about the same time.
pub(super) fn share_out(store: &mut Store, room: usize) -> Result<(), AllocError> {
    let Store {
        leaves,
        levels,
        motions,
        quota,
        ..
    } = store;
    let room = room.saturating_sub(size_of_val(&levels[..]));
    let mut tables: Vec<(&mut dyn Resizable, usize)> = vec![(leaves, 0)];
    tables.extend(motions.iter_mut().map(|table| (table as _, 0)));
    tables.extend(levels.iter_mut().flat_map(Level::tables));
    let least = |table: &dyn Resizable| table.len() + table.len() / 16 + LEAST_SPARE;
    let total = |count: &dyn Fn(&dyn Resizable) -> usize| -> usize {
        let each = tables.iter();
        each.map(|(table, beside)| count(*table) * (table.bytes_an_entry() + beside))
            .sum()
    };
    let spare = room.saturating_sub(total(&least)) as f64;
    let share = spare / total(&|table| table.turnover()).max(1) as f64;
    let planned = |table: &dyn Resizable| least(table) + (table.turnover() as f64 * share) as usize;

    (quota.was_refused, quota.is_tight) = (false, true);
    // Those that shrink go first, to make room for the others.
    tables.sort_by_key(|(table, _)| planned(*table) > table.capacity());
    let mut outcome = Ok(());
    for (table, _) in tables {
        table.make_exact();
        let capacity = planned(table);
        outcome = outcome.and(quota.resize(table, capacity));
    }
    for level in store.leaf_level + 1..=store.top() {
        outcome = outcome.and(store.change_arrays(level, |_| {}));
    }
    outcome
}
