//! Splitting an orbit under a rule with more states or a longer range.
//!
//! Each island is run alone. Where it then does something else than in the whole, it is joined to the
//! islands beside that place. This goes on until every group does the same alone.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::{
    analysis::{
        budget::{BYTES_PER_CELL, ClockCheck, OrHalt, Runner},
        orbit::{CellList, IsolatedRun, ListRule, Orbit, Sets, difference, join_near},
    },
    base::geometry::Cell,
};

/// The groups, as sets of cells. Those of time 0 come first, and each set has some of them.
pub(super) fn groups_by_trial(
    orbit: &Orbit,
    rule: &ListRule,
    clock: &mut ClockCheck,
) -> OrHalt<Sets> {
    let mut groups = Trial::new(orbit, rule, clock.runner)?;
    groups.join_islands(clock)?;
    let mut sizes = HashMap::new();
    loop {
        let (members, mut joins) = (groups.members(), Vec::new());
        for (&group, own) in members.iter().filter(|_| members.len() > 1) {
            // A group that has not grown since its last trial still works.
            let size: usize = own.iter().map(Vec::len).sum();
            if sizes.insert(group, size) != Some(size) {
                groups.run_alone(group, own, &mut joins, clock.runner)?;
            }
        }
        if joins.is_empty() {
            return Ok(groups.sets);
        }
        joins.into_iter().for_each(|(a, b)| groups.sets.join(a, b));
    }
}

/// The cells of all phases, numbered in turn, in sets.
struct Trial<'a> {
    /// From time 0 to the period, both included, each with the number of its first cell.
    phases: Vec<(usize, CellList)>,
    sets: Sets,
    rule: &'a ListRule,
}

impl<'a> Trial<'a> {
    fn new(orbit: &Orbit, rule: &'a ListRule, runner: &Runner) -> OrHalt<Self> {
        let (mut run, mut phases, mut count) = (orbit.run(rule, runner), Vec::new(), 0);
        for time in 0..=orbit.period {
            let phase = run.cells_at(time)?;
            phases.push((count, phase.clone()));
            count += phase.len();
            runner.has_room_for(count * BYTES_PER_CELL / 2)?;
        }
        // The cells come back in the same order.
        let (mut sets, last) = (Sets::new(count), count - orbit.cells.len());
        (0..orbit.cells.len()).for_each(|at| sets.join(at, last + at));
        Ok(Self { phases, sets, rule })
    }

    fn join_islands(&mut self, clock: &mut ClockCheck) -> OrHalt<()> {
        let (sets, rule) = (&mut self.sets, self.rule);
        for pair in self.phases.windows(2) {
            let cells = pair.iter().flat_map(|(_, phase)| phase.iter().copied());
            let mut both: Vec<_> = cells.zip(pair[0].0..).collect();
            both.sort_unstable();
            both.dedup_by(|later, kept| {
                let is_same = later.0 == kept.0;
                sets.join(kept.1, if is_same { later.1 } else { kept.1 });
                is_same
            });
            let (cells, numbers): (Vec<_>, Vec<_>) = both.into_iter().unzip();
            let join = |sets: &mut Sets, a: usize, b: usize| {
                if rule.are_neighbours(cells[a], cells[b]) {
                    sets.join(numbers[a], numbers[b]);
                }
            };
            // Adjacent cells nearly always join them all, which spares the search at full range.
            join_near::<1>(&cells, |a, b| join(sets, a, b));
            let first = sets.find(numbers[0]);
            if numbers.iter().any(|&number| sets.find(number) != first) {
                for (a, &cell) in cells.iter().enumerate() {
                    clock.spend(rule.range() as usize)?;
                    near(&cells, cell, rule.range()).for_each(|b| join(sets, a, b));
                }
            }
        }
        Ok(())
    }

    /// Each group's cells in each phase, by its least number.
    fn members(&mut self) -> BTreeMap<usize, Vec<Vec<Cell>>> {
        let mut members = BTreeMap::new();
        for (time, (first, phase)) in self.phases.iter().enumerate() {
            for (number, &cell) in (*first..).zip(phase.iter()) {
                let own = members.entry(self.sets.find(number));
                own.or_insert_with(|| vec![Vec::new(); self.phases.len()])[time].push(cell);
            }
        }
        members
    }

    /// Pairs the group with every cell beside a place where, alone, it does something else.
    fn run_alone(
        &mut self,
        group: usize,
        own: &[Vec<Cell>],
        joins: &mut Vec<(usize, usize)>,
        runner: &Runner,
    ) -> OrHalt<()> {
        let own_at = |time: usize| self.phases[time].1.select(own[time].clone());
        let mut alone = IsolatedRun::new(own_at(0), 0, self.rule, runner);
        for (time, (first, before)) in (1..own.len()).zip(&self.phases) {
            let (next, expected) = (alone.cells_at(time as u64)?, own_at(time));
            if *next == expected {
                continue;
            }
            let [a, b] = [next, &expected].map(|cells| Vec::from_iter(cells.with_states()));
            for (place, _) in difference(&a, &b) {
                for at in near(before, place, self.rule.range()) {
                    let other = self.sets.find(first + at);
                    if other != group && self.rule.are_neighbours(before[at], place) {
                        joins.push((group, other));
                    }
                }
                joins.dedup();
            }
            alone = IsolatedRun::new(expected, time as u64, self.rule, runner);
        }
        Ok(())
    }
}

/// The indices of the cells that are within `range` of `centre`.
fn near(cells: &[Cell], centre: Cell, range: i64) -> impl Iterator<Item = usize> {
    let from = move |x, y| cells.partition_point(|&cell| cell < Cell::new(x, y));
    let rows = centre.y - range..=centre.y + range;
    rows.flat_map(move |y| from(centre.x - range, y)..from(centre.x + range + 1, y))
}
