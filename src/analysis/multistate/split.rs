//! Splitting an orbit into the objects that would each do the same alone.
//!
//! Cells that are neighbours, in one generation or in two consecutive ones, form an island. Where a
//! group of islands would do something else alone, it is joined to the others there, until none would.

use std::{collections::BTreeMap, sync::Arc};

use super::{IsolatedRun, StateCells, apgcode, has_apgcodes, orbit, places};
use crate::{
    analysis::{
        budget::{OrHalt, Runner},
        fate::ending::{Ending, Form},
        objects::split::Splitter,
        orbit::{
            ClockCheck, Orbit,
            cluster::{Sets, join_near},
            list_rule::{ListRule, can_list},
        },
    },
    base::geometry::Cell,
};

/// As [`Ending::objects`].
pub fn objects(
    ending: &Ending,
    splitter: &Splitter,
    runner: &Runner,
) -> OrHalt<Option<Vec<Arc<str>>>> {
    let rule = &ending.rule;
    let whole;
    let orbits: Vec<&Orbit> = match &ending.form {
        Form::Parts(ash) if ash.parts.is_empty() => Vec::new(),
        _ if !rule.multistate().is_some_and(has_apgcodes) => return Ok(None),
        Form::Parts(ash) => ash.parts.iter().map(|part| &*part.orbit).collect(),
        Form::Whole(pattern, _) if !can_list(pattern) => return Ok(None),
        Form::Whole(pattern, cycle) => {
            whole = orbit::find(&pattern.cell_states()?, cycle.period, rule, runner)?;
            whole.iter().collect()
        }
    };
    let mut codes = Vec::new();
    for orbit in orbits {
        if orbit.objects.get().is_none() {
            let Some(pieces) = pieces(orbit, rule, runner)? else {
                return Ok(None);
            };
            let code = |piece| {
                Ok(apgcode::of(piece, splitter.symmetries(), rule, runner)?
                    .0
                    .into())
            };
            let found = pieces.iter().map(code).collect::<OrHalt<_>>()?;
            orbit.objects.get_or_init(|| found);
        }
        codes.extend(orbit.objects.get().into_iter().flatten().cloned());
    }
    Ok(Some(codes))
}

/// The objects of an orbit, each in its place, unless it is too large to split.
pub fn pieces(orbit: &Orbit, rule: &ListRule, runner: &Runner) -> OrHalt<Option<Vec<Orbit>>> {
    let Some(phases) = orbit::phases(orbit, rule, runner)? else {
        return Ok(None);
    };
    let mut groups = Groups::of_islands(&phases, rule, runner)?;
    let mut settled = vec![0; groups.starts[phases.len()]];
    loop {
        let (members, mut joins) = (groups.members(), Vec::new());
        for (group, own) in members.iter().filter(|_| members.len() > 1) {
            // A group that has not grown still works.
            let size = own.iter().map(Vec::len).sum();
            if std::mem::replace(&mut settled[*group], size) != size {
                groups.needed_by(*group, own, &mut joins, runner)?;
            }
        }
        if joins.is_empty() {
            let find =
                |(_, own): &(_, Vec<StateCells>)| orbit::find(&own[0], orbit.period, rule, runner);
            return members.iter().map(find).collect::<OrHalt<_>>();
        }
        joins.into_iter().for_each(|(a, b)| groups.sets.join(a, b));
    }
}

/// Sets of the cells of all phases, which are numbered in turn.
struct Groups<'a> {
    phases: &'a [StateCells],
    /// The number of each phase's first cell, and then how many there are.
    starts: Vec<usize>,
    sets: Sets,
    rule: &'a ListRule,
}

impl<'a> Groups<'a> {
    fn of_islands(phases: &'a [StateCells], rule: &'a ListRule, runner: &Runner) -> OrHalt<Self> {
        let mut starts = vec![0];
        for phase in phases {
            starts.push(starts[starts.len() - 1] + phase.len());
        }
        let (mut sets, last) = (Sets::new(starts[phases.len()]), phases.len() - 1);
        // The cells come back in the same order.
        (0..phases[0].len()).for_each(|at| sets.join(at, starts[last] + at));
        let mut clock = ClockCheck::new(runner);
        for (time, pair) in phases.windows(2).enumerate() {
            let mut both: Vec<_> = places(&pair.concat())
                .into_iter()
                .zip(starts[time]..)
                .collect();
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
            join_near::<1>(&cells, |a, b| join(&mut sets, a, b));
            // That is nearly always enough, and spares a large object the search at full range.
            let first = sets.find(numbers[0]);
            if numbers.iter().any(|&number| sets.find(number) != first) {
                for (a, &cell) in cells.iter().enumerate() {
                    clock.spend(rule.range() as usize)?;
                    near(&cells, |&cell| cell, cell, rule).for_each(|b| join(&mut sets, a, b));
                }
            }
        }
        Ok(Self {
            phases,
            starts,
            sets,
            rule,
        })
    }

    /// Each group's least number, and its cells in each phase.
    fn members(&mut self) -> Vec<(usize, Vec<StateCells>)> {
        let mut members = BTreeMap::new();
        for (time, phase) in self.phases.iter().enumerate() {
            for (number, &cell) in (self.starts[time]..).zip(phase) {
                let own = members.entry(self.sets.find(number));
                own.or_insert_with(|| vec![Vec::new(); self.phases.len()])[time].push(cell);
            }
        }
        members.into_iter().collect()
    }

    /// Pairs the group with every cell beside a place where, alone, it would do something else.
    fn needed_by(
        &mut self,
        group: usize,
        own: &[StateCells],
        joins: &mut Vec<(usize, usize)>,
        runner: &Runner,
    ) -> OrHalt<()> {
        let mut alone = IsolatedRun::new(&own[0], 0, self.rule, runner)?;
        for (time, expected) in own[1..].iter().enumerate() {
            let next = alone.advance(1)?.shape()?;
            if next == *expected {
                continue;
            }
            let differences = [(&next, expected), (expected, &next)].into_iter();
            let differences = differences.flat_map(|(one, other)| {
                one.iter().filter(|cell| other.binary_search(cell).is_err())
            });
            for &(place, _) in differences {
                let phase = &self.phases[time];
                for at in near(phase, |cell| cell.0, place, self.rule) {
                    let other = self.sets.find(self.starts[time] + at);
                    if other != group && self.rule.are_neighbours(phase[at].0, place) {
                        joins.push((group, other));
                    }
                }
                joins.dedup();
            }
            alone = IsolatedRun::new(expected, time as u64 + 1, self.rule, runner)?;
        }
        Ok(())
    }
}

/// The indices of the cells, which are in reading order, within the rule's range of `centre`.
fn near<T>(
    cells: &[T],
    place: fn(&T) -> Cell,
    centre: Cell,
    rule: &ListRule,
) -> impl Iterator<Item = usize> {
    let range = rule.range();
    let from = move |x, y| cells.partition_point(|cell| place(cell) < Cell::new(x, y));
    let rows = centre.y - range..=centre.y + range;
    rows.flat_map(move |y| from(centre.x - range, y)..from(centre.x + range + 1, y))
}
