//! The hot loop: gather a tile's window, step it, store its core, and wake whoever saw it change.

use std::sync::atomic::{AtomicU8, Ordering};

use fearless_simd::{Simd, mask32x8, prelude::*, u8x32, u32x8};

use super::{
    arena::{Links, TileId},
    tile::{CORE_COLUMNS, DIRECTIONS, SIDE, Tile},
};
use crate::kernel::{Kernel, Window, dispatch};

/// Where a tile changed: bit 4i + k stands for byte k of lane i, in any of its four vectors.
///
/// The halo is four cells deep, so byte 0 holds just the columns that the tile to the west can see,
/// byte 3 those for the east, lane 1 the rows for the north and lane 6 those for the south.
pub(super) type Changes = u32;

/// The changes that the neighbour in each direction can see.
pub(super) const SEEN_FROM: [Changes; 8] = {
    const COLUMNS: [Changes; 3] = [0x1111_1111, Changes::MAX, 0x8888_8888];
    const ROWS: [Changes; 3] = [0xf << 4, Changes::MAX, 0xf << (4 * 6)];
    let mut seen = [0; 8];
    let mut direction = 0;
    while direction < 8 {
        let (dx, dy) = DIRECTIONS[direction];
        seen[direction] = COLUMNS[(dx + 1) as usize] & ROWS[(dy + 1) as usize];
        direction += 1;
    }
    seen
};

/// The changes from an empty tile to this one.
pub(super) fn changes_from_empty(tile: &Tile) -> Changes {
    let lanes: [u32; 8] =
        std::array::from_fn(|lane| tile.0.iter().fold(0, |any, vector| any | vector[lane]));
    let bytes = lanes.into_iter().flat_map(u32::to_le_bytes);
    bytes
        .enumerate()
        .map(|(at, byte)| Changes::from(byte != 0) << at)
        .sum()
}

/// How far a visit advances a tile, and from which kind of generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stride {
    pub generations: u32,
    pub odd: bool,
}

/// One pass over the awake tiles. Threads share all of it; each writes its own part of `next`.
pub(super) struct Round<'a> {
    pub kernel: &'a Kernel,
    pub stride: Stride,
    pub now: &'a [Tile],
    pub links: &'a [Links],
    pub flags: &'a [AtomicU8],
}

/// Tiles whose changes reach a neighbour that does not exist yet.
pub(super) type Frontier = Vec<(TileId, Changes)>;

impl Round<'_> {
    /// Visits `awake`. `next` starts at the id `first`.
    pub fn visit(
        &self,
        awake: &[TileId],
        next: &mut [Tile],
        first: usize,
        frontier: &mut Frontier,
    ) {
        dispatch!(self.kernel.level, simd => self.visit_with(simd, awake, next, first, frontier));
    }

    #[inline(always)]
    fn visit_with<S: Simd>(
        &self,
        simd: S,
        awake: &[TileId],
        next: &mut [Tile],
        first: usize,
        frontier: &mut Frontier,
    ) {
        const BATCH: usize = 16;
        let Self {
            now,
            links,
            stride,
            flags,
            ..
        } = *self;
        assert!(now.len() == links.len() && now.len() == flags.len());
        let core = u32x8::from_fn(simd, |lane| {
            if lane == 0 || lane == 7 {
                0
            } else {
                CORE_COLUMNS
            }
        });
        // A batch goes through each phase together: no branch then hangs on a step, and the work on
        // one tile overlaps with that on the next.
        let mut windows = [[core; 4]; BATCH];
        let mut changed = [(0, 0); BATCH];
        for batch in awake.chunks(BATCH) {
            let windows = &mut windows[..batch.len()];
            for (&id, window) in batch.iter().zip(&mut *windows) {
                *window = gather(simd, &now[id as usize], &links[id as usize], now);
            }
            self.kernel
                .advance(simd, windows, stride.generations, stride.odd);
            let mut count = 0;
            for (&id, &window) in batch.iter().zip(&*windows) {
                let tile = &now[id as usize];
                let stored = &mut next[id as usize - first];
                let mut difference = u32x8::splat(simd, 0);
                for (at, rows) in window.into_iter().enumerate() {
                    difference |= rows & core ^ u32x8::load_array_ref(simd, &tile.0[at]);
                    (rows & core).store_array(&mut stored.0[at]);
                }
                let changes =
                    !(difference.bitcast::<u8x32<S>>().simd_eq(0).to_bitmask() as Changes);
                changed[count % BATCH] = (id, changes);
                count += usize::from(changes != 0);
            }
            for &(id, changes) in &changed[..count] {
                let sees = (u32x8::load_array(simd, SEEN_FROM) & changes).simd_ne(0);
                let woken = sees.select(
                    u32x8::load_array_ref(simd, &links[id as usize]),
                    u32x8::splat(simd, id),
                );
                if woken.simd_eq(0).any_true() {
                    frontier.push((id, changes));
                    continue;
                }
                flags[id as usize].store(1, Ordering::Relaxed);
                for neighbour in woken.to_array() {
                    // SAFETY: this is `id` or a link, and there is a flag for every tile.
                    unsafe { flags.get_unchecked(neighbour as usize) }.store(1, Ordering::Relaxed);
                }
            }
        }
    }
}

/// The tile with its halo. Stored rims are dead, so the three columns of tiles need no masks.
#[inline(always)]
fn gather<S: Simd>(simd: S, tile: &Tile, links: &Links, tiles: &[Tile]) -> Window<S> {
    debug_assert!(links.iter().all(|&id| (id as usize) < tiles.len()));
    // SAFETY: the arena links only to tiles that it holds, and `tiles` is all of them.
    let linked = |direction: usize| unsafe { tiles.get_unchecked(links[direction] as usize) };
    let (west, middle, east) = (
        [linked(0), linked(3), linked(5)],
        [linked(1), tile, linked(6)],
        [linked(2), linked(4), linked(7)],
    );
    let mut window = [u32x8::splat(simd, 0); 4];
    for (at, rows) in window.iter_mut().enumerate() {
        *rows = column(simd, west, at) >> SIDE
            | column(simd, middle, at)
            | column(simd, east, at) << SIDE;
    }
    window
}

/// One vector of a tile, with its first and last lane from the tiles above and below.
#[inline(always)]
fn column<S: Simd>(simd: S, [above, tile, below]: [&Tile; 3], at: usize) -> u32x8<S> {
    let (first, last) = (
        mask32x8::from_bitmask(simd, 1),
        mask32x8::from_bitmask(simd, 1 << 7),
    );
    let rows = u32x8::load_array_ref(simd, &tile.0[at]);
    let rows = first.select(u32x8::splat(simd, above.0[at][6]), rows);
    last.select(u32x8::splat(simd, below.0[at][1]), rows)
}

/// Lets threads raise flags together.
pub(super) fn shared(flags: &mut [u8]) -> &[AtomicU8] {
    // SAFETY: `AtomicU8` has the layout of `u8`, and the exclusive borrow rules out plain accesses
    // for as long as the result lives.
    unsafe { &*(std::ptr::from_mut(flags) as *const [AtomicU8]) }
}

/// Lists the raised flags in order, and lowers them. They start at the id `first`.
pub(super) fn take_flags(kernel: &Kernel, flags: &mut [u8], first: usize, awake: &mut Vec<TileId>) {
    dispatch!(kernel.level, simd => take_flags_with(simd, flags, first as TileId, awake));
}

#[inline(always)]
fn take_flags_with<S: Simd>(simd: S, flags: &mut [u8], first: TileId, awake: &mut Vec<TileId>) {
    let (groups, rest) = flags.as_chunks_mut::<64>();
    for (group, first) in groups.iter_mut().zip((first..).step_by(64)) {
        let mut raised = fearless_simd::u8x64::load_array_ref(simd, group)
            .simd_ne(0)
            .to_bitmask();
        if raised == 0 {
            continue;
        }
        *group = [0; 64];
        // Eight at a time, spare ones included, since the number is hard to predict.
        let len = awake.len() + raised.count_ones() as usize;
        while awake.len() < len {
            let mut ids = [0; 8];
            for id in &mut ids {
                *id = first + raised.trailing_zeros();
                raised &= raised.wrapping_sub(1);
            }
            awake.extend_from_slice(&ids);
        }
        awake.truncate(len);
    }
    let mut ids = [0; 64];
    let mut count = 0;
    for (flag, id) in rest.iter_mut().zip(first + groups.len() as TileId * 64..) {
        ids[count % 64] = id;
        count += usize::from(std::mem::take(flag));
    }
    awake.extend_from_slice(&ids[..count]);
}
