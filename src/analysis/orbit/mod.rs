//! Cells that, left alone, come back to their own shape.

pub(crate) mod cluster;
pub(super) mod influence;
pub(crate) mod list_rule;

use std::{
    iter,
    sync::{Arc, OnceLock},
};

use self::list_rule::{ListRule, Shift, extent, moved};
use super::budget::{OrHalt, Runner};
use crate::base::geometry::{Cell, Extent};

/// How many cells are stepped between two looks at the clock.
const CELLS_PER_CHECK: usize = 1 << 14;

#[derive(Debug)]
pub(crate) struct Orbit {
    /// The cells at time 0.
    pub cells: Vec<Cell>,
    /// Their states, unless the rule is plain.
    pub states: Vec<u8>,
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
        cells: &[Cell],
        longest: u64,
        rule: &ListRule,
        runner: &Runner,
    ) -> OrHalt<Option<Self>> {
        let Some(mut covered) = extent(cells) else {
            return Ok(None);
        };
        let mut phase = cells.to_vec();
        let mut clock = ClockCheck::new(runner);
        for period in 1..=longest {
            clock.spend(phase.len())?;
            phase = rule.step(&phase, period - 1);
            if period.is_multiple_of(rule.background_period())
                && let Some(shift) = rule.shift_between(cells, &phase)
            {
                return Ok(Some(Self {
                    cells: cells.to_vec(),
                    states: Vec::new(),
                    period,
                    shift,
                    extent: covered,
                    objects: OnceLock::new(),
                }));
            }
            let Some(now) = extent(&phase) else { break };
            covered = covered.union(now);
        }
        Ok(None)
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

    /// The times of the first period, each with its cells.
    pub fn phases(&self, rule: &ListRule) -> impl Iterator<Item = (u64, Vec<Cell>)> {
        iter::successors(Some((0, self.cells.clone())), |(time, cells)| {
            (time + 1 < self.period).then(|| (time + 1, rule.step(cells, *time)))
        })
    }

    /// The cells at any time, before time 0 or after it.
    pub fn at(&self, time: i64, rule: &ListRule) -> Vec<Cell> {
        let period = self.period as i64;
        let (periods, phase) = (time.div_euclid(period), time.rem_euclid(period) as u64);
        let cells = (0..phase).fold(self.cells.clone(), |cells, time| rule.step(&cells, time));
        let shift = (self.shift.0 * periods, self.shift.1 * periods);
        cells.into_iter().map(|cell| moved(cell, shift)).collect()
    }
}

/// Looks at the clock once in a while, in loops whose turns may be too short to do so in each.
pub(crate) struct ClockCheck<'a> {
    pub runner: &'a Runner<'a>,
    spent: usize,
}

impl<'a> ClockCheck<'a> {
    pub fn new(runner: &'a Runner<'a>) -> Self {
        Self { runner, spent: 0 }
    }

    pub fn spend(&mut self, cells: usize) -> OrHalt<()> {
        self.spent += cells;
        if self.spent >= CELLS_PER_CHECK {
            self.spent = 0;
            self.runner.check()?;
        }
        Ok(())
    }
}
