//! The unbounded plane as tiles that sleep when settled.
//!
//! What must stay true: a tile may sleep, or be absent, only if a visit of the current stride would
//! leave it as it is. That holds once its window has come through such a visit unchanged.

use std::{mem, time::Instant};

use super::{
    Layout,
    arena::{Arena, TileId},
    crew::{self, Crew},
    tile::{HALO, Place, Tile},
    visit::{self, Changes, Frontier, Round, SEEN_FROM, Stride},
};
use crate::{
    engine::{Options, Tuning, resources::Resources},
    error::{Error, Result},
    geometry::{Cell, Extent},
    interrupt::Interrupt,
    kernel::{Kernel, dispatch},
    pattern::{Block, Blocks},
    rule::Rule,
};

/// After this many visits, the choice between one thread and many is looked at again.
const VISITS_A_SPELL: usize = 1 << 18;

/// About a tenth of a millisecond of work.
const VISITS_BETWEEN_INTERRUPTS: usize = 2048;

pub(crate) struct Plane {
    kernel: Kernel,
    resources: Resources,
    pub(super) arena: Arena,
    /// The tiles visited last and those edited since. Every raised flag is on or beside one of them.
    pub(super) awake: Vec<TileId>,
    /// The list before that, kept for its memory.
    spare: Vec<TileId>,
    /// Changes that have yet to wake anyone.
    pub(super) frontier: Frontier,
    /// The stride under which the sleeping tiles are settled.
    stride: Option<Stride>,
    odd: bool,
    /// The arena is tidied when it grows to this.
    tidy_at: usize,
    /// Its size when it was last tidied, and the visits since.
    tidied: (usize, usize),
    crew: Crew,
}

impl Plane {
    /// An empty plane on one thread, for running many small patterns in turn. Any grid is ignored.
    pub fn single_threaded(rule: &Rule) -> Self {
        Self::new(
            Kernel::new(rule),
            Resources::new(Options::new().threads(1), &Tuning::SHIPPED),
        )
    }

    pub(in crate::engine) fn new(kernel: Kernel, resources: Resources) -> Self {
        let (awake, spare, frontier) = Default::default();
        Self {
            kernel,
            resources,
            arena: Arena::new(),
            awake,
            spare,
            frontier,
            stride: None,
            odd: false,
            tidy_at: 0,
            tidied: (0, 0),
            crew: Crew::new(),
        }
    }

    /// Replaces the cells by these, in an even or an `odd` generation, and keeps the buffers.
    pub fn load(&mut self, blocks: &[Block], odd: bool) -> Result<()> {
        self.arena.truncate(0);
        self.awake.clear();
        self.frontier.clear();
        self.crew.disband();
        (self.stride, self.odd) = (None, odd);
        for &block in blocks {
            let (place, within) = Place::of(block);
            let id = self.arena.find_or_add(place, &self.resources)?;
            self.arena.now[id as usize].flip(within, block.bits);
        }
        // Small arenas are left alone; large ones are put in order before their first round.
        self.tidy_at = 256;
        Ok(())
    }

    /// Advances by that many generations. Multiples of 4 are fastest, and let the most tiles sleep.
    pub fn advance(&mut self, mut generations: u64) -> Result<()> {
        while generations > 0 {
            if generations >= u64::from(HALO) && self.period().is_some() {
                generations %= u64::from(HALO);
            } else {
                self.run(&mut generations, &Interrupt::default())?;
            }
        }
        Ok(())
    }

    /// Every block that holds live cells, in no order.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.blocks_where(|_| true)
    }

    /// The live blocks of the tiles whose extent passes the test.
    pub(super) fn blocks_where(
        &self,
        test: impl Fn(Extent) -> bool,
    ) -> impl Iterator<Item = Block> {
        let tiles = self
            .arena
            .tiles()
            .filter(move |(_, place)| place.extent().is_some_and(&test));
        tiles
            .filter(|(tile, _)| !tile.is_empty())
            .flat_map(|(tile, place)| tile.blocks(place))
    }

    /// Flips the cells that are set in `block`.
    pub fn flip(&mut self, block: Block) -> Result<()> {
        let (place, within) = Place::of(block);
        let id = self.arena.find_or_add(place, &self.resources)?;
        self.arena.now[id as usize].flip(within, block.bits);
        let mut flipped = Tile::default();
        flipped.flip(within, block.bits);
        let changes = visit::changes_from_empty(&flipped);
        match self.frontier.last_mut() {
            Some((last, earlier)) if *last == id => *earlier |= changes,
            _ => {
                self.frontier.push((id, changes));
                self.awake.push(id);
            }
        }
        Ok(())
    }

    /// Runs rounds until `generations` is used up, the plane sleeps, an interrupt is due, or it is
    /// time to choose again between one thread and many.
    fn spell(
        &mut self,
        generations: &mut u64,
        threads: usize,
        interrupt: &Interrupt,
    ) -> Result<()> {
        let start = (self.awake.len() >= crew::FEWEST_TILES / 2).then(Instant::now);
        let (mut visits, mut awake, mut outcome) = (0, 0, Ok(()));
        while *generations > 0 && visits < VISITS_A_SPELL {
            let stride = (*generations).min(HALO.into());
            match self.round(stride as u32, threads) {
                Ok(visited) => awake = visited,
                Err(error) => {
                    outcome = Err(error);
                    break;
                }
            }
            *generations -= stride;
            let wrong_crew = match threads {
                1 => awake >= self.crew.threshold && self.resources.pool().is_some(),
                _ => awake < self.crew.threshold * 3 / 4,
            };
            let is_time_to_look =
                visits % VISITS_BETWEEN_INTERRUPTS + awake >= VISITS_BETWEEN_INTERRUPTS;
            visits += awake;
            if awake == 0 || wrong_crew || (is_time_to_look && interrupt.is_due()) {
                break;
            }
        }
        if threads > 1 {
            self.awake.extend(self.crew.awake());
        }
        if let Some(start) = start {
            self.crew.review(threads, awake, visits, start.elapsed());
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
            // What is settled under one stride is not under another: a pulsar looks still after 3.
            self.stir();
            self.stride = Some(stride);
        }
        self.wake_frontier()?;
        let visited = if threads > 1 {
            self.visit_together(stride, threads)
        } else {
            self.visit_alone(stride)
        };
        mem::swap(&mut self.arena.now, &mut self.arena.next);
        self.odd ^= generations % 2 == 1;
        self.tidied.1 += visited;
        Ok(visited)
    }

    fn visit_alone(&mut self, stride: Stride) -> usize {
        self.list_awake();
        let Arena {
            now,
            next,
            links,
            flags,
            ..
        } = &mut self.arena;
        let round = Round {
            kernel: &self.kernel,
            stride,
            now,
            links,
            flags: visit::shared(flags),
        };
        round.visit(&self.awake, next, 0, &mut self.frontier);
        self.awake.len()
    }

    fn visit_together(&mut self, stride: Stride, threads: usize) -> usize {
        // New tiles all go to the last thread, wherever they lie, until they are put in order.
        let (tidy_len, visits) = self.tidied;
        if self.arena.len() > tidy_len + tidy_len / 32 && visits > 48 * self.arena.len() {
            self.tidy();
        }
        self.awake.clear();
        let Arena {
            now,
            next,
            links,
            flags,
            ..
        } = &mut self.arena;
        self.crew.balance(threads, flags);
        let mut next_flags = self.crew.take_next_flags(flags.len());
        let round = Round {
            kernel: &self.kernel,
            stride,
            now,
            links,
            flags: visit::shared(&mut next_flags),
        };
        let visited = self.crew.visit(&round, flags, next, &mut self.frontier);
        self.crew.next_flags = mem::replace(flags, next_flags);
        visited
    }

    /// Counts every live cell as a change.
    fn stir(&mut self) {
        let changes = self.arena.now.iter().map(visit::changes_from_empty);
        self.frontier
            .extend((0..).zip(changes).filter(|&(_, changes)| changes != 0));
        self.awake.clear();
        self.awake.extend(1..self.arena.len() as TileId);
    }

    /// Wakes the tiles of the frontier and the neighbours that see them, making any that are absent.
    fn wake_frontier(&mut self) -> Result<()> {
        let mut has_tidied = false;
        while let Some(&(id, changes)) = self.frontier.last() {
            match self.wake(id, changes) {
                Ok(()) => drop(self.frontier.pop()),
                Err(Error::OutOfMemory { .. }) if !has_tidied => {
                    // Tidying renumbers the tiles, so the frontier is found afresh.
                    for (id, _) in self.frontier.drain(..) {
                        let around = self.arena.links[id as usize].into_iter().chain([id]);
                        for id in around.filter(|&id| id != 0) {
                            self.arena.flags[id as usize] = 1;
                        }
                    }
                    let before = self.arena.len();
                    self.tidy();
                    self.stir();
                    // A plane that fits only just would spend its time tidying.
                    if self.arena.len() > before - before / 16 {
                        return Err(self.resources.exhausted());
                    }
                    has_tidied = true;
                }
                Err(error) => return Err(error),
            }
        }
        if self.arena.len() >= self.tidy_at {
            self.tidy();
        }
        Ok(())
    }

    fn wake(&mut self, id: TileId, changes: Changes) -> Result<()> {
        let arena = &mut self.arena;
        arena.flags[id as usize] = 1;
        for direction in (0..8).filter(|&direction| changes & SEEN_FROM[direction] != 0) {
            let neighbour = match arena.links[id as usize][direction] {
                0 => arena.find_or_add(
                    arena.places[id as usize].neighbour(direction),
                    &self.resources,
                )?,
                neighbour => neighbour,
            };
            arena.flags[neighbour as usize] = 1;
        }
        Ok(())
    }

    fn tidy(&mut self) {
        self.arena.tidy();
        self.tidy_at = self.arena.len() * 3 / 2 + 128;
        self.tidied = (self.arena.len(), 0);
        self.crew.disband();
        self.awake.clear();
        self.awake.extend(1..self.arena.len() as TileId);
    }

    /// Turns the flags into the list of awake tiles.
    fn list_awake(&mut self) {
        /// Scanning the flags of this many tiles costs as much as looking around one.
        const FLAGS_A_LOOK: usize = if cfg!(test) { 4 } else { 1024 };
        mem::swap(&mut self.awake, &mut self.spare);
        self.awake.clear();
        let Arena { links, flags, .. } = &mut self.arena;
        if self.spare.len() * FLAGS_A_LOOK < flags.len() {
            let around = self
                .spare
                .iter()
                .flat_map(|&id| links[id as usize].into_iter().chain([id]));
            self.awake
                .extend(around.filter(|&id| mem::take(&mut flags[id as usize]) == 1));
        } else {
            visit::take_flags(&self.kernel, flags, 0, &mut self.awake);
        }
    }
}

impl Layout for Plane {
    fn run(&mut self, generations: &mut u64, interrupt: &Interrupt) -> Result<()> {
        let resources = (self.awake.len() >= self.crew.threshold).then(|| self.resources.clone());
        match resources.as_ref().and_then(Resources::pool) {
            Some(pool) => {
                pool.install(|| self.spell(generations, pool.current_num_threads(), interrupt))
            }
            None => self.spell(generations, 1, interrupt),
        }
    }

    fn period(&self) -> Option<u64> {
        let is_asleep =
            self.awake.is_empty() && self.stride.is_some_and(|stride| stride.generations == HALO);
        is_asleep.then_some(HALO.into())
    }

    fn is_alive(&self, cell: Cell) -> bool {
        let block = Block::of(cell);
        let (place, within) = Place::of(block);
        self.arena
            .find(place)
            .is_some_and(|id| self.arena.now[id as usize].block(within) & block.bits != 0)
    }

    fn toggle(&mut self, cell: Cell) -> Result<()> {
        self.flip(Block::of(cell))
    }

    fn population(&self) -> u64 {
        dispatch!(self.kernel.level, _ => {
            let mut population = 0;
            for tile in self.arena.now.iter() {
                population += u64::from(tile.population());
            }
            population
        })
    }

    fn extent(&self) -> Option<Extent> {
        self.arena
            .tiles()
            .fold(None, |known: Option<Extent>, (tile, place)| {
                let is_inside = known
                    .zip(place.extent())
                    .is_some_and(|(known, tile)| known.covers(&tile));
                if is_inside || tile.is_empty() {
                    return known;
                }
                tile.blocks(place)
                    .map(Block::extent)
                    .chain(known)
                    .reduce(Extent::union)
            })
    }

    fn cropped(&self, window: Extent) -> Blocks {
        Blocks::new(
            self.blocks_where(|tile| tile.meets(&window))
                .map(|block| block.cropped(window))
                .collect(),
        )
    }

    fn awake_tiles(&self) -> usize {
        self.awake.len()
    }

    fn memory(&self) -> usize {
        self.arena.bytes()
    }
}
