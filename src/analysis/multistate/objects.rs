//! The objects of one generation: the clusters that are left alone for a window, and repeat within it.

use std::{collections::BTreeMap, rc::Rc};

use hashbrown::{HashMap, HashSet, hash_map::Entry};

use super::{StateCells, apgcode, orbit, places, proof::clusters, shifted, split::pieces};
use crate::{
    analysis::{
        budget::{OrHalt, Runner},
        fate::ash::envelope,
        objects::split::BYTES_PER_CELL,
        orbit::{
            Orbit,
            list_rule::{ListRule, Shift},
        },
    },
    base::geometry::Cell,
    pattern::Pattern,
};

const WINDOWS: [u64; 5] = [4, 16, 64, 256, 1024];
/// A longer window is not tried once it would step about this many cells.
const MAX_EFFORT: u64 = 1 << 24;

pub struct Object {
    pub orbit: Orbit,
    pub apgcode: String,
    /// The generations since it was in the phase that the code spells, and its cells then.
    pub phase: u64,
    pub spelt: Vec<Cell>,
}

pub struct Found {
    /// The objects of each cluster, and where their origin is.
    pub objects: Vec<(Rc<[Object]>, Shift)>,
    /// All other cells, in clusters.
    pub active: Vec<Vec<Cell>>,
}

/// The pattern is on the unbounded plane, and its rule has apgcodes.
pub fn find(pattern: &Pattern, runner: &Runner) -> OrHalt<Found> {
    let (rule, cells) = (ListRule::of(pattern), pattern.cell_states()?);
    let mut active: HashSet<_> = places(&cells).into_iter().collect();
    // Each cluster is filed under its first cell.
    let (mut found, mut known) = (BTreeMap::new(), HashMap::<StateCells, Rc<[Object]>>::new());
    let mut covered = 0;
    for window in WINDOWS {
        if active.is_empty() || window * covered > MAX_EFFORT {
            break;
        }
        let Some(envelope) = envelope(pattern, window, runner)? else {
            break;
        };
        covered = envelope.population();
        let runner = &runner.reserving(covered as usize * BYTES_PER_CELL)?;
        for cluster in clusters(&cells, envelope.cells(), &rule) {
            if !cluster.iter().any(|(cell, _)| active.contains(cell)) {
                continue;
            }
            let Cell { x, y } = cluster[0].0;
            let objects = match known.entry(shifted(&cluster, (-x, -y)).collect()) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => match objects_of(new.key(), window, &rule, runner)? {
                    Some(objects) => new.insert(objects).clone(),
                    None => continue,
                },
            };
            if objects.iter().all(|object| object.orbit.period <= window) {
                // It takes in whatever a shorter window found among its cells.
                for (cell, _) in &cluster {
                    active.remove(cell);
                    found.remove(cell);
                }
                found.insert(cluster[0].0, (objects, (x, y)));
            }
        }
    }
    let mut rest = cells;
    rest.retain(|(cell, _)| active.contains(cell));
    let active = clusters(&rest, active.into_iter(), &rule);
    Ok(Found {
        objects: found.into_values().collect(),
        active: active.iter().map(|cluster| places(cluster)).collect(),
    })
}

fn objects_of(
    shape: &StateCells,
    window: u64,
    rule: &ListRule,
    runner: &Runner,
) -> OrHalt<Option<Rc<[Object]>>> {
    let Some(whole) = orbit::find(shape, window, rule, runner)? else {
        return Ok(None);
    };
    let name = |orbit: Orbit| {
        let (apgcode, next) = apgcode::of(&orbit, &rule.symmetries(), rule, runner)?;
        let phase = (orbit.period - next) % orbit.period;
        let spelt = places(&orbit::at(&orbit, -(phase as i64), rule, runner)?);
        Ok(Object {
            orbit,
            apgcode,
            phase,
            spelt,
        })
    };
    let pieces = pieces(&whole, rule, runner)?;
    pieces
        .map(|pieces| pieces.into_iter().map(name).collect())
        .transpose()
}
