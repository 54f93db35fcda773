//! The arena as a round sees it. Links are followed without bounds checks here, and nowhere else.

use std::sync::atomic::{AtomicU8, Ordering};

use fearless_simd::{Simd, prelude::*, u32x8};

use super::{Arena, Links, TileId};
use crate::engine::tiles::tile::{Changes, SEEN_FROM, Tile};
use crate::sys::prefetch_whole;

/// The present generation, and the flags of the next round. Threads share it.
#[derive(Clone, Copy)]
pub(in crate::engine::tiles) struct View<'a> {
    /// All three are equally long, and every link is an index into them.
    tiles: &'a [Tile],
    links: &'a [Links],
    flags: &'a [AtomicU8],
}

impl Arena {
    /// The view for a round whose tiles have been listed, and where their next generation goes.
    pub fn view(&mut self) -> (View<'_>, &mut [Tile]) {
        let view = View::new(&self.now, &self.links, &mut self.flags);
        (view, &mut self.next)
    }

    /// The same for a round whose tiles have yet to be listed, and then its flags, to be lowered.
    pub fn view_and_flags(&mut self) -> (View<'_>, &mut [Tile], &mut [u8]) {
        self.spare_flags.resize(self.flags.len(), 0);
        std::mem::swap(&mut self.flags, &mut self.spare_flags);
        let view = View::new(&self.now, &self.links, &mut self.flags);
        (view, &mut self.next, &mut self.spare_flags)
    }
}

impl<'a> View<'a> {
    fn new(tiles: &'a [Tile], links: &'a [Links], flags: &'a mut [u8]) -> Self {
        assert!(tiles.len() == links.len() && tiles.len() == flags.len());
        // SAFETY: `AtomicU8` has the layout of `u8`, and the exclusive borrow rules out plain
        // accesses for as long as the view lives.
        let flags = unsafe { &*(std::ptr::from_mut(flags) as *const [AtomicU8]) };
        Self {
            tiles,
            links,
            flags,
        }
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

    /// Asks for what a visit reads that the visits before it in reading order have not.
    #[inline(always)]
    pub fn prefetch(&self, id: TileId) {
        for &below in &self.links[id as usize][5..] {
            prefetch_whole(self.tiles, below as usize);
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
