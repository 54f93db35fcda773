//! A small fixed grid for searches, which run many small patterns and must see each one settle.
//!
//! It is the tile engine's visit without the tiles' top and bottom edges. The grid is cut into
//! strips as wide as a tile, and the strips into *lanes* of four rows, one lane of a window each.
//! Lanes wake and sleep one by one, and a visit covers any six in a row. So a small patch of activity
//! costs fewer visits, and there is nothing to allocate or link. What outgrows the grid moves to a
//! plane.

use std::{array, iter, mem, ops::BitOr};

use fearless_simd::{Simd, prelude::*, u32x8};

use crate::{
    geometry::Cell,
    kernel::{CORE_COLUMNS, HALO, Kernel, SIDE, Window, dispatch},
    pattern::Block,
    rule::Rule,
};

/// A bit for each lane of a strip.
type Lanes = u128;

const STRIPS: usize = u32::BITS as usize;
const LANES: usize = Lanes::BITS as usize;
/// The first and last lane of a window are halo.
const CORE_LANES: u8 = 0b0111_1110;
/// How many windows the kernel is given at once.
const BATCH: usize = 16;
/// The columns that the strips to the west and to the east can see.
const WEST_EDGE: u32 = ((1 << HALO) - 1) << HALO;
const EAST_EDGE: u32 = WEST_EDGE << (SIDE - HALO);
/// Only these may wake, so that every window has neighbours.
const INNER_STRIPS: u32 = u32::MAX >> 2 << 1;
const INNER_LANES: Lanes = Lanes::MAX >> 2 << 1;

/// Row j of lane i is `[j][i]`, as in a window. The last lanes are padding.
type Strip = [[u32; LANES + 8]; 4];

/// Some lanes of some strips.
#[derive(Clone, Debug, Default)]
struct Area {
    /// A bit for each strip that has any.
    strips: u32,
    lanes: [Lanes; STRIPS],
    /// The lanes that any strip has.
    span: Lanes,
}

impl Area {
    #[inline(always)]
    fn add(&mut self, strip: usize, lanes: Lanes) {
        self.strips |= u32::from(lanes != 0) << strip;
        self.lanes[strip] |= lanes;
        self.span |= lanes;
    }
}

/// A few cells that fit in a 3×3 block, and have the lanes around them to themselves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SmallCluster {
    /// The block's top-left cell.
    pub corner: Cell,
    /// Bit 3·row + column is a cell.
    pub shape: u16,
}

/// 768×512 cells, from (0, 0). It starts at an even generation.
pub(crate) struct SoupGrid {
    kernel: Kernel,
    now: Box<[Strip; STRIPS]>,
    /// Where the next generation goes. A sleeping lane has the same bits here as in `now`.
    next: Box<[Strip; STRIPS]>,
    awake: Area,
    /// Every lane that has been visited or loaded.
    used: Area,
    /// The strip and the [window](windows) of each visit in a round.
    visits: Vec<(usize, usize, Lanes)>,
}

impl SoupGrid {
    pub fn new(rule: &Rule) -> Self {
        let empty = || Box::new([[[0; LANES + 8]; 4]; STRIPS]);
        Self {
            kernel: Kernel::new(rule),
            now: empty(),
            next: empty(),
            awake: Area::default(),
            used: Area::default(),
            visits: Vec::new(),
        }
    }

    /// Replaces the cells by 16 rows of 16, leftmost in the lowest bit, in the middle of the grid.
    pub fn load(&mut self, rows: [u16; 16]) {
        for strip in members(self.used.strips.into()) {
            let lanes = self.used.lanes[strip];
            let span = lanes.trailing_zeros() as usize..=lanes.ilog2() as usize;
            for rows in self.now[strip].iter_mut().chain(&mut self.next[strip]) {
                rows[span.clone()].fill(0);
            }
        }
        (self.awake, self.used) = Default::default();
        let (strip, top) = (STRIPS / 2, LANES / 2);
        for (y, row) in rows.into_iter().enumerate() {
            // They are across an edge, where they can grow the most before they wake a third strip.
            self.now[strip - 1][y % 4][top + y / 4] = u32::from(row & 0xff) << (HALO + SIDE - 8);
            self.now[strip][y % 4][top + y / 4] = u32::from(row >> 8) << HALO;
        }
        for strip in [strip - 1, strip] {
            self.awake.add(strip, widened(0b1111 << top));
            self.used.add(strip, widened(0b1111 << top));
        }
    }

    /// Advances by four generations at a time, and returns how many it has done. That is fewer
    /// than were asked for if the grid falls asleep or is outgrown.
    pub fn advance(&mut self, generations: u64) -> u64 {
        dispatch!(self.kernel.level, simd => {
            let (mut done, mut batch) = (0, [[u32x8::splat(simd, 0); 4]; BATCH]);
            while done < generations && !self.is_asleep() && !self.is_outgrown() {
                self.round(simd, HALO, &mut batch);
                done += u64::from(HALO);
            }
            done
        })
    }

    /// Whether everything is known to repeat every four generations.
    pub fn is_asleep(&self) -> bool {
        self.awake.strips == 0
    }

    /// Whether the next step might pass the edge. The present generation is still whole.
    #[inline(always)]
    pub fn is_outgrown(&self) -> bool {
        self.awake.strips & !INNER_STRIPS != 0 || self.awake.span & !INNER_LANES != 0
    }

    /// A digest of what is awake. If it keeps coming back, the grid holds a slower oscillator.
    pub fn activity(&self) -> Lanes {
        self.awake
            .lanes
            .iter()
            .fold(0, |digest: Lanes, lanes| digest.rotate_left(19) ^ lanes)
    }

    #[inline(always)]
    fn round<S: Simd>(&mut self, simd: S, generations: u32, batch: &mut [Window<S>; BATCH]) {
        let (now, next, awake) = (&*self.now, &mut *self.next, &mut self.awake);
        self.visits.clear();
        awake.span = 0;
        for strip in members(mem::take(&mut awake.strips).into()) {
            let due = mem::take(&mut awake.lanes[strip]);
            self.used.add(strip, due);
            for (first, first_bit) in windows(due) {
                self.visits.push((strip, first, first_bit));
            }
        }
        let is_core = u32x8::from_fn(simd, |lane| u32::from(CORE_LANES >> lane & 1)).simd_ne(0);
        for visits in self.visits.chunks(BATCH) {
            let batch = &mut batch[..visits.len()];
            for (&(strip, first, _), window) in visits.iter().zip(&mut *batch) {
                let [left, middle, right] = [&now[strip - 1], &now[strip], &now[strip + 1]];
                for (at, rows) in window.iter_mut().enumerate() {
                    *rows = load_lanes(simd, &left[at], first) >> SIDE
                        | load_lanes(simd, &middle[at], first)
                        | load_lanes(simd, &right[at], first) << SIDE;
                }
            }
            self.kernel.advance(simd, batch, generations, false);
            for (&(strip, first, first_bit), window) in visits.iter().zip(&*batch) {
                let mut difference = u32x8::splat(simd, 0);
                for (at, &rows) in window.iter().enumerate() {
                    difference |= rows ^ load_lanes(simd, &now[strip][at], first);
                    let stored = &mut next[strip][at];
                    let rows = is_core.select(rows & CORE_COLUMNS, load_lanes(simd, stored, first));
                    rows.store_slice(&mut stored[first..first + 8]);
                }
                for (neighbour, columns) in [
                    (strip - 1, WEST_EDGE),
                    (strip, CORE_COLUMNS),
                    (strip + 1, EAST_EDGE),
                ] {
                    let changed =
                        !(difference & columns).simd_eq(0).to_bitmask() as u8 & CORE_LANES;
                    awake.add(neighbour, widened(changed.into()) * first_bit);
                }
            }
        }
        mem::swap(&mut self.now, &mut self.next);
    }

    /// Adds the awake clusters of that many cells.
    pub fn find_small_clusters(&self, population: u32, clusters: &mut Vec<SmallCluster>) {
        dispatch!(self.kernel.level, _ => {
            for strip in members((self.awake.strips & INNER_STRIPS).into()) {
                let awake = self.awake.lanes[strip];
                // A cluster is in one lane or two, and wakes one more at each end.
                let starts = awake & !(awake << 1) & !(awake >> 4) & INNER_LANES;
                for first in members(starts) {
                    let rows: [u32; 8] = array::from_fn(|y| row(&self.now[strip], 4 * (first + 1) + y));
                    if rows.iter().map(|row| row.count_ones()).sum::<u32>() == population {
                        clusters.extend(cluster(rows, cell_at(strip, 4 * (first + 1), 0)));
                    }
                }
            }
        });
    }

    /// Whether more than `allowed` cells have `dx`·x + `dy`·y > `limit`, with `dx` and `dy` 1 or -1.
    pub fn has_more_past(&self, allowed: u32, (dx, dy): (i64, i64), limit: i64) -> bool {
        let mut found = 0;
        for strip in members(self.used.strips.into()) {
            // How many columns of row y pass the limit; they are at the strip's far side.
            let far = cell_at(strip, 0, if dx > 0 { SIDE - 1 } else { 0 }).x;
            let passing =
                |y: usize| (dx * far + dy * y as i64 - limit).clamp(0, SIDE.into()) as u32;
            let mut lanes = self.used.lanes[strip];
            while lanes != 0 {
                let lane = if dy > 0 {
                    lanes.ilog2()
                } else {
                    lanes.trailing_zeros()
                } as usize;
                lanes ^= 1 << lane;
                if passing(4 * lane) + passing(4 * lane + 3) == 0 {
                    break;
                } else if self.now[strip].iter().all(|rows| rows[lane] == 0) {
                    continue;
                }
                for y in 4 * lane..4 * lane + 4 {
                    let columns =
                        ((1 << passing(y)) - 1) << if dx > 0 { SIDE - passing(y) } else { 0 };
                    found += (row(&self.now[strip], y) & columns).count_ones();
                }
                if found > allowed {
                    return true;
                }
            }
        }
        false
    }

    /// Removes a cluster that was found since the last step.
    pub fn erase(&mut self, SmallCluster { corner, shape }: SmallCluster) {
        let (strip, left) = (corner.x as usize / SIDE as usize, corner.x as u32 % SIDE);
        let mut lanes = 0;
        for (y, shift) in (corner.y as usize..).zip([0, 3, 6]) {
            self.now[strip][y % 4][y / 4] ^= u32::from(shape >> shift & 7) << (HALO + left);
            lanes |= 1 << (y / 4).min(LANES - 1);
        }
        for strip in strip - 1..=strip + 1 {
            self.awake.add(strip, widened(lanes));
        }
    }

    /// Every block that holds live cells, some of them in parts.
    pub fn blocks(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        for strip in members(self.used.strips.into()) {
            for (lane, column) in
                members(self.used.lanes[strip]).flat_map(|lane| [0, 8, 16].map(|x| (lane, x)))
            {
                let rows =
                    array::from_fn(|y| (row(&self.now[strip], 4 * lane + y) >> column) as u8);
                let Cell { x, y } = cell_at(strip, 4 * lane, column);
                let bits = u64::from(u32::from_le_bytes(rows)) << (8 * (y % 8));
                blocks.extend((bits != 0).then_some(Block {
                    x: x / 8,
                    y: y / 8,
                    bits,
                }));
            }
        }
        blocks
    }

    /// Lists in reading order the `cells` of a sleeping grid, and the `envelope` of those and the
    /// next generation's. The grid is then good only to be loaded again.
    pub fn list(&mut self, cells: &mut Vec<Cell>, envelope: &mut Vec<Cell>) {
        // The strips in which each lane has any cells.
        let (mut strips, mut lanes): (_, Lanes) = ([0u32; LANES + 8], 0);
        self.awake = self.used.clone();
        dispatch!(self.kernel.level, simd => {
            self.round(simd, 1, &mut [[u32x8::splat(simd, 0); 4]; BATCH]);
            for strip in members(self.used.strips.into()) {
                for (first, _) in windows(self.used.lanes[strip]) {
                    let mut any = u32x8::splat(simd, 0);
                    for rows in self.now[strip].iter().chain(&self.next[strip]) {
                        any |= load_lanes(simd, rows, first);
                    }
                    let marked = any.simd_ne(0).select(u32x8::splat(simd, 1 << strip), any);
                    let strips = &mut strips[first..first + 8];
                    (marked | u32x8::from_slice(simd, strips)).store_slice(strips);
                    lanes |= Lanes::from(any.simd_ne(0).to_bitmask()) << first;
                }
            }
        });
        for y in members(lanes).flat_map(|lane| 4 * lane..4 * lane + 4) {
            for strip in members(strips[y / 4].into()) {
                let earlier = row(&self.next[strip], y);
                for x in members((earlier | row(&self.now[strip], y)).into()) {
                    let cell = cell_at(strip, y, x as u32);
                    envelope.push(cell);
                    cells.extend((earlier >> x & 1 == 1).then_some(cell));
                }
            }
        }
    }
}

/// The positions of the set bits, lowest first.
#[inline(always)]
fn members(mut bits: u128) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(position)
    })
}

/// The fewest windows whose cores cover `lanes`, each as the number and the bit of its first lane.
/// Multiplying by the bit is faster than a shift of this width.
#[inline(always)]
fn windows(mut lanes: Lanes) -> impl Iterator<Item = (usize, Lanes)> {
    iter::from_fn(move || {
        let first = (lanes != 0).then(|| (lanes.trailing_zeros() as usize - 1) % LANES)?;
        let bit = (lanes & lanes.wrapping_neg()) >> 1;
        lanes &= !bit.wrapping_mul(CORE_LANES.into());
        Some((first, bit))
    })
}

/// One row of each of eight lanes.
#[inline(always)]
fn load_lanes<S: Simd>(simd: S, rows: &[u32; LANES + 8], first: usize) -> u32x8<S> {
    u32x8::from_slice(simd, &rows[first % LANES..][..8])
}

/// The lanes that can see these.
#[inline(always)]
fn widened(lanes: Lanes) -> Lanes {
    lanes << 1 | lanes | lanes >> 1
}

/// The cells of one row, leftmost in the lowest bit.
#[inline(always)]
fn row(strip: &Strip, y: usize) -> u32 {
    strip[y % 4][y / 4] >> HALO
}

fn cell_at(strip: usize, y: usize, column: u32) -> Cell {
    Cell::new(strip as i64 * i64::from(SIDE) + i64::from(column), y as i64)
}

/// The cells of eight rows from `first`, if they fit in a 3×3 block.
fn cluster(rows: [u32; 8], first: Cell) -> Option<SmallCluster> {
    let columns = rows.into_iter().fold(0, BitOr::bitor);
    let occupied = (0..8).fold(0, |occupied, y| occupied | u32::from(rows[y] != 0) << y);
    let (left, top) = (
        columns.trailing_zeros().min(SIDE - 3),
        occupied.trailing_zeros().min(5),
    );
    (columns >> left < 8 && occupied >> top < 8).then(|| SmallCluster {
        corner: Cell::new(first.x + i64::from(left), first.y + i64::from(top)),
        shape: (0..3)
            .map(|y| ((rows[top as usize + y] >> left) as u16) << (3 * y))
            .sum(),
    })
}
