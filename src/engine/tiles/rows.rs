//! A finite grid that is small or busy: plain rows of bits, all stepped every generation.
//!
//! The rows have a margin of dead cells. Before each step, the cells across each seam are copied
//! into it, by a list that is worked out once.

use rayon::prelude::*;

use super::Storage;
use crate::{
    base::{
        cycle::Cycle,
        error::Result,
        geometry::{Cell, Extent},
        interrupt::Interrupt,
    },
    engine::resources::Resources,
    kernel::{Kernel, RowKernel, STRIP},
    pattern::{Block, Blocks},
    rule::Grid,
    sys::HugeVec,
};

const WORDS_BETWEEN_INTERRUPTS: usize = 1 << 17;

/// How often the grid is compared with an earlier generation.
const CYCLE_INTERVAL: u64 = 64;

pub(super) struct Rows {
    kernel: RowKernel,
    resources: Resources,
    geometry: RowGeometry,
    now: HugeVec<u32>,
    next: HugeVec<u32>,
    seams: Vec<Seam>,
    odd: bool,
    cycle: Cycle<Vec<u32>>,
}

/// How cells map to bits. Rows and words line up with the plane's blocks.
#[derive(Clone, Copy)]
struct RowGeometry {
    grid: Extent,
    /// The cell of the first bit.
    origin: Cell,
    /// The words of a row: whole vectors, and one word of margin at each end.
    pitch: usize,
    /// The rows: whole strips, and one row of margin at each end.
    rows: usize,
}

impl RowGeometry {
    fn new(grid: Extent, kernel: &Kernel) -> Self {
        let origin = Cell::new((grid.left & !31) - 32, grid.top - 1);
        let words = ((grid.right - origin.x) / 32) as usize;
        let rows = (grid.bottom - origin.y) as usize;
        Self {
            grid,
            origin,
            pitch: RowKernel::pitch(kernel.level, words),
            rows: rows.next_multiple_of(STRIP) + 2,
        }
    }

    /// The word and the bit of a cell that is on the grid or next to it.
    fn locate(&self, cell: Cell) -> (usize, u32) {
        let (x, y) = (
            (cell.x - self.origin.x) as usize,
            (cell.y - self.origin.y) as usize,
        );
        (y * self.pitch + x / 32, x as u32 % 32)
    }
}

/// A run of bits in one word of the margin, and where they come from.
struct Seam {
    from: usize,
    to: usize,
    mask: u32,
    rotation: u32,
}

impl Rows {
    /// The bytes that a finite grid takes, with room for a snapshot.
    pub fn bytes_for(grid: &Grid, kernel: &Kernel) -> usize {
        let RowGeometry { pitch, rows, .. } = RowGeometry::new(grid.extent(), kernel);
        let (words, rim) = (pitch.saturating_mul(rows), 2 * (32 * pitch + rows));
        words
            .saturating_mul(6 * size_of::<u32>())
            .saturating_add(rim * size_of::<Seam>())
    }

    pub fn new(
        kernel: Kernel,
        resources: Resources,
        grid: &Grid,
        blocks: &Blocks,
        odd: bool,
    ) -> Result<Self> {
        let geometry = RowGeometry::new(grid.extent(), &kernel);
        let buffer =
            || HugeVec::zeroed(geometry.pitch * geometry.rows).map_err(|_| resources.exhausted());
        let (mut now, next): (HugeVec<u32>, _) = (buffer()?, buffer()?);
        for block in blocks.as_slice() {
            for row in (0..8).filter(|&row| block.row(row) != 0) {
                let (word, bit) = geometry.locate(Cell::new(block.x * 8, block.y * 8 + row as i64));
                now[word] |= u32::from(block.row(row)) << bit;
            }
        }
        let mut columns = vec![0; geometry.pitch];
        for x in geometry.grid.left..=geometry.grid.right {
            let (word, bit) = geometry.locate(Cell::new(x, geometry.origin.y));
            columns[word] |= 1 << bit;
        }
        let seams = seams(grid, &geometry);
        Ok(Self {
            kernel: RowKernel::new(kernel, columns),
            resources,
            geometry,
            now,
            next,
            seams,
            odd,
            cycle: Cycle::new(CYCLE_INTERVAL),
        })
    }

    fn step(&mut self, in_parallel: bool) {
        let now = &mut self.now[..];
        for seam in &self.seams {
            now[seam.to] =
                now[seam.to] & !seam.mask | now[seam.from].rotate_left(seam.rotation) & seam.mask;
        }
        let RowGeometry {
            grid, pitch, rows, ..
        } = self.geometry;
        let (kernel, now, odd) = (&self.kernel, &*now, self.odd);
        let step = |(strip, next): (usize, &mut [u32])| {
            let now = &now[strip * STRIP * pitch..][..(STRIP + 2) * pitch];
            kernel.step(now, next, odd);
        };
        let strips = &mut self.next[pitch..(rows - 1) * pitch];
        if in_parallel {
            let fewest = self.resources.tuning.tiles.fewest_words_for_threads / 2 / (STRIP * pitch);
            strips
                .par_chunks_mut(STRIP * pitch)
                .with_min_len(fewest)
                .enumerate()
                .for_each(step);
        } else {
            strips.chunks_mut(STRIP * pitch).enumerate().for_each(step);
        }
        strips[(grid.bottom - grid.top + 1) as usize * pitch..].fill(0);
        std::mem::swap(&mut self.now, &mut self.next);
        self.odd = !self.odd;
        self.cycle.observe(
            1,
            |earlier| earlier[..] == self.now[..],
            || self.now.to_vec(),
        );
    }

    /// The cells of the grid in one word; the margin may hold old copies.
    fn cells_of(&self, word: usize, y: i64) -> u32 {
        let on_grid = (self.geometry.grid.top..=self.geometry.grid.bottom).contains(&y);
        if on_grid {
            self.now[(y - self.geometry.origin.y) as usize * self.geometry.pitch + word]
                & self.kernel.columns()[word]
        } else {
            0
        }
    }

    fn blocks(&self, window: Extent) -> impl Iterator<Item = Block> {
        let RowGeometry { grid, origin, .. } = self.geometry;
        let columns = window.left.max(grid.left) >> 3..=window.right.min(grid.right) >> 3;
        let rows = window.top.max(grid.top) >> 3..=window.bottom.min(grid.bottom) >> 3;
        let places = rows.flat_map(move |y| columns.clone().map(move |x| (x, y)));
        let block = move |(x, y): (i64, i64)| {
            let bit = (x * 8 - origin.x) as usize;
            let row =
                |row: usize| (self.cells_of(bit / 32, y * 8 + row as i64) >> (bit % 32)) as u8;
            Block {
                x,
                y,
                bits: u64::from_le_bytes(std::array::from_fn(row)),
            }
            .cropped(window)
        };
        places.map(block).filter(|block| block.bits != 0)
    }
}

/// Where each cell of the margin comes from, with neighbouring cells that move together merged.
fn seams(grid: &Grid, geometry: &RowGeometry) -> Vec<Seam> {
    let Extent {
        left,
        top,
        right,
        bottom,
    } = geometry.grid;
    let across = |y| (left - 1..=right + 1).map(move |x| Cell::new(x, y));
    let down = (top..=bottom).flat_map(|y| [Cell::new(left - 1, y), Cell::new(right + 1, y)]);
    let mut seams = Vec::<Seam>::new();
    for place in across(top - 1).chain(down).chain(across(bottom + 1)) {
        let Some(source) = grid.source(place) else {
            continue;
        };
        let ((from, from_bit), (to, to_bit)) = (geometry.locate(source), geometry.locate(place));
        let rotation = to_bit.wrapping_sub(from_bit) % 32;
        match seams.last_mut() {
            Some(last) if (last.from, last.to, last.rotation) == (from, to, rotation) => {
                last.mask |= 1 << to_bit
            }
            _ => seams.push(Seam {
                from,
                to,
                mask: 1 << to_bit,
                rotation,
            }),
        }
    }
    seams
}

impl Storage for Rows {
    fn run(&mut self, generations: &mut u64, _: &Interrupt) -> Result<()> {
        let steps = (*generations).min((WORDS_BETWEEN_INTERRUPTS / self.now.len()).max(16) as u64);
        let steps = if self.now.len() > 64 * WORDS_BETWEEN_INTERRUPTS {
            1
        } else {
            steps
        };
        let resources = (self.now.len() >= self.resources.tuning.tiles.fewest_words_for_threads)
            .then(|| self.resources.clone());
        match resources.as_ref().and_then(Resources::pool) {
            Some(pool) => pool.install(|| (0..steps).for_each(|_| self.step(true))),
            None => (0..steps).for_each(|_| self.step(false)),
        }
        *generations -= steps;
        Ok(())
    }

    fn period(&self) -> Option<u64> {
        self.cycle.period
    }

    fn state(&self, cell: Cell) -> u8 {
        let place = self
            .geometry
            .grid
            .contains(cell)
            .then(|| self.geometry.locate(cell));
        place.map_or(0, |(word, bit)| (self.now[word] >> bit & 1) as u8)
    }

    fn change(&mut self, cell: Cell, _: u8, _: u8) -> Result<()> {
        let (word, bit) = self.geometry.locate(cell);
        self.now[word] ^= 1 << bit;
        self.cycle = Cycle::new(CYCLE_INTERVAL);
        Ok(())
    }

    fn population(&self) -> u64 {
        let RowGeometry { grid, pitch, .. } = self.geometry;
        let words = (grid.top..=grid.bottom)
            .flat_map(|y| (0..pitch).map(move |word| self.cells_of(word, y)));
        words.map(|cells| u64::from(cells.count_ones())).sum()
    }

    fn extent(&self) -> Option<Extent> {
        self.blocks(Extent::EVERYWHERE)
            .map(Block::extent)
            .reduce(Extent::union)
    }

    fn cropped(&self, window: Extent) -> Blocks {
        Blocks::new(self.blocks(window).collect())
    }

    fn memory(&self) -> usize {
        3 * self.now.bytes() + size_of_val(&self.seams[..])
    }
}
