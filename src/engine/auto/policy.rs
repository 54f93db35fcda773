//! When to change engines, judged by counted work alone.
//!
//! What tiles need for the rest of a run is easy to forecast. What HashLife needs is not: it starts
//! several times slower, and may then gain without bound. So HashLife gets a trial in which it may
//! fall behind tiles by a share of that forecast, and it runs for as long as it stays within that.

use super::Tuning;

/// However long the run, trials may lose only this much, and a multiple of the work of tiles so far.
const LARGEST_FIRST_BUDGET: f64 = 3e8;
const BUDGET_FOR_WORK: f64 = 4.0;

/// The multiple once a trial has proved this many times slower than the tiles that followed it.
const BUDGET_FOR_CHAOS: f64 = 0.25;
const CHAOS: f64 = 1.5;

/// A growing pattern gets a trial of this size, and the work so far, before its cost would warrant one.
const GROWTH_BUDGET: f64 = 3e6;
/// It must be expected to cost so much that the trial may lose this.
const LEAST_GROWTH_BUDGET: f64 = 1e6;
/// Before this much work, nearly every pattern is growing.
const WORK_BEFORE_GROWTH: f64 = 4e5;

/// A pattern that grows with no regularity is probably chaos, so it must have this many times the
/// usual least to gain.
const STAKE_FOR_CHAOS: f64 = 3.0;

/// The changes from one epoch to the next that count as a trend.
const FALLING_POPULATION: f64 = 0.97;
const FALLING_COST: f64 = 0.9;
const RISING_COST: f64 = 1.1;

/// The work that one engine did, and the generations that it advanced by it.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub work: f64,
    pub generations: f64,
}

/// The tiles, as they were at the end of an epoch.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub population: f64,
    pub blocks: f64,
    /// Whether the memory would hold the tiles twice over, and so let the cells come back.
    pub has_room: bool,
}

pub(super) struct Policy {
    tuning: &'static Tuning,
    /// All that tiles have done, and the generations that HashLife has.
    total: Progress,
    /// The present epoch of tiles, or trial of HashLife.
    current: Progress,
    /// The work of a generation in the last epoch of tiles, and the population after it.
    cost: f64,
    population: f64,
    /// The blocks that the cells filled when `cost` was set.
    blocks: f64,
    /// How far the present trial may fall behind, and how far those before it did.
    budget: f64,
    lost: f64,
    /// The work of a generation in the last trial, until tiles have run again.
    trial_cost: Option<f64>,
    is_chaos: bool,
}

impl Policy {
    pub fn new(tuning: &'static Tuning) -> Self {
        Self {
            tuning,
            total: Progress::default(),
            current: Progress::default(),
            cost: f64::INFINITY,
            population: f64::INFINITY,
            blocks: f64::INFINITY,
            budget: 0.0,
            lost: 0.0,
            trial_cost: None,
            is_chaos: false,
        }
    }

    /// Starts a trial that no epoch has led up to, with a guess at the `cost` of tiles for those `blocks`.
    pub fn start_on_hash(&mut self, cost: f64, blocks: f64) {
        (self.cost, self.blocks) = (cost, blocks);
        self.budget = LARGEST_FIRST_BUDGET;
        self.current = Progress::default();
    }

    pub fn record(&mut self, done: Progress, is_hash: bool) {
        let weight = if is_hash {
            self.tuning.hash_weight
        } else {
            1.0
        };
        self.current.work += done.work * weight;
        self.current.generations += done.generations;
        self.total.work += if is_hash { 0.0 } else { done.work };
        self.total.generations += done.generations;
    }

    /// The engine's own work until the next review.
    pub fn work_left(&self, is_hash: bool) -> f64 {
        let Progress { work, generations } = self.current;
        if is_hash {
            // Steps double, so the one in hand will cover as many generations as all before it.
            (self.budget + self.cost * 2.0 * generations - work) / self.tuning.hash_weight
        } else {
            ((self.total.work - work) / 2.0).max(self.tuning.shortest_epoch) - work
        }
    }

    /// Ends an epoch of tiles, that many generations from the target. Returns whether a trial starts.
    pub fn end_epoch(
        &mut self,
        Sample {
            population,
            blocks,
            has_room,
        }: Sample,
        remaining: f64,
        is_regular: impl Fn() -> bool,
    ) -> bool {
        let (tuning, epoch) = (self.tuning, std::mem::take(&mut self.current));
        let cost = epoch.work / epoch.generations.max(1.0);
        // Chaos that is dying down is HashLife's worst case, and makes the forecast far too high.
        let is_settling =
            population < FALLING_POPULATION * self.population || cost < FALLING_COST * self.cost;
        let is_growing = cost > RISING_COST * self.cost;
        (self.cost, self.population, self.blocks) = (cost, population, blocks);
        if let Some(trial_cost) = self.trial_cost.take() {
            self.is_chaos = trial_cost > CHAOS * cost;
        }

        // A caller who asks for a little at a time will probably go on, but HashLife gains less.
        let likely = self.total.generations / 2.0;
        let (share, forecast) = match remaining < likely / 8.0 {
            true => (tuning.share / 3.0, cost * likely),
            false => (tuning.share, cost * remaining),
        };
        let budget = share * (self.total.work + forecast).min(2.0 * forecast);
        let early = self.early_budget(share, remaining).filter(|_| is_growing);
        let multiple = if self.is_chaos {
            BUDGET_FOR_CHAOS
        } else {
            BUDGET_FOR_WORK
        };
        let most = LARGEST_FIRST_BUDGET + multiple * self.total.work;
        self.budget = budget.max(early.unwrap_or(0.0)).min(most) - self.lost;

        let moving = 2.0 * blocks * tuning.block_work;
        let warm_up = match early {
            Some(_) => tuning.warm_up_generations.min(likely),
            None => tuning.warm_up_generations,
        };
        let is_large_enough = self.budget > (cost * warm_up + moving).max(self.lost);
        let stake =
            (forecast / tuning.least_forecast).max(early.unwrap_or(0.0) / LEAST_GROWTH_BUDGET);
        let is_worth_it =
            || stake > STAKE_FOR_CHAOS || stake > 1.0 && (!is_growing || is_regular());
        let starts = is_large_enough && has_room && !is_settling && is_worth_it();
        if starts {
            self.current.work = moving;
        }
        starts
    }

    /// The budget of a growing pattern, which is cheapest to try while it is small.
    fn early_budget(&self, share: f64, remaining: f64) -> Option<f64> {
        let budget = share * self.forecast_of_growth(remaining);
        (self.total.work > WORK_BEFORE_GROWTH && budget > LEAST_GROWTH_BUDGET)
            .then(|| budget.min(GROWTH_BUDGET + self.total.work))
    }

    /// The work of tiles for that many more generations, if a generation's cost goes on rising as a
    /// power of its number.
    fn forecast_of_growth(&self, remaining: f64) -> f64 {
        let Progress { work, generations } = self.total;
        // The total rises by one power more than the cost, and nothing grows faster than an area.
        let power = (self.cost * generations / work).clamp(1.0, 3.0);
        self.cost * generations / power * ((1.0 + remaining / generations).powf(power) - 1.0)
    }

    /// Ends a trial that has used up its budget, unless the pattern has grown to that many blocks, or
    /// moving them would cost too much.
    pub fn end_trial(&mut self, blocks: f64, remaining: f64) -> bool {
        // Tiles would be slower now if the pattern has grown, though less so if it has grown by ash.
        if blocks > self.blocks {
            self.cost *= (blocks / self.blocks.max(1.0)).sqrt();
            self.blocks = blocks;
        }
        if self.work_left(true) * self.tuning.hash_weight > self.current.work / 8.0 {
            return false;
        }
        let Progress { work, generations } = self.current;
        let to_finish = work / generations.max(1.0) * remaining.max(self.total.generations / 2.0);
        let ends = blocks * self.tuning.block_work < work.min(to_finish) / 2.0;
        if ends {
            self.lost += work - self.cost * generations;
            self.trial_cost = Some(work / generations.max(1.0));
            self.start_on_tiles();
        } else {
            self.extend_trial();
        }
        ends
    }

    /// Lets HashLife do as much work again.
    fn extend_trial(&mut self) {
        self.budget += self.current.work.max(self.tuning.shortest_epoch);
    }

    pub fn start_on_tiles(&mut self) {
        self.current = Progress::default();
        (self.cost, self.population) = (f64::INFINITY, f64::INFINITY);
    }

    /// The other engine could not take the cells, so it is not asked again for as long as this has run.
    pub fn stay(&mut self, is_hash: bool) {
        self.lost = 2.0 * self.lost.max(self.budget);
        self.current = Progress::default();
        if is_hash {
            (self.cost, self.budget) = (0.0, self.lost);
        }
    }
}
