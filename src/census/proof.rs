//! The [proof of settling](crate::analysis::fate::ash), on a slot of the soup grid.
//!
//! A window is laid round a cell of the envelope, and flooded to find its cluster. The cells under
//! the flood are looked up by their bits, so the commonest shapes are never listed.

use std::sync::Arc;

use fearless_simd::{Simd, prelude::*, u32x8};
use hashbrown::HashMap;

use super::strips::{Lanes, SLOT_STRIPS, SoupStrips, Strip, cell_at, eights, members, occupied};
use crate::{
    analysis::{
        budget::{BYTES_PER_CELL, OrHalt, Runner},
        fate::ash::{Ash, OrbitCache, Part, Proof, ProofFailure},
        orbit::{ListRule, Orbit, REACH, clusters, moved, sorted},
    },
    base::geometry::Cell,
    kernel::{HALO, SIDE, Window, dispatch},
    pattern::ones,
};

/// Where in its window the flood starts. Clusters are found from the top left, so most of one lies
/// below and to the right.
const SEED_COLUMN: u32 = 12;
const SEED_LANE: usize = 2;
/// The columns of a window from which a cluster could reach beyond it.
const RIM_COLUMNS: u32 = !(u32::MAX >> (2 * REACH) << REACH);
/// The most shapes that are remembered: about a megabyte of them.
const MAX_SHAPES: usize = 7 << 10;

/// The words of a window.
type WindowWords = [[u32; 8]; 4];

pub(super) struct Prover {
    /// Each shape's index in `parts`, whose origins count from the corner of the window.
    shapes: HashMap<WindowWords, usize>,
    parts: Vec<Part>,
    /// The generation of the proof, and the envelope. Both are empty between proofs.
    cells: Box<[Strip; SLOT_STRIPS]>,
    envelope: Box<[Strip; SLOT_STRIPS]>,
    /// The lanes of the envelope that hold anything.
    lanes: [Lanes; SLOT_STRIPS],
    /// The clusters that the flood has found, each with its window's corner.
    flooded: Vec<(WindowWords, Cell)>,
    /// The parts of the last proof, each with the cell that its origin counts from.
    found: Vec<(usize, Cell)>,
    window: u64,
}

impl Prover {
    pub fn new() -> Self {
        Self {
            shapes: HashMap::new(),
            parts: Vec::new(),
            cells: Strip::empty(),
            envelope: Strip::empty(),
            lanes: [0; SLOT_STRIPS],
            flooded: Vec::new(),
            found: Vec::new(),
            window: 0,
        }
    }

    /// The orbits that the last proof found.
    pub fn orbits(&self) -> impl Iterator<Item = &Arc<Orbit>> + Clone {
        self.found.iter().map(|&(part, _)| &self.parts[part].orbit)
    }

    /// Tries to prove that the slot has settled, with no period above `longest`. If that fails, the
    /// slot has moved on by `window` generations, which must be even, or by fewer if it is now full.
    pub fn prove(
        &mut self,
        grid: &mut SoupStrips,
        slot: usize,
        (window, longest): (u64, u64),
        time: &mut u64,
        orbits: &mut OrbitCache,
        runner: &Runner,
    ) -> OrHalt<Result<(), ProofFailure>> {
        let mut steps = 0;
        self.overlay(grid, slot, true);
        while steps + 1 < window && (steps % 2 == 0 || !grid.is_full(slot)) {
            grid.step(slot, steps % 2 == 1);
            self.overlay(grid, slot, false);
            steps += 1;
        }
        let proof = self.prove_overlaid(grid, slot, (steps + 1, longest), orbits, runner)?;
        if proof.is_err() {
            grid.step(slot, true);
            grid.wake_all(slot);
            *time += steps + 1;
        }
        Ok(proof)
    }

    /// Adds the slot's present generation to the envelope, and copies it if it is the first.
    fn overlay(&mut self, grid: &SoupStrips, slot: usize, is_first: bool) {
        dispatch!(grid.kernel.level, simd => for (strip, lanes) in grid.used(slot) {
            let (now, strip) = (grid.strip(strip), strip % SLOT_STRIPS);
            for first in eights(lanes) {
                let mut rows = now.load(simd, first);
                if is_first {
                    self.cells[strip].store(first, rows);
                }
                for (rows, earlier) in rows.iter_mut().zip(self.envelope[strip].load(simd, first)) {
                    *rows |= earlier;
                }
                self.envelope[strip].store(first, rows);
                self.lanes[strip] |= occupied(any(rows)) << first;
            }
        });
    }

    fn prove_overlaid(
        &mut self,
        grid: &SoupStrips,
        slot: usize,
        (window, longest): (u64, u64),
        orbits: &mut OrbitCache,
        runner: &Runner,
    ) -> OrHalt<Result<(), ProofFailure>> {
        self.window = window;
        self.flooded.clear();
        let is_all_flooded = dispatch!(grid.kernel.level, simd => self.flood_all(simd));
        let large = if is_all_flooded {
            Vec::new()
        } else {
            self.take_rest()
        };
        for (strip, lanes) in grid.used(slot) {
            for first in eights(lanes) {
                for rows in &mut self.cells[strip % SLOT_STRIPS].0 {
                    rows[first..][..8].fill(0);
                }
            }
        }
        runner.has_room_for(large.iter().map(Vec::len).sum::<usize>() * BYTES_PER_CELL)?;
        if !self.look_up(large, longest, orbits, runner)? {
            return Ok(Err(ProofFailure::Aperiodic));
        } else if self
            .orbits()
            .all(|orbit| !orbit.moves() && orbit.period <= window)
        {
            return Ok(Ok(()));
        }
        Ok(self.ash(&orbits.rule, runner)?.map(drop))
    }

    /// The last proof in full. Its cells count from the corner of the slot.
    pub fn ash(&self, rule: &ListRule, runner: &Runner) -> OrHalt<Proof> {
        let placed = |&(part, corner): &(usize, Cell)| {
            let Part { orbit, origin } = self.parts[part].clone();
            let origin = moved(corner, origin).into();
            Part { orbit, origin }
        };
        let parts = self.found.iter().map(placed).collect();
        Ash::of(parts, self.window, rule, runner)
    }

    /// Finds the part for each flooded shape and `large` cluster, unless one does not recur.
    fn look_up(
        &mut self,
        large: Vec<Vec<Cell>>,
        longest: u64,
        orbits: &mut OrbitCache,
        runner: &Runner,
    ) -> OrHalt<bool> {
        self.found.clear();
        orbits.trim(runner);
        if self.parts.len() > MAX_SHAPES {
            self.shapes.clear();
            self.parts.clear();
        }
        for (shape, corner) in &self.flooded {
            let index = match self.shapes.get(shape) {
                Some(&index) => index,
                // This cluster of the envelope has no cell yet: it is sparks of a later generation.
                None if *shape == WindowWords::default() => continue,
                None => {
                    let rows = (0..32).map(|y| (y as i64, shape[y % 4][y / 4]));
                    let cells = rows
                        .flat_map(|(y, row)| ones(row.into()).map(move |x| Cell::new(x.into(), y)));
                    let Some(part) = orbits.part(Vec::from_iter(cells).into(), longest, runner)?
                    else {
                        return Ok(false);
                    };
                    self.parts.push(part);
                    *self.shapes.entry(*shape).or_insert(self.parts.len() - 1)
                }
            };
            // A remembered shape may have a longer period than this proof allows. Accepting it would
            // make the result depend on which soups came before.
            if self.parts[index].orbit.period > longest {
                return Ok(false);
            }
            self.found.push((index, *corner));
        }
        for cells in large {
            let Some(part) = orbits.part(cells.into(), longest, runner)? else {
                return Ok(false);
            };
            self.found.push((self.parts.len(), Cell::default()));
            self.parts.push(part);
        }
        Ok(true)
    }

    /// Takes clusters out of the envelope until it is empty, or one does not fit in a window.
    #[inline(always)]
    fn flood_all<S: Simd>(&mut self, simd: S) -> bool {
        for strip in 1..SLOT_STRIPS - 1 {
            while self.lanes[strip] != 0 {
                let lane = self.lanes[strip].trailing_zeros() as usize;
                let columns = self.envelope[strip]
                    .0
                    .iter()
                    .fold(0, |all, rows| all | rows[lane]);
                let left = strip as u32 * SIDE + columns.trailing_zeros() - HALO - SEED_COLUMN;
                let (west, offset, first) = ((left / SIDE) as usize, left % SIDE, lane - SEED_LANE);
                let Some(cluster) =
                    flood(simd, cut_out(simd, &self.envelope[west..], offset, first))
                else {
                    return false;
                };
                let mut shape = WindowWords::default();
                let cells = cut_out(simd, &self.cells[west..], offset, first);
                for row in 0..4 {
                    (cells[row] & cluster[row]).store_slice(&mut shape[row]);
                }
                self.flooded
                    .push((shape, Cell::new(left.into(), 4 * first as i64)));

                let bit: Lanes = 1 << first;
                for at in 0..3 {
                    let mut rows = self.envelope[west + at].load(simd, first);
                    for (rows, cluster) in rows.iter_mut().zip(cluster) {
                        *rows &= !(match at {
                            0 => cluster << offset,
                            1 => cluster >> (SIDE - offset),
                            _ => cluster >> SIDE >> (SIDE - offset),
                        } << HALO);
                    }
                    self.envelope[west + at].store(first, rows);
                    self.lanes[west + at] &= !bit.wrapping_mul(occupied(any(rows)) ^ 0xff);
                }
            }
        }
        true
    }

    /// Empties the envelope, and returns the cells of each cluster that was still in it.
    fn take_rest(&mut self) -> Vec<Vec<Cell>> {
        let (mut cells, mut envelope) = (Vec::new(), Vec::new());
        for strip in 0..SLOT_STRIPS {
            for y in members(std::mem::take(&mut self.lanes[strip]))
                .flat_map(|lane| 4 * lane..4 * lane + 4)
            {
                let row = self.envelope[strip].row(y);
                let listed = |row: u32| ones(row.into()).map(|x| cell_at(strip, y, x));
                envelope.extend(listed(row));
                cells.extend(listed(row & self.cells[strip].row(y)));
                self.envelope[strip].0[y % 4][y / 4] = 0;
            }
        }
        clusters(&sorted(cells), envelope, 1)
    }
}

/// The window that starts `offset` columns into the first of these strips, at lane `first`.
#[inline(always)]
fn cut_out<S: Simd>(simd: S, strips: &[Strip], offset: u32, first: usize) -> Window<S> {
    let mut window = strips[0].load(simd, first);
    let (second, third) = (strips[1].load(simd, first), strips[2].load(simd, first));
    for row in 0..4 {
        let rest = second[row] >> HALO | third[row] << (SIDE - HALO);
        window[row] = window[row] >> (HALO + offset) | rest << (SIDE - offset);
    }
    window
}

/// The cells that are joined to the seed by steps within [`REACH`], unless they come near the rim.
#[inline(always)]
fn flood<S: Simd>(simd: S, cells: Window<S>) -> Option<Window<S>> {
    const { assert!(REACH == 2) };
    let seed = u32x8::from_fn(simd, |lane| u32::from(lane == SEED_LANE) << SEED_COLUMN);
    let mut cluster = [
        cells[0] & seed,
        cells[1] & seed,
        cells[2] & seed,
        cells[3] & seed,
    ];
    loop {
        let mut wide = cluster;
        for rows in &mut wide {
            *rows = *rows | *rows << 1 | *rows >> 1 | *rows << 2 | *rows >> 2;
        }
        // The rows wrap round, which only a cluster at the rim can feel.
        let [a, b, c, d] = wide;
        let (top, bottom) = (a | b, c | d);
        let next = [
            cells[0] & (bottom.slide::<7>(bottom) | top | c),
            cells[1] & (d.slide::<7>(d) | top | bottom),
            cells[2] & (a.slide::<1>(a) | top | bottom),
            cells[3] & (top.slide::<1>(top) | b | bottom),
        ];
        let added = [
            next[0] ^ cluster[0],
            next[1] ^ cluster[1],
            next[2] ^ cluster[2],
            next[3] ^ cluster[3],
        ];
        cluster = next;
        if occupied(any(added)) == 0 {
            break;
        }
    }
    let [a, b, c, d] = cluster;
    let at_rim =
        occupied(any(cluster) & RIM_COLUMNS) | occupied(a | b) & 0x01 | occupied(c | d) & 0x80;
    (at_rim == 0).then_some(cluster)
}

#[inline(always)]
fn any<S: Simd>([a, b, c, d]: Window<S>) -> u32x8<S> {
    a | b | c | d
}
