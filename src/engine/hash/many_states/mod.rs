//! HashLife for rules of range 1 with more than two states.
//!
//! Leaves are 4×4 bytes, and the rule is a decision diagram. Such rules make small, regular patterns,
//! whose time goes on the table rather than on the rule, so the recursion takes squares in batches,
//! on one thread.

mod root;
mod step;
mod store;
mod table;

use num_bigint::BigUint;

use self::{
    root::{Root, level_for},
    step::{Buffers, Halt, LeafRule, Step},
    store::Store,
};
use super::step_size::StepSize;
use crate::{
    base::{
        error::{Error, Result},
        geometry::{Bounds, Cell, Extent},
        interrupt::Interrupt,
    },
    engine::{Engine, Metered, Simulator, resources::Resources},
    pattern::{Blocks, BlocksBuilder, Cells, StateBlock, States},
    rule::Diagram,
    sys::AllocError,
};

/// The deepest tree, which the recursion must fit on any thread's stack.
const MAX_LEVEL: u32 = 1024;

pub(crate) struct StateHash {
    store: Store,
    root: Root,
    rule: LeafRule,
    buffers: Buffers,
    live_mask: u8,
    step_size: StepSize,
    work: u64,
    /// The work that earlier calls have put into the step in hand.
    work_in_hand: u64,
    /// Whether a step has been taken since the last collection.
    has_garbage: bool,
}

fn check_level(level: u32) -> Result<u32> {
    match level <= MAX_LEVEL {
        true => Ok(level),
        false => Err(Error::too_large(format!(
            "with more than two states, its side cannot pass 2^{MAX_LEVEL} cells"
        ))),
    }
}

impl StateHash {
    pub fn new(
        states: &States,
        diagram: Diagram,
        live_mask: u8,
        resources: Resources,
    ) -> Result<Self> {
        let mut hash = Self {
            store: Store::new(resources.clone()).map_err(|_| resources.exhausted())?,
            root: Root {
                id: 0,
                level: level_for(None),
            },
            rule: LeafRule::new(diagram),
            buffers: Buffers::default(),
            live_mask,
            step_size: StepSize::new(),
            work: 0,
            work_in_hand: 0,
            has_garbage: false,
        };
        hash.reload(states)?;
        Ok(hash)
    }

    /// Changes the root, collecting garbage first if there is no room for that.
    fn change_root(
        &mut self,
        change: &dyn Fn(Root, &mut Store) -> Result<Root, AllocError>,
    ) -> Result<()> {
        let changed = change(self.root, &mut self.store).or_else(|_| {
            self.root.id = self.store.keep_only(self.root.id);
            change(self.root, &mut self.store)
        });
        self.root = changed.map_err(|_| self.store.resources.exhausted())?;
        Ok(())
    }

    /// Takes a step of 2 to the power `exponent` generations.
    fn step(&mut self, exponent: u32, interrupt: &Interrupt, work_limit: u64) -> Result<(), Halt> {
        // Nothing can leave the middle half of this square within the step.
        let store = &mut self.store;
        let Root { id, level } = self.root.padded(store)?.padded(store)?;
        let (rule, work) = (&mut self.rule, &mut self.work);
        let mut step = Step {
            store,
            rule,
            buffers: &mut self.buffers,
            exponent,
            work,
            work_limit,
            interrupt,
        };
        let mut root = [id];
        step.advance(&mut root, level)?;
        self.root = Root {
            id: root[0],
            level: level - 1,
        };
        Ok(())
    }
}

impl Metered for StateHash {
    fn advance_within(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
        work_limit: u64,
    ) -> Result<()> {
        while *generation < *target && !interrupt.is_urgent() && self.work < work_limit {
            if self.root.id == 0 {
                generation.clone_from(target);
                break;
            }
            let exponent = self.step_size.step().min(target - &*generation).bits() as u32 - 1;
            let (generations, start) = (BigUint::from(1u8) << exponent, self.work);
            self.change_root(&|root, store| root.fitted(exponent + 1, store))?;
            check_level(self.root.level + 1)?;
            let too_long =
                start.saturating_add(self.step_size.allowance().saturating_sub(self.work_in_hand));
            let outcome = self.step(exponent, interrupt, work_limit.min(too_long));
            let work = std::mem::take(&mut self.work_in_hand) + self.work - start;
            match outcome {
                Ok(()) => {
                    if generations == self.step_size.step() {
                        self.step_size.finished(work);
                    }
                    *generation += generations;
                    self.has_garbage = true;
                    if interrupt.is_due() {
                        break;
                    }
                }
                Err(Halt::Interrupted) if self.work < too_long => self.work_in_hand = work,
                Err(Halt::Interrupted) => drop(self.step_size.back_off(&generations)),
                Err(Halt::OutOfMemory) => {
                    // A step that had the whole store to itself must be taken in parts.
                    let had_garbage = std::mem::replace(&mut self.has_garbage, false);
                    self.root.id = self.store.keep_only(self.root.id);
                    if !had_garbage && !self.step_size.back_off(&generations) {
                        return Err(self.store.resources.exhausted());
                    }
                }
            }
        }
        Ok(())
    }

    fn work(&self) -> u64 {
        self.work
    }

    fn block_count(&self) -> u64 {
        u64::try_from(self.root.total(&self.store, &|_| 1)).unwrap_or(u64::MAX)
    }

    fn reload(&mut self, states: &States) -> Result<()> {
        /// What building the trees takes for a while.
        const BYTES_A_BLOCK: usize = 256;
        if let Cells::Blocks(blocks) = states.occupied() {
            self.store
                .resources
                .claim(blocks.as_slice().len() * BYTES_A_BLOCK)?;
        }
        let level = check_level(level_for(states.occupied().bounds()))?;
        self.change_root(&|_, store| Root::import(states, level, store))?;
        (self.step_size, self.work_in_hand) = (StepSize::new(), 0);
        Ok(())
    }
}

impl Simulator for StateHash {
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
        self.set_state(cell, alive.into())
    }

    fn set_state(&mut self, cell: Cell, state: u8) -> Result<()> {
        self.change_root(&|root, store| root.with_state(cell, state, store))
    }

    fn is_alive(&self, cell: Cell) -> bool {
        self.state(cell) != 0
    }

    fn state(&self, cell: Cell) -> u8 {
        let mut state = 0;
        let read = self
            .root
            .for_blocks(cell.into(), &self.store, &mut |block| {
                state = block.states[StateBlock::index_of(cell)];
                Ok(())
            });
        read.map_or(0, |()| state)
    }

    fn population(&self) -> BigUint {
        let live = |square: &[u8; 64]| {
            square
                .iter()
                .map(|state| u32::from(state & self.live_mask != 0))
                .sum()
        };
        self.root.total(&self.store, &live)
    }

    fn bounds(&self) -> Option<Bounds> {
        self.root.bounds(&self.store)
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        let mut blocks = BlocksBuilder::default();
        self.root.for_blocks(window, &self.store, &mut |block| {
            blocks.add_block(block.occupied().cropped(window))
        })?;
        Ok(blocks.finish())
    }

    fn cells(&self) -> Cells {
        self.states().occupied().clone()
    }

    fn states(&self) -> States {
        States::from(&self.root.export(&self.store))
    }

    fn memory(&self) -> usize {
        self.store.bytes()
    }
}
