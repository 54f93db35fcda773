//! The `auto` engine: runs on the faster of `tiles` and `hash`, and keeps checking which that is.
//!
//! The leader runs in epochs that double in length. After each, the other engine may get a trial on
//! a copy of the cells, for a small share of the time spent so far, and takes over if it is clearly
//! ahead. HashLife keeps its cache between trials, since it needs a warm one to show its speed.
//! Timing decides only which engine runs, never the result.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::{
    Engine, Simulator, approximate, hash::Hash, kernel::Kernel, resources::Resources, tiles::Tiles,
};
use crate::{
    error::{Error, Result},
    geometry::{Bounds, Cell, Extent},
    interrupt::Interrupt,
    pattern::{Blocks, Cells},
};

// Times are in seconds.
const FIRST_EPOCH: f64 = if cfg!(test) { 2e-6 } else { 5e-4 };
const LONGEST_EPOCH: f64 = 30.0;
/// What moving one 8×8 block to the other engine takes, about.
const MOVING_A_BLOCK: f64 = if cfg!(test) { 0.0 } else { 2e-7 };
/// What tiles would take for a block and a generation, if nearly all were asleep.
const TILES_AT_BEST: f64 = if cfg!(test) { 0.0 } else { 2e-10 };
/// The challenger must be this much faster. In tests it wins often, so that cells move often.
const MARGIN: f64 = if cfg!(test) { 0.05 } else { 1.1 };
/// A trial's share of an epoch.
const SHARE: f64 = if cfg!(test) { 4.0 } else { 0.1 };
/// Its share when the leader has no hope of finishing soon, and the trial is cheap by comparison.
const HOPELESS_SHARE: f64 = 2.0;

pub(super) struct Auto {
    leader: Leader,
    /// While tiles lead: HashLife as its last trial left it.
    cache: Option<Box<Hash>>,
    kernel: Kernel,
    resources: Resources,
    /// The time and the generations of the leader in this epoch, and when it ends.
    epoch: Epoch,
    /// The time that leaders have had in all.
    spent: f64,
    /// The part of it that the present call has had.
    this_call: f64,
    /// The time since the last trial.
    untried: f64,
    /// 1 at first, and less each time that the challenger is routed.
    trust: f64,
    /// The blocks that the cells filled when last counted.
    blocks: f64,
}

enum Leader {
    Tiles(Tiles),
    Hash(Box<Hash>),
}

#[derive(Clone, Copy, Default)]
struct Epoch {
    time: f64,
    generations: f64,
}

/// A challenger after its trial.
struct Trial {
    challenger: Leader,
    generation: BigUint,
    /// Seconds a generation.
    cost: f64,
}

impl Leader {
    fn get(&self) -> &dyn Simulator {
        match self {
            Self::Tiles(tiles) => tiles,
            Self::Hash(hash) => &**hash,
        }
    }

    fn get_mut(&mut self) -> &mut dyn Simulator {
        match self {
            Self::Tiles(tiles) => tiles,
            Self::Hash(hash) => &mut **hash,
        }
    }

    /// Advances, and adds the time and the generations to `epoch`.
    fn timed(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
        epoch: &mut Epoch,
    ) -> Result<()> {
        let (start, from) = (Instant::now(), generation.clone());
        let outcome = self.get_mut().advance(generation, target, interrupt);
        epoch.time += start.elapsed().as_secs_f64();
        epoch.generations += approximate(&(&*generation - from));
        outcome
    }

    /// Seconds a generation. HashLife speeds up as its steps grow, so only its last one counts.
    fn cost(&self, epoch: Epoch) -> f64 {
        match self {
            Self::Tiles(_) => epoch.time / epoch.generations,
            Self::Hash(hash) => hash.cost(),
        }
    }
}

impl Auto {
    pub fn new(cells: &Cells, odd: bool, kernel: Kernel, resources: Resources) -> Result<Self> {
        let blocks = cells.block_count();
        let hash = || {
            Hash::new(cells, kernel.clone(), resources.clone())
                .map(|hash| Leader::Hash(Box::new(hash)))
        };
        let tiles =
            || Tiles::new(cells, odd, None, kernel.clone(), resources.clone()).map(Leader::Tiles);
        // A large tree made of few distinct leaves is machinery; anything else may well be chaos.
        let leader = match cells {
            Cells::Tree(tree) if blocks > 1024.max(4 * tree.leaves().len() as u64) => {
                hash().or_else(|error| tiles().or(Err(error)))?
            }
            _ => tiles().or_else(|_| hash())?,
        };
        let (epoch, blocks) = (Epoch::default(), blocks as f64);
        Ok(Self {
            leader,
            cache: None,
            kernel,
            resources,
            epoch,
            spent: 0.0,
            this_call: 0.0,
            untried: 0.0,
            trust: 1.0,
            blocks,
        })
    }

    /// The engine that does not lead, with the present cells.
    fn challenger(&mut self, odd: bool) -> Result<Leader> {
        let cells = self.leader.get().cells();
        self.blocks = cells.block_count() as f64;
        let (kernel, resources) = (self.kernel.clone(), self.resources.clone());
        resources.set_aside(self.leader.get().memory());
        match (&self.leader, self.cache.take()) {
            (Leader::Hash(_), _) => {
                Tiles::new(&cells, odd, None, kernel, resources).map(Leader::Tiles)
            }
            (Leader::Tiles(_), Some(mut hash)) => hash.reload(&cells).map(|()| Leader::Hash(hash)),
            (Leader::Tiles(_), None) => {
                Hash::new(&cells, kernel, resources).map(|hash| Leader::Hash(Box::new(hash)))
            }
        }
    }

    /// Keeps a beaten HashLife for its cache; beaten tiles are of no more use.
    fn bench(&mut self, beaten: Option<Leader>) {
        if let Some(Leader::Hash(hash)) = beaten {
            self.cache = Some(hash);
        }
        self.resources
            .set_aside(self.cache.as_ref().map_or(0, |hash| hash.memory()));
    }

    fn promote(&mut self, challenger: Leader) {
        let beaten = std::mem::replace(&mut self.leader, challenger);
        self.bench(Some(beaten));
        (self.epoch, self.trust) = (Epoch::default(), 1.0);
    }

    /// How long a trial the challenger deserves, given the leader's `cost` and its time to finish.
    fn trial_time(&mut self, cost: f64, to_finish: f64, is_one_of_many_calls: bool) -> Option<f64> {
        let share = SHARE * self.trust.max(0.25);
        let mut time = self.untried * share;
        match &self.leader {
            Leader::Tiles(tiles) => {
                self.blocks = tiles.block_estimate() as f64;
                let worthwhile =
                    (self.untried * HOPELESS_SHARE).max(8.0 * self.blocks * MOVING_A_BLOCK);
                time = time.max((worthwhile * self.trust).min(to_finish / 100.0));
            }
            Leader::Hash(_) if cost < self.blocks.max(100.0) * TILES_AT_BEST => return None,
            Leader::Hash(_) => {}
        }
        let can_pay_off = is_one_of_many_calls || to_finish > 4.0 * time;
        (can_pay_off && time > 3.0 * self.blocks * MOVING_A_BLOCK && time > FIRST_EPOCH / 2.0)
            .then_some(time)
    }

    /// Runs the challenger for a while: to `target` and, if the caller comes back often, on by its `stride`.
    fn trial(
        &mut self,
        from: &BigUint,
        target: &BigUint,
        stride: Option<&BigUint>,
        interrupt: &Interrupt,
    ) -> Result<Trial> {
        let mut challenger = self.challenger(from.bit(0))?;
        let (mut generation, mut goal, mut epoch) =
            (from.clone(), target.clone(), Epoch::default());
        loop {
            challenger.timed(&mut generation, &goal, interrupt, &mut epoch)?;
            match stride {
                Some(stride) if generation == goal && !interrupt.is_urgent() => goal += stride,
                _ => break,
            }
        }
        Ok(Trial {
            cost: challenger.cost(epoch),
            challenger,
            generation,
        })
    }

    /// Ends an epoch, with a trial if one is due.
    fn review(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        stride: &BigUint,
        interrupt: &Interrupt,
    ) {
        let epoch = std::mem::take(&mut self.epoch);
        self.spent += epoch.time;
        self.this_call += epoch.time;
        self.untried += epoch.time;
        let cost = self.leader.cost(epoch);
        let to_finish = cost * approximate(&(target - &*generation));
        let stride = (self.this_call < self.spent / 2.0).then_some(stride);
        let Some(time) = self.trial_time(cost, to_finish, stride.is_some()) else {
            return;
        };
        self.untried = 0.0;
        let deadline = interrupt.deadline.into_iter().chain(after(time)).min();
        let trial = self.trial(
            generation,
            target,
            stride,
            &Interrupt {
                deadline,
                pause: None,
                ..*interrupt
            },
        );
        match trial {
            Ok(trial) if trial.cost * MARGIN < cost && trial.generation <= *target => {
                *generation = trial.generation;
                self.promote(trial.challenger);
            }
            Ok(trial) if trial.cost * MARGIN < cost => {
                // It ran past the target to show its speed, so it starts again from the present.
                self.bench(Some(trial.challenger));
                let _ = self.hand_over(generation.bit(0));
            }
            lost => {
                if lost.as_ref().is_ok_and(|trial| trial.cost < 4.0 * cost) {
                    self.trust *= 0.9;
                } else {
                    self.trust *= 0.6;
                }
                self.bench(lost.ok().map(|trial| trial.challenger));
            }
        }
    }

    fn hand_over(&mut self, odd: bool) -> Result<()> {
        let promoted = self
            .challenger(odd)
            .map(|challenger| self.promote(challenger));
        self.bench(None);
        promoted
    }

    /// After the leader has failed: gives it the cache's memory, or else gives the other engine the cells.
    fn recover(&mut self, error: Error, odd: bool) -> Result<()> {
        if matches!(error, Error::OutOfMemory { .. }) && self.cache.take().is_some() {
            self.bench(None);
            return Ok(());
        }
        // The cells move through a copy, for which the failed leader has kept room.
        let cells = self.leader.get().cells();
        let (kernel, resources) = (self.kernel.clone(), self.resources.clone());
        self.cache = None;
        self.bench(None);
        self.leader = match self.leader {
            Leader::Tiles(_) => {
                Hash::new(&cells, kernel, resources).map(|hash| Leader::Hash(Box::new(hash)))
            }
            Leader::Hash(_) => Tiles::new(&cells, odd, None, kernel, resources).map(Leader::Tiles),
        }
        .or(Err(error))?;
        self.epoch = Epoch::default();
        Ok(())
    }
}

fn after(seconds: f64) -> Option<Instant> {
    Instant::now().checked_add(Duration::try_from_secs_f64(seconds).ok()?)
}

impl Simulator for Auto {
    fn engine(&self) -> Engine {
        self.leader.get().engine()
    }

    fn advance(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let stride = target - &*generation;
        let mut failures = 0;
        self.this_call = -self.epoch.time;
        while *generation < *target {
            let length = (self.spent / 2.0).clamp(FIRST_EPOCH, LONGEST_EPOCH);
            let pause = interrupt
                .pause
                .into_iter()
                .chain(after((length - self.epoch.time).max(0.0)))
                .min();
            let outcome = self.leader.timed(
                generation,
                target,
                &Interrupt {
                    pause,
                    ..*interrupt
                },
                &mut self.epoch,
            );
            if let Err(error) = outcome {
                // Once for the cache and once for each engine; more would be going round in circles.
                failures += 1;
                if failures > 3 {
                    return Err(error);
                }
                self.recover(error, generation.bit(0))?;
                continue;
            }
            if self.epoch.time >= length && !interrupt.is_urgent() {
                self.review(generation, target, &stride, interrupt);
            }
            if interrupt.is_due() {
                break;
            }
        }
        Ok(())
    }

    fn set(&mut self, cell: Cell, alive: bool) -> Result<()> {
        self.leader
            .get_mut()
            .set(cell, alive)
            .or_else(|error| match self.leader {
                Leader::Tiles(_) => self
                    .recover(error, false)
                    .and_then(|()| self.set(cell, alive)),
                Leader::Hash(_) => Err(error),
            })
    }

    fn is_alive(&self, cell: Cell) -> bool {
        self.leader.get().is_alive(cell)
    }

    fn population(&self) -> BigUint {
        self.leader.get().population()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.leader.get().bounds()
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        self.leader.get().cropped(window)
    }

    fn cells(&self) -> Cells {
        self.leader.get().cells()
    }

    fn memory(&self) -> usize {
        self.leader.get().memory() + self.cache.as_ref().map_or(0, |hash| hash.memory())
    }
}
