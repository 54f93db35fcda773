//! Adding up batches in order, so that the census is always exactly that of its first so many soups.

use std::{cmp::Reverse, collections::BTreeMap, mem};

use super::{
    report::Census,
    runner::{Batch, SoupRunner},
    shard::Shard,
};
use crate::{analysis::budget::Halt, base::error::Error, kernel::Kernel};

/// The most soups that wait to be told whether they are among the longest-lived.
const MAX_CANDIDATES: usize = 1 << 16;
/// About the memory that one kind of object takes, in a census, its copy and its JSON.
const BYTES_PER_KIND: usize = 2 << 10;

/// The census so far, and what is on its way into it.
pub(super) struct Collector {
    pub census: Census,
    /// Whether the search must stop for want of memory.
    pub is_full: bool,
    memory: Option<usize>,
    /// Under a memory limit, the last census whose lifespans were all found.
    ranked: Option<Census>,
    shard: Shard,
    /// Batches that finished before an earlier one did, by their first position.
    early: BTreeMap<u64, Batch>,
    /// Soups that may be among the longest-lived, each with a bound on its lifespan.
    candidates: Vec<(Reverse<u64>, u64)>,
    runner: SoupRunner,
}

impl Collector {
    pub fn new(census: Census, shard: Shard, kernel: &Kernel, memory: Option<usize>) -> Self {
        Self {
            runner: SoupRunner::new(&census.settings, kernel, memory, None),
            is_full: false,
            memory,
            ranked: memory.map(|_| census.clone()),
            census,
            shard,
            early: BTreeMap::new(),
            candidates: Vec::new(),
        }
    }

    pub fn enter(&mut self, batch: Batch) -> Result<(), Error> {
        self.early.insert(batch.positions.start, batch);
        while let Some(batch) = self.early.remove(&self.census.soups()) {
            let tally = &mut self.census.tally;
            tally.add(&batch.tally);
            let may_rank = |&(Reverse(bound), soup): &(_, u64)| tally.would_rank(bound, soup);
            self.candidates
                .extend(batch.settled.into_iter().filter(may_rank));
            self.census.slices.insert(self.shard, batch.positions.end);
        }
        let bytes = self.census.tally.objects.len() * BYTES_PER_KIND;
        self.is_full |= self.memory.is_some_and(|memory| bytes > memory);
        if self.candidates.len() > MAX_CANDIDATES {
            self.rank()?;
        }
        Ok(())
    }

    /// An exact lifespan costs as much as dozens of soups, so only those that may rank are found.
    pub fn rank(&mut self) -> Result<(), Error> {
        self.candidates.sort_unstable();
        for (Reverse(bound), soup) in mem::take(&mut self.candidates) {
            if !self.census.tally.would_rank(bound, soup) {
                break;
            }
            match self
                .runner
                .lifespan(soup, self.census.tally.least_to_rank()..bound)
            {
                Ok(Some(lifespan)) => self.census.tally.note_lifespan(lifespan, soup),
                Ok(None) => {}
                Err(Halt::Error(error)) => return Err(error),
                Err(Halt::Limit(_)) => {
                    self.is_full = true;
                    self.early.clear();
                    if let Some(ranked) = self.ranked.take() {
                        self.census = ranked;
                    }
                    return Ok(());
                }
            }
        }
        self.ranked = self.memory.map(|_| self.census.clone());
        Ok(())
    }
}
