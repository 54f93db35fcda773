//! Taking out the gliders that nothing can ever catch, so that a soup can fall asleep.
//!
//! Heading away is not enough, but Conway's speed limit is. Measure progress along a diagonal by
//! u = x + y, and let every live cell have u ≤ 0. If a birth needs three neighbours, then a cell with
//! u = 2 can live two generations later only if the three behind it lived in between. The births
//! of the outer two take five live cells, which give the middle one four or five neighbours. If that
//! kills it, u gains at most 1 in two generations, and so does a glider. One that is clear of
//! everything else in u therefore stays clear, whatever the rest does.

use std::{cmp::Reverse, sync::Arc};

use super::grid::{SmallCluster, SoupGrid};
use crate::{
    analysis::{
        budget::{Runner, Work},
        cluster::REACH,
        orbit::Orbit,
        space::{Shift, Space},
        split::Splitter,
    },
    geometry::Cell,
};

const GLIDER_CELLS: u32 = 5;
const GLIDER_PERIOD: u64 = 4;
/// Two 3×3 blocks this far apart stay out of reach for a period, even if both grow at light speed.
const SAFE_SPACING: u64 = 3 + REACH as u64 + 2 * (GLIDER_PERIOD - 1);

#[derive(Debug)]
struct Glider {
    objects: Vec<Arc<str>>,
    heading: Shift,
    /// From the corner of its 3×3 block, the most u that other cells may have.
    clearance: i64,
}

#[derive(Debug, Default)]
pub(super) struct Escapes {
    /// By the shape of a [`SmallCluster`]. It is empty under a rule that does not obey the speed limit.
    gliders: Vec<Option<Glider>>,
    /// Buffers for the clusters, and for the gliders among them by heading and limit.
    clusters: Vec<SmallCluster>,
    found: Vec<(Shift, Reverse<i64>, SmallCluster)>,
}

impl Escapes {
    pub fn new(space: &Space, splitter: &Splitter) -> Self {
        let obeys =
            |[births, survivals]: [u16; 2]| births & 0b111 == 0 && survivals & 0b11_0000 == 0;
        if space.background_period() != 1 || !space.transition(0).counts().is_some_and(obeys) {
            return Self::default();
        }
        let glider = |shape| Glider::of(shape, space, splitter).ok().flatten();
        Self {
            gliders: (0..1 << 9).map(glider).collect(),
            ..Self::default()
        }
    }

    /// Removes the gliders that have escaped, and adds their apgcodes to `escaped`.
    pub fn remove(&mut self, grid: &mut SoupGrid, escaped: &mut Vec<Arc<str>>) {
        if !self.gliders.is_empty() {
            grid.find_small_clusters(GLIDER_CELLS, &mut self.clusters);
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
        // Gliders that fly abreast are never clear of each other in u, so they go together.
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
                if !grid.has_more_past(leaders.len() as u32 * GLIDER_CELLS, heading, limit) {
                    for (.., cluster) in leaders {
                        grid.erase(*cluster);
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
    fn of(shape: u16, space: &Space, splitter: &Splitter) -> Work<Option<Self>> {
        if shape.count_ones() != GLIDER_CELLS {
            return Ok(None);
        }
        let runner = Runner::default();
        let cells = (0..9)
            .filter(|at| shape >> at & 1 == 1)
            .map(|at| Cell::new(at % 3, at / 3));
        let orbit = Orbit::find(&cells.collect::<Vec<_>>(), GLIDER_PERIOD, space, &runner)?;
        let is_glider = |orbit: &Orbit| {
            orbit.period == GLIDER_PERIOD && (orbit.shift.0 * orbit.shift.1).abs() == 1
        };
        let Some(orbit) = orbit.filter(is_glider) else {
            return Ok(None);
        };
        // How far back the glider ever is, against a front that moves at the limit.
        let lags = orbit.phases(space).flat_map(|(time, cells)| {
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
