//! The arena as a round sees it. Links are followed without bounds checks here, and nowhere else.

use std::sync::atomic::{AtomicU8, Ordering};

use fearless_simd::{Simd, prelude::*, u32x8};

use super::{Arena, Links, TileId};
use crate::engine::tiles::tile::{Changes, SEEN_FROM, Tile};
use crate::sys::{prefetch, prefetch_whole};

/// The present generation, and the flags of the next round. Threads share it.
#[derive(Clone, Copy)]
pub(in crate::engine::tiles) struct View<'a> {
    /// All three are equally long, and every link is an index into them.
    tiles: &'a [Tile],
    links: &'a [Links],
    flags: &'a [AtomicU8],
    ages: &'a [Tile],
    age_planes: usize,
    last_age: u8,
}

/// Where the next generation of some consecutive tiles goes.
pub(in crate::engine::tiles) struct Next<'a> {
    /// The id of the first.
    pub first: usize,
    pub tiles: &'a mut [Tile],
    pub ages: &'a mut [Tile],
}

impl Next<'_> {
    /// The tiles before `id`, and the rest.
    pub fn split_at(self, id: usize, age_planes: usize) -> (Self, Self) {
        let (first, count) = (self.first, id - self.first);
        let (tiles, ages) = (
            self.tiles.split_at_mut(count),
            self.ages.split_at_mut(count * age_planes),
        );
        (
            Self {
                first,
                tiles: tiles.0,
                ages: ages.0,
            },
            Self {
                first: id,
                tiles: tiles.1,
                ages: ages.1,
            },
        )
    }
}

impl Arena {
    /// The view for a round whose tiles have been listed, and where their next generation goes.
    pub fn view(&mut self) -> (View<'_>, Next<'_>) {
        let (view, next, _) = self.parts();
        (view, next)
    }

    /// The same for a round whose tiles have yet to be listed, and then its flags, to be lowered.
    pub fn view_and_flags(&mut self) -> (View<'_>, Next<'_>, &mut [u8]) {
        self.spare_flags.resize(self.flags.len(), 0);
        std::mem::swap(&mut self.flags, &mut self.spare_flags);
        self.parts()
    }

    fn parts(&mut self) -> (View<'_>, Next<'_>, &mut [u8]) {
        assert!(self.now.len() == self.links.len() && self.now.len() == self.flags.len());
        let view = View {
            age_planes: self.age_planes(),
            last_age: self.last_age,
            ages: &self.ages,
            tiles: &self.now,
            links: &self.links,
            // SAFETY: `AtomicU8` has the layout of `u8`, and the exclusive borrow rules out plain
            // accesses for as long as the view lives.
            flags: unsafe { &*(std::ptr::from_mut(&mut self.flags[..]) as *const [AtomicU8]) },
        };
        let next = Next {
            first: 0,
            tiles: &mut self.next,
            ages: &mut self.next_ages,
        };
        (view, next, &mut self.spare_flags)
    }
}

impl<'a> View<'a> {
    pub fn age_planes(&self) -> usize {
        self.age_planes
    }

    pub fn last_age(&self) -> u8 {
        self.last_age
    }

    #[inline(always)]
    pub fn ages(&self, id: TileId) -> &'a [Tile] {
        &self.ages[id as usize * self.age_planes..][..self.age_planes]
    }

    /// As [`around`](Self::around), for one plane of the ages.
    #[inline(always)]
    pub fn ages_around(&self, id: TileId, plane: usize) -> [[&'a Tile; 3]; 3] {
        let [nw, n, ne, w, e, sw, s, se] = self.links[id as usize];
        let tile = |id: TileId| &self.ages[id as usize * self.age_planes + plane];
        [
            [tile(nw), tile(n), tile(ne)],
            [tile(w), tile(id), tile(e)],
            [tile(sw), tile(s), tile(se)],
        ]
    }

    #[inline(always)]
    pub fn tile(&self, id: TileId) -> &'a Tile {
        &self.tiles[id as usize]
    }

    /// The tile among its neighbours, row by row.
    #[inline(always)]
    pub fn around(&self, id: TileId) -> [[&'a Tile; 3]; 3] {
        let links = &self.links[id as usize];
        // SAFETY: every link is an index into `tiles`.
        let linked =
            |direction: usize| unsafe { self.tiles.get_unchecked(links[direction] as usize) };
        [
            [linked(0), linked(1), linked(2)],
            [linked(3), self.tile(id), linked(4)],
            [linked(5), linked(6), linked(7)],
        ]
    }

    /// Asks for what [`prefetch`](Self::prefetch) reads.
    #[inline(always)]
    pub fn prefetch_links(&self, id: TileId) {
        prefetch(self.links, id as usize);
    }

    /// Asks for what a visit reads that the visits before it in reading order have not.
    #[inline(always)]
    pub fn prefetch(&self, id: TileId) {
        for &below in &self.links[id as usize][5..] {
            prefetch_whole(self.tiles, below as usize);
        }
    }

    /// Asks for the rest. Where tiles sleep, the visits before have not read all of it.
    #[inline(always)]
    pub fn prefetch_rest(&self, id: TileId) {
        prefetch_whole(self.tiles, id as usize);
        for &neighbour in &self.links[id as usize][..5] {
            prefetch_whole(self.tiles, neighbour as usize);
        }
    }

    /// Wakes a tile and the neighbours that see its changes, or returns false if one of them is absent.
    #[inline(always)]
    pub fn wake<S: Simd>(&self, simd: S, id: TileId, changes: Changes) -> bool {
        let sees = (u32x8::load_array(simd, SEEN_FROM) & changes).simd_ne(0);
        let links = u32x8::load_array_ref(simd, &self.links[id as usize]);
        let woken = sees.select(links, u32x8::splat(simd, id));
        if woken.simd_eq(0).any_true() {
            return false;
        }
        self.flags[id as usize].store(1, Ordering::Relaxed);
        for neighbour in woken.to_array() {
            // SAFETY: this is a link or `id`, which has just been checked.
            unsafe { self.flags.get_unchecked(neighbour as usize) }.store(1, Ordering::Relaxed);
        }
        true
    }
}
