//! Generations on planes of bits.
//!
//! The live cells go through the two-state kernel. The age of a dying cell, its state less one, is a
//! counter whose bits lie in further planes.

use fearless_simd::{Simd, prelude::*, u32x8};

use super::{
    arena::{Next, TileId},
    visit::{Frontier, Round, Transfer},
};
use crate::kernel::Window;

/// The bits of the oldest age, 254.
const MOST_PLANES: usize = 8;

const BATCH: usize = 8;

impl Round<'_> {
    /// As [`visit_with`](Self::visit_with), where cells have ages.
    #[inline(always)]
    pub(super) fn visit_ageing<S: Simd>(
        &self,
        simd: S,
        transfer: impl Transfer<S>,
        awake: &[TileId],
        next: Next,
        frontier: &mut Frontier,
    ) {
        let Self { view, stride, .. } = *self;
        let (planes, none) = (
            view.age_planes().min(MOST_PLANES),
            [u32x8::splat(simd, 0); 4],
        );
        let (mut live, mut ages) = ([none; BATCH], [[none; MOST_PLANES]; BATCH]);
        for batch in awake.chunks(BATCH) {
            for ((&id, live), ages) in batch.iter().zip(&mut live).zip(&mut ages) {
                transfer.gather(view.around(id), live);
                for (plane, ages) in ages[..planes].iter_mut().enumerate() {
                    transfer.gather(view.ages_around(id, plane), ages);
                }
            }
            let mut lives = live;
            for _ in 0..stride.generations {
                self.kernel
                    .advance(simd, &mut lives[..batch.len()], 1, false);
                for at in 0..batch.len() {
                    age(
                        simd,
                        &mut live[at],
                        &mut lives[at],
                        &mut ages[at][..planes],
                        view.last_age(),
                    );
                }
            }
            for ((&id, live), ages) in batch.iter().zip(&mut live).zip(&mut ages) {
                let at = id as usize - next.first;
                let (tile, mut changes) = transfer.core(live, view.tile(id));
                next.tiles[at] = tile;
                for (plane, ages) in ages[..planes].iter_mut().enumerate() {
                    let (tile, aged) = transfer.core(ages, &view.ages(id)[plane]);
                    next.ages[at * planes + plane] = tile;
                    changes |= aged;
                }
                self.wake(simd, (id, changes), frontier);
            }
        }
    }
}

/// Ends a generation, given the cells that the two-state rule makes `next` of the `live` ones.
/// Both then hold the cells that do live.
#[inline(always)]
fn age<S: Simd>(
    simd: S,
    live: &mut Window<S>,
    next: &mut Window<S>,
    ages: &mut [Window<S>],
    last_age: u8,
) {
    let (mut dying, mut younger) = ([u32x8::splat(simd, 0); 4], [u32x8::splat(simd, 0); 4]);
    for (plane, ages) in ages.iter().enumerate() {
        let last = 0u32.wrapping_sub(u32::from(last_age >> plane & 1));
        for at in 0..4 {
            dying[at] |= ages[at];
            younger[at] |= ages[at] ^ last;
        }
    }
    let mut carry = dying;
    for at in 0..4 {
        carry[at] |= live[at] & !next[at];
        next[at] &= !dying[at];
    }
    *live = *next;
    for ages in ages {
        for at in 0..4 {
            (ages[at], carry[at]) = ((ages[at] ^ carry[at]) & younger[at], ages[at] & carry[at]);
        }
    }
}
