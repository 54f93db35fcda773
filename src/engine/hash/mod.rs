//! The `hash` engine: Gosper's HashLife.
//!
//! The pattern is a quadtree in which equal squares are one node, and each node remembers the future
//! of its middle. A pattern that repeats itself in space or time is then worked out once, and a step
//! of 2^k generations costs little more than one of 2^(k-1). Only the leaves depend on the rule.
//!
//! **Waiting for memory.** Advancing a node takes ten look-ups in tables far larger than any cache,
//! and little else. A miss costs as much as hundreds of instructions, but dozens can be in flight at
//! once. So a [step] takes the nodes of each level in batches.
//!
//! **Threads.** The [store]'s tables take new squares from all threads without a lock. Threads change
//! which id a square gets, and never the cells. They are used only while they help: a pattern in which
//! one thing happens at a time, such as a single signal in a circuit, has nothing to share.
//!
//! **Memory.** The store checks the limit before anything grows, and keeps room for a snapshot of
//! the pattern. At the limit it collects garbage in the middle of the step.
//!
//! Steps [start small and double](step_size), so that a stopped run has its progress to show. What an
//! interrupted step has found is kept for the next call. Choices go by counted [work], not by the clock.
//! Opposed glider streams defeat all this, and get [streams] instead.

mod quad;
mod root;
mod snapshot;
mod step;
mod step_size;
mod store;
mod streams;
mod sync;
#[cfg(test)]
mod tests;
mod tuning;
mod work;

use std::mem;

use num_bigint::BigUint;

pub(super) use self::tuning::Tuning;
use self::{
    root::Root,
    snapshot::Squares,
    step::{Stepper, length::StepLength},
    step_size::StepSize,
    store::{Store, table::Id},
    streams::choice::Choice,
    work::{Halt, Limits},
};
use super::{Engine, Metered, Simulator, approximate, setup::Setup};
use crate::{
    base::{
        error::{Error, Result},
        geometry::{Bounds, Cell, Extent},
        interrupt::Interrupt,
    },
    pattern::{Blocks, MAX_LEVEL, States},
    rule::Diagram,
    sys::AllocError,
};

pub(super) struct HashLife {
    store: Store,
    root: Root,
    stepper: Stepper,
    step_size: StepSize,
    /// The work that earlier calls have put into the step in hand.
    work_in_hand: u64,
    choice: Choice,
    /// The states that count in the population have one of these bits.
    live_mask: u8,
    /// The bytes of a snapshot when they were last counted, and how many squares had been made then.
    counted: (usize, u64),
}

impl HashLife {
    /// A rule with more than two states needs its `diagram`.
    pub fn new(states: &States, setup: &Setup, diagram: Option<Diagram>) -> Result<Self> {
        let Setup {
            rule,
            kernel,
            resources,
        } = setup;
        let exhausted = |_| resources.exhausted();
        let mut store =
            Store::new(kernel.clone(), diagram, resources.clone()).map_err(exhausted)?;
        let mut hash = Self {
            root: snapshot::load(states, &mut store).map_err(exhausted)?,
            store,
            stepper: Stepper::new(&resources.tuning.hash),
            step_size: StepSize::new(),
            work_in_hand: 0,
            choice: Choice::plain(resources.tuning.hash.work_before_streams),
            live_mask: rule.live_mask(),
            counted: (0, 0),
        };
        hash.keep_room_to_save()?;
        Ok(hash)
    }

    fn exhausted(&self) -> Error {
        self.store.quota.resources.exhausted()
    }

    /// The length of the next step from an even or an `odd` generation.
    fn next_step(&self, remaining: BigUint, odd: bool) -> BigUint {
        let (usual, alternates) = (self.step_size.step(), self.store.alternates());
        // Full-speed results start from even generations only.
        if odd && alternates {
            return 1u8.into();
        }
        // What is left over from whole steps goes first, while the tables are at their smallest: an
        // uneven step needs slow results at more levels. Under an alternating rule, an odd one goes last.
        let mut left_over = &remaining & (&usual - 1u8);
        if alternates {
            left_over.set_bit(0, false);
        }
        match left_over == BigUint::ZERO {
            true => usual.min(remaining),
            false => left_over,
        }
    }

    /// Takes that step, or leaves the cells as they are.
    fn step(&mut self, generations: &BigUint, odd: bool, limits: Limits) -> Result<(), Halt> {
        let length = StepLength::new(generations.clone(), odd && self.store.alternates());
        if !self.stepper.has_begun(&length) {
            if u64::from(self.root.level).max(generations.bits()) + 3 > MAX_LEVEL.into() {
                let reason = format!("its side would pass 2^{MAX_LEVEL} cells");
                return Err(Error::too_large(reason).into());
            }
            let prepared = self.with_room(|it| {
                it.root.fit(generations, &mut it.store)?;
                let has_streams = it.choice.has_streams();
                (it.stepper).prepare(&mut it.store, it.root.level, &length, has_streams)
            });
            prepared.map_err(|_| Halt::OutOfMemory)?;
        }
        let Self {
            store,
            root,
            stepper,
            ..
        } = self;
        let layers = stepper.run(store, root, limits)?;
        let level = root.level - 1;
        let result = streams::unite(store, level, layers).or_else(|_| {
            let mut held = layers.map(|id| (level, id));
            stepper.collect(store, root, &mut held)?;
            streams::unite(store, level, held.map(|(_, id)| id))
        })?;
        self.root.id = self.keep_room_for(level, result)?;
        self.root.level = level;
        Ok(())
    }

    /// Frees what it can after a step of that length has run out of memory. Fails if that cannot help.
    fn recover(&mut self, generations: &BigUint) -> Result<()> {
        // A long step holds several generations at once, so a shorter one may still fit.
        let pattern = self.keep_only()?;
        let is_shorter =
            self.store.quota.resources.allows(16 * pattern) && self.step_size.back_off(generations);
        // Plain HashLife has fewer tables, and may fit where StreamLife does not.
        match is_shorter || self.choice.give_up() {
            true => Ok(()),
            false => Err(self.exhausted()),
        }
    }

    /// Drops every node that is not part of the pattern, and returns the bytes that are left.
    fn keep_only(&mut self) -> Result<usize> {
        let kept = self.stepper.keep_only(&mut self.store, &mut self.root);
        kept.map_err(|_| self.exhausted())
    }

    /// Changes the root, collecting garbage first if there is no room for that.
    fn with_room(&mut self, change: impl Fn(&mut Self) -> Result<(), AllocError>) -> Result<()> {
        self.stepper.abandon(&self.store);
        let collect = |it: &mut Self| it.stepper.collect(&mut it.store, &mut it.root, &mut []);
        if change(self).is_ok() || collect(self).and_then(|()| change(self)).is_ok() {
            return Ok(());
        }
        self.keep_only()?;
        change(self).map_err(|_| self.exhausted())
    }

    fn keep_room_to_save(&mut self) -> Result<()> {
        self.stepper.abandon(&self.store);
        let kept = self.keep_room_for(self.root.level, self.root.id);
        kept.map(drop).map_err(|_| self.exhausted())
    }

    /// Keeps room for a snapshot of the square that is to be the root. Returns its id, which
    /// changes if garbage has to be collected.
    fn keep_room_for(&mut self, level: u32, id: Id) -> Result<Id, AllocError> {
        let store = &mut self.store;
        // Counting takes a while. Until it matters, every new square is taken to be in the pattern.
        let [a_leaf, a_node] = snapshot::bytes_a_square(store);
        let mut growth = (store.added - self.counted.1) as usize * a_leaf.max(a_node);
        let mut counted = self.counted;
        let fits = |store: &Store, snapshot: usize| {
            let bytes = store.quota.tables + store.quota.workers + snapshot;
            store.quota.resources.allows(bytes + bytes / 32)
        };
        if !store.quota.resources.allows(growth.saturating_mul(16))
            || !fits(store, counted.0 + growth)
        {
            (counted, growth) = ((snapshot::bytes(store, level, id), store.added), 0);
        }
        let before = mem::replace(&mut store.quota.snapshot, counted.0 + growth);
        let mut square = [(level, id)];
        if !fits(store, store.quota.snapshot) {
            let collected = self.stepper.collect(store, &mut self.root, &mut square);
            collected.inspect_err(|_| store.quota.snapshot = before)?;
        }
        self.counted = counted;
        Ok(square[0].1)
    }
}

impl Metered for HashLife {
    /// It stops even inside a step.
    fn advance_within(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
        work_limit: u64,
    ) -> Result<()> {
        while *generation < *target && !interrupt.is_urgent() && self.work() < work_limit {
            if self.root.id == 0 {
                generation.clone_from(target);
                break;
            }
            let (start, odd) = (self.work(), generation.bit(0));
            let generations = self.next_step(target - &*generation, odd);
            let allowance = self.step_size.allowance().saturating_sub(self.work_in_hand);
            let too_long = start.saturating_add(allowance);
            let work = work_limit.min(too_long);
            let outcome = self.step(&generations, odd, Limits { interrupt, work });
            let work = mem::take(&mut self.work_in_hand) + self.work() - start;
            match outcome {
                Ok(()) => {
                    if generations == self.step_size.step() {
                        self.step_size.finished(work);
                    }
                    let cost = work as f64 / approximate(&generations);
                    self.choice.review(&self.store, &self.root, work, cost);
                    *generation += generations;
                    if interrupt.is_due() {
                        break;
                    }
                }
                Err(Halt::Interrupted) if self.work() < too_long => self.work_in_hand = work,
                Err(Halt::Interrupted) => drop(self.step_size.back_off(&generations)),
                Err(Halt::OutOfMemory) => self.recover(&generations)?,
                Err(Halt::Failed(error)) => return Err(error),
            }
        }
        Ok(())
    }

    fn work(&self) -> u64 {
        self.store.work
    }

    fn block_count(&self) -> u64 {
        Squares::of(&self.root, &self.store).block_count()
    }

    fn shrink(&mut self) {
        // If the system refuses even the smaller tables, the next step says so.
        let _ = self.keep_only();
    }

    fn reload(&mut self, states: &States) -> Result<()> {
        (self.step_size, self.work_in_hand) = (StepSize::new(), 0);
        self.with_room(|it| snapshot::load(states, &mut it.store).map(|new| it.root = new))?;
        // Its squares may all be old ones.
        self.counted.1 = 0;
        self.keep_room_to_save()
    }
}

impl Simulator for HashLife {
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

    fn set_state(&mut self, cell: Cell, state: u8) -> Result<()> {
        if self.state(cell) == state {
            return Ok(());
        }
        self.keep_room_to_save()?;
        self.with_room(|it| it.root.set_state(cell, state, &mut it.store))
    }

    fn state(&self, cell: Cell) -> u8 {
        self.root.state(cell, &self.store)
    }

    fn population(&self) -> BigUint {
        Squares::of(&self.root, &self.store).population(self.live_mask)
    }

    fn bounds(&self) -> Option<Bounds> {
        self.root.bounds(&self.store)
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        self.root.cropped(window, &self.store)
    }

    fn states(&self) -> States {
        snapshot::export(&self.root, &self.store)
    }

    fn memory(&self) -> usize {
        self.store.quota.tables + self.store.quota.workers
    }
}
