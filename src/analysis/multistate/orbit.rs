//! Orbits whose cells have states.

use std::sync::OnceLock;

use super::{IsolatedRun, StateCells, places, shifted};
use crate::{
    analysis::{
        budget::{OrHalt, Runner, population},
        objects::split::BYTES_PER_CELL,
        orbit::{
            Orbit,
            list_rule::{ListRule, extent},
        },
    },
    base::geometry::Cell,
};

/// The most cells, over all phases, that are held at once.
const MAX_CELLS: usize = 1 << 24;

/// The orbit of `shape`, if it recurs within `longest` generations.
pub fn find(
    shape: &[(Cell, u8)],
    longest: u64,
    rule: &ListRule,
    runner: &Runner,
) -> OrHalt<Option<Orbit>> {
    let cells = places(shape);
    let Some(mut covered) = extent(&cells) else {
        return Ok(None);
    };
    let mut alone = IsolatedRun::new(shape, 0, rule, runner)?;
    for period in 1..=longest {
        let universe = &alone.advance(1)?.universe;
        let Some(now) = universe.bounds().and_then(|bounds| bounds.extent()) else {
            break;
        };
        if population(universe) == cells.len() as u64
            && period.is_multiple_of(rule.background_period())
        {
            let phase = alone.shape()?;
            if let Some(shift) = rule.shift_between(&cells, &places(&phase))
                && shifted(shape, shift).eq(phase)
            {
                return Ok(Some(Orbit {
                    cells,
                    states: shape.iter().map(|&(_, state)| state).collect(),
                    period,
                    shift,
                    extent: covered,
                    objects: OnceLock::new(),
                }));
            }
        }
        covered = covered.union(now);
    }
    Ok(None)
}

/// The cells at time 0.
pub fn shape(orbit: &Orbit) -> StateCells {
    orbit
        .cells
        .iter()
        .copied()
        .zip(orbit.states.iter().copied())
        .collect()
}

/// The cells at any time, before time 0 or after it.
pub fn at(orbit: &Orbit, time: i64, rule: &ListRule, runner: &Runner) -> OrHalt<StateCells> {
    let period = orbit.period as i64;
    let (periods, phase) = (time.div_euclid(period), time.rem_euclid(period) as u64);
    let cells = match phase {
        0 => shape(orbit),
        _ => IsolatedRun::new(&shape(orbit), 0, rule, runner)?
            .advance(phase)?
            .shape()?,
    };
    Ok(shifted(&cells, (orbit.shift.0 * periods, orbit.shift.1 * periods)).collect())
}

/// The cells at each time from 0 to the period, both included, unless they are too many.
pub fn phases(orbit: &Orbit, rule: &ListRule, runner: &Runner) -> OrHalt<Option<Vec<StateCells>>> {
    let (mut phases, mut held) = (vec![shape(orbit)], orbit.cells.len());
    let mut alone = IsolatedRun::new(&phases[0], 0, rule, runner)?;
    for _ in 0..orbit.period {
        let phase = alone.advance(1)?.shape()?;
        held += phase.len();
        if held > MAX_CELLS {
            return Ok(None);
        }
        runner.has_room_for(held * BYTES_PER_CELL / 2)?;
        phases.push(phase);
    }
    Ok(Some(phases))
}
