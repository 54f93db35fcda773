//! Sharing a search's soups among threads.
//!
//! Workers claim batches of soups. The calling thread adds the batches up in order, so at any moment
//! the census is exactly that of the slice's first so many soups, and can be saved and resumed.

use std::{
    sync::{
        atomic::{AtomicU64, Ordering},
        mpsc,
    },
    time::{Duration, Instant},
};

use rayon::ThreadPool;

use super::{
    collector::Collector,
    merge::{CensusError, expect_same},
    report::Census,
    runner::{Batch, SoupRunner},
    settings::Settings,
    shard::Shard,
    soup::SoupKind,
    tally::Tally,
};
use crate::{
    analysis::objects::apgcode::check_apgcodes,
    base::{error::Error, interrupt::CancelToken},
    kernel::Kernel,
    rule::Rule,
    sys,
};

/// A worker doubles its batches until one takes this long.
const BATCH_TIME: Duration = Duration::from_millis(10);
/// How often the calling thread looks up from waiting.
const POLL: Duration = Duration::from_millis(20);
/// A soup explodes at this many cells, or at twice its own area if that is more.
const LEAST_DEFAULT_POPULATION: u64 = 30_000;
/// Under a memory limit, there are only as many workers as can each have this much.
const LEAST_WORKER_MEMORY: usize = 16 << 20;

/// A search through soups, whose seeds are a root followed by 0, 1, 2 and so on.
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
    has_own_max_population: bool,
    soups: u64,
    shard: Shard,
    threads: usize,
    memory: Option<usize>,
    cancel: Option<CancelToken>,
    earlier: Option<Census>,
}

impl Search {
    /// The first `soups` of Catagolue's C1 soups from the root `seed`, under Conway's rule, on every core.
    pub fn new(seed: impl Into<String>, soups: u64) -> Self {
        Self {
            settings: Settings {
                rule: Rule::LIFE,
                seed: seed.into(),
                kind: SoupKind::new(),
                max_generations: 100_000,
                max_population: LEAST_DEFAULT_POPULATION,
            },
            has_own_max_population: false,
            soups,
            shard: Shard::WHOLE,
            threads: 0,
            memory: None,
            cancel: None,
            earlier: None,
        }
    }

    /// Runs the soups under this rule, on its grid if it has one.
    pub fn rule(mut self, rule: Rule) -> Self {
        // A census file must be readable without the rule file.
        self.settings.rule = if rule.is_plain() {
            rule.two_state()
        } else {
            rule
        };
        self
    }

    /// Makes soups of this symmetry, size and density.
    pub fn kind(mut self, kind: SoupKind) -> Self {
        self.settings.kind = kind;
        if !self.has_own_max_population {
            let (width, height) = kind.extent().size();
            self.settings.max_population = LEAST_DEFAULT_POPULATION.max(2 * width * height);
        }
        self
    }

    /// Calls a soup undecided after this many generations: 100,000 unless set.
    pub fn max_generations(mut self, generations: u64) -> Self {
        self.settings.max_generations = generations;
        self
    }

    /// Calls a soup exploded when it passes this many cells. Unless set, that is 30,000 or twice the
    /// area of the soup, whichever is more.
    pub fn max_population(mut self, cells: u64) -> Self {
        self.settings.max_population = cells;
        self.has_own_max_population = true;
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

    /// Uses at most this many bytes, on fewer threads if need be. If a soup or the census does not
    /// fit, the search stops with the census of the soups before it.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.memory = Some(bytes);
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
    /// The rule's objects have no apgcodes, the soups do not fit on its grid,
    /// or the census to resume is of another search.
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
        let (census, pool) = (self.opening_census()?, self.worker_pool()?);
        // The census takes a share, as does finding lifespans.
        let memory = self
            .memory
            .map(|bytes| bytes / (pool.current_num_threads() + 2));
        let kernel = Kernel::new(&self.settings.rule);
        let mut collector = Collector::new(census, self.shard, &kernel, memory);
        observer(&collector.census);
        let next = AtomicU64::new(collector.census.soups());
        pool.in_place_scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(4 * pool.current_num_threads());
            for _ in 0..pool.current_num_threads() {
                let sender = sender.clone();
                scope.spawn(|_| self.work(&next, &kernel, memory, sender));
            }
            drop(sender);
            let mut shown = Instant::now();
            loop {
                match batches.recv_timeout(POLL) {
                    Ok(batch) => collector.enter(batch?)?,
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    Err(mpsc::RecvTimeoutError::Disconnected) => return collector.rank(),
                }
                if collector.is_full {
                    return collector.rank();
                } else if shown.elapsed() >= interval {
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
        let affordable = self
            .memory
            .map_or(wanted, |bytes| bytes / LEAST_WORKER_MEMORY);
        sys::worker_pool(wanted.min(affordable).max(1), 1).ok_or_else(|| Error::Unsupported {
            reason: "the system refused to start a thread".into(),
        })
    }

    fn opening_census(&self) -> Result<Census, CensusError> {
        let Settings { rule, kind, .. } = &self.settings;
        check_apgcodes(rule)?;
        if kind.shift_onto(rule).is_none() {
            let (width, height) = kind.extent().size();
            let reason =
                format!("soups of {width}x{height} cells do not fit on the grid of {rule}");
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

    fn work(
        &self,
        next: &AtomicU64,
        kernel: &Kernel,
        memory: Option<usize>,
        batches: mpsc::SyncSender<Result<Batch, Error>>,
    ) {
        let mut runner = SoupRunner::new(&self.settings, kernel, memory, self.cancel.clone());
        let (end, mut size) = (self.shard.share_of(self.soups), 1);
        while !self.cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            let after = |first: u64| first.saturating_add(size).min(end);
            let claim = |first| (first < end).then(|| after(first));
            let Ok(first) = next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim) else {
                return;
            };
            let started = Instant::now();
            let batch = runner.batch(self.shard, first..after(first));
            if batch
                .as_ref()
                .is_ok_and(|batch| batch.positions.end < after(first))
            {
                // No later soup can be counted.
                next.store(end, Ordering::Relaxed);
            }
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
