//! Sharing a search's soups among threads.
//!
//! Workers claim batches of soups. The calling thread adds the batches up in order, so at any moment
//! the census is exactly that of the slice's first so many soups, and can be saved and resumed.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    mem,
    num::NonZero,
    ops::Range,
    sync::{
        atomic::{AtomicU64, Ordering},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    merge::{CensusError, expect_same},
    report::{Census, Terms},
    shard::Shard,
    sieve::{Batch, Sieve},
    tally::Tally,
};
use crate::{error::Error, interrupt::CancelToken, rule::Rule};

/// A worker doubles its batches until one takes this long.
const BATCH_TIME: Duration = Duration::from_millis(10);
/// How often the calling thread looks up from waiting.
const POLL: Duration = Duration::from_millis(20);
/// The most soups that wait to be told whether they are among the longest-lived.
const MAX_CONTENDERS: usize = 1 << 16;

/// A search through Catagolue's C1 soups, whose seeds are a root followed by 0, 1, 2 and so on.
///
/// Its result does not depend on the machine or the number of threads.
///
/// ```
/// use sparselife::analysis::Search;
///
/// let census = Search::new("demo", 100).run()?;
/// assert_eq!(census.objects()[0].name.as_deref(), Some("block"));
/// # Ok::<(), sparselife::analysis::CensusError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Search {
    terms: Terms,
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
            terms: Terms {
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
        self.terms.rule = rule;
        self
    }

    /// Calls a soup undecided after this many generations: 100,000 unless set.
    pub fn max_generations(mut self, generations: u64) -> Self {
        self.terms.max_generations = generations;
        self
    }

    /// Calls a soup exploded when it passes this many cells: 30,000 unless set.
    pub fn max_population(mut self, cells: u64) -> Self {
        self.terms.max_population = cells;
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
        let mut ledger = Ledger::new(self.opening_census()?, self.shard);
        observer(&ledger.census);
        let next = AtomicU64::new(ledger.census.soups());
        let threads = match self.threads {
            0 => thread::available_parallelism().map_or(1, NonZero::get),
            threads => threads,
        };
        thread::scope(|scope| {
            let (sender, batches) = mpsc::sync_channel(4 * threads);
            let spawn =
                |sender| thread::Builder::new().spawn_scoped(scope, || self.work(&next, sender));
            // If the system refuses some threads, the others do their work.
            if (0..threads)
                .take_while(|_| spawn(sender.clone()).is_ok())
                .count()
                == 0
            {
                let reason = "the system refused to start a thread".into();
                return Err(Error::Unsupported { reason });
            }
            drop(sender);
            let mut shown = Instant::now();
            loop {
                match batches.recv_timeout(POLL) {
                    Ok(batch) => ledger.enter(batch?)?,
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    Err(mpsc::RecvTimeoutError::Disconnected) => return ledger.rank(),
                }
                if shown.elapsed() >= interval {
                    ledger.rank()?;
                    observer(&ledger.census);
                    shown = Instant::now();
                }
            }
        })?;
        Ok(ledger.census)
    }

    fn opening_census(&self) -> Result<Census, CensusError> {
        if self.terms.rule.is_bounded() {
            let reason = format!(
                "soups run on the unbounded plane, and {} has a grid",
                self.terms.rule
            );
            return Err(Error::Unsupported { reason }.into());
        }
        let mut census = Census {
            terms: self.terms.clone(),
            planned: self.soups,
            slices: [(self.shard, 0)].into(),
            tally: Tally::default(),
        };
        if let Some(earlier) = &self.earlier {
            earlier.terms.expect(&self.terms)?;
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
        let mut sieve = Sieve::new(&self.terms, self.cancel.clone());
        let (end, mut size) = (self.shard.share_of(self.soups), 1);
        while !self.cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            let after = |first: u64| first.saturating_add(size).min(end);
            let claim = |first| (first < end).then(|| after(first));
            let Ok(first) = next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim) else {
                return;
            };
            let started = Instant::now();
            let batch = sieve.batch(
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
struct Ledger {
    census: Census,
    shard: Shard,
    /// Batches that finished before an earlier one did, by their first position.
    early: BTreeMap<u64, Batch>,
    /// Soups that may be among the longest-lived, each with a bound on its lifespan.
    contenders: Vec<(Reverse<u64>, u64)>,
    sieve: Sieve,
}

impl Ledger {
    fn new(census: Census, shard: Shard) -> Self {
        Self {
            sieve: Sieve::new(&census.terms, None),
            census,
            shard,
            early: BTreeMap::new(),
            contenders: Vec::new(),
        }
    }

    fn enter(&mut self, batch: Batch) -> Result<(), Error> {
        self.early.insert(batch.positions.start, batch);
        while let Some(batch) = self.early.remove(&self.census.soups()) {
            let tally = &mut self.census.tally;
            tally.add(&batch.tally);
            let may_rank = |&(Reverse(bound), soup): &(_, u64)| tally.would_rank(bound, soup);
            self.contenders
                .extend(batch.settled.into_iter().filter(may_rank));
            self.census.slices.insert(self.shard, batch.positions.end);
        }
        if self.contenders.len() > MAX_CONTENDERS {
            self.rank()?;
        }
        Ok(())
    }

    /// An exact lifespan costs as much as dozens of soups, so only those that may rank are found.
    fn rank(&mut self) -> Result<(), Error> {
        self.contenders.sort_unstable();
        for (Reverse(bound), soup) in mem::take(&mut self.contenders) {
            if !self.census.tally.would_rank(bound, soup) {
                break;
            } else if let Some(lifespan) = self.sieve.lifespan(soup)? {
                self.census.tally.note_lifespan(lifespan, soup);
            }
        }
        Ok(())
    }
}
