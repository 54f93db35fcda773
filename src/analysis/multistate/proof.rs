//! Settled patterns as parts, and those parts wound backwards.

use std::sync::Arc;

use hashbrown::{HashMap, hash_map::Entry};

use super::{StateCells, orbit, shifted};
use crate::{
    analysis::{
        budget::{OrHalt, Runner},
        fate::ash::{Ash, OrbitCache, Part, Proof, ProofFailure},
        objects::split::BYTES_PER_CELL,
        orbit::{
            cluster::{REACH, Sets, join_near},
            list_rule::{ListRule, sorted},
        },
    },
    base::geometry::Cell,
    pattern::{Blocks, Pattern},
};

/// Sorts the cells into clusters whose envelopes are out of each other's reach.
pub fn clusters(
    shape: &[(Cell, u8)],
    envelope: impl Iterator<Item = Cell>,
    rule: &ListRule,
) -> Vec<StateCells> {
    // Squares as wide as the range are to this rule what cells are to a plain one.
    let square = |cell| {
        let Cell { x, y } = rule.projected(cell);
        Cell::new(x.div_euclid(rule.range()), y.div_euclid(rule.range()))
    };
    let squares = sorted(envelope.map(square));
    let mut sets = Sets::new(squares.len());
    join_near::<{ REACH as usize }>(&squares, |a, b| sets.join(a, b));
    let (cluster, count) = sets.numbered();
    let mut clusters = vec![Vec::new(); count];
    for &(cell, state) in shape {
        let at = squares.partition_point(|&other| other < square(cell));
        clusters[cluster[at]].push((cell, state));
    }
    clusters.retain(|cells| !cells.is_empty());
    clusters
}

/// The cells as a part, if they recur within `longest` generations.
pub fn part(
    cache: &mut OrbitCache,
    cells: &[(Cell, u8)],
    longest: u64,
    runner: &Runner,
) -> OrHalt<Option<Part>> {
    let Cell { x, y } = cache.rule.projected(cells[0].0);
    let orbit = match cache.shapes.entry(shifted(cells, (-x, -y)).collect()) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(new) => {
            let Some(orbit) = orbit::find(new.key(), longest, &cache.rule, runner)? else {
                return Ok(None);
            };
            cache.bytes += 2 * orbit.bytes();
            new.insert(orbit.into()).clone()
        }
    };
    let origin = (x, y);
    Ok((orbit.period <= longest).then_some(Part { orbit, origin }))
}

/// As [`OrbitCache::prove`], given the pattern's envelope over the window.
pub fn prove(
    cache: &mut OrbitCache,
    pattern: &Pattern,
    envelope: &Blocks,
    window: u64,
    runner: &Runner,
) -> OrHalt<Proof> {
    cache.trim(runner);
    runner.has_room_for(envelope.population() as usize * BYTES_PER_CELL + cache.bytes)?;
    let mut parts = Vec::new();
    for cluster in clusters(&pattern.cell_states()?, envelope.cells(), &cache.rule) {
        match part(cache, &cluster, window, runner)? {
            Some(part) => parts.push(part),
            None => return Ok(Err(ProofFailure::Aperiodic)),
        }
    }
    let bytes = cache.bytes + size_of_val(&parts[..]);
    Ok(Ash::of(parts, window, &cache.rule, runner)?.map(|ash| Ash { bytes, ..ash }))
}

/// Whether `pattern` is the union of the parts at that time.
pub fn is_reached(
    ash: &Ash,
    time: i64,
    pattern: &Pattern,
    rule: &ListRule,
    runner: &Runner,
) -> OrHalt<bool> {
    let (mut cells, mut phases) = (Vec::new(), HashMap::new());
    for Part { orbit, origin } in &ash.parts {
        let phase = match phases.entry(Arc::as_ptr(orbit)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(orbit::at(orbit, time, rule, runner)?),
        };
        cells.extend(shifted(phase, *origin));
        runner.has_room_for(3 * size_of_val(&cells[..]))?;
    }
    cells.sort_unstable();
    cells.dedup();
    Ok(pattern.population() == cells.len().into() && pattern.cell_states()? == cells)
}
