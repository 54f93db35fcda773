//! How far an analysis may go, and the engine runs that are held to that.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use crate::{
    base::{
        error::Error,
        interrupt::{CancelToken, Interrupt},
    },
    engine::{Engine, Options},
    kernel::Kernel,
    pattern::{Block, Pattern},
    sys::{memory, thread_count},
    universe::Universe,
};

/// Coordinates and generations stay below this, so that their sums fit in 64 bits.
pub(crate) const FAR: u64 = 1 << 60;

/// About the most memory that following a list of cells takes, for each of them.
pub(crate) const BYTES_PER_CELL: usize = 160;

/// How many cells are stepped between two looks at the clock.
const CELLS_PER_CHECK: usize = 1 << 14;

/// A pattern that is more cells across than this is given more time.
const WIDE: u32 = 50_000;

/// The memory of an analysis whose options name none.
const DEFAULT_MEMORY: usize = 2 << 30;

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
    pub(crate) max_period: u64,
    time_limit: Option<Duration>,
    options: Options,
    cancel: Option<CancelToken>,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            max_generations: 1_000_000_000,
            max_population: FAR,
            max_period: FAR,
            time_limit: Some(Duration::from_secs(10)),
            options: Options::new(),
            cancel: None,
        }
    }
}

impl Budget {
    /// 10^9 generations, 10 seconds, and 2 GiB.
    pub fn new() -> Self {
        Self::default()
    }

    /// The time that [`analyze`](super::analyze()) gives a pattern: 10 seconds, or a minute if it is
    /// over 50,000 cells across, since a ship of that size takes a while to come round.
    pub fn usual_time(pattern: &Pattern) -> Duration {
        let is_wide = (pattern.bounds()).is_some_and(|at| at.width.max(at.height) > WIDE.into());
        Duration::from_secs(if is_wide { 60 } else { 10 })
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

    /// Has [`objects_within`](super::objects_within) seek no period over this one, or over 4 if that is
    /// more. Ruling out long periods is most of the work on a small active pattern.
    #[must_use]
    pub fn max_period(mut self, generations: u64) -> Self {
        self.max_period = generations;
        self
    }

    /// Runs for at most this long; `None` lifts the limit.
    #[must_use]
    pub fn time_limit(mut self, limit: impl Into<Option<Duration>>) -> Self {
        self.time_limit = limit.into();
        self
    }

    /// Chooses the engine and its threads. The memory is for the whole analysis: the pattern, its
    /// copies, the engines and the proofs.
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

    /// For many analyses side by side: how many threads the options allow, and the budget of each,
    /// which has one thread and an equal part of the memory.
    pub fn per_thread(self) -> (usize, Self) {
        let count = thread_count(self.options.threads);
        let options = self
            .options
            .threads(1)
            .memory(memory::at_most(self.memory()) / count);
        (count, self.options(options))
    }

    fn memory(&self) -> usize {
        self.options.memory.unwrap_or(DEFAULT_MEMORY)
    }

    /// The same budget, with the default time limit if it has none.
    pub(super) fn never_unlimited(self) -> Self {
        let limit = self.time_limit.or(Self::new().time_limit);
        self.time_limit(limit)
    }

    /// Does work that has no answer unless it is finished.
    pub(super) fn run<T>(&self, work: impl FnOnce(&Runner) -> OrHalt<T>) -> Result<T, Error> {
        work(&self.start()).map_err(|halt| match halt {
            Halt::Error(error) => error,
            Halt::Limit(Limit::Memory) => Error::OutOfMemory {
                limit: self.memory(),
            },
            Halt::Limit(_) => Error::Stopped,
        })
    }

    /// Starts the clock.
    pub(crate) fn start(&self) -> Runner<'_> {
        let deadline = |limit| Instant::now().checked_add(limit);
        Runner {
            kernel: None,
            options: self.options.memory(memory::at_most(self.memory())),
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
    /// The memory of [`Budget::options`].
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

/// The result of work that a budget may cut short.
pub(crate) type OrHalt<T> = Result<T, Halt>;

/// Runs patterns within a time limit, and within the memory that its callers have left.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Runner<'a> {
    pub options: Options,
    pub interrupt: Interrupt<'a>,
    /// The kernel of every pattern that is run, where they are many and share a rule.
    pub kernel: Option<&'a Kernel>,
}

impl Runner<'_> {
    pub(crate) fn check(&self) -> OrHalt<()> {
        if !self.interrupt.is_urgent() {
            Ok(())
        } else if self.interrupt.cancel.is_some_and(CancelToken::is_cancelled) {
            Err(Halt::Limit(Limit::Cancelled))
        } else {
            Err(Halt::Limit(Limit::TimeLimit))
        }
    }

    /// The same runner with that many bytes less, which its caller holds meanwhile.
    pub(crate) fn reserving(&self, bytes: usize) -> OrHalt<Self> {
        let Some(memory) = self.options.memory else {
            return Ok(*self);
        };
        let left = memory
            .checked_sub(bytes)
            .ok_or(Halt::Limit(Limit::Memory))?;
        Ok(Self {
            options: self.options.memory(left),
            ..*self
        })
    }

    /// Fails unless that many bytes are left.
    pub(crate) fn has_room_for(&self, bytes: usize) -> OrHalt<()> {
        self.reserving(bytes).map(drop)
    }

    /// The engine gets half of the memory, since its cells will be copied out; or more if the pattern
    /// is large already, and that leaves room for a copy.
    pub(crate) fn load(&self, pattern: &Pattern) -> OrHalt<Universe> {
        let (memory, copy) = (self.options.memory.unwrap_or(0), bytes(pattern));
        let share = self.reserving((memory / 2).min(memory.saturating_sub(5 * copy).max(copy)))?;
        Ok(match self.kernel {
            Some(kernel) => Universe::with_kernel(pattern, share.options, kernel.clone())?,
            None => Universe::with_options(pattern, share.options)?,
        })
    }

    /// A snapshot of a universe whose own memory is already reserved, if there is room for one.
    pub(crate) fn copy(&self, universe: &Universe) -> OrHalt<Pattern> {
        if self.options.memory.is_some() {
            let used = universe.memory_used();
            // Blocks are a little looser than an engine's bits, and a tree is no larger than its store.
            let most = if universe.engine() == Engine::Hash {
                used
            } else {
                used + used / 4
            };
            let by_cell = (population(universe) as usize).saturating_mul(2 * size_of::<Block>());
            self.has_room_for(most.min(by_cell))?;
        }
        Ok(universe.snapshot())
    }

    pub(crate) fn advance(&self, universe: &mut Universe, generations: u64) -> OrHalt<()> {
        let target = universe.generation() + generations;
        self.advance_to(universe, &target)
    }

    pub(crate) fn advance_to(&self, universe: &mut Universe, target: &BigUint) -> OrHalt<()> {
        while universe.generation() < target {
            self.check()?;
            universe.advance_towards(target, &self.interrupt)?;
        }
        Ok(())
    }

    /// The pattern that many generations on.
    pub(crate) fn after(&self, pattern: &Pattern, generations: u64) -> OrHalt<Pattern> {
        if generations == 0 {
            return Ok(pattern.clone());
        }
        let mut universe = self.load(pattern)?;
        self.advance(&mut universe, generations)?;
        self.reserving(universe.memory_used())?.copy(&universe)
    }
}

/// Looks at the clock once in a while, in loops whose turns may be too short to do so in each.
pub(crate) struct ClockCheck<'a> {
    pub runner: &'a Runner<'a>,
    spent: usize,
}

impl<'a> ClockCheck<'a> {
    pub fn new(runner: &'a Runner<'a>) -> Self {
        Self { runner, spent: 0 }
    }

    pub fn spend(&mut self, cells: usize) -> OrHalt<()> {
        self.spent += cells;
        if self.spent >= CELLS_PER_CHECK {
            self.spent = 0;
            self.runner.check()?;
        }
        Ok(())
    }
}

/// The population, or `u64::MAX`, which is past every budget.
pub(crate) fn population(universe: &Universe) -> u64 {
    universe.population().try_into().unwrap_or(u64::MAX)
}

/// About the memory that a pattern holds.
pub(crate) fn bytes(pattern: &Pattern) -> usize {
    pattern.states().bytes()
}
