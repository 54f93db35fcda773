//! Two states and range 1: a bit a cell, with the boards of a group side by side in the same rows.
//!
//! Each board has a margin of one cell all round. It is dead, or a copy of the opposite edge.

use std::ops::Range;

use fearless_simd::{Simd, mask8x32, prelude::*, u8x32};

use super::{Edges, Layout, Shape};
use crate::{
    base::interrupt::Interrupt,
    kernel::{Kernel, Level, RowKernel, STRIP, dispatch},
};

const WORD: usize = u32::BITS as usize;

/// A row holds as many boards as fit in this many words, or else one.
const SHARED_WORDS: usize = 16;

/// A board this wide is converted a row at a time. Its rows repay the start of a loop.
const WIDE: usize = 4 * WORD;
/// A narrower one is converted a column of words at a time, in bands of about this many cells.
const BAND_CELLS: usize = 1 << 12;

#[derive(Debug)]
pub(super) struct Bits {
    kernel: RowKernel,
    level: Level,
    shape: Shape,
    /// The words of a row that each board takes: its cells, its right margin, and in the last bit
    /// the left margin of the next.
    slot: usize,
    pitch: usize,
    is_negated: bool,
}

impl Bits {
    /// Whether the bits take little room, as they do unless a board is very long and very thin.
    pub fn suits(Shape { width, height, .. }: Shape) -> bool {
        let bytes = (width.max(SHARED_WORDS * WORD) / 8).saturating_mul(height + STRIP);
        bytes <= (width * height).max(1 << 22)
    }

    pub fn new(kernel: Kernel, shape: Shape, is_negated: bool) -> Self {
        let (level, slot) = (kernel.level, (shape.width + 2).div_ceil(WORD));
        let pitch = RowKernel::pitch(level, slot.max(SHARED_WORDS));
        let mut columns = vec![0; pitch];
        for board in columns[1..pitch - 1].chunks_exact_mut(slot) {
            board[..shape.width / WORD].fill(u32::MAX);
            board[shape.width / WORD] = (1 << (shape.width % WORD)) - 1;
        }
        Self {
            kernel: RowKernel::new(kernel, columns),
            level,
            shape,
            slot,
            pitch,
            is_negated,
        }
    }

    /// Copies the edges into the margins opposite, which are empty but for each row's first word.
    fn join_edges(&self, words: &mut [u32], boards: usize) {
        let (Shape { width, height, .. }, pitch) = (self.shape, self.pitch);
        let rows = &mut words[pitch..][..height * pitch];
        rows.chunks_exact_mut(pitch).for_each(|row| row[0] = 0);
        for first in (0..boards).map(|board| 1 + board * self.slot) {
            let (last, margin) = (first + (width - 1) / WORD, first + width / WORD);
            for row in rows.chunks_exact_mut(pitch) {
                let (left, right) = (row[first] & 1, row[last] >> ((width - 1) % WORD));
                row[first - 1] |= right << (WORD - 1);
                row[margin] |= left << (width % WORD);
            }
        }
        words.copy_within(height * pitch..(height + 1) * pitch, 0);
        words.copy_within(pitch..2 * pitch, (height + 1) * pitch);
    }

    /// Visits each column of words of each band: its place in a row, the words of its rows, and its
    /// first cell. A row's last word spills into the next row's first, so columns go leftwards.
    #[inline(always)]
    fn for_each_column(&self, cells: usize, mut visit: impl FnMut(usize, Range<usize>, usize)) {
        let (Shape { width, height, .. }, pitch) = (self.shape, self.pitch);
        let band = BAND_CELLS / width;
        for board in 0..cells / (width * height) {
            for top in (0..height).step_by(band) {
                let rows = (1 + top) * pitch..(1 + height.min(top + band)) * pitch;
                for word in (0..width.div_ceil(WORD)).rev() {
                    let cell = (board * height + top) * width + word * WORD;
                    visit(1 + board * self.slot + word, rows.clone(), cell);
                }
            }
        }
    }

    /// Visits each row of each board: its words but the last, and its first cell.
    #[inline(always)]
    fn for_each_row(&self, cells: usize, mut visit: impl FnMut(Range<usize>, usize)) {
        let Shape { width, height, .. } = self.shape;
        for board in 0..cells / (width * height) {
            for y in 0..height {
                let first = (1 + y) * self.pitch + 1 + board * self.slot;
                visit(
                    first..first + (width - 1) / WORD,
                    (board * height + y) * width,
                );
            }
        }
    }
}

impl Layout for Bits {
    type Word = u32;

    fn capacity(&self) -> usize {
        (self.pitch - 2) / self.slot
    }

    fn work(&self) -> u64 {
        (self.pitch * self.shape.height.next_multiple_of(STRIP)) as u64 / 2
    }

    fn words(&self) -> usize {
        self.pitch * (self.shape.height.next_multiple_of(STRIP) + 2)
    }

    fn load(&self, cells: &[u8], words: &mut [u32]) -> u8 {
        let (width, pitch, columns) = (self.shape.width, self.pitch, self.kernel.columns());
        dispatch!(self.level, simd => {
            let mut highest = u8x32::splat(simd, 0);
            if width < WIDE {
                self.for_each_column(cells.len(), #[inline(always)] |column, rows, mut cell| {
                    let on_board = columns[column];
                    for row in words[rows].chunks_exact_mut(pitch) {
                        row[column] = pack(simd, &cells[cell..], &mut highest) & on_board;
                        cell += width;
                    }
                });
            } else {
                let on_board = columns[width.div_ceil(WORD)];
                self.for_each_row(cells.len(), #[inline(always)] |row, cell| {
                    let (whole, last) = cells[cell..].split_at(row.len() * WORD);
                    for (word, cells) in words[row.clone()].iter_mut().zip(whole.as_chunks::<WORD>().0) {
                        *word = pack(simd, cells, &mut highest);
                    }
                    words[row.end] = pack(simd, last, &mut highest) & on_board;
                });
            }
            highest.as_slice().iter().fold(0, |most, &state| state.max(most))
        })
    }

    fn step(&self, now: &mut [u32], next: &mut [u32], boards: usize, _: &Interrupt) {
        let (height, pitch) = (self.shape.height, self.pitch);
        if self.shape.edges == Edges::Wrapped {
            self.join_edges(now, boards);
        }
        for (strip, next) in next[pitch..].chunks_exact_mut(STRIP * pitch).enumerate() {
            let now = &now[strip * STRIP * pitch..][..(STRIP + 2) * pitch];
            self.kernel.step(now, next, false);
        }
        let (rows, below) = next[pitch..].split_at_mut(height * pitch);
        below.fill(0);
        if self.is_negated {
            let columns = &self.kernel.columns()[..1 + boards * self.slot];
            for row in rows.chunks_exact_mut(pitch) {
                (row.iter_mut().zip(columns)).for_each(|(word, on_board)| *word ^= on_board);
            }
        }
    }

    fn store(&self, words: &[u32], cells: &mut [u8]) {
        let (width, pitch) = (self.shape.width, self.pitch);
        dispatch!(self.level, simd => if width < WIDE {
            self.for_each_column(cells.len(), #[inline(always)] |column, rows, mut cell| {
                for row in words[rows].chunks_exact(pitch) {
                    unpack(simd, row[column], &mut cells[cell..]);
                    cell += width;
                }
            });
        } else {
            self.for_each_row(cells.len(), #[inline(always)] |row, cell| {
                let (whole, last) = cells[cell..].split_at_mut(row.len() * WORD);
                for (&word, cells) in words[row.clone()].iter().zip(whole.as_chunks_mut::<WORD>().0) {
                    unpack(simd, word, cells);
                }
                unpack(simd, words[row.end], last);
            });
        });
    }
}

/// The first 32 cells, or as many as there are. They raise `highest`, lane by lane.
#[inline(always)]
fn pack<S: Simd>(simd: S, cells: &[u8], highest: &mut u8x32<S>) -> u32 {
    let cells = match cells.first_chunk::<WORD>() {
        Some(cells) => u8x32::from_slice(simd, cells),
        None => u8x32::from_slice(simd, &padded(cells)),
    };
    *highest = highest.max(cells);
    cells.simd_eq(1).to_bitmask() as u32
}

#[cold]
fn padded(cells: &[u8]) -> [u8; WORD] {
    let mut word = [0; WORD];
    word[..cells.len()].copy_from_slice(cells);
    word
}

#[inline(always)]
fn unpack<S: Simd>(simd: S, word: u32, cells: &mut [u8]) {
    let (dead, live) = (u8x32::splat(simd, 0), u8x32::splat(simd, 1));
    match cells.first_chunk_mut::<WORD>() {
        Some(cells) => {
            (mask8x32::from_bitmask(simd, word.into()).select(live, dead)).store_slice(cells)
        }
        None => unpack_last(word, cells),
    }
}

#[cold]
fn unpack_last(word: u32, cells: &mut [u8]) {
    (cells.iter_mut().zip(0..)).for_each(|(cell, bit)| *cell = (word >> bit & 1) as u8);
}
