//! The `hash` engine: Gosper's HashLife.
//!
//! The pattern is a quadtree in which equal squares are one [node], and each node remembers the
//! future of its middle. A pattern that repeats itself in space or time is then worked out once, and
//! a step of 2^k generations costs little more than one of 2^(k-1).
//!
//! **Waiting for memory.** Advancing a node takes ten look-ups in tables far larger than any cache,
//! and little else. A miss costs as much as hundreds of instructions, but dozens can be in flight at
//! once. So the recursion is unrolled into [tasks], each waiting for the results that it needs, and a
//! [worker] makes the look-ups of many of them in one [batch].
//!
//! **Threads.** Each thread is such a worker. The [tables](table) take new squares from all of them
//! without a lock, a node is claimed so that it is seldom worked out twice, and a worker with
//! nothing to do is [given](parallel) large nodes that another has yet to start. They all stop only
//! for a table to grow or for garbage to be [collected](collect). Threads change which id a square
//! gets, and never the cells. They are used only [while they help](sharing): a pattern in which one
//! thing happens at a time, such as a single signal in a circuit, has nothing to share.
//!
//! **Stopping.** Steps [start small and double](crate::engine::hash::step_size), so that a stopped run has its progress to
//! show. A [step] that is interrupted keeps its tasks, and the next call carries it on. Choices go
//! by counted [work], not by the clock.
//!
//! **Memory.** The [store] asks its budget before anything grows, and keeps room for a snapshot of
//! the pattern. At the limit it collects garbage in the middle of the step.
//!
//! Opposed glider streams defeat all this, and get [streams] instead.

mod root;
mod snapshot;
mod step;
mod store;
mod streams;
mod sync;
#[cfg(test)]
mod tests;
mod tuning;

use std::mem;

use num_bigint::BigUint;

pub(crate) use self::tuning::Tuning;
use self::{
    root::{Root, SMALLEST},
    snapshot::SNAPSHOT_A_LEAF,
    step::{Halt, Stepper, worker::StepLength},
    store::{Store, table::Id},
    streams::{Streams, motion},
};
use super::{step_size::StepSize, work::Limits};
use crate::{
    base::{
        error::{Error, Result},
        geometry::{Bounds, Cell, Extent},
        interrupt::Interrupt,
    },
    engine::{Engine, Metered, Simulator, approximate, resources::Resources},
    kernel::Kernel,
    pattern::{Blocks, Cells, MAX_LEVEL, States},
    sys::AllocError,
};

pub(crate) struct Hash {
    store: Store,
    root: Root,
    stepper: Stepper,
    step_size: StepSize,
    /// Present while steps are taken by StreamLife.
    streams: Option<Streams>,
    /// The work until the pattern is next searched for streams, and what that was last set to.
    stream_check: (u64, u64),
    /// The work that a generation took in the last step.
    cost: f64,
    /// The work that earlier calls have put into the step in hand.
    work_in_hand: u64,
    /// The bytes of a snapshot when they were last counted, and how many squares had been made then.
    counted: (usize, u64),
}

impl Hash {
    pub fn new(cells: &Cells, kernel: Kernel, resources: Resources) -> Result<Self> {
        let mut store = Store::new(kernel, resources.clone()).map_err(|_| resources.exhausted())?;
        let root = Root::load(cells, &mut store).map_err(|_| resources.exhausted())?;
        let mut hash = Self {
            store,
            root,
            stepper: Stepper::new(&resources.tuning.hash),
            step_size: StepSize::new(),
            streams: None,
            stream_check: [resources.tuning.hash.work_before_streams; 2].into(),
            cost: f64::INFINITY,
            work_in_hand: 0,
            counted: (0, 0),
        };
        hash.keep_room_for_the_pattern()?;
        Ok(hash)
    }

    /// The next step towards a target that is `remaining` generations away.
    fn next_step(&self, remaining: BigUint) -> BigUint {
        // What is left over from whole steps goes first, while the tables are at their smallest: an
        // uneven step needs slow results at more levels. Under an alternating rule, an odd one goes last.
        let mut left_over = &remaining & (self.step_size.step() - 1u8);
        if self.store.kernel.alternates() {
            left_over.set_bit(0, false);
        }
        let step = match left_over == BigUint::ZERO {
            true => self.step_size.step().min(remaining),
            false => left_over,
        };
        let power_of_two = BigUint::from(1u8) << (step.bits() - 1);
        if self.streams.is_some() && Streams::can_take(&power_of_two, self.root.level) {
            power_of_two
        } else {
            step
        }
    }

    /// Pads the root until nothing can leave its middle half in that step.
    fn prepare(&mut self, length: &StepLength) -> Result<()> {
        let generations = length.generations();
        if self.stepper.has_begun(length) {
            return Ok(());
        }
        if u64::from(self.root.level).max(generations.bits()) + 3 > MAX_LEVEL.into() {
            return Err(Error::too_large(format!(
                "its side would pass 2^{MAX_LEVEL} cells"
            )));
        }
        self.with_room(&|Self {
                             root,
                             store,
                             stepper,
                             ..
                         }| {
            // The side is then at least twice the step, and the first padding adds half a side.
            root.fit(SMALLEST.max((generations - 1u8).bits() as u32 + 1), store)?;
            root.pad(store)?;
            root.pad(store)?;
            stepper.prepare(store, root.level, length)
        })
    }

    fn step(&mut self, generations: &BigUint, limits: Limits) -> Result<(), Halt> {
        let Self { store, root, .. } = self;
        let result = match &mut self.streams {
            Some(streams) if Streams::can_take(generations, root.level) => streams.step(
                store,
                root.level,
                root.id,
                generations.bits() as u32 - 1,
                limits,
            )?,
            _ => self.stepper.run(store, root, limits)?,
        };
        self.root.id = self.keep_room_for(self.root.level - 1, result)?;
        self.root.level -= 1;
        Ok(())
    }

    /// Turns to StreamLife if the pattern is largely opposed streams, and back if that has not paid.
    fn review_streams(&mut self, work: u64) {
        let (left, interval) = self.stream_check;
        if let Some(streams) = &mut self.streams {
            if !streams.pays(self.cost) {
                streams.forget(&mut self.store);
                self.streams = None;
            }
        } else if work < left {
            self.stream_check.0 = left - work;
        } else {
            self.stream_check = [interval.saturating_mul(4); 2].into();
            if !self.store.kernel.alternates()
                && motion::has_opposed_streams(&self.store, self.root.level, self.root.id)
            {
                self.streams = Some(Streams::new(self.cost, &self.store));
            }
        }
    }

    /// Drops the step in hand and makes a change, collecting garbage first if there is no room for it.
    fn with_room(&mut self, change: &dyn Fn(&mut Self) -> Result<(), AllocError>) -> Result<()> {
        self.stepper.abandon(&self.store);
        if change(self).is_ok() {
            return Ok(());
        }
        self.keep_only_the_pattern()?;
        change(self).map_err(|_| self.exhausted())
    }

    /// Returns the bytes that the pattern takes.
    fn keep_only_the_pattern(&mut self) -> Result<usize> {
        if let Some(streams) = &mut self.streams {
            streams.forget(&mut self.store);
        }
        self.stepper
            .keep_only(&mut self.store, &mut self.root)
            .map_err(|_| self.exhausted())
    }

    /// Keeps room for a snapshot of the square that is to be the root. Returns its id, which
    /// changes if garbage has to be collected.
    fn keep_room_for(&mut self, level: u32, id: Id) -> Result<Id, AllocError> {
        let store = &mut self.store;
        // Counting takes a while. Until it matters, every new square is taken to be in the pattern.
        let mut growth = (store.added - self.counted.1) as usize * SNAPSHOT_A_LEAF;
        let mut counted = self.counted;
        let fits = |store: &Store, snapshot: usize| {
            let bytes = store.budget.tables + store.budget.tasks + snapshot;
            store.budget.resources.allows(bytes + bytes / 16)
        };
        if !store.budget.resources.allows(growth.saturating_mul(16))
            || !fits(store, counted.0 + growth)
        {
            (counted, growth) = ((Root::snapshot_bytes(store, level, id), store.added), 0);
        }
        let before = mem::replace(&mut store.budget.snapshot, counted.0 + growth);
        let mut square = [(level, id)];
        if !fits(store, store.budget.snapshot) {
            if let Some(streams) = &mut self.streams {
                streams.forget(store);
            }
            let collected = self.stepper.collect(store, &mut self.root, &mut square);
            collected.inspect_err(|_| store.budget.snapshot = before)?;
        }
        self.counted = counted;
        Ok(square[0].1)
    }

    fn keep_room_for_the_pattern(&mut self) -> Result<()> {
        self.keep_room_for(self.root.level, self.root.id)
            .map(drop)
            .map_err(|_| self.exhausted())
    }

    fn exhausted(&self) -> Error {
        self.store.budget.resources.exhausted()
    }
}

impl Metered for Hash {
    fn reload(&mut self, states: &States) -> Result<()> {
        let cells = states.occupied();
        self.with_room(&|hash| Root::load(cells, &mut hash.store).map(|root| hash.root = root))?;
        (self.step_size, self.cost, self.work_in_hand) = (StepSize::new(), f64::INFINITY, 0);
        // Its squares may all be old ones.
        self.counted.1 = 0;
        self.keep_room_for_the_pattern()
    }

    /// The [work] done so far, by all threads.
    fn work(&self) -> u64 {
        self.store.work
    }

    fn block_count(&self) -> u64 {
        self.root.block_count(&self.store)
    }

    /// It stops even inside a step. The next call carries that step on.
    fn advance_within(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
        work_limit: u64,
    ) -> Result<()> {
        while *generation < *target && !interrupt.is_urgent() && self.work() < work_limit {
            // Full-speed results start from even generations only.
            let odd = generation.bit(0) && self.store.kernel.alternates();
            let generations = if odd {
                1u8.into()
            } else {
                self.next_step(target - &*generation)
            };
            let length = StepLength::new(generations, odd);
            let (start, generations) = (self.work(), length.generations());
            let too_long =
                start.saturating_add(self.step_size.allowance().saturating_sub(self.work_in_hand));
            self.prepare(&length)?;
            let outcome = self.step(
                generations,
                Limits {
                    interrupt,
                    work: work_limit.min(too_long),
                },
            );
            let work = mem::take(&mut self.work_in_hand) + self.work() - start;
            match outcome {
                Ok(()) => {
                    self.cost = work as f64 / approximate(generations);
                    if *generations == self.step_size.step() {
                        self.step_size.finished(work);
                    }
                    self.review_streams(work);
                    *generation += generations;
                    if interrupt.is_due() {
                        break;
                    }
                }
                Err(Halt::Interrupted) if self.work() < too_long => self.work_in_hand = work,
                Err(Halt::Interrupted) => drop(self.step_size.back_off(generations)),
                Err(Halt::OutOfMemory) => {
                    // A long step holds several generations at once, so a shorter one may still fit.
                    let pattern = self.keep_only_the_pattern()?;
                    let is_small = self.store.budget.resources.allows(16 * pattern);
                    let is_shorter = is_small && self.step_size.back_off(generations);
                    // StreamLife collects nothing, so plain HashLife may fit where it does not.
                    if !is_shorter && self.streams.take().is_none() {
                        return Err(self.exhausted());
                    }
                }
            }
        }
        Ok(())
    }
}

impl Simulator for Hash {
    fn engine(&self) -> Engine {
        Engine::Hash
    }

    fn advance(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
    ) -> Result<()> {
        self.advance_within(generation, target, interrupt, u64::MAX)
    }

    fn set(&mut self, cell: Cell, alive: bool) -> Result<()> {
        if self.is_alive(cell) == alive {
            return Ok(());
        }
        self.keep_room_for_the_pattern()?;
        self.with_room(&|hash| hash.root.toggle(cell, &mut hash.store))
    }

    fn is_alive(&self, cell: Cell) -> bool {
        self.root.is_alive(cell, &self.store)
    }

    fn population(&self) -> BigUint {
        self.root.population(&self.store)
    }

    fn bounds(&self) -> Option<Bounds> {
        self.root.bounds(&self.store)
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        self.root.cropped(window, &self.store)
    }

    fn cells(&self) -> Cells {
        self.root.export(&self.store).into()
    }

    fn memory(&self) -> usize {
        self.store.budget.tables + self.store.budget.tasks
    }
}
