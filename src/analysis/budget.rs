//! How far an analysis may go, and the engine runs that are held to that.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::{
    engine::Options,
    error::Error,
    interrupt::{CancelToken, Interrupt},
    pattern::Pattern,
    universe::Universe,
};

/// Coordinates and generations stay below this, so that their sums fit in 64 bits.
pub(crate) const FAR: u64 = 1 << 60;

/// How far [`analyze_within`](super::analyze_within) goes before it calls a fate unknown.
///
/// ```
/// use sparselife::analysis::Budget;
///
/// // With no time limit, the answer is the same on every machine.
/// let budget = Budget::new().max_generations(50_000).max_population(10_000).time_limit(None);
/// ```
#[derive(Clone, Debug)]
pub struct Budget {
    pub(crate) max_generations: u64,
    pub(crate) max_population: u64,
    time_limit: Option<Duration>,
    options: Options,
    cancel: Option<CancelToken>,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            max_generations: 1_000_000_000,
            max_population: FAR,
            time_limit: Some(Duration::from_secs(10)),
            options: Options::new(),
            cancel: None,
        }
    }
}

impl Budget {
    /// 10^9 generations, 10 seconds, and 1 GiB for an engine.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs for at most this many generations.
    #[must_use]
    pub fn max_generations(mut self, generations: u64) -> Self {
        self.max_generations = generations.min(FAR);
        self
    }

    /// Gives up on a pattern that passes this many cells without a steady rate of growth.
    #[must_use]
    pub fn max_population(mut self, cells: u64) -> Self {
        self.max_population = cells.min(FAR);
        self
    }

    /// Runs for at most this long; `None` lifts the limit.
    #[must_use]
    pub fn time_limit(mut self, limit: impl Into<Option<Duration>>) -> Self {
        self.time_limit = limit.into();
        self
    }

    /// Chooses the engine, its threads and its memory.
    #[must_use]
    pub fn options(mut self, options: Options) -> Self {
        self.options = options;
        self
    }

    /// Stops when this token is cancelled.
    #[must_use]
    pub fn cancel_on(mut self, token: &CancelToken) -> Self {
        self.cancel = Some(token.clone());
        self
    }

    /// Starts the clock.
    pub(crate) fn start(&self) -> Runner<'_> {
        let deadline = |limit| Instant::now().checked_add(limit);
        Runner {
            options: self.options.memory(self.options.memory.unwrap_or(1 << 30)),
            interrupt: Interrupt {
                cancel: self.cancel.as_ref(),
                deadline: self.time_limit.and_then(deadline),
                pause: None,
            },
        }
    }
}

/// The part of a [`Budget`] that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Limit {
    /// [`Budget::max_generations`].
    Generations,
    /// [`Budget::max_population`].
    Population,
    /// [`Budget::time_limit`].
    TimeLimit,
    /// The engine's memory.
    Memory,
    /// The token of [`Budget::cancel_on`].
    #[serde(rename = "signal")]
    Cancelled,
}

/// Why a piece of work was left unfinished.
#[derive(Debug)]
pub(crate) enum Halt {
    Limit(Limit),
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        match error {
            Error::OutOfMemory { .. } => Self::Limit(Limit::Memory),
            error => Self::Error(error),
        }
    }
}

pub(crate) type Work<T> = Result<T, Halt>;

/// Runs patterns against a clock.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Runner<'a> {
    pub options: Options,
    pub interrupt: Interrupt<'a>,
}

impl Runner<'_> {
    pub(crate) fn check(&self) -> Work<()> {
        if !self.interrupt.is_urgent() {
            Ok(())
        } else if self.interrupt.cancel.is_some_and(CancelToken::is_cancelled) {
            Err(Halt::Limit(Limit::Cancelled))
        } else {
            Err(Halt::Limit(Limit::TimeLimit))
        }
    }

    pub(crate) fn load(&self, pattern: &Pattern) -> Work<Universe> {
        Ok(Universe::with_options(pattern, self.options)?)
    }

    pub(crate) fn advance(&self, universe: &mut Universe, generations: u64) -> Work<()> {
        let target = universe.generation() + generations;
        while *universe.generation() < target {
            self.check()?;
            universe.advance_towards(&target, &self.interrupt)?;
        }
        Ok(())
    }

    /// The pattern that many generations on.
    pub(crate) fn after(&self, pattern: &Pattern, generations: u64) -> Work<Pattern> {
        let mut universe = self.load(pattern)?;
        self.advance(&mut universe, generations)?;
        Ok(universe.snapshot())
    }
}

/// The population, or `u64::MAX`, which is past every budget.
pub(crate) fn population(universe: &Universe) -> u64 {
    universe.population().try_into().unwrap_or(u64::MAX)
}
