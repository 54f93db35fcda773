//! A byte a cell, which suits every rule.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{plane::Part, visit::Method, word::Line};
use crate::{
    base::interrupt::Interrupt,
    kernel::{LANES, Level, Parity, SumKernel, SumScratch},
    rule::{Diagram, Family, LongRange, Rule},
};

pub(super) struct Bytes {
    kernel: Kernel,
    side: usize,
    /// The distance between the rows of a window.
    pitch: usize,
}

enum Kernel {
    Sums(SumKernel),
    Diagram(Diagram),
}

#[derive(Default)]
pub(super) struct Window {
    cells: Vec<u8>,
    sums: SumScratch,
}

impl Bytes {
    /// `None` if the rule's diagram would be too large.
    pub fn new(rule: &Rule, level: Level) -> Option<Self> {
        let halo = 2 * rule.range() as usize;
        // The halo is then at most three times the tile.
        let side = halo.next_power_of_two().max(LANES);
        let pitch = (side + halo).next_multiple_of(16);
        let of_sums = |sums: &LongRange| Kernel::Sums(SumKernel::new(sums, side, pitch, level));
        let kernel = match (rule.family(), rule.as_sums()) {
            (Family::LongRange(sums), _) => of_sums(sums),
            (_, Some(sums)) => of_sums(&sums),
            _ => Kernel::Diagram(rule.diagram()?),
        };
        Some(Self {
            kernel,
            side,
            pitch,
        })
    }
}

impl Method for Bytes {
    type Word = Line;
    type Window = Window;

    fn side(&self) -> usize {
        self.side
    }

    fn window_bytes(&self) -> usize {
        6 * (self.pitch + 2).pow(2)
    }

    fn row_work(&self) -> u64 {
        let cells = self.side as u64;
        match &self.kernel {
            Kernel::Sums(kernel) => cells * (16 + kernel.corners() as u64) / 40,
            Kernel::Diagram(_) => cells * 2,
        }
    }

    fn alternates(&self) -> bool {
        matches!(&self.kernel, Kernel::Sums(kernel) if kernel.alternates())
    }

    #[inline(always)]
    fn clear(&self, window: &mut Window, rows: usize) {
        window.cells.clear();
        window.cells.resize(rows * self.pitch, 0);
    }

    #[inline(always)]
    fn copy(&self, part: Part<Line>, window: &mut Window) {
        match part.width {
            64.. => self.copy_strips::<64>(part, window),
            16.. => self.copy_strips::<16>(part, window),
            4.. => self.copy_strips::<4>(part, window),
            _ => self.copy_strips::<1>(part, window),
        }
    }

    fn step(
        &self,
        Window { cells, sums }: &mut Window,
        next: &mut [Line],
        odd: Parity,
        interrupt: &Interrupt,
    ) {
        let (next, side, pitch) = (cast_slice_mut(next), self.side, self.pitch);
        match &self.kernel {
            Kernel::Sums(kernel) => kernel.step(cells, next, odd, sums, interrupt),
            Kernel::Diagram(diagram) => {
                for (y, next) in next.chunks_mut(side).enumerate() {
                    let rows = [0, 1, 2].map(|row| &cells[(y + row) * pitch..][..side + 2]);
                    diagram.step_row(rows, next);
                }
            }
        }
    }
}

impl Bytes {
    /// Copies in strips of `N` columns, which may overlap. A row of a strip is one move, where a row
    /// of any length would be a call.
    #[inline(always)]
    fn copy_strips<const N: usize>(&self, part: Part<Line>, window: &mut Window) {
        let (from, to) = (
            cast_slice(part.rows),
            &mut window.cells[part.y * self.pitch + part.x..],
        );
        let height = from.len() >> self.side.ilog2();
        for strip in 0..part.width.div_ceil(N) {
            let x = (strip * N).min(part.width - N);
            for y in 0..height {
                let cells = &from[y * self.side + part.column + x..][..N];
                to[y * self.pitch + x..][..N].copy_from_slice(cells);
            }
        }
    }
}
