//! A small fixed grid on which several soups run side by side, each in a slot of its own.
//!
//! It is the tile engine's visit without the tiles' top and bottom edges. The grid is cut into strips
//! as wide as a tile, and the strips into *lanes* of four rows, as a window is. Lanes wake and sleep
//! one by one, and a visit covers any six in a row. So a small patch of activity costs fewer visits,
//! and there is nothing to allocate or link.
//!
//! One soup has only a few windows awake, each of which must wait for its own last generation. The
//! windows of all the slots go through one loop, which fills the vectors and has few branches.

use std::{any::Any, array, iter, mem, ops::Range};

use fearless_simd::{Simd, prelude::*, u32x8};

use super::soup::SoupKind;
use crate::{
    base::geometry::Cell,
    kernel::{CORE_COLUMNS, HALO, Kernel, SIDE, Window, dispatch},
    pattern::Block,
};

/// A bit for each lane of a strip, and for each strip of the grid.
pub(super) type Lanes = u128;
type Strips = u128;

pub(super) const LANES: usize = Lanes::BITS as usize;
const STRIPS: usize = Strips::BITS as usize;
/// A slot is 768×512 cells.
pub(super) const SLOT_STRIPS: usize = u32::BITS as usize;
pub(super) const SLOTS: usize = STRIPS / SLOT_STRIPS;
/// The largest side of a soup that leaves it room to grow in a slot.
const MAX_SOUP_SIDE: i64 = 256;

/// The first and last lane of a window are halo.
const CORE_LANES: u8 = 0b0111_1110;
/// The columns that the strips to the west and to the east can see.
const WEST_EDGE: u32 = ((1 << HALO) - 1) << HALO;
const EAST_EDGE: u32 = WEST_EDGE << (SIDE - HALO);

/// Row j of lane i is `[j][i]`, as in a window. The last lanes are padding.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Strip(pub [[u32; LANES + 16]; 4]);

impl Strip {
    /// That many empty strips.
    pub fn empty<const N: usize>() -> Box<[Self; N]> {
        boxed(Self([[0; LANES + 16]; 4]))
    }

    /// The cells of one row, leftmost in the lowest bit.
    #[inline(always)]
    pub fn row(&self, y: usize) -> u32 {
        self.0[y % 4][y / 4] >> HALO
    }

    /// Eight lanes, from `first`.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, first: usize) -> Window<S> {
        let ([a, b, c, d], first) = (&self.0, first % LANES);
        [
            u32x8::from_slice(simd, &a[first..][..8]),
            u32x8::from_slice(simd, &b[first..][..8]),
            u32x8::from_slice(simd, &c[first..][..8]),
            u32x8::from_slice(simd, &d[first..][..8]),
        ]
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, first: usize, window: Window<S>) {
        for (stored, rows) in self.0.iter_mut().zip(window) {
            rows.store_slice(&mut stored[first % LANES..][..8]);
        }
    }
}

/// For a window's first lane: its bit, since multiplying by that is faster than a shift of this width,
/// and the lanes below the window's core.
const FIRST_LANES: [[Lanes; 2]; LANES] = {
    let (mut table, mut first) = ([[0; 2]; LANES], 0);
    while first < LANES {
        table[first] = [1 << first, Lanes::MAX << first << 7];
        first += 1;
    }
    table
};

/// For the lanes of a window that have not changed, those that can see a change.
const WOKEN: [u8; 256] = {
    let (mut table, mut unchanged) = ([0; 256], 0);
    while unchanged < 256 {
        table[unchanged] = widened(unchanged as Lanes ^ 0xff) as u8;
        unchanged += 1;
    }
    table
};

/// Room for every window of a round.
const MAX_VISITS: usize = (STRIPS * LANES.div_ceil(6)).next_power_of_two();

/// A window that is due.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// The strip to the west of its own.
    west: u8,
    first: u8,
}

/// Each slot starts at an even generation.
pub(super) struct SoupStrips {
    pub kernel: Kernel,
    /// The last two are padding, here and in `due`.
    strips: Box<[Strip; STRIPS + 2]>,
    /// The lanes that can see a cell which differs from four generations ago.
    due: [Lanes; STRIPS + 2],
    /// It holds every strip that has any.
    active: Strips,
    /// Every lane that has been due, and their strips. No other holds a cell in any generation.
    used: [Lanes; STRIPS],
    used_strips: Strips,
    /// The strips and the windows of a round.
    awake: [u8; STRIPS],
    visits: Box<[Visit; MAX_VISITS]>,
    /// A `Vec` of their windows, whose type depends on the CPU.
    windows: Box<dyn Any>,
}

impl SoupStrips {
    /// The most generations between two checks that no slot [is outgrown](Self::is_outgrown).
    pub const LONGEST_ADVANCE: u64 = SIDE as u64;

    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            strips: Strip::empty(),
            due: [0; STRIPS + 2],
            active: 0,
            used: [0; STRIPS],
            used_strips: 0,
            awake: [0; STRIPS],
            visits: boxed(Visit::default()),
            windows: Box::new(()),
        }
    }

    pub fn has_room_for(kind: SoupKind) -> bool {
        let extent = kind.extent();
        (extent.right - extent.left).max(extent.bottom - extent.top) < MAX_SOUP_SIDE
    }

    /// Puts a soup in the middle of an empty slot. That is on an edge between two strips, where it
    /// can grow the most before it wakes a third.
    pub fn load(&mut self, slot: usize, kind: SoupKind, seed: &str) {
        let middle = cell_at(slot * SLOT_STRIPS + SLOT_STRIPS / 2, 4 * LANES / 2, 0);
        let (extent, (dx, dy)) = (kind.extent(), kind.shift_to_centre());
        let (dx, dy) = (dx + middle.x, dy + middle.y);
        kind.visit_cells(seed, |x, y| {
            self.make_alive((x + dx) as u32, (y + dy) as usize)
        });
        let corner = Cell::new(extent.left + dx, extent.top + dy);
        self.wake(corner, Cell::new(extent.right + dx, extent.bottom + dy));
    }

    #[inline(always)]
    fn make_alive(&mut self, x: u32, y: usize) {
        self.strips[(x / SIDE) as usize % STRIPS].0[y % 4][y / 4 % LANES] |= 1 << (HALO + x % SIDE);
    }

    /// Kills the cells of a 3×3 block that lies in one strip.
    pub fn erase(&mut self, corner: Cell) {
        let (strip, left) = (corner.x as usize / SIDE as usize, corner.x as u32 % SIDE);
        for y in corner.y as usize..corner.y as usize + 3 {
            self.strips[strip].0[y % 4][y / 4] &= !(0b111 << (HALO + left));
        }
        self.wake(corner, Cell::new(corner.x + 2, corner.y + 2));
    }

    /// Notes a change in the rectangle between two corners.
    fn wake(&mut self, first: Cell, last: Cell) {
        let lanes = widened((2 << (last.y / 4)) - (1 << (first.y / 4)));
        let strip = |x: i64| x as usize / SIDE as usize;
        for strip in strip(first.x - i64::from(HALO))..=strip(last.x + i64::from(HALO)) {
            self.due[strip] |= lanes;
            self.used[strip] |= lanes;
            self.active |= 1 << strip;
            self.used_strips |= 1 << strip;
        }
    }

    pub fn clear(&mut self, slot: usize) {
        for strip in strips_of(self.used_strips | self.active, slot) {
            for first in eights(mem::take(&mut self.used[strip])) {
                for rows in &mut self.strips[strip].0 {
                    rows[first % LANES..][..8].fill(0);
                }
            }
            self.due[strip] = 0;
        }
        self.active &= !slot_strips(slot);
        self.used_strips &= !slot_strips(slot);
    }

    /// Advances every slot by a multiple of four generations.
    pub fn advance(&mut self, generations: u64) {
        debug_assert!(generations <= Self::LONGEST_ADVANCE);
        self.run(Strips::MAX, generations / u64::from(HALO), HALO, false);
    }

    /// Advances one slot from an even or an `odd` generation to the next, sleeping lanes and all.
    /// After an even number of these, [`wake_all`](Self::wake_all) lets it advance again.
    pub fn step(&mut self, slot: usize, odd: bool) {
        self.wake_all(slot);
        self.run(slot_strips(slot), 1, 1, odd);
    }

    pub fn wake_all(&mut self, slot: usize) {
        for strip in strips_of(self.used_strips, slot) {
            self.due[strip] |= self.used[strip];
            self.active |= 1 << strip;
        }
    }

    fn run(&mut self, among: Strips, rounds: u64, generations: u32, odd: bool) {
        dispatch!(avx512: self.kernel.level, simd, _ => self.run_with(simd, among, rounds, generations, odd));
    }

    #[inline(always)]
    fn run_with<S: Simd>(
        &mut self,
        simd: S,
        among: Strips,
        rounds: u64,
        generations: u32,
        odd: bool,
    ) {
        let kept = mem::replace(&mut self.windows, Box::new(())).downcast();
        let mut windows: Box<Vec<Window<S>>> = kept.unwrap_or_default();
        for _ in 0..rounds {
            let count = self.plan(among);
            if windows.len() < count {
                windows.resize(count, [u32x8::splat(simd, 0); 4]);
            }
            let (visits, windows) = (&self.visits[..count], &mut windows[..count]);
            gather(simd, &self.strips, visits, windows);
            self.kernel.advance(simd, windows, generations, odd);
            scatter(simd, &mut self.strips, &mut self.due, visits, windows);
        }
        self.windows = windows;
    }

    /// Covers the lanes that are due with the fewest visits, and returns how many those are.
    #[inline(always)]
    fn plan(&mut self, among: Strips) -> usize {
        let (mut count, mut visited, candidates) = (0, 0, self.active & among);
        for half in [0, 64] {
            let (mut rest, mut found) = ((candidates >> half) as u64, 0);
            while rest != 0 {
                let strip = half + rest.trailing_zeros() as usize;
                let lanes = self.due[strip];
                self.awake[count % STRIPS] = strip as u8;
                count += usize::from(lanes != 0);
                found |= u64::from(lanes != 0) << (strip % 64);
                rest &= rest - 1;
            }
            visited |= Strips::from(found) << half;
        }
        self.used_strips |= visited;
        self.active = self.active & !among | widened(visited);

        let (visits, awake) = (&mut *self.visits, &self.awake[..count]);
        let mut count = 0;
        for &strip in awake {
            let (west, strip) = (strip.wrapping_sub(1), usize::from(strip) % STRIPS);
            let mut lanes = mem::take(&mut self.due[strip]);
            self.used[strip] |= lanes;
            while lanes != 0 {
                // Few strips need more than three visits, and noting a spare one is cheaper than a branch.
                for _ in 0..3 {
                    let first = (lanes.trailing_zeros() as usize).wrapping_sub(1) % LANES;
                    visits[count % MAX_VISITS] = Visit {
                        west,
                        first: first as u8,
                    };
                    count += usize::from(lanes != 0);
                    lanes &= FIRST_LANES[first][1];
                }
            }
        }
        count
    }

    /// Whether everything in the slot is known to repeat every four generations.
    pub fn is_asleep(&self, slot: usize) -> bool {
        self.awake(slot).all(|(_, lanes)| lanes == 0)
    }

    /// Whether the longest advance might come too near the slot's edge.
    pub fn is_outgrown(&self, slot: usize) -> bool {
        // An advance spreads by at most one strip or six lanes, and a proof needs a few more.
        self.is_within(slot, 4, 11)
    }

    /// Whether one more step might.
    pub fn is_full(&self, slot: usize) -> bool {
        self.is_within(slot, 3, 4)
    }

    /// Whether anything has been used within so many strips or lanes of the slot's edge.
    fn is_within(&self, slot: usize, strips: u32, lanes: u32) -> bool {
        let span = self.used(slot).fold(0, |span, (_, lanes)| span | lanes);
        let across = (self.used_strips >> (slot * SLOT_STRIPS)) as u32;
        across.leading_zeros().min(across.trailing_zeros()) < strips
            || span.leading_zeros().min(span.trailing_zeros()) < lanes
    }

    pub fn strip(&self, strip: usize) -> &Strip {
        &self.strips[strip]
    }

    /// The slot's strips that may hold cells, each with the lanes that may.
    pub fn used(&self, slot: usize) -> impl Iterator<Item = (usize, Lanes)> {
        strips_of(self.used_strips, slot).map(|strip| (strip, self.used[strip]))
    }

    /// The slot's strips that may be awake, each with the lanes that are.
    pub fn awake(&self, slot: usize) -> impl Iterator<Item = (usize, Lanes)> {
        strips_of(self.active, slot).map(|strip| (strip, self.due[strip]))
    }

    pub fn population(&self, slot: usize) -> u64 {
        let mut population = 0;
        dispatch!(avx512: self.kernel.level, _, _ => for (strip, lanes) in self.used(slot) {
            for first in eights(lanes) {
                for rows in &self.strips[strip].0 {
                    let pairs: [u64; 4] = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&rows[first..][..8]));
                    population += pairs.iter().map(|pair| u64::from(pair.count_ones())).sum::<u64>();
                }
            }
        });
        population
    }

    /// Every block of the slot that holds live cells, some of them in parts, counted from its corner.
    pub fn blocks(&self, slot: usize) -> Vec<Block> {
        let mut blocks = Vec::new();
        for (strip, lanes) in self.used(slot) {
            for (lane, column) in members(lanes).flat_map(|lane| [0, 8, 16].map(|x| (lane, x))) {
                let rows =
                    array::from_fn(|y| (self.strips[strip].row(4 * lane + y) >> column) as u8);
                let Cell { x, y } = cell_at(strip % SLOT_STRIPS, 4 * lane, column);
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
}

#[inline(always)]
fn gather<S: Simd>(
    simd: S,
    strips: &[Strip; STRIPS + 2],
    visits: &[Visit],
    windows: &mut [Window<S>],
) {
    for (visit, window) in visits.iter().zip(windows) {
        let (west, first) = (usize::from(visit.west), usize::from(visit.first));
        let strips = &strips[west % STRIPS..][..3];
        let (west, east) = (strips[0].load(simd, first), strips[2].load(simd, first));
        for (row, middle) in strips[1].load(simd, first).into_iter().enumerate() {
            window[row] = west[row] >> SIDE | middle | east[row] << SIDE;
        }
    }
}

/// Stores the windows' cores, and notes which lanes can see a change.
#[inline(always)]
fn scatter<S: Simd>(
    simd: S,
    strips: &mut [Strip; STRIPS + 2],
    due: &mut [Lanes; STRIPS + 2],
    visits: &[Visit],
    windows: &[Window<S>],
) {
    let core = u32x8::from_fn(simd, |lane| {
        u32::from(CORE_LANES >> lane & 1) * CORE_COLUMNS
    });
    // The even visits are stored first, and then the odd ones. Consecutive windows overlap, and the
    // processor stalls on a load that partly overlaps the last store.
    for start in 0..2 {
        for at in (start..visits.len()).step_by(2) {
            let (visit, window) = (visits[at], &windows[at]);
            let (west, first) = (usize::from(visit.west), usize::from(visit.first));
            let strip = &mut strips[west % STRIPS + 1];
            let (mut stored, mut difference) = (strip.load(simd, first), u32x8::splat(simd, 0));
            for (stored, &rows) in stored.iter_mut().zip(window) {
                let flipped = (rows ^ *stored) & core;
                *stored ^= flipped;
                difference |= flipped;
            }
            strip.store(first, stored);
            let [bit, _] = FIRST_LANES[first % LANES];
            let seen = [difference & WEST_EDGE, difference, difference & EAST_EDGE];
            for (due, seen) in due[west % STRIPS..][..3].iter_mut().zip(seen) {
                let woken = WOKEN[usize::from(seen.simd_eq(0).to_bitmask() as u8)];
                *due |= bit.wrapping_mul(woken.into());
            }
        }
    }
}

/// An array that is never on the stack.
fn boxed<T: Copy, const N: usize>(value: T) -> Box<[T; N]> {
    let values = vec![value; N].into_boxed_slice();
    values
        .try_into()
        .unwrap_or_else(|_| unreachable!("there are N"))
}

fn slot_strips(slot: usize) -> Strips {
    Strips::from(u32::MAX) << (slot * SLOT_STRIPS)
}

#[inline(always)]
fn strips_of(strips: Strips, slot: usize) -> impl Iterator<Item = usize> {
    let first = slot * SLOT_STRIPS;
    let strips = crate::pattern::ones(u64::from((strips >> first) as u32));
    strips.map(move |strip| (first + strip as usize) % STRIPS)
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub(super) fn members(mut bits: u128) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(position)
    })
}

/// The first lane of each aligned eight, from the first of these lanes to the last.
#[inline(always)]
pub(super) fn eights(lanes: Lanes) -> iter::StepBy<Range<usize>> {
    (lanes.trailing_zeros() as usize & !7..LANES - lanes.leading_zeros() as usize).step_by(8)
}

/// A bit for each of the eight lanes that holds anything.
#[inline(always)]
pub(super) fn occupied<S: Simd>(rows: u32x8<S>) -> Lanes {
    (!rows.simd_eq(0).to_bitmask() as u8).into()
}

/// The lanes or strips that can see these.
#[inline(always)]
const fn widened(bits: u128) -> u128 {
    bits << 1 | bits | bits >> 1
}

pub(super) fn cell_at(strip: usize, y: usize, column: u32) -> Cell {
    Cell::new(strip as i64 * i64::from(SIDE) + i64::from(column), y as i64)
}
