//! Turning the flags of a round into its list of tiles.

use fearless_simd::{Simd, prelude::*};

use super::TileId;
use crate::kernel::{Level, dispatch};

/// Lists the raised flags in order, and lowers them. They start at the id `first`.
pub(in crate::engine::tiles) fn take_flags(
    level: Level,
    flags: &mut [u8],
    first: usize,
    awake: &mut Vec<TileId>,
) {
    dispatch!(level, simd => take_flags_with(simd, flags, first as TileId, awake));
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
