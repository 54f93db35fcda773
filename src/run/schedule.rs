//! When a run next has to show its observer the universe, by the clock.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

/// A step may always run on for this long past a checkpoint's time.
const LEAST_GRACE: Duration = Duration::from_millis(100);

/// A time too far off to be represented never comes.
pub(super) fn from_now(wait: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(wait?)
}

pub(super) fn sooner(first: Option<Instant>, second: Option<Instant>) -> Option<Instant> {
    first.into_iter().chain(second).min()
}

pub(super) struct CheckpointTimer {
    interval: Option<Duration>,
    pub due: Option<Instant>,
    /// How long past that time the step in hand may go on.
    grace: Duration,
    /// The generation at the last checkpoint.
    saved: BigUint,
}

impl CheckpointTimer {
    pub fn new(interval: Option<Duration>, generation: &BigUint) -> Self {
        Self {
            interval,
            due: from_now(interval),
            grace: (interval.unwrap_or_default() / 10).max(LEAST_GRACE),
            saved: generation.clone(),
        }
    }

    /// When to break into a step.
    pub fn deadline(&self) -> Option<Instant> {
        self.due?.checked_add(self.grace)
    }

    /// Starts the next interval. A step that was broken into may have to redo some of its work, so
    /// while none finishes the grace doubles: every step ends in time.
    pub fn restart(&mut self, generation: &BigUint) {
        let stalled = (self.saved == *generation).then(|| self.grace.saturating_mul(2));
        *self = Self::new(self.interval, generation);
        self.grace = stalled.unwrap_or(self.grace);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grace_doubles_until_a_step_finishes() {
        let mut timer = CheckpointTimer::new(Some(Duration::from_secs(60)), &0u8.into());
        let graces = [5u8, 5, 5, 6].map(|generation| {
            timer.restart(&generation.into());
            (timer.deadline().unwrap() - timer.due.unwrap()).as_secs()
        });
        assert_eq!(graces, [6, 12, 24, 6]);
    }
}
