//! A proved ending, and the facts that follow from it.

use std::{ops::Range, sync::Arc};

use num_integer::Integer;

use super::{
    ash::Ash,
    recurrence::{Recurrence, Snapshot},
    unroll::unrolled,
};
use crate::{
    analysis::{
        budget::{BYTES_PER_CELL, OrHalt, Runner, bytes},
        objects::{apgcode::has_apgcodes, split::Splitter},
        orbit::{ListRule, Orbit, listed},
    },
    pattern::Pattern,
};

/// The most cells, over all phases, in a whole pattern's cycle that is split into objects.
const MAX_CYCLE_CELLS: u64 = 1 << 26;

#[derive(Debug)]
pub(crate) struct Ending {
    /// The generation of the proof.
    pub time: u64,
    pub rule: ListRule,
    pub form: Form,
}

#[derive(Debug)]
pub(crate) enum Form {
    Parts(Ash),
    /// The pattern at the time of the proof, which repeats as a whole.
    Whole(Box<Pattern>, Recurrence),
}

impl Ending {
    pub fn of_parts(ash: Ash, time: u64, rule: &ListRule) -> Self {
        let (rule, form) = (rule.clone(), Form::Parts(ash));
        Self { time, rule, form }
    }

    /// That of a pattern which repeats as a whole from this generation of it.
    pub fn of_whole(from: &Snapshot, cycle: Recurrence, rule: &ListRule) -> Self {
        let form = Form::Whole(from.pattern.clone().into(), cycle);
        let (time, rule) = (from.time, rule.clone());
        Self { time, rule, form }
    }

    /// Whether `pattern`, which is generation `time`, is already the final objects and no more.
    pub fn is_reached(&self, pattern: &Pattern, time: u64, runner: &Runner) -> OrHalt<bool> {
        Ok(match &self.form {
            Form::Parts(ash) => {
                ash.matches(pattern, time as i64 - self.time as i64, &self.rule, runner)?
            }
            Form::Whole(_, cycle) => {
                let snapshot = Snapshot::new(pattern.clone(), time);
                snapshot
                    .first_return(&[cycle.period], &self.rule, runner)?
                    .is_some()
            }
        })
    }

    /// Those of `times`, in order, at which two of the final objects may be in reach or just were.
    pub fn encounters(&self, times: Range<u64>) -> impl Iterator<Item = u64> {
        let encounters = match &self.form {
            Form::Parts(ash) => &ash.encounters[..],
            Form::Whole(..) => &[],
        };
        let within = move |time: i128| {
            let time = time.saturating_add(self.time.into());
            time.min(times.end.into()).max(times.start.into()) as u64
        };
        (encounters.iter()).flat_map(move |met| within(met.start)..within(met.end + 1))
    }

    /// About the memory that it holds.
    pub fn bytes(&self) -> usize {
        match &self.form {
            Form::Parts(ash) => ash.bytes,
            Form::Whole(pattern, _) => bytes(pattern),
        }
    }

    /// Whether everything has one velocity, whether anything moves, and the cycle of the whole if it has
    /// one that fits in 64 bits.
    pub fn motion(&self) -> (bool, bool, Option<Recurrence>) {
        let parts = match &self.form {
            Form::Whole(_, cycle) => return (true, cycle.shift != (0, 0), Some(*cycle)),
            Form::Parts(ash) => &ash.parts,
        };
        let orbits = || parts.iter().map(|part| &*part.orbit);
        let is_rigid = orbits().all(|orbit| orbit.has_velocity_of(&parts[0].orbit));
        let cycle = || {
            let first = orbits().next().filter(|_| is_rigid)?;
            let lcm =
                |lcm: u64, orbit: &Orbit| lcm.checked_mul(orbit.period / lcm.gcd(&orbit.period));
            let period = orbits().try_fold(1, lcm)?;
            let scaled = |by: i64| {
                (i128::from(by) * i128::from(period / first.period))
                    .try_into()
                    .ok()
            };
            let shift = (scaled(first.shift.0)?, scaled(first.shift.1)?);
            Some(Recurrence { period, shift })
        };
        (is_rigid, orbits().any(Orbit::moves), cycle())
    }

    /// The apgcode of each object, if they can be named.
    pub fn objects(&self, splitter: &Splitter, runner: &Runner) -> OrHalt<Option<Vec<Arc<str>>>> {
        let whole;
        let orbits: Vec<&Orbit> = match &self.form {
            Form::Parts(ash) if ash.parts.is_empty() => Vec::new(),
            _ if !self.rule.for_engine.iter().all(has_apgcodes) => return Ok(None),
            Form::Parts(ash) => ash.parts.iter().map(|part| &*part.orbit).collect(),
            Form::Whole(pattern, Recurrence { period, .. }) => {
                if pattern.population() * period > MAX_CYCLE_CELLS.into() {
                    return Ok(None);
                }
                let cells = pattern.population().try_into().unwrap_or(usize::MAX);
                runner.has_room_for(BYTES_PER_CELL.saturating_mul(cells))?;
                let cells = listed(pattern).unwrap_or_default();
                whole = Orbit::find(&cells, *period, &self.rule, runner)?;
                let Some(whole) = &whole else { return Ok(None) };
                vec![whole]
            }
        };
        let mut codes = Vec::with_capacity(2 * orbits.len());
        for orbit in orbits {
            if self.rule.grid.is_none() {
                codes.extend_from_slice(splitter.objects(orbit, runner)?);
            } else if let Some(parts) = unrolled(orbit, &self.rule, runner)? {
                for part in &parts {
                    codes.extend_from_slice(splitter.objects(&part.orbit, runner)?);
                }
            } else {
                return Ok(None);
            }
        }
        Ok(Some(codes))
    }
}
