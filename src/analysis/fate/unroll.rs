//! Naming what is left on a bounded grid, when it is made of the unbounded plane's objects.
//!
//! The objects are guessed, then checked against a whole cycle on the grid. One that leans on a
//! wall, goes right round the grid or crosses a twisted seam fails the check, and nothing is named.

use super::ash::{OrbitCache, Part};
use crate::{
    analysis::{
        budget::{BYTES_PER_CELL, ClockCheck, OrHalt, Runner},
        orbit::{ListRule, Orbit, REACH, clusters, extent, moved, sorted},
    },
    base::geometry::Cell,
};

/// The windows tried: short ones keep a ship's track clear of its neighbours.
const WINDOWS: [u64; 4] = [4, 16, 64, 512];

/// The parts that `orbit`, on the grid of `rule`, is made of on the plane.
pub(crate) fn unrolled(
    orbit: &Orbit,
    rule: &ListRule,
    runner: &Runner,
) -> OrHalt<Option<Vec<Part>>> {
    let mut plane = OrbitCache::new(rule.unbounded());
    let torus = Torus::of(rule);
    for window in WINDOWS {
        let mut envelope = Vec::new();
        for (_, cells) in orbit.phases(rule).take(window as usize) {
            runner.check()?;
            runner.has_room_for(4 * (envelope.len() + cells.len()) * BYTES_PER_CELL)?;
            envelope = sorted(envelope.into_iter().chain(cells));
        }
        let mut found = clusters(&torus.tiled(&orbit.cells), torus.tiled(&envelope), 1);
        found.retain(|cluster| torus.is_chosen_copy(cluster));
        let parts = found
            .into_iter()
            .map(|cells| plane.part(cells.into(), window, runner).transpose());
        if let Some(parts) = parts.collect::<Option<OrHalt<Vec<_>>>>().transpose()?
            && agree(&parts, orbit, rule, runner)?
        {
            return Ok(Some(parts));
        }
    }
    Ok(None)
}

/// Whether the parts, each alone on the plane, make up the orbit in each generation of its period.
fn agree(parts: &[Part], orbit: &Orbit, rule: &ListRule, runner: &Runner) -> OrHalt<bool> {
    let (plane, torus) = (rule.unbounded(), Torus::of(rule));
    let placed = |part: &Part| part.orbit.cells.clone().moved(part.origin).to_vec();
    let mut alone: Vec<_> = parts.iter().map(placed).collect();
    let mut clock = ClockCheck::new(runner);
    for (time, cells) in orbit.phases(rule) {
        clock.spend(cells.len())?;
        if sorted(alone.iter().flatten().map(|&cell| torus.wrapped(cell))) != cells {
            return Ok(false);
        }
        alone
            .iter_mut()
            .for_each(|cells| *cells = plane.step(cells, time));
    }
    Ok(parts
        .iter()
        .all(|part| orbit.period.is_multiple_of(part.orbit.period)))
}

/// The first coordinate and the length of each axis that wraps round without a twist or a shift.
struct Torus([Option<(i64, i64)>; 2]);

impl Torus {
    fn of(rule: &ListRule) -> Self {
        let Some(grid) = rule.grid.filter(|grid| grid.is_plain_torus()) else {
            return Self([None; 2]);
        };
        let ((width, height), extent) = (grid.size(), grid.extent());
        let axis = |first, length| (length > 0).then_some((first, length as i64));
        Self([axis(extent.left, width), axis(extent.top, height)])
    }

    fn wrapped(&self, cell: Cell) -> Cell {
        let wrap = |at: i64, axis: usize| {
            self.0[axis].map_or(at, |(first, length)| {
                first + (at - first).rem_euclid(length)
            })
        };
        Cell::new(wrap(cell.x, 0), wrap(cell.y, 1))
    }

    /// Two copies each way, so that an object on a seam is whole in one place.
    fn tiled(&self, cells: &[Cell]) -> Vec<Cell> {
        let [width, height] = self.0.map(|axis| axis.map_or(0, |(_, length)| length));
        let copies = [(0, 0), (width, 0), (0, height), (width, height)];
        sorted(
            cells
                .iter()
                .flat_map(|&cell| copies.map(|copy| moved(cell, copy))),
        )
    }

    /// Whether the cluster starts in the one grid's length that is well clear of the cut edges.
    fn is_chosen_copy(&self, cluster: &[Cell]) -> bool {
        let is_chosen = |at: i64, axis: usize| {
            self.0[axis].is_none_or(|(first, length)| {
                let start = first + (length / 3).max(REACH);
                (start..start + length).contains(&at)
            })
        };
        extent(cluster).is_some_and(|extent| is_chosen(extent.left, 0) && is_chosen(extent.top, 1))
    }
}
