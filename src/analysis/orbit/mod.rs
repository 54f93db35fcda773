//! Stepping small patterns, and grouping their cells. An orbit is one that comes back to its own shape.

mod cell_list;
mod cluster;
mod influence;
mod isolated_run;
mod list_rule;

use std::{
    iter,
    sync::{Arc, OnceLock},
};

use super::budget::{OrHalt, Runner};
use crate::base::geometry::{Cell, Extent};

pub(crate) use self::{
    cell_list::{CellList, Shift, can_list, difference, extent, listed, moved, sorted},
    cluster::{REACH, Sets, Sweep, clusters, envelope, grouped, join_near, square_of},
    influence::Influence,
    isolated_run::IsolatedRun,
    list_rule::{ListRule, Orientation, bit, visit_neighbourhoods},
};

#[derive(Debug)]
pub(crate) struct Orbit {
    /// The cells at time 0.
    pub cells: CellList,
    /// The least period.
    pub period: u64,
    /// The displacement in one period.
    pub shift: Shift,
    /// The rectangle around the first period.
    pub extent: Extent,
    /// The apgcodes of its objects, once they have been asked for.
    pub objects: OnceLock<Vec<Arc<str>>>,
}

impl Orbit {
    /// The orbit of `cells`, if they recur within `longest` generations.
    pub fn find(
        cells: &CellList,
        longest: u64,
        rule: &ListRule,
        runner: &Runner,
    ) -> OrHalt<Option<Self>> {
        let Some(mut covered) = extent(cells) else {
            return Ok(None);
        };
        let mut run = IsolatedRun::new(cells.clone(), 0, rule, runner);
        for period in 1..=longest {
            let Some((count, now)) = run.size_at(period)? else {
                break;
            };
            if count == cells.len()
                && period.is_multiple_of(rule.background_period())
                && let later = run.cells_at(period)?
                && later.has_states_of(cells)
                && let Some(shift) = rule.shift_between(cells, later)
            {
                return Ok(Some(Self {
                    cells: cells.clone(),
                    period,
                    shift,
                    extent: covered,
                    objects: OnceLock::new(),
                }));
            }
            covered = covered.union(now);
        }
        Ok(None)
    }

    /// The period and displacement that are seen. Where two rules take turns, those of the orbit are
    /// even, and the cells may repeat in half of them.
    pub fn seen_cycle(&self, rule: &ListRule, runner: &Runner) -> OrHalt<(u64, Shift)> {
        let whole = (self.period, self.shift);
        let (half, shift) = (self.period / 2, (self.shift.0 / 2, self.shift.1 / 2));
        if !rule.takes_turns() || half % 2 == 0 || !rule.allows(shift.into()) {
            return Ok(whole);
        }
        let (mut early, mut late) = (self.run(rule, runner), self.run(rule, runner));
        for time in 0..=half {
            if early.cells_at(time)?.clone().moved(shift) != *late.cells_at(time + half)? {
                return Ok(whole);
            }
        }
        Ok((half, shift))
    }

    /// About the memory that it holds in a cache, where its cells are also the key.
    pub fn bytes(&self) -> usize {
        2 * (size_of::<Self>() + size_of_val(&self.cells[..]))
    }

    pub fn moves(&self) -> bool {
        self.shift != (0, 0)
    }

    pub fn has_velocity_of(&self, other: &Self) -> bool {
        let scaled = |(dx, dy): Shift, by: u64| [dx, dy].map(|d| i128::from(d) * i128::from(by));
        scaled(self.shift, other.period) == scaled(other.shift, self.period)
    }

    /// The times of the first period, each with its cells. The rule must be plain.
    pub fn phases(&self, rule: &ListRule) -> impl Iterator<Item = (u64, Vec<Cell>)> {
        iter::successors(Some((0, self.cells.to_vec())), |(time, cells)| {
            (time + 1 < self.period).then(|| (time + 1, rule.step(cells, *time)))
        })
    }

    pub fn run<'a>(&self, rule: &'a ListRule, runner: &'a Runner) -> IsolatedRun<'a> {
        IsolatedRun::new(self.cells.clone(), 0, rule, runner)
    }

    /// The cells at any time, before time 0 or after it.
    pub fn at(&self, time: i64, rule: &ListRule, runner: &Runner) -> OrHalt<CellList> {
        let period = self.period as i64;
        let (periods, phase) = (time.div_euclid(period), time.rem_euclid(period) as u64);
        let cells = self.run(rule, runner).cells_at(phase)?.clone();
        Ok(cells.moved((self.shift.0 * periods, self.shift.1 * periods)))
    }
}

/// Whether two rules take turns, and cells with this period run the same whichever goes first.
pub(crate) fn ignores_turns(
    cells: &CellList,
    period: u64,
    rule: &ListRule,
    runner: &Runner,
) -> OrHalt<bool> {
    if !rule.takes_turns() {
        return Ok(false);
    }
    let other = rule.out_of_turn();
    let [mut a, mut b] =
        [rule, &other].map(|rule| IsolatedRun::new(cells.clone(), 0, rule, runner));
    for time in 1..=period {
        if a.cells_at(time)? != b.cells_at(time)? {
            return Ok(false);
        }
    }
    Ok(true)
}
