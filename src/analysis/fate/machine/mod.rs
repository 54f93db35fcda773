//! Guns, puffers and rakes: one source that repeats, and adds the same objects in each period.
//!
//! Seen from the source, a machine looks the same after a cycle of some periods, but for the far ends
//! of its streams and for what it threw out before it settled. So:
//! 1. The population suggests a cycle, and [`displacement`] where the source goes in it.
//! 2. The two generations may differ only in free objects, which [`outflow`] sorts into lanes.
//! 3. The [`proof`] shows that the next cycle, and so every cycle, goes the same way.

mod displacement;
mod outflow;
mod proof;

use std::{collections::BTreeMap, fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use self::outflow::Outflow;
use super::{growth::Growth, recurrence::Recurrence};
use crate::{
    analysis::{
        budget::{BYTES_PER_CELL, OrHalt, Runner, bytes, population},
        objects::{
            apgcode::Name,
            survey::{ObjectFinder, Placed},
            velocity::Velocity,
        },
        orbit::{CellList, ListRule, Shift, difference, listed, moved},
    },
    base::geometry::Cell,
    pattern::Pattern,
    universe::Universe,
};

/// A cycle is at most this many of the population's periods: symmetry hides up to eight.
const MOST_MULTIPLES: u64 = 8;
/// The proof is put off this many times, to twice the generation, for streams to get clear.
const MOST_DELAYS: u32 = 7;

/// What a [`Machine`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MachineKind {
    /// It stays put.
    Gun,
    /// It moves, and leaves still lifes or oscillators.
    Puffer,
    /// It moves, and makes only ships.
    Rake,
}

impl fmt::Display for MachineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Gun => "gun",
            Self::Puffer => "puffer",
            Self::Rake => "rake",
        })
    }
}

/// The one source of a pattern's growth.
///
/// ```
/// use sparselife::{Pattern, analysis::{MachineKind, analyze}};
///
/// let gun = analyze(&Pattern::builtin("gosper-gun").unwrap())?.machine.unwrap();
/// assert_eq!((gun.kind, gun.period, gun.emits["xq4_153"]), (MachineKind::Gun, 30, 1));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Machine {
    /// Gun, puffer or rake.
    pub kind: MachineKind,
    /// The least period with which any window that travels with it comes to repeat.
    pub period: u64,
    /// How far right it moves in a period.
    pub dx: i64,
    /// How far down it moves in a period.
    pub dy: i64,
    /// The ships that it adds in a period, by apgcode.
    pub emits: BTreeMap<String, u64>,
    /// The still lifes and oscillators that it adds in a period, by apgcode.
    pub leaves: BTreeMap<String, u64>,
}

impl Machine {
    /// Its speed and direction, unless it is a gun.
    pub fn velocity(&self) -> Option<Velocity> {
        Velocity::new(self.dx, self.dy, self.period)
    }
}

/// A machine that runs for ever.
pub(crate) struct Proved {
    pub machine: Machine,
    /// It was checked that far from the generation given.
    pub growth: Growth,
    /// If they were asked for, the apgcodes of the objects that are neither its source nor in its streams.
    pub ash: Vec<Arc<str>>,
}

pub(crate) enum MachineResult {
    Proved(Proved),
    /// It ran for a cycle, and something may yet get in its way.
    Unproved(Machine),
}

/// Where a search starts, and how far it may go.
pub(crate) struct SearchLimits {
    /// The period that the population has lately had: a multiple of 4.
    pub period: u64,
    /// The generations that have been run, and those that still may be.
    pub age: u64,
    pub left: u64,
    /// About the most cells that are stepped one by one for each guess.
    pub effort: u64,
    pub counts_ash: bool,
}

pub(crate) fn find(
    start: &Pattern,
    limits: SearchLimits,
    runner: &Runner,
) -> OrHalt<Option<MachineResult>> {
    let mut search = Search {
        universe: runner.load(start)?,
        finder: ObjectFinder::new(ListRule::of(start)),
        time: 0,
        left: limits.left,
        effort: limits.effort,
        runner,
    };
    let Some(mut cycle) = search.first_cycle(start, limits.period)? else {
        return Ok(None);
    };
    for delays in 0.. {
        let spare = search.spare(&cycle.start)?;
        let rule = &search.finder.plane;
        if proof::holds(&cycle.start, &cycle.outflow, rule, &spare)? {
            let machine = cycle.machine(&search.finder, &spare)?;
            let growth = cycle.growth(search.time, rule, &spare)?;
            let ash = match limits.counts_ash {
                true => cycle.ash(&mut search.finder, &spare)?,
                false => Vec::new(),
            };
            let proved = |growth| Proved {
                machine,
                growth,
                ash,
            };
            return Ok(growth.map(proved).map(MachineResult::Proved));
        }
        let recurrence = cycle.outflow.cycle;
        let delay = (limits.age + search.time).next_multiple_of(4);
        if delays == MOST_DELAYS || !search.advance(delay)? || search.left < recurrence.period {
            break;
        }
        match search.later_cycle(recurrence)? {
            Some(later) => cycle = later,
            None => return Ok(None),
        }
    }
    let machine = cycle.machine(&search.finder, &search.spare(&cycle.start)?)?;
    Ok(Some(MachineResult::Unproved(machine)))
}

struct Search<'a> {
    universe: Universe,
    finder: ObjectFinder,
    time: u64,
    left: u64,
    effort: u64,
    runner: &'a Runner<'a>,
}

/// A generation, and what a cycle from it changes.
struct SourceCycle {
    start: Pattern,
    outflow: Outflow,
}

impl<'a> Search<'a> {
    /// Advances, if that many generations are left.
    fn advance(&mut self, generations: u64) -> OrHalt<bool> {
        let Some(left) = self.left.checked_sub(generations) else {
            return Ok(false);
        };
        self.runner.advance(&mut self.universe, generations)?;
        (self.time, self.left) = (self.time + generations, left);
        Ok(true)
    }

    fn spare(&self, held: &Pattern) -> OrHalt<Runner<'a>> {
        self.runner
            .reserving(self.universe.memory_used() + bytes(held))
    }

    /// The present generation and its cells, if they are few enough to handle one by one.
    fn now(&self) -> OrHalt<Option<(Pattern, CellList)>> {
        let spare = self.runner.reserving(self.universe.memory_used())?;
        let needed = (population(&self.universe) as usize).saturating_mul(BYTES_PER_CELL);
        if spare.has_room_for(needed).is_err() {
            return Ok(None);
        }
        let now = spare.copy(&self.universe)?;
        Ok(listed(&now).map(|cells| (now, cells)))
    }

    fn first_cycle(&mut self, start: &Pattern, period: u64) -> OrHalt<Option<SourceCycle>> {
        let Some((_, cells)) = self.now()? else {
            return Ok(None);
        };
        let islands = displacement::IslandPositions::of(&cells);
        while self.time < MOST_MULTIPLES * period && self.advance(period)? {
            let Some((_, later)) = self.now()? else { break };
            for shift in islands.likely_shifts(&later, self.time) {
                let period = self.time;
                if let Some(outflow) = self.outflow(&cells, &later, Recurrence { period, shift })? {
                    let start = start.clone();
                    return Ok(Some(SourceCycle { start, outflow }));
                }
            }
        }
        Ok(None)
    }

    fn later_cycle(&mut self, cycle: Recurrence) -> OrHalt<Option<SourceCycle>> {
        let Some((start, cells)) = self.now()? else {
            return Ok(None);
        };
        self.advance(cycle.period)?;
        let Some((_, later)) = self.now()? else {
            return Ok(None);
        };
        let outflow = self.outflow(&cells, &later, cycle)?;
        Ok(outflow.map(|outflow| SourceCycle { start, outflow }))
    }

    fn outflow(
        &mut self,
        cells: &[Cell],
        later: &[Cell],
        cycle: Recurrence,
    ) -> OrHalt<Option<Outflow>> {
        let later = moved_back(later, cycle.shift);
        let spare = self.runner.reserving(self.universe.memory_used())?;
        Outflow::between(cells, &later, cycle, &mut self.finder, self.effort, &spare)
    }
}

impl SourceCycle {
    fn machine(&self, finder: &ObjectFinder, runner: &Runner) -> OrHalt<Machine> {
        let (mut emits, mut leaves) = (BTreeMap::new(), BTreeMap::new());
        for object in self.outflow.streams() {
            let moves = object.shape.orbit.moves();
            let counts = if moves { &mut emits } else { &mut leaves };
            let Name { code, .. } = object.shape.name(&finder.plane, runner)?;
            *counts.entry(code.clone()).or_insert(0u64) += 1;
        }
        (emits.values_mut().chain(leaves.values_mut()))
            .for_each(|count| *count /= self.outflow.cycles);
        // A period divides the cycle, the way gone in it, and the number of each object made.
        let (cycle, rule) = (self.outflow.cycle, &finder.plane);
        let parts = [cycle.shift.0, cycle.shift.1].map(i64::unsigned_abs);
        let parts = (parts.iter().chain(emits.values()).chain(leaves.values()))
            .fold(cycle.period / rule.background_period(), |common, part| {
                num_integer::gcd(common, *part)
            });
        let mut periods = 1;
        for count in (2..=parts).rev().filter(|count| parts % count == 0) {
            if self.repeats_in(divided(cycle, count), rule, runner)? {
                periods = count;
                break;
            }
        }
        (emits.values_mut().chain(leaves.values_mut())).for_each(|count| *count /= periods);
        let Recurrence { period, shift } = divided(cycle, periods);
        Ok(Machine {
            kind: match shift {
                (0, 0) => MachineKind::Gun,
                _ if leaves.is_empty() => MachineKind::Rake,
                _ => MachineKind::Puffer,
            },
            period,
            dx: shift.0,
            dy: shift.1,
            emits,
            leaves,
        })
    }

    /// The strays, and beside a gun the still lifes and oscillators that a whole cycle leaves alone.
    fn ash(&self, finder: &mut ObjectFinder, runner: &Runner) -> OrHalt<Vec<Arc<str>>> {
        let lanes = self.outflow.lanes.iter();
        let mut ash: Vec<_> = lanes
            .flat_map(|lane| lane.filled(0).map(|at| lane.at(at)))
            .collect();
        if self.outflow.cycle.shift == (0, 0) {
            let cells = self.start.cells()?;
            finder.windows = vec![self.outflow.cycle.period];
            let objects = finder.survey(&cells, |_| true, 0, runner)?.into_objects();
            ash.extend(objects.filter(|object| !object.shape.orbit.moves()));
        }
        let code = |object: &Placed| Ok(object.shape.name(&finder.plane, runner)?.code[..].into());
        ash.iter().map(code).collect()
    }

    /// Whether all but the outflow is back in place after this part of a cycle.
    fn repeats_in(&self, part: Recurrence, rule: &ListRule, runner: &Runner) -> OrHalt<bool> {
        let later = runner.after(&self.start, part.period)?.cells()?;
        let changed = difference(&self.start.cells()?, &moved_back(&later, part.shift));
        let flowing = self.outflow.cells_at(0, rule);
        let flowed = moved_back(&self.outflow.cells_at(part.period, rule), part.shift);
        let is_in = |cells: &[Cell], cell| cells.binary_search(cell).is_ok();
        Ok((changed.iter()).all(|cell| is_in(&flowing, cell) || is_in(&flowed, cell)))
    }

    /// Each cycle changes only the outflow, so one cycle's populations give all the later ones.
    fn growth(&self, checked: u64, rule: &ListRule, runner: &Runner) -> OrHalt<Option<Growth>> {
        let (cycle, round) = (self.outflow.cycle.period, self.outflow.round() as usize);
        let runner = runner.reserving(6 * round * size_of::<u64>())?;
        let mut universe = runner.load(&self.start)?;
        let mut populations = vec![population(&universe)];
        for _ in 1..cycle {
            runner.advance(&mut universe, 1)?;
            populations.push(population(&universe));
        }
        let mut gains = vec![0; round];
        for (object, &count) in &self.outflow.gains {
            runner.check()?;
            let phases = object.shape.phases(rule).iter().cycle();
            (gains.iter_mut().zip(phases)).for_each(|(gain, at)| *gain += count * at.len() as i64);
        }
        for time in 0..=3 * round - cycle as usize {
            populations.push(populations[time].saturating_add_signed(gains[time % round]));
        }
        Ok(Growth::of_three_periods(&populations, checked))
    }
}

fn divided(Recurrence { period, shift }: Recurrence, parts: u64) -> Recurrence {
    Recurrence {
        period: period / parts,
        shift: (shift.0 / parts as i64, shift.1 / parts as i64),
    }
}

fn moved_back(cells: &[Cell], (dx, dy): Shift) -> Vec<Cell> {
    cells.iter().map(|&cell| moved(cell, (-dx, -dy))).collect()
}
