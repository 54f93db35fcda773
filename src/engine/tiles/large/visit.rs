//! One generation of one tile.

use std::ops::Range;

use bytemuck::fill_zeroes;

use super::{
    plane::{Part, Place, Plane, Tile},
    seams::seams,
    word::Word,
};
use crate::{
    base::{
        geometry::{Cell, Extent},
        interrupt::Interrupt,
    },
    kernel::{LANES, Level, Parity, dispatch},
    rule::Grid,
};

/// How a rule's cells are kept and stepped.
pub(super) trait Method: Send + Sync + 'static {
    type Word: Word;
    /// Some rows of a tile, with the cells in range of them.
    type Window: Default + Send + Sync;

    /// A tile's side, which is a power of two and a whole number of words.
    fn side(&self) -> usize;

    fn window_bytes(&self) -> usize;

    /// About the nanoseconds that a visit takes for each row.
    fn row_work(&self) -> u64;

    /// Whether even and odd generations follow different rules.
    fn alternates(&self) -> bool;

    /// Makes an empty window of that many rows.
    fn clear(&self, window: &mut Self::Window, rows: usize);

    fn copy(&self, part: Part<Self::Word>, window: &mut Self::Window);

    /// If that is slow, it leaves `next` unfinished once the interrupt is urgent.
    fn step(
        &self,
        window: &mut Self::Window,
        next: &mut [Self::Word],
        odd: Parity,
        interrupt: &Interrupt,
    );
}

/// A rule, prepared for tiles.
pub(super) struct Stepper<M> {
    pub method: M,
    pub level: Level,
    pub range: i64,
    pub grid: Option<Grid>,
    /// Whether the cell (0, 0) is an odd triangle.
    pub origin_points_up: bool,
}

/// The rows of a tile in which a cell may change, counted from its first.
pub(super) struct Awake {
    pub place: Place,
    pub rows: Range<usize>,
}

/// A tile that differs from its last generation.
pub(super) struct Change<W> {
    pub place: Place,
    /// `None` if it is now empty.
    pub tile: Option<Tile<W>>,
    pub extent: Extent,
}

/// One thread's buffers, and what it has found.
#[repr(align(128))]
pub(super) struct Worker<M: Method> {
    window: M::Window,
    /// Tiles that have been replaced, whose memory is used again.
    pub spare: Vec<Tile<M::Word>>,
    pub changes: Vec<Change<M::Word>>,
}

impl<M: Method> Worker<M> {
    pub fn new() -> Self {
        Self {
            window: M::Window::default(),
            spare: Vec::new(),
            changes: Vec::new(),
        }
    }

    #[inline(always)]
    fn empty_words(&mut self, plane: &Plane<M::Word>) -> Box<[M::Word]> {
        let Some(mut tile) = self.spare.pop() else {
            return plane.empty_words();
        };
        fill_zeroes(&mut tile.words[plane.words_of(&plane.rows_of(tile.occupied))]);
        tile.words
    }
}

impl<M: Method> Stepper<M> {
    /// Steps some tiles, and adds those that change to the worker's list.
    pub fn visit(
        &self,
        plane: &Plane<M::Word>,
        awake: &[Awake],
        odd: bool,
        interrupt: &Interrupt,
        worker: &mut Worker<M>,
    ) {
        dispatch!(avx512: self.level, _, _ => {
            for awake in awake {
                let area = plane.area_of(awake.place, &awake.rows);
                self.gather(plane, area.grown(self.range), &mut worker.window);
                let mut words = worker.empty_words(plane);
                let next = &mut words[plane.words_of(&awake.rows)];
                // A tile's first column is even.
                let first_cell = self.origin_points_up ^ (area.top & 1 == 1);
                let odd = Parity { generation: odd, first_cell };
                self.method.step(&mut worker.window, next, odd, interrupt);
                let grid = self.grid.map(|grid| grid.extent());
                if let Some(grid) = grid.filter(|grid| !grid.covers(&area)) {
                    clear_outside(next, area, grid);
                }
                self.compare(plane, awake, words, worker);
            }
        });
    }

    #[inline(always)]
    fn gather(&self, plane: &Plane<M::Word>, area: Extent, window: &mut M::Window) {
        self.method
            .clear(window, (area.bottom - area.top + 1) as usize);
        let across = match self.grid {
            Some(grid) if !grid.extent().covers(&area) => seams(&grid, area, self.range),
            _ => Vec::new(),
        };
        let itself = (area, Cell::new(area.left, area.top));
        for (source, corner) in [itself].into_iter().chain(across) {
            let at = [corner.x - area.left, corner.y - area.top].map(|at| at as usize);
            plane.for_parts(
                source,
                at,
                #[inline(always)]
                |part| self.method.copy(part, window),
            );
        }
    }

    /// Takes `words` that are empty but for the rows that were stepped. If those have changed, it
    /// adds the other rows to make a new tile.
    #[inline(always)]
    fn compare(
        &self,
        plane: &Plane<M::Word>,
        &Awake { place, ref rows }: &Awake,
        mut words: Box<[M::Word]>,
        worker: &mut Worker<M>,
    ) {
        let (old, stepped, area) = (
            plane.get(place),
            plane.words_of(rows),
            plane.area_of(place, rows),
        );
        let before = old.map(|old| &old.words[stepped.clone()]);
        let mut changed = difference(&words[stepped], before, area);
        if self.method.alternates() {
            // A cell that is still under one of two alternating rules must yet face the other.
            let still = old.map(|old| old.occupied);
            changed = changed.into_iter().chain(still).reduce(Extent::union);
        }
        let Some(extent) = changed else {
            let occupied = area;
            return worker.spare.push(Tile { words, occupied });
        };
        let mut rows = rows.clone();
        if let Some(old) = old {
            let all = around(&rows, &plane.rows_of(old.occupied));
            for asleep in [all.start..rows.start, rows.end..all.end] {
                words[plane.words_of(&asleep)].copy_from_slice(&old.words[plane.words_of(&asleep)]);
            }
            rows = all;
        }
        let occupied = difference(
            &words[plane.words_of(&rows)],
            None,
            plane.area_of(place, &rows),
        );
        worker.changes.push(Change {
            place,
            tile: occupied.map(|occupied| Tile { words, occupied }),
            extent,
        });
    }
}

/// The range around two others.
pub(super) fn around(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// Empties the cells that are not on the `grid`, in the rows of a tile that fill `area`.
fn clear_outside<W: Word>(words: &mut [W], area: Extent, grid: Extent) {
    let Some(inside) = area.intersection(grid) else {
        return fill_zeroes(words);
    };
    let across = (area.right - area.left + 1) as usize / LANES;
    for (row, y) in words.chunks_mut(across).zip(area.top..) {
        if !(inside.top..=inside.bottom).contains(&y) {
            fill_zeroes(row);
        } else if (inside.left, inside.right) != (area.left, area.right) {
            for (word, left) in row.iter_mut().zip((area.left..).step_by(LANES)) {
                let within = |x: i64| (x - left).clamp(0, LANES as i64) as usize;
                word.crop(within(inside.left)..within(inside.right + 1));
            }
        }
    }
}

/// A rectangle around the cells in which two versions differ, of the rows of a tile that fill `area`.
#[inline(always)]
fn difference<W: Word>(new: &[W], old: Option<&[W]>, area: Extent) -> Option<Extent> {
    let (across, empty) = ((area.right - area.left + 1) as usize / LANES, W::zeroed());
    let old = |at: usize| old.map_or(&empty, |old| &old[at]);
    let (mut first, mut end) = (0, new.len());
    while first < end && new[first] == *old(first) {
        first += 1;
    }
    while first < end && new[end - 1] == *old(end - 1) {
        end -= 1;
    }
    // A wider tile is folded onto one word, so its columns count as if in the outermost ones.
    let mut changes = empty;
    for (new, at) in new[first..end].iter().zip(first..) {
        changes.mark_changes(new, old(at));
    }
    let columns = changes.occupied();
    (first < end).then(|| Extent {
        left: area.left + i64::from(columns.trailing_zeros()),
        right: area.right - i64::from(columns.leading_zeros()),
        top: area.top + (first >> across.ilog2()) as i64,
        bottom: area.top + ((end - 1) >> across.ilog2()) as i64,
    })
}
