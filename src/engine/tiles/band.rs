//! The hot loop of a grid kept as rows: one band of them, a column of vectors at a time.

use fearless_simd::{Simd, prelude::*, u32x8};

use crate::kernel::{Column, Kernel, Line, dispatch};

/// The rows stepped together: few enough to stay in the first-level cache.
pub(super) const BAND: usize = 16;

/// Steps a band into `next`. `now` has a row more at the top and at the bottom, and `columns` has a
/// bit for each cell of a row that is on the grid.
pub(super) fn step(kernel: &Kernel, now: &[u32], columns: &[u32], odd: bool, next: &mut [u32]) {
    let pitch = columns.len();
    dispatch!(kernel.level, simd => {
        for word in (1..pitch - 1).step_by(8) {
            let on_grid = u32x8::from_slice(simd, &columns[word..][..8]);
            let (now, next) = (&now[word - 1..], &mut next[word..]);
            kernel.step_column(simd, &mut Words { simd, now, next, pitch, on_grid }, odd);
        }
    });
}

/// Eight words of each row. `now` starts one word further left.
struct Words<'a, S: Simd> {
    simd: S,
    now: &'a [u32],
    next: &'a mut [u32],
    pitch: usize,
    on_grid: u32x8<S>,
}

impl<S: Simd> Column<S> for Words<'_, S> {
    #[inline(always)]
    fn rows(&self) -> usize {
        BAND
    }

    #[inline(always)]
    fn line(&self, line: usize) -> Line<S> {
        let words = &self.now[line * self.pitch..][..10];
        let before = u32x8::from_slice(self.simd, &words[..8]);
        let cells = u32x8::from_slice(self.simd, &words[1..9]);
        let after = u32x8::from_slice(self.simd, &words[2..]);
        Line::new(cells << 1 | before >> 31, cells, cells >> 1 | after << 31)
    }

    #[inline(always)]
    fn store(&mut self, row: usize, cells: u32x8<S>) {
        (cells & self.on_grid).store_slice(&mut self.next[row * self.pitch..][..8]);
    }
}
