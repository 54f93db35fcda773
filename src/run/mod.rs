//! Long runs: limits, stop conditions, samples and checkpoints.
//!
//! A [`Run`] says how far to go and what to look at on the way. However it ends, the universe holds
//! one whole generation under its true number, ready to be saved or advanced further.
//!
//! ```
//! use sparselife::{Pattern, Universe};
//! use sparselife::run::{Condition, Run, Stopped};
//!
//! let diehard: Pattern = [(6, 0), (0, 1), (1, 1), (1, 2), (5, 2), (6, 2), (7, 2)].into_iter().collect();
//! let mut universe = Universe::new(&diehard)?;
//! let outcome = Run::new().until(Condition::Died).advance(&mut universe)?;
//! assert_eq!(outcome.stopped, Stopped::Died);
//! assert_eq!(*universe.generation(), 130u32.into());
//! # Ok::<(), sparselife::Error>(())
//! ```

mod checkpoint;
mod checksum;
mod condition;
mod death;
mod driver;
mod fingerprint;
mod outcome;
mod sampling;
mod schedule;

use std::time::Duration;

use num_bigint::BigUint;

pub use checkpoint::{Checkpoint, CheckpointError, Saved};
pub use condition::Condition;
pub use outcome::{Outcome, Stopped};
pub use sampling::Sampling;

use crate::{
    base::{error::Error, interrupt::CancelToken},
    pattern::Pattern,
    universe::Universe,
};

/// How far to advance a universe, and when to look at it. The first limit or condition met ends it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Run {
    target: Option<BigUint>,
    time_limit: Option<Duration>,
    cancel: Option<CancelToken>,
    conditions: Vec<Condition>,
    sampling: Option<Sampling>,
    pause_every: Option<Duration>,
    checkpoint_every: Option<Duration>,
    resumed_origin: Option<BigUint>,
    lifespan_from: Option<Pattern>,
}

/// Why an observer is being shown the universe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Event {
    /// This generation is one that [`Run::sample`] asked for.
    Sample,
    /// The time given to [`Run::pause_every`] has passed. Every sample so far has been shown.
    Pause,
    /// The time given to [`Run::checkpoint_every`] has passed. Every sample so far has been shown.
    Checkpoint,
}

impl Run {
    /// A run with no limit at all.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops at this generation.
    pub fn to(mut self, generation: impl Into<BigUint>) -> Self {
        self.target = Some(generation.into());
        self
    }

    /// Stops after this long, even in the middle of a HashLife step.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = Some(limit);
        self
    }

    /// Stops when `token` is cancelled, even in the middle of a HashLife step.
    pub fn cancel_on(mut self, token: &CancelToken) -> Self {
        self.cancel = Some(token.clone());
        self
    }

    /// Stops at the first generation at which `condition` holds. Each call adds a condition.
    pub fn until(mut self, condition: Condition) -> Self {
        self.conditions.push(condition);
        self
    }

    /// Shows the observer these generations, and tests the population only at them.
    pub fn sample(mut self, sampling: Sampling) -> Self {
        self.sampling = Some(sampling);
        self
    }

    /// Shows the observer the universe about this often, for a progress report.
    ///
    /// A pause waits for the engine's step in hand, so it may come late but never loses work.
    pub fn pause_every(mut self, interval: Duration) -> Self {
        self.pause_every = Some(interval);
        self
    }

    /// Shows the observer the universe this often, so that it can be saved.
    ///
    /// Unlike a pause, this breaks into a HashLife step that runs on for a tenth of the interval, and
    /// shows the generation before it. The step is then taken up again.
    pub fn checkpoint_every(mut self, interval: Duration) -> Self {
        self.checkpoint_every = Some(interval);
        self
    }

    /// Continues a run that began at generation `origin`: samples count from there, and those up to
    /// and including the universe's present generation are not shown again.
    pub fn resuming(mut self, origin: impl Into<BigUint>) -> Self {
        self.resumed_origin = Some(origin.into());
        self
    }

    /// Counts the [`lifespan`](Outcome::lifespan) from `start`, an earlier generation of the universe,
    /// rather than from its present one. A resumed run needs this.
    pub fn lifespan_from(mut self, start: &Pattern) -> Self {
        self.lifespan_from = Some(start.clone());
        self
    }

    /// Advances `universe` until something stops the run.
    ///
    /// # Errors
    /// As for [`Universe::advance`], except that running out of memory is [`Stopped::Memory`].
    pub fn advance(&self, universe: &mut Universe) -> Result<Outcome, Error> {
        self.observe(universe, |_, _| Ok(()))
    }

    /// Advances `universe`, and shows it to `observer` at each sample, pause and checkpoint.
    ///
    /// ```
    /// use sparselife::{Error, Pattern, Universe};
    /// use sparselife::run::{Run, Sampling};
    ///
    /// let r_pentomino: Pattern = [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)].into_iter().collect();
    /// let mut populations = Vec::new();
    /// let run = Run::new().to(4u32).sample(Sampling::every(1u32));
    /// run.observe(&mut Universe::new(&r_pentomino)?, |_, universe| {
    ///     populations.push(universe.population());
    ///     Ok::<_, Error>(())
    /// })?;
    /// assert_eq!(populations, [5u32, 6, 7, 9, 8].map(Into::into));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`advance`](Self::advance), or the first error that `observer` returns.
    pub fn observe<E: From<Error>>(
        &self,
        universe: &mut Universe,
        observer: impl FnMut(Event, &Universe) -> Result<(), E>,
    ) -> Result<Outcome, E> {
        driver::drive(self, universe, observer)
    }
}
