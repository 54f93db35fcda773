//! Taking out the gliders that nothing can ever catch, so that a soup can fall asleep.
//!
//! Heading away is not enough, but Conway's speed limit is. Measure progress along a diagonal by
//! u = x + y, and let every live cell have u ≤ 0. If a birth needs three neighbours, then a cell with
//! u = 2 can live two generations later only if the three behind it lived in between. The births
//! of the outer two take five live cells, which give the middle one four or five neighbours. If that
//! kills it, u gains at most 1 in two generations, and so does a glider. One that is clear of
//! everything else in u therefore stays clear, whatever the rest does.

use std::{array, cmp::Reverse, ops::BitOr, sync::Arc};

use super::strips::{SoupStrips, cell_at, members};
use crate::{
    analysis::{
        budget::{OrHalt, Runner},
        objects::split::Splitter,
        orbit::{ListRule, Orbit, REACH, Shift},
    },
    base::geometry::Cell,
    kernel::{SIDE, dispatch},
};

const GLIDER_CELLS: u32 = 5;
const GLIDER_PERIOD: u64 = 4;
/// Two 3×3 blocks this far apart stay out of reach for a period, even if both grow at light speed.
const SAFE_SPACING: u64 = 3 + REACH as u64 + 2 * (GLIDER_PERIOD - 1);

/// A few cells that fit in a 3×3 block, and have the lanes around them to themselves.
#[derive(Clone, Copy, Debug)]
struct SmallCluster {
    /// The block's top-left cell.
    corner: Cell,
    /// Bit 3·row + column is a cell.
    shape: u16,
}

#[derive(Debug)]
struct Glider {
    objects: Vec<Arc<str>>,
    heading: Shift,
    /// From the corner of its 3×3 block, the most u that other cells may have.
    clearance: i64,
}

#[derive(Debug, Default)]
pub(super) struct Escapes {
    /// By the shape of a [`SmallCluster`]. It is empty under a rule that has no glider, or no speed limit.
    gliders: Vec<Option<Glider>>,
    /// Buffers for the clusters, and for the gliders among them by heading and limit.
    clusters: Vec<SmallCluster>,
    found: Vec<(Shift, Reverse<i64>, SmallCluster)>,
}

impl Escapes {
    pub fn new(splitter: &Splitter) -> Self {
        let rule = &splitter.rule;
        let obeys =
            |[births, survivals]: [u16; 2]| births & 0b111 == 0 && survivals & 0b11_0000 == 0;
        if rule.background_period() != 1 || !rule.transition(0).counts().is_some_and(obeys) {
            return Self::default();
        }
        let glider = |shape| Glider::of(shape, rule, splitter).ok().flatten();
        let gliders: Vec<_> = (0..1 << 9).map(glider).collect();
        Self {
            gliders: if gliders.iter().any(Option::is_some) {
                gliders
            } else {
                Vec::new()
            },
            ..Self::default()
        }
    }

    /// Whether the rule lets gliders be taken out.
    pub fn is_possible(&self) -> bool {
        !self.gliders.is_empty()
    }

    /// Removes the gliders that have escaped, and adds their apgcodes to `escaped`.
    pub fn remove(&mut self, grid: &mut SoupStrips, slot: usize, escaped: &mut Vec<Arc<str>>) {
        if self.is_possible() {
            find_small_clusters(grid, slot, &mut self.clusters);
        }
        if self.clusters.is_empty() {
            return;
        }
        let glider = |cluster: &SmallCluster| self.gliders[usize::from(cluster.shape)].as_ref();
        self.found.clear();
        self.found
            .extend(self.clusters.drain(..).filter_map(|cluster| {
                let &Glider {
                    heading, clearance, ..
                } = glider(&cluster)?;
                Some((
                    heading,
                    Reverse(progress(cluster.corner, heading) + clearance),
                    cluster,
                ))
            }));
        self.found
            .sort_unstable_by_key(|&(heading, limit, _)| (heading, limit));
        // Of gliders that fly side by side none is ahead of the others, so they are taken off together.
        for same_heading in self.found.chunk_by(|a, b| a.0 == b.0) {
            let mut first = 0;
            for (last, &(heading, Reverse(limit), cluster)) in same_heading.iter().enumerate() {
                let is_near = |(.., other): &(_, _, SmallCluster)| {
                    let (a, b) = (cluster.corner, other.corner);
                    a.x.abs_diff(b.x).max(a.y.abs_diff(b.y)) < SAFE_SPACING
                };
                if same_heading[first..last].iter().any(is_near) {
                    break;
                }
                let leaders = &same_heading[first..=last];
                if !has_more_past(
                    grid,
                    slot,
                    leaders.len() as u32 * GLIDER_CELLS,
                    heading,
                    limit,
                ) {
                    for (.., cluster) in leaders {
                        grid.erase(cluster.corner);
                        escaped.extend(
                            glider(cluster)
                                .iter()
                                .flat_map(|found| found.objects.iter().cloned()),
                        );
                    }
                    first = last + 1;
                }
            }
        }
    }
}

impl Glider {
    fn of(shape: u16, rule: &ListRule, splitter: &Splitter) -> OrHalt<Option<Self>> {
        if shape.count_ones() != GLIDER_CELLS {
            return Ok(None);
        }
        let runner = Runner::default();
        let cells = (0..9)
            .filter(|at| shape >> at & 1 == 1)
            .map(|at| Cell::new(at % 3, at / 3));
        let orbit = Orbit::find(&Vec::from_iter(cells).into(), GLIDER_PERIOD, rule, &runner)?;
        let is_glider = |orbit: &Orbit| {
            orbit.period == GLIDER_PERIOD && (orbit.shift.0 * orbit.shift.1).abs() == 1
        };
        let Some(orbit) = orbit.filter(is_glider) else {
            return Ok(None);
        };
        // How far each of its cells lags behind a line that advances at the speed limit.
        let lags = orbit.phases(rule).flat_map(|(time, cells)| {
            let front = time.div_ceil(2) as i64;
            cells
                .into_iter()
                .map(move |cell| progress(cell, orbit.shift) - front)
        });
        Ok(Some(Self {
            clearance: lags.min().unwrap_or(0) - (2 * REACH + 1),
            heading: orbit.shift,
            objects: splitter.objects(&orbit, &runner)?.to_vec(),
        }))
    }
}

fn progress(cell: Cell, (dx, dy): Shift) -> i64 {
    dx * cell.x + dy * cell.y
}

/// Adds the awake clusters that have as many cells as a glider.
fn find_small_clusters(grid: &SoupStrips, slot: usize, clusters: &mut Vec<SmallCluster>) {
    dispatch!(grid.kernel.level, _ => for (strip, awake) in grid.awake(slot) {
        // A glider changes one lane or two, and wakes one more at each end.
        for first in members(awake & !(awake << 1) & !(awake >> 4)) {
            let top = 4 * (first + 1);
            let rows: [u32; 8] = array::from_fn(|y| grid.strip(strip).row(top + y));
            if rows.iter().map(|row| row.count_ones()).sum::<u32>() == GLIDER_CELLS {
                clusters.extend(small_cluster(rows, cell_at(strip, top, 0)));
            }
        }
    });
}

/// The cells of eight rows from `first`, if they fit in a 3×3 block.
fn small_cluster(rows: [u32; 8], first: Cell) -> Option<SmallCluster> {
    let columns = rows.into_iter().fold(0, BitOr::bitor);
    let occupied = (0..8).fold(0, |occupied, y| occupied | u32::from(rows[y] != 0) << y);
    let left = columns.trailing_zeros().min(SIDE - 3);
    let top = occupied.trailing_zeros().min(5);
    (columns >> left < 8 && occupied >> top < 8).then(|| SmallCluster {
        corner: Cell::new(first.x + i64::from(left), first.y + i64::from(top)),
        shape: (0..3)
            .map(|y| ((rows[top as usize + y] >> left) as u16) << (3 * y))
            .sum(),
    })
}

/// Whether more than `allowed` cells have progressed past `limit` along a diagonal.
fn has_more_past(
    grid: &SoupStrips,
    slot: usize,
    allowed: u32,
    (dx, dy): Shift,
    limit: i64,
) -> bool {
    let mut found = 0;
    for (at, mut lanes) in grid.used(slot) {
        // How many columns of row y pass the limit; they are at the strip's far side.
        let (strip, far) = (
            grid.strip(at),
            cell_at(at, 0, if dx > 0 { SIDE - 1 } else { 0 }).x,
        );
        let passing = |y: usize| (dx * far + dy * y as i64 - limit).clamp(0, SIDE.into()) as u32;
        while lanes != 0 {
            let lane = if dy > 0 {
                lanes.ilog2()
            } else {
                lanes.trailing_zeros()
            } as usize;
            lanes ^= 1 << lane;
            if passing(4 * lane) + passing(4 * lane + 3) == 0 {
                break;
            } else if strip.0.iter().fold(0, |all, rows| all | rows[lane]) == 0 {
                continue;
            }
            for y in 4 * lane..4 * lane + 4 {
                let columns = ((1 << passing(y)) - 1) << if dx > 0 { SIDE - passing(y) } else { 0 };
                found += (strip.row(y) & columns).count_ones();
            }
            if found > allowed {
                return true;
            }
        }
    }
    false
}
