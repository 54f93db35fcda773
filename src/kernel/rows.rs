//! One generation of plain rows of bits, a strip of them at a time.

use fearless_simd::{Simd, prelude::*, u32x8};

use super::{Circuit, Kernel, Level, adders::Life, dispatch, line::Line};

/// The rows stepped together: few enough to stay in the first-level cache.
pub(crate) const STRIP: usize = 16;

/// The kernel for rows of one length.
#[derive(Debug)]
pub(crate) struct RowKernel {
    kernel: Kernel,
    /// The words of a row, with a bit for each cell that is on the grid.
    columns: Vec<u32>,
    /// For even and for odd generations.
    #[cfg(all(target_arch = "x86_64", feature = "jit"))]
    code: [super::jit::RowCode; 2],
}

impl RowKernel {
    /// The words that a row takes: `words` rounded up to whole vectors, and a margin at each end.
    pub fn pitch(level: Level, words: usize) -> usize {
        words.next_multiple_of(level.lanes()) + 2
    }

    /// `columns` is one [`pitch`](Self::pitch) long.
    pub fn new(kernel: Kernel, columns: Vec<u32>) -> Self {
        assert_eq!(columns.len(), Self::pitch(kernel.level, columns.len() - 2));
        Self {
            kernel,
            columns,
            #[cfg(all(target_arch = "x86_64", feature = "jit"))]
            code: Default::default(),
        }
    }

    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// Steps a strip into `next`. `now` has a row more at the top and at the bottom.
    pub fn step(&self, now: &[u32], next: &mut [u32], odd: bool) {
        let (step, columns) = (&self.kernel.steps[usize::from(odd)], &self.columns[..]);
        #[cfg(all(target_arch = "x86_64", feature = "jit"))]
        if (self.kernel.level.lanes() > 8 || !matches!(step.circuit, Circuit::Life))
            && step
                .jit
                .step_strip(&self.code[usize::from(odd)], now, next, columns)
        {
            return;
        }
        dispatch!(self.kernel.level, simd => match &step.circuit {
            // Its own copy of the loop, so that its lines stay in registers.
            Circuit::Life => step_strip(simd, now, next, columns, #[inline(always)] |lines| Life::cells(Line::map(lines))),
            circuit => step_strip(simd, now, next, columns, #[inline(always)] |lines| {
                let mut cells = [lines[0].centre; 4];
                circuit.step(simd, lines, &mut cells);
                cells
            }),
        });
    }
}

/// `step` takes six lines, and gives the next generation of the middle four.
#[inline(always)]
fn step_strip<S: Simd>(
    simd: S,
    now: &[u32],
    next: &mut [u32],
    columns: &[u32],
    step: impl Fn(&[Line<S>; 6]) -> [u32x8<S>; 4],
) {
    let pitch = columns.len();
    for word in (1..pitch - 1).step_by(8) {
        let on_grid = u32x8::from_slice(simd, &columns[word..][..8]);
        let now = &now[word - 1..];
        let (mut above, mut first) = (line(simd, now), line(simd, &now[pitch..]));
        for row in (0..STRIP).step_by(4) {
            let lines = [
                above,
                first,
                line(simd, &now[(row + 2) * pitch..]),
                line(simd, &now[(row + 3) * pitch..]),
                line(simd, &now[(row + 4) * pitch..]),
                line(simd, &now[(row + 5) * pitch..]),
            ];
            for (at, cells) in step(&lines).into_iter().enumerate() {
                (cells & on_grid).store_slice(&mut next[(row + at) * pitch + word..][..8]);
            }
            (above, first) = (lines[4], lines[5]);
        }
    }
}

/// The line of the eight words after the first.
#[inline(always)]
fn line<S: Simd>(simd: S, words: &[u32]) -> Line<S> {
    let words = &words[..10];
    let before = u32x8::from_slice(simd, &words[..8]);
    let cells = u32x8::from_slice(simd, &words[1..9]);
    let after = u32x8::from_slice(simd, &words[2..]);
    Line::new(cells << 1 | before >> 31, cells, cells >> 1 | after << 31)
}
