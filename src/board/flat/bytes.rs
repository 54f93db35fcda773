//! Every other rule: the boards stay as they are, and are stepped a tile at a time.
//!
//! A tile is copied into a window, together with the cells in range of it.

use super::{Edges, Layout, Shape};
use crate::{
    base::{
        error::{Error, Result},
        interrupt::Interrupt,
    },
    kernel::{LANES, Level, Parity, SumKernel, SumScratch},
    rule::{Diagram, Family, Rule},
};

/// Small boards are grouped up to this many cells.
const GROUP_CELLS: usize = 1 << 15;

#[derive(Debug)]
pub(super) struct Bytes {
    kernel: Kernel,
    shape: Shape,
    range: usize,
    /// The side of a tile, and the distance between the rows of a window.
    side: usize,
    pitch: usize,
    is_negated: bool,
}

#[derive(Debug)]
enum Kernel {
    Sums(SumKernel),
    Diagram(Diagram),
}

impl Bytes {
    pub fn new(rule: &Rule, level: Level, shape: Shape, is_negated: bool) -> Result<Self> {
        let range = rule.range() as usize;
        let most = (2 * range).max(256);
        let side = shape.width.min(most).next_multiple_of(LANES);
        let pitch = (side + 2 * range).next_multiple_of(16);
        let of_sums = |sums| Some(Kernel::Sums(SumKernel::new(sums, side, pitch, level)));
        let sums = rule.as_sums();
        let kernel = match (rule.family(), &sums) {
            (Family::LongRange(sums), _) => of_sums(&**sums),
            (_, Some(sums)) => of_sums(sums),
            _ => rule.diagram().map(Kernel::Diagram),
        };
        Ok(Self {
            kernel: kernel.ok_or_else(|| Error::too_large("its rule has too many cases"))?,
            shape,
            range,
            side,
            pitch,
            is_negated,
        })
    }

    /// The row or column of a board that shows at `at`, which counts from `range` before its first.
    fn source(&self, at: usize, length: usize) -> Option<usize> {
        match (at.checked_sub(self.range), self.shape.edges) {
            (Some(inside), _) if inside < length => Some(inside),
            (_, Edges::Wrapped) => Some((at + (length - 1) * self.range) % length),
            (_, Edges::Dead) => None,
        }
    }

    /// Fills the window for the tile at `left` and `top` that has that many columns.
    fn gather(&self, board: &[u8], [left, top]: [usize; 2], columns: usize, window: &mut [u8]) {
        let (Shape { width, height, .. }, range) = (self.shape, self.range);
        // The window's columns that are on the board move together, and the others one by one.
        let end = columns + 2 * range;
        let inside = range.saturating_sub(left)..end.min(width + range - left);
        let outside = (0..inside.start).chain(inside.end..end);
        let across: Vec<_> = outside
            .filter_map(|x| Some((x, self.source(left + x, width)?)))
            .collect();
        window.fill(0);
        for (y, line) in (top..).zip(window.chunks_exact_mut(self.pitch)) {
            if let Some(y) = self.source(y, height) {
                let row = &board[y * width..][..width];
                let from = &row[left + inside.start - range..][..inside.len()];
                line[inside.clone()].copy_from_slice(from);
                across.iter().for_each(|&(x, from)| line[x] = row[from]);
            }
        }
    }
}

impl Layout for Bytes {
    type Word = u8;

    fn capacity(&self) -> usize {
        GROUP_CELLS.div_ceil(self.shape.cells())
    }

    fn work(&self) -> u64 {
        let rows = self.capacity() * (self.shape.height + 2 * self.range);
        let cells = rows as u64 * self.shape.width.next_multiple_of(self.side) as u64;
        match &self.kernel {
            Kernel::Sums(kernel) => cells * (16 + kernel.corners() as u64) / 40,
            Kernel::Diagram(_) => cells * 2,
        }
    }

    fn words(&self) -> usize {
        self.capacity() * self.shape.cells()
    }

    fn load(&self, cells: &[u8], words: &mut [u8]) -> u8 {
        words[..cells.len()].copy_from_slice(cells);
        cells.iter().fold(0, |most, &state| state.max(most))
    }

    fn step(&self, now: &mut [u8], next: &mut [u8], boards: usize, stop: &Interrupt) {
        let (Shape { width, height, .. }, side, pitch) = (self.shape, self.side, self.pitch);
        let (halo, size) = (2 * self.range, self.shape.cells());
        // Every tile starts at an even row and column, and so at an even triangle.
        let tall = height.min(halo.max(64));
        let (mut window, mut tile) = (vec![0; (tall + halo) * pitch], vec![0; tall * side]);
        let (next, mut scratch) = (&mut next[..boards * size], SumScratch::default());
        for (board, next) in now.chunks(size).zip(next.chunks_mut(size)) {
            for (top, band) in (0..).step_by(tall).zip(next.chunks_mut(tall * width)) {
                let rows = band.len() / width;
                let (window, tile) = (
                    &mut window[..(rows + halo) * pitch],
                    &mut tile[..rows * side],
                );
                for left in (0..width).step_by(side).take_while(|_| !stop.is_urgent()) {
                    let columns = side.min(width - left);
                    self.gather(board, [left, top], columns, window);
                    match &self.kernel {
                        Kernel::Sums(sums) => {
                            sums.step(window, tile, Parity::default(), &mut scratch, stop)
                        }
                        Kernel::Diagram(diagram) => {
                            for (y, next) in tile.chunks_mut(side).enumerate() {
                                let line = |row| &window[(y + row) * pitch..][..columns + 2];
                                diagram.step_row([0, 1, 2].map(line), &mut next[..columns]);
                            }
                        }
                    }
                    for (row, stepped) in band.chunks_mut(width).zip(tile.chunks(side)) {
                        row[left..][..columns].copy_from_slice(&stepped[..columns]);
                    }
                }
            }
        }
        if self.is_negated {
            next.iter_mut().for_each(|cell| *cell ^= 1);
        }
    }

    fn store(&self, words: &[u8], cells: &mut [u8]) {
        cells.copy_from_slice(&words[..cells.len()]);
    }
}
