//! What a run shows on its progress bar.

use std::time::{Duration, Instant};

use indicatif::HumanBytes;
use num_traits::ToPrimitive;
use sparselife::{BigUint, Universe};

use crate::cli::{terminal::progress::Progress, values::brief};

/// Counting a huge pattern is slow, so the bar rests this many times as long as an update took.
const REST: u32 = 30;

#[derive(Debug)]
pub struct RunProgress {
    pub bar: Progress,
    first: BigUint,
    target: Option<BigUint>,
    time_limit: Option<Duration>,
    started: Instant,
    /// The last update, which the speed is measured from.
    last: (Instant, BigUint),
    rest: Duration,
}

impl RunProgress {
    pub fn start(
        quiet: bool,
        universe: &Universe,
        target: Option<BigUint>,
        time_limit: Option<Duration>,
    ) -> Self {
        let (started, first) = (Instant::now(), universe.generation());
        let bar = Progress::start(quiet);
        bar.update(None, format!("generation {}", brief(first)));
        Self {
            bar,
            first: first.clone(),
            target,
            time_limit,
            started,
            last: (started, first.clone()),
            rest: Duration::ZERO,
        }
    }

    pub fn update(&mut self, universe: &Universe) {
        let (now, generation) = (Instant::now(), universe.generation());
        let (then, earlier) = &self.last;
        let waited = now - *then;
        if !self.bar.is_wanted() || waited <= self.rest || generation <= earlier {
            return;
        }
        let speed = (generation - earlier) * 1_000_000_000u32 / waited.as_nanos();
        let text = format!(
            "generation {}  population {}  {} gen/s  {}  {}",
            brief(generation),
            brief(universe.population()),
            if speed == BigUint::ZERO {
                "<1".into()
            } else {
                brief(&speed)
            },
            universe.engine(),
            HumanBytes(universe.memory_used() as u64),
        );
        self.bar.update(self.share_done(generation), text);
        self.last = (now, generation.clone());
        self.rest = now.elapsed() * REST;
    }

    /// How near the nearer of the two limits is.
    fn share_done(&self, generation: &BigUint) -> Option<f64> {
        let by_count = self.target.as_ref().and_then(|target| {
            let share = ((generation - &self.first) << 64u8) / (target - &self.first);
            Some((share.to_f64()? / 2f64.powi(64)).max(f64::MIN_POSITIVE))
        });
        let by_time = (self.time_limit).map(|limit| self.started.elapsed().div_duration_f64(limit));
        by_count.into_iter().chain(by_time).reduce(f64::max)
    }
}
