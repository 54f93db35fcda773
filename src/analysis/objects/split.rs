//! Splitting an orbit into the objects that would each do the same alone.
//!
//! Cells that touch, in one generation or in two consecutive ones, form an island. Islands can only
//! affect each other at a dead cell between them, by smothering a birth. So a way of grouping the
//! islands works if, at each such junction, no group has a birth to itself.

use std::{
    cell::{OnceCell, RefCell},
    sync::Arc,
};

use hashbrown::{HashMap, HashSet};

use super::apgcode::{Canonical, Class};
use crate::{
    analysis::{
        budget::{OrHalt, Runner},
        orbit::{
            ClockCheck, Orbit,
            cluster::{Sets, grouped, join_near},
            list_rule::{ListRule, Orientation, bit, moved, visit_neighbourhoods},
        },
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

/// About the most memory that following a list of cells takes, for each of them.
pub(crate) const BYTES_PER_CELL: usize = 160;

/// Gives orbits on the unbounded plane their objects' apgcodes.
#[derive(Debug)]
pub(crate) struct Splitter {
    rule: ListRule,
    symmetries: OnceCell<Vec<Orientation>>,
    /// The objects of small groups, by shape: the same few turn up in every cluster.
    known: RefCell<HashMap<Vec<Cell>, Vec<Arc<str>>>>,
}

impl Splitter {
    pub fn new(rule: &ListRule) -> Self {
        Self {
            rule: rule.unbounded(),
            symmetries: OnceCell::new(),
            known: RefCell::default(),
        }
    }

    pub fn symmetries(&self) -> &[Orientation] {
        self.symmetries.get_or_init(|| self.rule.symmetries())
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
        let mut groups = islands.plain_groups(&orbit.cells, &self.rule);
        if groups.len() == 1
            && islands.count > 2
            && let Some((group, count)) = islands.search(&self.rule, &mut clock)?
        {
            groups = grouped(&orbit.cells, count, |at| group[islands.of_cell[at]]);
        }
        if groups.len() == 1 {
            return Ok(vec![orbit]);
        }
        let mut pieces = Vec::new();
        for group in groups {
            if let Some(part) = Orbit::find(&group, orbit.period, &self.rule, runner)? {
                pieces.extend(self.pieces(part, runner)?);
            }
        }
        Ok(pieces)
    }

    fn split(&self, orbit: &Orbit, runner: &Runner, objects: &mut Vec<Arc<str>>) -> OrHalt<()> {
        let mut clock = ClockCheck::new(runner);
        let mut islands = Islands::of(orbit, &self.rule, &mut clock)?;
        let mut groups = islands.plain_groups(&orbit.cells, &self.rule);
        if groups.len() == 1 {
            let mut canonical = Canonical::new(self.symmetries());
            for (time, cells) in orbit.phases(&self.rule) {
                clock.spend(cells.len())?;
                if self.rule.has_first_background(time) {
                    canonical.consider(&cells);
                }
            }
            if islands.count > 2 {
                // There may be several groupings. The one found must not depend on the way up.
                let upright =
                    canonical
                        .cells()
                        .map(|cells| match self.rule.has_first_background(0) {
                            true => cells,
                            false => self.rule.step(&cells, 1),
                        });
                let upright = Orbit::find(
                    &upright.unwrap_or_default(),
                    orbit.period,
                    &self.rule,
                    runner,
                )?;
                if let Some(upright) = &upright {
                    islands = Islands::of(upright, &self.rule, &mut clock)?;
                }
                if let Some((group, count)) = islands.search(&self.rule, &mut clock)? {
                    let cells = &upright.as_ref().unwrap_or(orbit).cells;
                    groups = grouped(cells, count, |at| group[islands.of_cell[at]]);
                }
            }
            if groups.len() == 1 {
                let class = Class::of(orbit.cells.len() as u64, orbit.period, orbit.moves());
                objects.push(canonical.code(class).into());
                return Ok(());
            }
        }
        for mut group in groups {
            let Cell { x, y } = group[0];
            group.iter_mut().for_each(|at| *at = moved(*at, (-x, -y)));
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
        // Each cell is labelled with an ancestor at time 0.
        let mut sets = Sets::new(orbit.cells.len());
        let mut cells = orbit.cells.clone();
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

        let mut islands = Self {
            of_cell: (0..cells.len()).collect(),
            count: cells.len(),
            junctions: junctions.into_iter().collect(),
        };
        loop {
            islands.merge(sets);
            // Two islands that smother a birth between them are in one group in every grouping.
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
    fn plain_groups(&self, cells: &[Cell], rule: &ListRule) -> Vec<Vec<Cell>> {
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

    /// The group of each island in the first grouping that works, with as few groups as will do.
    fn search(
        &self,
        rule: &ListRule,
        clock: &mut ClockCheck,
    ) -> OrHalt<Option<(Vec<usize>, usize)>> {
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
                        return Ok(Some((path.iter().map(|step| step.0).collect(), used)));
                    }
                }
                if let Some((group, _)) = path.last_mut() {
                    *group += 1;
                }
            }
        }
        Ok(None)
    }
}
