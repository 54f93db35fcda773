//! Tiles of 64×64 cells or more, for the rules that the small ones do not suit: long ranges, rule
//! tables, History, and any rule with more than two states on a bounded grid.
//!
//! A generation visits only the rows in range of a cell that changed in the last.

mod bits;
mod bytes;
mod plane;
mod seams;
mod visit;
mod word;

use std::mem;

use num_bigint::BigUint;
use rayon::prelude::*;

use self::{
    bytes::Bytes,
    plane::{Place, Plane},
    seams::seams,
    visit::{Awake, Method, Stepper, Worker, around},
    word::Word,
};
use crate::{
    base::{
        cycle::Cycle,
        error::{Error, Result},
        geometry::{Bounds, Cell, Extent},
        interrupt::Interrupt,
    },
    engine::{Engine, Metered, Simulator, resources::Resources},
    kernel::{Level, SquareKernel},
    pattern::{Block, Blocks, States},
    rule::{Family, Rule},
};

/// Cells stay this near the origin, so that no sum of coordinates overflows.
const LIMITS: Extent = Extent {
    left: -1 << 62,
    top: -1 << 62,
    right: 1 << 62,
    bottom: 1 << 62,
};

/// How often the cells are compared with an earlier generation.
const CYCLE_INTERVAL: u64 = 64;

/// The work between two looks at the interrupt, within a generation.
const BATCH_WORK: u64 = 20_000_000;

/// The most tiles that a thread visits between two claims of memory.
const BATCH_TILES: u64 = 1024;

/// A worker keeps this many tiles beyond those that its last generation replaced.
const SPARE_TILES: usize = 1;

/// Tiles with these cells, as bits if the rule allows, and otherwise as bytes.
pub(in crate::engine) fn start(
    states: &States,
    rule: &Rule,
    level: Level,
    resources: Resources,
) -> Result<Box<dyn Metered>> {
    if let Family::LongRange(sums) = rule.family()
        && let Some(bits) = SquareKernel::new(sums, level)
    {
        return Ok(Box::new(LargeTiles::new(
            bits, states, rule, level, resources,
        )?));
    }
    let bytes =
        Bytes::new(rule, level).ok_or_else(|| Error::too_large("its rule has too many cases"))?;
    Ok(Box::new(LargeTiles::new(
        bytes, states, rule, level, resources,
    )?))
}

/// When to stop advancing.
struct Goal<'a> {
    target: &'a BigUint,
    interrupt: &'a Interrupt<'a>,
    work_limit: u64,
}

struct LargeTiles<M: Method> {
    stepper: Stepper<M>,
    resources: Resources,
    live_mask: u8,
    /// The most that a snapshot takes for each tile.
    snapshot_a_tile: usize,
    plane: Plane<M::Word>,
    /// The tiles to visit next, some of them more than once.
    awake: Vec<Awake>,
    /// How many tiles the latest generation visits.
    planned: usize,
    workers: Vec<Worker<M>>,
    cycle: Cycle<Plane<M::Word>>,
    work: u64,
}

impl<M: Method> LargeTiles<M> {
    fn new(
        method: M,
        states: &States,
        rule: &Rule,
        level: Level,
        resources: Resources,
    ) -> Result<Self> {
        let blocks = usize::try_from(states.occupied().block_count()).unwrap_or(usize::MAX);
        resources.claim(blocks.saturating_mul(size_of::<Block>()))?;
        let layers = 1 + (rule.states() - 1).next_power_of_two().ilog2() as usize;
        let mut tiles = Self {
            snapshot_a_tile: (method.side() / 8).pow(2) * layers * size_of::<Block>(),
            plane: Plane::new(method.side()),
            stepper: Stepper {
                method,
                level,
                range: rule.range().into(),
                grid: rule.grid().copied(),
                origin_points_up: rule.points_up(Cell::default()),
            },
            resources,
            live_mask: rule.live_mask(),
            awake: Vec::new(),
            planned: 0,
            workers: Vec::new(),
            cycle: Cycle::new(CYCLE_INTERVAL),
            work: 0,
        };
        for block in states.blocks()? {
            tiles.check(block.occupied().extent())?;
            let corner = Cell::new(8 * block.x, 8 * block.y);
            tiles.plane.write(corner, 8, &block.states);
        }
        let occupied: Vec<_> = tiles.plane.tiles().map(|tile| tile.occupied).collect();
        occupied.into_iter().for_each(|area| tiles.wake(area));
        Ok(tiles)
    }

    /// Checks that there is room for a tile at `area`.
    fn check(&self, area: Extent) -> Result<()> {
        match LIMITS.covers(&area) {
            true => self.claim(self.plane.len() + 1),
            false => Err(Error::CoordinateRange),
        }
    }

    /// Claims that many tiles, beside the earlier generation.
    fn claim(&self, tiles: usize) -> Result<()> {
        let earlier = self.cycle.earlier().map_or(0, Plane::len);
        self.resources.claim(self.bytes_for(tiles + earlier))
    }

    /// What that many tiles take, with room for a snapshot of this generation or the next.
    fn bytes_for(&self, tiles: usize) -> usize {
        let saved = self.plane.len().max(self.planned);
        tiles * self.plane.tile_bytes() + saved * self.snapshot_a_tile
    }

    /// Wakes the rows that can see some cell of `changed`.
    fn wake(&mut self, changed: Extent) {
        let Stepper { range, grid, .. } = self.stepper;
        let area = changed.grown(range);
        let Some(grid) = grid.filter(|grid| !grid.extent().covers(&area)) else {
            return self.wake_rows(area);
        };
        let across = seams(&grid, area, range);
        // Where a seam is twisted, a cell may see one that does not see it, so whole tiles wake.
        let is_mutual = across.is_empty() || grid.is_plain_torus();
        let sources = across.into_iter().map(|(source, _)| source);
        for area in sources.chain(area.intersection(grid.extent())) {
            match is_mutual {
                true => self.wake_rows(area),
                false => (self.plane.places(area))
                    .for_each(|place| self.wake_rows(self.plane.extent_of(place))),
            }
        }
    }

    fn wake_rows(&mut self, area: Extent) {
        for place in self.plane.places(area) {
            let Extent { top, bottom, .. } = self.plane.extent_of(place);
            let rows =
                (area.top.max(top) - top) as usize..(area.bottom.min(bottom) - top + 1) as usize;
            self.awake.push(Awake { place, rows });
        }
    }

    /// Lists each tile once, in reading order. Returns the work of the next generation.
    fn plan(&mut self) -> u64 {
        // One wide number compares without a branch, which a pair does not.
        let order = |(y, x): Place| (i128::from(y) << 64) + i128::from(x);
        self.awake.sort_unstable_by_key(|awake| order(awake.place));
        self.awake.dedup_by(|later, first| {
            let is_same = later.place == first.place;
            if is_same {
                first.rows = around(&first.rows, &later.rows);
            }
            is_same
        });
        self.planned = self.awake.len();
        if !self
            .resources
            .allows(self.bytes_for(2 * self.plane.len() + self.planned))
        {
            // Looking for a cycle takes a copy of the cells, which the run can do without.
            self.cycle = Cycle::new(CYCLE_INTERVAL);
        }
        let rows: usize = self.awake.iter().map(|awake| awake.rows.len()).sum();
        rows as u64 * self.stepper.method.row_work()
    }

    /// Takes generations for as long as they are worth sharing among some `threads` or, with none,
    /// for as long as they are not. Returns whether that is why it stopped.
    fn run(
        &mut self,
        generation: &mut BigUint,
        goal: &Goal,
        threads: Option<usize>,
    ) -> Result<bool> {
        loop {
            if let Some(period) = self.cycle.period.or(self.awake.is_empty().then_some(1)) {
                *generation = goal.target - (goal.target - &*generation) % period;
            }
            if generation == goal.target {
                return Ok(false);
            }
            let work = self.plan();
            let is_worth_sharing = work >= self.resources.tuning.least_work_for_threads;
            if is_worth_sharing != threads.is_some() {
                return Ok(true);
            }
            if !self.visit(generation.bit(0), threads.unwrap_or(1), goal.interrupt)? {
                return Ok(false);
            }
            self.apply_changes()?;
            self.work += work;
            *generation += 1u8;
            if goal.interrupt.is_due() || self.work >= goal.work_limit {
                return Ok(false);
            }
        }
    }

    /// Leaves the next generation with the workers, unless the interrupt comes first.
    fn visit(&mut self, odd: bool, threads: usize, interrupt: &Interrupt) -> Result<bool> {
        let (stepper, plane) = (&self.stepper, &self.plane);
        self.workers.resize_with(threads, Worker::new);
        self.workers
            .iter_mut()
            .for_each(|worker| worker.changes.clear());
        let window_tiles = stepper.method.window_bytes().div_ceil(plane.tile_bytes());
        let tile_work = stepper.method.side() as u64 * stepper.method.row_work();
        let batch = threads * (BATCH_WORK / tile_work).clamp(1, BATCH_TILES) as usize;
        for batch in self.awake.chunks(batch) {
            let changed: usize = self.workers.iter().map(|worker| worker.changes.len()).sum();
            self.claim(plane.len() + changed + batch.len() + threads * window_tiles)?;
            match &mut self.workers[..] {
                [worker] => stepper.visit(plane, batch, odd, interrupt, worker),
                // Each keeps to much the same tiles, which are then in its core's cache.
                workers => batch
                    .par_chunks(batch.len().div_ceil(threads))
                    .zip(workers)
                    .for_each(|(part, worker)| stepper.visit(plane, part, odd, interrupt, worker)),
            }
            // The visits may then have stopped short.
            if interrupt.is_urgent() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes the workers' changes, and wakes what is in range of them.
    fn apply_changes(&mut self) -> Result<()> {
        let mut changes = self.workers.iter().flat_map(|worker| &worker.changes);
        if !changes.all(|change| LIMITS.covers(&change.extent)) {
            return Err(Error::CoordinateRange);
        }
        self.awake.clear();
        let mut workers = mem::take(&mut self.workers);
        for Worker { spare, changes, .. } in &mut workers {
            spare.truncate(SPARE_TILES);
            for change in changes.drain(..) {
                spare.extend(self.plane.replace(change.place, change.tile));
                self.wake(change.extent);
            }
        }
        self.workers = workers;
        self.cycle
            .observe(1, |earlier| *earlier == self.plane, || self.plane.clone());
        Ok(())
    }
}

impl<M: Method> Metered for LargeTiles<M> {
    fn advance_within(
        &mut self,
        generation: &mut BigUint,
        target: &BigUint,
        interrupt: &Interrupt,
        work_limit: u64,
    ) -> Result<()> {
        let goal = Goal {
            target,
            interrupt,
            work_limit,
        };
        let resources = self.resources.clone();
        let mut goes_on = *generation < *target;
        while goes_on && self.run(generation, &goal, None)? {
            // Entering the pool costs as much as a small generation, so the loop runs inside it.
            goes_on = match resources.pool() {
                Some(pool) => {
                    pool.install(|| self.run(generation, &goal, Some(pool.current_num_threads())))?
                }
                None => self.run(generation, &goal, Some(1))?,
            };
        }
        Ok(())
    }

    fn work(&self) -> u64 {
        self.work
    }

    fn block_count(&self) -> u64 {
        self.memory() as u64 / 128
    }
}

impl<M: Method> Simulator for LargeTiles<M> {
    fn engine(&self) -> Engine {
        Engine::Tiles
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
        if self.state(cell) != state {
            self.check(cell.into())?;
            self.plane.write(cell, 1, &[state]);
            self.wake(cell.into());
            self.cycle = Cycle::new(CYCLE_INTERVAL);
        }
        Ok(())
    }

    fn state(&self, cell: Cell) -> u8 {
        self.plane.state(cell)
    }

    fn population(&self) -> BigUint {
        let words = self.plane.tiles().flat_map(|tile| &tile.words);
        let live = words.map(|word| u64::from(word.population(self.live_mask)));
        live.sum::<u64>().into()
    }

    fn bounds(&self) -> Option<Bounds> {
        let extents = self
            .plane
            .blocks(Extent::EVERYWHERE)
            .map(|block| block.occupied().extent());
        extents.reduce(Extent::union).map(Bounds::from)
    }

    fn cropped(&self, window: Extent) -> Result<Blocks> {
        Ok(Blocks::new(
            self.plane
                .blocks(window)
                .map(|block| block.occupied().cropped(window))
                .collect(),
        ))
    }

    fn states(&self) -> States {
        self.plane.blocks(Extent::EVERYWHERE).collect()
    }

    fn memory(&self) -> usize {
        let spare: usize = self.workers.iter().map(|worker| worker.spare.len()).sum();
        (self.plane.len() + spare + self.cycle.earlier().map_or(0, Plane::len))
            * self.plane.tile_bytes()
    }
}
