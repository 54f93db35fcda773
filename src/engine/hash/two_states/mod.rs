//! HashLife for two states, on every core.
//!
//! **Waiting for memory.** Advancing a node takes ten look-ups in tables far larger than any cache,
//! and little else. A miss costs as much as hundreds of instructions, but dozens can be in flight at
//! once. So a [step] unrolls the recursion into tasks, each waiting for the results that it needs, and
//! a worker makes the look-ups of many of them in one batch.
//!
//! **Threads.** Each thread is such a worker. The [store]'s tables take new squares from all of them
//! without a lock, a node is claimed so that it is seldom worked out twice, and a worker with
//! nothing to do is given large nodes that another has yet to start. They all stop only for a table
//! to grow or for garbage to be collected. Threads change which id a square gets, and never the
//! cells. They are used only while they help: a pattern in which one thing happens at a time, such
//! as a single signal in a circuit, has nothing to share.
//!
//! **Memory.** The store checks the limit before anything grows, and keeps room for a snapshot of
//! the pattern. At the limit it collects garbage in the middle of the step.
//!
//! Opposed glider streams defeat all this, and get [streams] instead.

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
    snapshot::SNAPSHOT_A_LEAF,
    step::{Stepper, worker::StepLength},
    store::{Store, table::Id},
    streams::{Streams, motion},
};
use super::{
    Form, HashLife,
    quad::Quad,
    root::{Quadtree, Root},
    work::{Halt, Limits},
};
use crate::{
    base::error::{Error, Result},
    engine::{approximate, resources::Resources},
    kernel::Kernel,
    pattern::{Cells, MAX_LEVEL, States},
    sys::AllocError,
};

pub(crate) struct TwoStates {
    store: Store,
    stepper: Stepper,
    /// Present while steps are taken by StreamLife.
    streams: Option<Streams>,
    /// The work until the pattern is next searched for streams, and what that was last set to.
    stream_check: (u64, u64),
    /// The work that a generation took in the last step.
    cost: f64,
    /// The bytes of a snapshot when they were last counted, and how many squares had been made then.
    counted: (usize, u64),
}

impl TwoStates {
    pub(in crate::engine) fn start(
        cells: &Cells,
        kernel: Kernel,
        resources: Resources,
    ) -> Result<HashLife<Self>> {
        let mut store = Store::new(kernel, resources.clone()).map_err(|_| resources.exhausted())?;
        let mut root = snapshot::load(cells, &mut store).map_err(|_| resources.exhausted())?;
        let mut form = Self {
            store,
            stepper: Stepper::new(&resources.tuning.hash),
            streams: None,
            stream_check: [resources.tuning.hash.work_before_streams; 2].into(),
            cost: f64::INFINITY,
            counted: (0, 0),
        };
        form.keep_room_to_save(&mut root)?;
        Ok(HashLife::new(form, root))
    }

    /// Keeps room for a snapshot of the square that is to be the root. Returns its id, which
    /// changes if garbage has to be collected.
    fn keep_room_for(&mut self, root: &mut Root, level: u32, id: Id) -> Result<Id, AllocError> {
        let store = &mut self.store;
        // Counting takes a while. Until it matters, every new square is taken to be in the pattern.
        let mut growth = (store.added - self.counted.1) as usize * SNAPSHOT_A_LEAF;
        let mut counted = self.counted;
        let fits = |store: &Store, snapshot: usize| {
            let bytes = store.quota.tables + store.quota.tasks + snapshot;
            store.quota.resources.allows(bytes + bytes / 16)
        };
        if !store.quota.resources.allows(growth.saturating_mul(16))
            || !fits(store, counted.0 + growth)
        {
            (counted, growth) = ((snapshot::bytes(store, level, id), store.added), 0);
        }
        let before = mem::replace(&mut store.quota.snapshot, counted.0 + growth);
        let mut square = [(level, id)];
        if !fits(store, store.quota.snapshot) {
            if let Some(streams) = &mut self.streams {
                streams.forget(store);
            }
            let collected = self.stepper.collect(store, root, &mut square);
            collected.inspect_err(|_| store.quota.snapshot = before)?;
        }
        self.counted = counted;
        Ok(square[0].1)
    }
}

impl Quadtree for TwoStates {
    fn children(&self, level: u32, id: Id) -> Quad {
        self.store.level(level).children(id)
    }

    fn nodes(&mut self, level: u32, children: &[Quad]) -> Result<Vec<Id>, AllocError> {
        self.store.intern_nodes(level, children)
    }

    fn block(&self, leaf: Id, quarter: usize) -> u64 {
        self.store.leaf(leaf).block(quarter)
    }

    fn state(&self, leaf: Id, [x, y]: [usize; 2]) -> u8 {
        self.store.leaf(leaf).is_alive(x, y).into()
    }

    fn with_state(&mut self, leaf: Id, [x, y]: [usize; 2], state: u8) -> Result<Id, AllocError> {
        let leaf = self.store.leaf(leaf).with(x, y, state != 0);
        Ok(self.store.intern_leaves(&[leaf])?[0])
    }
}

impl Form for TwoStates {
    fn resources(&self) -> &Resources {
        &self.store.quota.resources
    }

    fn load(&mut self, root: &mut Root, states: &States) -> Result<()> {
        self.with_room(root, |form, root| {
            snapshot::load(states.occupied(), &mut form.store).map(|new| *root = new)
        })?;
        // Its squares may all be old ones.
        (self.cost, self.counted.1) = (f64::INFINITY, 0);
        self.keep_room_to_save(root)
    }

    fn next_step(&self, root: &Root, usual: BigUint, remaining: BigUint, odd: bool) -> BigUint {
        let alternates = self.store.kernel.alternates();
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
        let step = match left_over == BigUint::ZERO {
            true => usual.min(remaining),
            false => left_over,
        };
        let power_of_two = BigUint::from(1u8) << (step.bits() - 1);
        if self.streams.is_some() && Streams::can_take(&power_of_two, root.level) {
            power_of_two
        } else {
            step
        }
    }

    fn step(
        &mut self,
        root: &mut Root,
        generations: &BigUint,
        odd: bool,
        limits: Limits,
    ) -> Result<(), Halt> {
        let length = StepLength::new(generations.clone(), odd && self.store.kernel.alternates());
        if !self.stepper.has_begun(&length) {
            if u64::from(root.level).max(generations.bits()) + 3 > MAX_LEVEL.into() {
                let reason = format!("its side would pass 2^{MAX_LEVEL} cells");
                return Err(Error::too_large(reason).into());
            }
            self.with_room(root, |form, root| {
                root.fit(generations, form)?;
                form.stepper.prepare(&mut form.store, root.level, &length)
            })?;
        }
        let result = match &mut self.streams {
            Some(streams) if Streams::can_take(generations, root.level) => {
                let exponent = generations.bits() as u32 - 1;
                streams.step(&mut self.store, root.level, root.id, exponent, limits)?
            }
            _ => self.stepper.run(&mut self.store, root, limits)?,
        };
        root.id = self.keep_room_for(root, root.level - 1, result)?;
        root.level -= 1;
        Ok(())
    }

    /// Turns to StreamLife if the pattern is largely opposed streams, and back if that has not paid.
    fn finished(&mut self, root: &Root, generations: &BigUint, work: u64) {
        self.cost = work as f64 / approximate(generations);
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
                && motion::has_opposed_streams(&self.store, root.level, root.id)
            {
                self.streams = Some(Streams::new(self.cost, &self.store));
            }
        }
    }

    fn recover(&mut self, root: &mut Root, shorten: impl FnOnce() -> bool) -> Result<bool> {
        // A long step holds several generations at once, so a shorter one may still fit.
        let pattern = self.keep_only(root)?;
        let is_shorter = self.resources().allows(16 * pattern) && shorten();
        // StreamLife collects nothing, so plain HashLife may fit where it does not.
        Ok(is_shorter || self.streams.take().is_some())
    }

    fn abandon_step(&mut self) {
        self.stepper.abandon(&self.store);
    }

    fn keep_only(&mut self, root: &mut Root) -> Result<usize> {
        if let Some(streams) = &mut self.streams {
            streams.forget(&mut self.store);
        }
        let kept = self.stepper.keep_only(&mut self.store, root);
        kept.map_err(|_| self.resources().exhausted())
    }

    fn keep_room_to_save(&mut self, root: &mut Root) -> Result<()> {
        let kept = self.keep_room_for(root, root.level, root.id);
        kept.map(drop).map_err(|_| self.resources().exhausted())
    }

    fn population(&self, root: &Root) -> BigUint {
        snapshot::Squares::of(root, &self.store).population()
    }

    fn block_count(&self, root: &Root) -> u64 {
        snapshot::Squares::of(root, &self.store).block_count()
    }

    fn export(&self, root: &Root) -> States {
        Cells::from(snapshot::Squares::of(root, &self.store).export()).into()
    }

    fn work(&self) -> u64 {
        self.store.work
    }

    fn memory(&self) -> usize {
        self.store.quota.tables + self.store.quota.tasks
    }
}
