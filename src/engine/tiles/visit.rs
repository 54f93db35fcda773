//! The hot loop: gather a tile's window, step it, store its core, and wake whoever saw it change.

use fearless_simd::{Simd, mask32x8, prelude::*, u8x32, u32x8};

use super::{
    arena::{Next, TileId, View, Writer},
    tile::{CORE, Changes, SIDE, Tile},
};
use crate::kernel::{Kernel, Window, dispatch};

/// More awake tiles than this overflow the second-level cache.
const TILES_IN_CACHE: usize = 2048;

/// So many tiles are stepped before any wakes its neighbours, so that no branch hangs on a step.
pub(super) const BATCH: usize = 16;

/// How far a visit advances a tile, and from which kind of generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stride {
    pub generations: u32,
    pub odd: bool,
}

/// One pass over the awake tiles. Threads share all of it; each writes its own next tiles.
pub(super) struct Round<'a> {
    pub kernel: &'a Kernel,
    pub stride: Stride,
    pub view: View<'a>,
    /// Whether the awake tiles are too many for any cache.
    pub outgrows_cache: bool,
}

/// Tiles whose changes have yet to wake anyone, as when a neighbour does not exist.
pub(super) type Frontier = Vec<(TileId, Changes)>;

/// Moves cells between tiles and windows, in vectors of some width.
pub(super) trait Transfer<S: Simd>: Copy {
    /// The middle tile with its halo. Stored rims are dead, so tiles combine without masks.
    fn gather(self, around: [[&Tile; 3]; 3], window: &mut Window<S>);

    /// The window's core, and how that differs from `now`. It is stored only afterwards: the two
    /// lie at the same offset in a page, so a later read of `now` would wait for the write.
    fn core(self, window: &mut Window<S>, now: &Tile) -> (Tile, Changes);
}

impl Round<'_> {
    pub fn visit(&self, awake: &[TileId], next: Next, frontier: &mut Frontier) {
        #[cfg(target_arch = "x86_64")]
        if let (Some((simd, cpu)), 0) = (self.kernel.as_avx512_life(), self.view.age_planes()) {
            return cpu.vectorize(
                #[inline(always)]
                || self.visit_in_registers(simd, cpu, awake, next, frontier),
            );
        }
        let level = self.kernel.level;
        match self.view.age_planes() {
            0 => dispatch!(avx512: level, simd, cpu => {
                self.visit_with(simd, cpu, awake, next, frontier)
            }),
            _ => dispatch!(avx512: level, simd, cpu => {
                self.visit_ageing(simd, cpu, awake, next, frontier)
            }),
        }
    }

    #[inline(always)]
    fn visit_with<S: Simd>(
        &self,
        simd: S,
        transfer: impl Transfer<S>,
        awake: &[TileId],
        next: Next,
        frontier: &mut Frontier,
    ) {
        #[repr(align(64))]
        struct Windows<S: Simd>([Window<S>; BATCH]);

        let Self { view, stride, .. } = *self;
        let mut next = Writer::new(simd, next, self.outgrows_cache);
        // A batch goes through each phase together, so the work on one tile overlaps with the next.
        let mut windows = Windows([[u32x8::splat(simd, 0); 4]; BATCH]);
        let mut changed = [(0, 0); BATCH];
        // Short turns of the kernel give memory the time to answer a few prefetches. Rules other
        // than Life pay for each turn, and gain only where the tiles come from main memory.
        let is_life = self.kernel.extra_visit_work() == 0;
        let is_short = self.outgrows_cache || (is_life && awake.len() > TILES_IN_CACHE);
        let turn = if is_short { 4 } else { BATCH };
        for (at, batch) in awake.chunks(BATCH).enumerate() {
            let windows = &mut windows.0[..batch.len()];
            for (&id, window) in batch.iter().zip(&mut *windows) {
                transfer.gather(view.around(id), window);
            }
            for (done, windows) in (at * BATCH..).step_by(turn).zip(windows.chunks_mut(turn)) {
                for at in done..done + windows.len() {
                    self.prefetch(awake, at, &next);
                }
                self.kernel
                    .advance(simd, windows, stride.generations, stride.odd);
            }
            let mut count = 0;
            for (&id, window) in batch.iter().zip(windows) {
                let (tile, changes) = transfer.core(window, view.tile(id));
                next.write(id, tile);
                changed[count % BATCH] = (id, changes);
                count += usize::from(changes != 0);
            }
            for &tile in &changed[..count] {
                self.wake(simd, tile, frontier);
            }
        }
    }

    /// Asks for the memory of the visit a batch after that of `awake[at]`, and for the links of
    /// the one after that.
    #[inline(always)]
    pub(super) fn prefetch(&self, awake: &[TileId], at: usize, next: &Writer) {
        if awake.len() > TILES_IN_CACHE && at + 2 * BATCH < awake.len() {
            let soon = awake[at + BATCH];
            self.view.prefetch(soon);
            if self.outgrows_cache {
                self.view.prefetch_rest(soon);
            }
            next.prefetch(soon);
            self.view.prefetch_links(awake[at + 2 * BATCH]);
        }
    }

    /// Wakes a tile if it has changed, and the neighbours that see it.
    #[inline(always)]
    pub(super) fn wake<S: Simd>(
        &self,
        simd: S,
        (id, changes): (TileId, Changes),
        frontier: &mut Frontier,
    ) {
        if changes != 0 && !self.view.wake(simd, id, changes) {
            frontier.push((id, changes));
        }
    }
}

/// One vector of the tile in a column `x`, with its first and last lane from those above and below.
#[inline(always)]
fn column<S: Simd>(simd: S, around: [[&Tile; 3]; 3], x: usize, at: usize) -> u32x8<S> {
    let [above, middle, below] = around;
    let first = mask32x8::from_bitmask(simd, 1);
    let last = mask32x8::from_bitmask(simd, 1 << 7);
    let rows = u32x8::load_array_ref(simd, &middle[x].0[at]);
    let rows = first.select(u32x8::splat(simd, above[x].0[at][6]), rows);
    last.select(u32x8::splat(simd, below[x].0[at][1]), rows)
}

/// Transfers in the window's own vectors.
impl<S: Simd> Transfer<S> for S {
    #[inline(always)]
    fn gather(self, around: [[&Tile; 3]; 3], window: &mut Window<S>) {
        for (at, rows) in window.iter_mut().enumerate() {
            *rows = column(self, around, 0, at) >> SIDE
                | column(self, around, 1, at)
                | column(self, around, 2, at) << SIDE;
        }
    }

    #[inline(always)]
    fn core(self, window: &mut Window<S>, now: &Tile) -> (Tile, Changes) {
        let core = u32x8::load_array(self, CORE);
        let (mut next, mut difference) = (Tile::default(), u32x8::splat(self, 0));
        for (at, &rows) in window.iter().enumerate() {
            difference |= rows & core ^ u32x8::load_array_ref(self, &now.0[at]);
            (rows & core).store_array(&mut next.0[at]);
        }
        let unchanged = difference.bitcast::<u8x32<S>>().simd_eq(0).to_bitmask();
        (next, !(unchanged as Changes))
    }
}
