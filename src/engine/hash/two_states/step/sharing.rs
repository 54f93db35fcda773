//! Whether to run one worker or all of them.
//!
//! Sharing pays only while there are many tasks ready at once, and a free core for each worker: a
//! worker that is waiting for a core holds up all who need its nodes. Ready tasks show in the size of
//! the rounds, and free cores only on the clock. Both are reviewed after each period of work.

use std::{mem, time::Duration};

use crate::engine::hash::{two_states::tuning::Tuning, work};

/// What the workers did between two reviews, and how long it took.
#[derive(Clone, Copy, Default)]
pub(crate) struct Period {
    pub work: u64,
    pub rounds: u64,
    pub time: Duration,
}

impl Period {
    /// Useful work a second. The fixed cost of each round is left out, since several workers take
    /// more rounds for the same result.
    fn speed(self) -> f64 {
        self.work.saturating_sub(work::ROUND * self.rounds) as f64 / self.time.as_secs_f64()
    }
}

pub(crate) struct Sharing {
    tuning: &'static Tuning,
    is_on: bool,
    period: Period,
    /// The latest periods of one worker, the older ones counting less.
    alone: Period,
    /// The work that one worker must do before sharing is tried again.
    wait: u64,
    /// The wait after a try that did not pay. It grows with each such try.
    penalty: u64,
}

impl Sharing {
    pub fn new(tuning: &'static Tuning) -> Self {
        let (period, alone) = Default::default();
        Self {
            tuning,
            is_on: false,
            period,
            alone,
            wait: tuning.work_before_threads,
            penalty: 0,
        }
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    /// Never shares again. For when there can be only one worker.
    pub fn give_up(&mut self) {
        (self.is_on, self.wait) = (false, u64::MAX);
    }

    /// The work until the next review.
    pub fn work_left(&self) -> u64 {
        self.tuning.period[usize::from(self.is_on)].saturating_sub(self.period.work)
    }

    pub fn record(&mut self, done: Period) {
        self.period.work += done.work;
        self.period.rounds += done.rounds;
        self.period.time += done.time;
        if self.work_left() == 0 {
            let period = mem::take(&mut self.period);
            self.is_on = if self.is_on {
                self.has_paid(period)
            } else {
                self.might_pay(period)
            };
        }
    }

    /// After a period of one worker: whether to try several.
    fn might_pay(&mut self, period: Period) -> bool {
        self.alone.work = self.alone.work / 4 * 3 + period.work;
        self.alone.rounds = self.alone.rounds / 4 * 3 + period.rounds;
        self.alone.time = self.alone.time / 4 * 3 + period.time;
        self.wait = self.wait.saturating_sub(period.work);
        self.wait == 0 && period.work >= period.rounds * self.tuning.round_to_share
    }

    /// After a period of several workers: whether to keep them.
    fn has_paid(&mut self, period: Period) -> bool {
        if period.speed() < self.tuning.least_speed_up * self.alone.speed() {
            // One slow period may be chance, but a busy machine is soon left alone.
            let length = self.tuning.period[1];
            self.penalty = (4 * self.penalty).clamp(length / 8, 256 * length);
            self.wait = self.penalty;
            return false;
        }
        self.penalty /= 4;
        period.work >= period.rounds * self.tuning.round_to_stay_shared
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of a long run that is shared, given the size of rounds and the speed-up of sharing.
    fn share(round: u64, speed_up: f64) -> f64 {
        let (mut sharing, mut totals) = (Sharing::new(&Tuning::SHIPPED), [0.0; 2]);
        while totals[0] + totals[1] < 1e10 {
            let (work, is_on) = (sharing.work_left(), sharing.is_on());
            let nanoseconds = work as f64 / if is_on { speed_up } else { 1.0 };
            totals[usize::from(is_on)] += work as f64;
            sharing.record(Period {
                work,
                rounds: work / round,
                time: Duration::from_nanos(nanoseconds as u64),
            });
        }
        totals[1] / (totals[0] + totals[1])
    }

    #[test]
    fn work_is_shared_only_while_that_is_faster() {
        assert!(share(2000, 1.7) > 0.99);
        assert!(share(2000, 0.3) < 0.02);
        assert_eq!(share(200, 1.7), 0.0);
    }
}
