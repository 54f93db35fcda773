//! The `hash` engine: Gosper's HashLife.
//!
//! The pattern is a quadtree in which equal squares are one node, and each node remembers the future
//! of its middle. A pattern that repeats itself in space or time is then worked out once, and a step
//! of 2^k generations costs little more than one of 2^(k-1).
//!
//! It has a [form](Form) for [two states](two_states) and one for [more](many_states), each with its
//! own nodes and its own way to take a step. They share the [root] and the loop of steps.
//!
//! Steps [start small and double](step_size), so that a stopped run has its progress to show. What an
//! interrupted step has found is kept for the next call. Choices go by counted [work], not by the clock.

mod many_states;
mod quad;
mod root;
mod step_size;
mod two_states;
mod work;

use std::mem;

use num_bigint::BigUint;

pub(super) use self::{
    many_states::ManyStates,
    two_states::{Tuning, TwoStates},
};
use self::{
    root::{Quadtree, Root},
    step_size::StepSize,
    work::{Halt, Limits},
};
use super::{Engine, Metered, Simulator, resources::Resources};
use crate::{
    base::{
        error::Result,
        geometry::{Bounds, Cell, Extent},
        interrupt::Interrupt,
    },
    pattern::{Blocks, States},
    sys::AllocError,
};

pub(super) struct HashLife<F> {
    form: F,
    root: Root,
    step_size: StepSize,
    /// The work that earlier calls have put into the step in hand.
    work_in_hand: u64,
}

/// What each form of HashLife does in its own way. Collecting garbage renumbers the root.
trait Form: Quadtree + Send + Sync {
    fn resources(&self) -> &Resources;

    /// Replaces the root with these cells.
    fn load(&mut self, root: &mut Root, states: &States) -> Result<()>;

    /// The length of the next step from an even or an `odd` generation, at most the `usual` one.
    fn next_step(&self, root: &Root, usual: BigUint, remaining: BigUint, odd: bool) -> BigUint;

    /// Takes that step, or leaves the cells as they are.
    fn step(
        &mut self,
        root: &mut Root,
        generations: &BigUint,
        odd: bool,
        limits: Limits,
    ) -> Result<(), Halt>;

    /// Takes note of the `work` of a whole step.
    fn finished(&mut self, root: &Root, generations: &BigUint, work: u64);

    /// Frees what it can after a step has run out of memory, and says whether to try again. It may
    /// `shorten` the next step, which says whether there is a shorter one.
    fn recover(&mut self, root: &mut Root, shorten: impl FnOnce() -> bool) -> Result<bool>;

    /// Forgets a step that was stopped short. This must come before any change to the root.
    fn abandon_step(&mut self) {}

    /// Drops every node that is not part of the pattern, and returns the bytes that are left.
    fn keep_only(&mut self, root: &mut Root) -> Result<usize>;

    /// Gives back the memory of its cache, unless a cache at the limit is still worth having.
    fn shrink(&mut self, _: &mut Root) {}

    /// Keeps room for a copy of the pattern, if the nodes' own allowance has none.
    fn keep_room_to_save(&mut self, _: &mut Root) -> Result<()> {
        Ok(())
    }

    fn population(&self, root: &Root) -> BigUint;

    fn block_count(&self, root: &Root) -> u64;

    fn export(&self, root: &Root) -> States;

    fn work(&self) -> u64;

    fn memory(&self) -> usize;

    /// Changes the root, collecting garbage first if there is no room for that.
    fn with_room(
        &mut self,
        root: &mut Root,
        change: impl Fn(&mut Self, &mut Root) -> Result<(), AllocError>,
    ) -> Result<()> {
        self.abandon_step();
        if change(self, root).is_ok() {
            return Ok(());
        }
        self.keep_only(root)?;
        change(self, root).map_err(|_| self.resources().exhausted())
    }
}

impl<F> HashLife<F> {
    fn new(form: F, root: Root) -> Self {
        Self {
            form,
            root,
            step_size: StepSize::new(),
            work_in_hand: 0,
        }
    }
}

impl<F: Form> Metered for HashLife<F> {
    /// It stops even inside a step.
    fn advance_within(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
        work_limit: u64,
    ) -> Result<()> {
        let Self {
            form,
            root,
            step_size,
            work_in_hand,
        } = self;
        while *generation < *target && !interrupt.is_urgent() && form.work() < work_limit {
            if root.id == 0 {
                generation.clone_from(target);
                break;
            }
            let (start, odd) = (form.work(), generation.bit(0));
            let generations = form.next_step(root, step_size.step(), target - &*generation, odd);
            let too_long =
                start.saturating_add(step_size.allowance().saturating_sub(*work_in_hand));
            let work = work_limit.min(too_long);
            let outcome = form.step(root, &generations, odd, Limits { interrupt, work });
            let work = mem::take(work_in_hand) + form.work() - start;
            match outcome {
                Ok(()) => {
                    if generations == step_size.step() {
                        step_size.finished(work);
                    }
                    form.finished(root, &generations, work);
                    *generation += generations;
                    if interrupt.is_due() {
                        break;
                    }
                }
                Err(Halt::Interrupted) if form.work() < too_long => *work_in_hand = work,
                Err(Halt::Interrupted) => drop(step_size.back_off(&generations)),
                Err(Halt::OutOfMemory) => {
                    if !form.recover(root, || step_size.back_off(&generations))? {
                        return Err(form.resources().exhausted());
                    }
                }
                Err(Halt::Failed(error)) => return Err(error),
            }
        }
        Ok(())
    }

    fn work(&self) -> u64 {
        self.form.work()
    }

    fn block_count(&self) -> u64 {
        self.form.block_count(&self.root)
    }

    fn shrink(&mut self) {
        self.form.shrink(&mut self.root);
    }

    fn reload(&mut self, states: &States) -> Result<()> {
        (self.step_size, self.work_in_hand) = (StepSize::new(), 0);
        self.form.load(&mut self.root, states)
    }
}

impl<F: Form> Simulator for HashLife<F> {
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
        let Self { form, root, .. } = self;
        form.keep_room_to_save(root)?;
        form.with_room(root, |form, root| root.set_state(cell, state, form))
    }

    fn state(&self, cell: Cell) -> u8 {
        self.root.state(cell, &self.form)
    }

    fn population(&self) -> BigUint {
        self.form.population(&self.root)
    }

    fn bounds(&self) -> Option<Bounds> {
        self.root.bounds(&self.form)
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        self.root.cropped(window, &self.form)
    }

    fn states(&self) -> States {
        self.form.export(&self.root)
    }

    fn memory(&self) -> usize {
        self.form.memory()
    }
}
