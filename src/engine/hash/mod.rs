//! The `hash` engine: Gosper's HashLife.
//!
//! The pattern is a quadtree in which equal squares are one node, and each node remembers the future
//! of its middle. A pattern that repeats itself in space or time is then worked out once, and a
//! step of 2^k generations costs little more than one of 2^(k-1).
//!
//! Its time goes on cache misses, so the [tables](table) are compact and a [step] works on batches
//! of nodes, whose misses overlap. Opposed glider streams defeat it, and get [streams] instead.

mod collect;
mod flow;
mod lanes;
mod leaf;
mod pace;
mod root;
mod step;
mod store;
mod streams;
mod table;
#[cfg(test)]
mod tests;
mod tuning;

use std::{
    sync::OnceLock,
    time::{Duration, Instant},
};

use num_bigint::BigUint;

pub(super) use self::tuning::Tuning;
use self::{
    collect::Marks,
    pace::Pace,
    root::{Root, SMALLEST},
    step::{Halt, Scratch, Step},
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
const FIRST_SURVEY: Duration = Duration::from_millis(40);

pub(super) struct Hash {
    store: Store,
    root: Root,
    scratch: Scratch,
    pace: Pace,
    /// Present while steps are taken by StreamLife.
    streams: Option<Streams>,
    /// The time in steps until the pattern is next searched for streams, and what it was last set to.
    survey: (Duration, Duration),
    /// The step that the slow results are for, and whether it starts from an odd generation.
    slow_step: (BigUint, bool),
    /// The seconds that a generation took in the last step.
    cost: f64,
    /// The pattern as a plain tree, which answers every question about it until it changes.
    view: OnceLock<Tree>,
}

impl Hash {
    pub fn new(cells: &Cells, kernel: Kernel, resources: Resources) -> Result<Self> {
        let exhausted = |_| resources.exhausted();
        let mut store = Store::new(kernel, resources.clone()).map_err(exhausted)?;
        let root = Root::import(&*tree_of(cells, &store)?, &mut store).map_err(exhausted)?;
        let (scratch, slow_step, view) = Default::default();
        Ok(Self {
            store,
            root,
            scratch,
            pace: Pace::new(),
            streams: None,
            survey: (FIRST_SURVEY, FIRST_SURVEY),
            slow_step,
            cost: f64::INFINITY,
            view,
        })
    }

    /// Replaces the cells, and keeps all that has been worked out.
    pub fn reload(&mut self, cells: &Cells) -> Result<()> {
        let tree = tree_of(cells, &self.store)?;
        self.with_room(|root, store| Root::import(&tree, store).map(|new| *root = new))?;
        (self.pace, self.cost) = (Pace::new(), f64::INFINITY);
        Ok(())
    }

    /// The seconds that a generation took in the last step.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// How many blocks the cells would fill.
    pub fn block_count(&self) -> u64 {
        self.view().leaf_count()
    }

    /// Changes the root, collecting garbage first if there is no room for that.
    fn with_room(
        &mut self,
        change: impl Fn(&mut Root, &mut Store) -> Result<(), AllocError>,
    ) -> Result<()> {
        self.view.take();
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
                .floors
                .iter_mut()
                .skip(unused as usize)
                .for_each(|floor| floor.slow.truncate(1));
            self.slow_step = (generations.clone(), odd);
        }
        Ok(())
    }

    fn step(&mut self, interrupt: &Interrupt) -> Result<(), Halt> {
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
                interrupt,
            )?,
            None => Step {
                store,
                scratch,
                top: root.level,
                root: &mut root.id,
                generations,
                odd: *odd,
            }
            .run(interrupt)?,
        };
        root.level -= 1;
        Ok(())
    }

    /// The next step towards a target that is `remaining` generations away.
    fn next_step(&self, remaining: BigUint) -> BigUint {
        let step = self.pace.step().min(remaining);
        let power_of_two = BigUint::from(1u8) << (step.bits() - 1);
        if self.streams.is_some() && Streams::can_take(&power_of_two, self.root.level) {
            power_of_two
        } else {
            step
        }
    }

    /// Turns to StreamLife if the pattern is largely opposed streams, and back if that has not paid.
    fn review_streams(&mut self, time: Duration) {
        let (left, interval) = self.survey;
        if let Some(streams) = &mut self.streams {
            if !streams.pays(self.cost) {
                self.streams = None;
            }
        } else if time < left {
            self.survey.0 = left - time;
        } else {
            self.survey = (4 * interval, 4 * interval);
            if !self.store.kernel.alternates()
                && flow::has_opposed_streams(&self.store, self.root.level, self.root.id)
            {
                self.streams = Some(Streams::new(self.cost));
            }
        }
    }

    fn view(&self) -> &Tree {
        self.view.get_or_init(|| self.root.export(&self.store))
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
        while *generation < *target && !interrupt.is_urgent() {
            // Full-speed results start from even generations only.
            let odd = generation.bit(0) && self.store.kernel.alternates();
            let generations = if odd {
                1u8.into()
            } else {
                self.next_step(target - &*generation)
            };
            let start = Instant::now();
            let patience = start.checked_add(self.pace.patience());
            let deadline = [interrupt.deadline, patience].into_iter().flatten().min();
            self.prepare(&generations, odd)?;
            match self.step(&Interrupt {
                deadline,
                ..*interrupt
            }) {
                Ok(()) => {
                    let time = start.elapsed();
                    self.cost = time.as_secs_f64() / super::approximate(&generations);
                    if generations == self.pace.step() {
                        self.pace.finished(time);
                    }
                    self.review_streams(time);
                    *generation += generations;
                    if interrupt.is_due() {
                        break;
                    }
                }
                Err(Halt::Interrupted) if interrupt.is_urgent() => {}
                Err(Halt::Interrupted) => drop(self.pace.back_off(&generations)),
                Err(Halt::OutOfMemory) => {
                    // A long step holds several generations at once, so a shorter one may still fit.
                    let pattern = self.keep_only_the_pattern()?;
                    if !(self.store.resources.allows(16 * pattern)
                        && self.pace.back_off(&generations))
                    {
                        return Err(self.store.resources.exhausted());
                    }
                }
            }
        }
        Ok(())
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
        self.view().population()
    }

    fn bounds(&self) -> Option<Bounds> {
        self.view().bounds()
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        self.view().cropped(window)
    }

    fn cells(&self) -> Cells {
        self.view().clone().into()
    }

    fn memory(&self) -> usize {
        self.store.bytes
    }
}
