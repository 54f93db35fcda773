//! The unbounded plane as tiles that sleep when settled.
//!
//! What must stay true: a tile may sleep, or be absent, only if a visit of the current stride would
//! leave it as it is. That holds once its window has come through such a visit unchanged.

use std::{borrow::Cow, mem, time::Instant};

use super::{
    Storage,
    arena::{Arena, TileId},
    clusters::moving_clusters,
    ships::{ShipId, Ships},
    tile::{HALO, Place, Tile},
    visit::{Frontier, Round, Stride},
    workers::Workers,
};
use crate::{
    base::{
        error::{Error, Result},
        geometry::{Cell, Extent},
        interrupt::Interrupt,
    },
    engine::resources::Resources,
    kernel::{Kernel, dispatch},
    pattern::{Block, Blocks, Cells, ones},
};

/// After this many visits, the choice between one thread and many is looked at again.
const VISITS_A_RUN: usize = 1 << 18;

/// Some tens of microseconds of work.
const VISITS_BETWEEN_INTERRUPTS: usize = 2048;

/// About the nanoseconds that a round takes, and each visit in it with its share of the upkeep.
const ROUND_WORK: u64 = 100;
const VISIT_WORK: u64 = 20;
/// The same for a new tile: its place in the map, its links and its fresh memory.
const NEW_TILE_WORK: u64 = 300;

pub(super) struct Plane {
    kernel: Kernel,
    resources: Resources,
    arena: Arena,
    ships: Ships,
    /// No ship is heading for a tile before this one.
    first_unchecked: usize,
    /// The tiles visited last and those edited since. Every raised flag is on or beside one of them.
    awake: Vec<TileId>,
    /// The list before that, kept for its memory.
    spare: Vec<TileId>,
    frontier: Frontier,
    /// The stride under which the sleeping tiles are settled.
    stride: Option<Stride>,
    odd: bool,
    /// Whether a round of full stride was the last thing to touch the cells.
    has_previous: bool,
    visits: usize,
    /// Whether the last round visited more tiles than any cache holds.
    outgrows_cache: bool,
    work: u64,
    /// The arena's size, and `visits`, when it was last compacted.
    compacted: (usize, usize),
    /// `visits` at the last search for ships, and the searches in a row that have freed none.
    searched: (usize, u32),
    workers: Workers,
}

impl Plane {
    /// A plane with these cells, in an even or an `odd` generation. The `layers` are the occupied
    /// cells and then, under Generations, the bits of their ages up to `last_age`.
    pub fn new(
        kernel: Kernel,
        resources: Resources,
        layers: &[Cow<Blocks>],
        last_age: u8,
        odd: bool,
    ) -> Result<Self> {
        let mut arena = Arena::new(last_age);
        for (plane, blocks) in layers.iter().enumerate() {
            for &block in blocks.as_slice() {
                let id = arena.flip(plane, block, &resources)?;
                if plane > 0 {
                    let bits = block.bits & arena.tile(id).block(Place::of(block).1);
                    arena.flip(0, Block { bits, ..block }, &resources)?;
                }
            }
        }
        Ok(Self {
            kernel,
            workers: Workers::new(&resources.tuning.tiles),
            resources,
            arena,
            ships: Ships::default(),
            first_unchecked: 1,
            awake: Vec::new(),
            spare: Vec::new(),
            frontier: Frontier::new(),
            stride: None,
            odd,
            has_previous: false,
            visits: 0,
            outgrows_cache: false,
            work: 0,
            compacted: (0, 0),
            searched: (0, 0),
        })
    }

    /// The occupied blocks of the tiles and ships whose extent passes the test. Some may share a place.
    pub fn blocks_where(
        &self,
        test: impl Fn(Extent) -> bool + Copy,
    ) -> impl Iterator<Item = Block> {
        let tiles = self
            .arena
            .ids()
            .filter(move |&id| self.arena.place(id).extent().is_some_and(test));
        let tiles = tiles
            .map(|id| (self.arena.occupied(id), self.arena.place(id)))
            .filter(|(tile, _)| !tile.is_empty());
        let ships = self
            .ships
            .extents()
            .filter(move |&(_, extent)| test(extent));
        let ships = ships.flat_map(|(ship, _)| self.ships.cells(ship).map(Block::of));
        tiles
            .flat_map(|(tile, place)| tile.blocks(place))
            .chain(ships)
    }

    /// Flips the cells that are set in `block`.
    pub fn flip(&mut self, block: Block) -> Result<()> {
        while let Some(ship) = { self.ships.heading_for(block.extent()).next() } {
            self.return_to_tiles(ship)?;
        }
        self.flip_in_tile(0, block)
    }

    fn flip_in_tile(&mut self, plane: usize, block: Block) -> Result<()> {
        let id = self.arena.flip(plane, block, &self.resources)?;
        let mut flipped = Tile::default();
        flipped.flip(Place::of(block).1, block.bits);
        let changes = dispatch!(self.kernel.level, simd => flipped.changes(simd));
        match self.frontier.last_mut() {
            Some((last, earlier)) if *last == id => *earlier |= changes,
            _ => {
                self.frontier.push((id, changes));
                self.awake.push(id);
            }
        }
        self.has_previous = false;
        Ok(())
    }

    /// Runs rounds until `generations` is used up, the tiles sleep, an interrupt is due, or it is
    /// time to choose again between one thread and many.
    fn run_on(
        &mut self,
        threads: usize,
        generations: &mut u64,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let is_timed = self.awake.len() >= self.resources.tuning.tiles.fewest_tiles_for_threads / 2;
        let start = is_timed.then(Instant::now);
        // Short runs at first let the caller judge the pattern early.
        let most = (self.visits / 8).clamp(1, VISITS_A_RUN);
        let (mut visits, mut awake, mut outcome) = (0, 0, Ok(()));
        while *generations > 0 && visits < most {
            let stride = (*generations).min(HALO.into());
            match self.round(stride as u32, threads) {
                Ok(visited) => awake = visited,
                Err(error) => {
                    outcome = Err(error);
                    break;
                }
            }
            *generations -= stride;
            let wants_other_threads = match threads {
                1 => awake >= self.workers.threshold && self.resources.pool().is_some(),
                _ => awake < self.workers.threshold * 3 / 4,
            };
            let is_time_to_look =
                visits % VISITS_BETWEEN_INTERRUPTS + awake >= VISITS_BETWEEN_INTERRUPTS;
            visits += awake;
            if awake == 0 || wants_other_threads || (is_time_to_look && interrupt.is_due()) {
                break;
            }
        }
        if threads > 1 {
            self.workers.list_awake(&mut self.awake);
        }
        if let Some(start) = start {
            self.workers.review(threads, awake, visits, start.elapsed());
        }
        outcome
    }

    /// Returns the number of tiles visited.
    fn round(&mut self, generations: u32, threads: usize) -> Result<usize> {
        let stride = Stride {
            generations,
            odd: self.odd && self.kernel.alternates(),
        };
        if self.stride != Some(stride) {
            while let Some(ship) = self.ships.last() {
                self.return_to_tiles(ship)?;
            }
            // What is settled under one stride is not under another: a pulsar looks still after 3.
            self.wake_all();
            self.stride = Some(stride);
        }
        self.ships.rounds_left()?;
        let tiles = self.arena.len();
        self.prepare(threads)?;
        let visited = match threads {
            1 => self.visit_alone(stride),
            _ => self.visit_together(stride, threads),
        };
        self.arena.end_round();
        self.ships.advance(1);
        self.odd ^= generations % 2 == 1;
        self.has_previous = generations == HALO;
        self.visits += visited;
        self.outgrows_cache = visited > self.resources.tuning.tiles.most_tiles_in_cache;
        self.work += ROUND_WORK + visited as u64 * (VISIT_WORK + self.kernel.extra_visit_work());
        self.work += self.arena.len().saturating_sub(tiles) as u64 * NEW_TILE_WORK;
        Ok(visited)
    }

    fn visit_alone(&mut self, stride: Stride) -> usize {
        mem::swap(&mut self.awake, &mut self.spare);
        self.awake.clear();
        if self.spare.len() * self.resources.tuning.tiles.flags_a_tile < self.arena.len() {
            self.arena.take_flags_around(&self.spare, &mut self.awake);
        } else {
            self.arena.take_flags(self.kernel.level, &mut self.awake);
        }
        let (kernel, (view, next)) = (&self.kernel, self.arena.view());
        let round = Round {
            kernel,
            stride,
            view,
            outgrows_cache: self.outgrows_cache,
        };
        round.visit(&self.awake, next, &mut self.frontier);
        self.awake.len()
    }

    fn visit_together(&mut self, stride: Stride, threads: usize) -> usize {
        self.awake.clear();
        self.workers.balance(threads, self.arena.flags());
        let (kernel, (view, next, flags)) = (&self.kernel, self.arena.view_and_flags());
        let round = Round {
            kernel,
            stride,
            view,
            outgrows_cache: self.outgrows_cache,
        };
        self.workers.visit(&round, flags, next, &mut self.frontier)
    }

    /// Raises the flags for a round, and now and then frees ships and compacts the arena.
    fn prepare(&mut self, threads: usize) -> Result<()> {
        self.wake_frontier()?;
        let tiles = self.arena.len();
        let interval =
            self.resources.tuning.tiles.visits_between_searches << self.searched.1.min(4);
        let is_time_to_search = self.visits - self.searched.0 >= interval * tiles;
        if is_time_to_search && self.has_previous && self.arena.age_planes() == 0 {
            return self.free_ships();
        }
        // New tiles all go to the last thread, wherever they lie, until they are put in order.
        let (before, visits) = (self.compacted.0, self.visits - self.compacted.1);
        let is_lopsided = threads > 1 && tiles > before + before / 32 && visits > 48 * tiles;
        if is_lopsided || tiles >= before * 3 / 2 + 128 {
            self.compact();
        }
        Ok(())
    }

    /// Counts every live cell as a change.
    fn wake_all(&mut self) {
        dispatch!(self.kernel.level, simd => {
            for id in self.arena.ids() {
                let changes = self.arena.occupied(id).changes(simd);
                if changes != 0 {
                    self.frontier.push((id, changes));
                }
            }
        });
        self.list_all();
    }

    fn list_all(&mut self) {
        self.awake.clear();
        self.awake.extend(self.arena.ids());
        self.has_previous = false;
    }

    /// Empties the frontier, with one more try after a compaction if memory runs out.
    fn wake_frontier(&mut self) -> Result<()> {
        match self.try_wake_frontier() {
            Err(Error::OutOfMemory { .. }) => {}
            outcome => return outcome,
        }
        // Compacting renumbers the tiles, so the frontier is found afresh.
        for (id, _) in self.frontier.drain(..) {
            self.arena.wake_around(id);
        }
        let before = self.arena.len();
        self.compact();
        self.first_unchecked = 1;
        self.wake_all();
        // A plane that fits only just would spend its time compacting.
        if self.arena.len() > before - before / 16 {
            return Err(self.resources.exhausted());
        }
        self.try_wake_frontier()
    }

    /// Wakes the frontier and the tiles that see it, and takes back the ships that head for new ones.
    fn try_wake_frontier(&mut self) -> Result<()> {
        loop {
            while let Some(&(id, changes)) = self.frontier.last() {
                self.arena.wake(id, changes, &self.resources)?;
                self.frontier.pop();
            }
            if self.ships.len() == 0 || self.first_unchecked >= self.arena.len() {
                self.first_unchecked = self.arena.len().max(1);
                return Ok(());
            }
            // A ship that heads for an enclosed tile leaves the tiles through one that is not.
            let id = self.first_unchecked as TileId;
            let tile = (self.arena.place(id).extent()).filter(|_| !self.arena.is_enclosed(id));
            match tile.and_then(|tile| self.ships.heading_for(tile).next()) {
                Some(ship) => self.return_to_tiles(ship)?,
                None => self.first_unchecked += 1,
            }
        }
    }

    /// Takes the ships whose way is clear out of the tiles.
    fn free_ships(&mut self) -> Result<()> {
        let before = self.ships.len();
        // Each is compared with all the others, which must not cost more than the visits that it saves.
        let mut allowance = (self.visits - self.searched.0).max(before);
        let mut has_cleared = false;
        for cluster in moving_clusters(&self.arena) {
            let Some(left) = allowance.checked_sub(self.ships.len()) else {
                break;
            };
            allowance = left;
            if self.ships.add(&cluster.cells, cluster.velocity) {
                cluster.tiles.iter().for_each(|&id| self.arena.clear(id));
                has_cleared = true;
            }
        }
        let mut outcome = Ok(());
        if has_cleared {
            self.arena.reserved = self.ships.bytes();
            self.compact();
            self.first_unchecked = 1;
            outcome = self.wake_frontier();
        }
        let failures = if self.ships.len() > before {
            0
        } else {
            self.searched.1.saturating_add(1)
        };
        self.searched = (self.visits, failures);
        outcome
    }

    fn return_to_tiles(&mut self, ship: ShipId) -> Result<()> {
        let blocks: Blocks = self.ships.cells(ship).collect();
        // The tiles are made first, so that a failure leaves the ship whole.
        for &block in blocks.as_slice() {
            self.arena
                .find_or_add(Place::of(block).0, &self.resources)?;
        }
        self.ships.remove(ship);
        self.arena.reserved = self.ships.bytes();
        blocks
            .as_slice()
            .iter()
            .try_for_each(|&block| self.flip_in_tile(0, block))
    }

    fn compact(&mut self) {
        self.arena.compact();
        self.first_unchecked = self.arena.len().max(1);
        self.compacted = (self.arena.len(), self.visits);
        self.workers.forget_partitions();
        self.list_all();
    }

    fn is_asleep(&self) -> bool {
        self.awake.is_empty() && self.stride.is_some_and(|stride| stride.generations == HALO)
    }
}

impl Storage for Plane {
    fn run(&mut self, generations: &mut u64, interrupt: &Interrupt) -> Result<()> {
        if self.is_asleep() && *generations >= HALO.into() {
            let rounds = self
                .ships
                .rounds_left()?
                .min(*generations / u64::from(HALO));
            self.ships.advance(rounds);
            *generations -= rounds * u64::from(HALO);
            return Ok(());
        }
        let resources =
            (self.awake.len() >= self.workers.threshold).then(|| self.resources.clone());
        match resources.as_ref().and_then(Resources::pool) {
            Some(pool) => {
                pool.install(|| self.run_on(pool.current_num_threads(), generations, interrupt))
            }
            None => self.run_on(1, generations, interrupt),
        }
    }

    fn period(&self) -> Option<u64> {
        (self.is_asleep() && self.ships.len() == 0).then_some(HALO.into())
    }

    fn state(&self, cell: Cell) -> u8 {
        let block = Block::of(cell);
        let (place, within) = Place::of(block);
        let planes = self
            .arena
            .find(place)
            .into_iter()
            .flat_map(|id| self.arena.planes(id));
        let bits: u16 = planes
            .zip(0..)
            .map(|(tile, at)| u16::from(tile.block(within) & block.bits != 0) << at)
            .sum();
        let is_in_ship = |ship| self.ships.cells(ship).any(|live| live == cell);
        match bits {
            0 => self.ships.heading_for(cell.into()).any(is_in_ship).into(),
            _ => (bits >> 1) as u8 + 1,
        }
    }

    fn change(&mut self, cell: Cell, from: u8, to: u8) -> Result<()> {
        let bits = |state: u8| {
            if state < 2 {
                state.into()
            } else {
                (u64::from(state) - 1) << 1
            }
        };
        // Once one plane has been flipped, the tile exists and the others cannot fail.
        ones(bits(from) ^ bits(to)).try_for_each(|plane| match plane {
            0 => self.flip(Block::of(cell)),
            _ => self.flip_in_tile(plane as usize, Block::of(cell)),
        })
    }

    fn ages(&self) -> Vec<Cells> {
        let blocks = |plane: usize| {
            let tiles = self
                .arena
                .ids()
                .filter_map(|id| Some((self.arena.planes(id).nth(plane)?, self.arena.place(id))));
            Blocks::new(tiles.flat_map(|(tile, place)| tile.blocks(place)).collect()).into()
        };
        (1..=self.arena.age_planes()).map(blocks).collect()
    }

    fn population(&self) -> u64 {
        dispatch!(self.kernel.level, _ => {
            let mut population = self.ships.population();
            for id in self.arena.ids() {
                population += u64::from(self.arena.occupied(id).population());
            }
            population
        })
    }

    fn extent(&self) -> Option<Extent> {
        let ships = self.ships.extents().map(|(_, extent)| extent);
        self.arena
            .ids()
            .fold(ships.reduce(Extent::union), |known, id| {
                let place = self.arena.place(id);
                let is_inside = known
                    .zip(place.extent())
                    .is_some_and(|(known, tile)| known.covers(&tile));
                if is_inside || self.arena.planes(id).all(Tile::is_empty) {
                    return known;
                }
                let blocks = self.arena.occupied(id).blocks(place);
                blocks.map(Block::extent).chain(known).reduce(Extent::union)
            })
    }

    fn cropped(&self, window: Extent) -> Blocks {
        let blocks = self.blocks_where(|extent| extent.meets(&window));
        Blocks::new(blocks.map(|block| block.cropped(window)).collect())
    }

    fn work(&self) -> u64 {
        self.work
    }

    fn memory(&self) -> usize {
        self.arena.bytes()
    }
}
