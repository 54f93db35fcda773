//! One generation of one tile of bytes.

use super::{
    bytes::{Bytes, Place, Tile, widened},
    seams::seams,
};
use crate::{
    geometry::Extent,
    kernel::{LANES, Level, SumKernel, SumScratch},
    rule::{Diagram, Family, Grid, Rule},
};

/// A rule, prepared for tiles of bytes.
pub(super) struct Stepper {
    method: Method,
    level: Level,
    pub range: i64,
    pub grid: Option<Grid>,
}

enum Method {
    Sums(SumKernel),
    Diagram(Diagram),
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Scratch {
    window: Vec<u8>,
    sums: SumScratch,
}

/// A tile that differs from its last generation.
pub(super) struct Change {
    pub place: Place,
    /// `None` if it is now empty.
    pub tile: Option<Tile>,
    pub extent: Extent,
}

impl Stepper {
    pub fn new(rule: &Rule, level: Level) -> Option<Self> {
        let method = match (rule.family(), rule.as_sums()) {
            (Family::LongRange(sums), _) => Method::Sums(SumKernel::new(sums, level)),
            (_, Some(sums)) => Method::Sums(SumKernel::new(&sums, level)),
            _ => Method::Diagram(rule.diagram()?),
        };
        Some(Self {
            method,
            level,
            range: rule.range().into(),
            grid: rule.grid().copied(),
        })
    }

    /// A side at which the halo is at most three times the tile.
    pub fn side(&self) -> usize {
        (2 * self.range as usize).next_power_of_two().max(LANES)
    }

    /// The bytes of one thread's buffers.
    pub fn scratch_bytes(&self) -> usize {
        6 * (self.side() + 2 * self.range as usize + 16).pow(2)
    }

    /// About the nanoseconds that a visit takes.
    pub fn work(&self) -> u64 {
        let cells = self.side().pow(2) as u64;
        match &self.method {
            Method::Sums(kernel) => cells * (16 + kernel.corners() as u64) / 40,
            Method::Diagram(_) => cells * 2,
        }
    }

    pub fn alternates(&self) -> bool {
        matches!(&self.method, Method::Sums(kernel) if kernel.alternates())
    }

    pub fn visit(
        &self,
        bytes: &Bytes,
        place: Place,
        odd: bool,
        scratch: &mut Scratch,
    ) -> Option<Change> {
        let (side, range, tile) = (bytes.side(), self.range as usize, bytes.extent_of(place));
        let pitch = (side + 2 * range + 1).next_multiple_of(16);
        let (first, last) =
            self.gather(bytes, tile.grown(self.range), pitch, &mut scratch.window)?;
        // Empty space stays empty, so only the rows in range of an occupied one are stepped.
        let (top, end) = (
            (first / pitch).saturating_sub(2 * range),
            side.min(last / pitch + 1),
        );
        let mut next = vec![0; side * side].into_boxed_slice();
        let (window, stepped) = (
            &scratch.window[top * pitch..(end + 2 * range) * pitch],
            &mut next[top * side..end * side],
        );
        match &self.method {
            Method::Sums(kernel) => {
                kernel.step(window, pitch, stepped, side, odd, &mut scratch.sums)
            }
            Method::Diagram(diagram) => {
                for (y, next) in stepped.chunks_mut(side).enumerate() {
                    diagram.step_row(
                        [0, 1, 2].map(|row| &window[(y + row) * pitch..][..side + 2]),
                        next,
                    );
                }
            }
        }
        if let Some(grid) = self
            .grid
            .map(|grid| grid.extent())
            .filter(|grid| !grid.covers(&tile))
        {
            clear_outside(&mut next, tile, grid);
        }
        self.level.vectorize(
            #[inline(always)]
            || {
                let (rows, old) = (top * side..end * side, bytes.get(place));
                let area = Extent {
                    top: tile.top + top as i64,
                    ..tile
                };
                let occupied = difference(&next[rows.clone()], None, area);
                let changed = difference(&next[rows.clone()], old.map(|old| &old[rows]), area);
                // A tile that is still under one of two alternating rules must yet face the other.
                let extent = match self.alternates() {
                    true => changed.into_iter().chain(occupied).reduce(Extent::union)?,
                    false => changed?,
                };
                let tile = occupied.map(|occupied| Tile {
                    cells: next,
                    occupied,
                });
                Some(Change {
                    place,
                    tile,
                    extent,
                })
            },
        )
    }

    /// Fills the window, and returns where its first and last occupied rows start.
    fn gather(
        &self,
        bytes: &Bytes,
        area: Extent,
        pitch: usize,
        window: &mut Vec<u8>,
    ) -> Option<(usize, usize)> {
        window.clear();
        window.resize((area.bottom - area.top + 1) as usize * pitch, 0);
        let mut written = bytes.copy(area, window, 0, pitch);
        for (source, corner) in self
            .grid
            .iter()
            .flat_map(|grid| seams(grid, area, self.range))
        {
            let at = (corner.y - area.top) as usize * pitch + (corner.x - area.left) as usize;
            written = widened(written, bytes.copy(source, window, at, pitch));
        }
        written
    }
}

fn clear_outside(cells: &mut [u8], tile: Extent, grid: Extent) {
    let side = (tile.right - tile.left + 1) as usize;
    let Some(inside) = tile.intersection(grid) else {
        return cells.fill(0);
    };
    for (row, y) in cells.chunks_mut(side).zip(tile.top..) {
        if (inside.top..=inside.bottom).contains(&y) {
            row[..(inside.left - tile.left) as usize].fill(0);
            row[(inside.right - tile.left) as usize + 1..].fill(0);
        } else {
            row.fill(0);
        }
    }
}

/// A rectangle around the cells in which two versions of some rows of a `tile` differ.
#[inline(always)]
fn difference(new: &[u8], old: Option<&[u8]>, tile: Extent) -> Option<Extent> {
    let across = (tile.right - tile.left + 1) as usize / LANES;
    let (new, old) = (
        new.as_chunks::<LANES>().0,
        old.map(|old| old.as_chunks::<LANES>().0),
    );
    let (mut columns, mut rows) = ([0u8; LANES], None);
    for (at, new) in new.iter().enumerate() {
        let old = old.map_or(&[0; LANES], |old| &old[at]);
        if new != old {
            (0..LANES).for_each(|x| columns[x] |= new[x] ^ old[x]);
            rows = Some((rows.map_or(at, |(first, _)| first), at));
        }
    }
    let (first, last) = rows?;
    // A wider tile is folded onto one vector, so its columns count as if in the outermost ones.
    Some(Extent {
        left: tile.left + columns.iter().position(|&bits| bits != 0)? as i64,
        right: tile.right - columns.iter().rev().position(|&bits| bits != 0)? as i64,
        top: tile.top + (first / across) as i64,
        bottom: tile.top + (last / across) as i64,
    })
}
