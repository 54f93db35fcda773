//! Sharing a search's soups among threads.
//!
//! Workers claim batches of soups. The calling thread adds the batches up in order, so at any moment
//! the census is exactly that of the slice's first so many soups, and can be saved and resumed.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    iter, mem,
    ops::Range,
    sync::{
        atomic::{AtomicU64, Ordering},
        mpsc,
    },
    time::{Duration, Instant},
};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{
    merge::{CensusError, expect_same},
    report::Census,
    runner::{Batch, SoupRunner},
    settings::Settings,
    shard::Shard,
    tally::Tally,
};
use crate::{error::Error, interrupt::CancelToken, rule::Rule, sys};

/// A worker doubles its batches until one takes this long.
const BATCH_TIME: Duration = Duration::from_millis(10);
/// How often the calling thread looks up from waiting.
const POLL: Duration = Duration::from_millis(20);
/// The most soups that wait to be told whether they are among the longest-lived.
const MAX_CANDIDATES: usize = 1 << 16;

/// A search through Catagolue's C1 soups, whose seeds are a root followed by 0, 1, 2 and so on.
///
/// Its result does not depend on the machine or the number of threads.
///
/// ```
/// use sparselife::census::Search;
///
/// let census = Search::new("demo", 100).run()?;
/// assert_eq!(census.objects()[0].name.as_deref(), Some("block"));
/// # Ok::<(), sparselife::census::CensusError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Search {
    settings: Settings,
    soups: u64,
    shard: Shard,
    threads: usize,
    cancel: Option<CancelToken>,
    earlier: Option<Census>,
}

impl Search {
    /// The first `soups` soups from the root `seed`, under Conway's rule, on every core.
    pub fn new(seed: impl Into<String>, soups: u64) -> Self {
        Self {
            settings: Settings {
                rule: Rule::LIFE,
                seed: seed.into(),
                max_generations: 100_000,
                max_population: 30_000,
            },
            soups,
            shard: Shard::WHOLE,
            threads: 0,
            cancel: None,
            earlier: None,
        }
    }

    /// Runs the soups under this rule, which must have no bounded grid.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.settings.rule = rule;
        self
    }

    /// Calls a soup undecided after this many generations: 100,000 unless set.
    pub fn max_generations(mut self, generations: u64) -> Self {
        self.settings.max_generations = generations;
        self
    }

    /// Calls a soup exploded when it passes this many cells: 30,000 unless set.
    pub fn max_population(mut self, cells: u64) -> Self {
        self.settings.max_population = cells;
        self
    }

    /// Runs only this slice.
    pub fn shard(mut self, shard: Shard) -> Self {
        self.shard = shard;
        self
    }

    /// Uses this many threads; 0 means one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Stops when `token` is cancelled, with the census of the soups finished by then.
    pub fn cancel_on(mut self, token: &CancelToken) -> Self {
        self.cancel = Some(token.clone());
        self
    }

    /// Carries on from a census of the same search, or of one with fewer soups.
    pub fn resuming(mut self, earlier: Census) -> Self {
        self.earlier = Some(earlier);
        self
    }

    /// Runs the search.
    ///
    /// # Errors
    /// The rule has a bounded grid, or the census to resume is of another search.
    pub fn run(&self) -> Result<Census, CensusError> {
        self.observe(Duration::MAX, |_| {})
    }

    /// Runs the search, and shows `observer` the census at the start and then about that often,
    /// for a progress report or a checkpoint.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn observe(
        &self,
        interval: Duration,
        mut observer: impl FnMut(&Census),
    ) -> Result<Census, CensusError> {
        self.collect(interval, &mut observer)
    }

    fn collect(
        &self,
        interval: Duration,
        observer: &mut dyn FnMut(&Census),
    ) -> Result<Census, CensusError> {
        let mut collector = Collector::new(self.opening_census()?, self.shard);
        observer(&collector.census);
        let next = AtomicU64::new(collector.census.soups());
        let pool = self.worker_pool()?;
        pool.in_place_scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(4 * pool.current_num_threads());
            for _ in 0..pool.current_num_threads() {
                let sender = sender.clone();
                scope.spawn(|_| self.work(&next, sender));
            }
            drop(sender);
            let mut shown = Instant::now();
            loop {
                match batches.recv_timeout(POLL) {
                    Ok(batch) => collector.enter(batch?)?,
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    Err(mpsc::RecvTimeoutError::Disconnected) => return collector.rank(),
                }
                if shown.elapsed() >= interval {
                    collector.rank()?;
                    observer(&collector.census);
                    shown = Instant::now();
                }
            }
        })?;
        Ok(collector.census)
    }

    /// Even one worker has a thread of its own, so that a slow soup does not keep the observer waiting.
    fn worker_pool(&self) -> Result<ThreadPool, Error> {
        let wanted = match self.threads {
            0 => sys::thread_count(0),
            threads => threads,
        };
        // If the system refuses some threads, fewer do the work.
        iter::successors(Some(wanted), |&threads| {
            (threads > 1).then_some(threads / 2)
        })
        .find_map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().ok())
        .ok_or_else(|| Error::Unsupported {
            reason: "the system refused to start a thread".into(),
        })
    }

    fn opening_census(&self) -> Result<Census, CensusError> {
        if self.settings.rule.is_bounded() {
            let reason = format!(
                "soups run on the unbounded plane, and {} has a grid",
                self.settings.rule
            );
            return Err(Error::Unsupported { reason }.into());
        }
        let mut census = Census {
            settings: self.settings.clone(),
            planned: self.soups,
            slices: [(self.shard, 0)].into(),
            tally: Tally::default(),
        };
        if let Some(earlier) = &self.earlier {
            earlier.settings.expect(&self.settings)?;
            let slices: Vec<_> = earlier.slices.keys().map(Shard::to_string).collect();
            expect_same("slice", slices.join(" and "), self.shard)?;
            let share = self.shard.share_of(self.soups);
            if earlier.soups() > share {
                expect_same(
                    "count of finished soups",
                    earlier.soups(),
                    format!("{share} or fewer"),
                )?;
            }
            (census.slices, census.tally) = (earlier.slices.clone(), earlier.tally.clone());
        }
        Ok(census)
    }

    fn work(&self, next: &AtomicU64, batches: mpsc::SyncSender<Result<Batch, Error>>) {
        let mut runner = SoupRunner::new(&self.settings, self.cancel.clone());
        let (end, mut size) = (self.shard.share_of(self.soups), 1);
        while !self.cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            let after = |first: u64| first.saturating_add(size).min(end);
            let claim = |first| (first < end).then(|| after(first));
            let Ok(first) = next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim) else {
                return;
            };
            let started = Instant::now();
            let batch = runner.batch(
                self.shard,
                Range {
                    start: first,
                    end: after(first),
                },
            );
            size = if started.elapsed() < BATCH_TIME {
                size * 2
            } else {
                size.div_ceil(2)
            };
            if batches.send(batch).is_err() {
                return;
            }
        }
    }
}

/// The census so far, and what is on its way into it.
struct Collector {
    census: Census,
    shard: Shard,
    /// Batches that finished before an earlier one did, by their first position.
    early: BTreeMap<u64, Batch>,
    /// Soups that may be among the longest-lived, each with a bound on its lifespan.
    candidates: Vec<(Reverse<u64>, u64)>,
    runner: SoupRunner,
}

impl Collector {
    fn new(census: Census, shard: Shard) -> Self {
        Self {
            runner: SoupRunner::new(&census.settings, None),
            census,
            shard,
            early: BTreeMap::new(),
            candidates: Vec::new(),
        }
    }

    fn enter(&mut self, batch: Batch) -> Result<(), Error> {
        self.early.insert(batch.positions.start, batch);
        while let Some(batch) = self.early.remove(&self.census.soups()) {
            let tally = &mut self.census.tally;
            tally.add(&batch.tally);
            let may_rank = |&(Reverse(bound), soup): &(_, u64)| tally.would_rank(bound, soup);
            self.candidates
                .extend(batch.settled.into_iter().filter(may_rank));
            self.census.slices.insert(self.shard, batch.positions.end);
        }
        if self.candidates.len() > MAX_CANDIDATES {
            self.rank()?;
        }
        Ok(())
    }

    /// An exact lifespan costs as much as dozens of soups, so only those that may rank are found.
    fn rank(&mut self) -> Result<(), Error> {
        self.candidates.sort_unstable();
        for (Reverse(bound), soup) in mem::take(&mut self.candidates) {
            if !self.census.tally.would_rank(bound, soup) {
                break;
            } else if let Some(lifespan) = self.runner.lifespan(soup)? {
                self.census.tally.note_lifespan(lifespan, soup);
            }
        }
        Ok(())
    }
}
