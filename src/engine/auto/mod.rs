//! The `auto` engine: runs on the faster of `tiles` and `hash`, and keeps checking which that is.
//!
//! The leader runs in epochs of growing length. After each, the other engine may get a trial on a
//! copy of the cells, and takes over if it is clearly ahead. HashLife keeps its cache between
//! trials, since it needs a warm one to show its speed. Timing decides only which engine runs,
//! never the result.

mod contender;
mod referee;

use std::{
    mem,
    time::{Duration, Instant},
};

use hashbrown::HashSet;
use num_bigint::BigUint;

use self::{
    contender::{Contender, Lap},
    referee::{Chance, Referee},
};
use super::{Engine, Simulator, approximate, hash::Hash, resources::Resources, tiles::Tiles};
use crate::{
    error::{Error, Result},
    geometry::{Bounds, Cell, Extent},
    interrupt::Interrupt,
    kernel::Kernel,
    pattern::{Blocks, Cells},
};

pub(super) struct Auto {
    leader: Contender,
    /// While tiles lead: HashLife as it last ran.
    cache: Option<Box<Hash>>,
    kernel: Kernel,
    resources: Resources,
    referee: Referee,
    /// The epoch so far.
    lap: Lap,
}

impl Auto {
    pub fn new(cells: &Cells, odd: bool, kernel: Kernel, resources: Resources) -> Result<Self> {
        let hash = || Hash::new(cells, kernel.clone(), resources.clone()).map(Contender::from);
        let tiles =
            || Tiles::new(cells, odd, None, kernel.clone(), resources.clone()).map(Contender::from);
        let blocks = cells.block_count();
        let leader = match blocks > 1024 && is_regular(cells, blocks) {
            true => hash().or_else(|error| tiles().or(Err(error)))?,
            false => tiles().or_else(|_| hash())?,
        };
        Ok(Self {
            leader,
            cache: None,
            kernel,
            resources,
            referee: Referee::new(blocks),
            lap: Lap::default(),
        })
    }

    /// The engine that does not lead, with the present cells, in the memory that the leader leaves.
    fn challenger(&mut self, odd: bool) -> Result<Contender> {
        let cells = self.leader.get().cells();
        let (kernel, resources) = (self.kernel.clone(), self.resources.clone());
        resources.set_aside(self.leader.get().memory());
        match self.cache.take() {
            Some(mut hash) => hash.reload(&cells).map(|()| Contender::Hash(hash)),
            None if self.leader.is_hash() => {
                Tiles::new(&cells, odd, None, kernel, resources).map(Contender::from)
            }
            None => Hash::new(&cells, kernel, resources).map(Contender::from),
        }
    }

    /// Keeps a beaten HashLife for its cache; beaten tiles are of no more use.
    fn bench(&mut self, beaten: Option<Contender>) {
        if let Some(Contender::Hash(hash)) = beaten {
            self.cache = Some(hash);
        }
        self.resources
            .set_aside(self.cache.as_ref().map_or(0, |hash| hash.memory()));
    }

    /// Gives the other engine the lead, if it can take the cells.
    fn hand_over(&mut self, odd: bool) {
        let challenger = self.challenger(odd).ok();
        let beaten = challenger.map(|challenger| mem::replace(&mut self.leader, challenger));
        self.bench(beaten);
    }

    fn end_epoch(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        stride: &BigUint,
        interrupt: &Interrupt,
    ) {
        let lap = mem::take(&mut self.lap);
        let (cost, remaining) = (self.leader.cost(lap), approximate(&(target - &*generation)));
        let time = match self
            .referee
            .end_epoch(&self.leader, lap.time, cost, remaining)
        {
            Chance::None => return,
            Chance::Lead => return self.hand_over(generation.bit(0)),
            Chance::Trial(time) => time,
        };
        let interrupt = Interrupt {
            deadline: sooner(interrupt.deadline, time),
            pause: None,
            ..*interrupt
        };
        let stride = self.referee.is_called_often().then_some(stride);
        let Ok((challenger, reached, its_cost)) =
            self.trial(generation, target, stride, &interrupt)
        else {
            self.referee.judge(f64::INFINITY, cost);
            return self.bench(None);
        };
        if !self.referee.judge(its_cost, cost) {
            self.bench(Some(challenger));
        } else if reached <= *target {
            *generation = reached;
            let beaten = mem::replace(&mut self.leader, challenger);
            self.bench(Some(beaten));
        } else {
            // It ran past the target to show its speed, so it starts again from the present.
            self.bench(Some(challenger));
            self.hand_over(generation.bit(0));
        }
    }

    /// Runs the challenger to `target` and then, if there is one, on by the caller's `stride`.
    /// Returns it with the generation that it reached, and its cost.
    fn trial(
        &mut self,
        from: &BigUint,
        target: &BigUint,
        stride: Option<&BigUint>,
        interrupt: &Interrupt,
    ) -> Result<(Contender, BigUint, f64)> {
        let mut challenger = self.challenger(from.bit(0))?;
        let (mut reached, mut goal, mut lap) = (from.clone(), target.clone(), Lap::default());
        loop {
            challenger.run(&mut reached, &goal, interrupt, &mut lap)?;
            match stride {
                Some(stride) if reached == goal && !interrupt.is_urgent() => goal += stride,
                _ => break,
            }
        }
        let cost = challenger.cost(lap);
        Ok((challenger, reached, cost))
    }

    /// After the leader has failed: gives it the cache's memory, or else gives the other engine the cells.
    fn recover(&mut self, error: Error, odd: bool) -> Result<()> {
        let had_cache = self.cache.take().is_some();
        let mut outcome = Ok(());
        if !(had_cache && matches!(error, Error::OutOfMemory { .. })) {
            outcome = self
                .challenger(odd)
                .map(|challenger| self.leader = challenger);
            self.lap = Lap::default();
        }
        self.bench(None);
        outcome.or(Err(error))
    }
}

/// Whether few of that many `blocks` are distinct, as in machinery but not in chaos. A list of blocks
/// must be far more regular than a tree, since its tree has yet to be built.
fn is_regular(cells: &Cells, blocks: u64) -> bool {
    match cells {
        Cells::Tree(tree) => tree.leaves().len() as u64 <= blocks / 4,
        Cells::Blocks(list) => {
            let mut distinct = HashSet::new();
            list.as_slice()
                .iter()
                .all(|block| !distinct.insert(block.bits) || distinct.len() as u64 <= blocks / 200)
        }
    }
}

/// The earlier of a time and that many seconds from now.
fn sooner(time: Option<Instant>, seconds: f64) -> Option<Instant> {
    let wait = Duration::try_from_secs_f64(seconds.max(0.0)).ok();
    time.into_iter()
        .chain(wait.and_then(|wait| Instant::now().checked_add(wait)))
        .min()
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
        self.referee.begin_call(self.lap.time);
        while *generation < *target {
            let epoch = self.referee.epoch();
            let until = Interrupt {
                pause: sooner(interrupt.pause, epoch - self.lap.time),
                ..*interrupt
            };
            if let Err(error) = self.leader.run(generation, target, &until, &mut self.lap) {
                // Once for the cache and once for each engine; more would be going round in circles.
                failures += 1;
                if failures > 3 {
                    return Err(error);
                }
                self.recover(error, generation.bit(0))?;
                continue;
            }
            failures = 0;
            if self.lap.time >= epoch && !interrupt.is_urgent() {
                self.end_epoch(generation, target, &stride, interrupt);
            }
            if interrupt.is_due() {
                break;
            }
        }
        Ok(())
    }

    fn set(&mut self, cell: Cell, alive: bool) -> Result<()> {
        match self.leader.get_mut().set(cell, alive) {
            // Only tiles need to know whether the generation is odd, and the cells are leaving them.
            Err(error) if !self.leader.is_hash() => self
                .recover(error, false)
                .and_then(|()| self.set(cell, alive)),
            outcome => outcome,
        }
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
