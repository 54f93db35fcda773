//! Splitting an orbit into the objects that would each do the same alone.
//!
//! Cells that touch, in one generation or in two consecutive ones, form an island. Under a plain rule,
//! islands can affect each other only at a dead cell between them, by preventing a birth there. Such a
//! cell is a junction. A grouping of the islands works if no group, alone, has a birth at any junction.
//! Under other rules, islands are joined [by trial](super::split_by_trial).

use std::{cell::RefCell, sync::Arc};

use hashbrown::{HashMap, HashSet};

use super::{
    apgcode::{Name, from_apgcode},
    split_by_trial::groups_by_trial,
};
use crate::{
    analysis::{
        budget::{BYTES_PER_CELL, ClockCheck, OrHalt, Runner},
        orbit::{CellList, ListRule, Orbit, Sets, bit, grouped, join_near, visit_neighbourhoods},
    },
    base::geometry::Cell,
    rule::Neighbourhood,
};

/// The search for a grouping is exponential; past these, the islands count as one object.
const MAX_GROUPS: usize = 8;
const MAX_TRIES: u32 = 1 << 20;

/// The most shapes that a splitter remembers, and the most cells in one.
const MAX_KNOWN: usize = 1 << 10;
const MAX_KNOWN_CELLS: usize = 32;

/// Gives orbits on the unbounded plane their objects' apgcodes.
#[derive(Debug)]
pub(crate) struct Splitter {
    /// The rule on the unbounded plane.
    pub rule: ListRule,
    /// The objects of small groups, by shape: the same few turn up in every cluster.
    known: RefCell<HashMap<CellList, Vec<Arc<str>>>>,
}

impl Splitter {
    pub fn new(rule: &ListRule) -> Self {
        Self {
            rule: rule.unbounded(),
            known: RefCell::default(),
        }
    }

    pub fn objects<'a>(&self, orbit: &'a Orbit, runner: &Runner) -> OrHalt<&'a [Arc<str>]> {
        if let Some(objects) = orbit.objects.get() {
            return Ok(objects);
        }
        let mut objects = Vec::new();
        self.split(orbit, runner, &mut objects)?;
        Ok(orbit.objects.get_or_init(|| objects))
    }

    /// The orbit of each object, where it lies.
    pub fn pieces(&self, orbit: Orbit, runner: &Runner) -> OrHalt<Vec<Orbit>> {
        let mut clock = ClockCheck::new(runner);
        let islands = Islands::of(&orbit, &self.rule, &mut clock)?;
        let mut groups = islands.evident_groups(&orbit.cells, &self.rule);
        if groups.len() == 1 && islands.count > 2 {
            groups = islands.search(&orbit.cells, &self.rule, &mut clock)?;
        }
        if groups.len() == 1 {
            return Ok(vec![orbit]);
        }
        let mut pieces = Vec::new();
        for group in groups {
            let group = orbit.cells.select(group);
            if let Some(part) = Orbit::find(&group, orbit.period, &self.rule, runner)? {
                pieces.extend(self.pieces(part, runner)?);
            }
        }
        Ok(pieces)
    }

    /// Adds the apgcode of each object.
    fn split(&self, orbit: &Orbit, runner: &Runner, objects: &mut Vec<Arc<str>>) -> OrHalt<()> {
        let mut clock = ClockCheck::new(runner);
        let mut islands = Islands::of(orbit, &self.rule, &mut clock)?;
        let mut groups = islands.evident_groups(&orbit.cells, &self.rule);
        if groups.len() == 1 {
            let code = Name::of(orbit, &self.rule, runner)?.code;
            if islands.count > 2 {
                // Several groupings may work, and the search takes the first. It is made in the phase
                // and orientation that the code spells, so that every copy is split in the same way.
                let spelt = self.spelt(&code, orbit.period, runner)?;
                if let Some(spelt) = &spelt {
                    islands = Islands::of(spelt, &self.rule, &mut clock)?;
                }
                let cells = &spelt.as_ref().unwrap_or(orbit).cells;
                groups = islands.search(cells, &self.rule, &mut clock)?;
            }
            if groups.len() == 1 {
                objects.push(code.into());
                return Ok(());
            }
        }
        for group in groups {
            let (group, _) = self.rule.normalized(orbit.cells.select(group));
            if let Some(known) = self.known.borrow().get(&group) {
                objects.extend_from_slice(known);
                continue;
            }
            clock.spend(group.len() * 16)?;
            let first = objects.len();
            // A group does what it did in the whole, so it recurs at least as soon.
            if let Some(part) = Orbit::find(&group, orbit.period, &self.rule, runner)? {
                self.split(&part, runner, objects)?;
            }
            let mut known = self.known.borrow_mut();
            if group.len() <= MAX_KNOWN_CELLS && known.len() < MAX_KNOWN {
                known.insert(group, objects[first..].to_vec());
            }
        }
        Ok(())
    }

    /// The orbit that a code spells under a plain rule, unless it is oversized.
    fn spelt(&self, code: &str, period: u64, runner: &Runner) -> OrHalt<Option<Orbit>> {
        let mut cells = from_apgcode(code).unwrap_or_default().cells()?;
        if !self.rule.has_first_background(0) {
            cells = self.rule.step(&cells, 1);
        }
        Orbit::find(&cells.into(), period, &self.rule, runner)
    }
}

/// A dead cell that stays dead, with the neighbours that it has from each of several islands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Junction {
    /// 0 or 1: under a B0 rule, the generation's parity matters.
    time: u64,
    /// Sorted by island.
    sides: Vec<(usize, Neighbourhood)>,
}

impl Junction {
    /// The junction, if the neighbours belong to more than one island.
    fn new(time: u64, sides: impl Iterator<Item = (usize, Neighbourhood)>) -> Option<Self> {
        let mut sides: Vec<_> = sides.collect();
        sides.sort_unstable();
        sides.dedup_by(|later, kept| {
            kept.1 |= if later.0 == kept.0 { later.1 } else { 0 };
            later.0 == kept.0
        });
        (sides.len() > 1).then_some(Self { time, sides })
    }

    fn stays_dead(&self, rule: &ListRule, group: impl Fn(usize) -> usize) -> bool {
        self.sides.iter().all(|&(island, _)| {
            let together = self
                .sides
                .iter()
                .filter(|side| group(side.0) == group(island));
            let around = together.map(|side| side.1).sum();
            !rule.transition(self.time).is_alive_next(around)
        })
    }
}

struct Islands {
    /// The island of each cell at time 0.
    of_cell: Vec<usize>,
    count: usize,
    junctions: Vec<Junction>,
}

impl Islands {
    fn of(orbit: &Orbit, rule: &ListRule, clock: &mut ClockCheck) -> OrHalt<Self> {
        if rule.for_engine.is_some() {
            let mut islands = Self::of_single_cells(orbit, Vec::new());
            islands.merge(groups_by_trial(orbit, rule, clock)?);
            return Ok(islands);
        }
        // Each cell is labelled with an ancestor at time 0.
        let mut sets = Sets::new(orbit.cells.len());
        let mut cells = orbit.cells.to_vec();
        let mut labels: Vec<_> = (0..cells.len()).collect();
        let mut junctions = HashSet::new();
        for time in 0..orbit.period {
            clock.spend(cells.len())?;
            clock
                .runner
                .has_room_for((cells.len() + 2 * junctions.len()) * BYTES_PER_CELL)?;
            join_near::<1>(&cells, |a, b| {
                if rule.touch(cells[a], cells[b]) {
                    sets.join(labels[a], labels[b])
                }
            });
            labels
                .iter_mut()
                .for_each(|label| *label = sets.find(*label));
            let (mut next, mut next_labels) = (Vec::new(), Vec::new());
            visit_neighbourhoods(&cells, |centre, around, rows| {
                let near =
                    || (rows.iter().cloned().flatten()).filter(|&at| rule.touch(cells[at], centre));
                let Some(first) = near().next() else { return };
                if rule.transition(time).is_alive_next(around) {
                    near().for_each(|at| sets.join(labels[first], labels[at]));
                    next.push(centre);
                    next_labels.push(labels[first]);
                } else if near().any(|at| labels[at] != labels[first]) {
                    let sides = near().map(|at| (labels[at], bit(cells[at], centre)));
                    junctions.extend(Junction::new(time % rule.background_period(), sides));
                }
            });
            (cells, labels) = (next, next_labels);
        }
        // The cells are back, in the same order.
        labels
            .iter()
            .enumerate()
            .for_each(|(at, &label)| sets.join(at, label));

        let mut islands = Self::of_single_cells(orbit, junctions.into_iter().collect());
        loop {
            islands.merge(sets);
            // Two islands of which one prevents the other's birth are in one group in every grouping.
            sets = Sets::new(islands.count);
            let mut is_final = true;
            for junction in &islands.junctions {
                if let [(a, _), (b, _)] = junction.sides[..]
                    && !junction.stays_dead(rule, |island| island)
                {
                    sets.join(a, b);
                    is_final = false;
                }
            }
            if is_final {
                return Ok(islands);
            }
            clock.spend(cells.len())?;
        }
    }

    fn of_single_cells(orbit: &Orbit, junctions: Vec<Junction>) -> Self {
        Self {
            of_cell: (0..orbit.cells.len()).collect(),
            count: orbit.cells.len(),
            junctions,
        }
    }

    fn merge(&mut self, sets: Sets) {
        let (merged, count) = sets.numbered();
        self.count = count;
        self.of_cell
            .iter_mut()
            .for_each(|island| *island = merged[*island]);
        let renamed = |Junction { time, sides }: &Junction| {
            Junction::new(
                *time,
                sides.iter().map(|&(island, bits)| (merged[island], bits)),
            )
        };
        self.junctions = self.junctions.iter().filter_map(renamed).collect();
    }

    /// The groups that need no search: the islands if each works alone, else those that never meet.
    fn evident_groups(&self, cells: &[Cell], rule: &ListRule) -> Vec<Vec<Cell>> {
        let mut sets = Sets::new(self.count);
        if !self
            .junctions
            .iter()
            .all(|at| at.stays_dead(rule, |island| island))
        {
            for pair in self.junctions.iter().flat_map(|at| at.sides.windows(2)) {
                sets.join(pair[0].0, pair[1].0);
            }
        }
        let (group, count) = sets.numbered();
        grouped(cells, count, |at| group[self.of_cell[at]])
    }

    /// The first grouping that works, with as few groups as will do; or else all the cells as one.
    fn search(
        &self,
        cells: &[Cell],
        rule: &ListRule,
        clock: &mut ClockCheck,
    ) -> OrHalt<Vec<Vec<Cell>>> {
        // A junction is checked when the last of its islands has been given a group.
        let mut due = vec![Vec::new(); self.count];
        for junction in &self.junctions {
            due[junction.sides[junction.sides.len() - 1].0].push(junction);
        }
        for most in 2..=self.count.min(MAX_GROUPS) {
            // Each island's group, and the number of groups used before it.
            let mut path = vec![(0, 0)];
            for _ in 0..MAX_TRIES {
                clock.spend(1)?;
                let Some(&(group, before)) = path.last() else {
                    break;
                };
                let used = before.max(group + 1);
                if group > before || group == most {
                    path.pop();
                } else if due[path.len() - 1]
                    .iter()
                    .all(|at| at.stays_dead(rule, |island| path[island].0))
                {
                    if path.len() < self.count {
                        path.push((0, used));
                        continue;
                    } else if used > 1 {
                        return Ok(grouped(cells, used, |at| path[self.of_cell[at]].0));
                    }
                }
                if let Some((group, _)) = path.last_mut() {
                    *group += 1;
                }
            }
        }
        Ok(vec![cells.to_vec()])
    }
}
