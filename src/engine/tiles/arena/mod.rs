//! Where tiles live: parallel arrays by id, linked to their neighbours.

mod flags;
mod index;
mod view;
mod writer;

use std::{iter, mem, ops::Range};

use self::index::Index;
pub(super) use self::{
    flags::take_flags,
    view::{Next, View},
    writer::Writer,
};
use super::tile::{Changes, Place, SEEN_FROM, Tile};
use crate::{
    base::error::{Error, Result},
    engine::resources::Resources,
    kernel::Level,
    pattern::Block,
    sys::{AllocError, HugeVec},
};

/// Id 0 is an empty tile that stands in for every absent one. It never wakes.
pub(super) type TileId = u32;

/// A tile's neighbours, in the order of [`DIRECTIONS`](super::tile::DIRECTIONS).
type Links = [TileId; 8];

/// What a tile takes in the arrays and the lists of awake tiles.
const BYTES_A_TILE: usize = 328;
/// What it must be allowed, so that a snapshot can still be taken and saved when memory has run out.
const CLAIM_A_TILE: usize = 760;
/// Under a lower limit, the unused ends of the arrays' huge pages could be over a tenth of it.
const LEAST_LIMIT_FOR_HUGE_PAGES: usize = 128 << 20;

pub(super) struct Arena {
    now: HugeVec<Tile>,
    /// Where the next generation goes; after a round, the last one. A sleeping tile is the same in both.
    next: HugeVec<Tile>,
    /// Under Generations, `age_planes` more tiles for each, likewise.
    ages: HugeVec<Tile>,
    next_ages: HugeVec<Tile>,
    /// The age after which a cell is dead: 0 with two states.
    last_age: u8,
    links: HugeVec<Links>,
    places: HugeVec<Place>,
    /// 1 for a tile that the next round must visit, else 0.
    flags: Vec<u8>,
    /// All lowered, between rounds.
    spare_flags: Vec<u8>,
    /// Used only to make tiles and to find single cells.
    index: Index,
    /// Bytes that the plane holds elsewhere, which count against the same limit.
    pub reserved: usize,
}

impl Arena {
    pub fn new(last_age: u8) -> Self {
        Self {
            ages: HugeVec::new(),
            next_ages: HugeVec::new(),
            last_age,
            now: HugeVec::new(),
            next: HugeVec::new(),
            links: HugeVec::new(),
            places: HugeVec::new(),
            flags: Vec::new(),
            spare_flags: Vec::new(),
            index: Index::default(),
            reserved: 0,
        }
    }

    /// The number of ids in use, 0 included.
    pub fn len(&self) -> usize {
        self.now.len()
    }

    pub fn bytes(&self) -> usize {
        self.len() * (BYTES_A_TILE + self.age_planes() * 2 * size_of::<Tile>()) + self.other_bytes()
    }

    fn other_bytes(&self) -> usize {
        self.index.bytes() + self.reserved
    }

    pub fn age_planes(&self) -> usize {
        (u8::BITS - self.last_age.leading_zeros()) as usize
    }

    /// The live cells of a tile, and then the bits of the ages.
    pub fn planes(&self, id: TileId) -> impl Iterator<Item = &Tile> {
        iter::once(self.tile(id)).chain(self.ages(id))
    }

    #[inline(always)]
    fn ages(&self, id: TileId) -> &[Tile] {
        &self.ages[id as usize * self.age_planes()..][..self.age_planes()]
    }

    /// The cells of a tile that are live or dying.
    #[inline(always)]
    pub fn occupied(&self, id: TileId) -> Tile {
        self.ages(id).iter().fold(*self.tile(id), Tile::union)
    }

    /// Every tile.
    pub fn ids(&self) -> Range<TileId> {
        1..self.len() as TileId
    }

    pub fn tile(&self, id: TileId) -> &Tile {
        &self.now[id as usize]
    }

    /// The tile as it was before the last round, unless the arena has been compacted since.
    pub fn previous(&self, id: TileId) -> &Tile {
        &self.next[id as usize]
    }

    pub fn place(&self, id: TileId) -> Place {
        self.places[id as usize]
    }

    /// The neighbours that exist.
    pub fn neighbours(&self, id: TileId) -> impl Iterator<Item = TileId> + use<> {
        self.links[id as usize].into_iter().filter(|&id| id != 0)
    }

    /// Whether there is a tile on each of its four sides.
    pub fn is_enclosed(&self, id: TileId) -> bool {
        let [_, north, _, west, east, _, south, _] = self.links[id as usize];
        ![north, west, east, south].contains(&0)
    }

    pub fn flags(&self) -> &[u8] {
        &self.flags
    }

    /// Whether the tile holds cells or is awake.
    pub fn is_needed(&self, id: TileId) -> bool {
        self.flags[id as usize] == 1 || !self.planes(id).all(Tile::is_empty)
    }

    /// Flips the bits of `block` in one of the [`planes`](Self::planes), without waking their tile.
    pub fn flip(&mut self, plane: usize, block: Block, resources: &Resources) -> Result<TileId> {
        let (place, within) = Place::of(block);
        let id = self.find_or_add(place, resources)?;
        let first_age = id as usize * self.age_planes();
        match plane {
            0 => self.now[id as usize].flip(within, block.bits),
            _ => self.ages[first_age + plane - 1].flip(within, block.bits),
        }
        Ok(id)
    }

    /// Empties a tile and puts it to sleep, so that the next compaction drops it.
    pub fn clear(&mut self, id: TileId) {
        (self.now[id as usize], self.flags[id as usize]) = (Tile::default(), 0);
    }

    /// Wakes a tile and the neighbours that see its changes, making any that are absent.
    pub fn wake(&mut self, id: TileId, changes: Changes, resources: &Resources) -> Result<()> {
        self.flags[id as usize] = 1;
        for direction in (0..8).filter(|&direction| changes & SEEN_FROM[direction] != 0) {
            let neighbour = match self.links[id as usize][direction] {
                0 => self.add(self.place(id).neighbour(direction), resources)?,
                neighbour => neighbour,
            };
            self.flags[neighbour as usize] = 1;
        }
        Ok(())
    }

    /// Wakes a tile and all of its neighbours that exist.
    pub fn wake_around(&mut self, id: TileId) {
        for id in self.neighbours(id).chain([id]) {
            self.flags[id as usize] = 1;
        }
    }

    /// Adds the tiles whose flags are raised to `awake`, and lowers the flags.
    pub fn take_flags(&mut self, level: Level, awake: &mut Vec<TileId>) {
        take_flags(level, &mut self.flags, 0, awake);
    }

    /// The same, when every raised flag is on or beside one of `tiles`.
    pub fn take_flags_around(&mut self, tiles: &[TileId], awake: &mut Vec<TileId>) {
        let around = tiles
            .iter()
            .flat_map(|&id| self.links[id as usize].into_iter().chain([id]));
        awake.extend(around.filter(|&id| mem::take(&mut self.flags[id as usize]) == 1));
    }

    /// Makes the generation that a round has written the present one.
    pub fn end_round(&mut self) {
        mem::swap(&mut self.now, &mut self.next);
        mem::swap(&mut self.ages, &mut self.next_ages);
    }

    #[inline]
    pub fn find(&self, place: Place) -> Option<TileId> {
        Some(self.index.get(place)).filter(|&id| id != 0)
    }

    /// The tile at `place`, which is made, empty and asleep, if there is none.
    #[inline]
    pub fn find_or_add(&mut self, place: Place, resources: &Resources) -> Result<TileId> {
        self.find(place)
            .map_or_else(|| self.add(place, resources), Ok)
    }

    fn add(&mut self, place: Place, resources: &Resources) -> Result<TileId> {
        place.extent().ok_or(Error::CoordinateRange)?;
        resources
            .claim(self.len() * CLAIM_A_TILE * (1 + self.age_planes()) + self.other_bytes())?;
        if self.len() == self.capacity() {
            // A small arena is on the heap, and need not ask the system for its limit.
            if self.len() > 1024 && !resources.allows(LEAST_LIMIT_FOR_HUGE_PAGES) {
                self.avoid_huge_pages();
            }
            self.set_capacity(self.len() * 3 / 2 + 64)
                .map_err(|_| resources.exhausted())?;
        }
        if self.len() == 0 {
            self.push(place, Links::default());
        }
        let id = TileId::try_from(self.len()).map_err(|_| resources.exhausted())?;
        let links = self.index.around(place);
        for (direction, neighbour) in links
            .into_iter()
            .enumerate()
            .filter(|&(_, neighbour)| neighbour != 0)
        {
            self.links[neighbour as usize][7 - direction] = id;
        }
        self.push(place, links);
        self.index.insert(place, id);
        Ok(id)
    }

    fn push(&mut self, place: Place, links: Links) {
        self.now.push(Tile::default());
        self.next.push(Tile::default());
        for _ in 0..self.age_planes() {
            self.ages.push(Tile::default());
            self.next_ages.push(Tile::default());
        }
        self.links.push(links);
        self.places.push(place);
        self.flags.push(0);
    }

    fn capacity(&self) -> usize {
        self.now
            .capacity()
            .min(self.next.capacity())
            .min(self.links.capacity())
            .min(self.places.capacity())
            .min(
                self.ages
                    .capacity()
                    .min(self.next_ages.capacity())
                    .checked_div(self.age_planes())
                    .unwrap_or(usize::MAX),
            )
    }

    fn avoid_huge_pages(&mut self) {
        for tiles in [
            &mut self.now,
            &mut self.next,
            &mut self.ages,
            &mut self.next_ages,
        ] {
            tiles.wants_huge_pages = false;
        }
        (self.links.wants_huge_pages, self.places.wants_huge_pages) = (false, false);
    }

    fn set_capacity(&mut self, tiles: usize) -> Result<(), AllocError> {
        self.ages.set_capacity(tiles * self.age_planes())?;
        self.next_ages.set_capacity(tiles * self.age_planes())?;
        self.now.set_capacity(tiles)?;
        self.next.set_capacity(tiles)?;
        self.links.set_capacity(tiles)?;
        self.places.set_capacity(tiles)
    }

    /// Keeps the first `len` ids, with an empty index.
    fn truncate(&mut self, len: usize) {
        self.now.truncate(len);
        self.next.truncate(len);
        self.ages.truncate(len * self.age_planes());
        self.next_ages.truncate(len * self.age_planes());
        self.links.truncate(len);
        self.places.truncate(len);
        self.flags.truncate(len);
        self.index.clear();
    }

    /// Drops the tiles that are empty and asleep, and renumbers the rest in reading order, so that
    /// neighbours are close in memory.
    pub fn compact(&mut self) {
        let is_needed = |&id: &usize| id == 0 || self.is_needed(id as TileId);
        let mut kept: Vec<_> = (0..self.len()).filter(is_needed).collect();
        let Some(tiles) = kept.get_mut(1..) else {
            return;
        };
        tiles.sort_by_key(|&id| self.places[id]);
        let (mut renumbered, planes) = (vec![0; self.len()], self.age_planes());
        for (new, &old) in kept.iter().enumerate() {
            renumbered[old] = new as TileId;
            self.next[new] = self.now[old];
            for plane in 0..planes {
                self.next_ages[new * planes + plane] = self.ages[old * planes + plane];
            }
        }
        reorder(&mut self.links, &kept);
        reorder(&mut self.places, &kept);
        reorder(&mut self.flags, &kept);
        self.truncate(kept.len());
        for link in self.links.as_flattened_mut() {
            *link = renumbered[*link as usize];
        }
        self.end_round();
        // The next round writes the tiles that are awake.
        for id in (0..kept.len()).filter(|&id| self.flags[id] == 0) {
            self.next[id] = self.now[id];
        }
        self.next_ages.copy_from_slice(&self.ages);
        if self.capacity() > 4 * kept.len() + 1024 {
            // If the system will not take memory back, keeping it does no harm.
            let _ = self.set_capacity(2 * kept.len());
            self.index = Index::default();
        }
        for id in 1..kept.len() {
            self.index.insert(self.places[id], id as TileId);
        }
    }
}

fn reorder<T: Copy>(items: &mut [T], order: &[usize]) {
    let moved: Vec<T> = order.iter().map(|&old| items[old]).collect();
    items[..moved.len()].copy_from_slice(&moved);
}
