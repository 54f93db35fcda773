//! The `hash` engine: Gosper's HashLife.
//!
//! The pattern is a quadtree in which equal squares are one node, and each node remembers the future
//! of its middle. A pattern that repeats itself in space or time is then worked out once, and a
//! step of 2^k generations costs little more than one of 2^(k-1).
//!
//! Its time goes on cache misses, so the [tables](table) are compact and a [step] works on batches
//! of nodes, whose misses overlap. Opposed glider streams defeat it, and get [streams] instead.

mod collect;
mod id_set;
mod lanes;
mod leaf;
mod limits;
mod motion;
mod query;
mod root;
mod step;
mod step_size;
mod store;
mod streams;
mod table;
#[cfg(test)]
mod tests;
mod tuning;

use num_bigint::BigUint;

pub(super) use self::tuning::Tuning;
use self::{
    collect::Marks,
    limits::Limits,
    root::{Root, SMALLEST},
    step::{Halt, Scratch, Step},
    step_size::StepSize,
    store::{LOWEST, Store},
    streams::Streams,
};
use super::{Engine, Simulator, resources::Resources};
use crate::{
    error::{Error, Result},
    geometry::{Bounds, Cell, Extent},
    interrupt::Interrupt,
    kernel::Kernel,
    pattern::{Blocks, Cells, MAX_LEVEL, Tree},
    sys::AllocError,
};

/// A run that is quicker than this has no need of StreamLife.
const FIRST_STREAM_CHECK: u64 = 40_000_000;

/// The work of starting a step, for each level of the root.
const LEVEL_WORK: u64 = 50;

pub(super) struct Hash {
    store: Store,
    root: Root,
    scratch: Scratch,
    step_size: StepSize,
    /// Present while steps are taken by StreamLife.
    streams: Option<Streams>,
    /// The work until the pattern is next searched for streams, and what it was last set to.
    stream_check: (u64, u64),
    /// The step that the slow results are for, and whether it starts from an odd generation.
    slow_step: (BigUint, bool),
    /// The work that a generation took in the last step.
    cost: f64,
    /// The work that earlier calls have put into the step in hand.
    work_in_hand: u64,
}

impl Hash {
    pub fn new(cells: &Cells, kernel: Kernel, resources: Resources) -> Result<Self> {
        let exhausted = |_| resources.exhausted();
        let mut store = Store::new(kernel, resources.clone()).map_err(exhausted)?;
        let root = Root::import(&*tree_of(cells, &store)?, &mut store).map_err(exhausted)?;
        let (scratch, slow_step) = Default::default();
        Ok(Self {
            store,
            root,
            scratch,
            step_size: StepSize::new(),
            streams: None,
            stream_check: (FIRST_STREAM_CHECK, FIRST_STREAM_CHECK),
            slow_step,
            cost: f64::INFINITY,
            work_in_hand: 0,
        })
    }

    /// Replaces the cells, and keeps all that has been worked out.
    pub fn reload(&mut self, cells: &Cells) -> Result<()> {
        let tree = tree_of(cells, &self.store)?;
        self.with_room(|root, store| Root::import(&tree, store).map(|new| *root = new))?;
        self.work_in_hand = 0;
        (self.step_size, self.cost) = (StepSize::new(), f64::INFINITY);
        Ok(())
    }

    /// The work that a generation took in the last step.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// The work done so far. A unit is about a nanosecond of one core, and with one thread the count
    /// is the same on every run.
    pub fn work(&self) -> u64 {
        self.store.work
    }

    /// How many blocks the cells would fill.
    pub fn block_count(&self) -> u64 {
        self.root.block_count(&self.store)
    }

    /// Changes the root, collecting garbage first if there is no room for that.
    fn with_room(
        &mut self,
        change: impl Fn(&mut Root, &mut Store) -> Result<(), AllocError>,
    ) -> Result<()> {
        if change(&mut self.root, &mut self.store).is_ok() {
            return Ok(());
        }
        self.keep_only_the_pattern()?;
        change(&mut self.root, &mut self.store).map_err(|_| self.store.resources.exhausted())
    }

    /// Returns the bytes that the pattern takes.
    fn keep_only_the_pattern(&mut self) -> Result<usize> {
        let mut marks = Marks::new(&self.store, &[(self.root.level, self.root.id)], false);
        let swept = marks.sweep(&mut self.store);
        self.streams
            .iter_mut()
            .for_each(|streams| streams.forget_if_renumbered(&self.store));
        self.root.id = marks.new_id(self.root.level, self.root.id);
        swept
            .map(|()| marks.bytes())
            .map_err(|_| self.store.resources.exhausted())
    }

    /// Pads the root until nothing can leave its middle half in that many generations.
    fn prepare(&mut self, generations: &BigUint, odd: bool) -> Result<()> {
        if u64::from(self.root.level).max(generations.bits()) + 3 > MAX_LEVEL.into() {
            return Err(Error::too_large(format!(
                "its side would pass 2^{MAX_LEVEL} cells"
            )));
        }
        self.store.work += LEVEL_WORK * u64::from(self.root.level);
        self.with_room(|root, store| {
            // The side is then at least twice the step, and the first padding adds half a side.
            root.fit(SMALLEST.max((generations - 1u8).bits() as u32 + 1), store)?;
            root.pad(store)?;
            root.pad(store)
        })?;
        if (generations, odd) != (&self.slow_step.0, self.slow_step.1) {
            let unused = self
                .slow_step
                .0
                .trailing_zeros()
                .unwrap_or(0)
                .saturating_sub(LOWEST.into());
            self.store
                .levels
                .iter_mut()
                .skip(unused as usize)
                .for_each(|level| level.slow.truncate(1));
            self.slow_step = (generations.clone(), odd);
        }
        Ok(())
    }

    fn step(&mut self, limits: &mut Limits) -> Result<(), Halt> {
        let Self {
            store,
            scratch,
            root,
            slow_step: (generations, odd),
            ..
        } = self;
        root.id = match self
            .streams
            .as_mut()
            .filter(|_| Streams::can_take(generations, root.level))
        {
            Some(streams) => streams.step(
                store,
                root.level,
                root.id,
                generations.bits() as u32 - 1,
                limits,
            )?,
            None => Step {
                store,
                scratch,
                top: root.level,
                root: &mut root.id,
                generations,
                odd: *odd,
            }
            .run(limits)?,
        };
        root.level -= 1;
        Ok(())
    }

    /// The next step towards a target that is `remaining` generations away.
    fn next_step(&self, remaining: BigUint) -> BigUint {
        let step = self.step_size.step().min(remaining);
        let power_of_two = BigUint::from(1u8) << (step.bits() - 1);
        if self.streams.is_some() && Streams::can_take(&power_of_two, self.root.level) {
            power_of_two
        } else {
            step
        }
    }

    /// Turns to StreamLife if the pattern is largely opposed streams, and back if that has not paid.
    fn review_streams(&mut self, work: u64) {
        let (left, interval) = self.stream_check;
        if let Some(streams) = &mut self.streams {
            if !streams.pays(self.cost) {
                self.streams = None;
            }
        } else if work < left {
            self.stream_check.0 = left - work;
        } else {
            self.stream_check = (4 * interval, 4 * interval);
            if !self.store.kernel.alternates()
                && motion::has_opposed_streams(&self.store, self.root.level, self.root.id)
            {
                self.streams = Some(Streams::new(self.cost));
            }
        }
    }

    /// As [`Simulator::advance`], but also stops once [`work`](Self::work) reaches `work_limit`,
    /// even inside a step. The next call carries that step on.
    pub fn advance_within(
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
            let start = self.work();
            let too_long =
                start.saturating_add(self.step_size.allowance().saturating_sub(self.work_in_hand));
            self.prepare(&generations, odd)?;
            let outcome = self.step(&mut Limits::new(interrupt, work_limit.min(too_long)));
            let work = std::mem::take(&mut self.work_in_hand) + self.work() - start;
            match outcome {
                Ok(()) => {
                    self.cost = work as f64 / super::approximate(&generations);
                    if generations == self.step_size.step() {
                        self.step_size.finished(work);
                    }
                    self.review_streams(work);
                    *generation += generations;
                    if interrupt.is_due() {
                        break;
                    }
                }
                Err(Halt::Interrupted) if self.work() < too_long => self.work_in_hand = work,
                Err(Halt::Interrupted) => drop(self.step_size.back_off(&generations)),
                Err(Halt::OutOfMemory) => {
                    // A long step holds several generations at once, so a shorter one may still fit.
                    let pattern = self.keep_only_the_pattern()?;
                    if !(self.store.resources.allows(16 * pattern)
                        && self.step_size.back_off(&generations))
                    {
                        return Err(self.store.resources.exhausted());
                    }
                }
            }
        }
        Ok(())
    }
}

fn tree_of<'a>(cells: &'a Cells, store: &Store) -> Result<std::borrow::Cow<'a, Tree>> {
    /// What building a tree takes for a while.
    const BYTES_A_BLOCK: usize = 64;
    if let Cells::Blocks(blocks) = cells {
        store
            .resources
            .claim(blocks.as_slice().len() * BYTES_A_BLOCK)?;
    }
    Ok(cells.to_tree())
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
            Ok(())
        } else {
            self.with_room(|root, store| root.toggle(cell, store))
        }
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
        self.store.bytes
    }
}
