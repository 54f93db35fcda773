//! How many workers to run.
//!
//! More workers pay only while many nodes are missing at once, so that they seldom take the same
//! ones, and while each has a core. The first shows in how many results are repeated, and the second
//! only on the clock. Both are reviewed after each period of work.

use std::{mem, time::Duration};

use crate::engine::hash::tuning::Tuning;

/// What the workers did between two reviews, and how long it took.
#[derive(Clone, Copy, Default)]
pub(crate) struct Period {
    pub work: u64,
    pub rounds: u64,
    /// The results that were recorded, and those of them that were known already.
    pub results: u64,
    pub repeats: u64,
    pub time: Duration,
}

impl Period {
    fn speed(self) -> f64 {
        self.work as f64 / self.time.as_secs_f64()
    }
}

pub(crate) struct Sharing {
    tuning: &'static Tuning,
    /// How many workers to run, and how many there can be.
    pub workers: usize,
    most: usize,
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
            workers: 1,
            most: usize::MAX,
            period,
            alone,
            wait: tuning.work_before_threads,
            penalty: 0,
        }
    }

    pub fn limit_to(&mut self, most: usize) {
        (self.workers, self.most) = (self.workers.min(most), most);
    }

    /// The work until the next review.
    pub fn work_left(&self) -> u64 {
        (self.tuning.period * self.workers as u64).saturating_sub(self.period.work)
    }

    pub fn record(&mut self, done: Period) {
        self.period.work += done.work;
        self.period.rounds += done.rounds;
        self.period.results += done.results;
        self.period.repeats += done.repeats;
        self.period.time += done.time;
        if self.work_left() == 0 {
            let period = mem::take(&mut self.period);
            self.workers = self.most.min(match self.workers {
                1 => self.after_one(period),
                _ => self.after_several(period),
            });
        }
    }

    fn after_one(&mut self, period: Period) -> usize {
        self.alone.work = self.alone.work / 4 * 3 + period.work;
        self.alone.time = self.alone.time / 4 * 3 + period.time;
        self.wait = self.wait.saturating_sub(period.work);
        let has_wide_rounds = period.work >= period.rounds * self.tuning.round_to_share;
        1 + usize::from(self.wait == 0 && has_wide_rounds)
    }

    fn after_several(&mut self, period: Period) -> usize {
        let repeated = period.repeats as f64 / period.results.max(1) as f64;
        let useful_workers = self.workers as f64 * (1.0 - repeated);
        let has_cores = period.speed() >= self.tuning.least_speed_up * self.alone.speed();
        if has_cores && useful_workers >= self.tuning.least_useful_workers {
            self.penalty /= 4;
            // So it settles where half of the work is repeated.
            return (2.0 * useful_workers).ceil().max(2.0) as usize;
        }
        // One such period may be chance, but a narrow pattern or a busy machine is soon left alone.
        let length = self.tuning.period;
        self.penalty = (3 * self.penalty).clamp(length / 4, 256 * length);
        self.wait = self.penalty;
        1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mean number of workers in a long run on that many free `cores`, if `width` of them can
    /// find different nodes.
    fn mean_workers(round: u64, width: f64, cores: f64) -> f64 {
        let (mut sharing, mut sums) = (Sharing::new(&Tuning::SHIPPED), [0.0; 2]);
        sharing.limit_to(16);
        while sums[1] < 1e10 {
            let (work, workers) = (sharing.work_left(), sharing.workers as f64);
            let speed = if workers > cores { 0.5 } else { workers };
            sums = [sums[0] + workers * work as f64, sums[1] + work as f64];
            sharing.record(Period {
                work,
                rounds: work / round,
                results: 1000,
                repeats: (1000.0 * (1.0 - width.min(workers) / workers)) as u64,
                time: Duration::from_nanos((work as f64 / speed) as u64),
            });
        }
        sums[0] / sums[1]
    }

    #[test]
    fn there_are_as_many_workers_as_help() {
        assert!(mean_workers(2000, 100.0, 16.0) > 15.5);
        assert!((5.5..7.5).contains(&mean_workers(2000, 3.0, 16.0)));
        assert!(mean_workers(2000, 1.1, 16.0) < 1.05);
        assert!(mean_workers(2000, 100.0, 1.0) < 1.05);
        assert_eq!(mean_workers(200, 100.0, 16.0), 1.0);
    }
}
